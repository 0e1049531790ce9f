package facts

import (
	"fmt"
	"math"
)

// Range goes through whole numbers.
type Range struct {
	db               *Database
	next, step, left int64
}

// Range returns the numbers from low up to, but without, high. There are none if an argument has no value.
func (db *Database) Range(low, high, step float64) Range {
	r := Range{db, int64(low), int64(step), db.rangeLength(low, high, step)}
	if db.Nth > 0 {
		r.next, r.left = r.next+(db.Nth-1)*r.step, min(r.left-db.Nth+1, 1)
	} else if float64(r.left) > db.mostWork() {
		db.Fail(fmt.Sprintf("has a range of %d numbers, which is beyond the limit; narrow it, or raise the limit with --max-facts (MaxFacts in Go)", r.left))
	}
	return r
}

// Next stores the next number, and reports whether there was one.
func (r *Range) Next(x *float64) bool {
	r.db.spend(1)
	*x, r.next, r.left = float64(r.next), r.next+r.step, r.left-1
	return r.left >= 0
}

// InRange reports whether a Range has a number.
func (db *Database) InRange(x, low, high, step float64) bool {
	count := db.rangeLength(low, high, step)
	if count == 0 || !isExactWhole(x) {
		return false
	}
	offset := int64(x) - int64(low)
	return offset%int64(step) == 0 && 0 <= offset/int64(step) && offset/int64(step) < count
}

func (db *Database) rangeLength(low, high, step float64) int64 {
	switch {
	case math.IsNaN(low + high + step):
		return 0
	case !isExactWhole(low) || !isExactWhole(high) || !isExactWhole(step):
		db.Fail("has a range of other than whole numbers up to 2^53")
	case step == 0:
		db.Fail("has a range whose step is 0")
	case step < 0:
		low, high, step = high, low, -step
	}
	return max(0, (int64(high)-int64(low)+int64(step)-1)/int64(step))
}

func isExactWhole(x float64) bool { return x == math.Trunc(x) && math.Abs(x) <= 1<<53 }
