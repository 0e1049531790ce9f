// Package induce writes a model that a person can read, from a table alone.
//
// The model is additive: a baseline, an effect of each input, and an effect of each of a
// few pairs. A number's effect is a curve, a category's has a value for each group of
// elements, and a pair's is a table. All are linear in their values, so the fit is a
// penalised regression (fit.go). How smooth and how large each effect may be is chosen by
// the evidence, which is the marginal likelihood (prior.go, choose.go). Held-out rows
// choose the link, the inputs and the number of pairs (search.go). Then the effects lose
// the detail that does not matter (simplify.go), and are spelled as source (write.go).
package induce

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/internal/train/tune"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

// MaxRules bounds Options.Rules.
const MaxRules = 200

const leastRows = 10

// Options say how to induce. Of tune's, Seed, Jobs, Epochs and Progress count.
type Options struct {
	tune.Options
	Wishes
}

// A problem is what all fits share.
type problem struct {
	Options
	ctx        context.Context
	inputs     []*plan.Variable
	features   []*feature
	constant   *axis // of a baseline
	target     *dataset.Target
	weights    []float64
	folds      [][]int
	low, high  float64 // of a number
	spread     float64 // its standard deviation, or 1
	mostGroups int     // of a category
	stages     int     // so far
}

func (p *problem) byRow() []float64 { return make([]float64, len(p.weights)) }

func (p *problem) progress(loss float64) {
	const usual = 12
	if p.stages++; p.Progress != nil {
		p.Progress(p.stages, max(p.stages, usual), loss)
	}
}

// Model induces one from data that a Draft has read. Once the context is done, it is the best so far.
func Model(ctx context.Context, draft *plan.Model, data *dataset.Data, options Options) (*tune.Outcome, error) {
	notes, records := Remarks(draft.File), data.Len()
	rows, err := usableRows(data, options.Weight)
	if err != nil {
		return nil, err
	} else if len(rows) < records {
		notes = append(notes, fmt.Sprintf("left out %d of %d records that have no target%s", records-len(rows), records, strings.Repeat(" or no weight", count(options.Weight != ""))))
	}
	p, err := newProblem(ctx, data, rows, options)
	if err != nil {
		return nil, err
	}
	panel, chosen := p.search(goalsOf(p.target.Cells, len(p.target.Classes)))
	if len(p.Rising)+len(p.Falling) > 0 {
		chosen = panel.take((*fit).direct)
	}
	free, freeRules := chosen, countRules(panel.last().simplify())
	if p.Rules > 0 && freeRules > p.Rules {
		chosen = panel.limit(freeRules)
	}
	f := panel.final()
	sums, text := f.spell(records)
	file, err := parser.Parse(lang.NewSource("", text))
	if err != nil {
		return nil, fmt.Errorf("the induced model has errors: %s", err.Error())
	}

	kind := "numbers"
	if f.classes > 0 {
		kind = fmt.Sprint(f.classes, " classes")
	}
	read := inputsOf(sums, 0)
	notes = append(notes, fmt.Sprintf("took %s as %s, and found rules in %d of %d rows", lang.Quote(p.target.Name), kind, len(p.weights), len(rows)),
		fmt.Sprintf("rules: %d; columns that they read: %d of %d", countRules(sums), len(read), len(data.Inputs)-count(p.Weight != "")))
	if len(read) == 0 {
		notes = append(notes, fmt.Sprintf("no column predicts %s better than chance", lang.Quote(p.target.Name)))
	}
	notes = append(notes, "on held-out rows: "+f.describe(chosen))
	if p.Rules > 0 && freeRules > p.Rules {
		notes = append(notes, fmt.Sprintf("without the limit, %d rules would have %s", freeRules, f.describe(free)))
	}
	const telltale = 0.001 // of the loss that is left
	if givers := inputsOf(sums, 0.02); len(givers) > 1 && free.loss() < telltale*float64(1+20*count(f.classes > 0)) {
		notes = append(notes, fmt.Sprintf("the columns %s together give %s away, which may be target leakage; --ignore any that is not known in advance",
			strings.Join(givers, ", "), lang.Quote(p.target.Name)))
	}
	return &tune.Outcome{File: file, Notes: notes}, nil
}

func (f *fit) describe(s stage) string {
	if f.classes > 0 {
		return fmt.Sprintf("accuracy %.2f%% and log-loss %.3g", 100*s.score, s.loss())
	}
	return fmt.Sprintf("R² %.4f and RMSE %.4g", s.score, f.spread*math.Sqrt(max(0, 1-s.score)))
}

func countRules(sums []sum) (rules int) {
	for _, s := range sums {
		for _, p := range s.parts {
			rules += rulesOf(p)
		}
	}
	return rules
}

// inputsOf names those that have more than a share of the importance.
func inputsOf(sums []sum, least float64) (list []string) {
	features, shares := ranked(sums)
	for _, f := range features {
		if name := lang.Quote(f.input.Name); shares[f] > least && !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}

// spell writes the model within its limit of rules, or else drops tables until it is short enough to read.
func (f *fit) spell(records int) ([]sum, string) {
	const mostLines, fewColumns = 200, 20
	for {
		if f.Rules > 0 {
			f.prune(f.Rules, f.cost)
		}
		sums := f.simplify()
		text := f.write(sums, f.heading(records))
		cells, _ := f.tableSizes()
		if len(f.heads) > 1 || len(f.inputs) > fewColumns || cells == 0 || strings.Count(text, "\n") <= mostLines {
			return sums, text
		}
		f.prune(cells-1, func(_ *head, e *effect) int { return e.size() * count(e.isPair()) })
	}
}

// usableRows lists those with a target and a weight.
func usableRows(data *dataset.Data, weight string) ([]int, error) {
	rows, target := data.Labelled(), data.Targets[0]
	if input := inputNamed(data.Inputs, weight); input != nil {
		if i := slices.IndexFunc(rows, func(row int) bool { return data.Row(row)[input.Given] < 0 }); i >= 0 {
			return nil, fmt.Errorf("%s: the weight %s is negative", data.Where(rows[i]), lang.Quote(input.Name))
		}
		rows = slices.DeleteFunc(rows, func(row int) bool { return !(data.Row(row)[input.Given] > 0) })
	}
	if len(rows) < leastRows {
		return nil, fmt.Errorf("induction needs at least %d records with a target, and %s has %d", leastRows, data.Source, len(rows))
	}
	return rows, target.OnlyClass(rows)
}

func newProblem(ctx context.Context, data *dataset.Data, rows []int, options Options) (*problem, error) {
	const fewestRows, mostCells = 8000, 10_000_000 // that the search looks at
	p := &problem{Options: options, ctx: ctx, inputs: data.Inputs, low: math.Inf(1), high: math.Inf(-1), spread: 1}
	for _, row := range rows {
		p.low, p.high = min(p.low, data.Targets[0].Cells[row]), max(p.high, data.Targets[0].Cells[row])
	}
	if name := lang.Quote(data.Targets[0].Name); max(-p.low, p.high) > largest {
		return nil, fmt.Errorf("the target %s is limited to ±1e90", name)
	} else if p.low < p.high && p.high-p.low < finest {
		return nil, fmt.Errorf("the target %s varies by less than 1e-90; rescale it", name)
	}
	rows, p.weights = sample(data.Targets[0], rows, max(fewestRows, mostCells/max(40, len(data.Inputs)*max(1, len(data.Targets[0].Classes)/2))), options.Seed)
	if len(rows) < data.Len() {
		data = data.Pick(rows)
	}
	if p.target = data.Targets[0]; p.target.Kind != plan.Category {
		p.spread = cmp.Or(stat.PopStdDev(p.target.Cells, nil), 1)
	}
	p.folds = foldsOf(data, options.Seed)
	p.constant = &axis{feature: &feature{}, size: 2, spots: slices.Repeat([]spot{{0, 1, 0}}, data.Len())}
	p.constant.priors = priorsOf(p.constant)

	categories, values := 0, p.byRow()
	for _, input := range data.Inputs {
		for row := range values {
			values[row] = data.Row(row)[input.Given]
		}
		switch {
		case input == inputNamed(data.Inputs, p.Weight):
			floats.Scale(1/floats.Max(values), values)
			floats.Scale(floats.Sum(values)/floats.Dot(values, values), values) // to the number of rows that they are worth
			floats.Mul(p.weights, values)
		case input.Time != nil:
			p.features = append(p.features, newDate(input, values)...)
		case input.Kind == plan.Category:
			p.features, categories = append(p.features, newCategory(input, values)), categories+1
		default:
			p.features = append(p.features, newNumber(&feature{input: input, direction: p.direction(input)}, values))
		}
	}
	p.features = slices.DeleteFunc(p.features, func(f *feature) bool { return f == nil })
	findTwins(p.features)
	if p.mostGroups = min(max(120/max(1, categories)-3, 4), 16); p.Rules > 0 {
		p.mostGroups = min(p.mostGroups, max(2, p.Rules/max(1, len(p.features))+2), p.Rules+1)
	}
	return p, nil
}
