package vectorise

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/vector"
)

// binary emits an operation on two columns, and returns the column of its result.
func binary[Op ~struct{ To, X, Y int32 }, Pointer interface {
	*Op
	vector.Op
}](b *builder, x, y column, gain float64) column {
	to := b.take()
	b.emit(Pointer(&Op{to, x, y}), gain)
	return to
}

func (b *builder) add(x, y column) column      { return binary[vector.Add](b, x, y, gainOfOp) }
func (b *builder) sub(x, y column) column      { return binary[vector.Subtract](b, x, y, gainOfOp) }
func (b *builder) mul(x, y column) column      { return binary[vector.Multiply](b, x, y, gainOfOp) }
func (b *builder) div(x, y column) column      { return binary[vector.Divide](b, x, y, gainOfDivision) }
func (b *builder) min(x, y column) column      { return binary[vector.Min](b, x, y, gainOfOp) }
func (b *builder) max(x, y column) column      { return binary[vector.Max](b, x, y, gainOfOp) }
func (b *builder) least(x, y column) column    { return binary[vector.Least](b, x, y, gainOfOp) }
func (b *builder) greatest(x, y column) column { return binary[vector.Greatest](b, x, y, gainOfOp) }
func (b *builder) less(x, y column) column     { return binary[vector.Less](b, x, y, gainOfOp) }
func (b *builder) atMost(x, y column) column   { return binary[vector.AtMost](b, x, y, gainOfOp) }
func (b *builder) equal(x, y column) column    { return binary[vector.Equal](b, x, y, gainOfOp) }
func (b *builder) unknown(x, y column) column  { return binary[vector.Unknown](b, x, y, gainOfOp) }

func (b *builder) sqrt(x column) column {
	op := &vector.Sqrt{To: b.take(), X: x}
	b.emit(op, gainOfDivision)
	return op.To
}

func (b *builder) decay(x column) column {
	op := &vector.Decay{To: b.take(), X: x}
	b.emit(op, gainOfDecay)
	return op.To
}

func (b *builder) choose(mask, yes, no column) column {
	op := &vector.Select{To: b.take(), Mask: mask, Yes: yes, No: no}
	b.emit(op, gainOfBranch)
	return op.To
}

func (b *builder) one() column     { return b.constant(1) }
func (b *builder) zero() column    { return b.constant(0) }
func (b *builder) noValue() column { return b.constant(math.NaN()) }
