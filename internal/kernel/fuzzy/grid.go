package fuzzy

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
