// Package column writes the vector instructions that compute on columns of records.
// A method that is named after a scalar function follows it rounding by rounding.
// Less, AtMost, Equal and Unknown give masks, for Choose and Truth.
//
//nolint:revive // a method is named after its instruction or its function, which says all
package column

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/kernel/vector"
)

// Rough nanoseconds that an instruction saves on each record, against generated code.
const (
	GainOfOp       = 0.05
	GainOfDecay    = 3
	GainOfDivision = 0.7
	GainOfBranch   = 0.3
)

// ID is the number of a column.
type ID = int32

// Builder adds instructions to a plan.
type Builder struct {
	Plan *vector.Plan
	Gain float64 // of the instructions so far

	constants map[uint64]ID
	taken     []ID // by the scopes that are open
	free      []ID
}

// NewBuilder starts a plan whose first columns are its inputs.
func NewBuilder(inputs int) *Builder {
	return &Builder{Plan: &vector.Plan{Columns: inputs}, constants: map[uint64]ID{}}
}

func (b *Builder) Emit(op vector.Op, gain float64) {
	b.Plan.Ops, b.Gain = append(b.Plan.Ops, op), b.Gain+gain
}

// Extend adds columns that no other operation has used.
func (b *Builder) Extend(count int) (first ID) {
	b.Plan.Columns += count
	return ID(b.Plan.Columns - count)
}

func (b *Builder) Constant(x float64) ID {
	c, known := b.constants[math.Float64bits(x)]
	if !known {
		c = b.Extend(1)
		constant := vector.Constant{To: c, Value: value.Otherwise(x, 0), NoValue: math.IsNaN(x)}
		b.constants[math.Float64bits(x)], b.Plan.Constants = c, append(b.Plan.Constants, constant)
	}
	return c
}

// Take returns a column for the innermost scope.
func (b *Builder) Take() ID {
	if len(b.free) == 0 {
		b.free = append(b.free, b.Extend(1))
	}
	last := len(b.free) - 1
	b.taken, b.free = append(b.taken, b.free[last]), b.free[:last]
	return b.taken[len(b.taken)-1]
}

// Scope frees the columns that some work takes, but for its results, so that a
// block stays in the cache.
func (b *Builder) Scope(work func() (results []ID)) {
	outer := len(b.taken)
	results := work()
	inner := slices.Clone(b.taken[outer:])
	b.taken = b.taken[:outer]
	for _, c := range inner {
		if slices.Contains(results, c) {
			b.taken = append(b.taken, c)
		} else {
			b.free = append(b.free, c)
		}
	}
}

// binary emits an operation on two columns, and returns the column of its result.
func binary[Op ~struct{ To, X, Y int32 }, Pointer interface {
	*Op
	vector.Op
}](b *Builder, x, y ID, gain float64) ID {
	to := b.Take()
	b.Emit(Pointer(&Op{to, x, y}), gain)
	return to
}

func (b *Builder) Add(x, y ID) ID      { return binary[vector.Add](b, x, y, GainOfOp) }
func (b *Builder) Sub(x, y ID) ID      { return binary[vector.Subtract](b, x, y, GainOfOp) }
func (b *Builder) Mul(x, y ID) ID      { return binary[vector.Multiply](b, x, y, GainOfOp) }
func (b *Builder) Div(x, y ID) ID      { return binary[vector.Divide](b, x, y, GainOfDivision) }
func (b *Builder) Min(x, y ID) ID      { return binary[vector.Min](b, x, y, GainOfOp) }
func (b *Builder) Max(x, y ID) ID      { return binary[vector.Max](b, x, y, GainOfOp) }
func (b *Builder) Least(x, y ID) ID    { return binary[vector.Least](b, x, y, GainOfOp) }
func (b *Builder) Greatest(x, y ID) ID { return binary[vector.Greatest](b, x, y, GainOfOp) }
func (b *Builder) Less(x, y ID) ID     { return binary[vector.Less](b, x, y, GainOfOp) }
func (b *Builder) AtMost(x, y ID) ID   { return binary[vector.AtMost](b, x, y, GainOfOp) }
func (b *Builder) Equal(x, y ID) ID    { return binary[vector.Equal](b, x, y, GainOfOp) }
func (b *Builder) Unknown(x, y ID) ID  { return binary[vector.Unknown](b, x, y, GainOfOp) }

func (b *Builder) Sqrt(x ID) ID {
	op := &vector.Sqrt{To: b.Take(), X: x}
	b.Emit(op, GainOfDivision)
	return op.To
}

func (b *Builder) Decay(x ID) ID {
	op := &vector.Decay{To: b.Take(), X: x}
	b.Emit(op, GainOfDecay)
	return op.To
}

func (b *Builder) Depth(x ID) ID {
	op := &vector.Depth{To: b.Take(), X: x}
	b.Emit(op, GainOfDecay)
	return op.To
}

func (b *Builder) Choose(mask, yes, no ID) ID {
	op := &vector.Select{To: b.Take(), Mask: mask, Yes: yes, No: no}
	b.Emit(op, GainOfBranch)
	return op.To
}

func (b *Builder) One() ID     { return b.Constant(1) }
func (b *Builder) Zero() ID    { return b.Constant(0) }
func (b *Builder) NoValue() ID { return b.Constant(math.NaN()) }

func (b *Builder) Not(x ID) ID      { return b.Sub(b.One(), x) }
func (b *Builder) Abs(x ID) ID      { return b.Max(x, b.Sub(b.Zero(), x)) }
func (b *Builder) Truth(mask ID) ID { return b.Choose(mask, b.One(), b.Zero()) }

func (b *Builder) Otherwise(x, fallback ID) ID { return b.Choose(b.Unknown(x, x), fallback, x) }

func (b *Builder) When(condition, yes, no ID) ID {
	return b.Choose(b.Less(b.Constant(0.5+value.Tie), condition), yes, b.Choose(b.Unknown(condition, condition), condition, no))
}

func (b *Builder) IfFired(firing, x ID) ID {
	return b.Choose(b.Less(b.Zero(), firing), x, b.Zero())
}

func (b *Builder) EinsteinProduct(x, y ID) ID {
	return binary[vector.EinsteinProduct](b, x, y, GainOfDivision)
}

func (b *Builder) Extremely(x ID) ID {
	op := &vector.Extremely{To: b.Take(), X: x}
	b.Emit(op, 3*GainOfBranch)
	return op.To
}

func (b *Builder) Seldom(x ID) ID {
	low := b.AtMost(x, b.Constant(0.5))
	root := b.Sqrt(b.Mul(b.Choose(low, x, b.Not(x)), b.Constant(0.5)))
	return b.Choose(low, root, b.Not(root))
}

// IfKnown is a result where x and y both have a value, and has none elsewhere.
func (b *Builder) IfKnown(x, y, result ID) ID { return b.Choose(b.Unknown(x, y), b.NoValue(), result) }

func (b *Builder) BoundedDifference(x, y ID) ID {
	lower := b.Min(x, y)
	excess := b.Sub(lower, b.Not(b.Max(x, y)))
	return b.Choose(b.Less(b.Mul(lower, b.Constant(value.Tie)), excess), excess, b.Zero())
}
