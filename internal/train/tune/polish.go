package tune

import (
	"cmp"
	"context"
	"math"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
)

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
