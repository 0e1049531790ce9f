package vector

import (
	"github.com/fzr-lang/fzr/internal/kernel/cpu"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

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

// Wedges adds to an area and a moment those of wedges whose A and B are columns.
type Wedges struct {
	Area, Moment int32
	Wedges       []fuzzy.Wedge
}

// Run implements Op.
func (o *Wedges) Run(b *Block) {
	area, moment := b.at(o.Area), b.at(o.Moment)
	if cpu.HasAVX2 {
		wedgesAVX(b.at(0), area, moment, b.rows, cpu.HasAVX512, o.Wedges)
		return
	}
	for j := range o.Wedges {
		wedge := &o.Wedges[j]
		x, y := b.at(wedge.A), b.at(wedge.B)
		for i := range area[:b.rows] {
			a, m := wedge.Over(x[i], y[i])
			area[i], moment[i] = area[i]+a, moment[i]+m
		}
	}
}

// Depth is fuzzy.Depth.
type Depth Unary

// Run implements Op.
func (o *Depth) Run(b *Block) {
	to, x := b.at(o.To), b.at(o.X)
	if cpu.HasAVX2 {
		depthAVX(to, x, b.rows, cpu.HasAVX512, &fuzzy.Logarithms)
		return
	}
	for i := range to[:b.rows] {
		to[i] = fuzzy.Depth(x[i])
	}
}

// Layered is fuzzy.Layers.At.
type Layered struct {
	First, Second, Level, Depth int32
	Layers                      *fuzzy.Layers
}

// Run implements Op.
func (o *Layered) Run(b *Block) {
	first, second, level, depth := b.at(o.First), b.at(o.Second), b.at(o.Level), b.at(o.Depth)
	if cpu.HasAVX2 {
		layeredAVX(first, second, level, depth, b.rows, cpu.HasAVX512, o.Layers)
		return
	}
	for i := range first[:b.rows] {
		if b.refused>>i&1 == 0 {
			first[i], second[i] = o.Layers.At(level[i], depth[i])
		}
	}
}

// Exposures is the centroid of a few smooth terms.
type Exposures struct {
	To     int32
	Levels []int32
	Table  *fuzzy.Exposures
	// Scratch is the first of a run of columns: the area and the moment, a depth, and each option's level.
	Scratch int32
}

// Run implements Op.
func (o *Exposures) Run(b *Block) {
	d, wide := o.Table, cpu.HasAVX512
	if !cpu.HasAVX2 {
		(&Level{To: o.To, Levels: o.Levels, Room: 2 * len(o.Levels), Table: d}).Run(b)
		return
	}
	sums := b.Columns[o.Scratch:]
	depths, levels := &sums[2], sums[3:]
	sums[0], sums[1] = Column{}, Column{}
	for j, level := range o.Levels {
		maxAVX(&levels[j], b.at(level), &sums[0], b.rows, wide) // a refused record's may be negative
	}
	for j := range d.Terms {
		term := &d.Terms[j]
		depthAVX(depths, &levels[j], b.rows, wide, &fuzzy.Logarithms)
		exposeAVX(&sums[0], &levels[0], &levels[j], depths, b.rows, wide, term.Earlier, term.Later, term.Parts, &d.Parts[0])
	}
	centreAVX(b.at(o.To), &sums[0], &sums[1], b.rows, wide, &d.Axis)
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
		keyAVX(&keys[i], &gauges[2*i], b.at(level), b.rows, cpu.HasAVX512, i)
		depthAVX(&gauges[2*i+1], b.at(level), b.rows, cpu.HasAVX512, &fuzzy.Logarithms)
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
