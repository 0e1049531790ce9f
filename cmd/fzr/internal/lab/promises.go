package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/prove"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

type promise struct {
	Name string `json:"name"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

func promisesOf(model *plan.Model) (list []promise) {
	for _, statement := range model.File.Statements {
		if test, ok := statement.(*lang.Test); ok && test.Promise {
			next := promise{Name: test.Name, Line: test.Line()}
			for _, item := range test.Body.Items() {
				if _, isRemark := item.(*lang.Remark); !isRemark {
					next.Text += lang.Text(item) + "\n"
				}
			}
			list = append(list, next)
		}
	}
	return list
}

type verdict struct {
	Verdict         prove.Verdict    `json:"verdict"`
	Reason          string           `json:"reason"`
	Draft           bool             `json:"draft"`
	Counterexamples []counterexample `json:"counterexamples,omitempty"`
}

// A counterexample is a record as the controls hold one.
type counterexample struct {
	Summary string              `json:"summary"`
	Edits   map[string]string   `json:"edits"`
	Facts   *string             `json:"facts"`
	Earlier []map[string]string `json:"earlier"`
}

// prove decides a promise as fzr prove does.
func (s *Server) prove(ctx context.Context, q struct{ Promise int }) (verdict, error) {
	b, err := s.current()
	if err != nil {
		return verdict{}, err
	} else if q.Promise < 0 || q.Promise >= len(b.Model.Promises) {
		return verdict{}, errors.New("there is no such promise")
	}
	ctx, cancel := context.WithTimeout(ctx, prove.DefaultPatience)
	defer cancel()
	result := prove.New(b.Model).Prove(ctx, b.Model.Promises[q.Promise], prove.DefaultBoxes)
	answer := verdict{Verdict: result.Verdict, Reason: result.Reason, Draft: b.isDraft}
	for _, trial := range result.Trials {
		c := counterexample{Summary: strings.Join(prove.Arguments(b.Model, trial.Record), " "), Edits: b.editsFor(trial.Record), Earlier: []map[string]string{}}
		if len(b.Model.InputRelations()) > 0 {
			c.Facts = new(data.FactsText(trial.Record.Facts))
		}
		for _, record := range trial.Earlier {
			c.Earlier = append(c.Earlier, b.editsFor(record))
		}
		answer.Counterexamples = append(answer.Counterexamples, c)
	}
	return answer, nil
}

func (b *loadedModel) editsFor(record plan.Record) map[string]string {
	edits := map[string]string{}
	for i, text := range b.boxTexts(b.rowOf(record)) {
		edits[b.Model.Inputs[i].Name] = text
	}
	return edits
}

// replay takes a machine through the records that lead up to a counterexample.
func (b *loadedModel) replay(machine *runtime.Machine, state runtime.State, r row, earlier []map[string]string) error {
	for _, edits := range earlier {
		if err := cmp.Or(b.bind(machine, r, edits), machine.Options.Context.Err()); err != nil {
			return err
		}
		if err := machine.Run(state); err != nil {
			return fmt.Errorf("a record before the counterexample is refused: %w", err)
		}
	}
	return nil
}
