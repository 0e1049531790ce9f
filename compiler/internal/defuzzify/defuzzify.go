// Package defuzzify does the geometry of terms on a range, once, so that
// defuzzifying a record is little more than a few polynomials.
//
// A term is cut into flanks on which it is smooth and monotone. Under min and
// max the flanks bound regions, whose area and moment are tabulated against the
// level to which they fill. Other norms get panels for a fuzzy.Profile to trace.
package defuzzify

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/stdlib"
)

// Term is a concluded set, cut to a finite Low and High, with its implication.
type Term struct {
	stdlib.Set
	Imply fuzzy.Norm
	Rules int // that conclude it
}

// Plan returns the fastest exact defuzzifier for the terms, and the number of
// slots that it needs after their degrees.
func Plan(terms []Term, low, high float64, aggregate fuzzy.Norm, reduce fuzzy.Reduction) (fuzzy.Defuzzifier, int) {
	tracks, axis := lay(terms, low, high)
	centroid, clipsOrScales := reduce == fuzzy.Centroid, implyBy(tracks, fuzzy.ByMin, fuzzy.ByProduct)
	if centroid && aggregate == fuzzy.BySum && implyBy(tracks, fuzzy.ByProduct) { // each term is scaled by the sum of its firings
		return wholeTerms(tracks, axis), 0
	}
	if centroid && clipsOrScales && aggregate == fuzzy.BySum {
		return stack(tracks, axis), 0
	}
	if centroid && clipsOrScales && aggregate == fuzzy.ByMax {
		if table, scratch := tabulate(tracks, axis); table != nil {
			return table, scratch
		}
	}
	if clipsOrScales && aggregate == fuzzy.ByMax && reduce > fuzzy.Bisector {
		if table := summits(tracks, axis, reduce); table != nil {
			return table, 2 * len(tracks)
		}
	}
	if clipsOrScales && aggregate == fuzzy.ByMax && straight(tracks) {
		return lines(tracks, axis, reduce), 0
	}
	if centroid && aggregate == fuzzy.ByMax && implyBy(tracks, fuzzy.ByProduct) && len(tracks) <= fuzzy.MaxCurves {
		if table := skyline(tracks, axis); table != nil {
			return table, 0
		}
	}
	general := profile(tracks, axis, aggregate, reduce)
	if centroid && general.Smooth && aggregate != fuzzy.ByMax {
		if table := nodes(tracks, axis, aggregate); table != nil {
			return table, 0
		}
		if table := overlay(tracks, general, aggregate); table != nil {
			return table, 0
		}
	}
	if reduce == fuzzy.Bisector && aggregate == fuzzy.ByMax && implyBy(tracks, fuzzy.ByMin) {
		if table := halves(tracks, general); table != nil {
			return table, 0
		}
	}
	return general, 0
}

func implyBy(tracks []*track, norms ...fuzzy.Norm) bool {
	return all(tracks, func(t *track) bool { return slices.Contains(norms, t.Imply) })
}

func straight(tracks []*track) bool { return all(tracks, func(t *track) bool { return t.Straight }) }

// PlanInterval returns the defuzzifier for type-2 terms, given both of their bounds.
func PlanInterval(lower, upper []Term, low, high float64, aggregate fuzzy.Norm) *fuzzy.IntervalCentroid {
	plan := func(terms []Term) fuzzy.Profile {
		tracks, axis := lay(terms, low, high)
		return *profile(tracks, axis, aggregate, fuzzy.Bisector) // which also integrates up to a point
	}
	return &fuzzy.IntervalCentroid{Lower: plan(lower), Upper: plan(upper)}
}

func lay(terms []Term, low, high float64) ([]*track, fuzzy.Axis) {
	axis := fuzzy.Axis{Origin: low/2 + high/2, Low: low, High: high}
	tracks := make([]*track, len(terms))
	for i, term := range terms {
		tracks[i] = newTrack(term, axis.Origin)
		tracks[i].option = int32(i)
	}
	return tracks, axis
}

// Measure returns the area under a set between its finite Low and High, and the
// centre of that area.
func Measure(set stdlib.Set) (area, centre float64) {
	origin := set.Low/2 + set.High/2
	area, moment := newTrack(Term{Set: set}, origin).whole()
	return area, origin + moment/area
}

// Turns lists, in order, the places between which a set is monotone. Those that
// it must search for, it seeks between low and high.
func Turns(set stdlib.Set, low, high float64) []float64 {
	turns := slices.Clone(set.Corners)
	if set.Probes != nil && !math.IsInf(high-low, 0) {
		const evenProbes = 2048
		probes := slices.Concat(set.Probes, set.Corners)
		for i := range evenProbes + 1 {
			probes = append(probes, low+(high-low)*float64(i)/evenProbes)
		}
		turns = append(turns, extrema(set.Shape.At, within(probes, low, high), 0)...)
	}
	return within(turns, -math.MaxFloat64, math.MaxFloat64)
}

// Overlap is the height of the smaller of two sets, between low and high.
func Overlap(a, b stdlib.Set, low, high float64) (height float64) {
	cut := func(set stdlib.Set) *track {
		set.Low, set.High = max(set.Low, low), min(set.High, high)
		return newTrack(Term{Set: set}, 0)
	}
	tracks := []*track{cut(a), cut(b)}
	for _, x := range slices.Concat(knots(tracks), pairCuts(tracks, true, false)) {
		height = max(height, min(a.Shape.At(x), b.Shape.At(x)))
	}
	return height
}

// extrema finds where g turns, from its values at the sorted probes. It ignores
// changes within rounding, and within the noise.
func extrema(g func(float64) float64, probes []float64, noise float64) (turns []float64) {
	if len(probes) == 0 {
		return nil
	}
	direction, before, last, lastY := 0.0, probes[0], probes[0], g(probes[0])
	for _, x := range probes[1:] {
		y := g(x)
		if !(math.Abs(y-lastY) > noise+1e-13*math.Abs(y)) {
			continue
		}
		if (y-lastY)*direction < 0 {
			turns = append(turns, fuzzy.PeakNear(func(x float64) float64 { return direction * g(x) }, before, last, x))
		}
		direction, before, last, lastY = math.Copysign(1, y-lastY), last, x, y
	}
	return turns
}

// within sorts the distinct numbers from low to high.
func within(xs []float64, low, high float64) []float64 {
	xs = slices.DeleteFunc(xs, func(x float64) bool { return !(low <= x && x <= high) })
	slices.Sort(xs)
	return slices.CompactFunc(xs, func(a, b float64) bool { return math.Abs(a-b) <= 1e-15*math.Abs(a) })
}

func all[T any](list []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !holds(item) })
}
