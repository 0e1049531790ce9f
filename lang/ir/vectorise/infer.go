package vectorise

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/lang/ir"
	"github.com/fzr-lang/fzr/runtime/kernel/fuzzy"
	"github.com/fzr-lang/fzr/runtime/kernel/value"
	"github.com/fzr-lang/fzr/runtime/kernel/vector"
)

// infer concludes a variable, and sets the slots that the step writes.
func (b *builder) infer(step *ir.Infer, set func(ir.Slot, column)) {
	if unrolled := b.Unrolls != nil && b.Unrolls(step); !unrolled && (!b.canFireAll(step.Place) || b.skipsMost(step)) {
		b.inferEach(step, set)
		return
	}
	place := step.Place
	var degrees []column
	weighted, isWeighted := place.Defuzzifier.(*fuzzy.Weighted)
	if !isWeighted || slices.Contains(b.needed[place.Degrees:][:place.Graded], true) {
		degrees = b.grade(place)
	}
	for i, degree := range degrees {
		set(ir.Slot(place.Degrees)+ir.Slot(i), degree)
	}
	var result column
	if isWeighted {
		result = b.weighted(place, weighted)
	} else {
		result = b.defuzzify(place, degrees)
	}
	if set(ir.Slot(place.Value), result); b.needed[place.ByTerms] {
		set(ir.Slot(place.ByTerms), b.truth(b.equal(result, result)))
	}
}

// canFireAll reports whether firing every rule gives the bits that the place's
// table gives, which pads short rules with 1 and passes over firings of 0.
func (b *builder) canFireAll(place *fuzzy.Place) bool {
	switch place.Defuzzifier.(type) {
	case fuzzy.Leveller, fuzzy.Choice, *fuzzy.Weighted:
	default:
		return false
	}
	unusual := func(table fuzzy.Rules) bool { return table.Select != nil || table.And == fuzzy.ByHamacherProduct }
	return !b.model.Unbounded && place.Overrides == nil && !slices.ContainsFunc(place.Rules, unusual) &&
		place.Aggregate != fuzzy.ByHamacherSum && place.Aggregate != fuzzy.ByNilpotentMax
}

// skipsMost reports whether so few rules fire on a typical record that finding
// them is faster than firing all.
func (b *builder) skipsMost(step *ir.Infer) bool {
	const costOfSearch, costOfFiring = 80, 10 // nanoseconds for each record, like the next
	costOfRule := 0.1
	if weighted, ok := step.Place.Defuzzifier.(*fuzzy.Weighted); ok && weighted.Factors != nil {
		costOfRule += 0.05 * float64(len(weighted.Slots))
	} else if ok || step.Place.Aggregate != fuzzy.ByMax || slices.ContainsFunc(step.Place.Rules, func(t fuzzy.Rules) bool { return t.And > fuzzy.ByProduct }) {
		costOfRule = 1.5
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
func chanceToFire(rule *ir.Rule) float64 {
	chance := 1.0
	for _, c := range rule.Conditions {
		if c.Term == nil {
			continue
		}
		if v := c.Term.Variable; v.Kind == ir.Category {
			chance /= float64(len(v.Elements))
		} else if value.IsFinite(v.High - v.Low) {
			chance *= max(0, min(c.High, v.High)-max(c.Low, v.Low)) / (v.High - v.Low)
		}
	}
	return chance
}

// inferEach hands each record to the place's table.
func (b *builder) inferEach(step *ir.Infer, set func(ir.Slot, column)) {
	op := &vector.Infer{Place: step.Place, Slots: len(b.model.Slots)}
	linked := map[ir.Slot]bool{}
	step.Reads(func(slot ir.Slot) {
		if !linked[slot] {
			linked[slot], op.Reads = true, append(op.Reads, vector.Link{Column: b.slots[slot], Slot: int32(slot)})
		}
	})
	step.Writes(func(slot ir.Slot) {
		if b.needed[slot] {
			link := vector.Link{Column: b.take(), Slot: int32(slot)}
			op.Writes = append(op.Writes, link)
			set(slot, link.Column)
		}
	})
	b.emit(op, -lossOfCall-lossOfCopy*float64(len(op.Reads)+len(op.Writes)))
}

func (b *builder) defuzzify(place *fuzzy.Place, levels []column) column {
	switch table := place.Defuzzifier.(type) {
	case fuzzy.Choice:
		return b.strongest(levels)
	case *fuzzy.Bands:
		bands := slices.Clone(table.Bands)
		for i, band := range bands {
			bands[i].A, bands[i].B = levels[band.A], levels[band.B]
		}
		return b.centroid(bands, table.Axis)
	case *fuzzy.Polygons:
		return b.centroid(b.regionBands(table, slices.Clone(levels)), table.Axis)
	case *fuzzy.Curves:
		op := &vector.Curves{To: b.take(), Levels: levels, Table: table, Scratch: b.extend(2 + 3*table.Options + len(table.Regions))}
		b.emit(op, gainOfDecay*float64(table.Options))
		return op.To
	}
	op := &vector.Level{To: b.take(), Levels: levels, Room: int(place.Value - place.Degrees), Table: place.Defuzzifier.(fuzzy.Leveller)}
	b.emit(op, -lossOfCall-lossOfCopy*float64(len(levels)))
	return op.To
}

// strongest follows fuzzy.Strongest.
func (b *builder) strongest(degrees []column) column {
	best, toBeat := b.noValue(), b.zero()
	for i, degree := range degrees {
		beats := b.less(toBeat, degree)
		best, toBeat = b.choose(beats, b.constant(float64(i)), best), b.choose(beats, b.mul(degree, b.constant(1+value.Tie)), toBeat)
	}
	return best
}

func (b *builder) regionBands(table *fuzzy.Polygons, levels []column) (bands []fuzzy.Band) {
	for _, region := range table.Regions {
		level := levels[region.A]
		if region.B != region.A {
			level = b.max(level, levels[region.B])
		}
		levels = append(levels, level)
		for _, band := range region.Bands {
			band.A, band.B = level, level
			bands = append(bands, band)
		}
	}
	return bands
}

func (b *builder) centroid(bands []fuzzy.Band, axis fuzzy.Axis) column {
	centre := &vector.Centre{To: b.take(), Area: b.take(), Moment: b.take(), Axis: axis}
	b.emit(&vector.Bands{Area: centre.Area, Moment: centre.Moment, Bands: bands}, gainOfBand*float64(len(bands)))
	b.emit(centre, gainOfDivision+3*gainOfBranch)
	return centre.To
}

func (b *builder) weighted(place *fuzzy.Place, how *fuzzy.Weighted) column {
	sum, weight := b.take(), b.take()
	b.scope(func() []column {
		if how.Factors != nil {
			b.weighLinear(b.rules(place), how, sum, weight)
		} else {
			b.weighEach(b.rules(place), place.Options, sum, weight)
		}
		return nil
	})
	if how.Average {
		sum = b.div(sum, weight)
	}
	unfired := b.less(weight, b.constant(fuzzy.Underflow))
	b.refuseOutside(b.choose(unfired, b.zero(), sum), -math.MaxFloat64, math.MaxFloat64, false)
	return b.choose(unfired, b.noValue(), sum)
}

func (b *builder) weighLinear(rules []rule, how *fuzzy.Weighted, sum, weight column) {
	w := vector.Weighing{Sum: sum, Weight: weight}
	for i, slot := range how.Slots {
		if i == 0 || slot != how.Slots[0] { // the rest is padding
			w.Inputs = append(w.Inputs, b.slots[ir.Slot(slot)])
		}
	}
	byMin := !slices.ContainsFunc(rules, func(r rule) bool { return r.and != fuzzy.ByMin || r.weight != 1 })
	for _, r := range rules {
		pair := vector.Pair{A: r.first, B: r.last}
		if !byMin && (r.and != fuzzy.ByProduct || r.weight != 1) {
			pair = vector.Pair{A: b.unweighted(r), B: b.constant(r.weight)}
		}
		row := how.Factors[int(r.option)*(len(how.Slots)+1):]
		w.Rules, w.Factors = append(w.Rules, pair), append(append(w.Factors, row[:len(w.Inputs)]...), row[len(how.Slots)])
	}
	gain := gainOfRule * float64(len(rules)*(1+len(w.Inputs)))
	if byMin {
		b.emit((*vector.WeighMins)(&w), gain)
	} else {
		b.emit((*vector.WeighProducts)(&w), gain)
	}
}

func (b *builder) weighEach(rules []rule, options []fuzzy.Option, sum, weight column) {
	sumSoFar, weightSoFar := b.zero(), b.zero()
	for _, r := range rules {
		b.scope(func() []column {
			firing, number := b.firing(r), options[r.option].Number.(ir.Expr)
			part := b.mul(firing, b.expr(number, firing))
			if !b.model.IsHarmless(number) {
				part = b.ifFired(firing, part)
			}
			b.emit(&vector.Add{To: sum, X: sumSoFar, Y: part}, gainOfOp)
			b.emit(&vector.Add{To: weight, X: weightSoFar, Y: firing}, gainOfOp)
			return nil
		})
		sumSoFar, weightSoFar = sum, weight
	}
}
