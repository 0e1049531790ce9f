package contrast

import (
	"maps"
	"slices"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/prove"
)

// Witness gives the inputs of both versions in the records that show a difference. All but the last only lead up to it.
func Witness(models [2]*plan.Model, d prove.Difference) (list []map[string]any) {
	for i, trial := range d.Trials {
		for j, record := range append(slices.Clip(trial.Earlier), trial.Record) {
			if i == 0 {
				list = append(list, map[string]any{})
			}
			maps.Copy(list[j], data.InputsOf(models[i], record))
		}
	}
	return list
}
