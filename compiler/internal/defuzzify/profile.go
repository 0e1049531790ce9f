package defuzzify

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// profile lays out panels for the general defuzzifier.
func profile(tracks []*track, axis fuzzy.Axis, aggregate fuzzy.Norm, reduce fuzzy.Reduction) *fuzzy.Profile {
	p := &fuzzy.Profile{Axis: axis, Reduce: reduce}
	p.Smooth = implyBy(tracks, fuzzy.ByMin, fuzzy.ByProduct, fuzzy.ByEinsteinProduct) &&
		slices.Contains([]fuzzy.Norm{fuzzy.ByMax, fuzzy.BySum, fuzzy.ByAlgebraicSum, fuzzy.ByEinsteinSum}, aggregate) &&
		all(tracks, func(t *track) bool { return !t.Rough })

	cuts := knots(tracks)
	if aggregate == fuzzy.ByMax {
		if len(tracks) <= fuzzy.MaxCurves {
			cuts = append(cuts, pairCuts(tracks, !implyBy(tracks, fuzzy.ByProduct), !implyBy(tracks, fuzzy.ByMin))...)
		} else {
			p.Smooth = false
		}
	}
	switch {
	case straight(tracks) || !p.Smooth && reduce != fuzzy.Centroid:
		p.Tolerance = 1e-13
	case p.Smooth && reduce == fuzzy.Centroid:
		p.Tolerance = 2e-7
	default:
		p.Tolerance = 1e-9
	}
	for _, t := range tracks {
		p.Terms = append(p.Terms, fuzzy.Outline{Shape: t.Shape, Level: t.level, Width: t.width})
	}
	for _, z := range zones(tracks, cuts) {
		p.Panels = append(p.Panels, z.panels(max(p.Tolerance, 1e-9), 12)...)
	}
	return p
}

// panels splits a zone until the samples of each term would satisfy the tracer,
// so that it seldom has to evaluate a shape.
func (z zone) panels(tolerance float64, splits int) []fuzzy.Panel {
	panel := fuzzy.Panel{From: z.from, To: z.to}
	for _, f := range z.flanks {
		piece := fuzzy.Piece{Option: f.option, Straight: f.Straight}
		fuzzy.Sample(&piece.Y, f, z.from, z.to, f.At(z.from), f.At(z.to))
		area, _, doubt := piece.Y.Integrate(z.from, z.to)
		if splits > 0 && fuzzy.FinerDoubt(area, doubt) > tolerance*f.level*f.width/2 {
			left, right := z.halves()
			return append(left.panels(tolerance, splits-1), right.panels(tolerance, splits-1)...)
		}
		panel.Pieces = append(panel.Pieces, piece)
	}
	return []fuzzy.Panel{panel}
}
