package plan

import "slices"

// Queries lists the named queries, which are deduced only when they are asked for.
func (m *Model) Queries() []*Relation {
	return slices.DeleteFunc(slices.Clone(m.Relations), func(r *Relation) bool { return !r.IsQuery })
}

// Asking returns the model with only the steps that a named query needs, and no outputs.
// Its Inputs are those that the steps read.
func (m *Model) Asking(q *Relation) *Model {
	whole := *m
	whole.Steps, whole.Details, whole.Outputs, whole.Tests = slices.Concat(m.Steps, q.QuerySteps), nil, nil, nil
	part, _ := whole.Part(Wanted{Relations: []*Relation{q}, FewestInputs: true})
	if part.Stateful() {
		return &whole
	}
	return part
}

// ReadsFacts reports whether a step reads the facts that are given of an input relation.
func (m *Model) ReadsFacts(r *Relation) bool {
	return r.Stored != nil && slices.ContainsFunc(StepsOf[FactStep](m), func(step FactStep) bool {
		return slices.Contains(step.FactTask().Reads, r.Stored.Number)
	})
}

// MayLackValue reports whether a clause reads a variable that may have none.
func (c *Clause) MayLackValue() bool {
	return slices.ContainsFunc(c.conditions(), func(l *Literal) bool { return l.Formula != nil && l.Formula.Absent != nil })
}
