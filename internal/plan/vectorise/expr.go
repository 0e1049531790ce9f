package vectorise

import (
	"fmt"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/vector"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/column"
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
		known := b.Otherwise(x, y)
		decides := b.Less(b.Zero(), known)
		if e.Exact {
			decides = b.AtMost(b.One(), known)
		}
		instead = b.Choose(decides, known, instead)
	} else {
		instead = b.Choose(b.Equal(b.Otherwise(x, y), b.Zero()), b.Zero(), instead)
	}
	return b.Choose(b.Unknown(x, y), instead, b.apply(op.Norm(e.Norm), x, y))
}

// Past this many points, finding a number's line is faster than trying them all.
const maxPoints = 8

// member follows a shape's At, operation by operation.
func (b *builder) member(shape fuzzy.Shape, x id) id {
	c := b.Constant
	switch s := shape.(type) {
	case fuzzy.Trapezoid:
		op := &vector.Trapezoid{To: b.Take(), X: x, Shape: s}
		b.Emit(op, gainOfTrapezoid)
		return op.To
	case fuzzy.Gauss:
		op := &vector.Gauss{To: b.Take(), X: x, Shape: s}
		b.Emit(op, column.GainOfDecay)
		return op.To
	case fuzzy.Ramp: // both of whose sides are the same line
		return b.member(fuzzy.Trapezoid{Left: s.Foot, Rise: s.Slope, Right: s.Foot, Fall: -s.Slope}, x)
	case fuzzy.Scaled:
		return b.Mul(c(s.Height), b.member(s.Shape, x))
	case fuzzy.Spline:
		return b.Extremely(b.member(fuzzy.Ramp(s), x))
	case fuzzy.Pi:
		if straight, ok := plan.Straightened(s); ok {
			return b.Extremely(b.member(straight, x))
		}
		return b.Mul(b.member(s.S, x), b.member(s.Z, x))
	case fuzzy.TwoSidedGauss:
		left := b.Max(b.Zero(), b.Mul(b.Sub(c(s.Left.Centre), x), c(s.Left.Scale)))
		right := b.Max(b.Zero(), b.standard(x, s.Right.Centre, s.Right.Scale))
		return b.Decay(b.Add(b.Mul(left, left), b.Mul(right, right)))
	case fuzzy.Spike:
		return b.Decay(b.Mul(b.Abs(b.Sub(x, c(s.Centre))), c(s.Scale)))
	case fuzzy.Sigmoid:
		return b.logistic(b.standard(x, s.Centre, s.Slope))
	case fuzzy.SigmoidProduct:
		return b.twoSigmoids(s, s.A, s.B, x, func(_, _ id) id { return b.One() })
	case fuzzy.SigmoidDifference:
		return b.twoSigmoids(s, s.A, s.B, x, func(first, second id) id { return b.Abs(b.Sub(first, second)) })
	case fuzzy.Concave:
		return b.Div(b.One(), b.Add(b.One(), b.Max(b.Zero(), b.Div(b.Sub(c(s.End), x), c(s.Reach)))))
	case fuzzy.Bell:
		if s.Powers != nil {
			op := &vector.Bell{To: b.Take(), X: x, Shape: s}
			b.Emit(op, column.GainOfDecay)
			return op.To
		}
		if fuzzy.IsWholeSlope(s.Slope) {
			return b.bell(s, x)
		}
	case fuzzy.Polyline:
		if len(s.X) <= maxPoints {
			return b.polyline(s, x)
		}
	}
	op := &vector.Member{To: b.Take(), X: x, Shape: shape}
	b.Emit(op, -lossOfCall)
	return op.To
}

func (b *builder) standard(x id, centre, scale float64) id {
	return b.Mul(b.Sub(x, b.Constant(centre)), b.Constant(scale))
}

func (b *builder) logistic(z id) id {
	tail := b.Decay(b.Abs(z))
	return b.Div(b.Choose(b.Less(z, b.Zero()), tail, b.One()), b.Add(b.One(), tail))
}

// twoSigmoids divides a function of their exponentials, and leaves to the shape the records below fuzzy.SigmoidFloor.
func (b *builder) twoSigmoids(shape fuzzy.Shape, s, t fuzzy.Sigmoid, x id, over func(first, second id) id) id {
	y, z := b.standard(x, s.Centre, s.Slope), b.standard(x, t.Centre, t.Slope)
	first, second := b.Decay(y), b.Decay(z)
	degree := b.Div(over(first, second), b.Mul(b.Add(b.One(), first), b.Add(b.One(), second)))
	b.Emit(&vector.Member{To: degree, X: x, Skip: b.AtMost(b.Constant(fuzzy.SigmoidFloor), b.Least(y, z)), Shape: shape}, -lossOfCopy)
	return degree
}

func (b *builder) bell(s fuzzy.Bell, x id) id {
	z := b.standard(x, s.Centre, s.Scale)
	square := b.Mul(z, z)
	power := square
	if s.Slope > 1 {
		power = b.Mul(square, square)
	}
	switch s.Slope {
	case 3:
		power = b.Mul(square, power)
	case 4:
		power = b.Mul(power, power)
	}
	return b.Div(b.One(), b.Add(b.One(), power))
}

// polyline lets each line, and then the point at its end, replace what lies to their left.
func (b *builder) polyline(s fuzzy.Polyline, x id) id {
	c, degree := b.Constant, b.Constant(s.Y[0])
	for i := 1; i < len(s.X); i++ {
		from, to, rise := s.X[i-1], s.X[i], s.Y[i]-s.Y[i-1]
		if rise == 0 {
			continue
		}
		if from == to {
			degree = b.Choose(b.Less(c(to), x), c(s.Y[i]), b.Choose(b.Equal(x, c(to)), c(s.At(to)), degree))
			continue
		}
		line := b.Add(c(s.Y[i-1]), b.Mul(c(rise), b.Div(b.Sub(x, c(from)), c(to-from))))
		degree = b.Choose(b.AtMost(c(to), x), c(s.Y[i]), b.Choose(b.Less(c(from), x), line, degree))
	}
	return degree
}

// inverse follows a shape's Inverse.
func (b *builder) inverse(shape fuzzy.Monotone, degree id) id {
	c := b.Constant
	switch s := shape.(type) {
	case fuzzy.Ramp:
		return b.Add(c(s.Foot), b.Mul(degree, c(1/s.Slope)))
	case fuzzy.Spline:
		return b.inverse(fuzzy.Ramp(s), b.Seldom(degree))
	case fuzzy.Concave:
		return b.Sub(c(s.End), b.Mul(c(s.Reach), b.Sub(b.Div(b.One(), degree), b.One())))
	}
	s := shape.(fuzzy.Sigmoid)
	return b.Add(c(s.Centre), b.Div(b.apply(op.Log, b.Div(degree, b.Not(degree))), c(s.Slope)))
}
