// Package hopfield relaxes networks of clauses and counts to states of low energy.
//
// A neuron is an atom, true or false. The network keeps its constraints in
// factored form, which gives the same fields as Wan Abdullah's synaptic weights
// and stays small however long a clause is; Synapses multiplies them out.
//
// A search is a series of runs, each with a seed and a length that follow from
// its number, and its result is that of taking the runs in order. So it does not
// matter how many of them go on at once. Most runs relax the network. The others
// are the turns of a prover, whose complete search raises a bound on the cost.
package hopfield

import (
	"cmp"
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

// Constraint asks that the sizes of its literals that hold sum to Need, and costs
// its Weight for each unit short. A clause needs one. No size exceeds Need.
type Constraint struct {
	End      int32 // of its literals, which start where the last constraint's end
	Weighted bool  // it is no count: some size is neither 1 nor Need
	Need     int64
	Weight   uint64
}

// Term is a literal with its size in a constraint.
type Term struct {
	Literal Literal
	Size    int64
}

// Network is a set of constraints on atoms. Its soft weights sum to less than Hard.
type Network struct {
	Rounded     bool // the weights only come near the costs, so they cannot prove one least
	Atoms       int
	Literals    []Literal
	Sizes       []int64 // of the literals; nil where each is 1
	Constraints []Constraint
	Costs       []float64 // of each constraint, where the weights only stand for them
	Measures    []Measure // in the order of their constraints
	Start       []Literal // hold in an earlier plan, from which a search sets out
}

// Add appends a clause or a count, and reports false for one that always holds.
func (n *Network) Add(literals []Literal, need int, weight uint64) bool {
	if need != 1 {
		terms := make([]Term, len(literals))
		for i, literal := range literals {
			terms[i] = Term{literal, 1}
		}
		return n.AddSum(terms, int64(need), weight)
	}
	start := len(n.Literals)
	n.Literals = append(n.Literals, literals...)
	slices.Sort(n.Literals[start:])
	added := slices.Compact(n.Literals[start:])
	n.Literals = n.Literals[:start]
	for i := 1; i < len(added); i++ {
		if added[i] == added[i-1].Not() {
			return false
		}
	}
	if weight == 0 {
		return false
	}
	n.Literals = n.Literals[:start+len(added)]
	for n.Sizes != nil && len(n.Sizes) < len(n.Literals) {
		n.Sizes = append(n.Sizes, 1)
	}
	n.Constraints = append(n.Constraints, Constraint{End: int32(len(n.Literals)), Need: 1, Weight: weight})
	return true
}

// AddSum is Add for literals of any positive sizes. It overwrites the terms.
func (n *Network) AddSum(terms []Term, need int64, weight uint64) bool {
	slices.SortFunc(terms, func(a, b Term) int { return cmp.Compare(a.Literal, b.Literal) })
	kept := terms[:0]
	for _, t := range terms {
		if last := len(kept) - 1; last >= 0 && kept[last].Literal == t.Literal {
			kept[last].Size = min(kept[last].Size+t.Size, greatestSize)
		} else {
			kept = append(kept, t)
		}
	}
	for i := 1; i < len(kept); i++ {
		if a, b := &kept[i-1], &kept[i]; a.Literal == b.Literal.Not() { // exactly one of them holds
			sure := min(a.Size, b.Size)
			a.Size, b.Size, need = a.Size-sure, b.Size-sure, max(0, need-sure)
		}
	}
	if need <= 0 || weight == 0 {
		return false
	}
	weighted := false
	for _, t := range kept {
		size := min(t.Size, need)
		if size == 0 {
			continue
		}
		n.Literals, weighted = append(n.Literals, t.Literal), weighted || size != 1 && size != need
		if size > 1 || n.Sizes != nil {
			for len(n.Sizes) < len(n.Literals) {
				n.Sizes = append(n.Sizes, 1)
			}
			n.Sizes[len(n.Sizes)-1] = size
		}
	}
	n.Constraints = append(n.Constraints, Constraint{int32(len(n.Literals)), weighted, need, weight})
	return true
}

// greatestSize is where sums of sizes level off. Every Need is far below it.
const greatestSize = 1 << 61

// Of returns a constraint's literals, in order of their atoms.
func (n *Network) Of(c int) []Literal {
	if c == 0 {
		return n.Literals[:n.Constraints[0].End]
	}
	return n.Literals[n.Constraints[c-1].End:n.Constraints[c].End]
}

// span returns the places of a constraint's literals.
func (n *Network) span(c int) (start, end int32) {
	if c > 0 {
		start = n.Constraints[c-1].End
	}
	return start, n.Constraints[c].End
}

func (n *Network) sizeAt(place int32) int64 {
	if n.Sizes == nil {
		return 1
	}
	return n.Sizes[place]
}

// terms appends a constraint's literals and sizes to a list.
func (n *Network) terms(list []Term, c int) []Term {
	for i, end := n.span(c); i < end; i++ {
		list = append(list, Term{n.Literals[i], n.sizeAt(i)})
	}
	return list
}

// Spare is how far a constraint's literals would exceed its need if all held.
func (n *Network) Spare(c int) int64 {
	spare := -n.Constraints[c].Need
	for i, end := n.span(c); i < end; i++ {
		spare += n.sizeAt(i)
	}
	return spare
}

// short is a constraint's Need, less the sizes of the literals that hold.
func (n *Network) short(c int, state []bool) int64 {
	short := n.Constraints[c].Need
	for i, end := n.span(c); i < end; i++ {
		if n.Literals[i].holds(state) {
			short -= n.sizeAt(i)
		}
	}
	return short
}

// Missed is how many units a constraint is short of.
func (n *Network) Missed(c int, state []bool) int64 { return max(0, n.short(c, state)) }

// Penalty is what a state violates.
type Penalty struct {
	Hard int64  // units missed of hard clauses and counts, and one for each weighted sum
	Soft uint64 // the weight of the soft ones
}

func (p Penalty) below(q Penalty) bool {
	return p.Hard < q.Hard || p.Hard == q.Hard && p.Soft < q.Soft
}

// charge records that a constraint's shortfall has changed.
func (p *Penalty) charge(c *Constraint, before, after int64) {
	switch before, after = max(0, before), max(0, after); {
	case c.Weight != Hard:
		p.Soft += c.Weight * uint64(after-before)
	case c.Weighted || c.Need > math.MaxInt32:
		p.Hard += min(after, 1) - min(before, 1)
	default:
		p.Hard += after - before
	}
}

// Penalty sums what a state violates.
func (n *Network) Penalty(state []bool) (p Penalty) {
	for c := range n.Constraints {
		p.charge(&n.Constraints[c], 0, n.short(c, state))
	}
	return p
}

// A wiring is a network with the way from each literal to its constraints.
// Runs share it and do not change it.
type wiring struct {
	*Network
	starts      []int32 // in occurrences, for each literal
	occurrences []int32
	shares      []int64   // the size at each occurrence; nil where each is 1
	grains      []float64 // the mean size in each constraint; nil where none is weighted
	counted     bool      // some constraint is no clause
	unit        uint64    // the greatest common divisor of the soft weights
	softTotal   uint64    // in units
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
	if n.Sizes != nil {
		w.shares = make([]int64, len(n.Sizes))
	}
	for c := len(n.Constraints) - 1; c >= 0; c-- {
		for i, end := n.span(c); i < end; i++ {
			literal := n.Literals[i]
			w.starts[literal]--
			if w.occurrences[w.starts[literal]] = int32(c); n.Sizes != nil {
				w.shares[w.starts[literal]] = n.Sizes[i]
			}
		}
		if w.counted = w.counted || n.Constraints[c].Need > 1; n.Constraints[c].Weighted {
			w.measureGrain(c)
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

// measureGrain leaves out the literals that meet the constraint alone.
func (w *wiring) measureGrain(c int) {
	if w.grains == nil {
		w.grains = make([]float64, len(w.Constraints))
	}
	sum, count := 0.0, 0.0
	for i, end := w.span(c); i < end; i++ {
		if w.Sizes[i] < w.Constraints[c].Need {
			sum, count = sum+float64(w.Sizes[i]), count+1
		}
	}
	w.grains[c] = sum / count
}

// grain is how many units of a constraint one flip usually makes.
func (w *wiring) grain(c int32) float64 {
	if w.Constraints[c].Weighted {
		return w.grains[c]
	}
	return 1
}

// share is a literal's size in the ith constraint that holds it.
func (w *wiring) share(literal Literal, i int) int64 {
	if w.shares == nil {
		return 1
	}
	return w.shares[int(w.starts[literal])+i]
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// with lists the constraints that hold a literal.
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
