package legend

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/proof"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// Trial is the plan of a proof.Trial: a join of one condition, which ends in a Derive.
type Trial struct {
	Syntax lang.Expr
	Moves  []plan.Move
	Takes  []Binding // from the cells that it is given
	Gives  []Binding // at most one
}

// Binding is a register that has a value, and its index among its clause's.
type Binding struct {
	*plan.Register
	Index  int
	InSlot bool // and perhaps not yet in its cell
}

// Bound lists the registers that some of a clause's moves bind.
func Bound(clause *plan.Clause, moves []plan.Move) (list []Binding) {
	add := func(r *plan.Register, inSlot bool) {
		list = append(list, Binding{r, slices.Index(clause.Registers, r), inSlot})
	}
	for _, m := range moves {
		for _, column := range m.Binds {
			add(m.Literal.Args[column].Register, false)
		}
		if m.Op == plan.Copy || m.Op == plan.Compute || m.Op == plan.Enumerate {
			add(m.Register, m.Op != plan.Copy)
		}
	}
	return list
}

func (l *Legend) addRelation(r *plan.Relation) {
	entry := proof.Relation{Name: lang.Quote(r.Name), Hidden: r.Hidden, Subgoal: r.Subgoal, Chosen: r.Owner != nil, OnDemand: l.isOnDemand(r)}
	if r.Narrowed {
		l.Program.Relations = append(l.Program.Relations, entry)
		return
	}
	for i, column := range r.Columns {
		if column.IsTime {
			entry.Spellers = append(append(entry.Spellers, make([]explain.Speller, i-len(entry.Spellers))...), clock.Speller{})
		}
	}
	if entry.Chosen {
		entry.Reads = []int32{l.Variables[r.Owner]}
	}
	for _, clause := range r.Clauses {
		table := l.clause(clause)
		entry.Reads = union(entry.Reads, table.Reads)
		for _, literal := range table.Body {
			entry.Reads = union(entry.Reads, literal.Reads)
			for _, fold := range literal.Folds {
				entry.Reads = union(entry.Reads, fold.Over)
			}
		}
		l.Clauses[clause], entry.Clauses = len(l.Program.Clauses), append(entry.Clauses, len(l.Program.Clauses))
		l.Program.Clauses = append(l.Program.Clauses, table)
	}
	l.Program.Relations = append(l.Program.Relations, entry)
}

func (l *Legend) clause(clause *plan.Clause) proof.Clause {
	table := proof.Clause{Registers: writtenNames(clause.Registers), Weighted: clause.Weight != nil}
	wanted := clause.Head.Registers()
	if clause.Syntax != nil {
		table.Source = l.source(clause.Syntax)
	}
	if written, ok := clause.Syntax.(*lang.Clause); ok && table.Weighted {
		wanted, table.Reads = append(wanted, clause.Weight.Needs()...), union(l.reads(written.Weight), l.over(clause.Weight))
	}
	b := l.newBody(clause.Registers, clause.Body, wanted)
	table.Head, table.Body = b.atom(clause.Head), b.literals(clause.Body)
	if table.Weighted && l.isOnDemand(clause.Head.Relation) {
		table.Weight = &b.literals([]*plan.Literal{{Syntax: clause.Syntax.(*lang.Clause).Weight, Kind: plan.Graded, Formula: clause.Weight}})[0]
	}
	for i, literal := range table.Body {
		if literal.Implied {
			table.Reads = union(union(table.Reads, literal.Reads), l.over(clause.Body[i].Formula))
		}
	}
	return table
}

func writtenNames(registers []*plan.Register) (names []string) {
	for _, r := range registers {
		names = append(names, writtenName(r))
	}
	return names
}

// writtenName is "" for a register that the compiler has made up. Such a name has
// a space in it, if it has one at all.
func writtenName(r *plan.Register) string {
	if strings.HasPrefix(r.Name, "_ ") {
		return ""
	}
	return r.Name
}

func (l *Legend) addAsk(step *plan.Ask) {
	a := step.Aggregate
	ask := proof.Ask{Fold: l.fold(a), IsAtom: a.Kind == plan.Best, Reads: l.reads(step.Syntax)}
	(&plan.Formula{Aggregates: []*plan.Aggregate{a}}).Atoms(func(atom *plan.Literal) { ask.Relations = union(ask.Relations, []int{atom.Relation.Number}) })
	slices.Sort(ask.Relations)
	literals := a.Body
	if a.Kind == plan.Min || a.Kind == plan.Max { // only a solution that gives the result counts
		attains := *a.Value
		attains.Value = plan.Apply(op.Equal, attains.Value, a.To)
		literals = append(slices.Clip(literals), &plan.Literal{Syntax: a.Syntax, Kind: plan.Graded, Formula: &attains})
	}
	var registers, wanted []*plan.Register
	for _, literal := range literals {
		if registers = append(registers, registersOf(literal)...); !ask.IsAtom && literal.Kind != plan.Absent {
			wanted = append(wanted, literal.Registers()...)
		}
	}
	ask.Body, ask.Registers = l.newBody(registers, literals, wanted).literals(literals), writtenNames(registers)
	if len(literals) > len(a.Body) {
		ask.Body[len(a.Body)].Implied = true
	}
	for _, r := range a.Distinct.Registers() {
		ask.Distinct = append(ask.Distinct, slices.Index(registers, r))
	}
	l.asks[ask.Fold.Text], l.Program.Asks = int32(len(l.Program.Asks)), append(l.Program.Asks, ask)
}

func (l *Legend) fold(a *plan.Aggregate) proof.Fold {
	return proof.Fold{Text: lang.Text(a.Syntax), Slot: int32(a.To), Over: l.over(&plan.Formula{Aggregates: []*plan.Aggregate{a}})}
}

// over lists the variables that hold the relations in a formula's aggregates.
func (l *Legend) over(formula *plan.Formula) (list []int32) {
	formula.Atoms(func(atom *plan.Literal) {
		if holder, ok := l.holders[atom.Relation]; ok {
			list = union(list, []int32{holder})
		}
	})
	return list
}

// A body turns the literals that share some registers into tables.
type body struct {
	*Legend
	registers []*plan.Register
	uses      map[*plan.Register]int
}

func (l *Legend) newBody(registers []*plan.Register, literals []*plan.Literal, wanted []*plan.Register) *body {
	b := &body{l, registers, map[*plan.Register]int{}}
	for _, literal := range literals {
		wanted = append(wanted, registersOf(literal)...)
	}
	for _, r := range wanted {
		b.uses[r]++
	}
	return b
}

func registersOf(literal *plan.Literal) []*plan.Register {
	if literal.Formula == nil {
		return literal.Registers()
	}
	return append(literal.Registers(), literal.Needs()...)
}

func (b *body) atom(atom plan.Atom) (table proof.Atom) {
	if atom.Relation != nil {
		table.Relation = atom.Relation.Number
	}
	for _, arg := range atom.Args {
		entry := proof.Arg{Constant: arg.Constant}
		if b.uses[arg.Register] > 1 { // no join binds any other
			entry.Register = 1 + slices.Index(b.registers, arg.Register)
		}
		table.Args = append(table.Args, entry)
	}
	return table
}

func (b *body) literals(literals []*plan.Literal) (tables []proof.Literal) {
	for _, literal := range literals {
		table := proof.Literal{Atom: b.atom(literal.Atom), Negated: literal.Kind == plan.Absent, Crisp: literal.Crisp, Recurs: literal.Recurs}
		for _, r := range literal.NeedsAll() {
			table.Needs = append(table.Needs, r.Number)
		}
		if literal.Relation == nil {
			b.condition(literal, &table)
		}
		tables = append(tables, table)
	}
	return tables
}

func (b *body) condition(literal *plan.Literal, table *proof.Literal) {
	table.Text, table.Reads = lang.Text(literal.Syntax), b.reads(literal.Syntax)
	table.Implied = literal.Kind == plan.Equation && writtenName(literal.Args[0].Register) == ""
	if formula := literal.Formula; formula != nil {
		table.Partial, table.Ranges = formula.Partial, formula.Span != nil
		formula.Atoms(func(atom *plan.Literal) {
			if b.isOnDemand(atom.Relation) {
				table.Goals = append(table.Goals, b.atom(atom.Atom))
			}
		})
		for _, a := range formula.Aggregates {
			table.Folds = append(table.Folds, b.fold(a))
		}
	}
	all := registersOf(literal)
	table.Trials = []proof.Trial{b.trial(literal, all, nil)}
	for i := 0; i < len(literal.Registers()) && (literal.Kind == plan.Same || literal.Kind == plan.Equation); i++ {
		if others := slices.Delete(slices.Clone(all), i, i+1); !slices.Contains(others, all[i]) {
			table.Trials = append(table.Trials, b.trial(literal, others, all[i]))
		}
	}
}

// trial plans a condition for some bound registers. It gives another its cell, unless that is nil.
func (b *body) trial(literal *plan.Literal, bound []*plan.Register, gives *plan.Register) proof.Trial {
	table, trial := proof.Trial{Number: len(b.Trials)}, Trial{Syntax: literal.Syntax}
	alone := &plan.Clause{Body: []*plan.Literal{literal}}
	for _, r := range bound {
		if index := slices.Index(b.registers, r); !slices.Contains(table.Needs, index) {
			table.Needs, trial.Takes = append(table.Needs, index), append(trial.Takes, Binding{Register: r, Index: index})
		}
	}
	if gives != nil {
		alone.Head.Args, trial.Gives = []plan.Argument{{Register: gives}}, []Binding{{Register: gives, Index: slices.Index(b.registers, gives)}}
	}
	trial.Moves, _ = alone.Plan(plan.Order{Bound: bound})
	b.Trials = append(b.Trials, trial)
	return table
}
