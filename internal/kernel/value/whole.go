package value

import (
	"math"
	"strconv"
	"strings"
)

// MaxWhole is 2⁵³. A float holds every whole number up to it, and only some beyond.
const MaxWhole = 1 << 53

// TooLarge ends the message about a whole number that a float cannot hold.
const TooLarge = "a whole number too large to be exact (beyond 9007199254740992)"

// Rounded reports whether x was read from a whole number that it does not equal.
// A number with an exponent or a fraction is a measure, which may be rounded.
func Rounded(text string, x float64) bool {
	if math.Abs(x) < MaxWhole {
		return false
	}
	whole, fraction, _ := strings.Cut(strings.TrimLeft(text, "+-0"), ".")
	return strings.Trim(whole, "0123456789") == "" && strings.Trim(fraction, "0") == "" && whole != strconv.FormatFloat(math.Abs(x), 'f', 0, 64)
}

// The arithmetic of clauses gives NaN where it would round a result of whole numbers.

// ExactSum is x + y.
func ExactSum(x, y float64) float64 {
	if sum := x + y; -MaxWhole < sum && sum < MaxWhole {
		return sum
	}
	return largeSum(x, y)
}

func largeSum(x, y float64) float64 {
	sum := x + y
	return exact(sum, sum-x == y && sum-y == x, x, y)
}

// ExactDifference is x − y.
func ExactDifference(x, y float64) float64 { return ExactSum(x, -y) }

// ExactProduct is x × y.
func ExactProduct(x, y float64) float64 {
	if product := float64(x * y); -MaxWhole < product && product < MaxWhole {
		return product
	}
	return largeProduct(x, y)
}

func largeProduct(x, y float64) float64 {
	product := float64(x * y)
	return exact(product, math.FMA(x, y, -product) == 0, x, y)
}

// ExactQuotient is x / y. One that is small enough to have a fraction may be rounded.
func ExactQuotient(x, y float64) float64 {
	quotient := x / y
	if math.Abs(quotient) < MaxWhole/2 {
		return quotient
	}
	return exact(quotient, math.FMA(quotient, y, -x) == 0, x, y)
}

// ExactPower is x to the power y.
func ExactPower(x, y float64) float64 {
	power := math.Pow(x, y)
	if !IsFinite(power) || math.Abs(power) < MaxWhole || x != math.Trunc(x) || y != math.Trunc(y) {
		return power
	}
	power = 1
	for ; y > 0; y-- { // at most 1023 times, since the result is finite
		power = ExactProduct(power, x)
	}
	return power
}

func exact(result float64, isExact bool, x, y float64) float64 {
	if isExact || !IsFinite(result) || x != math.Trunc(x) || y != math.Trunc(y) {
		return result
	}
	return math.NaN()
}
