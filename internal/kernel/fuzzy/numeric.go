package fuzzy

import "math"

// Root finds where g is zero between a and b, at which it has the values ga and
// gb of opposite signs. It is Chandrupatla's method: inverse quadratic steps
// where they are safe, and bisection elsewhere.
func Root(g func(float64) float64, a, b, ga, gb, tolerance float64) float64 {
	tolerance = max(tolerance, 3e-16*max(math.Abs(a), math.Abs(b)))
	step := ga / (ga - gb)
	for i := 0; i < 200 && ga != 0 && gb != 0 && math.Abs(b-a) > 2*tolerance; i++ {
		least := tolerance / math.Abs(b-a)
		x := a + float64(min(max(step, least), 1-least)*(b-a))
		gx := g(x)
		c, gc := a, ga
		if (gx < 0) != (ga < 0) {
			c, gc, b, gb = b, gb, a, ga
		}
		a, ga, step = x, gx, 0.5
		if xi, phi := (a-b)/(c-b), (ga-gb)/(gc-gb); phi*phi < xi && (1-phi)*(1-phi) < 1-xi {
			step = float64(ga/(gb-ga)*(gc/(gb-gc))) + float64((c-a)/(b-a)*(ga/(gc-ga))*(gb/(gc-gb)))
		}
	}
	if ga == gb {
		return a
	}
	return a + float64(ga/(ga-gb)*(b-a))
}

// Peak finds the maximum of g between a and b by golden sections.
func Peak(g func(float64) float64, a, b float64) float64 {
	return PeakNear(g, a, a+float64(section*(b-a)), b)
}

const section = 2 - math.Phi

// PeakNear is Peak from a first guess x, which it never gives up for a worse one.
func PeakNear(g func(float64) float64, a, x, b float64) float64 {
	gx := g(x)
	for i := 0; i < 45; i++ {
		if math.Abs(x-a) > math.Abs(b-x) {
			a, b = b, a
		}
		probe := x + float64(section*(b-x))
		if gp := g(probe); gp > gx {
			a, x, gx = x, probe, gp
		} else {
			b = probe
		}
	}
	return x
}

// Samples are a curve's values at the seven Lobatto-Kronrod nodes of an interval.
type Samples [7]float64

const (
	outerNode = 0.816496580927726032732428024901963797 // √(2/3)
	innerNode = 0.447213595499957939281834733746255247 // √(1/5)
)

// fractions lists them as parts of the interval.
var fractions = Samples{0, (1 - outerNode) / 2, (1 - innerNode) / 2, 0.5, (1 + innerNode) / 2, (1 + outerNode) / 2, 1}

// Sample evaluates a shape at the inner nodes, between its values at the ends.
func Sample(y *Samples, s Shape, from, to, first, last float64) {
	y[0], y[6] = first, last
	for i := 1; i < 6; i++ {
		y[i] = s.At(from + float64(fractions[i]*(to-from)))
	}
}

func (y *Samples) line(first, last float64) {
	for i, node := range &fractions {
		y[i] = first + float64(node*(last-first))
	}
}

// Integrate returns the area under the samples and its moment about 0, exact to
// degree 9, and how far a rule of degree 5 differs in the area.
func (y *Samples) Integrate(from, to float64) (area, moment, doubt float64) {
	const end, outer, inner, middle = 11.0 / 420, 36.0 / 245, 125.0 / 588, 8.0 / 35
	width := to - from
	ends, outers, inners := y[0]+y[6], y[1]+y[5], y[2]+y[4]
	mean := float64(end*ends) + float64(outer*outers) + float64(inner*inners) + float64(middle*y[3])
	tilt := float64(end*(y[6]-y[0])) + float64(outer*outerNode*(y[5]-y[1])) + float64(inner*innerNode*(y[4]-y[2]))
	coarse := float64(ends*(1.0/12)) + float64(inners*(5.0/12))
	area = float64(mean * width)
	moment = float64(area*(from+to)/2) + float64(tilt*width*width/2)
	return area, moment, math.Abs(mean-coarse) * width
}

// FinerDoubt estimates the error of Integrate's own area, on a smooth curve.
func FinerDoubt(area, doubt float64) float64 { return 0.2 * doubt * math.Sqrt(doubt/area) }
