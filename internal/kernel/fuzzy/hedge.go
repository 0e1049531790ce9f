package fuzzy

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Hedges leave an unknown degree unknown.

// Not is the complement.
func Not(x float64) float64 { return 1 - x }

// Very is the square.
func Very(x float64) float64 { return float64(x * x) }

// Extremely pushes a degree away from a half.
func Extremely(x float64) float64 {
	if x <= 0.5 {
		return float64(2 * x * x)
	}
	return 1 - float64(2*(1-x)*(1-x))
}

// Seldom is the inverse of Extremely.
func Seldom(x float64) float64 {
	if x <= 0.5 {
		return math.Sqrt(x / 2)
	}
	return 1 - math.Sqrt((1-x)/2)
}

// Any is 1 for every known degree.
func Any(x float64) float64 { return 1 + float64(0*x) }

// IfFired returns the hedged firing of a rule, or 0 if the rule did not fire.
func IfFired(firing, hedged float64) float64 {
	if firing > 0 {
		return hedged
	}
	return 0
}

// Decisive is an override's firing: its condition where that exceeds a half.
func Decisive(condition float64) float64 { return value.When(condition, condition, 0) }
