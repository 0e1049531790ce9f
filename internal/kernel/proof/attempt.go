package proof

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
)

// A search may take so many steps, and so many more for each fact that it can read. It
// goes in a reader's order, in which a body that the join dismissed at once may take ages.
const leastPatience, patiencePerFact = 200_000, 10

// A search looks for ways through a body.
type search struct {
	*Prover
	order  []*Literal
	enough func(solution []facts.Cell) bool // nil if the first will do

	furthest   int          // the most literals that it has passed,
	candidates int          // how often,
	then       []facts.Cell // and with which cells at first

	patience int  // steps that it may yet take
	gaveUp   bool // for want of those, or since the context is done
}

// attempt searches a body from some cells.
func (p *Prover) attempt(body []Literal, cells []facts.Cell, enough func(solution []facts.Cell) bool) *search {
	s := &search{Prover: p, order: ordered(body, cells, nil), enough: enough, then: cells, patience: leastPatience}
	for _, l := range s.order {
		if l.Trials == nil {
			s.patience += patiencePerFact * p.DB.Relations[l.Atom.Relation].Extent()
		}
	}
	// An error only ends the search where it stands.
	if err := p.DB.Try(func() { s.from(0, cells) }); err != nil && p.DB.Context != nil && p.DB.Context.Err() != nil {
		s.gaveUp = true
	}
	return s
}

// stop returns the literal that the search could not pass, or nil.
func (s *search) stop() *Literal {
	if s.furthest == len(s.order) {
		return nil
	}
	return s.order[s.furthest]
}

// from goes on after so many literals, and reports whether the search is over.
func (s *search) from(passed int, cells []facts.Cell) bool {
	if s.patience--; s.patience < 0 && passed <= s.furthest { // so the furthest candidate has been tried
		s.gaveUp = true
		return true
	}
	if passed > s.furthest {
		s.furthest, s.candidates, s.then = passed, 1, slices.Clone(cells)
	} else if passed == s.furthest {
		s.candidates++
	}
	if passed == len(s.order) {
		return s.enough == nil || s.enough(cells)
	}
	switch l := s.order[passed]; {
	case !s.DB.Complete(l.Needs...):
		return false
	case l.enumerates(cells):
		return s.someNumber(l, cells, func(bound []facts.Cell) bool { return s.from(passed+1, bound) })
	case l.Trials != nil:
		cells = slices.Clone(cells)
		return s.decide(l, cells) > 0 && s.from(passed+1, cells)
	case l.Atom.isBound(cells):
		_, degree := s.best(&l.Atom, cells)
		return l.accepts(degree) && s.from(passed+1, cells)
	default:
		s.deduce(l.Atom.Relation, l.Atom.wanted(cells))
		return s.someKnown(&l.Atom, cells, func(_ []facts.Cell, degree float64, bound []facts.Cell) bool {
			return l.accepts(degree) && s.from(passed+1, bound)
		})
	}
}

// accepts reports whether a literal holds at all, given the degree of its atom.
func (l *Literal) accepts(degree float64) bool {
	switch {
	case l.Crisp:
		return facts.Holds(degree) != l.Negated
	case l.Negated:
		return degree < 1
	}
	return degree > 0
}

// best returns the first of an atom's facts of the highest degree, or nil.
func (p *Prover) best(atom *Atom, cells []facts.Cell) (row []facts.Cell, degree float64) {
	p.deduce(atom.Relation, atom.wanted(cells))
	return p.bestKnown(atom, cells)
}

// bestKnown is best among the facts that are deduced so far.
func (p *Prover) bestKnown(atom *Atom, cells []facts.Cell) (row []facts.Cell, degree float64) {
	rows := &p.DB.Relations[atom.Relation]
	if wanted := atom.wanted(cells); !slices.Contains(wanted, 0) {
		if degree = rows.DegreeOf(wanted...); degree > 0 {
			row = wanted
		}
		return row, degree
	}
	p.someKnown(atom, cells, func(other []facts.Cell, its float64, _ []facts.Cell) bool {
		if its > degree {
			row, degree = slices.Clone(other), its
		}
		return degree == 1
	})
	return row, degree
}

// someKnown reports whether any row so far that fits an atom will do, with the cells that it binds.
func (p *Prover) someKnown(atom *Atom, cells []facts.Cell, willDo func(row []facts.Cell, degree float64, bound []facts.Cell) bool) bool {
	var key []facts.Cell
	var columns uint64
	row := atom.wanted(cells)
	for column, cell := range row {
		if cell != 0 {
			key, columns = append(key, cell), columns|1<<column
		}
	}
	rows, bound := &p.DB.Relations[atom.Relation], make([]facts.Cell, len(cells))
	for group := rows.Index(columns).Group(key...); len(group) > 0; group = group[1+rows.Arity()-len(key):] {
		for column, place := 0, 1; column < len(row); column++ {
			if columns>>column&1 == 0 {
				row[column], place = group[place], place+1
			}
		}
		if copy(bound, cells); atom.unify(row, bound) && willDo(row, rows.Degree(int(group[0])), bound) {
			return true
		}
	}
	return false
}

// enumerates reports whether a literal is a range that is to give its register the numbers.
func (l *Literal) enumerates(cells []facts.Cell) bool {
	return l.Ranges && l.trialFor(cells) != &l.Trials[0]
}

// someNumber reports whether any number of such a range will do.
func (p *Prover) someNumber(l *Literal, cells []facts.Cell, willDo func(bound []facts.Cell) bool) bool {
	for i := range l.Goals {
		p.deduce(l.Goals[i].Relation, l.Goals[i].wanted(cells))
	}
	for n := int64(1); ; n++ {
		bound, degree := slices.Clone(cells), 0.0
		p.DB.Nth = n
		_ = p.DB.Try(func() { degree = p.try(l.trialFor(cells).Number, bound) }) // an error ends the range
		if p.DB.Nth = 0; degree == 0 || willDo(bound) {
			return degree > 0
		}
	}
}

func (a *Atom) isBound(cells []facts.Cell) bool {
	return !slices.ContainsFunc(a.Args, func(arg Arg) bool { return arg.Register > 0 && cells[arg.Register-1] == 0 })
}

// trialFor returns the first trial that can run on some cells, or nil.
func (l *Literal) trialFor(cells []facts.Cell) *Trial {
	for i := range l.Trials {
		if !slices.ContainsFunc(l.Trials[i].Needs, func(register int) bool { return cells[register] == 0 }) {
			return &l.Trials[i]
		}
	}
	return nil
}

// ordered puts first what can be checked at once, and then the atom that is tied
// most closely to what is known, since that is the failure that a reader can use.
// With a program, it goes by what is cheapest to deduce.
func ordered(body []Literal, cells []facts.Cell, program *Program) (order []*Literal) {
	known := slices.Clone(cells) // any cell but 0 stands for a value
	for range body {
		var next *Literal
		highest := 0
		for i := range body {
			if urgency := body[i].urgency(known, program); urgency > highest && !slices.Contains(order, &body[i]) {
				next, highest = &body[i], urgency
			}
		}
		for _, arg := range next.Atom.Args {
			if arg.Register > 0 {
				known[arg.Register-1] = 1
			}
		}
		order = append(order, next)
	}
	return order
}

// urgency is 0 for a literal that cannot be decided yet.
func (l *Literal) urgency(known []facts.Cell, program *Program) int {
	const narrow = 64 // as in a plan's demands, a given fact leads from its first column to few others
	const partial, scan, fold, probe, filter = 1, 2, 1000, 1001, 1002
	switch isAtom := l.Trials == nil; {
	case isAtom && l.Atom.isBound(known) && program != nil && program.Relations[l.Atom.Relation].OnDemand:
		return fold - 1
	case isAtom && l.Atom.isBound(known):
		return probe
	case l.Negated, !isAtom && l.trialFor(known) == nil:
		return 0
	case l.Partial:
		return partial
	case l.Folds != nil:
		return fold
	case !isAtom:
		return filter
	}
	urgency := scan
	for _, arg := range l.Atom.Args {
		if arg.Constant != 0 {
			urgency++
		} else if arg.in(known) != 0 {
			urgency += 4
		}
	}
	switch first := l.Atom.Args[0]; {
	case program == nil:
	case program.Relations[l.Atom.Relation].OnDemand:
		urgency++
	case first.Register > 0 && first.in(known) != 0:
		urgency += narrow
	}
	return urgency
}
