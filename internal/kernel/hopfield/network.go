// Package hopfield relaxes networks of clauses and counts to states of low energy.
//
// A neuron is an atom, true or false. The network keeps its constraints in
// factored form, which gives the same fields as Wan Abdullah's synaptic weights
// and stays small however long a clause is; Synapses multiplies them out.
//
// A search is a series of independent runs, each with a seed and a length that
// follow from its number, and its result is that of taking the runs in order.
// So it does not matter how many of them go on at once.
package hopfield

import (
	"math"
	"slices"
)

// Literal is an atom or its negation.
type Literal int32

// Is returns the literal that holds where the atom has the given truth.
func Is(atom int, truth bool) Literal {
	if truth {
		return Literal(2 * atom)
	}
	return Literal(2*atom + 1)
}

// Atom counts from 0.
func (l Literal) Atom() int { return int(l >> 1) }

// Positive reports that the literal holds where its atom is true.
func (l Literal) Positive() bool { return l&1 == 0 }

// Not returns the opposite literal.
func (l Literal) Not() Literal { return l ^ 1 }

func (l Literal) holds(state []bool) bool { return state[l.Atom()] == l.Positive() }

// Hard is the weight of a constraint that must hold.
const Hard = math.MaxUint64

// Constraint asks that Need of its literals hold, and costs its Weight for each
// one short. A clause needs one. A literal that satisfies a count by itself is
// listed Need times.
type Constraint struct {
	End    int32 // of its literals, which start where the last constraint's end
	Need   int32
	Weight uint64
}

// Network is a set of constraints on atoms. Its soft weights sum to less than Hard.
type Network struct {
	Rounded     bool // the weights only come near the costs, so they cannot prove one least
	Atoms       int
	Literals    []Literal
	Constraints []Constraint
	Costs       []float64 // of each constraint, where the weights only stand for them
}

// Add appends a constraint, and reports false for one that always holds.
func (n *Network) Add(literals []Literal, need int, weight uint64) bool {
	start := len(n.Literals)
	n.Literals = append(n.Literals, literals...)
	added := n.Literals[start:]
	slices.Sort(added)

	kept := added[:0] // of an atom and its negation, exactly one holds
	for _, literal := range added {
		if last := len(kept) - 1; last >= 0 && kept[last] == literal.Not() {
			kept, need = kept[:last], need-1
		} else {
			kept = append(kept, literal)
		}
	}
	n.Literals = n.Literals[:start]
	if need <= 0 || weight == 0 {
		return false
	}
	for len(kept) > 0 {
		literal, times := kept[0], repeats(kept)
		for i := 0; i < min(times, need); i++ {
			n.Literals = append(n.Literals, literal)
		}
		kept = kept[times:]
	}
	n.Constraints = append(n.Constraints, Constraint{int32(len(n.Literals)), int32(need), weight})
	return true
}

// repeats counts how often a sorted list holds its first item.
func repeats[T comparable](list []T) int {
	times := 1
	for times < len(list) && list[times] == list[0] {
		times++
	}
	return times
}

// Of returns a constraint's literals, in order of their atoms.
func (n *Network) Of(c int) []Literal {
	if c == 0 {
		return n.Literals[:n.Constraints[0].End]
	}
	return n.Literals[n.Constraints[c-1].End:n.Constraints[c].End]
}

func (n *Network) held(c int, state []bool) (count int32) {
	for _, literal := range n.Of(c) {
		if literal.holds(state) {
			count++
		}
	}
	return count
}

// Missed is how many more of a constraint's literals would have to hold.
func (n *Network) Missed(c int, state []bool) int {
	return int(max(0, n.Constraints[c].Need-n.held(c, state)))
}

// Penalty is what a state violates.
type Penalty struct {
	Hard int64  // units missed of hard constraints
	Soft uint64 // the weight of the soft ones
}

func (p Penalty) below(q Penalty) bool {
	return p.Hard < q.Hard || p.Hard == q.Hard && p.Soft < q.Soft
}

// charge adds units of a constraint, or takes them away.
func (p *Penalty) charge(weight uint64, units int32) {
	if weight == Hard {
		p.Hard += int64(units)
	} else {
		p.Soft += weight * uint64(units)
	}
}

// Penalty sums what a state violates.
func (n *Network) Penalty(state []bool) (p Penalty) {
	for c, constraint := range n.Constraints {
		p.charge(constraint.Weight, int32(n.Missed(c, state)))
	}
	return p
}

// A wiring is a network with the way from each literal to its constraints.
// Runs share it and do not change it.
type wiring struct {
	*Network
	starts      []int32 // in occurrences, for each literal
	occurrences []int32
	unit        uint64 // the greatest common divisor of the soft weights
	softTotal   uint64 // in units
	softCount   int
}

func wire(n *Network) *wiring {
	w := &wiring{Network: n, starts: make([]int32, 2*n.Atoms+1), occurrences: make([]int32, len(n.Literals))}
	for _, literal := range n.Literals {
		w.starts[literal]++
	}
	for i := 1; i < len(w.starts); i++ {
		w.starts[i] += w.starts[i-1]
	}
	for c := len(n.Constraints) - 1; c >= 0; c-- {
		for _, literal := range n.Of(c) {
			w.starts[literal]--
			w.occurrences[w.starts[literal]] = int32(c)
		}
		if constraint := n.Constraints[c]; constraint.Weight != Hard {
			w.unit = gcd(w.unit, constraint.Weight)
			w.softTotal += constraint.Weight * uint64(constraint.Need)
			w.softCount++
		}
	}
	w.softTotal /= max(w.unit, 1)
	return w
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// with lists the constraints that hold a literal, once for each time they do.
func (w *wiring) with(literal Literal) []int32 {
	return w.occurrences[w.starts[literal]:w.starts[literal+1]]
}

// connected reports that some constraint holds the atom.
func (w *wiring) connected(atom int) bool { return w.starts[2*atom] < w.starts[2*atom+2] }

// strength is a constraint's weight, free of the scale of the costs.
func (w *wiring) strength(c int32) float64 {
	if weight := w.Constraints[c].Weight; weight != Hard {
		return float64(weight / w.unit)
	}
	return 1 + float64(w.softTotal)
}

// Price sets the costs of the constraints, of which the hard ones' are ignored.
// The soft weights become whole numbers in the same proportions, so that sums
// are exact and a search does not depend on the scale of the costs.
func (n *Network) Price(costs []float64) {
	n.Costs = costs
	const exact, rounded = 1 << 52, 1 << 40 // the most that the weights sum to
	least, total := math.Inf(1), 0.0
	for c, constraint := range n.Constraints {
		if constraint.Weight != Hard {
			least, total = min(least, costs[c]), total+float64(costs[c]*float64(constraint.Need))
		}
	}
	parts := 1.0 // into which the least cost must be cut
	for c, constraint := range n.Constraints {
		if constraint.Weight != Hard && total/least*parts <= exact {
			parts *= denominator(costs[c] / least * parts)
		}
	}
	if total/least*parts > exact {
		least, parts, n.Rounded = total, rounded, true
	}
	for c, constraint := range n.Constraints {
		if constraint.Weight != Hard {
			n.Constraints[c].Weight = uint64(max(1, math.Round(costs[c]/least*parts)))
		}
	}
}

// denominator is that of the simplest fraction that is x but for rounding.
func denominator(x float64) float64 {
	const rounding = 2e-15
	before, q := 0.0, 1.0
	for rest := x; ; { // along x's continued fraction
		multiple := float64(x * q)
		if rest -= math.Floor(rest); rest == 0 || math.Abs(multiple-math.Round(multiple)) <= rounding*multiple {
			return q
		}
		rest = 1 / rest
		before, q = q, float64(math.Floor(rest)*q)+before
	}
}

// CostOf is what each missed unit of a soft constraint costs.
func (n *Network) CostOf(c int) float64 {
	if n.Costs != nil {
		return n.Costs[c]
	}
	return float64(n.Constraints[c].Weight)
}

// Unit is the cost that a soft weight of 1 stands for.
func (n *Network) Unit() float64 {
	unit, greatest := 1.0, uint64(0)
	for c, constraint := range n.Constraints {
		if constraint.Weight != Hard && constraint.Weight > greatest {
			unit, greatest = n.CostOf(c)/float64(constraint.Weight), constraint.Weight
		}
	}
	return unit
}

// Cost sums the soft constraints that a state violates.
func (n *Network) Cost(state []bool) (cost float64) {
	for c, constraint := range n.Constraints {
		if constraint.Weight != Hard {
			cost += float64(n.CostOf(c) * float64(n.Missed(c, state)))
		}
	}
	return cost
}

// HardWeight is what a hard constraint weighs in the energy: 1 more than all soft costs together.
func (n *Network) HardWeight() float64 {
	weight := 1.0
	for c, constraint := range n.Constraints {
		if constraint.Weight != Hard {
			weight += float64(n.CostOf(c) * float64(constraint.Need))
		}
	}
	return weight
}

// weigher gives each constraint's weight in the energy.
func (n *Network) weigher() func(c int) float64 {
	hard := n.HardWeight()
	return func(c int) float64 {
		if n.Constraints[c].Weight == Hard {
			return hard
		}
		return n.CostOf(c)
	}
}

// Energy is the Lyapunov function H: the weight that a state violates, less the
// mean of that over all states.
func (n *Network) Energy(state []bool) (energy float64) {
	weight := n.weigher()
	for c := range n.Constraints {
		energy += float64(weight(c) * (float64(n.Missed(c, state)) - n.meanMissed(c)))
	}
	return energy
}

// meanMissed is 2⁻ᵏ for a clause of k literals, and a binomial tail for a count.
func (n *Network) meanMissed(c int) (mean float64) {
	literals, need := n.Of(c), int(n.Constraints[c].Need)
	exponent, members := 0, 0
	for len(literals) > 0 {
		times := repeats(literals)
		literals, exponent = literals[times:], exponent-1
		if times < need {
			members++
		}
	}
	ways := 1.0 // times 2 to the exponent, the chance that just so many members hold
	for held := 0; held < need && held <= members; held++ {
		mean += float64(float64(need-held) * math.Ldexp(ways, exponent))
		fraction, scale := math.Frexp(ways * float64(members-held) / float64(held+1))
		ways, exponent = fraction, exponent+scale
	}
	return mean
}
