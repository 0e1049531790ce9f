package facts

import (
	"math/bits"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Relation is a set of rows, each with a degree above 0.
type Relation struct {
	// Wanting says why the relation may lack facts, and is "" if it is complete. The facts
	// of an incomplete relation hold, but one that is not found is unknown, and not false.
	Wanting string
	// Denied lists the rows that the record gives as false.
	Denied [][]Cell

	db        *Database
	surcharge int
	number    uint32
	rows      Tuples
	pairs     pairs     // tells the new rows, if they have two cells
	degrees   []float64 // empty while all are 1
	best      float64
	indexes   []*Index
	ledger    ledger  // if its table is Counted
	changed   uint64  // on the database's clock
	varies    bool    // the record has a part in it, for all that is known
	given     bool    // it has facts of the record
	optima    *optima // if it keeps the best value for each key
	outbox    *outbox // takes its new facts, in a view

	shelf          *shelf // its rows in the store, or nil
	shelfNumber    int    // counted from 1
	partial        bool   // those are not among its own rows, and are fetched by key
	fetchedDegrees []float64

	// While its recursion runs, a join sees the rows before seen. Those from
	// fresh on are new in this round.
	growing     bool
	fresh, seen int
	waiting     Tuples // derived, but below the level being worked on
	promised    []float64
}

// Clear makes the relation empty and complete.
func (r *Relation) Clear() {
	r.rows.Reset(r.Arity())
	r.waiting.Reset(r.Arity())
	r.pairs.reset()
	r.Denied, r.partial, r.fetchedDegrees = r.Denied[:0], false, r.fetchedDegrees[:0]
	for _, index := range r.indexes {
		index.reset()
	}
	r.degrees, r.promised, r.best = r.degrees[:0], r.promised[:0], 0
	r.Wanting, r.growing, r.fresh, r.seen = "", false, 0, 0
	r.changed, r.varies = r.db.tick(), true
}

// Arity is the number of cells in a row.
func (r *Relation) Arity() int { return r.rows.width }

// Len is the number of rows.
func (r *Relation) Len() int {
	if r.partial {
		r.fetchAll()
	}
	return r.rows.count
}

// Extent is at least Len, and copies nothing from the store.
func (r *Relation) Extent() int {
	if r.partial {
		return r.rows.count + 2*r.shelf.len()
	}
	return r.rows.count
}

// Row returns the cells of a row, which must not be changed.
func (r *Relation) Row(i int) []Cell { return r.rows.Row(i) }

// Degree returns a row's degree.
func (r *Relation) Degree(i int) float64 { return r.Weaken(1, i) }

// Weaken returns the lesser of a degree and a row's.
func (r *Relation) Weaken(degree float64, i int) float64 {
	if i < len(r.degrees) && r.degrees[i] < degree {
		return r.degrees[i]
	} else if i >= fetchedRow && r.fetchedDegrees[i-fetchedRow] < degree {
		return r.fetchedDegrees[i-fetchedRow]
	}
	return degree
}

// Best is the highest degree of any row, or 0.
func (r *Relation) Best() float64 {
	if r.partial && len(r.shelf.degrees) == 0 {
		return 1
	} else if r.partial {
		r.fetchAll()
	}
	return r.best
}

// DegreeOf returns the degree of a fact, which is 0 if it is absent.
func (r *Relation) DegreeOf(row ...Cell) float64 {
	if r.partial {
		return max(r.ownDegree(row), r.storedBest(r.shelf.all(), row))
	}
	degree := r.ownDegree(row)
	if r.outbox != nil && r.outbox.probes && degree < 1 { // the wave may be adding it
		panic(halt{errAlone})
	}
	return degree
}

func (r *Relation) ownDegree(row []Cell) float64 {
	switch {
	case !r.has(row):
		return 0
	case len(r.degrees) == 0:
		return 1
	}
	return r.degrees[r.rows.Find(row)]
}

func (r *Relation) has(row []Cell) bool {
	if len(row) == 2 {
		return r.pairs.has(row[0], row[1])
	}
	return r.rows.Find(row) >= 0
}

// Holds reports whether an aggregate or a grounding sees a fact of this degree.
func Holds(degree float64) bool { return degree > 0.5+value.Tie }

// Add adds a fact whose degree is above 0, or raises the degree that it has.
func (r *Relation) Add(degree float64, row ...Cell) {
	switch {
	case r.outbox != nil:
		r.post(degree, row)
	case degree < r.db.level:
		if !r.has(row) {
			r.db.postpone(r, degree, row)
		}
	case r.insert(row):
		r.added(degree)
	case len(r.degrees) > 0 && !r.growing:
		i := r.rows.Find(row)
		r.degrees[i], r.best = max(r.degrees[i], degree), max(r.best, degree)
	}
}

// AddPair is Add for two cells, and quicker.
func (r *Relation) AddPair(degree float64, a, b Cell) {
	switch {
	case degree < 1 || len(r.degrees) > 0:
		r.Add(degree, a, b)
	case r.outbox != nil:
		if !r.pairs.has(a, b) {
			r.outbox.addPair(a, b)
		}
	case r.pairs.add(a, b):
		chunk := r.rows.next()
		*chunk = append(*chunk, a, b)
		r.added(1)
	}
}

func (r *Relation) insert(row []Cell) bool {
	if len(row) != 2 {
		_, isNew := r.rows.Intern(row)
		return isNew
	}
	if !r.pairs.add(row[0], row[1]) {
		return false
	}
	chunk := r.rows.next()
	*chunk = append(*chunk, row[0], row[1])
	return true
}

// added gives the newest row its degree.
func (r *Relation) added(degree float64) {
	if degree < 1 || len(r.degrees) > 0 {
		r.db.Charge(degreeCharge * (r.rows.count - len(r.degrees)))
		for len(r.degrees) < r.rows.count-1 {
			r.degrees = append(r.degrees, 1)
		}
		r.degrees = append(r.degrees, degree)
	}
	if degree > r.best {
		r.best = degree
	}
	if r.growing {
		r.db.level = degree // it rises only for a query's demand, which is always certain
	}
	r.db.Charge(1 + r.surcharge)
}

// All returns the span of rows that a join may read.
func (r *Relation) All() (from, to int) {
	if r.partial {
		r.fetchAll()
	}
	return r.span(0, r.visible())
}

// Fresh returns the span of rows that are new in this round.
func (r *Relation) Fresh() (from, to int) { return r.span(r.fresh, r.seen) }

// Old returns the span of rows before the fresh ones.
func (r *Relation) Old() (from, to int) { return r.span(0, r.fresh) }

// Grew reports whether any row is fresh.
func (r *Relation) Grew() bool { return r.fresh < r.seen }

// IsFresh reports whether a row that a join sees is new in this round.
func (r *Relation) IsFresh(i int) bool { return i >= r.fresh }

func (r *Relation) span(from, to int) (int, int) {
	if db := r.db; db.piece.to > 0 {
		db.whole, from, to = to-from, min(to, from+db.piece.from), min(to, from+db.piece.to)
		db.piece = piece{}
	}
	r.db.spend(to - from)
	return from, to
}

func (r *Relation) visible() int {
	if r.growing {
		return r.seen
	}
	return r.rows.count
}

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
	fetched fetched
	sieves  []*sieve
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
	x.groups, x.best, x.entered, x.sieves = x.groups[:0], x.best[:0], 0, nil
	if f := &x.fetched; x.of.shelf != nil {
		f.keys.Reset(x.keys.width)
		f.ends, f.entries = f.ends[:0], f.entries[:0]
	}
}

func (x *Index) catchUp() {
	end := x.of.visible()
	if end-x.entered > leastShared/8 && x.of.db.jobs() > 1 {
		x.enterMany(end, x.of.db.jobs())
	}
	for ; x.entered < end; x.entered++ {
		key, entry := x.of.db.key[:0], append(x.of.db.entry[:0], Cell(x.entered))
		for column, cell := range x.of.Row(x.entered) {
			if x.columns>>column&1 != 0 {
				key = append(key, cell)
			} else {
				entry = append(entry, cell)
			}
		}
		g := x.groupOf(key)
		x.groups[g] = append(x.groups[g], entry...)
		if degree := x.of.Degree(x.entered); degree > x.best[g] {
			x.best[g] = degree
		}
	}
}

// groupOf returns the number of a key's group, which may be new.
func (x *Index) groupOf(key []Cell) int {
	g, isNew := x.keys.Intern(key)
	if isNew {
		x.groups, x.best = lengthen(x.groups), append(x.best, 0)
		x.groups[g] = x.groups[g][:0]
	}
	return g
}

// Group returns the entries of the rows that have this key.
func (x *Index) Group(key ...Cell) []Cell {
	if x.of.partial {
		return x.fetch(key)
	}
	g := x.keys.Find(key)
	if g < 0 {
		return nil
	}
	x.of.db.spend(len(x.groups[g]) >> 1) // an entry has two cells, as a rule
	return x.groups[g]
}

// Size returns about how many rows have this key.
func (x *Index) Size(key ...Cell) (size int) {
	if x.of.partial {
		size = x.of.storedSize(x.columns, key)
	}
	if g := x.keys.Find(key); g >= 0 {
		size += len(x.groups[g]) / (1 + x.of.Arity() - len(key))
	}
	return size
}

// Best returns the highest degree among the rows that have this key, or 0.
func (x *Index) Best(key ...Cell) (best float64) {
	if x.of.partial {
		best = x.of.storedBest(x.columns, key)
	}
	if g := x.keys.Find(key); g >= 0 && x.best[g] > best {
		return x.best[g]
	}
	return best
}

// All returns the span of the distinct keys, which Row and Weaken then read as a
// relation's rows are read.
func (x *Index) All() (from, to int) {
	if x.of.partial {
		x.of.fetchAll()
	}
	return x.of.span(0, x.keys.Len())
}

// Row returns a key.
func (x *Index) Row(i int) []Cell { return x.keys.Row(i) }

// Degree returns the highest degree among a key's rows.
func (x *Index) Degree(i int) float64 { return x.best[i] }

// Weaken returns the lesser of a degree and a key's.
func (x *Index) Weaken(degree float64, i int) float64 { return min(degree, x.best[i]) }
