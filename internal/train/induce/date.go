package induce

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/plan"
)

// A datePart is a number that is read from a time.
type datePart struct {
	name, formula string
	of            func(seconds float64) float64
}

var dateParts = []*datePart{
	{"weekday", "weekday(%s) // Monday is 1", clock.Weekday},
	{"month", "month(%s)", clock.Month},
	{"hour", "hour(%s)", clock.Hour},
	{"trend", "1970 + %s/1d/365.2425 // the year, with its fraction", func(x float64) float64 { return 1970 + x/86400/365.2425 }},
}

// dateOrders are the values of the setting dates.
var dateOrders = map[clock.Order]string{clock.DayFirst: "day_first", clock.MonthFirst: "month_first"}

func newDate(input *plan.Variable, times []float64) (features []*feature) {
	values := make([]float64, len(times))
	for _, part := range dateParts {
		for row, x := range times {
			if values[row] = x; !math.IsNaN(x) {
				values[row] = part.of(x)
			}
		}
		features = append(features, newNumber(&feature{input: input, part: part}, values))
	}
	return features
}
