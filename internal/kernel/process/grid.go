package process

import (
	"fmt"
	"math"
	"sort"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// A Grid puts the signals of one record on evenly spaced points, from the record's
// first moment to its last. Its zero value is ready.
type Grid struct {
	times []float64 // rising; empty where the samples are evenly spaced
	order []int     // of the samples, by time; empty where they are in order
	count int       // of timestamps

	known, values, points []float64
}

// SetTimes takes the timestamps of a record's signals, in any order, or none.
// Faults call them by the name.
func (g *Grid) SetTimes(name string, times []float64) error {
	g.times, g.order, g.count = g.times[:0], g.order[:0], len(times)
	if isEven(times) {
		return nil
	}
	for i, t := range times {
		if !value.IsFinite(t - times[0]) {
			return &value.Fault{Variable: name, Cause: fmt.Sprintf("has no finite value at sample %d", i+1)}
		}
	}
	if g.times = append(g.times, times...); !sort.Float64sAreSorted(times) {
		for i := range times {
			g.order = append(g.order, i)
		}
		given := g.times
		sort.Slice(g.order, func(a, b int) bool { return given[g.order[a]] < given[g.order[b]] })
		sort.Float64s(g.times)
	}
	for i := 1; i < len(g.times); i++ {
		if g.times[i] == g.times[i-1] {
			return &value.Fault{Variable: name, Cause: fmt.Sprintf("is %v twice, and a signal has one value at a time", g.times[i])}
		}
	}
	return nil
}

// isEven reports that the times rise in steps that differ only by rounding.
func isEven(times []float64) bool {
	if len(times) < 2 {
		return true
	}
	step := (times[len(times)-1] - times[0]) / float64(len(times)-1)
	slack := step * 1e-9
	for i := 1; i < len(times); i++ {
		if !(math.Abs(times[i]-times[i-1]-step) < slack) {
			return false
		}
	}
	return true
}

// Resample returns a signal on n points, until the next call. It joins the samples
// by straight lines, over any that are NaN.
func (g *Grid) Resample(name string, signal []float64, n int) ([]float64, error) {
	if g.count > 0 && len(signal) != g.count {
		return nil, &value.Fault{Variable: name, Cause: fmt.Sprintf("has %d samples for %d timestamps", len(signal), g.count)}
	}
	if len(signal) == n && len(g.times) == 0 && allFinite(signal) {
		return signal, nil
	}
	g.known, g.values = g.known[:0], g.values[:0]
	for i, x := range signal {
		if len(g.order) > 0 {
			x = signal[g.order[i]]
		}
		if math.IsInf(x, 0) {
			return nil, &value.Fault{Variable: name, Cause: "has a sample that is not finite"}
		}
		if !math.IsNaN(x) {
			g.known, g.values = append(g.known, g.moment(i)), append(g.values, x)
		}
	}
	if len(g.values) == 0 {
		return nil, &value.Fault{Variable: name, Cause: "has only gaps"}
	}
	// A point is the mean of several where the signal is much longer, or noise would alias.
	several := max(1, len(signal)/n)
	g.points = sized(g.points, n*several)
	g.interpolate(g.moment(len(signal) - 1))
	for i := 0; i < n && several > 1; i++ {
		sum := 0.0
		for _, x := range g.points[i*several:][:several] {
			sum += x
		}
		g.points[i] = sum / float64(several)
	}
	return g.points[:n], nil
}

// moment is how long after the first a sample comes.
func (g *Grid) moment(i int) float64 {
	if len(g.times) == 0 {
		return float64(i)
	}
	return g.times[i] - g.times[0]
}

// interpolate fills the points. The first and last known values hold to the ends.
func (g *Grid) interpolate(span float64) {
	known, values := g.known, g.values[:len(g.known)]
	step, next := span/float64(max(1, len(g.points)-1)), 0
	for i := range g.points {
		t := float64(float64(i) * step)
		for next < len(known) && known[next] <= t {
			next++
		}
		if next == 0 || next == len(known) {
			g.points[i] = values[max(next-1, 0)]
			continue
		}
		share := (t - known[next-1]) / (known[next] - known[next-1])
		g.points[i] = values[next-1] + float64(share*(values[next]-values[next-1]))
	}
}

func allFinite(numbers []float64) bool {
	for _, x := range numbers {
		if !value.IsFinite(x) {
			return false
		}
	}
	return true
}

// sized returns n numbers, in the old ones' place if they fit.
func sized(old []float64, n int) []float64 {
	if cap(old) < n {
		return make([]float64, n)
	}
	return old[:n]
}
