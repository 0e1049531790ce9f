// Package state holds what a model remembers from one record to the next, and stores it.
//
// A Format lists the model's entries by name. Each id has a Series with a value for each
// entry, and a Table holds the series of many ids. An entry may also have bytes that all
// ids share, such as what a block has learned.
//
// A new kind of entry needs no new version of the file, which names each entry's Kind and
// gives the length of each value. It needs a field in Series and in Table, and a case in
// Format.parts, appendValue and valueReader. An id that holds nothing is not stored, and one
// whose windows of time have lapsed is freed: see Clock.
package state

import (
	"math"
	"sync/atomic"
)

// Series is what a model remembers of one id, in the order of its entries.
type Series struct {
	Cells   []Cell
	Windows []Window
	Logs    []*Log
	Clocks  []Clock // one for each log, shared by all ids
	Peeked  bool    // a record may read it, and must leave it as it is
}

func (s *Series) isEmpty() bool {
	for _, cell := range s.Cells {
		if cell != 0 {
			return false
		}
	}
	for _, window := range s.Windows {
		if len(window) > 0 {
			return false
		}
	}
	for _, log := range s.Logs {
		if log != nil {
			return false
		}
	}
	return true
}

// Take makes the series hold what another does. They then share their logs.
func (s *Series) Take(other *Series) {
	copy(s.Cells, other.Cells)
	copy(s.Windows, other.Windows)
	copy(s.Logs, other.Logs)
	copy(s.Clocks, other.Clocks)
}

// Cell holds a number. It has the bits that differ from NaN's, so its zero value holds nothing.
type Cell uint64

const nanBits = 0x7FF8000000000001

// Recall returns the number, or NaN before the first.
func (c Cell) Recall() float64 { return math.Float64frombits(uint64(c) ^ nanBits) }

// Keep replaces the number, unless x is NaN.
func (c *Cell) Keep(x float64) {
	if !math.IsNaN(x) {
		*c = Cell(math.Float64bits(x) ^ nanBits)
	}
}

// Window holds the latest readings, oldest first, and takes memory only for those given.
// No cell of its array is written twice, so a copy of a window is a window of its own.
type Window []Cell

// Recall fills the end of latest with the readings, and the rest with NaN.
func (w Window) Recall(latest []float64) {
	lacking := len(latest) - len(w)
	for i := range latest[:lacking] {
		latest[i] = math.NaN()
	}
	for i, cell := range w {
		latest[lacking+i] = cell.Recall()
	}
}

// Keep adds a reading to at most length of them. NaN repeats the one before.
func (w *Window) Keep(x float64, length int) {
	held := *w
	var cell Cell
	if len(held) > 0 {
		cell = held[len(held)-1]
	}
	if cell.Keep(x); cell == 0 {
		return
	}
	if len(held) == length {
		held = held[1:]
	}
	n := len(held)
	if n < cap(held) && atomic.CompareAndSwapUint64((*uint64)(&held[:n+1][n]), 0, uint64(cell)) {
		*w = held[:n+1]
		return
	}
	*w = append(append(make(Window, 0, n+n/2+4), held...), cell)
}
