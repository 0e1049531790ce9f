package hopfield

import (
	"math"
	"math/bits"
	"slices"
)

// A prover is the complete search. It looks only for solutions that are better than
// the best known, so when its solver fails, that one is the best, or there is none.
//
// Its lower bound comes from cores and from the linear relaxation. Costs are in units.
type prover struct {
	*wiring
	solver       *solver
	run          *run
	ticksPerFlip int64

	rested       bool // in its last turn
	solved       bool
	best         []bool
	lower, upper uint64
	debts        []debt // the cost, as literals
	cores        cores

	feasible, linear *linear // without the costs, and with them; nil until they are needed
}

// A debt is a literal, and what it costs where it holds.
type debt struct {
	literal Literal
	weight  uint64
}

func newProver(w *wiring) *prover {
	p := &prover{wiring: w, solver: newSolver(w.Atoms), upper: math.MaxUint64, ticksPerFlip: 12 + int64(len(w.Literals))/max(1, w.size())}
	p.solver.halted = func() bool { return p.run.void() }
	var terms []Term
	for c, constraint := range w.Constraints {
		if terms = w.terms(terms[:0], c); constraint.Weight != Hard {
			weight := constraint.Weight / w.unit
			if len(terms) == 1 && terms[0].Size == constraint.Need {
				p.debts = append(p.debts, debt{terms[0].Literal.Not(), weight * uint64(constraint.Need)})
				continue
			}
			terms = p.excuse(terms, constraint.Need, weight)
		}
		p.solver.require(terms, constraint.Need)
	}
	for atom := 0; atom < w.Atoms; atom++ {
		if !w.connected(atom) {
			p.solver.addClause(Is(atom, false))
		}
	}
	p.cores.start(p.debts)
	p.debts = p.cores.open()
	return p
}

// excuse lets debts make up a soft constraint's need: one for each unit, or the binary digits of a great need.
func (p *prover) excuse(terms []Term, need int64, weight uint64) []Term {
	const mostSingly = 32
	for covered, size := int64(0), int64(1); covered < need; covered += size {
		literal := p.solver.fresh()
		if need > mostSingly {
			size = covered + 1
		} else if covered > 0 {
			p.solver.addClause(literal.Not(), terms[len(terms)-1].Literal)
		}
		terms, p.debts = append(terms, Term{literal, size}), append(p.debts, debt{literal, weight * uint64(size)})
	}
	return terms
}

// take makes a turn, given the best of the runs before it.
func (p *prover) take(r *run, known Result) {
	s := p.solver
	p.run = r
	start := s.ticks
	end := start + min(r.length, math.MaxInt64>>24)*p.ticksPerFlip
	if p.hear(known.State, known.Penalty) || start == 0 || !p.solved && r.number/int64(len(r.round))%2 == 1 {
		copy(s.phases, known.State)
	}
	if !p.solved {
		p.findAny(end)
	}
	if p.open() && p.counted {
		p.price(s.ticks + (end-s.ticks)*2/3)
	}
	if p.open() {
		p.raise(s.ticks + (end-s.ticks)*2/3)
	}
	if p.open() {
		p.undercut(end)
	}
	if r.spent = (s.ticks - start) / p.ticksPerFlip; s.failed && p.solved {
		p.lower = p.upper
	}
	r.guide.refuted, r.guide.bound = s.failed && !p.solved, min(p.lower, p.upper)*p.unit
	if p.linear != nil {
		r.guide.prices = slices.Clone(p.linear.prices)
	}
}

// rests gives every other turn away while the prover has a solution and no bound at all, since it is then of little use.
func (p *prover) rests(r *run) bool {
	if p.rested = !p.rested && p.solved && p.lower == 0; p.rested && p.linear != nil {
		r.guide.prices = slices.Clone(p.linear.prices)
	}
	return p.rested
}

// open reports that there is a solution, and may be a better one.
func (p *prover) open() bool {
	return p.solved && p.lower < p.upper && !p.solver.failed && !p.run.void()
}

// hear reports that a state is the best solution so far.
func (p *prover) hear(state []bool, penalty Penalty) bool {
	cost := penalty.Soft / max(1, p.unit)
	if penalty.Hard > 0 || p.solved && cost >= p.upper {
		return false
	}
	p.solved, p.best, p.upper = true, state, cost
	return true
}

// try solves, and takes a solution that is the best so far. The classical methods are
// there for study, so they get only its bound.
func (p *prover) try(assumptions []Literal, limit int64) (a answer, better bool) {
	if a = p.solver.solve(assumptions, limit); a != satisfied {
		return a, false
	}
	state := make([]bool, p.Atoms)
	for atom := range state {
		state[atom] = p.solver.truth[2*atom] > 0
	}
	penalty := p.Penalty(state)
	p.solver.ticks += int64(len(p.Literals)/4 + len(p.Constraints)/2)
	if better = p.hear(state, penalty); better && p.run.Method == Focused {
		copy(p.run.state, state)
		p.run.improve(penalty)
	}
	return a, better
}

// findAny first tries to refute by counting, at which clause learning is poor.
func (p *prover) findAny(end int64) {
	s := p.solver
	if p.counted {
		if p.feasible == nil {
			p.feasible = newLinear(p.wiring, false)
		}
		if s.ticks += p.feasible.advance((end-s.ticks)*2/3, s.halted); p.feasible.refutation != nil {
			s.failed = true
		}
	}
	p.try(nil, end)
}

func (p *prover) price(end int64) {
	if p.linear == nil {
		p.linear = newLinear(p.wiring, true)
	}
	p.linear.goal = float64(p.upper)
	p.solver.ticks += p.linear.advance(end-p.solver.ticks, p.solver.halted)
	if bound := math.Ceil(p.linear.bound); bound > 0 && bound < math.MaxInt64 {
		p.lower = max(p.lower, uint64(bound))
	}
}

// A ceiling is a sum that every better solution keeps to.
type ceiling struct {
	sum  int32
	room func() int64
}

// undercut is branch and bound, near the best solution. It holds down the cost in
// three forms: as it is given, as the cores leave it, and as the reduced costs.
func (p *prover) undercut(end int64) {
	s := p.solver
	defer p.solver.dropSums(len(s.sums))
	ceilings := []ceiling{p.capDebts(p.debts, 0)}
	if p.cores.paid > 0 && p.cores.paid < p.upper {
		ceilings = append(ceilings, p.capDebts(p.cores.open(), p.cores.paid))
	}
	var whole []Literal // where the linear relaxation has no doubt, which are tried first
	if p.linear != nil && p.linear.bound > 0 {
		ceilings, whole = append(ceilings, p.capReduced()), p.linear.whole()
	}
	for p.open() && s.ticks < end {
		limit := end
		if s.target = p.best; whole != nil {
			limit = s.ticks + (end-s.ticks)/3
		}
		_, better := p.try(whole, limit)
		if s.target = nil; !better && whole == nil {
			return
		} else if !better {
			whole = nil
		}
		for _, c := range ceilings {
			s.narrow(c.sum, c.room())
		}
	}
}

// capDebts drops the last digits of weights that are too great to add, which only weakens it.
func (p *prover) capDebts(debts []debt, paid uint64) ceiling {
	total := 0.0
	for _, d := range debts {
		total += float64(d.weight)
	}
	shift := bits.Len64(uint64(max(total, float64(p.upper)) / greatestSize))
	var terms []Term
	for _, d := range debts {
		if size := int64(d.weight >> shift); size > 0 {
			terms = append(terms, Term{d.literal.Not(), size})
		}
	}
	room := func() int64 {
		if p.upper <= paid {
			return -1
		}
		return int64((p.upper - paid - 1) >> shift)
	}
	return ceiling{p.solver.addSum(terms, room()), room}
}

// capReduced charges each atom that goes against the linear relaxation its reduced cost.
func (p *prover) capReduced() ceiling {
	const steps = 1 << 30
	gap := func() float64 { return float64(float64(p.upper)*(1+1e-15)) - 1 - p.linear.bound }
	scale := steps / max(gap(), 1e-3)
	var terms []Term
	for atom, lean := range p.linear.leans {
		if size := int64(min(math.Abs(lean)*scale, 2*steps)); size > 0 {
			terms = append(terms, Term{Is(atom, lean > 0), size})
		}
	}
	room := func() int64 { return int64(max(-2, gap()*scale)) + 1 }
	return ceiling{p.solver.addSum(terms, room()), room}
}
