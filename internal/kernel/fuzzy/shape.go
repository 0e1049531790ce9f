package fuzzy

import (
	"math"
	"sort"
)

// Shape gives a number's degree of membership.
type Shape interface{ At(x float64) float64 }

// Monotone is a shape that takes each degree once, as Tsukamoto's rules need.
type Monotone interface {
	Shape
	Inverse(degree float64) float64
}

// ShapeFunc makes a Shape of a formula.
type ShapeFunc func(x float64) float64

// At calls the formula.
func (s ShapeFunc) At(x float64) float64 { return s(x) }

// Scaled lowers a shape's peak.
type Scaled struct {
	Height float64
	Shape  Shape
}

// At is the degree of x.
func (s Scaled) At(x float64) float64 { return float64(s.Height * s.Shape.At(x)) }

// Ramp rises from Foot until it reaches 1; it falls if Slope is negative.
type Ramp struct{ Foot, Slope float64 }

// At is the degree of x.
func (s Ramp) At(x float64) float64 { return Unit((x - s.Foot) * s.Slope) }

// Inverse is the number that has this degree.
func (s Ramp) Inverse(degree float64) float64 { return s.Foot + float64(degree*(1/s.Slope)) }

// Trapezoid rises from Left and falls to Right. It serves for triangles too.
type Trapezoid struct{ Left, Rise, Right, Fall float64 }

// At is the degree of x.
func (s Trapezoid) At(x float64) float64 {
	rising, falling := int64(math.Float64bits((x-s.Left)*s.Rise)), int64(math.Float64bits((s.Right-x)*s.Fall))
	return math.Float64frombits(uint64(max(0, min(rising, falling, oneBits))))
}

// Polyline joins points by lines, and stays level beyond the first and last.
// Where two points share an X, the higher counts there.
type Polyline struct{ X, Y []float64 }

// At is the degree of x.
func (s Polyline) At(x float64) float64 {
	i := 0
	if len(s.X) > 32 {
		i = sort.SearchFloat64s(s.X, x)
	} else {
		for _, corner := range s.X {
			i += count(corner < x)
		}
	}
	if i == len(s.X) {
		return s.Y[i-1]
	}
	if i > 0 && x < s.X[i] {
		return s.Y[i-1] + float64((s.Y[i]-s.Y[i-1])*((x-s.X[i-1])/(s.X[i]-s.X[i-1])))
	}
	degree := s.Y[i]
	for i++; i < len(s.X) && s.X[i] == x; i++ {
		degree = Max(degree, s.Y[i])
	}
	return degree
}

// Gauss is exp(-((x-Centre)·Scale)²).
type Gauss struct{ Centre, Scale float64 }

// At is the degree of x.
func (s Gauss) At(x float64) float64 {
	z := (x - s.Centre) * s.Scale
	return Decay(float64(z * z))
}

// TwoSidedGauss is the left half of one Gauss times the right half of another.
type TwoSidedGauss struct{ Left, Right Gauss }

// At is the degree of x.
func (s TwoSidedGauss) At(x float64) float64 {
	left, right := Max(0, (s.Left.Centre-x)*s.Left.Scale), Max(0, (x-s.Right.Centre)*s.Right.Scale)
	return Decay(float64(left*left) + float64(right*right))
}

// Sigmoid is 1 / (1 + exp(-Slope·(x-Centre))).
type Sigmoid struct{ Centre, Slope float64 }

// At is the degree of x.
func (s Sigmoid) At(x float64) float64 {
	z := (x - s.Centre) * s.Slope
	tail := Decay(math.Abs(z))
	return pick(z < 0, tail, 1) / (1 + tail)
}

// Inverse is the number that has this degree.
func (s Sigmoid) Inverse(degree float64) float64 {
	return s.Centre + math.Log(degree/(1-degree))/s.Slope
}

// SigmoidFloor is the least Slope·(x-Centre) at which two sigmoids share a division. Far below it that would overflow.
const SigmoidFloor = -300

// SigmoidDifference is |A - B|.
type SigmoidDifference struct{ A, B Sigmoid }

// At is the degree of x.
func (s SigmoidDifference) At(x float64) float64 {
	a, b := (x-s.A.Centre)*s.A.Slope, (x-s.B.Centre)*s.B.Slope
	if a >= SigmoidFloor && b >= SigmoidFloor {
		ra, scaleA := reduced(capped(a))
		rb, scaleB := reduced(capped(b))
		first, second := expanded(ra, scaleA), expanded(rb, scaleB)
		return math.Abs(first-second) / ((1 + first) * (1 + second))
	}
	if a > 0 { // mirror both, so that two near-ones never cancel
		s.A.Slope, s.B.Slope = -s.A.Slope, -s.B.Slope
	}
	return math.Abs(s.A.At(x) - s.B.At(x))
}

// SigmoidProduct is A·B.
type SigmoidProduct struct{ A, B Sigmoid }

// At is the degree of x.
func (s SigmoidProduct) At(x float64) float64 {
	a, b := (x-s.A.Centre)*s.A.Slope, (x-s.B.Centre)*s.B.Slope
	if a >= SigmoidFloor && b >= SigmoidFloor {
		ra, scaleA := reduced(capped(a))
		rb, scaleB := reduced(capped(b))
		return 1 / ((1 + expanded(ra, scaleA)) * (1 + expanded(rb, scaleB)))
	}
	return float64(s.A.At(x) * s.B.At(x))
}

// Spline is a Ramp whose two halves are parabolas: an S or a Z.
type Spline Ramp

// At is the degree of x.
func (s Spline) At(x float64) float64 { return Extremely(Ramp(s).At(x)) }

// Inverse is the number that has this degree.
func (s Spline) Inverse(degree float64) float64 { return Ramp(s).Inverse(Seldom(degree)) }

// Pi is an S times a Z.
type Pi struct{ S, Z Spline }

// At is the degree of x.
func (s Pi) At(x float64) float64 {
	rising, falling := Ramp(s.S).At(x), Ramp(s.Z).At(x)
	if Max(rising, falling) == 1 { // always, unless the flanks cross
		return Extremely(Min(rising, falling))
	}
	return float64(Extremely(rising) * Extremely(falling))
}

// Concave is a hyperbola that reaches 1 at End, and a half at End-Reach.
type Concave struct{ End, Reach float64 }

// At is the degree of x.
func (s Concave) At(x float64) float64 { return 1 / (1 + Max(0, (s.End-x)/s.Reach)) }

// Inverse is the number that has this degree.
func (s Concave) Inverse(degree float64) float64 { return s.End - float64(s.Reach*(1/degree-1)) }

// Cosine is one raised period of a cosine.
type Cosine struct{ Left, Right float64 }

// At is the degree of x.
func (s Cosine) At(x float64) float64 {
	return Very(math.Sin(math.Pi * Max(0, Min(x-s.Left, s.Right-x)) / (s.Right - s.Left)))
}

// Spike is exp(-|x-Centre|·Scale).
type Spike struct{ Centre, Scale float64 }

// At is the degree of x.
func (s Spike) At(x float64) float64 { return Decay(float64(math.Abs(x-s.Centre) * s.Scale)) }
