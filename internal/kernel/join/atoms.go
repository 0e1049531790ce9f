package join

import (
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Atom is the known arguments of a relation.
type Atom struct {
	Relation int
	Columns  uint64 // of the index that finds them
	Key      []Arg
}

// Rows is the part of a relation that a Scan reads.
type Rows uint8

// The parts. In a round, a clause joins the fresh rows of one literal with the
// old rows of those before it and all rows of those after, so no match is repeated.
const (
	AllRows Rows = iota
	FreshRows
	OldRows
	DistinctRows // of the columns that it Binds, each with its best degree
)

// Scan goes on for each row that has the key and passes the checks.
type Scan struct {
	Atom          Atom
	Rows          Rows
	EntrySize     int // in the index; 0 where it reads a span of rows
	Binds, Checks []Place
	Crisp         bool
	Limited       uint64    // columns, which have two Limits each
	Limits        []Formula // low, then high
	Sieve         int
}

// Place is an argument, and where it stands in a scanned row or entry.
type Place struct {
	Offset int
	Arg    Arg
}

// match goes on if a row fits. The degree includes the row's.
func (m *Scan) match(j *Joiner, row []facts.Cell, degree float64, next Next) {
	for _, bind := range m.Binds {
		j.Cells[bind.Arg.Register] = row[bind.Offset]
	}
	for _, check := range m.Checks {
		if j.cell(check.Arg) != row[check.Offset] {
			return
		}
	}
	if !m.Crisp {
		next(j, degree)
	} else if facts.Holds(degree) {
		next(j, 1)
	}
}

// Link implements Move.
func (m *Scan) Link(next Next) Next {
	relation, columns, key := m.Atom.Relation, m.Atom.Columns, m.Atom.Key
	if m.Rows == DistinctRows {
		return func(j *Joiner, degree float64) {
			keys := j.DB.Relations[relation].Index(columns)
			for i, end := keys.All(); i < end; i++ {
				m.match(j, keys.Row(i), keys.Weaken(degree, i), next)
			}
		}
	}
	if m.EntrySize == 0 {
		span := [...]func(*facts.Relation) (int, int){(*facts.Relation).All, (*facts.Relation).Fresh, (*facts.Relation).Old}[m.Rows]
		return func(j *Joiner, degree float64) {
			r := &j.DB.Relations[relation]
			for i, end := span(r); i < end; i++ {
				m.match(j, r.Row(i), r.Weaken(degree, i), next)
			}
		}
	}
	size, onlyOld := m.EntrySize, m.Rows == OldRows
	if size == 2 && len(m.Binds) == 1 && !m.Crisp && !onlyOld && m.Limited == 0 { // the commonest loop
		register := m.Binds[0].Arg.Register
		return func(j *Joiner, degree float64) {
			r := &j.DB.Relations[relation]
			for group := r.Index(columns).Group(j.fill(key)...); len(group) >= 2; group = group[2:] {
				j.Cells[register] = group[1]
				next(j, r.Weaken(degree, int(group[0])))
			}
		}
	}
	return func(j *Joiner, degree float64) {
		r := &j.DB.Relations[relation]
		var group []facts.Cell
		if m.Limited == 0 {
			group = r.Index(columns).Group(j.fill(key)...)
		} else {
			group = r.Index(columns).Within(m.Sieve, m.Limited, m.ends(j), j.fill(key)...)
		}
		for ; len(group) > 0; group = group[size:] {
			if onlyOld && r.IsFresh(int(group[0])) {
				return
			}
			m.match(j, group, r.Weaken(degree, int(group[0])), next)
		}
	}
}

// ends returns the values of the limits, until the next call.
func (m *Scan) ends(j *Joiner) []float64 {
	j.limits = j.limits[:0]
	for _, limit := range m.Limits {
		j.limits = append(j.limits, limit.Eval(j.Frame, 0))
	}
	return j.limits
}

// Fork goes on by Moves, in place of the rest, where the second atom has fewer rows than the first.
type Fork struct {
	First, Second Atom
	Moves         []Move
}

// Link implements Move.
func (m *Fork) Link(next Next) Next {
	other := Link(m.Moves, nil)
	return func(j *Joiner, degree float64) {
		if m.Second.size(j) < m.First.size(j) {
			other(j, degree)
		} else {
			next(j, degree)
		}
	}
}

func (a *Atom) size(j *Joiner) int {
	return j.DB.Relations[a.Relation].Index(a.Columns).Size(j.fill(a.Key)...)
}

// Probe goes on with the best degree among the rows that have the key.
type Probe struct {
	Atom           Atom
	Crisp, Negated bool
}

// Link implements Move.
func (m *Probe) Link(next Next) Next {
	return func(j *Joiner, degree float64) {
		var best float64
		switch r, key := &j.DB.Relations[m.Atom.Relation], m.Atom.Key; len(key) {
		case 0:
			best = r.Best()
		case r.Arity():
			best = r.DegreeOf(j.fill(key)...)
		default:
			best = r.Index(m.Atom.Columns).Best(j.fill(key)...)
		}
		if m.Crisp {
			best = value.Truth(facts.Holds(best))
		}
		if m.Negated {
			best = 1 - best
		}
		if best > 0 {
			next(j, min(degree, best))
		}
	}
}

// Lacks goes on if a fact does not yet have the degree.
type Lacks struct{ Fact Atom }

// Link implements Move.
func (m *Lacks) Link(next Next) Next {
	return func(j *Joiner, degree float64) {
		if j.DB.Relations[m.Fact.Relation].DegreeOf(j.fill(m.Fact.Key)...) < degree {
			next(j, degree)
		}
	}
}

// Repeat goes on once for each given row of a fact.
type Repeat struct {
	Fact    Atom
	Merging facts.Merging
}

// Link implements Move.
func (m *Repeat) Link(next Next) Next {
	return func(j *Joiner, degree float64) {
		for n := j.DB.Relations[m.Fact.Relation].Times(m.Merging, j.fill(m.Fact.Key)...); n > 0; n-- {
			next(j, degree)
		}
	}
}
