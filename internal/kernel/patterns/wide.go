package patterns

import (
	"math/bits"
	"slices"
)

// wideSets are a small object's words for a larger one: each is a row of several.
type wideSets struct {
	width  Node   // words in a set; 0 if the object has no sets
	starts []Node // by the first of a relation's words in a small object, its first set
	words  []uint64
}

func (s *wideSets) word(first, anchor, i Node) uint64 {
	return s.words[(s.starts[first]+anchor)*s.width+i]
}

func (s *wideSets) add(first, anchor, node Node) {
	s.words[(s.starts[first]+anchor)*s.width+node/wordSize] |= 1 << (node % wordSize)
}

// fillSets gives sets to an object that is not small, if they take little more room than its rows.
func (o *Object) fillSets() {
	const wordsPerRow, spare = 4, 4096
	s, n := &o.wide, o.network
	if s.width = 0; o.small {
		return
	}
	// Relations without facts share the first sets, which stay empty.
	nodes, width, rows := len(o.Cells), (len(o.Cells)+wordSize-1)/wordSize, 0
	sets := nodes
	s.starts = zeroed(s.starts, n.words)
	place := func(first Node, count int) { s.starts[first], sets = Node(sets), sets+count }
	for i := range o.tables {
		switch t, start := &o.tables[i], n.starts[i]; {
		case t.count == 0:
		case t.arity == 1:
			place(start.from, 1)
		case t.arity == 2:
			if place(start.from, nodes); start.to != start.from {
				place(start.to, nodes)
			}
			rows += t.count
		}
	}
	if int64(sets)*int64(width) > wordsPerRow*int64(rows)+spare {
		return
	}
	s.width, s.words = Node(width), zeroed(s.words, sets*width)
	for i := range o.tables {
		t, start := &o.tables[i], n.starts[i]
		for j := 0; j < t.count; j++ {
			if row := t.row(j); t.arity == 1 {
				s.add(start.from, 0, row[0])
			} else if t.arity == 2 {
				s.add(start.from, row[0], row[1])
				s.add(start.to, row[1], row[0])
			}
		}
	}
}

// sweep is Sift for an object with wide sets, which it meets a word at a time.
func (m *Matcher) sweep(branch int32) {
	f, sets, first := &m.forks[branch], &m.object.wide, Node(0)
	masks := f.Masks[:len(f.Masks)-len(f.Orders)]
	if f.Orders != nil && m.ordered {
		first = m.At[f.Orders[0].Low] + 1
	}
	m.left -= int64(sets.width / itemsPerNode)
	for i, set := first/wordSize, ^uint64(0)<<(first%wordSize); i < sets.width; i, set = i+1, ^uint64(0) {
		for _, mask := range masks {
			if set &= sets.word(mask.Word, m.At[mask.Anchor], i) ^ mask.Flip; set == 0 {
				break
			}
		}
		for m.Charge(set); set != 0 && m.Live[branch] != 0; set &= set - 1 {
			m.At[f.Depth] = i*wordSize + Node(bits.TrailingZeros64(set))
			if slices.Contains(m.At[:f.Depth], m.At[f.Depth]) || !m.holdAll(f.Rest, nil) {
				continue
			}
			m.Arrive(branch)
			m.Descend(branch, 0)
		}
	}
}
