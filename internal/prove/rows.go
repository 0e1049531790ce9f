package prove

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/interval"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// pairsPerUnit is how many pairs of rows a unit of a survey's work compares.
const pairsPerUnit = 8

// Overlap finds a record that is refused because two rows of a unique table hold.
func (s *Survey) Overlap(step *plan.Decide) (*Trial, *value.Fault) {
	if !step.Unique {
		return nil, nil
	}
	for _, group := range rivals(step) {
		for n := 0; n < len(group) && s.left > 0; n++ {
			s.left -= n / pairsPerUnit
			for _, earlier := range group[:n] {
				if trial, fault := s.bothHold(step, earlier, group[n]); trial != nil {
					return trial, fault
				}
			}
		}
	}
	return nil, nil
}

func (s *Survey) bothHold(step *plan.Decide, row, other int) (*Trial, *value.Fault) {
	if !mayMeet(step.Rows[row].Tests, step.Rows[other].Tests) {
		return nil, nil
	}
	return s.refusal(step, step.Index.Name, "rows", func(a *attempt) {
		first, _ := a.Row(step, row)
		second, _ := a.Row(step, other)
		a.Excess = a.Graph.fold(op.Min, first, second)
	})
}

// Failure finds a record that fails a check, such as that of a unique table with fuzzy cells.
func (s *Survey) Failure(step *plan.Check) (*Trial, *value.Fault) {
	return s.refusal(step, step.Fault.Variable, step.Fault.Cause, func(a *attempt) { a.Excess = a.Graph.outside(a.Expr(step.Fails), interval.Down) })
}

// mayMeet reports two rows that no one column tells apart.
func mayMeet(row, other []plan.TableTest) bool {
	for _, a := range row {
		for _, b := range other {
			if a.Column == b.Column && !slices.ContainsFunc(a.Stretches, func(x plan.Stretch) bool {
				return slices.ContainsFunc(b.Stretches, func(y plan.Stretch) bool { return x.Low < y.High && y.Low < x.High })
			}) {
				return false
			}
		}
	}
	return true
}

// implies reports a row whose tests are each at least as strict as those of another.
func implies(row, other []plan.TableTest) bool {
	for _, wide := range other {
		if !slices.ContainsFunc(row, func(narrow plan.TableTest) bool {
			return narrow.Column == wide.Column && !slices.ContainsFunc(narrow.Stretches, func(x plan.Stretch) bool {
				return !slices.ContainsFunc(wide.Stretches, func(y plan.Stretch) bool { return y.Low <= x.Low && x.High <= y.High })
			})
		}) {
			return false
		}
	}
	return true
}

// Unreached lists rows of a table that are proved to decide no record. Most lie within one earlier row, which takes no search.
func (s *Survey) Unreached(step *plan.Decide) (rows []int) {
	hidden := make([]bool, len(step.Rows))
	for i := 0; !step.Unique && i < len(step.Rows) && s.left > 0; i++ {
		s.left -= i / pairsPerUnit
		hidden[i] = slices.ContainsFunc(step.Rows[:i], func(above plan.TableRow) bool { return implies(step.Rows[i].Tests, above.Tests) })
	}
	s.rulesOut(hidden, 4*len(step.Rows)*len(step.Columns), func(f *Frame) (reached []Node) {
		g := f.Graph
		taken := g.Const(0)
		for row := range step.Rows {
			holds, stands := f.Row(step, row)
			if reached = append(reached, g.When(taken, g.Const(0), holds)); !step.Unique {
				taken = g.fold(op.Max, taken, stands)
			}
		}
		return reached
	})
	for row, is := range hidden {
		if is {
			rows = append(rows, row)
		}
	}
	return rows
}

// Idle lists those of a variable's rules that are proved never to fire, among the branches of
// an else and the rows of a first table that stand as rules.
func (s *Survey) Idle(step *plan.Infer) (rules []*plan.Rule) {
	var rows []int
	for i, row := range step.Rows {
		if len(row.Rule.Passed) > 0 {
			rows = append(rows, i)
		}
	}
	if rows == nil {
		return nil
	}
	idle := make([]bool, len(rows))
	s.rulesOut(idle, len(step.Rows), func(f *Frame) (firings []Node) {
		for _, row := range rows {
			firings = append(firings, f.Firing(step, row))
		}
		return firings
	})
	for i, row := range rows {
		if idle[i] {
			rules = append(rules, step.Rows[row].Rule)
		}
	}
	return rules
}

// rulesOut marks the nodes that are proved to be 0 in every record, even one beyond the declared ranges. Size estimates their graph.
func (s *Survey) rulesOut(never []bool, size int, lower func(*Frame) []Node) {
	if loweringWork*size >= s.left {
		return
	}
	g := NewGraph()
	g.Cutting = true
	f := s.Lower(g)
	nodes := lower(f)
	s.left -= loweringWork * len(g.nodes)
	for d, slot := range f.cells {
		switch accepted, checked := s.accepted[slot]; {
		case d.Kind == Previous && d.Whole:
			d.Range = d.Range.Hull(anyText)
		case d.Kind == Previous:
			d.Range = interval.Anything
		case d.Whole:
		case checked:
			d.Range = d.Range.Hull(accepted)
		default:
			d.Range = d.Range.Hull(interval.Finite)
		}
	}
	for i := 0; i < len(nodes) && s.left > 0; i++ {
		// Only a proof is reported, so a point that may be a witness need not be replayed.
		q := Question{Excess: nodes[i], Replay: func(Point) (float64, bool) { return 1, true }}
		never[i] = never[i] || s.search(g, q, questionWork/4).Closed
	}
}
