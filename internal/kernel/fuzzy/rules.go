package fuzzy

import bitset "math/bits"

// Firing is a rule that fired.
type Firing struct {
	Row    int32 // of its RuleBase, counted through all of its tables
	Option int32 // what it concludes there, or -1
	Degree float64
}

// Rules is a table of rules that share their operators.
type Rules struct {
	And      Norm
	FirstRow int32
	Width    int       // of a row
	Rows     []int32   // each row: its option, then the slots of its conditions
	Weights  []float64 // by row; nil where all are 1
	Grid     *Grid     // or else
	Screens  []Screen  // at most MaxScreens
	Select   Activation
	Hedges   []Shape // by row, for the firing that Select leaves; mostly nil
}

// MaxScreens bounds the screens of one table.
const MaxScreens = 8

// Screen skips the rules that cannot fire, by the stretch of its range that one
// number lies in.
type Screen struct {
	Slot  int32
	Edges []float64 // stretch i lies at or above i edges
	Live  []uint64  // for each stretch, a bit per row
}

func (s *Screen) stretch(x float64) (i int) {
	for _, edge := range s.Edges {
		i += count(x >= edge)
	}
	return i
}

// count compiles to an instruction without a branch.
func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// fire appends the rules that fire to a list with room for every row.
func (r *Rules) fire(f []float64, fired []Firing, w *Work) []Firing {
	if r.Grid != nil {
		return r.Grid.fire(f, r.And == ByMin, fired, w)
	}
	start := len(fired)
	list, n := r.candidates(f, fired[start:cap(fired)]), 0
	and := r.And.Func()
	for _, candidate := range list {
		row := r.Rows[int(candidate.Row)*r.Width:][:r.Width]
		degree := f[row[1]]
		switch r.And {
		case ByMin:
			least := bits(degree)
			for _, slot := range row[2:] {
				least = min(least, bits(f[slot]))
			}
			degree = fromBits(least)
		case ByProduct:
			for _, slot := range row[2:] {
				degree *= f[slot]
			}
		default:
			for _, slot := range row[2:] {
				degree = and(degree, f[slot])
			}
		}
		if r.Weights != nil {
			degree *= r.Weights[candidate.Row]
		}
		if degree > 0 {
			list[n] = Firing{r.FirstRow + candidate.Row, row[0], degree}
			n++
		}
	}
	if r.Select != nil {
		n = r.selected(list[:n])
	}
	return fired[:start+n]
}

func (r *Rules) candidates(f []float64, list []Firing) []Firing {
	rows := int(uint32(len(r.Rows)) / uint32(r.Width))
	if len(r.Screens) == 0 {
		for i := range list[:rows] {
			list[i].Row = int32(i)
		}
		return list[:rows]
	}
	words, n := (rows+63)/64, 0
	var starts [MaxScreens]int
	for i := range r.Screens {
		starts[i] = r.Screens[i].stretch(f[r.Screens[i].Slot]) * words
	}
	for w := 0; w < words; w++ {
		live := ^uint64(0)
		for i := range r.Screens {
			live &= r.Screens[i].Live[starts[i]+w]
		}
		for ; live != 0; live &= live - 1 {
			list[n].Row = int32(w*64 + bitset.TrailingZeros64(live))
			n++
		}
	}
	return list[:n]
}

// selected moves the firings that the activation keeps to the front, and counts them.
func (r *Rules) selected(list []Firing) (n int) {
	for _, firing := range r.Select.Keep(list) {
		if r.Hedges != nil && r.Hedges[firing.Row-r.FirstRow] != nil {
			firing.Degree = r.Hedges[firing.Row-r.FirstRow].At(firing.Degree)
		}
		list[n] = firing
		n += count(firing.Option >= 0 && firing.Degree > 0)
	}
	return n
}

// Grid finds the rules of a table in which most combinations of conditions have
// one, under min or product. It multiplies out the conditions that hold, so it
// never meets a rule that cannot fire, and rules share their first conditions.
type Grid struct {
	Sides [][]int32 // for each place in a row, the slots that occur there
	Cells []Cell    // one for each combination; the last side varies fastest
	Room  int       // for every side, and for the combinations before each
}

// Cell is the rule at one combination of conditions.
type Cell struct {
	Row, Option int32
	Weight      float64 // 0 where there is no rule
}

// fire appends the rules that fire, in the order of their cells.
func (g *Grid) fire(f []float64, byMin bool, fired []Firing, w *Work) []Firing {
	if len(w.combinations) < g.Room {
		w.combinations = make([]combination, g.Room)
	}
	// Each list is a part of the scratch space that follows those it is made of.
	free := w.combinations
	sofar := holding(free, f, g.Sides[0])
	if len(g.Sides) == 1 {
		return g.finish(fired, []combination{{0, 1}}, sofar, 0, byMin)
	}
	for i := 1; ; i++ {
		side := g.Sides[i]
		free = free[len(sofar):]
		next := holding(free, f, side)
		if free = free[len(next):]; i == len(g.Sides)-1 {
			return g.finish(fired, sofar, next, len(side), byMin)
		}
		sofar = widen(free[:0], sofar, next, len(side), byMin)
	}
}

// A combination is a cell of the sides taken so far.
type combination struct {
	cell   int
	degree float64
}

func holding(list []combination, f []float64, side []int32) []combination {
	n := 0
	for i, slot := range side {
		degree := f[slot]
		list[n] = combination{i, degree}
		n += count(degree > 0)
	}
	return list[:n]
}

// Conjoin joins two degrees by min, or else by product.
func Conjoin(a, b float64, byMin bool) float64 {
	if byMin {
		return Min(a, b)
	}
	return float64(a * b)
}

func widen(wider, sofar, next []combination, size int, byMin bool) []combination {
	wider, n := wider[:len(sofar)*len(next)], 0
	for _, a := range sofar {
		for _, b := range next {
			wider[n] = combination{a.cell*size + b.cell, Conjoin(a.degree, b.degree, byMin)}
			n++
		}
	}
	return wider
}

func (g *Grid) finish(fired []Firing, sofar, last []combination, size int, byMin bool) []Firing {
	n := len(fired)
	fired = fired[:cap(fired)]
	for _, a := range sofar {
		cells := g.Cells[a.cell*size:]
		for _, b := range last {
			cell := &cells[b.cell]
			if degree := Conjoin(a.degree, b.degree, byMin) * cell.Weight; degree > 0 {
				fired[n] = Firing{cell.Row, cell.Option, degree}
				n++
			}
		}
	}
	return fired[:n]
}
