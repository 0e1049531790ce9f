package plan

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/proof"
	"github.com/fzr-lang/fzr/internal/kernel/spell"
	"github.com/fzr-lang/fzr/lang"
)

// Clause is a Horn clause with its names resolved. Its body has no order yet.
type Clause struct {
	Syntax    lang.Statement // nil where it only passes on stored facts
	Head      Atom
	Body      []*Literal
	Weight    *Formula // nil means 1
	Certain   bool     // its head has degree 1 wherever the body holds at all
	Registers []*Register
}

// Register holds a logic variable's cell while a join runs.
type Register struct {
	lang.Pos
	Name     string // "_" if it is anonymous, and "" for an argument that is computed
	Number   int    // among all the model's
	IsNumber bool
	Slot     Slot // where formulas read its number, or a text's cell; −1 if none does
}

// Argument is a register or, where that is nil, a constant.
type Argument struct {
	Register *Register
	Constant facts.Cell
}

// Atom is a relation with arguments.
type Atom struct {
	Relation *Relation
	Args     []Argument
}

// Registers lists the atom's, with repeats.
func (a Atom) Registers() (list []*Register) {
	for _, arg := range a.Args {
		if arg.Register != nil {
			list = append(list, arg.Register)
		}
	}
	return list
}

// LiteralKind is what a literal asks.
type LiteralKind uint8

// The kinds. Those that compare have two Args and no Relation.
const (
	Present   LiteralKind = iota // the atom
	Absent                       // not the atom
	Same                         // either argument can give the other its value
	Different                    // by their cells
	Before                       // of two texts
	NotBefore                    // likewise
	Equation                     // its one argument equals its Formula
	Graded                       // its Formula is a degree
)

// Literal is one condition of a body.
type Literal struct {
	Syntax lang.Expr
	Kind   LiteralKind
	Atom
	Formula *Formula
	Crisp   bool // it sees the facts of degree above 0.5, as certain
}

// Needs lists the registers that must be bound before the literal can be decided.
func (l *Literal) Needs() []*Register {
	switch {
	case l.Formula != nil:
		return l.Formula.Needs()
	case l.Kind == Present:
		return nil
	case l.Kind == Absent:
		return slices.DeleteFunc(l.Registers(), func(r *Register) bool { return r.Name == "_" })
	}
	return l.Registers()
}

// Formula is an expression within a clause.
type Formula struct {
	Value      Expr
	Reads      []*Register // through their slots
	Aggregates []*Aggregate
	Guards     []Guard
	Partial    bool // it is undefined for some ordinary numbers, as 1 / X is
}

// Guard fails the record where its expression exceeds 0.
type Guard struct {
	Fails Expr
	Cause string
}

// Needs lists the registers that the formula depends on.
func (f *Formula) Needs() []*Register {
	needs := slices.Clone(f.Reads)
	for _, aggregate := range f.Aggregates {
		needs = append(needs, aggregate.Shared...)
	}
	return needs
}

// AggregateKind is what an aggregate makes of its body's solutions.
type AggregateKind uint8

// The kinds.
const (
	Sum AggregateKind = iota // of Value; a plain count sums 1
	Min
	Max
	Count // of the distinct rows of Distinct
	Best  // the highest degree, as of an atom in a condition
)

// Aggregate folds the solutions of a body into a slot.
type Aggregate struct {
	Syntax   lang.Expr
	Number   int // of its state in a database
	Kind     AggregateKind
	Shared   []*Register // with the body around it
	Body     []*Literal
	Value    *Formula
	Distinct Atom // without a Relation
	To       Slot
}

// Atoms visits the literals that read a relation, and says whether the relation
// must be complete by then: it is negated, or within an aggregate.
func (c *Clause) Atoms(visit func(l *Literal, complete bool)) {
	for _, l := range c.Body {
		if l.Relation != nil {
			visit(l, l.Kind == Absent)
		}
		l.Formula.Atoms(func(l *Literal) { visit(l, true) })
	}
	c.Weight.Atoms(func(l *Literal) { visit(l, true) })
}

// Atoms visits the literals that read a relation. The formula may be nil.
func (f *Formula) Atoms(visit func(*Literal)) {
	if f == nil {
		return
	}
	for _, aggregate := range f.Aggregates {
		inner := Clause{Body: aggregate.Body, Weight: aggregate.Value}
		inner.Atoms(func(l *Literal, _ bool) { visit(l) })
	}
}

// Relation is a set of facts, each with a degree.
type Relation struct {
	lang.Pos  // of its declaration, or else of its first clause
	Name      string
	Number    int       // among the model's Relations, and a database's
	Role      lang.Role // "" unless it is declared
	Doc       []string
	Columns   []Column
	Symmetric bool
	Strict    bool
	Hidden    bool // the compiler made it, and no model can name it
	Ring      int

	// Stored takes the facts that are given. It is the relation itself unless that
	// has clauses too, and nil if no facts can be given.
	Stored  *Relation
	Clauses []*Clause
	Owner   *Variable // whose engine defines it, or nil
}

// Column is one place in a relation's facts.
type Column struct {
	Name     string // "" unless the relation is declared
	IsNumber bool
}

// Signature spells the relation as a declaration would.
func (r *Relation) Signature() string {
	columns := make([]string, len(r.Columns))
	for i, column := range r.Columns {
		if columns[i] = string(rune('a' + i%26)); column.Name != "" {
			columns[i] = lang.Quote(column.Name)
		}
		if column.IsNumber {
			columns[i] += ": number"
		}
	}
	return r.Spell(columns)
}

// Spell writes an atom of the relation.
func (r *Relation) Spell(args []string) string { return spell.Atom(lang.Quote(r.Name), args) }

// Fact is a row of a relation, outside any database.
type Fact struct {
	Relation *Relation
	Args     []facts.Value
	Degree   float64
	Denied   bool // it is given as false, with degree 0
}

// Atom spells the fact without its degree.
func (f Fact) Atom() string {
	args := make([]string, len(f.Args))
	for i, arg := range f.Args {
		args[i] = Constant(arg)
	}
	return f.Relation.Spell(args)
}

// Constant spells a value as an argument, in quotes if it needs them.
func Constant(v facts.Value) string { return proof.Constant(v) }

// Query is a model that is planned to answer one question, and has no outputs.
// An input that it does not need is Optional, and such a relation has no Stored.
type Query struct {
	*Model
	Answers *Relation
	Names   []string // of the question's logic variables, one for each column of Answers
}
