package proof

import (
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/spell"
)

// solutionsShown is how many of an aggregate's are proved.
const solutionsShown = 3

// Answer implements explain.Facts.
func (p *Prover) Answer(number int32) explain.Proof {
	ask := &p.Program.Asks[number]
	p.trace.Rest(ask.Reads...)
	if p.trace.Lacking(ask.Reads) != "" || !p.trace.Has(ask.Fold.Slot) {
		return explain.Proof{Literal: p.result(&ask.Fold), Degree: 1}
	}
	if !ask.IsAtom {
		return p.newTree().aggregate(ask)
	}
	atom := len(ask.Body) - 1
	arguments := p.attempt(ask.Body[:atom], make([]facts.Cell, len(ask.Registers)), nil)
	return p.newTree().literal(ask.Registers, &ask.Body[atom], arguments.then, 0)
}

// aggregate proves the first few solutions that count, or says why there are none.
func (t *tree) aggregate(ask *Ask) explain.Proof {
	proof := explain.Proof{Literal: Result(ask.Fold.Text, t.trace.Frame[ask.Fold.Slot], spell.Value), Degree: 1}
	var solutions [][]facts.Cell
	s := t.attempt(ask.Body, make([]facts.Cell, len(ask.Registers)), func(cells []facts.Cell) bool {
		if !slices.ContainsFunc(solutions, func(other []facts.Cell) bool { return ask.countsOnce(cells, other) }) {
			solutions = append(solutions, slices.Clone(cells))
		}
		return len(solutions) > solutionsShown
	})
	if s.gaveUp {
		proof.Note = "it has too many candidates to show every solution"
		t.restOnBody(ask.Body, t.untold)
	} else if s.stop() != nil {
		proof.Premises = []explain.Proof{t.stopped(ask.Registers, s, 0)}
	}
	if len(solutions) > solutionsShown {
		proof.Note, solutions = fmt.Sprint("the first ", solutionsShown, " of its solutions follow"), solutions[:solutionsShown]
		t.restOnBody(ask.Body, t.untold)
	}
	for _, cells := range solutions {
		proof.Premises = append(proof.Premises, t.premises(ask.Registers, ask.Body, cells, 0)...)
	}
	return proof
}

func (a *Ask) countsOnce(cells, other []facts.Cell) bool {
	return a.Distinct != nil && !slices.ContainsFunc(a.Distinct, func(register int) bool { return cells[register] != other[register] })
}
