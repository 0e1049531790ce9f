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
	return a.limit(a.Origin + moment/area)
}

func (a Axis) limit(x float64) float64 {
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

// Pair is two polynomials in the same variable.
type Pair [2][8]float64

// At evaluates both, in Estrin's order, which keeps the chains short.
func (p *Pair) At(u float64) (first, second float64) {
	u2 := u * u
	u4 := u2 * u2
	a, b := &p[0], &p[1]
	first = a[0] + float64(u*a[1]) + float64(u2*(a[2]+float64(u*a[3]))) +
		float64(u4*(a[4]+float64(u*a[5])+float64(u2*(a[6]+float64(u*a[7])))))
	second = b[0] + float64(u*b[1]) + float64(u2*(b[2]+float64(u*b[3]))) +
		float64(u4*(b[4]+float64(u*b[5])+float64(u2*(b[6]+float64(u*b[7])))))
	return first, second
}

// Layer gives two numbers for the levels from From up, as polynomials in
// Depth(level) - Middle.
type Layer struct {
	From, Middle float64
	Pair         Pair
}

// Layers run from the top down to 0.
type Layers struct {
	List  []Layer
	Guide [32]uint8 // where to start the search, for each step of the depth
}

// GuideSteps is how many steps of a Guide make a depth of 1.
const GuideSteps = 8

// find returns a level's layer.
func (l *Layers) find(level, depth float64) *Layer {
	i := int(l.Guide[min(int(depth*GuideSteps), len(l.Guide)-1)])
	for i += count(level < l.List[i].From); level < l.List[i].From; { // a step without a branch is mostly enough
		i++
	}
	return &l.List[i]
}

// At evaluates that layer.
func (l *Layers) At(level, depth float64) (first, second float64) {
	layer := l.find(level, depth)
	return layer.Pair.At(depth - layer.Middle)
}

// Curved is a region with curved sides.
type Curved struct {
	A, B         int32   // as in Polygon
	Bottom, Top  float64 // the levels between which it lies
	Area, Moment float64
	Rest         float64 // the area of this region and of all after it
	Layers       Layers  // of the area and the moment, each divided by the level
}

func (r *Curved) filledTo(level, depth float64) (area, moment float64) {
	area, moment = r.Layers.At(level, depth)
	return float64(area * level), float64(moment * level)
}

// Curves is the centroid of smooth terms that are too many for Exposures. Its large regions come first.
type Curves struct {
	Axis    Axis
	Options int // at most MaxCurves
	Regions []Curved
}

// Negligible is the most, as a share of the area, of either thing that Curves leaves
// out: the last regions, and all that fill only to a faint level.
const Negligible = 2e-7

// MaxCurves bounds the options of Curves.
const MaxCurves = 32

// Defuzzify implements Defuzzifier.
func (d *Curves) Defuzzify(p *RuleBase, f []float64, _ *Work) float64 { return d.Of(f[p.Degrees:]) }

// Of implements Leveller, with a scratch slot for each region and two for each option.
func (d *Curves) Of(levels []float64) float64 {
	faint := Negligible / (d.Axis.High - d.Axis.Low)
	// A key is a level with its option in the lowest bits, so that one max finds both.
	depths, keys := levels[d.Options:][:d.Options], levels[2*d.Options:]
	for i, level := range levels[:d.Options] {
		if keys[i] = fromBits(bits(level)&^(MaxCurves-1) | int64(i)); level > 0 {
			depths[i] = Depth(level)
		}
	}
	var area, moment float64
	own := keys[d.Options:][:len(d.Regions)]
	for i := range own {
		r := &d.Regions[i]
		if r.Rest < area*Negligible {
			break
		}
		key := max(bits(keys[r.A]), bits(keys[r.B]))
		if own[i] = fromBits(key); key >= bits(r.Top) {
			area, moment = area+r.Area, moment+r.Moment
		} else if key > bits(r.Bottom) && fromBits(key) > float64(area*faint)+Underflow {
			option := key & (MaxCurves - 1)
			a, m := r.filledTo(levels[option], depths[option])
			area, moment = area+a, moment+m
		}
	}
	return d.Axis.Centre(area, moment)
}
