package fuzzy

// Overlay is the centroid of a few clipped terms under the algebraic sum. Between
// two clip points, the set is a constant plus a multiple of the algebraic sum of
// the terms that are not clipped there, and the compiler has integrated that for
// every count of each term.
type Overlay struct {
	Axis   Axis
	Terms  []Hump
	Edges  []float64 // that part the range into panels, measured from the origin
	Middle []float64 // of each panel
	// Integrals holds, for each count of the terms and each panel, the area and
	// moment from the range's start, in the distance from the panel's middle.
	Integrals []Pair
	Faint     Profile // serves where all firings are too weak for those polynomials
}

// Hump is a term with one peak.
type Hump struct {
	Stride int // what one more of it adds to the index of the integrals
	Peak   float64
	Sides  []Layer // where it rises to a level and falls from it, from the origin
}

// A cut is where a rule's term starts or stops being clipped.
type cut struct {
	x, factor float64
	stride    int
}

// Defuzzify implements Defuzzifier.
func (d *Overlay) Defuzzify(p *RuleBase, f []float64, w *Work) float64 {
	const faint = 0.05
	cuts, counts, strongest := w.cuts[:0], 0, 0.0
	for _, firing := range w.Fired {
		term := &d.Terms[firing.Option]
		counts, strongest = counts+term.Stride, Max(strongest, Min(firing.Degree, term.Peak))
		if firing.Degree < term.Peak {
			layer := layerAt(term.Sides, firing.Degree)
			left, right := layer.Pair.At(Depth(firing.Degree) - layer.Middle)
			cuts = insert(cuts, cut{left, 1 - firing.Degree, -term.Stride})
			cuts = insert(cuts, cut{max(left, right), 1 / (1 - firing.Degree), term.Stride})
		}
	}
	if w.cuts = cuts; strongest < faint {
		return d.Faint.Defuzzify(p, f, w)
	}
	// The set is 1 - free + free·(the terms not clipped).
	var area, moment float64
	free := 1.0
	for _, c := range cuts {
		panel := 0
		for _, edge := range d.Edges {
			panel += count(c.x >= edge)
		}
		u, after := c.x-d.Middle[panel], float64(free*c.factor)
		areaBefore, momentBefore := d.Integrals[counts+panel].At(u)
		areaAfter, momentAfter := d.Integrals[counts+c.stride+panel].At(u)
		flat := float64((after - free) * c.x)
		area += float64(free*areaBefore) - float64(after*areaAfter) + flat
		moment += float64(free*momentBefore) - float64(after*momentAfter) + float64(flat*c.x/2)
		counts, free = counts+c.stride, after
	}
	last := len(d.Edges)
	wholeArea, wholeMoment := d.Integrals[counts+last].At(d.Axis.High - d.Axis.Origin - d.Middle[last])
	return d.Axis.Centre(area+wholeArea, moment+wholeMoment)
}

// insert keeps the cuts in order, a later one after an equal one.
func insert(cuts []cut, c cut) []cut {
	i := len(cuts)
	for cuts = append(cuts, c); i > 0 && cuts[i-1].x > c.x; i-- {
		cuts[i] = cuts[i-1]
	}
	cuts[i] = c
	return cuts
}
