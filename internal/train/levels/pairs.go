package levels

import (
	"cmp"
	"context"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/train/internal/parallel"
)

const (
	allPairsUpTo = 200    // formulas; above that, each is compared with its neighbours
	neighbours   = 8      // nearest by the counts of their literals,
	window       = 2000   // among so many on either side by size
	pairNodes    = 10_000 // the budget of one comparison
)

// A pair is two formulas, and the best connected fragment of a in b.
type pair struct {
	a, b *Formula
	patterns.Fragment
	ceiling, above int // on its literals: by their counts, and below which it is of no use
	proved         bool
}

// compare returns, for each formula, the pairs that it is in. The likeliest come
// first, and later batches look only for what beats them. Batches are of a fixed
// size, so the result does not depend on the number of jobs.
func (e *Extraction) compare(ctx context.Context, pool []*Formula, round int) [][]*pair {
	const batch = 256
	var pairs []*pair
	shared, bars := make([][]*pair, len(pool)), map[*Formula]int{}
	for _, ends := range partners(pool) {
		p := e.newPair(pool[ends[0]], pool[ends[1]])
		pairs, shared[ends[0]], shared[ends[1]] = append(pairs, p), append(shared[ends[0]], p), append(shared[ends[1]], p)
	}
	for _, f := range pool {
		bars[f] = f.bar()
	}
	slices.SortStableFunc(pairs, func(p, q *pair) int { return cmp.Compare(q.ceiling*(p.b.links+1), p.ceiling*(q.b.links+1)) })
	done := 0
	for some := range slices.Chunk(pairs, batch) {
		for _, p := range some {
			p.above = min(bars[p.a], bars[p.b])
		}
		if e.searchAll(ctx, some); ctx.Err() != nil {
			break
		}
		for _, p := range some {
			for _, f := range []*Formula{p.a, p.b} {
				if f.takes(p) {
					bars[f] = max(bars[f], p.Matched)
				}
			}
			if e.Pairs++; !p.proved {
				e.Unproved++
			}
		}
		done += len(some)
		e.Progress(round, done, len(pairs))
	}
	return shared
}

// newPair searches for the smaller formula in the larger.
func (e *Extraction) newPair(a, b *Formula) *pair {
	p := &pair{a: a, b: b, proved: true}
	if a.links > b.links {
		p.a, p.b = b, a
	}
	for i, r := range e.network.Relations {
		if !r.IsType() {
			p.ceiling += int(min(a.counts[i], b.counts[i]))
		}
	}
	return p
}

func (e *Extraction) searchAll(ctx context.Context, pairs []*pair) {
	searches := make([]*patterns.Search, max(1, e.Jobs))
	parallel.Each(len(pairs), e.Jobs, func(thread, i int) {
		if searches[thread] == nil {
			searches[thread] = e.network.NewSearch(ctx)
		}
		if p := pairs[i]; p.ceiling > p.above {
			goal := patterns.Goal{Above: p.above, Connected: true, Nodes: p.a.budget()}
			p.b.matching.Lock()
			p.Fragment, p.proved = searches[thread].Best(p.a.pattern, &p.b.object, goal)
			p.b.matching.Unlock()
		}
	})
}

// budget leaves room for one descent, each step of which looks over all literals.
func (f *Formula) budget() int64 { return pairNodes + int64(len(f.Literals)*len(f.Literals)/16) }

// partners lists the pairs of indexes that are worth comparing, each once.
func partners(pool []*Formula) (list [][2]int) {
	if len(pool) <= allPairsUpTo {
		for j := range pool {
			for i := range j {
				if !pool[i].Compared || !pool[j].Compared {
					list = append(list, [2]int{i, j})
				}
			}
		}
		return list
	}
	bySize := make([]int, len(pool))
	for i := range bySize {
		bySize[i] = i
	}
	slices.SortStableFunc(bySize, func(i, j int) int { return len(pool[i].Literals) - len(pool[j].Literals) })
	for index, i := range bySize {
		if pool[i].Compared {
			continue
		}
		for _, j := range nearest(pool, bySize, index) {
			list = append(list, [2]int{min(i, j), max(i, j)})
		}
	}
	slices.SortFunc(list, func(a, b [2]int) int { return cmp.Or(a[0]-b[0], a[1]-b[1]) })
	return slices.Compact(list)
}

// nearest looks outwards from an index in the order of size, until a difference
// in size alone would be too much.
func nearest(pool []*Formula, bySize []int, index int) (found []int) {
	f, distances := pool[bySize[index]], []int32{}
	for step := 1; step <= window; step++ {
		for _, other := range []int{index - step, index + step} {
			if other < 0 || other >= len(pool) {
				continue
			}
			g, distance := pool[bySize[other]], int32(0)
			if gap := int32(len(f.Literals) - len(g.Literals)); len(found) == neighbours && max(gap, -gap) >= distances[neighbours-1] {
				continue
			}
			for i, n := range f.counts {
				distance += max(n-g.counts[i], g.counts[i]-n)
			}
			if rank, _ := slices.BinarySearch(distances, distance+1); rank < neighbours {
				found, distances = slices.Insert(found, rank, bySize[other]), slices.Insert(distances, rank, distance)
				found, distances = found[:min(len(found), neighbours)], distances[:min(len(found), neighbours)]
			}
		}
	}
	return found
}
