package train

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/internal/train/induce"
	"github.com/fzr-lang/fzr/internal/train/tune"
	"github.com/fzr-lang/fzr/lang"
)

// An engine learns one kind of variable.
type engine struct {
	// methods are the values of Options.Method that it knows, its default first.
	methods []string
	// train changes the job's syntax tree. Once the context is done it returns
	// nil if it has written its best so far, or else the context's error.
	train func(context.Context, *job) error
	// supervised says that a block learns only where it has a target.
	supervised bool
	// authored says that people write such blocks too, so that one may never have learned.
	authored bool
	// forget takes out of a block what it will learn anew, and what might not fit
	// once the blocks before it have. It may be nil.
	forget func(*lang.Engine)
	// carry adds a block's side files to a model that goes to another path. It may be nil.
	carry func(model *plan.Model, v *plan.Variable, path string)
	// clusters says that its categories are its own, and are scored by what each holds.
	clusters bool

	// suits reports that induction should choose it unasked. It may be nil.
	suits func(*dataset.Survey) bool
	// draft writes an untrained model that reads the data, with the target as an
	// output. It is nil if the engine cannot be induced.
	draft func(*dataset.Survey, Options) (*lang.File, error)
	// induce is train for a draft. If it is nil, train serves.
	induce func(context.Context, *job) error
}

// rulesEngine is the key of fuzzy rules, which need no block.
const rulesEngine = "rules"

// engines holds each engine under its name in the language.
var engines = map[string]engine{
	rulesEngine: {methods: []string{"auto", "competitive", "paper"}, train: trainRules, draft: draftRules, induce: induceRules},
	"patterns": {
		methods: []string{"auto", "levels", "weights"}, train: trainPatterns, supervised: true, authored: true,
		suits: holdsObjects, draft: draftPatterns, induce: inducePatterns,
	},
	"process": {
		methods: []string{"ridge", "descent"}, train: trainProcess, supervised: true, forget: forgetNetwork,
		suits: holdsSignals, draft: draftProcess,
	},
	"resonance": {train: trainResonance, carry: carryMemory, clusters: true, draft: draftResonance, induce: induceResonance},
}

// Methods lists those of all engines.
func Methods() []string { return methodsOf(func(string) bool { return true }) }

// MethodsFor lists those of the engines that a model has.
func MethodsFor(model *plan.Model) []string {
	return methodsOf(func(engine string) bool {
		return engine == rulesEngine && len(model.Rules) > 0 || slices.ContainsFunc(model.Variables, func(v *plan.Variable) bool { return v.Engine == engine })
	})
}

func methodsOf(chosen func(engine string) bool) (methods []string) {
	for name, e := range engines {
		if chosen(name) {
			methods = append(methods, e.methods...)
		}
	}
	slices.Sort(methods)
	return slices.Compact(methods)
}

// Inducible lists the engines of which a model can be made from data alone.
func Inducible() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(engines)), func(name string) bool { return engines[name].draft == nil })
}

// A job is one engine's turn at a model.
type job struct {
	Options
	// model is compiled from a tree that is the job's own: change model.File, or
	// the Syntax of its variables and rules. It is compiled again afterwards.
	model    *plan.Model
	variable *plan.Variable // that the engine defines; nil for rules
	data     *dataset.Data  // with the turn's own targets
	turns    []turn         // this one, and those to come
	result   *Result
}

func newJob(result *Result, turns []turn, data *dataset.Data, options Options) *job {
	own, methods := *data, engines[turns[0].engine].methods
	own.Targets = turns[0].targets
	j := &job{Options: options, model: result.Model, variable: result.Model.Named[turns[0].variable], data: &own, turns: turns, result: result}
	if j.Jobs = max(1, j.Jobs); !slices.Contains(methods, j.Method) && len(methods) > 0 {
		j.Method = methods[0]
	}
	return j
}

// target is that of the job's variable.
func (j *job) target() *dataset.Target { return j.data.Target(j.variable.Name) }

// feeding is the part of the model that gives a block its slots and relations. It
// may loop back, through `previous`, to a block whose turn is yet to come. That
// gives no value then.
func (j *job) feeding(step plan.Step, relations ...*plan.Relation) *plan.Model {
	wanted := plan.Wanted{Relations: relations}
	step.Reads(func(slot plan.Slot) { wanted.Slots = append(wanted.Slots, slot) })
	part, _ := j.model.Part(wanted)
	steps, silenced := part.Steps, false
	part.Steps = nil
	for _, step := range steps {
		block, isBlock := step.(plan.EngineStep)
		admit, isAdmit := step.(*plan.Admit)
		_, isCheck := step.(*plan.Check)
		switch {
		case isBlock && slices.ContainsFunc(j.turns, func(t turn) bool { return t.variable == block.Defines().Name }):
			silenced = true
			block.Writes(func(slot plan.Slot) {
				part.Steps = append(part.Steps, &plan.Assign{To: slot, Value: plan.Const(math.NaN())})
			})
		case isAdmit && silenced:
			lenient := *admit
			lenient.Range.Optional = true
			part.Steps = append(part.Steps, &lenient)
		case !isCheck || !silenced:
			part.Steps = append(part.Steps, step)
		}
	}
	return part
}

// notef adds a line to the closing summary.
func (j *job) notef(format string, args ...any) {
	j.result.Notes = append(j.result.Notes, fmt.Sprintf(format, args...))
}

func newSetting(name string, value lang.Expr) *lang.Setting {
	return &lang.Setting{Name: &lang.Name{Text: name}, Value: value}
}

func trainRules(ctx context.Context, j *job) error {
	learn := tune.Supervised
	switch {
	case j.Rate < 0 || !(j.Rate <= 1):
		return fmt.Errorf("%w: the rate lies in 0..1", ErrOption)
	case j.cost().Variable != "":
		learn = tune.Minimise
	case j.Method == "paper":
		learn = tune.Paper
	case j.Method == "competitive" || len(j.data.Targets) == 0:
		learn = tune.Competitive
	}
	outcome, err := learn(ctx, j.model, j.data, j.tuning())
	if errors.Is(err, tune.ErrNothing) && j.turns[0].optional {
		return nil
	} else if err != nil {
		return err
	}
	if j.Method == "auto" && len(j.data.Targets) == 0 && len(j.model.Outputs) > 0 && j.cost().Variable == "" {
		j.notef("%s has no column for %s; --target names one", j.data.Source, listed(j.model.Outputs))
	}
	j.take(outcome)
	return nil
}

func draftRules(survey *dataset.Survey, options Options) (*lang.File, error) {
	switch {
	case survey.Target == nil:
		return nil, fmt.Errorf("%w: rules need a target; name its column with --target", ErrOption)
	case options.Rules > induce.MaxRules:
		return nil, fmt.Errorf("%w: induction is limited to %d rules", ErrOption, induce.MaxRules)
	case options.Method != "" && options.Method != "auto":
		return nil, fmt.Errorf("%w: rules are induced by the method auto alone", ErrOption)
	}
	return induce.Draft(survey, options.TargetAs == AsClasses || options.TargetAs == "" && induce.TakesAsClasses(survey.Target))
}

func induceRules(ctx context.Context, j *job) error {
	options := induce.Options{Options: j.tuning(), Wishes: j.Wishes}
	options.Progress = func(stage, stages int, loss float64) { j.progress(Progress{"finding rules", stage, stages, loss}) }
	outcome, err := induce.Model(ctx, j.model, j.data, options)
	if err == nil {
		j.take(outcome)
	}
	return err
}

func (j *job) take(outcome *tune.Outcome) {
	j.model.File, j.result.Notes = outcome.File, append(j.result.Notes, outcome.Notes...)
}

func (j *job) tuning() tune.Options {
	options := tune.Options{Seed: j.Seed, Jobs: j.Jobs, Epochs: j.Epochs, Rate: j.Rate, Settled: j.turns[0].settled, Watch: j.Watch, Cost: j.cost(), Guards: j.guards}
	options.Progress = func(epoch, epochs int, loss float64) { j.progress(Progress{"tuning", epoch, epochs, loss}) }
	if j.Log != nil {
		options.Log = func(epoch int, parameter string, from, to, loss float64) {
			j.Log(Change{epoch, parameter, from, to, loss})
		}
	}
	return options
}
