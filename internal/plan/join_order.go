package plan

import (
	"maps"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/join"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// Order says what a join's plan can count on.
type Order struct {
	Bound   []*Register          // have their cells at the start
	Growing func(*Relation) bool // in the clause's own recursion; may be nil
	Fresh   *Literal             // reads only fresh rows, and comes first; may be nil
	Forks   int                  // how many times a path through the plan may fork
	Demand  bool                 // the order decides what is asked of derived relations
}

// Plan orders a clause's body into moves. If some register can never be bound,
// it returns that instead.
//
// The order is greedy, and needs no statistics: whatever only filters comes as
// early as it can, and then the atom that is tied most closely to what is bound.
// Where two atoms compete for that place, the plan forks, and each binding takes
// the one that has fewer rows for it.
// A partial formula comes last, so that it is no fault where the rest of the
// body would have ruled its numbers out.
func (c *Clause) Plan(order Order) ([]Move, *Register) {
	p := newPlanner(c.Body, order, c.Head.Registers(), c.Weight)
	if !slices.ContainsFunc(c.Body, func(l *Literal) bool { return l.Formula.MayFail() }) && c.Weight == nil {
		p.head = c.Head // no fault can hide among the solutions that are skipped
	}
	p.finish = func(p *planner) {
		if c.Weight != nil {
			p.add(Move{Op: Weigh, Value: p.prepare(c.Weight)})
		}
		derive, interned := Move{Op: Derive}, c.Head
		if last := len(c.Head.Args) - 1; c.Head.Relation != nil && c.Head.Relation.Keeps() != facts.KeepsAll { // most offers are never kept
			if r := c.Head.Args[last].Register; !p.inCell[r] {
				derive.Register, interned.Args = r, c.Head.Args[:last]
			}
		}
		p.cells(interned.Registers(), Intern)
		p.add(derive)
	}
	p.solve(c.Body)
	return p.moves, p.unbound
}

// Plan is Clause.Plan for an aggregate that stands alone.
func (a *Aggregate) Plan(order Order) ([]Move, *Register) {
	p := newPlanner(nil, order, nil, nil)
	p.gather(a)
	return p.moves, p.unbound
}

type planner struct {
	Order
	every   bool // each solution counts, and not just the best
	head    Atom // of which one solution is enough; it may have no Relation
	body    []*Literal
	left    []*Literal  // of those, the undecided
	loops   bool        // what comes next may be done many times
	wanted  []*Register // after the body
	uses    map[*Register]int
	inCell  map[*Register]bool
	inSlot  map[*Register]bool
	current *Literal
	finish  func(*planner) // adds the moves that follow the body
	moves   []Move
	unbound *Register
}

func newPlanner(body []*Literal, order Order, wanted []*Register, last *Formula) *planner {
	if last != nil {
		wanted = append(wanted, last.Needs()...)
	}
	p := &planner{
		Order: order, body: body, wanted: wanted, loops: len(order.Bound) > 0,
		uses: map[*Register]int{}, inCell: map[*Register]bool{}, inSlot: map[*Register]bool{},
	}
	used := slices.Clone(wanted)
	for _, l := range body {
		if used = append(used, l.Registers()...); l.Formula != nil {
			used = append(used, l.Needs()...)
		}
	}
	for _, r := range used {
		p.uses[r]++
	}
	for _, r := range order.Bound {
		p.inCell[r] = true
	}
	return p
}

func (p *planner) isBound(r *Register) bool { return r == nil || p.inCell[r] || p.inSlot[r] }

func (p *planner) isFree(r *Register) bool { return !p.isBound(r) }

func (p *planner) isGrowing(l *Literal) bool { return p.Growing != nil && p.Growing(l.Relation) }

func (p *planner) add(move Move) {
	move.Literal = p.current
	p.moves, p.loops = append(p.moves, move), p.loops || move.Op == Scan || move.Op == Enumerate
}

func (p *planner) solve(left []*Literal) {
	p.left = left
	for l := p.mostUrgent(p.left); l != nil; l = p.mostUrgent(p.left) {
		if rival := p.rival(l, p.left); rival != nil {
			p.fork(l, rival, p.left)
		}
		p.decide(l)
		p.left = without(p.left, l)
	}
	p.current = nil
	if p.blame(p.left); p.unbound == nil {
		p.finish(p)
	}
	if !p.every {
		skipRepeats(p.moves)
	}
}

func without(list []*Literal, l *Literal) []*Literal {
	i := slices.Index(list, l)
	return slices.Concat(list[:i], list[i+1:])
}

func (p *planner) mostUrgent(list []*Literal) (best *Literal) {
	highest := 0
	for _, l := range list {
		if urgency := p.urgency(l); urgency > highest {
			best, highest = l, urgency
		}
	}
	return best
}

// key lists the columns of an atom that are bound.
func (p *planner) key(l *Literal) (columns []int) {
	for column, arg := range l.Args {
		if p.isBound(arg.Register) {
			columns = append(columns, column)
		}
	}
	return columns
}

// rival returns another atom that could be scanned by a key in place of l, and
// that would lead to the same variables, or nil.
func (p *planner) rival(l *Literal, left []*Literal) *Literal {
	isKeyed := func(l *Literal) bool { return l.Kind == Present && l != p.Fresh && !p.probes(l) && p.key(l) != nil }
	if p.Forks == 0 || !isKeyed(l) {
		return nil
	}
	linked := []*Literal{l}
	for i := 0; i < len(linked); i++ {
		own := linked[i].Registers()
		shares := func(r *Register) bool { return p.isFree(r) && slices.Contains(own, r) }
		for _, other := range left {
			if other.Kind == Present && slices.ContainsFunc(other.Registers(), shares) && !slices.Contains(linked, other) {
				linked = append(linked, other)
			}
		}
	}
	return p.mostUrgent(slices.DeleteFunc(linked[1:], func(l *Literal) bool { return !isKeyed(l) }))
}

func (p *planner) fork(l, rival *Literal, left []*Literal) {
	p.Forks--
	p.cells(append(l.Registers(), rival.Registers()...), Lookup)
	other := *p
	other.inCell, other.inSlot, other.moves = maps.Clone(p.inCell), maps.Clone(p.inSlot), nil
	other.decide(rival)
	other.solve(without(left, rival))
	p.add(Move{Op: Fork, Moves: other.moves, Rivals: []Move{{Literal: l, Key: p.key(l)}, {Literal: rival, Key: p.key(rival)}}})
}

// skipRepeats keeps edge(X, _) from giving each X many times, where another loop
// would multiply that.
func skipRepeats(moves []Move) {
	var scans []*Move
	for i := range moves {
		if moves[i].Op == Scan {
			scans = append(scans, &moves[i])
		}
	}
	for _, m := range scans {
		if len(scans) > 1 && m.Rows == join.AllRows && len(m.Key)+len(m.Checks)+len(m.Limits) == 0 && len(m.Binds) < len(m.Literal.Args) {
			m.Rows = join.DistinctRows
		}
	}
}

// blame finds an unbound register, and prefers one that no equation would bind.
func (p *planner) blame(left []*Literal) {
	var needs []*Register
	for _, l := range left {
		needs = append(needs, l.Needs()...)
	}
	for _, r := range append(needs, p.wanted...) {
		awaits := func(l *Literal) bool { return l.Kind == Equation && l.Args[0].Register == r }
		if p.isFree(r) && !slices.ContainsFunc(left, awaits) {
			p.unbound = r
			return
		}
	}
	if i := slices.IndexFunc(needs, p.isFree); i >= 0 {
		p.unbound = needs[i]
	}
}

// urgency is 0 for a literal that cannot be decided yet.
func (p *planner) urgency(l *Literal) int {
	const partial, late, scan, aggregate, probe, fresh, filter = 1, 2, 3, 1000, 1001, 1002, 1003
	switch {
	case l == p.Fresh:
		return fresh
	case l.Kind == Same && (p.isBound(l.Args[0].Register) || p.isBound(l.Args[1].Register)):
		return filter
	case slices.ContainsFunc(l.Needs(), p.isFree):
		return 0
	case l.Formula != nil && l.Formula.Partial:
		return partial
	case l.Late:
		return late
	case l.Formula != nil && len(l.Formula.Aggregates) > 0:
		return aggregate
	case l.Relation == nil:
		return filter
	case p.probes(l):
		return probe
	}
	urgency := scan
	for _, arg := range l.Args {
		if arg.Register == nil {
			urgency += 2
		} else if p.isBound(arg.Register) {
			urgency += 8
		}
	}
	if !p.isGrowing(l) {
		urgency++
	}
	if _, reads := p.limits(l); reads != nil {
		urgency += 4
	}
	if p.Demand {
		urgency += p.cheapness(l)
	}
	return urgency
}

// cheapness guesses which end of a body leads to the fewest facts, where no facts are known.
// Given facts mostly lead from a thing in their first column to the few that it belongs to,
// as member(user, group) and parent(item, folder) do. The other way they fan out, and it is
// better to deduce from a known end.
func (p *planner) cheapness(l *Literal) int {
	const narrow, derived = 64, 2
	isKnown := func(arg Argument) bool { return arg.Register != nil && p.isBound(arg.Register) }
	switch given := len(l.Relation.Clauses) == 0; {
	case given && isKnown(l.Args[0]):
		return narrow
	case !given && slices.ContainsFunc(l.Args, isKnown):
		return derived
	}
	return 0
}

// probes reports whether an atom would bind nothing that matters.
func (p *planner) probes(l *Literal) bool {
	matters := func(r *Register) bool { return p.isFree(r) && (p.every || p.uses[r] > 1) }
	return l.Kind == Absent || l != p.Fresh && !slices.ContainsFunc(l.Registers(), matters)
}

func (p *planner) decide(l *Literal) {
	switch p.current = l; l.Kind {
	case Present, Absent:
		p.match(l)
	case Graded:
		p.add(Move{Op: Filter, Value: p.prepare(l.Formula)})
	case Equation:
		number, target := p.prepare(l.Formula), l.Args[0].Register
		move, isRange := Move{Op: Compute, Register: target, Value: number}, l.Formula.Span != nil
		switch {
		case p.isBound(target) && isRange:
			p.load(target)
			move.Op = InRange
		case p.isBound(target):
			p.load(target)
			move = Move{Op: Filter, Value: Apply(op.Equal, target.Slot, number)}
		case isRange:
			move.Op = Enumerate
		}
		p.add(move)
		p.inSlot[target] = true
	default:
		p.cells(l.Registers(), Intern)
		for i, arg := range l.Args {
			if p.isFree(arg.Register) {
				p.add(Move{Op: Copy, Register: arg.Register, From: l.Args[1-i]})
				p.inCell[arg.Register] = true
				return
			}
		}
		p.add(Move{Op: Compare})
	}
}

func (p *planner) match(l *Literal) {
	move := Move{Op: Scan}
	switch {
	case p.probes(l):
		move.Op = Probe
	case l == p.Fresh:
		move.Rows = join.FreshRows
	case p.isGrowing(l) && slices.Index(p.body, l) < slices.Index(p.body, p.Fresh):
		move.Rows = join.OldRows
	}
	// Once the head is bound, the loops that remain only look for a witness.
	if move.Op == Scan && p.head.Relation != nil && !slices.ContainsFunc(p.head.Registers(), func(r *Register) bool { return !p.inCell[r] }) {
		p.add(Move{Op: Lacks, Head: p.head})
	}
	p.cells(l.Registers(), Lookup)
	if limits, reads := p.limits(l); move.Op == Scan && move.Rows != join.FreshRows && p.loops {
		move.Limits = limits
		for _, r := range reads {
			p.load(r)
		}
	}
	var binds []*Register
	for column, arg := range l.Args {
		switch r := arg.Register; {
		case p.isBound(r) && l != p.Fresh:
			move.Key = append(move.Key, column)
		case p.isBound(r) || slices.Contains(binds, r):
			move.Checks = append(move.Checks, column)
		case p.uses[r] > 1:
			move.Binds, binds = append(move.Binds, column), append(binds, r)
		}
	}
	for _, r := range binds {
		p.inCell[r] = true
	}
	p.add(move)
}

// cells gives a cell to each register that so far has only a number.
func (p *planner) cells(registers []*Register, op Op) {
	for _, r := range registers {
		if p.inSlot[r] && !p.inCell[r] {
			p.add(Move{Op: op, Register: r})
			p.inCell[r] = op == Intern || !r.IsNumber
		}
	}
}

func (p *planner) load(r *Register) {
	if !p.inSlot[r] {
		p.add(Move{Op: Load, Register: r})
		p.inSlot[r] = true
	}
}

// prepare fills the slots that a formula reads, and returns its expression.
func (p *planner) prepare(f *Formula) Expr {
	for _, r := range f.Reads {
		p.load(r)
	}
	for _, aggregate := range f.Aggregates {
		p.gather(aggregate)
	}
	for _, step := range f.Operations {
		p.add(Move{Op: Work, Operation: step})
	}
	for _, guard := range f.Guards {
		p.add(Move{Op: Require, Value: guard.Fails, Cause: guard.Cause})
	}
	return f.Value
}

func (p *planner) gather(a *Aggregate) {
	p.cells(a.Shared, Intern)
	wanted := a.Distinct.Registers()
	for _, rows := range a.Rows {
		wanted = append(wanted, Atom{Args: rows.Args[:rows.Arity]}.Registers()...)
	}
	inner := newPlanner(a.Body, Order{Bound: a.Shared, Forks: p.Forks}, wanted, a.Value)
	inner.every = a.Kind == Sum
	inner.finish = func(inner *planner) {
		collect := Move{Op: Collect, Aggregate: a}
		if a.Value != nil {
			collect.Value = inner.prepare(a.Value)
		}
		inner.cells(a.Distinct.Registers(), Intern)
		for _, rows := range a.Rows {
			inner.moves = append(inner.moves, Move{Op: Repeat, Literal: rows.Literal, Key: inner.key(rows.Literal), Merging: rows.Merging})
		}
		inner.add(collect)
	}
	if inner.solve(a.Body); inner.unbound != nil {
		p.unbound = inner.unbound
	}
	p.add(Move{Op: Gather, Aggregate: a, Moves: inner.moves})
}
