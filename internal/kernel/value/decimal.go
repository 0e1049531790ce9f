package value

import (
	"math"
	"slices"
)

// RoundTo rounds to so many decimal digits. Halves go away from 0, and so does 1.005,
// which is a half as it is written though its float lies just below.
func RoundTo(x, digits float64) float64 {
	if digits != math.Trunc(digits) || math.Abs(digits) > 300 {
		return math.NaN()
	}
	scale := math.Pow10(int(math.Abs(digits)))
	scaled := float64(x * scale)
	if digits < 0 {
		scaled = x / scale
	}
	if size := math.Abs(scaled); size >= MaxWhole/2 {
		return x
	} else if size < 1e13 {
		scaled = float64(scaled * (1 + 0x1p-51))
	}
	whole := math.Trunc(scaled + math.Copysign(0.49999999999999994, scaled)) // math.Round, in a few instructions
	if digits < 0 {
		return float64(whole * scale)
	}
	return whole / scale
}

// WholeQuotient is x / y without its fraction, so that x % y is what is left over.
func WholeQuotient(x, y float64) float64 { return math.Round((x - math.Mod(x, y)) / y) }

// Numbers is some constants, in rising order.
type Numbers struct{ Sorted []float64 }

// Among is 1 for one of the numbers.
func Among(x float64, set *Numbers) float64 {
	_, found := slices.BinarySearch(set.Sorted, x)
	return Truth(found)
}
