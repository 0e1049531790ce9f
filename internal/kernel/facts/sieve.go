package facts

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// A sieve finds the entries of an index whose numbers lie within limits. For each key it sorts
// them by the first of those columns, and packs them into a tree of bounding boxes. That is a
// binary search for one column, and an interval tree for the two ends of intervals.
type sieve struct {
	scan    int
	columns uint64
	places  []int // of those columns, in an entry
	keys    Tuples
	trees   []boxTree
	hits    []uint64 // an entry's place in its group, and then in its tree
	entries []Cell
	sink    float64 // keeps the compiler from dropping reads that only fill the cache
}

// A boxTree covers the first entries of a group, which may have grown since.
type boxTree struct {
	order   []uint32    // the entries' places in the group
	entries []Cell      // in that order, so that the hits lie side by side
	levels  [][]float64 // the least and the greatest number of each column, for each entry and then for each box
	debt    int         // entries that were read for want of a tree over them
}

// A box holds 8 others, or entries. A tree is built once as many readings of its entries could have paid for it.
const (
	boxSize  = 8
	treeCost = 8
)

// Within is Group, but may leave out the entries that have a number outside its limits. Those are a
// lowest and a highest for each of some columns, and NaN is none. The result is valid until the
// next call for the same scan.
func (x *Index) Within(scan int, columns uint64, limits []float64, key ...Cell) []Cell {
	db, size := x.of.db, 1+x.of.Arity()-len(key)
	if len(key) == 0 && x.of.partial {
		x.of.fetchAll()
	}
	patience := db.patience
	db.patience = math.MaxInt // only what is read counts
	group := x.Group(key...)
	if db.patience = patience; len(group) <= 2*boxSize*size {
		db.spend(len(group) / size)
		return group
	}
	s := x.sieve(scan, columns)
	g, isNew := s.keys.Intern(key)
	if isNew {
		s.trees = append(s.trees, boxTree{})
	}
	t := &s.trees[g]
	if t.debt += len(group)/size - len(t.order); t.debt > treeCost*len(group)/size {
		s.build(t, db, group, size)
	}
	if t.order == nil {
		db.spend(len(group) / size)
		return group
	}
	s.hits, s.entries = s.hits[:0], s.entries[:0]
	read := s.search(t, limits, len(t.levels)-1, 0)
	for _, hit := range s.hits { // the join would wait for each number in turn, and here they come from memory together
		s.sink += db.Number(t.entries[int(uint32(hit))*size+s.places[0]])
	}
	slices.Sort(s.hits) // as a scan would find them, so that sums round alike
	for _, hit := range s.hits {
		s.entries = append(s.entries, t.entries[int(uint32(hit))*size:][:size]...)
	}
	s.entries = append(s.entries, group[len(t.order)*size:]...)
	db.spend(read + len(s.entries)/size)
	return s.entries
}

func (x *Index) sieve(scan int, columns uint64) *sieve {
	for _, s := range x.sieves {
		if s.scan == scan && s.columns == columns {
			return s
		}
	}
	s := &sieve{scan: scan, columns: columns}
	s.keys.Reset(x.keys.width)
	for ; columns != 0; columns &= columns - 1 {
		s.places = append(s.places, 1+bits.OnesCount64((columns&-columns-1)&^x.columns))
	}
	x.sieves = append(x.sieves, s)
	return s
}

func (s *sieve) build(t *boxTree, db *Database, group []Cell, size int) {
	type ranked struct {
		first float64
		at    uint32
	}
	sorted, width := make([]ranked, len(group)/size), 2*len(s.places)
	for i := range sorted {
		sorted[i] = ranked{db.Number(group[i*size+s.places[0]]), uint32(i * size)}
	}
	slices.SortFunc(sorted, func(a, b ranked) int { return cmp.Compare(a.first, b.first) })
	*t = boxTree{order: make([]uint32, len(sorted)), entries: make([]Cell, 0, len(group))}
	level := make([]float64, 0, width*len(sorted))
	for i, entry := range sorted {
		t.order[i], t.entries = entry.at, append(t.entries, group[entry.at:][:size]...)
		for _, place := range s.places {
			x := db.Number(group[int(entry.at)+place])
			level = append(level, x, x)
		}
	}
	for t.levels = append(t.levels, level); len(level) > boxSize*width; t.levels = append(t.levels, level) {
		below := level
		level = nil
		for i := 0; i < len(below); i += width {
			if i%(boxSize*width) == 0 {
				level = append(level, below[i:i+width]...)
			}
			for j, box := 0, level[len(level)-width:]; j < width; j += 2 {
				box[j], box[j+1] = min(box[j], below[i+j]), max(box[j+1], below[i+j+1])
			}
		}
	}
}

// search notes the hits among the boxes of a level that one above holds, and returns how many it has opened.
func (s *sieve) search(t *boxTree, limits []float64, level, above int) (opened int) {
	boxes, width := t.levels[level], len(limits)
boxes:
	for i := above * boxSize; i < (above+1)*boxSize && i*width < len(boxes); i++ {
		for j, box := 0, boxes[i*width:]; j < width; j += 2 {
			if box[j+1] < limits[j] || box[j] > limits[j+1] {
				continue boxes
			}
		}
		if level == 0 {
			s.hits = append(s.hits, uint64(t.order[i])<<32|uint64(i))
		} else {
			opened += 1 + s.search(t, limits, level-1, i)
		}
	}
	return opened
}
