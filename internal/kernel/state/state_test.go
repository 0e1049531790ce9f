package state

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCopiesOfAWindowGoTheirOwnWays(t *testing.T) {
	const length = 5
	random := rand.New(rand.NewPCG(1, 1))
	var windows [3]Window
	var given [3][]float64
	for range 2000 {
		i, j, x := random.IntN(3), random.IntN(12), random.Float64()
		switch {
		case j < 3:
			windows[i], given[i] = windows[j], slices.Clone(given[j])
		case j == 3 && given[i] != nil:
			windows[i].Keep(math.NaN(), length)
			given[i] = append(given[i], given[i][len(given[i])-1])
		default:
			windows[i].Keep(x, length)
			given[i] = append(given[i], x)
		}
		for k, window := range windows {
			var got [length]float64
			window.Recall(got[:])
			require.True(t, slices.Equal(given[k][max(0, len(given[k])-length):], slices.DeleteFunc(got[:], math.IsNaN)))
		}
	}
}

func TestATableCountsTheReadingsThatItHolds(t *testing.T) {
	format := Format{[]Entry{{Name: "w", Kind: Readings, Length: 1000}}}
	for readings, least := range map[int]int{1: 10_000, 1000: 80} {
		table, ids := format.NewTable(), 0
		for table.Limit = 1; ids < 2*least; ids++ {
			series, err := table.Of(strconv.Itoa(ids))
			if err != nil {
				require.ErrorContains(t, err, "limited to 1 MB")
				break
			}
			for range readings {
				series.Windows[0].Keep(1, 1000)
			}
		}
		assert.True(t, least < ids && ids < 2*least, "%d ids of %d readings", ids, readings)
	}
}

func TestAWindowOfAnotherLengthKeepsTheLatestReadings(t *testing.T) {
	format := func(length int) *Format { return &Format{[]Entry{{Name: "w", Kind: Readings, Length: length}}} }
	series := format(3).NewSeries()
	for x := range 5 {
		series.Windows[0].Keep(float64(x), 3)
	}
	for length, want := range map[int]string{2: "[3 4]", 4: "[NaN 2 3 4]"} {
		into, got := format(length).NewSeries(), make([]float64, length)
		_, _, err := format(length).DecodeOne(format(3).EncodeOne("", *series, nil), *into)
		require.NoError(t, err)
		into.Windows[0].Recall(got)
		assert.Equal(t, want, fmt.Sprint(got))
	}
}

func TestNoChangedByteCrashesTheReader(t *testing.T) {
	format := Format{[]Entry{
		{"door", Category, []string{"open", "shut"}, 1, nil}, {"mix", Set, []string{"dry", "wet"}, 2, nil}, {"w", Readings, nil, 3, nil}, {"r", Learned, nil, 0, nil},
	}}
	series := format.NewSeries()
	for i := range series.Cells {
		series.Cells[i].Keep(1)
	}
	series.Windows[0].Keep(7, 3)
	whole := format.EncodeOne("a", *series, [][]byte{{1, 2}})
	stored, err := format.Decode(whole)
	require.NoError(t, err)
	require.Equal(t, whole, format.Encode(stored.Table, stored.Learned))
	for i := range len(whole) - crc32.Size {
		_, err := format.Decode(whole[:i])
		require.Error(t, err)
		for _, b := range []byte{0, 1, 8, 0x7f, 0xff} {
			data := slices.Clone(whole[:len(whole)-crc32.Size])
			data[i] = b
			data = binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
			require.NotPanics(t, func() { _, _ = format.Decode(data) })
		}
	}
}

func TestSaveNoticesAnotherWriter(t *testing.T) {
	path, restore := filepath.Join(t.TempDir(), "state"), func([]byte) error { return nil }
	var first, second Origin
	require.ErrorIs(t, first.Load(path, restore), os.ErrNotExist)
	require.ErrorIs(t, second.Load(path, restore), os.ErrNotExist)
	require.NoError(t, first.Save(path, []byte("1")))
	require.NoError(t, first.Save(path, []byte("2")))
	require.ErrorContains(t, second.Save(path, []byte("3")), "another writer")
	require.NoError(t, second.Load(path, restore))
	require.NoError(t, second.Save(path, []byte("3")))
}
