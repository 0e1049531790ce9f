package train

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
)

// leakageNotes names each input that alone predicts a target, which is mostly target leakage.
func leakageNotes(data *dataset.Data) (notes []string) {
	const leastRows, mostRows = 20, 50_000
	for _, target := range data.Targets {
		for _, input := range data.Inputs {
			if len(data.Inputs) < 2 || input.Kind != plan.Number && input.Kind != plan.Category || target.Kind != plan.Number && target.Kind != plan.Category {
				continue
			}
			var xs, ys []float64
			for row := 0; row < data.Len(); row += 1 + data.Len()/mostRows {
				if x := data.Row(row)[input.Given]; target.Known(row) && !math.IsNaN(x) {
					xs, ys = append(xs, x), append(ys, target.Cells[row])
				}
			}
			if len(xs) >= leastRows && slices.Min(ys) < slices.Max(ys) && predicts(xs, ys, input.Kind, target.Kind) {
				notes = append(notes, fmt.Sprintf("the column %s alone predicts %s, which may be target leakage; leave it out unless it is known in advance",
					lang.Quote(input.Column), lang.Quote(target.Name)))
			}
		}
	}
	return notes
}

func predicts(xs, ys []float64, input, target plan.Kind) bool {
	if input == plan.Number && target == plan.Number {
		return math.Abs(stat.Correlation(xs, ys, nil)) > 0.9999
	}
	if input == plan.Category {
		seen := map[float64]float64{}
		for i, x := range xs {
			if y, known := seen[x]; known && y != ys[i] {
				return false
			}
			seen[x] = ys[i]
		}
		return 4*len(seen) <= len(xs)
	}
	// Each class must keep to a stretch of its own.
	stretches := make([][2]float64, int(slices.Max(ys))+1)
	for class := range stretches {
		stretches[class] = [2]float64{math.Inf(1), math.Inf(-1)}
	}
	for i, x := range xs {
		own := &stretches[int(ys[i])]
		own[0], own[1] = min(own[0], x), max(own[1], x)
	}
	slices.SortFunc(stretches, func(a, b [2]float64) int { return cmp.Compare(a[0], b[0]) })
	for i := 1; i < len(stretches); i++ {
		if stretches[i][0] <= stretches[i-1][1] {
			return false
		}
	}
	return true
}
