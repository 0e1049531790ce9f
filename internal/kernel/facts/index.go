package facts

import "math/bits"

// MaxArity is the most columns that a relation can have: an index names its key
// columns by the bits of a word.
const MaxArity = 64

// Index groups a relation's rows by some of their columns. A group holds, for
// each of its rows in order, the row's number and then its other cells, so a
// join reads one stretch of memory.
type Index struct {
	of      *Relation
	columns uint64
	keys    Tuples
	groups  [][]Cell
	best    []float64 // by group
	entered int       // rows
}

// Index returns the index on a set of columns, with all rows that a join may read.
func (r *Relation) Index(columns uint64) *Index {
	for _, index := range r.indexes {
		if index.columns == columns {
			index.catchUp()
			return index
		}
	}
	index := &Index{of: r, columns: columns}
	r.indexes = append(r.indexes, index)
	index.reset()
	index.catchUp()
	return index
}

func (x *Index) reset() {
	x.keys.Reset(bits.OnesCount64(x.columns))
	x.groups, x.best, x.entered = x.groups[:0], x.best[:0], 0
}

func (x *Index) catchUp() {
	for end := x.of.visible(); x.entered < end; x.entered++ {
		key, entry := x.of.db.key[:0], append(x.of.db.entry[:0], Cell(x.entered))
		for column, cell := range x.of.Row(x.entered) {
			if x.columns>>column&1 != 0 {
				key = append(key, cell)
			} else {
				entry = append(entry, cell)
			}
		}
		g, isNew := x.keys.Intern(key)
		if isNew {
			x.groups, x.best = lengthen(x.groups), append(x.best, 0)
			x.groups[g] = x.groups[g][:0]
		}
		x.groups[g] = append(x.groups[g], entry...)
		if degree := x.of.Degree(x.entered); degree > x.best[g] {
			x.best[g] = degree
		}
	}
}

// Group returns the entries of the rows that have this key.
func (x *Index) Group(key ...Cell) []Cell {
	g := x.keys.Find(key)
	if g < 0 {
		return nil
	}
	x.of.db.spend(len(x.groups[g]) >> 1) // an entry has two cells, as a rule
	return x.groups[g]
}

// Size returns how many rows have this key.
func (x *Index) Size(key ...Cell) int {
	if g := x.keys.Find(key); g >= 0 {
		return len(x.groups[g]) / (1 + x.of.Arity() - len(key))
	}
	return 0
}

// Best returns the highest degree among the rows that have this key, or 0.
func (x *Index) Best(key ...Cell) float64 {
	if g := x.keys.Find(key); g >= 0 {
		return x.best[g]
	}
	return 0
}

// All returns the span of the distinct keys, which Row and Weaken then read as a
// relation's rows are read.
func (x *Index) All() (from, to int) { return x.of.span(0, x.keys.Len()) }

// Row returns a key.
func (x *Index) Row(i int) []Cell { return x.keys.Row(i) }

// Degree returns the highest degree among a key's rows.
func (x *Index) Degree(i int) float64 { return x.best[i] }

// Weaken returns the lesser of a degree and a key's.
func (x *Index) Weaken(degree float64, i int) float64 { return min(degree, x.best[i]) }
