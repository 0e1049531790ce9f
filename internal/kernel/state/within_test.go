package state

import (
	"bytes"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

func eventFormat(span *Span) *Format {
	return &Format{Entries: []Entry{{Name: "w", Kind: Events, Span: span}}}
}

func take(table *Table, span *Span, id string, at, x float64, key string) (float64, error) {
	series, err := table.Of(id)
	if err != nil {
		return 0, err
	}
	got, err := span.Ask(series.Logs[0], &series.Clocks[0], at, x, key)
	if err == nil {
		span.Keep(&series.Logs[0], &series.Clocks[0], at, x, key)
	}
	return got, err
}

// naive aggregates the events in (at − span, at], and sums without rounding.
func naive(span *Span, events []event, at int64) float64 {
	sum, keys := new(big.Float).SetPrec(300), map[string]bool{}
	var xs []float64
	for _, e := range events {
		if at-span.Length < e.at && e.at <= at {
			xs, keys[e.key] = append(xs, e.x), true
			sum.Add(sum, big.NewFloat(e.x))
		}
	}
	total, _ := sum.Float64()
	return []float64{float64(len(xs)), total, total / float64(len(xs)), slices.Min(xs), slices.Max(xs), float64(len(keys))}[span.Of]
}

func TestWindowsAgreeWithANaiveOracle(t *testing.T) {
	for of := Count; of <= Distinct; of++ {
		random, span := rand.New(rand.NewPCG(uint64(of), 1)), &Span{Of: of, Length: 30e6}
		format := eventFormat(span)
		table, now, latest := format.NewTable(), -500.0, -1e9
		var events []event
		for i := range 1500 {
			now += []float64{0, 1, 1, 2, 0.5, 1, 3, 70}[random.IntN(7+i%40/39)]
			at := now - float64(random.IntN(2)*random.IntN(36))
			e := event{at: Microseconds(at), x: random.NormFloat64() * []float64{0.01, 1, 1e16}[random.IntN(3)], key: fmt.Sprint(random.IntN(15))}
			if random.IntN(10) == 0 { // as a record does that fails later
				series, _ := table.Of("a")
				_, _ = span.Ask(series.Logs[0], &series.Clocks[0], now+float64(random.IntN(90)-30), 1, "other")
			}
			got, err := take(table, span, "a", at, e.x, e.key)
			if at < latest-30 {
				require.ErrorContains(t, err, "late by more than its span")
				continue
			}
			require.NoError(t, err)
			events, latest = append(events, e), max(latest, at)
			require.Equal(t, naive(span, events, e.at), got, "aggregate %d, record %d", of, i) //nolint:testifylint // to the bit
			if i%97 == 0 {
				stored, err := format.Read(iotest.OneByteReader(bytes.NewReader(format.Encode(table, nil))))
				require.NoError(t, err)
				table = stored.Table
			}
		}
	}
}

func TestLapsedIDsAreFreed(t *testing.T) {
	span := &Span{Of: Count, Length: 100e6}
	format := eventFormat(span)
	table, resumed := format.NewTable(), format.NewTable()
	for i := range 5 * leastRound {
		at := float64(i)
		if i == 7 {
			at = 1e11 // which must not free the others, or make them late
		}
		for _, each := range []*Table{table, resumed} {
			if _, err := take(each, span, fmt.Sprint(i), at, 0, ""); err != nil {
				t.Fatal(err)
			}
		}
		if i == 3*leastRound+5 {
			stored, err := format.Decode(format.Encode(resumed, nil))
			require.NoError(t, err)
			resumed = stored.Table
		}
	}
	require.Less(t, table.Len(), 2*leastRound+300)
	require.True(t, bytes.Equal(format.Encode(table, nil), format.Encode(resumed, nil)))
	_, err := take(table, span, "20", 21, 0, "")
	require.ErrorContains(t, err, "behind the records of other ids")
}

func TestAFullTableStillFreesLapsedIDs(t *testing.T) {
	span := &Span{Of: Count, Length: 100e6}
	table := eventFormat(span).NewTable()
	table.Limit = 1
	var err error
	for i := 0; err == nil; i++ {
		_, err = take(table, span, fmt.Sprint("early", i), 0, 0, "")
	}
	require.ErrorContains(t, err, "limited to 1 MB")
	full, refused := table.Len(), 0
	for ; err != nil; refused++ {
		require.Less(t, refused, 1000)
		require.Equal(t, full, table.Len())
		_, err = take(table, span, fmt.Sprint("late", refused), 1000, 0, "")
	}
	require.Equal(t, 1, table.Len())
}
