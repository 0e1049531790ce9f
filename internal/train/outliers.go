package train

import (
	"context"
	"fmt"
	"math"
	"slices"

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
