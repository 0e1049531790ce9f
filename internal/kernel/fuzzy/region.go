package fuzzy

import "math"

// The terms of a variable cut the plane beneath them into regions, each lying
// under its own group of terms. Under min and max, a region is filled up to the
// strongest firing in its group. So the compiler can give each region's area and
// moment as functions of one level, and a centroid is a short sum.

// Axis places a variable's moments.
type Axis struct {
	Origin    float64 // about which they are taken
	Low, High float64
}

// Underflow is the area or the weight below which a float64 has too few digits
// left to divide by. It counts as none.
const Underflow = 1e-315

// Centre returns the centroid, or NaN if there is no area.
func (a Axis) Centre(area, moment float64) float64 {
	if area < Underflow {
		return math.NaN()
	}
	x := a.Origin + moment/area
	if x < a.Low {
		return a.Low
	}
	if x > a.High {
		return a.High
	}
	return x
}

// Polygon is a straight-sided region.
type Polygon struct {
	A, B  int32 // its level comes from these two: options, then earlier regions
	Bands []Band
}

// addTo adds the region, as a level fills it, to an area and a moment.
func (r *Polygon) addTo(area, moment, level float64) (float64, float64) {
	for i := range r.Bands {
		b := &r.Bands[i]
		u := b.Height(level)
		area, moment = area+b.AreaTo(u), moment+b.MomentTo(u)
	}
	return area, moment
}

// Polygons is the exact centroid of straight-sided terms.
type Polygons struct {
	Axis    Axis
	Options int
	Regions []Polygon
}

// Defuzzify implements Defuzzifier.
func (d *Polygons) Defuzzify(p *RuleBase, f []float64, _ *Work) float64 { return d.Of(f[p.Degrees:]) }

// Of implements Leveller, with a scratch slot for each region.
func (d *Polygons) Of(levels []float64) float64 {
	var area, moment float64
	for i := range d.Regions {
		r := &d.Regions[i]
		level := Max(levels[r.A], levels[r.B])
		if levels[d.Options+i] = level; level > 0 {
			area, moment = r.addTo(area, moment, level)
		}
	}
	return d.Axis.Centre(area, moment)
}

// Band is the part of a Polygon between two levels. Area and Moment are polynomials,
// without constants, in the height above From.
type Band struct {
	A, B      int32
	From, Top float64
	Area      [2]float64
	Moment    [3]float64
}

// Height is how far above its foot a level fills the band.
func (b *Band) Height(level float64) float64 {
	return fromBits(max(min(bits(level), bits(b.Top)), bits(b.From))) - b.From
}

// AreaTo is the area up to a height.
func (b *Band) AreaTo(u float64) float64 { return float64(u * (b.Area[0] + float64(u*b.Area[1]))) }

// MomentTo is the moment of that area.
func (b *Band) MomentTo(u float64) float64 {
	return float64(u * (b.Moment[0] + float64(u*(b.Moment[1]+float64(u*b.Moment[2])))))
}

// Bands is Polygons where no more than two terms ever overlap. Its regions are
// the whole terms, and their overlaps negated, which fill to the weaker level.
// That takes fewer pieces, and no branch.
type Bands struct {
	Axis  Axis
	Bands []Band
}

// Defuzzify implements Defuzzifier.
func (d *Bands) Defuzzify(p *RuleBase, f []float64, _ *Work) float64 { return d.Of(f[p.Degrees:]) }

// Of implements Leveller.
func (d *Bands) Of(levels []float64) float64 {
	var area, moment float64
	for i := range d.Bands {
		b := &d.Bands[i]
		u := b.Height(Min(levels[b.A], levels[b.B]))
		area, moment = area+b.AreaTo(u), moment+b.MomentTo(u)
	}
	return d.Axis.Centre(area, moment)
}
