package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/fzr-lang/fzr/internal/contrast"
	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/prove"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// A goalResult is what explain --to finds for a record.
type goalResult struct {
	Goal        string              `json:"goal"`
	Reached     bool                `json:"reached"`
	Proved      bool                `json:"proved"` // that the change is the smallest, or that there is none
	Changes     map[string]any      `json:"changes,omitempty"`
	Explanation runtime.Explanation `json:"explanation,omitempty"`
}

// explainGoal is explain --to: the smallest change to one record that meets some conditions.
func (o *options) explainGoal(ctx context.Context, args []string, conditions string, vary []string, subject string, decimal decimalFlag) error {
	model, err := o.load(args[0])
	if err != nil {
		return err
	}
	goal, err := contrast.NewGoal(model, conditions, vary)
	if err != nil {
		return usageError{err}
	} else if err := checkSubject(model, subject); err != nil {
		return err
	}
	e, err := o.problemOf(ctx, goal.Model, args[1:], decimal)
	if err != nil {
		return err
	}
	defer e.reader.Close()
	worker := e.newEvaluator(ctx)
	var from plan.Record
	if err := e.only(worker, func(runtime.State) error {
		from = worker.Record.Clone()
		return worker.Run(nil)
	}); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, prove.DefaultPatience)
	defer cancel()
	nearest := goal.Reach(limited, from, e.options, prove.DefaultBoxes)
	if err := ctx.Err(); err != nil {
		return err
	}
	result := goalResult{Goal: conditions, Reached: nearest.Record != nil, Proved: nearest.Settled, Changes: map[string]any{}}
	for _, v := range goal.Varied {
		if data.Text(&from, v) == "" {
			notef("%s has no value, so it is not varied", lang.Quote(v.Name))
		}
	}
	for _, v := range goal.Changed(from, nearest) {
		result.Changes[v.Name] = data.Value(nearest.Record, v)
	}
	if result.Reached {
		worker.SetRecord(*nearest.Record)
		if result.Explanation, err = worker.Explain(nil); err != nil {
			return err
		} else if subject != "" {
			result.Explanation = result.Explanation.Why(subject)
		}
	}
	return o.writeResults(ctx, e.reading, func(out io.Writer) error {
		if format, _ := o.chosenFormat(); format == data.JSONLines {
			err = json.NewEncoder(out).Encode(result)
		} else if fmt.Fprintln(out, lang.Printable(goal.Summary(from, nearest))); result.Reached {
			fmt.Fprintf(out, "\n%s", result.Explanation)
		}
		if err == nil && !result.Reached {
			return errReported
		}
		return err
	})
}
