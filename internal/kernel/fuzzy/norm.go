// Package fuzzy is the kernel of fuzzy rules: shapes, norms, rule tables and
// exact defuzzifiers. The compiler fills its tables, and nothing here allocates
// once a Work has grown to its model's size.
package fuzzy

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Degrees are never NaN here and so order as their bits do. Comparing the bits
// takes no branch, and is three times as fast as the built-in min and max.
func bits(x float64) int64     { return int64(math.Float64bits(x)) }
func fromBits(b int64) float64 { return math.Float64frombits(uint64(b)) }

const oneBits = 0x3ff << 52

// pick chooses without a branch, which would be mispredicted as often as not.
func pick(holds bool, yes, no float64) float64 {
	chosen, other := math.Float64bits(no), math.Float64bits(yes)
	if holds {
		chosen = other
	}
	return math.Float64frombits(chosen)
}

// Min is the smaller of two degrees.
func Min(a, b float64) float64 { return fromBits(min(bits(a), bits(b))) }

// Max is the larger of two degrees.
func Max(a, b float64) float64 { return fromBits(max(bits(a), bits(b))) }

// Unit limits a number to 0..1.
func Unit(x float64) float64 { return fromBits(max(0, min(bits(x), oneBits))) }

// Product is ab.
func Product(a, b float64) float64 { return float64(a * b) }

// BoundedDifference is max(0, a+b-1), arranged to keep a tiny degree, and to be 0
// where the two add up to 1 but for rounding.
func BoundedDifference(a, b float64) float64 {
	if excess := Min(a, b) - (1 - Max(a, b)); excess > Min(a, b)*value.Tie {
		return excess
	}
	return 0
}

// DrasticProduct is the one degree where the other is 1, and otherwise 0.
func DrasticProduct(a, b float64) float64 {
	if Max(a, b) >= 1 {
		return Min(a, b)
	}
	return 0
}

// EinsteinProduct is ab / (2 - (a+b-ab)).
func EinsteinProduct(a, b float64) float64 { return a * b / (1 + float64((1-a)*(1-b))) }

// HamacherProduct is ab / (a+b-ab), arranged so that ab cannot underflow.
func HamacherProduct(a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	return float64(Min(a, b) * (Max(a, b) / AlgebraicSum(a, b)))
}

// NilpotentMin is min(a, b) where a+b > 1, and otherwise 0.
func NilpotentMin(a, b float64) float64 {
	if BoundedDifference(a, b) > 0 {
		return Min(a, b)
	}
	return 0
}

// Sum is a+b, without a bound.
func Sum(a, b float64) float64 { return a + b }

// AlgebraicSum is a+b-ab.
func AlgebraicSum(a, b float64) float64 { return a + float64(b*(1-a)) }

// BoundedSum is min(1, a+b).
func BoundedSum(a, b float64) float64 { return Min(1, a+b) }

// DrasticSum is the one degree where the other is 0, and otherwise 1.
func DrasticSum(a, b float64) float64 {
	if a == 0 || b == 0 {
		return a + b
	}
	return 1
}

// EinsteinSum is (a+b) / (1+ab), which rounding must not lift above 1.
func EinsteinSum(a, b float64) float64 { return Min(1, (a+b)/(1+float64(a*b))) }

// HamacherSum is (a+b-2ab) / (1-ab), arranged so that nothing cancels.
func HamacherSum(a, b float64) float64 {
	if a >= 1 || b >= 1 {
		return 1
	}
	either := float64(a*(1-b)) + float64(b*(1-a))
	return either / (either + float64((1-a)*(1-b)))
}

// NilpotentMax is max(a, b) where a+b < 1, and otherwise 1.
func NilpotentMax(a, b float64) float64 {
	if a+b < 1-value.Tie {
		return Max(a, b)
	}
	return 1
}

// Norm names one of the functions above, in a table.
type Norm uint8

// The t-norms, then the s-norms.
const (
	ByMin Norm = iota
	ByProduct
	ByBoundedDifference
	ByDrasticProduct
	ByEinsteinProduct
	ByHamacherProduct
	ByNilpotentMin
	ByMax
	BySum
	ByAlgebraicSum
	ByBoundedSum
	ByDrasticSum
	ByEinsteinSum
	ByHamacherSum
	ByNilpotentMax
)

var normFuncs = [...]func(a, b float64) float64{
	Min, Product, BoundedDifference, DrasticProduct, EinsteinProduct, HamacherProduct, NilpotentMin,
	Max, Sum, AlgebraicSum, BoundedSum, DrasticSum, EinsteinSum, HamacherSum, NilpotentMax,
}

// Func returns the function that n names.
func (n Norm) Func() func(a, b float64) float64 { return normFuncs[n] }

// Both joins two conditions by a t-norm, and is unknown where one is, unless the other is 0.
func Both(n Norm, a, b float64) float64 {
	if a == 0 && math.IsNaN(b) || b == 0 && math.IsNaN(a) {
		return 0
	}
	if math.IsNaN(a) || math.IsNaN(b) {
		return math.NaN()
	}
	return normFuncs[n](a, b)
}

// Either joins two conditions by an s-norm, or takes the one that is known if that holds at all.
func Either(n Norm, a, b float64) float64 { return joinKnown(n, a, b, math.SmallestNonzeroFloat64) }

// EitherExactly is Either where too low a degree would mislead, as under not. The
// known condition decides only if it holds in full.
func EitherExactly(n Norm, a, b float64) float64 { return joinKnown(n, a, b, 1) }

func joinKnown(n Norm, a, b, enough float64) float64 {
	if !math.IsNaN(a) && !math.IsNaN(b) {
		return normFuncs[n](a, b)
	}
	if known := value.Otherwise(a, b); known >= enough {
		return known
	}
	return math.NaN()
}

// Hedges leave an unknown degree unknown.

// Not is the complement.
func Not(x float64) float64 { return 1 - x }

// Very is the square.
func Very(x float64) float64 { return float64(x * x) }

// Extremely pushes a degree away from a half.
func Extremely(x float64) float64 {
	return pick(x > 0.5, 1-float64(2*(1-x)*(1-x)), float64(2*x*x))
}

// Seldom is the inverse of Extremely.
func Seldom(x float64) float64 {
	root := math.Sqrt(min(x, 1-x) / 2)
	return pick(x > 0.5, 1-root, root)
}

// Any is 1 for every known degree.
func Any(x float64) float64 { return 1 + float64(0*x) }

// IfFired returns the hedged firing of a rule, or 0 if the rule did not fire.
func IfFired(firing, hedged float64) float64 {
	return pick(firing > 0, hedged, 0)
}

// Decisive is an override's firing: its condition where that exceeds a half.
func Decisive(condition float64) float64 { return value.When(condition, condition, 0) }
