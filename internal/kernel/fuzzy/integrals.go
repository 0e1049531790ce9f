package fuzzy

// Overlay is the centroid of a few clipped terms under the algebraic sum. Between
// two clip points, the set is a constant plus a multiple of the algebraic sum of
// the terms that are not clipped there, and the compiler has integrated that for
// every count of each term.
type Overlay struct {
	Axis   Axis
	Terms  []Hump
	Edges  []float64  // that part the range into panels, measured from the origin
	Middle []float64  // of each panel
	Guide  [192]uint8 // the panel in which each of so many even steps of the range starts
	// Integrals holds, for each count of the terms and each panel, the area and
	// moment from the range's start, in the distance from the panel's middle.
	Integrals []Pair
	Faint     Profile // serves where all firings are too weak for those polynomials
}

// Hump is a term with one peak.
type Hump struct {
	Stride int // what one more of it adds to the index of the integrals
	Peak   float64
	Sides  Layers // where it rises to a level and falls from it, from the origin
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
			left, right := term.Sides.At(firing.Degree, Depth(firing.Degree))
			cuts = insert(cuts, cut{left, 1 - firing.Degree, -term.Stride})
			cuts = insert(cuts, cut{max(left, right), 1 / (1 - firing.Degree), term.Stride})
		}
	}
	if w.cuts = cuts; strongest < faint {
		return d.Faint.Defuzzify(p, f, w)
	}
	// The set is 1 - free + free·(the terms not clipped).
	var area, moment float64
	free, start, perLength := 1.0, d.Axis.Low-d.Axis.Origin, float64(len(d.Guide))/(d.Axis.High-d.Axis.Low)
	for _, c := range cuts {
		panel := int(d.Guide[min(max(int((c.x-start)*perLength), 0), len(d.Guide)-1)])
		for panel < len(d.Edges) && c.x >= d.Edges[panel] {
			panel++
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

// Skyline is the centroid of smooth terms that firings scale, under max. On each
// panel the ratio of any two terms is monotone, so they cross at most once.
type Skyline struct {
	Axis   Axis
	Panels []SkyPanel
}

// SkyPanel is a stretch of the range, with the terms that matter there.
type SkyPanel struct {
	Half  float64 // of its width
	Parts []SkyPart
}

// SkyPart is one term on a panel. Its polynomials are in the distance from the
// panel's middle.
type SkyPart struct {
	Option       int32
	First, Last  float64
	Area, Moment float64
	Integrals    Pair // the area and the moment from the panel's start
}

// Defuzzify implements Defuzzifier.
func (d *Skyline) Defuzzify(p *RuleBase, f []float64, _ *Work) float64 { return d.Of(f[p.Degrees:]) }

// Of implements Leveller.
func (d *Skyline) Of(levels []float64) float64 {
	var area, moment float64
	for i := range d.Panels {
		panel := &d.Panels[i]
		leader, start, end := 0, int64(0), int64(0)
		for j := range panel.Parts {
			part := &panel.Parts[j]
			level := levels[part.Option]
			first := bits(level * part.First)
			leader += (j - leader) * count(first > start)
			start, end = max(start, first), max(end, bits(level*part.Last))
		}
		lead, at := &panel.Parts[leader], -panel.Half
		for bits(levels[lead.Option]*lead.Last) < end {
			var passer *SkyPart
			passer, at = panel.passer(lead, at, levels)
			oldArea, oldMoment := lead.Integrals.At(at)
			newArea, newMoment := passer.Integrals.At(at)
			area += float64(levels[lead.Option]*oldArea) - float64(levels[passer.Option]*newArea)
			moment += float64(levels[lead.Option]*oldMoment) - float64(levels[passer.Option]*newMoment)
			lead = passer
		}
		area, moment = area+float64(levels[lead.Option]*lead.Area), moment+float64(levels[lead.Option]*lead.Moment)
	}
	return d.Axis.Centre(area, moment)
}

// passer finds the first term to overtake the leader after a place, and where.
func (p *SkyPanel) passer(lead *SkyPart, after float64, levels []float64) (passer *SkyPart, at float64) {
	leading := levels[lead.Option]
	for j := range p.Parts {
		part := &p.Parts[j]
		level := levels[part.Option]
		atEnd := float64(level*part.Last) - float64(leading*lead.Last)
		if atEnd <= 0 {
			continue
		}
		// The slope of the area is the term itself.
		var gain [7]float64
		for k := range gain {
			gain[k] = float64(k+1) * (float64(level*part.Integrals[0][k+1]) - float64(leading*lead.Integrals[0][k+1]))
		}
		ahead := func(u float64) float64 {
			u2 := u * u
			return gain[0] + float64(u*gain[1]) + float64(u2*(gain[2]+float64(u*gain[3])+float64(u2*(gain[4]+float64(u*gain[5])+float64(u2*gain[6])))))
		}
		x := after
		if before := ahead(after); before < 0 {
			x = Root(ahead, after, p.Half, before, atEnd, 1e-4*p.Half) // an area feels only the square of that
		}
		if passer == nil || x < at {
			passer, at = part, x
		}
	}
	return passer, at
}
