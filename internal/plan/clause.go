package plan

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/join"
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
	Auxiliary bool     // it only prepares for the clause of its Syntax
	Registers []*Register
	Written   *Clause // that it is a copy of, but for the versions that it reads; or nil
}

// Recorded returns the clause that proofs show for this one's facts, or nil if they show none.
func (c *Clause) Recorded() *Clause {
	if c.Head.Relation.Narrowed {
		return nil
	} else if c.Written != nil {
		return c.Written
	}
	return c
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
	Late    bool // it may fail on a value that was only asked about, so it follows the atoms
	Crisp   bool // it sees the facts of degree above 0.5, as certain
	Recurs  bool // it reads a min or max column within that column's recursion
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
	Span       []Expr      // the low, high and step of a range, which an Equation goes through; Value is then their sum
	Reads      []*Register // through their slots
	Aggregates []*Aggregate
	Operations []*Operate // run after the Aggregates
	Guards     []Guard
	Absent     []Slot // it can be undecided only where one of these has no value
	Partial    bool   // it is undefined for some ordinary numbers, as 1 / X is
}

// Guard fails the record where its expression exceeds 0.
type Guard struct {
	Fails Expr
	Cause string
}

// MayFail reports whether the formula can be a record's fault. It may be nil.
func (f *Formula) MayFail() bool {
	return f != nil && (len(f.Guards) > 0 || f.Span != nil || slices.ContainsFunc(f.Operations, func(step *Operate) bool { return step.Subject != "" }))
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
	Distinct Atom      // without a Relation
	Rows     []Counted // of a Sum: its atoms behind which there may be several given rows
	Rising   bool      // it is an atom of which too low a degree still holds, so its relation may be incomplete
	To       Slot

	MayBeAbsent bool // To may have no value
}

// Counted is an atom that a Sum takes once for each of its given rows. Its Relation is the
// atom's own or a lineage, which has more columns. See facts.Relation.Times.
type Counted struct {
	*Literal
	Arity   int // of the atom itself
	Merging facts.Merging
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
		for _, rows := range aggregate.Rows {
			visit(rows.Literal)
		}
	}
}

// Relation is a set of facts, each with a degree.
type Relation struct {
	lang.Pos   // of its declaration, or else of its first clause
	Name       string
	Number     int       // among the model's Relations, and a database's
	Role       lang.Role // "" unless it is declared
	Doc        []string
	Columns    []Column
	Symmetric  bool
	Strict     bool
	Repeats    bool // a sum or a count takes each of its equal rows
	Distinct   bool // it takes them as one, and that is no fault
	Hidden     bool // the compiler made it, and no model can name it
	Subgoal    bool // and it stands for a part of one clause's body
	Narrowed   bool // it is hidden, and holds what is asked of another relation, or the answers
	IsQuery    bool
	QuerySteps []Step // deduce a query, after those of the model's that they need
	Ring       int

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
	IsTime   bool // its numbers are read and written as times
	Keeps    facts.Keeps
}

// Keeps returns which values of its last column the relation keeps for each key.
func (r *Relation) Keeps() facts.Keeps {
	if len(r.Columns) == 0 {
		return facts.KeepsAll
	}
	return r.Columns[len(r.Columns)-1].Keeps
}

// Shown returns a value of the column as results write it: a time as its text.
func (c Column) Shown(v facts.Value) facts.Value {
	if c.IsTime {
		return facts.Value{Text: clock.Format(v.Number)}
	}
	return v
}

// Signature spells the relation as a declaration would.
func (r *Relation) Signature() string {
	columns := make([]string, len(r.Columns))
	for i, column := range r.Columns {
		if columns[i] = string(rune('a' + i%26)); column.Name != "" {
			columns[i] = lang.Quote(column.Name)
		}
		switch {
		case column.Keeps != facts.KeepsAll:
			columns[i] += ": " + column.Keeps.Word()
		case column.IsTime:
			columns[i] += ": time"
		case column.IsNumber:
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
	Denied   bool   // it is given as false, with degree 0
	Rest     uint64 // a digest of the given row's other columns, where a count must tell
}

// Atom spells the fact without its degree.
func (f Fact) Atom() string {
	args := make([]string, len(f.Args))
	for i, arg := range f.Args {
		args[i] = Constant(f.Relation.Columns[i].Shown(arg))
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

// Deduce completes a group of relations that depend on one another.
type Deduce struct {
	Task      facts.Task
	Relations []*Relation
	Start     []*Nest // of the clauses that read none of the group
	Round     []*Nest // of the others, once for each literal that does
	Doubts    []*Nest // each finds a binding in which a clause is undecided, and so the group incomplete
}

// Optimises reports whether one of the relations has a min or max column.
func (s *Deduce) Optimises() bool {
	return slices.ContainsFunc(s.Relations, func(r *Relation) bool { return r.Keeps() != facts.KeepsAll })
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
	Deduces   []*Deduce // in a test, what it needs and the model does not
}

// Reads implements Step.
func (s *Ask) Reads(visit func(Slot)) {
	for _, step := range s.Deduces {
		step.Reads(visit)
	}
	taskReads(&s.Task, visit)
}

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
	Needs  []int     // it runs only if these relations are complete,
	Lacks  *Relation // and this one is not; or nil
	Moves  []Move
}

// Op is what a Move does.
type Op uint8

// The ops. Each passes a degree on to the next move, never or once or many times.
const (
	Scan      Op = iota // for each of the Literal's Rows that has the Key and passes the Checks
	Probe               // with the best degree among the rows that have the Key
	Lacks               // if Head does not yet have that degree
	Fork                // by Moves, in place of the rest, where the second of Rivals has fewer rows than the first
	Compare             // if the Literal holds of its two arguments
	Copy                // Register takes the value of From
	Load                // Register's slot takes what its cell stands for
	Intern              // Register takes the cell for what its slot holds
	Lookup              // the same, but 0 for a number that no fact can hold
	Compute             // Register's slot takes Value, if that is finite
	Enumerate           // Register's slot takes each number of the Literal's range
	InRange             // if that range has the number in Register's slot
	Work                // the Operation is done
	Filter              // with the degree Value
	Require             // the record fails with Cause if Value exceeds 0
	Gather              // Aggregate's slot takes its result, by Moves
	Weigh               // the degree is multiplied by Value
	Repeat              // once for each given row of the Literal, whose Key is the fact
	Collect             // ends an Aggregate's Moves, with Value
	Derive              // ends a clause's. The last argument of a min or max may be only in the slot of Register
	Doubt               // ends the search for an undecided clause, with Cause or else what Head's relation wants
)

// Move is one level of a join's nested loops.
type Move struct {
	Op      Op
	Literal *Literal // that it helps to decide, if any

	Rows   join.Rows
	Key    []int   // columns, in order
	Binds  []int   // columns whose registers take the row's cells,
	Checks []int   // and then those that must equal their arguments
	Limits []Limit // in the order of their columns

	Head      Atom
	Register  *Register
	From      Argument
	Value     Expr
	Cause     string
	Merging   facts.Merging
	Operation *Operate
	Aggregate *Aggregate
	Moves     []Move
	Rivals    []Move // the Scans with which the two ways of a Fork start
}

// IsGrouped reports whether a scan reads the entries of an index, and not a span of rows.
func (m *Move) IsGrouped() bool { return len(m.Key) > 0 || m.Limits != nil }

// KeyBits names the index that the move reads.
func (m *Move) KeyBits() (bits uint64) {
	columns := m.Key
	if m.Rows == join.DistinctRows {
		columns = m.Binds
	}
	for _, column := range columns {
		bits |= 1 << column
	}
	return bits
}

// Offset is where a scanned column stands: in an index's entry, or in a row.
func (m *Move) Offset(column int) int {
	if m.Rows == join.DistinctRows {
		return slices.Index(m.Binds, column)
	} else if !m.IsGrouped() {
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
