package tune

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

func compile(t *testing.T, source string) *plan.Model {
	t.Helper()
	file, err := parser.Read("model.fzr", strings.NewReader(source), nil)
	require.NoError(t, err)
	model, err := compiler.Compile(file)
	require.NoError(t, err, source)
	return model
}

// reread takes a tuned model through its text, as a user would.
func reread(t *testing.T, outcome *Outcome) (*plan.Model, string) {
	t.Helper()
	text := string(lang.Format(outcome.File))
	return compile(t, text), text
}

// taught draws random inputs, with a teacher's outputs as their targets.
func taught(teacher *plan.Model, rows int, seed uint64) *dataset.Data {
	random := rand.New(rand.NewPCG(seed, 0))
	data, m, state := dataset.New("data", teacher), runtime.NewProgram(teacher).NewMachine(), runtime.NewProgram(teacher).NewState()
	for _, v := range teacher.Outputs {
		data.Targets = append(data.Targets, &dataset.Target{Name: v.Name, Kind: v.Kind, Classes: v.Elements, Width: v.Cells()})
	}
	for line := range rows {
		for _, v := range teacher.Inputs {
			low, high := extentOf(v)
			cells, x := m.Inputs()[v.Given:][:v.Cells()], low+(high-low)*random.Float64()
			for i := range cells {
				switch v.Kind {
				case plan.Category:
					cells[i] = float64(random.IntN(len(v.Elements)))
				case plan.Set:
					cells[i] = random.Float64()
				default:
					cells[i] = x
				}
			}
		}
		data.Add(m.InputRecord(), "", line)
		err := m.Run(state)
		for i, v := range teacher.Outputs {
			for _, cell := range m.Cells(v) {
				if err != nil {
					cell = math.NaN()
				}
				data.Targets[i].Cells = append(data.Targets[i].Cells, cell)
			}
		}
	}
	return data
}

// errorOn is a model's RMSE or share of wrong classes, found by the interpreter alone.
// No answer counts as an error of 1.
func errorOn(t *testing.T, model *plan.Model, data *dataset.Data) float64 {
	t.Helper()
	var sum, cells float64
	target := data.Targets[0]
	require.NoError(t, data.Run(t.Context(), model, 1, func(row int, m *runtime.Machine, err error) {
		for i := 0; i < target.Width && target.Known(row); i++ {
			miss := m.Cells(model.Named[target.Name])[i] - target.Row(row)[i]
			if err != nil || math.IsNaN(miss) || target.Kind == plan.Category && miss != 0 {
				miss = 1
			}
			sum, cells = sum+miss*miss, cells+1
		}
	}))
	if target.Kind == plan.Category {
		return sum / cells
	}
	return math.Sqrt(sum / cells)
}
