package induce

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/internal/train/tune"
)

// Between these, the squares of numbers neither overflow nor vanish.
const finest, largest = 1e-90, 1e90

// A feature is what an effect may depend on: an input, or a part of a date.
type feature struct {
	input     *plan.Variable
	part      *datePart // or nil
	elements  []string  // of a category: those that are not rare. The rare ones follow as one level
	hasRare   bool
	hasGaps   bool
	discrete  bool     // it has few different numbers
	direction float64  // 1 or -1 if its effect must rise or fall
	twin      *feature // an earlier one that says the same, as a column of months does of a date's; mostly nil

	fine  *axis
	line  *axis // for a number with more than two knots: its ends alone
	scout *axis // on which pairs are first tried; nil if it joins none
}

func (f *feature) isCategory() bool { return f.input.Kind == plan.Category }

// isFlag reports a number that is only ever 0 or 1.
func (f *feature) isFlag() bool {
	return f.part == nil && f.discrete && slices.Equal(f.fine.knots, []float64{0, 1})
}

// An axis spreads each row over two neighbouring levels. The levels of a number are its
// knots, and those of a category its elements. Gaps have a last level of their own.
type axis struct {
	*feature
	size  int
	knots []float64
	ranks []float64 // of the knots, from 0 to 1: the scale on which effects are smooth
	steps []float64 // for each knot, a measure of the rows below it
	spots []spot    // by row

	priors []prior // that an effect on this axis alone may have
}

// A spot gives a row to the levels at and at+1.
type spot struct {
	at        int32
	low, high float32
}

func (a *axis) spotOn(level int) spot {
	if level == a.size-1 {
		return spot{int32(level - 1), 0, 1}
	}
	return spot{int32(level), 1, 0}
}

// locate finds a number between knots, and takes one beyond them as the nearer end.
func locate(knots []float64, x float64) (at int, share float64) {
	if len(knots) < 2 {
		return 0, 0
	}
	at, _ = slices.BinarySearch(knots[1:len(knots)-1], x)
	return at, min(max((x-knots[at])/(knots[at+1]-knots[at]), 0), 1)
}

func interpolate(knots, values []float64, x float64) float64 {
	at, share := locate(knots, x)
	if share == 0 {
		return values[at]
	}
	return values[at]*(1-share) + values[at+1]*share
}

// finish returns nil for a feature that cannot vary.
func (f *feature) finish(a *axis, levels int) *feature {
	if a.feature, a.size, f.fine = f, levels, a; f.hasGaps {
		a.size++
	}
	if a.size < 2 {
		return nil
	}
	return f
}

func findTwins(features []*feature) {
	for i, f := range features {
		if k := slices.IndexFunc(features[:i], func(other *feature) bool {
			return f.direction == 0 && other.direction == 0 && f.isCategory() == other.isCategory() && f.hasGaps == other.hasGaps && slices.Equal(f.fine.spots, other.fine.spots)
		}); k >= 0 {
			f.twin = features[k]
		}
	}
}

func newCategory(input *plan.Variable, values []float64) *feature {
	const leastCount, mostInTable = 3, 12
	f, counts := &feature{input: input}, make([]int, len(input.Elements))
	for _, x := range values {
		if math.IsNaN(x) {
			f.hasGaps = true
		} else {
			counts[int(x)]++
		}
	}
	levels := slices.Repeat([]int{-1}, len(counts))
	for i, element := range input.Elements {
		if counts[i] >= leastCount && element != input.Otherwise {
			levels[i], f.elements = len(f.elements), append(f.elements, element)
		} else if counts[i] > 0 {
			f.hasRare = true
		}
	}
	a, known := &axis{spots: make([]spot, len(values))}, len(f.elements)
	if f.hasRare {
		known++
	}
	if f.finish(a, known) == nil {
		return nil
	}
	for row, x := range values {
		switch {
		case math.IsNaN(x):
			a.spots[row] = a.spotOn(known)
		case levels[int(x)] < 0:
			a.spots[row] = a.spotOn(known - 1)
		default:
			a.spots[row] = a.spotOn(levels[int(x)])
		}
	}
	if a.priors = priorsOf(a); a.size <= mostInTable && (!f.hasGaps || !slices.Contains(f.elements, "missing")) {
		f.scout = a
	}
	return f
}

func newNumber(f *feature, values []float64) *feature {
	sorted := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if slices.Sort(sorted); len(sorted) == 0 {
		return nil
	}
	low, high := dataset.InlierRange(sorted)
	if low < high && high-low < finest || max(-low, high) > largest {
		return nil
	}
	for i, x := range sorted {
		sorted[i] = min(max(x, low), high)
	}
	a := &axis{spots: make([]spot, len(values))}
	a.knots, f.discrete = knotsOf(sorted)
	if f.hasGaps = len(sorted) < len(values); f.finish(a, len(a.knots)) == nil {
		return nil
	}
	last := len(a.knots) - 1
	for row, x := range values {
		if at, share := locate(a.knots, x); math.IsNaN(x) {
			a.spots[row] = a.spotOn(a.size - 1)
		} else {
			a.spots[row] = spot{int32(at), float32(1 - share), float32(share)}
		}
	}
	a.rank()
	if a.priors = priorsOf(a); last > 1 {
		f.line = f.coarse(2)
		f.line.priors = priorsOf(f.line)
	}
	if f.direction == 0 && last > 0 {
		f.scout = f.coarse(min(max(3, int(math.Pow(float64(len(values)), 0.22))), 8))
	}
	return f
}

// rank sets the knots apart by the rows between them, and in part by their distance.
func (a *axis) rank() {
	counts, last := make([]float64, a.size), len(a.knots)-1
	for _, s := range a.spots {
		counts[s.at], counts[s.at+1] = counts[s.at]+float64(s.low), counts[s.at+1]+float64(s.high)
	}
	a.steps = make([]float64, last+1)
	for k := range last {
		a.steps[k+1] = a.steps[k] + math.Sqrt(1+counts[k]+counts[k+1])
	}
	for k, x := range a.knots {
		a.ranks = append(a.ranks, (a.steps[k]/max(1, a.steps[last])+(x-a.knots[0])/max(finest, a.knots[last]-a.knots[0]))/2)
	}
}

// knotsOf places round knots at even steps of rank, with more in the tails.
func knotsOf(sorted []float64) (knots []float64, discrete bool) {
	const fewest, most, mostDiscrete = 8, 96, 32
	var distinct, masses []float64
	count := min(max(fewest, int(2*math.Sqrt(float64(len(sorted))))), most)
	total, step := 0.0, float64(len(sorted))/float64(count)
	for i, x := range sorted {
		if i == 0 || x != sorted[i-1] {
			distinct, masses = append(distinct, x), append(masses, 0)
		}
		if mass := &masses[len(masses)-1]; *mass < step { // or one common value would take the knots of the rest
			*mass, total = *mass+1, total+1
		}
	}
	if len(distinct) <= max(count, min(mostDiscrete, len(sorted)/4)) {
		for i := 1; i < len(distinct)-1; i++ {
			distinct[i] = tune.Round(distinct[i], min(distinct[i]-distinct[i-1], distinct[i+1]-distinct[i]), 3)
		}
		return distinct, len(distinct) <= mostDiscrete
	}
	var chosen []int
	passed, reached := 0.0, -1
	for i, mass := range masses {
		share := (passed + mass/2) / total
		share = 0.7*share + 0.3*math.Acos(1-2*share)/math.Pi
		if rank := int(share * float64(count)); rank > reached || mass >= step || i == len(masses)-1 {
			chosen, reached = append(chosen, i), rank
		}
		passed += mass
	}
	for k, i := range chosen {
		x, gap := distinct[i], math.Inf(1)
		if k > 0 {
			gap = x - distinct[chosen[k-1]]
		}
		if k < len(chosen)-1 {
			gap = min(gap, distinct[chosen[k+1]]-x)
		}
		if k == 0 || k == len(chosen)-1 {
			gap = min(gap, max(math.Abs(x)/5, gap/100)) // an end is rounded little
		}
		rounded := tune.Round(x, max(gap/2, finest), 1)
		if inward := k == 0 && rounded > x || k == len(chosen)-1 && rounded < x; inward { // the ends must hold all numbers
			rounded = tune.Round(x+math.Copysign(math.Pow10(int(math.Floor(math.Log10(gap/2))))/2, x-rounded), gap/2, 1)
		}
		if masses[i] >= step {
			rounded = tune.Round(x, gap, 3)
		}
		if k == 0 || rounded > knots[len(knots)-1] {
			knots = append(knots, rounded)
		}
	}
	return knots, false
}

// coarse returns an axis with at most so many of the fine one's knots.
func (f *feature) coarse(count int) *axis {
	fine, last := f.fine, len(f.fine.knots)-1
	if count > last {
		return fine
	}
	a := &axis{feature: f, size: count + fine.size - len(fine.knots), spots: make([]spot, len(fine.spots))}
	for i, k := 0, -1; i < count; i++ {
		at, share := locate(fine.steps, fine.steps[last]*float64(i)/float64(count-1))
		k = min(max(k+1, at+int(share+0.5)), last-(count-1-i))
		a.knots, a.ranks = append(a.knots, fine.knots[k]), append(a.ranks, fine.ranks[k])
	}
	type stretch struct {
		at       int32
		from, to float32
	}
	stretches := make([]stretch, last)
	for k := range stretches {
		at, to := locate(a.knots, fine.knots[k+1])
		stretches[k] = stretch{int32(at), float32((fine.knots[k] - a.knots[at]) / (a.knots[at+1] - a.knots[at])), float32(to)}
	}
	for row, s := range fine.spots {
		if int(s.at) == last {
			a.spots[row] = a.spotOn(a.size - 1)
			continue
		}
		on := stretches[s.at]
		share := s.low*on.from + s.high*on.to
		a.spots[row] = spot{on.at, 1 - share, share}
	}
	return a
}

// refine restates values on the axis as values on the feature's fine one.
func (a *axis) refine(values []float64) []float64 {
	fine := make([]float64, 0, a.fine.size)
	for _, x := range a.fine.knots {
		fine = append(fine, interpolate(a.knots, values, x))
	}
	return append(fine, values[len(a.knots):]...)
}
