package fzr

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/prove"
)

// Verdict is what [Model.Prove] says of a promise.
type Verdict = prove.Verdict

// The verdicts.
const (
	Proved    Verdict = prove.Proved    // it holds for all records within the declared ranges
	Refuted   Verdict = prove.Refuted   // the interpreter has run records that break it
	Undecided Verdict = prove.Undecided // neither was shown within the budget
)

// Promise is the verdict on one of a model's promise blocks.
type Promise struct {
	Name    string
	Of      string // the name after `as`, if an imported model makes the promise; Line is then that of the use
	Line    int
	Verdict Verdict
	// Reason is the domain of a proof, what the Records show, or how far an undecided promise is known to hold.
	Reason string
	Within float64 // the largest tolerance of its claims
	// Records refute it: one, or two to compare. In a model that remembers, the first
	// Earlier of them lead up to each of those.
	Records []Record
	Earlier int
}

// Budget limits the search for a proof. Each zero value is the default of fzr prove.
type Budget struct {
	Boxes   int           // for each claim
	Timeout time.Duration // for each promise
}

// Prove decides the model's promises, as fzr prove does. If the context ends first, it returns
// that error with the verdicts so far, of which the last may be Undecided for that reason.
func (m *Model) Prove(ctx context.Context, budget Budget) (promises []Promise, err error) {
	for result := range prove.All(ctx, m.program.Model, cmp.Or(budget.Boxes, prove.DefaultBoxes), cmp.Or(budget.Timeout, prove.DefaultPatience)) {
		model := result.Part.Model
		records, earlier := result.Records()
		promise := Promise{
			Name: result.Promise.Name, Of: result.Part.Alias, Line: result.Part.Line(result.Promise),
			Verdict: result.Verdict, Reason: result.Reason, Within: result.Within, Earlier: earlier,
		}
		for _, record := range records {
			values := data.InputsOf(model, record)
			if len(model.InputRelations()) > 0 {
				facts := data.FactsOf(slices.Values(record.Facts))
				for _, r := range model.InputRelations() {
					facts = append(facts, NoFacts(r.Name))
				}
				values["facts"] = facts
			}
			promise.Records = append(promise.Records, values)
		}
		promises = append(promises, promise)
	}
	return promises, ctx.Err()
}
