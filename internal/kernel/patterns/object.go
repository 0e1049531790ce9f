package patterns

import (
	"math/bits"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
)

// wordSize bounds the nodes of a small object, whose sets of nodes are words.
const wordSize = 64

// Object is a set of facts, indexed for one network. Its zero value is ready for
// Load, or for Reset, Add and Finish. It takes memory in proportion to its facts.
type Object struct {
	Cells    []facts.Cell // by node
	Elements int          // its nodes that are texts
	Facts    int

	network        *Network
	nodeOf         []Node // by cell
	isElement      []bool // by node
	tables, denied []table
	constants      []Node

	// In a small object, a word for each unary relation, and for each binary one
	// and each node, the nodes that it leads to and those that lead to it.
	words []uint64
	small bool
	wide  wideSets // in place of those, in a larger object that is dense

	properties []uint64 // by node, a bit for each unary relation, by its index modulo 64
	print      fingerprint
	printer    printer
	web        web
}

// Reset empties the object.
func (o *Object) Reset(n *Network) {
	for _, cell := range o.Cells {
		o.nodeOf[cell] = 0
	}
	if o.network != n {
		*o = Object{network: n, nodeOf: make([]Node, 1), tables: make([]table, len(n.Relations)), denied: make([]table, len(n.Relations))}
	}
	o.Cells, o.isElement = append(o.Cells[:0], 0), append(o.isElement[:0], false)
	o.Elements, o.Facts, o.web.built = 0, 0, false
	for i := range n.Relations {
		o.tables[i].reset(n.Relations[i].Arity)
		o.denied[i].reset(n.Relations[i].Arity)
	}
}

func (o *Object) find(cell facts.Cell) Node {
	if int(cell) < len(o.nodeOf) {
		return o.nodeOf[cell]
	}
	return 0
}

func (o *Object) newNode(cell facts.Cell, isElement bool) Node {
	if lacking := int(cell) + 1 - len(o.nodeOf); lacking > 0 {
		o.nodeOf = append(o.nodeOf, make([]Node, lacking)...)
	}
	if isElement {
		o.Elements++
	}
	node := Node(len(o.Cells))
	o.nodeOf[cell], o.Cells, o.isElement = node, append(o.Cells, cell), append(o.isElement, isElement)
	return node
}

// Add adds a row that is new. A symmetric relation needs each pair both ways round.
func (o *Object) Add(relation int, row []facts.Cell) {
	r, t := &o.network.Relations[relation], &o.tables[relation]
	for column, cell := range row {
		node := o.find(cell)
		if node == 0 {
			node = o.newNode(cell, r.holdsElements(column))
		}
		t.rows = append(t.rows, node)
	}
	if t.count++; !r.Symmetric || row[0] <= row[1] {
		t.facts++
	}
}

// Finish follows the last Add. The frame has the names that stand for constants.
func (o *Object) Finish(frame []float64) {
	n := o.network
	for i := range o.tables {
		if !n.Relations[i].Auxiliary {
			o.Facts += o.tables[i].facts
		}
	}
	if o.small = len(o.Cells) <= wordSize; o.small {
		o.fillWords()
	}
	o.fillSets()
	o.takePrint(false)
	o.placeConstants(frame)
}

// placeConstants finds the constants' nodes. Fragments can be contradicted by
// what is said of a constant that is in no fact, so there each gets a node.
func (o *Object) placeConstants(frame []float64) {
	o.constants = o.constants[:0]
	for _, constant := range o.network.Constants {
		cell := constant.In(frame)
		node := o.find(cell)
		if node == 0 && cell != 0 && o.network.Mode.IsFuzzy() {
			node = o.newNode(cell, false)
			o.properties = append(o.properties, 0)
			o.small, o.wide.width, o.web.built = o.small && node < wordSize, 0, false
		}
		o.constants = append(o.constants, node)
	}
}

// In returns the constant's cell, or 0 if it is a name without a value.
func (c Constant) In(frame []float64) facts.Cell {
	if c.Cell == 0 && frame[c.Slot] > 0 {
		return facts.Cell(frame[c.Slot])
	}
	return c.Cell
}

func (o *Object) fillWords() {
	o.words = zeroed(o.words, o.network.words)
	for i := range o.tables {
		rows, start := o.tables[i].rows, o.network.starts[i]
		switch o.tables[i].arity {
		case 1:
			for _, a := range rows {
				o.words[start.from] |= 1 << a
			}
		case 2:
			for ; len(rows) > 0; rows = rows[2:] {
				a, b := rows[0], rows[1]
				o.words[start.from+a] |= 1 << b
				o.words[start.to+b] |= 1 << a
			}
		}
	}
}

// Load makes the object of a database's facts of degree above 0.5.
func (o *Object) Load(n *Network, db *facts.Database, frame []float64) {
	o.Reset(n)
	for i := range n.Relations {
		r := &db.Relations[n.Relations[i].Source]
		for j := 0; j < r.Len(); j++ {
			if facts.Holds(r.Degree(j)) {
				o.Add(i, r.Row(j))
			}
		}
	}
	o.Finish(frame)
}

// deny takes the facts that the record gives as false.
func (o *Object) deny(db *facts.Database) {
	for i := range o.denied {
		t := &o.denied[i]
		t.reset(t.arity)
		for _, row := range db.Relations[o.network.Relations[i].Stored].Denied {
			for _, cell := range row {
				t.rows = append(t.rows, o.find(cell))
			}
			if t.count++; o.network.Relations[i].Symmetric {
				t.rows, t.count = append(t.rows, o.find(row[1]), o.find(row[0])), t.count+1
			}
		}
	}
}

func (o *Object) has(relation int32, row []Node) bool {
	switch {
	case len(row) == 1 && len(o.tables) <= wordSize:
		return o.properties[row[0]]>>relation&1 != 0
	case o.small && len(row) == 2:
		return o.words[o.network.starts[relation].from+row[0]]>>row[1]&1 != 0
	case o.wide.width > 0 && len(row) == 2:
		return o.wide.word(o.network.starts[relation].from, row[0], row[1]/wordSize)>>(row[1]%wordSize)&1 != 0
	}
	return o.tables[relation].has(row)
}

// AddFact is Add, both ways round if the relation is symmetric.
func (o *Object) AddFact(relation int, row []facts.Cell) {
	if o.Add(relation, row); o.network.Relations[relation].Symmetric && row[0] != row[1] {
		o.Add(relation, []facts.Cell{row[1], row[0]})
	}
}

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
