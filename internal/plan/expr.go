package plan

import (
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// Expr computes a number from a frame and one argument.
type Expr interface {
	Eval(f []float64, arg float64) float64
}

type (
	// Const is a number.
	Const float64

	// Slot is an index into the frame.
	Slot int32

	// Arg is the firing degree in a conclusion, and the position in a ShapeExpr.
	Arg struct{}

	// Linear is a weighted sum of slots, plus a constant.
	Linear struct {
		Terms    []Scaled
		Constant float64
	}

	// Scaled is one term of a Linear.
	Scaled struct {
		Factor float64
		Slot   Slot
	}

	// Call applies an operation to as many arguments as it takes.
	Call struct {
		Op   op.Op
		Args []Expr
	}

	// Join is `and` or `or` between conditions that may be unknown.
	Join struct {
		Or    bool
		Exact bool // a known side below 1 does not decide an `or`
		Norm  fuzzy.Norm
		X, Y  Expr
	}

	// Member is the degree of X in a shape.
	Member struct {
		Shape fuzzy.Shape
		X     Expr
	}

	// Inverse is the number that has the degree X in a shape.
	Inverse struct {
		Shape fuzzy.Monotone
		X     Expr
	}

	// Height is a term's degree, given the discrete set that starts at a slot.
	Height struct {
		Set  Slot
		Term []float64
	}

	// Possibility is a term's degree, given a fuzzy number's four corners.
	Possibility struct {
		Term    *fuzzy.Possibility
		Corners Slot
	}
)

// Eval implements Expr.
func (e Const) Eval([]float64, float64) float64 { return float64(e) }

// Eval implements Expr.
func (e Slot) Eval(f []float64, _ float64) float64 { return f[e] }

// Eval implements Expr.
func (Arg) Eval(_ []float64, arg float64) float64 { return arg }

// Eval implements Expr.
func (e *Linear) Eval(f []float64, _ float64) (sum float64) {
	for _, term := range e.Terms {
		sum += float64(term.Factor * f[term.Slot])
	}
	return sum + e.Constant
}

// Apply returns a Call.
func Apply(o op.Op, args ...Expr) Expr { return &Call{o, args} }

// Eval implements Expr.
func (e *Call) Eval(f []float64, arg float64) float64 {
	of := func(e Expr) float64 {
		if slot, ok := e.(Slot); ok { // this, like the four cases below, costs less than a call
			return f[slot]
		}
		return e.Eval(f, arg)
	}
	x := of(e.Args[0])
	if len(e.Args) == 1 {
		return e.Op.Row().Func.Unary(x)
	}
	y := of(e.Args[1])
	switch e.Op {
	case op.Add:
		return x + y
	case op.Subtract:
		return x - y
	case op.Multiply:
		return x * y
	case op.Divide:
		return x / y
	}
	if len(e.Args) == 2 {
		return e.Op.Row().Func.Binary(x, y)
	}
	return e.Op.Row().Func.Ternary(x, y, of(e.Args[2]))
}

// Eval implements Expr.
func (e *Join) Eval(f []float64, arg float64) float64 {
	x, y := e.X.Eval(f, arg), e.Y.Eval(f, arg)
	return e.Func()(e.Norm, x, y)
}

// Func returns the kernel's function that joins the two.
func (e *Join) Func() func(n fuzzy.Norm, a, b float64) float64 {
	switch {
	case !e.Or:
		return fuzzy.Both
	case e.Exact:
		return fuzzy.EitherExactly
	}
	return fuzzy.Either
}

// Eval implements Expr.
func (e *Member) Eval(f []float64, arg float64) float64 { return e.Shape.At(e.X.Eval(f, arg)) }

// Eval implements Expr.
func (e *Inverse) Eval(f []float64, arg float64) float64 { return e.Shape.Inverse(e.X.Eval(f, arg)) }

// Eval implements Expr.
func (e *Height) Eval(f []float64, _ float64) float64 { return fuzzy.Height(f[e.Set:], e.Term) }

// Eval implements Expr.
func (e *Possibility) Eval(f []float64, _ float64) float64 {
	corners := f[e.Corners:]
	return e.Term.Of(corners[0], corners[1], corners[2], corners[3])
}

// ShapeExpr makes a fuzzy.Shape of an expression that reads Arg and no slot.
type ShapeExpr struct{ Expr Expr }

// At implements fuzzy.Shape.
func (c ShapeExpr) At(x float64) float64 { return c.Expr.Eval(nil, x) }

// Straightened returns the trapezoid of which a pi shape is fuzzy.Extremely, unless its flanks cross.
func Straightened(s fuzzy.Pi) (straight fuzzy.Trapezoid, ok bool) {
	straight = fuzzy.Trapezoid{Left: s.S.Foot, Rise: s.S.Slope, Right: s.Z.Foot, Fall: -s.Z.Slope}
	return straight, straight.At((s.S.Inverse(1)+s.Z.Inverse(1))/2) == 1
}

// Walk visits e and every expression below it.
func Walk(e Expr, visit func(Expr)) {
	visit(e)
	below := func(list ...Expr) {
		for _, child := range list {
			Walk(child, visit)
		}
	}
	cells := func(first Slot, n int) {
		for i := range Slot(n) {
			visit(first + i)
		}
	}
	switch e := e.(type) {
	case *Linear:
		for _, term := range e.Terms {
			visit(term.Slot)
		}
	case *Call:
		below(e.Args...)
	case *Join:
		below(e.X, e.Y)
	case *Member:
		below(e.X)
	case *Inverse:
		below(e.X)
	case TextSlot:
		visit(Slot(e))
	case TextCell:
		visit(Slot(e))
	case *Height:
		cells(e.Set, len(e.Term))
	case *Possibility:
		cells(e.Corners, 4)
	}
}

// WithArg returns a copy of e in which arg stands for Arg.
func WithArg(e, arg Expr) Expr {
	of := func(e Expr) Expr { return WithArg(e, arg) }
	switch e := e.(type) {
	case Arg:
		return arg
	case *Call:
		args := make([]Expr, len(e.Args))
		for i, x := range e.Args {
			args[i] = of(x)
		}
		return &Call{e.Op, args}
	case *Join:
		return &Join{e.Or, e.Exact, e.Norm, of(e.X), of(e.Y)}
	case *Member:
		return &Member{e.Shape, of(e.X)}
	case *Inverse:
		return &Inverse{e.Shape, of(e.X)}
	}
	return e
}

// Reads visits the slots that e reads.
func Reads(e Expr, visit func(Slot)) {
	Walk(e, func(e Expr) {
		if slot, ok := e.(Slot); ok {
			visit(slot)
		}
	})
}
