// Package prove decides what a model does for all records, by interval branch and bound.
//
// A [Graph] is one or more plans as a list of nodes, over dimensions: the inputs, the
// previous values, and whatever the prover cannot see into, which stands free. Equal nodes are
// shared. A [Box] gives each dimension an interval, and every node then has a bound that
// holds all that the interpreter can compute there.
//
// There is one search. [Graph.Search] takes a [Question]: can this node exceed a limit, where
// those conditions hold? It splits boxes until the bounds say no, or a point in one replays.
// A bound may be too wide and never too narrow, so only a replay can say yes.
//
//	graph, lower, infer, table, text  a plan as nodes: see [Graph.Lower]
//	bound, degree, shape  their bounds and slopes; those of operations are in package op
//	mean, centroid        those of the defuzzifiers
//	search, split, tape   the search
//	witness, replay       from a point to records, and through the interpreter
//	promise, report       a promise as questions, and its verdict in words
//	imported              the used models whose promises depend on their user
//	survey, suspect, rows the questions of fzr check, within a fixed amount of work
package prove

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/interval"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

type span = interval.Interval

// Node is a number that a graph computes. It reads only nodes before it.
type Node int32

type node struct {
	form form
	args []Node
	free bool // it rests on a free dimension
}

// Graph is the arithmetic of one or more plans. It is for one goroutine.
type Graph struct {
	Dims []*Dim
	// Cutting makes a dimension of each variable that merges inputs, such as a ratio, and
	// of the order of two numbers that are compared.
	Cutting bool
	// Reach limits each number that has no range. Without it, that may be any finite one.
	Reach float64

	nodes       []node
	shared      map[nodeKey]Node
	named       map[string]*Dim
	curves      map[string]*curve
	centroids   map[string]*centroid
	texts       []string
	textNumbers map[string]int
}

type nodeKey struct {
	form form
	args string
}

// Dim is a dimension: a number that the search chooses.
type Dim struct {
	Name  string
	Kind  DimKind
	Range span
	Whole bool
	Time  bool // it is an input that holds a time
	Node  Node

	index int
	fixed bool   // it is never split
	marks []mark // where to split it, in order
}

// DimKind is what a dimension stands for.
type DimKind uint8

// The kinds.
const (
	Input    DimKind = iota
	Previous         // a value from the record before
	Free             // what the prover cannot see into
	Cut              // a value that other dimensions decide
)

// A mark is the last number before a corner or, if it is sharp, a jump.
type mark struct {
	at    float64
	sharp bool
}

// Box has an interval for each dimension.
type Box []span

// Point has a value for each dimension.
type Point []float64

func (p Point) box() Box {
	box := make(Box, len(p))
	for i, x := range p {
		box[i] = interval.Point(x)
	}
	return box
}

// NewGraph returns an empty graph.
func NewGraph() *Graph {
	return &Graph{
		Reach: math.MaxFloat64, shared: map[nodeKey]Node{}, named: map[string]*Dim{},
		curves: map[string]*curve{}, centroids: map[string]*centroid{}, textNumbers: map[string]int{},
	}
}

// Domain is the box of all the ranges.
func (g *Graph) Domain() (box Box) {
	for _, d := range g.Dims {
		box = append(box, d.Range)
	}
	return box
}

// Index is the dimension's place in a Box and in a Point.
func (d *Dim) Index() int { return d.index }

// Dim returns the dimension of that name, with a range that is at least the given one.
// So two plans share their inputs. One without a name is always new. What follows a NUL in a name only tells it from others.
func (g *Graph) Dim(name string, kind DimKind, values span, whole bool, args ...Node) *Dim {
	if kind != Cut && g.Reach < math.MaxFloat64 {
		if values.Lo <= -math.MaxFloat64 {
			values.Lo = min(-g.Reach, values.Hi)
		}
		if values.Hi >= math.MaxFloat64 {
			values.Hi = max(g.Reach, values.Lo)
		}
	}
	if d := g.named[name]; d != nil {
		d.Range, d.Whole = d.Range.Hull(values), d.Whole && whole
		return d
	}
	d := &Dim{Name: name, Kind: kind, Range: values, Whole: whole, index: len(g.Dims)}
	d.Node, g.Dims = g.add(d, args...), append(g.Dims, d)
	if name != "" {
		g.named[name] = d
	}
	return d
}

func (g *Graph) add(f form, args ...Node) Node {
	spelled := make([]byte, 0, 4*len(args))
	for _, arg := range args {
		spelled = binary.LittleEndian.AppendUint32(spelled, uint32(arg))
	}
	key := nodeKey{f, string(spelled)}
	n, known := g.shared[key]
	if !known {
		n = Node(len(g.nodes))
		d, _ := f.(*Dim)
		free := d != nil && d.Kind == Free || slices.ContainsFunc(args, func(arg Node) bool { return g.nodes[arg].free })
		g.nodes, g.shared[key] = append(g.nodes, node{f, args, free}), n
	}
	return n
}

// Const returns the node of a number.
func (g *Graph) Const(x float64) Node { return g.add(constant(math.Float64bits(x))) }

func (g *Graph) constant(n Node) (x float64, is bool) {
	c, is := g.nodes[n].form.(constant)
	return math.Float64frombits(uint64(c)), is
}

// Apply returns the node of an operation.
func (g *Graph) Apply(o op.Op, args ...Node) Node {
	if op.Equal <= o && o <= op.AtLeast {
		return g.compare(o, args[0], args[1])
	}
	if o == op.Min || o == op.Max {
		return g.fold(o, args...)
	}
	if o == op.When || o == op.Decisive {
		g.mark(args[0], mark{0.5 + value.Tie, true})
	}
	if x, is := g.constant(args[0]); is && o == op.When {
		if picked := o.Form().Picks(interval.Point(x), span{}, span{}); picked > 0 {
			return args[picked]
		}
	}
	return g.add(call(o), args...)
}

// When returns the node of yes where a condition holds, and otherwise of no.
func (g *Graph) When(condition, yes, no Node) Node { return g.Apply(op.When, condition, yes, no) }

// needing is x where another node has a value, and has none elsewhere.
func (g *Graph) needing(needed, x Node) Node {
	return g.When(g.Apply(op.Missing, needed), g.Const(math.NaN()), x)
}

var mirrored = map[op.Op]op.Op{
	op.Equal: op.Equal, op.Unequal: op.Unequal, op.Less: op.Greater, op.AtMost: op.AtLeast, op.Greater: op.Less, op.AtLeast: op.AtMost,
}

func (g *Graph) compare(o op.Op, x, y Node) Node {
	_, xFixed := g.constant(x)
	limit, yFixed := g.constant(y)
	if xFixed && !yFixed || !xFixed && !yFixed && x > y {
		return g.compare(mirrored[o], y, x)
	}
	if yFixed && !math.IsNaN(limit) && (o == op.Equal || o == op.Unequal) {
		// An interval of elements would hold those between, so each choice is compared by itself.
		switch of := g.nodes[x]; of.form {
		case call(op.When):
			return g.When(of.args[0], g.compare(o, of.args[1], y), g.compare(o, of.args[2], y))
		case call(op.Otherwise):
			return g.Apply(op.Otherwise, g.compare(o, of.args[0], y), g.compare(o, of.args[1], y))
		case strongest{}:
			if o == op.Unequal {
				return g.Apply(op.Not, g.compare(op.Equal, x, y))
			}
			return g.add(wins(limit), of.args...)
		}
	}
	if yFixed && o != op.Less && o != op.AtLeast {
		g.mark(x, mark{limit, true})
	}
	if yFixed && o != op.AtMost && o != op.Greater {
		g.mark(x, mark{before(limit), true})
	}
	return g.add(call(o), x, y)
}

func before(x float64) float64 { return math.Nextafter(x, math.Inf(-1)) }
func after(x float64) float64  { return math.Nextafter(x, math.Inf(1)) }

// dimOf returns the dimension that a node mostly equals, or nil.
func (g *Graph) dimOf(n Node) *Dim {
	switch of := g.nodes[n]; of.form {
	case call(op.Clamp), call(op.Otherwise):
		return g.dimOf(of.args[0])
	case call(op.When):
		if x, is := g.constant(of.args[1]); is && math.IsNaN(x) {
			return g.dimOf(of.args[2])
		}
	}
	d, _ := g.nodes[n].form.(*Dim)
	return d
}

func (g *Graph) mark(n Node, marks ...mark) {
	d := g.dimOf(n)
	for _, m := range marks {
		if d == nil || math.IsNaN(m.at) {
			continue
		}
		if i, found := d.findMark(m.at); found {
			d.marks[i].sharp = d.marks[i].sharp || m.sharp
		} else {
			d.marks = slices.Insert(d.marks, i, m)
		}
	}
}

// cone lists in order the nodes that some need. It looks behind a cut only if asked to.
func (g *Graph) cone(behindCuts bool, roots ...Node) (list []Node) {
	needed := make([]bool, len(g.nodes))
	for _, root := range roots {
		needed[root] = true
	}
	for n, of := range slices.Backward(g.nodes) {
		if !needed[n] {
			continue
		}
		list = append(list, Node(n))
		if _, isDim := of.form.(*Dim); behindCuts || !isDim {
			for _, arg := range of.args {
				needed[arg] = true
			}
		}
	}
	slices.Reverse(list)
	return list
}

// DimsOf lists the dimensions that some nodes depend on.
func (g *Graph) DimsOf(roots ...Node) []*Dim { return g.dimsIn(g.cone(true, roots...)) }

func (g *Graph) dimsIn(nodes []Node) (list []*Dim) {
	for _, n := range nodes {
		if d, ok := g.nodes[n].form.(*Dim); ok {
			list = append(list, d)
		}
	}
	return list
}

// Bounds returns what some nodes can be in a box.
func (g *Graph) Bounds(box Box, nodes ...Node) (list []interval.Interval) {
	e := g.evaluator(nodes...)
	e.run(box)
	for _, n := range nodes {
		list = append(list, e.values[n].span)
	}
	return list
}

// rangeOf is a variable's declared range, with NaN if it is optional.
func rangeOf(v *plan.Variable) span {
	if v.Time != nil {
		return interval.Of(max(v.Low, clock.Earliest+1), min(v.High, clock.Latest)).OrNaN(v.Optional)
	}
	return interval.Of(v.Low, v.High).Meet(interval.Finite).OrNaN(v.Optional)
}

// Slope bounds a node's slope along a dimension, between any two points of a box that
// differ only there. Rounding and the defuzzifiers may move the difference by the noise.
func (g *Graph) Slope(box Box, n Node, along *Dim) (slope interval.Interval, noise float64) {
	e := g.evaluator(n)
	e.run(box)
	return e.slopeOf(n, along), e.errorOf(n, allErrors)
}
