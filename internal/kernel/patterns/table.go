package patterns

import (
	"math/bits"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
)

// Node is a text or a number of an object. Node 0 is in no fact.
type Node = uint32

// A table is an object's rows of one relation, a symmetric one's both ways round.
type table struct {
	arity, count int
	rows         []Node
	facts        int // a symmetric pair counts once
	indexes      []*index
}

// An index groups rows by their known columns. It is built when first needed.
type index struct {
	known  uint64
	built  bool
	keys   facts.Tuples
	starts []int32 // of each key's rows
	rows   []Node
}

func (t *table) reset(arity int) {
	t.arity, t.count, t.facts, t.rows = arity, 0, 0, t.rows[:0]
	for _, x := range t.indexes {
		x.built = false
	}
}

func (t *table) row(i int) []Node { return t.rows[i*t.arity:][:t.arity] }

func (t *table) has(row []Node) bool {
	if t.count == 0 || t.arity == 0 {
		return t.count > 0
	}
	return t.indexOn(^uint64(0)>>(64-t.arity)).keys.Find(row) >= 0
}

// group returns the rows that have a key in the known columns, end to end.
func (t *table) group(known uint64, key []Node) []Node {
	if known == 0 || t.count == 0 {
		return t.rows
	}
	x := t.indexOn(known)
	g := x.keys.Find(key)
	if g < 0 {
		return nil
	}
	return x.rows[x.starts[g]:x.starts[g+1]]
}

func (t *table) indexOn(known uint64) *index {
	for _, x := range t.indexes {
		if x.known == known {
			if !x.built {
				x.build(t)
			}
			return x
		}
	}
	t.indexes = append(t.indexes, &index{known: known})
	return t.indexOn(known)
}

// build is a counting sort, which keeps the order of the rows within a group.
func (x *index) build(t *table) {
	x.built = true
	width := bits.OnesCount64(x.known)
	x.keys.Reset(width)
	if width == t.arity { // only has asks for it
		for i := 0; i < t.count; i++ {
			x.keys.Intern(t.row(i))
		}
		return
	}
	var space [facts.MaxArity]Node
	group := func(i int) int {
		key := space[:0]
		for rest := x.known; rest != 0; rest &= rest - 1 {
			key = append(key, t.row(i)[bits.TrailingZeros64(rest)])
		}
		g, _ := x.keys.Intern(key)
		return g
	}
	x.starts, x.rows = zeroed(x.starts, t.count+2), zeroed(x.rows, len(t.rows))
	for i := 0; i < t.count; i++ {
		x.starts[group(i)+2] += int32(t.arity)
	}
	accumulate(x.starts[:x.keys.Len()+2])
	for i := 0; i < t.count; i++ {
		next := &x.starts[group(i)+1]
		*next += int32(copy(x.rows[*next:], t.row(i)))
	}
}

func accumulate(counts []int32) {
	for i := 1; i < len(counts); i++ {
		counts[i] += counts[i-1]
	}
}

// zeroed returns n zero values, in the space of a list if that is large enough.
func zeroed[T any](list []T, n int) []T {
	if cap(list) < n {
		return make([]T, n)
	}
	list = list[:n]
	clear(list)
	return list
}
