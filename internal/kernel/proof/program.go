// Package proof is the part of an explanation that concerns facts: why one holds,
// from the derivations that the joins have recorded, and why one does not.
//
// It matches atoms against the finished database, and leaves every comparison and
// formula to the back end's own code, as a Trial.
package proof

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/spell"
)

// Program is a model's clauses as they are written.
type Program struct {
	Relations []Relation // as in a database
	Clauses   []Clause
	Asks      []Ask
}

// Relation is where a relation's facts come from.
type Relation struct {
	Name     string            // as it is written
	Hidden   bool              // no model can name it
	Subgoal  bool              // and its one clause is a part of another's body
	Spellers []explain.Speller // by column, if one holds times
	Clauses  []int
	OnDemand bool    // the evaluation leaves it for the prover to deduce
	Chosen   bool    // by an engine, whose variable is all that it Reads
	Reads    []int32 // variables that its clauses read, not counting other clauses
}

// Clause is a Horn clause.
type Clause struct {
	Source    explain.Source // empty where it only passes on stored facts
	Head      Atom
	Body      []Literal
	Registers []string // its logic variables; "" for one that has no name
	Weighted  bool
	Weight    *Literal // if its relation is deduced on demand
	Reads     []int32  // variables that its weight and its computed arguments read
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
	Crisp   bool  // it sees the facts of degree above 0.5, as certain
	Recurs  bool  // it reads a min or max column within that column's recursion
	Needs   []int // it is unknown while one of these relations is incomplete

	Text    string
	Implied bool // the source does not spell it, as for the equation of a computed argument
	Trials  []Trial
	Partial bool    // it is undefined for some ordinary numbers
	Ranges  bool    // it can give its register many cells
	Reads   []int32 // variables
	Folds   []Fold
	Goals   []Atom // in those, and deduced on demand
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
	Relations []int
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

// FactsShown is how many of a variable's facts are listed.
const FactsShown = 10

// recordCharge is how many more facts one counts as when its derivation is kept.
const recordCharge = 9

// Prover records how each fact of a database came by its degree, and explains them.
type Prover struct {
	Program *Program
	DB      *facts.Database

	trace   *explain.Trace
	try     func(trial int, cells []facts.Cell) float64
	records []record // by relation

	solved    map[string]bool  // the goals whose facts are all in the database
	shapes    map[int][]uint64 // by relation, the sets of columns that such goals know
	solvedFor uint64           // the database's Records then
}

// A record keeps each fact's first derivation of the highest degree. Its premises
// were final by then, so no proof runs in a circle.
type record struct {
	facts facts.Tuples
	best  []derivation // by fact
	cells []facts.Cell
}

type derivation struct {
	clause int
	degree float64
	cells  int // where those of its registers start
}

// New returns a prover, and makes it the trace's Facts. Try runs a Trial on the
// cells of a clause's registers, and returns the condition's degree.
func New(program *Program, db *facts.Database, t *explain.Trace, try func(trial int, cells []facts.Cell) float64) *Prover {
	p := &Prover{Program: program, DB: db, trace: t, try: try, records: make([]record, len(program.Relations))}
	t.Facts = p
	return p
}

// Of returns a trace's prover.
func Of(t *explain.Trace) *Prover { return t.Facts.(*Prover) }

// Forget drops the derivations of the relations that a task is about to deduce.
func (p *Prover) Forget(task *facts.Task) {
	for _, relation := range task.Derives {
		r := &p.records[relation]
		r.facts.Reset(p.DB.Relations[relation].Arity())
		r.best, r.cells = r.best[:0], r.cells[:0]
	}
}

// Record notes that a clause has derived a fact. If that is the best way so far, it
// returns the cells of the clause's registers, for the caller to fill those that are bound.
func (p *Prover) Record(clause int, degree float64, row ...facts.Cell) (cells []facts.Cell, isBest bool) {
	c := &p.Program.Clauses[clause]
	r := &p.records[c.Head.Relation]
	i, isNew := r.facts.Intern(row)
	if isNew {
		p.DB.Charge(recordCharge)
		r.best = append(r.best, derivation{})
	}
	if degree <= r.best[i].degree {
		return nil, false
	}
	r.best[i] = derivation{clause, degree, len(r.cells)}
	r.cells = append(r.cells, make([]facts.Cell, len(c.Registers))...)
	return r.cells[r.best[i].cells:], true
}

// derivationOf returns how a derived fact came to hold.
func (p *Prover) derivationOf(relation int, row []facts.Cell) (*Clause, []facts.Cell) {
	r := &p.records[relation]
	best := r.best[r.facts.Find(row)]
	clause := &p.Program.Clauses[best.clause]
	return clause, r.cells[best.cells:][:len(clause.Registers)]
}

// Constant spells a value as an argument.
func Constant(v facts.Value) string {
	if v.IsNumber {
		return spell.Number(v.Number)
	}
	return spell.Text(v.Text)
}

// Spell writes an atom, with _ for a cell that is 0.
func (p *Prover) Spell(relation int, row []facts.Cell) string {
	args, spellers := make([]string, len(row)), p.Program.Relations[relation].Spellers
	for i, cell := range row {
		if args[i] = "_"; cell != 0 && i < len(spellers) && spellers[i] != nil {
			args[i] = spell.Text(spellers[i].Spell(p.DB.Number(cell)))
		} else if cell != 0 {
			args[i] = Constant(p.DB.Value(cell))
		}
	}
	return spell.Atom(p.Program.Relations[relation].Name, args)
}

// Knows implements explain.Facts.
func (p *Prover) Knows(relation int) bool {
	return p.DB.Complete(relation) || p.DB.Relations[relation].Len() > 0
}

// Wanting implements explain.Facts.
func (p *Prover) Wanting(ask int32) string { return p.DB.Wanting(p.Program.Asks[ask].Relations...) }

// List implements explain.Facts.
func (p *Prover) List(relations []int, format func(float64) string) string {
	var texts []string
	total := 0
	for _, relation := range relations {
		rows := &p.DB.Relations[relation]
		total += rows.Len()
		for _, i := range p.strongest(relation, FactsShown-len(texts)) {
			text := p.Spell(relation, rows.Row(int(i)))
			if degree := rows.Degree(int(i)); degree < 1 {
				text += " with " + format(degree)
			}
			texts = append(texts, text)
		}
	}
	if total > len(texts) {
		texts = append(texts, "and "+strconv.Itoa(total-len(texts))+" more")
	}
	if !p.DB.Complete(relations...) {
		texts = append(texts, "and perhaps others")
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

// strongest returns at most so many of a relation's rows, in sorted order.
func (p *Prover) strongest(relation, most int) (kept []uint32) {
	rows := &p.DB.Relations[relation]
	for _, i := range rows.Sorted() {
		if kept = append(kept, i); len(kept) > most {
			weakest := most
			for j := most - 1; j >= 0; j-- {
				if rows.Degree(int(kept[j])) < rows.Degree(int(kept[weakest])) {
					weakest = j
				}
			}
			kept = slices.Delete(kept, weakest, weakest+1)
		}
	}
	return kept
}

// Result says what an aggregate or an atom came to.
func Result(text string, x float64, format func(float64) string) string {
	if math.IsNaN(x) {
		return text + " has no value"
	}
	return text + " = " + format(x)
}

func (p *Prover) result(fold *Fold) string {
	p.trace.Rest(fold.Over...)
	return Result(fold.Text, p.trace.Frame[fold.Slot], spell.Value)
}

// Query proves each literal of a query's first answers, or else says why it has none.
func (p *Prover) Query(answers, most int) (proofs []explain.Proof) {
	rows := &p.DB.Relations[answers]
	if rows.Len() == 0 {
		if unknown := p.others("any answer", answers); unknown != nil {
			return unknown
		}
		failure := p.newTree().refute(answers, make([]facts.Cell, rows.Arity()), -1)
		if len(failure.Premises) == 0 {
			return []explain.Proof{failure}
		}
		explain.Source{}.Cite(&failure.Premises[0])
		return failure.Premises
	}
	for _, i := range rows.Sorted()[:min(rows.Len(), most)] {
		proofs = append(proofs, p.newTree().prove(answers, rows.Row(int(i)), -1).Premises...)
	}
	return append(proofs, p.others("any other answer", answers)...)
}

// others says what a relation wants, if it may have more facts than those found.
func (p *Prover) others(what string, relation int) []explain.Proof {
	if p.DB.Complete(relation) {
		return nil
	}
	return []explain.Proof{p.newTree().unknown(explain.Proof{Literal: what}, relation)}
}

// Grounds proves what a row of a hidden relation was joined from, but for given facts.
func (p *Prover) Grounds(relation int, row []facts.Cell) (premises []explain.Proof) {
	if len(p.Program.Relations[relation].Clauses) == 0 {
		return nil
	}
	for _, premise := range p.newTree().prove(relation, row, -1).Premises {
		if premise.Note != given {
			premises = append(premises, premise)
		}
	}
	return premises
}

// Deduction is the Cause of a relation's facts.
type Deduction struct {
	Proved int // how many of them, at most
}

// Explain proves the strongest few facts, or says why there are none.
func (d *Deduction) Explain(s *explain.Subject) {
	p, relation := Of(s.Trace), s.Variable.Relations[0]
	rows := &p.DB.Relations[relation]
	if rows.Len() == 0 {
		s.Finding.Proofs = []explain.Proof{p.newTree().refute(relation, make([]facts.Cell, rows.Arity()), 0)}
	}
	for _, i := range p.strongest(relation, d.Proved) {
		s.Finding.Proofs = append(s.Finding.Proofs, p.newTree().prove(relation, rows.Row(int(i)), 0))
	}
	if rows.Len() > 0 {
		s.Finding.Proofs = append(s.Finding.Proofs, p.others("any other fact", relation)...)
	}
	if rows.Len() > d.Proved {
		p.restOnAll(relation, map[int]bool{})
	}
}

// restOnAll stands for proofs that are left out: it rests on all that they might.
func (p *Prover) restOnAll(relation int, seen map[int]bool) {
	if seen[relation] {
		return
	}
	seen[relation] = true
	r := &p.Program.Relations[relation]
	p.trace.Rest(r.Reads...)
	for _, clause := range r.Clauses {
		p.restOnBody(p.Program.Clauses[clause].Body, seen)
	}
}

func (p *Prover) restOnBody(body []Literal, seen map[int]bool) {
	for i := range body {
		if body[i].Trials == nil {
			p.restOnAll(body[i].Atom.Relation, seen)
		}
	}
}
