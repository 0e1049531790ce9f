package prove

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// Gap finds a record that leaves a variable without a value. A formula is meant to have none where an input
// is absent, and nothing can have one before the first reading of an input whose default is the reading before.
func (s *Survey) Gap(v *plan.Variable) *Trial {
	isFormula := v.Infer == nil && v.Decision == nil
	isNeeded := func(input *plan.Variable) bool {
		return isFormula || input.Default != nil && lang.Text(input.Default) == "previous"
	}
	return s.find(func(visit func(plan.Slot)) { visit(v.Value) }, func(a *attempt) {
		g := a.Graph
		if a.Excess = g.needing(a.Slot(v.Value), g.Const(0)); v.Infer != nil {
			a.Seek = s.sparsest(a.Frame, v.Infer.RuleBase)
		}
		for _, d := range g.Dims {
			d.Range.NaN = d.Range.NaN && (d.Kind != Input || !isNeeded(a.owners[a.cells[d]]))
		}
	}, func(trial Trial, refusal error) bool {
		return refusal == nil && math.IsNaN(s.machine.Frame()[v.Value]) && !slices.ContainsFunc(s.Model.Inputs, func(input *plan.Variable) bool {
			return math.IsNaN(trial.Record.Cells[input.Given]) && isNeeded(input)
		})
	})
}

// Tie finds a record in which two rules hold in full, and only the order of their conclusions decides.
// Degrees that merely cross on their way up and down must tie somewhere, so they do not count.
func (s *Survey) Tie(v *plan.Variable) (trial *Trial, winner, loser plan.Row) {
	base := v.Infer.RuleBase
	if _, chooses := base.Defuzzifier.(fuzzy.Choice); !chooses {
		return nil, winner, loser
	}
	trial = s.find(v.Infer.Reads, func(a *attempt) {
		g, in := a.Graph, a.infer(v.Infer)
		levels, full := in.levels(in.rules), make([][]Node, base.Graded)
		for _, f := range in.rules {
			full[f.option] = append(full[f.option], g.Apply(op.AtLeast, f.degree, g.Const(fullDegree(v.Infer.Rows[f.row]))))
		}
		top := g.Apply(op.Multiply, g.fold(op.Max, levels...), g.Const(1-2*value.Tie))
		var leaders []Node
		for i, level := range levels {
			leaders = append(leaders, g.fold(op.Min, g.fold(op.Max, full[i]...), g.Apply(op.AtLeast, level, top)))
		}
		a.Excess = g.When(in.fires(in.overrides), g.Const(0), g.Apply(op.Greater, g.fold(op.Add, leaders...), g.Const(1)))
	}, func(_ Trial, refusal error) bool {
		frame := s.machine.Frame()
		if refusal != nil || math.IsNaN(frame[base.Value]) {
			return false
		}
		levels, won := frame[base.Degrees:], int(frame[base.Value])
		winner, loser = plan.Row{}, plan.Row{}
		for _, f := range slices.Backward(s.machine.Conclusion(v).Firings) {
			switch {
			case f.Degree < fullDegree(f.Row):
			case f.Option == won:
				winner = f.Row
			case levels[f.Option]*(1+value.Tie) >= levels[won]:
				loser = f.Row
			}
		}
		return winner.Rule != nil && loser.Rule != nil
	})
	return trial, winner, loser
}

// fullDegree is a rule's firing where its conditions hold in full.
func fullDegree(row plan.Row) float64 {
	if weight := row.Rule.Syntax.Weight; weight != nil && weight.Value > 0 {
		return weight.Value
	}
	return 1
}

// Disagreement finds a record that is refused because a variable's overrides disagree, or its crisp rules do.
func (s *Survey) Disagreement(v *plan.Variable) (*Trial, *value.Fault) {
	base := v.Infer.RuleBase
	if len(base.Labels) < 2 && base.Crisp == nil {
		return nil, nil
	}
	return s.refusal(v.Infer, base.Name, "disagree", func(a *attempt) {
		a.Excess = a.Graph.fold(op.Max, a.infer(v.Infer).refusals()[1:]...)
	})
}

func (s *Survey) refusal(step plan.Step, subject, cause string, pose func(*attempt)) (trial *Trial, fault *value.Fault) {
	trial = s.find(step.Reads, pose, func(_ Trial, refusal error) bool {
		fault, _ = errors.AsType[*value.Fault](refusal)
		return fault != nil && fault.Variable == subject && strings.Contains(fault.Cause, cause)
	})
	return trial, fault
}

// Leap is a point at which a value jumps as one input rises.
type Leap struct {
	Trial
	Along    *plan.Variable
	From, To float64
}

// Leap finds a point where some of a number's rules fade out just as others fade in, so that it jumps though
// no condition does. A jump at a crisp condition, or to a default that covers a stretch, is taken as meant.
func (s *Survey) Leap(v *plan.Variable) *Leap {
	const step, faint, notable = 1e-9, 1e-3, 0.01
	var leap Leap
	var moving []*plan.Variable
	// beside is the value a step away, or NaN unless rules fire there, and all faintly.
	beside := func(trial Trial, input *plan.Variable, side float64) float64 {
		trial.Record = trial.Record.Clone()
		x := &trial.Record.Cells[input.Given]
		*x += side * step * min(input.High-input.Low, 1+math.Abs(*x))
		if ran, refusal := trial.Run(s.machine); !ran || refusal != nil || !rangeOf(input).Has(*x) {
			return math.NaN()
		}
		if slices.ContainsFunc(s.machine.Conclusion(v).Firings, func(f runtime.Firing) bool { return f.Degree > faint }) {
			return math.NaN()
		}
		return s.machine.Frame()[v.Given]
	}
	trial := s.find(v.Infer.Reads, func(a *attempt) {
		g, in := a.Graph, a.infer(v.Infer)
		a.Excess, a.Seek = g.When(in.fires(slices.Concat(in.overrides, in.rules)), g.Const(0), g.Const(math.NaN())), s.sparsest(a.Frame, in.base)
		moving = nil
		for _, d := range g.Dims {
			if input := a.owners[a.cells[d]]; d.Kind == Input && input.Kind == plan.Number {
				moving = append(moving, input)
			}
		}
	}, func(trial Trial, refusal error) bool {
		return refusal == nil && math.IsNaN(s.machine.Frame()[v.Given]) && slices.ContainsFunc(moving, func(input *plan.Variable) bool {
			s.left -= s.size / 2
			leap = Leap{trial, input, beside(trial, input, -1), beside(trial, input, 1)}
			return math.Abs(leap.To-leap.From) > notable*min(v.High-v.Low, math.Abs(leap.To)+math.Abs(leap.From)+faint)
		})
	})
	if trial == nil {
		return nil
	}
	return &leap
}
