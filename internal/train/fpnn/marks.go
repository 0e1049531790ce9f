package fpnn

import (
	"context"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/process"
)

// mostMarked is how many samples show how shapes are distributed.
const mostMarked = 128

// marks places each shape's marks so that they divide its values in some samples evenly.
func (p *Problem) marks(layout process.Layout, rows []int, spreads []float64) ([]float64, error) {
	const mostValues = 4096
	rows = p.some(rows, mostMarked)
	shapes, projector := len(layout.Shapes()), process.NewProjector(layout)
	seen := make([][]float64, len(layout.Signals)*shapes)
	var work process.Work
	for i, row := range rows {
		if err := projector.VisitShapes(&work, p.Samples[row].Record, func(shape int, values []float64) {
			step := 1 + len(values)*len(rows)/mostValues
			for s := i % step; s < len(values); s += step {
				seen[shape] = append(seen[shape], values[s])
			}
		}); err != nil {
			return nil, err
		}
	}
	var marks []float64
	for shape, values := range seen {
		slices.Sort(values)
		for k := range process.Marks {
			// Just above a value, so that rounding does not decide for those equal to it.
			marks = append(marks, values[(2*k+1)*len(values)/(2*process.Marks)]+float64(faintCoefficient*spreads[shape/shapes]))
		}
	}
	return marks, nil
}

// wanders is how much each share of a whole signal differs between the signal's halves.
// One that is steady within a record tells records apart, even with one to a class.
func (p *Problem) wanders(ctx context.Context, whole process.Layout, rows []int) ([]float64, error) {
	halved := whole
	halved.Stretches = 2
	features, err := p.project(ctx, process.NewProjector(halved), p.some(rows, mostMarked), 1)
	if err != nil {
		return nil, err
	}
	wanders, each, shares := make([]float64, whole.Features()), whole.PerSignal(), len(whole.Shapes())*process.Marks
	for signal := range whole.Signals {
		first := signal*halved.PerSignal() + each - shares
		for i := range shares {
			early, squares := first+i+i/process.Marks*process.Marks, 0.0
			for _, row := range features {
				gap := row[early] - row[early+process.Marks]
				squares += gap * gap
			}
			wanders[(signal+1)*each-shares+i] = math.Sqrt(squares / float64(len(features)))
		}
	}
	return wanders, nil
}
