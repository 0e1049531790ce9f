package fzr_test

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
)

func TestTheTankIsTuned(t *testing.T) {
	model, err := fzr.Load("examples/tank/tank.fzr")
	require.NoError(t, err)
	meanITAE := func(m *fzr.Model) (mean float64) {
		for _, target := range []float64{0.5, 1, 1.5} {
			out, err := m.Simulate(t.Context(), fzr.Record{"target": target}, 400)
			require.NoError(t, err)
			mean += out["itae"].(float64) / 3
		}
		return mean
	}
	assert.InDelta(t, 12.8, meanITAE(model), 0.05)

	how := fzr.Learning{Minimise: "itae", Steps: 400, Jobs: 1}
	tuned, err := model.TrainFile(t.Context(), "examples/tank/targets.csv", how)
	require.NoError(t, err)
	assert.Less(t, meanITAE(tuned.Model), 1.5)
	for _, unseen := range []float64{0, 0.02, 0.25, 0.8, 1.8} {
		step := 0
		for out, err := range tuned.Trace(t.Context(), fzr.Record{"target": unseen}, 2000) {
			require.NoError(t, err)
			if step++; step > 300 {
				require.InDelta(t, unseen, out["level"], 0.001, "at step %d", step)
			}
		}
		assert.Equal(t, 2000, step)
	}

	how.Jobs = 15
	again, err := model.TrainFile(t.Context(), "examples/tank/targets.csv", how)
	require.NoError(t, err)
	assert.Equal(t, string(tuned.Source), string(again.Source))
}

func TestSimulationEnds(t *testing.T) {
	model, err := fzr.Parse("loop.fzr", []byte("input gain\noutput x = previous(x, 1) * gain"))
	require.NoError(t, err)
	_, err = model.Simulate(t.Context(), fzr.Record{"gain": 1e100}, 10)
	require.ErrorContains(t, err, "at step 4")
	_, err = model.Simulate(t.Context(), fzr.Record{"gain": 1}, 0)
	require.ErrorContains(t, err, "not 0")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, err = range model.Trace(ctx, fzr.Record{"gain": 1}, 1e7) {
		cancel()
	}
	require.ErrorIs(t, err, context.Canceled)
	for range model.Trace(t.Context(), fzr.Record{"gain": 1}, 1e7) {
		break
	}
}

func TestPlantNoiseIsNormalAndSeeded(t *testing.T) {
	model, err := fzr.Parse("noise.fzr", []byte(`use "std/plant" as a { seed = 1 }
use "std/plant" as b { seed = 2 }
output x = a.noise
output y = b.noise`))
	require.NoError(t, err)
	const n = 20_000
	var mean, square, fourth, across, along, last float64
	for out, err := range model.Trace(t.Context(), fzr.Record{}, n) {
		require.NoError(t, err)
		x, y := out["x"].(float64), out["y"].(float64)
		mean, square, fourth, across, along, last = mean+x/n, square+x*x/n, fourth+math.Pow(x, 4)/n, across+x*y/n, along+x*last/n, x
	}
	assert.InDeltaSlice(t, []float64{0, 1, 0, 0}, []float64{mean, square, across, along}, 0.03)
	assert.InDelta(t, 3, fourth, 0.2)
}
