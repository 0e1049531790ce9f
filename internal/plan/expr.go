package plan

import (
	"reflect"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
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

	// Arg is the firing degree in a conclusion, and the position in a Curve.
	Arg struct{}

	// Arithmetic is X + Y, X - Y, X * Y or X / Y.
	Arithmetic struct {
		Op   byte
		X, Y Expr
	}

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

	// Call1 applies a named function of a kernel or of package math.
	Call1 struct {
		Func func(float64) float64
		X    Expr
	}

	// Call2 is Call1 with two arguments.
	Call2 struct {
		Func func(a, b float64) float64
		X, Y Expr
	}

	// Call3 is Call1 with three.
	Call3 struct {
		Func    func(a, b, c float64) float64
		X, Y, Z Expr
	}

	// Join is `and` or `or` between conditions that may be unknown.
	Join struct {
		Func func(n fuzzy.Norm, a, b float64) float64
		Norm fuzzy.Norm
		X, Y Expr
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
func (e *Arithmetic) Eval(f []float64, arg float64) float64 {
	x, y := e.X.Eval(f, arg), e.Y.Eval(f, arg)
	switch e.Op {
	case '+':
		return x + y
	case '-':
		return x - y
	case '*':
		return x * y
	}
	return x / y
}

// Eval implements Expr.
func (e *Linear) Eval(f []float64, _ float64) (sum float64) {
	for _, term := range e.Terms {
		sum += float64(term.Factor * f[term.Slot])
	}
	return sum + e.Constant
}

// Eval implements Expr.
func (e *Call1) Eval(f []float64, arg float64) float64 { return e.Func(e.X.Eval(f, arg)) }

// Eval implements Expr.
func (e *Call2) Eval(f []float64, arg float64) float64 {
	return e.Func(e.X.Eval(f, arg), e.Y.Eval(f, arg))
}

// Eval implements Expr.
func (e *Call3) Eval(f []float64, arg float64) float64 {
	return e.Func(e.X.Eval(f, arg), e.Y.Eval(f, arg), e.Z.Eval(f, arg))
}

// Eval implements Expr.
func (e *Join) Eval(f []float64, arg float64) float64 {
	return e.Func(e.Norm, e.X.Eval(f, arg), e.Y.Eval(f, arg))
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

// Curve makes a fuzzy.Shape of an expression that reads Arg and no slot.
type Curve struct{ Expr Expr }

// At implements fuzzy.Shape.
func (c Curve) At(x float64) float64 { return c.Expr.Eval(nil, x) }

// Identity tells the functions of calls apart, which Go cannot compare.
func Identity(function any) uintptr { return reflect.ValueOf(function).Pointer() }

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
	case *Arithmetic:
		below(e.X, e.Y)
	case *Linear:
		for _, term := range e.Terms {
			visit(term.Slot)
		}
	case *Call1:
		below(e.X)
	case *Call2:
		below(e.X, e.Y)
	case *Call3:
		below(e.X, e.Y, e.Z)
	case *Join:
		below(e.X, e.Y)
	case *Member:
		below(e.X)
	case *Inverse:
		below(e.X)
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
	case *Arithmetic:
		return &Arithmetic{e.Op, of(e.X), of(e.Y)}
	case *Call1:
		return &Call1{e.Func, of(e.X)}
	case *Call2:
		return &Call2{e.Func, of(e.X), of(e.Y)}
	case *Call3:
		return &Call3{e.Func, of(e.X), of(e.Y), of(e.Z)}
	case *Join:
		return &Join{e.Func, e.Norm, of(e.X), of(e.Y)}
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
