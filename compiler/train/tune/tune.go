// Package tune fits the numbers in fuzzy rules to data: the parameters of terms,
// the degrees of discrete sets, weights and consequents.
//
// A trial is the syntax tree with other numbers, compiled and interpreted. So there
// is no second evaluator, and the error that training reports is that of the model
// it writes. Derivatives come from a backward pass over the same plan.
package tune

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/compiler/train/dataset"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/lang/ir"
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
var ErrNothing = errors.New("nothing in this model's rules can learn: it has no term, weight or consequent that is in use and not fixed")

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
	journal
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

func newTuner(ctx context.Context, model *ir.Model, data *dataset.Data, options Options) *tuner {
	t := &tuner{Options: options, ctx: ctx, data: data, ridge: leastRidge, journal: newJournal(options), fixed: fixedTerms(model, options.Settled)}
	for _, target := range data.Targets {
		t.goals = append(t.goals, newGoal(target))
	}
	return t
}

// newSupervisor returns a tuner that changes and runs only what its goals depend on.
func newSupervisor(ctx context.Context, model *ir.Model, data *dataset.Data, options Options) (*tuner, error) {
	t := newTuner(ctx, model, data, options)
	t.fixBeyond(model)
	t.recording = t.newRecording(model)
	part, _ := model.Part(ir.Wanted{Slots: t.goalSlots(model)})
	return t, t.admit(part, t.recording.recorder(part.Steps))
}

// admit finds the usable rows: those that the model does not refuse, and that have a
// target if there are any. Unless it is nil, sound sees each row that is not refused.
func (t *tuner) admit(model *ir.Model, sound func(row int, m *runtime.Machine)) error {
	faults := make([]error, t.data.Len())
	err := t.data.Run(t.ctx, model, t.Jobs, func(row int, m *runtime.Machine, err error) {
		if faults[row] = err; err == nil && sound != nil {
			sound(row, m)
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

// A stage frees some parameters of a copy of the best model so far, and searches.
type stage struct {
	loosen func(*ir.Model) bool // changes the tree, and reports whether the stage has anything to add
	tied   bool
	looser bool // its model is less legible, so it must do clearly better
}

// Supervised fits a model to the data's targets. The result is never worse than the
// model on the held-out rows. Once the context is done, it is the best so far.
func Supervised(ctx context.Context, model *ir.Model, data *dataset.Data, options Options) (*Outcome, error) {
	t, err := newSupervisor(ctx, model, data, options)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(t.checkGoals(), t.holdOut()); err != nil {
		return nil, err
	}
	best := separated(model)
	t.spellConditions(best)
	best = recompiled(best.File)
	if loosest := recompiled(lang.Clone(best.File)); len(t.newSpace(best).parameters) == 0 && !t.spellConclusions(loosest) && !t.addWeights(loosest) {
		return nil, ErrNothing
	}
	t.given = t.measure(model, t.held)
	t.report(t.given.headline(t.goals)) // as epoch 0
	improved := false
	for _, stage := range []stage{
		{func(*ir.Model) bool { return true }, true, false},
		{t.spellConclusions, true, true},
		{func(m *ir.Model) bool { return t.addWeights(m) || hasTies(t.newSpace(m)) }, false, true},
	} {
		if better := t.try(best, stage); better != nil {
			best, improved = better, true
		}
	}
	if !improved {
		t.summarise(t.given)
		t.notef("nothing did better on the held-out rows, so the rules are as they were")
		return &Outcome{model.File, t.notes}, nil
	}
	t.summarise(t.measure(best, t.held))
	return &Outcome{t.finish(best), t.notes}, nil
}

// recompiled compiles a tree that is known to be sound.
func recompiled(file *lang.File) *ir.Model {
	model, err := compiler.Compile(file)
	if err != nil {
		panic(fmt.Sprint("tune: a sound model became faulty: ", err))
	}
	return model
}

func (t *tuner) checkGoals() error {
	for _, g := range t.goals {
		classes := map[float64]bool{}
		for i := 0; g.Kind == ir.Category && i < len(t.usable) && len(classes) < 2; i++ {
			if g.Known(t.usable[i]) {
				classes[g.Cells[t.usable[i]]] = true
			}
		}
		for only := range classes {
			if len(classes) == 1 && len(t.goals) == 1 {
				return fmt.Errorf("every target of %s is %s, and one class teaches no boundary", lang.Quote(g.Name), lang.Quote(g.Classes[int(only)]))
			}
		}
	}
	return nil
}

func hasTies(s *space) bool {
	seen := map[knobKey]bool{}
	return slices.ContainsFunc(s.parameters, func(p *parameter) bool {
		key := knobKey{variable: p.variable, place: p.node.Value}
		tied := p.isPlace() && seen[key]
		seen[key] = seen[key] || p.isPlace()
		return tied
	})
}

// try returns the best model that a stage finds, or nil if that is not good enough.
func (t *tuner) try(from *ir.Model, stage stage) *ir.Model {
	model := recompiled(lang.Clone(from.File))
	if t.ctx.Err() != nil || t.spent() || t.measure(from, t.held).loss <= negligible || !stage.loosen(model) {
		return nil
	}
	model, err := compiler.Compile(model.File)
	if err != nil {
		return nil
	}
	s := t.newSpace(model)
	if len(s.parameters) == 0 {
		return nil
	}
	t.scaleCoefficients(model, s)
	t.meet(s)
	all := t.newPanel(s, stage.tied, everything)
	rows := t.affordable(model, s, all, t.fit, stepWork)
	t.fitted = max(t.fitted, len(rows))
	for changed := true; changed; {
		changed = t.sharpen(from, rows)
	}
	bar := t.measure(from, t.held).loss
	if stage.looser {
		bar = t.clearlyBelow(bar)
	}

	var best []float64
	least, stale, began := math.Inf(1), 0, t.epoch
	review := func(at point) {
		held := t.measure(at.model, t.held)
		if stale++; held.loss < least*(1-1e-3) {
			stale = 0
		}
		// A later epoch fits the other rows better, so it yields only to one that is clearly ahead.
		least = min(least, held.loss)
		if held.loss < min(bar, least+luck*t.lossPerNat(least, len(t.held))) && held.noWorseThan(t.given) {
			best, t.paid, t.tied = at.values, t.epoch-began, stage.tied
		}
		t.record(s, at.values, held.headline(t.goals))
	}
	if linear := t.newPanel(s, true, t.isLinear); len(linear.knobs) > 0 && t.epoch == 0 {
		solver := t.newSearch(model, s, linear, rows)
		solver.chooseRidge()
		model = solver.at.model
		review(solver.at)
	}
	search := t.newSearch(model, s, all, rows)
	for epoch, slow := 0, 0; epoch < max(defaultEpochs, t.Epochs) && stale < patience && slow < 3 && search.at.tally.loss > negligible && !t.spent(); epoch++ {
		gain := search.step()
		if t.sharpen(search.at.model, rows) {
			search.at.tally, gain = t.measure(search.at.model, rows), 1
		}
		if gain == 0 {
			break
		} else if gain < 1e-3 {
			slow++
		}
		review(search.at)
	}
	if best == nil {
		return nil
	}
	s.set(best)
	return recompiled(s.file)
}

// clearlyBelow lowers a held-out loss by a worthwhile share, and by more than luck would.
func (t *tuner) clearlyBelow(loss float64) float64 {
	return min(worthwhile*loss, loss-luck*t.lossPerNat(loss, len(t.held)))
}

// lossPerNat is how far a loss on some rows changes for a unit of their log-likelihood.
func (t *tuner) lossPerNat(loss float64, rows int) float64 {
	if t.hasClasses() {
		return 1 / float64(rows)
	}
	return 2 * loss / float64(max(rows, 2*leastRows))
}

func (t *tuner) hasClasses() bool {
	return slices.ContainsFunc(t.goals, func(g *goal) bool { return g.Kind == ir.Category })
}

func (t *tuner) spent() bool { return t.Epochs > 0 && t.epoch >= t.Epochs }

// The multiplications that one step and the last solve may take.
const stepWork, refitWork = 3e8, 3e10

// affordable thins the rows to as many as some work allows, but keeps many for each knob.
func (t *tuner) affordable(model *ir.Model, s *space, pn *panel, rows []int, work float64) []int {
	const sampled, runWork, rowsPerKnob, mostKept = 50, 1000, 20, 2e7
	if len(rows) <= rowsPerKnob*len(pn.knobs) {
		return rows
	}
	j := t.newJacobian(model, s, func(i int) bool { return pn.links[i] != nil })
	perRow := float64(runWork * (4 + len(j.probes)))
	j.each(t, thinned(rows, sampled), func(_ float64, gradient *sparse) {
		n := float64(len(gradient.indexes))
		if perRow += n * n / 2 / sampled; len(pn.knobs) > mostDense {
			perRow += n * work / mostKept / sampled
		}
	})
	return thinned(rows, max(int(work/perRow), rowsPerKnob*len(pn.knobs)))
}

// sharpen fits each softmax to a model, and reports whether one has changed. Of two
// that fit nearly alike it takes the softer, by which more rows place the boundary.
func (t *tuner) sharpen(model *ir.Model, rows []int) (changed bool) {
	const softest, sharpest, step, mostRows = 4, 256, 2, 4000
	rows = thinned(rows, mostRows)
	for _, g := range t.goals {
		if g.Kind != ir.Category {
			continue
		}
		lossAt := func(sharpness float64) float64 {
			g.sharpness = sharpness
			return t.measure(model, rows).loss
		}
		best := g.sharpness
		if now := lossAt(best); best < sharpest && lossAt(best*step) < worthwhile*now {
			best, changed = best*step, true
		} else if best > softest && worthwhile*lossAt(best/step) < now {
			best, changed = best/step, true
		}
		g.sharpness = best
	}
	return changed
}
