package hopfield

import (
	"cmp"
	"math"
	"slices"
)

// An annealing packs. One flip seldom fits a full capacity, so each move is a chain: a
// flip, then the best flip that mends what that broke, and so on, which makes shifts,
// swaps and longer ejections. The best start of the chain is kept by Metropolis' rule.
//
// A hard constraint's fine is its price in the linear relaxation, which makes unlike
// atoms comparable, and a surcharge that rises for as long as it is violated.
type annealing struct {
	*wiring
	run     *run
	state   []bool
	penalty Penalty
	loads   []load
	prices  []float64
	leans   []float64
	movers  []int32   // the connected atoms, those that lean least first
	menders []Literal // the literals of each constraint, in that order
	chained []bool
	chain   []int32
	broken  []int32 // by the chain, unless mended since
	typical float64 // cost of a flip
	work    int64
}

type load struct {
	short           int64
	fine, surcharge float64 // for a unit, and for a grain
}

func newAnnealing(w *wiring, r *run) *annealing {
	g := r.guidance()
	a := &annealing{wiring: w, run: r, state: slices.Clone(g.state), prices: g.prices, loads: make([]load, len(w.Constraints)), chained: make([]bool, w.Atoms)}
	if a.prices == nil {
		a.prices = make([]float64, len(w.Constraints))
	}
	_, a.leans = w.appraise(a.prices)
	lots := make([]int, w.Atoms) // part the atoms that lean alike
	for atom := range a.state {
		if lots[atom] = r.random.Below(1 << 30); w.connected(atom) {
			a.movers = append(a.movers, int32(atom))
		}
	}
	order := func(x, y int) int {
		if by := cmp.Compare(math.Abs(a.leans[x]), math.Abs(a.leans[y])); by != 0 {
			return by
		} else if lots[x] != lots[y] {
			return cmp.Compare(lots[x], lots[y])
		}
		return cmp.Compare(x, y)
	}
	slices.SortFunc(a.movers, func(x, y int32) int { return order(int(x), int(y)) })
	a.menders = slices.Clone(w.Literals)
	for c, constraint := range w.Constraints {
		start, end := w.span(c)
		slices.SortFunc(a.menders[start:end], func(x, y Literal) int { return order(x.Atom(), y.Atom()) })
		if constraint.Weight != Hard {
			a.loads[c].fine = w.strength(int32(c))
			a.typical += a.loads[c].fine * w.grain(int32(c)) / float64(w.softCount)
		}
	}
	a.typical = max(a.typical, 1)
	return a
}

func (a *annealing) relax() {
	const stages, workOfAFlip = 64, 24
	r := a.run
	if a.penalty = a.Penalty(a.state); a.penalty.Hard == 0 && r.random.Below(2) == 0 {
		for atom, lean := range a.leans {
			a.state[atom] = lean > 0
		}
		a.penalty = a.Penalty(a.state)
	}
	for c, constraint := range a.Constraints {
		if a.loads[c].short = a.short(c, a.state); constraint.Weight == Hard {
			a.surcharge(c, a.typical/2)
		}
	}
	heat := a.typical * []float64{0.04, 0.012, 0.004}[r.random.Below(3)]
	for stage := int64(1); stage <= stages; stage++ {
		for r.spent < r.length/stages*stage+r.length%stages {
			if r.allowance(1) == 0 {
				return
			}
			for moves := 0; moves < 8+len(a.loads)/64; moves++ {
				a.move(heat)
			}
			a.adapt()
			r.spent, a.work = r.spent+1+a.work/workOfAFlip, 0
		}
		heat *= 0.96
	}
}

func (a *annealing) surcharge(c int, amount float64) {
	const span = 1e4
	l := &a.loads[c]
	l.surcharge = max(a.typical/span, min(amount, a.typical*span))
	l.fine = a.prices[c] + l.surcharge/a.grain(int32(c))
}

// adapt keeps the search at the edge of the solutions.
func (a *annealing) adapt() {
	for c := range a.loads {
		if l := &a.loads[c]; l.surcharge > 0 && l.short > 0 {
			a.surcharge(c, l.surcharge*1.015)
		} else if l.surcharge > 0 && a.penalty.Hard == 0 {
			a.surcharge(c, l.surcharge*0.85)
		}
	}
	a.work += int64(len(a.loads) / 8)
}

func (a *annealing) move(heat float64) {
	const longest = 8
	random := &a.run.random
	a.chain, a.broken = a.chain[:0], a.broken[:0]
	allowed := float64(-heat * math.Log(float64(1+random.Below(1<<20))/(1<<20)))
	rise, least, keep := 0.0, allowed, 0
	for atom := a.opening(); atom >= 0 && len(a.chain) < longest; atom = a.mender() {
		rise += a.rise(atom)
		a.flip(atom)
		if a.chain, a.chained[atom] = append(a.chain, atom), true; rise < least {
			least, keep = rise, len(a.chain)
		}
		if a.penalty.below(a.run.best) {
			copy(a.run.state, a.state)
			a.run.improve(a.penalty)
		}
	}
	for i, atom := range a.chain {
		if a.chained[atom] = false; i >= keep {
			a.flip(atom)
		}
	}
}

// opening mostly picks an atom that leans little, or one that stands against its lean.
func (a *annealing) opening() int32 {
	random := &a.run.random
	for tries := 8 * random.Below(2); tries > 0; tries-- {
		if atom := a.movers[a.early(len(a.movers))]; a.state[atom] != (a.leans[atom] > 0) {
			return atom
		}
	}
	return a.movers[a.early(len(a.movers))]
}

// early draws a number below n, and mostly a small one.
func (a *annealing) early(n int) int {
	random := &a.run.random
	return random.Below(1 + random.Below(1+random.Below(n)))
}

// mender returns the best of some atoms that would help the constraint that was broken last, or -1.
func (a *annealing) mender() int32 {
	const sample, trust = 24, 3 // an atom's lean foretells what the rest of the chain will cost
	for len(a.broken) > 0 && a.loads[a.broken[len(a.broken)-1]].short <= 0 {
		a.broken = a.broken[:len(a.broken)-1]
	}
	if len(a.broken) == 0 {
		return -1
	}
	start, end := a.span(int(a.broken[len(a.broken)-1]))
	literals, best, least := a.menders[start:end], int32(-1), math.Inf(1)
	i := 0
	if len(literals) > 2*sample && a.run.random.Below(2) == 0 {
		i = a.early(len(literals))
	}
	for tried, left := 0, len(literals); left > 0 && tried < sample; left-- {
		literal := literals[i]
		if i++; i == len(literals) {
			i, a.work = 0, a.work+int64(len(literals)/6)
		}
		if atom := int32(literal.Atom()); !literal.holds(a.state) && !a.chained[atom] {
			tried++
			rise := a.rise(atom) - float64(trust*a.leans[atom]*spin(literal.Positive()))
			if rise < least && a.run.random.Below(8) > 0 {
				best, least = atom, rise
			}
		}
	}
	return best
}

// rise is what flipping an atom would add to the fines.
func (a *annealing) rise(atom int32) (rise float64) {
	made := Is(int(atom), !a.state[atom])
	for i, end := a.starts[made], a.starts[made+1]; i < end; i++ {
		l := &a.loads[a.occurrences[i]]
		rise -= float64(l.fine * float64(max(0, min(l.short, a.shares[i]))))
	}
	for i, end := a.starts[made.Not()], a.starts[made.Not()+1]; i < end; i++ {
		l := &a.loads[a.occurrences[i]]
		rise += float64(l.fine * float64(max(0, a.shares[i]+min(l.short, 0))))
	}
	a.work += int64(a.starts[2*atom+2] - a.starts[2*atom])
	return rise
}

// flip notes what it breaks, with the clauses and counts last, since they leave the least choice.
func (a *annealing) flip(atom int32) {
	made := Is(int(atom), !a.state[atom])
	a.state[atom] = made.Positive()
	for i, c := range a.with(made) {
		a.load(c, -a.share(made, i))
	}
	for i, c := range a.with(made.Not()) {
		constraint := &a.Constraints[c]
		switch a.load(c, a.share(made.Not(), i)); {
		case a.loads[c].short <= 0 || constraint.Weight != Hard && len(a.Of(int(c))) == 1:
		case constraint.Weighted || constraint.Weight != Hard:
			a.broken = slices.Insert(a.broken, 0, c)
		default:
			a.broken = append(a.broken, c)
		}
	}
}

func (a *annealing) load(c int32, by int64) {
	before := a.loads[c].short
	a.loads[c].short += by
	a.penalty.charge(&a.Constraints[c], before, before+by)
	a.work++
}
