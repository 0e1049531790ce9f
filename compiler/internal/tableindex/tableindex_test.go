package tableindex

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/plan"
)

// naive returns the row that holds, or -1, or -2 for a fault.
func naive(step *plan.Decide, columns []float64) int {
	found := -1
	for i, row := range step.Rows {
		fails, unknown := false, false
		for _, test := range row.Tests {
			x := columns[test.Column]
			unknown = unknown || math.IsNaN(x)
			fails = fails || !math.IsNaN(x) && !slices.ContainsFunc(test.Stretches, func(s plan.Stretch) bool { return s.Low <= x && x < s.High })
		}
		switch {
		case fails, unknown && step.Unique:
		case unknown:
			return -1
		case !step.Unique:
			return i
		case found >= 0:
			return -2
		default:
			found = i
		}
	}
	return found
}

func TestTheTreeAgreesWithTryingEachRow(t *testing.T) {
	for seed := range uint64(80) {
		random := rand.New(rand.NewPCG(seed, 0))
		step := &plan.Decide{Unique: seed%3 == 0, Columns: slices.Repeat([]plan.TableColumn{{Optional: true}}, 1+random.IntN(4))}
		values, width, open := 3+random.IntN(400), 1+random.IntN(1+int(seed)), 2+random.IntN(30)
		for range 1 + random.IntN(400) {
			var row plan.TableRow
			for column := range step.Columns {
				low := float64(random.IntN(values))
				s := []plan.Stretch{{Low: low, High: low + float64(1+random.IntN(width))}}
				switch random.IntN(open) {
				case 0:
					continue
				case 1:
					s[0].Low = math.Inf(-1)
				case 2, 3:
					s = append(s, plan.Stretch{Low: s[0].High + 2, High: s[0].High + 3})
				}
				row.Tests = append(row.Tests, plan.TableTest{Column: column, Stretches: s})
			}
			step.Rows = append(step.Rows, row)
		}
		table := Build(step)
		table.Lines = make([]int32, len(step.Rows))
		for range 200 {
			columns := make([]float64, len(step.Columns))
			for i := range columns {
				if columns[i] = float64(random.IntN(2*values+4)-2) / 2; random.IntN(12) == 0 {
					columns[i] = math.NaN()
				}
			}
			got, err := table.Find(columns)
			if err != nil {
				got = -2
			}
			require.Equal(t, naive(step, columns), got, "seed %d, %v", seed, columns)
		}
	}
}
