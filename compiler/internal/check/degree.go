package check

import (
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/defuzzify"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// Degree returns a term's degree as rules read it. Its variable is defined.
func (c *Checker) Degree(t *Term, use lang.Node) Operand {
	v := t.owner
	name := v.Name + " is " + t.Name
	sound := c.Once(&t.state, name, "", use, func() {
		if v.Infer != nil && v.pass != "value" {
			t.reading = c.concludedDegree(t)
		} else {
			t.reading = c.degreeAtValue(t)
		}
		t.Degree = c.Store(name, t.reading.Expr)
		t.reading.Expr, t.reading.isDegree, t.reading.risky = t.Degree, true, false
		t.reading.Ring = max(t.reading.Ring, v.Ring)
		if len(t.reading.Absent) > 0 {
			t.reading.Absent = []plan.Slot{t.Degree}
		}
	})
	if !sound {
		return faulty
	}
	return t.reading
}

// degreeAtValue is the degree of the variable's own value in the term.
func (c *Checker) degreeAtValue(t *Term) Operand {
	v := t.owner
	result := v.Read(v.Seen)
	switch {
	case v.Kind == plan.Category:
		result.Expr = plan.Apply(op.Equal, v.Value, plan.Const(t.Element))
	case v.Kind == plan.Set && v.pass == "value":
		indices := make([]float64, len(v.Elements))
		for i := range indices {
			indices[i] = float64(i)
		}
		atStrongest := &plan.Member{Shape: fuzzy.Polyline{X: indices, Y: t.row()}, X: plan.Slot(v.Infer.RuleBase.Value)}
		result.Expr = when(plan.Slot(v.Infer.RuleBase.ByTerms), atStrongest, &plan.Height{Set: v.Value, Term: t.row()})
	case v.Kind == plan.Set && t.Element >= 0:
		result.Expr = v.Value + plan.Slot(t.Element)
	case v.Kind == plan.Set:
		result.Expr = &plan.Height{Set: v.Value, Term: t.row()}
	case v.Kind == plan.FuzzyNumber:
		term := &fuzzy.Possibility{Term: t.set.Shape, Turns: defuzzify.Turns(t.set, v.Low, v.High)}
		return unknownIfAbsent(result, &plan.Possibility{Term: term, Corners: v.corners})
	case v.concluded() && t.set.Shape == nil: // a number, and no set
		return unknownIfAbsent(result, plan.Const(0))
	default:
		return c.membership(t, result, c.topScope())
	}
	return result
}

// membership is the degree of a number in a term on a range.
func (c *Checker) membership(t *Term, number Operand, in scope) Operand {
	if t.set.Shape != nil {
		return unknownIfAbsent(number, &plan.Member{Shape: t.set.Shape, X: number.Expr})
	}
	in.owner, in.position, in.group = t.owner, number.Expr, c.topGroup
	formula := c.number(t.syntax, in)
	formula = c.finite(merged(formula.Expr, formula, number), t.syntax, in)
	return unknownIfAbsent(formula, plan.Apply(op.Unit, formula.Expr))
}

// concludedDegree reads a term from the rules that concluded its variable or,
// where the value is a default or an override's number, at that value.
func (c *Checker) concludedDegree(t *Term) Operand {
	v := t.owner
	if v.Kind == plan.Set && v.pass == "set" {
		return c.degreeAtValue(t)
	}
	parts := make([]plan.Expr, len(t.fired))
	for i, slot := range t.fired {
		parts[i] = slot
	}
	join := op.Norm(v.aggregate)
	if v.Kind == plan.Number && v.pass == "set" && t.set.Shape != nil {
		parts, join = nil, op.Max
		for _, other := range v.AllTerms {
			for _, slot := range other.fired {
				overlap := defuzzify.Overlap(t.set, other.set, v.Low, v.High)
				parts = append(parts, plan.Apply(op.Min, slot, plan.Const(overlap)))
			}
		}
	}
	var firing plan.Expr = plan.Const(0)
	for i, part := range parts {
		if i > 0 {
			part = plan.Apply(join, firing, part)
		}
		firing = part
	}
	if v.orZero {
		return Operand{Expr: firing}
	}
	result := c.degreeAtValue(t)
	if v.Default == nil && !slices.ContainsFunc(v.Infer.RuleBase.Options, func(o fuzzy.Option) bool { return o.Direct }) {
		result.Expr = unknown
	}
	result.Expr = when(plan.Slot(v.Infer.RuleBase.ByTerms), firing, result.Expr)
	return result
}
