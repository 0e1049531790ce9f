package vector

import "github.com/fzr-lang/fzr/internal/kernel/fuzzy"

// These operations take what has no vector form to a scalar kernel, a record at a time.

// Call applies a function of one, two or three numbers: whichever is set.
type Call struct {
	To, X, Y, Z int32
	Name        string // of the function, in Go
	Unary       func(x float64) float64
	Binary      func(x, y float64) float64
	Ternary     func(x, y, z float64) float64
}

// Run implements Op.
func (o *Call) Run(b *Block) {
	to, xs, y, z := b.at(o.To), b.at(o.X)[:b.rows], b.at(o.Y), b.at(o.Z)
	switch {
	case o.Unary != nil:
		for i, x := range xs {
			to[i] = o.Unary(x)
		}
	case o.Binary != nil:
		for i, x := range xs {
			to[i] = o.Binary(x, y[i])
		}
	default:
		for i, x := range xs {
			to[i] = o.Ternary(x, y[i], z[i])
		}
	}
}

// Member is the degree of X in any shape.
type Member struct {
	To, X int32
	Shape fuzzy.Shape
}

// Run implements Op.
func (o *Member) Run(b *Block) {
	to := b.at(o.To)
	for i, x := range b.at(o.X)[:b.rows] {
		to[i] = o.Shape.At(x)
	}
}

// Level defuzzifies the options' degrees.
type Level struct {
	To     int32
	Levels []int32
	Room   int // for the levels and the table's scratch slots
	Table  fuzzy.Leveller
}

// Run implements Op.
func (o *Level) Run(b *Block) {
	to, levels := b.at(o.To), b.floats(o.Room)
	for i := range to[:b.rows] {
		if b.refused>>i&1 == 0 {
			for j, level := range o.Levels {
				levels[j] = b.Columns[level][i]
			}
			to[i] = o.Table.Of(levels)
		}
	}
}

// Link ties a column to a slot of the frame.
type Link struct{ Column, Slot int32 }

// Infer fires a rule base's rules and defuzzifies them.
type Infer struct {
	Reads, Writes []Link
	Slots         int
	Skip          int32 // unless 0, a mask of the records to pass over
	RuleBase      *fuzzy.RuleBase
}

// Run implements Op.
func (o *Infer) Run(b *Block) {
	if b.work == nil {
		b.work = new(fuzzy.Work)
	}
	f, work := b.floats(o.Slots), b.work.(*fuzzy.Work)
	for i := 0; i < b.rows; i++ {
		if b.refused>>i&1 != 0 || o.Skip != 0 && b.Columns[o.Skip][i] != 0 {
			continue
		}
		for _, link := range o.Reads {
			f[link.Slot] = b.Columns[link.Column][i]
		}
		if o.RuleBase.Infer(f, work) != nil {
			b.refused |= 1 << i
		}
		for _, link := range o.Writes {
			b.Columns[link.Column][i] = f[link.Slot]
		}
	}
}

func (b *Block) floats(n int) []float64 {
	const margin = 16 // keeps two blocks' frames off one cache line
	if len(b.frame) < n {
		b.frame = make([]float64, n+margin)[:n]
	}
	return b.frame[:n]
}
