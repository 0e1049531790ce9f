package fuzzy

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Interval type-2 rules fire to a degree between a lower and an upper bound.
// Karnik and Mendel's type reduction finds the smallest and the largest centre
// that degrees within those bounds allow, and the value is midway between them.

// lowerFirings lists the lower bound of each rule that fired, in the same order.
func (p *RuleBase) lowerFirings(f []float64, w *Work) []Firing {
	w.merged = append(w.merged[:0], w.Fired...)
	for i := range w.merged {
		firing := &w.merged[i]
		for j := range p.Lower { // an override is in none, and has no bounds
			table := &p.Lower[j]
			if row := int(firing.Row - table.FirstRow); row >= 0 && row*table.Width < len(table.Rows) {
				firing.Degree = Min(firing.Degree, table.degree(f, row))
			}
		}
	}
	return w.merged
}

func (r *Rules) degree(f []float64, row int) float64 {
	slots := r.Rows[row*r.Width:][1:r.Width]
	degree := f[slots[0]]
	for _, slot := range slots[1:] {
		degree = r.And.Func()(degree, f[slot])
	}
	if r.Weights != nil {
		degree *= r.Weights[row]
	}
	return Max(0, degree)
}

// switchPoint is Karnik and Mendel's iteration. It moves in one direction for as
// long as the centre, with the upper bounds on that side of it, does.
func switchPoint(start, direction, precision float64, centre func(at float64) float64) float64 {
	at := start
	for i := 0; i < 2000; i++ {
		next := centre(at)
		moved := (next - at) * direction
		if moved > 0 {
			at = next
		}
		if !(moved > precision) {
			break
		}
	}
	return at
}

// IntervalAverage defuzzifies type-2 Takagi-Sugeno rules.
type IntervalAverage struct{}

// Defuzzify implements Defuzzifier.
func (IntervalAverage) Defuzzify(p *RuleBase, f []float64, w *Work) float64 {
	lower, n := p.lowerFirings(f, w), len(w.Fired)
	ends := w.floats(2 * n)
	for i, firing := range w.Fired {
		option := &p.Options[firing.Option]
		a := option.Number.Eval(f, firing.Degree)
		b := a
		if option.LowerNumber != nil {
			b = option.LowerNumber.Eval(f, firing.Degree)
		}
		if ends[i], ends[n+i] = min(a, b), max(a, b); !value.IsFinite(a - b) {
			return math.Inf(1)
		}
	}
	reduce := func(numbers []float64, direction float64) float64 {
		return switchPoint(math.Inf(-int(direction)), direction, 0, func(at float64) float64 {
			var sum, weight float64
			for i, z := range numbers {
				degree := lower[i].Degree
				if (z-at)*direction > 0 {
					degree = w.Fired[i].Degree
				}
				sum, weight = sum+float64(degree*z), weight+degree
			}
			return sum / weight
		})
	}
	return (reduce(ends[:n], -1) + reduce(ends[n:], 1)) / 2
}

// IntervalCentroid defuzzifies type-2 Mamdani rules, on the continuous sets.
type IntervalCentroid struct{ Lower, Upper Profile }

// Defuzzify implements Defuzzifier.
func (d *IntervalCentroid) Defuzzify(p *RuleBase, f []float64, w *Work) float64 {
	upper, lower := tracerIn(&w.tracers[0]), tracerIn(&w.tracers[1])
	lower.start(&d.Lower, p, p.lowerFirings(f, w))
	upper.start(&d.Upper, p, w.Fired)
	lower.trace()
	lowerArea, _ := sumSpans(lower.spans)
	// The ends hang on as little of the upper set as the lower one weighs.
	upper.allowance, upper.negligible = min(upper.allowance, d.Upper.Tolerance*lowerArea), 0
	if lowerArea == 0 {
		upper.allowance = math.Inf(1)
	}
	upper.trace()
	area, moment := sumSpans(upper.spans)
	axis := d.Upper.Axis
	switch {
	case area < Underflow:
		return math.NaN()
	case lowerArea == 0:
		return value.Clamp((upper.spans[0].from+upper.spans[len(upper.spans)-1].to)/2, axis.Low, axis.High)
	}
	reduce := func(direction float64) float64 {
		return switchPoint(axis.Origin+moment/area, direction, 1e-13*(axis.High-axis.Low), func(at float64) float64 {
			upperArea, upperMoment := upper.beyond(at, direction)
			lowerArea, lowerMoment := lower.beyond(at, -direction)
			return axis.Origin + (upperMoment+lowerMoment)/(upperArea+lowerArea)
		})
	}
	return value.Clamp((reduce(-1)+reduce(1))/2, axis.Low, axis.High)
}

// beyond integrates the traced outline on one side of x.
func (t *tracer) beyond(x, side float64) (area, moment float64) {
	for i := range t.spans {
		s := &t.spans[i]
		from, to := max(s.from, x), s.to
		if side < 0 {
			from, to = s.from, min(s.to, x)
		}
		if from == s.from && to == s.to {
			area, moment = area+s.area, moment+s.moment
		} else if from < to {
			partArea, partMoment := t.part(s, from, to)
			area, moment = area+partArea, moment+partMoment
		}
	}
	return area, moment
}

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
