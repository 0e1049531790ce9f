package plan

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan/op"
)

// A Limit says between which numbers a scanned column must lie for the rest of the body to
// hold. The comparisons are still made, so it may be too wide, and NaN rules nothing out.
type Limit struct {
	Column    int
	Low, High Expr
}

// Sieve tells the scan apart from those around it, by the first register that it limits.
func (m *Move) Sieve() int { return m.Literal.Args[m.Limits[0].Column].Register.Number }

// LimitBits has a bit for each column that the move limits.
func (m *Move) LimitBits() (bits uint64) {
	for _, limit := range m.Limits {
		bits |= 1 << limit.Column
	}
	return bits
}

// limits finds those that the undecided comparisons set to the free numbers of an atom, and the bound registers that they read.
func (p *planner) limits(l *Literal) (limits []Limit, reads []*Register) {
	for column, arg := range l.Args {
		r := arg.Register
		if p.isBound(r) || !r.IsNumber || slices.Index(l.Args, arg) != column {
			continue
		}
		limit := Limit{Column: column}
		for _, other := range p.left {
			f := other.Formula
			if other.Kind != Graded || f.Aggregates != nil || f.Operations != nil || !slices.Contains(f.Reads, r) {
				continue
			}
			known := slices.DeleteFunc(slices.Clone(f.Reads), func(read *Register) bool { return read == r })
			if !slices.ContainsFunc(known, p.isFree) && limit.heed(r.Slot, f.Value) {
				reads = append(reads, known...)
			}
		}
		if limit.Low != nil || limit.High != nil {
			limit.narrow(Const(math.Inf(-1)), Const(math.Inf(1)))
			limits = append(limits, limit)
		}
	}
	return limits, reads
}

// Comparison returns the two sides of a condition that holds only if the first is at most the second.
func Comparison(condition Expr) (lesser, greater Expr, ok bool) {
	call, _ := condition.(*Call)
	switch {
	case call == nil:
	case call.Op == op.When && call.Args[1] == Const(1) && call.Args[2] == Const(0):
		return Comparison(call.Args[0])
	case call.Op == op.Less || call.Op == op.AtMost:
		return call.Args[0], call.Args[1], true
	case call.Op == op.Greater || call.Op == op.AtLeast:
		return call.Args[1], call.Args[0], true
	}
	return nil, nil, false
}

func reads(e Expr, slot Slot) (found bool) {
	Reads(e, func(read Slot) { found = found || read == slot })
	return found
}

// heed narrows the limit of the number in a slot by a condition, and reports whether it could.
func (l *Limit) heed(x Slot, condition Expr) bool {
	isArithmetic := true
	Walk(condition, func(e Expr) {
		switch e.(type) {
		case *Call, Slot, Const:
		default:
			isArithmetic = false
		}
	})
	switch lesser, greater, ok := Comparison(condition); {
	case !isArithmetic:
	case ok && !reads(greater, x):
		return l.isolate(x, lesser, nil, greater)
	case ok && !reads(lesser, x):
		return l.isolate(x, greater, lesser, nil)
	}
	return false
}

// isolate solves low <= e <= high for a slot. Either of those may be nil.
func (l *Limit) isolate(x Slot, e, low, high Expr) bool {
	call, _ := e.(*Call)
	switch {
	case e == Expr(x):
		l.narrow(low, high)
		return true
	case call == nil:
	case call.Op.Row().Go == "math.Abs" && high != nil:
		return l.isolate(x, call.Args[0], Apply(op.Multiply, Const(-1), high), high)
	case call.Op == op.ExactSum || call.Op == op.ExactDifference:
		a, b, isSum := call.Args[0], call.Args[1], call.Op == op.ExactSum
		if isSum && reads(b, x) {
			a, b = b, a
		}
		switch inA, inB := reads(a, x), reads(b, x); {
		case inA && inB:
		case isSum:
			return l.isolate(x, a, widened(op.Subtract, low, b, -1), widened(op.Subtract, high, b, 1))
		case inA:
			return l.isolate(x, a, widened(op.Add, low, b, -1), widened(op.Add, high, b, 1))
		default:
			return l.isolate(x, b, widened(op.Subtract, a, high, -1), widened(op.Subtract, a, low, 1))
		}
	}
	return false
}

// widened is a sum or a difference, moved up or down by more than any rounding. It is nil if an operand is.
func widened(o op.Op, a, b Expr, direction float64) Expr {
	if a == nil || b == nil {
		return nil
	}
	size := func(e Expr) Expr { return Apply(op.Greatest, e, Apply(op.Multiply, Const(-1), e)) }
	return Apply(op.Add, Apply(o, a, b), Apply(op.Multiply, Const(direction*1e-15), Apply(op.Add, size(a), size(b))))
}

// narrow takes the ends that the limit lacks.
func (l *Limit) narrow(low, high Expr) {
	if l.Low == nil {
		l.Low = low
	}
	if l.High == nil {
		l.High = high
	}
}
