package prove

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan/interval"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// A blender makes one node of two versions: it is the old at a share of 0, and the new at 1. They are
// blended only where their structure parts, so the slope along the share carries their difference
// to the output. That is far tighter than the difference of two bounds.
type blender struct {
	*Graph
	share    *Dim
	positive bool // no degree is below 0
	done     map[[2]Node]Node
}

func (b *blender) merge(x, y Node) Node {
	if x == y {
		return x
	}
	n, known := b.done[[2]Node{x, y}]
	if known {
		return n
	}
	old, now := b.nodes[x], b.nodes[y]
	olds, nows := old.args, now.args
	var args []Node
	if old.form == now.form && (old.form == greatest{} || old.form == least{}) { // which have no order
		without := func(list, others []Node) []Node {
			return slices.DeleteFunc(slices.Clone(list), func(n Node) bool { return slices.Contains(others, n) })
		}
		olds, nows = without(old.args, now.args), without(now.args, old.args)
		if args = without(old.args, olds); len(olds) != len(nows) && old.form == (greatest{}) && b.positive && len(args) > 0 {
			olds, nows = []Node{b.fold(op.Max, olds...)}, []Node{b.fold(op.Max, nows...)}
		}
	}
	if old.form == now.form && len(olds) == len(nows) {
		for i := range olds {
			args = append(args, b.merge(olds[i], nows[i]))
		}
		n = b.add(old.form, args...)
	} else {
		n = b.add(blend{}, x, y, b.share.Node)
	}
	b.done[[2]Node{x, y}] = n
	return n
}

// apart has a question also ask how far the versions of a merged node can be from each other in a box.
func (b *blender) apart(q *Question, merged Node) {
	q.Aside, q.Bound = []Node{merged}, func(e *evaluator) float64 {
		if e.reach(merged); e.values[merged].dims&b.share.bit() == 0 {
			return 0
		}
		return e.slopeOf(merged, b.share).Size()*(1+1e-9) + e.errorOf(merged, allErrors)
	}
}

// alike has a question pass over a box in which the versions of some merged nodes are equal.
func (b *blender) alike(q *Question, merged []Node) {
	q.Aside, q.Bound = merged, func(e *evaluator) float64 {
		if e.reach(slices.Max(merged)); e.dimsOf(merged)&b.share.bit() == 0 {
			return 0
		}
		return math.Inf(1)
	}
}

// A blend goes straight from its first argument to its second, as the third goes from 0 to 1.
// It has a slope along that share alone.
type blend struct{}

func (blend) bound(e *evaluator, args []Node) bounded {
	if e.origin(args[0]) == e.origin(args[1]) {
		return e.copyOf(args[0])
	}
	return bounded{span: e.values[args[0]].Hull(e.values[args[1]].span), dims: e.dimsOf(args)}
}

func (blend) slope(e *evaluator, _ Node, args []Node) span {
	if e.errors != noErrors { // the step is taken from bounds, which hold all errors
		return interval.Zero
	}
	from, to, _ := e.three(args)
	step := to.Sub(from)
	old, now := &e.nodes[args[0]], &e.nodes[args[1]]
	a, _ := old.form.(*curve)
	b, _ := now.form.(*curve)
	if a != nil && b != nil && old.args[0] == now.args[0] && e.values[old.args[0]].IsFinite() { // a term that has moved
		x := e.values[old.args[0]].span
		middle := x.Lo/2 + x.Hi/2
		drift := b.rate(x, to).Sub(a.rate(x, from)).Times(x.Sub(interval.Point(middle)))
		if near := drift.Add(interval.Point(b.at(middle) - a.at(middle))).Pad(4 * interval.Rough); near.IsFinite() {
			return step.Meet(near)
		}
	}
	return step
}
