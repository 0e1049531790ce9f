package vectorise

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/kernel/vector"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/column"
)

func (b *builder) defuzzify(base *fuzzy.RuleBase, levels []id) id {
	switch table := base.Defuzzifier.(type) {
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
		op := &vector.Curves{To: b.Take(), Levels: levels, Table: table, Scratch: b.Extend(2 + 3*table.Options + len(table.Regions))}
		b.Emit(op, column.GainOfDecay*float64(table.Options))
		return op.To
	}
	op := &vector.Level{To: b.Take(), Levels: levels, Room: int(base.Value - base.Degrees), Table: base.Defuzzifier.(fuzzy.Leveller)}
	b.Emit(op, -lossOfCall-lossOfCopy*float64(len(levels)))
	return op.To
}

// strongest follows fuzzy.Strongest.
func (b *builder) strongest(degrees []id) id {
	best, toBeat := b.NoValue(), b.Zero()
	for i, degree := range degrees {
		beats := b.Less(toBeat, degree)
		best, toBeat = b.Choose(beats, b.Constant(float64(i)), best), b.Choose(beats, b.Mul(degree, b.Constant(1+value.Tie)), toBeat)
	}
	return best
}

func (b *builder) regionBands(table *fuzzy.Polygons, levels []id) (bands []fuzzy.Band) {
	for _, region := range table.Regions {
		level := levels[region.A]
		if region.B != region.A {
			level = b.Max(level, levels[region.B])
		}
		levels = append(levels, level)
		for _, band := range region.Bands {
			band.A, band.B = level, level
			bands = append(bands, band)
		}
	}
	return bands
}

func (b *builder) centroid(bands []fuzzy.Band, axis fuzzy.Axis) id {
	centre := &vector.Centre{To: b.Take(), Area: b.Take(), Moment: b.Take(), Axis: axis}
	b.Emit(&vector.Bands{Area: centre.Area, Moment: centre.Moment, Bands: bands}, gainOfBand*float64(len(bands)))
	b.Emit(centre, column.GainOfDivision+3*column.GainOfBranch)
	return centre.To
}

// stacked gives each rule its own bands, which fill to the lower of two columns.
func (b *builder) stacked(base *fuzzy.RuleBase, table *fuzzy.Stack) (centre id) {
	b.Scope(func() []id {
		var bands []fuzzy.Band
		for _, r := range b.rules(base) {
			if r.and != fuzzy.ByMin || r.weight != 1 {
				r.first = b.firing(r)
				r.last = r.first
			}
			for _, band := range table.Polygons[r.option].Bands {
				band.A, band.B = r.first, r.last
				bands = append(bands, band)
			}
		}
		centre = b.centroid(bands, table.Axis)
		return []id{centre}
	})
	return centre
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
	if how.Average {
		sum = b.Div(sum, weight)
	}
	unfired := b.Less(weight, b.Constant(fuzzy.Underflow))
	b.refuseOutside(b.Choose(unfired, b.Zero(), sum), -math.MaxFloat64, math.MaxFloat64, false)
	return b.Choose(unfired, b.NoValue(), sum)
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
