// Package train fits a model to data, and writes what it learned into a copy of
// the model's syntax tree. So a trained model is source like any other, with its
// author's names, comments and order.
//
// The blocks and the rules between them take turns, from the inputs inwards. The
// model is compiled after each turn, so each learns on what the others learned.
package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/internal/train/induce"
	"github.com/fzr-lang/fzr/internal/train/tune"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// Options say how to train. Each zero value is the default.
type Options struct {
	Method string
	Seed   uint64
	Jobs   int     // threads; the result never depends on it
	Epochs int     // the most passes over the data
	Rate   float64 // α of the paper's unsupervised rule
	Path   string  // that the trained model will have

	// One of these may name a variable, whose last value in each scenario takes the place of targets.
	Minimise, Maximise string
	guards             []tune.Guard

	InOrder bool // cross-validation scores each stretch of rows by a model of those before it

	// For induction.
	Engine string
	Wishes
	Clusters int     // for resonance
	TargetAs Reading // of a target that holds only numbers

	Progress func(Progress)   // may be nil
	Log      func(Change)     // may be nil
	Watch    func(*lang.File) // gets a copy of the tree after each epoch of the rules, before Progress; may be nil
}

// Wishes are what a user asks of an induced model.
type Wishes = induce.Wishes

// Reading says whether a target is classes or numbers.
type Reading string

// The readings. The zero value goes by the data.
const (
	AsClasses Reading = "classes"
	AsNumbers Reading = "numbers"
)

// Progress is how far a stage of training has come.
type Progress struct {
	Stage       string
	Done, Total int
	Error       float64 // NaN where there is none
}

// Change is what an epoch did to one parameter.
type Change struct {
	Epoch     int
	Parameter string
	From, To  float64
	Error     float64 // after the epoch
}

func (o Options) progress(p Progress) {
	if o.Progress != nil {
		o.Progress(p)
	}
}

// Result is a trained model.
type Result struct {
	Model       *plan.Model       // its File is the source to write
	Side        map[string][]byte // files to write beside it, by name
	Notes       []string          // the closing summary
	Interrupted bool              // so the model is the best so far
}

// ErrOption is matched by the error of an option that does not suit the model.
var ErrOption = errors.New("wrong option")

// Train fits a model to the data. The model itself stays as it is, and the result keeps the promises that it keeps.
func Train(ctx context.Context, model *plan.Model, data *dataset.Data, options Options) (*Result, error) {
	promises := newKeeper(model)
	if options.cost().Variable != "" {
		if err := options.checkCost(model); err != nil {
			return nil, err
		}
		return tuneForCost(ctx, promises, data, options)
	}
	result, err := fitWithoutOutliers(ctx, data, options, func(data *dataset.Data) (*Result, error) {
		return takeTurns(ctx, model, data, promises.watching(options), false)
	})
	if err != nil {
		return nil, err
	}
	return promises.hold(ctx, result)
}

// draftModel chooses an engine, and has it write the model that induction starts from.
func draftModel(survey *dataset.Survey, options Options) (*plan.Model, error) {
	if options.Clusters != 0 && cmp.Or(options.Engine, "resonance") != "resonance" {
		return nil, fmt.Errorf("%w: only resonance finds clusters", ErrOption)
	} else if options.Clusters != 0 {
		options.Engine = "resonance"
	}
	if survey.Rows == 0 {
		return nil, errors.New("the data has no records to learn from")
	}
	for _, column := range options.Ignore {
		if !slices.ContainsFunc(survey.Columns, func(c *dataset.Column) bool { return induce.Among([]string{column}, c.Name) }) {
			return nil, fmt.Errorf("%w: there is no column %q to ignore, beside id and the target", ErrOption, column)
		}
	}
	survey.Columns = slices.DeleteFunc(survey.Columns, func(c *dataset.Column) bool { return induce.Among(options.Ignore, c.Name) })
	names := Inducible()
	for _, name := range names {
		if suits := engines[name].suits; options.Engine == "" && suits != nil && suits(survey) {
			options.Engine = name
		}
	}
	name := cmp.Or(options.Engine, rulesEngine)
	if !slices.Contains(names, name) {
		return nil, fmt.Errorf("%w: the engine is one of %s, not %q", ErrOption, strings.Join(names, ", "), name)
	}
	if name != rulesEngine && (options.Weight != "" || len(options.Rising)+len(options.Falling) > 0) {
		return nil, fmt.Errorf("%w: only rules take a weight, or columns that rise or fall", ErrOption)
	}
	file, err := engines[name].draft(survey, options)
	if err != nil {
		return nil, err
	}
	draft, err := compiler.Compile(file)
	if err != nil {
		return nil, err
	} else if err := options.Check(draft); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOption, err)
	}
	return draft, nil
}

// Induce makes a trained model of what Source.Draft returns.
func Induce(ctx context.Context, draft *plan.Model, data *dataset.Data, options Options) (*Result, error) {
	return fitWithoutOutliers(ctx, data, options, func(data *dataset.Data) (*Result, error) {
		return takeTurns(ctx, draft, data, options, true)
	})
}

func takeTurns(ctx context.Context, model *plan.Model, data *dataset.Data, options Options, inducing bool) (*Result, error) {
	if data.Len() == 0 {
		return nil, fmt.Errorf("%s has no records to learn from", data.Source)
	}
	schedule, err := newSchedule(model, data, options)
	if err != nil {
		return nil, err
	}
	result := &Result{Side: map[string][]byte{}, Notes: leakageNotes(data)}
	if result.Model, err = schedule.start(options.Path, result.Side); err != nil {
		return nil, err
	}
	for i, turn := range schedule.turns {
		j := newJob(result, schedule.turns[i:], data, options)
		learn := engines[turn.engine].train
		if inducing && engines[turn.engine].induce != nil {
			learn = engines[turn.engine].induce
		}
		if err := learn(ctx, j); i > 0 && ctx.Err() != nil && errors.Is(err, ctx.Err()) {
			break
		} else if err != nil {
			return nil, err
		}
		if result.Model, err = compiler.Compile(j.model.File); err != nil {
			return nil, fmt.Errorf("the trained model has errors: %s", err.Error())
		}
	}
	result.Notes = append(result.Notes, schedule.notes...)
	if result.Interrupted = ctx.Err() != nil; !result.Interrupted {
		result.noteFailingTests()
	} else if err := CheckTrained(result.Model); err != nil {
		result.Notes = append(result.Notes, err.Error())
	}
	return result, nil
}

// CheckTrained names all the blocks of a model that await training.
func CheckTrained(model *plan.Model) error {
	switch blocks := model.UntrainedBlocks(); len(blocks) {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("%s %s", listed(blocks), plan.Untrained)
	default:
		return fmt.Errorf("%s are not trained yet; run fzr train", listed(blocks))
	}
}

// noteFailingTests names the author's tests that no longer hold. They stay in the model.
func (r *Result) noteFailingTests() {
	program := runtime.NewProgram(r.Model)
	for _, test := range r.Model.Tests {
		if len(program.Test(test)) > 0 {
			r.Notes = append(r.Notes, fmt.Sprintf("the trained model fails its test %q", test.Name))
		}
	}
}

// Targeted lists the variables that may have a target: the outputs, and then the
// inner parts that can learn from one.
func Targeted(model *plan.Model) []*plan.Variable {
	list := slices.DeleteFunc(slices.Clone(model.Outputs), func(v *plan.Variable) bool {
		return strings.HasPrefix(v.Name, induce.ChanceName("")) && slices.ContainsFunc(model.Outputs, func(of *plan.Variable) bool { return slices.Contains(chanceOutputs(model, of), v) })
	})
	for _, v := range model.Variables {
		if v.Syntax.Role == lang.Internal && (v.Infer != nil || engines[v.Engine].supervised) && !v.Syntax.Linked {
			list = append(list, v)
		}
	}
	return slices.DeleteFunc(list, func(v *plan.Variable) bool { return !v.Kind.IsTrainable() })
}

// NeedsTarget reports a block that awaits training, and learns only from a target.
func NeedsTarget(model *plan.Model, v *plan.Variable) bool {
	return engines[v.Engine].supervised && model.AwaitsTraining(v)
}
