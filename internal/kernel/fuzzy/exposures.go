package fuzzy

// Exposures is the centroid of a few smooth terms under min and max. A clipped term adds only
// what lies under no term with a stronger firing, since that one is clipped higher. The
// compiler has tabulated that part for each group of stronger terms, so a term takes one look-up.
type Exposures struct {
	Axis  Axis
	Terms []Exposure // by option
	Parts []Exposed
}

// Exposure is a term among the options that overlap it. Of equal firings the earlier counts as stronger.
type Exposure struct {
	Earlier, Later []int32
	Parts          []uint8 // by a bit for each of those that is stronger, the first being the highest
}

// Exposed is a part of a term.
type Exposed struct {
	Top    float64
	Layers Layers // of the area and the moment, each divided by the level or by Top, if that is lower
}

// Defuzzify implements Defuzzifier.
func (d *Exposures) Defuzzify(p *RuleBase, f []float64, _ *Work) float64 { return d.Of(f[p.Degrees:]) }

// Of implements Leveller, with a scratch slot for each option.
func (d *Exposures) Of(levels []float64) float64 {
	depths := levels[len(d.Terms):]
	for i := range d.Terms { // ahead of the searches, whose branches would otherwise wait for them
		depths[i] = Depth(levels[i])
	}
	var area, moment float64
	for i, level := range levels[:len(d.Terms)] {
		if level == 0 {
			continue
		}
		depth, term, stronger := depths[i], &d.Terms[i], 0
		for _, other := range term.Earlier {
			stronger += stronger + count(levels[other] >= level)
		}
		for _, other := range term.Later {
			stronger += stronger + count(levels[other] > level)
		}
		part := &d.Parts[term.Parts[stronger]]
		layer, height := part.Layers.find(level, depth), Min(level, part.Top)
		a, m := layer.Pair.At(depth - layer.Middle)
		area, moment = area+float64(a*height), moment+float64(m*height)
	}
	return d.Axis.Centre(area, moment)
}
