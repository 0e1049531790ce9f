package tune

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A search lowers the loss on some rows by Levenberg-Marquardt steps.
type search struct {
	*tuner
	*space
	basis     *basis
	rows      []int
	at        point
	damping   float64
	stiffness []float64 // by direction: its damping's factor, which rises where it meets a limit
}

// A point is one setting of the parameters.
type point struct {
	values []float64
	moves  []float64 // of each direction, since the search began
	model  *plan.Model
	tally  tally // on the search's rows
}

const (
	leastRidge = 1e-10
	// A target is linear in these directions, so they need next to no damping.
	linearDamping = 1e-7
)

func (t *tuner) newSearch(model *plan.Model, s *space, bs *basis, rows []int) *search {
	return &search{
		tuner: t, space: s, basis: bs, rows: rows, damping: 1e-2, stiffness: slices.Repeat([]float64{1}, len(bs.directions)),
		at: point{s.values(), make([]float64, len(bs.directions)), model, t.measure(model, rows)},
	}
}

// restraint is the penalty on the square of a move along a direction. Besides the ridge there is a
// weak belief in the given model, which holds what the data does not settle.
func (s *search) restraint(k direction) float64 {
	// In log-likelihood, for a move of 1. Few rows lie near a boundary between classes, so
	// a firm belief would outweigh them. It yields only where held-out rows keep watch.
	const firm, slight = 10, 0.3
	if k.linear && k.ridged {
		return s.ridge
	} else if k.linear {
		return 0
	}
	belief := float64(firm)
	if s.hasClasses() && len(s.held) > 0 {
		belief = slight
	}
	return belief * s.lossPerNat(s.at.tally.loss, len(s.rows))
}

// cost is the loss with those penalties.
func (s *search) cost(p point) float64 {
	cost := p.tally.loss
	for i, k := range s.basis.directions {
		cost += s.restraint(k) * p.moves[i] * p.moves[i]
	}
	return cost
}

// linearise builds the least-squares problem at the present point.
func (s *search) linearise() *system {
	s.set(s.at.values)
	j := s.newJacobian(s.at.model, s.space, func(i int) bool { return s.basis.links[i] != nil })
	parts := inLanes(s.tuner, j.Model, s.rows, func(rows []int) *system {
		part, row := newSystem(len(s.basis.directions)), newSparse(len(s.basis.directions))
		for block := range slices.Chunk(rows, max(1<<14, len(rows)*len(j.Model.Memories))) {
			if s.ctx.Err() != nil {
				break
			}
			j.each(s.tuner, block, func(residual float64, gradient *sparse) {
				s.basis.byDirection(gradient, row)
				part.add(residual, row)
				row.clear()
			})
		}
		part.flush()
		return part
	})
	for _, part := range parts[1:] {
		parts[0].merge(part)
	}
	return parts[0]
}

// moves solves for a step at the present damping, or returns nil.
func (s *search) moves(sys *system) []float64 {
	n := float64(len(s.rows))
	diagonal, pull := make([]float64, sys.size), make([]float64, sys.size)
	for i, k := range s.basis.directions {
		if diagonal[i] = n * s.damping * s.stiffness[i]; k.linear {
			diagonal[i] = diagonal[i]*linearDamping + n*leastRidge/100
		}
		restraint := n * s.restraint(k)
		diagonal[i], pull[i] = diagonal[i]+restraint, restraint*s.at.moves[i]
	}
	return sys.solve(diagonal, pull)
}

// propose finds a step that keeps the model legible, by stiffening the directions that would not.
func (s *search) propose(sys *system) (next point, ok bool) {
	const attempts, stiffer = 8, 10
	for attempt, poolings := 0, 0; attempt < attempts; attempt++ {
		moves := s.moves(sys)
		if moves == nil {
			return next, false
		}
		next = point{values: s.basis.moved(s.space, s.at.values, moves), moves: floats.AddTo(moves, moves, s.at.moves)}
		s.set(next.values)
		if crossings := s.crossings(); crossings != nil && poolings < len(s.parameters) {
			sys, poolings, attempt = s.abreast(sys, crossings), poolings+1, attempt-1
			continue
		}
		offenders, legible := s.offenders()
		if attempt < 2 && s.holdAtBounds(sys, next.values) {
			legible = false
		}
		if legible {
			var err error
			next.model, err = compiler.Compile(s.file)
			return next, err == nil
		}
		for i, p := range s.parameters {
			if s.basis.links[i] != nil && slices.Contains(offenders, p) {
				s.stiffness[s.basis.links[i][0].direction] *= stiffer * float64(1+attempt)
			}
		}
	}
	return next, false
}

// holdAtBounds stiffens the degrees and params that a step would only press against a bound, and
// reports whether there are any.
func (s *search) holdAtBounds(sys *system, next []float64) (found bool) {
	const loose, held = 1e3, 1e6
	for i, p := range s.parameters {
		if p.least == p.most || s.basis.links[i] == nil || next[i] != s.at.values[i] {
			continue
		}
		if k := s.basis.links[i][0].direction; s.stiffness[k] < loose && sys.gradient[k] != 0 {
			s.stiffness[k], found = held, true
		}
	}
	return found
}

// step moves to a better point, and returns the share of the cost that this saved.
// It is 0 if there is none to be found.
func (s *search) step() (gain float64) {
	const attempts = 8
	sys := s.linearise()
	for i := range s.stiffness {
		s.stiffness[i] = max(1, min(s.stiffness[i], 1e6)/100)
	}
	for attempt := 0; attempt < attempts && s.ctx.Err() == nil; attempt++ {
		if next, ok := s.propose(sys); ok {
			if next.tally = s.measure(next.model, s.rows); s.cost(next) >= s.cost(s.at) {
				next = s.resolved(next)
			}
			if before := s.cost(s.at); s.cost(next) < before && next.tally.unanswered <= s.at.tally.unanswered {
				gain = 1 - s.cost(next)/before
				s.at, s.damping = next, max(s.damping/4, 1e-9)
				return gain
			}
		}
		s.damping *= 3 * float64(1+attempt)
	}
	s.set(s.at.values)
	return 0
}

// resolved solves for the linear directions alone at a point. That rescues a long step of
// the others, which lets the search follow a curved valley.
func (s *search) resolved(at point) point {
	const frozen = 1e30
	inner := *s
	inner.at, inner.stiffness = at, make([]float64, len(s.stiffness))
	inner.basis = &basis{directions: s.basis.directions, links: make([][]link, len(s.basis.links))}
	for i, p := range s.parameters {
		if s.isLinear(p) {
			inner.basis.links[i] = s.basis.links[i]
		}
	}
	for i, k := range s.basis.directions {
		if !k.linear {
			inner.stiffness[i] = frozen
		}
	}
	if !slices.Contains(inner.stiffness, 0) || !slices.Contains(inner.stiffness, frozen) {
		return at
	}
	next, ok := inner.propose(inner.linearise())
	if !ok {
		return at
	}
	next.tally = s.measure(next.model, s.rows)
	return next
}

// chooseRidge solves a linear basis with ever larger ridges, and takes the one that
// does best on the held-out rows.
func (s *search) chooseRidge() {
	sys, best, least, chosen := s.linearise(), s.at, math.Inf(1), s.ridge
	for s.ridge = leastRidge; s.ridge < 2 && s.ctx.Err() == nil; s.ridge *= 10 {
		if next, ok := s.propose(sys); ok {
			if loss := s.measure(next.model, s.held).loss; loss < least {
				best, least, chosen = next, loss, s.ridge
			}
		}
	}
	s.ridge, best.tally = chosen, s.measure(best.model, s.rows)
	if best.tally.loss <= s.at.tally.loss && best.tally.unanswered <= s.at.tally.unanswered {
		s.at = best
	}
	s.set(s.at.values)
}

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
	free := slices.DeleteFunc(slices.Clone(end.parameters), func(p *parameter) bool { return p.pinned })
	for _, p := range free {
		if from := j.first[p.name]; from != p.node.Value {
			moves = append(moves, move{p, from})
		}
	}
	size := func(m move) float64 { return math.Abs(m.node.Value-m.from) / m.scale }
	slices.SortStableFunc(moves, func(a, b move) int { return cmp.Compare(size(b), size(a)) })
	j.notef("%d of %d parameters moved, by epoch %d", len(moves), len(free), j.epoch)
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
