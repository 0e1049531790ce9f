package fuzzy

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

// layerAt searches layers that run from the top down to 0.
func layerAt(layers []Layer, level float64) *Layer {
	i := 0
	for level < layers[i].From {
		i++
	}
	return &layers[i]
}

// Curved is a region with curved sides.
type Curved struct {
	A, B         int32   // as in Polygon
	Bottom, Top  float64 // the levels between which it lies
	Area, Moment float64
	Rest         float64 // the area of this region and of all after it
	Layers       []Layer // of the area and the moment, each divided by the level
}

func (r *Curved) filledTo(level, depth float64) (area, moment float64) {
	layer := layerAt(r.Layers, level)
	area, moment = layer.Pair.At(depth - layer.Middle)
	return float64(area * level), float64(moment * level)
}

// Curves is the centroid of smooth terms. Its large regions come first.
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
