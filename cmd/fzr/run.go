package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/safefile"
)

func runCommand(opts *options) *cobra.Command {
	var degrees, keep bool
	var statePath string
	var decimal decimalFlag
	cmd := &cobra.Command{
		Use:   "run MODEL [DATA] [name=value…]",
		Short: "Evaluate a model on each record",
		Long: `Evaluate a model on each record, and write a row of outputs for it.

DATA is CSV, TSV, JSON or JSON Lines, gzipped or not, or - for stdin.
Alone, name=value arguments are one record. With DATA they hold for every record.`,
		Example: `  fzr run tipper.fzr service=2 food=1
  fzr run tipper.fzr dinners.csv --keep -o tips.csv`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			e, err := opts.openEvaluation(cmd.Context(), args, decimal)
			if err != nil {
				return err
			}
			defer e.reader.Close()
			if err := e.checkTrained(); err != nil {
				return err
			}
			layout := opts.layout(e.reader)
			layout.Keep, layout.Columns = keep, data.OutputColumns(e.Model)
			var details []detail
			if degrees {
				details = allDetails(e.Model)
			}
			e.outputsOnly = !degrees
			for _, d := range details {
				layout.Columns = append(layout.Columns, d.name)
			}
			return opts.keeping(cmd.Context(), e, statePath, func() error {
				return opts.writeResults(cmd.Context(), e.reading, func(out io.Writer) error {
					return e.writeRows(cmd.Context(), out, layout, func(worker *data.Evaluator, record *data.Record, rows *data.Rows) error {
						return runRecord(worker, record, rows, details)
					})
				})
			})
		},
	}
	cmd.Flags().BoolVar(&degrees, "degrees", false, "add a variable.term column for every term and attribute")
	cmd.Flags().BoolVar(&keep, "keep", false, "copy the input columns")
	cmd.Flags().StringVar(&statePath, "state", "", "go on from the state in this `FILE`, and keep it there")
	decimal.register(cmd)
	opts.registerFacts(cmd)
	return cmd
}

func runRecord(e *data.Evaluator, record *data.Record, rows *data.Rows, details []detail) error {
	if err := e.RunRow(record); err != nil {
		return err
	}
	e.WriteOutputs(rows)
	if len(details) > 0 {
		e.Observe()
	}
	for _, d := range details {
		rows.Number(e.Frame()[d.slot])
	}
	return nil
}

// cutShort reports whether an interruption may have ended the work on a record,
// which only deductions and searches allow.
func (e *evaluation) cutShort(ctx context.Context) bool {
	return e.Model.Facts != nil && ctx.Err() != nil
}

// writeRows writes a row for each record, which fill completes unless it is bad.
func (e *evaluation) writeRows(ctx context.Context, out io.Writer, layout data.Layout, fill func(*data.Evaluator, *data.Record, *data.Rows) error) error {
	type result struct {
		rows  *data.Rows
		tally *tally
	}
	writer, err := data.NewWriter(out, layout)
	if err != nil {
		return err
	}
	spare := sync.Pool{New: func() any { return writer.NewRows() }}
	newWorker := func() func(data.Batch) result {
		worker := e.newEvaluator(ctx)
		return func(batch data.Batch) result {
			rows, tally := spare.Get().(*data.Rows), newTally(e.Model)
			records := batch.Records()
			if e.outputsOnly {
				records = worker.RunAhead(batch)
			}
			for record := range records {
				err := rows.Copy(record)
				if err == nil {
					err = fill(worker, record, rows)
				}
				rows.End()
				if tally.count(worker.Machine, err); err != nil && e.cutShort(ctx) {
					break
				}
			}
			return result{rows, tally}
		}
	}
	total, dropped := newTally(e.Model), ""
	err = processKeeping(ctx, e, newWorker, func(done result) error {
		if e.cutShort(ctx) { // and then its faults are only that
			return ctx.Err()
		}
		defer spare.Put(done.rows)
		defer total.add(done.tally)
		dropped = cmp.Or(dropped, done.rows.Dropped)
		return writer.Write(done.rows)
	})
	if err != nil {
		return err
	}
	if dropped != "" {
		fmt.Fprintf(os.Stderr, "fzr: note: %q is not copied, since the first records lack it; --format jsonl copies it\n", dropped)
	}
	return cmp.Or(writer.Close(), total.report())
}

// A detail is a column that --degrees adds.
type detail struct {
	name string
	slot plan.Slot
}

func allDetails(model *plan.Model) (details []detail) {
	for _, v := range model.Variables {
		for _, t := range v.Terms {
			details = append(details, detail{v.Name + "." + t.Name, t.Degree})
		}
		for _, attribute := range v.Attributes {
			details = append(details, detail{v.Name + "." + attribute.Name, attribute.Slot})
		}
	}
	return details
}

// A keeper holds the file of --state in step with the rows that are written.
type keeper struct {
	path   string
	worker *data.Evaluator

	mutex   sync.Mutex
	unsaved bool
	err     error // after it the state is not saved again
}

// resume makes the evaluation go on from the state in a file, if there is a path.
func (e *evaluation) resume(ctx context.Context, path string) error {
	if path == "" {
		return nil
	}
	if !e.stateful {
		return usagef("--state is for a model that learns online or uses previous")
	}
	e.keeper, e.reading = &keeper{path: path, worker: e.newEvaluator(ctx)}, append(e.reading, path)
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if e.keeper.worker.States, err = e.keeper.worker.Restore(data); err != nil {
		return fmt.Errorf("cannot go on from %s: %w", path, err)
	}
	return nil
}

// keeping does some work from the state in a file, and saves the state there. On
// stdout rows count at once, so it is saved every second and however the work ends.
// A file of results is written whole or not at all, and then the state is too.
func (o *options) keeping(ctx context.Context, e *evaluation, path string, work func() error) error {
	if path == "" {
		return work()
	}
	if err := e.resume(ctx, path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if samePath(path, o.output) {
		return usagef("--state and -o name the same file")
	}
	trial, err := safefile.Create(path)
	if err != nil {
		return err
	}
	trial.Discard()
	if !o.toStdout() {
		if err = work(); err != nil && !errors.Is(err, errReported) {
			return err
		}
		return cmp.Or(e.keeper.save(), err)
	}
	done := make(chan struct{})
	defer close(done)
	go e.keeper.saveRegularly(done)
	err = work()
	return cmp.Or(e.keeper.save(), err)
}

func samePath(a, b string) bool {
	a, _ = filepath.Abs(a) // it fails for both or neither
	b, _ = filepath.Abs(b)
	return a == b
}

// saveRegularly spends at most a tenth of the time on saving.
func (k *keeper) saveRegularly(done <-chan struct{}) {
	for pause := time.Second; ; {
		select {
		case <-done:
			return
		case <-time.After(pause):
		}
		start := time.Now()
		_ = k.save() // the next batch ends with the error
		pause = max(time.Second, 10*time.Since(start))
	}
}

func (k *keeper) save() error {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.unsaved && k.err == nil {
		var data []byte
		if data, k.err = k.worker.Save(k.worker.States); k.err == nil {
			k.unsaved, k.err = false, safefile.Write(k.path, data)
		}
	}
	return k.err
}

// processKeeping is data.Process for an evaluation. Where the state is kept, a batch
// is evaluated and delivered as one move, so a saved state is never ahead of the rows.
func processKeeping[Result any](ctx context.Context, e *evaluation, newWorker func() func(data.Batch) Result, deliver func(Result) error) error {
	k := e.keeper
	if k == nil {
		return data.Process(ctx, e.reader, e.jobs, newWorker, deliver)
	}
	work, unchanged := newWorker(), func(batch data.Batch) data.Batch { return batch }
	return data.Process(ctx, e.reader, 1, func() func(data.Batch) data.Batch { return unchanged }, func(batch data.Batch) error {
		k.mutex.Lock()
		defer k.mutex.Unlock()
		if k.err == nil {
			k.unsaved, k.err = true, deliver(work(batch))
		}
		return k.err
	})
}
