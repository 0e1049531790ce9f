// Package value is the kernel that every model uses: absent values, ranges,
// comparisons, and the errors of a record.
//
// A model is evaluated in a frame of float64 slots. NaN in a slot means that a
// variable has no value, or that a condition is unknown.
package value

import (
	"fmt"
	"math"
)

// Tie is the relative difference within which two degrees count as equal, so
// that rounding never decides a draw.
const Tie = 1e-12

// Otherwise returns x, or the fallback where x has no value.
func Otherwise(x, fallback float64) float64 {
	if math.IsNaN(x) {
		return fallback
	}
	return x
}

// When returns yes where the condition exceeds a half, and otherwise no.
func When(condition, yes, no float64) float64 {
	if condition > 0.5+Tie {
		return yes
	}
	if math.IsNaN(condition) {
		return condition
	}
	return no
}

// Truth is 1 or 0.
func Truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// Missing is 1 where x has no value.
func Missing(x float64) float64 { return Truth(math.IsNaN(x)) }

// IsFinite reports whether x is neither NaN nor infinite.
func IsFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// NotFinite is 1 where x is NaN or infinite.
func NotFinite(x float64) float64 { return Truth(!IsFinite(x)) }

func compared(a, b float64, holds bool) float64 {
	if math.IsNaN(a) || math.IsNaN(b) {
		return math.NaN()
	}
	return Truth(holds)
}

// Equal is a = b, and unknown where either has no value.
func Equal(a, b float64) float64 { return compared(a, b, a == b) }

// Unequal is a != b, and unknown where either has no value.
func Unequal(a, b float64) float64 { return compared(a, b, a != b) }

// Less is a < b, and unknown where either has no value.
func Less(a, b float64) float64 { return compared(a, b, a < b) }

// AtMost is a <= b, and unknown where either has no value.
func AtMost(a, b float64) float64 { return compared(a, b, a <= b) }

// Greater is a > b, and unknown where either has no value.
func Greater(a, b float64) float64 { return compared(a, b, a > b) }

// AtLeast is a >= b, and unknown where either has no value.
func AtLeast(a, b float64) float64 { return compared(a, b, a >= b) }

// Least is the smaller number, and has no value where either has none.
func Least(a, b float64) float64 { return min(a, b) }

// Greatest is the larger number, and has no value where either has none.
func Greatest(a, b float64) float64 { return max(a, b) }

// Clamp limits x to low..high.
func Clamp(x, low, high float64) float64 { return min(max(x, low), high) }

// Sign is -1, 0 or 1.
func Sign(x float64) float64 { return Greater(x, 0) - Less(x, 0) }

// Index is the cell of a category's Go constant, which counts from 1.
func Index(ordinal int) float64 {
	if ordinal == 0 {
		return math.NaN()
	}
	return float64(ordinal - 1)
}

// Ordinal is the inverse of Index.
func Ordinal(index float64) int { return int(Otherwise(index, -1)) + 1 }

// Fault says why a record could not be evaluated.
type Fault struct {
	Variable string
	Cause    string
}

func (f *Fault) Error() string { return f.Variable + " " + f.Cause }

// Range is what a variable does with the numbers that it is given.
type Range struct {
	Name      string
	Low, High float64
	Text      string  // Low..High, for messages
	Slack     float64 // how far outside a number may lie
	Optional  bool    // no value is no error
	Category  bool    // the number is an element's index
}

// Admit returns the number that terms see for x.
func (r *Range) Admit(x float64) (float64, error) {
	switch {
	case math.IsNaN(x) && r.Optional:
		return x, nil
	case math.IsNaN(x):
		return x, &Fault{r.Name, "is missing"}
	case r.Category && (x != math.Floor(x) || x < r.Low || x > r.High):
		return x, &Fault{r.Name, "is none of its elements"}
	case math.IsInf(x, 0):
		return x, &Fault{r.Name, "is not finite"}
	case x < r.Low-r.Slack || x > r.High+r.Slack:
		return x, &Fault{r.Name, fmt.Sprintf("is %v, outside its range %s", x, r.Text)}
	}
	return Clamp(x, r.Low, r.High), nil
}
