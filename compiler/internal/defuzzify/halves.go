package defuzzify

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// halves plans the bisector of clipped smooth terms under max. It returns nil unless
// each has one peak and no upright edge, and the panels are few.
func halves(tracks []*track, general *fuzzy.Profile) *fuzzy.Halves {
	const mostPanels, tolerance, allowed = 200, 1e-10, 4e-7 // of a tier's area and of the bisector, as parts of the range
	axis := general.Axis
	if len(tracks) > fuzzy.MaxCurves || !all(tracks, func(t *track) bool { return t.isGentle(axis) }) {
		return nil
	}
	humps := summits(tracks, axis, fuzzy.Bisector)
	if humps == nil {
		return nil
	}
	// A term's polynomials are read where it meets its own level and another's, on each side.
	table := &fuzzy.Halves{Terms: humps.Terms, Lowest: 4 * float64(len(tracks)) * tolerance / allowed, Faint: *general}
	for queue := stackedZones(tracks); len(queue) > 0; {
		if len(table.Panels)+len(queue) > mostPanels {
			return nil
		}
		if panel, fits := queue[0].tiered(tolerance * (axis.High - axis.Low)); fits {
			table.Panels, queue = append(table.Panels, panel), queue[1:]
		} else {
			left, right := queue[0].halves()
			queue = slices.Replace(queue, 0, 1, left, right)
		}
	}
	return table
}

// isGentle reports whether a term has no edge that is all but upright, beside which a gap might lie.
func (t *track) isGentle(axis fuzzy.Axis) bool {
	if t.flanks == nil {
		return false
	}
	first, last := t.flanks[0], t.flanks[len(t.flanks)-1]
	return (first.from <= axis.Low || first.first < 1e-9) && (last.to >= axis.High || last.last < 1e-9) &&
		all(t.flanks, func(f *flank) bool { return math.Abs(f.last-f.first)*(axis.High-axis.Low) < 1000*(f.to-f.from) })
}

func (z zone) tiered(tolerance float64) (panel fuzzy.TieredPanel, fits bool) {
	panel = fuzzy.TieredPanel{Middle: z.middle(), Half: (z.to - z.from) / 2}
	for _, f := range z.flanks {
		upTo, first, last := f.integralsFrom(z.from), f.At(z.from), f.At(z.to)
		tier := fuzzy.Tier{Option: f.option, Rises: last > first, Low: min(first, last), High: max(first, last)}
		if tier.Area, _ = upTo(z.to); tier.Area < tolerance/100 {
			break
		}
		var doubts [2]float64
		tier.Curves, doubts = fitPair(func(x float64) (area, degree float64) {
			area, _ = upTo(x)
			return area, f.At(x)
		}, panel.Middle, panel.Half)
		if doubts[0] > tolerance {
			return panel, false
		}
		panel.Tiers = append(panel.Tiers, tier)
	}
	return panel, true
}
