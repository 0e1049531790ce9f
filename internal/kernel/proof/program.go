// Package proof is the part of an explanation that concerns facts: why one holds,
// from the derivations that the joins have recorded, and why one does not.
//
// It matches atoms against the finished database, and leaves every comparison and
// formula to the back end's own code, as a Trial.
package proof

import (
	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
)

// Program is a model's clauses as they are written.
type Program struct {
	Relations []Relation // as in a database
	Clauses   []Clause
	Asks      []Ask
}

// Relation is where a relation's facts come from.
type Relation struct {
	Name    string // as it is written
	Hidden  bool   // no model can name it
	Clauses []int
	Chosen  bool    // by an engine, whose variable is all that it Reads
	Reads   []int32 // variables that its clauses read, not counting other clauses
}

// Clause is a Horn clause.
type Clause struct {
	Source    explain.Source // empty where it only passes on stored facts
	Head      Atom
	Body      []Literal
	Registers []string // its logic variables; "" for one that has no name
	Weighted  bool
	Reads     []int32 // variables that its weight and its computed arguments read
}

// Atom is a relation with arguments.
type Atom struct {
	Relation int
	Args     []Arg
}

// Arg is a constant, a register, or neither where any cell will do.
type Arg struct {
	Constant facts.Cell
	Register int // counted from 1
}

// Literal is an atom, its negation or, if it has Trials, a condition. The Atom of
// a condition has no relation, and holds the arguments that it may bind.
type Literal struct {
	Atom    Atom
	Negated bool
	Crisp   bool // it sees the facts of degree above 0.5, as certain

	Text    string
	Implied bool // the source does not spell it, as for the equation of a computed argument
	Trials  []Trial
	Partial bool    // it is undefined for some ordinary numbers
	Reads   []int32 // variables
	Folds   []Fold
}

// Trial is one way to decide a condition. The first needs all of its registers,
// and any other gives one its cell.
type Trial struct {
	Number int
	Needs  []int // registers, counted from 0
}

// Fold is an aggregate, or an atom within an expression.
type Fold struct {
	Text string
	Slot int32
	Over []int32 // the variables that list its relations
}

// Ask is a Fold that stands outside any clause.
type Ask struct {
	Fold      Fold
	IsAtom    bool    // then that ends its Body, after the equations of its arguments
	Reads     []int32 // variables
	Body      []Literal
	Registers []string
	Distinct  []int // the registers in which the solutions that count must differ; nil for all
}

func (a Arg) in(cells []facts.Cell) facts.Cell {
	if a.Register > 0 {
		return cells[a.Register-1]
	}
	return a.Constant
}

// wanted returns an atom's cells, with 0 for those that are not known.
func (a *Atom) wanted(cells []facts.Cell) []facts.Cell {
	row := make([]facts.Cell, len(a.Args))
	for i, arg := range a.Args {
		row[i] = arg.in(cells)
	}
	return row
}

// unify binds an atom's registers to the cells of a row that are not 0, and reports
// whether they agree with what is bound already.
func (a *Atom) unify(row, cells []facts.Cell) bool {
	for i, arg := range a.Args {
		if held := arg.in(cells); held != 0 && row[i] != 0 && held != row[i] {
			return false
		}
		if arg.Register > 0 && row[i] != 0 {
			cells[arg.Register-1] = row[i]
		}
	}
	return true
}
