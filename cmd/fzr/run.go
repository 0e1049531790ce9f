package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
)

func runCommand(opts *options) *cobra.Command {
	var degrees, keep bool
	var state stateFlags
	var decimal decimalFlag
	cmd := &cobra.Command{
		Use:   "run MODEL [DATA] [name=value…]",
		Short: "Evaluate a model on each record",
		Long: `Evaluate a model on each record, and write a row of outputs for it.

DATA is CSV, TSV, JSON or JSON Lines, gzipped or not, Parquet, .xlsx, or - for stdin.
Alone, name=value arguments are one record. With DATA they hold for every record.
If -o names a folder, each output relation of the one record gets a file there.`,
		Example: `  fzr run tipper.fzr service=2 food=1
  fzr run tipper.fzr dinners.csv --keep -o tips.csv
  fzr run tank.fzr target=1 --steps 400`,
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
			if opts.toFolder() {
				if keep || degrees || cmd.Flags().Changed("state") {
					return usagef("-o names a folder, which does not go with --keep, --degrees or --state")
				}
				return opts.writeRelations(cmd.Context(), e)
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
			return opts.keeping(cmd.Context(), e, state, func() error {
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
	state.register(cmd)
	decimal.register(cmd)
	opts.registerFacts(cmd)
	opts.registerSteps(cmd)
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
			rows.Turn = batch.Turn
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
			if e.keeper != nil { // the state has moved on, so the rows must too
				return cmp.Or(writer.Write(done.rows), ctx.Err())
			}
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
