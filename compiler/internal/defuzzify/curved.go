package defuzzify

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// layerTolerance bounds a layer's error, relative to the area of a term above it.
// A centroid sums tens of them and must stay within 1e-6 of its range.
const layerTolerance = 3e-8

func (r *region) curved(axis fuzzy.Axis) fuzzy.Curved {
	feet, tops := make([]mark, len(r.edges)), make([]mark, len(r.edges))
	for i, e := range r.edges {
		foot, top := e.ends(e.from, e.to)
		feet[i], tops[i] = e.markAt(foot), e.markAt(top)
	}
	filledTo := func(level float64) (area, moment float64) {
		for i, e := range r.edges {
			foot, top := feet[i], tops[i]
			at := foot
			if level >= top.y {
				at = top
			} else if level > foot.y {
				at = e.markAt(e.passes(level))
			}
			flat := level * math.Abs(top.x-at.x)
			area += e.sign * (at.area - foot.area + flat)
			moment += e.sign * (at.moment - foot.moment + flat*((top.x+at.x)/2-e.origin))
		}
		return area, moment
	}
	levels, reach := r.levels(), (axis.High-axis.Low)/2
	perLevel := layering{
		at: func(level float64) (float64, float64) {
			area, moment := filledTo(level)
			return area / level, moment / level
		},
		suffices: func(doubts [2]float64, high float64) bool {
			return all(r.under, func(t *track) bool {
				return doubts[0]+doubts[1]/reach <= layerTolerance*t.width*min(1, t.level/high)+1e-14*reach
			})
		},
	}
	curved := fuzzy.Curved{A: r.a, B: r.b, Bottom: levels[0], Top: levels[len(levels)-1], Layers: perLevel.cover(levels)}
	curved.Area, curved.Moment = filledTo(curved.Top)
	return curved
}
