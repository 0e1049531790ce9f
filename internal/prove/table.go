package prove

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// Row returns the nodes that are 1 where a row of a decision table holds, and where it does not fail.
func (f *Frame) Row(step *plan.Decide, row int) (holds, stands Node) {
	g := f.Graph
	passed, open := []Node{g.Const(1)}, []Node{g.Const(1)}
	for _, test := range step.Rows[row].Tests {
		x, within := f.Slot(step.Columns[test.Column].Slot), []Node{}
		known := func(o op.Op, end float64) Node {
			return g.Apply(op.Otherwise, f.compare(o, x, g.Const(end)), g.Const(0))
		}
		for _, s := range test.Stretches {
			within = append(within, g.fold(op.Min, known(op.AtLeast, s.Low), known(op.Less, s.High)))
		}
		passes := g.fold(op.Max, within...)
		passed, open = append(passed, passes), append(open, g.fold(op.Max, passes, g.Apply(op.Missing, x)))
	}
	return g.fold(op.Min, passed...), g.fold(op.Min, open...)
}

// decide returns the node of a table's row number, or of one of its results.
func (f *Frame) decide(step *plan.Decide, slot plan.Slot) Node {
	g, none := f.Graph, f.Graph.Const(math.NaN())
	result, column := none, slices.IndexFunc(step.Results, func(r plan.TableResult) bool { return r.To == slot })
	for row := range slices.Backward(step.Rows) {
		own := g.Const(float64(row))
		if column >= 0 {
			own = g.Const(step.Results[column].Values[row])
		}
		if holds, stands := f.Row(step, row); step.Unique {
			result = g.When(holds, own, result)
		} else {
			result = g.When(stands, g.When(holds, own, none), result)
		}
	}
	return result
}

// overlaps is 1 where two rows hold.
func (f *Frame) overlaps(step *plan.Decide) Node {
	var rows []Node
	for row := range step.Rows {
		holds, _ := f.Row(step, row)
		rows = append(rows, holds)
	}
	return f.Graph.Apply(op.Greater, f.Graph.fold(op.Add, rows...), f.Graph.Const(1))
}
