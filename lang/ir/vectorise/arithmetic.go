package vectorise

import (
	"math"

	"github.com/fzr-lang/fzr/runtime/kernel/vector"
)

// Each of these emits one operation, and returns the column of its result.

func (b *builder) add(x, y column) column {
	op := &vector.Add{To: b.take(), X: x, Y: y}
	b.emit(op, gainOfOp)
	return op.To
}

func (b *builder) sub(x, y column) column {
	op := &vector.Subtract{To: b.take(), X: x, Y: y}
	b.emit(op, gainOfOp)
	return op.To
}

func (b *builder) mul(x, y column) column {
	op := &vector.Multiply{To: b.take(), X: x, Y: y}
	b.emit(op, gainOfOp)
	return op.To
}

func (b *builder) div(x, y column) column {
	op := &vector.Divide{To: b.take(), X: x, Y: y}
	b.emit(op, gainOfDivision)
	return op.To
}

func (b *builder) min(x, y column) column {
	op := &vector.Min{To: b.take(), X: x, Y: y}
	b.emit(op, gainOfOp)
	return op.To
}

func (b *builder) max(x, y column) column {
	op := &vector.Max{To: b.take(), X: x, Y: y}
	b.emit(op, gainOfOp)
	return op.To
}

func (b *builder) least(x, y column) column {
	op := &vector.Least{To: b.take(), X: x, Y: y}
	b.emit(op, gainOfOp)
	return op.To
}

func (b *builder) greatest(x, y column) column {
	op := &vector.Greatest{To: b.take(), X: x, Y: y}
	b.emit(op, gainOfOp)
	return op.To
}

func (b *builder) less(x, y column) column {
	op := &vector.Less{To: b.take(), X: x, Y: y}
	b.emit(op, gainOfOp)
	return op.To
}

func (b *builder) atMost(x, y column) column {
	op := &vector.AtMost{To: b.take(), X: x, Y: y}
	b.emit(op, gainOfOp)
	return op.To
}

func (b *builder) equal(x, y column) column {
	op := &vector.Equal{To: b.take(), X: x, Y: y}
	b.emit(op, gainOfOp)
	return op.To
}

func (b *builder) unknown(x, y column) column {
	op := &vector.Unknown{To: b.take(), X: x, Y: y}
	b.emit(op, gainOfOp)
	return op.To
}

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
