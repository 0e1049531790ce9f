package stdlib

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Function is a function of one, two or three numbers. One of two numbers that
// takes more folds them from the left.
type Function struct {
	Builtin
	Func any // nil where the compiler gives the meaning
}

// Functions are what expressions may call.
var Functions = Table[Function]{
	{builtin("when(condition, yes, no)", "yes where the condition exceeds 0.5, otherwise no"), nil},
	{builtin("previous(variable, first)", "the variable's latest value in earlier records of the same id, or first"), nil},
	{builtin("firing()", "in a conclusion, the degree to which its rule fired"), nil},
	{builtin("min(a, b, …)", "the smallest"), value.Least},
	{builtin("max(a, b, …)", "the largest"), value.Greatest},
	{builtin("clamp(x, low, high)", "x, limited to low..high"), value.Clamp},
	{builtin("abs(x)", "x without its sign"), math.Abs},
	{builtin("sign(x)", "−1, 0 or 1"), value.Sign},
	{builtin("round(x)", "the nearest whole number; halves go away from 0"), math.Round},
	{builtin("floor(x)", "the whole number at or below"), math.Floor},
	{builtin("ceil(x)", "the whole number at or above"), math.Ceil},
	{builtin("sqrt(x)", "the square root"), math.Sqrt},
	{builtin("exp(x)", "e to the power x"), math.Exp},
	{builtin("log(x)", "the natural logarithm"), math.Log},
	{builtin("log10(x)", "the decimal logarithm"), math.Log10},
	{builtin("log1p(x)", "log(1 + x), accurate for small x"), math.Log1p},
	{builtin("sin(x)", "the sine, in radians"), math.Sin},
	{builtin("cos(x)", "the cosine"), math.Cos},
	{builtin("tan(x)", "the tangent"), math.Tan},
	{builtin("asin(x)", "the inverse sine"), math.Asin},
	{builtin("acos(x)", "the inverse cosine"), math.Acos},
	{builtin("atan(x)", "the inverse tangent"), math.Atan},
	{builtin("atan2(y, x)", "the angle of the point x, y"), math.Atan2},
	{builtin("sinh(x)", "the hyperbolic sine"), math.Sinh},
	{builtin("cosh(x)", "the hyperbolic cosine"), math.Cosh},
	{builtin("tanh(x)", "the hyperbolic tangent"), math.Tanh},
	{builtin("asinh(x)", "the inverse hyperbolic sine"), math.Asinh},
	{builtin("acosh(x)", "the inverse hyperbolic cosine"), math.Acosh},
	{builtin("atanh(x)", "the inverse hyperbolic tangent"), math.Atanh},
}

// Comparisons maps each comparison to its function.
var Comparisons = map[string]func(a, b float64) float64{
	"=": value.Equal, "!=": value.Unequal, "<": value.Less, "<=": value.AtMost, ">": value.Greater, ">=": value.AtLeast,
}
