package vector

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/cpu"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// Binary is the columns of an operation on two numbers.
type Binary struct{ To, X, Y int32 }

// Unary is the columns of an operation on one.
type Unary struct{ To, X int32 }

// mask is what a comparison gives, and Select takes.
func mask(holds bool) float64 {
	if holds {
		return math.Float64frombits(math.MaxUint64)
	}
	return 0
}

// Add is X + Y.
type Add Binary

// Run implements Op.
func (o *Add) Run(b *Block) {
	to, x, y := b.at(o.To), b.at(o.X), b.at(o.Y)
	if cpu.HasAVX2 {
		addAVX(to, x, y, b.rows, cpu.HasAVX512)
		return
	}
	for i := range to[:b.rows] {
		to[i] = x[i] + y[i]
	}
}

// Subtract is X - Y.
type Subtract Binary

// Run implements Op.
func (o *Subtract) Run(b *Block) {
	to, x, y := b.at(o.To), b.at(o.X), b.at(o.Y)
	if cpu.HasAVX2 {
		subtractAVX(to, x, y, b.rows, cpu.HasAVX512)
		return
	}
	for i := range to[:b.rows] {
		to[i] = x[i] - y[i]
	}
}

// Multiply is X * Y.
type Multiply Binary

// Run implements Op.
func (o *Multiply) Run(b *Block) {
	to, x, y := b.at(o.To), b.at(o.X), b.at(o.Y)
	if cpu.HasAVX2 {
		multiplyAVX(to, x, y, b.rows, cpu.HasAVX512)
		return
	}
	for i := range to[:b.rows] {
		to[i] = x[i] * y[i]
	}
}

// Divide is X / Y.
type Divide Binary

// Run implements Op.
func (o *Divide) Run(b *Block) {
	to, x, y := b.at(o.To), b.at(o.X), b.at(o.Y)
	if cpu.HasAVX2 {
		divideAVX(to, x, y, b.rows, cpu.HasAVX512)
		return
	}
	for i := range to[:b.rows] {
		to[i] = x[i] / y[i]
	}
}

// Min is fuzzy.Min.
type Min Binary

// Run implements Op.
func (o *Min) Run(b *Block) {
	to, x, y := b.at(o.To), b.at(o.X), b.at(o.Y)
	if cpu.HasAVX2 {
		minAVX(to, x, y, b.rows, cpu.HasAVX512)
		return
	}
	for i := range to[:b.rows] {
		to[i] = fuzzy.Min(x[i], y[i])
	}
}

// Max is fuzzy.Max.
type Max Binary

// Run implements Op.
func (o *Max) Run(b *Block) {
	to, x, y := b.at(o.To), b.at(o.X), b.at(o.Y)
	if cpu.HasAVX2 {
		maxAVX(to, x, y, b.rows, cpu.HasAVX512)
		return
	}
	for i := range to[:b.rows] {
		to[i] = fuzzy.Max(x[i], y[i])
	}
}

// Least is value.Least.
type Least Binary

// Run implements Op.
func (o *Least) Run(b *Block) {
	to, x, y := b.at(o.To), b.at(o.X), b.at(o.Y)
	if cpu.HasAVX2 {
		leastAVX(to, x, y, b.rows, cpu.HasAVX512)
		return
	}
	for i := range to[:b.rows] {
		to[i] = min(x[i], y[i])
	}
}

// Greatest is value.Greatest.
type Greatest Binary

// Run implements Op.
func (o *Greatest) Run(b *Block) {
	to, x, y := b.at(o.To), b.at(o.X), b.at(o.Y)
	if cpu.HasAVX2 {
		greatestAVX(to, x, y, b.rows, cpu.HasAVX512)
		return
	}
	for i := range to[:b.rows] {
		to[i] = max(x[i], y[i])
	}
}

// Less is the mask of X < Y.
type Less Binary

// Run implements Op.
func (o *Less) Run(b *Block) {
	to, x, y := b.at(o.To), b.at(o.X), b.at(o.Y)
	if cpu.HasAVX2 {
		lessAVX(to, x, y, b.rows, cpu.HasAVX512)
		return
	}
	for i := range to[:b.rows] {
		to[i] = mask(x[i] < y[i])
	}
}

// AtMost is the mask of X <= Y.
type AtMost Binary

// Run implements Op.
func (o *AtMost) Run(b *Block) {
	to, x, y := b.at(o.To), b.at(o.X), b.at(o.Y)
	if cpu.HasAVX2 {
		atMostAVX(to, x, y, b.rows, cpu.HasAVX512)
		return
	}
	for i := range to[:b.rows] {
		to[i] = mask(x[i] <= y[i])
	}
}

// Equal is the mask of X == Y.
type Equal Binary

// Run implements Op.
func (o *Equal) Run(b *Block) {
	to, x, y := b.at(o.To), b.at(o.X), b.at(o.Y)
	if cpu.HasAVX2 {
		equalAVX(to, x, y, b.rows, cpu.HasAVX512)
		return
	}
	for i := range to[:b.rows] {
		to[i] = mask(x[i] == y[i])
	}
}

// Unknown is the mask of X or Y being NaN.
type Unknown Binary

// Run implements Op.
func (o *Unknown) Run(b *Block) {
	to, x, y := b.at(o.To), b.at(o.X), b.at(o.Y)
	if cpu.HasAVX2 {
		unknownAVX(to, x, y, b.rows, cpu.HasAVX512)
		return
	}
	for i := range to[:b.rows] {
		to[i] = mask(math.IsNaN(x[i]) || math.IsNaN(y[i]))
	}
}

// EinsteinProduct is fuzzy.EinsteinProduct.
type EinsteinProduct Binary

// Run implements Op.
func (o *EinsteinProduct) Run(b *Block) {
	to, x, y := b.at(o.To), b.at(o.X), b.at(o.Y)
	if cpu.HasAVX2 {
		einsteinProductAVX(to, x, y, b.rows, cpu.HasAVX512)
		return
	}
	for i := range to[:b.rows] {
		to[i] = fuzzy.EinsteinProduct(x[i], y[i])
	}
}

// Extremely is fuzzy.Extremely.
type Extremely Unary

// Run implements Op.
func (o *Extremely) Run(b *Block) {
	to, x := b.at(o.To), b.at(o.X)
	if cpu.HasAVX2 {
		extremelyAVX(to, x, b.rows, cpu.HasAVX512)
		return
	}
	for i := range to[:b.rows] {
		to[i] = fuzzy.Extremely(x[i])
	}
}

// Sqrt is the square root.
type Sqrt Unary

// Run implements Op.
func (o *Sqrt) Run(b *Block) {
	to, x := b.at(o.To), b.at(o.X)
	if cpu.HasAVX2 {
		sqrtAVX(to, x, b.rows, cpu.HasAVX512)
		return
	}
	for i := range to[:b.rows] {
		to[i] = math.Sqrt(x[i])
	}
}

// Decay is fuzzy.Decay.
type Decay Unary

// Run implements Op.
func (o *Decay) Run(b *Block) {
	to, x := b.at(o.To), b.at(o.X)
	if cpu.HasAVX2 {
		decayAVX(to, x, b.rows, cpu.HasAVX512, &fuzzy.PowersOfTwo)
		return
	}
	for i := range to[:b.rows] {
		to[i] = fuzzy.Decay(x[i])
	}
}

// Select is Yes where a mask holds, and otherwise No.
type Select struct{ To, Mask, Yes, No int32 }

// Run implements Op.
func (o *Select) Run(b *Block) {
	to, holds, yes, no := b.at(o.To), b.at(o.Mask), b.at(o.Yes), b.at(o.No)
	if cpu.HasAVX2 {
		selectAVX(to, holds, yes, no, b.rows, cpu.HasAVX512)
		return
	}
	for i := range to[:b.rows] {
		bits := math.Float64bits(holds[i])
		to[i] = math.Float64frombits(bits&math.Float64bits(yes[i]) | math.Float64bits(no[i])&^bits)
	}
}
