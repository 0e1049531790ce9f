package fuzzy

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Reduction is the way in which a set becomes a number.
type Reduction uint8

// The reductions.
const (
	Centroid Reduction = iota
	Bisector
	MeanOfMax
	SmallestOfMax
	LargestOfMax
	WeightedAverage
	WeightedSum
)

// Weighted defuzzifies Takagi-Sugeno and Tsukamoto rules, summing rule by rule.
type Weighted struct {
	Average bool
	// Where every option is linear in a few slots, Factors holds a row for each:
	// its factor of each slot, then its constant.
	Slots   []int32
	Factors []float64
}

// Defuzzify implements Defuzzifier.
func (d *Weighted) Defuzzify(p *RuleBase, f []float64, w *Work) float64 {
	var sum, weight float64
	if d.Factors != nil {
		sum, weight = d.sumLinear(f, w)
	} else {
		for _, firing := range w.Fired {
			sum += float64(firing.Degree * p.Options[firing.Option].Number.Eval(f, firing.Degree))
			weight += firing.Degree
		}
	}
	if weight < Underflow {
		return math.NaN()
	}
	if d.Average {
		sum /= weight
	}
	return value.Otherwise(sum, math.Inf(1))
}

func (d *Weighted) sumLinear(f []float64, w *Work) (sum, weight float64) {
	if len(d.Slots) == 4 { // the compiler pads fewer
		a, b, c, e := f[d.Slots[0]], f[d.Slots[1]], f[d.Slots[2]], f[d.Slots[3]]
		for _, firing := range w.Fired {
			row := (*[5]float64)(d.Factors[5*int(firing.Option):])
			number := float64(row[0]*a) + float64(row[1]*b) + float64(row[2]*c) + float64(row[3]*e) + row[4]
			sum, weight = sum+float64(firing.Degree*number), weight+firing.Degree
		}
		return sum, weight
	}
	width := len(d.Slots) + 1
	for _, firing := range w.Fired {
		row, number := d.Factors[int(firing.Option)*width:][:width], 0.0
		for i, slot := range d.Slots {
			number += float64(row[i] * f[slot])
		}
		sum, weight = sum+float64(firing.Degree*(number+row[width-1])), weight+firing.Degree
	}
	return sum, weight
}

// Singletons defuzzifies terms that are single numbers, each at its aggregated
// firing.
type Singletons struct{ Reduce Reduction }

// Defuzzify implements Defuzzifier.
func (d Singletons) Defuzzify(p *RuleBase, f []float64, w *Work) float64 {
	degrees := f[p.Degrees:][:p.Graded]
	numbers := w.floats(len(degrees))
	var total, moment, top float64
	for i, degree := range degrees {
		if degree > 0 {
			numbers[i] = p.Options[i].Number.Eval(f, degree)
			total, moment, top = total+degree, moment+float64(degree*numbers[i]), Max(top, degree)
		}
	}
	switch {
	case !value.IsFinite(moment):
		return math.Inf(1)
	case d.Reduce == Centroid:
		return moment / total
	}
	var chosen extent
	for i, degree := range degrees {
		if degree == 0 {
			continue
		}
		if d.Reduce == Bisector && isMedian(numbers[i], numbers, degrees, total) ||
			d.Reduce != Bisector && degree >= top*(1-value.Tie) {
			chosen.add(numbers[i], numbers[i], 1)
		}
	}
	return chosen.reduce(d.Reduce)
}

func isMedian(x float64, numbers, degrees []float64, total float64) bool {
	var below, above float64
	for i, degree := range degrees {
		if numbers[i] < x {
			below += degree
		} else if numbers[i] > x {
			above += degree
		}
	}
	return Max(below, above) <= total*(0.5+value.Tie)
}

// extent gathers weighted stretches of a range.
type extent struct{ low, high, moment, weight float64 }

func (e *extent) add(from, to, weight float64) {
	if e.weight == 0 {
		e.low, e.high = from, to
	}
	e.low, e.high = min(e.low, from), max(e.high, to)
	e.moment += float64(weight * (from + to) / 2)
	e.weight += weight
}

func (e *extent) reduce(by Reduction) float64 {
	switch by {
	case SmallestOfMax:
		return e.low
	case LargestOfMax:
		return e.high
	case Bisector:
		return (e.low + e.high) / 2
	default:
		return e.moment / e.weight
	}
}

// Stack is the centroid where conclusions add up, so that each rule brings its
// own area. An option is a Polygon if that has bands, and otherwise Curved.
type Stack struct {
	Axis     Axis
	Polygons []Polygon
	Curved   []Curved
}

// Defuzzify implements Defuzzifier.
func (d *Stack) Defuzzify(_ *RuleBase, _ []float64, w *Work) float64 { return d.OfRules(w.Fired) }

// OfRules implements Piler.
func (d *Stack) OfRules(fired []Firing) float64 {
	var area, moment, curvedArea, curvedMoment float64
	for _, firing := range fired {
		if polygon, r := &d.Polygons[firing.Option], &d.Curved[firing.Option]; polygon.Bands != nil {
			area, moment = polygon.addTo(area, moment, firing.Degree)
		} else if firing.Degree < r.Top {
			a, m := r.filledTo(firing.Degree, Depth(firing.Degree))
			curvedArea, curvedMoment = curvedArea+a, curvedMoment+m
		} else {
			curvedArea, curvedMoment = curvedArea+r.Area, curvedMoment+r.Moment
		}
	}
	return d.Axis.Centre(area+curvedArea, moment+curvedMoment)
}
