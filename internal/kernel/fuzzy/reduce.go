package fuzzy

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// A span is a stretch of an aggregated set's outline.
type span struct {
	panel                 int // of its Profile, or straight
	from, to, first, last float64
	area, moment          float64
}

const straight = -1

func sumSpans(spans []span) (area, moment float64) {
	for i := range spans {
		area, moment = area+spans[i].area, moment+spans[i].moment
	}
	return area, moment
}

// reduceSpans defuzzifies an outline. For a curved span, reach finds how far into
// it the area comes to an amount.
func reduceSpans(spans []span, axis Axis, by Reduction, reach func(s *span, amount float64) float64) float64 {
	switch area, moment := sumSpans(spans); {
	case area < Underflow:
		return math.NaN()
	case by == Centroid:
		return axis.Centre(area, moment)
	case by == Bisector:
		return value.Clamp(halve(spans, area, reach), axis.Low, axis.High)
	}
	return value.Clamp(maxima(spans, axis, by), axis.Low, axis.High)
}

// halve finds the number that halves the area. If that falls in a gap, it is
// the middle of the gap.
func halve(spans []span, area float64, reach func(*span, float64) float64) float64 {
	i, left := 0, area/2
	for ; i+1 < len(spans) && left > spans[i].area+float64(area*value.Tie); i++ {
		left -= spans[i].area
	}
	s := &spans[i]
	switch {
	case left >= s.area-float64(area*value.Tie) && i+1 < len(spans):
		return (s.to + spans[i+1].from) / 2
	case s.panel != straight:
		return reach(s, left)
	}
	part, first := left/s.area, s.first/(s.first+s.last)
	root := math.Sqrt(Max(0, float64(first*first)+float64(part*(1-2*first))))
	return s.from + float64((s.to-s.from)*(part/(first+root)))
}

// maxima reduces the places where the outline is highest. Plateaus count by
// their length, and single peaks only where there is no plateau.
func maxima(spans []span, axis Axis, by Reduction) float64 {
	top := 0.0
	for i := range spans {
		top = Max(top, Max(spans[i].first, spans[i].last))
	}
	top *= 1 - value.Tie
	point := 1e-7 * (axis.High - axis.Low) // a rounded peak is flat for about this long
	var plateaus, peaks extent
	addPeak := func(x, y float64) {
		if y >= top && (peaks.weight == 0 || math.Abs(x-peaks.high) > point) {
			peaks.add(x, x, 1)
		}
	}
	for i := range spans {
		s := &spans[i]
		if Min(s.first, s.last) >= top && s.area >= top*(1-value.Tie)*(s.to-s.from) {
			plateaus.add(s.from, s.to, s.to-s.from)
		}
		addPeak(s.from, s.first)
		addPeak(s.to, s.last)
	}
	if plateaus.weight > point {
		plateaus.low, plateaus.high = min(plateaus.low, peaks.low), max(plateaus.high, peaks.high)
		return plateaus.reduce(by)
	}
	return peaks.reduce(by)
}
