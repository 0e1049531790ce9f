package resonance

import (
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// MaxReading bounds what can be learned, so that no width overflows.
const MaxReading = 1e100

// Scale is what training saw of one input. Low..High maps to 0..1.
type Scale struct{ Min, Low, High, Max float64 }

// scaleOf sets Low and High four deviations from the mean, or at the extremes if
// those are nearer. The outermost values are pulled in first, or a few glitches
// would squeeze all other readings together.
func scaleOf(column []float64) Scale {
	const tail, deviations, sampled = 0.005, 4, 8192
	scale := Scale{Min: slices.Min(column), Max: slices.Max(column)}
	sample := make([]float64, min(len(column), sampled))
	for i := range sample {
		sample[i] = column[spread(i, len(sample), len(column))]
	}
	slices.Sort(sample)
	low, high := quantile(sample, tail), quantile(sample, 1-tail)
	if low == high { // a rare flag
		scale.Low, scale.High = scale.Min, scale.Max
		return scale
	}
	var mean, square float64
	for _, x := range sample {
		share := (value.Clamp(x, low, high) - low) / (high - low)
		mean += share / float64(len(sample))
		square += share * share / float64(len(sample))
	}
	reach := float64(deviations * math.Sqrt(square-float64(mean*mean)))
	scale.Low = max(scale.Min, low+float64((mean-reach)*(high-low)))
	scale.High = min(scale.Max, low+float64((mean+reach)*(high-low)))
	return scale
}

// spread picks the ith of n rows from a total: one from each stretch, at a place
// that follows no period of the data.
func spread(i, n, total int) int {
	from, to := int(int64(i)*int64(total)/int64(n)), int(int64(i+1)*int64(total)/int64(n))
	return from + int(mix(uint64(i))%uint64(to-from))
}

// mix is the output function of SplitMix64.
func mix(x uint64) uint64 {
	x *= 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func quantile(sorted []float64, share float64) float64 {
	return sorted[int(math.Round(share*float64(len(sorted)-1)))]
}

// Width is the yardstick of differences. For an input that never varied it is a
// tenth of its size, or 1 at zero.
func (s Scale) Width() float64 {
	switch {
	case s.High > s.Low:
		return s.High - s.Low
	case s.Low != 0:
		return math.Abs(s.Low) / 10
	}
	return 1
}

// Beyond is the number of widths by which x lies outside all that training saw.
func (s Scale) Beyond(x float64) float64 {
	if x >= s.Min && x <= s.Max {
		return 0
	}
	return max(s.Min-x, x-s.Max) / s.Width()
}

func (s Scale) place(x float64) float64 {
	switch {
	case s.Low == s.High:
		return 0.5
	case x <= s.Low:
		return 0
	case x >= s.High:
		return 1
	}
	return (x - s.Low) / (s.High - s.Low)
}

// complement turns a reading into a unit vector: each input's place on its scale, and
// then 1 minus each, which keeps the magnitude that normalising would lose.
func complement(scales []Scale, reading, u []float64) []float64 {
	for i, x := range reading {
		u[i] = scales[i].place(x)
		u[len(reading)+i] = 1 - u[i]
	}
	return normalise(u)
}

// code is complement, or for raw readings what ART-2's input field settles to.
func (s *Settings) code(scales []Scale, reading, u []float64) error {
	if !s.Raw {
		complement(scales, reading, u)
		return nil
	}
	largest := 0.0
	for i, x := range reading {
		if x < 0 {
			return &value.Fault{Variable: s.Inputs[i], Cause: fmt.Sprintf("is %v, and raw coding cannot see a negative number; set coding: complement", x)}
		} else if x > largest {
			largest = x
		}
	}
	if largest == 0 {
		return &value.Fault{Variable: s.Name, Cause: "reads only zeros, which have no direction; set coding: complement"}
	}
	for i, x := range reading {
		u[i] = x / largest // or its square might overflow
	}
	if normalise(u); s.Noise > 0 {
		for i, x := range u {
			if x < s.Noise {
				u[i] = 0
			}
		}
		normalise(u)
	}
	return nil
}

// Admit returns the error of a reading that cannot be learned.
func (s *Settings) Admit(reading []float64) error {
	for i, x := range reading {
		if !(math.Abs(x) <= MaxReading) {
			return &value.Fault{Variable: s.Inputs[i], Cause: fmt.Sprintf("is %v, and only numbers within ±%v can be learned", x, MaxReading)}
		}
	}
	if !s.Raw {
		return nil
	}
	var scratch room
	return s.code(nil, reading, scratch.take(len(reading)))
}
