package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/runtime"
)

// A matching is one call of fzr match.
type matching struct {
	*evaluation
	count   bool
	block   string
	classes []string
	request patterns.Request
	step    *plan.Patterns
	writer  *data.Writer
}

func matchCommand(opts *options) *cobra.Command {
	var m matching
	var decimal decimalFlag
	cmd := &cobra.Command{
		Use:   "match MODEL [DATA] [name=value…]",
		Short: "List where a model's patterns occur",
		Long: `List where a model's patterns occur.

Each exact embedding of each class is a row of id, class and mapping, written as
it is found. An object is a record's "facts", or the folder that --facts names.
Records that have no id go by their numbers.`,
		Example: `  fzr match groups.fzr molecules.jsonl --count
  fzr match rings.fzr --facts bank --class ring --distinct --limit 100`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if flags := cmd.Flags(); flags.Changed("limit") && m.request.Limit < 1 || flags.Changed("nodes") && m.request.Nodes < 1 {
				return usagef("--limit and --nodes are at least 1")
			}
			if m.evaluation, err = opts.openEvaluation(cmd.Context(), args, decimal); err != nil {
				return err
			}
			defer m.reader.Close()
			if m.step, m.request.Classes, err = m.PatternsBlock(m.block, m.classes); err != nil {
				return err
			}
			m.reader.NumberRecords()
			layout := opts.layout(m.reader)
			if layout.Columns = []string{"class", "mapping"}; m.count {
				layout.Columns[1] = "embeddings"
			}
			return opts.writeResults(cmd.Context(), m.reading, func(out io.Writer) (err error) {
				if m.writer, err = data.NewWriter(out, layout); err != nil {
					return err
				}
				return m.write(cmd.Context())
			})
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&m.count, "count", false, "write a row of id, class and embeddings wherever there are any")
	flags.StringArrayVar(&m.classes, "class", nil, "look for this class only; may be repeated")
	flags.BoolVar(&m.request.Distinct, "distinct", false, "one embedding for each set of elements")
	flags.Int64Var(&m.request.Limit, "limit", 0, "at most so many for each object and class")
	flags.Int64Var(&m.request.Nodes, "nodes", 0, "the budget of the search in each object, in place of the model's")
	flags.StringVar(&m.block, "block", "", "the variable whose patterns are meant, if the model has several")
	decimal.register(cmd)
	opts.registerFacts(cmd)
	return cmd
}

// matched is what a batch of records comes to.
type matched struct {
	rows     *data.Rows
	faults   []error
	unproved []error
	failure  error // of the output
}

func (m *matching) write(ctx context.Context) error {
	var bad, unproved int
	deliver := func(done matched) error {
		if err := cmp.Or(done.failure, m.writer.Write(done.rows), ctx.Err()); err != nil {
			return err
		}
		for i, message := range slices.Concat(done.faults, done.unproved) {
			if bad+unproved+i < mostRecordFaults {
				fmt.Fprintln(os.Stderr, message)
			}
		}
		bad, unproved = bad+len(done.faults), unproved+len(done.unproved)
		return nil
	}
	var err error
	if m.count {
		err = data.Process(ctx, m.reader, m.jobs, func() func(data.Batch) matched { return m.newMatcher(ctx).batch }, deliver)
	} else { // one object may have more embeddings than memory holds, so none can wait for its turn
		one, wait := m.newMatcher(ctx), func() func(data.Batch) data.Batch { return func(b data.Batch) data.Batch { return b } }
		err = data.Process(ctx, m.reader, 1, wait, func(batch data.Batch) error { return deliver(one.batch(batch)) })
	}
	if err = cmp.Or(err, m.writer.Close()); err != nil {
		return err
	}
	if unproved > 0 {
		fmt.Fprintf(os.Stderr, "fzr: the matches of %d records are unproved; raise --nodes, or set --limit\n", unproved)
	}
	if bad > mostRecordFaults {
		fmt.Fprintf(os.Stderr, "fzr: %d records are bad; the first are named above\n", bad)
	}
	if bad+unproved > 0 {
		return errReported
	}
	return nil
}

// A matcher is one goroutine's share of a matching.
type matcher struct {
	*matching
	plain  context.Context // without the listener
	worker *data.Evaluator
	record *data.Record
	done   matched
	listed int
	values []facts.Value
}

func (m *matching) newMatcher(ctx context.Context) *matcher {
	w := &matcher{matching: m, plain: ctx}
	w.worker = m.newEvaluator(m.step.Network().Listen(ctx, w.search))
	return w
}

func (w *matcher) batch(batch data.Batch) matched {
	w.done = matched{rows: w.writer.NewRows()}
	run := func(state runtime.State) error {
		if err := w.worker.Run(state); !errors.Is(err, patterns.ErrHeard) {
			return err
		}
		if !w.stateful {
			return nil
		}
		// The search ended that run, and only a whole one advances the state.
		listening := w.worker.Options.Context
		defer func() { w.worker.Options.Context = listening }()
		w.worker.Options.Context = w.plain
		return w.worker.Run(state)
	}
	for record := range batch.Records() {
		if w.done.failure != nil || w.worker.Options.Context.Err() != nil {
			break
		}
		w.record = record
		if err := w.worker.Evaluate(record, run); err != nil {
			w.done.faults = append(w.done.faults, err)
			w.startRow()
			w.done.rows.End()
		}
	}
	return w.done
}

func (w *matcher) startRow() {
	if err := w.done.rows.Copy(w.record); err != nil && w.record.Err == nil {
		w.record.Err, w.done.faults = err, append(w.done.faults, err)
	}
}

func (w *matcher) search(r *patterns.Recogniser) {
	request, rows := w.request, w.done.rows
	if !w.count {
		request.Visit = func(formula int, at []patterns.Node) bool { return w.list(r, w.step.Planned[formula], at) }
	}
	proved := r.Match(request)
	if r.Matcher.Undefined != "" { // the evaluation ends with that fault
		return
	}
	if !proved {
		w.done.unproved = append(w.done.unproved, w.record.Fault(nil, patterns.ErrOutOfNodes))
		if w.count { // a part of a count would pass for the whole
			w.startRow()
			rows.End()
			return
		}
	}
	for class, n := range r.Matcher.Counts {
		if n > 0 && w.count {
			w.startRow()
			rows.Text(w.step.Variable.Elements[class])
			rows.Number(float64(n))
			rows.End()
		}
	}
}

func (w *matcher) list(r *patterns.Recogniser, c *plan.Conjunction, at []patterns.Node) bool {
	const rowsAtOnce = 4096
	w.values = w.values[:0]
	for _, place := range c.Places {
		w.values = append(w.values, r.Value(at[place]))
	}
	w.startRow()
	w.done.rows.Text(w.step.Variable.Elements[c.Class])
	w.done.rows.Mapping(c.Names, w.values)
	w.done.rows.End()
	if w.listed++; w.listed%rowsAtOnce == 0 {
		w.done.failure = w.writer.Write(w.done.rows)
	}
	return w.done.failure == nil
}
