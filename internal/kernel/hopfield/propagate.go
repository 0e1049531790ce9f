package hopfield

// A propagation draws what the hard constraints force, given some literals.
type propagation struct {
	*wiring
	assumed  []bool  // for each literal
	slack    []int64 // how much more of a constraint's sizes may fail
	reach    []int64 // the greatest size of a literal that may still be open; nil where each is 1
	wishes   []int32 // soft constraints that would force something, if they were hard
	trail    []Literal
	drawn    int // the consequences of the trail are known up to here
	conflict bool
}

// propagate draws what the hard constraints force by themselves.
func propagate(w *wiring) *propagation {
	p := &propagation{wiring: w, assumed: make([]bool, 2*w.Atoms), slack: make([]int64, len(w.Constraints))}
	if w.Sizes != nil {
		p.reach = make([]int64, len(w.Constraints))
	}
	for c, constraint := range w.Constraints {
		if p.slack[c] = w.Spare(c); p.reach != nil {
			p.reach[c] = constraint.Need
		}
		p.check(c)
	}
	p.draw()
	return p
}

func (p *propagation) open(literal Literal) bool {
	return !p.assumed[literal] && !p.assumed[literal.Not()]
}

func (p *propagation) assume(literal Literal) {
	if p.open(literal) {
		p.assumed[literal] = true
		p.trail = append(p.trail, literal)
	}
}

func (p *propagation) check(c int) {
	switch hard := p.Constraints[c].Weight == Hard; {
	case p.slack[c] < 0:
		p.conflict = p.conflict || hard
	case hard:
		p.enforce(c)
	case p.slack[c] == 0:
		p.wishes = append(p.wishes, int32(c))
	}
}

// enforce assumes the literals that a constraint cannot spare.
func (p *propagation) enforce(c int) {
	slack, reach := p.slack[c], int64(0)
	if slack < 0 || slack > 0 && (p.reach == nil || slack >= p.reach[c]) {
		return
	}
	for i, end := p.span(c); i < end; i++ {
		if size := p.sizeAt(i); size > slack {
			p.assume(p.Literals[i])
		} else if p.open(p.Literals[i]) {
			reach = max(reach, size)
		}
	}
	if p.reach != nil {
		p.reach[c] = reach
	}
}

// draw goes on past a conflict, so that it also serves to make a first state.
func (p *propagation) draw() {
	for ; p.drawn < len(p.trail); p.drawn++ {
		failed := p.trail[p.drawn].Not()
		for i, c := range p.with(failed) {
			p.slack[c] -= p.share(failed, i)
			p.check(int(c))
		}
	}
}

// simplify returns the literals that the hard constraints force, and what is left
// to search. Where they contradict each other, that is the whole network.
func simplify(n *Network) (rest *wiring, forced []Literal, refuted bool) {
	p := propagate(wire(n))
	if p.conflict || len(p.trail) == 0 {
		return p.wiring, nil, p.conflict
	}
	return wire(p.remainder()), p.trail, false
}

func impose(literals []Literal, state []bool) {
	for _, literal := range literals {
		state[literal.Atom()] = literal.Positive()
	}
}

// remainder is the network that is left to search. No atom that is known occurs in it.
func (p *propagation) remainder() *Network {
	rest := &Network{Atoms: p.Atoms, Start: p.Start, Literals: make([]Literal, 0, len(p.Literals)), Constraints: make([]Constraint, 0, len(p.Constraints))}
	var open []Term
	for c, constraint := range p.Constraints {
		open = open[:0]
		for i, end := p.span(c); i < end; i++ {
			if literal := p.Literals[i]; p.assumed[literal] {
				constraint.Need -= p.sizeAt(i)
			} else if p.open(literal) {
				open = append(open, Term{literal, p.sizeAt(i)})
			}
		}
		rest.AddSum(open, constraint.Need, constraint.Weight)
	}
	return rest
}

// floor is a penalty that no state goes below.
func (n *Network) floor() (p Penalty) {
	for c := range n.Constraints {
		p.charge(&n.Constraints[c], 0, -n.Spare(c))
	}
	return p
}

// decimate makes a first state that violates little: it sets the atoms in random
// order, each time with all that follows. If wishful, what follows from the soft
// constraints comes next, before any further guess.
func (w *wiring) decimate(state []bool, random *Random, wishful bool) {
	order := make([]int32, w.Atoms)
	for i := range order {
		j := random.Below(i + 1)
		order[i], order[j] = order[j], int32(i)
	}
	p := propagate(w)
	for i := 0; wishful && i < len(p.wishes); i++ {
		j := random.Below(i + 1)
		p.wishes[i], p.wishes[j] = p.wishes[j], p.wishes[i]
	}
	for _, atom := range order {
		for ; wishful && len(p.wishes) > 0; p.wishes = p.wishes[1:] {
			p.enforce(int(p.wishes[0]))
			p.draw()
		}
		p.assume(Is(int(atom), random.Below(2) == 0))
		p.draw()
	}
	impose(p.trail, state)
}
