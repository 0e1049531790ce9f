package fuzzy

import (
	"math"
	bitset "math/bits"
)

// resolution is a little more than the relative step between two numbers.
const resolution = 3e-16

// Root finds where g is zero between a and b, at which it has the values ga and
// gb of opposite signs. It is Chandrupatla's method: inverse quadratic steps
// where they are safe, and bisection elsewhere.
func Root(g func(float64) float64, a, b, ga, gb, tolerance float64) float64 {
	tolerance = max(tolerance, resolution*max(math.Abs(a), math.Abs(b)))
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

// Smooth models spend most of their time in exp and log. These two use tables,
// and take a third of the time of package math's. Unlike those, they give the same
// bits on every processor, and the vector kernel repeats them step for step.

const tableSize = 256

// Lift is the power of two that keeps the faintest degrees normal while they are worked on.
const Lift = 64

// PowersOfTwo holds 2^(Lift + i/256).
var PowersOfTwo = func() (table [tableSize]float64) {
	const root = 0x8058d7d2d5e5f6b1 // 2^(1/256), with 63 bits after the point
	power := uint64(1 << 63)
	for i := range table {
		table[i] = float64(power) * (1 << (Lift - 63))
		high, low := bitset.Mul64(power, root)
		power = high<<1 | low>>63
	}
	return table
}()

// The constants of Decay.
const (
	Vanishing = 746     // past which e^-x rounds to 0
	Rounder   = 3 << 51 // adding it rounds to a whole number, held in the low bits
	PerStep   = tableSize / math.Ln2
	StepHigh  = 0x1.62e42fefp-1 / tableSize
	StepLow   = math.Ln2/tableSize - StepHigh
)

// Decay returns e^-x for x >= -600, to about a unit in the last place.
func Decay(x float64) float64 {
	if x > Vanishing {
		return 0
	}
	return expanded(reduced(x))
}

// capped stands in for Decay's own test, since its halves give 0 at Vanishing.
func capped(x float64) float64 {
	if x > Vanishing {
		return Vanishing
	}
	return x
}

// reduced and expanded are the halves of Decay up to Vanishing, each small enough for Go to inline.
func reduced(x float64) (r, scale float64) {
	shifted := Rounder - float64(x*PerStep)
	steps, k := shifted-Rounder, math.Float64bits(shifted)
	return -x - float64(steps*StepHigh) - float64(steps*StepLow), math.Float64frombits(math.Float64bits(PowersOfTwo[k&(tableSize-1)]) + k>>8<<52)
}

func expanded(r, scale float64) float64 {
	r2 := r * r
	series := r + float64(r2*(0.5+float64(r*(1.0/6))+float64(r2*(1.0/24))))
	return float64((scale + float64(scale*series)) * (1.0 / (1 << Lift)))
}

// Logarithm is of a number from 1 to 2, with that number's inverse.
type Logarithm struct{ Inverse, Log float64 }

// Logarithms are taken at the middles of 256 even steps.
var Logarithms = func() (table [tableSize]Logarithm) {
	for i := range table {
		middle := 1 + float64((float64(i)+0.5)/tableSize)
		z, series := (middle-1)/(middle+1), 0.0 // the logarithm is 2·atanh(z)
		for power := 33.0; power > 0; power -= 2 {
			series = 2/power + float64(z*z*series)
		}
		table[i] = Logarithm{1 / middle, z * series}
	}
	return table
}()

// Depth is sqrt(-ln level), on which the flank of a smooth term depends gently
// all the way down to the smallest level. The logarithm is good to 1e-14.
func Depth(level float64) float64 {
	b := bits(level * (1 << Lift))
	near := &Logarithms[b>>44&(tableSize-1)]
	r := float64(fromBits(b&(1<<52-1)|oneBits)*near.Inverse) - 1
	r2 := r * r
	series := r + float64(r2*(float64(r*(1.0/3))-0.5-float64(r2*0.25)))
	return math.Sqrt(Max(0, float64(float64(1023+Lift-b>>52)*math.Ln2)-near.Log-series))
}
