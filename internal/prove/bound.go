package prove

import (
	"math"

	"github.com/fzr-lang/fzr/internal/plan/interval"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// A form is a kind of node. It is comparable, so that equal nodes can be shared.
type form interface {
	// bound holds every value that the interpreter can compute from the arguments' values.
	bound(e *evaluator, args []Node) bounded
	// slope bounds the node's slope from those of its arguments. It is asked only of a node that
	// varies and cannot be NaN. It adds the node's own error, as far as the evaluator asks for that.
	slope(e *evaluator, n Node, args []Node) span
}

// bounded is a node in one box.
type bounded struct {
	span
	dims dimSet // those that it may vary with
	same Node   // 1 more than an earlier node that it equals throughout, or 0
}

// A dimSet has a bit for each dimension. The last bit stands for all that have no other.
type dimSet uint64

func (d *Dim) bit() dimSet { return 1 << min(d.index, 63) }

// An evaluator bounds some nodes, and all that they need, in one box after another.
type evaluator struct {
	*Graph
	nodes, own []node // the graph's, or its own as a tape has them
	tape       *tape
	order      []Node
	done       int    // so many of order are bounded
	varying    []Node // those of them that vary in the box
	box        Box
	values     []bounded
	slopes     []span

	loose    bool // a cut is what the box says, whatever it is computed from
	empty    bool // the box holds no record, since a cut cannot be what it says
	along    *Dim
	errors   errorKind
	operands op.Operands
	weights  weights
}

// errorKind is what the pass of slopes gathers in place of a slope.
type errorKind uint8

const (
	noErrors errorKind = iota
	defuzzifierErrors
	allErrors
)

func (g *Graph) evaluator(roots ...Node) *evaluator {
	return &evaluator{Graph: g, nodes: g.nodes, order: g.cone(true, roots...), values: make([]bounded, len(g.nodes)), slopes: make([]span, len(g.nodes))}
}

// run bounds every node. It narrows the box's cuts to what they can be.
func (e *evaluator) run(box Box) {
	e.start(box)
	e.reach(math.MaxInt32)
}

func (e *evaluator) start(box Box) { e.box, e.empty, e.done, e.varying = box, false, 0, e.varying[:0] }

// reach goes on to bound the nodes up to one.
func (e *evaluator) reach(last Node) {
	for ; e.done < len(e.order) && e.order[e.done] <= last; e.done++ {
		n := e.order[e.done]
		if e.visit(n); e.values[n].dims != 0 {
			e.varying = append(e.varying, n)
		}
	}
}

// runWithin bounds the nodes up to one, in a part of the box that another evaluator has just run.
func (e *evaluator) runWithin(outer *evaluator, box Box, last Node) {
	e.load(outer.tape)
	e.start(box)
	for _, n := range e.order {
		if n > last {
			break
		} else if e.values[n] = outer.values[n]; e.values[n].dims != 0 {
			e.visit(n)
		}
	}
}

func (e *evaluator) visit(n Node) {
	of := &e.nodes[n]
	result := of.form.bound(e, of.args)
	if !result.Varies() {
		result.dims = 0
	}
	e.values[n] = result
}

// origin is the first node that n equals throughout the box.
func (e *evaluator) origin(n Node) Node {
	if same := e.values[n].same; same > 0 {
		return same - 1
	}
	return n
}

func (e *evaluator) copyOf(n Node) bounded {
	return bounded{e.values[n].span, e.values[n].dims, e.origin(n) + 1}
}

func (e *evaluator) dimsOf(args []Node) (dims dimSet) {
	for _, arg := range args {
		dims |= e.values[arg].dims
	}
	return dims
}

// slopeOf bounds a node's slope along a dimension, in the box that was just run. It holds
// between any two points that differ only there, and is infinite across a jump.
func (e *evaluator) slopeOf(root Node, along *Dim) span {
	e.along, e.errors = along, noErrors
	return e.pass(root, along.bit())
}

// errorOf bounds how far apart two values of a node can be, beyond what its slopes say.
func (e *evaluator) errorOf(root Node, kind errorKind) float64 {
	e.along, e.errors = nil, kind
	return e.pass(root, ^dimSet(0)).Size()
}

func (e *evaluator) pass(root Node, dims dimSet) span {
	if e.values[root].dims&dims == 0 {
		return interval.Zero
	}
	for _, n := range e.varying {
		switch v, of := &e.values[n], &e.nodes[n]; {
		case n > root:
			return e.slopes[root]
		case v.dims&dims == 0:
			e.slopes[n] = interval.Zero
		case v.same > 0:
			e.slopes[n] = e.d(v.same - 1)
		case v.NaN:
			e.slopes[n] = interval.Whole
		default:
			if e.slopes[n] = of.form.slope(e, n, of.args); !e.slopes[n].HasNumbers() || e.slopes[n].NaN {
				e.slopes[n] = interval.Whole
			}
		}
	}
	return e.slopes[root]
}

// d is a node's slope in the pass that is under way.
func (e *evaluator) d(n Node) span {
	if e.values[n].dims == 0 {
		return interval.Zero
	}
	return e.slopes[n]
}

// erring adds an error, at each of two points, if the pass gathers its kind.
func (e *evaluator) erring(slope span, kind errorKind, size float64) span {
	if e.errors < kind || !(size > 0) {
		return slope
	}
	return slope.Pad(2 * size)
}

// A constant is a number's bits, so that NaN equals itself.
type constant uint64

func (c constant) bound(*evaluator, []Node) bounded {
	return bounded{span: interval.Point(math.Float64frombits(uint64(c)))}
}

func (constant) slope(*evaluator, Node, []Node) span { return interval.Zero }

func (d *Dim) bound(e *evaluator, args []Node) bounded {
	if d.Kind == Cut && !e.loose {
		if both := e.box[d.index].Meet(e.values[args[0]].span); both == interval.Empty {
			e.empty = true
		} else {
			e.box[d.index] = both
		}
	}
	return bounded{span: e.box[d.index], dims: d.bit()}
}

func (d *Dim) slope(e *evaluator, _ Node, _ []Node) span {
	if d == e.along {
		return interval.One
	}
	return interval.Zero
}

// A call is an operation.
type call op.Op

func (e *evaluator) three(args []Node) (x, y, z span) {
	x, y, z = e.values[args[0]].span, interval.One, interval.One
	if len(args) > 1 {
		y = e.values[args[1]].span
	}
	if len(args) > 2 {
		z = e.values[args[2]].span
	}
	return x, y, z
}

func (c call) bound(e *evaluator, args []Node) bounded {
	o := op.Op(c)
	x, y, z := e.three(args)
	if picks := o.Form().Picks; picks != nil {
		if i := picks(x, y, z); i >= 0 {
			return e.copyOf(args[i])
		}
	}
	if (o == op.Subtract || op.Equal <= o && o <= op.AtLeast) && x.IsFinite() && e.origin(args[0]) == e.origin(args[1]) {
		x, y = interval.One, interval.One
	}
	result := bounded{span: o.Bound(x, y, z), dims: e.dimsOf(args)}
	if hangsOnSign(o, x, y, result.span) {
		result.dims = ^dimSet(0)
	}
	return result
}

// hangsOnSign reports a result such as atan2(0, -1), which may change with the sign of a 0 that no bound shows.
func hangsOnSign(o op.Op, x, y, result span) bool {
	return (x.IsZero() || y.IsZero()) && result.Lo < 0 && result.Hi > 0 && !o.Row().Total
}

func (c call) slope(e *evaluator, n Node, args []Node) span {
	o, at := op.Op(c), &e.operands
	at.X, at.Y, at.Z = e.three(args)
	at.Result, at.DX, at.DY, at.DZ = e.values[n].span, e.d(args[0]), interval.Zero, interval.Zero
	if len(args) > 1 {
		at.DY = e.d(args[1])
	}
	if len(args) > 2 {
		at.DZ = e.d(args[2])
	}
	slope := interval.Zero
	if hangsOnSign(o, at.X, at.Y, at.Result) {
		return interval.Whole
	} else if !at.DX.IsZero() || !at.DY.IsZero() || !at.DZ.IsZero() {
		slope = o.Slope(at)
	}
	return e.erring(slope, allErrors, o.Form().Error*at.Result.Size())
}

// linear is a plan.Linear. Its arguments are pairs of a factor and a number, and then the constant.
type linear struct{}

func (linear) bound(e *evaluator, args []Node) bounded {
	sum, last := interval.Zero, len(args)-1
	for i := 0; i < last; i += 2 {
		factor, x := &e.values[args[i]], &e.values[args[i+1]]
		if !x.HasNumbers() {
			return bounded{span: interval.Absent}
		}
		term := factor.Mul(x.span)
		sum = sum.Add(term).OrNaN(sum.NaN || term.NaN || x.NaN)
	}
	return bounded{span: sum.Add(e.values[args[last]].span).OrNaN(sum.NaN), dims: e.dimsOf(args)}
}

func (linear) slope(e *evaluator, _ Node, args []Node) span {
	last := len(args) - 1
	slope, size := e.d(args[last]), e.values[args[last]].Size()
	for i, arg := range args[:last] {
		other := &e.values[args[i^1]]
		if d := e.d(arg); !d.IsZero() {
			slope = slope.Add(d.Times(other.span))
		}
		if e.errors == allErrors {
			size += other.Size() * e.values[arg].Size()
		}
	}
	return e.erring(slope, allErrors, float64(len(args))*0x1p-53*size)
}

// order is -1, 0 or 1, as one number is below, at or above another.
type order struct{}

func (order) bound(e *evaluator, args []Node) bounded {
	x, y, _ := e.three(args)
	result := interval.Empty.OrNaN(x.NaN || y.NaN)
	for i, possible := range [...]bool{x.Lo < y.Hi, x.Meet(y).HasNumbers(), x.Hi > y.Lo} {
		if possible && x.HasNumbers() && y.HasNumbers() && (i == 1 || e.origin(args[0]) != e.origin(args[1])) {
			result = result.Hull(interval.Point(float64(i - 1)))
		}
	}
	return bounded{span: result, dims: e.dimsOf(args)}
}

func (order) slope(*evaluator, Node, []Node) span { return interval.Whole }

// anyOrder stands for a sum or a product of degrees that a back end may take in another order.
type anyOrder struct{ most float64 }

func (a anyOrder) bound(e *evaluator, args []Node) bounded {
	x := e.values[args[0]]
	return bounded{span: x.Outward().Meet(interval.Of(min(x.Lo, 0), max(x.Hi, a.most)).OrNaN(true)), dims: x.dims}
}

func (anyOrder) slope(e *evaluator, n Node, args []Node) span {
	return e.erring(e.d(args[0]), allErrors, interval.Rough*e.values[n].Size())
}
