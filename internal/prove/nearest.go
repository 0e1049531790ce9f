package prove

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/interval"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/runtime"
)

// Nearest is the record that is closest to another, of those that meet some conditions.
type Nearest struct {
	Record *plan.Record // nil if none was found
	// Settled says that no record is nearer by DefaultPrecision or, without one, that there is none.
	Settled bool
	Boxes   int

	cost float64
}

// Nearest varies some numbers and categories of a record, which is the first of its id, until it meets a promise's
// conditions. Each number counts by its change as a share of its range, or of its size if the range has no end.
// Another element counts as 1.
func (p *Prover) Nearest(ctx context.Context, goal *plan.Promise, from plan.Record, varied []*plan.Variable, options runtime.Options, boxes int) Nearest {
	a := &attempt{Frame: p.Lower(NewGraph()), promise: goal, machine: p.NewMachine(ctx)}
	a.machine.Options, a.machine.Options.Context, a.machine.Options.Frozen = options, ctx, true
	g := a.Graph
	g.Reach = reach
	a.pin(from, varied)
	var dims []*Dim
	var starts, scales []float64
	var costs []Node
	for _, v := range varied {
		d, start, scale := g.dimOf(a.Slot(v.Given)), from.Cells[v.Given], v.High-v.Low
		if d.Range = d.Range.Numbers().Hull(interval.Point(start)); !(scale > 0 && scale < vast) {
			scale = max(1, math.Abs(start))
		}
		cost := g.Apply(op.Unequal, d.Node, g.Const(start))
		if !d.Whole {
			cost = g.Apply(op.Divide, g.distance(d.Node, g.Const(start)), g.Const(scale))
		}
		dims, starts, scales, costs = append(dims, d), append(starts, start), append(scales, scale), append(costs, cost)
	}
	recordAt := func(point Point) (record plan.Record, cost float64) {
		record = from.Clone()
		for i, d := range dims {
			x := asGiven(varied[i], point[d.index])
			if record.Cells[varied[i].Given] = x; !d.Whole {
				cost += math.Abs(x-starts[i]) / scales[i]
			} else if x != starts[i] {
				cost++
			}
		}
		return record, cost
	}
	replay := func(point Point) (float64, bool) {
		record, cost := recordAt(point)
		return -cost, a.accepts(Trial{Record: record})
	}
	if a.accepts(Trial{Record: from}) {
		return Nearest{Record: &from, Settled: true}
	}
	a.Given, a.Excess = a.given(a.Frame), g.Apply(op.Subtract, g.Const(0), g.fold(op.Add, costs...))
	a.Limit, a.Further, a.Precision, a.Replay = -1e100, boxes, DefaultPrecision/4, nearBest(replay, DefaultPrecision/4)

	// The nearest boxes lie just short of the goal, so some tries go a little beyond them.
	random := rand.New(rand.NewPCG(5, 6))
	a.Seek = func(box Box) Point {
		point := make(Point, len(box))
		for i, d := range dims {
			side := box[d.index]
			near, x := min(max(starts[i], side.Lo), side.Hi), plain(side)
			beyond := near + math.Copysign(random.Float64()*a.Precision*scales[i], x-starts[i])
			if point[d.index] = []float64{near, near, x, side.Lo, side.Hi, beyond, beyond}[random.IntN(7)]; d.Whole {
				point[d.index] = side.Lo + float64(random.IntN(int(side.Hi-side.Lo)+1))
			}
			point[d.index] = min(max(point[d.index], d.Range.Lo), d.Range.Hi)
		}
		return point
	}
	answer := g.Search(ctx, a.Question, boxes)
	if answer.Witness == nil {
		return Nearest{Settled: answer.Closed, Boxes: answer.Boxes}
	}
	record, cost := recordAt(answer.Witness)
	var needed []*plan.Variable // the others may have moved only since the search was not exact
	for i, v := range varied {
		if dims[i].Whole && record.Cells[v.Given] != starts[i] || math.Abs(record.Cells[v.Given]-starts[i]) > 0.05*cost*scales[i] {
			needed = append(needed, v)
		}
	}
	if len(needed) > 0 && len(needed) < len(varied) {
		fewer := p.Nearest(ctx, goal, from, needed, options, boxes/4)
		if answer.Boxes += fewer.Boxes; fewer.Record != nil && fewer.cost <= max(cost, DefaultPrecision-answer.Bound) {
			record, cost = *fewer.Record, fewer.cost
		}
	}
	return Nearest{&record, cost+answer.Bound <= 1.01*DefaultPrecision, answer.Boxes, cost}
}

// pin makes constants of a record's inputs, but for some, and leaves it no previous values.
func (f *Frame) pin(record plan.Record, but []*plan.Variable) {
	for _, v := range f.Model.Inputs {
		if slices.Contains(but, v) {
			continue
		}
		for i, x := range record.CellsOf(v) {
			f.nodes[v.Given+plan.Slot(i)] = f.Graph.Const(x)
		}
		if v.Kind == plan.Name && record.Name(v) != "" {
			f.nodes[v.Given] = f.Graph.Text(record.Name(v))
		}
	}
	for previous := range f.memories {
		f.nodes[previous] = f.Graph.Const(math.NaN())
	}
}
