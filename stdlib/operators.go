package stdlib

import (
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"math"
)

// Norm joins two degrees.
type Norm struct {
	Builtin
	Norm fuzzy.Norm
}

// TNorms are the meanings of `and`, and of implication.
var TNorms = Table[Norm]{
	{builtin("min", "min(a, b); as an implication it clips the term"), fuzzy.ByMin},
	{builtin("product", "ab; as an implication it scales the term"), fuzzy.ByProduct},
	{builtin("bounded_difference", "max(0, a + b − 1)"), fuzzy.ByBoundedDifference},
	{builtin("drastic_product", "min(a, b) if a or b is 1, otherwise 0"), fuzzy.ByDrasticProduct},
	{builtin("einstein_product", "ab / (2 − (a + b − ab))"), fuzzy.ByEinsteinProduct},
	{builtin("hamacher_product", "ab / (a + b − ab)"), fuzzy.ByHamacherProduct},
	{builtin("nilpotent_min", "min(a, b) if a + b > 1, otherwise 0"), fuzzy.ByNilpotentMin},
}

// SNorms are the meanings of `or`, and of aggregation.
var SNorms = Table[Norm]{
	{builtin("max", "max(a, b)"), fuzzy.ByMax},
	{builtin("algebraic_sum", "a + b − ab, MATLAB's probor"), fuzzy.ByAlgebraicSum},
	{builtin("bounded_sum", "min(1, a + b)"), fuzzy.ByBoundedSum},
	{builtin("drastic_sum", "max(a, b) if a or b is 0, otherwise 1"), fuzzy.ByDrasticSum},
	{builtin("einstein_sum", "(a + b) / (1 + ab)"), fuzzy.ByEinsteinSum},
	{builtin("hamacher_sum", "(a + b − 2ab) / (1 − ab)"), fuzzy.ByHamacherSum},
	{builtin("nilpotent_max", "max(a, b) if a + b < 1, otherwise 1"), fuzzy.ByNilpotentMax},
	{builtin("normalized_sum", "(a + b) / max(1, a + b), which equals bounded_sum"), fuzzy.ByBoundedSum},
	{builtin("sum", "a + b, which may exceed 1"), fuzzy.BySum},
}

// Hedge modifies a degree.
type Hedge struct {
	Builtin
	Op op.Op
}

// Hedges are the words that may stand before a term.
var Hedges = Table[Hedge]{
	{builtin("not", "1 − x"), op.Not},
	{builtin("very", "x²"), op.Square},
	{builtin("somewhat", "√x"), op.Sqrt},
	{builtin("extremely", "2x² up to 0.5, then 1 − 2(1 − x)²"), op.Extremely},
	{builtin("seldom", "√(x/2) up to 0.5, then 1 − √((1 − x)/2)"), op.Seldom},
	{builtin("any", "1 for any value; it needs no term, as in `x is any`"), op.Any},
}

// Defuzzifier makes a number of what rules concluded.
type Defuzzifier struct {
	Builtin
	Reduction fuzzy.Reduction
}

// Defuzzifiers are the values of `defuzzify`.
var Defuzzifiers = Table[Defuzzifier]{
	{builtin("centroid", "the centre of the area"), fuzzy.Centroid},
	{builtin("bisector", "the number that halves the area; if that falls in a gap between terms, the middle of the gap"), fuzzy.Bisector},
	{builtin("mean_of_max", "the mean of the highest plateaus, weighted by length; without a plateau, the mean of the highest peaks"), fuzzy.MeanOfMax},
	{builtin("smallest_of_max", "the smallest number that has the highest degree"), fuzzy.SmallestOfMax},
	{builtin("largest_of_max", "the largest number that has the highest degree"), fuzzy.LargestOfMax},
	{builtin("weighted_average", "the average of the rules' numbers, weighted by firing degree; the default if rules conclude numbers"), fuzzy.WeightedAverage},
	{builtin("weighted_sum", "the sum of each rule's number times its firing degree"), fuzzy.WeightedSum},
}

// Activation chooses which of a group's rules count.
type Activation struct {
	Builtin
	New func(args []float64) fuzzy.Activation
}

// Activations are the values of `activation`.
var Activations = Table[Activation]{
	{builtin("all", "every rule"), func([]float64) fuzzy.Activation { return nil }},
	{builtin("first(count, degree)", "the first count rules that fire with at least the degree"), inOrder(false)},
	{builtin("last(count, degree)", "the last count rules that fire with at least the degree"), inOrder(true)},
	{builtin("highest(count)", "the count strongest rules; the earlier rule wins a tie"), byDegree(false)},
	{builtin("lowest(count)", "the count weakest rules; the earlier rule wins a tie"), byDegree(true)},
	{builtin("proportional", "every rule, with the degrees scaled to a sum of 1"), func([]float64) fuzzy.Activation { return fuzzy.Proportional{} }},
	{builtin("above(degree)", "the rules that fire above the degree"), threshold(fuzzy.Threshold{Above: true})},
	{builtin("at_least(degree)", "the rules that fire at or above the degree"), threshold(fuzzy.Threshold{Above: true, At: true})},
	{builtin("below(degree)", "the rules that fire below the degree"), threshold(fuzzy.Threshold{Below: true})},
	{builtin("at_most(degree)", "the rules that fire at or below the degree"), threshold(fuzzy.Threshold{Below: true, At: true})},
	{builtin("equal_to(degree)", "the rules that fire with exactly the degree"), threshold(fuzzy.Threshold{At: true})},
	{builtin("other_than(degree)", "the rules that fire with any other degree"), threshold(fuzzy.Threshold{Below: true, Above: true})},
}

func inOrder(last bool) func([]float64) fuzzy.Activation {
	return func(args []float64) fuzzy.Activation {
		return fuzzy.InOrder{Count: int(args[0]), AtLeast: args[1], Last: last}
	}
}

func byDegree(lowest bool) func([]float64) fuzzy.Activation {
	return func(args []float64) fuzzy.Activation { return fuzzy.ByDegree{Count: int(args[0]), Lowest: lowest} }
}

func threshold(keeps fuzzy.Threshold) func([]float64) fuzzy.Activation {
	return func(args []float64) fuzzy.Activation {
		return fuzzy.Threshold{Level: args[0], Below: keeps.Below, At: keeps.At, Above: keeps.Above}
	}
}

// Constants are the numbers that have names, unless a model gives those another meaning.
var Constants = map[string]float64{"pi": math.Pi, "true": 1, "false": 0}

// Function is what an expression may call.
type Function struct {
	Builtin
	Op       op.Op
	Special  bool // the compiler gives the meaning, and there is no Op
	Reserved bool // no relation hides it, as one does the other functions
}

// Functions are three special forms, and the rows of package op that are documented.
var Functions = func() Table[Function] {
	table := Table[Function]{
		{Builtin: builtin("when(condition, yes, no)", "yes if the condition's degree is above 0.5, otherwise no"), Special: true, Reserved: true},
		{Builtin: builtin("previous(variable, first)", "the variable's latest value in earlier records of the same id, or first if it has had none"), Special: true, Reserved: true},
		{Builtin: builtin("firing()", "in a conclusion, the degree to which its rule fired"), Special: true, Reserved: true},
		{Builtin: builtin("curve(x, point, …)", "interpolates linearly between points such as [0, 1.5], and is flat beyond the first and last"), Special: true},
		{Builtin: builtin("delay(x, steps, first)", "the value of x that many steps ago, counting records of the same id, or first if there are too few"), Special: true},
		{Builtin: builtin("count_within(span, at)", "the number of records of the same id in the time span up to `at`, including this record"), Special: true},
		{Builtin: builtin("sum_within(span, at, x)", "the sum of x over the records of the same id in the time span"), Special: true},
		{Builtin: builtin("mean_within(span, at, x)", "the mean of x over the records of the same id in the time span"), Special: true},
		{Builtin: builtin("min_within(span, at, x)", "the smallest x among the records of the same id in the time span"), Special: true},
		{Builtin: builtin("max_within(span, at, x)", "the largest x among the records of the same id in the time span"), Special: true},
		{Builtin: builtin("distinct_within(span, at, x)", "the number of different values of x among the records of the same id in the time span"), Special: true},
	}
	for _, o := range op.Functions() {
		table = append(table, Function{Builtin: builtin(o.Row().Name, o.Row().Doc), Op: o, Reserved: o <= op.LastReserved})
	}
	return table
}()

// Overload returns the function of a name that takes so many arguments, or else the first of that name, or nil.
func Overload(name string, args int) *Function {
	for i := range Functions {
		if f := &Functions[i]; f.Name == name && f.Takes(args) {
			return f
		}
	}
	return Functions.Find(name)
}
