package runtime

import (
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
)

// A fuzzifier is a run of range checks and memberships as one operation, with a
// loop for each common shape, so that a term costs no indirect call.
type fuzzifier struct {
	admits     []plan.Admit
	trapezoids []membership[fuzzy.Trapezoid]
	ramps      []membership[fuzzy.Ramp]
	gausses    []membership[fuzzy.Gauss]
	others     []membership[fuzzy.Shape]
	written    map[plan.Slot]bool // by its memberships, which run last
}

type membership[S fuzzy.Shape] struct {
	shape    S
	from, to plan.Slot
}

// asMembership returns nil unless the step assigns the degree of a slot in a shape.
func asMembership(step plan.Step) *membership[fuzzy.Shape] {
	if assign, ok := step.(*plan.Assign); ok {
		if member, ok := assign.Value.(*plan.Member); ok {
			if from, ok := member.X.(plan.Slot); ok {
				return &membership[fuzzy.Shape]{member.Shape, from, assign.To}
			}
		}
	}
	return nil
}

// take adds the step if it is of the right kind and needs no membership before it.
func (z *fuzzifier) take(step plan.Step) bool {
	if admit, ok := step.(*plan.Admit); ok && !z.written[admit.From] {
		z.admits = append(z.admits, *admit)
		return true
	}
	term := asMembership(step)
	if term == nil || z.written[term.from] {
		return false
	}
	switch shape := term.shape.(type) {
	case fuzzy.Trapezoid:
		z.trapezoids = append(z.trapezoids, membership[fuzzy.Trapezoid]{shape, term.from, term.to})
	case fuzzy.Ramp:
		z.ramps = append(z.ramps, membership[fuzzy.Ramp]{shape, term.from, term.to})
	case fuzzy.Gauss:
		z.gausses = append(z.gausses, membership[fuzzy.Gauss]{shape, term.from, term.to})
	default:
		z.others = append(z.others, *term)
	}
	z.written[term.to] = true
	return true
}

func (z *fuzzifier) run(m *Machine) (err error) {
	f := m.frame
	for i := range z.admits {
		admit := &z.admits[i]
		if x := f[admit.From]; x >= admit.Range.Low && x <= admit.Range.High && !admit.Range.Category {
			f[admit.To] = x
		} else if f[admit.To], err = admit.Range.Admit(x); err != nil {
			return err
		}
	}
	for _, term := range z.trapezoids {
		f[term.to] = term.shape.At(f[term.from])
	}
	for _, term := range z.ramps {
		f[term.to] = term.shape.At(f[term.from])
	}
	for _, term := range z.gausses {
		f[term.to] = term.shape.At(f[term.from])
	}
	for _, term := range z.others {
		f[term.to] = term.shape.At(f[term.from])
	}
	return nil
}
