package c

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

func (g *generator) number(x float64) string { return g.kernel.Number(x) }

// constant declares one of the kernels' tables, and returns its name.
func (g *generator) constant(words string, value any) string {
	name := g.names.name(words)
	typeName, initialiser := g.kernel.Table(value)
	g.tables = append(g.tables, fmt.Sprintf("static const %s %s = %s;", typeName, name, initialiser))
	return name
}

// table is constant, for a kernel that takes a pointer.
func (g *generator) table(words string, value any) string {
	return "(" + g.kernel.Use(typeName(value)) + " *)&" + g.constant(words, value)
}

// typeName is that of a kernel's value, such as "fuzzy.Gauss".
func typeName(value any) string { return strings.TrimPrefix(fmt.Sprintf("%T", value), "*") }

// expr prints an expression, in which arg stands for plan.Arg.
func (g *generator) expr(e plan.Expr, arg string) string {
	switch e := e.(type) {
	case plan.Const:
		return g.number(float64(e))
	case plan.Slot:
		return g.slot(e)
	case plan.Arg:
		return arg
	case *plan.Linear:
		var terms []string
		for _, term := range e.Terms {
			terms = append(terms, g.number(term.Factor)+" * "+g.slot(term.Slot))
		}
		return strings.Join(append(terms, g.number(e.Constant)), " + ")
	case *plan.Call:
		if isInfix(e) {
			return g.factor(e.Args[0], arg) + " " + e.Op.Row().Go + " " + g.factor(e.Args[1], arg)
		}
		var args []string
		for _, x := range e.Args {
			args = append(args, g.expr(x, arg))
		}
		return call(g.kernel.Use(e.Op.Row().Go), args...)
	case *plan.Join:
		name := "Both"
		if e.Or && e.Exact {
			name = "EitherExactly"
		} else if e.Or {
			name = "Either"
		}
		return call(g.kernel.Use(name), g.kernel.Use("By"+strings.TrimPrefix(op.Norm(e.Norm).Row().Go, "fuzzy.")), g.expr(e.X, arg), g.expr(e.Y, arg))
	case *plan.Member:
		return g.onShape(e.Shape, "At", g.expr(e.X, arg))
	case *plan.Inverse:
		return g.onShape(e.Shape, "Inverse", g.expr(e.X, arg))
	case *plan.Height:
		set := fmt.Sprintf("(fzr_real_slice){(real[]){%s}, %d}", strings.Join(g.slots(e.Set, len(e.Term)), ", "), len(e.Term))
		return call(g.kernel.Use("Height"), set, g.constant(g.subject+" degrees", e.Term))
	case *plan.Possibility:
		return call(g.kernel.Use("Possibility.Of"), slices.Insert(g.slots(e.Corners, 4), 0, g.table(g.subject+" possibility", e.Term))...)
	}
	panic(fmt.Sprintf("codegen: no C for %T", e))
}

func (g *generator) slots(first plan.Slot, n int) (list []string) {
	for i := range plan.Slot(n) {
		list = append(list, g.slot(first+i))
	}
	return list
}

func isInfix(e plan.Expr) bool {
	operation, isCall := e.(*plan.Call)
	_, isLinear := e.(*plan.Linear)
	return isLinear || isCall && !strings.Contains(operation.Op.Row().Go, ".")
}

// factor prints an expression so that it binds as one operand.
func (g *generator) factor(e plan.Expr, arg string) string {
	if isInfix(e) {
		return "(" + g.expr(e, arg) + ")"
	}
	return g.expr(e, arg)
}

// onShape calls a method of a shape.
func (g *generator) onShape(shape fuzzy.Shape, method, x string) string {
	switch shape := shape.(type) {
	case fuzzy.Scaled:
		return "(" + g.number(shape.Height) + " * " + g.onShape(shape.Shape, method, x) + ")"
	case plan.ShapeExpr:
		return call(g.formula(shape), "0", x)
	}
	return call(g.kernel.Use(typeName(shape)+"."+method), g.constant(g.subject+" shape", shape), x)
}

// formula writes a function for an expression that a table holds.
func (g *generator) formula(value any) string {
	var params string
	var body []string
	if shape, ok := value.(plan.ShapeExpr); ok {
		params, body = "real x", []string{"(void)self, (void)x;", "return " + g.expr(shape.Expr, "x") + ";"}
	} else {
		params = "fzr_real_slice frame, real firing"
		body = []string{"(void)self, (void)frame, (void)firing;", "return " + g.expr(value.(plan.Expr), "firing") + ";"}
	}
	name := g.names.name("formula")
	g.tables = append(g.tables, block("static real "+call(name, "void *self", params), body...))
	return name
}
