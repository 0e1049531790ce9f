package experiment

import (
	"math"
	"slices"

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
	Energies []float64 // at the start, and after each move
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

// Least is the energy of a global minimum.
func (s *Simulation) Least() float64 { return s.program.least }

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
		s.Energies = append(s.Energies, s.Network().Energy(s.State()))
	}
}

// scatter starts a trial, and relaxes it ahead to learn its moves.
func (s *Simulation) scatter() {
	state := make([]bool, s.Network().Atoms)
	s.program.random.Scatter(state)
	s.Truths, s.Last, s.Energies, s.Verdict = truths(state), Move{}, []float64{s.Network().Energy(state)}, nil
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
