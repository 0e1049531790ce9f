package defuzzify

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// overlay integrates the algebraic sum of the terms for every count of each. It
// returns nil for other norms, for terms with several peaks, and where the rules
// are too many.
func overlay(tracks []*track, general *fuzzy.Profile, aggregate fuzzy.Norm) *fuzzy.Overlay {
	const mostCounts, mostPanels = 128, 48
	axis, counts, tolerance := general.Axis, 1, math.Inf(1)
	for _, t := range tracks {
		if counts *= t.Rules + 1; counts > mostCounts || !t.isHump() || t.Low < axis.Low || t.High > axis.High {
			return nil
		}
		tolerance = min(tolerance, 3e-8*t.width*t.level)
	}
	if aggregate != fuzzy.ByAlgebraicSum || !implyBy(tracks, fuzzy.ByMin) {
		return nil
	}
	table := &fuzzy.Overlay{Axis: axis, Faint: *general}
	var panels [][]fuzzy.Pair
	totals := make([]mark, counts)
	for cuts := within(append(knots(tracks), axis.Low, axis.High), axis.Low, axis.High); len(cuts) > 1; {
		if len(panels)+len(cuts) > mostPanels {
			return nil
		}
		middle := (cuts[0] + cuts[1]) / 2
		pairs, ends := fitPanel(tracks, totals, cuts[0], cuts[1], axis, tolerance)
		if pairs == nil {
			cuts = slices.Insert(cuts, 1, middle)
			continue
		}
		table.Edges, table.Middle = append(table.Edges, cuts[0]-axis.Origin), append(table.Middle, middle-axis.Origin)
		panels, totals, cuts = append(panels, pairs), ends, cuts[1:]
	}
	table.Edges = table.Edges[1:]
	for step := range table.Guide {
		panel, _ := slices.BinarySearch(table.Edges, axis.Low-axis.Origin+(axis.High-axis.Low)*(float64(step)+1e-9)/float64(len(table.Guide)))
		table.Guide[step] = uint8(panel)
	}
	for index := range counts {
		for _, pairs := range panels {
			table.Integrals = append(table.Integrals, pairs[index])
		}
	}
	stride := len(panels)
	for _, t := range tracks {
		sides, _ := t.sides(2*t.level, t.origin) // where they are coarse the term is flat, and the area does not feel it
		table.Terms = append(table.Terms, fuzzy.Hump{Stride: stride, Peak: 2 * t.level, Sides: sides})
		stride *= t.Rules + 1
	}
	return table
}

// overlaid is the algebraic sum of the terms, each as often as its digit of the
// index says. The first term's digit is the lowest.
func overlaid(tracks []*track, index int) fuzzy.ShapeFunc {
	return func(x float64) (y float64) {
		digits := index
		for _, t := range tracks {
			for range digits % (t.Rules + 1) {
				y = fuzzy.AlgebraicSum(y, t.at(x))
			}
			digits /= t.Rules + 1
		}
		return y
	}
}

// fitPanel continues each sum's integrals over one panel, or returns nil if that
// is too wide.
func fitPanel(tracks []*track, totals []mark, from, to float64, axis fuzzy.Axis, tolerance float64) (pairs []fuzzy.Pair, ends []mark) {
	inside := (to - from) * 1e-10 // so that an upright edge counts from within
	for index, total := range totals {
		sum := overlaid(tracks, index)
		upTo := func(x float64) (area, moment float64) {
			var y fuzzy.Samples
			fuzzy.Sample(&y, sum, from, x, sum(from+inside), sum(x-inside))
			area, moment, _ = y.Integrate(from-axis.Origin, x-axis.Origin)
			return total.area + area, total.moment + moment
		}
		pair, doubts := fitPair(upTo, (from+to)/2, (to-from)/2)
		if doubts[0]+doubts[1]/(axis.High-axis.Low) > tolerance {
			return nil, nil
		}
		area, moment := upTo(to)
		pairs, ends = append(pairs, pair), append(ends, mark{area: area, moment: moment})
	}
	return pairs, ends
}

// skyline plans the centroid of scaled terms under max, or returns nil if they
// take too many panels.
func skyline(tracks []*track, axis fuzzy.Axis) *fuzzy.Skyline {
	const mostPanels = 400
	table := &fuzzy.Skyline{Axis: axis}
	for queue := zones(tracks, slices.Concat(knots(tracks), pairCuts(tracks, false, true))); len(queue) > 0; {
		if len(table.Panels)+len(queue) > mostPanels {
			return nil
		}
		z := queue[0]
		if panel, fits := z.skyPanel(axis); !fits {
			left, right := z.halves()
			queue = slices.Replace(queue, 0, 1, left, right)
		} else if queue = queue[1:]; panel.Parts != nil {
			table.Panels = append(table.Panels, panel)
		}
	}
	return table
}

// skyPanel fits each term to a share of its own area, which scales with it.
func (z zone) skyPanel(axis fuzzy.Axis) (panel fuzzy.SkyPanel, fits bool) {
	panel.Half = (z.to - z.from) / 2
	for _, f := range z.flanks {
		allowed := layerTolerance * f.width * f.level
		upTo := f.integralsFrom(z.from)
		part := fuzzy.SkyPart{Option: f.option, First: f.At(z.from), Last: f.At(z.to)}
		if part.Area, part.Moment = upTo(z.to); part.Area < allowed/10 {
			continue
		}
		var doubts [2]float64
		if part.Integrals, doubts = fitPair(upTo, z.middle(), panel.Half); doubts[0]+doubts[1]/(axis.High-axis.Low) > 4*allowed {
			return panel, false
		}
		panel.Parts = append(panel.Parts, part)
	}
	return panel, true
}

// integralsFrom returns the area and the moment from a place, up to any to its right.
func (f *flank) integralsFrom(from float64) func(x float64) (area, moment float64) {
	start := f.markAt(from)
	return func(x float64) (area, moment float64) {
		m := f.markAt(x)
		if f.first > f.last { // its marks count from the right
			return start.area - m.area, start.moment - m.moment
		}
		return m.area - start.area, m.moment - start.moment
	}
}
