package resonance

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func settings(mode Mode, inputs int) Settings {
	s := Settings{Name: "state", Mode: mode, Raw: mode != Cosine, Levels: 5, Limit: 1 << 20, Usual: 0.1, Warmup: 100}
	for i := range inputs {
		s.Inputs = append(s.Inputs, fmt.Sprint("x", i+1))
	}
	if mode != Cosine {
		s.Vigilance = LevelVigilance(5)
	}
	return s
}

func uniform(seed uint64, rows, width int) matrix {
	random, m := rand.New(rand.NewPCG(seed, 0)), newMatrix(rows, width)
	for i := range m.cells {
		m.cells[i] = 1000 * (1 - random.Float64())
	}
	return m
}

func units(m matrix) matrix {
	for i := range m.rows() {
		normalise(m.row(i))
	}
	return m
}

// blobs puts row i near 100·(i mod k), in every input.
func blobs(seed uint64, rows, width, k int) matrix {
	m := uniform(seed, rows, width)
	for i := range m.cells {
		m.cells[i] = m.cells[i]/100 + float64(100*(i/width%k))
	}
	return m
}

func trained(t *testing.T, s Settings, readings matrix) *Memory {
	t.Helper()
	learned, err := Train(t.Context(), s, readings.cells, 2)
	require.NoError(t, err)
	return New(s, learned)
}

func recognise(t *testing.T, m *Memory, reading ...float64) []float64 {
	t.Helper()
	result := make([]float64, Cells)
	require.NoError(t, m.Recognise(reading, result))
	return result
}

func TestBestIsThePlainLoopBitForBit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 2000 {
		width, size := 1+random.IntN(40), random.IntN(70)
		prototypes, u := uniform(uint64(trial), size, width), uniform(uint64(trial)+1e6, 1, width).cells
		var bank Bank
		wantIndex, wantScore := -1, -1.0
		for j := range size {
			z := prototypes.row(random.IntN(j + 1)) // repeats make ties
			least := dot(z, u) * []float64{0, 1, 1.5}[random.IntN(3)]
			if bank.Add(z, least); dot(z, u) > wantScore && dot(z, u) >= least {
				wantIndex, wantScore = j, dot(z, u)
			}
		}
		for _, find := range []func(_, _ []float64) (int, float64){best, bestPortable} {
			index, score := find(bank.blocks, u)
			require.Equal(t, wantIndex, index)
			require.Equal(t, math.Float64bits(wantScore), math.Float64bits(score))
		}
	}
}

func TestInputField(t *testing.T) {
	s, u := settings(Flat, 3), make([]float64, 3)
	s.Noise = 0.3
	for _, size := range []float64{1, 1000, 1e300, 1e-310} {
		require.NoError(t, s.code(nil, []float64{size, 2 * size, 3 * size}, u))
		assert.InDeltaSlice(t, []float64{0, 0.554700, 0.832050}, u, 1e-6)
	}
	readings := uniform(1, 200, 3)
	for i := range readings.rows() {
		require.NoError(t, s.code(nil, readings.row(i), u))
		assert.InDeltaSlice(t, settle(readings.row(i), s.Noise), u, 1e-14)
	}
	require.ErrorContains(t, s.Admit([]float64{3, -4, 1}), "x2 is -4")
	require.ErrorContains(t, s.Admit([]float64{0, 0, 0}), "only zeros")
	require.ErrorContains(t, s.Admit([]float64{0, math.NaN(), 0}), "x2 is NaN")
}

func TestWeightFollowsThePapersCurve(t *testing.T) {
	s := settings(Flat, 2)
	n := newNetwork(&s, s.Vigilance, nil)
	var curve []float64
	for range 200 {
		n.learn([]float64{0.62, math.Sqrt(1 - 0.62*0.62)})
		curve = append(curve, n.nodes()[0].Weights[0])
	}
	assert.InDeltaSlice(t, []float64{0.558, 1.06578, 6.2}, []float64{curve[0], curve[1], curve[199]}, 1e-6)
}

func TestCosineNeededAtEachLevel(t *testing.T) {
	s := settings(Tree, 1)
	n := newNetwork(&s, s.Vigilance, nil)
	assert.Equal(t, []float64{0.5, 0.875, 0.96875, 0.9921875, 0.998046875}, n.vigilances)
	for size, cosines := range map[float64][]float64{0.9: {0, 0, 0, 0.69211, 0.92447}, 10: {0, 0.44878, 0.85003, 0.96170, 0.99037}} {
		for level, want := range cosines {
			assert.InDelta(t, want, max(n.least(level, size*size)/size, 0), 1e-5)
		}
	}
	assert.InDelta(t, 0.977220, resetLength([]float64{1, 0}, []float64{0, 0.9}), 1e-6)
	assert.InDelta(t, 0.745861, resetLength([]float64{1, 0}, []float64{0, 10}), 1e-6)
}

func TestPaperModesAgreeWithTheOracle(t *testing.T) {
	for _, mode := range []Mode{Flat, Tree} {
		s, coded := settings(mode, 10), units(uniform(3, 600, 10))
		n, root := newNetwork(&s, s.Vigilance, nil), &oracle{}
		var want []*oracle
		for i := range coded.rows() {
			if leaf := root.learn(coded.row(i), n.vigilances); !slices.Contains(want, leaf) {
				want = append(want, leaf)
			}
		}
		require.NoError(t, n.learnAll(t.Context(), coded, s.Limit, 1))
		got := leaves(n.nodes())
		require.Len(t, got, len(want))
		for i, leaf := range want {
			assert.InDeltaSlice(t, unit(leaf.z), got[i].Weights, 1e-12)
		}
	}
}

func TestParallelLearningIsSequentialLearning(t *testing.T) {
	for mode, vigilance := range map[Mode]float64{Cosine: 0.9, Flat: 0.9985, Tree: LevelVigilance(5)} {
		s, coded := settings(mode, 20), units(uniform(4, 3000, 20))
		s.Raw = true
		coded.cells = append(coded.cells, coded.cells...) // so that winners change within a run
		copy(coded.cells[5000*20:], slices.Repeat(coded.row(7), 100))
		if mode == Cosine {
			vigilance += 0.04
		}
		one := newNetwork(&s, vigilance, nil)
		for i := range coded.rows() {
			one.learn(coded.row(i))
		}
		require.True(t, mode == Tree || len(one.top.bank.blocks) > largeField, "too few categories to test threads")
		for _, jobs := range []int{1, 3} {
			all := newNetwork(&s, vigilance, nil)
			require.NoError(t, all.learnAll(t.Context(), coded, s.Limit, jobs))
			require.Equal(t, one.nodes(), all.nodes(), "mode %d, %d jobs", mode, jobs)
		}
	}
}

func TestShapeOfTheTree(t *testing.T) {
	s := settings(Tree, 10)
	n := newNetwork(&s, s.Vigilance, nil)
	require.NoError(t, n.learnAll(t.Context(), units(uniform(5, 100_000, 10)), s.Limit, 2))
	levels, sizes := []int{-1}, make([]int, 5)
	for _, node := range n.nodes() {
		levels = append(levels, levels[node.Parent]+1)
		sizes[levels[node.Parent]+1]++
	}
	assert.InEpsilonSlice(t, []int{1, 1, 67, 7100, 45000}, sizes, 0.25)
}

func TestOnlyClassicModeGrowsOnRepeatedData(t *testing.T) {
	growth := func(mode Mode, vigilance float64) float64 {
		s, coded := settings(mode, 10), units(uniform(6, 1000, 10))
		n, first := newNetwork(&s, vigilance, nil), 0
		for i := range 30 * coded.rows() {
			if n.learn(coded.row(i % coded.rows())); i < coded.rows() {
				first = n.categories
			}
		}
		return float64(n.categories) / float64(first)
	}
	assert.Greater(t, growth(Flat, LevelVigilance(5)), 1.5)
	assert.Less(t, growth(Cosine, 0.95), 1.03)
}

func TestIndexIsAScan(t *testing.T) {
	for width, isTree := range map[int]bool{2: true, 5: true, 60: false} {
		prototypes, queries := units(uniform(7, 3000, width)), units(uniform(8, 300, width))
		categories := make([]Node, 4000)
		for i := range categories {
			categories[i].Weights = prototypes.row(i % prototypes.rows())
		}
		x, bank := newIndex(categories), bankOf(categories)
		assert.Equal(t, isTree, x.sides != nil, width)
		for i := range queries.rows() {
			for _, u := range [][]float64{queries.row(i), prototypes.row(i)} {
				category, cosine := bank.Best(u)
				found := x.find(u)
				require.Equal(t, hit{category, cosine, found.scanned}, found)
			}
		}
	}
}

func TestClusters(t *testing.T) {
	s, readings := settings(Cosine, 3), blobs(9, 600, 3, 4)
	s.Clusters = 4
	m := trained(t, s, readings)
	require.Len(t, m.Categories(), 4)
	for i := range readings.rows() {
		category := m.Categories()[int(recognise(t, m, readings.row(i)...)[CategoryCell])]
		assert.InDelta(t, 100*(i%4)+5, m.Centre(category.Weights)[0], 1)
	}
	_, err := Train(t.Context(), s, slices.Repeat([]float64{1, 2, 3, 4, 5, 6}, 50), 1)
	require.ErrorContains(t, err, "only 2 distinct groups")
}

func TestNoveltyIsCalibrated(t *testing.T) {
	for _, readings := range []matrix{uniform(10, 4000, 2), uniform(11, 4000, 30), blobs(12, 4000, 5, 3)} {
		m, novel := trained(t, settings(Cosine, readings.width), readings), 0.0
		for i := range readings.rows() {
			if recognise(t, m, readings.row(i)...)[NoveltyCell] > 0.5 {
				novel++
			}
		}
		assert.InDelta(t, 0.05, novel/4000, 0.003)
		assert.LessOrEqual(t, len(m.Categories()), Readable)

		reading, before := slices.Clone(readings.row(0)), 0.98
		for _, far := range []float64{2000, -1e4, 1e6, math.MaxFloat64} {
			reading[1] = far
			novelty := recognise(t, m, reading...)[NoveltyCell]
			assert.True(t, before < novelty && novelty <= 1, "%v has novelty %v", far, novelty)
			before = novelty
		}
	}
}

func TestAReadingBetweenRareStatesIsNovel(t *testing.T) {
	readings := blobs(20, 4000, 2, 16)
	m := trained(t, settings(Cosine, 2), readings)
	assert.Greater(t, recognise(t, m, 705, 905)[NoveltyCell], 0.98)
	assert.Less(t, recognise(t, m, 805, 805)[NoveltyCell], 0.5)
}

func TestAwkwardReadings(t *testing.T) {
	m := trained(t, settings(Cosine, 2), matrix{2, slices.Repeat([]float64{0, -7}, 20)})
	assert.InDeltaSlice(t, []float64{0, 1, 0, 0, 0}, recognise(t, m, 0, -7), 1e-9)
	assert.Greater(t, recognise(t, m, 1, -7)[NoveltyCell], 0.98)
	assert.True(t, math.IsNaN(recognise(t, m, math.NaN(), -7)[NoveltyCell]))

	idle := uniform(13, 5000, 4)
	for i := range idle.cells[:4*3500] {
		idle.cells[i] /= 1e4
	}
	assert.LessOrEqual(t, len(trained(t, settings(Cosine, 4), idle).Categories()), Readable)
}

func TestTrainingStops(t *testing.T) {
	s, readings := settings(Tree, 10), uniform(14, 2000, 10).cells
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Train(ctx, s, readings, 2)
	require.ErrorIs(t, err, context.Canceled)
	s.Limit = 100
	_, err = Train(t.Context(), s, readings, 2)
	require.ErrorIs(t, err, ErrLimit)
}

func TestStreamResumesAsIfNeverStopped(t *testing.T) {
	readings := uniform(15, 700, 4)
	for _, mode := range []Mode{Cosine, Flat, Tree} {
		s := settings(mode, 4)
		s.Limit, s.Warmup = 40, 30
		for _, m := range []*Memory{New(s, nil), trained(t, s, uniform(16, 30, 4))} {
			var steady, stopped Stream
			want, got := make([]float64, Cells), make([]float64, Cells)
			for i := range readings.rows() {
				if i%13 == 0 {
					saved := stopped.Save(m)
					stopped = Stream{}
					require.NoError(t, stopped.Restore(m, saved))
				}
				require.NoError(t, steady.Read(m, readings.row(i), want))
				require.NoError(t, stopped.Read(m, readings.row(i), got))
				require.Equal(t, fmt.Sprint(want), fmt.Sprint(got))
				require.NoError(t, steady.Learn(m, readings.row(i)))
				require.NoError(t, stopped.Learn(m, readings.row(i)))
				if want[CreatedCell] == 1 {
					require.Equal(t, steady.network.categories-1, int(want[CategoryCell]))
				}
			}
			assert.Equal(t, steady.Save(m), stopped.Save(m))
			assert.LessOrEqual(t, steady.network.categories, s.Limit)
		}
	}
}

func TestANewStateBecomesUsual(t *testing.T) {
	readings := blobs(17, 500, 2, 2)
	m, result := trained(t, settings(Cosine, 2), readings), make([]float64, Cells)
	var stream Stream
	var novelties []float64
	for range 300 {
		require.NoError(t, stream.Read(m, []float64{5, 105}, result))
		require.NoError(t, stream.Learn(m, []float64{5, 105}))
		novelties = append(novelties, result[NoveltyCell])
	}
	assert.Greater(t, novelties[20], 0.99)
	assert.Less(t, novelties[299], 0.5)
}

func TestStoredFormsRefuseWhatDoesNotFit(t *testing.T) {
	m := trained(t, settings(Tree, 3), uniform(18, 20, 3))
	data := m.Encode()
	decoded, err := Decode(m.Settings, data)
	require.NoError(t, err)
	assert.Equal(t, m.Learned, decoded.Learned)

	_, err = Decode(settings(Flat, 3), data)
	require.ErrorContains(t, err, "another mode")
	for i := range data {
		_, err = Decode(m.Settings, data[:i])
		require.Error(t, err)
		changed := writer{slices.Clone(data[:len(data)-4])}
		changed.data[i%len(changed.data)] ^= 0xc1
		if decoded, err = Decode(m.Settings, changed.sealed()); err == nil {
			recognise(t, decoded, 1, 2, 3)
		}
	}
	other := trained(t, m.Settings, uniform(19, 20, 3))
	require.ErrorContains(t, new(Stream).Restore(other, new(Stream).Save(m)), "other inputs, settings or training")
}

func TestNoiseThresholdErasesMostOfUniformData(t *testing.T) {
	s, readings, u := settings(Flat, 10), uniform(21, 5000, 10), make([]float64, 10)
	s.Noise = 1 / math.Sqrt(10)
	erased := 0.0
	for i := range readings.rows() {
		require.NoError(t, s.code(nil, readings.row(i), u))
		erased += float64(len(slices.DeleteFunc(u, func(x float64) bool { return x > 0 })))
	}
	assert.InDelta(t, 0.57, erased/50_000, 0.01)
}

// A threshold of 1/√inputs or more would erase whole readings, which is why models may not set one.
func TestAHigherNoiseThresholdErasesWholeReadings(t *testing.T) {
	s, readings, u := settings(Flat, 10), uniform(21, 5000, 10), make([]float64, 10)
	s.Noise = 0.5
	erased := 0.0
	for i := range readings.rows() {
		if require.NoError(t, s.code(nil, readings.row(i), u)); slices.Max(u) == 0 {
			erased++
		}
	}
	assert.InDelta(t, 0.47, erased/5000, 0.02)
}

func TestOrderChangesFineCategoriesButNotClusters(t *testing.T) {
	readings := blobs(22, 600, 3, 4)
	rows := slices.Collect(slices.Chunk(readings.cells, 3))
	rand.New(rand.NewPCG(23, 0)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	// agreement is the share of the pairs that one order puts together which the other does too.
	agreement := func(s Settings) float64 {
		a, b := trained(t, s, readings), trained(t, s, matrix{3, slices.Concat(rows...)})
		sizes, overlaps := map[float64]float64{}, map[[2]float64]float64{}
		var together, agreed float64
		for _, row := range rows {
			x, y := recognise(t, a, row...)[CategoryCell], recognise(t, b, row...)[CategoryCell]
			together, agreed = together+sizes[x], agreed+overlaps[[2]float64{x, y}]
			sizes[x]++
			overlaps[[2]float64{x, y}]++
		}
		return agreed / together
	}
	s := settings(Cosine, 3)
	assert.Less(t, agreement(s), 0.9)
	s.Clusters = 4
	assert.InDelta(t, 1, agreement(s), 0)
}

func TestGreedyDescentMissesWhatExactRecognitionFinds(t *testing.T) {
	exact := trained(t, settings(Tree, 10), uniform(22, 10_000, 10))
	greedy, queries, missed := New(exact.Settings, exact.Learned), uniform(23, 500, 10), 0
	greedy.Greedy = true
	for i := range queries.rows() {
		found, best := recognise(t, greedy, queries.row(i)...), recognise(t, exact, queries.row(i)...)
		require.LessOrEqual(t, found[MatchCell], best[MatchCell]+1e-12)
		if found[CategoryCell] != best[CategoryCell] {
			missed++
		}
	}
	assert.Greater(t, missed, 300)
}
