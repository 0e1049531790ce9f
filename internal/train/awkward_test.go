package train_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
)

func noisyPlane(r *rand.Rand) fzr.Record {
	a, b, c, d := r.Float64(), r.Float64(), r.Float64(), r.Float64()
	return fzr.Record{"a": a, "b": b, "c": c, "d": d, "y": a + b + c + d + r.NormFloat64()/20}
}

const threePlanes = `
input a 0..1 { low, medium, high }
input b, c, d
output y
if a is low then y = 0*b + 0*c + 0*d + 1
if a is medium then y = 0*b + 0*c + 0*d + 1
if a is high then y = 0*b + 0*c + 0*d + 1`

func scoreOn(t *testing.T, trained *fzr.Trained, draw func(*rand.Rand) fzr.Record, measure string) float64 {
	t.Helper()
	scores, err := trained.Score(t.Context(), drawn(500, 99, draw))
	require.NoError(t, err)
	return scores["y"][measure]
}

func TestStrayTargetsAreGaps(t *testing.T) {
	model, err := fzr.Parse("m.fzr", []byte(threePlanes))
	require.NoError(t, err)
	for _, outliers := range []int{1, 5} {
		records := drawn(600, 1, noisyPlane)
		for i := range outliers {
			records[3+50*i]["y"] = 9999
		}
		trained, err := model.Train(t.Context(), records, fzr.Learning{})
		require.NoError(t, err)
		induced, err := fzr.Induce(t.Context(), records, "y", fzr.Learning{})
		require.NoError(t, err)
		for _, result := range []*fzr.Trained{trained, induced} {
			assert.Contains(t, result.Summary[0], "such as 9999 at records:4")
			assert.Greater(t, scoreOn(t, result, noisyPlane, "r2"), 0.98)
		}
	}
}

func TestARareStateIsNoStray(t *testing.T) {
	records := drawn(1000, 1, noisyPlane)
	for i, record := range records {
		if record["mode"] = "usual"; i%125 == 0 {
			record["mode"], record["y"] = "surge", 500
		}
	}
	induced, err := fzr.Induce(t.Context(), records, "y", fzr.Learning{})
	require.NoError(t, err)
	assert.NotContains(t, strings.Join(induced.Summary, "\n"), "gaps")
	assert.Contains(t, string(induced.Source), "mode is")
}

func TestStrayInputsFlattenNoSlope(t *testing.T) {
	sides := func(r *rand.Rand) fzr.Record {
		record := noisyPlane(r)
		record["y"] = map[bool]string{true: "above", false: "below"}[record["y"].(float64) > 2]
		return record
	}
	for measure, draw := range map[string]func(*rand.Rand) fzr.Record{"r2": noisyPlane, "accuracy": sides} {
		records := drawn(400, 1, draw)
		records[3]["a"], records[7]["b"] = 9999, -9999
		induced, err := fzr.Induce(t.Context(), records, "y", fzr.Learning{})
		require.NoError(t, err)
		assert.NotContains(t, string(induced.Source), "9999")
		assert.Greater(t, scoreOn(t, induced, draw, measure), 0.94, measure)
	}
}

func TestAsManyRowsAsUnknownsGiveNoWildFit(t *testing.T) {
	model, err := fzr.Parse("m.fzr", []byte(threePlanes))
	require.NoError(t, err)
	for seed := range uint64(20) {
		trained, err := model.Train(t.Context(), drawn(12, seed, noisyPlane), fzr.Learning{})
		require.NoError(t, err)
		assert.Less(t, scoreOn(t, trained, noisyPlane, "rmse"), 1.1, seed) // the given model misses by 1.15
	}
}

func TestInduceRefusesAVanishingTarget(t *testing.T) {
	records := drawn(20, 1, func(r *rand.Rand) fzr.Record { return fzr.Record{"x": r.Float64(), "y": 1e-170 * r.Float64()} })
	_, err := fzr.Induce(t.Context(), records, "y", fzr.Learning{})
	require.ErrorContains(t, err, "varies by less than 1e-90")
}

func TestACategoryOfNoiseGetsFewRules(t *testing.T) {
	mentions := 0
	for seed := range uint64(5) {
		induced, err := fzr.Induce(t.Context(), drawn(400, seed, func(r *rand.Rand) fzr.Record {
			x := r.NormFloat64()
			return fzr.Record{"x": x, "noise": fmt.Sprint("e", r.IntN(60)), "y": fmt.Sprint(x+r.NormFloat64() > 0)}
		}), "y", fzr.Learning{})
		require.NoError(t, err)
		mentions += strings.Count(string(induced.Source), "if noise ")
	}
	assert.Less(t, mentions, 5, "as many as one a model")
}

func TestTrainNamesATermThatLeavesItsPlace(t *testing.T) {
	model, err := fzr.Parse("m.fzr", []byte(`
input x 0..1 { low, high }
output y 0..10 { none = triangle(0, 1, 2), much = triangle(6, 9, 12) }
if x is low then y is none
if x is high then y is much`))
	require.NoError(t, err)
	trained, err := model.Train(t.Context(), drawn(100, 1, func(r *rand.Rand) fzr.Record {
		x := r.Float64()
		return fzr.Record{"x": x, "y": 6 + 3*x}
	}), fzr.Learning{})
	require.NoError(t, err)
	summary := strings.Join(trained.Summary, "\n")
	assert.Contains(t, summary, "y.none now peaks at")
	assert.NotContains(t, summary, "y.much now peaks at")

	trained, err = model.Train(t.Context(), drawn(100, 1, func(r *rand.Rand) fzr.Record { return fzr.Record{"x": r.Float64()} }), fzr.Learning{})
	require.NoError(t, err)
	assert.Equal(t, "records has no column for y; --target names one", trained.Summary[0])
}

func TestTrainSamplesPlentifulRows(t *testing.T) {
	model, err := fzr.Parse("m.fzr", []byte(threePlanes))
	require.NoError(t, err)
	trained, err := model.Train(t.Context(), drawn(8000, 1, noisyPlane), fzr.Learning{})
	require.NoError(t, err)
	assert.Equal(t, "learned from 5000 rows, and held out 1600", trained.Summary[0])
	assert.Less(t, scoreOn(t, trained, noisyPlane, "rmse"), 0.055) // the noise is 0.05
}

func TestTrainNamesTheModelsThatItOnlyUses(t *testing.T) {
	dir := t.TempDir()
	for name, source := range map[string]string{
		"part.fzr":  "input a 0..1 { low, high }\noutput z\nif a is low then z = 0\nif a is high then z = 1",
		"whole.fzr": "input a\nuse \"part.fzr\" as part\noutput y\nif 1 then y = 1*part.z",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(source), 0o666))
	}
	model, err := fzr.Load(filepath.Join(dir, "whole.fzr"))
	require.NoError(t, err)
	trained, err := model.Train(t.Context(), drawn(20, 1, func(r *rand.Rand) fzr.Record {
		a := r.Float64()
		return fzr.Record{"a": a, "y": 2 * a}
	}), fzr.Learning{})
	require.NoError(t, err)
	assert.Contains(t, strings.Join(trained.Summary, "\n"), "part.fzr stays as it is, since this model only uses it")
}
