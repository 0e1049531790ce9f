package fuzzy

import "math"

// Wedges is the exact centroid of straight terms that firings scale, under max, where no
// more than two ever overlap. Of two that do, one counts in full, and the other by the
// wedge in which it stands higher.
type Wedges struct {
	Axis   Axis
	Full   [][2]float64 // by option, the area and the moment that count in full
	Wedges []Wedge
}

// Wedge is a stretch on which the terms A and B are both lines, and B counts in full.
type Wedge struct {
	A, B                         int32
	FirstA, LastA, FirstB, LastB float64
	Width, Middle                float64
}

// Over returns the area and the moment by which A stands over B, given their levels.
func (w *Wedge) Over(a, b float64) (area, moment float64) {
	return Lead(float64(a*w.FirstA)-float64(b*w.FirstB), float64(a*w.LastA)-float64(b*w.LastB), w.Width, w.Middle)
}

// Lead returns the area and the moment of what a line has above 0, given its ends on a stretch.
func Lead(before, after, whole, middle float64) (area, moment float64) {
	first, last := Max(0, before), Max(0, after)
	share := (first + last) / Max(math.Abs(before)+math.Abs(after), math.SmallestNonzeroFloat64) // of the stretch
	width := share * whole
	area = float64((first + last) * 0.5 * width)
	return area, float64(area*middle) + float64((last-first)*whole*width*(0.25-float64(share*(1.0/6))))
}

// Defuzzify implements Defuzzifier.
func (d *Wedges) Defuzzify(p *RuleBase, f []float64, _ *Work) float64 { return d.Of(f[p.Degrees:]) }

// Of implements Leveller.
func (d *Wedges) Of(levels []float64) float64 {
	var area, moment float64
	for i := range d.Full {
		area, moment = area+float64(levels[i]*d.Full[i][0]), moment+float64(levels[i]*d.Full[i][1])
	}
	for i := range d.Wedges {
		w := &d.Wedges[i]
		a, m := w.Over(levels[w.A], levels[w.B])
		area, moment = area+a, moment+m
	}
	return d.Axis.Centre(area, moment)
}
