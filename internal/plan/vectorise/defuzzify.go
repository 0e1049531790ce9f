package vectorise

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/kernel/vector"
	"github.com/fzr-lang/fzr/internal/plan"
)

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

// stacked gives each rule its own bands, which fill to the lower of two columns.
func (b *builder) stacked(place *fuzzy.Place, table *fuzzy.Stack) (centre column) {
	b.scope(func() []column {
		var bands []fuzzy.Band
		for _, r := range b.rules(place) {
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
		return []column{centre}
	})
	return centre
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
			w.Inputs = append(w.Inputs, b.slots[plan.Slot(slot)])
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
			firing, number := b.firing(r), options[r.option].Number.(plan.Expr)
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
