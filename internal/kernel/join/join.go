// Package join runs clauses from tables. A clause is a list of moves, each a level of
// nested loops, which are linked into closures once. The interpreter runs every clause
// so. A generated package has loops of its own, until they would be slow to compile.
package join

import (
	"slices"
	"sync"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
)

// Joiner is what one goroutine's joins work in.
type Joiner struct {
	DB    *facts.Database
	Frame []float64
	Cells []facts.Cell // by register

	Watched bool   // each head's Watcher is told what it derives
	Prover  Prover // nil unless derivations are recorded
	Owner   any    // for moves and watchers that are not of this package

	row    [facts.MaxArity]facts.Cell
	limits []float64
	fold   *facts.Fold // of the innermost aggregate
	tried  float64     // the degree of the last Trial
}

// Prover is what joins need of a proof.Prover.
type Prover interface {
	Forget(task *facts.Task)
	Record(clause int, degree float64, row ...facts.Cell) (cells []facts.Cell, isBest bool)
}

// Formula computes a number from the frame.
type Formula interface {
	Eval(f []float64, unused float64) float64
}

// Arg is a register's number or, where that is negative, a constant.
type Arg struct {
	Register int32
	Constant facts.Cell
}

func (j *Joiner) cell(arg Arg) facts.Cell {
	if arg.Register < 0 {
		return arg.Constant
	}
	return j.Cells[arg.Register]
}

// fill returns the arguments' cells, until the next call.
func (j *Joiner) fill(args []Arg) []facts.Cell {
	row := j.row[:len(args)]
	for i, arg := range args {
		row[i] = j.cell(arg)
	}
	return row
}

// Next runs the rest of a join, for one binding of the degree given.
type Next func(j *Joiner, degree float64)

// Move passes a degree on to the next, never or once or many times. plan.Op describes them.
type Move interface{ Link(next Next) Next }

// Link chains moves into one, which ends in last.
func Link(moves []Move, last Next) Next {
	for i := len(moves) - 1; i >= 0; i-- {
		last = moves[i].Link(last)
	}
	return last
}

// Step is a Deduce or an Ask.
type Step interface{ Link() func(*Joiner) error }

// Program is some steps in a row, for a generated package. It is safe for concurrent use.
type Program struct {
	Steps     []Step
	Registers int

	once   sync.Once
	linked []func(*Joiner) error
}

// Run equips a joiner, and takes it through the steps. The prover may be nil.
func (p *Program) Run(j *Joiner, db *facts.Database, frame []float64, prover Prover) error {
	p.once.Do(func() {
		for _, step := range p.Steps {
			p.linked = append(p.linked, step.Link())
		}
	})
	if j.DB, j.Frame, j.Prover, j.Watched = db, frame, prover, prover != nil; j.Cells == nil {
		j.Cells = make([]facts.Cell, p.Registers)
	}
	for _, step := range p.linked {
		if err := step(j); err != nil {
			return err
		}
	}
	return nil
}

// Deduce completes a group of relations that depend on one another.
type Deduce struct {
	Task                 *facts.Task
	Optimises            bool
	Start, Round, Doubts []Nest
}

// Nest is one way of running a clause.
type Nest struct {
	Label string // names the clause in an error
	Fresh int    // it runs only if this relation grew, or is -1,
	Needs []int  // these are complete,
	Lacks int    // and this one is not, or is -1
	Split *facts.Split
	Moves []Move
}

// Link implements Step.
func (d *Deduce) Link() func(*Joiner) error {
	start, round, doubts := linkNests(d.Start), linkNests(d.Round), linkNests(d.Doubts)
	return func(j *Joiner) error {
		first := func() {
			if j.Prover != nil {
				j.Prover.Forget(d.Task)
			}
			start(j)
		}
		var again, last func()
		if d.Round != nil {
			again = func() { round(j) }
		}
		if d.Doubts != nil {
			last = func() { doubts(j) }
		}
		if d.Optimises {
			return j.DB.Optimise(d.Task, j.Frame, first, again, last)
		}
		return j.DB.Derive(d.Task, j.Frame, first, again, last)
	}
}

func linkNests(nests []Nest) func(*Joiner) {
	joins := make([]Next, len(nests))
	for i := range nests {
		joins[i] = Link(nests[i].Moves, nil)
	}
	return func(j *Joiner) {
		for i := range nests {
			nest := &nests[i]
			if (nest.Fresh < 0 || j.DB.Relations[nest.Fresh].Grew()) && j.DB.Complete(nest.Needs...) && (nest.Lacks < 0 || !j.DB.Complete(nest.Lacks)) {
				if j.DB.Rule = nest.Label; nest.Split != nil && !j.Watched && j.DB.Shares(nest.Split) {
					j.share(nest.Split, joins[i])
				} else {
					joins[i](j, 1)
				}
			}
		}
	}
}

// share runs a join on all cores.
func (j *Joiner) share(split *facts.Split, join Next) {
	j.DB.Share(split, j.Frame, func(db *facts.Database, frame []float64) {
		join(&Joiner{DB: db, Frame: slices.Clone(frame), Cells: make([]facts.Cell, len(j.Cells))}, 1)
	})
}

// Ask stores an aggregate that stands outside any clause.
type Ask struct {
	Task  *facts.Task
	Label string
	Slot  int
	Moves []Move
}

// Link implements Step.
func (a *Ask) Link() func(*Joiner) error {
	answer := Link(a.Moves, nil)
	return func(j *Joiner) error {
		j.DB.Rule = a.Label
		return j.DB.Ask(a.Task, j.Frame, a.Slot, func() { answer(j, 1) })
	}
}
