package facts

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// DefaultLimit is how many facts one record may derive, unless a database is
// given another Limit.
const DefaultLimit = 50_000_000

// numberCharge is how many facts a newly computed number counts as. It takes
// about that much more memory, and is what a runaway recursion is made of.
const numberCharge = 10

// degreeCharge is how many more a fact counts as where degrees are kept, which
// also takes a hash table to find them by.
const degreeCharge = 3

// A task may read so many rows, and more for each fact of the Limit. Without
// this a join that derives next to nothing could run for days.
const (
	leastWork   = 100_000_000
	workPerFact = 200
)

// patience is how many rows are read between two looks at the context and the work.
const patience = 1 << 16

// Database holds the relations of one record at a time, for one goroutine. What
// a record leaves unchanged is kept for the next, and not deduced again.
type Database struct {
	Symbols
	Relations []Relation
	Store     *Store // may be nil
	Limit     int
	Jobs      int             // goroutines that a large join may use; 0 means one for each core
	Nth       int64           // if above 0, a Range has only that one of its numbers, for a proof to try
	Context   context.Context // may be nil
	Records   uint64          // how many have begun
	Rule      string          // the clause being run, for an error to name
	Kept      map[int]any     // by task, what an engine keeps from one record to the next

	schema *Schema
	stated []int // the relations that the model or a store has facts of
	clock  uint64
	task   uint64    // when the running one began, or 0
	runs   []lastRun // by task
	fault  lastingFault
	folds  []Fold
	lanes  []int // the Counted relations that have a lineage
	broken bool  // a task stopped half-way
	gave   bool  // the record has facts

	room     int     // facts that may still be derived
	derived  int     // by the tasks whose results stand
	patience int     // rows until they are next counted
	work     float64 // rows that the running task has read, as far as they are counted
	level    float64 // in a recursion, the highest degree that can still come
	agenda   agenda

	piece     piece   // of the next span, in a join that is shared
	whole     int     // that span's length
	pieceWork float64 // of the last piece
	outboxes  []outbox
	rests     map[*Split]float64 // the work that a join does alone before its next wave

	snapshot *Snapshot // of the Store, for this record
	pairing  mirror
	settled  int // how many cells the first record left since a fresh start
	found    []int
	wanted   [MaxArity]Cell

	scratch Tuples
	key     [MaxArity]Cell
	entry   [MaxArity + 1]Cell
}

// NewDatabase returns a database with room for a model's tasks and folds.
func NewDatabase(schema *Schema, tasks, folds int) *Database {
	db := &Database{
		Relations: make([]Relation, len(schema.Tables)), Limit: DefaultLimit, Kept: map[int]any{},
		schema: schema, runs: make([]lastRun, tasks), folds: make([]Fold, folds), broken: true,
	}
	for i := range db.Relations {
		r, table := &db.Relations[i], &schema.Tables[i]
		r.db, r.number, r.surcharge = db, uint32(i), table.Surcharge
		if table.Arity > 2 { // such rows have no compact form
			r.surcharge = max(r.surcharge, table.Arity-1)
		}
		r.rows.Reset(table.Arity)
		if table.Input != "" || table.Counted || len(table.Degrees) > 0 {
			db.stated = append(db.stated, i)
		}
		if table.Lineage != 0 {
			r.ledger.lane, db.lanes = len(db.lanes), append(db.lanes, i)
		}
	}
	return db
}

func (db *Database) tick() uint64 {
	db.clock++
	return db.clock
}

// Begin starts a record, with the facts of the model and of the store's latest
// snapshot alone. Earlier cells lose their meaning.
func (db *Database) Begin() {
	db.room, db.level, db.derived = math.MaxInt, 0, 0
	if db.Records++; db.settled == 0 {
		db.settled = db.Len()
	}
	afresh := !db.follows() || db.broken || db.littered()
	if afresh {
		if db.extend(&db.schema.Symbols); db.snapshot != nil {
			db.reflect()
		}
		clear(db.runs)
		db.agenda, db.broken, db.settled = agenda{}, false, 0
		for i := range db.Relations {
			db.Relations[i].Clear()
			db.Relations[i].given, db.Relations[i].varies = false, false
		}
	}
	for _, i := range db.stated {
		if r := &db.Relations[i]; r.reshelve() || afresh || r.given {
			db.restock(r)
		}
	}
	for i := 0; i < len(db.Relations) && db.gave; i++ {
		if db.Relations[i].given {
			db.restock(&db.Relations[i])
		}
	}
	db.gave = false
}

// restock takes a relation back to the facts of the model and the store.
func (db *Database) restock(r *Relation) {
	table := &db.schema.Tables[r.number]
	lineage := &db.Relations[table.Lineage]
	if r.Clear(); table.Counted {
		r.ledger.reset(table.Arity)
	}
	if table.Lineage != 0 {
		lineage.Clear()
	}
	r.given = true // so that no row counts as a record's first
	for j, degree := range table.Degrees {
		db.GiveRow(table.Origin(j).Rest, int(r.number), degree, table.Cells[j*table.Arity:][:table.Arity]...)
	}
	if r.partial = r.shelf != nil && r.shelf.len() > 0; r.partial && (table.Counted || table.Arity == 0) {
		r.fetchAll()
	}
	if r.given, r.varies = false, false; table.Lineage != 0 {
		lineage.given, lineage.varies = false, false
	}
}

// littered reports whether the cells of past records outweigh the facts that
// would have to be deduced again without them.
func (db *Database) littered() bool {
	const tolerated = 4096
	litter := db.Len() - db.schema.Len() - tolerated
	if db.snapshot != nil { // it may have fetched much, and kept little
		litter -= 2 * db.settled
	}
	for i := 0; i < len(db.Relations) && litter > 0; i++ {
		litter -= 2 * db.Relations[i].rows.count * db.Relations[i].Arity()
	}
	return litter > 0
}

// Give adds one of the record's facts, before any task has run.
func (db *Database) Give(relation int, degree float64, row ...Cell) {
	db.GiveRow(0, relation, degree, row...)
}

func (db *Database) add(r *Relation, degree float64, row []Cell) {
	if degree > 0 {
		db.gave, r.given, r.varies, r.changed = true, true, true, db.tick()
		r.Add(degree, row...)
	}
}

// Deny notes that the record gives a fact as false, which is more than its
// absence. It follows every Give, and reports false if the fact is given too.
func (db *Database) Deny(relation int, row ...Cell) bool {
	r := &db.Relations[relation]
	if r.shelf != nil && !r.given {
		r.overlay()
	}
	r.given, r.varies, r.changed, r.Denied = true, true, db.tick(), append(r.Denied, slices.Clone(row))
	return r.DegreeOf(row...) == 0
}

// Name returns what a slot holds for an input that is a name: its cell, or NaN
// for the empty text.
func (db *Database) Name(text string) float64 {
	if text == "" {
		return math.NaN()
	}
	return float64(db.OfText(text))
}

// Computed returns the cell of a number that a clause has worked out.
func (db *Database) Computed(x float64) Cell {
	before := db.Len()
	c := db.OfNumber(x)
	db.Charge((db.Len() - before) * numberCharge)
	return c
}

// A halt unwinds the joins of a task.
type halt struct{ err error }

// Fail ends the running task with an error of its current Rule.
func (db *Database) Fail(cause string) {
	panic(halt{&value.Fault{Variable: db.Rule, Cause: cause}})
}

// Charge counts memory that the running task keeps, in facts, against the Limit.
func (db *Database) Charge(facts int) {
	if db.room -= facts; db.room < 0 {
		db.overflow()
	}
}

func (db *Database) overflow() {
	db.Fail(fmt.Sprintf("derives facts beyond the limit of %d; bound it, or raise the limit with --max-facts (MaxFacts in Go)", db.Limit))
}

// spend counts the rows that joins read.
func (db *Database) spend(rows int) {
	if db.patience -= rows; db.patience < 0 {
		db.heed()
	}
}

func (db *Database) mostWork() float64 { return leastWork + workPerFact*float64(db.Limit) }

func (db *Database) heed() {
	db.work, db.patience = db.work+float64(patience-db.patience), patience
	switch most := db.mostWork(); {
	case db.task == 0:
	case db.Context != nil && db.Context.Err() != nil:
		panic(halt{db.Context.Err()})
	case db.work > most:
		db.Fail(fmt.Sprintf("reads more than %.0f million rows; let its atoms share variables, or raise the limit with --max-facts (MaxFacts in Go)", most/1e6))
	}
}

// Schema holds a model's constants, and a table for each of its relations.
type Schema struct {
	Symbols
	Tables []Table
}

// Table lists the facts that a model states of one relation, perhaps with repeats.
type Table struct {
	Input     string // the name of the input relation whose facts it takes, if any
	Arity     int
	Symmetric bool
	Keeps     Keeps
	KeepsText bool // its last column is a min or a max of texts
	Surcharge int  // how many more facts each derived row counts as
	Cells     []Cell
	Degrees   []float64 // one for each row

	Counted bool     // a sum or a count takes its rows, so none may vanish
	Repeats bool     // equal rows each count
	Lineage int      // the relation that gets its rows with their ids, or 0
	Name    string   // if it is Counted, a lineage, or keeps the best values
	Origins []Origin // of its first rows, if it is Counted
}

// NewSchema returns a schema whose cells stand for the constants, from 1 on.
func NewSchema(constants []Value, tables []Table) *Schema {
	s := &Schema{Tables: tables}
	for _, constant := range constants {
		s.Intern(constant)
	}
	return s
}

// States reports whether the model itself has a fact.
func (s *Schema) States(relation int, values ...Value) bool {
	table := &s.Tables[relation]
	if len(table.Degrees) == 0 {
		return false
	}
	row := make([]Cell, len(values))
	for i, v := range values {
		row[i] = s.own(v, v.tag())
	}
	for i := range table.Degrees {
		if stated := table.Cells[i*table.Arity:][:table.Arity]; slices.Equal(stated, row) || table.Symmetric && stated[0] == row[1] && stated[1] == row[0] {
			return true
		}
	}
	return false
}

// Add lists a fact.
func (t *Table) Add(degree float64, row ...Cell) {
	t.Cells, t.Degrees = append(roomy(t.Cells), row...), append(roomy(t.Degrees), degree)
}
