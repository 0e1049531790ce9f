package golang

import (
	"fmt"
	"math"
	"path"
	"reflect"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// expr prints an expression, in which arg stands for plan.Arg.
func (g *generator) expr(e plan.Expr, arg jen.Code) *jen.Statement {
	of := func(e plan.Expr) *jen.Statement { return g.expr(e, arg) }
	switch e := e.(type) {
	case plan.Const:
		if math.IsNaN(float64(e)) {
			return g.outOfLine("math.NaN", jen.Qual("math", "NaN")).Call()
		}
		return number(float64(e))
	case plan.Slot:
		return g.ref(e)
	case plan.Arg:
		return jen.Add(arg)
	case *plan.Linear:
		return g.linear(e)
	case *plan.Call:
		return g.apply(e, arg)
	case *plan.Join:
		return g.outOfLine(path.Base(fullName(e.Func())), g.function(e.Func())).Call(g.literal(e.Norm), of(e.X), of(e.Y))
	case *plan.Member:
		return g.member(e.Shape, of(e.X))
	case *plan.Inverse:
		return g.literal(e.Shape).Dot("Inverse").Call(of(e.X))
	case *plan.Height:
		return g.function(fuzzy.Height).Call(g.slotsFrom(e.Set, len(e.Term)), g.termTable("degrees", e.Term))
	case *plan.Possibility:
		return g.termTable("possibility", e.Term).Dot("Of").
			Call(g.ref(e.Corners), g.ref(e.Corners+1), g.ref(e.Corners+2), g.ref(e.Corners+3))
	}
	panic(fmt.Sprintf("codegen: no Go for %T", e))
}

// apply prints a call as its operation's row spells it.
func (g *generator) apply(e *plan.Call, arg jen.Code) *jen.Statement {
	switch e.Op {
	case op.Multiply:
		return product(g.factor(e.Args[0], arg), g.factor(e.Args[1], arg))
	case op.Divide:
		return g.factor(e.Args[0], arg).Op("/").Add(g.factor(e.Args[1], arg))
	case op.Add, op.Subtract:
		return g.expr(e.Args[0], arg).Op(e.Op.Row().Go).Add(g.factor(e.Args[1], arg))
	}
	var args []jen.Code
	for _, x := range e.Args {
		args = append(args, g.expr(x, arg))
	}
	return g.outOfLine(e.Op.Row().Go, g.spelled(e.Op.Row().Go)).Call(args...)
}

// spelled names a declaration of a kernel or of math, as the table of operations does: "math.Sin" or "fuzzy.Min".
func (g *generator) spelled(function string) *jen.Statement {
	pkg, name, _ := strings.Cut(function, ".")
	if pkg != "math" {
		pkg = kernel.Path + "/" + pkg
	}
	return g.qualified(pkg, name)
}

// factor prints an expression so that it binds as one operand.
func (g *generator) factor(e plan.Expr, arg jen.Code) *jen.Statement {
	call, isCall := e.(*plan.Call)
	if _, isLinear := e.(*plan.Linear); isLinear || isCall && (call.Op == op.Add || call.Op == op.Subtract || call.Op == op.Divide) {
		return jen.Parens(g.expr(e, arg))
	}
	return g.expr(e, arg)
}

// product rounds before any sum can use it, as the interpreter does.
func product(x, y jen.Code) *jen.Statement { return jen.Float64().Call(jen.Add(x).Op("*").Add(y)) }

func (g *generator) linear(e *plan.Linear) *jen.Statement {
	var terms []jen.Code
	for _, term := range e.Terms {
		terms = append(terms, product(number(term.Factor), g.ref(term.Slot)))
	}
	return jen.Custom(jen.Options{Separator: "+"}, append(terms, number(e.Constant))...) // even 0, which keeps the sum from being -0
}

// member spells a small shape in place, where Go folds its parameters in.
func (g *generator) member(shape fuzzy.Shape, x jen.Code) *jen.Statement {
	switch s := shape.(type) {
	case fuzzy.Scaled:
		return product(number(s.Height), g.member(s.Shape, x))
	case fuzzy.Spline: // Go inlines the two halves, and not the whole
		return g.function(fuzzy.Extremely).Call(g.member(fuzzy.Ramp(s), x))
	case fuzzy.Pi:
		if straight, ok := plan.Straightened(s); ok {
			return g.function(fuzzy.Extremely).Call(g.member(straight, x))
		}
	case fuzzy.Bell:
		if fuzzy.IsWholeSlope(s.Slope) {
			return g.literal(s).Dot("WholeAt").Call(x)
		}
		if s.Powers != nil && g.shared[s.Powers] == "" {
			g.termTable("powers", s.Powers)
		}
	}
	if reflect.TypeOf(shape).Comparable() {
		return g.literal(shape).Dot("At").Call(x)
	}
	return g.termTable("shape", shape).Dot("At").Call(x)
}
