package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

func explainCommand(opts *options) *cobra.Command {
	var statePath, subject, goal string
	var vary []string
	var decimal decimalFlag
	cmd := &cobra.Command{
		Use:     "explain MODEL [DATA] [name=value…]",
		Short:   "Say why each output has its value, or why it has none",
		Example: "  fzr explain tipper.fzr service=2 food=1\n  fzr explain loan.fzr applications.csv --why risk\n  fzr explain loan.fzr one.csv --to 'verdict = approve' --vary income,payments",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if opts.format == "csv" {
				return usagef("explain writes text, or JSON with --format jsonl")
			}
			if cmd.Flags().Changed("to") {
				return opts.explainGoal(cmd.Context(), args, goal, vary, subject, decimal)
			} else if vary != nil {
				return usagef("--vary needs a goal, as in --to 'verdict = approve'")
			}
			e, err := opts.openEvaluation(cmd.Context(), args, decimal)
			if err != nil {
				return err
			}
			defer e.reader.Close()
			if err := e.checkTrained(); err != nil {
				return err
			}
			if err := checkSubject(e.Model, subject); err != nil {
				return err
			}
			if err := e.resume(cmd.Context(), statePath); err != nil {
				return wrongCallIfAbsent(err)
			}
			return opts.writeResults(cmd.Context(), e.reading, func(out io.Writer) error {
				if format, _ := opts.chosenFormat(); format != data.JSONLines {
					return e.explainInWords(cmd.Context(), out, subject)
				}
				layout := data.Layout{Format: data.JSONLines, Source: e.reader, Columns: []string{"explanation"}}
				return e.writeRows(cmd.Context(), out, layout, func(e *data.Evaluator, record *data.Record, rows *data.Rows) error {
					return explainAsJSON(e, record, rows, subject)
				})
			})
		},
	}
	cmd.Flags().StringVar(&statePath, "state", "", "go on from the state in this `FILE`, which stays as it is")
	cmd.Flags().StringVar(&subject, "why", "", "start at this `VARIABLE`, and show only what it rests on")
	cmd.Flags().StringVar(&goal, "to", "", "find the smallest change to the record that meets this `CONDITION`")
	cmd.Flags().StringSliceVar(&vary, "vary", nil, "the `INPUTS` that --to may change (default: all numbers and categories)")
	cmd.MarkFlagsMutuallyExclusive("to", "state")
	decimal.register(cmd)
	opts.registerFacts(cmd)
	opts.registerSteps(cmd)
	cmd.MarkFlagsMutuallyExclusive("to", "steps")
	return cmd
}

func checkSubject(model *plan.Model, subject string) error {
	if subject == "" || model.Named[subject] != nil {
		return nil
	}
	fault := lang.Errorf(lang.Pos{}, "undefined", "there is no variable %s", lang.Quote(subject))
	fault.Suggest(subject, slices.Sorted(maps.Keys(model.Named)))
	return usagef("--why: %s", strings.TrimSuffix(fault.Message+"; "+fault.Hint, "; "))
}

// explainRecord explains a subject, or all variables if that is "".
func explainRecord(e *data.Evaluator, record *data.Record, subject string) (explanation runtime.Explanation, err error) {
	err = e.Evaluate(record, func(state runtime.State) (err error) {
		explanation, err = e.Explain(state)
		return err
	})
	if subject != "" {
		explanation = explanation.Why(subject)
	}
	return explanation, err
}

func explainAsJSON(e *data.Evaluator, record *data.Record, rows *data.Rows, subject string) error {
	explanation, err := explainRecord(e, record, subject)
	if err != nil {
		return err
	}
	text, err := json.Marshal(explanation)
	if err != nil {
		return record.Fault(nil, err)
	}
	rows.JSON(string(text))
	return nil
}

func (e *evaluation) explainInWords(ctx context.Context, out io.Writer, subject string) error {
	type result struct {
		text  []byte // each record's starts with a blank line
		tally *tally
	}
	newWorker := func() func(data.Batch) result {
		worker := e.newEvaluator(ctx)
		return func(batch data.Batch) result {
			done := result{tally: newTally(e.Model)}
			for record := range batch.Records() {
				explanation, err := explainRecord(worker, record, subject)
				done.tally.count(worker.Machine, err)
				done.text = fmt.Appendf(done.text, "\n%s%s", recordHeading(record, err), explanation)
			}
			return done
		}
	}
	total := newTally(e.Model)
	err := data.Process(ctx, e.reader, e.jobs, newWorker, func(done result) error {
		if total.records == 0 && len(done.text) > 0 {
			done.text = done.text[1:]
		}
		defer total.add(done.tally)
		_, err := out.Write(done.text)
		return err
	})
	if err != nil {
		return err
	}
	return total.report()
}

// recordHeading names a record of a file.
func recordHeading(record *data.Record, fault error) string {
	heading := record.Where()
	if heading == "" {
		return ""
	}
	if id := record.ID(); id != nil {
		heading += ", id " + id.Text
	}
	if fault != nil {
		heading += ": a bad record"
	}
	return lang.Printable(heading) + "\n"
}
