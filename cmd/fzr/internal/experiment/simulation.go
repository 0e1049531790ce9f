// Package experiment repeats the experiments of the papers that fzr builds on.
package experiment

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
)

// Simulation is an experiment one move at a time, with each neuron as an agent.
// Its trials are those of Run.
type Simulation struct {
	Hopfield
	Combination, Trial int // from 0

	// Where the trial stands.
	Truths   []float64 // of each neuron: 0 or 1, or a membership between
	Last     Move
	Energies []float64 // of the learned weights, at the start and after each move
	Verdict  *Outcome  // nil until the trial has ended

	program *program
	moves   []Move // that are still to show
	rounded []bool // the state that the memberships come to
	end     []bool
	total   tally
}

// Move is what one neuron did.
type Move struct {
	Kind   Kind
	Neuron int
	Truth  float64
}

// Kind is a kind of move.
type Kind int

// The kinds, in the order of a trial.
const (
	Scattered Kind = iota // all neurons took random states
	Blended               // a neuron changed its membership
	Rounded               // all neurons rounded theirs
	Flipped               // a neuron took the sign of its field
)

// Simulate sets up the first trial.
func (e Hopfield) Simulate() *Simulation {
	s := &Simulation{Hopfield: e, program: e.newProgram(0)}
	s.scatter()
	return s
}

// Network is that of the present program.
func (s *Simulation) Network() *hopfield.Network { return s.program.network }

// Synapses are the weights that were learnt. Of a given network, they are those of its short constraints.
func (s *Simulation) Synapses() []hopfield.Synapse {
	const order = 4
	if s.Given != nil {
		return s.Given.Synapses(hopfield.Abdullah, order)
	}
	return s.program.synapses
}

// Least is the energy of a global minimum of the clauses. Weights that were learnt badly may have lower states.
func (s *Simulation) Least() float64 { return s.program.learned.Energy(s.program.model) }

// Mean is the outcome of the trials that have ended, which it counts. It has no Time.
func (s *Simulation) Mean() (mean Outcome, trials int) { return s.total.mean(), s.total.trials }

// Done reports that the last trial has ended.
func (s *Simulation) Done() bool { return s.total.trials == s.Combinations*s.Trials }

// State rounds the neurons' truths.
func (s *Simulation) State() []bool {
	state := make([]bool, len(s.Truths))
	for atom, truth := range s.Truths {
		state[atom] = truth > 0.5
	}
	return state
}

// Step makes the next move, or judges the trial, or starts the next.
func (s *Simulation) Step() {
	switch {
	case s.Done():
	case s.Verdict != nil:
		if s.Trial++; s.Trial == s.Trials {
			s.Combination, s.Trial = s.Combination+1, 0
			s.program = s.newProgram(s.Combination)
		}
		s.scatter()
	case len(s.moves) == 0:
		s.Verdict = new(s.total.judge(s.Hopfield, s.program, s.end))
	default:
		s.Last, s.moves = s.moves[0], s.moves[1:]
		if s.Last.Kind == Rounded {
			s.Truths = truths(s.rounded)
		} else {
			s.Truths[s.Last.Neuron] = s.Last.Truth
		}
		s.Energies = append(s.Energies, s.program.learned.Energy(s.State()))
	}
}

// scatter starts a trial, and relaxes it ahead to learn its moves.
func (s *Simulation) scatter() {
	state := make([]bool, s.Network().Atoms)
	s.program.random.Scatter(state)
	s.Truths, s.Last, s.Energies, s.Verdict = truths(state), Move{}, []float64{s.program.learned.Energy(state)}, nil
	if s.Fuzzy {
		s.blend(state)
	}
	s.settle(s.program, state, func(atom int) { s.moves = append(s.moves, Move{Flipped, atom, truth(state[atom])}) })
	s.end = state
}

// blend notes the changes of membership that are large enough to see.
func (s *Simulation) blend(state []bool) {
	const visible = 0.1
	var shown []float64
	memberships := s.program.blend.Memberships
	s.program.blend.Relax(state, func() {
		if shown == nil {
			shown, s.Truths = slices.Clone(memberships), slices.Clone(memberships)
		}
		for atom, now := range memberships {
			if math.Abs(now-shown[atom]) >= visible || now > 0.5 != (shown[atom] > 0.5) {
				shown[atom], s.moves = now, append(s.moves, Move{Blended, atom, now})
			}
		}
	})
	s.rounded, s.moves = slices.Clone(state), append(s.moves, Move{Kind: Rounded})
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func truths(state []bool) []float64 {
	list := make([]float64, len(state))
	for atom, holds := range state {
		list[atom] = truth(holds)
	}
	return list
}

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
	GlobalMinima float64 // the share of trials that end within Tolerance of the least energy, and keep a Problem's hard constraints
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
	if p.network.Energy(state)-p.least <= e.Tolerance+rounding && (e.Given == nil || p.network.Penalty(state).Hard == 0) {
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
