package vectorise

import (
	"fmt"
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/kernel/vector"
	"github.com/fzr-lang/fzr/internal/plan"
)

// expr computes an expression, in which arg stands for plan.Arg.
func (b *builder) expr(e plan.Expr, arg column) (result column) {
	b.scope(func() []column {
		result = b.compute(e, arg)
		return []column{result}
	})
	return result
}

func (b *builder) compute(e plan.Expr, arg column) column {
	of := func(e plan.Expr) column { return b.expr(e, arg) }
	switch e := e.(type) {
	case plan.Const:
		return b.constant(float64(e))
	case plan.Slot:
		return b.slots[e]
	case plan.Arg:
		return arg
	case *plan.Arithmetic:
		return map[byte]func(x, y column) column{'+': b.add, '-': b.sub, '*': b.mul, '/': b.div}[e.Op](of(e.X), of(e.Y))
	case *plan.Linear:
		return b.linear(e)
	case *plan.Call1:
		return b.call1(e.Func, of(e.X))
	case *plan.Call2:
		return b.call2(e.Func, of(e.X), of(e.Y))
	case *plan.Call3:
		return b.call3(e.Func, of(e.X), of(e.Y), of(e.Z))
	case *plan.Join:
		return b.join(e, of(e.X), of(e.Y))
	case *plan.Member:
		return b.member(e.Shape, of(e.X))
	case *plan.Inverse:
		return b.inverse(e.Shape, of(e.X))
	case *plan.Height:
		height := b.zero()
		for i, degree := range e.Term {
			height = b.greatest(height, b.least(b.slots[e.Set+plan.Slot(i)], b.constant(degree)))
		}
		return height
	}
	panic(fmt.Sprintf("vectorise: no operation for %T", e))
}

func (b *builder) linear(e *plan.Linear) column {
	sum := b.zero()
	for i, term := range e.Terms {
		part := b.slots[term.Slot]
		if term.Factor != 1 {
			part = b.mul(b.constant(term.Factor), part)
		}
		if i > 0 {
			part = b.add(sum, part)
		}
		sum = part
	}
	return b.add(sum, b.constant(e.Constant))
}

// The cases below follow their scalar kernels operation by operation.

func (b *builder) call1(f func(float64) float64, x column) column {
	switch plan.Identity(f) {
	case plan.Identity(fuzzy.Not):
		return b.not(x)
	case plan.Identity(fuzzy.Very):
		return b.mul(x, x)
	case plan.Identity(math.Sqrt):
		return b.sqrt(x)
	case plan.Identity(fuzzy.Extremely):
		return b.extremely(x)
	case plan.Identity(fuzzy.Seldom):
		return b.seldom(x)
	case plan.Identity(fuzzy.Any):
		return b.add(b.one(), b.mul(b.zero(), x))
	case plan.Identity(fuzzy.Unit):
		return b.max(b.zero(), b.min(x, b.one()))
	case plan.Identity(fuzzy.Decisive):
		return b.when(x, x, b.zero())
	case plan.Identity(math.Abs):
		return b.abs(x)
	case plan.Identity(value.Missing):
		return b.truth(b.unknown(x, x))
	case plan.Identity(value.NotFinite):
		return b.choose(b.atMost(b.abs(x), b.constant(math.MaxFloat64)), b.zero(), b.one())
	}
	op := &vector.Call1{To: b.take(), X: x, Func: f}
	b.emit(op, -lossOfCall)
	return op.To
}

func (b *builder) call2(f func(a, b float64) float64, x, y column) column {
	compared := func(truth column) column { return b.choose(b.unknown(x, y), b.noValue(), truth) }
	switch plan.Identity(f) {
	case plan.Identity(fuzzy.Min):
		return b.min(x, y)
	case plan.Identity(fuzzy.Max):
		return b.max(x, y)
	case plan.Identity(fuzzy.Product):
		return b.mul(x, y)
	case plan.Identity(fuzzy.Sum):
		return b.add(x, y)
	case plan.Identity(fuzzy.AlgebraicSum):
		return b.add(x, b.mul(y, b.not(x)))
	case plan.Identity(fuzzy.BoundedSum):
		return b.min(b.one(), b.add(x, y))
	case plan.Identity(fuzzy.BoundedDifference):
		lower := b.min(x, y)
		excess := b.sub(lower, b.not(b.max(x, y)))
		return b.choose(b.less(b.mul(lower, b.constant(value.Tie)), excess), excess, b.zero())
	case plan.Identity(fuzzy.EinsteinProduct):
		return b.div(b.mul(x, y), b.add(b.one(), b.mul(b.not(x), b.not(y))))
	case plan.Identity(fuzzy.EinsteinSum):
		return b.min(b.one(), b.div(b.add(x, y), b.add(b.one(), b.mul(x, y))))
	case plan.Identity(fuzzy.IfFired):
		return b.ifFired(x, y)
	case plan.Identity(value.Otherwise):
		return b.otherwise(x, y)
	case plan.Identity(value.Least):
		return b.least(x, y)
	case plan.Identity(value.Greatest):
		return b.greatest(x, y)
	case plan.Identity(value.Equal):
		return compared(b.truth(b.equal(x, y)))
	case plan.Identity(value.Unequal):
		return compared(b.choose(b.equal(x, y), b.zero(), b.one()))
	case plan.Identity(value.Less):
		return compared(b.truth(b.less(x, y)))
	case plan.Identity(value.AtMost):
		return compared(b.truth(b.atMost(x, y)))
	case plan.Identity(value.Greater):
		return compared(b.truth(b.less(y, x)))
	case plan.Identity(value.AtLeast):
		return compared(b.truth(b.atMost(y, x)))
	}
	op := &vector.Call2{To: b.take(), X: x, Y: y, Func: f}
	b.emit(op, -lossOfCall)
	return op.To
}

func (b *builder) call3(f func(a, b, c float64) float64, x, y, z column) column {
	switch plan.Identity(f) {
	case plan.Identity(value.When):
		return b.when(x, y, z)
	case plan.Identity(value.Clamp):
		return b.least(b.greatest(x, y), z)
	}
	op := &vector.Call3{To: b.take(), X: x, Y: y, Z: z, Func: f}
	b.emit(op, -lossOfCall)
	return op.To
}

func (b *builder) join(e *plan.Join, x, y column) column {
	instead := b.noValue()
	if plan.Identity(e.Func) == plan.Identity(fuzzy.Either) {
		instead = b.otherwise(x, y)
	}
	return b.choose(b.unknown(x, y), instead, b.call2(e.Norm.Func(), x, y))
}

func (b *builder) not(x column) column      { return b.sub(b.one(), x) }
func (b *builder) abs(x column) column      { return b.max(x, b.sub(b.zero(), x)) }
func (b *builder) truth(mask column) column { return b.choose(mask, b.one(), b.zero()) }

func (b *builder) otherwise(x, fallback column) column { return b.choose(b.unknown(x, x), fallback, x) }

func (b *builder) when(condition, yes, no column) column {
	return b.choose(b.less(b.constant(0.5+value.Tie), condition), yes, b.choose(b.unknown(condition, condition), condition, no))
}

func (b *builder) ifFired(firing, x column) column {
	return b.choose(b.less(b.zero(), firing), x, b.zero())
}

// mirrored is f(x) up to a half, and 1 - f(1 - x) above.
func (b *builder) mirrored(x column, f func(column) column) column {
	low := b.atMost(x, b.constant(0.5))
	y := f(b.choose(low, x, b.not(x)))
	return b.choose(low, y, b.not(y))
}

func (b *builder) extremely(x column) column {
	return b.mirrored(x, func(x column) column { return b.mul(b.add(x, x), x) })
}

func (b *builder) seldom(x column) column {
	return b.mirrored(x, func(x column) column { return b.sqrt(b.mul(x, b.constant(0.5))) })
}
