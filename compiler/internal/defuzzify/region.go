package defuzzify

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// A region is the area under some edges, less the area under others.
type region struct {
	a, b   int32 // where its level comes from, as in fuzzy.Polygon
	edges  []edge
	bottom float64 // it has no area below this level
	under  []*track
}

type edge struct {
	*flank
	from, to float64
	sign     float64
}

func (r *region) add(f *flank, z zone, sign float64) {
	for i := max(0, len(r.edges)-4); i < len(r.edges); i++ {
		if e := &r.edges[i]; e.flank == f && e.sign == sign && e.to == z.from {
			e.to = z.to
			return
		}
	}
	r.edges = append(r.edges, edge{f, z.from, z.to, sign})
}

// region is all that lies under the term.
func (t *track) region() *region {
	r := &region{a: t.option, b: t.option, under: []*track{t}}
	for _, f := range t.flanks {
		r.add(f, zone{from: f.from, to: f.to}, 1)
	}
	return r
}

// polygon is the term alone, straight and clipped or of any shape and scaled.
func (t *track) polygon() fuzzy.Polygon {
	if t.Imply == fuzzy.ByMin {
		return t.region().polygon(t.origin)
	}
	area, moment := t.whole()
	band := fuzzy.Band{A: t.option, B: t.option, Top: math.MaxFloat64, Area: [2]float64{area}, Moment: [3]float64{moment}}
	return fuzzy.Polygon{A: t.option, B: t.option, Bands: []fuzzy.Band{band}}
}

// stackedZones parts the range where terms cross, and lists each zone's flanks from the highest down.
func stackedZones(tracks []*track) []zone {
	stacked := zones(tracks, slices.Concat(knots(tracks), pairCuts(tracks, true, false)))
	for _, z := range stacked {
		slices.SortStableFunc(z.flanks, func(f, g *flank) int {
			a, b := f.At(z.middle()), g.At(z.middle())
			if math.Abs(a-b) <= value.Tie*a { // as a sigmoid that has reached 1 ties with a plateau, until it falls
				a, b = a+f.At(z.from)+f.At(z.to), b+g.At(z.from)+g.At(z.to)
			}
			return cmp.Compare(b, a)
		})
	}
	return stacked
}

// cutRegions parts the area under the terms by which terms lie above it. Where
// only pairs overlap, whole terms less their overlaps are fewer pieces.
func cutRegions(tracks []*track, stacked []zone, pairwise bool) (regions []*region) {
	if pairwise {
		for _, t := range tracks {
			regions = append(regions, t.region())
		}
	}
	index := map[string]int{}
	for _, z := range stacked {
		var group []int32
		var under []*track
		source := z.flanks[0].option
		for k, f := range z.flanks {
			group, under = append(group, f.option), append(under, f.track)
			if pairwise && k == 0 {
				continue
			}
			slices.Sort(group)
			key := fmt.Sprint(group)
			if _, known := index[key]; !known {
				index[key] = len(regions)
				regions = append(regions, &region{a: source, b: f.option, bottom: 1, under: slices.Clone(under)})
			}
			r, floor := regions[index[key]], 0.0
			source = int32(len(tracks) + index[key])
			if pairwise {
				r.add(f, z, -1)
			} else {
				r.add(f, z, 1)
			}
			if k+1 < len(z.flanks) {
				below := z.flanks[k+1]
				r.add(below, z, -1)
				floor = min(below.At(z.from), below.At(z.to))
			}
			r.bottom = min(r.bottom, floor)
		}
		if len(regions) > maxRegions {
			break
		}
	}
	return regions
}

// levels lists the heights of the region's corners, from its bottom up.
func (r *region) levels() []float64 {
	levels := []float64{r.bottom}
	for _, e := range r.edges {
		levels = append(levels, max(r.bottom, e.At(e.from)), max(r.bottom, e.At(e.to)))
	}
	slices.Sort(levels)
	top := levels[len(levels)-1]
	distinct := levels[:1]
	for _, level := range levels[1:] {
		if level-distinct[len(distinct)-1] > 1e-13*level {
			distinct = append(distinct, level)
		}
	}
	if len(distinct) > 1 {
		distinct[len(distinct)-1] = top
	}
	return distinct
}

// polygon integrates a straight-sided region in closed form, band by band.
func (r *region) polygon(origin float64) fuzzy.Polygon {
	levels := r.levels()
	polygon := fuzzy.Polygon{A: r.a, B: r.b}
	for i, from := range levels[:len(levels)-1] {
		band := fuzzy.Band{A: r.a, B: r.b, From: from, Top: levels[i+1]}
		for _, e := range r.edges {
			e.addBand(&band, from+(band.Top-from)/2, origin)
		}
		if band.Area != [2]float64{} {
			polygon.Bands = append(polygon.Bands, band)
		}
	}
	return polygon
}

// addBand adds what lies under the edge, in the band that holds the level.
// At a height u above the band's foot, that is the stretch from x + run·u to top.
func (e edge) addBand(b *fuzzy.Band, level, origin float64) {
	x, top := e.ends(e.from, e.to)
	low, high := e.At(x), e.At(top)
	if level > high {
		return
	}
	sign, width, run := e.sign*math.Copysign(1, top-x), top-x, 0.0
	if level > low {
		run = width / (high - low)
		width = run * (high - b.From)
	}
	x = top - origin - width
	b.Area[0] += sign * width
	b.Area[1] -= sign * run / 2
	b.Moment[0] += sign * width * (x + width/2)
	b.Moment[1] -= sign * x * run / 2
	b.Moment[2] -= sign * run * run / 6
}

// layerTolerance bounds a layer's error, relative to the area of a term above it.
// A centroid sums tens of them and must stay within 1e-6 of its range.
const layerTolerance = 3e-8

func (r *region) curved(axis fuzzy.Axis) fuzzy.Curved {
	feet, tops := make([]mark, len(r.edges)), make([]mark, len(r.edges))
	for i, e := range r.edges {
		foot, top := e.ends(e.from, e.to)
		feet[i], tops[i] = e.markAt(foot), e.markAt(top)
	}
	filledTo := func(level float64) (area, moment float64) {
		for i, e := range r.edges {
			foot, top := feet[i], tops[i]
			at := foot
			if level >= top.y {
				at = top
			} else if level > foot.y {
				at = e.markAt(e.passes(level))
			}
			flat := level * math.Abs(top.x-at.x)
			area += e.sign * (at.area - foot.area + flat)
			moment += e.sign * (at.moment - foot.moment + flat*((top.x+at.x)/2-e.origin))
		}
		return area, moment
	}
	levels, reach := r.levels(), (axis.High-axis.Low)/2
	perLevel := layering{
		at: func(level float64) (float64, float64) {
			area, moment := filledTo(level)
			return area / level, moment / level
		},
		suffices: func(doubts [2]float64, high float64) bool {
			return all(r.under, func(t *track) bool {
				return doubts[0]+doubts[1]/reach <= layerTolerance*t.width*min(1, t.level/high)+1e-14*reach
			})
		},
	}
	curved := fuzzy.Curved{A: r.a, B: r.b, Bottom: levels[0], Top: levels[len(levels)-1], Layers: perLevel.cover(levels)}
	curved.Area, curved.Moment = filledTo(curved.Top)
	return curved
}

// A zone is a stretch between two cuts, with the flanks that cover it.
type zone struct {
	from, to float64
	flanks   []*flank
}

// zones parts the range at the cuts, which include every knot, and leaves out
// what no term covers.
func zones(tracks []*track, cuts []float64) []zone {
	cuts = within(cuts, -math.MaxFloat64, math.MaxFloat64)
	var list []zone
	for i := 1; i < len(cuts); i++ {
		list = append(list, zone{from: cuts[i-1], to: cuts[i]})
	}
	for _, t := range tracks {
		for _, f := range t.flanks {
			i, _ := slices.BinarySearchFunc(list, f.from, func(z zone, x float64) int { return cmp.Compare(z.middle(), x) })
			for ; i < len(list) && list[i].middle() < f.to; i++ {
				list[i].flanks = append(list[i].flanks, f)
			}
		}
	}
	return slices.DeleteFunc(list, func(z zone) bool { return len(z.flanks) == 0 })
}

func (z zone) middle() float64 { return (z.from + z.to) / 2 }

func (z zone) halves() (left, right zone) {
	return zone{z.from, z.middle(), z.flanks}, zone{z.middle(), z.to, z.flanks}
}

func knots(tracks []*track) (xs []float64) {
	for _, t := range tracks {
		for _, f := range t.flanks {
			xs = append(xs, f.from, f.to)
		}
	}
	return xs
}

// pairCuts finds where two terms cross, and where their ratio turns. Between
// such cuts, two clipped or two scaled terms cross at most once.
func pairCuts(tracks []*track, crossings, ratioTurns bool) (xs []float64) {
	var flanks []*flank
	for _, t := range tracks {
		flanks = append(flanks, t.flanks...)
	}
	slices.SortStableFunc(flanks, func(a, b *flank) int { return cmp.Compare(a.from, b.from) })
	for i, f := range flanks {
		for _, g := range flanks[i+1:] {
			if g.from >= f.to {
				break
			}
			turns, crosses := f.meet(g)
			if crossings {
				xs = append(xs, crosses...)
			}
			if ratioTurns {
				xs = append(xs, turns...)
			}
		}
	}
	return xs
}

func (f *flank) meet(g *flank) (turns, crossings []float64) {
	from, to := g.from, min(f.to, g.to)
	lead := func(x float64) float64 { return f.At(x) - g.At(x) }
	if !f.Straight || !g.Straight {
		lead = func(x float64) float64 { return math.Log(max(f.At(x), faintest)) - math.Log(max(g.At(x), faintest)) }
		var probes []float64
		for _, m := range slices.Concat(f.mesh, g.mesh) {
			probes = append(probes, m.x)
		}
		for part := 1e-9; part < 0.5; part *= 4 { // a foot is steep in logarithms
			probes = append(probes, from+(to-from)*part, to-(to-from)*part)
		}
		turns = extrema(lead, within(append(probes, from, to), from, to), 1e-11)
	}
	stops := within(append([]float64{from, to}, turns...), from, to)
	for i := 1; i < len(stops); i++ {
		a, b := lead(stops[i-1]), lead(stops[i])
		// Terms that share a foot tie there, and the lead is what follows.
		if start := stops[i-1]; a == 0 {
			stops[i-1] += (stops[i] - start) * 1e-9
			a = lead(stops[i-1])
		}
		end := stops[i]
		if b == 0 {
			end -= (end - stops[i-1]) * 1e-9
			b = lead(end)
		}
		if a*b < 0 && min(math.Abs(a), math.Abs(b)) > 1e-14 {
			crossings = append(crossings, fuzzy.Root(lead, stops[i-1], end, a, b, 0))
		}
	}
	return turns, crossings
}
