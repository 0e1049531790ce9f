package process

import (
	"math"
	"math/rand"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var bases = []Basis{Cosine, Trigonometric, Legendre, Walsh}

func features(t *testing.T, layout Layout, record Record) []float64 {
	t.Helper()
	var w Work
	require.NoError(t, NewProjector(layout).Project(&w, record))
	return w.Features
}

func TestCoefficients(t *testing.T) {
	for basis, want := range map[Basis][]float64{
		Walsh:         {2.5, -1, 0, -0.5},
		Cosine:        {2.5, -1.086778, 0, -0.062154},
		Legendre:      {2.5, 1.082532, 0, -0.103350},
		Trigonometric: {2.5, -0.900316, 0, -0.450158},
	} {
		layout := Layout{Signals: []string{"x"}, Basis: basis, Samples: 4, Functions: 4}
		assert.InDeltaSlice(t, want, features(t, layout, Record{Signals: [][]float64{{1, 2, 3, 4}}}), 1e-6, basis)
	}
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func TestBasesAreOrthonormal(t *testing.T) {
	const samples = 20_000
	for _, basis := range bases {
		rows := basis.Weights(13, samples)
		for i := range rows {
			assert.InDelta(t, 1, samples*dot(rows[i], rows[i]), 1e-3, basis)
			for _, other := range rows[:i] {
				assert.InDelta(t, 0, samples*dot(rows[i], other), 1e-3, basis)
			}
		}
	}
}

func TestWalshFunctionsComeInOrderOfSignChanges(t *testing.T) {
	for l, row := range Walsh.Weights(64, 64) {
		changes := 0
		for s := 1; s < len(row); s++ {
			if row[s]*row[s-1] < 0 {
				changes++
			}
		}
		assert.Equal(t, l, changes)
		assert.Positive(t, row[0])
	}
}

func TestLayers(t *testing.T) {
	e := NewEvaluator(&Network{
		Layout: Layout{Plain: 2}, Mean: []float64{0, 0}, Scale: []float64{1, 1},
		Rules: []Rule{{[]float64{0, 0}, 1, [][]float64{{0, 1, 0}}}, {[]float64{1, 1}, 2, [][]float64{{3, 0, 1}}}},
	})
	var w Work
	out := make([]float64, 2)
	require.NoError(t, e.Trace(&w, out, Record{Plain: []float64{1, 0}}))
	assert.InDeltaSlice(t, []float64{0.320821, 0.679179}, w.Firings, 1e-6)
	assert.InDeltaSlice(t, []float64{0.25, 2.358357}, out, 1e-6)

	require.NoError(t, e.Trace(&w, out, Record{Plain: []float64{1e6, 0}}))
	assert.InDelta(t, 3, out[1], 1e-9, "far from every centre, the nearest rule answers")
	require.ErrorContains(t, e.Trace(&w, out, Record{Plain: []float64{1e200, 0}}), "far too large")
}

func draw(random *rand.Rand, n int) []float64 {
	numbers := make([]float64, n)
	for i := range numbers {
		numbers[i] = random.NormFloat64()
	}
	return numbers
}

// slowTexture follows the manual, a list at a time.
func slowTexture(x []float64, scales, parts int) (out []float64) {
	for scale := 0; scale < scales; scale++ {
		lag := min(scale+1, 2)
		var slopes, bends, coarser, profiles []float64
		for i := lag; i+lag < len(x); i++ {
			slopes, bends = append(slopes, x[i+lag]-x[i]), append(bends, x[i+lag]-2*x[i]+x[i-lag])
		}
		for _, list := range [][]float64{slopes, bends} {
			var above, below float64
			for _, d := range list {
				above, below = above+max(d, 0)*d/float64(len(list)), below+min(d, 0)*d/float64(len(list))
			}
			out = append(out, math.Pow(above, 0.25), math.Pow(below, 0.25), math.Sqrt(max(0, slices.Max(list))), math.Sqrt(max(0, -slices.Min(list))))
			for part := 0; part < parts; part++ {
				some, sum := list[part*len(list)/parts:(part+1)*len(list)/parts], 0.0
				for _, d := range some {
					sum += math.Sqrt(math.Abs(d))
				}
				profiles = append(profiles, sum/float64(len(some)))
			}
		}
		for i := 0; i+lag < len(x); i += lag {
			coarser = append(coarser, (x[i]+x[i+lag])/2)
		}
		out, x = append(out, profiles...), coarser
	}
	return out
}

// slowOutputs multiplies a membership for each signal, as the paper does.
func slowOutputs(n *Network, record Record) []float64 {
	var a []float64
	for _, signal := range record.Signals {
		for _, weights := range n.Basis.Weights(n.Functions, n.Samples) {
			a = append(a, dot(weights, signal))
		}
		a = append(a, slowTexture(signal, n.Scales, n.Parts)...)
	}
	a = append(a, record.Plain...)
	for l := range a {
		a[l] = (a[l] - n.Mean[l]) * n.Scale[l]
	}
	outputs, total := make([]float64, len(n.Rules[0].Then)), 0.0
	for _, rule := range n.Rules {
		firing := 1.0
		for l := range a {
			widths := (a[l] - rule.Centre[l]) / rule.Width
			firing *= math.Exp(-widths * widths)
		}
		for k, then := range rule.Then {
			outputs[k] += firing * (then[0] + dot(then[1:], a))
		}
		total += firing
	}
	for k := range outputs {
		outputs[k] /= total
	}
	return outputs
}

func TestAgainstSlowEvaluation(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for trial := 0; trial < 200; trial++ {
		n := &Network{Layout: Layout{
			Signals: make([]string, 1+random.Intn(3)), Plain: random.Intn(3),
			Basis: bases[trial%4], Samples: 1 + random.Intn(80), Functions: 1 + random.Intn(40), Parts: 1 + random.Intn(8),
		}}
		n.Scales = MostScales(n.Samples, n.Parts)
		width, outputs := n.Features(), 1+random.Intn(5)
		n.Mean, n.Scale, n.Rules = draw(random, width), draw(random, width), make([]Rule, 1+random.Intn(9))
		for j := range n.Rules {
			n.Rules[j] = Rule{Centre: draw(random, width), Width: math.Sqrt(float64(width)) * (1 + random.Float64())}
			for k := 0; k < outputs; k++ {
				n.Rules[j].Then = append(n.Rules[j].Then, draw(random, 1+width))
			}
		}
		record := Record{Plain: draw(random, n.Plain)}
		for range n.Signals {
			record.Signals = append(record.Signals, draw(random, n.Samples))
		}
		e, w, out := NewEvaluator(n), new(Work), make([]float64, 1+outputs)
		require.NoError(t, e.Trace(w, out, record))
		require.InDeltaSlice(t, slowOutputs(n, record), out[1:], 1e-9)
		require.Zero(t, testing.AllocsPerRun(1, func() { _ = e.Trace(w, out, record) }))
	}
}

func TestGrid(t *testing.T) {
	gap := math.NaN()
	for name, c := range map[string]struct {
		times, signal, want []float64
		fault               string
	}{
		"stretched":      {signal: []float64{0, 4}, want: []float64{0, 1, 2, 3, 4}},
		"averaged":       {signal: []float64{1, -1, 5, 3}, want: []float64{0, 4}},
		"one point":      {times: []float64{7}, signal: []float64{3}, want: []float64{3, 3, 3}},
		"irregular":      {times: []float64{10, 11, 14}, signal: []float64{0, 1, 7}, want: []float64{0, 1, 3, 5, 7}},
		"unsorted":       {times: []float64{14, 10, 11}, signal: []float64{7, 0, 1}, want: []float64{0, 1, 3, 5, 7}},
		"falling":        {times: []float64{3, 2, 1}, signal: []float64{5, 6, 7}, want: []float64{7, 6, 5}},
		"gaps":           {signal: []float64{gap, 1, gap, 3, gap}, want: []float64{1, 1, 2, 3, 3}},
		"repeated":       {times: []float64{1, 2, 1}, signal: []float64{1, 2, 3}, fault: "t is 1 twice"},
		"all at once":    {times: []float64{2, 2}, signal: []float64{1, 2}, fault: "t is 2 twice"},
		"no time":        {times: []float64{1, gap}, signal: []float64{1, 2}, fault: "t has no finite value at sample 2"},
		"too few times":  {times: []float64{1, 2}, signal: []float64{1, 2, 3}, fault: "x has 3 samples for 2 timestamps"},
		"only gaps":      {signal: []float64{gap}, fault: "x has only gaps"},
		"infinite value": {signal: []float64{math.Inf(1)}, fault: "x has a sample that is not finite"},
	} {
		var grid Grid
		var got []float64
		err := grid.SetTimes("t", c.times)
		if err == nil {
			got, err = grid.Resample("x", c.signal, max(1, len(c.want)))
		}
		if c.fault != "" {
			require.ErrorContains(t, err, c.fault, name)
			continue
		}
		require.NoError(t, err, name)
		assert.InDeltaSlice(t, c.want, got, 1e-12, name)
	}
}

func TestVectorKernelsMatchPortableOnes(t *testing.T) {
	random := rand.New(rand.NewSource(2))
	for n := 0; n < 40; n++ {
		x, band := draw(random, n), make([][lanes]float64, n)
		for j := range band {
			band[j] = [lanes]float64(draw(random, lanes))
		}
		var fast, portable [lanes]float64
		sumBand(&fast, band, x)
		sumBandPortable(&portable, band, x)
		require.Equal(t, portable, fast)

		var gathered, want swings
		for lag := 1; lag <= 2; lag++ {
			gather(&gathered, x, lag)
			gatherPortable(&want, x, lag)
			require.Equal(t, want, gathered)
		}
	}
}
