// Package ground turns the rows of a database into a Hopfield network, and the
// network's relaxed state into facts.
//
// The joins are ordinary deduction. The compiler gives each statement of a block
// a relation with a row for each of its groundings, so what is left to do here is
// to spell each row as literals.
package ground

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sort"
	"time"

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

	Value, Cost, Bound, Energy, Solved, Proved int // slots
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
//
// The search ends a little before the deadline of the database's context, with the
// best state so far, which leaves the rest of the model time to use that.
func (b *Block) Run(db *facts.Database, frame []float64, seed uint64, jobs int) (outcome *Outcome, err error) {
	ctx, search := contextOf(db), b.Search
	if search.Seed, search.Jobs = seed, jobs; jobs == 0 {
		search.Jobs = runtime.GOMAXPROCS(0)
	}
	hurried := false
	err = db.Deduce(&b.Task, frame, func() {
		start := time.Now()
		g, early := b.ground(db), ctx
		if deadline, is := ctx.Deadline(); is {
			const usualReserve = 20 * time.Millisecond
			left := time.Until(deadline)
			var stop func()
			early, stop = context.WithTimeout(ctx, left-max(left/10, min(left/2, usualReserve+time.Since(start))))
			defer stop()
		}
		outcome = &Outcome{g, g.Solve(early, search)}
		if hurried = early.Err() != nil; ctx.Err() != nil {
			db.Fail("was interrupted") // so that the database keeps nothing of it
		}
		b.store(db, frame, outcome)
	})
	if hurried {
		db.Forget(&b.Task)
	}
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

func contextOf(db *facts.Database) context.Context {
	if db.Context == nil {
		return context.Background()
	}
	return db.Context
}

// Slots lists those that the block writes.
func (b *Block) Slots() []int { return []int{b.Value, b.Cost, b.Bound, b.Energy, b.Solved, b.Proved} }

// Ground returns a block's network in place of running it, or nil if something
// that it reads has no value.
func (b *Block) Ground(db *facts.Database, frame []float64) (g *Grounding, err error) {
	err = db.Deduce(&b.Task, frame, func() { g = b.ground(db) })
	return g, err
}

// Attributes are what a search has shown, with NaN for no value.
type Attributes struct{ Cost, Bound, Energy, Solved, Proved float64 }

// Attributes leaves Solved unknown where a search has neither found a plan nor shown that there is none.
func (o *Outcome) Attributes() Attributes {
	a := Attributes{o.Cost(o.State), o.Least(&o.Result), o.Energy(o.State), value.Truth(o.Solved()), value.Truth(o.Proved)}
	if o.Impossible() {
		a.Bound = math.NaN()
	} else if !o.Solved() {
		a.Solved = math.NaN()
	}
	return a
}

func (b *Block) store(db *facts.Database, frame []float64, o *Outcome) {
	a := o.Attributes()
	frame[b.Cost], frame[b.Bound], frame[b.Energy], frame[b.Solved], frame[b.Proved] = a.Cost, a.Bound, a.Energy, a.Solved, a.Proved
	if frame[b.Value] = 1; !o.Solved() {
		why := "no solution was found for "
		if frame[b.Value] = math.NaN(); o.Proved {
			why = "no solution exists for "
		}
		db.Lack(why+b.Name, b.Task.Derives...)
		return
	}
	for atom, truth := range o.State {
		if truth {
			relation, row := o.Atom(atom)
			db.Relations[relation].Add(1, row...)
		}
	}
}

// Statement is a clause, a bound on a count or a sum, or an atom to keep.
type Statement struct {
	Label           string // names it in an error
	Relation        int    // has a row for each grounding; None for a statement that is ground
	Parts           []Part
	Cost, Limit     *Arg // nil for a hard statement, and for a clause
	AtLeast, AtMost bool
	Keep            bool // its atom is true in the first state; it is a clause only if it has a cost
}

func (s *Statement) weighted() bool {
	return slices.ContainsFunc(s.Parts, func(p Part) bool { return p.Weight != nil })
}

// Part is a chosen atom in a statement.
type Part struct {
	Choice   int
	Args     []Arg
	Counted  bool // or else the statement holds wherever the atom is as Positive says
	Positive bool
	Weight   *Arg // of a counted atom, in the same row as Args; nil in a plain count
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
type Origin struct {
	Statement, Row int32
	AtMost         bool // it is the upper half of a bound
}

func (g *Grounding) row(origin Origin) []facts.Cell {
	if relation := g.block.Statements[origin.Statement].Relation; relation != None {
		return g.db.Relations[relation].Row(int(origin.Row))
	}
	return nil
}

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
	costs           []float64
	total, units    float64 // of the soft constraints
	rows            facts.Tuples
	cells           []facts.Cell
	escapes         []hopfield.Literal
	members, signed []member
	terms           []hopfield.Term
	escaping        [][]hopfield.Literal // by row
	counting        [][]member
}

// greatestTotal limits costs and weights, since the energy holds their products.
const greatestTotal = 1e150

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
		g.instance(s, Origin{Statement: int32(i)}, nil)
		return
	}
	relation := &g.db.Relations[s.Relation]
	g.gather(s, relation, relation.Len())
	for _, row := range relation.Sorted() {
		g.instance(s, Origin{Statement: int32(i), Row: int32(row)}, relation.Row(int(row)))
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
			g.escaping, g.counting = make([][]hopfield.Literal, rows), make([][]member, rows)
			g.index(relation)
		}
		members := &g.db.Relations[part.Members]
		for i := 0; i < members.Len(); i++ {
			cells, row := members.Row(i), 0
			if relation != nil {
				row = g.rows.Find(cells[:relation.Arity()])
			}
			if literal, exists := g.literal(part, cells); exists && part.Counted {
				g.counting[row] = append(g.counting[row], g.member(part, literal, cells))
			} else if exists {
				g.escaping[row] = append(g.escaping[row], literal)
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

func (g *grounder) member(part *Part, literal hopfield.Literal, row []facts.Cell) member {
	if part.Weight == nil {
		return member{literal, 1}
	}
	return member{literal, g.db.Number(part.Weight.in(row))}
}

// collect finds the members and the escapes of a gathered grounding. It reports false for one that always holds.
func (g *grounder) collect(s *Statement, origin Origin, row []facts.Cell) bool {
	g.escapes, g.members = g.escapes[:0], g.members[:0]
	if g.escaping != nil {
		g.escapes, g.members = append(g.escapes, g.escaping[origin.Row]...), append(g.members, g.counting[origin.Row]...)
	}
	for p := range s.Parts {
		part := &s.Parts[p]
		if part.Members != None {
			continue
		}
		switch literal, exists := g.literal(part, row); {
		case exists && part.Counted:
			g.members = append(g.members, g.member(part, literal, row))
		case exists:
			g.escapes = append(g.escapes, literal)
		case !part.Positive:
			return false
		}
	}
	return true
}

func (g *grounder) instance(s *Statement, origin Origin, row []facts.Cell) {
	if !g.collect(s, origin, row) {
		return
	}
	if s.Keep {
		if g.Start = append(g.Start, g.escapes...); s.Cost == nil {
			return
		}
	}
	cost := g.cost(s, row)
	if g.terms = g.terms[:0]; s.Limit == nil {
		g.add(origin, 1, cost)
		return
	}
	slices.SortFunc(g.members, func(a, b member) int {
		if a.literal != b.literal {
			return cmp.Compare(a.literal, b.literal)
		}
		return cmp.Compare(a.weight, b.weight)
	})
	limit := g.db.Number(s.Limit.in(row))
	least, most := limit, limit
	if !s.weighted() {
		g.members, least, most = slices.Compact(g.members), math.Ceil(nearlyWhole(limit)), math.Floor(nearlyWhole(limit))
		if s.AtLeast && s.AtMost && least != most {
			g.db.Fail(fmt.Sprintf("asks for exactly %v, which is not a whole number", limit))
		}
	}
	if s.AtLeast {
		g.weigh(origin, 1, least, cost)
	}
	if origin.AtMost = true; s.AtMost {
		g.weigh(origin, -1, most, cost)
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

// add asks that the sizes of the terms that hold come to a need, or else that an escape holds.
// It reports false where that is always so.
func (g *grounder) add(origin Origin, need, cost float64) (added bool) {
	if need <= 0 || cost == 0 {
		return false
	}
	const mostLiterals, beyondReach, mostUnits = 1 << 29, 1 << 53, 1 << 60
	if limit := min(g.db.Limit, mostLiterals); len(g.Literals)+len(g.terms)+len(g.escapes) > limit {
		g.db.Fail(fmt.Sprintf("grounds beyond the limit of %d literals; narrow it, or raise the limit with --max-facts (MaxFacts in Go)", limit))
	}
	weight := uint64(1)
	if math.IsInf(cost, 1) {
		weight, cost, need = hopfield.Hard, 0, min(need, beyondReach)
	} else {
		g.total, g.units = g.total+float64(cost*need), g.units+need
	}
	if g.total > greatestTotal {
		g.db.Fail(fmt.Sprintf("takes the sum of the costs beyond %v", greatestTotal))
	} else if g.units > mostUnits || need*float64(len(g.escapes)) > mostUnits {
		g.db.Fail("has weights that overflow; give them fewer digits")
	}
	if need == 1 && len(g.terms) == 0 {
		added = g.Add(g.escapes, 1, weight)
	} else {
		for _, escape := range g.escapes {
			g.terms = append(g.terms, hopfield.Term{Literal: escape, Size: int64(need)})
		}
		added = g.AddSum(g.terms, int64(need), weight)
	}
	if added {
		g.costs, g.Origins = append(g.costs, cost), append(g.Origins, origin)
	}
	return added
}
