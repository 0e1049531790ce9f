package tune

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
)

const fanTable = `
table heat, damp -> fan {
        dry   wet
  cold  off   half
  mild  half  half
  hot   half  full
}`

const fanPupil = `
// In degrees.
input heat 0..40 { cold, mild, hot }
input damp 0..100 { dry, wet }
output fan 0..100 { off, half, full }` + fanTable

const fanTeacher = `
input heat 0..40 { cold = ramp(26, 8), mild = triangle(8, 26, 34), hot = ramp(26, 34) }
input damp 0..100 { dry = ramp(70, 40), wet = ramp(40, 70) }
output fan 0..100 { off, half, full }` + fanTable

func TestSupervisedFindsATeacher(t *testing.T) {
	const chain = `
input x, z 0..10 { low = gauss(%[1]v, 2), high = gauss(8, %[2]v) }
var m 0..1 { a, b }
if x is low and z is low then m is a
if x is high or z is high then m is b
`
	const sugeno = chain + "output y\nif m is a then y = %[1]v*x - %[2]v*z + 1\nif m is b then y = %[2]v"
	const classes = chain + "output c over (p, q)\nif m is a then c is p\nif m is b then c is q"
	const sets = `
input u over (e, f) { A = [%[1]v, 0.6], B = [0.9, %[2]v] }
output o over (e, f) { F = [0.1, %[2]v], G = [%[1]v, 0.2] }
if u is A then o is F
if u is B then o is G`
	for name, pair := range map[string][2]string{
		"table of bare terms": {fanPupil, fanTeacher},
		"chained Sugeno":      {fmt.Sprintf(sugeno, 2, 2), fmt.Sprintf(sugeno, 3.5, 1.2)},
		"chained classes":     {fmt.Sprintf(classes, 2, 2), fmt.Sprintf(classes, 4, 1.2)},
		"discrete sets":       {fmt.Sprintf(sets, 0.3, 0.4), fmt.Sprintf(sets, 0.45, 0.55)},
	} {
		t.Run(name, func(t *testing.T) {
			pupil, teacher := compile(t, pair[0]), compile(t, pair[1])
			given := string(lang.Format(pupil.File))
			outcome, err := Supervised(t.Context(), pupil, taught(teacher, 600, 1), Options{})
			require.NoError(t, err)
			tuned, text := reread(t, outcome)
			unseen := taught(teacher, 1000, 2)
			assert.Less(t, errorOn(t, tuned, unseen), errorOn(t, pupil, unseen)/5, text)
			assert.Equal(t, given, string(lang.Format(pupil.File)), "the given model has changed")
		})
	}
}

func TestReportedErrorIsTheWrittenModels(t *testing.T) {
	data := noisy(taught(compile(t, fanTeacher), 300, 1), 3)
	var last float64
	outcome, err := Supervised(t.Context(), compile(t, fanPupil), data, Options{Progress: func(_, _ int, loss float64) { last = loss }})
	require.NoError(t, err)
	tuned, text := reread(t, outcome)
	_, held := data.Split(heldShare, 0)
	assert.InEpsilon(t, errorOn(t, tuned, data.Pick(held)), last, 1e-12)
	assert.Contains(t, text, "// In degrees.\ninput heat 0..40 {\n  cold = ramp(")
}

func noisy(data *dataset.Data, spread float64) *dataset.Data {
	random := rand.New(rand.NewPCG(7, 7))
	for i := range data.Targets[0].Cells {
		data.Targets[0].Cells[i] += spread * random.NormFloat64()
	}
	return data
}

func TestNoiseLeavesAModelLegibleAndNoWorse(t *testing.T) {
	for seed := range uint64(6) {
		pupil := compile(t, fanPupil)
		data := noisy(taught(pupil, 40, seed), 60)
		outcome, err := Supervised(t.Context(), pupil, data, Options{Seed: seed})
		require.NoError(t, err)
		tuned, text := reread(t, outcome)
		_, held := data.Split(heldShare, seed)
		assert.LessOrEqual(t, errorOn(t, tuned, data.Pick(held)), errorOn(t, pupil, data.Pick(held)))
		for _, v := range tuned.Inputs {
			assertLegible(t, v, text)
		}
	}
}

// assertLegible checks that the terms cover the range, and that each leads after the one before.
func assertLegible(t *testing.T, v *plan.Variable, text string) {
	t.Helper()
	tops := make([]float64, len(v.Terms))
	for step := range 1001 {
		x, highest := v.Low+(v.High-v.Low)*float64(step)/1000, 0.0
		for i, term := range v.Terms {
			if highest = max(highest, term.Shape.At(x)); term.Shape.At(x) > term.Shape.At(tops[i]) {
				tops[i] = x
			}
		}
		require.Positive(t, highest, "nothing covers %v in\n%s", x, text)
	}
	assert.IsNonDecreasing(t, tops, text)
}

func TestFixedTermsAndOverridesStay(t *testing.T) {
	const source = `
input x 0..10 { low = gauss(%[1]v, 2.0), high = gauss(8, %[1]v), fixed: [low] }
input z 0..10 { low = ramp(9, %[1]v), high = ramp(%[1]v, 9.0) }
input w 0..10 { some = gauss(%[1]v, 9.0), fixed: all }
output y
if x is low and z is low then y = %[1]v*x
if x is high and w is some then y = 5
override if z is high then y = %[1]v + 1`
	outcome, err := Supervised(t.Context(), compile(t, fmt.Sprintf(source, 2)), taught(compile(t, fmt.Sprintf(source, 3)), 300, 1), Options{})
	require.NoError(t, err)
	_, text := reread(t, outcome)
	for _, kept := range []string{"low = gauss(2, 2.0)", "high = ramp(2, 9.0)", "some = gauss(2, 9.0)", "then y = 2 + 1"} {
		assert.Contains(t, text, kept)
	}
	assert.NotContains(t, text, "high = gauss(8, 2)")
}

func TestJobsDoNotChangeTheResult(t *testing.T) {
	data := noisy(taught(compile(t, fanTeacher), 2600, 1), 3)
	var texts []string
	for _, jobs := range []int{1, 3} {
		outcome, err := Supervised(t.Context(), compile(t, fanPupil), data, Options{Jobs: jobs, Epochs: 6})
		require.NoError(t, err)
		texts = append(texts, string(lang.Format(outcome.File)))
	}
	assert.Equal(t, texts[0], texts[1])
}

func TestInterruptionKeepsTheBestSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	pupil, data, epochs := compile(t, fanPupil), taught(compile(t, fanTeacher), 300, 1), 0
	outcome, err := Supervised(ctx, pupil, data, Options{Progress: func(epoch, _ int, _ float64) {
		if epochs = epoch; epoch > 0 {
			cancel()
		}
	}})
	require.NoError(t, err)
	tuned, _ := reread(t, outcome)
	assert.Equal(t, 2, epochs, "one step, and the rounding")
	assert.Less(t, errorOn(t, tuned, data), errorOn(t, pupil, data))
}

func TestManyParametersAreSolvedByIteration(t *testing.T) {
	const terms = 28
	var names []string
	for i := range terms {
		names = append(names, fmt.Sprint("t", i))
	}
	source := "input x, z 0..1 { " + strings.Join(names, ", ") + ", fixed: all }\noutput y\n"
	for i := range terms * terms {
		source += fmt.Sprintf("if x is t%d and z is t%d then y = 0\n", i/terms, i%terms)
	}
	require.Greater(t, terms*terms, mostDense)
	teacher := compile(t, "input x, z 0..1\noutput y = sin(3*x) * z")
	outcome, err := Supervised(t.Context(), compile(t, source), taught(teacher, 3000, 1), Options{Epochs: 1})
	require.NoError(t, err)
	tuned, _ := reread(t, outcome)
	assert.Less(t, errorOn(t, tuned, taught(teacher, 500, 2)), 0.03)
}

func TestCompetitiveMovesTermsToTheData(t *testing.T) {
	model := compile(t, fanPupil)
	data, random := taught(model, 600, 1), rand.New(rand.NewPCG(1, 1))
	for row := range data.Len() {
		data.Row(row)[0], data.Row(row)[1] = []float64{6, 16, 33}[row%3]+random.NormFloat64(), 50
	}
	outcome, err := Competitive(t.Context(), model, data, Options{})
	require.NoError(t, err)
	tuned, text := reread(t, outcome)
	heat := tuned.Named["heat"]
	assert.InDeltaSlice(t, []float64{6, 16, 16, 33}, heat.Terms[1].Corners, 0.3, text)
	assertLegible(t, heat, text)
	assert.Contains(t, text, "dry = ramp(100, 0)", "a constant column moves nothing")
}

func TestCompetitiveLowersDegreesToo(t *testing.T) {
	model := compile(t, "input u over (e, f) { A = [0.9, 0.1], B = [0.1, 0.9] }\noutput a = u is A\noutput b = u is B")
	data := taught(model, 20, 1)
	for row := range data.Len() {
		copy(data.Row(row), []float64{0.7, 0.3})
	}
	outcome, err := Competitive(t.Context(), model, data, Options{})
	require.NoError(t, err)
	_, text := reread(t, outcome)
	assert.Contains(t, text, "A = [0.7, 0.3], B = [0.1, 0.9]")
}

func example(t *testing.T, name string, cells ...float64) (*plan.Model, *dataset.Data) {
	t.Helper()
	source, err := os.ReadFile("../../../examples/" + name + "/" + name + ".fzr")
	require.NoError(t, err)
	model := compile(t, string(source))
	data := taught(model, 1, 1)
	copy(data.Cells, cells)
	return model, data
}

func TestPaperUnsupervised(t *testing.T) {
	model, data := example(t, "dpn_unsupervised", 0.3, 0.7, 0.2, 0.2, 0.8, 0.1, 0.1, 0.8, 0.3)
	data.Targets = nil
	outcome, err := Paper(t.Context(), model, data, Options{})
	require.NoError(t, err)
	_, text := reread(t, outcome)
	assert.Equal(t, strings.Replace(model.File.Source.Text, "A = [0.2, 0.6, 0.3]", "A = [0.3, 0.7, 0.3]", 1), text)
}

func TestPaperSupervised(t *testing.T) {
	model, data := example(t, "dpn_supervised", 0.3, 0.4, 0.1, 0.1, 0.7, 0.4, 0.4, 0.9, 0.3)
	copy(data.Targets[0].Cells, []float64{0.1, 0.8, 0.3})
	outcome, err := Paper(t.Context(), model, data, Options{})
	require.NoError(t, err)
	tuned, text := reread(t, outcome)
	for _, set := range []string{
		"A = [0.2, 0.6, 0.1]", "B = [0, 0.9, 0.4]", "D = [0.3, 1, 0.3]", "C = [0.1, 0.6, 0.3]", "E = [0, 0.8, 0.2]",
		"F1 = [0, 0.6, 0.3]", "F2 = [0.1, 0.8, 0.3]",
	} {
		assert.Contains(t, text, set)
	}
	assert.InDelta(t, 0.1/math.Sqrt(3), errorOn(t, tuned, data), 1e-12, "the output is (0.1, 0.7, 0.3)")
}

func TestCompetitiveMovesPoints(t *testing.T) {
	model := compile(t, "input x 0..10 { low = points(1, 1, 9, 0), high = points(1, 0, 9, 1) }\noutput y = x is low or x is high")
	data := taught(model, 20, 1)
	for row := range data.Len() {
		data.Row(row)[0] = []float64{3, 6}[row%2]
	}
	outcome, err := Competitive(t.Context(), model, data, Options{})
	require.NoError(t, err)
	_, text := reread(t, outcome)
	assert.Contains(t, text, "low = points(3, 1, 6, 0), high = points(3, 0, 6, 1)")
}
