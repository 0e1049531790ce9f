package resonance

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// rings puts row i on ring i mod 2.
func rings() matrix {
	const rows = 600
	random, m := rand.New(rand.NewPCG(1, 0)), newMatrix(rows, 2)
	for i := range rows {
		sin, cos := math.Sincos(float64(i) * 2.4)
		radius := float64(1+2*(i%2)) + 0.1*random.NormFloat64()
		copy(m.row(i), []float64{radius * cos, radius * sin})
	}
	return m
}

func TestGroupsAreFound(t *testing.T) {
	cloud, exact, random := newMatrix(400, 3), newMatrix(120, 1), rand.New(rand.NewPCG(2, 0))
	for i := range cloud.cells {
		cloud.cells[i] = random.NormFloat64()
	}
	whole := newMatrix(1000, 2)
	for i := range whole.cells {
		whole.cells[i] = math.Round(2 * random.NormFloat64())
	}
	for i := range exact.cells {
		exact.cells[i] = float64(i % 6)
	}
	for name, c := range map[string]struct {
		readings     matrix
		asked, count int // row i is in group i mod count
	}{
		"blobs": {blobs(3, 400, 3, 5), 0, 5}, "many blobs": {blobs(4, 600, 2, 24), 0, 24}, "one cloud": {cloud, 0, 1},
		"rings": {rings(), 0, 2}, "two rings, as asked": {rings(), 2, 2},
		"more blobs than fine categories": {blobs(5, 1200, 3, 60), 0, 60}, "a cloud of whole numbers": {whole, 0, 1},
		"exact states": {exact, 0, 6}, "one reading": {uniform(5, 1, 2), 0, 1}, "equal readings": {newMatrix(9, 2), 0, 1},
	} {
		s := settings(Cosine, c.readings.width)
		s.Grouped, s.Clusters = true, c.asked
		m := trained(t, s, c.readings)
		require.Len(t, m.Categories(), c.count, name)
		for i := range c.readings.rows() {
			require.InDelta(t, recognise(t, m, c.readings.row(i%c.count)...)[CategoryCell], recognise(t, m, c.readings.row(i)...)[CategoryCell], 0, name)
		}
	}
}

func TestASmallGroupIsFoundBesideALargeOne(t *testing.T) {
	const rows, rare, width = 1200, 15, 30
	readings, random := newMatrix(rows, width), rand.New(rand.NewPCG(3, 0))
	for i := range readings.cells {
		if readings.cells[i] = random.NormFloat64(); i < rare*width {
			readings.cells[i] += 2
		}
	}
	for _, asked := range []int{0, 2} {
		s := settings(Cosine, width)
		s.Grouped, s.Clusters = true, asked
		m := trained(t, s, readings)
		require.Len(t, m.Categories(), 2)
		for i := range rows {
			require.Equal(t, i < rare, recognise(t, m, readings.row(i)...)[CategoryCell] == 1, i)
		}
	}
}

func TestGroupsLeaveNoveltyAlone(t *testing.T) {
	s := settings(Cosine, 2)
	fine := trained(t, s, rings())
	s.Grouped = true
	grouped := trained(t, s, rings())
	for _, x := range []float64{0, 1, 2, 3, 4} {
		assert.InDelta(t, recognise(t, fine, x, 0)[NoveltyCell], recognise(t, grouped, x, 0)[NoveltyCell], 1e-9)
	}
}

func TestAStreamGoesOnFromGroups(t *testing.T) {
	s := settings(Cosine, 2)
	s.Grouped = true
	m, result := trained(t, s, rings()), make([]float64, Cells)
	var stream, resumed Stream
	require.NoError(t, stream.Learn(m, []float64{9, 9}))
	require.NoError(t, resumed.Restore(m, stream.Save(m)))
	require.Len(t, resumed.Memory(m).Categories(), 3)
	require.NoError(t, resumed.Read(m, []float64{9, 9}, result))
	assert.InDelta(t, 2, result[CategoryCell], 0)
	require.NoError(t, resumed.Read(m, []float64{0, 1}, result))
	assert.InDelta(t, recognise(t, m, 1, 0)[CategoryCell], result[CategoryCell], 0)
}
