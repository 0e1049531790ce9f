// Package ground turns the rows of a database into a Hopfield network, and the
// network's relaxed state into facts.
//
// The joins are ordinary deduction. The compiler gives each statement of a block
// a relation with a row for each of its groundings, so what is left to do here is
// to spell each row as literals.
package ground

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sort"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// None stands where a relation's number is not needed.
const None = -1

// Block is the plan of a hopfield block.
type Block struct {
	Name       string // of its variable, as it is written
	Task       facts.Task
	Choices    []Choice
	Statements []Statement
	Grounded   *hopfield.Network // in place of the statements, where they are ground already
	Search     hopfield.Search

	Value, Cost, Energy, Solved, Proved int // slots
}

// Choice is a relation that the network decides.
type Choice struct {
	Relation int
	Domain   int // lists the atoms; None where they are the numbers from 1 on
}

// Outcome is what a block's search ended with.
type Outcome struct {
	*Grounding
	hopfield.Result
}

// Run grounds and relaxes a block, and stores its facts and attributes. The
// outcome is nil where the last one still stands, or the block has no value
// because something that it reads has none. With no jobs, it uses every core.
func (b *Block) Run(db *facts.Database, frame []float64, seed uint64, jobs int) (outcome *Outcome, err error) {
	ctx, search := db.Context, b.Search
	if ctx == nil {
		ctx = context.Background()
	}
	if search.Seed, search.Jobs = seed, jobs; jobs == 0 {
		search.Jobs = runtime.GOMAXPROCS(0)
	}
	err = db.Deduce(&b.Task, frame, func() {
		g := b.ground(db)
		outcome = &Outcome{g, g.Solve(ctx, search)}
		if ctx.Err() != nil {
			db.Fail("was interrupted") // so that the database keeps nothing of it
		}
		b.store(db, frame, outcome)
	})
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if !db.Complete(b.Task.Reads...) {
		for _, slot := range b.Slots() {
			frame[slot] = math.NaN()
		}
	}
	return outcome, err
}

// Slots lists those that the block writes.
func (b *Block) Slots() []int { return []int{b.Value, b.Cost, b.Energy, b.Solved, b.Proved} }

// Ground returns a block's network in place of running it, or nil if something
// that it reads has no value.
func (b *Block) Ground(db *facts.Database, frame []float64) (g *Grounding, err error) {
	err = db.Deduce(&b.Task, frame, func() { g = b.ground(db) })
	return g, err
}

func (b *Block) store(db *facts.Database, frame []float64, o *Outcome) {
	frame[b.Cost], frame[b.Energy] = o.Cost(o.State), o.Energy(o.State)
	frame[b.Solved], frame[b.Proved] = value.Truth(o.Solved()), value.Truth(o.Proved)
	if frame[b.Value] = 1; !o.Solved() {
		frame[b.Value] = math.NaN()
		db.Lack("no solution was found for "+b.Name, b.Task.Derives...)
		return
	}
	for atom, truth := range o.State {
		if truth {
			relation, row := o.Atom(atom)
			db.Relations[relation].Add(1, row...)
		}
	}
}

// Statement is a clause or a bound on a count.
type Statement struct {
	Label           string // names it in a fault
	Relation        int    // has a row for each grounding; None for a statement that is ground
	Parts           []Part
	Cost, Limit     *Arg // nil for a hard statement, and for a clause
	AtLeast, AtMost bool
}

// Part is a chosen atom in a statement.
type Part struct {
	Choice   int
	Args     []Arg
	Counted  bool // or else the statement holds wherever the atom is as Positive says
	Positive bool
	// Members is None where the atom is one for each grounding. Otherwise Args read
	// the rows of this relation, each of which starts with its grounding's.
	Members int
}

// Arg is a constant or, where that is 0, a column of a row.
type Arg struct {
	Constant facts.Cell
	Column   int
}

func (a *Arg) in(row []facts.Cell) facts.Cell {
	if a.Constant != 0 {
		return a.Constant
	}
	return row[a.Column]
}

// Grounding is a network, with the meaning of its atoms and constraints. It is
// valid until its database takes another record. Both are in the order of their
// values, so the order of the facts makes no difference to a search.
type Grounding struct {
	*hopfield.Network
	Origins []Origin // of each constraint, unless the network was held

	block   *Block
	db      *facts.Database
	domains []facts.Tuples // by choice
	firsts  []int          // the number of each one's first atom
}

// Origin is the statement that a constraint comes from, and its relation's row.
type Origin struct{ Statement, Row int32 }

// Atom returns an atom's relation and cells.
func (g *Grounding) Atom(atom int) (relation int, row []facts.Cell) {
	i := sort.SearchInts(g.firsts, atom+1) - 1
	choice := g.block.Choices[i]
	if choice.Domain == None {
		return choice.Relation, []facts.Cell{g.db.OfNumber(float64(atom + 1))}
	}
	return choice.Relation, g.domains[i].Row(atom - g.firsts[i])
}

// A grounder has the scratch space for making a Grounding.
type grounder struct {
	*Grounding
	costs              []float64
	total              float64
	rows               facts.Tuples
	cells              []facts.Cell
	escapes, counted   []hopfield.Literal
	literals           []hopfield.Literal
	escaping, counting [][]hopfield.Literal // the members, by row
}

func (b *Block) ground(db *facts.Database) *Grounding {
	g := &Grounding{Network: b.Grounded, block: b, db: db, domains: make([]facts.Tuples, len(b.Choices))}
	atoms := 0
	for i, choice := range b.Choices {
		if g.firsts = append(g.firsts, atoms); choice.Domain == None {
			continue
		}
		domain := &db.Relations[choice.Domain]
		g.domains[i].Reset(domain.Arity())
		for _, row := range domain.Sorted() {
			g.domains[i].Intern(domain.Row(int(row)))
		}
		atoms += domain.Len()
	}
	if b.Grounded == nil {
		g.Network = &hopfield.Network{Atoms: atoms}
		work := grounder{Grounding: g}
		for i := range b.Statements {
			work.statement(i)
		}
		g.Price(work.costs)
	}
	return g
}

func (g *grounder) statement(i int) {
	s := &g.block.Statements[i]
	g.db.Rule = s.Label
	if s.Relation == None {
		g.gather(s, nil, 1)
		g.instance(s, Origin{int32(i), 0}, nil)
		return
	}
	relation := &g.db.Relations[s.Relation]
	g.gather(s, relation, relation.Len())
	for _, row := range relation.Sorted() {
		g.instance(s, Origin{int32(i), int32(row)}, relation.Row(int(row)))
	}
}

// gather sorts the members of a statement's parts by grounding.
func (g *grounder) gather(s *Statement, relation *facts.Relation, rows int) {
	g.escaping, g.counting = nil, nil
	for p := range s.Parts {
		part := &s.Parts[p]
		if part.Members == None {
			continue
		}
		if g.escaping == nil {
			g.escaping, g.counting = make([][]hopfield.Literal, rows), make([][]hopfield.Literal, rows)
			g.index(relation)
		}
		lists, members := g.escaping, &g.db.Relations[part.Members]
		if part.Counted {
			lists = g.counting
		}
		for i := 0; i < members.Len(); i++ {
			member, row := members.Row(i), 0
			if relation != nil {
				row = g.rows.Find(member[:relation.Arity()])
			}
			if literal, exists := g.literal(part, member); exists {
				lists[row] = append(lists[row], literal)
			}
		}
	}
}

func (g *grounder) index(relation *facts.Relation) {
	if relation != nil {
		g.rows.Reset(relation.Arity())
		for i := 0; i < relation.Len(); i++ {
			g.rows.Intern(relation.Row(i))
		}
	}
}

// literal reports false for an atom that cannot be chosen, and so is false.
func (g *grounder) literal(part *Part, row []facts.Cell) (hopfield.Literal, bool) {
	g.cells = g.cells[:0]
	for i := range part.Args {
		g.cells = append(g.cells, part.Args[i].in(row))
	}
	place := g.domains[part.Choice].Find(g.cells)
	return hopfield.Is(g.firsts[part.Choice]+place, part.Positive), place >= 0
}

func (g *grounder) instance(s *Statement, origin Origin, row []facts.Cell) {
	g.escapes, g.counted = g.escapes[:0], g.counted[:0]
	if g.escaping != nil {
		g.escapes, g.counted = append(g.escapes, g.escaping[origin.Row]...), append(g.counted, g.counting[origin.Row]...)
	}
	for p := range s.Parts {
		part := &s.Parts[p]
		if part.Members != None {
			continue
		}
		switch literal, exists := g.literal(part, row); {
		case exists && part.Counted:
			g.counted = append(g.counted, literal)
		case exists:
			g.escapes = append(g.escapes, literal)
		case !part.Positive:
			return
		}
	}
	cost := g.cost(s, row)
	if s.Limit == nil {
		g.add(origin, 1, cost)
		return
	}
	slices.Sort(g.counted)
	g.counted = slices.Compact(g.counted)
	limit := g.limit(s, row)
	if s.AtLeast {
		g.add(origin, math.Ceil(limit), cost)
	}
	if s.AtMost { // is to say that enough of them are false
		for i, literal := range g.counted {
			g.counted[i] = literal.Not()
		}
		g.add(origin, float64(len(g.counted))-math.Floor(limit), cost)
	}
}

// cost is infinite for a hard statement.
func (g *grounder) cost(s *Statement, row []facts.Cell) float64 {
	if s.Cost == nil {
		return math.Inf(1)
	}
	cost := g.db.Number(s.Cost.in(row))
	if cost < 0 {
		g.db.Fail(fmt.Sprintf("has the negative cost %v; put a cost on the opposite instead", cost))
	}
	return cost
}

// limit takes a bound that is whole but for rounding, such as 0.1 * 30, as whole.
func (g *grounder) limit(s *Statement, row []facts.Cell) float64 {
	limit := g.db.Number(s.Limit.in(row))
	if whole := math.Round(limit); math.Abs(limit-whole) <= value.Tie*math.Abs(limit) {
		return whole
	}
	if s.AtLeast && s.AtMost {
		g.db.Fail(fmt.Sprintf("asks for exactly %v, which is not a whole number", limit))
	}
	return limit
}

// add asks that so many of the counted literals hold, or else one of the escapes.
func (g *grounder) add(origin Origin, need, cost float64) {
	if need <= 0 || cost == 0 {
		return
	}
	const mostLiterals, greatestTotal = 1 << 29, 1e150 // the energy holds products of costs and sizes
	limit := min(g.db.Limit, mostLiterals)
	if float64(len(g.Literals)+len(g.counted))+need*float64(max(1, len(g.escapes))) > float64(limit) {
		g.db.Fail(fmt.Sprintf("grounds beyond the limit of %d literals; narrow it, or raise the limit with --max-facts (MaxFacts in Go)", limit))
	}
	g.literals = append(g.literals[:0], g.counted...)
	for _, escape := range g.escapes {
		for i := 0; i < int(need); i++ {
			g.literals = append(g.literals, escape)
		}
	}
	weight := uint64(1)
	if math.IsInf(cost, 1) {
		weight, cost = hopfield.Hard, 0
	}
	if g.total += cost; g.total > greatestTotal {
		g.db.Fail(fmt.Sprintf("takes the sum of the costs beyond %v", greatestTotal))
	}
	if g.Add(g.literals, int(need), weight) {
		g.costs, g.Origins = append(g.costs, cost), append(g.Origins, origin)
	}
}
