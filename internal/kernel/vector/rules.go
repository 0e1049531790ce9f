package vector

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/cpu"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Pair is two degrees to be joined by a t-norm.
type Pair struct {
	A, B int32
	To   int32 // unless 0, it takes the greatest of the pairs since the last that had one
}

// MaxOfMins fires and aggregates rules under min and max.
type MaxOfMins struct{ Pairs []Pair }

// Run implements Op.
func (o *MaxOfMins) Run(b *Block) {
	if cpu.HasAVX2 {
		maxOfMinsAVX(b.at(0), b.rows, cpu.HasAVX512, o.Pairs)
		return
	}
	maxOfPairs(b, o.Pairs, true)
}

// MaxOfProducts fires and aggregates rules under product and max.
type MaxOfProducts struct{ Pairs []Pair }

// Run implements Op.
func (o *MaxOfProducts) Run(b *Block) {
	if cpu.HasAVX2 {
		maxOfProductsAVX(b.at(0), b.rows, cpu.HasAVX512, o.Pairs)
		return
	}
	maxOfPairs(b, o.Pairs, false)
}

func maxOfPairs(b *Block, pairs []Pair, byMin bool) {
	var greatest Column
	for _, pair := range pairs {
		x, y := b.at(pair.A), b.at(pair.B)
		for i := range greatest[:b.rows] {
			greatest[i] = fuzzy.Max(greatest[i], fuzzy.Conjoin(x[i], y[i], byMin))
		}
		if pair.To != 0 {
			*b.at(pair.To), greatest = greatest, Column{}
		}
	}
}

// Weighing sums the firings of rules, and their linear conclusions times those firings.
type Weighing struct {
	Sum, Weight int32
	Rules       []Pair
	Inputs      []int32
	Factors     []float64 // for each rule, its factor of each input and then its constant
}

// WeighMins is a Weighing under min.
type WeighMins Weighing

// Run implements Op.
func (o *WeighMins) Run(b *Block) {
	if cpu.HasAVX2 {
		weighMinsAVX(b.at(0), b.at(o.Sum), b.at(o.Weight), b.rows, cpu.HasAVX512, o.Rules, o.Inputs, o.Factors)
		return
	}
	weigh(b, Weighing(*o), true)
}

// WeighProducts is a Weighing under product.
type WeighProducts Weighing

// Run implements Op.
func (o *WeighProducts) Run(b *Block) {
	if cpu.HasAVX2 {
		weighProductsAVX(b.at(0), b.at(o.Sum), b.at(o.Weight), b.rows, cpu.HasAVX512, o.Rules, o.Inputs, o.Factors)
		return
	}
	weigh(b, Weighing(*o), false)
}

func weigh(b *Block, o Weighing, byMin bool) {
	sum, weight := b.at(o.Sum), b.at(o.Weight)
	*sum, *weight = Column{}, Column{}
	for r, rule := range o.Rules {
		var number Column
		factors := o.Factors[r*(len(o.Inputs)+1):]
		for j, input := range o.Inputs {
			for i, x := range b.at(input)[:b.rows] {
				number[i] += float64(factors[j] * x)
			}
		}
		x, y, constant := b.at(rule.A), b.at(rule.B), factors[len(o.Inputs)]
		for i := range sum[:b.rows] {
			firing := fuzzy.Conjoin(x[i], y[i], byMin)
			sum[i], weight[i] = sum[i]+float64(firing*(number[i]+constant)), weight[i]+firing
		}
	}
}

// Quotient is Sum / Divisor, and has no value where Weight is none. It refuses a record in which it is not finite.
type Quotient struct{ To, Sum, Divisor, Weight int32 }

// Run implements Op.
func (o *Quotient) Run(b *Block) {
	to, sum, divisor, weight := b.at(o.To), b.at(o.Sum), b.at(o.Divisor), b.at(o.Weight)
	if cpu.HasAVX2 {
		if faulty := quotientAVX(to, sum, divisor, weight, b.rows, cpu.HasAVX512); !faulty {
			return
		}
	}
	for i := range to[:b.rows] {
		if to[i] = sum[i] / divisor[i]; weight[i] < fuzzy.Underflow {
			to[i] = math.NaN()
		} else if !value.IsFinite(to[i]) {
			b.refused |= 1 << i
		}
	}
}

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
		if outside, missing := admitAVX(to, from, b.rows, cpu.HasAVX512, o); !outside && (o.Optional || !missing) {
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
		trapezoidAVX(to, x, b.rows, cpu.HasAVX512, &o.Shape)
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
		gaussAVX(to, x, b.rows, cpu.HasAVX512, &fuzzy.PowersOfTwo, &o.Shape)
		return
	}
	for i := range to[:b.rows] {
		to[i] = o.Shape.At(x[i])
	}
}

// Bell is the degree of X in a bell that has Powers.
type Bell struct {
	To, X int32
	Shape fuzzy.Bell
}

// Run implements Op.
func (o *Bell) Run(b *Block) {
	to, x := b.at(o.To), b.at(o.X)
	if cpu.HasAVX2 {
		if untabled := bellAVX(to, x, b.rows, cpu.HasAVX512, &o.Shape); !untabled {
			return
		}
	}
	for i := range to[:b.rows] {
		to[i] = o.Shape.At(x[i])
	}
}
