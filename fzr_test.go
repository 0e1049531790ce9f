package fzr_test

import (
	"fmt"
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
)

func Example() {
	model, err := fzr.Load("examples/tipper/tipper.fzr")
	if err != nil {
		panic(err)
	}
	out, err := model.Eval(fzr.Record{"service": 2, "food": 1})
	fmt.Printf("%.4f %v\n", out["tip"], err)
	// Output: 7.0151 <nil>
}

func ExampleModel_Explain() {
	model, _ := fzr.Parse("fan.fzr", []byte(`
		input heat 0..40 { cold, mild, hot }
		var load 0..1 { light, heavy }
		output fan 0..100 { off, full }
		output heater over (on)
		if heat is mild then load is light
		if heat is hot then load is heavy
		if load is heavy then fan is full
		if heat is cold and load is light then heater is on`))
	explanation, _ := model.Explain(fzr.Record{"heat": 35})
	fmt.Print(explanation)
	// Output:
	// heat = 35 (hot 0.75, mild 0.25)
	// ring 1
	//   load = 0.710526 (heavy 0.75, light 0.25)
	//     0.75   if heat is hot then load is heavy  (line 7)
	//     0.25   if heat is mild then load is light  (line 6)
	// ring 2
	//   fan = 100 (full 0.75)
	//     0.75   if load is heavy then fan is full  (line 8)
	//   heater has no value: no rule fired
	//     0      if heat is cold and load is light then heater is on  (line 9)
	//            "heat is cold" does not hold
}

func parse(t *testing.T, source string) *fzr.Model {
	t.Helper()
	model, err := fzr.Parse("model.fzr", []byte(source))
	require.NoError(t, err)
	return model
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
