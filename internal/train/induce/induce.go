// Package induce writes a short list of fuzzy rules for a table.
//
// The rules add up: a number is the sum of their linear conclusions, each times its
// firing, and a class wins by the sum of its rules' weighted firings. That is a linear
// or a logistic regression on the firings, so a greedy search can tell what each
// candidate would gain beside all the others, and drop what a later rule has made idle.
// Package tune then moves the terms.
package induce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/internal/train/tune"
	"github.com/fzr-lang/fzr/lang"
)

// Limits on the rules of a model.
const (
	DefaultRules = 20
	MaxRules     = 200
)

const (
	leastRows = 10
	clearly   = 0.85 // the share of the loss that a model with computed variables must get below
)

// Between these, the squares of numbers neither overflow nor vanish.
const finest, largest = 1e-90, 1e90

// The patience of a search whose rules are kept, and of one that is only a trial.
const thorough, hasty = 3, 1

// Options say how to induce.
type Options struct {
	tune.Options
	Rules  int                    // the most; 0 for DefaultRules
	Growth func(rules, limit int) // reports progress
}

// Model induces one from data that a Draft has read. Once the context is done, it
// has the rules found so far.
func Model(ctx context.Context, draft *plan.Model, data *dataset.Data, options Options) (*tune.Outcome, error) {
	options.Rules = cmp.Or(options.Rules, DefaultRules)
	notes, records := Remarks(draft.File), data.Len()
	if rows := data.Labelled(); len(rows) < data.Len() {
		notes = append(notes, fmt.Sprintf("left out %d of %d records that have no target", data.Len()-len(rows), data.Len()))
		data = data.Pick(rows)
	}
	importance, err := importanceOf(data)
	if err != nil {
		return nil, err
	}
	sample, weights := sampled(data, importance, options.Seed)
	in := &inducer{Options: options, ctx: ctx, table: newTable(sample, weights)}
	found := in.search(weights, importance != nil && in.scoresPay(sample), thorough)
	if importance == nil && in.addTrend(data.Targets[0].Name) {
		if bent := in.search(weights, false, thorough); bent.variance < clearly*found.variance {
			found = bent
		}
	}
	model, err := compiler.Compile(found.write(data, records, options.Rules))
	if err != nil {
		return nil, fmt.Errorf("the induced model is faulty: %s", err.Error())
	}
	kind := "numbers"
	if importance != nil {
		kind = fmt.Sprint(len(importance), " classes")
	}
	notes = append(notes, fmt.Sprintf("took %s as %s, and found rules in %d of %d rows", lang.Quote(data.Targets[0].Name), kind, sample.Len(), data.Len()),
		fmt.Sprintf("rules: %d; columns that they read: %d of %d", len(model.Rules), len(model.Inputs), len(data.Inputs)))
	outcome := tune.Polish(ctx, model, data, options.Options, importance, found.strongest())
	outcome.Notes = append(notes, outcome.Notes...)
	return outcome, nil
}

// Remarks lists the comments that stand by themselves.
func Remarks(file *lang.File) (texts []string) {
	for _, statement := range file.Statements {
		if remark, ok := statement.(*lang.Remark); ok {
			texts = append(texts, lang.CommentText(strings.Join(remark.Doc, "")))
		}
	}
	return texts
}

// importanceOf weighs the rows of each class by the inverse root of its size: halfway
// between accuracy and balanced accuracy. It is nil for a number.
func importanceOf(data *dataset.Data) ([]float64, error) {
	target := data.Targets[0]
	switch {
	case data.Len() < leastRows:
		return nil, fmt.Errorf("induction needs at least %d records with a target, and %s has %d", leastRows, data.Source, data.Len())
	case target.Kind != plan.Category:
		return nil, checkScale(target)
	}
	if err := target.OnlyClass(data.Without(nil)); err != nil {
		return nil, err
	}
	importance, roots := sizesOf(target), 0.0
	for _, size := range importance {
		roots += math.Sqrt(size)
	}
	for class, size := range importance {
		importance[class] = float64(data.Len()) / roots / math.Sqrt(max(1, size))
	}
	return importance, nil
}

func checkScale(target *dataset.Target) error {
	low, high := slices.Min(target.Cells), slices.Max(target.Cells)
	if max(-low, high) > largest {
		return fmt.Errorf("the target %s is limited to ±1e90", lang.Quote(target.Name))
	} else if low < high && high-low < finest {
		return fmt.Errorf("the target %s varies by less than 1e-90; rescale it", lang.Quote(target.Name))
	}
	return nil
}

func sizesOf(target *dataset.Target) []float64 {
	sizes := make([]float64, len(target.Classes))
	for _, class := range target.Cells {
		sizes[int(class)]++
	}
	return sizes
}

// sampled draws as many rows as the search can afford, by their importance, and weighs them.
func sampled(data *dataset.Data, importance []float64, seed uint64) (*dataset.Data, []float64) {
	const fewest, most, cells = 3000, 12_000, 400_000
	share := min(max(cells/float64(len(data.Inputs)*max(1, len(importance)/2)), fewest), most) / float64(data.Len())
	random := dataset.Random(seed, 1)
	var rows []int
	var weights []float64
	for row, target := range data.Targets[0].Cells {
		weight := 1.0
		if importance != nil {
			weight = importance[int(target)]
		}
		if share >= 1 {
			rows, weights = append(rows, row), append(weights, weight)
		} else if random.Float64() < share*weight {
			rows, weights = append(rows, row), append(weights, max(1, share*weight))
		}
	}
	return data.Pick(rows), weights
}

type inducer struct {
	Options
	*table
	ctx context.Context
}

// A finding is the rules of a search, and the scores that they add to, if any.
type finding struct {
	*search
	scores *scores
}

func (in *inducer) search(weights []float64, withScores bool, patience int) finding {
	const numberRidge, classRidge = 1, 0.1
	s := &search{
		fit: newFit(in.table, weights, classRidge), ctx: in.ctx, limit: in.Rules, jobs: in.Jobs, tried: map[candidateKey]bool{},
		spare:    map[candidateKey]*rule{},
		progress: func(rules int) { in.Growth(rules, in.Rules) },
	}
	found := finding{search: s}
	if s.isNumber() {
		s.ridge, s.heads[0].columns = numberRidge, []column{in.newRule(nil, 0).column(nil)}
	}
	if withScores {
		var offsets [][]float64
		found.scores, offsets = fitScores(in.table, weights)
		for k, h := range s.heads {
			h.offset = offsets[k]
		}
		s.limit -= found.scores.rules()
	}
	s.run(patience)
	return found
}

// scoresPay reports whether scores alone do clearly better on held-out rows than
// plain rules, which are easier to read.
func (in *inducer) scoresPay(sample *dataset.Data) bool {
	const folds, enoughRows, mostCoefficients = 3, 400, 3000
	if len(in.regressors) < 2 || in.heads > in.Rules || in.heads*len(in.regressors) > mostCoefficients {
		return false
	}
	var plain, scored float64
	var trials [][]float64
	held := 0
	for _, fold := range sample.Folds(folds, in.Seed) {
		if held >= enoughRows || len(fold) == sample.Len() {
			break
		}
		weights := slices.Clone(in.weights)
		for _, row := range fold {
			weights[row] = 0
		}
		linear, _ := fitLinear(in.table, weights)
		scored += linear.heldOutLoss()
		trials, held = append(trials, weights), held+len(fold)
	}
	// The rules' loss only grows with each fold, so the answer may come before the last.
	return slices.ContainsFunc(trials, func(weights []float64) bool {
		plain += in.search(weights, false, hasty).heldOutLoss()
		return scored < clearly*plain-0.002*float64(held)
	})
}

const (
	// A column of texts with more different values is taken for names or free text.
	mostElements = 200
	mostInputs   = 1000
)

// TakesAsClasses guesses whether a target is classes.
func TakesAsClasses(target *dataset.Column) bool {
	return !target.IsNumeric() || target.Fractions == 0 && len(target.Values) <= dataset.FewValues && 2*len(target.Values) < target.Numbers
}

// Draft writes a model that reads every usable column, and has no rule to speak of.
// Its remarks say which columns it leaves out.
func Draft(survey *dataset.Survey, classes bool) (*lang.File, error) {
	file := &lang.File{}
	inputs := 0
	for _, c := range survey.Columns {
		input := &lang.Variable{Role: lang.Input, Names: names(oneLine(c.Name)), Optional: c.Numbers+c.Texts < survey.Rows}
		why := ""
		switch {
		case c.Numbers+c.Texts == 0:
			why = "is empty"
		case classes && c.NumbersRows() && len(survey.Columns) > 1:
			why = "only numbers the rows"
		case c.IsNumeric():
		case c.Lists > 0:
			why = "holds lists"
		case len(c.Values) > mostElements || len(c.Values) > dataset.FewValues && 2*len(c.Values) > survey.Rows:
			why = "has too many different texts for a category"
		default:
			input.Over, input.Optional = names(elements(c.Values)...), c.Numbers+c.Texts+c.Marks < survey.Rows
		}
		if why != "" {
			file.Statements = append(file.Statements, LeftOut(c, why))
		} else {
			file.Statements, inputs = append(file.Statements, input), inputs+1
		}
	}
	switch {
	case inputs == 0:
		return nil, errors.New("there is no column of numbers or categories beside the target")
	case inputs > mostInputs:
		return nil, fmt.Errorf("induction is limited to %d columns, and there are %d", mostInputs, inputs)
	}
	output, err := draftOutput(survey.Target, classes)
	file.Statements = append(file.Statements, output)
	return file, err
}

// LeftOut is a draft's remark on a column that it does not read.
func LeftOut(c *dataset.Column, why string) *lang.Remark {
	return &lang.Remark{Notes: comment("the column %s %s, and is left out", lang.Quote(c.Name), why)}
}

func draftOutput(target *dataset.Column, classes bool) (*lang.Variable, error) {
	output := &lang.Variable{Role: lang.Output, Names: names(oneLine(target.Name)), Value: number(0)}
	switch name := lang.Quote(target.Name); {
	case target.Numbers+target.Texts == 0:
		return nil, fmt.Errorf("the target %s is empty in every record", name)
	case !classes:
		return output, nil
	case target.Fractions > 0 && target.Texts == 0:
		return nil, fmt.Errorf("the target %s holds fractions, which are no classes; take it as numbers", name)
	case len(target.Values) > dataset.MaxClasses:
		return nil, fmt.Errorf("a target is limited to %d classes, and %s has more", dataset.MaxClasses, name)
	}
	output.Over = names(elements(target.Values)...)
	output.Value = name(output.Over[0].Text)
	return output, nil
}

// oneLine makes a name of a wrapped cell. Data files still match it, since spaces do not count there.
var oneLine = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ").Replace

// elements sorts values, numbers by size.
func elements(values []string) []string {
	values = slices.Clone(values)
	for i := range values {
		values[i] = oneLine(values[i])
	}
	slices.SortFunc(values, dataset.CompareLabels)
	return slices.Compact(values)
}
