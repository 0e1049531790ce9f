package tune

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A history is the paper's supervisor place: it holds the error and every change.
type history struct {
	options       Options
	epoch         int
	first, latest map[string]float64 // by parameter
	notes         []string
}

func newHistory(options Options) history {
	return history{options: options, first: map[string]float64{}, latest: map[string]float64{}}
}

func (j *history) notef(format string, args ...any) {
	j.notes = append(j.notes, fmt.Sprintf(format, args...))
}

// meet takes the starting values of the parameters that are new.
func (j *history) meet(s *space) {
	for _, p := range s.parameters {
		if _, known := j.latest[p.name]; !known {
			j.first[p.name], j.latest[p.name] = p.node.Value, p.node.Value
		}
	}
}

// record ends an epoch.
func (j *history) record(s *space, values []float64, loss float64) {
	j.epoch++
	for i, p := range s.parameters {
		if from := j.latest[p.name]; from != values[i] && j.options.Log != nil {
			j.options.Log(j.epoch, p.name, from, values[i], loss)
		}
		j.latest[p.name] = values[i]
	}
	if j.options.Watch != nil {
		trial := s.values()
		s.set(values)
		j.options.Watch(lang.Clone(s.file))
		s.set(trial)
	}
	j.report(loss)
}

func (j *history) report(loss float64) {
	if j.options.Progress != nil {
		j.options.Progress(j.epoch, max(j.epoch, cmp.Or(j.options.Epochs, defaultEpochs)), loss)
	}
}

// noteMoves says how many parameters moved, and which moved furthest for their scale.
func (j *history) noteMoves(end *space) {
	const shown = 5
	type move struct {
		*parameter
		from float64
	}
	var moves []move
	for _, p := range end.parameters {
		if from := j.first[p.name]; from != p.node.Value {
			moves = append(moves, move{p, from})
		}
	}
	size := func(m move) float64 { return math.Abs(m.node.Value-m.from) / m.scale }
	slices.SortStableFunc(moves, func(a, b move) int { return cmp.Compare(size(b), size(a)) })
	j.notef("%d of %d parameters moved, by epoch %d", len(moves), len(end.parameters), j.epoch)
	for _, m := range moves[:min(shown, len(moves))] {
		j.notef("  %s: %.6g → %.6g", m.name, m.from, m.node.Value)
	}
	for _, l := range end.layouts {
		for _, s := range l.shapes {
			if j.hasLeft(s) {
				j.notef("%s.%s now peaks at %.4g, outside all that it covered; rename it, or list it under fixed",
					lang.Quote(l.variable.Name), lang.Quote(s.term), s.centre())
			}
		}
	}
}

// hasLeft reports a shape whose centre no longer lies between the feet that it was given.
func (j *history) hasLeft(s *shape) bool {
	var feet []float64
	for _, p := range s.free {
		if p != nil && p.role == foot {
			feet = append(feet, j.first[p.name])
		}
	}
	return len(feet) == 2 && (s.centre() < slices.Min(feet) || s.centre() > slices.Max(feet))
}

// summarise compares a tally of the held-out rows with that of the given model.
func (t *tuner) summarise(after tally) {
	t.notef("learned from %d rows, and held out %d", cmp.Or(t.fitted, len(t.fit)), len(t.held))
	for i, g := range t.goals {
		before, now := t.given.error(i, g), after.error(i, g)
		switch g.Kind {
		case plan.Category:
			t.notef("%s, as classes: held-out accuracy %.2f%% → %.2f%%", lang.Quote(g.Name), 100*(1-before), 100*(1-now))
		case plan.Set:
			t.notef("%s, as degrees: held-out RMSE %.4g → %.4g", lang.Quote(g.Name), before, now)
		default:
			t.notef("%s, as numbers: held-out RMSE %.4g → %.4g", lang.Quote(g.Name), before, now)
		}
	}
	if t.given.unanswered > 0 {
		t.notef("held-out targets without an answer: %d → %d", t.given.unanswered, after.unanswered)
	}
}
