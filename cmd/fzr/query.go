package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

// mostProved is how many answers --explain proves.
const mostProved = 100

// querySlack is the percentage by which the heap may outgrow what is in use.
// Relations are flat arrays, so collecting more often is cheap.
const querySlack = 50

func queryCommand(opts *options) *cobra.Command {
	var count, explain bool
	var limit int
	var decimal decimalFlag
	cmd := &cobra.Command{
		Use:   "query MODEL QUESTION [DATA] [name=value…]",
		Short: "Answer a question about a model's relations",
		Long: `Answer a question about a model's relations.

QUESTION is written like the body of a clause, or is the name of a query in the
model. Each answer is a row of its logic variables and its degree. Only the facts
that its constants lead to are deduced, and only the inputs that it needs are read.
DATA holds at most one record.`,
		Example: `  fzr query reach.fzr 'path(a, X)' --facts network
  fzr query access.fzr 'may(ann, edit, budget)' --facts company --explain`,
		Args: cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if explain && opts.format == "csv" {
				return usagef("--explain writes text, or JSON with --format jsonl")
			}
			if limit < 0 {
				return usagef("--limit is a number of answers, or 0 for all")
			}
			query, err := opts.planQuery(args[0], args[1], explain)
			if err != nil {
				return err
			}
			e, err := opts.evaluationOf(cmd.Context(), query.Model, args[2:], decimal)
			if err != nil {
				return err
			}
			defer e.reader.Close()
			debug.SetGCPercent(querySlack)
			return opts.writeResults(cmd.Context(), e.reading, func(out io.Writer) error {
				if explain {
					return opts.writeProofs(cmd.Context(), out, e, query)
				}
				return opts.writeAnswers(cmd.Context(), out, e, query, count, limit)
			})
		},
	}
	cmd.Flags().BoolVar(&count, "count", false, "write just the number of answers")
	cmd.Flags().BoolVar(&explain, "explain", false, fmt.Sprintf("prove the first %d answers, or say which literal fails", mostProved))
	cmd.Flags().IntVar(&limit, "limit", 0, "write at most so many answers, the first in their order")
	cmd.MarkFlagsMutuallyExclusive("count", "explain", "limit")
	decimal.register(cmd)
	opts.registerFacts(cmd)
	opts.registerSteps(cmd)
	return cmd
}

func (o *options) planQuery(path, question string, forProofs bool) (*plan.Query, error) {
	model, err := o.load(path)
	if err != nil {
		return nil, err
	}
	literals, err := parser.ParseQuery("query", question)
	if err != nil {
		return nil, err
	}
	return compiler.Query(model.File, literals, forProofs)
}

func (o *options) writeAnswers(ctx context.Context, out io.Writer, e *evaluation, query *plan.Query, count bool, limit int) error {
	worker := e.newEvaluator(ctx)
	if err := e.only(worker, worker.Run); err != nil {
		return err
	}
	defer noteCaveats(worker)
	answers := worker.Relation(query.Answers)
	incomplete := worker.Incomplete("the answers", query.Answers)
	if count && incomplete != nil {
		return fmt.Errorf("%w; %d were found", incomplete, answers.Len())
	} else if count {
		_, err := fmt.Fprintln(out, answers.Len())
		return err
	}
	layout := o.layout(nil)
	layout.Columns = query.Names
	return cmp.Or(writeFacts(ctx, out, layout, worker, query.Answers, limit), incomplete)
}

func (o *options) writeProofs(ctx context.Context, out io.Writer, e *evaluation, query *plan.Query) error {
	var proofs []runtime.Proof
	worker := e.newEvaluator(ctx)
	err := e.only(worker, func(state runtime.State) (err error) {
		proofs, err = worker.Prove(query, state, mostProved)
		return err
	})
	if err == nil {
		defer noteCaveats(worker)
	}
	format, _ := o.chosenFormat()
	for i := 0; i < len(proofs) && err == nil; i++ {
		if format == data.JSONLines {
			err = json.NewEncoder(out).Encode(proofs[i])
		} else {
			_, err = io.WriteString(out, proofs[i].String())
		}
	}
	if err == nil && worker.Relation(query.Answers).Len() > mostProved {
		notef("only the first %d of %d answers are proved", mostProved, worker.Relation(query.Answers).Len())
	}
	if err != nil {
		return err
	}
	return worker.Incomplete("the answers", query.Answers)
}
