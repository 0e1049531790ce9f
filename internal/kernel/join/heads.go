package join

import (
	"sync"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
)

// Derive ends a clause by adding its head.
type Derive struct {
	Head    Atom
	Certain bool
	Watcher Watcher // may be nil
}

// Link implements Move.
func (m *Derive) Link(Next) Next {
	relation, args, certain := m.Head.Relation, m.Head.Key, m.Certain
	return func(j *Joiner, degree float64) {
		if certain {
			degree = 1
		}
		if r := &j.DB.Relations[relation]; len(args) == 2 {
			r.AddPair(degree, j.cell(args[0]), j.cell(args[1]))
		} else {
			r.Add(degree, j.fill(args)...)
		}
		if j.Watched && m.Watcher != nil {
			m.Watcher.Derived(j, degree, j.fill(args), true)
		}
	}
}

// Offer is Derive for a min or a max. Unless Slot is -1, that has the value, which has no cell yet.
type Offer struct {
	Head    Atom
	Slot    int
	Watcher Watcher
}

// Link implements Move.
func (m *Offer) Link(Next) Next {
	key, last := m.Head.Key[:len(m.Head.Key)-1], m.Head.Key[len(m.Head.Key)-1]
	return func(j *Joiner, _ float64) {
		r := &j.DB.Relations[m.Head.Relation]
		var x float64
		if m.Slot >= 0 {
			x = j.Frame[m.Slot]
		} else {
			x = r.Slotted(j.cell(last))
		}
		taken := r.Offer(x, j.fill(key)...)
		if watched := j.Watched && m.Watcher != nil; watched && taken && j.Prover != nil {
			m.Watcher.Derived(j, 1, append(j.fill(key), r.Offered(x)), true)
		} else if watched {
			m.Watcher.Derived(j, 1, nil, false)
		}
	}
}

// Doubt ends the search for an undecided clause, with what a Relation wants or, if that is -1, with the Cause.
type Doubt struct {
	Relation int
	Cause    string
}

// Link implements Move.
func (m *Doubt) Link(Next) Next {
	if m.Relation < 0 {
		return func(j *Joiner, degree float64) { j.DB.Doubt(degree, m.Cause) }
	}
	return func(j *Joiner, degree float64) { j.DB.Doubt(degree, j.DB.Wanting(m.Relation)) }
}

// Watcher is told each time that a clause's body holds, and whether the row is one for the prover.
type Watcher interface {
	Derived(j *Joiner, degree float64, row []facts.Cell, provable bool)
}

// Recorder tells the prover of a clause's derivations, and of the registers that they have bound.
type Recorder struct {
	Clause int
	Bound  []Binding
}

// Binding is a register that has a value, and its index among its clause's.
type Binding struct {
	Register Register
	Index    int
	InSlot   bool // and perhaps not yet in its cell
}

// Derived implements Watcher.
func (r *Recorder) Derived(j *Joiner, degree float64, row []facts.Cell, provable bool) {
	if !provable {
		return
	}
	if cells, isBest := j.Prover.Record(r.Clause, degree, row...); isBest {
		j.give(cells, r.Bound)
	}
}

// give copies some registers to the cells of their clause's variables.
func (j *Joiner) give(cells []facts.Cell, bound []Binding) {
	for _, b := range bound {
		switch r := b.Register; {
		case !b.InSlot:
			cells[b.Index] = j.Cells[r.Number]
		case r.IsNumber:
			cells[b.Index] = j.DB.OfNumber(j.Frame[r.Slot])
		default:
			cells[b.Index] = facts.Cell(j.Frame[r.Slot])
		}
	}
}

// Trial is a join of one condition, by which a prover decides it.
type Trial struct {
	Moves        []Move
	Takes, Gives []Binding

	once   sync.Once
	linked Next
}

// Try returns the condition's degree, for the cells of its clause's variables.
func (t *Trial) Try(j *Joiner, cells []facts.Cell) float64 {
	t.once.Do(func() { t.linked = Link(t.Moves, func(j *Joiner, degree float64) { j.tried = degree }) })
	for _, b := range t.Takes {
		j.Cells[b.Register.Number] = cells[b.Index]
	}
	j.tried = 0
	if t.linked(j, 1); j.tried > 0 {
		j.give(cells, t.Gives)
	}
	return j.tried
}
