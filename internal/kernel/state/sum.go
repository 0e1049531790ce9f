package state

import "math"

// An exactSum is a sum without any rounding, as parts whose bits do not overlap, least first
// (Shewchuk, "Adaptive precision floating-point arithmetic", 1997). So it cannot drift.
type exactSum []float64

// plus overwrites the sum.
func (s exactSum) plus(x float64) exactSum {
	n := 0
	for _, y := range s {
		if math.Abs(x) < math.Abs(y) {
			x, y = y, x
		}
		high := x + y
		if low := y - (high - x); low != 0 {
			s[n] = low
			n++
		}
		x = high
	}
	if x == 0 {
		return s[:n]
	}
	return append(s[:n], x)
}

// with returns the float nearest to the sum and x.
func (s exactSum) with(x float64) float64 {
	var room [8]float64
	parts := append(exactSum(room[:0]), s...).plus(x)
	total := 0.0
	for i := len(parts) - 1; i >= 0; i-- {
		high := total + parts[i]
		low := parts[i] - (high - total)
		if total = high; low == 0 {
			continue
		}
		// What looked like a tie is none if the lesser parts lean the same way.
		if beyond := total + (low + low); i > 0 && (low < 0) == (parts[i-1] < 0) && beyond-total == low+low {
			return beyond
		}
		break
	}
	return total
}
