package vector

import (
	"math"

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

// Bands sums the area and the moment of bands whose A and B are columns.
type Bands struct {
	Area, Moment int32
	Bands        []fuzzy.Band
}

// Run implements Op.
func (o *Bands) Run(b *Block) {
	area, moment := b.at(o.Area), b.at(o.Moment)
	if cpu.HasAVX2 {
		bandsAVX(b.at(0), area, moment, b.rows, cpu.HasAVX512, o.Bands)
		return
	}
	*area, *moment = Column{}, Column{}
	for j := range o.Bands {
		band := &o.Bands[j]
		x, y := b.at(band.A), b.at(band.B)
		for i := range area[:b.rows] {
			u := band.Height(fuzzy.Min(x[i], y[i]))
			area[i], moment[i] = area[i]+band.AreaTo(u), moment[i]+band.MomentTo(u)
		}
	}
}

// Centre is fuzzy.Axis.Centre.
type Centre struct {
	To, Area, Moment int32
	Axis             fuzzy.Axis
}

// Run implements Op.
func (o *Centre) Run(b *Block) {
	to, area, moment := b.at(o.To), b.at(o.Area), b.at(o.Moment)
	if cpu.HasAVX2 {
		centreAVX(to, area, moment, b.rows, cpu.HasAVX512, &o.Axis)
		return
	}
	for i := range to[:b.rows] {
		to[i] = o.Axis.Centre(area[i], moment[i])
	}
}

// Curves is the centroid of smooth terms.
type Curves struct {
	To     int32
	Levels []int32
	Table  *fuzzy.Curves
	// Scratch is the first of a run of columns: the area and the moment, the level
	// and the depth of each option, and a key for each option and each region.
	Scratch int32
}

// Run implements Op.
func (o *Curves) Run(b *Block) {
	d := o.Table
	if !cpu.HasAVX2 {
		(&Level{To: o.To, Levels: o.Levels, Room: 3*d.Options + len(d.Regions), Table: d}).Run(b)
		return
	}
	sums := b.Columns[o.Scratch:]
	gauges := sums[2:]
	keys := gauges[2*d.Options:]
	for i, level := range o.Levels {
		gaugeAVX(&keys[i], &gauges[2*i], b.at(level), b.rows, cpu.HasAVX512, i, &fuzzy.Logarithms)
	}
	sums[0], sums[1] = Column{}, Column{}
	faint := fuzzy.Negligible / (d.Axis.High - d.Axis.Low)
	for i := range d.Regions {
		r := &d.Regions[i]
		if !fillAVX(&keys[d.Options+i], &keys[r.A], &keys[r.B], &gauges[0], &sums[0], b.rows, cpu.HasAVX512, r, &faint) {
			break
		}
	}
	centreAVX(b.at(o.To), &sums[0], &sums[1], b.rows, cpu.HasAVX512, &d.Axis)
}
