package tune

import (
	"cmp"
	"context"
	"math"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
)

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

// Polish tunes an induced model in place, and makes its numbers short. All rows have
// shaped that model, so none can be held out: the terms move only if that gains twice
// what as many free numbers would by chance.
//
// For classes, importance weighs the rows of each, and sharpness turns the sums of
// their rules into log-odds.
func Polish(ctx context.Context, model *plan.Model, data *dataset.Data, options Options, importance []float64, sharpness float64) *Outcome {
	const epochs = 20
	g := newGoal(data.Targets[0])
	g.importance, g.sharpness = importance, cmp.Or(sharpness, 1)
	t := &tuner{Options: options, history: newHistory(options), ctx: ctx, data: data, goals: []*goal{g}, usable: data.Without(nil), fixed: fixedTerms(model, nil)}
	t.fit, t.given = t.usable, t.measure(model, nil)
	s := t.newSpace(model)
	for _, l := range s.layouts {
		l.covered = false // rules that add up leave no gap
	}
	t.scaleCoefficients(model, s)
	t.meet(s)
	if all := t.newBasis(s, false, everything); len(all.directions) > 0 {
		search := t.newSearch(model, s, all, t.affordable(model, s, all, t.usable, stepWork/2))
		start, rows := search.at, float64(len(search.rows))
		t.ridge = max(leastRidge, start.tally.loss/rows)
		for gain := 1.0; gain > 2e-3 && t.epoch < cmp.Or(t.Epochs, epochs) && search.at.tally.loss > negligible; {
			if gain = search.step(); gain > 0 {
				t.record(s, search.at.values, search.at.tally.headline(t.goals))
			}
		}
		gain := rows * (start.tally.loss - search.at.tally.loss) // in log-likelihood
		if g.Kind != plan.Category {
			gain = rows / 2 * math.Log(start.tally.loss/search.at.tally.loss)
		}
		if model = search.at.model; !(gain > float64(all.nonlinear())) {
			model = start.model
			s.set(start.values)
		}
	}
	model = t.shorten(t.refit(model, s, t.newBasis(s, true, t.isLinear), 1), s)
	final := t.measure(model, t.usable).headline(t.goals)
	t.record(s, s.values(), final)
	if g.Kind == plan.Category {
		t.notef("accuracy on the training rows: %.2f%%, which flatters it; --folds measures it on new ones", 100*(1-final))
	} else {
		t.notef("RMSE on the training rows: %.4g, which flatters it; --folds measures it on new ones", final)
	}
	s.tidy(model)
	return &Outcome{s.file, t.notes}
}

func (bs *basis) nonlinear() (n int) {
	for _, k := range bs.directions {
		if !k.linear {
			n++
		}
	}
	return n
}
