package runtime

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
)

// A fuzzifier is a run of range checks and memberships as one operation, with a
// loop for each common shape, so that a term costs no indirect call.
type fuzzifier struct {
	admits     []plan.Admit
	partitions []*partition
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

// fuzzify takes as many steps as it can from the start of a list.
func (a *assembler) fuzzify(steps []plan.Step) (z *fuzzifier, taken int) {
	z = &fuzzifier{written: map[plan.Slot]bool{}}
	for taken < len(steps) {
		if p := partitionAt(steps[taken:]); p != nil && !z.written[p.from] {
			p.at, z.partitions, a.partitions[p.first] = a.register(0), append(z.partitions, p), p
			for i := range plan.Slot(len(p.terms)) {
				z.written[p.first+i], taken = true, taken+1
			}
		} else if z.take(steps[taken]) {
			taken++
		} else {
			break
		}
	}
	return z, taken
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
	admits := z.admits
	for i := range admits {
		admit := &admits[i]
		if x := m.frame[admit.From]; x >= admit.Range.Low && x <= admit.Range.High && !admit.Range.Category {
			m.frame[admit.To] = x
		} else if m.frame[admit.To], err = admit.Range.Admit(x); err != nil {
			return err
		}
	}
	for _, p := range z.partitions {
		p.run(m)
	}
	f, trapezoids := m.frame, z.trapezoids
	for i := range trapezoids {
		term := &trapezoids[i]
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

// A partition is a row of straight terms, of which only two neighbours ever hold together.
type partition struct {
	terms       fuzzy.Partition
	from, first plan.Slot // the degrees follow one another
	at          plan.Slot // a register whose bits count the terms before those two
}

// partitionAt returns the one that some steps start with, or nil if that is too short to gain.
func partitionAt(steps []plan.Step) *partition {
	const fewestTerms = 4
	p := &partition{}
	for i, step := range steps {
		member := asMembership(step)
		if member == nil {
			break
		} else if i == 0 {
			p.from, p.first = member.from, member.to
		}
		term, straight := member.shape.(fuzzy.Trapezoid)
		if ramp, isRamp := member.shape.(fuzzy.Ramp); isRamp {
			term, straight = fuzzy.AsTrapezoid(ramp), true
		}
		if !straight || member.from != p.from || member.to != p.first+plan.Slot(i) || !fuzzy.Continues(p.terms, term) {
			break
		}
		p.terms = append(p.terms, term)
	}
	if len(p.terms) < fewestTerms {
		return nil
	}
	return p
}

func (p *partition) run(m *Machine) {
	spot, degrees := p.terms.Locate(m.frame[p.from], 0), m.frame[p.first:][:len(p.terms)]
	for i := 0; i < len(degrees); i++ { // clear would be a call, and they are few
		degrees[i] = 0
	}
	degrees[spot.At], degrees[spot.At+1], m.bits[p.at] = spot.Low, spot.High, int64(spot.At)
}

// isSide reports whether the degrees are those of one side of a grid.
func (p *partition) isSide(slots []int32) bool {
	return len(slots) == len(p.terms) && slices.IsSorted(slots) && plan.Slot(slots[len(slots)-1]-slots[0]) == plan.Slot(len(slots)-1)
}
