package facts

import (
	"math/rand"
	"slices"
	"testing"
)

func TestPiecesAreTheSortedList(t *testing.T) {
	rng := rand.New(rand.NewSource(1))
	db := NewDatabase(NewSchema(nil, []Table{{Arity: 2}}), 0, 0)
	db.Begin()
	for i := 0; i < 900_000; i++ { // one first cell has more rows than a piece holds
		first := 50.0
		if i%8 == 0 {
			first = float64(rng.Intn(100))
		}
		db.Give(0, 1, db.OfNumber(first), db.OfNumber(float64(i*7919%900_001)))
	}
	var joined []Cell
	db.Relations[0].InOrder(func(entries []Cell) bool {
		if len(entries) > pieceCells {
			t.Errorf("a piece has %d cells", len(entries))
		}
		joined = append(joined, entries...)
		return true
	})
	if !slices.Equal(joined, db.Relations[0].SortedEntries()) {
		t.Error("the pieces differ from the whole")
	}
}
