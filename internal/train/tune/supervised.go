package tune

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
)

// A stage frees some parameters of a copy of the best model so far, and searches.
type stage struct {
	loosen func(*plan.Model) bool // changes the tree, and reports whether the stage has anything to add
	tied   bool
	looser bool // its model is less legible, so it must do clearly better
	leaps  bool // loosen has moved parameters, so its model may be the best without a step
}

// Supervised fits a model to the data's targets. The result is never worse than the
// model on the held-out rows. Once the context is done, it is the best so far.
func Supervised(ctx context.Context, given *plan.Model, data *dataset.Data, options Options) (*Outcome, error) {
	model := withUsedParams(given, targetNames(data), options.Settled)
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
		{loosen: func(*plan.Model) bool { return true }, tied: true},
		{loosen: t.exploreParams, tied: true, leaps: true},
		{loosen: t.spellConclusions, tied: true, looser: true},
		{loosen: func(m *plan.Model) bool { return t.addWeights(m) || hasTies(t.newSpace(m)) }, looser: true},
	} {
		if better := t.try(best, stage); better != nil {
			best, improved = better, true
		}
	}
	if !improved {
		t.summarise(t.given)
		t.notef("nothing did better on the held-out rows, so the rules are as they were")
		return &Outcome{given.File, t.notes}, nil
	}
	t.summarise(t.measure(best, t.held))
	return &Outcome{t.finish(best), t.notes}, nil
}

// checkGoals lets a target have one class only if there are others to learn from.
func (t *tuner) checkGoals() error {
	if len(t.goals) != 1 {
		return nil
	}
	return t.goals[0].OnlyClass(t.usable)
}

func hasTies(s *space) bool {
	seen := map[directionKey]bool{}
	return slices.ContainsFunc(s.parameters, func(p *parameter) bool {
		key := directionKey{variable: p.variable, position: p.node.Value}
		tied := p.isPosition() && seen[key]
		seen[key] = seen[key] || p.isPosition()
		return tied
	})
}

// try returns the best model that a stage finds, or nil if that is not good enough.
func (t *tuner) try(from *plan.Model, stage stage) *plan.Model {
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
	all := t.newBasis(s, stage.tied, everything)
	rows := t.affordable(model, s, all, t.fit, stepWork)
	if !t.hasClasses() { // of which only the rows near a boundary tell
		rows = thinned(rows, max(ampleRows, amplePerParameter*len(all.directions)))
	}
	t.fitted = max(t.fitted, len(rows))
	for changed := true; changed; {
		changed = t.sharpen(from, rows)
	}
	bar := t.measure(from, t.held).loss
	if stage.looser {
		bar = t.clearlyBelow(bar)
	}
	r := &review{tuner: t, space: s, tied: stage.tied, began: t.epoch, bar: bar, least: math.Inf(1)}
	if linear := t.newBasis(s, true, t.isLinear); len(linear.directions) > 0 && t.epoch == 0 {
		solver := t.newSearch(model, s, linear, rows)
		solver.chooseRidge()
		model = solver.at.model
		r.judge(solver.at)
	}
	search := t.newSearch(model, s, all, rows)
	if stage.leaps {
		r.judge(search.at)
	}
	if r.follow(search); r.best == nil {
		return nil
	}
	s.set(r.best)
	return recompiled(s.file)
}

// A review judges the epochs of one stage on the held-out rows.
type review struct {
	*tuner
	space *space
	tied  bool
	began int     // the epoch before its first
	bar   float64 // the loss to beat
	least float64
	stale int       // epochs since that fell
	best  []float64 // nil until an epoch is good enough
}

// follow takes steps until either the search or the held-out rows gain no more.
func (r *review) follow(search *search) {
	const mostSlow = 3
	for epoch, slow := 0, 0; epoch < max(defaultEpochs, r.Epochs) && r.stale < patience && slow < mostSlow; epoch++ {
		if search.at.tally.loss <= negligible || r.spent() {
			return
		}
		gain := search.step()
		if r.sharpen(search.at.model, search.rows) {
			search.at.tally, gain = r.measure(search.at.model, search.rows), 1
		}
		if gain == 0 {
			return
		} else if gain < 1e-3 {
			slow++
		}
		r.judge(search.at)
	}
}

func (r *review) judge(at point) {
	held := r.measure(at.model, r.held)
	if r.stale++; held.loss < r.least*(1-1e-3) {
		r.stale = 0
	}
	// A later epoch fits the other rows better, so it yields only to one that is clearly ahead.
	r.least = min(r.least, held.loss)
	if held.loss < r.bar && held.loss <= r.least+luck*r.lossPerNat(r.least, len(r.held)) && held.noWorseThan(r.given) {
		r.best, r.paid, r.tuner.tied = at.values, r.epoch-r.began, r.tied
	}
	r.record(r.space, at.values, held.headline(r.goals))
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
	return slices.ContainsFunc(t.goals, func(g *goal) bool { return g.Kind == plan.Category })
}

func (t *tuner) spent() bool { return t.Epochs > 0 && t.epoch >= t.Epochs }

// The multiplications that one step and the last solve may take.
const stepWork, refitWork = 3e8, 3e10

// More rows than this would take less than a percent off the error of a number.
const ampleRows, amplePerParameter = 5000, 150

// affordable thins the rows to as many as some work allows, but keeps many for each direction.
func (t *tuner) affordable(model *plan.Model, s *space, bs *basis, rows []int, work float64) []int {
	const sampled, runWork, rowsPerParameter, mostKept = 50, 1000, 20, 2e7
	if len(rows) <= rowsPerParameter*len(bs.directions) {
		return rows
	}
	j := t.newJacobian(model, s, func(i int) bool { return bs.links[i] != nil })
	perRow := float64(runWork * (4 + len(j.probes)))
	j.each(t, thinned(rows, sampled), func(_ float64, gradient *sparse) {
		n := float64(len(gradient.indexes))
		if perRow += n * n / 2 / sampled; len(bs.directions) > mostDense {
			perRow += n * work / mostKept / sampled
		}
	})
	return thinned(rows, max(int(work/perRow), rowsPerParameter*len(bs.directions)))
}

// sharpen fits each softmax to a model, and reports whether one has changed. Of two
// that fit nearly alike it takes the softer, by which more rows place the boundary.
func (t *tuner) sharpen(model *plan.Model, rows []int) (changed bool) {
	const softest, sharpest, step, mostRows = 4, 256, 2, 4000
	rows = thinned(rows, mostRows)
	for _, g := range t.goals {
		if g.Kind != plan.Category {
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

// finish lets the held-out rows count too, and makes the numbers short. With nothing
// left to stop it, the search takes only a share of the steps that paid before, unless
// the rows are too many to be overfitted.
func (t *tuner) finish(model *plan.Model) *lang.File {
	const scantPerParameter, plentyPerParameter = 3, 50
	s := t.newSpace(model)
	t.scaleCoefficients(model, s)
	t.sharpen(model, t.fit)
	if linear := t.newBasis(s, true, t.isLinear); len(t.usable) < scantPerParameter*len(linear.directions) {
		// Near as many rows as unknowns, a few more rows can turn a good fit into a wild one.
		t.ridge = max(t.ridge, t.measure(model, t.held).loss/float64(len(t.usable)))
	}
	if t.fitted == len(t.fit) && t.Epochs == 0 {
		all, steps := t.newBasis(s, t.tied, everything), t.paid/2
		if len(t.usable) >= plentyPerParameter*len(all.directions) {
			steps = max(steps, patience)
		}
		model = t.refit(model, s, all, steps)
	}
	model = t.refit(model, s, t.newBasis(s, true, t.isLinear), 1)
	model = t.shorten(model, s)
	t.record(s, s.values(), t.measure(model, t.held).headline(t.goals))
	if t.refitted > 0 {
		t.notef("it was then fitted again, to %d of all %d rows", t.refitted, len(t.usable))
	}
	t.noteMoves(s)
	s.tidy(model)
	return s.file
}

// refit takes some steps on all rows, or on as many as are affordable.
func (t *tuner) refit(model *plan.Model, s *space, bs *basis, steps int) *plan.Model {
	if len(bs.directions) == 0 || steps == 0 || t.ctx.Err() != nil {
		return model
	}
	search := t.newSearch(model, s, bs, t.affordable(model, s, bs, t.usable, refitWork))
	before := search.at
	for step, gain := 0, 1.0; step < steps && gain > 1e-3 && search.at.tally.loss > negligible; step++ {
		if gain = search.step(); gain > 0 {
			t.refitted = len(search.rows)
		}
	}
	if !t.measure(search.at.model, t.held).noWorseThan(t.given) {
		search.at = before
	}
	s.set(search.at.values)
	return search.at.model
}

func everything(*parameter) bool { return true }

// shorten rounds the parameters to the fewest digits that cost next to nothing.
func (t *tuner) shorten(model *plan.Model, s *space) *plan.Model {
	const tolerance = 1.002
	exact, rows := s.values(), thinned(t.usable, 5000)
	loss := t.measure(model, rows).loss
	for digits := 3; digits <= 12; digits++ {
		s.round(exact, digits)
		if _, legible := s.offenders(); !legible {
			continue
		}
		rounded, err := compiler.Compile(s.file)
		if err == nil && t.measure(rounded, rows).loss <= loss*tolerance+negligible && t.measure(rounded, t.held).noWorseThan(t.given) {
			return rounded
		}
	}
	s.set(exact)
	return model
}
