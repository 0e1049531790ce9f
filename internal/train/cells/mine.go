package cells

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/fzr-lang/fzr/internal/train/internal/parallel"
)

// The bounds of the search, for each size of formula.
const (
	largest       = 8    // steps
	largestLoose  = 4    // of one in which a variable may have any type, as a rule
	beam          = 300  // formulas that grow further
	offered       = 1500 // formulas that the regression may choose from, beside those
	tuplesPerFact = 12   // the embeddings of the beam, which has room for at least
	leastTuples   = 2_000_000
)

// thinning is the most that a feature may keep of the objects of the one with the next lower count.
const thinning = 0.7

// A miner searches the formulas by size, and grows only the most promising of each.
type miner struct {
	*corpus
	Options
	shares   []float64 // of each class among the examples
	isHidden []bool    // by object
	visible  int
	fewest   int     // objects that a feature must hold in, and fail in
	best     float64 // the greatest merit so far
	seen     map[uint64]bool
	features []feature
	columns  map[uint64]bool // the hashes of the features' objects
}

// A feature holds in the objects where a formula has at least so many embeddings.
type feature struct {
	*formula
	least   int
	objects []int32
}

// mineFeatures searches the formulas of up to so many steps, without a look at the labels of the hidden examples.
func mineFeatures(ctx context.Context, e *Examples, options Options, steps int, hidden []int) []feature {
	m := newMiner(e, options)
	m.isHidden, m.visible = make([]bool, len(e.Labels)), len(e.Labels)-len(hidden)
	for _, i := range hidden {
		m.isHidden[i] = true
	}
	if m.mine(ctx, steps, steps); m.typed && ctx.Err() == nil {
		m.corpus, m.Progress = newCorpus(e, false), nil
		m.mine(ctx, min(steps, largestLoose), steps)
	}
	return m.features
}

func newMiner(e *Examples, options Options) *miner {
	const oneIn = 400
	m := &miner{corpus: newCorpus(e, true), Options: options, shares: make([]float64, e.Classes), seen: map[uint64]bool{}, columns: map[uint64]bool{}}
	for _, class := range e.Labels {
		m.shares[class] += 1 / float64(len(e.Labels))
	}
	m.fewest = max(min(2, len(e.Labels)/e.Classes), min(len(e.Labels)/oneIn, int(slices.Min(m.shares)*float64(len(e.Labels))/4)))
	return m
}

// mine goes on past the usual number of steps for as long as each finds the best formula so far.
func (m *miner) mine(ctx context.Context, usual, steps int) {
	clear(m.seen)
	growing := m.seeds()
	for _, f := range growing {
		if f.literals != nil {
			m.offer(f)
		}
	}
	for size := 1; size <= steps && len(growing) > 0 && ctx.Err() == nil; size++ {
		children := make([][]*formula, len(growing))
		parallel.Each(len(growing), m.Jobs, func(_, i int) {
			if ctx.Err() == nil && m.isAffordable(growing[i]) {
				children[i] = m.children(growing[i])
			}
		})
		next := m.choose(slices.Concat(children...))
		if len(next) > 0 && next[0].merit > m.best {
			m.best = next[0].merit
		} else if size >= usual {
			steps = size
		}
		parallel.Each(len(next), m.Jobs, func(_, i int) {
			if size < steps && ctx.Err() == nil {
				m.embed(next[i])
			}
		})
		for _, f := range growing {
			f.tuples = nil
		}
		if growing = next; m.Progress != nil {
			m.Progress(size, steps)
		}
	}
}

// room is less in a search that hides examples, since there are several, and they only set a price.
func (m *miner) room() int {
	if m.visible < len(m.Labels) {
		return leastTuples / folds
	}
	return max(leastTuples, tuplesPerFact*m.facts)
}

// isAffordable keeps a formula from growing where its embeddings lie at hubs.
func (m *miner) isAffordable(f *formula) bool {
	const armsPerTuple = 8
	arms := 0
	for tuple := range slices.Chunk(f.tuples, 1+len(f.variables)) {
		for v, element := range tuple[1:] {
			if !f.variables[v].isNumber {
				arms += len(m.objects[tuple[0]].arms[element])
			}
		}
	}
	return arms/armsPerTuple <= m.room()
}

// seeds returns a formula of one variable for each colour.
func (m *miner) seeds() (seeds []*formula) {
	byColour := map[int32]*formula{}
	for i, o := range m.objects {
		for element, colour := range o.colours {
			if byColour[colour] == nil {
				byColour[colour] = &formula{}
				byColour[colour].addElement(colour)
			}
			f := byColour[colour]
			f.count(int32(i), 1)
			f.tuples = append(f.tuples, int32(i), int32(element))
		}
	}
	for _, colour := range slices.Sorted(maps.Keys(byColour)) {
		seeds = append(seeds, byColour[colour])
	}
	return seeds
}

// eachEmbedding also gives the variable of each element of the object, plus 1.
func (m *miner) eachEmbedding(f *formula, visit func(tuple []int32, o *object, places []int32)) {
	var places []int32
	for tuple := range slices.Chunk(f.tuples, 1+len(f.variables)) {
		o := &m.objects[tuple[0]]
		if len(places) < len(o.colours) {
			places = make([]int32, 2*len(o.colours))
		}
		for v, element := range tuple[1:] {
			if !f.variables[v].isNumber {
				places[element] = int32(v + 1)
			}
		}
		visit(tuple, o, places)
		for v, element := range tuple[1:] {
			if !f.variables[v].isNumber {
				places[element] = 0
			}
		}
	}
}

// key tells the atoms that a variable's arms would add. A fact is taken from
// the first of its variables, and has the key 0 for the others.
func (a *arm) key(v int, places []int32) uint64 {
	key := a.shape + uint64(v)
	for _, other := range a.others {
		place := places[other]
		if place > 0 && int(place) <= v {
			return 0
		}
		key = (key + uint64(place)<<32) * 0x9E3779B97F4A7C15
	}
	return key
}

// children returns the formulas that are one step larger, with their hits and merits.
func (m *miner) children(f *formula) (children []*formula) {
	type entry struct {
		key   uint64
		child *formula
	}
	var recent [256]entry // spares the map most look-ups
	byKey := map[uint64]*formula{}
	m.eachEmbedding(f, func(tuple []int32, o *object, places []int32) {
		for v, element := range tuple[1:] {
			for i := 0; !f.variables[v].isNumber && i < len(o.arms[element]); i++ {
				a := &o.arms[element][i]
				key := a.key(v, places)
				if key == 0 {
					continue
				}
				e := &recent[key*0xBF58476D1CE4E5B9>>56]
				if e.key != key {
					child, known := byKey[key]
					if !known {
						child = m.withAtom(f, step{on: v, key: key}, o, a.fact, places)
						byKey[key], children = child, append(children, child)
					}
					*e = entry{key, child}
				}
				if e.child != nil {
					e.child.count(tuple[0], 1)
				}
			}
		}
	})
	children = m.rate(children)
	for v := range f.variables {
		children = append(children, m.narrowed(f, v)...)
	}
	return children
}

// narrowed returns the formulas with the best lower bound on a number, and with the best upper one.
func (m *miner) narrowed(f *formula, v int) (best []*formula) {
	bounds := f.variables[v]
	var above, below []*formula
	for bin := bounds.low; bin < bounds.high; bin++ {
		above = append(above, f.child(step{on: v, low: bin + 1, high: bounds.high}))
		below = append(below, f.child(step{on: v, low: bounds.low, high: bin}))
	}
	if above == nil {
		return nil
	}
	inBin, width := make([]int32, len(above)+1), 1+len(f.variables)
	for i := 0; i < len(f.tuples); {
		object, all, lower := f.tuples[i], int32(0), int32(0)
		for clear(inBin); i < len(f.tuples) && f.tuples[i] == object; i, all = i+width, all+1 {
			inBin[f.tuples[i+1+v]-bounds.low]++
		}
		for cut := range above {
			lower += inBin[cut]
			above[cut].count(object, all-lower)
			below[cut].count(object, lower)
		}
	}
	for _, side := range [][]*formula{above, below} {
		side = m.rate(slices.DeleteFunc(side, func(child *formula) bool { return child.total == f.total }))
		if len(side) == 0 {
			continue
		}
		// Small formulas also get coarse bounds, which may only matter together with others.
		first := slices.MaxFunc(side, func(a, b *formula) int { return cmp.Compare(a.merit, b.merit) })
		for i, child := range side {
			if child == first || f.size <= 1 && (i+1)%(len(side)/6+1) == 0 {
				child.variables[v].low, child.variables[v].high = child.step.low, child.step.high
				best = append(best, child)
			}
		}
	}
	return best
}

// embed finds a formula's embeddings from its parent's.
func (m *miner) embed(f *formula) {
	s := f.step
	f.tuples = make([]int32, 0, f.total*(1+len(f.variables)))
	m.eachEmbedding(f.parent, func(tuple []int32, o *object, places []int32) {
		at := tuple[1+s.on]
		if f.variables[s.on].isNumber {
			if s.low <= at && at <= s.high {
				f.tuples = append(f.tuples, tuple...)
			}
			return
		}
		for i := range o.arms[at] {
			a := &o.arms[at][i]
			if a.key(s.on, places) != s.key {
				continue
			}
			f.tuples = append(f.tuples, tuple...)
			for column, arg := range a.fact.Args {
				if arg < 0 {
					f.tuples = append(f.tuples, m.binOf(a.fact, column))
				} else if places[arg] == 0 && slices.Index(a.fact.Args, arg) == column {
					f.tuples = append(f.tuples, arg)
				}
			}
		}
	})
}

// rate drops the formulas that are too rare or too costly to match, and gives the others their merit:
// the chi-square of the classes at the best count of embeddings.
func (m *miner) rate(formulas []*formula) []*formula {
	const counted = 64 // larger counts are taken as this
	classes := len(m.shares)
	tally, seen := make([]float64, (counted+1)*classes), make([]float64, classes)
	return slices.DeleteFunc(formulas, func(f *formula) bool {
		if f == nil || len(f.hits) < m.fewest {
			return true
		}
		most := int32(0)
		for _, h := range f.hits {
			most = max(most, h.count)
		}
		if m.Nodes > 0 && int64(most) > m.Nodes {
			return true
		}
		stride, objects := most/counted+1, 0.0
		for _, h := range f.hits {
			if !m.isHidden[h.object] {
				tally[int(h.count/stride)*classes+m.Labels[h.object]]++
			}
		}
		clear(seen)
		for count := int(most / stride); count >= 0; count-- {
			row, chi := tally[count*classes:][:classes], 0.0
			for class, n := range row {
				seen[class], objects = seen[class]+n, objects+n
			}
			clear(row)
			for class, share := range m.shares {
				excess := seen[class] - float64(objects*share)
				chi += excess * excess / share
			}
			if rest := 1 - objects/float64(m.visible); rest > 0 && objects > 0 {
				f.merit = max(f.merit, chi/(objects*rest))
			}
		}
		return false
	})
}

// choose offers the best formulas as features, and returns those that grow further. Half of them have
// the most merit. The others are the commonest, since a telling formula may have no telling part.
func (m *miner) choose(formulas []*formula) (growing []*formula) {
	formulas = slices.DeleteFunc(formulas, func(f *formula) bool {
		hash := m.hash(f)
		isOld := m.seen[hash]
		m.seen[hash] = true
		return isOld
	})
	slices.SortStableFunc(formulas, func(a, b *formula) int { return cmp.Compare(b.merit, a.merit) })
	common := slices.SortedStableFunc(slices.Values(formulas), func(a, b *formula) int { return len(b.hits) - len(a.hits) })
	room, taken := m.room(), map[*formula]bool{}
	for i := 0; i < len(formulas) && len(growing) < beam; i++ {
		for _, f := range []*formula{formulas[i], common[i]} {
			if !taken[f] && f.total <= room/2 {
				room, taken[f], growing = room-f.total, true, append(growing, f)
			}
		}
	}
	for i, f := range formulas {
		if i < offered || taken[f] {
			m.offer(f)
		}
	}
	return growing
}

// offer makes features of a formula, at counts that part the objects in ways that differ enough.
// One that holds where an earlier and smaller one does is left out.
func (m *miner) offer(f *formula) {
	hits := slices.SortedStableFunc(slices.Values(f.hits), func(a, b hit) int { return int(b.count - a.count) })
	objects, hashes := make([]int32, len(hits)), make([]uint64, len(hits)+1)
	for i, h := range hits {
		objects[i], hashes[i+1] = h.object, hashes[i]+mix(mix(0, uint64(h.object)), 0)
	}
	all, last := len(m.Labels), 2*len(m.Labels)
	for n := len(hits); n >= m.fewest; n-- {
		least := 1
		if n < len(hits) {
			if least = int(hits[n-1].count); least == int(hits[n].count) {
				continue
			}
		}
		if all-n < m.fewest || f.size > 1 && float64(n) > thinning*float64(last) {
			continue
		}
		if last = n; !m.columns[hashes[n]] {
			m.columns[hashes[n]], m.features = true, append(m.features, feature{f, least, objects[:n]})
		}
	}
	f.hits = nil
}
