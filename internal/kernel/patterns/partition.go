package patterns

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
)

// A partition sorts a pattern's literals and an object's facts into bins, so that
// a literal can only match a fact of its own bin. No bin yields more matches than
// the smaller of its two sides, which is the bound of McSplit (McCreesh, Prosser
// and Trimble, 2017), here taken on literals. Binding a variable splits only the
// bins of the items that touch it.
type partition struct {
	bins  []bin
	binOf [2][]int32 // by side and item
	hope  int        // the sum of the smaller sides
	trail []move
	keys  facts.Tuples // of the first bins
}

// The sides of a bin.
const (
	literalSide = iota
	factSide
)

type bin struct {
	sizes   [2]int32
	parent  int32  // that it was split from,
	columns uint64 // and where its items have the node that was then bound
}

// The bins that every partition starts with.
const (
	idleBin   = iota // facts that no tight literal can match
	lostBin          // literals that are given up
	gratisBin        // literals that do not count
	looseBin         // literals that are not tight, each of which may yet match
	firstBin
)

type move struct{ side, item, from int32 }

// A checkpoint is a state that a partition can return to.
type checkpoint struct{ bins, trail, hope int }

func (p *partition) reset(literals, facts int) {
	const vast = math.MaxInt32 / 2
	none := bin{sizes: [2]int32{literalSide: 0, factSide: -vast}}
	p.bins = append(p.bins[:0], bin{sizes: [2]int32{literalSide: -vast}}, none, none, bin{sizes: [2]int32{factSide: vast}})
	p.binOf = [2][]int32{zeroed(p.binOf[literalSide], literals), zeroed(p.binOf[factSide], facts)}
	p.hope, p.trail = 0, p.trail[:0]
	p.keys.Reset(2)
}

// binFor returns the first bin of the items with some hash. Only literals open one.
func (p *partition) binFor(side int32, hash uint64) int32 {
	key := []facts.Cell{facts.Cell(hash), facts.Cell(hash >> 32)}
	if side == literalSide {
		if _, isNew := p.keys.Intern(key); isNew {
			p.bins = append(p.bins, bin{})
		}
	}
	if i := p.keys.Find(key); i >= 0 {
		return firstBin + int32(i)
	}
	return idleBin
}

func (p *partition) put(side, item, to int32) {
	sizes := &p.bins[to].sizes
	if sizes[side]++; sizes[side] <= sizes[1-side] {
		p.hope++
	}
	p.binOf[side][item] = to
}

func (p *partition) move(side, item, to int32) {
	from := p.binOf[side][item]
	sizes := &p.bins[from].sizes
	if sizes[side]--; sizes[side] < sizes[1-side] {
		p.hope--
	}
	p.trail = append(p.trail, move{side, item, from})
	p.put(side, item, to)
}

// split moves an item that touches the newest binding to one of the bins from fresh on.
func (p *partition) split(side int32, u use, fresh int) {
	from := p.binOf[side][u.item]
	for i := fresh; i < len(p.bins); i++ {
		if b := &p.bins[i]; b.parent == from && b.columns == u.columns {
			p.move(side, u.item, int32(i))
			return
		}
	}
	if side == factSide {
		p.move(side, u.item, idleBin)
		return
	}
	p.bins = append(p.bins, bin{parent: from, columns: u.columns})
	p.move(side, u.item, int32(len(p.bins)-1))
}

func (p *partition) checkpoint() checkpoint { return checkpoint{len(p.bins), len(p.trail), p.hope} }

func (p *partition) restore(to checkpoint) {
	for i := len(p.trail) - 1; i >= to.trail; i-- {
		m := p.trail[i]
		now := &p.binOf[m.side][m.item]
		p.bins[*now].sizes[m.side]--
		p.bins[m.from].sizes[m.side]++
		*now = m.from
	}
	p.bins, p.trail, p.hope = p.bins[:to.bins], p.trail[:to.trail], to.hope
}

// fillBins sorts literals and facts by their relations, their constants and their types.
func (s *Search) fillBins() {
	p, w := s.pattern, &s.object.web
	s.reset(len(p.Literals), len(w.facts))
	for _, g := range p.groups {
		s.fixed[g.relation] = g.fixed
	}
	for i := range p.Literals {
		l, to := &p.Literals[i], int32(looseBin)
		switch {
		case s.goal.Connected && l.Binds() && s.network.Relations[l.Relation].IsType():
			to = gratisBin
		case p.tight[i]:
			row := s.row[:len(l.Args)]
			for column, arg := range l.Args {
				if row[column] = s.node(arg); arg >= 0 && s.coloured {
					row[column] = Node(p.colours[arg])
				}
			}
			to = s.binFor(literalSide, s.signature(l.Relation, row))
		}
		s.put(literalSide, int32(i), to)
	}
	for _, g := range p.groups {
		for f := w.firsts[g.relation]; f < w.firsts[g.relation+1]; f++ {
			s.put(factSide, f, s.binFor(factSide, s.signature(g.relation, s.outline(f, g.fixed))))
		}
	}
}

// outline returns a fact's row with, outside the fixed columns, only the colours.
func (s *Search) outline(fact int32, fixed uint64) []Node {
	row := append(s.row[:0], s.object.rowOf(fact)...)
	for column, node := range row {
		switch {
		case fixed>>column&1 != 0:
		case s.coloured:
			row[column] = Node(s.object.web.colours[node])
		default:
			row[column] = 0
		}
	}
	return row
}

func (s *Search) signature(relation int32, outline []Node) uint64 {
	if s.network.Relations[relation].Symmetric && outline[0] > outline[1] {
		outline[0], outline[1] = outline[1], outline[0]
	}
	hash := mix(0, uint64(relation))
	for _, x := range outline {
		hash = mix(hash, uint64(x))
	}
	return hash
}
