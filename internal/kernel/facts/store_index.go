package facts

import (
	"math/bits"
	"slices"
	"sync/atomic"
)

// A sharedIndex lists the rows of each key, the oldest first. It serves all snapshots, each of
// which passes over the rows that it lacks. Keys with one tag share a list.
//
// Reading is mostly waiting for memory. So a slot holds a lone row itself, and
// otherwise leads to a run of rows that lie side by side. Most absent keys get no further
// than the filter, which is small enough to stay in the cache.
type sharedIndex struct {
	directory
	columns uint64
	filter  atomic.Pointer[filter]
	runs    atomic.Pointer[[]uint32] // with room to spare
	filled  int                      // words of those
	stale   map[uint32]uint32        // by tag, how many rows of its run are removed
}

const lone = 1 << 31 // marks a row in a slot

// A run has a power of two of words, and moves when those are full. One that is half stale
// is made anew. It starts with a head of these words.
const (
	runLength = iota // in rows
	runSince         // it serves the snapshots that have removed so many rows,
	runOlder         // and this run serves the others
	runHead

	leastRun = 8 // words, by which runs are numbered
)

// A filter has a bit set for each tag, which other tags share.
type filter []uint32

func (f filter) bit(tag uint32) (*uint32, uint32) {
	return &f[uint64(tag)*uint64(len(f))>>32], 1 << (tag % 32)
}

func (f filter) add(tag uint32) {
	word, bit := f.bit(tag)
	atomic.StoreUint32(word, *word|bit)
}

func (f filter) lacks(tag uint32) bool {
	word, bit := f.bit(tag)
	return atomic.LoadUint32(word)&bit == 0
}

// roomy is the directory's, and gives the filter four bits for each slot.
func (x *sharedIndex) roomy() slots {
	table := x.directory.roomy()
	if old := x.filter.Load(); old == nil || 8*len(*old) < len(table) {
		larger := make(filter, len(table)/8)
		for _, slot := range table {
			if slot != 0 {
				larger.add(uint32(slot >> 32))
			}
		}
		x.filter.Store(&larger)
	}
	return table
}

func (r *rack) built() []*sharedIndex {
	if list := r.indexes.Load(); list != nil {
		return *list
	}
	return nil
}

func (r *rack) existing(columns uint64) *sharedIndex {
	for _, index := range r.built() {
		if index.columns == columns {
			return index
		}
	}
	return nil
}

// index returns one that the first reader to want it builds for all.
func (r *rack) index(columns uint64) *sharedIndex {
	if index := r.existing(columns); index != nil {
		return index
	}
	r.store.writing.Lock()
	defer r.store.writing.Unlock()
	return r.newest.lockedIndex(columns)
}

// lockedIndex is index for the holder of the lock, on the newest shelf.
func (h *shelf) lockedIndex(columns uint64) *sharedIndex {
	if index := h.existing(columns); index != nil {
		return index
	}
	index := &sharedIndex{columns: columns, filled: leastRun, stale: map[uint32]uint32{}}
	index.runs.Store(new([]uint32))
	index.roomy()
	for i := 0; i < h.count; i++ {
		if index.enter(h, i); !h.has(i) {
			index.stale[index.tagOf(h.row(i))]++
		}
	}
	list := append(slices.Clip(h.built()), index)
	h.indexes.Store(&list)
	return index
}

func (x *sharedIndex) tagOf(row []Cell) uint32 {
	var h uint64
	for columns := x.columns; columns != 0; columns &= columns - 1 {
		h = (h ^ h>>29 + uint64(row[bits.TrailingZeros64(columns)])) * 0x9E3779B97F4A7C15
	}
	return uint32(h >> 32)
}

func (x *sharedIndex) run(number uint32) []uint32 { return (*x.runs.Load())[int(number)*leastRun:] }

// newRun returns the number of one that has room for more rows than these.
func (x *sharedIndex) newRun(since, older uint32, rows ...uint32) uint32 {
	start, runs := x.filled, *x.runs.Load()
	if x.filled += max(leastRun, 1<<bits.Len(uint(runHead+len(rows)))); x.filled > len(runs) {
		longer := make([]uint32, x.filled+x.filled/2)
		copy(longer, runs)
		x.runs.Store(&longer)
		runs = longer
	}
	run := runs[start:]
	run[runLength], run[runSince], run[runOlder] = uint32(len(rows)), since, older
	copy(run[runHead:], rows)
	return uint32(start / leastRun)
}

func (x *sharedIndex) enter(h *shelf, row int) {
	table, tag := x.roomy(), x.tagOf(h.row(row))
	i, number := table.seek(tag, table.home(tag))
	switch {
	case number == 0:
		x.filter.Load().add(tag)
		x.used, number = x.used+1, lone|uint32(row)
	case number >= lone:
		number = x.newRun(0, 0, number-lone, uint32(row))
	default:
		run := x.run(number)
		end := runHead + run[runLength]
		if end >= leastRun && end&(end-1) == 0 {
			number = x.newRun(run[runSince], run[runOlder], run[runHead:end]...)
			run = x.run(number)
		}
		run[end] = uint32(row)
		atomic.AddUint32(&run[runLength], 1)
	}
	atomic.StoreUint64(&table[i], tagged(tag, number))
}

// leave notes that a row is removed, so that a key that often changes stays quick to read.
func (x *sharedIndex) leave(h *shelf, row int) {
	const tolerated = 8
	table, tag := *x.slots.Load(), x.tagOf(h.row(row))
	i, number := table.seek(tag, table.home(tag))
	if number >= lone {
		return
	}
	run := x.run(number)
	if x.stale[tag]++; 2*x.stale[tag] < run[runLength]+tolerated {
		return
	}
	delete(x.stale, tag)
	kept := slices.DeleteFunc(slices.Clone(run[runHead:][:run[runLength]]), func(row uint32) bool { return !h.has(int(row)) })
	atomic.StoreUint64(&table[i], tagged(tag, x.newRun(h.removed, number, kept...)))
}

// listed returns rows among which are all of a snapshot's that agree with a wanted one. A lone row is put in only.
func (x *sharedIndex) listed(h *shelf, wanted []Cell, only *[1]uint32) []uint32 {
	table, tag := *x.slots.Load(), x.tagOf(wanted)
	if x.filter.Load().lacks(tag) {
		return nil
	}
	_, number := table.seek(tag, table.home(tag))
	if number == 0 {
		return nil
	} else if number >= lone {
		only[0] = number - lone
		return only[:]
	}
	run := x.run(number) // the runs are no older than the slot
	for run[runSince] > h.removed {
		run = x.run(run[runOlder])
	}
	return run[runHead:][:atomic.LoadUint32(&run[runLength])]
}

// find adds to a list, while it is shorter than most, the snapshot's rows that agree with a wanted one. The newest come first.
func (x *sharedIndex) find(found []int, most int, h *shelf, wanted []Cell) []int {
	rows := x.listed(h, wanted, new([1]uint32))
	for i := len(rows) - 1; i >= 0 && len(found) < most; i-- {
		if row := int(rows[i]); h.has(row) && x.agree(h.row(row), wanted) {
			found = append(found, row)
		}
	}
	return found
}

func (x *sharedIndex) agree(row, wanted []Cell) bool {
	for columns := x.columns; columns != 0; columns &= columns - 1 {
		if column := bits.TrailingZeros64(columns); row[column] != wanted[column] {
			return false
		}
	}
	return true
}
