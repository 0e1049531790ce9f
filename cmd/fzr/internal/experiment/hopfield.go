// Package experiment repeats the experiments of the papers that fzr builds on.
package experiment

import (
	"context"
	"time"

	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
)

// Hopfield relaxes networks of random Horn programs from random states, and
// counts how often they reach a global minimum.
type Hopfield struct {
	Neurons      int
	Clauses      []int // how many have one atom, two, and so on
	Combinations int   // programs
	Trials       int   // for each program
	Tolerance    float64
	Learning     hopfield.Learning
	// Events is how many random assignments of each clause Hebb's rule sees. With 0
	// it sees each once, and so learns Wan Abdullah's weights exactly.
	Events int
	Fuzzy  bool
	Sweeps int // the most over the neurons in a trial; 0 for no limit
	Checks int // sweeps without a change that make a state stable; 0 is 1
	// Shuffled negates a random half of the atoms throughout each program. That
	// keeps its landscape, but the state of all true is then no minimum.
	Shuffled bool
	Seed     uint64
	// Given stands in place of the random programs, unless it is nil.
	Given *Problem
}

// Problem is a network with the best state that is known for it.
type Problem struct {
	*hopfield.Network
	Best []bool
}

// Outcome holds the means over all trials.
type Outcome struct {
	GlobalMinima float64 // the share of trials that end within Tolerance of the least energy
	Hamming      float64 // from the last state to the minimum that forward chaining reaches from it, or to a Problem's Best
	Time         time.Duration
}

// A tally sums trials.
type tally struct {
	trials int
	sum    Outcome
}

// judge adds a trial that has ended in a state, and returns its own outcome.
func (t *tally) judge(e Hopfield, p *program, state []bool) (trial Outcome) {
	if p.network.Energy(state)-p.least <= e.Tolerance+rounding {
		trial.GlobalMinima = 1
	}
	trial.Hamming = float64(p.distance(state))
	t.trials++
	t.sum.GlobalMinima += trial.GlobalMinima
	t.sum.Hamming += trial.Hamming
	return trial
}

func (t *tally) mean() Outcome {
	trials := max(t.trials, 1)
	return Outcome{t.sum.GlobalMinima / float64(trials), t.sum.Hamming / float64(trials), t.sum.Time / time.Duration(trials)}
}

// Run takes the same programs and first states for each way to learn and relax.
func (e Hopfield) Run(ctx context.Context) (Outcome, error) {
	var total tally
	for combination := range e.Combinations {
		p := e.newProgram(combination)
		state := make([]bool, p.network.Atoms)
		for range e.Trials {
			if err := ctx.Err(); err != nil {
				return Outcome{}, err
			}
			p.random.Scatter(state)
			start := time.Now()
			if e.Fuzzy {
				p.blend.Relax(state, nil)
			}
			e.settle(p, state, func(int) {})
			total.sum.Time += time.Since(start)
			total.judge(e, p, state)
		}
	}
	return total.mean(), nil
}

// settle gives each neuron in turn the sign of its field, until the state is stable.
func (e Hopfield) settle(p *program, state []bool, flipped func(atom int)) {
	for sweeps, quiet := 0, 0; quiet < max(e.Checks, 1) && (e.Sweeps == 0 || sweeps < e.Sweeps); sweeps++ {
		quiet++
		for atom := range state {
			if p.opposes(atom, state) {
				state[atom], quiet = !state[atom], 0
				flipped(atom)
			}
		}
	}
}
