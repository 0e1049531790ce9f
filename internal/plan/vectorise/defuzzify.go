package vectorise

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/kernel/vector"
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
		return b.centre(b.sumBands(bands), table.Axis)
	case *fuzzy.Polygons:
		return b.centre(b.sumBands(b.regionBands(table, slices.Clone(levels))), table.Axis)
	case *fuzzy.Wedges:
		return b.wedges(table, levels)
	case *fuzzy.Exposures:
		op := &vector.Exposures{To: b.Take(), Levels: levels, Table: table, Scratch: b.Extend(3 + len(levels))}
		b.Emit(op, (column.GainOfDecay+gainOfLayer)*float64(len(levels)))
		return op.To
	case *fuzzy.Curves:
		op := &vector.Curves{To: b.Take(), Levels: levels, Table: table, Scratch: b.Extend(2 + 3*table.Options + len(table.Regions))}
		b.Emit(op, (column.GainOfDecay+gainOfLayer)*float64(len(levels)))
		return op.To
	case *fuzzy.Summits:
		result, isPlain := b.summit(table, levels)
		return b.Choose(isPlain, result, b.levelEach(base, levels, isPlain))
	}
	return b.levelEach(base, levels, 0)
}

// levelEach hands each record to the defuzzifier, but for those in a mask, if that is not 0.
func (b *builder) levelEach(base *fuzzy.RuleBase, levels []id, skip id) id {
	op := &vector.Level{To: b.Take(), Levels: levels, Room: int(base.Value - base.Degrees), Skip: skip, Table: base.Defuzzifier.(fuzzy.Leveller)}
	if skip == 0 {
		b.Emit(op, -lossOfCall-lossOfCopy*float64(len(levels)))
	} else {
		b.Emit(op, gainOfTable)
	}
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

// sums are the columns of an area and its moment.
type sums struct{ area, moment id }

func (b *builder) sumBands(bands []fuzzy.Band) sums {
	op := &vector.Bands{Area: b.Take(), Moment: b.Take(), Bands: bands}
	b.Emit(op, gainOfBand*float64(len(bands)))
	return sums{op.Area, op.Moment}
}

func (b *builder) centre(of sums, axis fuzzy.Axis) id {
	op := &vector.Centre{To: b.Take(), Area: of.area, Moment: of.moment, Axis: axis}
	b.Emit(op, column.GainOfDivision+3*column.GainOfBranch)
	return op.To
}

func (b *builder) wedges(table *fuzzy.Wedges, levels []id) id {
	var bands []fuzzy.Band
	for i, full := range table.Full {
		bands = append(bands, fuzzy.Band{A: levels[i], B: levels[i], Top: math.MaxFloat64, Area: [2]float64{full[0]}, Moment: [3]float64{full[1]}})
	}
	total, wedges := b.sumBands(bands), slices.Clone(table.Wedges)
	for i, wedge := range wedges {
		wedges[i].A, wedges[i].B = levels[wedge.A], levels[wedge.B]
	}
	b.Emit(&vector.Wedges{Area: total.area, Moment: total.moment, Wedges: wedges}, gainOfLayer*float64(len(wedges)))
	return b.centre(total, table.Axis)
}

func (b *builder) layered(layers *fuzzy.Layers, level, depth id) (first, second id) {
	op := &vector.Layered{First: b.Take(), Second: b.Take(), Level: level, Depth: depth, Layers: layers}
	b.Emit(op, gainOfLayer)
	return op.First, op.Second
}

// summit follows fuzzy.Summits.Of for the records in its mask, in which just one term is highest, and needs no search.
func (b *builder) summit(table *fuzzy.Summits, levels []id) (result, isPlain id) {
	c, top := b.Constant, b.Zero()
	var heights []id
	for i, term := range table.Terms {
		if term.Clips {
			heights = append(heights, b.Min(levels[i], c(term.Peak)))
		} else {
			heights = append(heights, b.Mul(levels[i], c(term.Peak)))
		}
		top = b.Max(top, heights[i])
	}
	enough, left, right, doubts := b.Mul(top, c(1-value.Tie)), b.Zero(), b.Zero(), b.Zero()
	for i := range table.Terms {
		b.Scope(func() []id {
			term, level := &table.Terms[i], levels[i]
			from, to, doubt := c(term.Left), c(term.Right), b.One() // more than one in all is too many
			if term.Clips {
				isCut, variable := b.Less(level, c(term.Peak)), level
				if term.Shape != nil {
					variable, doubt = b.Depth(level), b.Choose(isCut, b.Choose(b.Less(c(term.Ceiling), level), c(2), doubt), doubt)
				}
				first, last := b.layered(&term.Sides, level, variable)
				from, to = b.Choose(isCut, first, from), b.Choose(isCut, last, to)
			}
			isHighest := b.AtMost(enough, heights[i])
			left, right, doubts = b.Choose(isHighest, from, left), b.Choose(isHighest, to, right), b.Choose(isHighest, b.Add(doubts, doubt), doubts)
			return []id{left, right, doubts}
		})
	}
	switch result = left; table.Reduce {
	case fuzzy.MeanOfMax:
		result = b.Mul(b.Add(left, right), c(0.5))
	case fuzzy.LargestOfMax:
		result = right
	default:
	}
	low, high, isEmpty := c(table.Axis.Low), c(table.Axis.High), b.Less(top, c(fuzzy.Underflow))
	result = b.Choose(b.Less(result, low), low, b.Choose(b.Less(high, result), high, result))
	return b.Choose(isEmpty, b.NoValue(), result), b.Choose(isEmpty, isEmpty, b.Equal(doubts, b.One()))
}

// stacked gives each rule its own bands, which fill to the lower of two columns, or else its own curved region.
func (b *builder) stacked(base *fuzzy.RuleBase, table *fuzzy.Stack) (centre id) {
	b.Scope(func() []id {
		var bands []fuzzy.Band
		var curved []rule
		for _, r := range b.rules(base) {
			if table.Polygons[r.option].Bands == nil {
				curved = append(curved, r)
				continue
			}
			if r.and != fuzzy.ByMin || r.weight != 1 {
				r.first = b.firing(r)
				r.last = r.first
			}
			for _, band := range table.Polygons[r.option].Bands {
				band.A, band.B = r.first, r.last
				bands = append(bands, band)
			}
		}
		total := b.sumBands(bands)
		if curved != nil {
			more := b.sumCurved(curved, table.Curved)
			total = sums{b.Add(total.area, more.area), b.Add(total.moment, more.moment)}
		}
		centre = b.centre(total, table.Axis)
		return []id{centre}
	})
	return centre
}

func (b *builder) sumCurved(rules []rule, regions []fuzzy.Curved) sums {
	total, soFar := sums{b.Take(), b.Take()}, sums{b.Zero(), b.Zero()}
	for _, r := range rules {
		b.Scope(func() []id {
			region, firing := &regions[r.option], b.firing(r)
			area, moment := b.Constant(region.Area), b.Constant(region.Moment)
			if region.Top > 0 { // a term may lie outside the range
				isCut := b.Less(firing, b.Constant(region.Top))
				first, second := b.layered(&region.Layers, firing, b.Depth(firing))
				area, moment = b.Choose(isCut, b.Mul(first, firing), area), b.Choose(isCut, b.Mul(second, firing), moment)
			}
			b.Emit(&vector.Add{To: total.area, X: soFar.area, Y: area}, column.GainOfOp)
			b.Emit(&vector.Add{To: total.moment, X: soFar.moment, Y: moment}, column.GainOfOp)
			return nil
		})
		soFar = total
	}
	return total
}

func (b *builder) piled(base *fuzzy.RuleBase, table fuzzy.Piler) id {
	op := &vector.Pile{To: b.Take(), Table: table}
	b.Scope(func() []id {
		for _, r := range b.rules(base) {
			op.Firings, op.Options = append(op.Firings, b.firing(r)), append(op.Options, r.option)
		}
		b.Emit(op, -lossOfCall)
		return nil
	})
	return op.To
}
