package induce

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// An effect is a curve, the values of a category's elements, or a table.
type effect struct {
	choice
	values []float64
	pinned bool // its values stay
}

// A head is one sum of effects. The first is the baseline.
type head struct {
	effects []*effect
	sums    []float64 // by row

	// The loss's fall and curvature by row, and the rows where they are not negligible.
	pull, bend []float64
	live       []int32
}

// A fit is a model of the rows that have weight.
type fit struct {
	*problem
	*goal
	weights    []float64
	held       []int // rows that have none, and judge it
	heads      []*head
	loss       float64
	dispersion float64 // the variance of the noise, which is 1 for classes
}

func newFit(p *problem, g *goal, held []int) *fit {
	f := &fit{problem: p, goal: g, weights: slices.Clone(p.weights), held: held}
	for _, row := range held {
		f.weights[row] = 0
	}
	for k := range g.heads() {
		mean := 0.0
		for row, y := range g.y {
			if g.link != softmax {
				mean += f.weights[row] * y
			} else if int(y) == k {
				mean += f.weights[row]
			}
		}
		baseline := &effect{choice: choice{basis: basis{a: p.constant}, prior: p.constant.priors[0], scale: mostScale}}
		baseline.values = []float64{g.sumFor(mean / floats.Sum(f.weights)), 0}
		f.heads = append(f.heads, &head{effects: []*effect{baseline}, sums: p.byRow(), pull: p.byRow(), bend: p.byRow()})
	}
	f.restore(f.save())
	return f
}

// A state is a copy of each head's effects.
type state [][]*effect

func copied(effects []*effect) []*effect {
	copies := make([]*effect, len(effects))
	for i, e := range effects {
		copies[i] = &effect{e.choice, slices.Clone(e.values), e.pinned}
	}
	return copies
}

func (f *fit) save() (s state) {
	for _, h := range f.heads {
		s = append(s, copied(h.effects))
	}
	return s
}

func (f *fit) restore(s state) {
	for k, h := range f.heads {
		h.effects = copied(s[k])
		clear(h.sums)
		for _, e := range h.effects {
			e.add(h.sums, e.values)
		}
	}
	f.measure()
	f.gauge()
}

// measure finds the loss and its derivatives from the sums.
func (f *fit) measure() {
	const negligible = 1e-3
	const leastBend = 0.2 // a row of a class that is thought unlikely has no curvature, and would seem to justify any step
	f.loss = 0
	for _, h := range f.heads {
		h.live = h.live[:0]
	}
	chances := make([]float64, len(f.heads))
	for row, weight := range f.weights {
		if weight == 0 {
			continue
		} else if h := f.heads[0]; f.link != softmax {
			mean, slope, loss := f.answer(h.sums[row], f.y[row])
			h.pull[row], h.bend[row], h.live = weight*(f.y[row]-mean), weight*slope, append(h.live, int32(row))
			if f.loss += weight * loss; f.classes > 0 {
				h.bend[row] = max(h.bend[row], leastBend*math.Abs(h.pull[row]))
			}
			continue
		}
		class := int(f.y[row])
		f.loss += weight * chancesOf(chances, f.heads, row, class)
		for k, chance := range chances {
			if h := f.heads[k]; k == class || chance*float64(f.classes) > negligible {
				h.pull[row], h.bend[row], h.live = -weight*chance, weight*chance*(1-chance), append(h.live, int32(row))
			}
		}
		h := f.heads[class]
		h.pull[row] += weight
		h.bend[row] = max(h.bend[row], leastBend*h.pull[row])
	}
}

// gauge estimates the dispersion.
func (f *fit) gauge() {
	const least = 1e-10
	if f.dispersion = 1; f.classes > 0 {
		return
	}
	var squares, mass float64
	h := f.heads[0]
	for _, row := range h.live {
		squares, mass = squares+h.pull[row]*h.pull[row]/f.weights[row], mass+h.bend[row]
	}
	rows := floats.Sum(f.weights)
	free := rows
	for _, e := range h.effects {
		free -= max(1, e.freedom)
	}
	f.dispersion = max(least, squares/mass*rows/max(free, rows/3))
}

// heldLosses lists the log-loss or the squared error of each held row, and counts the right classes.
func (f *fit) heldLosses() (losses []float64, right float64) {
	chances, low, high := make([]float64, len(f.heads)), slices.Min(f.y), slices.Max(f.y)
	for _, row := range f.held {
		mean, _, loss := f.answer(f.heads[0].sums[row], f.y[row])
		class := math.Round(mean)
		if f.link == softmax {
			loss = chancesOf(chances, f.heads, row, int(f.y[row]))
			class = float64(floats.MaxIdx(chances))
		} else if f.classes == 0 {
			miss := (min(max(mean, low), high) - f.y[row]) * f.unit / f.spread
			loss = miss * miss
		}
		if losses = append(losses, f.problem.weights[row]*loss); class == f.y[row] {
			right += f.problem.weights[row]
		}
	}
	return losses, right
}

// A mover is an effect's part in a descent.
type mover struct {
	*effect
	head                   int
	ridge                  float64
	factor                 cholesky
	downhill, scaled, step []float64
}

// settle minimises the loss and the priors' penalty over all values, by conjugate
// gradients. Each effect's own Newton step is the preconditioner.
func (f *fit) settle(steps int) {
	const refresh = 8
	var movers []*mover
	moves := make([][]float64, len(f.heads))
	for k, h := range f.heads {
		moves[k] = f.byRow()
		for _, e := range h.effects {
			if !e.pinned {
				movers = append(movers, &mover{effect: e, head: k, ridge: f.dispersion * e.precision(), step: make([]float64, e.size())})
			}
		}
	}
	enough, before, idle := f.dispersion*(0.01+1e-5*float64(len(f.y))), math.Inf(1), 0
	for i := 0; i < cmp.Or(min(steps, f.Epochs), steps) && idle < 2 && f.ctx.Err() == nil; i++ {
		var now, overlap float64
		for _, m := range movers {
			h := f.heads[m.head]
			if i == 0 || i%refresh == 0 && f.link != plain {
				m.factor = m.gram(h.live, h.bend).plus(m.ridge, m.prior.band).factor()
			}
			m.downhill = m.gather(h.live, h.pull)
			if floats.AddScaled(m.downhill, -m.ridge, m.prior.times(m.values)); i > 0 {
				overlap += floats.Dot(m.downhill, m.scaled)
			}
			m.scaled = m.factor.solve(m.downhill)
			now += floats.Dot(m.downhill, m.scaled)
		}
		for _, m := range movers {
			floats.AddScaledTo(m.step, m.scaled, max(0, (now-overlap)/before), m.step)
		}
		gain := f.advance(movers, moves)
		if before, idle = now, idle+1; gain > enough {
			idle = 0
		} else if gain == 0 {
			before = math.Inf(1)
		}
	}
	f.gauge()
}

// advance moves along the movers' steps as far as Newton's rule says, or less, and returns the gain.
func (f *fit) advance(movers []*mover, moves [][]float64) float64 {
	const tries = 8
	var fall, rise, stiffness float64 // of all, and the slope and the curvature of the penalty
	for _, move := range moves {
		clear(move)
	}
	for _, m := range movers {
		m.add(moves[m.head], m.step)
		pushed := m.prior.times(m.step)
		fall += floats.Dot(m.downhill, m.step)
		rise, stiffness = rise+m.ridge*floats.Dot(pushed, m.values), stiffness+m.ridge*floats.Dot(pushed, m.step)
	}
	length, taken, start := fall/(stiffness+f.curvature(moves)), 0.0, f.loss
	if !(length > 0) || math.IsInf(length, 0) {
		return 0
	}
	for try := 0; ; try, length = try+1, length/3 {
		if try == tries {
			length = 0
		}
		for k, h := range f.heads {
			floats.AddScaled(h.sums, length-taken, moves[k])
		}
		f.measure()
		if taken = length; length == 0 {
			return 0
		} else if gain := start - f.loss - length*(rise+length*stiffness/2); gain > 0 {
			for _, m := range movers {
				floats.AddScaled(m.values, length, m.step)
			}
			return gain
		}
	}
}

// curvature is that of the loss along a move of the sums.
func (f *fit) curvature(moves [][]float64) (total float64) {
	if h := f.heads[0]; f.link != softmax {
		for _, row := range h.live {
			total += h.bend[row] * moves[0][row] * moves[0][row]
		}
		return total
	}
	means := f.byRow()
	for k, h := range f.heads {
		for _, row := range h.live {
			mass, move := -h.pull[row], moves[k][row]
			if int(f.y[row]) == k {
				mass += f.weights[row]
			}
			total, means[row] = total+mass*move*move, means[row]+mass*move
		}
	}
	for row, weight := range f.weights {
		if weight > 0 {
			total -= means[row] * means[row] / weight
		}
	}
	return max(0, total)
}
