package state

import (
	"fmt"
	"strings"
)

// DefaultLimit is how many megabytes a Table may take.
const DefaultLimit = 1024

// Table holds the series of each id, side by side in a few arrays.
type Table struct {
	Limit int // in megabytes

	each    part // how many cells and windows a series has
	rows    map[string]int
	cells   []Cell
	windows []Window

	lent     Series // the last that Of returned,
	lentSize int64  // and the size of its readings then
	size     int64  // in bytes
}

// NewTable returns a table without ids.
func (f *Format) NewTable() *Table {
	_, each := f.parts()
	return &Table{Limit: DefaultLimit, each: each, rows: map[string]int{}}
}

// NewSeries returns the series before a first record.
func (f *Format) NewSeries() *Series {
	_, each := f.parts()
	return &Series{make([]Cell, each.cell), make([]Window, each.window)}
}

// Of returns an id's series, which is valid until the next call. Past the limit it refuses
// each one that could take more memory.
func (t *Table) Of(id string) (*Series, error) {
	if t.each == (part{}) { // so ids take no memory
		return &t.lent, nil
	}
	t.settle()
	row, known := t.rows[id]
	if t.size>>20 >= int64(t.Limit) && (!known || t.each.window > 0) {
		return nil, fmt.Errorf("the state is limited to %d MB, which its %d ids have filled", t.Limit, len(t.rows))
	}
	if !known {
		row = t.add(id)
	}
	return t.lend(row), nil
}

func (t *Table) add(id string) (row int) {
	const mapBytes, cellBytes, windowBytes = 56, 8, 24 // a map may be half empty
	row = len(t.rows)
	t.rows[strings.Clone(id)] = row // or it would hold on to the text that it was cut from
	t.cells = append(t.cells, make([]Cell, t.each.cell)...)
	t.windows = append(t.windows, make([]Window, t.each.window)...)
	t.size += int64(mapBytes + len(id) + cellBytes*t.each.cell + windowBytes*t.each.window)
	return row
}

func (t *Table) at(row int) Series {
	return Series{t.cells[row*t.each.cell:][:t.each.cell], t.windows[row*t.each.window:][:t.each.window]}
}

func (t *Table) lend(row int) *Series {
	t.lent = t.at(row)
	t.lentSize = t.lent.readingsSize()
	return &t.lent
}

// settle counts what the series that was lent has grown by.
func (t *Table) settle() {
	size := t.lent.readingsSize()
	t.size, t.lentSize = t.size+size-t.lentSize, size
}

func (s *Series) readingsSize() (size int64) {
	const readingBytes = 12 // with the room to grow
	for _, window := range s.Windows {
		size += readingBytes * int64(len(window))
	}
	return size
}
