package vectorise

import (
	"fmt"

	"github.com/fzr-lang/fzr/internal/kernel/vector"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// expr computes an expression, in which arg stands for plan.Arg.
func (b *builder) expr(e plan.Expr, arg id) (result id) {
	b.Scope(func() []id {
		result = b.compute(e, arg)
		return []id{result}
	})
	return result
}

func (b *builder) compute(e plan.Expr, arg id) id {
	of := func(e plan.Expr) id { return b.expr(e, arg) }
	switch e := e.(type) {
	case plan.Const:
		return b.Constant(float64(e))
	case plan.Slot:
		return b.slots[e]
	case plan.Arg:
		return arg
	case *plan.Linear:
		return b.linear(e)
	case *plan.Call:
		var args []id
		for _, x := range e.Args {
			args = append(args, of(x))
		}
		return b.apply(e.Op, args...)
	case *plan.Join:
		return b.join(e, of(e.X), of(e.Y))
	case *plan.Member:
		return b.member(e.Shape, of(e.X))
	case *plan.Inverse:
		return b.inverse(e.Shape, of(e.X))
	case *plan.Height:
		height := b.Zero()
		for i, degree := range e.Term {
			height = b.Greatest(height, b.Least(b.slots[e.Set+plan.Slot(i)], b.Constant(degree)))
		}
		return height
	}
	panic(fmt.Sprintf("vectorise: no operation for %T", e))
}

func (b *builder) linear(e *plan.Linear) id {
	sum := b.Zero()
	for i, term := range e.Terms {
		part := b.slots[term.Slot]
		if term.Factor != 1 {
			part = b.Mul(b.Constant(term.Factor), part)
		}
		if i > 0 {
			part = b.Add(sum, part)
		}
		sum = part
	}
	return b.Add(sum, b.Constant(e.Constant))
}

// apply computes an operation by its vector form, or else record by record.
func (b *builder) apply(o op.Op, args ...id) id {
	x, row := [3]id{}, o.Row()
	if copy(x[:], args); row.Vector != nil {
		return row.Vector(b.Builder, x[0], x[1], x[2])
	}
	to := b.Take()
	b.Emit(&vector.Call{To: to, X: x[0], Y: x[1], Z: x[2], Name: row.Go, Unary: row.Func.Unary, Binary: row.Func.Binary, Ternary: row.Func.Ternary}, -lossOfCall)
	return to
}

func (b *builder) join(e *plan.Join, x, y id) id {
	instead := b.NoValue()
	if e.Or {
		instead = b.Otherwise(x, y)
	}
	return b.Choose(b.Unknown(x, y), instead, b.apply(op.Norm(e.Norm), x, y))
}
