package lint

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
)

// A probe is a value to try for an input: a number, an element's index, or NaN
// for an absent one.
type probe struct {
	value  float64
	active []int // the indices of the terms that are above 0 there, rising
}

// An axis is an input with the values at which rules start or cease to fire.
type axis struct {
	*plan.Variable
	all    []probe
	sparse []probe // those with fewer active terms than their neighbours
}

// newAxis thins out the probes if they would take more memberships than the budget.
func newAxis(v *plan.Variable, thresholds []float64, budget int) *axis {
	a := &axis{Variable: v}
	if v.Elements == nil {
		a.probeNumbers(thresholds, budget)
	} else {
		a.probeElements()
	}
	if v.Optional && v.Default == nil {
		a.all = append(a.all, probe{value: math.NaN()})
	}
	return a
}

func (a *axis) probeElements() {
	for i := range a.Elements {
		a.all = append(a.all, probe{float64(i), []int{i}})
	}
	a.sparse = a.all
}

func (a *axis) probeNumbers(thresholds []float64, budget int) {
	values := withMidpoints(a.breakpoints(thresholds))
	stride := 1 + len(values)*len(a.Terms)/budget
	for i := 0; i < len(values); i += stride {
		p := probe{value: values[i]}
		for j, t := range a.Terms {
			if t.Shape != nil && t.Shape.At(p.value) > 0 {
				p.active = append(p.active, j)
			}
		}
		a.all = append(a.all, p)
	}
	// The middle of each run of equal probes stands for it.
	for start, end := 0, 0; start < len(a.all); start = end {
		active := a.all[start].active
		for end < len(a.all) && slices.Equal(a.all[end].active, active) {
			end++
		}
		if (start == 0 || len(a.all[start-1].active) >= len(active)) && (end == len(a.all) || len(a.all[end].active) >= len(active)) {
			a.sparse = append(a.sparse, a.all[(start+end-1)/2])
		}
	}
	slices.SortStableFunc(a.sparse, func(p, q probe) int { return len(p.active) - len(q.active) })
}

// breakpoints lists the corners and thresholds in the range, and its ends. Where
// it has none, numbers beyond the last corner or of everyday sizes serve.
func (a *axis) breakpoints(thresholds []float64) []float64 {
	points := append([]float64{a.Low, a.High}, thresholds...)
	for _, t := range a.Terms {
		points = append(points, t.Corners...)
	}
	const parts = 12 // a formula of a plain input may meet its own terms' corners at such shares
	for i := 1.0; i < parts && len(a.Terms) == 0; i++ {
		points = append(points, a.Low+(a.High-a.Low)*i/parts)
	}
	outside := func(x float64) bool { return !value.IsFinite(x) || x < a.Low || x > a.High }
	points = slices.DeleteFunc(points, outside)
	if math.IsInf(a.High-a.Low, 0) {
		if len(points) < 2 {
			points = append(points, 0, 1, 10, 100, 1000, 10_000)
		}
		points = slices.DeleteFunc(append(points, math.Floor(slices.Min(points))-1, math.Ceil(slices.Max(points))+1), outside)
	}
	slices.Sort(points)
	return slices.Compact(points)
}

func withMidpoints(points []float64) []float64 {
	values := points[:1:1]
	for i, high := range points[1:] {
		values = append(values, shortest(points[i]/2+high/2, high/20-points[i]/20), high)
	}
	return values
}

// shortest returns the number of fewest digits within a distance of x.
func shortest(x, within float64) float64 {
	const allDigits = 17
	for digits := 1; digits < allDigits; digits++ {
		if short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64); math.Abs(short-x) <= within {
			return short
		}
	}
	return x
}

// sample draws a probe's value, or a number between two neighbouring ones.
func (a *axis) sample(random *rand.Rand) float64 {
	i := random.IntN(len(a.all))
	low, high := a.all[i].value, a.all[min(i+1, len(a.all)-1)].value
	if a.Elements != nil || math.IsNaN(high) || random.IntN(2) == 0 {
		return low
	}
	return low + (high-low)*random.Float64()
}
