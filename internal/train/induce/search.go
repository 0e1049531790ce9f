package induce

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/fzr-lang/fzr/internal/train/internal/parallel"
)

// A panel is fits that take the same steps, each without some rows, which then judge the
// step. Where rows are few, a last fit has them all. Otherwise the only one gets them at the end.
type panel struct {
	*problem
	fits []*fit
}

// A stage is a panel's models after some step, and how they fared.
type stage struct {
	states []state
	losses []float64 // by held row
	score  float64   // accuracy, or R²
}

func (s stage) loss() float64 { return stat.Mean(s.losses, nil) }

// beats reports a loss that is lower by some share, and by so many standard errors.
func (s stage) beats(other stage, share, errors float64) bool {
	gain, deviation := stat.MeanStdDev(floats.SubTo(make([]float64, len(s.losses)), other.losses, s.losses), nil)
	return gain > share*other.loss()+errors*deviation/math.Sqrt(float64(len(s.losses)))+1e-9
}

// isNoLuck reports a sure gain on the baseline alone. A few large losses, as of a skewed
// target or a rare class, make any gain look unsure, so their roots may speak for it too.
func (s stage) isNoLuck(none stage) bool {
	rooted := func(s stage) (roots stage) {
		for _, loss := range s.losses {
			roots.losses = append(roots.losses, math.Sqrt(max(0, loss)))
		}
		return roots
	}
	return s.beats(none, 0, 1.7) || s.beats(none, 0.03, 0) && rooted(s).beats(rooted(none), 0.03, 4)
}

func newPanel(p *problem, g *goal) *panel {
	all := &panel{problem: p}
	for _, held := range p.folds {
		all.fits = append(all.fits, newFit(p, g, held))
	}
	if len(p.folds) > 1 {
		all.fits = append(all.fits, newFit(p, g, nil))
	}
	return all
}

func (p *panel) last() *fit { return p.fits[len(p.fits)-1] }

// take has each fit take a step.
func (p *panel) take(step func(*fit)) stage {
	parallel.Each(len(p.fits), p.Jobs, func(_, i int) { step(p.fits[i]) })
	var s stage
	var right, mass float64
	for _, f := range p.fits {
		losses, hits := f.heldLosses()
		s.states, s.losses, right = append(s.states, f.save()), append(s.losses, losses...), right+hits
		for _, row := range f.held {
			mass += p.weights[row]
		}
	}
	if s.score = right / mass; p.last().classes == 0 {
		s.score = 1 - floats.Sum(s.losses)/mass
	}
	p.progress(s.loss())
	return s
}

func (p *panel) returnTo(s stage) {
	for i, f := range p.fits {
		f.restore(s.states[i])
	}
}

// trying tells how a step would fare, and takes it back.
func (p *panel) trying(step func(*fit)) stage {
	defer p.returnTo(p.take(func(*fit) {}))
	return p.take(step)
}

func reviewed(bar float64, steps int) func(*fit) {
	return func(f *fit) {
		f.review(bar)
		f.settle(steps)
	}
}

func paired(count int) func(*fit) {
	return func(f *fit) {
		if f.addPairs(count * (len(f.heads) + 1) / 2) {
			f.settle(fewSteps)
			reviewed(math.Inf(-1), manySteps/2)(f)
		}
	}
}

// search finds the link, the inputs and the pairs that the held-out rows bear out.
func (p *problem) search(goals []*goal) (*panel, stage) {
	const linkGain = 0.03 // that makes up for effects in other units than the target's
	var best, plainest *panel
	var full stage
	for i, g := range goals {
		trial := newPanel(p, g)
		s := trial.take(func(f *fit) {
			f.startStraight()
			reviewed(math.Inf(-1), manySteps/2)(f)
		})
		if best == nil || s.beats(full, linkGain/float64(len(goals)-i), 1) {
			best, full = trial, s
		}
		plainest = cmp.Or(plainest, trial)
	}
	chosen := best.choosePairs(best.chooseInputs())
	// Another link may have won only by mimicking a pair, and then needs many tables to undo the rest.
	if cells, _ := best.last().tableSizes(); best != plainest && cells > 0 && !chosen.beats(plainest.trying(paired(1)), 0, 0) {
		best, chosen = plainest, plainest.choosePairs(plainest.chooseInputs())
	}
	if empty := newPanel(p, goals[0]); p.ctx.Err() == nil {
		if none := empty.take(func(*fit) {}); !chosen.isNoLuck(none) {
			return empty, none
		}
	}
	return best, chosen
}

// chooseInputs asks for more and more evidence, and keeps the smallest model that is about as good as any.
func (p *panel) chooseInputs() stage {
	var stages []stage
	for _, bar := range []float64{-0.8, 0.3, 2, max(6, float64(len(p.weights))/2000)} {
		stages = append(stages, p.take(reviewed(bar, manySteps/2)))
		if n := len(stages) - 1; stages[0].beats(stages[n], 0.03, 2) { // more can only be worse
			break
		}
	}
	best := slices.MinFunc(stages, func(a, b stage) int { return int(math.Copysign(1, a.loss()-b.loss())) })
	for _, s := range slices.Backward(stages) {
		if !best.beats(s, 0.001, 0.2) {
			best = s
			break
		}
	}
	p.returnTo(best)
	return best
}

// choosePairs adds tables in rounds, while they pay.
func (p *panel) choosePairs(best stage) stage {
	failures := 0
	for _, count := range []int{1, 2, 3, 4, 5} {
		s := p.take(paired(count))
		if s.beats(best, 0.003, -0.7) { // the evidence has spoken, so the rows need only not object
			best, failures = s, 0
		} else if failures++; failures == 2 || !s.beats(best, -0.02, 0) {
			break
		}
	}
	p.returnTo(best)
	for cells, _ := p.last().tableSizes(); cells > 0 && len(p.last().heads) < 5; {
		s := p.take(func(f *fit) { f.resizeTables(mostCells) })
		again := s.beats(best, 0.1, 1)
		if s.beats(best, 0.002, 0) {
			best = s
		}
		if p.returnTo(best); !again {
			break
		}
	}
	return best
}

// final fits the chosen effects to all rows.
func (p *panel) final() *fit {
	f := p.last()
	if f.held != nil {
		f.weights, f.held = p.weights, nil
		f.measure()
	}
	f.settle(manySteps)
	return f
}
