package check

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// A condition is an operand of a rule's outermost `and`, in a slot.
type condition struct {
	plan.Condition
	ring int
}

// A conditionKey spells a condition. Nearly all are `subject is term`, which needs no printing.
type conditionKey struct {
	subject, rest string
	and, or       fuzzy.Norm
}

func keyOf(syntax lang.Expr, in *group) conditionKey {
	if is, ok := syntax.(*lang.Is); ok && is.Owner == nil && is.Hedges == nil && is.Power == nil {
		if subject, ok := is.Subject.(*lang.Name); ok {
			return conditionKey{subject.Text, is.Term.Text, in.and, in.or}
		}
	}
	return conditionKey{"", lang.Text(syntax), in.and, in.or}
}

// lowerConditions gives a rule its conditions, once.
func (c *Checker) lowerConditions(r *rule) {
	if r.state != Pending {
		return
	}
	r.state = Underway
	operands := lang.Operands(r.Syntax.Condition, "and")
	conditions := make([]plan.Condition, len(operands))
	in, guarded := scope{group: r.group}, 0
	for i, syntax := range operands {
		part, known := c.conditions[keyOf(syntax, r.group)]
		if !known {
			for ; guarded < i; guarded++ {
				in = c.where(in, plan.Apply(op.Greater, conditions[guarded].Degree, plan.Const(0)))
			}
			part = c.ruleCondition(syntax, in)
		} else if c.Record != nil {
			c.recordRepeated(syntax)
		}
		part.Syntax = syntax
		conditions[i], r.Ring = part.Condition, max(r.Ring, part.ring+1)
	}
	r.Conditions, r.state = conditions, Done
}

// ruleCondition lowers a condition, and keeps it for other rules unless it depends on those before it.
func (c *Checker) ruleCondition(syntax lang.Expr, in scope) condition {
	shareable, faults := true, len(c.Faults)
	if guard := in.guard; guard != nil {
		in.guard = func() plan.Expr { shareable = false; return guard() }
	}
	degree := c.condition(syntax, in)
	name := lang.Text(syntax)
	if len(degree.Absent) > 0 {
		degree.Expr, name = otherwise(degree.Expr, plan.Const(0)), name+" known"
	}
	part := condition{Condition: plan.Condition{Degree: c.Store(name, degree.Expr)}, ring: degree.Ring}
	if len(c.Faults) > faults || c.Faults.Full() {
		return part
	}
	c.findSupport(&part.Condition, syntax)
	if shareable {
		c.conditions[keyOf(syntax, in.group)] = part
	}
	return part
}

// findSupport notes the term that a condition stands or falls with, and the
// values outside which it is 0.
func (c *Checker) findSupport(part *plan.Condition, syntax lang.Expr) {
	var t *Term
	crisp := false
	if is, ok := syntax.(*lang.Is); ok && is.Owner == nil && keepsZero(is) {
		v := c.Variables[lang.Unparen(is.Subject).(*lang.Name).Text]
		t, crisp = v.termOf[is.Term.Text], v.Infer == nil || v.pass == "value"
	} else if name, element := lang.Assignment(syntax); name != nil && c.categoryOf(name) != nil {
		if element, ok := element.(*lang.Name); ok && c.Variables[element.Text] == nil {
			t, crisp = c.Variables[name.Text].termOf[element.Text], true
		}
	}
	if t == nil {
		return
	}
	part.Term, part.Low, part.High = t.Term, math.Inf(-1), math.Inf(1)
	switch {
	case crisp && t.owner.Kind == plan.Category:
		part.Low, part.High = float64(t.Element), float64(t.Element+1)
	case crisp && t.owner.Kind == plan.Number && t.set.Shape != nil:
		part.Low, part.High = t.set.Low, t.set.High
		if t.set.Shape.At(min(part.High, math.MaxFloat64)) > 0 {
			part.High = math.Nextafter(part.High, math.Inf(1))
		}
	}
}
