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

// A stray is a target that lies far beyond the rest of its column. Errors count by
// their squares, so one that no input accounts for would outweigh all other rows.
type stray struct {
	target, row int
	beyond      float64
}

// fitPastStrays takes stray targets for gaps. Where there are enough of them to learn
// from, they may be a rare state, so it first sees which a model can account for.
func fitPastStrays(ctx context.Context, data *dataset.Data, options Options, fit Fitter) (*Result, error) {
	const enough = 4
	if isWholeModelMethod(options.Method) {
		return fit(ctx, data)
	}
	strays := straysOf(data)
	if len(strays) >= enough {
		result, err := fit(ctx, data)
		if err != nil {
			return nil, err
		}
		scores, _, err := Evaluate(ctx, result.Model, data, options.Jobs)
		if result.Interrupted = ctx.Err() != nil; result.Interrupted {
			return result, nil
		} else if err != nil {
			return nil, err
		}
		strays = slices.DeleteFunc(strays, func(s stray) bool {
			score := scores[s.target]
			return math.Abs(score.Got.Cells[s.row]-score.Want.Cells[s.row]) < s.beyond/2
		})
		if len(strays) == 0 {
			return result, nil
		}
	}
	data, notes := withGaps(data, strays)
	result, err := fit(ctx, data)
	if err == nil {
		result.Notes = append(notes, result.Notes...)
	}
	return result, err
}

func straysOf(data *dataset.Data) (strays []stray) {
	for i, target := range data.Targets {
		if target.Kind != plan.Number {
			continue
		}
		known := slices.DeleteFunc(slices.Clone(target.Cells), math.IsNaN)
		if len(known) == 0 {
			continue
		}
		slices.Sort(known)
		low, high := dataset.Core(known)
		for row, y := range target.Cells {
			if beyond := max(low-y, y-high); beyond > 0 {
				strays = append(strays, stray{i, row, beyond})
			}
		}
	}
	return strays
}

// withGaps returns the data without the strays, and a note for each target that had any.
func withGaps(data *dataset.Data, strays []stray) (cleaned *dataset.Data, notes []string) {
	copied := *data
	copied.Targets = slices.Clone(data.Targets)
	for i, given := range data.Targets {
		own := slices.DeleteFunc(slices.Clone(strays), func(s stray) bool { return s.target != i })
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
