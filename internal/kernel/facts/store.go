package facts

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Store holds facts that all records share, and that may change while they are read.
//
// Everything in it only grows: a removed row gets a mark that tells which snapshots lack
// it. So a snapshot is a few lengths, and readers take no lock. Once removed rows make up
// a third of all, the rest are copied and the old memory is left to the collector.
//
// It has cells of its own, and knows relations by name. Any plan of the model can therefore
// read it, and a database's cells stay few however many texts the store has.
type Store struct {
	schema  *Schema
	shelfOf []int // by relation
	writing sync.Mutex
	current atomic.Pointer[Snapshot]
}

// Snapshot is a store as one change left it.
type Snapshot struct {
	lexicon *lexicon
	text    string // of the lexicon
	shelves []shelf
}

// A shelf is one relation's rows in a snapshot.
type shelf struct {
	*rack
	cells    []Cell    // for each row its mark, and then its cells
	degrees  []float64 // empty while all are 1
	origins  []Origin  // of the first rows
	count    int
	removed  uint32 // a row is gone if its mark lies from 1 up to this
	supplied bool
}

// A rack is what the snapshots of a shelf have in common.
type rack struct {
	*Table
	store   *Store
	newest  *shelf // guarded by the store's lock
	indexes atomic.Pointer[[]*sharedIndex]
}

// NewStore returns an empty store for a model's input relations.
func NewStore(schema *Schema) *Store {
	s, empty := &Store{schema: schema, shelfOf: make([]int, len(schema.Tables))}, &Snapshot{lexicon: newLexicon()}
	for i := range schema.Tables {
		if table := &schema.Tables[i]; table.Input != "" {
			s.shelfOf[i] = len(empty.shelves)
			empty.shelves = append(empty.shelves, shelf{rack: &rack{Table: table, store: s}})
		}
	}
	s.publish(empty)
	return s
}

// Snapshot returns the facts as they are now.
func (s *Store) Snapshot() *Snapshot { return s.current.Load() }

// Shelf returns the store's number for an input relation, or −1.
func (s *Store) Shelf(input string) int {
	return slices.IndexFunc(s.Snapshot().shelves, func(h shelf) bool { return h.Input == input })
}

func (s *Store) publish(next *Snapshot) {
	next.text = next.lexicon.text.String()
	for i := range next.shelves {
		next.shelves[i].newest = &next.shelves[i]
	}
	s.current.Store(next)
}

// Change is a snapshot in the making.
type Change struct {
	before, next *Snapshot
	row          [MaxArity]Cell
	found        []int
}

// Update makes a change, of which readers see all or nothing. It cannot be undone
// half-way, so the caller checks the facts first.
func (s *Store) Update(edit func(*Change)) {
	s.writing.Lock()
	defer s.writing.Unlock()
	before := s.Snapshot()
	c := &Change{before: before, next: &Snapshot{lexicon: before.lexicon, shelves: slices.Clone(before.shelves)}}
	edit(c)
	const tolerated = 1024
	removed := 0
	for i := range c.next.shelves {
		removed += int(c.next.shelves[i].removed)
	}
	if s.publish(c.next); removed > tolerated+c.next.Len()/2 {
		s.publish(c.next.compacted())
	}
}

// Supply says that the store has all the facts of a relation, even if it has none.
func (c *Change) Supply(number int) { c.next.shelves[number].supplied = true }

// Add adds a row, and supplies its relation. If an earlier change gave the fact another
// degree, this one replaces it, unless the relation's equal rows each count.
func (c *Change) Add(number int, degree float64, origin Origin, values ...Value) {
	h, earlier := &c.next.shelves[number], c.before.shelves[number].count
	h.supplied = true
	row := c.row[:len(values)]
	if earlier > 0 && !h.Repeats && c.find(row, values) {
		known := false
		for _, i := range c.equal(h, row) {
			if i < earlier && h.degree(i) != degree {
				h.remove(i)
			} else {
				known = known || h.degree(i) == degree && h.origin(i).Rest == origin.Rest
			}
		}
		if known && !h.Counted {
			return
		}
	}
	if degree > 0 {
		for i, v := range values {
			row[i] = c.next.lexicon.intern(v)
		}
		h.add(degree, origin, row)
	}
}

// Remove removes all rows of a fact, if there are any.
func (c *Change) Remove(number int, values ...Value) {
	if h, row := &c.next.shelves[number], c.row[:len(values)]; c.find(row, values) {
		for _, i := range c.equal(h, row) {
			h.remove(i)
		}
	}
}

// equal lists the rows of a fact, which in a symmetric relation may stand either way round.
func (c *Change) equal(h *shelf, row []Cell) []int {
	whole := h.lockedIndex(h.all())
	if c.found = whole.find(c.found[:0], h.count, h, row); h.Symmetric && row[0] != row[1] {
		c.found = whole.find(c.found, h.count, h, []Cell{row[1], row[0]})
	}
	return c.found
}

// find fills a row with the cells of some values, if they all have one.
func (c *Change) find(row []Cell, values []Value) bool {
	for i, v := range values {
		if row[i] = c.next.lexicon.find(c.next.lexicon.text.String(), v, v.tag()); row[i] == 0 {
			return false
		}
	}
	return true
}

// Len is the number of rows.
func (s *Snapshot) Len() (n int) {
	for i := range s.shelves {
		n += s.shelves[i].len()
	}
	return n
}

// Supplies reports whether a change has added to a relation, or said that it is empty.
func (s *Snapshot) Supplies(number int) bool { return s.shelves[number].supplied }

// Rows visits those of a relation, in the order of their coming. The values are valid until the next.
func (s *Snapshot) Rows(number int, visit func(degree float64, origin Origin, values []Value)) {
	h := &s.shelves[number]
	values := make([]Value, h.Arity)
	for i := 0; i < h.count; i++ {
		if h.has(i) {
			for column, cell := range h.row(i) {
				values[column], _ = valueAt(s.text, cell)
			}
			visit(h.degree(i), h.origin(i), values)
		}
	}
}

// compacted returns the same facts, and the same indexes, without what was removed.
func (s *Snapshot) compacted() *Snapshot {
	next := &Snapshot{lexicon: newLexicon(), shelves: make([]shelf, len(s.shelves))}
	var row []Cell
	for number := range s.shelves {
		old, h := &s.shelves[number], &next.shelves[number]
		h.rack, h.supplied = &rack{Table: old.Table, store: old.store}, old.supplied
		s.Rows(number, func(degree float64, origin Origin, values []Value) {
			row = row[:0]
			for _, v := range values {
				row = append(row, next.lexicon.intern(v))
			}
			h.add(degree, origin, row)
		})
		for _, index := range old.built() {
			h.lockedIndex(index.columns)
		}
	}
	return next
}

func (h *shelf) len() int { return h.count - int(h.removed) }

// all names every column.
func (h *shelf) all() uint64 { return 1<<h.Arity - 1 }

func (h *shelf) row(i int) []Cell { return h.cells[i*(1+h.Arity)+1:][:h.Arity] }

func (h *shelf) has(i int) bool {
	return i < h.count && (h.removed == 0 || atomic.LoadUint32(&h.cells[i*(1+h.Arity)])-1 >= h.removed)
}

func (h *shelf) degree(i int) float64 {
	if i < len(h.degrees) {
		return h.degrees[i]
	}
	return 1
}

func (h *shelf) origin(i int) Origin {
	if i < len(h.origins) {
		return h.origins[i]
	}
	return Origin{}
}

func (h *shelf) add(degree float64, origin Origin, row []Cell) {
	if degree < 1 {
		for len(h.degrees) < h.count {
			h.degrees = append(h.degrees, 1)
		}
		h.degrees = append(h.degrees, degree)
	}
	if origin.Rest != 0 || h.Counted && origin.Line > 0 {
		h.origins = append(append(h.origins, make([]Origin, h.count-len(h.origins))...), origin)
	}
	h.cells, h.count = append(append(h.cells, 0), row...), h.count+1
	for _, index := range h.built() {
		index.enter(h, h.count-1)
	}
}

func (h *shelf) remove(i int) {
	h.removed++
	atomic.StoreUint32(&h.cells[i*(1+h.Arity)], h.removed)
	for _, index := range h.built() {
		index.leave(h, i)
	}
}
