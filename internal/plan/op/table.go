package op

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/text"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan/column"
)

var table = [...]Row{
	fuzzy.ByMin: {Func: binary(fuzzy.Min), Go: "fuzzy.Min", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.Min(x, y) }},
	fuzzy.ByProduct: {Func: binary(fuzzy.Product), Go: "fuzzy.Product", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.Mul(x, y) }},
	fuzzy.ByBoundedDifference: {Func: binary(fuzzy.BoundedDifference), Go: "fuzzy.BoundedDifference", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.BoundedDifference(x, y) }},
	fuzzy.ByDrasticProduct: {Func: binary(fuzzy.DrasticProduct), Go: "fuzzy.DrasticProduct", Total: true},
	fuzzy.ByEinsteinProduct: {Func: binary(fuzzy.EinsteinProduct), Go: "fuzzy.EinsteinProduct", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.EinsteinProduct(x, y) }},
	fuzzy.ByHamacherProduct: {Func: binary(fuzzy.HamacherProduct), Go: "fuzzy.HamacherProduct", Total: true},
	fuzzy.ByNilpotentMin:    {Func: binary(fuzzy.NilpotentMin), Go: "fuzzy.NilpotentMin", Total: true},
	fuzzy.ByMax: {Func: binary(fuzzy.Max), Go: "fuzzy.Max", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.Max(x, y) }},
	fuzzy.BySum: {Func: binary(fuzzy.Sum), Go: "fuzzy.Sum", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.Add(x, y) }},
	fuzzy.ByAlgebraicSum: {Func: binary(fuzzy.AlgebraicSum), Go: "fuzzy.AlgebraicSum", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.Add(x, b.Mul(y, b.Not(x))) }},
	fuzzy.ByBoundedSum: {Func: binary(fuzzy.BoundedSum), Go: "fuzzy.BoundedSum", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.Min(b.One(), b.Add(x, y)) }},
	fuzzy.ByDrasticSum: {Func: binary(fuzzy.DrasticSum), Go: "fuzzy.DrasticSum", Total: true},
	fuzzy.ByEinsteinSum: {Func: binary(fuzzy.EinsteinSum), Go: "fuzzy.EinsteinSum", Total: true,
		Vector: func(b *builder, x, y, _ id) id {
			return b.Min(b.One(), b.Div(b.Add(x, y), b.Add(b.One(), b.Mul(x, y))))
		}},
	fuzzy.ByHamacherSum:  {Func: binary(fuzzy.HamacherSum), Go: "fuzzy.HamacherSum", Total: true},
	fuzzy.ByNilpotentMax: {Func: binary(fuzzy.NilpotentMax), Go: "fuzzy.NilpotentMax", Total: true},

	Add: {Name: "+", Func: binary(func(x, y float64) float64 { return x + y }), Go: "+", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.Add(x, y) }},
	Subtract: {Name: "-", Func: binary(func(x, y float64) float64 { return x - y }), Go: "-", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.Sub(x, y) }},
	Multiply: {Name: "*", Func: binary(func(x, y float64) float64 { return x * y }), Go: "*", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.Mul(x, y) }},
	Divide: {Name: "/", Func: binary(func(x, y float64) float64 { return x / y }), Go: "/",
		Vector: func(b *builder, x, y, _ id) id { return b.Div(x, y) }},
	Modulo: {Name: "%", Func: binary(math.Mod), Go: "math.Mod"},
	Power:  {Name: "^", Func: binary(math.Pow), Go: "math.Pow"},
	Equal: {Name: "=", Func: binary(value.Equal), Go: "value.Equal", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.IfKnown(x, y, b.Truth(b.Equal(x, y))) }},
	Unequal: {Name: "!=", Func: binary(value.Unequal), Go: "value.Unequal", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.IfKnown(x, y, b.Choose(b.Equal(x, y), b.Zero(), b.One())) }},
	Less: {Name: "<", Func: binary(value.Less), Go: "value.Less", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.IfKnown(x, y, b.Truth(b.Less(x, y))) }},
	AtMost: {Name: "<=", Func: binary(value.AtMost), Go: "value.AtMost", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.IfKnown(x, y, b.Truth(b.AtMost(x, y))) }},
	Greater: {Name: ">", Func: binary(value.Greater), Go: "value.Greater", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.IfKnown(x, y, b.Truth(b.Less(y, x))) }},
	AtLeast: {Name: ">=", Func: binary(value.AtLeast), Go: "value.AtLeast", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.IfKnown(x, y, b.Truth(b.AtMost(y, x))) }},

	Not: {Func: unary(fuzzy.Not), Go: "fuzzy.Not", Total: true,
		Vector: func(b *builder, x, _, _ id) id { return b.Not(x) }},
	Square: {Func: unary(fuzzy.Very), Go: "fuzzy.Very", Total: true,
		Vector: func(b *builder, x, _, _ id) id { return b.Mul(x, x) }},
	Extremely: {Func: unary(fuzzy.Extremely), Go: "fuzzy.Extremely", Total: true,
		Vector: func(b *builder, x, _, _ id) id { return b.Extremely(x) }},
	Seldom: {Func: unary(fuzzy.Seldom), Go: "fuzzy.Seldom",
		Vector: func(b *builder, x, _, _ id) id { return b.Seldom(x) }},
	Any: {Func: unary(fuzzy.Any), Go: "fuzzy.Any", Total: true,
		Vector: func(b *builder, x, _, _ id) id { return b.Add(b.One(), b.Mul(b.Zero(), x)) }},
	Unit: {Func: unary(fuzzy.Unit), Go: "fuzzy.Unit", Total: true,
		Vector: func(b *builder, x, _, _ id) id { return b.Max(b.Zero(), b.Min(x, b.One())) }},
	IfFired: {Func: binary(fuzzy.IfFired), Go: "fuzzy.IfFired", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.IfFired(x, y) }},
	Decisive: {Func: unary(fuzzy.Decisive), Go: "fuzzy.Decisive", Total: true,
		Vector: func(b *builder, x, _, _ id) id { return b.When(x, x, b.Zero()) }},
	Missing: {Func: unary(value.Missing), Go: "value.Missing", Total: true,
		Vector: func(b *builder, x, _, _ id) id { return b.Truth(b.Unknown(x, x)) }},
	NotFinite: {Func: unary(value.NotFinite), Go: "value.NotFinite", Total: true,
		Vector: func(b *builder, x, _, _ id) id {
			return b.Choose(b.AtMost(b.Abs(x), b.Constant(math.MaxFloat64)), b.Zero(), b.One())
		}},
	Otherwise: {Func: binary(value.Otherwise), Go: "value.Otherwise", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.Otherwise(x, y) }},
	When: {Func: ternary(value.When), Go: "value.When", Total: true,
		Vector: func(b *builder, x, y, z id) id { return b.When(x, y, z) }},

	// The arithmetic of clauses.
	ExactSum:        {Func: binary(value.ExactSum), Go: "value.ExactSum"},
	ExactDifference: {Func: binary(value.ExactDifference), Go: "value.ExactDifference"},
	ExactProduct:    {Func: binary(value.ExactProduct), Go: "value.ExactProduct"},
	ExactQuotient:   {Func: binary(value.ExactQuotient), Go: "value.ExactQuotient"},
	ExactPower:      {Func: binary(value.ExactPower), Go: "value.ExactPower"},

	// The functions, in the order of the manual.
	Least: {Name: "min(a, b, …)", Doc: "the smallest", Func: binary(value.Least), Go: "value.Least", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.Least(x, y) }},
	Greatest: {Name: "max(a, b, …)", Doc: "the largest", Func: binary(value.Greatest), Go: "value.Greatest", Total: true,
		Vector: func(b *builder, x, y, _ id) id { return b.Greatest(x, y) }},
	Clamp: {Name: "clamp(x, low, high)", Doc: "x, limited to low..high", Func: ternary(value.Clamp), Go: "value.Clamp", Total: true,
		Vector: func(b *builder, x, y, z id) id { return b.Least(b.Greatest(x, y), z) }},
	Sqrt: {Name: "sqrt(x)", Doc: "the square root", Func: unary(math.Sqrt), Go: "math.Sqrt",
		Vector: func(b *builder, x, _, _ id) id { return b.Sqrt(x) }},
	Log: {Name: "log(x)", Doc: "the natural logarithm", Func: unary(math.Log), Go: "math.Log"},
	{Name: "log10(x)", Doc: "the decimal logarithm", Func: unary(math.Log10), Go: "math.Log10"},
	{Name: "log1p(x)", Doc: "log(1 + x), accurate for small x", Func: unary(math.Log1p), Go: "math.Log1p"},
	{Name: "exp(x)", Doc: "e to the power x", Func: unary(math.Exp), Go: "math.Exp"},
	{Name: "abs(x)", Doc: "x without its sign", Func: unary(math.Abs), Go: "math.Abs", Total: true,
		Vector: func(b *builder, x, _, _ id) id { return b.Abs(x) }},
	{Name: "sign(x)", Doc: "−1, 0 or 1", Func: unary(value.Sign), Go: "value.Sign", Total: true},
	{Name: "round(x)", Doc: "the nearest whole number; halves go away from 0", Func: unary(math.Round), Go: "math.Round", Total: true},
	{Name: "floor(x)", Doc: "the whole number at or below", Func: unary(math.Floor), Go: "math.Floor", Total: true},
	{Name: "ceil(x)", Doc: "the whole number at or above", Func: unary(math.Ceil), Go: "math.Ceil", Total: true},
	{Name: "sin(x)", Doc: "the sine, in radians", Func: unary(math.Sin), Go: "math.Sin"},
	{Name: "cos(x)", Doc: "the cosine", Func: unary(math.Cos), Go: "math.Cos"},
	{Name: "tan(x)", Doc: "the tangent", Func: unary(math.Tan), Go: "math.Tan"},
	{Name: "asin(x)", Doc: "the inverse sine", Func: unary(math.Asin), Go: "math.Asin"},
	{Name: "acos(x)", Doc: "the inverse cosine", Func: unary(math.Acos), Go: "math.Acos"},
	{Name: "atan(x)", Doc: "the inverse tangent", Func: unary(math.Atan), Go: "math.Atan"},
	{Name: "atan2(y, x)", Doc: "the angle of the point x, y", Func: binary(math.Atan2), Go: "math.Atan2"},
	{Name: "sinh(x)", Doc: "the hyperbolic sine", Func: unary(math.Sinh), Go: "math.Sinh"},
	{Name: "cosh(x)", Doc: "the hyperbolic cosine", Func: unary(math.Cosh), Go: "math.Cosh"},
	{Name: "tanh(x)", Doc: "the hyperbolic tangent", Func: unary(math.Tanh), Go: "math.Tanh"},
	{Name: "asinh(x)", Doc: "the inverse hyperbolic sine", Func: unary(math.Asinh), Go: "math.Asinh"},
	{Name: "acosh(x)", Doc: "the inverse hyperbolic cosine", Func: unary(math.Acosh), Go: "math.Acosh"},
	{Name: "atanh(x)", Doc: "the inverse hyperbolic tangent", Func: unary(math.Atanh), Go: "math.Atanh"},
	{Name: "round(x, digits)", Doc: "x rounded to that many decimal places", Func: binary(value.RoundTo), Go: "value.RoundTo"},
	{Name: "div(x, y)", Doc: "x / y without its fraction; x % y is the remainder", Func: binary(value.WholeQuotient), Go: "value.WholeQuotient"},

	{Name: "hour(time)", Doc: "the hour from 0 to 23" + inZone, Func: unary(clock.Hour), Go: "clock.Hour", Zoned: true},
	{Name: "weekday(time)", Doc: "1 for Monday to 7 for Sunday" + inZone, Func: unary(clock.Weekday), Go: "clock.Weekday", Zoned: true},
	{Name: "day(time)", Doc: "the day of the month" + inZone, Func: unary(clock.Day), Go: "clock.Day", Zoned: true},
	{Name: "month(time)", Doc: "1 for January to 12 for December" + inZone, Func: unary(clock.Month), Go: "clock.Month", Zoned: true},
	{Name: "year(time)", Doc: "the year" + inZone, Func: unary(clock.Year), Go: "clock.Year", Zoned: true},

	{Name: "lower(text)", Doc: "the string in lower case", Typed: text.Lower, Go: "text.Lower", Total: true},
	{Name: "upper(text)", Doc: "the string in upper case", Typed: text.Upper, Go: "text.Upper", Total: true},
	{Name: "trim(text)", Doc: "the string without leading and trailing white space", Typed: text.Trim, Go: "text.Trim", Total: true},
	{Name: "length(text)", Doc: "the number of characters in the string", Typed: text.Length, Go: "text.Length", Total: true},
	{Name: "starts_with(text, part)", Doc: "true if the string starts with the part", Typed: text.StartsWith, Go: "text.StartsWith",
		Total: true, Condition: true, Twin: "text.StartsWithPart"},
	{Name: "ends_with(text, part)", Doc: "true if the string ends with the part", Typed: text.EndsWith, Go: "text.EndsWith",
		Total: true, Condition: true, Twin: "text.EndsWithPart"},
	{Name: "contains(text, part)", Doc: "true if the string contains the part", Typed: text.Contains, Go: "text.Contains",
		Total: true, Condition: true, Twin: "text.ContainsPart"},
	{Name: "matches(text, pattern)", Doc: "true if the pattern, a constant regular expression, matches anywhere in the string", Typed: text.Matches, Go: "text.Matches",
		Total: true, Condition: true, Costly: true},
	{Name: "in_network(address, network)", Doc: `true if the IP address is in a network such as "10.0.0.0/8"`, Typed: text.InNamedNetwork, Go: "text.InNamedNetwork",
		Condition: true, Twin: "text.InNetwork"},
	{Name: "concat(a, b, …)", Doc: "the strings joined together", Typed: text.Concat, Go: "text.Concat"},
	{Name: "substring(text, start, count)", Doc: "up to count characters from position start; the first character is at 1, and the last at −1", Typed: text.Substring, Go: "text.Substring"},
	{Name: "text(x)", Doc: "the number converted to a string", Typed: text.OfNumber, Go: "text.OfNumber", Total: true},
	{Name: "number(text)", Doc: "the string converted to a number", Typed: text.Number, Go: "text.Number"},

	// Those that only the compiler applies.
	{Typed: text.Pick, Go: "text.Pick"},
	{Typed: text.Equal, Go: "text.Equal"},
	{Typed: text.In, Go: "text.In"},
	{Typed: text.Place, Go: "text.Place"},
	{Typed: text.StartsWithPart, Go: "text.StartsWithPart", Condition: true},
	{Typed: text.EndsWithPart, Go: "text.EndsWithPart", Condition: true},
	{Typed: text.ContainsPart, Go: "text.ContainsPart", Condition: true},
	{Typed: text.InNetwork, Go: "text.InNetwork", Condition: true},
	{Typed: value.Among, Go: "value.Among"},
	{Typed: clock.Local, Go: "clock.Local"},
}

const inZone = `, in UTC unless a second argument gives a zone such as "Europe/Paris"`

type (
	builder = column.Builder
	id      = column.ID
)

func unary(f func(x float64) float64) Func         { return Func{Unary: f} }
func binary(f func(x, y float64) float64) Func     { return Func{Binary: f} }
func ternary(f func(x, y, z float64) float64) Func { return Func{Ternary: f} }
