package op

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan/interval"
)

type span = interval.Interval

// Form is what an operation does to intervals, for the prover. Each part may be left out,
// and an operation may have no form at all. Then anything is taken to be possible.
type Form struct {
	// Bound holds every result. It sees only numbers, unless the form HeedsNaN.
	Bound    func(x, y, z span) span
	HeedsNaN bool
	// Slope bounds the result's slope, given those of the arguments. At a jump it is infinite.
	Slope func(at *Operands) span
	// Picks returns the argument that the result equals throughout, or -1.
	Picks func(x, y, z span) int
	Error float64 // of one result, relative to its size
}

// Operands are the bounds of an operation's arguments and result, and the arguments' slopes.
type Operands struct{ X, Y, Z, Result, DX, DY, DZ span }

var formOf = func() (list [len(table)]Form) {
	for o, row := range table {
		list[o] = forms[row.Go]
	}
	return list
}()

// Form returns the operation's form, which must not be changed.
func (o Op) Form() *Form { return &formOf[o] }

// Bound holds every result of the operation. Arguments that it does not take are 1.
func (o Op) Bound(x, y, z interval.Interval) interval.Interval {
	form, row := o.Form(), o.Row()
	if x.IsPoint() && y.IsPoint() && z.IsPoint() && (row.Total || x.Lo != 0 && y.Lo != 0 && z.Lo != 0) { // the sign of a 0 is not known
		switch f := &row.Func; {
		case f.Unary != nil:
			return interval.Point(f.Unary(x.Lo))
		case f.Binary != nil:
			return interval.Point(f.Binary(x.Lo, y.Lo))
		case f.Ternary != nil:
			return interval.Point(f.Ternary(x.Lo, y.Lo, z.Lo))
		}
	}
	switch {
	case form.Bound == nil:
		return interval.Anything
	case form.HeedsNaN:
		return form.Bound(x, y, z)
	case !x.HasNumbers() || !y.HasNumbers() || !z.HasNumbers():
		return interval.Absent
	}
	return form.Bound(x.Numbers(), y.Numbers(), z.Numbers()).OrNaN(x.NaN || y.NaN || z.NaN)
}

// Slope bounds the slope of the operation's result.
func (o Op) Slope(at *Operands) interval.Interval {
	if slope := o.Form().Slope; slope != nil {
		return slope(at).Numbers()
	}
	return interval.Whole
}

const rounding = 0x1p-52

var (
	unit, whole, up = interval.Unit, interval.Whole, interval.Up
	one             = interval.One
)

// forms has a form for most rows of the table, under the row's Go.
var forms = map[string]Form{
	"fuzzy.Min": {Bound: byBits(least), HeedsNaN: true, Slope: eitherSlope, Picks: ofDegrees(picksLeast)},
	"fuzzy.Max": {Bound: byBits(greatest), HeedsNaN: true, Slope: eitherSlope, Picks: ofDegrees(picksGreatest)},

	"fuzzy.Product":           product,
	"fuzzy.BoundedDifference": norm(fuzzy.BoundedDifference, unit),
	"fuzzy.DrasticProduct":    norm(fuzzy.DrasticProduct, up),
	"fuzzy.EinsteinProduct":   norm(fuzzy.EinsteinProduct, unit),
	"fuzzy.HamacherProduct":   norm(fuzzy.HamacherProduct, unit),
	"fuzzy.NilpotentMin":      norm(fuzzy.NilpotentMin, up),
	"fuzzy.Sum":               sum,
	"fuzzy.AlgebraicSum": sloped(norm(fuzzy.AlgebraicSum, unit), func(at *Operands) span {
		return at.DX.Times(one.Sub(at.Y)).Add(at.DY.Times(one.Sub(at.X)))
	}),
	"fuzzy.BoundedSum":   norm(fuzzy.BoundedSum, unit),
	"fuzzy.DrasticSum":   norm(fuzzy.DrasticSum, up),
	"fuzzy.EinsteinSum":  norm(fuzzy.EinsteinSum, unit),
	"fuzzy.HamacherSum":  norm(fuzzy.HamacherSum, unit),
	"fuzzy.NilpotentMax": norm(fuzzy.NilpotentMax, up),

	"+": sum,
	"-": {Bound: func(x, y, _ span) span { return x.Sub(y) }, Slope: func(at *Operands) span { return at.DX.Sub(at.DY) }, Error: rounding},
	"*": product,
	"/": {Bound: func(x, y, _ span) span { return x.Div(y) }, Error: rounding, Slope: func(at *Operands) span {
		return at.DX.Sub(at.Result.Times(at.DY)).Times(one.Div(at.Y))
	}},
	"math.Mod": {Bound: remainder},
	"math.Pow": {Bound: power, HeedsNaN: true, Slope: powerSlope, Error: interval.Rough},

	"value.Equal":   {Bound: func(x, y, _ span) span { return interval.Truth(mayDiffer(x, y), x.Meet(y).HasNumbers()) }},
	"value.Unequal": {Bound: func(x, y, _ span) span { return interval.Truth(x.Meet(y).HasNumbers(), mayDiffer(x, y)) }},
	"value.Less":    {Bound: func(x, y, _ span) span { return interval.Truth(x.Hi >= y.Lo, x.Lo < y.Hi) }, Slope: stepDown},
	"value.AtMost":  {Bound: func(x, y, _ span) span { return interval.Truth(x.Hi > y.Lo, x.Lo <= y.Hi) }, Slope: stepDown},
	"value.Greater": {Bound: func(x, y, _ span) span { return interval.Truth(x.Lo <= y.Hi, x.Hi > y.Lo) }, Slope: stepUp},
	"value.AtLeast": {Bound: func(x, y, _ span) span { return interval.Truth(x.Lo < y.Hi, x.Hi >= y.Lo) }, Slope: stepUp},

	"fuzzy.Not": {Bound: func(x, _, _ span) span { return one.Sub(x) }, Slope: func(at *Operands) span { return at.DX.Neg() }, Error: rounding},
	"fuzzy.Very": {Bound: func(x, _, _ span) span { return x.Square() }, Error: rounding,
		Slope: chain(func(x, _ span) span { return x.Scale(2) })},
	"fuzzy.Extremely": hedge(fuzzy.Extremely, func(x, _ span) span { return fromEnds(x).Scale(4) }),
	"fuzzy.Seldom":    hedge(fuzzy.Seldom, func(_, r span) span { return one.Over(fromEnds(r).Scale(4)) }),
	"fuzzy.Any":       {Bound: func(x, _, _ span) span { return one.OrNaN(!x.IsFinite()) }},
	"fuzzy.Unit": {HeedsNaN: true, Slope: chain(func(_, _ span) span { return unit }),
		Picks: func(x, _, _ span) int { return pick(x.In(unit), false) },
		Bound: func(x, _, _ span) span {
			if x.NaN {
				return unit
			}
			return x.Map(fuzzy.Unit)
		}},
	"fuzzy.IfFired": {HeedsNaN: true, Picks: func(x, _, _ span) int { return pick(false, x.Lo > 0 && !x.NaN) },
		Bound: func(x, y, _ span) span { return either(x.Hi > 0, y, x.NaN || x.Lo <= 0, interval.Zero) },
		Slope: func(at *Operands) span { return at.DY.Times(unit).Add(at.DX.Times(up).Times(at.Y)) }},
	"fuzzy.Decisive": {HeedsNaN: true, Slope: chain(func(_, _ span) span { return up }),
		Picks: func(x, _, _ span) int { return pick(picksBranch(x, x, x) == 1, false) },
		Bound: func(x, _, _ span) span { return when(x, x.Numbers(), interval.Zero) }},
	"value.Missing": {HeedsNaN: true, Bound: func(x, _, _ span) span { return interval.Truth(x.HasNumbers(), x.NaN) }},
	"value.NotFinite": {HeedsNaN: true, Bound: func(x, _, _ span) span {
		return interval.Truth(x.Meet(interval.Finite).HasNumbers(), !x.IsFinite())
	}},
	"value.Otherwise": {HeedsNaN: true, Slope: eitherSlope,
		Picks: func(x, _, _ span) int { return pick(!x.NaN, !x.HasNumbers()) },
		Bound: func(x, y, _ span) span { return either(true, x.Numbers(), x.NaN, y) }},
	"value.When": {Bound: when, HeedsNaN: true, Picks: picksBranch, Slope: func(at *Operands) span {
		return at.DY.Hull(at.DZ).Add(at.DX.Times(up).Times(at.Y.Sub(at.Z)))
	}},

	"value.Least":    {Bound: least, Slope: eitherSlope, Picks: picksLeast},
	"value.Greatest": {Bound: greatest, Slope: eitherSlope, Picks: picksGreatest},
	"value.Clamp": {Bound: func(x, y, z span) span { return least(greatest(x, y, z), z, z) },
		Slope: func(at *Operands) span { return at.DX.Hull(at.DY).Hull(at.DZ) },
		Picks: func(x, y, z span) int { return pick(picksGreatest(x, y, z) == 0 && picksLeast(x, z, z) == 0, false) }},

	"math.Sqrt":  smooth(math.Sqrt, up, func(_, r span) span { return one.Over(r.Scale(2)) }),
	"math.Log":   smooth(math.Log, up, func(x, _ span) span { return one.Over(x) }),
	"math.Log10": smooth(math.Log10, up, func(x, _ span) span { return one.Over(x.Scale(math.Ln10)) }),
	"math.Log1p": smooth(math.Log1p, interval.Of(-1, up.Hi), func(x, _ span) span { return one.Over(x.Add(one)) }),
	"math.Exp":   smooth(math.Exp, whole, func(_, r span) span { return r }),
	"math.Abs": {Bound: func(x, _, _ span) span { return x.Abs() }, Picks: func(x, _, _ span) int { return pick(x.Lo >= 0, false) },
		Slope: chain(func(x, _ span) span { return either(true, one.Neg(), x.Hi > 0, one) })},
	"value.Sign": stairs(value.Sign),
	"math.Round": stairs(math.Round),
	"math.Floor": stairs(math.Floor),
	"math.Ceil":  stairs(math.Ceil),
	"math.Sin": {Bound: func(x, _, _ span) span { return wave(math.Sin, math.Pi/2, x) }, Error: interval.Rough,
		Slope: chain(func(x, _ span) span { return wave(math.Cos, 0, x) })},
	"math.Cos": {Bound: func(x, _, _ span) span { return wave(math.Cos, 0, x) }, Error: interval.Rough,
		Slope: chain(func(x, _ span) span { return wave(math.Sin, math.Pi/2, x).Neg() })},
	"math.Tan": {Bound: tangent, Error: interval.Rough, Slope: chain(func(_, r span) span {
		return either(r.IsFinite(), r.Square().Add(one), !r.IsFinite(), whole)
	})},
	"math.Asin":  smooth(math.Asin, signed, func(x, _ span) span { return one.Over(root(one.Sub(x.Square()))) }),
	"math.Acos":  smooth(math.Acos, signed, func(x, _ span) span { return one.Neg().Over(root(one.Sub(x.Square()))) }),
	"math.Atan":  smooth(math.Atan, whole, func(x, _ span) span { return one.Over(x.Square().Add(one)) }),
	"math.Atan2": {Bound: angle},
	"math.Sinh":  smooth(math.Sinh, whole, func(_, r span) span { return root(r.Square().Add(one)) }),
	"math.Cosh": {Bound: func(x, _, _ span) span { return x.Abs().Map(math.Cosh).Outward() }, Error: interval.Rough,
		Slope: chain(func(x, _ span) span { return x.Map(math.Sinh) })},
	"math.Tanh":  smooth(math.Tanh, whole, func(_, r span) span { return one.Sub(r.Meet(signed).Square()) }),
	"math.Asinh": smooth(math.Asinh, whole, func(x, _ span) span { return one.Over(root(x.Square().Add(one))) }),
	"math.Acosh": smooth(math.Acosh, interval.Of(1, up.Hi), func(x, _ span) span { return one.Over(root(x.Square().Sub(one))) }),
	"math.Atanh": smooth(math.Atanh, signed, func(x, _ span) span { return one.Over(one.Sub(x.Square())) }),

	"value.RoundTo": {Bound: roundTo, Slope: func(at *Operands) span { return at.DX.Times(up).Add(at.DY.Times(whole)) }},
	"clock.Hour":    calendar(clock.Hour, 0, 23, 23*3600),
	"clock.Weekday": calendar(clock.Weekday, 1, 7, 6*86400),
	"clock.Day":     calendar(clock.Day, 1, 31, 27*86400),
	"clock.Month":   calendar(clock.Month, 1, 12, 334*86400),
	"clock.Year":    calendar(clock.Year, -1, 10000, math.MaxFloat64),
}

var (
	signed  = interval.Of(-1, 1)
	sum     = Form{Bound: func(x, y, _ span) span { return x.Add(y) }, Slope: func(at *Operands) span { return at.DX.Add(at.DY) }, Error: rounding}
	product = Form{Bound: func(x, y, _ span) span { return x.Mul(y) }, Error: rounding,
		Slope: func(at *Operands) span { return at.DX.Times(at.Y).Add(at.DY.Times(at.X)) }}
)

func either(mayBeA bool, a span, mayBeB bool, b span) span {
	if !mayBeA {
		a = interval.Empty
	}
	if mayBeB {
		return a.Hull(b)
	}
	return a
}

func pick(first, second bool) int {
	switch {
	case first:
		return 0
	case second:
		return 1
	}
	return -1
}

func least(x, y, _ span) span        { return interval.Of(min(x.Lo, y.Lo), min(x.Hi, y.Hi)) }
func greatest(x, y, _ span) span     { return interval.Of(max(x.Lo, y.Lo), max(x.Hi, y.Hi)) }
func eitherSlope(at *Operands) span  { return at.DX.Hull(at.DY) }
func picksLeast(x, y, _ span) int    { return pick(x.Hi <= y.Lo && !y.NaN, y.Hi <= x.Lo && !x.NaN) }
func picksGreatest(x, y, _ span) int { return pick(x.Lo >= y.Hi && !y.NaN, y.Lo >= x.Hi && !x.NaN) }
func stepUp(at *Operands) span       { return at.DX.Sub(at.DY).Times(up) }
func stepDown(at *Operands) span     { return stepUp(at).Neg() }
func mayDiffer(x, y span) bool       { return !x.IsPoint() || x != y }
func root(x span) span               { return interval.Of(math.Sqrt(max(0, x.Lo)), math.Sqrt(max(0, x.Hi))) }
func fromEnds(x span) span           { return least(x, one.Sub(x), x) }

// byBits is for min and max of degrees, which may give either of two arguments that are none.
func byBits(bound func(x, y, z span) span) func(x, y, z span) span {
	return func(x, y, z span) span {
		if !x.In(up) || !y.In(up) {
			return x.Hull(y)
		}
		return bound(x, y, z)
	}
}

func ofDegrees(picks func(x, y, z span) int) func(x, y, z span) int {
	return func(x, y, z span) int {
		if !x.In(up) || !y.In(up) {
			return -1
		}
		return picks(x, y, z)
	}
}

func when(condition, yes, no span) span {
	return either(condition.Hi > 0.5+value.Tie, yes, condition.Lo <= 0.5+value.Tie, no).OrNaN(condition.NaN)
}

func picksBranch(condition, _, _ span) int {
	switch {
	case condition.NaN:
	case condition.Lo > 0.5+value.Tie:
		return 1
	case condition.Hi <= 0.5+value.Tie:
		return 2
	}
	return -1
}

func sloped(form Form, slope func(*Operands) span) Form {
	form.Slope = slope
	return form
}

// chain applies a derivative, which is given the argument and the result.
func chain(derivative func(x, result span) span) func(*Operands) span {
	return func(at *Operands) span { return at.DX.Times(derivative(at.X, at.Result)) }
}

// norm is the form of a function that rises with both degrees, at some rate.
func norm(f func(a, b float64) float64, rate span) Form {
	return Form{HeedsNaN: true, Error: 2 * value.Tie,
		Bound: func(x, y, _ span) span {
			if !x.In(unit) || !y.In(unit) {
				return interval.Anything
			}
			return interval.Between(f(x.Lo, y.Lo), f(x.Hi, y.Hi)).Outward().Meet(unit)
		},
		Slope: func(at *Operands) span { return at.DX.Times(rate).Add(at.DY.Times(rate)) },
	}
}

func hedge(f func(float64) float64, derivative func(x, result span) span) Form {
	return Form{Slope: chain(derivative), Error: 4 * rounding, Bound: func(x, _, _ span) span {
		if !x.In(unit) {
			return interval.Anything
		}
		return x.Map(f)
	}}
}

// smooth is the form of a function that is monotone on its domain, and NaN outside it.
func smooth(f func(float64) float64, domain span, derivative func(x, result span) span) Form {
	atEnds := domain.Map(f)
	return Form{Slope: chain(derivative), Error: interval.Rough, Bound: func(x, _, _ span) span {
		inside := x.Meet(domain)
		if !inside.HasNumbers() {
			return interval.Absent
		}
		return inside.Map(f).Outward().Meet(atEnds).OrNaN(inside != x)
	}}
}

func stairs(f func(float64) float64) Form {
	return Form{Bound: func(x, _, _ span) span { return x.Map(f) }, Slope: chain(func(_, _ span) span { return up })}
}

func roundTo(x, digits, _ span) span {
	if !digits.IsPoint() {
		return interval.Anything
	}
	bound := x.Map(func(x float64) float64 { return value.RoundTo(x, digits.Lo) })
	if x.Size()*math.Pow(10, digits.Lo) > 1e12 { // where it changes its method
		return bound.Outward()
	}
	return bound
}

// calendar is the form of a count from first to last, which then starts again.
// It takes at least a lap to come back to a number that it has left.
func calendar(f func(float64) float64, first, last, lap float64) Form {
	return Form{Bound: func(x, _, _ span) span {
		if lo, hi := f(x.Lo), f(x.Hi); lo <= hi && x.Hi-x.Lo < lap {
			return interval.Of(lo, hi)
		}
		return interval.Of(first, last).OrNaN(math.IsNaN(f(x.Lo) + f(x.Hi)))
	}}
}

// passes reports whether x may hold a number that is some periods away from a phase.
func passes(x span, phase, period float64) bool {
	const margin = 1e-6
	return x.Size() > 1e8 || math.Floor((x.Hi-phase)/period+margin) >= (x.Lo-phase)/period-margin
}

// wave bounds a sine that has a crest at some place.
func wave(f func(float64) float64, crest float64, x span) span {
	if !x.IsFinite() {
		return signed.OrNaN(true)
	}
	bound := x.Map(f).Outward().Pad(1e-15 * x.Size())
	if passes(x, crest, 2*math.Pi) {
		bound.Hi = 1
	}
	if passes(x, crest+math.Pi, 2*math.Pi) {
		bound.Lo = -1
	}
	return bound.Meet(signed)
}

func tangent(x, _, _ span) span {
	if passes(x, math.Pi/2, math.Pi) {
		return whole.OrNaN(!x.IsFinite())
	}
	return x.Pad(1e-15 * x.Size()).Map(math.Tan).Outward()
}

// angle is monotone along each side of a box that keeps off the cut.
func angle(y, x, _ span) span {
	if y.Has(0) && x.Lo <= 0 {
		return interval.Of(-math.Pi, math.Pi)
	}
	return corners(math.Atan2, y, x)
}

func corners(f func(x, y float64) float64, x, y span) span {
	return interval.Between(f(x.Lo, y.Lo), f(x.Lo, y.Hi)).Hull(interval.Between(f(x.Hi, y.Lo), f(x.Hi, y.Hi))).Outward()
}

func remainder(x, y, _ span) span {
	if y.Has(0) || !x.IsFinite() {
		return interval.Anything
	}
	if lo, hi := math.Mod(x.Lo, y.Lo), math.Mod(x.Hi, y.Lo); y.IsPoint() && x.Hi-x.Lo < y.Size()/2 && lo <= hi {
		return interval.Of(lo, hi)
	}
	return x.Hull(interval.Zero).Meet(interval.Zero.Pad(y.Size()))
}

func power(x, y, _ span) span {
	switch {
	case x.NaN || y.NaN:
		if y.IsPoint() && y.Lo != 0 {
			return either(x.HasNumbers(), power(x.Numbers(), y, y), true, interval.Absent)
		}
	case x.Lo > 0 || x.Lo == 0 && y.Lo >= 0:
		bound := corners(math.Pow, x, y)
		if x.Hi <= 1 && y.Lo >= 0 {
			return bound.Meet(unit)
		}
		return bound
	case y.IsPoint() && math.Mod(y.Lo, 1) == 0 && (y.Lo >= 0 || x.Hi < 0):
		bound := corners(math.Pow, x, y)
		return either(true, bound, x.Has(0), interval.Zero)
	}
	return interval.Anything
}

func powerSlope(at *Operands) span {
	byBase := at.DX.Times(at.Y).Times(whole)
	if lowered := at.Y.Sub(one); at.X.Lo >= 0 {
		byBase = at.DX.Times(at.Y).Times(corners(math.Pow, at.X.Abs(), lowered))
	} else if at.Y.IsPoint() {
		byBase = at.DX.Times(at.Y).Times(power(at.X, lowered, one))
	}
	if at.X.Lo <= 0 {
		return byBase.Add(at.DY.Times(whole))
	}
	return byBase.Add(at.DY.Times(at.Result).Times(at.X.Map(math.Log)))
}
