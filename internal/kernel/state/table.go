package state

import (
	"fmt"
	"slices"
	"strings"
)

// DefaultLimit is how many megabytes a Table may take.
const DefaultLimit = 1024

// Table holds the series of each id, side by side in a few arrays.
type Table struct {
	Limit int // in megabytes

	each    part // how many cells, windows and logs a series has
	rows    map[string]int
	cells   []Cell
	windows []Window
	logs    []*Log
	spans   []*Span
	clocks  []Clock
	free    []int // rows that no id has

	lent     Series // the last that Of returned,
	lentSize int64  // and the size of its readings then
	size     int64  // in bytes
}

// NewTable returns a table without ids.
func (f *Format) NewTable() *Table {
	_, each := f.parts()
	t := &Table{Limit: DefaultLimit, each: each, rows: map[string]int{}, clocks: make([]Clock, each.log)}
	for _, entry := range f.Entries {
		if entry.Kind == Events {
			t.spans = append(t.spans, entry.Span)
		}
	}
	return t
}

// NewSeries returns the series before a first record.
func (f *Format) NewSeries() *Series {
	_, each := f.parts()
	s := each.empty(make([]Clock, each.log))
	return &s
}

func (each part) empty(clocks []Clock) Series {
	return Series{Cells: make([]Cell, each.cell), Windows: make([]Window, each.window), Logs: make([]*Log, each.log), Clocks: clocks}
}

// Of returns an id's series, which is valid until the next call. Past the limit it refuses
// each one that could take more memory. If there are windows of time, Span.Ask does that.
func (t *Table) Of(id string) (*Series, error) {
	if t.each == (part{}) { // so ids take no memory
		return &t.lent, nil
	}
	t.settle()
	for i := range t.clocks {
		if t.clocks[i].isDue() {
			t.freeLapsed(i)
		}
		t.clocks[i].refusal = nil
	}
	row, known := t.rows[id]
	if t.size>>20 >= int64(t.Limit) && (!known || t.each.window+t.each.log > 0) {
		return t.refuse(fmt.Errorf("the state is limited to %d MB, which its %d ids have filled", t.Limit, len(t.rows)))
	}
	if !known {
		row = t.add(id)
	}
	return t.lend(row), nil
}

// Peek is Of for a record that is to change nothing. It adds no id, and so is never refused.
func (t *Table) Peek(id string) *Series {
	t.settle()
	s := t.each.empty(nil)
	if row, known := t.rows[id]; known {
		s = *t.lend(row)
	}
	s.Clocks, s.Peeked = slices.Clone(t.clocks), true
	for i := range s.Clocks {
		s.Clocks[i].refusal = nil
	}
	return &s
}

// refuse lends a series of no id, whose windows of time give the error.
func (t *Table) refuse(err error) (*Series, error) {
	each := t.each
	if each.log == 0 {
		return nil, err
	}
	shared := &refusal{err, each.log}
	for i := range t.clocks {
		t.clocks[i].refusal = shared
	}
	t.lent, t.lentSize = each.empty(t.clocks), 0
	return &t.lent, nil
}

// Len is the number of ids that it holds.
func (t *Table) Len() int { return len(t.rows) }

func (t *Table) add(id string) (row int) {
	if last := len(t.free) - 1; last >= 0 {
		row, t.free = t.free[last], t.free[:last]
	} else {
		row = len(t.rows)
		t.cells = append(t.cells, make([]Cell, t.each.cell)...)
		t.windows = append(t.windows, make([]Window, t.each.window)...)
		t.logs = append(t.logs, make([]*Log, t.each.log)...)
	}
	t.rows[strings.Clone(id)] = row // or it would hold on to the text that it was cut from
	t.size += t.rowSize(id)
	return row
}

// remove takes an id whose series is empty.
func (t *Table) remove(id string) {
	t.free, t.size = append(t.free, t.rows[id]), t.size-t.rowSize(id)
	delete(t.rows, id)
}

func (t *Table) rowSize(id string) int64 {
	const mapBytes, wordBytes, windowBytes = 56, 8, 24 // a map may be half empty
	return int64(mapBytes + len(id) + wordBytes*(t.each.cell+t.each.log) + windowBytes*t.each.window)
}

func (t *Table) at(row int) Series {
	each := t.each
	return Series{
		Cells: t.cells[row*each.cell:][:each.cell], Windows: t.windows[row*each.window:][:each.window], Logs: t.logs[row*each.log:][:each.log], Clocks: t.clocks,
	}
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
	for _, log := range s.Logs {
		size += log.size()
	}
	return size
}
