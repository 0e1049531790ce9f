package induce

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/tune"
)

// A linear is a weighted sum of regressors, in their own units.
type linear struct {
	regressors []*regressor
	factors    []float64
	constant   float64
}

// linearOf spells out some columns of one rule, times a unit.
func linearOf(columns []column, unit float64) (l linear) {
	for _, c := range columns {
		if c.regressor == nil {
			l.constant += unit * c.beta
			continue
		}
		factor := unit * c.beta / c.regressor.unit
		l.regressors, l.factors, l.constant = append(l.regressors, c.regressor), append(l.factors, factor), l.constant-factor*c.regressor.mean
	}
	return l
}

// scores are weighted sums of the inputs that speak for each class. They serve where
// many inputs each say a little, which a few rules on single inputs cannot gather.
// Of two classes only the second has one.
type scores struct {
	sums      []linear
	low, high float64 // of all of them
}

// rules is how many it takes to read the scores.
func (sc *scores) rules() int { return max(2, len(sc.sums)) }

// fitLinear is a ridge regression on all regressors, without its faint coefficients.
// It gives a sum for each head, or for the second of two, with short numbers.
func fitLinear(t *table, weights []float64) (f *fit, sums []linear) {
	const ridge, telling, faint, digits = 1, 2, 0.2, 3
	f = newFit(t, weights, ridge)
	summed := f.heads
	if len(summed) == 2 {
		summed, f.ridge = summed[1:], f.ridge/2
	}
	always := t.newRule(nil, 0)
	for _, h := range summed {
		h.columns = []column{always.column(nil)}
		for _, r := range t.regressors {
			h.columns = append(h.columns, column{rule: always, regressor: r, values: r.values})
		}
	}
	f.refit()
	for _, h := range summed {
		worth, kept := f.worth(h), h.columns[:1:1]
		for i, c := range h.columns {
			if i > 0 && (worth(i) > telling || math.Abs(c.beta) > faint) {
				kept = append(kept, c)
			}
		}
		h.columns = kept
	}
	f.refit()
	unit := cmp.Or(t.unit, 1)
	for _, h := range summed {
		sum := linear{constant: t.mean + unit*h.columns[0].beta}
		for i, c := range h.columns[1:] {
			factor := unit * c.beta / c.regressor.unit
			factor = tune.Round(factor, math.Abs(factor)+1e-300, digits)
			sum.regressors, sum.factors = append(sum.regressors, c.regressor), append(sum.factors, factor)
			h.columns[i+1].beta, sum.constant = factor*c.regressor.unit/unit, sum.constant-factor*c.regressor.mean
		}
		sum.constant = tune.Round(sum.constant, unit, digits+1)
		sums = append(sums, sum)
		f.add(h)
	}
	return f, sums
}

// addTrend offers a number's straight-line estimate as a feature, for rules to bend.
func (t *table) addTrend(target string) bool {
	const rowsPerRegressor, leastRegressors, mostRegressors = 20, 3, 200
	if n := len(t.regressors); n < leastRegressors || n > mostRegressors || t.rows < rowsPerRegressor*n {
		return false
	}
	f, sums := fitLinear(t, t.weights)
	trend := &feature{
		Variable: &plan.Variable{Name: t.freeName("trend", target), Given: math.MaxInt32}, sum: &sums[0],
		values: f.heads[0].sum, filler: math.NaN(), bins: make([]uint8, t.rows),
	}
	floats.Scale(t.unit, trend.values)
	floats.AddConst(t.mean, trend.values)
	if len(sums[0].factors) < leastRegressors {
		return false
	}
	sorted := slices.Sorted(slices.Values(trend.values))
	trend.low, trend.high = sorted[0], sorted[len(sorted)-1]
	t.addNumber(trend, sorted)
	return true
}

// fitScores returns them with what each head's sum then starts from.
func fitScores(t *table, weights []float64) (sc *scores, offsets [][]float64) {
	f, sums := fitLinear(t, weights)
	sc = &scores{sums: sums}
	for _, h := range f.heads {
		sc.low, sc.high, offsets = min(sc.low, floats.Min(h.sum)), max(sc.high, floats.Max(h.sum)), append(offsets, h.sum)
	}
	if sc.low, sc.high = math.Floor(sc.low-1), math.Ceil(sc.high+1); len(sums) == 1 {
		sc.high = max(sc.high, -sc.low)
		sc.low = -sc.high
	}
	return sc, offsets
}
