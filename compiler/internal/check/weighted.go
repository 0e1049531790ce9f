package check

import (
	"cmp"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
)

// inSlotOrder sorts and merges the terms of a linear expression, so that it
// rounds the same way as its row in a matrix does.
func inSlotOrder(e plan.Expr) plan.Expr {
	if slot, ok := e.(plan.Slot); ok {
		return &plan.Linear{Terms: []plan.Scaled{{Factor: 1, Slot: slot}}}
	}
	sum, ok := e.(*plan.Linear)
	if !ok {
		return e
	}
	slices.SortStableFunc(sum.Terms, func(a, b plan.Scaled) int { return cmp.Compare(a.Slot, b.Slot) })
	merged := &plan.Linear{Constant: sum.Constant}
	for _, term := range sum.Terms {
		if last := len(merged.Terms) - 1; last >= 0 && merged.Terms[last].Slot == term.Slot {
			merged.Terms[last].Factor += term.Factor
		} else {
			merged.Terms = append(merged.Terms, term)
		}
	}
	return merged
}

// weighing plans a weighted average or sum, with a matrix where every option is
// linear and the matrix is not mostly zeros.
func (p *inference) weighing() *fuzzy.Weighted {
	weighted := &fuzzy.Weighted{Average: p.reduce == fuzzy.WeightedAverage}
	var sums []*plan.Linear
	var slots []int32
	for _, o := range p.options {
		sum, isLinear := o.number.Expr.(*plan.Linear)
		if constant, ok := o.number.Expr.(plan.Const); ok {
			sum = &plan.Linear{Constant: float64(constant)}
		} else if !isLinear || len(o.number.Absent) > 0 {
			return weighted
		}
		for _, term := range sum.Terms {
			slots = append(slots, int32(term.Slot))
		}
		sums = append(sums, sum)
	}
	factors := len(slots)
	slices.Sort(slots)
	if slots = slices.Compact(slots); len(slots)*len(sums) > 4*(factors+len(sums)) {
		return weighted
	}
	weighted.Slots = slots
	for len(slots) > 0 && len(weighted.Slots) < 4 {
		weighted.Slots = append(weighted.Slots, slots[0])
	}
	for _, sum := range sums {
		row := make([]float64, len(weighted.Slots))
		for _, term := range sum.Terms {
			column, _ := slices.BinarySearch(slots, int32(term.Slot))
			row[column] = term.Factor
		}
		weighted.Factors = append(weighted.Factors, append(row, sum.Constant)...)
	}
	return weighted
}

// skipUnreadDegrees spares a weighted variable the aggregation of its terms, where no
// main step reads them. It returns the step that an observer then needs.
func skipUnreadDegrees(step *plan.Infer, needed []bool) []plan.Step {
	place := step.RuleBase
	if _, weighted := place.Defuzzifier.(*fuzzy.Weighted); !weighted || place.Graded == 0 || slices.Contains(needed[place.Degrees:][:place.Graded], true) {
		return nil
	}
	observed, graded := *step, *place
	observed.RuleBase, place.Ungraded = &graded, true
	return []plan.Step{&observed}
}
