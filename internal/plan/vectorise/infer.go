package vectorise

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/kernel/vector"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/column"
)

// infer concludes a variable, and sets the slots that the step writes.
func (b *builder) infer(step *plan.Infer, set func(plan.Slot, id)) {
	switch unrolled := b.Unrolls != nil && b.Unrolls(step); {
	case !unrolled && (!b.canFireAll(step.RuleBase) || b.skipsMost(step)):
		b.inferEach(step, 0, set)
	case step.RuleBase.Overrides != nil:
		b.override(step, set)
	default:
		b.fireAll(step, set)
	}
}

// override fires the ordinary rules on all records, and hands the table only those
// in which an override may fire.
func (b *builder) override(step *plan.Infer, set func(plan.Slot, id)) {
	ordinary := map[plan.Slot]id{}
	b.fireAll(step, func(slot plan.Slot, c id) { ordinary[slot] = c })
	strongest := b.Zero()
	for _, r := range b.rows(step.RuleBase.Overrides) {
		strongest = b.Greatest(strongest, r.conditions[0])
	}
	isOrdinary := b.AtMost(strongest, b.Zero())
	b.inferEach(step, isOrdinary, func(slot plan.Slot, c id) { set(slot, b.Choose(isOrdinary, ordinary[slot], c)) })
}

// fireAll fires every rule but the overrides, on every record.
func (b *builder) fireAll(step *plan.Infer, set func(plan.Slot, id)) {
	base := step.RuleBase
	var degrees []id
	if !sumsRules(base) || slices.Contains(b.needed[base.Degrees:][:base.Graded], true) {
		degrees = b.grade(base)
	}
	for i, degree := range degrees {
		set(plan.Slot(base.Degrees)+plan.Slot(i), degree)
	}
	var result id
	switch how := base.Defuzzifier.(type) {
	case *fuzzy.Weighted:
		result = b.weighted(base, how)
	case *fuzzy.Stack:
		result = b.stacked(base, how)
	case fuzzy.Piler:
		result = b.piled(base, how)
	default:
		result = b.defuzzify(base, degrees)
	}
	if set(plan.Slot(base.Value), result); b.needed[base.ByTerms] {
		set(plan.Slot(base.ByTerms), b.Truth(b.Equal(result, result)))
	}
}

// sumsRules reports whether a rule base's value comes from each firing, and not from its options' degrees.
func sumsRules(base *fuzzy.RuleBase) bool {
	switch base.Defuzzifier.(type) {
	case *fuzzy.Weighted, fuzzy.Piler:
		return true
	}
	return false
}

// canFireAll reports whether firing every rule gives the bits that the rule base's
// table gives, which pads short rules with 1 and passes over firings of 0.
func (b *builder) canFireAll(base *fuzzy.RuleBase) bool {
	switch base.Defuzzifier.(type) {
	case fuzzy.Leveller, fuzzy.Piler, fuzzy.Choice, *fuzzy.Weighted:
	default:
		return false
	}
	unusual := func(table fuzzy.Rules) bool { return table.Select != nil || table.And == fuzzy.ByHamacherProduct }
	return !b.model.Unbounded && base.Rules != nil && !slices.ContainsFunc(base.Rules, unusual) &&
		base.Aggregate != fuzzy.ByHamacherSum && base.Aggregate != fuzzy.ByNilpotentMax
}

// skipsMost reports whether so few rules fire on a typical record that finding
// them is faster than firing all.
func (b *builder) skipsMost(step *plan.Infer) bool {
	const costOfSearch, costOfFiring = 80, 10 // nanoseconds for each record, like the next
	costOfRule := 1.5
	switch how := step.RuleBase.Defuzzifier.(type) {
	case *fuzzy.Weighted:
		if how.Factors != nil {
			costOfRule = 0.15 + 0.06*float64(len(how.Slots))
		}
	case *fuzzy.Stack:
		costOfRule = 0.8
		if slices.ContainsFunc(how.Polygons, func(r fuzzy.Polygon) bool { return r.Bands == nil }) {
			costOfRule = 3
		}
	default:
		if isOrderless(step.RuleBase) {
			costOfRule = 0.15
		}
	}
	if b.Portable {
		costOfRule *= 10
	}
	firings := 0.0
	for _, row := range step.Rows {
		firings += chanceToFire(row.Rule)
	}
	return costOfSearch+costOfFiring*firings < costOfRule*float64(len(step.Rows))
}

// chanceToFire takes each variable to be spread evenly over its range.
func chanceToFire(rule *plan.Rule) float64 {
	chance := 1.0
	for _, c := range rule.Conditions {
		if c.Term == nil {
			continue
		}
		if v := c.Term.Variable; v.Kind == plan.Category {
			chance /= float64(len(v.Elements))
		} else if value.IsFinite(v.High - v.Low) {
			chance *= max(0, min(c.High, v.High)-max(c.Low, v.Low)) / (v.High - v.Low)
		}
	}
	return chance
}

// inferEach hands each record to the rule base's table, but for those in a mask, if that is not 0.
func (b *builder) inferEach(step *plan.Infer, skip id, set func(plan.Slot, id)) {
	op := &vector.Infer{RuleBase: step.RuleBase, Slots: len(b.model.Slots), Skip: skip}
	linked := map[plan.Slot]bool{}
	step.Reads(func(slot plan.Slot) {
		if !linked[slot] {
			linked[slot], op.Reads = true, append(op.Reads, vector.Link{Column: b.slots[slot], Slot: int32(slot)})
		}
	})
	step.Writes(func(slot plan.Slot) {
		if b.needed[slot] {
			op.Writes = append(op.Writes, vector.Link{Column: b.Take(), Slot: int32(slot)})
		}
	})
	if skip == 0 {
		b.Emit(op, -lossOfCall-lossOfCopy*float64(len(op.Reads)+len(op.Writes)))
	} else {
		b.Emit(op, gainOfTable)
	}
	for _, link := range op.Writes {
		set(plan.Slot(link.Slot), link.Column)
	}
}

func (b *builder) weighted(base *fuzzy.RuleBase, how *fuzzy.Weighted) id {
	sum, weight := b.Take(), b.Take()
	b.Scope(func() []id {
		if how.Factors != nil {
			b.weighLinear(b.rules(base), how, sum, weight)
		} else {
			b.weighEach(b.rules(base), base.Options, sum, weight)
		}
		return nil
	})
	if base.Crisp != nil {
		b.refuseDisagreement(base)
	}
	op := &vector.Quotient{To: b.Take(), Sum: sum, Divisor: b.One(), Weight: weight}
	if how.Average {
		op.Divisor = weight
	}
	b.Emit(op, column.GainOfDivision+2*column.GainOfBranch)
	return op.To
}

// refuseDisagreement leaves to the scalar code each record whose crisp rules differ at all.
func (b *builder) refuseDisagreement(base *fuzzy.RuleBase) {
	first, spread := b.Take(), b.Take()
	b.Scope(func() []id {
		firstSoFar, spreadSoFar := b.NoValue(), b.Zero()
		for i, r := range b.rules(base) {
			if base.Crisp[int(base.Rules[0].FirstRow)+i] == "" {
				continue
			}
			b.Scope(func() []id {
				firing := b.firing(r)
				number := b.Choose(b.AtMost(b.One(), firing), b.expr(base.Options[r.option].Number.(plan.Expr), firing), b.NoValue())
				distance := b.Otherwise(b.Abs(b.Sub(number, firstSoFar)), b.Zero())
				b.Emit(&vector.Add{To: spread, X: spreadSoFar, Y: distance}, 0)
				b.Emit(&vector.Add{To: first, X: b.Otherwise(firstSoFar, number), Y: b.Zero()}, 0)
				return nil
			})
			firstSoFar, spreadSoFar = first, spread
		}
		return nil
	})
	b.refuseOutside(spread, 0, 0, false)
}

func (b *builder) weighLinear(rules []rule, how *fuzzy.Weighted, sum, weight id) {
	w := vector.Weighing{Sum: sum, Weight: weight}
	for i, slot := range how.Slots {
		if i == 0 || slot != how.Slots[0] { // the rest is padding
			w.Inputs = append(w.Inputs, b.slots[plan.Slot(slot)])
		}
	}
	byMin := !slices.ContainsFunc(rules, func(r rule) bool { return r.and != fuzzy.ByMin || r.weight != 1 })
	for _, r := range rules {
		pair := vector.Pair{A: r.first, B: r.last}
		if !byMin && (r.and != fuzzy.ByProduct || r.weight != 1) {
			pair = vector.Pair{A: b.unweighted(r), B: b.Constant(r.weight)}
		}
		row := how.Factors[int(r.option)*(len(how.Slots)+1):]
		w.Rules, w.Factors = append(w.Rules, pair), append(append(w.Factors, row[:len(w.Inputs)]...), row[len(how.Slots)])
	}
	gain := gainOfRule * float64(len(rules)*(1+len(w.Inputs)))
	if byMin {
		b.Emit((*vector.WeighMins)(&w), gain)
	} else {
		b.Emit((*vector.WeighProducts)(&w), gain)
	}
}

func (b *builder) weighEach(rules []rule, options []fuzzy.Option, sum, weight id) {
	sumSoFar, weightSoFar := b.Zero(), b.Zero()
	for _, r := range rules {
		b.Scope(func() []id {
			firing, number := b.firing(r), options[r.option].Number.(plan.Expr)
			part := b.Mul(firing, b.expr(number, firing))
			if !b.model.IsHarmless(number) {
				part = b.IfFired(firing, part)
			}
			b.Emit(&vector.Add{To: sum, X: sumSoFar, Y: part}, column.GainOfOp)
			b.Emit(&vector.Add{To: weight, X: weightSoFar, Y: firing}, column.GainOfOp)
			return nil
		})
		sumSoFar, weightSoFar = sum, weight
	}
}
