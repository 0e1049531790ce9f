package check

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// atomDegree lowers an atom within an expression, to the best degree of its facts.
func (c *Checker) atomDegree(e lang.Expr, in scope) Operand {
	a := &plan.Aggregate{Syntax: e, Kind: plan.Best}
	b := c.aggregateBody(e, in)
	c.open(b, []lang.Expr{e}, []lang.Expr{e})
	result := c.gather(a, b, in)
	result.isDegree = true
	return result
}

func (c *Checker) aggregate(e *lang.Aggregate, in scope) Operand {
	a := &plan.Aggregate{Syntax: e, Kind: map[string]plan.AggregateKind{"count": plan.Count, "sum": plan.Sum, "min": plan.Min, "max": plan.Max}[e.Func.Text]}
	if a.Kind != plan.Count && len(e.Values) != 1 {
		c.Faults.Errorf(e, "arguments", "%s takes one number before its colon", e.Func.Text).Hintf("it reads: %s { X : pays(_, X) }", e.Func.Text)
		return faulty
	}
	b := c.aggregateBody(e, in)
	b.crisp = true
	c.open(b, slices.Concat(e.Values, e.Body), e.Body)
	switch {
	case len(e.Values) == 0:
		a.Kind, a.Value = plan.Sum, &plan.Formula{Value: plan.Const(1)}
	case a.Kind != plan.Count:
		a.Value = c.formula(b, e.Values[0], c.finiteNumber)
	default:
		for _, item := range e.Values {
			if b.logicName(item) != "" {
				a.Distinct.Args = append(a.Distinct.Args, plan.Argument{Register: c.register(b, item)})
			} else {
				a.Distinct.Args = append(a.Distinct.Args, c.computed(b, item, c.givesNumber(b, item)))
			}
		}
	}
	result := c.gather(a, b, in)
	result.risky = a.Kind == plan.Sum && len(e.Values) > 0
	return result
}

func (c *Checker) aggregateBody(e lang.Expr, in scope) *body {
	if in.body != nil {
		return bodyIn(in.body, in.body.logic)
	}
	b := c.newBody([]lang.Expr{e})
	c.RecordLogic([]lang.Expr{e})
	b.faults = len(c.Faults)
	return b
}

// gather adds an aggregate to the formula that it stands in or, outside any
// clause, emits it as a step.
func (c *Checker) gather(a *plan.Aggregate, b *body, in scope) Operand {
	a.Body, a.Shared, a.Number, a.To = b.finish(), b.shared, c.Model.Folds, c.Slot(lang.Text(a.Syntax))
	c.Model.Folds++
	result := Operand{Expr: a.To, Ring: b.reading.Ring}
	absent := a.Kind == plan.Min || a.Kind == plan.Max
	if in.body != nil {
		in.formula.Aggregates = append(in.formula.Aggregates, a)
	} else {
		for _, r := range c.ask(a, b) {
			result.Ring, absent = max(result.Ring, r.Ring), absent || r.MayBeAbsent
		}
	}
	// What it reads of the record may have no value, and then neither has it.
	lacking := slices.DeleteFunc(slices.Clone(b.reading.Absent), func(slot plan.Slot) bool { return c.gathered[slot] })
	if c.gathered[a.To] = in.body != nil; len(lacking) > 0 {
		result.Expr, result.Absent = plan.Apply(op.Add, a.To, absence(lacking)), lacking
	}
	if absent {
		result.Absent = append(result.Absent, a.To)
	}
	return result
}

// ask emits an aggregate's step, and returns the relations that it reads.
func (c *Checker) ask(a *plan.Aggregate, b *body) (read []*Relation) {
	if len(c.Faults) > b.faults || c.Faults.Full() {
		return nil
	}
	moves, unbound := a.Plan(plan.Order{Forks: maxForks})
	if unbound != nil {
		c.Unbound(unbound)
		return nil
	}
	c.CheckSingles(a.Syntax)
	(&plan.Formula{Aggregates: []*plan.Aggregate{a}}).Atoms(func(l *plan.Literal) {
		read = append(read, c.numbered[l.Relation.Number])
		c.Complete(c.numbered[l.Relation.Number], l.Syntax)
	})
	c.Emit(&plan.Ask{Task: c.Task(nil, moves), Syntax: a.Syntax, Label: c.Model.Label(a.Syntax), Aggregate: a, Moves: moves})
	return read
}
