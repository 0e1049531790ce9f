package facts

import (
	"math/bits"
	"slices"
)

// pairs is a set of rows of two cells, as a small set for each first cell. A join
// tends to stay with one first cell for a while, so that set stays in the cache.
type pairs struct {
	firsts  Tuples
	seconds []cellSet
	members []Cell // scratch
}

// A cellSet is a bitmap where its cells lie close, and otherwise a hash table.
// A set of one has no words.
type cellSet struct {
	words []uint32
	count uint32
	first Cell // of the bitmap or the set of one, or else isTable
}

const isTable = ^Cell(0)

func (p *pairs) reset() {
	p.firsts.Reset(1)
	p.seconds = p.seconds[:0]
}

func (p *pairs) has(a, b Cell) bool {
	i := p.firsts.findCell(a)
	if i < 0 {
		return false
	}
	s := &p.seconds[i]
	if s.first == isTable {
		return *s.slot(b) != 0
	}
	word := int((b - s.first) / 32)
	if word < len(s.words) {
		return s.words[word]>>(b%32)&1 != 0
	}
	return s.isOnly(b)
}

func (s *cellSet) isOnly(c Cell) bool {
	return len(s.words) == 0 && s.first == c
}

// add reports whether the pair is new.
func (p *pairs) add(a, b Cell) bool {
	i := p.firsts.findCell(a)
	if i < 0 {
		p.open(a, b)
		return true
	}
	s := &p.seconds[i]
	if s.first == isTable {
		slot := s.slot(b)
		if *slot != 0 {
			return false
		}
		if 4*int(s.count) < 3*len(s.words) {
			*slot = b
			s.count++
			return true
		}
	} else if word, bit := int((b-s.first)/32), uint32(1)<<(b%32); word < len(s.words) {
		if s.words[word]&bit != 0 {
			return false
		}
		s.words[word] |= bit
		s.count++
		return true
	} else if s.isOnly(b) {
		return false
	}
	p.rebuild(s, b)
	return true
}

// open starts the set of a new first cell, in the space of an earlier record's.
func (p *pairs) open(a, b Cell) {
	i, _ := p.firsts.Intern([]Cell{a})
	p.seconds = lengthen(p.seconds)
	p.seconds[i] = cellSet{words: p.seconds[i].words[:0], count: 1, first: b}
}

// lengthen adds an item to a list, and keeps whatever stood there before.
func lengthen[T any](list []T) []T {
	return roomy(list)[:len(list)+1]
}

// roomy doubles a full list. Past a small size append adds only a quarter, and so
// copies each item five times.
func roomy[T any](list []T) []T {
	if len(list) == cap(list) {
		return slices.Grow(list, len(list)+1)
	}
	return list
}

func (s *cellSet) slot(c Cell) *Cell {
	i := int(uint64(c*0x9E3779B1) * uint64(len(s.words)) >> 32)
	for s.words[i] != 0 && s.words[i] != c {
		i = (i + 1) & (len(s.words) - 1)
	}
	return &s.words[i]
}

// rebuild adds a cell that does not fit, and picks the set's form anew.
func (p *pairs) rebuild(s *cellSet, extra Cell) {
	p.members = s.appendTo(append(p.members[:0], extra))
	low, high := extra, extra
	for _, c := range p.members {
		low, high = min(low, c), max(high, c)
	}
	margin := (high-low)/4 + 32
	first := (low - min(low, margin)) &^ 31
	bitmap, table := int((high+margin-first)/32)+1, 1<<bits.Len(uint(len(p.members))*4/3)
	const ample = 32 // words, which spare a small set its growing where an earlier record's has left them
	if cap(s.words) >= ample {
		table = max(table, ample)
	}
	size := table
	if s.first = isTable; bitmap <= table {
		size, s.first = bitmap, first
	}
	s.words, s.count = append(s.words[:0], make([]uint32, size)...), s.count+1
	for _, c := range p.members {
		if s.first == isTable {
			*s.slot(c) = c
		} else {
			s.words[(c-first)/32] |= 1 << (c % 32)
		}
	}
}

func (s *cellSet) appendTo(list []Cell) []Cell {
	if len(s.words) == 0 {
		return append(list, s.first)
	}
	for i, word := range s.words {
		if s.first == isTable && word != 0 {
			list = append(list, word)
		}
		for ; s.first != isTable && word != 0; word &= word - 1 {
			list = append(list, s.first+Cell(32*i+bits.TrailingZeros32(word)))
		}
	}
	return list
}
