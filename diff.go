package fzr

import (
	"cmp"
	"context"
	"fmt"

	"github.com/fzr-lang/fzr/internal/contrast"
	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/prove"
	"github.com/fzr-lang/fzr/runtime"
)

// The verdicts of [Model.Diff], beside Undecided.
const (
	Same      Verdict = prove.Same
	Different Verdict = prove.Different
)

// Difference is what a new version does to one Output, for all inputs. Without an
// Output, it is about a declaration, or about the records that one version refuses.
type Difference struct {
	Output  string
	Verdict Verdict
	Reason  string
	// A number differs by Largest in the last of the Records, and nowhere by more than Bound.
	// Both are infinite if only one version gives it a value there.
	Largest, Bound float64
	// Records have the inputs of both versions. All but the last only lead up to it.
	Records []Record
}

// Diff compares the model with a newer version on all inputs, as fzr diff does without data.
// If the context ends first, it returns that error with the differences so far.
func (m *Model) Diff(ctx context.Context, newer *Model, budget Budget) (list []Difference, err error) {
	models := [2]*plan.Model{m.program.Model, newer.program.Model}
	if err := prove.Comparable(models[0], models[1]); err != nil {
		return nil, err
	}
	for _, text := range prove.Declarations(models[0], models[1]) {
		list = append(list, Difference{Verdict: Different, Reason: text})
	}
	for _, d := range prove.Diff(ctx, models[0], models[1], prove.DefaultPrecision, cmp.Or(budget.Boxes, prove.DefaultBoxes), cmp.Or(budget.Timeout, prove.DefaultPatience)) {
		found := Difference{Output: d.Output, Verdict: d.Verdict, Reason: d.Reason, Largest: d.Largest, Bound: d.Bound}
		for _, record := range contrast.Witness(models, d) {
			found.Records = append(found.Records, record)
		}
		list = append(list, found)
	}
	return list, ctx.Err()
}

// Changes says how many of some Records a new version has Changed, how many are Refused
// by "old", "new" or "both", and what happens to each of the Outputs.
type Changes = contrast.Changes

// OutputChange is how often one Output has Changed, its Moves, and the rules Through which it did.
type OutputChange = contrast.Change

// DiffRecords compares the model with a newer version on some records, in their order, as
// fzr diff does with data. Each version passes over the inputs that only the other has.
func (m *Model) DiffRecords(ctx context.Context, newer *Model, records []Record) (*Changes, error) {
	var record Record
	version := func(own, other *Model) contrast.Version {
		s := own.NewSession()
		s.machine.Options.Context = ctx
		return contrast.Version{Evaluator: s.machine, With: func(run func(runtime.State) error) error {
			in := Record{}
			for name, value := range record {
				isInput := func(m *Model) bool { return prove.Namesake(m.program.Model.Inputs, &plan.Variable{Name: name}) != nil }
				if isInput(own) || !isInput(other) {
					in[name] = value
				}
			}
			if err := cmp.Or(s.machine.SetMap(in), s.turnTo(in)); err != nil {
				return err
			}
			return run(s.state)
		}}
	}
	changes, old, now := contrast.NewChanges(m.program.Model, newer.program.Model), version(m, newer), version(newer, m)
	if len(changes.Outputs) == 0 {
		return nil, prove.Comparable(m.program.Model, newer.program.Model)
	}
	for i := range records {
		record = records[i]
		err := changes.Add(fmt.Sprint("record ", i+1), old, now)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			m.notef("record %d: %v", i+1, err)
		}
	}
	changes.Finish()
	return changes, nil
}

// Recourse is the smallest change to a record that meets a goal.
type Recourse struct {
	Changes Record // the new values; nil if none were found, and empty if the goal holds already
	Proved  bool   // that no change is smaller by a thousandth or, without Changes, that there is none
}

// Reach finds the smallest change to some inputs that meets a goal such as "verdict = approve", as
// fzr explain --to does. Without any names, all numbers and categories may vary.
func (m *Model) Reach(ctx context.Context, in Record, goal string, vary ...string) (Recourse, error) {
	g, err := contrast.NewGoal(m.program.Model, goal, vary)
	if err != nil {
		return Recourse{}, err
	}
	options := m.options
	options.Note = nil // the model has said it all
	aimed, err := newModel(runtime.NewProgram(g.Model), options)
	if err != nil {
		return Recourse{}, err
	}
	machine := aimed.borrow(ctx)
	if err := machine.SetMap(in); err != nil {
		return Recourse{}, err
	}
	from := machine.Record.Clone()
	if err := machine.Run(nil); err != nil {
		return Recourse{}, err
	}
	nearest := g.Reach(ctx, from, aimed.machineOptions, prove.DefaultBoxes)
	found := Recourse{Proved: nearest.Settled}
	if nearest.Record != nil {
		found.Changes = Record{}
		for _, v := range g.Varied {
			if data.Text(nearest.Record, v) != data.Text(&from, v) {
				found.Changes[v.Name] = data.Value(nearest.Record, v)
			}
		}
	}
	return found, ctx.Err()
}
