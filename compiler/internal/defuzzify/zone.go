package defuzzify

import (
	"cmp"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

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
