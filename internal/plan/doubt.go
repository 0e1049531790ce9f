package plan

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/plan/op"
)

// NeedsAll lists the relations of which a literal can use no fact until it has them all.
func (l *Literal) NeedsAll() (list []*Relation) {
	if l.Kind == Absent {
		return []*Relation{l.Relation}
	} else if l.Formula == nil {
		return nil
	}
	for _, a := range l.Formula.Aggregates {
		if !a.Rising {
			(&Formula{Aggregates: []*Aggregate{a}}).Atoms(func(atom *Literal) { list = append(list, atom.Relation) })
		}
	}
	return list
}

// Doubts knows what may be unknown while a group of clauses runs.
type Doubts struct {
	// Incomplete reports a relation from outside the group that may lack facts.
	Incomplete func(*Relation) bool
	// Wanting says that a clause lacks the value of one of some slots.
	Wanting func(label string, slots []Slot) string
}

// conditions lists a clause's literals, and its weight as one more.
func (c *Clause) conditions() []*Literal {
	if c.Weight == nil {
		return c.Body
	}
	return append(slices.Clip(c.Body), &Literal{Kind: Graded, Formula: c.Weight})
}

// Needs lists the relations that may be incomplete, and then keep a clause from deriving anything.
func (d Doubts) Needs(c *Clause) (numbers []int) {
	for _, l := range c.conditions() {
		for _, r := range l.NeedsAll() {
			if d.Incomplete(r) && !slices.Contains(numbers, r.Number) {
				numbers = append(numbers, r.Number)
			}
		}
	}
	return numbers
}

// Nests plans the search for a binding in which a clause is undecided: a literal is unknown,
// no other fails, and the head does not hold in full anyway. There is a nest for each way in
// which a literal can be unknown, and none for a clause that is always decided.
//
// An unknown literal may bind variables, to values that no search can list. So a nest leaves
// out its own literal and the later ones of that kind. It takes the earlier ones as they
// are, since their own nests cover the bindings in which they are unknown.
func (d Doubts) Nests(c *Clause, label string) (nests []*Nest) {
	var sure, opaque, tests []*Literal
	for _, l := range c.conditions() {
		switch reads := d.incomplete(l); {
		case reads == nil && (l.Formula == nil || l.Formula.Absent == nil):
			sure = append(sure, l)
		case l.Kind == Absent, l.Kind == Graded && reads == nil:
			tests = append(tests, l)
		default:
			opaque = append(opaque, l)
		}
	}
	if len(opaque)+len(tests) == 0 {
		return nil
	}
	sure = append(sure, &Literal{Kind: Absent, Atom: c.Head})
	for _, l := range tests {
		if l.Kind == Graded { // a negation is at its highest already, while facts are lacking
			l = l.testing(Apply(op.Otherwise, exact(l.Formula.Value), Const(1)))
		}
		sure = append(sure, l)
	}
	for i, l := range slices.Concat(opaque, tests) {
		rest := slices.Concat(sure, opaque[:min(i, len(opaque))])
		add := func(end Move, first ...*Literal) {
			moves, _ := (&Clause{Body: decidable(slices.Concat(first, rest))}).Plan(Order{})
			moves[len(moves)-1] = end
			nests = append(nests, &Nest{Clause: c, Label: label, Lacks: end.Head.Relation, Moves: moves})
		}
		for _, r := range d.incomplete(l) {
			if end := (Move{Op: Doubt, Head: Atom{Relation: r}}); l.Kind == Present {
				add(end, &Literal{Kind: Absent, Atom: l.Atom, Crisp: l.Crisp})
			} else {
				add(end)
			}
		}
		if f := l.Formula; f != nil && f.Absent != nil {
			lacking := &Literal{Kind: Graded, Crisp: true, Formula: &Formula{Value: Apply(op.Missing, Absence(f.Absent))}}
			add(Move{Op: Doubt, Cause: d.Wanting(label, f.Absent)}, lacking, l.testing(Apply(op.Missing, exact(f.Value))))
		}
	}
	return nests
}

// incomplete lists the relations that a literal reads, and that may lack facts.
func (d Doubts) incomplete(l *Literal) (list []*Relation) {
	(&Clause{Body: []*Literal{l}}).Atoms(func(atom *Literal, _ bool) {
		if d.Incomplete(atom.Relation) && !slices.Contains(list, atom.Relation) {
			list = append(list, atom.Relation)
		}
	})
	return list
}

// testing returns a condition on what a literal's formula reads.
func (l *Literal) testing(value Expr) *Literal {
	f := *l.Formula
	f.Value = value
	return &Literal{Kind: Graded, Crisp: true, Formula: &f}
}

// exact is unknown wherever a condition's degree might be higher than it says.
func exact(e Expr) Expr {
	switch e := e.(type) {
	case *Join:
		return &Join{e.Or, true, e.Norm, exact(e.X), exact(e.Y)}
	case *Call:
		args := make([]Expr, len(e.Args))
		for i, arg := range e.Args {
			args[i] = exact(arg)
		}
		return &Call{e.Op, args}
	}
	return e
}

// Absence is NaN where one of the slots has no value, and 0 elsewhere.
func Absence(slots []Slot) Expr {
	sum := &Linear{}
	for _, slot := range slots {
		sum.Terms = append(sum.Terms, Scaled{Slot: slot})
	}
	return sum
}

// decidable drops the literals that need a variable which no other binds.
func decidable(body []*Literal) []*Literal {
	bound, kept := map[*Register]bool{nil: true}, map[*Literal]bool{}
	isFree := func(r *Register) bool { return !bound[r] }
	for grew := true; grew; {
		grew = false
		for _, l := range body {
			if kept[l] || slices.ContainsFunc(l.Needs(), isFree) && (l.Kind != Same || isFree(l.Args[0].Register) && isFree(l.Args[1].Register)) {
				continue
			}
			kept[l], grew = true, true
			for _, r := range l.Registers() {
				bound[r] = bound[r] || l.Kind != Absent
			}
		}
	}
	return slices.DeleteFunc(body, func(l *Literal) bool { return !kept[l] })
}
