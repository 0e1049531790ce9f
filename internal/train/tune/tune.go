// Package tune fits the numbers in fuzzy rules to data, or to a cost: params, the parameters
// of terms, the degrees of discrete sets, weights and consequents.
//
// A trial is the syntax tree with other numbers, compiled and interpreted. So there
// is no second evaluator, and the error that training reports is that of the model
// it writes. Derivatives come from a backward pass over the same plan. A cost, which
// a closed loop gives, is lowered without them.
package tune

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/internal/train/upstream"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// Options say how to tune.
type Options struct {
	Seed   uint64
	Jobs   int
	Epochs int     // the most; 0 for a method's default
	Rate   float64 // α of the paper's unsupervised rule; 0 for 1
	// Settled are variables that must stay as they are, with all that they depend on.
	Settled []string

	// For Minimise.
	Cost   Cost
	Guards []Guard

	Progress func(epoch, epochs int, loss float64)                             // may be nil
	Log      func(epoch int, parameter string, from, to float64, loss float64) // may be nil
	// Watch gets a copy of the tree at the end of each epoch, before Progress. It may be nil.
	Watch func(*lang.File)
}

// Outcome is a tuned model, with the lines of its summary.
type Outcome struct {
	File  *lang.File
	Notes []string
}

// ErrNothing is the error for a model without a number that training may change.
var ErrNothing = errors.New("nothing in this model's rules can learn: it has no param, term, weight or consequent that is in use and not fixed")

const (
	defaultEpochs = 100 // of one stage
	heldShare     = 5   // one row in so many is held out
	leastRows     = 5
	mostHeld      = 20_000
	patience      = 8     // epochs without a better held-out loss
	luck          = 2.5   // the held-out log-likelihood that chance may give or take
	worthwhile    = 0.97  // the share of a loss that a clear gain gets below
	negligible    = 1e-11 // a loss
)

type tuner struct {
	Options
	history
	ctx              context.Context
	data             *dataset.Data
	goals            []*goal
	fixed            map[termKey]bool
	recording        *recording // nil where trials run the whole model
	usable           []int      // the rows that the model accepts
	fit, held        []int
	fitted, refitted int  // rows that a step has used
	paid             int  // epochs of the last stage that was kept, up to its best
	tied             bool // as that stage was
	ridge            float64
	given            tally // of the given model, on the held-out rows
}

func newTuner(ctx context.Context, model *plan.Model, data *dataset.Data, options Options) *tuner {
	t := &tuner{Options: options, ctx: ctx, data: data, ridge: leastRidge, history: newHistory(options), fixed: fixedTerms(model, options.Settled)}
	for _, target := range data.Targets {
		t.goals = append(t.goals, newGoal(target))
	}
	return t
}

// newSupervisor returns a tuner that changes and runs only what its goals depend on.
func newSupervisor(ctx context.Context, model *plan.Model, data *dataset.Data, options Options) (*tuner, error) {
	t := newTuner(ctx, model, data, options)
	t.fixBeyond(model, targetNames(data)...)
	part, _ := model.Part(plan.Wanted{Slots: t.goalSlots(model)})
	if data.Steps > 1 { // a recording has one step of each row
		return t, t.admit(part, nil)
	}
	t.recording = t.newRecording(model)
	return t, t.admit(part, t.recording.recorder(part.Steps))
}

// admit finds the usable rows: those that the model does not refuse, and that have a
// target if there are any. Unless it is nil, valid sees each row that is not refused.
func (t *tuner) admit(model *plan.Model, valid func(row int, m *runtime.Machine)) error {
	faults := make([]error, t.data.Len())
	err := t.data.Run(t.ctx, model, t.Jobs, func(row int, m *runtime.Machine, err error) {
		if faults[row] = err; err == nil && valid != nil {
			valid(row, m)
		}
	})
	if err != nil {
		return err
	}
	var first error
	refused, unlabelled := 0, 0
	for row, fault := range faults {
		switch {
		case fault != nil:
			if refused++; first == nil {
				first = fmt.Errorf("%s: %w", t.data.Where(row), fault)
			}
		case len(t.goals) > 0 && !slices.ContainsFunc(t.goals, func(g *goal) bool { return g.Known(row) }):
			unlabelled++
		default:
			t.usable = append(t.usable, row)
		}
	}
	if refused > len(t.usable) {
		return fmt.Errorf("the model refuses %d of the %d records, such as %w", refused, len(faults), first)
	} else if refused > 0 {
		t.notef("left out %d of %d records that the model refuses, such as %v", refused, len(faults), first)
	}
	if unlabelled > 0 {
		t.notef("left out %d of %d records that have no target", unlabelled, len(faults))
	}
	return nil
}

// holdOut parts the usable rows.
func (t *tuner) holdOut() error {
	if len(t.usable) < leastRows {
		return fmt.Errorf("training needs at least %d usable records, so that some can be held out, and %s has %d", leastRows, t.data.Source, len(t.usable))
	}
	usable := t.data
	if len(t.usable) < t.data.Len() {
		usable = t.data.Pick(t.usable)
	}
	if t.fit, t.held = usable.Split(heldShare, t.Seed); len(t.held) == 0 {
		t.notef("all records have the same id, so the split goes by rows")
		single := *usable
		single.IDs = nil
		t.fit, t.held = single.Split(heldShare, t.Seed)
	}
	for _, rows := range [][]int{t.fit, t.held} {
		for i, row := range rows {
			rows[i] = t.usable[row]
		}
	}
	t.held = thinned(t.held, mostHeld)
	return nil
}

// recompiled compiles a tree that is known to be valid.
func recompiled(file *lang.File) *plan.Model {
	model, err := compiler.Compile(file)
	if err != nil {
		panic(fmt.Sprint("tune: a valid model got errors: ", err))
	}
	return model
}

func targetNames(data *dataset.Data) (names []string) {
	for _, target := range data.Targets {
		names = append(names, target.Name)
	}
	return names
}

// fixBeyond fixes the params, terms and rules that some variables do not depend on.
func (t *tuner) fixBeyond(model *plan.Model, names ...string) {
	reached := upstream.Of(model, names...).Terms
	for key := range t.fixed {
		t.fixed[key] = t.fixed[key] || !reached[key]
	}
}

// A recording is what the engines and the questions about facts gave in each row,
// where no parameter can change that. Trials replay it, and run only the rules.
type recording struct {
	offsets map[string]int // of each step's cells in a row, by its key
	rows    [][]float64    // nil where the model refuses one
}

// A replay copies a cell of a recorded row into the frame.
type replay struct {
	from int
	to   plan.Slot
}

// keyOf names a step alike in every trial, and gives its syntax. That is nil for a
// step that is not worth recording.
func keyOf(step plan.Step) (string, lang.Expr) {
	switch step := step.(type) {
	case *plan.Ask:
		return "?" + lang.Text(step.Syntax), step.Syntax
	case plan.EngineStep:
		return "=" + step.Defines().Name, &lang.Name{Text: step.Defines().Name}
	}
	return "", nil
}

// newRecording chooses the steps to record.
func (t *tuner) newRecording(model *plan.Model) *recording {
	r, width := &recording{offsets: map[string]int{}, rows: make([][]float64, t.data.Len())}, 0
	_, constant := model.Part(plan.Wanted{Slots: t.goalSlots(model), Known: func(step plan.Step) bool { return t.isConstant(model, step) }})
	for _, step := range constant {
		key, _ := keyOf(step)
		r.offsets[key] = width
		plan.Writes(step, func(plan.Slot) { width++ })
	}
	return r
}

// isConstant reports a step that is worth recording, and that no parameter reaches.
func (t *tuner) isConstant(model *plan.Model, step plan.Step) bool {
	_, syntax := keyOf(step)
	if syntax == nil {
		return false
	}
	read := upstream.Of(model)
	read.Add(syntax)
	for key := range read.Terms {
		if fixed, isParameter := t.fixed[key]; isParameter && !fixed {
			return false
		}
	}
	return true
}

func (t *tuner) goalSlots(model *plan.Model) (slots []plan.Slot) {
	for _, g := range t.goals {
		v := model.Named[g.Name]
		for cell := range plan.Slot(v.Cells()) {
			slots = append(slots, v.Value+cell)
		}
	}
	return slots
}

func (r *recording) has(step plan.Step) bool {
	key, _ := keyOf(step)
	_, has := r.offsets[key]
	return has
}

// replays lists the cells of the recorded ones among some steps.
func (r *recording) replays(steps []plan.Step) (list []replay) {
	for _, step := range steps {
		key, _ := keyOf(step)
		if offset, has := r.offsets[key]; has {
			plan.Writes(step, func(slot plan.Slot) { list, offset = append(list, replay{offset, slot}), offset+1 })
		}
	}
	return list
}

// recorder returns a function that records a row, from a machine that has run some steps on it.
func (r *recording) recorder(steps []plan.Step) func(row int, m *runtime.Machine) {
	replays, width := r.replays(steps), 0
	if replays != nil {
		width = slices.MaxFunc(replays, func(a, b replay) int { return a.from - b.from }).from + 1
	}
	return func(row int, m *runtime.Machine) {
		r.rows[row] = make([]float64, width)
		for _, cell := range replays {
			r.rows[row][cell.from] = m.Frame()[cell.to]
		}
	}
}
