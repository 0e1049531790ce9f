package legend

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/lang/ir"
	"github.com/fzr-lang/fzr/runtime/kernel/prove"
	"github.com/fzr-lang/fzr/runtime/kernel/value"
)

// Trial is the plan of a prove.Trial: a join of one condition, which ends in a Derive.
type Trial struct {
	Syntax lang.Expr
	Moves  []ir.Move
	Takes  []Binding // from the cells that it is given
	Gives  []Binding // at most one
}

// Binding is a register that has a value, and its place among its clause's.
type Binding struct {
	*ir.Register
	Place  int
	InSlot bool // and perhaps not yet in its cell
}

// Bound lists the registers that some of a clause's moves bind.
func Bound(clause *ir.Clause, moves []ir.Move) (list []Binding) {
	add := func(r *ir.Register, inSlot bool) {
		list = append(list, Binding{r, slices.Index(clause.Registers, r), inSlot})
	}
	for _, m := range moves {
		for _, column := range m.Binds {
			add(m.Literal.Args[column].Register, false)
		}
		if m.Op == ir.Copy || m.Op == ir.Compute {
			add(m.Register, m.Op == ir.Compute)
		}
	}
	return list
}

func (l *Legend) addRelation(r *ir.Relation) {
	entry := prove.Relation{Name: lang.Quote(r.Name), Hidden: r.Hidden, Chosen: r.Owner != nil}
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

func (l *Legend) clause(clause *ir.Clause) prove.Clause {
	table := prove.Clause{Registers: writtenNames(clause.Registers), Weighted: clause.Weight != nil}
	wanted := clause.Head.Registers()
	if clause.Syntax != nil {
		table.Source = l.source(clause.Syntax)
	}
	if written, ok := clause.Syntax.(*lang.Clause); ok && table.Weighted {
		wanted, table.Reads = append(wanted, clause.Weight.Needs()...), union(l.reads(written.Weight), l.over(clause.Weight))
	}
	b := l.newBody(clause.Registers, clause.Body, wanted)
	table.Head, table.Body = b.atom(clause.Head), b.literals(clause.Body)
	for i, literal := range table.Body {
		if literal.Implied {
			table.Reads = union(union(table.Reads, literal.Reads), l.over(clause.Body[i].Formula))
		}
	}
	return table
}

func writtenNames(registers []*ir.Register) (names []string) {
	for _, r := range registers {
		names = append(names, writtenName(r))
	}
	return names
}

// writtenName is "" for a register that the compiler has made up. Such a name has
// a space in it, if it has one at all.
func writtenName(r *ir.Register) string {
	if strings.HasPrefix(r.Name, "_ ") {
		return ""
	}
	return r.Name
}

func (l *Legend) addAsk(step *ir.Ask) {
	a := step.Aggregate
	ask := prove.Ask{Fold: l.fold(a), IsAtom: a.Kind == ir.Best, Reads: l.reads(step.Syntax)}
	literals := a.Body
	if a.Kind == ir.Min || a.Kind == ir.Max { // only a solution that gives the result counts
		attains := *a.Value
		attains.Value = &ir.Call2{Func: value.Equal, X: attains.Value, Y: a.To}
		literals = append(slices.Clip(literals), &ir.Literal{Syntax: a.Syntax, Kind: ir.Graded, Formula: &attains})
	}
	var registers, wanted []*ir.Register
	for _, literal := range literals {
		if registers = append(registers, registersOf(literal)...); !ask.IsAtom && literal.Kind != ir.Absent {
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

func (l *Legend) fold(a *ir.Aggregate) prove.Fold {
	return prove.Fold{Text: lang.Text(a.Syntax), Slot: int32(a.To), Over: l.over(&ir.Formula{Aggregates: []*ir.Aggregate{a}})}
}

// over lists the variables that hold the relations in a formula's aggregates.
func (l *Legend) over(formula *ir.Formula) (list []int32) {
	formula.Atoms(func(atom *ir.Literal) {
		if holder, ok := l.holders[atom.Relation]; ok {
			list = union(list, []int32{holder})
		}
	})
	return list
}

// A body turns the literals that share some registers into tables.
type body struct {
	*Legend
	registers []*ir.Register
	uses      map[*ir.Register]int
}

func (l *Legend) newBody(registers []*ir.Register, literals []*ir.Literal, wanted []*ir.Register) *body {
	b := &body{l, registers, map[*ir.Register]int{}}
	for _, literal := range literals {
		wanted = append(wanted, registersOf(literal)...)
	}
	for _, r := range wanted {
		b.uses[r]++
	}
	return b
}

func registersOf(literal *ir.Literal) []*ir.Register {
	if literal.Formula == nil {
		return literal.Registers()
	}
	return append(literal.Registers(), literal.Needs()...)
}

func (b *body) atom(atom ir.Atom) (table prove.Atom) {
	if atom.Relation != nil {
		table.Relation = atom.Relation.Number
	}
	for _, arg := range atom.Args {
		entry := prove.Arg{Constant: arg.Constant}
		if b.uses[arg.Register] > 1 { // no join binds any other
			entry.Register = 1 + slices.Index(b.registers, arg.Register)
		}
		table.Args = append(table.Args, entry)
	}
	return table
}

func (b *body) literals(literals []*ir.Literal) (tables []prove.Literal) {
	for _, literal := range literals {
		table := prove.Literal{Atom: b.atom(literal.Atom), Negated: literal.Kind == ir.Absent, Crisp: literal.Crisp}
		if literal.Relation == nil {
			b.condition(literal, &table)
		}
		tables = append(tables, table)
	}
	return tables
}

func (b *body) condition(literal *ir.Literal, table *prove.Literal) {
	table.Text, table.Reads = lang.Text(literal.Syntax), b.reads(literal.Syntax)
	table.Implied = literal.Kind == ir.Equation && writtenName(literal.Args[0].Register) == ""
	if formula := literal.Formula; formula != nil {
		table.Partial = formula.Partial
		for _, a := range formula.Aggregates {
			table.Folds = append(table.Folds, b.fold(a))
		}
	}
	all := registersOf(literal)
	table.Trials = []prove.Trial{b.trial(literal, all, nil)}
	for i := 0; i < len(literal.Registers()) && (literal.Kind == ir.Same || literal.Kind == ir.Equation); i++ {
		if others := slices.Delete(slices.Clone(all), i, i+1); !slices.Contains(others, all[i]) {
			table.Trials = append(table.Trials, b.trial(literal, others, all[i]))
		}
	}
}

// trial plans a condition for some bound registers. It gives another its cell, unless that is nil.
func (b *body) trial(literal *ir.Literal, bound []*ir.Register, gives *ir.Register) prove.Trial {
	table, plan := prove.Trial{Number: len(b.Trials)}, Trial{Syntax: literal.Syntax}
	alone := &ir.Clause{Body: []*ir.Literal{literal}}
	for _, r := range bound {
		if place := slices.Index(b.registers, r); !slices.Contains(table.Needs, place) {
			table.Needs, plan.Takes = append(table.Needs, place), append(plan.Takes, Binding{Register: r, Place: place})
		}
	}
	if gives != nil {
		alone.Head.Args, plan.Gives = []ir.Argument{{Register: gives}}, []Binding{{Register: gives, Place: slices.Index(b.registers, gives)}}
	}
	plan.Moves, _ = alone.Plan(ir.Order{Bound: bound})
	b.Trials = append(b.Trials, plan)
	return table
}
