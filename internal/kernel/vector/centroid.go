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
		bandsAVX2(b.at(0), area, moment, b.rows, o.Bands)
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
		centreAVX2(to, area, moment, b.rows, &o.Axis)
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
		gaugeAVX2(&keys[i], &gauges[2*i], b.at(level), b.rows, i, &fuzzy.Logarithms)
	}
	sums[0], sums[1] = Column{}, Column{}
	faint := fuzzy.Negligible / (d.Axis.High - d.Axis.Low)
	for i := range d.Regions {
		r := &d.Regions[i]
		if !fillAVX2(&keys[d.Options+i], &keys[r.A], &keys[r.B], &gauges[0], &sums[0], b.rows, r, &faint) {
			break
		}
	}
	centreAVX2(b.at(o.To), &sums[0], &sums[1], b.rows, &d.Axis)
}
