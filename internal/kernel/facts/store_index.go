package facts

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync/atomic"
)

// A directory is a hash table that one goroutine fills while others read. A slot
// has a tag in its upper half, and a number that is not 0 in its lower.
type directory struct {
	slots atomic.Pointer[[]uint64]
	used  int
}

func homeOf(tag uint32, slots []uint64) int { return int(uint64(tag) * uint64(len(slots)) >> 32) }

func after(i int, slots []uint64) int { return (i + 1) & (len(slots) - 1) }

// slotOf returns the first slot that has a tag or is empty, and what it holds.
func slotOf(tag uint32, slots []uint64, from int) (int, uint32) {
	for i := from; ; i = after(i, slots) {
		if slot := atomic.LoadUint64(&slots[i]); slot == 0 || uint32(slot>>32) == tag {
			return i, uint32(slot)
		}
	}
}

// roomy returns the slots, with room for one more. Readers may go on in the old ones.
func (d *directory) roomy() []uint64 {
	var old []uint64
	if current := d.slots.Load(); current != nil {
		old = *current
	}
	if 4*d.used < 3*len(old) {
		return old
	}
	slots := make([]uint64, max(8, 2*len(old)))
	for _, slot := range old {
		if slot != 0 {
			i := homeOf(uint32(slot>>32), slots)
			for slots[i] != 0 {
				i = after(i, slots)
			}
			slots[i] = slot
		}
	}
	d.slots.Store(&slots)
	return slots
}

// A lexicon interns a store's values in one text, which the collector need not scan.
// A cell is where its value starts: a varint that is 0 before the bits of a number,
// and otherwise 1 more than the length of the text that follows.
type lexicon struct {
	directory
	text strings.Builder
	seed maphash.Seed
}

func newLexicon() *lexicon {
	l := &lexicon{seed: maphash.MakeSeed()}
	l.text.WriteByte(0) // no value has cell 0
	l.roomy()
	return l
}

// valueAt returns what a store's cell stands for, and the next cell.
func valueAt(text string, at Cell) (Value, Cell) {
	var size Cell
	for shift, more := 0, true; more; shift, at = shift+7, at+1 {
		size, more = size|Cell(text[at]&0x7f)<<shift, text[at] >= 0x80
	}
	if size == 0 {
		return Value{Number: math.Float64frombits(binary.LittleEndian.Uint64([]byte(text[at : at+8]))), IsNumber: true}, at + 8
	}
	return Value{Text: text[at : at+size-1]}, at + size - 1
}

func (l *lexicon) tag(v Value) uint32 {
	if v.IsNumber {
		x := math.Float64bits(unsigned(v.Number))
		return uint32((x ^ x>>32) * 0x9E3779B97F4A7C15 >> 32)
	}
	return uint32(maphash.String(l.seed, v.Text))
}

// find returns the cell of a value within a snapshot's text, or 0.
func (l *lexicon) find(text string, v Value) Cell {
	_, cell := seek(*l.slots.Load(), l.tag(v), text, v)
	return cell
}

func seek(slots []uint64, tag uint32, text string, v Value) (int, Cell) {
	for i := homeOf(tag, slots); ; i = after(i, slots) {
		var cell Cell
		if i, cell = slotOf(tag, slots, i); cell == 0 {
			return i, 0
		} else if int(cell) < len(text) {
			if held, _ := valueAt(text, cell); held == v {
				return i, cell
			}
		}
	}
}

func (l *lexicon) intern(v Value) Cell {
	slots, tag := l.roomy(), l.tag(v)
	i, cell := seek(slots, tag, l.text.String(), v)
	if cell != 0 {
		return cell
	}
	var head [binary.MaxVarintLen64]byte
	if cell = Cell(l.text.Len()); v.IsNumber {
		l.text.Write(binary.LittleEndian.AppendUint64(head[:1], math.Float64bits(unsigned(v.Number))))
	} else {
		l.text.Write(binary.AppendUvarint(head[:0], uint64(len(v.Text)+1)))
		l.text.WriteString(v.Text)
	}
	if uint64(l.text.Len()) > math.MaxUint32 {
		panic("a store holds at most 4 GiB of distinct texts")
	}
	atomic.StoreUint64(&slots[i], uint64(tag)<<32|uint64(cell))
	l.used++
	return cell
}

// A sharedIndex has a chain of rows for each key, the newest first. It serves all
// snapshots, each of which passes over the rows that it lacks. Keys with one tag share a chain.
type sharedIndex struct {
	directory
	columns uint64
	links   atomic.Pointer[[]link] // with room to spare
	linked  uint32                 // how many are in use
	stale   map[uint32]uint32      // by tag, how many rows of its chain are removed
}

// A link has a row and the length of the chain from there. A chain that is half stale is
// made anew, below two links that branch: the first has the count of removed rows
// from which the new chain holds, and the second leads to the old one.
type link struct{ row, rest, size uint32 }

const branches = 1 << 31 // in a link's row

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
	index, links := &sharedIndex{columns: columns, linked: 1, stale: map[uint32]uint32{}}, make([]link, h.count+h.count/8+2)
	index.links.Store(&links)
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

func (x *sharedIndex) link(l link) uint32 {
	links := *x.links.Load()
	if int(x.linked) == len(links) {
		longer := make([]link, len(links)+len(links)/2)
		copy(longer, links)
		x.links.Store(&longer)
		links = longer
	}
	links[x.linked] = l
	x.linked++
	return x.linked - 1
}

func (x *sharedIndex) size(head uint32) uint32 { return (*x.links.Load())[head].size }

func (x *sharedIndex) enter(h *shelf, row int) {
	slots, tag := x.roomy(), x.tagOf(h.row(row))
	i, head := slotOf(tag, slots, homeOf(tag, slots))
	if head == 0 {
		x.used++
	}
	atomic.StoreUint64(&slots[i], uint64(tag)<<32|uint64(x.link(link{uint32(row), head, x.size(head) + 1})))
}

// leave notes that a row is removed, so that a key that often changes stays quick to read.
func (x *sharedIndex) leave(h *shelf, row int) {
	const tolerated = 8
	slots, tag := *x.slots.Load(), x.tagOf(h.row(row))
	i, head := slotOf(tag, slots, homeOf(tag, slots))
	if x.stale[tag]++; 2*x.stale[tag] < x.size(head)+tolerated {
		return
	}
	delete(x.stale, tag)
	var kept []uint32
	for at := (cursor{links: *x.links.Load(), at: head}); at.next(h); {
		kept = append(kept, uint32(at.row))
	}
	var fresh uint32
	for n := 1; n <= len(kept); n++ {
		fresh = x.link(link{kept[len(kept)-n], fresh, uint32(n)})
	}
	x.link(link{rest: head})
	atomic.StoreUint64(&slots[i], uint64(tag)<<32|uint64(x.link(link{branches | h.removed, fresh, uint32(len(kept))})))
}

// A cursor goes through the rows that agree with a wanted one in some columns.
type cursor struct {
	links   []link
	at      uint32
	columns uint64
	wanted  []Cell
	row     int
}

func (x *sharedIndex) first(wanted []Cell) cursor {
	slots, tag := *x.slots.Load(), x.tagOf(wanted)
	_, head := slotOf(tag, slots, homeOf(tag, slots))
	return cursor{links: *x.links.Load(), at: head, columns: x.columns, wanted: wanted} // the links are no older than the head
}

// next moves to another row of a snapshot's shelf, if there is one.
func (c *cursor) next(h *shelf) bool {
	for c.at != 0 {
		l := &c.links[c.at]
		if l.row >= branches && l.row-branches > h.removed {
			c.at = c.links[c.at-1].rest
			continue
		}
		if c.at, c.row = l.rest, int(l.row); l.row < branches && h.has(c.row) && c.agrees(h.row(c.row)) {
			return true
		}
	}
	return false
}

func (c *cursor) agrees(row []Cell) bool {
	for columns := c.columns; columns != 0; columns &= columns - 1 {
		if column := bits.TrailingZeros64(columns); row[column] != c.wanted[column] {
			return false
		}
	}
	return true
}
