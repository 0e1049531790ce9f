package runtime

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/decision"
	"github.com/fzr-lang/fzr/internal/plan"
)

func decideOperation(step *plan.Decide) operation {
	return func(m *Machine) error {
		var room [16]float64
		f, columns := m.frame, room[:0]
		for i := range step.Columns {
			columns = append(columns, f[step.Columns[i].Slot])
		}
		row, err := step.Index.Find(columns)
		if f[step.Row] = float64(row); row < 0 {
			f[step.Row] = math.NaN()
		}
		for i := range step.Results {
			f[step.Results[i].To] = decision.Result(step.Results[i].Values, row)
		}
		return err
	}
}
