package fuzzy

import "math"

// Bell is 1 / (1 + |(x-Centre)·Scale|^(2·Slope)).
type Bell struct {
	Centre, Scale, Slope float64
	Powers               *Powers // of twice the slope; may be nil
}

// Powers raises numbers to one exponent, to 3e-14 of the result, in a sixth of the time of
// an exponential and a logarithm. A number is a power of two, times the middle of one of
// the steps from 1 to 2, times nearly 1, and each of those has its own power here.
type Powers struct {
	Octaves [PowerOctaves]float64
	Steps   [PowerSteps]float64
	Series  [6]float64 // of (1+r)^exponent - 1, from the factor of r on
}

// The layout of Powers.
const (
	PowerOctaves = 32
	LowestOctave = -20
	PowerSteps   = 64
)

// GoString keeps an address out of a printed shape, which serves as a key.
func (*Powers) GoString() string { return "powers" }

// stepInverses holds the inverse of each step's middle.
var stepInverses = func() (table [PowerSteps]float64) {
	for i := range table {
		table[i] = 1 / (1 + float64((float64(i)+0.5)/PowerSteps))
	}
	return table
}()

// At is the degree of x.
func (s Bell) At(x float64) float64 {
	z, t := (x-s.Centre)*s.Scale, s.Powers
	b := bits(z)
	octave, step := uint64(b>>52&2047-(1023+LowestOctave)), b>>46&(PowerSteps-1)
	if t == nil || octave >= PowerOctaves {
		return s.untabled(x)
	}
	r := float64(fromBits(b&(1<<52-1)|oneBits)*stepInverses[step]) - 1
	r2, c, near := r*r, &t.Series, float64(t.Octaves[octave]*t.Steps[step])
	series := c[0] + float64(r*c[1]) + float64(r2*(c[2]+float64(r*c[3]))) + float64(r2*r2*(c[4]+float64(r*c[5])))
	return 1 / (1 + near + float64(near*r*series))
}

func (s Bell) untabled(x float64) float64 {
	if IsWholeSlope(s.Slope) {
		return s.WholeAt(x)
	}
	z := (x - s.Centre) * s.Scale
	return 1 / (1 + math.Exp(s.Slope*math.Log(float64(z*z))))
}

// IsWholeSlope reports the slopes that WholeAt takes.
func IsWholeSlope(slope float64) bool { return slope == 1 || slope == 2 || slope == 3 || slope == 4 }

// WholeAt is At by multiplication, and small enough for Go to inline.
func (s Bell) WholeAt(x float64) float64 {
	z := (x - s.Centre) * s.Scale
	power := float64(z * z)
	switch square := float64(power * power); s.Slope {
	case 2:
		power = square
	case 3:
		power = float64(power * square)
	case 4:
		power = float64(square * square)
	}
	return 1 / (1 + power)
}
