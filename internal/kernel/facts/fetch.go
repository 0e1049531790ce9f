package facts

import (
	"math"
	"math/bits"
)

// A database reads a store's rows key by key, as its joins ask for them, and gives
// their values cells of its own. Only what needs all of a relation copies it.

// A mirror pairs a database's cells with those of a snapshot. Each value that both have is paired.
type mirror struct {
	*Snapshot
	theirs []Cell // by our cell; 0 or past the end if the store lacks the value
	ours   slots  // tagged by their cell, scrambled so that no two are alike
	paired int
}

func scrambled(c Cell) uint32 { return c * 0x9E3779B1 }

func (m *mirror) pair(ours, theirs Cell) {
	if m.paired++; m.ours.isFull(m.paired) {
		m.ours = m.ours.grown(m.paired)
	}
	for int(ours) >= len(m.theirs) {
		m.theirs = append(roomy(m.theirs), 0)
	}
	m.theirs[ours], *m.ours.vacancy(scrambled(theirs)) = theirs, tagged(scrambled(theirs), ours)
}

// fromStore returns our cell for one of the store's.
func (s *Symbols) fromStore(theirs Cell) Cell {
	m, tag := s.mirror, scrambled(theirs)
	_, ours := m.ours.seek(tag, m.ours.home(tag))
	if ours == 0 {
		v, _ := valueAt(m.text, theirs)
		ours = s.add(v)
		m.pair(ours, theirs)
	}
	return ours
}

// stored returns our cell for a value that the store has, or 0.
func (s *Symbols) stored(v Value, tag uint32) Cell {
	if theirs := s.mirror.lexicon.find(s.mirror.text, v, tag); theirs != 0 {
		return s.fromStore(theirs)
	}
	return 0
}

// follows moves on to the store's latest snapshot. It reports false where it is
// cheaper, or necessary, to start afresh.
func (db *Database) follows() bool {
	const mostNewText = 1 << 16
	var latest *Snapshot
	if db.Store != nil {
		latest = db.Store.Snapshot()
	}
	known := db.snapshot
	if latest == known {
		return true
	}
	db.snapshot, db.fault = latest, lastingFault{}
	if known == nil || latest == nil || known.lexicon != latest.lexicon || len(latest.text)-len(known.text) > mostNewText {
		return false
	}
	db.mirror.Snapshot = latest
	for theirs := Cell(len(known.text)); int(theirs) < len(latest.text); {
		v, next := valueAt(latest.text, theirs)
		if ours := db.own(v, v.tag()); ours != 0 {
			db.mirror.pair(ours, theirs)
		}
		theirs = next
	}
	return true
}

// reflect pairs the model's constants, and finds the shelf of each input relation.
func (db *Database) reflect() {
	m := &db.pairing
	if m.ours = m.ours.emptied(m.paired); m.ours == nil {
		m.ours = make(slots, 64)
	}
	m.Snapshot, m.theirs, m.paired, db.mirror = db.snapshot, m.theirs[:0], 0, m
	for ours := Cell(1); int(ours) <= db.Len(); ours++ {
		v := db.Value(ours)
		if theirs := m.lexicon.find(m.text, v, v.tag()); theirs != 0 {
			m.pair(ours, theirs)
		}
	}
	for _, i := range db.stated {
		if input := db.schema.Tables[i].Input; input != "" {
			db.Relations[i].shelfNumber = 1 + db.Store.Shelf(input)
		}
	}
}

// reshelve takes the relation's shelf in the database's snapshot, and reports whether its rows have changed.
func (r *Relation) reshelve() bool {
	known := r.shelf
	if r.db.snapshot == nil || r.shelfNumber == 0 {
		r.shelf = nil
		return known != nil
	}
	r.shelf = &r.db.snapshot.shelves[r.shelfNumber-1]
	return known == nil || known.count != r.shelf.count || known.removed != r.shelf.removed
}

// fetchAll copies the store's rows, which changes nothing that a join could tell.
func (r *Relation) fetchAll() {
	db, h := r.db, r.shelf
	level, room, changed, varies, given := db.level, db.room, r.changed, r.varies, r.given
	r.partial, r.given, db.level, db.room = false, true, 0, math.MaxInt
	row := make([]Cell, h.Arity)
	for i := 0; i < h.count; i++ {
		if h.has(i) {
			for column, cell := range h.row(i) {
				row[column] = db.fromStore(cell)
			}
			db.GiveRow(h.origin(i).Rest, int(r.number), h.degree(i), row...)
		}
	}
	for _, index := range r.indexes {
		index.catchUp()
	}
	db.level, db.room, r.changed, r.varies, r.given = level, room, changed, varies, given
}

// overlay prepares for a record's first fact. Unless the store has many, the record's
// come after them, as all facts are in the order of their giving.
func (r *Relation) overlay() {
	const many = 10_000
	if r.shelf.len() > many && !r.db.schema.Tables[r.number].Counted {
		r.db.restock(r)
	} else if r.partial {
		r.fetchAll()
	}
}

// toStore spreads a key over a row in the store's cells. It returns nil if no stored row can have it.
func (r *Relation) toStore(columns uint64, key []Cell) []Cell {
	row, theirs := r.db.wanted[:r.Arity()], r.db.mirror.theirs
	for _, cell := range key {
		if int(cell) >= len(theirs) || theirs[cell] == 0 {
			return nil
		}
		row[bits.TrailingZeros64(columns)], columns = theirs[cell], columns&(columns-1)
	}
	return row
}

// storedRows lists at most so many of the store's rows that have a key, the newest first. Those that have it the
// other way round, in a symmetric relation, come before the rest. The list is valid until the next.
func (r *Relation) storedRows(columns uint64, key []Cell, most int) (rows []int, reversed int) {
	h, wanted := r.shelf, r.toStore(columns, key)
	if wanted == nil {
		return nil, 0
	}
	if rows = r.db.found[:0]; h.Symmetric {
		rows = h.index(columns>>1|columns&1<<1).find(rows, most, h, []Cell{wanted[1], wanted[0]})
	}
	r.db.found = h.index(columns).find(rows, most, h, wanted)
	return r.db.found, len(rows)
}

// storedBest is the highest degree among the store's rows that have a key.
func (r *Relation) storedBest(columns uint64, key []Cell) (best float64) {
	for _, most := range [...]int{1, math.MaxInt} { // as a rule the first is certain
		rows, _ := r.storedRows(columns, key, most)
		for _, i := range rows {
			best = max(best, r.shelf.degree(i))
		}
		if best == 0 || best == 1 {
			break
		}
	}
	return best
}

// storedSize is about how many of the store's rows have a key.
func (r *Relation) storedSize(columns uint64, key []Cell) int {
	wanted := r.toStore(columns, key)
	if wanted == nil {
		return 0
	}
	return len(r.shelf.index(columns).listed(r.shelf, wanted, new([1]uint32)))
}

// Fetched entries have no row of their own. One that is not certain is numbered from
// fetchedRow on, by its place among the relation's fetched degrees.
const (
	certainRow = 1<<30 - 1
	fetchedRow = 1 << 30
)

// fetched holds the groups that an index has read from the store.
type fetched struct {
	keys    Tuples
	ends    []int
	entries []Cell
}

// fetch is Group for a relation that is partial.
func (x *Index) fetch(key []Cell) []Cell {
	r, f := x.of, &x.fetched
	g, isNew := f.keys.Intern(key)
	start := 0
	if g > 0 {
		start = f.ends[g-1]
	}
	if !isNew {
		r.db.spend((f.ends[g] - start) >> 1)
		return f.entries[start:f.ends[g]]
	}
	db := r.db
	found, reversed := r.storedRows(x.columns, key, math.MaxInt)
	var own []Cell
	if g := x.keys.Find(key); g >= 0 {
		own = x.groups[g]
	}
	size := 1 + r.Arity() - len(key)
	mayRepeat := len(found)+len(own) > 1
	if mayRepeat {
		db.scratch.Reset(size - 1)
	}
	enter := func(degree float64, cells []Cell) {
		at, isNew := len(f.entries), true
		if mayRepeat {
			at, isNew = db.scratch.Intern(cells)
			at = start + at*size
		}
		if isNew {
			f.entries = append(append(f.entries, 0), cells...)
		} else if degree <= r.Degree(int(f.entries[at])) {
			return
		}
		if f.entries[at] = certainRow; degree < 1 {
			f.entries[at], r.fetchedDegrees = Cell(fetchedRow+len(r.fetchedDegrees)), append(r.fetchedDegrees, degree)
		}
	}
	for ; len(own) > 0; own = own[size:] {
		enter(r.Degree(int(own[0])), own[1:size])
	}
	for n := len(found) - 1; n >= 0; n-- {
		i, flip, cells := found[n], 0, db.entry[:0]
		if n < reversed {
			flip = 1
		}
		for column, row := 0, r.shelf.row(i); column < len(row); column++ {
			if x.columns>>column&1 == 0 {
				cells = append(cells, db.fromStore(row[column^flip]))
			}
		}
		enter(r.shelf.degree(i), cells)
	}
	f.ends = append(f.ends, len(f.entries))
	db.spend(len(found))
	return f.entries[start:]
}

// sharedOrigin says where a Counted relation's row comes from, if it is the store's.
func (r *Relation) sharedOrigin(ordinal int) (origin Origin, shared int) {
	if r.shelf == nil {
		return Origin{}, 0
	}
	for i := 0; i < r.shelf.count; i++ {
		if r.shelf.has(i) {
			if ordinal--; ordinal == -1 {
				origin = r.shelf.origin(i)
			}
		}
	}
	return origin, r.shelf.len()
}
