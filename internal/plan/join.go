package plan

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/lang"
)

// Deduce completes a group of relations that depend on one another.
type Deduce struct {
	Task      facts.Task
	Relations []*Relation
	Start     []*Nest // of the clauses that read none of the group
	Round     []*Nest // of the others, once for each literal that does
}

// Reads implements Step.
func (s *Deduce) Reads(visit func(Slot)) { taskReads(&s.Task, visit) }

// Ask stores an aggregate, or an atom's degree, that stands outside any clause.
type Ask struct {
	Task      facts.Task
	Syntax    lang.Expr
	Label     string // names it in a fault
	Aggregate *Aggregate
	Moves     []Move
}

// Reads implements Step.
func (s *Ask) Reads(visit func(Slot)) { taskReads(&s.Task, visit) }

func taskReads(t *facts.Task, visit func(Slot)) {
	for _, slot := range t.Slots {
		visit(Slot(slot))
	}
}

// Nest is one way of running a clause, as nested loops.
type Nest struct {
	Clause *Clause
	Label  string    // names the clause in a fault
	Fresh  *Relation // whose fresh rows it starts from, or nil
	Moves  []Move
}

// Op is what a Move does.
type Op uint8

// The ops. Each passes a degree on to the next move, never or once or many times.
const (
	Scan    Op = iota // for each of the Literal's Rows that has the Key and passes the Checks
	Probe             // with the best degree among the rows that have the Key
	Lacks             // if Head does not yet have that degree
	Fork              // by Moves, in place of the rest, where the second of Rivals has fewer rows than the first
	Compare           // if the Literal holds of its two arguments
	Copy              // Register takes the value of From
	Load              // Register's slot takes what its cell stands for
	Intern            // Register takes the cell for what its slot holds
	Lookup            // the same, but 0 for a number that no fact can hold
	Compute           // Register's slot takes Value, if that is finite
	Filter            // with the degree Value
	Require           // the record fails with Cause if Value exceeds 0
	Gather            // Aggregate's slot takes its result, by Moves
	Weigh             // the degree is multiplied by Value
	Collect           // ends an Aggregate's Moves, with Value
	Derive            // ends a clause's
)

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

// Move is one level of a join's nested loops.
type Move struct {
	Op      Op
	Literal *Literal // that it helps to decide, if any

	Rows   Rows
	Key    []int // columns, in order
	Binds  []int // columns whose registers take the row's cells,
	Checks []int // and then those that must equal their arguments

	Head      Atom
	Register  *Register
	From      Argument
	Value     Expr
	Cause     string
	Aggregate *Aggregate
	Moves     []Move
	Rivals    []Move // the Scans with which the two ways of a Fork start
}

// KeyBits names the index that the move reads.
func (m *Move) KeyBits() (bits uint64) {
	columns := m.Key
	if m.Rows == DistinctRows {
		columns = m.Binds
	}
	for _, column := range columns {
		bits |= 1 << column
	}
	return bits
}

// Offset is where a scanned column stands: in an index's entry or, without a Key,
// in a row.
func (m *Move) Offset(column int) int {
	if m.Rows == DistinctRows {
		return slices.Index(m.Binds, column)
	} else if len(m.Key) == 0 {
		return column
	}
	offset := column + 1
	for _, key := range m.Key {
		if key < column {
			offset--
		}
	}
	return offset
}

// EntrySize is the number of cells in an index's entry.
func (m *Move) EntrySize() int { return 1 + len(m.Literal.Args) - len(m.Key) }

// WalkMoves visits moves, and those of their aggregates and forks.
func WalkMoves(moves []Move, visit func(*Move)) {
	for i := range moves {
		visit(&moves[i])
		WalkMoves(moves[i].Moves, visit)
	}
}

// Start is the aggregate's result where its body has no solution.
func (a *Aggregate) Start() float64 {
	if a.Kind == Min || a.Kind == Max {
		return math.NaN()
	}
	return 0
}

// FactTask implements FactStep.
func (s *Deduce) FactTask() *facts.Task { return &s.Task }

// FactTask implements FactStep.
func (s *Ask) FactTask() *facts.Task { return &s.Task }
