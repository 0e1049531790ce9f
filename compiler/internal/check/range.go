package check

import (
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// rangeCall returns the call range(…) that an expression is, or nil. A relation may have that name instead.
func (c *Checker) rangeCall(e lang.Expr) *lang.Call {
	if call, ok := lang.Unparen(e).(*lang.Call); ok && call.Func.Text == "range" && c.Relations["range"] == nil {
		return call
	}
	return nil
}

// span lowers range(low, high) or range(low, high, step), as the formula of an equation.
func (c *Checker) span(b *body, call *lang.Call) *plan.Formula {
	c.noteBuiltin(call)
	f := c.formula(b, call, func(_ lang.Expr, in scope) Operand {
		if len(call.Args) != 2 && len(call.Args) != 3 {
			c.Faults.Errorf(call, "arguments", "range does not take %d arguments", len(call.Args)).Hintf("it reads: range(low, high), or range(low, high, step)")
			return faulty
		}
		in.formula.Span = []plan.Expr{nil, nil, plan.Const(1)}
		sum := Operand{Expr: plan.Const(0)}
		for i, arg := range call.Args {
			x := c.finiteNumber(arg, in)
			in.formula.Span[i], sum = x.Expr, merged(plan.Apply(op.Add, sum.Expr, x.Expr), sum, x)
		}
		return sum
	})
	f.Partial = true // it is only a test where an atom can give the number
	return f
}
