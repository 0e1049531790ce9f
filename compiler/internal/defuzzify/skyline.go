package defuzzify

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// skyline plans the centroid of scaled terms under max, or returns nil if they
// take too many panels.
func skyline(tracks []*track, axis fuzzy.Axis) *fuzzy.Skyline {
	const mostPanels = 400
	table := &fuzzy.Skyline{Axis: axis}
	for queue := zones(tracks, slices.Concat(knots(tracks), pairCuts(tracks, false, true))); len(queue) > 0; {
		if len(table.Panels)+len(queue) > mostPanels {
			return nil
		}
		z := queue[0]
		if panel, fits := z.skyPanel(axis); !fits {
			left, right := z.halves()
			queue = slices.Replace(queue, 0, 1, left, right)
		} else if queue = queue[1:]; panel.Parts != nil {
			table.Panels = append(table.Panels, panel)
		}
	}
	return table
}

// skyPanel fits each term to a share of its own area, which scales with it.
func (z zone) skyPanel(axis fuzzy.Axis) (panel fuzzy.SkyPanel, fits bool) {
	panel.Half = (z.to - z.from) / 2
	for _, f := range z.flanks {
		allowed := layerTolerance * f.width * f.level
		start := f.markAt(z.from)
		upTo := func(x float64) (area, moment float64) {
			m := f.markAt(x)
			if f.first > f.last { // its marks count from the right
				return start.area - m.area, start.moment - m.moment
			}
			return m.area - start.area, m.moment - start.moment
		}
		part := fuzzy.SkyPart{Option: f.option, First: f.At(z.from), Last: f.At(z.to)}
		if part.Area, part.Moment = upTo(z.to); part.Area < allowed/10 {
			continue
		}
		var doubts [2]float64
		if part.Integrals, doubts = fitPair(upTo, z.middle(), panel.Half); doubts[0]+doubts[1]/(axis.High-axis.Low) > 4*allowed {
			return panel, false
		}
		panel.Parts = append(panel.Parts, part)
	}
	return panel, true
}
