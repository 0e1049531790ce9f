package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/internal/train/induce"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// Score is a model's answers for one target, beside what they should be.
type Score struct {
	Want *dataset.Target
	Got  *dataset.Target // a category's classes start with those of Want

	clusters bool        // the model found its classes by itself
	chances  [][]float64 // by class of Want and by row, if the model has outputs for them
}

// Score scores a model on the valid records, and counts the bad ones. Its faults are as for
// Evaluate. With folds, it scores each row by the model as trained on the other folds.
func (s Source) Score(ctx context.Context, model *plan.Model, folds int, options Options) (scores []Score, bad int, faults []error, err error) {
	data, bad, err := s.readValid(ctx, model)
	if err != nil {
		return nil, 0, nil, err
	} else if len(data.Labelled()) == 0 {
		return nil, 0, nil, fmt.Errorf("%s has no target to compare with; name its column with --target", data.Source)
	}
	switch n, wishes, induced := induce.Origin(model.File); {
	case folds == 0:
		scores, faults, err = Evaluate(ctx, model, data, options.Jobs)
	case induced && n == data.Len() && len(data.Targets) == 1 && data.Targets[0].Name == model.Outputs[0].Name:
		options.Wishes = wishes
		scores, err = s.induceAgain(ctx, model.Outputs[0], folds, options)
	default:
		scores, faults, err = s.CrossValidate(ctx, Train, model, data, folds, options)
	}
	return scores, bad, faults, err
}

// induceAgain cross-validates a model whose very rules came from these records.
func (s Source) induceAgain(ctx context.Context, output *plan.Variable, folds int, options Options) ([]Score, error) {
	if s.isPipe() {
		return nil, fmt.Errorf("%w: the model was induced from these records, so cross-validate it with fzr induce --folds", ErrOption)
	}
	s.notef("the model was induced from these records, so each fold induces its own")
	if options.TargetAs = AsNumbers; output.Kind == plan.Category {
		options.TargetAs = AsClasses
	}
	if len(s.Targets) == 0 {
		s.Targets = []string{output.Column}
	}
	draft, data, err := s.Draft(ctx, options)
	if err != nil {
		return nil, err
	}
	scores, _, err := s.CrossValidate(ctx, Induce, draft, data, folds, options)
	return scores, err
}

// Evaluate scores a model on each target of the data. Its faults are those of the
// rows that the model refuses, which count as unanswered.
func Evaluate(ctx context.Context, model *plan.Model, data *dataset.Data, jobs int) (scores []Score, faults []error, err error) {
	if err := CheckTrained(model); err != nil {
		return nil, nil, err
	}
	scores = newScores(data)
	faults, err = answer(ctx, scores, model, data, data.Without(nil), jobs)
	return scores, faults, err
}

// A Learner is Train or Induce.
type Learner func(context.Context, *plan.Model, *dataset.Data, Options) (*Result, error)

// CrossValidate scores each row by a model that learned without its fold.
func (s Source) CrossValidate(ctx context.Context, learn Learner, model *plan.Model, data *dataset.Data, k int, options Options) (scores []Score, faults []error, err error) {
	quiet := options
	quiet.Progress, quiet.Log = nil, nil
	folds, all := data.Folds(k, options.Seed), data.Without(nil)
	switch {
	case options.InOrder && data.Len() <= k:
		return nil, nil, fmt.Errorf("%d folds in order need more records than that, and %s has %d", k, data.Source, data.Len())
	case options.InOrder:
		s.notef("cross-validating in %d folds, so each stretch of rows but the first is scored by a model of those before it", k)
		folds = stretches(all, k+1)[1:]
	default:
		s.notef("cross-validating in %d folds, so each row is scored by a model that learned without it", k)
		if data.Series && data.IDs == nil && data.Len() >= k { // so that each row keeps its past
			folds = stretches(all, k)
		}
	}
	if len(folds) < k {
		return nil, nil, fmt.Errorf("%d folds need as many records with different ids, and %s has %d", k, data.Source, len(folds))
	}
	scores = newScores(data)
	for i, fold := range folds {
		options.progress(Progress{"cross-validating", i, k, math.NaN()})
		known := data.Without(fold)
		if options.InOrder {
			known = all[:fold[0]]
		}
		result, err := learn(ctx, model, data.Pick(known), quiet)
		if err != nil {
			return nil, nil, fmt.Errorf("fold %d: %w", i+1, err)
		}
		more, err := answer(ctx, scores, result.Model, data.Pick(fold), fold, options.Jobs)
		if err != nil {
			return nil, nil, err
		}
		faults = append(faults, more...)
	}
	for i := 0; options.InOrder && i < len(scores); i++ { // nothing scores the first stretch
		want := *scores[i].Want
		want.Cells, scores[i].Want = slices.Clone(want.Cells), &want
		for cell := range folds[0][0] * want.Width {
			want.Cells[cell] = math.NaN()
		}
	}
	return scores, faults, nil
}

func stretches(rows []int, k int) (parts [][]int) {
	for i := range k {
		parts = append(parts, rows[i*len(rows)/k:(i+1)*len(rows)/k])
	}
	return parts
}

func newScores(data *dataset.Data) (scores []Score) {
	for _, want := range data.Targets {
		got := *want
		got.Cells = slices.Repeat([]float64{math.NaN()}, len(want.Cells))
		scores = append(scores, Score{Want: want, Got: &got})
	}
	return scores
}

// answer runs the model on the data, whose rows have the given indexes in the scores.
func answer(ctx context.Context, scores []Score, model *plan.Model, data *dataset.Data, indexes []int, jobs int) ([]error, error) {
	outputs, classes := make([]*plan.Variable, len(scores)), make([][]float64, len(scores))
	chances, weighted := make([][]*plan.Variable, len(scores)), make([]bool, len(scores))
	for i, s := range scores {
		if outputs[i] = model.Named[s.Want.Name]; outputs[i] == nil {
			return nil, fmt.Errorf("the model has no output %s", lang.Quote(s.Want.Name))
		}
		if s.Want.Kind == plan.Category {
			classes[i], scores[i].clusters = classIndexes(s.Got, outputs[i].Elements), isClustering(model, outputs[i])
		}
		if chances[i] = chanceOutputs(model, outputs[i]); !slices.Equal(outputs[i].Elements, s.Want.Classes) {
			chances[i] = nil
		}
		kinds := len(chances[i])
		if weighted[i] = chances[i] == nil && isWeighted(model, outputs[i]); weighted[i] {
			kinds = len(s.Want.Classes)
		}
		for len(scores[i].chances) < kinds {
			scores[i].chances = append(scores[i].chances, slices.Repeat([]float64{math.NaN()}, len(s.Want.Cells)))
		}
	}
	faults := make([]error, data.Len())
	observes := slices.ContainsFunc(outputs, func(v *plan.Variable) bool { return !slices.Contains(model.Outputs, v) })
	err := data.Run(ctx, model, jobs, func(row int, m *runtime.Machine, err error) {
		if err != nil {
			faults[row] = fmt.Errorf("%s: %w", data.Where(row), err)
			return
		} else if observes {
			m.Observe()
		}
		for i, s := range scores {
			cells := s.Got.Row(indexes[row])
			if copy(cells, m.Cells(outputs[i])); classes[i] != nil && !math.IsNaN(cells[0]) {
				cells[0] = classes[i][int(cells[0])]
			}
			if weighted[i] && !math.IsNaN(cells[0]) {
				s.takeDegrees(m, outputs[i], classes[i], indexes[row])
			}
			for class, v := range chances[i] {
				if v == nil {
					s.chances[class][indexes[row]] = 1 - m.Cells(chances[i][1-class])[0]
				} else {
					s.chances[class][indexes[row]] = m.Cells(v)[0]
				}
			}
		}
	})
	return slices.DeleteFunc(faults, func(err error) bool { return err == nil }), err
}

// isClustering reports a block that clusters, or another name for one.
func isClustering(model *plan.Model, v *plan.Variable) bool {
	if other, ok := v.Syntax.Value.(*lang.Name); ok && model.Named[other.Text] != nil {
		return isClustering(model, model.Named[other.Text])
	}
	return engines[v.Engine].clusters
}

// classIndexes finds elements among a target's classes, and adds those that it lacks.
func classIndexes(t *dataset.Target, elements []string) (indexes []float64) {
	known := map[string]int{}
	for i, name := range t.Classes {
		known[name] = i
	}
	t.Classes = slices.Clip(t.Classes)
	for _, name := range elements {
		i, ok := known[name]
		if !ok {
			i, t.Classes = len(t.Classes), append(t.Classes, name)
		}
		indexes = append(indexes, float64(i))
	}
	return indexes
}

// Measure is one figure of a score.
type Measure struct {
	Name  string
	Value float64
}

// Measures starts with the counts of rows and of unanswered ones. An unanswered
// row is a wrong class, and is left out of a number's errors.
func (s Score) Measures() []Measure {
	var got, want []float64
	rows, unanswered := 0, 0
	for row := range len(s.Want.Cells) / s.Want.Width {
		if !s.Want.Known(row) {
			continue
		}
		if rows++; !s.Got.Known(row) {
			unanswered++
			continue
		}
		got, want = append(got, s.Got.Row(row)...), append(want, s.Want.Row(row)...)
	}
	measures := []Measure{{"rows", float64(rows)}, {"unanswered", float64(unanswered)}}
	switch {
	case rows > 0 && s.Want.Kind == plan.Category:
		return append(measures, s.classMeasures(got)...)
	case len(got) > 0:
		return append(measures, numberMeasures(got, want)...)
	}
	return measures
}

// Confusion counts rows by their wanted class, and then by the answer. The last
// column is for no answer.
func (s Score) Confusion() [][]int {
	counts := make([][]int, len(s.Want.Classes))
	for i := range counts {
		counts[i] = make([]int, len(s.Got.Classes)+1)
	}
	for row, want := range s.Want.Cells {
		switch {
		case !s.Want.Known(row):
		case s.Got.Known(row):
			counts[int(want)][int(s.Got.Cells[row])]++
		default:
			counts[int(want)][len(s.Got.Classes)]++
		}
	}
	return counts
}

func (s Score) classMeasures(got []float64) []Measure {
	counts := s.Confusion()
	if s.clusters && len(got) > 0 && int(slices.Min(got)) >= len(s.Want.Classes) { // and no answer has a class's name
		return []Measure{{"adjusted_rand_index", adjustedRandIndex(counts)}}
	}
	var right, rows, recalls, classes float64
	for class, row := range counts {
		if n := float64(sum(row)); n > 0 {
			right, rows = right+float64(row[class]), rows+n
			recalls, classes = recalls+float64(row[class])/n, classes+1
		}
	}
	return append([]Measure{{"accuracy", right / rows}, {"balanced_accuracy", recalls / classes}}, s.chanceMeasures()...)
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

func adjustedRandIndex(counts [][]int) float64 {
	pairs := func(n int) float64 { return float64(n) * float64(n-1) / 2 }
	var both, wanted, answered float64
	columns := make([]int, len(counts[0]))
	for _, row := range counts {
		wanted += pairs(sum(row))
		for i, n := range row {
			both, columns[i] = both+pairs(n), columns[i]+n
		}
	}
	for _, n := range columns {
		answered += pairs(n)
	}
	chance := wanted * answered / max(1, pairs(sum(columns)))
	if most := (wanted + answered) / 2; most > chance {
		return (both - chance) / (most - chance)
	}
	return 1
}

func numberMeasures(got, want []float64) []Measure {
	n := float64(len(got))
	var mean, squares, absolute, spread float64
	for _, y := range want {
		mean += y / n
	}
	for i, y := range want {
		squares, absolute, spread = squares+(got[i]-y)*(got[i]-y), absolute+math.Abs(got[i]-y), spread+(y-mean)*(y-mean)
	}
	measures := []Measure{{"rmse", math.Sqrt(squares / n)}, {"mae", absolute / n}}
	if slices.Min(want) == slices.Max(want) {
		return measures
	}
	if measures = append(measures, Measure{"r2", 1 - squares/spread}); !slices.ContainsFunc(want, func(y float64) bool { return y != 0 && y != 1 }) {
		measures = append(measures, Measure{"auc", areaUnderCurve(got, want)})
	}
	return measures
}

// areaUnderCurve is the chance that a row whose target is 1 outscores one whose target is 0.
func areaUnderCurve(got, want []float64) float64 {
	order := make([]int, len(got))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(got[a], got[b]) })
	var area, ones, zeros float64
	for len(order) > 0 {
		var tied [2]float64
		for level := got[order[0]]; len(order) > 0 && got[order[0]] == level; order = order[1:] {
			tied[int(want[order[0]])]++
		}
		area += tied[1] * (zeros + tied[0]/2)
		zeros, ones = zeros+tied[0], ones+tied[1]
	}
	return area / (ones * zeros)
}
