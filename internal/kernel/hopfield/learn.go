package hopfield

import (
	"cmp"
	"slices"
)

// An analysis is the solver's scratch space for learning from a conflict.
type analysis struct {
	marks   []mark
	marked  []int32 // atoms
	lesson  []Literal
	spelled []Literal
	stamps  []int64 // of each level, the last conflict whose lesson it is in
	assumed int32   // levels
}

type mark uint8

const (
	unmarked mark = iota
	involved      // in the lesson, or implied by it
	needed        // not implied by the lesson
)

func (s *solver) mark(atom int, m mark) {
	s.marks[atom], s.marked = m, append(s.marked, int32(atom))
}

func (s *solver) unmark() {
	for _, atom := range s.marked {
		s.marks[atom] = unmarked
	}
	s.marked = s.marked[:0]
}

// spell lists failed literals of a sum that are enough to force another or, for -1, to break it.
func (s *solver) spell(index int32, forced Literal) []Literal {
	m, before := &s.sums[index], int32(len(s.trail))
	room := m.room
	if forced >= 0 {
		before = s.places[forced.Atom()].place
		for _, t := range s.counts[forced] {
			if t.sum == index {
				room -= t.size
			}
		}
	}
	literals, i := s.spelled[:0], 0
	for ; i < len(m.terms) && room >= 0; i++ {
		if t := m.terms[i]; s.truth[t.Literal] < 0 && s.places[t.Literal.Atom()].place < before {
			literals, room = append(literals, t.Literal), room-t.Size
		}
	}
	s.ticks += int64(1 + i/4)
	s.spelled = literals
	return literals
}

// causes lists the failed literals that forced one. It is valid until the next call.
func (s *solver) causes(literal Literal) []Literal {
	switch why := s.places[literal.Atom()].reason; {
	case why > 0:
		return s.clause(why)[1:]
	case why&1 != 0:
		s.spelled = append(s.spelled[:0], Literal(-why>>1))
		return s.spelled
	default:
		return s.spell(int32(-why>>1-1), literal)
	}
}

// learn resolves a conflict back to the first literal that it all depends on, and jumps back to reverse that.
func (s *solver) learn(conflict []Literal) {
	s.conflicts++
	level, open, at := int32(len(s.levels)), 0, len(s.trail)
	s.lesson = append(s.lesson[:0], 0)
	lesson := s.lesson
	for {
		s.ticks += int64(2 + len(conflict)/2)
		for _, literal := range conflict {
			atom := literal.Atom()
			if s.marks[atom] != unmarked || s.places[atom].level == 0 {
				continue
			}
			s.mark(atom, involved)
			if s.agenda.favour(int32(atom)); s.places[atom].level == level {
				open++
			} else {
				lesson = append(lesson, literal)
			}
		}
		at--
		for s.marks[s.trail[at].Atom()] == unmarked {
			at--
		}
		if open--; open == 0 {
			break
		}
		if why := s.places[s.trail[at].Atom()].reason; why > 0 {
			s.arena[why-usedAt] = 1
		}
		conflict = s.causes(s.trail[at])
	}
	lesson[0] = s.trail[at].Not()
	s.lesson = s.shorten(lesson)
	s.unmark()
	s.agenda.decay()
	s.heed(s.lesson)
}

// shorten drops the literals that the others imply.
func (s *solver) shorten(lesson []Literal) []Literal {
	for len(s.stamps) <= len(s.levels) {
		s.stamps = append(s.stamps, 0)
	}
	for _, literal := range lesson {
		s.stamps[s.places[literal.Atom()].level] = s.conflicts
	}
	kept := lesson[:1]
	for _, literal := range lesson[1:] {
		if !s.implied(literal, 0) {
			kept = append(kept, literal)
		}
	}
	return kept
}

// implied leaves long sums alone, since spelling them costs more than it saves.
func (s *solver) implied(failed Literal, depth int) bool {
	const deepest, longSum = 100, 64
	p := s.places[failed.Atom()]
	if p.reason == 0 || depth > deepest || s.stamps[p.level] != s.conflicts {
		return false
	}
	var own [longSum]Literal
	if p.reason < 0 && p.reason&1 == 0 && len(s.sums[-p.reason>>1-1].terms) > longSum {
		return false
	}
	causes := s.causes(failed.Not())
	if s.ticks += 2; p.reason < 0 {
		causes = own[:copy(own[:], causes)]
	}
	for _, cause := range causes {
		atom := cause.Atom()
		if s.marks[atom] == involved || s.places[atom].level == 0 {
			continue
		}
		if s.marks[atom] == needed || !s.implied(cause, depth+1) {
			s.mark(atom, needed)
			return false
		}
		s.mark(atom, involved)
	}
	return true
}

// heed keeps a lesson, whose glue is the number of decisions that it spans.
func (s *solver) heed(lesson []Literal) {
	if len(lesson) == 1 {
		s.backtrack(0)
		s.assign(lesson[0], 0)
		return
	}
	glue, back := 1, int32(0)
	for i := 1; i < len(lesson); i++ {
		level := s.places[lesson[i].Atom()].level
		if level > s.assumed && s.stamps[level] != 0 {
			glue, s.stamps[level] = glue+1, 0
		}
		if level > back {
			back, lesson[1], lesson[i] = level, lesson[i], lesson[1]
		}
	}
	s.backtrack(int(back))
	s.assign(lesson[0], s.attach(lesson, glue+len(lesson)/32))
}

// blame finds the core: the assumptions that make one of them fail, and that one.
func (s *solver) blame(assumption Literal) {
	s.core = append(s.core, assumption)
	s.mark(assumption.Atom(), involved)
	for i := len(s.trail) - 1; len(s.levels) > 0 && i >= int(s.levels[0]); i-- {
		switch literal := s.trail[i]; {
		case s.marks[literal.Atom()] == unmarked:
		case s.places[literal.Atom()].reason == 0:
			s.core = append(s.core, literal)
		default:
			for _, cause := range s.causes(literal) {
				s.mark(cause.Atom(), involved)
			}
		}
	}
	s.unmark()
}

// purge drops the worse half of the learned clauses, and closes the gaps.
func (s *solver) purge() {
	const lasting, interval, growth = 2, 2000, 300
	s.settle()
	s.purges++
	s.nextPurge = s.conflicts + interval + growth*s.purges
	worth := func(at reason) Literal { return s.arena[at-glueAt] - 4*s.arena[at-usedAt] }
	slices.SortFunc(s.learned, func(a, b reason) int {
		if worth(a) != worth(b) {
			return cmp.Compare(worth(a), worth(b))
		}
		return cmp.Compare(b, a)
	})
	for _, at := range s.learned[len(s.learned)/2:] {
		if s.arena[at-glueAt] > lasting {
			s.arena[at-glueAt] = -1
		}
	}
	for literal, watches := range s.watches {
		s.watches[literal] = slices.DeleteFunc(watches, func(w watch) bool { return w.clause != 0 })
	}
	old := s.arena
	s.arena, s.learned = old[:0], s.learned[:0]
	s.ticks += int64(len(old)+len(s.watches)) / 2
	for at := header; at < len(old); {
		literals, glue := old[at:at+int(old[at-lengthAt])], int(old[at-glueAt])
		at += len(literals) + header
		if glue >= 0 && !slices.ContainsFunc(literals, func(l Literal) bool { return s.truth[l] > 0 }) {
			s.lesson = append(s.lesson[:0], literals...)
			s.arena[s.attach(s.lesson, glue)-usedAt] = 0
		}
	}
}

// An agenda is a heap of atoms, with that of the most recent conflicts on top.
type agenda struct {
	heap     []int32
	places   []int32 // in the heap, or -1
	activity []float64
	bump     float64
}

func (a *agenda) grow(atoms int) {
	for ; atoms > 0; atoms-- {
		a.places, a.activity = append(a.places, -1), append(a.activity, 0)
		a.add(int32(len(a.places) - 1))
	}
}

func (a *agenda) add(atom int32) {
	if a.places[atom] < 0 {
		a.heap = append(a.heap, atom)
		a.lift(atom, int32(len(a.heap)-1))
	}
}

func (a *agenda) lift(atom, place int32) {
	for place > 0 && a.activity[a.heap[(place-1)/2]] < a.activity[atom] {
		parent := a.heap[(place-1)/2]
		a.heap[place], a.places[parent] = parent, place
		place = (place - 1) / 2
	}
	a.heap[place], a.places[atom] = atom, place
}

func (a *agenda) pop() int32 {
	size := int32(len(a.heap) - 1)
	top, last, place := a.heap[0], a.heap[size], int32(0)
	for child := int32(1); child < size; child = 2*place + 1 {
		if child+1 < size && a.activity[a.heap[child+1]] > a.activity[a.heap[child]] {
			child++
		}
		if a.activity[a.heap[child]] <= a.activity[last] {
			break
		}
		a.heap[place], a.places[a.heap[child]] = a.heap[child], place
		place = child
	}
	a.heap[place], a.places[last] = last, place
	a.heap, a.places[top] = a.heap[:size], -1
	return top
}

func (a *agenda) favour(atom int32) {
	if a.activity[atom] += a.bump; a.places[atom] >= 0 {
		a.lift(atom, a.places[atom])
	}
}

func (a *agenda) decay() {
	const memory, greatest = 0.95, 1e100
	if a.bump /= memory; a.bump > greatest {
		for atom := range a.activity {
			a.activity[atom] /= greatest
		}
		a.bump /= greatest
	}
}
