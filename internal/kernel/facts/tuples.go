package facts

import "slices"

// Rows are kept in chunks, so that growth copies nothing and leaves no garbage.
const (
	chunkShift = 14
	chunkRows  = 1 << chunkShift
)

// Tuples numbers distinct rows of one width, in the order of their coming. Its
// zero value is ready once Reset has given it a width.
type Tuples struct {
	Sparse       bool // it is one of very many, and so can afford no room for each cell
	width, count int
	chunks       [][]Cell

	// A row's number, plus 1, is found by its one cell or else by its hash.
	byCell []uint32
	slots  slots
	hashed int // rows that are in slots; the rest enter when next needed
}

// Reset empties t, in time that follows what it held.
func (t *Tuples) Reset(width int) {
	for i := 0; t.goesByCell() && i < t.count; i++ {
		t.byCell[t.Row(i)[0]] = 0
	}
	t.slots = t.slots.emptied(t.hashed)
	if len(t.chunks) > 0 {
		clear(t.chunks[1:])
		t.chunks = append(t.chunks[:0], t.chunks[0][:0])
	}
	t.width, t.count, t.hashed = width, 0, 0
}

func (t *Tuples) goesByCell() bool { return t.width == 1 && !t.Sparse }

// Len is the number of rows.
func (t *Tuples) Len() int { return t.count }

// Row returns the cells of a row, which must not be changed.
func (t *Tuples) Row(i int) []Cell {
	start := (i & (chunkRows - 1)) * t.width
	return t.chunks[i>>chunkShift][start : start+t.width]
}

// Find returns a row's number, or −1.
func (t *Tuples) Find(row []Cell) int {
	if t.goesByCell() {
		return t.findCell(row[0])
	}
	return int(uint32(*t.slot(row, hash(row)))) - 1
}

func (t *Tuples) findCell(c Cell) int {
	if int(c) < len(t.byCell) {
		return int(t.byCell[c]) - 1
	}
	return -1
}

// Intern returns a row's number, and whether the row is new.
func (t *Tuples) Intern(row []Cell) (int, bool) {
	if t.goesByCell() {
		if i := t.findCell(row[0]); i >= 0 {
			return i, false
		}
		if lacking := int(row[0]) + 1 - len(t.byCell); lacking > 0 {
			t.byCell = append(t.byCell, make([]uint32, lacking)...)
		}
		t.byCell[row[0]] = uint32(t.count + 1)
	} else {
		h := hash(row)
		slot := t.slot(row, h)
		if *slot != 0 {
			return int(uint32(*slot)) - 1, false
		}
		*slot = tagged(h, uint32(t.count+1))
		t.hashed++
	}
	chunk := t.next()
	*chunk = append(*chunk, row...)
	return t.count - 1, true
}

// next counts a new row, and returns the chunk for its cells.
func (t *Tuples) next() *[]Cell {
	i := t.count >> chunkShift
	if t.count++; i == len(t.chunks) {
		t.chunks = append(t.chunks, make([]Cell, 0, min(i, 1)*chunkRows*t.width))
	}
	return &t.chunks[i]
}

func hash(row []Cell) uint32 {
	var h uint64
	for _, c := range row {
		h = (h ^ h>>29 + uint64(c)) * 0x9E3779B97F4A7C15
	}
	return uint32(h >> 32)
}

// slot returns the slot that holds a row, or the empty one where it belongs.
func (t *Tuples) slot(row []Cell, h uint32) *uint64 {
	if t.hashed < t.count || t.slots.isFull(t.count) {
		t.catchUp()
	}
	for i := t.slots.home(h); ; i = (i + 1) & (len(t.slots) - 1) {
		if s := t.slots[i]; s == 0 || uint32(s>>32) == h && slices.Equal(t.Row(int(uint32(s))-1), row) {
			return &t.slots[i]
		}
	}
}

// catchUp makes room for one more row, and enters those that were only listed.
func (t *Tuples) catchUp() {
	if t.slots.isFull(t.count) {
		t.slots = t.slots.grown(t.count)
	}
	for ; t.hashed < t.count; t.hashed++ {
		h := hash(t.Row(t.hashed))
		*t.slots.vacancy(h) = tagged(h, uint32(t.hashed+1))
	}
}

// Sorted returns the rows' numbers, ordered by Compare column after column.
func (r *Relation) Sorted() []uint32 {
	entries, order := r.SortedEntries(), make([]uint32, r.Len())
	for i := range order {
		order[i] = entries[i*(1+r.Arity())]
	}
	return order
}

// SortedEntries is Sorted with each number followed by its row's cells, so that a
// long list is read in the order in which it lies in memory.
func (r *Relation) SortedEntries() []Cell {
	entries := make([]Cell, 0, (1+r.Arity())*r.Len())
	for i := 0; i < r.Len(); i++ {
		entries = append(append(entries, Cell(i)), r.Row(i)...)
	}
	entries, _ = r.sortEntries(entries, make([]Cell, len(entries)))
	return entries
}

// sortEntries sorts with the help of a spare list of the same length, and returns both.
func (r *Relation) sortEntries(entries, spare []Cell) (sorted, other []Cell) {
	size := 1 + r.Arity()
	for place := size - 1; place > 0 && len(entries) > size; place-- {
		r.db.sortBy(spare, entries, size, place)
		entries, spare = spare, entries
	}
	return entries, spare
}

// pieceCells is about how many cells InOrder sorts at once.
const pieceCells = 1 << 21

// InOrder yields SortedEntries in pieces, each valid until the next. It needs
// little more memory than a number for each row.
func (r *Relation) InOrder(yield func(entries []Cell) bool) {
	size := 1 + r.Arity()
	if r.Len()*size <= pieceCells {
		yield(r.SortedEntries())
		return
	}
	var entries, spare []Cell
	flush := func() bool {
		sorted, other := r.sortEntries(entries, slices.Grow(spare[:0], len(entries))[:len(entries)])
		entries, spare = sorted[:0], other
		return yield(sorted)
	}
	var split func(count int, row func(int) uint32, column int) bool
	split = func(count int, row func(int) uint32, column int) bool {
		for _, group := range r.groups(count, row, column) {
			if len(entries)+len(group)*size > pieceCells && !flush() {
				return false
			}
			if len(group)*size <= pieceCells {
				for _, i := range group {
					entries = append(append(entries, i), r.Row(int(i))...)
				}
			} else if !split(len(group), func(i int) uint32 { return group[i] }, column+1) {
				return false
			}
		}
		return true
	}
	if split(r.Len(), func(i int) uint32 { return uint32(i) }, 0) {
		flush()
	}
}

// groups parts some rows' numbers by their cells in one column, in the order of those.
func (r *Relation) groups(count int, row func(int) uint32, column int) [][]uint32 {
	sizes := make([]uint32, r.db.Len()+1) // by cell, and then where its group is being filled
	var cells []Cell
	for i := 0; i < count; i++ {
		cell := r.Row(int(row(i)))[column]
		if sizes[cell]++; sizes[cell] == 1 {
			cells = append(cells, cell)
		}
	}
	slices.SortFunc(cells, r.db.Compare)
	order, groups, next := make([]uint32, count), make([][]uint32, len(cells)), uint32(0)
	for i, cell := range cells {
		groups[i] = order[next : next+sizes[cell]]
		sizes[cell], next = next, next+sizes[cell]
	}
	for i := 0; i < count; i++ {
		number := row(i)
		place := &sizes[r.Row(int(number))[column]]
		order[*place] = number
		*place++
	}
	return groups
}

// sortBy is a stable counting sort of entries, by the cell at one place.
func (db *Database) sortBy(to, from []Cell, size, place int) {
	distinct := &db.scratch
	distinct.Reset(1)
	var cells []Cell
	var starts []int // by a cell's number among the distinct ones
	for i := place; i < len(from); i += size {
		k := distinct.findCell(from[i])
		if k < 0 {
			k, _ = distinct.Intern(from[i : i+1])
			cells, starts = append(cells, from[i]), append(starts, 0)
		}
		starts[k] += size
	}
	slices.SortFunc(cells, db.Compare)
	next := 0
	for _, cell := range cells {
		k := distinct.findCell(cell)
		starts[k], next = next, next+starts[k]
	}
	for ; len(from) > 0; from = from[size:] {
		start := &starts[distinct.findCell(from[place])]
		for i, cell := range from[:size] { // quicker than copy for so few
			to[*start+i] = cell
		}
		*start += size
	}
}
