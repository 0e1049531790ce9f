package patterns

import (
	"context"
	"slices"
)

// Goal says which fragments a search is after.
type Goal struct {
	Above     int    // only those that match more literals
	Pins      []Node // by variable, the bindings that they must keep; may be nil
	Connected bool   // only connected ones, in which types do not count as literals
	Lenient   bool   // contradictory ones too
	Nodes     int64
}

// Fragment is a partial embedding.
type Fragment struct {
	Matched, Bound int    // literals and variables
	At             []Node // by variable, and 0 where that is free; nil if none was found
}

// Search finds best fragments, for one goroutine. It takes a literal, and tries
// it with each fact that fits and then with none. So every bound variable is in
// a matched literal, and no fragment is reached twice.
type Search struct {
	walker
	partition
	network *Network
	pattern *Pattern
	goal    Goal
	prover  walker // of never clauses
	reach   reach

	coloured bool     // the first bins tell types apart
	fixed    []uint64 // by relation
	free     []int32  // by literal, its variables that are not bound
	taken    []bool   // by node
	bound    []Arg    // in the order of binding
	matched  int

	best      Fragment
	widest    int        // above 0, the most variables that can be bound, and ties go to more
	ties      []Fragment // as good as the best
	roomy     int        // how many of those are wanted
	abandoned bool       // the first node is contradictory
}

// NewSearch returns a search for the network's objects, which a context can end.
func (n *Network) NewSearch(ctx context.Context) *Search {
	s := &Search{network: n, fixed: make([]uint64, len(n.Relations))}
	s.context, s.prover.At = ctx, make([]Node, n.registers)
	return s
}

// Best returns a fragment with the most matched literals, and whether the search
// came to its end within its nodes.
func (s *Search) Best(p *Pattern, o *Object, goal Goal) (best Fragment, proved bool) {
	s.start(p, o, goal)
	return s.run()
}

// All returns the best fragments, but no more than so many, and whether those are all.
func (s *Search) All(p *Pattern, o *Object, goal Goal, most int) (all []Fragment, proved bool) {
	s.start(p, o, goal)
	s.roomy = most + 1
	_, proved = s.run()
	return s.ties[:min(len(s.ties), most)], proved && len(s.ties) <= most
}

func (s *Search) run() (Fragment, bool) {
	if !s.abandoned {
		s.grow(true)
	}
	return s.best, !s.spent
}

func (s *Search) start(p *Pattern, o *Object, goal Goal) {
	o.Weave()
	s.pattern, s.object, s.goal, s.coloured = p, o, goal, p.typed && o.web.typed
	s.prover.object, s.prover.db, s.prover.frame = o, s.db, s.frame
	s.At, s.taken, s.free = zeroed(s.At, p.Variables), zeroed(s.taken, len(o.Cells)), append(s.free[:0], p.variables...)
	s.bound, s.matched, s.abandoned = s.bound[:0], 0, false
	s.best, s.widest, s.ties, s.roomy = Fragment{Matched: goal.Above}, 0, nil, 0
	s.grant(goal.Nodes)
	s.fillBins()
	for l, variables := range p.variables {
		s.abandoned = s.abandoned || variables == 0 && !s.settle(int32(l))
	}
	for v, node := range goal.Pins {
		s.abandoned = s.abandoned || node != 0 && !s.bind(Arg(v), node)
	}
}

// grow searches all fragments that extend the present one. Narrowed says that
// the last step gave something up.
func (s *Search) grow(narrowed bool) {
	s.record()
	before := s.checkpoint()
	for ; s.promising() && (!narrowed || s.cutOff()); narrowed = true {
		l := s.choose()
		if l < 0 {
			break
		}
		s.extend(l)
		if s.isStrict(l) && s.touched(l) {
			break
		}
		s.move(literalSide, l, lostBin)
	}
	s.restore(before)
}

func (s *Search) isStrict(l int32) bool {
	relation := s.pattern.Literals[l].Relation
	return relation >= 0 && s.network.Relations[relation].Strict
}

func (s *Search) touched(l int32) bool { return s.free[l] < s.pattern.variables[l] }

func (s *Search) promising() bool {
	if s.hope != s.best.Matched {
		return s.hope > s.best.Matched && !s.spent
	}
	return !s.spent && (s.wantsTies() || s.best.Bound < s.widest && s.best.Bound < s.reachableVariables())
}

func (s *Search) wantsTies() bool { return len(s.ties) > 0 && len(s.ties) < s.roomy }

func (s *Search) record() {
	better := s.matched > s.best.Matched
	if !better && (s.matched < s.best.Matched || !s.wantsTies() && (s.widest == 0 || len(s.bound) <= s.best.Bound)) {
		return
	}
	for l, free := range s.free {
		if free > 0 && s.touched(int32(l)) && s.isStrict(int32(l)) {
			return
		}
	}
	s.best = Fragment{s.matched, len(s.bound), slices.Clone(s.At)}
	if better {
		s.ties = s.ties[:0]
	}
	if s.roomy > 0 {
		s.ties = append(s.ties, s.best)
	}
}

// isOpen reports whether a literal can still bind a variable.
func (s *Search) isOpen(l int32) bool {
	return s.free[l] > 0 && s.bins[s.binOf[literalSide][l]].sizes[factSide] > 0 && s.pattern.Literals[l].Binds()
}

// choose returns the open literal with the fewest ways on, or −1. Those next to
// the fragment come first, and lone properties last.
func (s *Search) choose() int32 {
	const looseWays, apart, lone = 8, 1 << 28, 1 << 29
	best, least := int32(-1), int32(0)
	for l := int32(0); int(l) < len(s.free); l++ {
		if !s.isOpen(l) {
			continue
		}
		in := s.binOf[literalSide][l]
		ways := min(max(s.bins[in].sizes[literalSide], s.bins[in].sizes[factSide]), apart-1)
		switch {
		case s.touched(l) && in == looseBin:
			ways = looseWays
		case s.touched(l):
		case s.goal.Connected && len(s.bound) > 0:
			continue
		case s.free[l] == 1:
			ways += lone
		default:
			ways += apart
		}
		if best < 0 || ways < least {
			best, least = l, ways
		}
	}
	s.left -= int64(len(s.free) / itemsPerNode)
	return best
}

// itemsPerNode is how many literals or facts can be looked over for a node's cost.
const itemsPerNode = 32

// extend tries a literal with each fact that fits.
func (s *Search) extend(l int32) {
	literal, w, in := &s.pattern.Literals[l], &s.object.web, s.binOf[literalSide][l]
	try := func(fact int32) bool {
		if s.binOf[factSide][fact] != in && (in != looseBin || w.facts[fact].relation != literal.Relation) {
			return true
		}
		row := s.object.rowOf(fact)
		if s.bindRow(literal, row); s.network.Relations[literal.Relation].Symmetric && row[0] != row[1] && s.promising() {
			s.bindRow(literal, []Node{row[1], row[0]})
		}
		return s.promising()
	}
	from, to := w.firsts[literal.Relation], w.firsts[literal.Relation+1]
	var near []use
	for _, arg := range literal.Args {
		if node := s.node(arg); node != 0 && (near == nil || len(w.usesOf(node)) < len(near)) {
			near, to = w.usesOf(node), from
		}
	}
	s.left -= int64((len(near) + int(to-from)) / itemsPerNode)
	for _, u := range near {
		if !try(u.item) {
			return
		}
	}
	for from < to && try(from) {
		from++
	}
}

// bindRow binds a literal to a row if they fit, and grows the fragment from there.
func (s *Search) bindRow(l *Literal, row []Node) {
	for column, arg := range l.Args {
		node := row[column]
		if arg < 0 || s.At[arg] != 0 {
			if s.node(arg) != node {
				return
			}
		} else if s.taken[node] || s.coloured && s.pattern.colours[arg] != s.object.web.colours[node] {
			return
		}
	}
	before, depth, matched := s.checkpoint(), len(s.bound), s.matched
	fits := s.spend(1)
	for column, arg := range l.Args {
		if fits && arg >= 0 && s.At[arg] != row[column] {
			fits = s.At[arg] == 0 && !s.taken[row[column]] && s.bind(arg, row[column])
		}
	}
	if fits && s.hope >= s.best.Matched {
		s.grow(depth == 0 || s.hope < before.hope)
	}
	for _, v := range s.bound[depth:] {
		s.taken[s.At[v]], s.At[v] = false, 0
		for _, u := range s.pattern.uses[v] {
			s.free[u.item]++
		}
	}
	s.bound, s.matched = s.bound[:depth], matched
	s.restore(before)
}

// bind reports false where no wanted fragment has the binding.
func (s *Search) bind(v Arg, node Node) bool {
	s.At[v], s.taken[node], s.bound = node, !s.pattern.isNumber[v], append(s.bound, v)
	uses, fresh, w := s.pattern.uses[v], len(s.bins), &s.object.web
	for _, u := range uses {
		if s.free[u.item]--; s.binOf[literalSide][u.item] >= firstBin {
			s.split(literalSide, u, fresh)
		}
	}
	if !s.pattern.isNumber[v] {
		for _, u := range w.usesOf(node) {
			if u.columns &^= s.fixed[w.facts[u.item].relation]; s.binOf[factSide][u.item] != idleBin && u.columns != 0 {
				s.split(factSide, u, fresh)
			}
		}
		s.left -= int64(len(w.usesOf(node)) * 4 / itemsPerNode)
	}
	for _, u := range uses {
		if s.free[u.item] == 0 && !s.settle(u.item) || s.binOf[literalSide][u.item] == lostBin && s.isStrict(u.item) {
			return false
		}
	}
	return true
}

// settle decides a literal that is now fully bound, and reports whether to go on.
func (s *Search) settle(l int32) bool {
	literal, in := &s.pattern.Literals[l], s.binOf[literalSide][l]
	switch {
	case in >= firstBin && s.bins[in].sizes[factSide] > 0, in < firstBin && s.holds(literal):
		if in != gratisBin {
			s.matched++
		}
		return in != lostBin // or else the branch that took the literal has been here
	case in == looseBin:
		s.move(literalSide, l, lostBin)
	}
	return (!s.isStrict(l) || !s.touched(l)) && (s.goal.Lenient || s.refutation(literal) == Unrefuted)
}
