package process

import (
	"math/rand"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func normals(random *rand.Rand, n int) []float64 {
	numbers := make([]float64, n)
	for i := range numbers {
		numbers[i] = random.NormFloat64()
	}
	return numbers
}

func TestCountAboveIsPortable(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for n := range 20 {
		values := normals(random, n)
		marks := [Marks]float64(slices.Concat(values[:min(n, 2)], normals(random, Marks)))
		var want, got [Marks]int64
		countAbovePortable(&want, &marks, values)
		countAbove(&got, &marks, values)
		require.Equal(t, want, got)
	}
}

func TestShapesSurviveAShift(t *testing.T) {
	random := rand.New(rand.NewSource(2))
	layout := Layout{Signals: []string{"x"}, Samples: 400, Functions: 1, Stretches: 1}
	layout.Marks = normals(random, len(layout.Shapes())*Marks)
	burst, early, late := normals(random, 20), make([]float64, 400), make([]float64, 400)
	copy(early[100:], burst)
	copy(late[237:], burst)
	fine := 1 + Marks*(1+4*7) // the scales that drop no samples
	want := features(t, layout, Record{Signals: [][]float64{early}})[1:fine]
	assert.Equal(t, want, features(t, layout, Record{Signals: [][]float64{late}})[1:fine])
	assert.NotEqual(t, want, features(t, layout, Record{Signals: [][]float64{make([]float64, 400)}})[1:fine])
}

func TestPushesAddUpToTheAnswer(t *testing.T) {
	random := rand.New(rand.NewSource(3))
	for _, samples := range []int{4, 9, 33, 150} {
		n := &Network{Layout: Layout{Signals: []string{"x", "y"}, Plain: 1, Samples: samples, Functions: 4, Parts: 2, Stretches: 4}}
		n.Scales, n.Marks = MostScales(samples, 2), normals(random, 2*len(n.Shapes())*Marks)
		n.Mean, n.Scale = normals(random, n.Features()), normals(random, n.Features())
		for range 2 {
			n.Rules = append(n.Rules, Rule{normals(random, n.Features()), 30, [][]float64{append([]float64{5}, normals(random, n.Features())...)}})
		}
		var work Work
		out, sum := make([]float64, 2), 5.0
		require.NoError(t, NewEvaluator(n).Trace(&work, out, Record{Signals: [][]float64{normals(random, 50), normals(random, 70)}, Plain: []float64{2}}))
		for _, p := range pushesOn(n, &work, []string{"load"}, 0, -1) {
			sum += p.size
		}
		assert.InDelta(t, out[1], sum, 1e-9)
	}
}
