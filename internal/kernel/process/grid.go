package process

import (
	"fmt"
	"math"
	"math/bits"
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
// Errors call them by the name.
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

// Basis is a family of functions that are orthonormal on [0,1]. The first is 1.
type Basis uint8

// The bases.
const (
	Cosine Basis = iota
	Trigonometric
	Legendre
	Walsh
)

// Weights returns a row for each of the first functions: its integral over each of
// so many equal cells. Times a signal's samples, a row gives one coefficient.
func (b Basis) Weights(functions, samples int) [][]float64 {
	rows := make([][]float64, functions)
	for l := range rows {
		rows[l] = make([]float64, samples)
		before := b.antiderivative(l, 0)
		for s := range rows[l] {
			after := b.antiderivative(l, float64(s+1)/float64(samples))
			rows[l][s], before = after-before, after
		}
	}
	return rows
}

func (b Basis) antiderivative(l int, t float64) float64 {
	switch {
	case l == 0:
		return t
	case b == Cosine:
		return math.Sqrt2 / math.Pi * sinPi(float64(float64(l)*t)) / float64(l)
	case b == Trigonometric && l%2 == 1:
		return -math.Sqrt2 / math.Pi * cosPi(float64(float64(l+1)*t)) / float64(l+1)
	case b == Trigonometric:
		return Cosine.antiderivative(l, t)
	case b == Legendre:
		return legendreIntegral(l, float64(2*t)-1)
	}
	return walshIntegral(l, t)
}

func legendreIntegral(l int, x float64) float64 {
	below, at, above := 0.0, 1.0, x // the polynomials of degree k-1, k and k+1
	for k := 1; k <= l; k++ {
		below, at = at, above
		above = (float64(float64(2*k+1)*x*at) - float64(float64(k)*below)) / float64(k+1)
	}
	return (above - below) / (2 * math.Sqrt(float64(2*l+1)))
}

// walshIntegral integrates the row of a Hadamard matrix that changes sign l times.
// Its cells cancel in pairs, so only the pair that t lies in counts.
func walshIntegral(l int, t float64) float64 {
	order := bits.Len(uint(l))
	row := bits.Reverse(uint(l^l>>1)) >> (bits.UintSize - order)
	cells := float64(int(1) << order)
	at := float64(t * cells)
	area := (1 - math.Abs(math.Mod(at, 2)-1)) / cells
	if bits.OnesCount(row&(uint(at)&^1))%2 == 1 {
		return -area
	}
	return area
}

// Strokes returns a row for each of so many points: the values there of the first
// cosines. They are exactly orthonormal on those points, so a curve that is drawn
// from as many coefficients as it has points loses nothing.
func Strokes(functions, points int) [][]float64 {
	rows := make([][]float64, points)
	for s := range rows {
		rows[s] = make([]float64, functions)
		rows[s][0] = 1
		for l := 1; l < functions; l++ {
			rows[s][l] = math.Sqrt2 * cosPi(float64(l)*(float64(s)+0.5)/float64(points))
		}
	}
	return rows
}

// sineSeries holds the Taylor coefficients of sin(y)/y in y², highest first.
var sineSeries = func() (series [11]float64) {
	coefficient := 1.0
	for k := range series {
		series[len(series)-1-k] = coefficient
		coefficient /= -float64((2*k + 2) * (2*k + 3))
	}
	return series
}()

// sinPi is sin(πx). Unlike math.Sin, it rounds alike on every machine.
func sinPi(x float64) float64 {
	whole := math.Round(x)
	y, sum := math.Pi*(x-whole), 0.0
	for _, coefficient := range sineSeries {
		sum = float64(sum*y*y) + coefficient
	}
	if int64(whole)%2 != 0 {
		y = -y
	}
	return y * sum
}

func cosPi(x float64) float64 { return sinPi(0.5 - x) }
