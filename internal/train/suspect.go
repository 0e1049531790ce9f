package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
)

// An outlier is a target that lies far beyond the rest of its column. Errors count by
// their squares, so one that no input accounts for would outweigh all other rows.
type outlier struct {
	target, row int
	beyond      float64
}

// fitWithoutOutliers takes outlying targets for gaps. Where there are enough of them to learn
// from, they may be a rare state, so it first sees which a model can account for.
func fitWithoutOutliers(ctx context.Context, data *dataset.Data, options Options, fit func(*dataset.Data) (*Result, error)) (*Result, error) {
	const enough = 4
	if isWholeModelMethod(options.Method) {
		return fit(data)
	}
	outliers := outliersOf(data)
	if len(outliers) >= enough {
		result, err := fit(data)
		if err != nil {
			return nil, err
		}
		scores, _, err := Evaluate(ctx, result.Model, data, options.Jobs)
		if result.Interrupted = ctx.Err() != nil; result.Interrupted {
			return result, nil
		} else if err != nil {
			return nil, err
		}
		outliers = slices.DeleteFunc(outliers, func(s outlier) bool {
			score := scores[s.target]
			return math.Abs(score.Got.Cells[s.row]-score.Want.Cells[s.row]) < s.beyond/2
		})
		if len(outliers) == 0 {
			return result, nil
		}
	}
	data, notes := withGaps(data, outliers)
	result, err := fit(data)
	if err == nil {
		result.Notes = append(notes, result.Notes...)
	}
	return result, err
}

func outliersOf(data *dataset.Data) (outliers []outlier) {
	for i, target := range data.Targets {
		if target.Kind != plan.Number {
			continue
		}
		known := slices.DeleteFunc(slices.Clone(target.Cells), math.IsNaN)
		if len(known) == 0 {
			continue
		}
		slices.Sort(known)
		low, high := dataset.InlierRange(known)
		for row, y := range target.Cells {
			if beyond := max(low-y, y-high); beyond > 0 {
				outliers = append(outliers, outlier{i, row, beyond})
			}
		}
	}
	return outliers
}

// withGaps returns the data without the outliers, and a note for each target that had any.
func withGaps(data *dataset.Data, outliers []outlier) (cleaned *dataset.Data, notes []string) {
	copied := *data
	copied.Targets = slices.Clone(data.Targets)
	for i, given := range data.Targets {
		own := slices.DeleteFunc(slices.Clone(outliers), func(s outlier) bool { return s.target != i })
		if len(own) == 0 {
			continue
		}
		target := *given
		target.Cells, copied.Targets[i] = slices.Clone(given.Cells), &target
		for _, s := range own {
			target.Cells[s.row] = math.NaN()
		}
		notes = append(notes, fmt.Sprintf("%s: targets far from all the rest are taken for gaps: %d, such as %s at %s",
			lang.Quote(given.Name), len(own), lang.FormatNumber(given.Cells[own[0].row]), data.Where(own[0].row)))
	}
	return &copied, notes
}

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
