package hopfield

import (
	"context"
	"slices"
)

// Conflict returns a small set of hard constraints that cannot all hold, for a network
// that a search has proved impossible. It drops what it can within a fixed amount of work,
// first by whole groups, which are runs of constraints. At worst it returns them all.
func (n *Network) Conflict(ctx context.Context, group func(c int) int) (conflict []int) {
	for c, constraint := range n.Constraints {
		if constraint.Weight == Hard && n.Spare(c) < 0 {
			return []int{c}
		} else if constraint.Weight == Hard {
			conflict = append(conflict, c)
		}
	}
	const firstWork, laterWork = 1 << 27, 1 << 24
	t := trial{Network: n, halted: func() bool { return ctx.Err() != nil }, numbers: make([]int32, n.Atoms)}
	core := t.refute(conflict, firstWork)
	if core == nil {
		return conflict
	}
	effort, end := 2*t.spent+1<<14, t.spent+laterWork
	drop := func(from, to int) bool {
		if t.spent >= end || to-from == len(core) || t.halted() {
			return false
		}
		smaller := t.refute(slices.Delete(slices.Clone(core), from, to), effort)
		if smaller != nil {
			core = smaller
		}
		return smaller != nil
	}
	// Each pass goes from the end, and finds its place again after the core has shrunk.
	pass := func(first func(to int) int) {
		for to := len(core); to > 0; {
			from := first(to)
			passed := core[from]
			drop(from, to)
			to, _ = slices.BinarySearch(core, passed)
		}
	}
	pass(func(to int) int {
		return slices.IndexFunc(core, func(c int) bool { return group(c) == group(core[to-1]) })
	})
	for size := len(core); size > 1 && t.spent < end; {
		size = max(1, min(size, len(core))/4)
		pass(func(to int) int { return max(0, to-size) })
	}
	return core
}

// A trial refutes parts of a network.
type trial struct {
	*Network
	halted  func() bool
	numbers []int32 // of the atoms in a part, from 1
	spent   int64
}

// part is the network of some constraints, and of no other atoms.
func (t *trial) part(constraints []int) *wiring {
	part := &Network{}
	var atoms []int
	var terms []Term
	for _, c := range constraints {
		terms = t.terms(terms[:0], c)
		for i, term := range terms {
			atom := term.Literal.Atom()
			if t.numbers[atom] == 0 {
				atoms = append(atoms, atom)
				t.numbers[atom] = int32(len(atoms))
			}
			terms[i].Literal = Is(int(t.numbers[atom]-1), term.Literal.Positive())
		}
		part.AddSum(terms, t.Constraints[c].Need, Hard)
	}
	for _, atom := range atoms {
		t.numbers[atom] = 0
	}
	part.Atoms = len(atoms)
	t.spent += 16 * int64(len(part.Literals)+len(constraints))
	return wire(part)
}

// refute returns those of some constraints that a proof of their conflict uses, or nil if it finds none.
func (t *trial) refute(constraints []int, work int64) (core []int) {
	w := t.part(constraints)
	s := newSolver(w.Atoms + len(constraints)) // each constraint gets an atom that excuses it
	s.halted = t.halted
	var assumptions []Literal
	var terms []Term
	for c, constraint := range w.Constraints {
		terms = append(w.terms(terms[:0], c), Term{Is(w.Atoms+c, true), constraint.Need})
		s.require(terms, constraint.Need)
		assumptions = append(assumptions, Is(w.Atoms+c, false))
	}
	l, a := newLinear(w, false), undecided
	for slice := int64(1<<10 + 4*len(w.Literals)); a == undecided && l.refutation == nil && s.ticks < work && !t.halted(); slice *= 2 {
		if a = s.solve(assumptions, s.ticks+slice); a == undecided && w.counted {
			s.ticks += l.advance(2*slice, t.halted)
		}
	}
	t.spent += s.ticks
	used := l.refutation
	for _, assumption := range s.core {
		used = append(used, assumption.Atom()-w.Atoms)
	}
	for _, c := range used {
		core = append(core, constraints[c])
	}
	slices.Sort(core)
	return core
}
