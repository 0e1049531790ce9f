// Package vector is the kernel that evaluates many records at once. A plan's slots
// become columns, and each step an operation on whole columns.
//
// An operation gives the bits that the scalar kernels give: it keeps their order,
// and fuses nothing. It runs as assembly for AVX2 or AVX-512, or else as the Go loop
// beside the call. A bad record is only marked, and then evaluated again on its own.
package vector

import (
	"math"
	"math/bits"
	"sync"

	"github.com/fzr-lang/fzr/internal/kernel/batch"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

const (
	// Rows is the most records in a block.
	Rows = 64
	// Stride divides the number of records in a block. Assembly may run on to the next multiple of twice that.
	Stride = 16
)

// Column holds one number for each record. Its spare end keeps the same rows of
// many columns from crowding into a few sets of the cache.
type Column [Rows + Stride]float64

// Op is one step of a Plan. Its int32 fields are the numbers of columns.
type Op interface{ Run(b *Block) }

// Constant fills a column once.
type Constant struct {
	To      int32
	Value   float64
	NoValue bool // NaN is no Go constant, and would keep the linker from dropping an unused plan
}

// Plan is a model as operations. Its first columns are the input cells.
type Plan struct {
	Columns   int
	Fewest    int // records that are worth a block; a multiple of Stride
	Constants []Constant
	Ops       []Op
	Outputs   []int32 // the column of each cell
	Kept      []int32 // and of any other slots that were asked for

	blocks sync.Pool
}

// Block is the records that one goroutine is working on.
type Block struct {
	Columns []Column
	rows    int
	refused uint64 // a bit for each record that may be bad, and whose columns mean nothing
	frame   []float64
	work    any // a *fuzzy.Work; untyped, so that other packages go without
}

// Borrow returns a block for one goroutine, to be given back.
func (p *Plan) Borrow() *Block {
	if b, ok := p.blocks.Get().(*Block); ok {
		return b
	}
	b := &Block{Columns: make([]Column, p.Columns)}
	for _, constant := range p.Constants {
		if constant.NoValue {
			constant.Value = math.NaN()
		}
		for i := range b.Columns[constant.To] {
			b.Columns[constant.To][i] = constant.Value
		}
	}
	return b
}

// GiveBack ends the use of a block.
func (p *Plan) GiveBack(b *Block) { p.blocks.Put(b) }

// Eval fills a block's columns from its inputs. It returns a bit for each record
// that must be evaluated on its own instead.
func (p *Plan) Eval(b *Block, rows int) (refused uint64) {
	b.rows, b.refused = rows, 0
	for _, op := range p.Ops {
		op.Run(b)
	}
	return b.refused
}

// Run evaluates some records. Load and store move records to and from columns, and
// each evaluates them one by one, which is the only way to learn an error.
func (p *Plan) Run(from, to int, load, store func(c []Column, from, to int), each func(from, to int) batch.Errors) (errs batch.Errors) {
	if to-from < p.Fewest {
		return each(from, to)
	}
	b := p.Borrow()
	for to-from >= p.Fewest {
		rows := min(Rows, (to-from)/Stride*Stride)
		load(b.Columns, from, from+rows)
		refused, lacking := p.Eval(b, rows), uint64(0)
		store(b.Columns, from, from+rows)
		if !errs.Lacks() {
			lacking = p.lacking(b) &^ refused
		}
		for left := refused | lacking&-lacking; left != 0; left &= left - 1 { // only the first lack counts
			row := from + bits.TrailingZeros64(left)
			errs.Merge(each(row, row+1))
		}
		from += rows
	}
	p.GiveBack(b)
	errs.Merge(each(from, to))
	return errs
}

// lacking returns a bit for each record in which some output has no value.
func (p *Plan) lacking(b *Block) (rows uint64) {
	low, high := math.Inf(-1), math.Inf(1)
	for _, output := range p.Outputs {
		anyNumber := Admit{To: output, X: output, Low: low, High: high, Floor: low, Ceiling: high}
		rows |= anyNumber.refusals(b)
	}
	return rows
}

func (b *Block) at(column int32) *Column { return &b.Columns[column] }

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
	Skip  int32 // unless 0, a mask of the records to pass over
	Shape fuzzy.Shape
}

// Run implements Op.
func (o *Member) Run(b *Block) {
	to, skip := b.at(o.To), b.at(o.Skip)
	for i, x := range b.at(o.X)[:b.rows] {
		if o.Skip == 0 || skip[i] == 0 {
			to[i] = o.Shape.At(x)
		}
	}
}

// Level defuzzifies the options' degrees.
type Level struct {
	To     int32
	Levels []int32
	Room   int   // for the levels and the table's scratch slots
	Skip   int32 // unless 0, a mask of the records to pass over
	Table  fuzzy.Leveller
}

// Run implements Op.
func (o *Level) Run(b *Block) {
	to, levels := b.at(o.To), b.floats(o.Room)
	for i := range to[:b.rows] {
		if b.takes(i, o.Skip) {
			for j, level := range o.Levels {
				levels[j] = b.Columns[level][i]
			}
			to[i] = o.Table.Of(levels)
		}
	}
}

// takes reports whether a record is neither refused nor in a mask, if that is not 0.
func (b *Block) takes(row int, skip int32) bool {
	return b.refused>>row&1 == 0 && (skip == 0 || b.Columns[skip][row] == 0)
}

// Pile defuzzifies the rules' firings. It serves a table that has vectors of its own within a record.
type Pile struct {
	To      int32
	Firings []int32
	Options []int32 // that those conclude
	Table   fuzzy.Piler
}

// Run implements Op.
func (o *Pile) Run(b *Block) {
	to, work := b.at(o.To), fuzzyWorkOf(b)
	if cap(work.Fired) < len(o.Firings) {
		work.Fired = make([]fuzzy.Firing, len(o.Firings))
	}
	for i := range to[:b.rows] {
		fired, n := work.Fired[:len(o.Firings)], 0
		for j, firing := range o.Firings {
			n = fuzzy.Pile(fired, n, o.Options[j], b.Columns[firing][i])
		}
		to[i] = o.Table.OfRules(fired[:n])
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
	f, work := b.floats(o.Slots), fuzzyWorkOf(b)
	for i := 0; i < b.rows; i++ {
		if !b.takes(i, o.Skip) {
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

func fuzzyWorkOf(b *Block) *fuzzy.Work {
	if b.work == nil {
		b.work = new(fuzzy.Work)
	}
	return b.work.(*fuzzy.Work)
}

func (b *Block) floats(n int) []float64 {
	const margin = 16 // keeps two blocks' frames off one cache line
	if len(b.frame) < n {
		b.frame = make([]float64, n+margin)[:n]
	}
	return b.frame[:n]
}
