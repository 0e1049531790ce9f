package fuzzy

import (
	"math"
	bitset "math/bits"
)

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

// Decay returns e^-x for x >= 0, to about a unit in the last place.
func Decay(x float64) float64 {
	if x > Vanishing {
		return 0
	}
	shifted := Rounder - float64(x*PerStep)
	steps, k := shifted-Rounder, bits(shifted)
	r := -x - float64(steps*StepHigh) - float64(steps*StepLow)
	scale := fromBits(bits(PowersOfTwo[k&(tableSize-1)]) + k>>8<<52)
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
