package vector

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/cpu"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// Admit limits X to Low..High, and refuses the records in which it lies outside
// Floor..Ceiling.
type Admit struct {
	Low, High, Floor, Ceiling float64
	To, X                     int32
	Optional                  bool // NaN is no reason to refuse
}

// Run implements Op.
func (o *Admit) Run(b *Block) { b.refused |= o.refusals(b) }

func (o *Admit) refusals(b *Block) (rows uint64) {
	to, from := b.at(o.To), b.at(o.X)
	if cpu.HasAVX2 {
		if outside, missing := admitAVX2(to, from, b.rows, o); !outside && (o.Optional || !missing) {
			return 0
		}
	}
	for i, x := range from[:b.rows] {
		if to[i] = x; x >= o.Low && x <= o.High {
			continue
		}
		if x < o.Floor || x > o.Ceiling || math.IsNaN(x) && !o.Optional {
			rows |= 1 << i
		} else if !math.IsNaN(x) {
			to[i] = min(max(x, o.Low), o.High)
		}
	}
	return rows
}

// Trapezoid is the degree of X in that shape.
type Trapezoid struct {
	To, X int32
	Shape fuzzy.Trapezoid
}

// Run implements Op.
func (o *Trapezoid) Run(b *Block) {
	to, x := b.at(o.To), b.at(o.X)
	if cpu.HasAVX2 {
		trapezoidAVX2(to, x, b.rows, &o.Shape)
		return
	}
	for i := range to[:b.rows] {
		to[i] = o.Shape.At(x[i])
	}
}

// Gauss is the degree of X in that shape.
type Gauss struct {
	To, X int32
	Shape fuzzy.Gauss
}

// Run implements Op.
func (o *Gauss) Run(b *Block) {
	to, x := b.at(o.To), b.at(o.X)
	if cpu.HasAVX2 {
		gaussAVX2(to, x, b.rows, &fuzzy.PowersOfTwo, &o.Shape)
		return
	}
	for i := range to[:b.rows] {
		to[i] = o.Shape.At(x[i])
	}
}
