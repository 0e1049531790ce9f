package induce

import (
	"math"
	"slices"
	"sort"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/internal/train/tune"
)

// A table is the rows that the search looks at, column by column.
type table struct {
	rows       int
	features   []*feature
	regressors []*regressor
	heads      int       // 1 for a number, and else one for each class
	target     []float64 // a class, or a number in standard deviations from its mean
	weights    []float64
	mean, unit float64 // of a number
}

// A feature is an input, cut into bins for a quick look at its conditions.
type feature struct {
	*plan.Variable
	values     []float64 // NaN is a gap
	filler     float64   // that takes the place of a gap, or NaN where gaps tell something
	low, high  float64
	bounded    bool // values beyond those are taken as the nearer
	bins       []uint8
	binCount   int
	conditions []*condition
	scouts     []*condition // a few of those, which tell whether the rest are worth a look
	halves     []*condition
	sum        *linear // nil unless it is the trend, which is computed from the others
}

// A regressor is what a conclusion may be linear in: a number, or one element of a category.
type regressor struct {
	feature         *feature
	element         int // -1 for a number
	values, squares []float64
	mean, unit      float64 // that were taken out of the values
}

func newTable(data *dataset.Data, weights []float64) *table {
	target := data.Targets[0]
	t := &table{rows: data.Len(), heads: len(target.Classes), target: slices.Clone(target.Cells), weights: weights}
	if target.Kind == plan.Number {
		t.heads = 1
		t.mean, t.unit = standardise(t.target)
	}
	for _, v := range data.Inputs {
		f := &feature{Variable: v, values: make([]float64, t.rows), filler: math.NaN(), bins: make([]uint8, t.rows)}
		for row := range f.values {
			f.values[row] = data.Row(row)[v.Given]
		}
		known := slices.DeleteFunc(slices.Clone(f.values), math.IsNaN)
		if slices.Sort(known); len(known) == 0 {
			continue
		}
		f.low, f.high = known[0], known[len(known)-1]
		if width := f.high - f.low; width < finest && (width > 0 || len(known) == t.rows) || max(-f.low, f.high) > largest {
			continue
		}
		if v.Kind == plan.Category {
			t.addCategory(f)
		} else {
			t.boundOutliers(f, known)
			t.addNumber(f, known)
		}
	}
	return t
}

func (t *table) byRow() []float64 { return make([]float64, t.rows) }

// standardise takes out the mean and the standard deviation, which is 1 for a constant.
func standardise(values []float64) (mean, unit float64) {
	if mean, unit = stat.PopMeanStdDev(values, nil); slices.Min(values) == slices.Max(values) {
		mean, unit = values[0], 1
	}
	for i := range values {
		values[i] = (values[i] - mean) / unit
	}
	return mean, unit
}

func (t *table) addRegressor(f *feature, element int, values []float64) {
	if slices.Min(values) < slices.Max(values) {
		mean, unit := standardise(values)
		t.regressors = append(t.regressors, &regressor{f, element, values, floats.MulTo(t.byRow(), values, values), mean, unit})
	}
}

func (t *table) addCategory(f *feature) {
	middles := make([]float64, len(f.Elements))
	for i := range f.Elements {
		middles[i] = float64(i)
		f.conditions = append(f.conditions, &condition{form: element, args: []float64{float64(i)}})
		if len(f.Elements) > 2 {
			f.conditions = append(f.conditions, &condition{form: otherElement, args: []float64{float64(i)}})
		}
		if !f.Optional && (i > 0 || len(f.Elements) > 2) {
			t.addRegressor(f, i, indicator(f.values, func(x float64) bool { return x == middles[i] }))
		}
	}
	t.finish(f, middles, func(x float64) int { return int(x) })
}

func indicator(values []float64, holds func(float64) bool) []float64 {
	ones := make([]float64, len(values))
	for i, x := range values {
		if holds(x) {
			ones[i] = 1
		}
	}
	return ones
}

// quantiles are where terms may have corners. They are dense in the tails, where rare classes live.
var quantiles = []float64{0, 0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.975, 0.99, 1}

// leastTail is how many values must lie beyond a corner, unless it is at an end.
const leastTail = 3

func (t *table) addNumber(f *feature, sorted []float64) {
	quantile := func(q float64) float64 { return sorted[int(q*float64(len(sorted)-1)+0.5)] }
	scale := quantile(0.9) - quantile(0.1)
	if scale == 0 {
		scale = max(f.high-f.low, math.Abs(f.low), finest)
	}
	if f.Optional && !t.tells(indicator(f.values, math.IsNaN)) {
		f.filler = tune.Round(quantile(0.5), scale, 3)
		for row, x := range f.values {
			if math.IsNaN(x) {
				f.values[row] = f.filler
			}
		}
	}
	if !f.Optional || !math.IsNaN(f.filler) {
		t.addRegressor(f, -1, slices.Clone(f.values))
	}
	var knots []float64
	for _, q := range quantiles {
		if tail := min(q, 1-q) * float64(len(sorted)); tail == 0 || tail >= leastTail {
			knots = append(knots, tune.Round(quantile(q), scale, 3))
		}
	}
	knots = slices.Compact(knots)
	f.conditions = shapesOn(knots, t.heads == 1, func(x float64) float64 {
		below, above := sort.SearchFloat64s(sorted, x), sort.SearchFloat64s(sorted, math.Nextafter(x, math.Inf(1)))
		return float64(below+above) / 2 / float64(len(sorted))
	})
	binOf := func(x float64) int {
		bin, exact := slices.BinarySearch(knots, x)
		if !exact {
			bin = max(0, bin-1)
		}
		return bin
	}
	middles, counts := slices.Clone(knots), make([]float64, len(knots))
	for _, x := range sorted {
		bin := binOf(x)
		counts[bin]++
		middles[bin] += (x - middles[bin]) / counts[bin]
	}
	t.finish(f, middles, binOf)
}

// finish bins a feature, with a last bin for gaps.
func (t *table) finish(f *feature, middles []float64, binOf func(float64) int) {
	if slices.ContainsFunc(f.values, math.IsNaN) && !slices.Contains(f.Elements, "missing") {
		f.conditions = append(f.conditions, &condition{form: missing})
	}
	for row, x := range f.values {
		if f.bins[row] = uint8(len(middles)); !math.IsNaN(x) {
			f.bins[row] = uint8(binOf(x))
		}
	}
	const scoutStride, fewConditions = 7, 30 // the stride is prime to the forms' turns in the list
	middles = append(slices.Clip(middles), math.NaN())
	f.binCount, f.halves = len(middles), halvesOf(f.conditions)
	for i, c := range f.conditions {
		if c.shape == nil || i%scoutStride == 0 || len(f.conditions) <= fewConditions {
			f.scouts = append(f.scouts, c)
		}
		c.feature, c.byBin = f, make([]float64, 0, len(middles))
		c.degrees = sync.OnceValue(func() []float64 {
			degrees := t.byRow()
			for row, x := range f.values {
				degrees[row] = c.at(x)
			}
			return degrees
		})
		for _, x := range middles {
			if degree := c.at(x); degree > 0 || len(c.byBin) > 0 {
				c.byBin = append(c.byBin, degree)
			} else {
				c.firstBin++
			}
		}
		for len(c.byBin) > 0 && c.byBin[len(c.byBin)-1] == 0 {
			c.byBin = c.byBin[:len(c.byBin)-1]
		}
	}
	t.features = append(t.features, f)
}

// boundOutliers pulls a feature's outliers in, unless they go with the target. Left as
// they are, they would flatten every slope in it.
func (t *table) boundOutliers(f *feature, sorted []float64) {
	low, high := dataset.InlierRange(sorted)
	if low == f.low && high == f.high || t.tells(indicator(f.values, func(x float64) bool { return x < low || x > high })) {
		return
	}
	f.low, f.high, f.bounded = low, high, true
	for _, values := range [][]float64{f.values, sorted} {
		for i, x := range values {
			values[i] = min(max(x, low), high)
		}
	}
}

// tells reports whether the target is clearly different in the rows that are marked 1.
func (t *table) tells(marks []float64) bool {
	const telling = 3.5 // standard errors
	for head := range t.heads {
		target := t.target
		if t.heads > 1 {
			target = indicator(t.target, func(class float64) bool { return int(class) == head })
		}
		if math.Abs(stat.Correlation(marks, target, nil))*math.Sqrt(float64(t.rows)) > telling {
			return true
		}
	}
	return false
}
