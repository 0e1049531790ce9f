package fzr_test

import (
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
)

func parse(t *testing.T, source string) *fzr.Model {
	t.Helper()
	model, err := fzr.Parse("model.fzr", []byte(source))
	require.NoError(t, err)
	return model
}

func TestEvalIntoLeavesNothingStale(t *testing.T) {
	model := parse(t, "input x 0..1 optional { outside: error }\noutput twice = 2 * x")
	out := fzr.Record{"mine": 7}
	require.NoError(t, model.EvalInto(fzr.Record{"x": 0.5}, out))
	assert.Equal(t, fzr.Record{"mine": 7, "twice": 1.0}, out)

	require.ErrorContains(t, model.EvalInto(fzr.Record{"x": 3}, out), "outside its range")
	assert.Equal(t, fzr.Record{"mine": 7, "twice": nil}, out)

	out["twice"] = 1.0
	require.ErrorIs(t, model.EvalInto(nil, out), fzr.ErrNoValue)
	assert.Equal(t, fzr.Record{"mine": 7, "twice": nil}, out)
	require.ErrorContains(t, model.EvalInto(nil, nil), "needs a Record")
}

func TestRecords(t *testing.T) {
	model := parse(t, `
		input x 0..1 optional
		input sky over (clear, cloudy)
		output twice = 2 * x
		output walk over (go, stay)
		output mood over (low, high) { good = [0.1, 1] }
		if sky is clear then walk is go and mood is good`)

	out, err := model.Eval(fzr.Record{"x": float32(0.5), "sky": "clear"})
	require.NoError(t, err)
	assert.Equal(t, fzr.Record{"twice": 1.0, "walk": "go", "mood": []float64{0.1, 1}}, out)

	out, err = model.Eval(fzr.Record{"x": 1, "sky": "cloudy"})
	require.ErrorIs(t, err, fzr.ErrNoValue)
	assert.Equal(t, fzr.Record{"twice": 2.0, "walk": nil, "mood": nil}, out)

	for message, in := range map[string]fzr.Record{
		"sky is missing": {},
		`sky cannot be "cleaar"; did you mean clear?`: {"sky": "cleaar"},
		`there is no input "X"`:                       {"sky": "clear", "X": 1},
		"x is NaN":                                    {"sky": "clear", "x": math.NaN()},
		"sky cannot be a bool":                        {"sky": true},
	} {
		_, err := model.Eval(in)
		require.ErrorContains(t, err, message)
		assert.NotErrorIs(t, err, fzr.ErrNoValue)
	}
}

func TestADegreeTakesABool(t *testing.T) {
	model, err := fzr.Parse("m.fzr", []byte("input a, b 0..1\noutput y = 2*a + b"))
	require.NoError(t, err)
	out, err := model.Eval(fzr.Record{"a": true, "b": false})
	require.NoError(t, err)
	assert.Equal(t, fzr.Record{"y": 2.0}, out)
}

func TestFaultyModel(t *testing.T) {
	_, err := fzr.Parse("m.fzr", []byte("input speed\noutput y = sped"))
	var faults fzr.Diagnostics
	require.ErrorAs(t, err, &faults)
	assert.EqualError(t, err, "m.fzr:2:12: error: there is no variable sped\n    output y = sped\n               ^^^^\n    did you mean speed?")
}

func TestOnlyASessionRemembers(t *testing.T) {
	model := parse(t, "input x\noutput total = previous(total, 0) + x")
	session, out := model.NewSession(), make([]float64, 1)
	for i := 1.0; i <= 3; i++ {
		require.NoError(t, session.StepFloats([]float64{2}, out))
		assert.InDelta(t, 2*i, out[0], 0)
		require.NoError(t, model.EvalFloats([]float64{2}, out))
		assert.InDelta(t, 2, out[0], 0)
	}
	in := []float64{1}
	assert.Zero(t, testing.AllocsPerRun(10, func() { _ = session.StepFloats(in, out) }))
	assert.Error(t, model.EvalFloats(nil, out))
}

func TestOneModelServesManyGoroutines(t *testing.T) {
	model, err := fzr.Load("examples/tipper/tipper.fzr")
	require.NoError(t, err)
	var group sync.WaitGroup
	for service := range 10 {
		in := fzr.Record{"service": service, "food": 1}
		want, _ := model.Eval(in)
		group.Go(func() {
			for range 200 {
				got, _ := model.Eval(in)
				assert.Equal(t, want, got)
			}
		})
	}
	group.Wait()
}
