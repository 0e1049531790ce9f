package experiment

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
)

// The figures come from an independent implementation, with other random programs.
func TestGlobalMinimaRatios(t *testing.T) {
	for _, c := range []struct {
		clauses      int
		shuffled     bool
		plain, fuzzy float64
	}{{4, false, .855, 1}, {12, false, .313, 1}, {20, false, .115, .986}, {28, false, .116, .980}, {40, false, .304, 1}, {20, true, .103, .984}} {
		e := Hopfield{Neurons: 40, Clauses: []int{c.clauses, c.clauses, c.clauses}, Combinations: 400, Trials: 5, Shuffled: c.shuffled, Seed: 1}
		plain, err := e.Run(t.Context())
		require.NoError(t, err)
		assert.InDelta(t, c.plain, plain.GlobalMinima, 0.06, "%+v", c)

		e.Fuzzy = true
		fuzzy, err := e.Run(t.Context())
		require.NoError(t, err)
		assert.InDelta(t, c.fuzzy, fuzzy.GlobalMinima, 0.03, "%+v", c)
		assert.Less(t, fuzzy.Hamming, plain.Hamming)
	}
}

func TestHebbLearnsWhatAbdullahDerives(t *testing.T) {
	e := Hopfield{Neurons: 20, Clauses: []int{5, 5, 9, 9, 9}, Combinations: 10, Trials: 10, Seed: 2}
	want, err := e.Run(t.Context())
	require.NoError(t, err)
	e.Learning = hopfield.Hebb
	got, err := e.Run(t.Context())
	require.NoError(t, err)
	got.Time = want.Time
	assert.Equal(t, want, got)
}

func TestHebbLearnsBetterFromMoreEvents(t *testing.T) {
	e := Hopfield{Neurons: 20, Clauses: []int{3, 5, 5}, Combinations: 1, Learning: hopfield.Hebb, Seed: 2}
	exact := e.newProgram(0)
	misfit := func(events int) (sum float64) {
		e.Events = events
		learnt, state := e.newProgram(0), make([]bool, e.Neurons)
		for atom := range state {
			gap := 0.0
			for _, synapse := range learnt.touching[atom] {
				gap += synapse.Energy(state)
			}
			for _, synapse := range exact.touching[atom] {
				gap -= synapse.Energy(state)
			}
			sum += math.Abs(gap)
		}
		return sum
	}
	assert.Greater(t, misfit(3), 1.0)
	assert.Less(t, misfit(100_000), 0.1)
}

func TestASimulationRepeatsTheExperiment(t *testing.T) {
	for _, fuzzy := range []bool{false, true} {
		e := Hopfield{Neurons: 30, Clauses: []int{15, 15, 15}, Combinations: 6, Trials: 5, Fuzzy: fuzzy, Checks: 5, Seed: 3}
		want, err := e.Run(t.Context())
		require.NoError(t, err)

		s := e.Simulate()
		for !s.Done() {
			if s.Step(); s.Verdict != nil {
				assert.Equal(t, s.end, s.State())
			} else if n := len(s.Energies); s.Last.Kind == Flipped {
				assert.Less(t, s.Energies[n-1], s.Energies[n-2])
			}
		}
		got, trials := s.Mean()
		want.Time = 0
		assert.Equal(t, want, got)
		assert.Equal(t, 30, trials)
	}
}

func TestAGivenNetworkRelaxesAsItsSynapsesWould(t *testing.T) {
	e := Hopfield{Neurons: 30, Clauses: []int{15, 15, 15}, Seed: 4}
	invented := e.newProgram(0)
	e.Given = &Problem{invented.network, invented.model}
	given, state := e.newProgram(0), make([]bool, e.Neurons)
	for range 20 {
		given.random.Scatter(state)
		for atom := range state {
			assert.Equal(t, invented.opposes(atom, state), given.opposes(atom, state))
		}
	}
}
