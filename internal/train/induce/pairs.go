package induce

import (
	"cmp"
	"math"
	"slices"
)

// Bounds on tables, which someone must read.
const (
	mostCells     = 300  // of one
	mostAllCells  = 2400 // of a model
	mostPartners  = 24   // the features among which pairs are sought
	mostTableRows = 120  // of a model with one sum
)

// addPairs adds up to so many tables, and reports whether there was evidence for any.
func (f *fit) addPairs(most int) (added bool) {
	candidates := f.scoutPairs()
	for _, c := range candidates[:min(len(candidates), 2*most+2)] {
		if cells, lines := f.tableSizes(); most == 0 || c.evidence < -1 || cells > mostAllCells || len(f.heads) == 1 && lines > mostTableRows || f.ctx.Err() != nil {
			break
		}
		best := f.sizeTable(c.head, c.choice, c.head.pull, mostCells)
		if best.evidence < c.bar {
			continue
		}
		c.head.effects = append(c.head.effects, &effect{choice: best, values: make([]float64, best.size())})
		if added, most = true, most-1; len(f.heads) == 1 && most > 0 {
			f.settle(fewSteps / 2)
		}
	}
	return added
}

func (f *fit) tableSizes() (cells, lines int) {
	for _, h := range f.heads {
		for _, e := range h.effects {
			if e.isPair() {
				cells, lines = cells+e.size(), lines+min(e.a.size, e.b.size)+4
			}
		}
	}
	return cells, lines
}

type candidate struct {
	choice
	head *head
	bar  float64 // the evidence that it needs
}

// scoutPairs tries a small table for each pair that has none, and lists the best first.
func (f *fit) scoutPairs() (candidates []candidate) {
	const mostRows = 30_000
	const usualBar, strangerBar = 0.3, 2.5 // a pair is less likely of features that say nothing alone
	for _, h := range f.heads {
		strengths, matters, taken := map[*feature]float64{}, map[*feature]bool{}, map[[2]*feature]bool{}
		for _, e := range h.effects[1:] {
			if e.isPair() {
				taken[[2]*feature{e.a.feature, e.b.feature}], taken[[2]*feature{e.b.feature, e.a.feature}] = true, true
			} else {
				strengths[e.a.feature], matters[e.a.feature] = f.strength(h, e), e.evidence > 1
			}
		}
		partners := slices.DeleteFunc(slices.Clone(f.features), func(x *feature) bool { return x.scout == nil })
		slices.SortStableFunc(partners, func(a, b *feature) int { return cmp.Compare(strengths[b], strengths[a]) })
		partners = partners[:min(len(partners), max(mostPartners/3, mostPartners+2-len(f.heads)))]
		sample := *h
		if stride := 1 + len(h.live)/mostRows; stride > 1 {
			sample.live = nil
			for i := 0; i < len(h.live); i += stride {
				sample.live = append(sample.live, h.live[i])
			}
		}
		for i, a := range partners {
			for _, b := range partners[:i] {
				if s := (basis{b.scout, a.scout}); !taken[[2]*feature{a, b}] {
					bar := usualBar + strangerBar*float64(2-count(matters[a])-count(matters[b]))
					candidates = append(candidates, candidate{f.summarise(&sample, s, h.pull).climb(tablePrior(s, 0.6), f.leastScale()+4), h, bar})
				}
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.evidence-b.bar, a.evidence-a.bar) })
	return candidates
}

// sizeTable finds how many rows and columns are worth reading, of which the fewer are at most narrowest.
func (f *fit) sizeTable(h *head, start choice, pull []float64, narrowest int) choice {
	counts := []int{2, 3, 4, 6, 8, 12, 17, 24}
	price := 0.02 + 2e-6*float64(len(f.y)) + 0.01*float64(len(f.heads)-1) // of a cell
	tried, axes := map[basis]bool{}, map[[2]any]*axis{}
	best, top := choice{evidence: math.Inf(-1)}, math.Inf(-1)
	axisOf := func(x *feature, step int) *axis {
		key := [2]any{x, step}
		if axes[key] == nil {
			axes[key] = x.coarse(counts[step])
		}
		return axes[key]
	}
	try := func(i, j int) (better bool) {
		if min(i, j) < 0 || max(i, j) >= len(counts) {
			return false
		}
		s := basis{axisOf(start.a.feature, i), axisOf(start.b.feature, j)}
		if tried[s] || s.size() > mostCells || min(s.a.size, s.b.size) > narrowest {
			return false
		}
		tried[s] = true
		rows := f.summarise(h, s, pull)
		for _, reach := range []float64{0.8, 0.2} {
			c := rows.climb(tablePrior(s, reach), start.scale)
			if worth := c.evidence - max(price, c.evidence/4000)*float64(s.size()); worth > top {
				best, top, better, start.scale = c, worth, true, c.scale
			}
		}
		return better
	}
	i, j := 2, 2
	if !try(i, j) {
		i, j = 0, 0
		try(i, j)
	}
	for moved := true; moved; {
		moved = false
		for _, step := range [][2]int{{1, 1}, {1, 0}, {0, 1}, {-1, 0}, {0, -1}, {2, 0}, {0, 2}} {
			for try(i+step[0], j+step[1]) {
				i, j, moved = i+step[0], j+step[1], true
			}
		}
	}
	return best
}

// resizeTables sizes each table anew, now that the others are known. It drops those that cannot be so narrow.
func (f *fit) resizeTables(narrowest int) {
	own, pull := f.byRow(), f.byRow()
	for _, h := range f.heads {
		h.effects = slices.DeleteFunc(h.effects, func(e *effect) bool {
			if !e.isPair() {
				return false
			}
			f.release(h, e, own, pull)
			best := f.sizeTable(h, e.choice, pull, narrowest)
			if best.a != nil {
				f.reform(h, e, best, own)
			}
			return best.a == nil
		})
	}
	f.restore(f.save())
	f.settle(manySteps / 2)
}
