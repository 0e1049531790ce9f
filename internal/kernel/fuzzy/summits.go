package fuzzy

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Summits reduces the maxima of terms that each have one peak, under max. Only the
// highest terms count, and each is highest on one stretch.
type Summits struct {
	Axis   Axis
	Reduce Reduction
	Terms  []Summit // by option
}

// Summit is a term with one peak.
type Summit struct {
	Clips       bool // its implication is min, and otherwise product
	Peak        float64
	Left, Right float64 // of the stretch on which it has that degree

	// Up to the ceiling, Sides gives the stretch on which it reaches a level. Their
	// variable is the level itself for a straight term, which has no Shape.
	Ceiling float64
	Sides   Layers
	// A curved term is too flat above its ceiling for polynomials. Its sides then lie within these.
	Shape    Shape
	From, To float64
}

// stretch returns where the term is highest, as a level shapes it.
func (s *Summit) stretch(level float64) (left, right float64) {
	if !s.Clips || level >= s.Peak {
		return s.Left, s.Right
	}
	if s.Shape == nil {
		return s.Sides.At(level, level)
	}
	if level <= s.Ceiling {
		return s.Sides.At(level, Depth(level))
	}
	return s.side(level, s.From, s.Left), s.side(level, s.To, s.Right)
}

func (s *Summit) side(level, outer, inner float64) float64 {
	excess := func(x float64) float64 { return s.Shape.At(x) - level }
	atOuter, atInner := excess(outer), excess(inner)
	if atOuter >= 0 {
		return outer
	}
	if atInner <= 0 {
		return inner
	}
	return Root(excess, outer, inner, atOuter, atInner, 0)
}

// Defuzzify implements Defuzzifier.
func (d *Summits) Defuzzify(p *RuleBase, f []float64, _ *Work) float64 { return d.Of(f[p.Degrees:]) }

// Of implements Leveller, with two scratch slots for each option.
func (d *Summits) Of(levels []float64) float64 {
	lefts, rights := levels[len(d.Terms):], levels[2*len(d.Terms):]
	top := 0.0
	for i := range d.Terms {
		term := &d.Terms[i]
		top = Max(top, Conjoin(levels[i], term.Peak, term.Clips))
	}
	if top < Underflow {
		return math.NaN()
	}
	n := 0
	for i := range d.Terms {
		if term := &d.Terms[i]; Conjoin(levels[i], term.Peak, term.Clips) >= top*(1-value.Tie) {
			left, right := term.stretch(levels[i])
			j := n
			for n++; j > 0 && lefts[j-1] > left; j-- {
				lefts[j], rights[j] = lefts[j-1], rights[j-1]
			}
			lefts[j], rights[j] = left, right
		}
	}
	x := lefts[0]
	switch {
	case d.Reduce == SmallestOfMax:
	case n > 1:
		x = d.ofSeveral(lefts[:n], rights)
	case d.Reduce == MeanOfMax:
		x = (x + rights[0]) / 2
	default:
		x = rights[0]
	}
	return d.Axis.limit(x)
}

// ofSeveral takes stretches in the order in which they start, and follows maxima.
func (d *Summits) ofSeveral(lefts, rights []float64) float64 {
	point := float64(1e-7 * (d.Axis.High - d.Axis.Low))
	var plateaus, peaks extent
	reached := math.Inf(-1)
	for i, left := range lefts {
		if left > reached+point {
			peaks.add(left, rights[i], 1)
		}
		if from := max(left, reached); rights[i] > from {
			plateaus.add(from, rights[i], rights[i]-from)
		}
		reached = max(reached, rights[i])
	}
	if d.Reduce == LargestOfMax {
		return reached
	}
	if plateaus.weight > point {
		return plateaus.reduce(MeanOfMax)
	}
	return peaks.reduce(MeanOfMax)
}
