package check

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// curve lowers curve(x, [x, y], …) to a shape that is stretched over its values, so that
// whatever can run, tune or reason about a shape can do so for a curve.
func (c *Checker) curve(call *lang.Call, in scope) Operand {
	x, faults := c.finiteNumber(call.Args[0], in), len(c.Faults)
	var xs, ys []float64
	for _, arg := range call.Args[1:] {
		point, ok := arg.(*lang.List)
		if !ok || len(point.Items) != 2 {
			c.Faults.Errorf(arg, "arguments", "a point of a curve is [x, y]")
			return faulty
		}
		xs, ys = append(xs, c.Constant(point.Items[0])), append(ys, c.Constant(point.Items[1]))
		if n := len(xs) - 1; len(c.Faults) > faults {
			return faulty
		} else if !value.IsFinite(xs[n]-xs[0]) || !value.IsFinite(slices.Max(ys)-slices.Min(ys)) || n > 0 && xs[n] <= xs[n-1] {
			c.Faults.Errorf(arg, "value", "the points of a curve are finite, and go from left to right")
			return faulty
		}
	}
	low, high := slices.Min(ys), slices.Max(ys)
	var expr plan.Expr = plan.Const(low)
	if low < high {
		for i, y := range ys {
			ys[i] = (y - low) / (high - low)
		}
		expr = &plan.Member{Shape: shapeThrough(xs, ys), X: x.Expr}
		if low != 0 || high != 1 {
			expr = plan.Apply(op.Operator("+"), plan.Const(low), plan.Apply(op.Operator("*"), plan.Const(high-low), expr))
		}
	}
	result := unknownIfAbsent(x, expr)
	result.isDegree, result.exact = low >= 0 && high <= 1, false
	return result
}

// shapeThrough joins points by lines, with the quickest shape that does.
func shapeThrough(xs, degrees []float64) fuzzy.Shape {
	name, args := "", xs
	switch {
	case slices.Equal(degrees, []float64{0, 1}):
		name = "ramp"
	case slices.Equal(degrees, []float64{1, 0}):
		name, args = "ramp", []float64{xs[1], xs[0]}
	case slices.Equal(degrees, []float64{0, 1, 0}):
		name = "triangle"
	default:
		return fuzzy.Polyline{X: xs, Y: degrees}
	}
	set, _ := stdlib.Shapes.Find(name).New(args) // they are finite, and in order
	return set.Shape
}

// headingCondition is what a table's row or column asks of its variable. On a number that has no
// terms, a heading that is a number holds fully there, and fades out at the headings beside it.
func headingCondition(subject *lang.Name, of *Variable, cells []lang.Expr, terms []*lang.Name, i int) lang.Expr {
	at := terms[i].Pos
	place := func(k int) (*lang.Number, bool) {
		if k < 0 || k >= len(cells) || of == nil || of.Kind != plan.Number || len(of.AllTerms) > 0 {
			return nil, false
		}
		number, ok := cells[k].(*lang.Number)
		return number, ok
	}
	if _, ok := place(i); !ok {
		return &lang.Is{Pos: at, Subject: subject, Term: terms[i]}
	}
	call := &lang.Call{Pos: at, Func: &lang.Name{Pos: at, Text: "curve"}, Args: []lang.Expr{subject}}
	call.Heading = lang.Text(subject) + " is near " + terms[i].Text
	for k := i - 1; k <= i+1; k++ {
		if x, ok := place(k); ok {
			point := []lang.Expr{&lang.Number{Pos: at, Value: x.Value}, &lang.Number{Pos: at, Value: value.Truth(k == i)}}
			call.Args = append(call.Args, &lang.List{Pos: at, Items: point})
		}
	}
	return call
}
