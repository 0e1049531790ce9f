package hopfield

// A propagation draws what the hard constraints force, given some literals.
type propagation struct {
	*wiring
	assumed  []bool  // for each literal
	slack    []int32 // how many more of a constraint's literals may fail
	trail    []Literal
	drawn    int // the consequences of the trail are known up to here
	conflict bool
}

// propagate draws what the hard constraints force by themselves.
func propagate(w *wiring) *propagation {
	p := &propagation{wiring: w, assumed: make([]bool, 2*w.Atoms), slack: make([]int32, len(w.Constraints))}
	for c, constraint := range w.Constraints {
		p.slack[c] = int32(len(w.Of(c))) - constraint.Need
		p.enforce(c)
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

func (p *propagation) enforce(c int) {
	switch {
	case p.slack[c] > 0 || p.Constraints[c].Weight != Hard:
	case p.slack[c] < 0:
		p.conflict = true
	default:
		for _, literal := range p.Of(c) {
			p.assume(literal)
		}
	}
}

// draw goes on past a conflict, so that it also serves to make a first state.
func (p *propagation) draw() {
	for ; p.drawn < len(p.trail); p.drawn++ {
		for _, c := range p.with(p.trail[p.drawn].Not()) {
			p.slack[c]--
			p.enforce(int(c))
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
	rest := &Network{Atoms: p.Atoms, Literals: make([]Literal, 0, len(p.Literals)), Constraints: make([]Constraint, 0, len(p.Constraints))}
	var open []Literal
	for c, constraint := range p.Constraints {
		open = open[:0]
		for _, literal := range p.Of(c) {
			if p.assumed[literal] {
				constraint.Need--
			} else if p.open(literal) {
				open = append(open, literal)
			}
		}
		rest.Add(open, int(constraint.Need), constraint.Weight)
	}
	return rest
}

// floor is a penalty that no state goes below.
func (n *Network) floor() (p Penalty) {
	for c, constraint := range n.Constraints {
		p.charge(constraint.Weight, max(0, constraint.Need-int32(len(n.Of(c)))))
	}
	return p
}

// decimate makes a first state that violates little: it sets the atoms in random
// order, each time with all that follows.
func (w *wiring) decimate(state []bool, random *Random) {
	order := make([]int32, w.Atoms)
	for i := range order {
		j := random.Below(i + 1)
		order[i], order[j] = order[j], int32(i)
	}
	p := propagate(w)
	for _, atom := range order {
		p.assume(Is(int(atom), random.Below(2) == 0))
		p.draw()
	}
	impose(p.trail, state)
}
