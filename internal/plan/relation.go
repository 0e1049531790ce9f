package plan

import (
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/proof"
	"github.com/fzr-lang/fzr/internal/kernel/spell"
	"github.com/fzr-lang/fzr/lang"
)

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
