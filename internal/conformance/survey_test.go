package conformance_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/prove"
	"github.com/fzr-lang/fzr/runtime"
)

// A gap that the survey shows is real, and it misses none that sampling finds. It looks only at sets that have an element in full.
func TestSurveyFindsTheGapsThatSamplesDo(t *testing.T) {
	t.Parallel()
	sampled := 0
	for seed := range *models {
		source, r := provable(seed), rand.New(rand.NewPCG(seed, 7))
		model := planOf(t, source)
		machine := runtime.NewProgram(model).NewMachine()
		for _, output := range model.Outputs {
			if output.Infer == nil || output.Default != nil {
				continue
			}
			isGap := func(trial prove.Trial) bool {
				ran, refusal := trial.Run(machine)
				return ran && refusal == nil && math.IsNaN(machine.Cells(output)[0])
			}
			survey, g := prove.NewSurvey(model), prove.NewGraph()
			found := survey.Gap(output)
			require.True(t, found == nil || isGap(*found), source)

			frame, seen := survey.Lower(g), false
			frame.Slot(output.Value)
			for i := 0; i < 200 && !seen; i++ {
				for trial := range frame.Trials(randomPoint(r, g, randomBox(r, g))) {
					for _, v := range model.Inputs {
						if cells := trial.Record.CellsOf(v); v.Kind == plan.Set && !math.IsNaN(cells[0]) {
							cells[r.IntN(len(cells))] = 1
						}
					}
					seen = isGap(trial)
					break
				}
			}
			if seen {
				sampled++
			}
			assert.False(t, seen && found == nil, "seed %d: %s\n%s", seed, output.Name, source)
		}
	}
	require.Positive(t, sampled)
}
