package tune

import (
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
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
