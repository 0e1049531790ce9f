// Package ground turns the rows of a database into a Hopfield network, and the
// network's relaxed state into facts.
//
// The joins are ordinary deduction. The compiler gives each statement of a block
// a relation with a row for each of its groundings, so what is left to do here is
// to spell each row as literals.
package ground

import (
	"context"
	"math"
	"runtime"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// None stands where a relation's number is not needed.
const None = -1

// Block is the plan of a hopfield block.
type Block struct {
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
	}, nil)
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if !db.Knows(&b.Task) {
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
	err = db.Deduce(&b.Task, frame, func() { g = b.ground(db) }, nil)
	return g, err
}

func (b *Block) store(db *facts.Database, frame []float64, o *Outcome) {
	frame[b.Cost], frame[b.Energy] = o.Cost(o.State), o.Energy(o.State)
	frame[b.Solved], frame[b.Proved] = value.Truth(o.Solved()), value.Truth(o.Proved)
	if frame[b.Value] = 1; !o.Solved() {
		frame[b.Value] = math.NaN()
		for _, choice := range b.Choices {
			db.Relations[choice.Relation].Unknown = true
		}
		return
	}
	for atom, truth := range o.State {
		if truth {
			relation, row := o.Atom(atom)
			db.Relations[relation].Add(1, row...)
		}
	}
}
