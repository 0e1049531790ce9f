package train

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/induce"
	"github.com/fzr-lang/fzr/runtime"
)

// chanceOutputs lists the outputs that hold the probabilities of a category's elements. It is
// nil unless all have one, though of two elements one may go without.
func chanceOutputs(model *plan.Model, category *plan.Variable) (chances []*plan.Variable) {
	if category.Kind != plan.Category {
		return nil
	}
	lacking := 0
	for _, element := range category.Elements {
		v := model.Named[induce.ChanceName(element)]
		if v == nil || v.Kind != plan.Number || v.Low != 0 || v.High != 1 || !slices.Contains(model.Outputs, v) {
			v, lacking = nil, lacking+1
		}
		chances = append(chances, v)
	}
	if lacking > 1 || lacking == 1 && len(chances) != 2 {
		return nil
	}
	return chances
}

// isWeighted reports a block of weighted cells, whose degrees are probabilities.
func isWeighted(model *plan.Model, v *plan.Variable) bool {
	step, ok := model.StepOf(v).(*plan.Patterns)
	return ok && step.Library.Mode == patterns.Weighted
}

// takeDegrees notes the degrees of a variable's elements as the chances of their classes.
func (s Score) takeDegrees(m *runtime.Machine, v *plan.Variable, classes []float64, row int) {
	for _, chances := range s.chances {
		chances[row] = 0
	}
	for element, class := range classes {
		if int(class) < len(s.chances) {
			s.chances[int(class)][row] = m.Degree(v.Terms[element])
		}
	}
}

// chanceMeasures judges the probabilities of the answered rows. The AUC is the mean of each class's against the rest.
func (s Score) chanceMeasures() []Measure {
	const leastChance = 1e-15
	var rows []int
	var loss, area, areas float64
	for row, class := range s.Want.Cells {
		if s.chances != nil && s.Want.Known(row) && !math.IsNaN(s.chances[int(class)][row]) {
			rows, loss = append(rows, row), loss-math.Log(max(s.chances[int(class)][row], leastChance))
		}
	}
	if rows == nil {
		return nil
	}
	got, want := make([]float64, len(rows)), make([]float64, len(rows))
	for class, chances := range s.chances {
		for i, row := range rows {
			if got[i], want[i] = chances[row], 0; int(s.Want.Cells[row]) == class {
				want[i] = 1
			}
		}
		if members := int(floats.Sum(want)); 0 < members && members < len(rows) && !floats.HasNaN(got) {
			area, areas = area+areaUnderCurve(got, want), areas+1
		}
	}
	measures := []Measure{{"auc", area / areas}, {"log_loss", loss / float64(len(rows))}}
	if areas == 0 {
		return measures[1:]
	}
	return measures
}
