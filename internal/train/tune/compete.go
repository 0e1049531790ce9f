package tune

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
)

// A contest is the terms of one variable, competing for its values.
type contest interface {
	// miss is the mean distance from a value to the term that matches it best.
	miss(values [][]float64) float64
	// move takes each term to the mean of the values that it wins.
	move(values [][]float64)
}

type entrant struct {
	contest
	variable  *plan.Variable
	fit, held [][]float64
	given     float64 // its miss on the held-out values
	least     float64
	settled   bool
}

// Competitive moves the terms of inputs and computed variables to where the data
// lies, without targets. A variable keeps only the moves that serve the held-out rows.
func Competitive(ctx context.Context, model *plan.Model, data *dataset.Data, options Options) (*Outcome, error) {
	const mostRows = 100_000
	unlabelled := *data
	unlabelled.Targets = nil
	t := newTuner(ctx, model, &unlabelled, options)
	if err := t.admit(model, nil); err != nil {
		return nil, err
	}
	if err := t.holdOut(); err != nil {
		return nil, err
	}
	t.fit = thinned(t.fit, mostRows)
	work := separated(model)
	t.spellConditions(work)
	work = recompiled(work.File)
	s := t.newSpace(work)
	entrants := t.entrants(work, s)
	if len(entrants) == 0 {
		return nil, errors.New("the data has no target, and the model has no free term that its inputs could move; name the target's column with --target")
	}
	t.meet(s)
	for t.epoch < cmp.Or(t.Epochs, defaultEpochs) && ctx.Err() == nil && slices.ContainsFunc(entrants, func(e *entrant) bool { return !e.settled }) {
		total := 0.0
		for _, e := range entrants {
			e.advance(s)
			total += e.least / cmp.Or(e.given, 1)
		}
		t.record(s, s.values(), total/float64(len(entrants)))
	}
	t.notef("no target, so terms competed for %d rows, with %d held out", len(t.fit), len(t.held))
	for _, e := range entrants {
		t.notef("%s: held-out distance to the best term %.4g → %.4g", lang.Quote(e.variable.Name), e.given, e.least)
	}
	if !slices.ContainsFunc(entrants, func(e *entrant) bool { return e.least < e.given }) {
		t.notef("nothing did better on the held-out rows, so the rules are as they were")
		return &Outcome{model.File, t.notes}, nil
	}
	exact := s.values()
	s.round(exact, 4)
	_, legible := s.offenders()
	if _, err := compiler.Compile(s.file); err != nil || !legible {
		s.set(exact)
	}
	t.noteMoves(s)
	return &Outcome{s.file, t.notes}, nil
}

// advance makes one move, and takes it back unless the held-out values gain by it.
func (e *entrant) advance(s *space) {
	if e.settled {
		return
	}
	before := s.values()
	e.move(e.fit)
	miss := e.miss(e.held)
	if e.settled = !(miss < e.least*(1-1e-3)); miss < e.least {
		e.least = miss
	} else {
		s.set(before)
	}
}

func (t *tuner) entrants(model *plan.Model, s *space) (entrants []*entrant) {
	for _, l := range s.layouts {
		movable := slices.ContainsFunc(l.shapes, func(s *shape) bool { return len(s.peaks()) > 0 })
		if movable && l.variable.Infer == nil {
			entrants = append(entrants, &entrant{contest: axis{l, s}, variable: l.variable})
		}
	}
	for _, v := range model.Inputs {
		if terms := slices.DeleteFunc(discreteTerms(model, s), func(d discreteTerm) bool { return d.variable != v.Name }); len(terms) > 0 {
			entrants = append(entrants, &entrant{contest: prototypes(terms), variable: v})
		}
	}
	gather := func(rows []int, add func(e *entrant, cells []float64)) {
		r := t.newTrial(model).newRunner()
		for _, row := range rows {
			r.run(row)
			r.machine.Observe()
			for _, e := range entrants {
				cells := r.machine.Frame()[e.variable.Seen:][:max(1, len(e.variable.Elements))]
				if !math.IsNaN(r.machine.Frame()[e.variable.Given]) {
					if add(e, slices.Clone(cells)); e.variable.Symmetric {
						add(e, []float64{2*e.variable.Middle() - cells[0]})
					}
				}
			}
		}
	}
	gather(t.fit, func(e *entrant, cells []float64) { e.fit = append(e.fit, cells) })
	gather(t.held, func(e *entrant, cells []float64) { e.held = append(e.held, cells) })
	for _, e := range entrants {
		constant := !slices.ContainsFunc(e.fit, func(cells []float64) bool { return !slices.Equal(cells, e.fit[0]) })
		e.given, e.settled = e.miss(e.held), constant && e.variable.Kind != plan.Set
		e.least = e.given
	}
	return entrants
}

// prototypes are the discrete terms of an input.
type prototypes []discreteTerm

func (p prototypes) winner(set []float64) (index int, distance float64) {
	distance = math.Inf(1)
	for i, term := range p {
		squares := 0.0
		for j, degree := range term.degrees {
			squares += (degree.node.Value - set[j]) * (degree.node.Value - set[j])
		}
		if math.Sqrt(squares) < distance {
			index, distance = i, math.Sqrt(squares)
		}
	}
	return index, distance
}

func (p prototypes) miss(sets [][]float64) float64 { return meanMiss(sets, p.winner) }

func (p prototypes) move(sets [][]float64) {
	for i, mean := range meansWon(sets, len(p), p.winner) {
		for j, degree := range mean {
			p[i].setDegree(j, degree)
		}
	}
}

// meanMiss is the root of the mean square, which a move to the mean makes least.
func meanMiss(values [][]float64, winner func([]float64) (int, float64)) (sum float64) {
	for _, value := range values {
		_, distance := winner(value)
		sum += distance * distance / float64(len(values))
	}
	return math.Sqrt(sum)
}

// meansWon has nil for a term that wins nothing.
func meansWon(values [][]float64, terms int, winner func([]float64) (int, float64)) [][]float64 {
	means, counts := make([][]float64, terms), make([]float64, terms)
	for _, value := range values {
		i, _ := winner(value)
		if counts[i]++; means[i] == nil {
			means[i] = make([]float64, len(value))
		}
		floats.Add(means[i], value)
	}
	for i, mean := range means {
		floats.Scale(1/counts[i], mean)
	}
	return means
}

// An axis is the shapes of a number. They move by a stretching of the range that
// takes each centre to its new position, so the flanks follow and no gap opens.
type axis struct {
	*layout
	space *space
}

func (a axis) centresNow() (centres []float64) {
	for _, s := range a.shapes {
		centres = append(centres, s.centre())
	}
	return centres
}

func (a axis) winner() func([]float64) (int, float64) {
	centres := a.centresNow()
	return func(value []float64) (index int, distance float64) {
		distance = math.Inf(1)
		for i, centre := range centres {
			if math.Abs(centre-value[0]) < distance {
				index, distance = i, math.Abs(centre-value[0])
			}
		}
		return index, distance
	}
}

func (a axis) miss(values [][]float64) float64 { return meanMiss(values, a.winner()) }

// A knot is a position on the range, and where the stretching takes it.
type knot struct{ from, to float64 }

func (a axis) move(values [][]float64) {
	var knots []knot
	for i, mean := range meansWon(values, len(a.shapes), a.winner()) {
		centre := a.shapes[i].centre()
		if mean == nil || len(a.shapes[i].peaks()) == 0 {
			mean = []float64{centre}
		}
		if !math.IsNaN(centre) {
			knots = append(knots, knot{centre, mean[0]})
		}
	}
	slices.SortStableFunc(knots, func(a, b knot) int { return cmp.Compare(a.from, b.from) })
	knots = slices.CompactFunc(knots, func(a, b knot) bool { return a.from == b.from })
	if first := knots[0]; a.low < min(first.from, first.to) {
		knots = slices.Insert(knots, 0, knot{a.low, a.low})
	}
	if last := knots[len(knots)-1]; a.high > max(last.from, last.to) {
		knots = append(knots, knot{a.high, a.high})
	}
	before := a.space.values()
	for share := 1.0; share > 0.01; share /= 2 {
		for _, narrowing := range []float64{1, 0.5, 0} { // smooth terms may have to stay wide, to cover the range
			a.stretch(func(x float64) float64 { return x + share*(stretched(knots, x)-x) }, narrowing)
			if len(a.offenders()) == 0 {
				return
			}
			a.space.set(before)
		}
	}
}

// stretch moves each position, and lets a width follow the distance to the nearest other centre.
func (a axis) stretch(to func(float64) float64, narrowing float64) {
	centres := a.centresNow()
	for i, s := range a.shapes {
		gap, factor := math.Inf(1), 1.0
		for _, other := range centres {
			if apart := math.Abs(other - centres[i]); apart > 0 && apart < gap {
				gap, factor = apart, math.Abs(to(other)-to(centres[i]))/apart
			}
		}
		for _, p := range s.free {
			switch {
			case p == nil:
			case p.isPosition():
				p.set(to(p.node.Value))
			case p.role == width:
				p.set(p.node.Value * max(factor, math.Pow(factor, narrowing)))
			}
		}
	}
}

// stretched joins the knots by lines, and leaves what lies beyond them where it is.
func stretched(knots []knot, x float64) float64 {
	i, exact := slices.BinarySearchFunc(knots, x, func(k knot, x float64) int { return cmp.Compare(k.from, x) })
	switch {
	case exact:
		return knots[i].to
	case i == 0 || i == len(knots):
		return x
	}
	left, right := knots[i-1], knots[i]
	return left.to + (right.to-left.to)*(x-left.from)/(right.from-left.from)
}
