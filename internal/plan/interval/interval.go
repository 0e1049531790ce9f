// Package interval is arithmetic on sets of floats.
//
// An interval bounds what the interpreter computes, and not the real numbers that those
// floats stand for. Rounding to nearest keeps order, so the four operations need only be
// done at the ends. Other functions are a few bits off, and their results are widened.
package interval

import "math"

// Interval is the floats from Lo to Hi, and perhaps NaN. It has no number if Lo > Hi.
type Interval struct {
	Lo, Hi float64
	NaN    bool
}

// Some intervals. As slopes, Up and Down allow for a jump.
var (
	inf      = math.Inf(1)
	Empty    = Interval{Lo: inf, Hi: -inf}
	Absent   = Interval{Lo: inf, Hi: -inf, NaN: true}
	Whole    = Of(-inf, inf)
	Anything = Interval{Lo: -inf, Hi: inf, NaN: true}
	Finite   = Of(-math.MaxFloat64, math.MaxFloat64)
	Zero     = Of(0, 0)
	One      = Of(1, 1)
	Unit     = Of(0, 1)
	Up       = Of(0, inf)
	Down     = Of(-inf, 0)
)

// Of returns the numbers from lo to hi.
func Of(lo, hi float64) Interval { return Interval{Lo: lo, Hi: hi} }

// Point holds x alone, which may be NaN.
func Point(x float64) Interval {
	if math.IsNaN(x) {
		return Absent
	}
	return Of(x, x)
}

// Between returns the numbers between two, in either order.
func Between(a, b float64) Interval {
	switch {
	case a <= b:
		return Of(a, b)
	case b < a:
		return Of(b, a)
	}
	return Anything
}

// Truth holds 0 if a condition may fail, and 1 if it may hold.
func Truth(mayFail, mayHold bool) Interval {
	switch {
	case mayFail && mayHold:
		return Unit
	case mayHold:
		return One
	case mayFail:
		return Zero
	}
	return Empty
}

// HasNumbers reports whether it holds more than NaN.
func (a Interval) HasNumbers() bool { return a.Lo <= a.Hi }

// IsPoint reports whether it is one number.
func (a Interval) IsPoint() bool { return a.Lo == a.Hi && !a.NaN }

// Varies reports whether it holds more than one value.
func (a Interval) Varies() bool { return a.Lo < a.Hi || a.NaN && a.Lo == a.Hi }

// IsZero reports whether its only number is 0.
func (a Interval) IsZero() bool { return a.Lo == 0 && a.Hi == 0 }

// IsFinite reports whether it holds neither NaN nor an infinity.
func (a Interval) IsFinite() bool { return !a.NaN && a.Lo > -inf && a.Hi < inf }

// Has reports whether it holds x, which may be NaN.
func (a Interval) Has(x float64) bool { return a.Lo <= x && x <= a.Hi || a.NaN && math.IsNaN(x) }

// In reports whether b holds all of it.
func (a Interval) In(b Interval) bool {
	return (b.NaN || !a.NaN) && (a.Lo > a.Hi || b.Lo <= a.Lo && a.Hi <= b.Hi)
}

// Size is the largest absolute value of its numbers.
func (a Interval) Size() float64 { return greater(0, greater(-a.Lo, a.Hi)) }

// Numbers leaves NaN out.
func (a Interval) Numbers() Interval { return Of(a.Lo, a.Hi) }

// OrNaN adds NaN if it may be.
func (a Interval) OrNaN(may bool) Interval { return Interval{a.Lo, a.Hi, a.NaN || may} }

// Hull is the smallest interval that holds both.
func (a Interval) Hull(b Interval) Interval {
	return Interval{lesser(a.Lo, b.Lo), greater(a.Hi, b.Hi), a.NaN || b.NaN}
}

// Meet is what both hold.
func (a Interval) Meet(b Interval) Interval {
	both := Interval{greater(a.Lo, b.Lo), lesser(a.Hi, b.Hi), a.NaN && b.NaN}
	if both.Lo > both.Hi {
		both.Lo, both.Hi = inf, -inf
	}
	return both
}

// Pad moves both ends out by an amount.
func (a Interval) Pad(by float64) Interval {
	if by == inf {
		return Whole.OrNaN(a.NaN)
	}
	return Interval{a.Lo - by, a.Hi + by, a.NaN}
}

// Rough is the relative error allowed to a function that is not exactly rounded.
const Rough = 1e-13

// Outward allows for that error. An end at 0 stays, since such a function keeps its sign.
func (a Interval) Outward() Interval {
	const faint = 4 * math.SmallestNonzeroFloat64
	lo, hi := lesser(a.Lo, math.MaxFloat64), greater(a.Hi, -math.MaxFloat64)
	switch {
	case !a.HasNumbers():
		return a
	case lo > 0:
		lo = greater(0, lo*(1-Rough)-faint)
	case lo < 0:
		lo = lo*(1+Rough) - faint
	}
	if hi > 0 {
		hi = hi*(1+Rough) + faint
	} else if hi < 0 {
		hi = lesser(0, hi*(1-Rough)+faint)
	}
	return Interval{lo, hi, a.NaN}
}

// The arithmetic below takes intervals that have numbers, and reads only those. Its
// result holds NaN where infinities may meet.

// Neg is -a.
func (a Interval) Neg() Interval { return Of(-a.Hi, -a.Lo) }

// Abs is the absolute value.
func (a Interval) Abs() Interval { return Of(greater(0, greater(a.Lo, -a.Hi)), a.Size()) }

// Add is a + b.
func (a Interval) Add(b Interval) Interval {
	sum := Interval{a.Lo + b.Lo, a.Hi + b.Hi, a.Hi == inf && b.Lo == -inf || a.Lo == -inf && b.Hi == inf}
	if sum.NaN && !sum.HasNumbers() {
		return Anything
	}
	return sum
}

// Sub is a - b.
func (a Interval) Sub(b Interval) Interval { return a.Add(b.Neg()) }

// Mul is a × b.
func (a Interval) Mul(b Interval) Interval {
	return a.Times(b).OrNaN(a.Size() == inf && b.Has(0) || b.Size() == inf && a.Has(0))
}

// Times is Mul for slopes, where 0 times a jump is 0.
func (a Interval) Times(b Interval) Interval {
	if a.Lo >= 0 && b.Lo >= 0 {
		return Of(times(a.Lo, b.Lo), times(a.Hi, b.Hi))
	}
	p, q, r, s := times(a.Lo, b.Lo), times(a.Lo, b.Hi), times(a.Hi, b.Lo), times(a.Hi, b.Hi)
	return Of(lesser(lesser(p, q), lesser(r, s)), greater(greater(p, q), greater(r, s)))
}

// Scale is Times by a number.
func (a Interval) Scale(by float64) Interval { return Between(times(a.Lo, by), times(a.Hi, by)) }

// Div is a / b. A divisor of 0 may have either sign.
func (a Interval) Div(b Interval) Interval {
	if b.Has(0) || a.Size() == inf && b.Size() == inf {
		return Whole.OrNaN(a.Has(0) || a.Size() == inf)
	}
	return Between(a.Lo/b.Lo, a.Lo/b.Hi).Hull(Between(a.Hi/b.Lo, a.Hi/b.Hi))
}

// Over is Times by 1/b, for a b that is positive, though perhaps without a lower bound.
func (a Interval) Over(b Interval) Interval { return a.Times(Of(1/b.Hi, 1/math.Abs(greater(b.Lo, 0)))) }

// Square is a × a.
func (a Interval) Square() Interval { return a.Abs().Times(a.Abs()) }

// Map applies a function that is monotone on the interval.
func (a Interval) Map(f func(float64) float64) Interval { return Between(f(a.Lo), f(a.Hi)) }

func times(a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	return float64(a * b)
}

// No end is NaN, so these can be plainer than min and max.

func lesser(a, b float64) float64 {
	if a < b {
		return a
	}
	return b
}

func greater(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}
