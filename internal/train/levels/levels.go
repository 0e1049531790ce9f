// Package levels is the training block of Kosovskaya's logic-predicate network.
// It extracts the maximum common connected sub-formulas of examples pair by pair,
// merges isomorphic ones into cells, and does the same with those, until no two
// have anything in common.
//
// A formula keeps only its largest sub-formula, and an example one more. Keeping
// those of all pairs would give thousands of cells for a hundred examples.
package levels

import (
	"cmp"
	"context"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan/trie"
	"github.com/fzr-lang/fzr/internal/train/internal/parallel"
)

// The fewest literals, types aside, that a cell has, and that an example's second cell adds.
const (
	smallestCell = 2
	smallestGain = 3
)

// Extraction is one run of the training block.
type Extraction struct {
	*Space
	Known    []*Formula // the cells of an earlier run
	Jobs     int
	Progress func(round, done, total int) // is called on Run's goroutine

	Pairs, Unproved int // that were compared, and those whose search ran out of nodes

	cells *Set
	fresh []*Formula // made in this round
}

// Run gives the examples their parents, and those theirs. A formula keeps the
// parents that it has, unless a new one shares more with it. If the context ends
// the run, the levels that are complete by then are valid.
func (e *Extraction) Run(ctx context.Context, examples []*Formula) {
	e.cells = e.NewSet()
	for _, cell := range e.Known {
		e.cells.Add(cell)
	}
	defer e.splice(examples)
	var made []*Formula
	for round, pool := 1, examples; ; round++ {
		shared := e.compare(ctx, pool, round)
		for i := 0; i < len(pool) && ctx.Err() == nil; i++ {
			e.chooseParents(pool[i], shared[i])
			pool[i].Compared = true
		}
		if len(e.fresh) == 0 || ctx.Err() != nil {
			return
		}
		made = slices.DeleteFunc(append(made, e.fresh...), func(cell *Formula) bool { return len(cell.Parents) > 0 })
		pool, e.fresh = slices.Concat(e.Known, made), nil
	}
}

// splice takes out the new cells that are only a part of one other cell, and so share nothing.
func (e *Extraction) splice(examples []*Formula) {
	users, cells := map[*Formula]int{}, slices.Concat(e.Known, Cells(slices.Concat(examples, e.Known)))
	for _, cell := range e.Known {
		users[cell] = 2
	}
	for _, f := range slices.Concat(examples, cells) {
		for _, use := range f.Parents {
			if users[use.Cell]++; !f.IsCell {
				users[use.Cell]++
			}
		}
	}
	for _, cell := range cells {
		for len(cell.Parents) == 1 && users[cell.Parents[0].Cell] == 1 {
			middle := cell.Parents[0]
			cell.Parents = nil
			for _, use := range middle.Cell.Parents {
				args := make([]patterns.Arg, len(use.Args))
				for i, v := range use.Args {
					args[i] = middle.Args[v]
				}
				cell.Parents = append(cell.Parents, Use{use.Cell, args})
			}
		}
	}
}

// Cells lists the cells that some formulas contain, however deeply.
func Cells(formulas []*Formula) (cells []*Formula) {
	seen := map[*Formula]bool{}
	for queue := slices.Clone(formulas); len(queue) > 0; queue = queue[1:] {
		for _, use := range queue[0].Parents {
			if !seen[use.Cell] {
				seen[use.Cell], cells, queue = true, append(cells, use.Cell), append(queue, use.Cell)
			}
		}
	}
	return cells
}

// bar is what a sub-formula must exceed to become a formula's parent.
func (f *Formula) bar() int {
	bar := smallestCell - 1
	for _, use := range f.Parents {
		bar = max(bar, use.Cell.links)
	}
	return bar
}

// takes reports whether a sub-formula is small enough. An example may be a cell as a whole.
func (f *Formula) takes(p *pair) bool { return p.At != nil && (!f.IsCell || p.Matched < f.links) }

func (e *Extraction) chooseParents(f *Formula, shared []*pair) {
	var best *pair
	bar := f.bar()
	for _, p := range shared {
		if f.takes(p) && p.Matched > bar {
			best, bar = p, p.Matched
		}
	}
	if best == nil {
		return
	}
	f.Parents = nil
	if e.include(f, e.common(best, f)); f.IsCell {
		return
	}
	uncovered := map[string]bool{}
	for _, l := range e.Own(f) {
		uncovered[trie.Key(l)] = !e.isType(l)
	}
	var second []patterns.Literal
	most := smallestGain - 1
	for _, p := range shared {
		literals, gain := e.common(p, f), 0
		for _, l := range literals {
			if uncovered[trie.Key(l)] {
				gain++
			}
		}
		if gain > most {
			second, most = literals, gain
		}
	}
	if second != nil {
		e.include(f, second)
	}
}

// common returns a pair's sub-formula in the variables of one of the two.
func (e *Extraction) common(p *pair, f *Formula) (literals []patterns.Literal) {
	for i := 0; i < len(p.a.Literals) && p.At != nil; i++ {
		l := p.a.Literals[i]
		if holds, _ := e.search.Judge(&l, &p.b.object, p.At); holds && f == p.a {
			literals = append(literals, l)
		} else if holds {
			literals = append(literals, e.mapped(l, func(v patterns.Arg) patterns.Arg { return e.variableOf(p.b, p.At[v]) }))
		}
	}
	return literals
}

// include makes a cell of some of a formula's literals, unless there is one already.
func (e *Extraction) include(f *Formula, literals []patterns.Literal) {
	var variables []patterns.Arg
	for _, l := range literals {
		variables = append(variables, l.Args...)
	}
	slices.Sort(variables)
	variables = slices.DeleteFunc(slices.Compact(variables), func(arg patterns.Arg) bool { return arg < 0 })
	for i, l := range literals {
		literals[i] = e.mapped(l, func(v patterns.Arg) patterns.Arg {
			index, _ := slices.BinarySearch(variables, v)
			return patterns.Arg(index)
		})
	}
	made := e.Formula(literals)
	cell, args := e.cells.Add(made)
	if cell == made {
		made.IsCell, e.fresh = true, append(e.fresh, made)
	}
	for i, v := range args {
		args[i] = variables[v]
	}
	f.Parents = append(f.Parents, Use{cell, args})
}

const (
	allPairsUpTo = 200    // formulas; above that, each is compared with its neighbours
	neighbours   = 8      // nearest by the counts of their literals,
	window       = 2000   // among so many on either side by size
	pairNodes    = 10_000 // the budget of one comparison, unless the block sets one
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
			goal := patterns.Goal{Above: p.above, Connected: true, Nodes: cmp.Or(e.network.Budget, p.a.budget())}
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
