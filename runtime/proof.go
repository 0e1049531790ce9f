package runtime

import (
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/legend"
)

// record tells the prover of a derivation, and of the registers that it has bound.
func (j *joiner) record(clause *plan.Clause, bound []legend.Binding, degree float64, row []facts.Cell) {
	if cells, isBest := j.prover.Record(j.recorded[clause], degree, row...); isBest {
		j.give(cells, bound)
	}
}

func (j *joiner) give(cells []facts.Cell, bound []legend.Binding) {
	for _, b := range bound {
		switch {
		case !b.InSlot:
			cells[b.Place] = j.cells[b.Number]
		case b.IsNumber:
			cells[b.Place] = j.db.OfNumber(j.frame[b.Slot])
		default:
			cells[b.Place] = facts.Cell(j.frame[b.Slot])
		}
	}
}

// trials returns the function by which a prover decides conditions.
func (j *joiner) trials(plans []legend.Trial) func(trial int, cells []facts.Cell) float64 {
	var degree float64
	linked := make([]move, len(plans))
	return func(trial int, cells []facts.Cell) float64 {
		plan := &plans[trial]
		if linked[trial] == nil {
			linked[trial] = func(_ *joiner, d float64) { degree = d }
			for i := len(plan.Moves) - 2; i >= 0; i-- {
				linked[trial] = linkOne(&plan.Moves[i], linked[trial])
			}
		}
		for _, b := range plan.Takes {
			j.cells[b.Number] = cells[b.Place]
		}
		degree = 0
		if linked[trial](j, 1); degree > 0 {
			j.give(cells, plan.Gives)
		}
		return degree
	}
}
