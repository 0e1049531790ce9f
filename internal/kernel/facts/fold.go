package facts

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Fold is the state of one aggregate. It remembers its result for each binding
// of the variables that it shares with its clause, so no group is read twice.
type Fold struct {
	Value float64 // so far

	db       *Database
	task     uint64
	keys     Tuples
	results  []float64
	current  int
	distinct Tuples
}

// Fold returns an aggregate's state, set to the given key. If the result is not
// yet known, Value is start, and the caller folds the rows in.
func (db *Database) Fold(number int, start float64, key ...Cell) (f *Fold, known bool) {
	const remembered = 1 << 20
	f = &db.folds[number]
	if f.task != db.task || len(f.results) == remembered {
		f.keys.Reset(len(key))
		f.db, f.task, f.results = db, db.task, f.results[:0]
	}
	var isNew bool
	if f.current, isNew = f.keys.Intern(key); isNew {
		f.results = append(f.results, start)
		f.distinct.Reset(0)
	}
	f.Value = f.results[f.current]
	return f, !isNew
}

// End returns the result, and remembers it.
func (f *Fold) End() float64 {
	f.results[f.current] = f.Value
	return f.Value
}

// Sum adds a number.
func (f *Fold) Sum(x float64) {
	sum := value.ExactSum(f.Value, x)
	if math.IsNaN(sum) && !math.IsNaN(f.Value+x) {
		f.db.Fail("sums to " + value.TooLarge)
	}
	f.Value = sum
}

// Min keeps the least number. Before the first, Value is NaN.
func (f *Fold) Min(x float64) {
	if x < f.Value || math.IsNaN(f.Value) {
		f.Value = x
	}
}

// Max keeps the greatest number.
func (f *Fold) Max(x float64) {
	if x > f.Value || math.IsNaN(f.Value) {
		f.Value = x
	}
}

// Count counts the distinct rows. It keeps them, so the Limit holds for their cells.
func (f *Fold) Count(row ...Cell) {
	if f.distinct.Len() == 0 {
		f.distinct.Reset(len(row))
	}
	if f.distinct.Intern(row); f.distinct.Len()*len(row) > f.db.Limit {
		f.db.overflow()
	}
	f.Value = float64(f.distinct.Len())
}
