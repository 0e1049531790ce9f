package hopfield

import (
	"cmp"
	"slices"
)

// cores rewrites the cost as what is paid for certain, and debts that may be avoided.
// A core is a set of debts of which one must hold: its least weight is paid, and new
// debts say that two of them hold, then three. This is Andres and others' OLL, with
// strata of weights, and with new debts put off until the old ones give no more cores.
type cores struct {
	paid    uint64
	debts   []debt
	index   map[Literal]int
	excess  map[Literal]*excess
	pending []pending
	stratum uint64 // the least weight that is assumed away; 0 before the first search
}

// An excess is the meaning of a debt: more than so many of a core's literals hold.
type excess struct {
	core    []Literal
	allowed int
	literal Literal // 0 until it is in the solver
	next    *excess
}

type pending struct {
	excess *excess
	weight uint64
}

func (k *cores) start(debts []debt) {
	k.index, k.excess = make(map[Literal]int, len(debts)), map[Literal]*excess{}
	for _, d := range debts {
		k.owe(d.literal, d.weight)
	}
}

func (k *cores) owe(literal Literal, weight uint64) {
	i, known := k.index[literal]
	if !known {
		i = len(k.debts)
		k.index[literal], k.debts = i, append(k.debts, debt{literal: literal})
	}
	k.debts[i].weight += weight
}

func (k *cores) weight(literal Literal) uint64 { return k.debts[k.index[literal]].weight }

func (k *cores) open() []debt {
	return slices.DeleteFunc(slices.Clone(k.debts), func(d debt) bool { return d.weight == 0 })
}

// pay takes literals of which at least so many hold.
func (k *cores) pay(core []Literal, holding int) {
	least := k.weight(core[0])
	for _, literal := range core {
		least = min(least, k.weight(literal))
	}
	k.paid += least * uint64(holding)
	for _, literal := range core {
		k.debts[k.index[literal]].weight -= least
		if e := k.excess[literal]; e != nil && e.allowed+1 < len(e.core) {
			if e.next == nil {
				e.next = &excess{core: e.core, allowed: e.allowed + 1}
			}
			k.pending = append(k.pending, pending{e.next, least})
		}
	}
	if holding < len(core) {
		k.pending = append(k.pending, pending{&excess{core: core, allowed: holding}, least})
	}
}

// flush turns what is pending into debts.
func (k *cores) flush(s *solver) {
	for _, p := range k.pending {
		e := p.excess
		if e.literal == 0 {
			e.literal = s.fresh()
			k.excess[e.literal] = e
			need := int64(len(e.core) - e.allowed)
			terms := []Term{{e.literal, need}}
			for _, literal := range e.core {
				terms = append(terms, Term{literal.Not(), 1})
			}
			s.require(terms, need)
		}
		k.owe(e.literal, p.weight)
	}
	k.pending = k.pending[:0]
}

// deepen goes on to the next stratum, which takes in weights down to half the greatest that is left.
func (k *cores) deepen() bool {
	greatest := uint64(0)
	for _, d := range k.debts {
		if k.stratum == 0 || d.weight < k.stratum {
			greatest = max(greatest, d.weight)
		}
	}
	if greatest > 0 {
		k.stratum = greatest/2 + 1
	}
	return greatest > 0
}

// raise looks for cores until the ticks come to an end.
func (p *prover) raise(end int64) {
	s, k := p.solver, &p.cores
	if k.stratum == 0 {
		p.payCliques(s.ticks + (end-s.ticks)/2)
		k.flush(s)
		k.deepen()
	}
	for p.lower = max(p.lower, k.paid); p.open() && s.ticks < end; p.lower = max(p.lower, k.paid) {
		assumptions := p.avoidable()
		if k.paid >= p.upper {
			continue
		}
		before := s.ticks
		switch a, _ := p.try(assumptions, end); {
		case a == undecided || s.failed:
			return
		case a == contradicted:
			core := p.shrink(slices.Clone(s.core), s.ticks-before)
			if s.failed {
				return
			}
			for i := range core {
				core[i] = core[i].Not()
			}
			s.addClause(slices.Clone(core)...)
			k.pay(core, 1)
		case len(k.pending) > 0:
			k.flush(s)
		case !k.deepen():
			return
		}
	}
}

// avoidable lists the negations of the stratum's debts, the heaviest first. On the way it
// pays those that hold for certain, and forbids those that no better solution can afford.
func (p *prover) avoidable() (assumptions []Literal) {
	s, k := p.solver, &p.cores
	s.settle()
	var chosen []debt
	for _, d := range k.debts {
		switch {
		case d.weight == 0 || s.truth[d.literal] < 0 || k.paid >= p.upper:
		case s.truth[d.literal] > 0:
			k.pay([]Literal{d.literal}, 1)
		case d.weight >= p.upper-k.paid:
			s.addClause(d.literal.Not())
		case d.weight >= k.stratum:
			chosen = append(chosen, d)
		}
	}
	s.ticks += int64(len(k.debts)/2 + len(chosen))
	slices.SortStableFunc(chosen, func(a, b debt) int { return cmp.Compare(b.weight, a.weight) })
	for _, d := range chosen {
		assumptions = append(assumptions, d.literal.Not())
	}
	return assumptions
}

// shrink tries a core without each of its assumptions, the lightest first, for a few times the effort that found it.
func (p *prover) shrink(core []Literal, effort int64) []Literal {
	s := p.solver
	const leastEffort = 4000
	end := s.ticks + 4*(effort+leastEffort)
	slices.SortStableFunc(core, func(a, b Literal) int { return cmp.Compare(p.cores.weight(b.Not()), p.cores.weight(a.Not())) })
	for i := len(core) - 1; i >= 0 && len(core) > 1 && s.ticks < end && !s.failed; i-- {
		rest := slices.Delete(slices.Clone(core), i, i+1)
		if s.solve(rest, s.ticks+effort/4+leastEffort) != contradicted {
			continue
		}
		slices.Sort(s.core)
		spared := func(l Literal) bool { _, found := slices.BinarySearch(s.core, l); return !found }
		i = len(slices.DeleteFunc(core[:i], spared))
		core = slices.DeleteFunc(rest, spared)
	}
	return core
}

// payCliques finds sets of debts of which at most one can be avoided. Cores would need a search for each member.
func (p *prover) payCliques(end int64) {
	s, k := p.solver, &p.cores
	forces := map[Literal][]Literal{} // the debts that hold where one is avoided, sorted
	var order []Literal
	for _, d := range k.debts {
		if s.settle(); s.ticks >= end || s.failed || s.halted() {
			break
		} else if s.truth[d.literal] != 0 {
			continue
		}
		from := len(s.trail)
		if s.decide(d.literal.Not()); s.propagate() != nil {
			s.addClause(d.literal)
			continue
		}
		var forced []Literal
		for _, literal := range s.trail[from+1:] {
			if _, owed := k.index[literal]; owed {
				forced = append(forced, literal)
			}
		}
		if s.ticks += int64(len(s.trail)-from) * 2; forced != nil {
			slices.Sort(forced)
			forces[d.literal], order = forced, append(order, d.literal)
		}
	}
	p.growCliques(order, forces, end)
}

// growCliques starts a clique at each debt, from those that force the fewest others.
func (p *prover) growCliques(order []Literal, forces map[Literal][]Literal, end int64) {
	s, k := p.solver, &p.cores
	byForced := func(a, b Literal) int { return cmp.Compare(len(forces[a]), len(forces[b])) }
	slices.SortStableFunc(order, byForced)
	for _, first := range order {
		for k.weight(first) > 0 {
			clique, candidates := []Literal{first}, slices.DeleteFunc(slices.Clone(forces[first]), func(l Literal) bool { return k.weight(l) == 0 })
			slices.SortStableFunc(candidates, byForced)
			for len(candidates) > 0 {
				member := candidates[0]
				s.ticks += int64(len(candidates))
				clique, candidates = append(clique, member), slices.DeleteFunc(candidates[1:], func(l Literal) bool {
					_, found := slices.BinarySearch(forces[member], l)
					return !found
				})
			}
			if len(clique) < 2 || s.ticks >= 2*end {
				break
			}
			k.pay(clique, len(clique)-1)
		}
	}
}
