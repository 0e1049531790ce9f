package defuzzify

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
)

const nodeTolerance = 1e-7

// nodes picks, between each two corners, the smallest Gauss-Legendre rule that is
// right for the sharpest sets that the rules can make. It returns nil if firings
// can make corners of their own, or if it takes too many nodes.
func nodes(tracks []*track, axis fuzzy.Axis, aggregate fuzzy.Norm) *fuzzy.Nodes {
	const mostNodes, mostRules = 400, 1000
	rules := 0
	var corners []float64
	for _, t := range tracks {
		rules += t.Rules
		ends := knots([]*track{t})
		if _, isGauss := t.Shape.(fuzzy.Gauss); isGauss && ends != nil { // its peak is no corner
			ends = []float64{ends[0], ends[len(ends)-1]}
		}
		corners = append(corners, ends...)
	}
	if !implyBy(tracks, fuzzy.ByProduct, fuzzy.ByEinsteinProduct) || rules > mostRules || len(tracks) > fuzzy.MaxCurves {
		return nil
	}
	corners = within(corners, -math.MaxFloat64, math.MaxFloat64)
	table := &fuzzy.Nodes{Axis: axis, Algebraic: value.Truth(aggregate == fuzzy.ByAlgebraicSum), Einstein: value.Truth(aggregate == fuzzy.ByEinsteinSum)}
	trials := trialsOf(tracks, aggregate)
	for i := 1; i < len(corners); i++ {
		rule := smallestRule(trials, axis, corners[i-1], corners[i])
		if table.X, table.Weights = append(table.X, rule.xs...), append(table.Weights, rule.weights...); rule.xs == nil || len(table.X) > mostNodes {
			return nil
		}
	}
	for len(table.X)%fuzzy.NodeLanes != 0 {
		table.X, table.Weights = append(table.X, axis.Origin), append(table.Weights, 0)
	}
	for i, t := range tracks {
		for _, x := range table.X {
			table.Terms = append(table.Terms, t.at(x))
		}
		table.Slacks = append(table.Slacks, value.Truth(t.Imply == fuzzy.ByEinsteinProduct))
		if area, _ := t.whole(); math.Abs(floats.Dot(table.Terms[i*len(table.X):], table.Weights)-area) > 3*nodeTolerance*area {
			return nil // a term so narrow that even the fine rule missed it
		}
	}
	floats.AddConst(-axis.Origin, table.X)
	return table
}

type quadrature struct{ xs, weights []float64 }

func legendre(n int, from, to float64) quadrature {
	rule := quadrature{make([]float64, n), make([]float64, n)}
	quad.Legendre{}.FixedLocations(rule.xs, rule.weights, from, to)
	return rule
}

func (q quadrature) apply(f func(float64) float64, origin float64) (area, moment float64) {
	for i, x := range q.xs {
		part := q.weights[i] * f(x)
		area, moment = area+part, moment+part*(x-origin)
	}
	return area, moment
}

// smallestRule finds a rule that, like the next smaller, passes every trial; one
// alone may be right by luck. It returns no nodes if there is none.
func smallestRule(trials []trial, axis fuzzy.Axis, from, to float64) quadrature {
	const fine = 160
	reference, reach := legendre(fine, from, to), (axis.High-axis.Low)/2
	for i, t := range trials {
		trials[i].area, trials[i].moment = reference.apply(t.set, axis.Origin)
	}
	for n, passed := 2, false; n <= fine/2; n += 1 + n/16 {
		rule := legendre(n, from, to)
		passes := all(trials, func(t trial) bool {
			area, moment := rule.apply(t.set, axis.Origin)
			return math.Abs(area-t.area)+math.Abs(moment-t.moment)/reach <= nodeTolerance*t.leastArea
		})
		if passes && passed {
			return rule
		}
		passed = passes
	}
	return quadrature{}
}

// A trial is an aggregated set, with its true integrals over the stretch in hand.
type trial struct {
	set                     func(x float64) float64
	leastArea, area, moment float64
}

// trialsOf fires all the rules of each term, and of all terms, strongly and weakly.
func trialsOf(tracks []*track, aggregate fuzzy.Norm) (trials []trial) {
	for _, group := range append(slices.Collect(slices.Chunk(tracks, 1)), tracks) {
		for _, firing := range []float64{1, 0.5, 1e-6} {
			leastArea := 0.0
			for _, t := range group {
				leastArea = max(leastArea, 2*t.width*t.Imply.Func()(firing, t.level))
			}
			trials = append(trials, trial{leastArea: leastArea, set: func(x float64) (y float64) {
				for _, t := range group {
					implied := t.Imply.Func()(firing, t.at(x))
					for range t.Rules {
						y = aggregate.Func()(y, implied)
					}
				}
				return y
			}})
		}
	}
	return trials
}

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
	if reduce > fuzzy.Bisector {
		cuts = append(cuts, plateauEdges(tracks)...)
		p.Axis.Origin = 0 // a plateau is known by its area, which a shifted end would round too coarsely in a short span
	}
	for _, z := range zones(tracks, cuts) {
		panels := z.panels(max(p.Tolerance, 1e-9), 12)
		if reduce > fuzzy.Bisector {
			z.markTrends(panels)
		}
		p.Panels = append(p.Panels, panels...)
	}
	return p
}

func plateauEdges(tracks []*track) (xs []float64) {
	for _, t := range tracks {
		for _, f := range t.flanks {
			if from, to, ok := f.summit(); ok {
				xs = append(xs, from, to)
			}
		}
	}
	return xs
}

// markTrends says which way each piece of the zone's panels runs, and levels those on a summit.
func (z zone) markTrends(panels []fuzzy.Panel) {
	for i, f := range z.flanks {
		from, to, ok := f.summit()
		for _, panel := range panels {
			piece := &panel.Pieces[i]
			piece.Trend = int32(cmp.Compare(f.last, f.first))
			if peak := 2 * f.level; ok && from < z.middle() && z.middle() < to {
				piece.Straight, piece.Trend, piece.Y = true, 0, fuzzy.Samples{peak, peak, peak, peak, peak, peak, peak}
			}
		}
	}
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
