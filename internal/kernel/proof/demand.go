package proof

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
)

// An evaluation leaves out the relations of which it needs only a part, and joins narrower
// versions of their clauses. A proof must show the clauses as written, and looks at other
// facts than the evaluation did. So the prover deduces each atom of such a relation when it
// first comes to it, from the top down, and keeps a table of each goal's answers.

// A goal is an atom with some known cells.
type goal struct {
	relation int
	known    uint64 // a bit for each column
	answers  facts.Tuples
	degrees  []float64
	waiting  []derivative

	keys facts.Tuples // of a relation that keeps the best values,
	best []int        // and the answer that each has; a bettered one has degree 0
}

// A derivative is a clause that has come so far towards a goal.
type derivative struct {
	goal   *goal
	clause int
	left   []*Literal // in the order of their deciding
	cells  []facts.Cell
	vague  []int // computed registers, which no goal is told, since it might compute more without end
	degree float64
	rank   float64 // of the min or max that it concludes, if that waits for better ones; or -Inf
	turn   int
}

// before puts the highest degree first, then the best value, and then the oldest, so that proofs are short.
func (d derivative) before(other derivative) bool {
	if d.degree != other.degree {
		return d.degree > other.degree
	}
	return d.rank < other.rank || d.rank == other.rank && d.turn < other.turn
}

// A solver finds all answers of a goal, and of the goals that it leads to.
type solver struct {
	*Prover
	goals   map[string]*goal
	opened  []*goal
	pending facts.Heap[derivative]
	turns   int
	// The best value comes first, as in Dijkstra's search, until one is bettered after all.
	// From there on that order could take exponential time.
	unranked bool
}

func goalKey(relation int, wanted []facts.Cell) string {
	key := binary.AppendUvarint(nil, uint64(relation))
	for _, cell := range wanted {
		key = binary.AppendUvarint(key, uint64(cell))
	}
	return string(key)
}

// deduce gives a relation all its facts that have the wanted cells, if the evaluation did not.
func (p *Prover) deduce(relation int, wanted []facts.Cell) {
	if !p.Program.Relations[relation].OnDemand {
		return
	}
	if p.solved == nil || p.solvedFor != p.DB.Records {
		p.solved, p.shapes, p.solvedFor = map[string]bool{}, map[int][]uint64{}, p.DB.Records
		for i := range p.Program.Relations {
			if p.Program.Relations[i].OnDemand {
				p.DB.Relations[i].Clear()
				p.Forget(&facts.Task{Derives: []int{i}})
			}
		}
	}
	if wanted = p.askable(relation, wanted); p.isSolved(relation, wanted) {
		return
	}
	s := &solver{Prover: p, goals: map[string]*goal{}, pending: facts.Heap[derivative]{Before: derivative.before}}
	s.open(relation, wanted)
	for steps := 1; s.pending.Len() > 0; steps++ {
		if s.turns > p.DB.Limit/recordCharge || steps%1024 == 0 && p.DB.Context != nil && p.DB.Context.Err() != nil {
			p.DB.Lack("it has too many facts to explain; raise the limit with --max-facts (MaxFacts in Go)", relation)
			break
		}
		d := s.pending.Pop()
		if s.advance(d); d.goal.isRestless() && p.DB.Drifted() {
			p.DB.Lack("rounding keeps bettering it round a cycle whose steps cancel", relation)
			s.push(d) // so that the goals count as unfinished
			break
		}
	}
	for _, g := range s.opened {
		for i, degree := range g.degrees {
			if degree > 0 {
				p.DB.Relations[g.relation].Add(degree, g.answers.Row(i)...)
			}
		}
	}
	for key, g := range s.goals {
		if s.pending.Len() > 0 && g != s.opened[0] {
			continue
		}
		if p.solved[key] = true; !slices.Contains(p.shapes[g.relation], g.known) {
			p.shapes[g.relation] = append(p.shapes[g.relation], g.known)
		}
	}
}

// askable leaves out a min or a max, which is found only by comparing all values.
func (p *Prover) askable(relation int, wanted []facts.Cell) []facts.Cell {
	if p.DB.Relations[relation].Keeps() == facts.KeepsAll {
		return wanted
	}
	return append(slices.Clone(wanted[:len(wanted)-1]), 0)
}

// isSolved reports whether the database has the answers of a goal, perhaps among those of a wider one.
func (p *Prover) isSolved(relation int, wanted []facts.Cell) bool {
	wider := make([]facts.Cell, len(wanted))
	return slices.ContainsFunc(p.shapes[relation], func(known uint64) bool {
		for column, cell := range wanted {
			wider[column] = cell * facts.Cell(known>>column&1)
		}
		return p.solved[goalKey(relation, wider)]
	})
}

func (s *solver) open(relation int, wanted []facts.Cell) *goal {
	key := goalKey(relation, wanted)
	if s.goals[key] != nil {
		return s.goals[key]
	}
	g := &goal{relation: relation, answers: facts.Tuples{Sparse: true}, keys: facts.Tuples{Sparse: true}}
	g.answers.Reset(len(wanted))
	g.keys.Reset(len(wanted) - 1)
	for column, cell := range wanted {
		g.known |= uint64(min(cell, 1)) << column
	}
	s.goals[key], s.opened = g, append(s.opened, g)
	for _, number := range s.Program.Relations[relation].Clauses {
		clause := &s.Program.Clauses[number]
		if cells := make([]facts.Cell, len(clause.Registers)); clause.Head.unify(wanted, cells) {
			s.push(derivative{goal: g, clause: number, left: ordered(clause.Body, cells, s.Program), cells: cells, degree: 1})
		}
	}
	return g
}

func (s *solver) push(d derivative) {
	s.turns++
	d.turn, d.rank = s.turns, math.Inf(-1)
	if rows := &s.DB.Relations[d.goal.relation]; len(d.left) == 0 && rows.Keeps() != facts.KeepsAll && !s.unranked {
		row := s.Program.Clauses[d.clause].Head.wanted(d.cells)
		if value := s.DB.Value(row[len(row)-1]); value.IsNumber {
			d.rank = value.Number * float64(rows.Keeps())
		}
	}
	s.pending.Push(d)
}

// unrank lets the pending derivatives go by their age alone.
func (s *solver) unrank() {
	ranked := s.pending
	s.pending, s.unranked = facts.Heap[derivative]{Before: derivative.before}, true
	for ranked.Len() > 0 {
		d := ranked.Pop()
		d.rank = math.Inf(-1)
		s.pending.Push(d)
	}
}

// pass takes a derivative past its next literal, if that holds with a fact or a condition of some degree.
func (s *solver) pass(d derivative, degree float64, cells []facts.Cell) {
	l := d.left[0]
	switch {
	case !l.accepts(degree):
		return
	case l.Crisp:
		degree = 1
	case l.Negated:
		degree = 1 - degree
	}
	d.left, d.cells, d.degree = d.left[1:], cells, min(d.degree, degree)
	s.push(d)
}

func (s *solver) advance(d derivative) {
	if len(d.left) == 0 {
		s.conclude(d)
		return
	}
	l := d.left[0]
	if l.enumerates(d.cells) {
		d.vague = append(slices.Clip(d.vague), l.Atom.Args[0].Register)
		s.someNumber(l, d.cells, func(bound []facts.Cell) bool {
			s.pass(d, 1, bound)
			return s.turns > s.DB.Limit/recordCharge
		})
		return
	} else if l.Trials != nil {
		cells := slices.Clone(d.cells)
		if trial := l.trialFor(cells); len(l.Atom.Args) == 1 && trial != &l.Trials[0] && len(trial.Needs) > 0 {
			d.vague = append(slices.Clip(d.vague), l.Atom.Args[0].Register)
		}
		s.pass(d, s.degreeOf(l, cells), cells)
		return
	}
	relation, wanted := l.Atom.Relation, l.Atom.wanted(d.cells)
	for column, arg := range l.Atom.Args {
		if slices.Contains(d.vague, arg.Register) {
			wanted[column] = 0
		}
	}
	if wanted = s.askable(relation, wanted); s.DB.Relations[relation].Keeps() != facts.KeepsAll && !l.Recurs {
		s.deduce(relation, wanted) // only its final values count here
	}
	switch {
	case !l.Negated && s.Program.Relations[relation].OnDemand && !s.isSolved(relation, wanted):
		g := s.open(relation, wanted)
		g.waiting = append(g.waiting, d)
		for i, degree := range g.degrees {
			s.offer(d, g.answers.Row(i), degree)
		}
	case l.Negated:
		_, degree := s.best(&l.Atom, d.cells)
		s.pass(d, degree, d.cells)
	case l.Atom.isBound(d.cells):
		_, degree := s.bestKnown(&l.Atom, d.cells)
		s.pass(d, degree, d.cells)
	default:
		s.someKnown(&l.Atom, d.cells, func(_ []facts.Cell, degree float64, bound []facts.Cell) bool {
			s.pass(d, degree, slices.Clone(bound))
			return false
		})
	}
}

func (s *solver) offer(d derivative, row []facts.Cell, degree float64) {
	if cells := slices.Clone(d.cells); d.left[0].Atom.unify(row, cells) {
		s.pass(d, degree, cells)
	}
}

func (s *solver) conclude(d derivative) {
	clause, g := &s.Program.Clauses[d.clause], d.goal
	if clause.Weight != nil {
		d.degree *= s.degreeOf(clause.Weight, slices.Clone(d.cells))
	}
	if d.degree == 0 {
		return
	}
	row := clause.Head.wanted(d.cells)
	if rows := &s.DB.Relations[g.relation]; rows.Keeps() != facts.KeepsAll && !g.replace(rows, row) {
		return
	}
	i, isNew := g.answers.Intern(row)
	if isNew {
		g.degrees = append(g.degrees, 0)
	}
	if len(g.best) > 0 && g.answers.Len() > len(g.best) && !s.unranked {
		s.unrank()
	}
	if d.degree <= g.degrees[i] {
		return
	}
	g.degrees[i] = d.degree
	if cells, isBest := s.Record(d.clause, d.degree, row...); isBest {
		copy(cells, d.cells)
	}
	for _, waiting := range g.waiting {
		s.offer(waiting, row, d.degree)
	}
}

// isRestless reports whether the best values have been replaced many times each.
func (g *goal) isRestless() bool { return len(g.best) > 0 && g.answers.Len() > 16*len(g.best) }

// replace makes the next answer that of a row's key, if the row is the best for it so far.
func (g *goal) replace(rows *facts.Relation, row []facts.Cell) bool {
	last := len(row) - 1
	switch key, isNew := g.keys.Intern(row[:last]); {
	case isNew:
		g.best = append(g.best, g.answers.Len())
	case rows.Betters(row[last], g.answers.Row(g.best[key])[last]):
		g.degrees[g.best[key]], g.best[key] = 0, g.answers.Len()
	default:
		return false
	}
	return true
}

// decide runs the first trial of a condition that fits some cells, with the facts that it reads in place.
func (p *Prover) decide(l *Literal, cells []facts.Cell) float64 {
	for i := range l.Goals {
		p.deduce(l.Goals[i].Relation, l.Goals[i].wanted(cells))
	}
	return p.try(l.trialFor(cells).Number, cells)
}

// degreeOf is decide, and 0 after an error.
func (p *Prover) degreeOf(l *Literal, cells []facts.Cell) (degree float64) {
	_ = p.DB.Try(func() { degree = p.decide(l, cells) })
	return degree
}
