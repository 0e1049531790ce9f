// Package joins turns planned clauses into the tables of the kernel join.
package joins

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/join"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/legend"
)

// Tabulator holds what each back end does in its own way.
type Tabulator struct {
	Work  func(*plan.Operate) join.Move
	Watch func(*plan.Clause, []join.Binding) join.Watcher
}

// Deduce returns the table of a group of clauses.
func (t Tabulator) Deduce(step *plan.Deduce) *join.Deduce {
	return &join.Deduce{Task: &step.Task, Optimises: step.Optimises(), Start: t.nests(step.Start), Round: t.nests(step.Round), Doubts: t.nests(step.Doubts)}
}

// Ask returns the table of a question.
func (t Tabulator) Ask(step *plan.Ask) *join.Ask {
	return &join.Ask{Task: &step.Task, Label: step.Label, Slot: int(step.Aggregate.To), Moves: t.moves(step.Moves)}
}

// Trial returns the table of a condition.
func (t Tabulator) Trial(trial legend.Trial) *join.Trial {
	return &join.Trial{Moves: t.moves(trial.Moves[:len(trial.Moves)-1]), Takes: bindings(trial.Takes), Gives: bindings(trial.Gives)}
}

func (t Tabulator) nests(nests []*plan.Nest) (list []join.Nest) {
	for _, n := range nests {
		list = append(list, join.Nest{
			Label: n.Label, Fresh: number(n.Fresh), Needs: n.Needs, Lacks: number(n.Lacks), Split: n.Split(), Moves: t.after(nil, n.Clause, n.Moves),
		})
	}
	return list
}

func number(r *plan.Relation) int {
	if r == nil {
		return -1
	}
	return r.Number
}

func (t Tabulator) moves(moves []plan.Move) []join.Move { return t.after(nil, nil, moves) }

func (t Tabulator) after(before []plan.Move, clause *plan.Clause, moves []plan.Move) []join.Move {
	list := make([]join.Move, len(moves))
	for i := range moves {
		switch m := &moves[i]; m.Op {
		case plan.Derive:
			list[i] = derive(clause, m.Register, t.Watch(clause, bindings(legend.Bound(clause, slices.Concat(before, moves)))))
		case plan.Fork:
			list[i] = &join.Fork{First: known(&m.Rivals[0]), Second: known(&m.Rivals[1]), Moves: t.after(slices.Concat(before, moves[:i]), clause, m.Moves)}
		default:
			list[i] = t.move(m)
		}
	}
	return list
}

func (t Tabulator) move(m *plan.Move) join.Move {
	switch m.Op {
	case plan.Scan:
		return scan(m)
	case plan.Probe:
		return &join.Probe{Atom: known(m), Crisp: m.Literal.Crisp, Negated: m.Literal.Kind == plan.Absent}
	case plan.Lacks:
		return &join.Lacks{Fact: whole(m.Head)}
	case plan.Compare:
		kind, args := m.Literal.Kind, m.Literal.Args
		return &join.Compare{X: arg(args[0]), Y: arg(args[1]), Order: kind != plan.Same && kind != plan.Different, Wanted: kind == plan.Same || kind == plan.Before}
	case plan.Copy:
		return &join.Copy{To: m.Register.Number, From: arg(m.From)}
	case plan.Load:
		return new(join.Load(register(m.Register)))
	case plan.Intern, plan.Lookup:
		return &join.Store{Register: register(m.Register), Interns: m.Op == plan.Intern}
	case plan.Compute:
		return &join.Compute{Slot: int(m.Register.Slot), Value: m.Value}
	case plan.Enumerate, plan.InRange:
		span := m.Literal.Formula.Span
		return &join.Range{Slot: int(m.Register.Slot), Low: span[0], High: span[1], Step: span[2], Test: m.Op == plan.InRange}
	case plan.Work:
		return t.Work(m.Operation)
	case plan.Filter, plan.Weigh:
		return &join.Filter{Value: m.Value, Weight: m.Op == plan.Weigh}
	case plan.Require:
		return &join.Require{Fails: m.Value, Cause: m.Cause}
	case plan.Gather:
		return t.gather(m)
	case plan.Repeat:
		return &join.Repeat{Fact: known(m), Merging: m.Merging}
	case plan.Collect:
		return collect(m)
	default:
		return &join.Doubt{Relation: number(m.Head.Relation), Cause: m.Cause}
	}
}

func scan(m *plan.Move) *join.Scan {
	places := func(columns []int) (list []join.Place) {
		for _, column := range columns {
			list = append(list, join.Place{Offset: m.Offset(column), Arg: arg(m.Literal.Args[column])})
		}
		return list
	}
	s := &join.Scan{Atom: known(m), Rows: m.Rows, Binds: places(m.Binds), Checks: places(m.Checks), Crisp: m.Literal.Crisp}
	if m.IsGrouped() {
		s.EntrySize = m.EntrySize()
	}
	for _, limit := range m.Limits {
		s.Limited, s.Limits, s.Sieve = m.LimitBits(), append(s.Limits, limit.Low, limit.High), m.Sieve()
	}
	return s
}

func (t Tabulator) gather(m *plan.Move) *join.Gather {
	a := m.Aggregate
	g := &join.Gather{Number: a.Number, Slot: int(a.To), Start: a.Start(), Moves: t.moves(m.Moves)}
	for _, r := range a.Shared {
		g.Shared = append(g.Shared, arg(plan.Argument{Register: r}))
	}
	return g
}

func collect(m *plan.Move) join.Move {
	switch a := m.Aggregate; a.Kind {
	case plan.Best:
		return join.Best{}
	case plan.Count:
		return &join.Count{Distinct: whole(a.Distinct).Key}
	default:
		return &join.Fold{Value: m.Value, Min: a.Kind == plan.Min, Max: a.Kind == plan.Max}
	}
}

func derive(clause *plan.Clause, inSlot *plan.Register, watcher join.Watcher) join.Move {
	if clause.Head.Relation.Keeps() == facts.KeepsAll {
		return &join.Derive{Head: whole(clause.Head), Certain: clause.Certain, Watcher: watcher}
	}
	offer := &join.Offer{Head: whole(clause.Head), Slot: -1, Watcher: watcher}
	if inSlot != nil {
		offer.Slot = int(inSlot.Slot)
	}
	return offer
}

func bindings(bound []legend.Binding) (list []join.Binding) {
	for _, b := range bound {
		list = append(list, join.Binding{Register: register(b.Register), Index: b.Index, InSlot: b.InSlot})
	}
	return list
}

func register(r *plan.Register) join.Register {
	return join.Register{Number: r.Number, Slot: int(r.Slot), IsNumber: r.IsNumber}
}

func arg(a plan.Argument) join.Arg {
	if a.Register == nil {
		return join.Arg{Register: -1, Constant: a.Constant}
	}
	return join.Arg{Register: int32(a.Register.Number)}
}

// known is a move's atom, with the arguments of its key columns.
func known(m *plan.Move) join.Atom {
	atom := join.Atom{Relation: m.Literal.Relation.Number, Columns: m.KeyBits()}
	for _, column := range m.Key {
		atom.Key = append(atom.Key, arg(m.Literal.Args[column]))
	}
	return atom
}

func whole(a plan.Atom) join.Atom {
	atom := join.Atom{Relation: number(a.Relation)}
	for _, each := range a.Args {
		atom.Key = append(atom.Key, arg(each))
	}
	return atom
}
