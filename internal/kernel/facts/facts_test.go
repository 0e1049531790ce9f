package facts_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
)

// TestRelationIsASet takes relations through every form of their tables: cells
// that lie close and far apart, more rows than a chunk holds, and reuse.
func TestRelationIsASet(t *testing.T) {
	const cells = 50_000
	store := &facts.Schema{Tables: []facts.Table{{Arity: 0}, {Arity: 1}, {Arity: 2}, {Arity: 3}}}
	rng := rand.New(rand.NewPCG(1, 1))
	for _, i := range rng.Perm(cells) {
		store.OfNumber(float64(i))
	}
	db := facts.NewDatabase(store, 0, 0)
	for _, size := range []int{40_000, 10, 3000} {
		db.Begin()
		for arity := range db.Relations {
			r, want := &db.Relations[arity], map[[3]facts.Cell]float64{}
			require.Zero(t, r.Len())
			draw := func() (row [3]facts.Cell) {
				for i := range arity {
					spread := []int{30, 900, cells - 2000}[row[0]%3]
					row[i] = 1 + 60*row[0]%1999 + uint32(rng.IntN(spread))
				}
				return row
			}
			for i := range size {
				row, degree := draw(), 1.0
				if i > size/2 {
					degree = 1 - rng.Float64()
				}
				db.Give(arity, degree, row[:arity]...)
				want[row] = max(want[row], degree)
			}
			require.Equal(t, len(want), r.Len())
			got, grouped := map[[3]facts.Cell]float64{}, map[facts.Cell]int{}
			var sorted [][]facts.Cell
			for _, i := range r.Sorted() {
				var row [3]facts.Cell
				copy(row[:], r.Row(int(i)))
				got[row], sorted = r.Degree(int(i)), append(sorted, r.Row(int(i)))
				grouped[row[1]]++
			}
			require.Equal(t, fmt.Sprint(want), fmt.Sprint(got))
			require.True(t, slices.IsSortedFunc(sorted, func(a, b []facts.Cell) int { return slices.CompareFunc(a, b, db.Compare) }))
			for range 1000 {
				row := draw()
				require.InDelta(t, want[row], r.DegreeOf(row[:arity]...), 0)
				if arity >= 2 {
					require.Len(t, r.Index(0b10).Group(row[1]), arity*grouped[row[1]])
				}
			}
		}
	}
}

func TestOldCellsAreForgotten(t *testing.T) {
	db := facts.NewDatabase(&facts.Schema{Tables: []facts.Table{{Arity: 1}}}, 0, 0)
	for i := range 100_000 {
		db.Begin()
		db.Give(0, 1, db.OfText(fmt.Sprint("user", i)))
	}
	require.Less(t, db.Len(), 10_000)
	require.Equal(t, "user99999", db.Text(db.Relations[0].Row(0)[0]))
}

func TestAJoinThatDerivesNothingEnds(t *testing.T) {
	const rows = 10_000
	db := facts.NewDatabase(&facts.Schema{Tables: []facts.Table{{Arity: 1}}}, 0, 0)
	db.Begin()
	for i := range rows {
		db.Give(0, 1, db.OfNumber(float64(i)))
	}
	scan := func(times int) error {
		return db.Try(func() {
			for range times {
				db.Relations[0].All()
			}
		})
	}
	db.Rule = "the clause"
	require.ErrorContains(t, scan(rows*rows), "the clause reads more than 10100 million rows")
	require.NoError(t, scan(100*rows), "each task has its own allowance")
	db.Limit *= 2
	require.NoError(t, scan(200*rows))
}
