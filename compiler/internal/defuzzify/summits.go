package defuzzify

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// summits plans the maxima of clipped or scaled terms under max. It returns nil unless each has one peak.
func summits(tracks []*track, axis fuzzy.Axis, reduce fuzzy.Reduction) *fuzzy.Summits {
	table := &fuzzy.Summits{Axis: axis, Reduce: reduce}
	for _, t := range tracks {
		if !t.isHump() {
			return nil
		}
		s := fuzzy.Summit{Clips: t.Imply == fuzzy.ByMin, Peak: 2 * t.level, Ceiling: 2 * t.level}
		if s.Left, s.Right = t.summit(); s.Clips && t.Straight {
			s.Sides = t.straightSides()
		} else if s.Clips {
			s.Shape, s.Ceiling = t.Shape, s.Peak*(1-1e-6)
			s.From, s.To = t.reaches(s.Peak * (1 - 2e-6))
			var fits bool
			if s.Sides, fits = t.sides(s.Ceiling, 0); !fits {
				return nil
			}
		}
		table.Terms = append(table.Terms, s)
	}
	return table
}

// summit is the stretch on which a hump is at its peak.
func (t *track) summit() (left, right float64) {
	left, right = math.Inf(1), math.Inf(-1)
	for _, f := range t.flanks {
		if from, to, ok := f.summit(); ok {
			left, right = min(left, from), max(right, to)
		}
	}
	return left, right
}

// summit is the part of the flank, if any, on which its term is at its peak. A curve
// that has all but reached 1, as a steep sigmoid soon does, has a plateau there.
func (f *flank) summit() (from, to float64, ok bool) {
	foot, top := f.ends(f.from, f.to)
	peak := 2 * f.level * (1 - value.Tie)
	edge := f.passes(peak)
	if edge != foot && (!f.Saturates || math.Abs(top-edge) <= 1e-3*f.width) {
		edge = top
	}
	return min(edge, top), max(edge, top), f.At(top) >= peak
}

// isHump reports whether the term only rises and then only falls.
func (t *track) isHump() bool {
	var depths []float64
	for i, f := range t.flanks {
		if i > 0 && t.flanks[i-1].to < f.from {
			return false
		}
		depths = append(depths, -f.first, -f.last)
	}
	if depths == nil {
		return false
	}
	peak := slices.Index(depths, slices.Min(depths))
	slices.Reverse(depths[:peak])
	return slices.IsSorted(depths[:peak]) && slices.IsSorted(depths[peak:])
}

// reaches returns where a hump first and last has a level.
func (t *track) reaches(level float64) (left, right float64) {
	left, right = math.Inf(1), math.Inf(-1)
	for _, f := range t.flanks {
		if _, top := f.ends(f.from, f.to); f.At(top) >= min(level, 2*t.level) {
			left, right = min(left, top, f.passes(level)), max(right, top, f.passes(level))
		}
	}
	return left, right
}

// sides tabulates reaches up to a ceiling, measured from an origin.
func (t *track) sides(ceiling, origin float64) (layers fuzzy.Layers, fits bool) {
	ends := layering{
		at: func(level float64) (left, right float64) {
			left, right = t.reaches(level)
			return left - origin, right - origin
		},
		suffices: func(doubts [2]float64, _ float64) bool { return doubts[0]+doubts[1] <= 3e-8*t.width },
	}
	levels := slices.DeleteFunc(t.region().levels(), func(level float64) bool { return level >= ceiling })
	layers = ends.cover(append(levels, ceiling))
	return layers, !ends.coarse
}

// straightSides is reaches as lines in the level. A level that ties with a shelf takes it in.
func (t *track) straightSides() (layers fuzzy.Layers) {
	levels := t.region().levels()
	for i := len(levels) - 1; i > 0; i-- {
		low, high := levels[i-1], levels[i]
		middle := low + (high-low)/2
		left, right := t.reaches(high)
		lowerLeft, lowerRight := t.reaches(middle)
		lines := fuzzy.Pair{{left, (left - lowerLeft) / (high - middle)}, {right, (right - lowerRight) / (high - middle)}}
		layers.List = append(layers.List, fuzzy.Layer{From: low * (1 + value.Tie), Middle: high, Pair: lines})
	}
	return layers
}
