package facts

import "slices"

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
	size := 1 + r.Arity()
	entries := make([]Cell, 0, size*r.Len())
	for i := 0; i < r.Len(); i++ {
		entries = append(append(entries, Cell(i)), r.Row(i)...)
	}
	spare := make([]Cell, len(entries))
	for place := size - 1; place > 0 && r.Len() > 1; place-- {
		r.db.sortBy(spare, entries, size, place)
		entries, spare = spare, entries
	}
	return entries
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
