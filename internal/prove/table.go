package prove

import (
	"cmp"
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
			result = g.When(stands, g.When(f.untested(step, row), none, own), result)
		}
	}
	return result
}

// untested is 1 where a value that a row tests is missing. Only then does a row that stands not hold,
// and to ask it this way takes no split of the columns that always have a value.
func (f *Frame) untested(step *plan.Decide, row int) Node {
	var missing []Node
	for _, test := range step.Rows[row].Tests {
		missing = append(missing, f.Graph.Apply(op.Missing, f.Slot(step.Columns[test.Column].Slot)))
	}
	return f.Graph.fold(op.Max, missing...)
}

// overlaps is 1 where two rows hold.
func (f *Frame) overlaps(step *plan.Decide) Node {
	g := f.Graph
	var ways []Node
	for _, group := range rivals(step) {
		var rows []Node
		for _, row := range group {
			holds, _ := f.Row(step, row)
			rows = append(rows, holds)
		}
		ways = append(ways, g.Apply(op.Greater, g.fold(op.Add, rows...), g.Const(1)))
	}
	return g.fold(op.Max, ways...)
}

// rivals returns groups of a table's rows, so that any two which can both hold are in one. It parts
// the rows at the gaps in one column after another, which leaves none of a table that is laid out as a grid.
func rivals(step *plan.Decide) [][]int {
	all := make([]int, len(step.Rows))
	for row := range all {
		all[row] = row
	}
	groups, hulls := [][]int{all}, make([]plan.Stretch, len(all))
	const mostRounds = 4 // each may part off as little as one row
	for round, parted := 0, true; parted && round < mostRounds; round++ {
		parted = false
		for column := range step.Columns {
			var parts [][]int
			for _, group := range groups {
				for _, row := range group {
					hulls[row] = hullOf(step.Rows[row].Tests, column)
				}
				pieces := atGaps(group, hulls)
				parts, parted = append(parts, pieces...), parted || len(pieces) > 1
			}
			groups = slices.DeleteFunc(parts, func(group []int) bool { return len(group) < 2 })
		}
	}
	for _, group := range groups {
		slices.Sort(group)
	}
	slices.SortFunc(groups, slices.Compare)
	return groups
}

// hullOf holds all that a row lets pass in a column.
func hullOf(tests []plan.TableTest, column int) plan.Stretch {
	for _, test := range tests {
		if last := len(test.Stretches) - 1; test.Column == column && last >= 0 {
			return plan.Stretch{Low: test.Stretches[0].Low, High: test.Stretches[last].High}
		}
	}
	return plan.Stretch{Low: math.Inf(-1), High: math.Inf(1)}
}

// atGaps parts some rows wherever none of their hulls reaches across.
func atGaps(rows []int, hulls []plan.Stretch) (parts [][]int) {
	slices.SortFunc(rows, func(a, b int) int { return cmp.Compare(hulls[a].Low, hulls[b].Low) })
	from, reach := 0, math.Inf(-1)
	for i, row := range rows {
		if i > 0 && hulls[row].Low >= reach {
			parts, from = append(parts, rows[from:i]), i
		}
		reach = max(reach, hulls[row].High)
	}
	return append(parts, rows[from:])
}
