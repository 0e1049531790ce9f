package fpnn

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/plan"
)

func TestGradient(t *testing.T) {
	rules := []process.Rule{
		{Centre: []float64{0, 0}, Width: 1, Then: [][]float64{{0, 1, 0}}},
		{Centre: []float64{1, 1}, Width: 2, Then: [][]float64{{3, 0, 1}}},
	}
	slopes, loss := gradient(rules, [][]float64{{1, 0}}, [][]float64{{2}})
	assert.InDelta(t, 0.358357*0.358357/2, loss, 1e-6)
	assert.InDeltaSlice(t, []float64{-0.312337, 0.039042}, []float64{slopes[0].Width, slopes[1].Width}, 1e-6)
	assert.InDeltaSlice(t, []float64{0.114969, 0.114969, 0, 0.243389, 0.243389, 0}, slices.Concat(slopes[0].Then[0], slopes[1].Then[0]), 1e-6)
	assert.InDeltaSlice(t, []float64{-0.312337, 0, 0, -0.078084}, slices.Concat(slopes[0].Centre, slopes[1].Centre), 1e-6)
}

func table(random *rand.Rand, rows, columns int) (cells [][]float64) {
	for range rows {
		row := make([]float64, columns)
		for i := range row {
			row[i] = random.NormFloat64()
		}
		cells = append(cells, row)
	}
	return cells
}

func answer(rules []process.Rule, a []float64) []float64 {
	firings, _ := fire(rules, a)
	outputs := make([]float64, len(rules[0].Then))
	for j, rule := range rules {
		for k, then := range rule.Then {
			outputs[k] += firings[j] * (then[0] + floats.Dot(then[1:], a))
		}
	}
	return outputs
}

// Leaving one out equals fitting again without it, in either form.
func TestRidge(t *testing.T) {
	const penalty = 0.1
	random := rand.New(rand.NewPCG(1, 2))
	features, targets := table(random, 30, 3), table(random, 30, 2)
	rules := placeRules(features, 3, random)
	meanOf := func(targets [][]float64) []float64 {
		mean := make([]float64, 2)
		for _, target := range targets {
			floats.AddScaled(mean, 1/float64(len(targets)), target)
		}
		return mean
	}
	fitted := func(features, targets [][]float64, samples int) *ridge {
		r := newRidge(rules, meanOf(targets), samples)
		require.NoError(t, r.add(t.Context(), features[:7], targets[:7], 2))
		require.NoError(t, r.add(t.Context(), features[7:], targets[7:], 2))
		return r
	}
	for _, n := range []int{15, 30} {
		features, targets := features[:n], targets[:n]
		cross, err := newCrossRidge(t.Context(), rules, meanOf(targets), features, targets)
		require.NoError(t, err)
		require.Equal(t, n == 30, cross.primal)
		answers := cross.leaveOneOut(penalty)
		for i := range n {
			r := fitted(slices.Delete(slices.Clone(features), i, i+1), slices.Delete(slices.Clone(targets), i, i+1), i%2*n)
			require.Equal(t, i%2 == 1, r.primal)
			assert.InDeltaSlice(t, answer(r.conclude(penalty), features[i]), answers.RawRowView(i), 1e-9)
		}
	}
}

func problemOf(samples []Sample) *Problem {
	p := &Problem{Layout: process.Layout{Signals: make([]string, len(samples[0].Signals))}, Samples: samples, Jobs: 2}
	p.Apart = p.all()
	return p
}

func sampled(n int, f func(t float64) float64) []float64 {
	signal := make([]float64, n)
	for i := range signal {
		signal[i] = f(float64(i) / float64(n))
	}
	return signal
}

func trainingError(t *testing.T, p *Problem, result *Result) float64 {
	t.Helper()
	var e Errors
	require.NoError(t, p.judge(&e, result.Network, p.all()))
	return e.MeanSquare()
}

func TestFirstExperiment(t *testing.T) {
	const published = 5.7732e-7
	var samples []Sample
	for k := 1.0; k <= 10; k++ {
		samples = append(samples, Sample{process.Record{Signals: [][]float64{
			sampled(128, func(t float64) float64 { return math.Sin(2 * math.Pi * k * t) }),
			sampled(128, func(t float64) float64 { return math.Cos(2 * math.Pi * k * t) }),
		}}, []float64{k}})
	}
	p := problemOf(samples)
	p.Basis = process.Walsh
	result, err := Descend(t.Context(), p)
	require.NoError(t, err)
	assert.Less(t, trainingError(t, p, result), published)
	assert.Greater(t, result.HeldOut.MeanSquare(), 8.25, "on coefficients alone it is no better than a guess")

	result, err = Solve(t.Context(), problemOf(samples))
	require.NoError(t, err)
	assert.Less(t, trainingError(t, p, result), published)
	assert.Less(t, result.HeldOut.MeanSquare(), 0.2, "texture shows the frequency")
}

func TestSecondExperiment(t *testing.T) {
	var numbers, classes []Sample
	for family, paces := range [][]float64{{2, 2.1, 2.2, 2.4}, {3, 3.2, 3.4, 3.6}, {4, 4.3, 4.6, 4.8}} {
		height, delay, class := 1+0.2*float64(family), []float64{0.5, 0.667, 0.25}[family], make([]float64, 3)
		class[family] = 1
		for _, pace := range paces {
			record := process.Record{Signals: [][]float64{sampled(128, func(t float64) float64 { return height * math.Sin(pace*math.Pi*(t-delay)) })}}
			numbers, classes = append(numbers, Sample{record, []float64{float64(family+1) / 3}}), append(classes, Sample{record, class})
		}
	}
	for rules := 2; rules <= 7; rules++ {
		p := problemOf(numbers)
		p.ProcessSettings = plan.ProcessSettings{Basis: process.Walsh, Rules: rules, Rates: plan.Rates{Conclusions: 0.006, Centres: 0.055, Widths: 0.08}}
		result, err := Descend(t.Context(), p)
		require.NoError(t, err)
		assert.Less(t, trainingError(t, p, result), 4e-4)

		p.Samples, p.Classes = classes, true
		result, err = Solve(t.Context(), p)
		require.NoError(t, err)
		assert.Equal(t, 12, result.HeldOut.Right)
	}
}

// pulses point up or down at any time, beside a constant signal.
func pulses(n int, offset, scale float64) *Problem {
	random := rand.New(rand.NewPCG(3, 4))
	samples := make([]Sample, n)
	for i := range samples {
		at, sign := 0.2+0.6*random.Float64(), float64(2*(i%2)-1)
		samples[i] = Sample{process.Record{Signals: [][]float64{
			sampled(20+random.IntN(5), func(t float64) float64 {
				return offset + scale*(sign*math.Exp(-200*(t-at)*(t-at))+0.1*random.NormFloat64())
			}), {0.3},
		}}, []float64{float64(i % 2), float64(1 - i%2)}}
	}
	p := problemOf(samples)
	p.Classes = true
	return p
}

func TestUnitsDoNotMatter(t *testing.T) {
	plain, err := Solve(t.Context(), pulses(40, 0, 1))
	require.NoError(t, err)
	assert.GreaterOrEqual(t, plain.HeldOut.Right, 39)
	for _, unit := range [][2]float64{{0, 1e-12}, {0, 1e40}, {1e5, 0.01}} {
		other, err := Solve(t.Context(), pulses(40, unit[0], unit[1]))
		require.NoError(t, err)
		assert.InEpsilon(t, plain.HeldOut.MeanSquare(), other.HeldOut.MeanSquare(), 1e-3, unit)
	}
	_, err = Solve(t.Context(), pulses(40, 0, 1e200))
	require.ErrorIs(t, err, errTooLarge)
}

func TestManySamples(t *testing.T) {
	var results []*Result
	for _, jobs := range []int{1, 3} {
		p := pulses(700, 0, 1)
		p.Apart, p.Kept, p.Held, p.Jobs = p.Apart[:60], p.Apart[:600], p.Apart[600:], jobs
		result, err := Solve(t.Context(), p)
		require.NoError(t, err)
		assert.Equal(t, 100, result.HeldOut.Count)
		assert.GreaterOrEqual(t, result.HeldOut.Right, 98)
		results = append(results, result)
	}
	assert.Equal(t, results[0], results[1])
}

func TestInterruption(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	p := pulses(40, 0, 1)
	p.Progress = func(done, _ int, _ float64) {
		if done == 20 {
			cancel()
		}
	}
	result, err := Descend(ctx, p)
	require.NoError(t, err)
	assert.Less(t, trainingError(t, p, result), 0.3)
	_, err = Solve(ctx, p)
	require.ErrorIs(t, err, context.Canceled)
}

func TestDescentHoldsOutSomeOfEachClass(t *testing.T) {
	var samples []Sample
	for i := range 40 { // five classes take turns, as the five folds do
		target := make([]float64, 5)
		target[i%5] = 1
		signal := sampled(16, func(t float64) float64 { return math.Sin(2*math.Pi*t*float64(1+i%5) + float64(i)/100) })
		samples = append(samples, Sample{process.Record{Signals: [][]float64{signal}}, target})
	}
	p := problemOf(samples)
	p.Classes, p.Epochs = true, 30
	result, err := Descend(t.Context(), p)
	require.NoError(t, err)
	assert.Equal(t, 40, result.HeldOut.Right)
}

func TestTinySignalsAreRefused(t *testing.T) {
	var samples []Sample
	for i := range 10 {
		signal := sampled(8, func(t float64) float64 { return 1e-170 * t * float64(i) })
		samples = append(samples, Sample{process.Record{Signals: [][]float64{signal}}, []float64{float64(i)}})
	}
	_, err := Solve(t.Context(), problemOf(samples))
	require.ErrorContains(t, err, "too small to square")
}
