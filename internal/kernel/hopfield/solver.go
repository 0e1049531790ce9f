package hopfield

import (
	"cmp"
	"slices"
)

// A solver decides clauses and sums by propagation and conflict-driven clause
// learning, under assumptions. A sum stays whole, and is spelled as a clause only
// where a conflict needs its reason. Work is counted in ticks, about a cache miss each.
type solver struct {
	truth   []int8 // of each literal: 1, -1, or 0 while it is open
	places  []placing
	phases  []bool // the truth that each atom is tried with
	target  []bool // unless nil, the phases of the first atoms, whatever they last were
	watches [][]watch
	counts  [][]tally // the sums that each literal is in
	sums    []sum
	arena   []Literal // long clauses, each after its header
	learned []reason
	agenda  agenda

	trail  []Literal
	levels []int32 // where each decision stands in the trail
	drawn  int     // the consequences of the trail are known up to here
	failed bool    // there is no solution, whatever is assumed
	core   []Literal

	ticks                int64
	halted               func() bool
	conflicts, nextPurge int64
	purges               int64
	restarts             int
	analysis
}

// A placing is how an atom came by its truth.
type placing struct {
	level, place int32
	reason       reason
}

// A reason is 0 for a decision, a long clause's place in the arena, or else
// negative: odd for the other literal of a pair, and even for a sum.
type reason int32

func byPair(other Literal) reason { return reason(-2*other - 1) }
func bySum(index int32) reason    { return reason(-2*index - 2) }

// A clause's header stands before its literals, at these distances.
const (
	lengthAt = 1
	glueAt   = 2 // 0 for a given clause, and -1 once it is dropped
	usedAt   = 3 // purges that it will yet outlive
	header   = 3
)

// A watch is a clause to look at when a literal fails, unless the blocker holds.
type watch struct {
	clause  reason // 0 for a pair, which is the blocker and no more
	blocker Literal
}

// A sum lets the sizes of its failed literals come to room, and no more.
type sum struct {
	terms   []Term // the greatest first
	room    int64
	slack   int64 // what is left of the room
	scanned int   // the terms before this are not open
}

type tally struct {
	sum  int32
	size int64
}

// An answer is how a call of solve ended.
type answer int

const (
	undecided answer = iota
	satisfied
	contradicted // by the assumptions in core
)

func newSolver(atoms int) *solver {
	const firstPurge = 2000
	s := &solver{nextPurge: firstPurge}
	s.agenda.bump = 1
	s.grow(atoms)
	return s
}

func (s *solver) grow(atoms int) {
	s.truth, s.watches, s.counts = append(s.truth, make([]int8, 2*atoms)...), append(s.watches, make([][]watch, 2*atoms)...), append(s.counts, make([][]tally, 2*atoms)...)
	s.places, s.phases, s.marks = append(s.places, make([]placing, atoms)...), append(s.phases, make([]bool, atoms)...), append(s.marks, make([]mark, atoms)...)
	s.agenda.grow(atoms)
}

// fresh returns a new atom's positive literal.
func (s *solver) fresh() Literal {
	s.grow(1)
	return Is(len(s.places)-1, true)
}

func (s *solver) assign(literal Literal, why reason) {
	s.truth[literal], s.truth[literal.Not()] = 1, -1
	s.places[literal.Atom()] = placing{int32(len(s.levels)), int32(len(s.trail)), why}
	s.trail = append(s.trail, literal)
}

func (s *solver) decide(literal Literal) {
	if s.levels = append(s.levels, int32(len(s.trail))); s.truth[literal] == 0 {
		s.assign(literal, 0)
	}
}

// settle takes back all decisions, and draws what holds without any.
func (s *solver) settle() {
	s.backtrack(0)
	s.failed = s.failed || s.propagate() != nil
}

// addClause takes literals of distinct atoms, and overwrites them.
func (s *solver) addClause(literals ...Literal) {
	s.settle()
	open := literals[:0]
	for _, literal := range literals {
		if s.truth[literal] > 0 {
			return
		} else if s.truth[literal] == 0 {
			open = append(open, literal)
		}
	}
	switch len(open) {
	case 0:
		s.failed = true
	case 1:
		s.assign(open[0], 0)
	default:
		s.attach(open, 0)
	}
}

// attach watches a clause, and returns it as the reason of its first literal.
func (s *solver) attach(literals []Literal, glue int) reason {
	why, clause := byPair(literals[1]), reason(0)
	if len(literals) > 2 {
		s.arena = append(s.arena, 1, Literal(glue), Literal(len(literals)))
		clause = reason(len(s.arena))
		s.arena, why = append(s.arena, literals...), clause
		if glue > 0 {
			s.learned = append(s.learned, clause)
		}
	}
	s.watches[literals[0]] = append(s.watches[literals[0]], watch{clause, literals[1]})
	s.watches[literals[1]] = append(s.watches[literals[1]], watch{clause, literals[0]})
	return why
}

func (s *solver) clause(at reason) []Literal { return s.arena[at : at+reason(s.arena[at-lengthAt])] }

// require asks that the sizes of the literals that hold come to a need.
func (s *solver) require(terms []Term, need int64) {
	room, literals := -need, s.lesson[:0]
	for _, t := range terms {
		if room += t.Size; t.Size >= need {
			literals = append(literals, t.Literal)
		}
	}
	if s.lesson = literals; len(literals) == len(terms) {
		s.addClause(literals...)
	} else {
		s.addSum(slices.Clone(terms), room)
	}
}

// addSum keeps the terms, and returns the sum's index.
func (s *solver) addSum(terms []Term, room int64) int32 {
	s.settle()
	index, slack := int32(len(s.sums)), room
	slices.SortStableFunc(terms, func(a, b Term) int { return cmp.Compare(b.Size, a.Size) })
	for _, t := range terms {
		if s.counts[t.Literal] = append(s.counts[t.Literal], tally{index, t.Size}); s.truth[t.Literal] < 0 {
			slack -= t.Size
		}
	}
	s.ticks += 4 * int64(len(terms))
	s.sums = append(s.sums, sum{terms: terms, room: room, slack: slack})
	s.narrow(index, room)
	return index
}

// narrow lowers a sum's room.
func (s *solver) narrow(index int32, room int64) {
	s.settle()
	m := &s.sums[index]
	m.room, m.slack = room, m.slack-(m.room-room)
	if s.failed = s.failed || m.slack < 0; !s.failed {
		s.enforce(index)
	}
}

// dropSums takes back the sums from an index on. What was learned from them stays.
func (s *solver) dropSums(from int) {
	s.settle()
	for _, m := range s.sums[from:] {
		for _, t := range m.terms {
			s.counts[t.Literal] = s.counts[t.Literal][:len(s.counts[t.Literal])-1]
		}
	}
	s.sums = s.sums[:from]
}

func (s *solver) enforce(index int32) {
	m := &s.sums[index]
	i := m.scanned
	for ; i < len(m.terms) && m.terms[i].Size > m.slack; i++ {
		if literal := m.terms[i].Literal; s.truth[literal] == 0 {
			s.assign(literal, bySum(index))
		}
	}
	s.ticks += int64(i-m.scanned) / 4
	m.scanned = i
}

// propagate returns the literals of a clause that fails, or nil.
func (s *solver) propagate() []Literal {
	for s.drawn < len(s.trail) {
		failed := s.trail[s.drawn].Not()
		s.drawn++
		broken := int32(-1)
		s.ticks += int64(2 + len(s.counts[failed]))
		for _, t := range s.counts[failed] {
			m := &s.sums[t.sum]
			if m.slack -= t.size; m.slack < 0 {
				broken = t.sum
			} else if broken < 0 {
				s.enforce(t.sum)
			}
		}
		if broken >= 0 {
			return s.spell(broken, -1)
		}
		if conflict := s.visit(failed); conflict != nil {
			return conflict
		}
	}
	return nil
}

// visit finds each clause that watches a failed literal another, or draws its last.
func (s *solver) visit(failed Literal) (conflict []Literal) {
	watches, truth, kept := s.watches[failed], s.truth, 0
	s.ticks += int64(len(watches)) / 4
	i := 0
next:
	for ; i < len(watches) && conflict == nil; i++ {
		w := watches[i]
		watches[kept] = w
		if kept++; truth[w.blocker] > 0 {
			continue
		}
		if w.clause == 0 {
			if truth[w.blocker] == 0 {
				s.assign(w.blocker, byPair(failed))
			} else {
				s.spelled = append(s.spelled[:0], failed, w.blocker)
				conflict = s.spelled
			}
			continue
		}
		literals := s.clause(w.clause)
		s.ticks += int64(1 + len(literals)/32)
		other := literals[0] ^ literals[1] ^ failed
		if watches[kept-1].blocker = other; truth[other] > 0 {
			continue
		}
		literals[0] = other
		for k := 2; k < len(literals); k++ {
			if literal := literals[k]; truth[literal] >= 0 {
				literals[1], literals[k] = literal, failed
				s.watches[literal] = append(s.watches[literal], watch{w.clause, other})
				kept--
				continue next
			}
		}
		if literals[1] = failed; truth[other] == 0 {
			s.assign(other, w.clause)
		} else {
			conflict = literals
		}
	}
	s.watches[failed] = watches[:kept+copy(watches[kept:], watches[i:])]
	return conflict
}

func (s *solver) backtrack(level int) {
	if level >= len(s.levels) {
		return
	}
	keep := int(s.levels[level])
	for i := len(s.trail) - 1; i >= keep; i-- {
		literal := s.trail[i]
		if i < s.drawn {
			for _, t := range s.counts[literal.Not()] {
				m := &s.sums[t.sum]
				m.slack, m.scanned = m.slack+t.size, 0
			}
		}
		s.truth[literal], s.truth[literal.Not()], s.phases[literal.Atom()] = 0, 0, literal.Positive()
		s.agenda.add(int32(literal.Atom()))
	}
	s.trail, s.levels, s.drawn = s.trail[:keep], s.levels[:level], min(s.drawn, keep)
}

// solve searches until its ticks come to a limit. A solution stands until the next change.
func (s *solver) solve(assumptions []Literal, limit int64) answer {
	const restartUnit, betweenChecks = 64, 1 << 15
	s.settle()
	s.core, s.assumed = s.core[:0], int32(len(assumptions))
	restart, check := s.conflicts+restartUnit*luby(s.restarts), s.ticks
	for !s.failed {
		if conflict := s.propagate(); conflict != nil {
			if s.failed = len(s.levels) == 0; !s.failed {
				s.learn(conflict)
			}
			continue
		}
		if s.ticks >= check {
			if s.ticks >= limit || s.halted() {
				return undecided
			}
			check = min(limit, s.ticks+betweenChecks)
		}
		switch level := len(s.levels); {
		case s.conflicts >= s.nextPurge:
			s.purge()
		case s.conflicts >= restart:
			s.restarts++
			restart = s.conflicts + restartUnit*luby(s.restarts)
			s.backtrack(len(assumptions))
		case level < len(assumptions) && s.truth[assumptions[level]] < 0:
			s.blame(assumptions[level])
			return contradicted
		case level < len(assumptions):
			s.ticks++
			s.decide(assumptions[level])
		case len(s.trail) == len(s.places):
			return satisfied
		default:
			s.decide(s.guess())
		}
	}
	return contradicted
}

func (s *solver) guess() Literal {
	for {
		s.ticks += 3
		switch atom := int(s.agenda.pop()); {
		case s.truth[2*atom] != 0:
		case atom < len(s.target):
			return Is(atom, s.target[atom])
		default:
			return Is(atom, s.phases[atom])
		}
	}
}

// luby counts from 0 along 1, 1, 2, 1, 1, 2, 4, 1 and so on.
func luby(i int) int64 {
	for {
		size := 1
		for size < i+1 {
			size = 2*size + 1
		}
		if size == i+1 {
			return int64(size+1) / 2
		}
		i -= size / 2
	}
}
