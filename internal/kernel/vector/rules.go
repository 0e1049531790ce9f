package vector

import (
	"github.com/fzr-lang/fzr/internal/kernel/cpu"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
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
		maxOfMinsAVX2(b.at(0), b.rows, o.Pairs)
		return
	}
	maxOfPairs(b, o.Pairs, true)
}

// MaxOfProducts fires and aggregates rules under product and max.
type MaxOfProducts struct{ Pairs []Pair }

// Run implements Op.
func (o *MaxOfProducts) Run(b *Block) {
	if cpu.HasAVX2 {
		maxOfProductsAVX2(b.at(0), b.rows, o.Pairs)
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
		weighMinsAVX2(b.at(0), b.at(o.Sum), b.at(o.Weight), b.rows, o.Rules, o.Inputs, o.Factors)
		return
	}
	weigh(b, Weighing(*o), true)
}

// WeighProducts is a Weighing under product.
type WeighProducts Weighing

// Run implements Op.
func (o *WeighProducts) Run(b *Block) {
	if cpu.HasAVX2 {
		weighProductsAVX2(b.at(0), b.at(o.Sum), b.at(o.Weight), b.rows, o.Rules, o.Inputs, o.Factors)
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
