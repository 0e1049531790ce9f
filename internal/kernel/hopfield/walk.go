package hopfield

import (
	"math"
	"slices"
)

// A walk flips an atom of a violated clause, the likelier the fewer clauses that
// breaks: Balint and Schöning's probSAT. It serves networks of hard clauses.
//
// A clause's mark is the sum of Atoms + atom over its literals that hold. So it
// is 0 where the clause is violated, and names the atom where just one holds it
// up. Counting the clauses by mark then gives every break count without a branch.
type walk struct {
	*wiring
	state  []bool
	marks  []uint32
	census []int32 // how many clauses have each mark; those from 2·Atoms up share the last
	listed []int32 // every violated clause, among some that no longer are
	cursor int
	odds   [64]uint32
	sums   []uint32 // of the odds along a clause
	width  int      // of every clause, or 0 where they differ
}

// Marks, and the sum of a clause's odds, stay below 2³².
const (
	greatestOdds  = 1 << 22
	longestWalked = 1 << 9
)

func (w *wiring) walkable() bool {
	longest := min(longestWalked, math.MaxInt32/(w.Atoms+1))
	for c, constraint := range w.Constraints {
		if constraint.Weight != Hard || constraint.Need != 1 || len(w.Of(c)) > longest || len(w.Of(c)) == 0 {
			return false
		}
	}
	return true
}

func newWalk(w *wiring) *walk {
	k := &walk{
		wiring: w,
		state:  make([]bool, w.Atoms),
		marks:  make([]uint32, len(w.Constraints)),
		census: make([]int32, 2*w.Atoms+1),
		sums:   make([]uint32, longestWalked),
		width:  len(w.Of(0)),
	}
	for c := range w.Constraints {
		if len(w.Of(c)) != k.width {
			k.width = 0
		}
	}
	meanWidth := (len(w.Literals) + len(w.Constraints)/2) / len(w.Constraints)
	for breaks := range k.odds {
		k.odds[breaks] = uint32(max(1, greatestOdds*likelihood(meanWidth, float64(breaks))))
	}
	return k
}

// likelihood has probSAT's published constants for clauses of each width.
func likelihood(width int, breaks float64) float64 {
	if width <= 3 {
		return math.Pow(0.9/(0.9+breaks), 2.06)
	}
	return math.Pow([]float64{2.85, 3.7, 5.1, 5.4}[min(width, 7)-4], -breaks)
}

func (k *walk) relax(r *run) {
	k.start(&r.random)
	for {
		if p := (Penalty{Hard: int64(k.census[0])}); p.below(r.best) {
			copy(r.state, k.state)
			r.improve(p)
		}
		allowed := r.allowance(4096)
		if allowed == 0 {
			return
		}
		flips := 0
		for ; flips < allowed && k.census[0] > 0; flips++ {
			k.flip(k.choose(&r.random))
		}
		r.spent += int64(flips)
	}
}

func (k *walk) start(random *Random) {
	random.Scatter(k.state)
	clear(k.census)
	k.listed, k.cursor = k.listed[:0], 0
	for c := range k.marks {
		var mark uint32
		for _, literal := range k.Of(c) {
			if literal.holds(k.state) {
				mark += uint32(k.Atoms + literal.Atom())
			}
		}
		k.marks[c] = mark
		k.census[min(mark, uint32(2*k.Atoms))]++
		if mark == 0 {
			k.listed = append(k.listed, int32(c))
		}
	}
}

// violated takes the next violated clause off the list, with the stale ones that
// it meets. Going round the list leaves no clause waiting, and beats drawing lots.
func (k *walk) violated() []Literal {
	for listed, i := k.listed, k.cursor; ; i++ {
		last := len(listed) - 1
		if i > last {
			i = 0
		}
		c := int(listed[i])
		listed[i] = listed[last]
		listed = listed[:last]
		if k.marks[c] != 0 {
			continue
		}
		if k.listed, k.cursor = listed, i+1; k.width > 0 { // which saves a cache miss
			return k.Literals[c*k.width:][:k.width]
		}
		return k.Of(c)
	}
}

func (k *walk) choose(random *Random) Literal {
	literals := k.violated()
	breaks, sums := k.census[k.Atoms:], k.sums[:len(literals)]
	var total uint32
	for i, literal := range literals {
		total += k.odds[atMost(uint32(breaks[literal.Atom()]), 63)&63]
		sums[i] = total
	}
	lot, passed := uint32(random.Below(int(total))), 0
	for _, sum := range sums {
		passed += isBelow(sum, lot+1)
	}
	return literals[passed]
}

// flip makes a literal hold.
func (k *walk) flip(literal Literal) {
	k.state[literal.Atom()] = literal.Positive()
	marks, census := k.marks, k.census
	own, shared := uint32(k.Atoms+literal.Atom()), uint32(len(census)-1)
	violated, broken := census[0], int(census[own])
	for _, c := range k.with(literal) {
		mark := marks[c]
		marks[c] = mark + own
		census[atMost(mark, shared)]--
	}
	census[own] = violated - census[0]

	end := len(k.listed)
	k.listed = slices.Grow(k.listed, broken+1)[:end+broken]
	listed := k.listed[:end+broken+1]
	for _, c := range k.with(literal.Not()) {
		mark := marks[c] - own
		marks[c] = mark
		census[atMost(mark, shared)]++
		listed[end] = c
		end += isBelow(mark, 1)
	}
}

// isBelow is 1 or 0. Like atMost it has no branch, which would be mispredicted;
// Go keeps the branch of a min whose result is an index.
func isBelow(a, b uint32) int { return int((uint64(a) - uint64(b)) >> 63) }

func atMost(a, b uint32) int64 {
	over := int64(a) - int64(b)
	return int64(b) + over&(over>>63)
}
