package runtime_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

// gridModel has a rule for most combinations of its inputs' terms.
func gridModel(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	source, conditions := "", []string{""}
	for input := range 1 + random.IntN(4) {
		terms, width, ramps := 2+random.IntN(5), []float64{1, 1, 1, 0.4, 1.5}[random.IntN(5)], random.IntN(2) == 0
		source += fmt.Sprintf("input x%d 0..%d %s {\n", input, terms-1, pick("", "", "", "", "optional"))
		var longer []string
		for i := range terms {
			c := float64(i)
			switch {
			case ramps && i == 0:
				source += fmt.Sprintf("t0 = ramp(%v, 0)\n", width)
			case ramps && i == terms-1:
				source += fmt.Sprintf("t%d = ramp(%v, %v)\n", i, c-width, c)
			default:
				source += fmt.Sprintf("t%d = triangle(%v, %v, %v)\n", i, c-width, c, c+width)
			}
		}
		for _, before := range conditions {
			for i := range terms {
				longer = append(longer, fmt.Sprintf("%s and x%d is t%d", before, input, i))
			}
		}
		source, conditions = source+"}\n", longer
	}
	source += "output y 0..10 { " + pick("t0, t1, t2", "t0, t1, t2, t3, t4", "t0 = 1, t1 = 4, t2 = 9", "t0 = 2 * x0 + 1, t1 = 3 - x0, t2 = 5") + " }\n"
	for i, condition := range conditions {
		if i < len(conditions)/2 || random.IntN(8) > 0 {
			source += fmt.Sprintf("if %s then y is t%d\n", strings.TrimPrefix(condition, " and "), random.IntN(3))
		}
	}
	return source
}

// The interpreter's short cuts give the very bits that the plan's own steps do, on the corners of terms too.
func TestRulesKeepThePlansBits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		source := gridModel(random)
		file, err := parser.Read("grid.fzr", strings.NewReader(source), nil)
		require.NoError(t, err, source)
		model, err := compiler.Compile(file)
		require.NoError(t, err, source)
		machine, frame := runtime.NewProgram(model).NewMachine(), make([]float64, len(model.Slots))
		for range 50 {
			for _, input := range model.Inputs {
				x := input.High * random.Float64()
				if kind := random.IntN(6); kind < 2 {
					x = math.Round(x)
				} else if kind == 2 && input.Optional {
					x = math.NaN()
				}
				frame[input.Given], machine.Inputs()[input.Given] = x, x
			}
			for _, step := range model.Steps {
				switch step := step.(type) {
				case *plan.Admit:
					frame[step.To], _ = step.Range.Admit(frame[step.From]) // all are in range
				case *plan.Assign:
					frame[step.To] = step.Value.Eval(frame, 0)
				case *plan.Infer:
					err = step.RuleBase.Infer(frame, new(fuzzy.Work))
				}
			}
			if y := model.Outputs[0]; err != nil {
				require.Equal(t, err, machine.Run(nil))
			} else {
				require.NoError(t, machine.Run(nil))
				require.Equal(t, fmt.Sprint(frame[y.Value]), fmt.Sprint(machine.Cells(y)[0]), "%v\n%s", machine.Inputs(), source)
			}
		}
	}
}
