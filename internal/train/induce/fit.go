package induce

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/tune"
)

// A rule is a conjunction, whose firing multiplies what it adds to one head.
type rule struct {
	conditions []*condition
	head       int
	firing     []float64
	rows       []int32 // where that is above 0
}

// A column is one coefficient of a rule: its constant, or its factor of a regressor.
type column struct {
	*rule
	regressor *regressor
	values    []float64
	beta      float64
}

func (r *rule) column(of *regressor) column {
	if of == nil {
		return column{rule: r, values: r.firing}
	}
	return column{rule: r, regressor: of, values: floats.MulTo(make([]float64, len(r.firing)), r.firing, of.values)}
}

// A head is the sum of the rules for the number, or for one class.
type head struct {
	columns   []column
	offset    []float64 // nil for 0
	sum, odds []float64 // by row; the odds are e to the sum

	// The loss near the present sum: minus its gradient, and its curvature.
	pull, curve []float64
	normal      blas64.Triangular // the Cholesky factor of the columns under that curvature; of size 0 without any
}

// A fit is a least-squares or a logistic regression on rules. Its loss is a negative
// log-likelihood either way, so that one price for a rule suits both. A row of weight 0
// is held out.
type fit struct {
	*table
	weights  []float64
	count    float64 // their sum
	ridge    float64
	variance float64 // of a number's residuals
	heads    []*head
	total    []float64 // of the odds, by row
	room     []float64 // scratch, by row
}

func newFit(t *table, weights []float64, ridge float64) *fit {
	f := &fit{table: t, weights: weights, count: floats.Sum(weights), ridge: ridge, variance: 1, total: t.byRow(), room: t.byRow()}
	for range t.heads {
		f.heads = append(f.heads, &head{sum: t.byRow(), odds: t.byRow(), pull: t.byRow(), curve: t.byRow()})
	}
	return f
}

func (f *fit) isNumber() bool { return len(f.heads) == 1 }

// refit finds the best coefficients by Newton steps, one head at a time, and returns the loss.
func (f *fit) refit() float64 {
	const mostSweeps, enough = 25, 0.02
	for _, h := range f.heads {
		f.add(h)
	}
	loss := f.loss()
	for range mostSweeps {
		before := loss
		for k := range f.heads {
			loss = f.step(k, loss)
		}
		if f.isNumber() || before-loss < enough+1e-4*loss {
			break
		}
	}
	for k := range f.heads {
		f.expand(k, !f.isNumber())
	}
	return loss
}

// add sums a head's columns.
func (f *fit) add(h *head) {
	const farthest = 200 // keeps the odds finite
	h.sum, f.room = f.room, h.sum
	clear(h.sum)
	copy(h.sum, h.offset)
	for _, c := range h.columns {
		floats.AddScaled(h.sum, c.beta, c.values)
	}
	if f.isNumber() {
		return
	}
	for row, before := range f.room {
		if h.sum[row] != before || h.odds[row] == 0 {
			h.odds[row] = math.Exp(min(max(h.sum[row], -farthest), farthest))
		}
	}
	clear(f.total)
	for _, other := range f.heads {
		floats.Add(f.total, other.odds)
	}
}

func (f *fit) loss() (loss float64) {
	const leastVariance = 1e-12
	penalty := 0.0
	for _, h := range f.heads {
		for _, c := range h.columns {
			penalty += f.ridge * c.beta * c.beta / 2
		}
	}
	if f.isNumber() {
		for row, y := range f.target {
			loss += f.weights[row] * (y - f.heads[0].sum[row]) * (y - f.heads[0].sum[row])
		}
		f.variance = loss/f.count + leastVariance
		return f.count/2*math.Log(f.variance) + penalty
	}
	for row, class := range f.target {
		if w := f.weights[row]; w > 0 {
			loss -= w * math.Log(f.heads[int(class)].odds[row]/f.total[row])
		}
	}
	return loss + penalty
}

// expand sets a head's pull and curve, and its normal matrix if that may have changed.
func (f *fit) expand(k int, factorise bool) {
	h := f.heads[k]
	for row, y := range f.target {
		w := f.weights[row]
		if f.isNumber() {
			h.pull[row], h.curve[row] = w*(y-h.sum[row]), w
			continue
		}
		p := h.odds[row] / f.total[row]
		if h.pull[row], h.curve[row] = -w*p, w*p*(1-p); int(y) == k {
			h.pull[row] += w
		}
	}
	if !factorise {
		return
	}
	n := len(h.columns)
	cells := slices.Grow(h.normal.Data[:0], n*n)[:n*n]
	for i, c := range h.columns {
		floats.MulTo(f.room, h.curve, c.values)
		for j, other := range h.columns[:i] {
			cells[j*n+i] = floats.Dot(f.room, other.values)
		}
		cells[i*n+i] = floats.Dot(f.room, c.values)*(1+1e-11) + f.stiffness()
	}
	h.normal = factorised(cells, n)
}

// factorised overwrites the upper half of a symmetric matrix with its Cholesky factor,
// which has size 0 if there is none. Unlike mat.Cholesky, it estimates no condition number.
func factorised(cells []float64, n int) blas64.Triangular {
	factor, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: n, Stride: max(1, n), Data: cells})
	if !ok {
		factor.N = 0
	}
	return factor
}

// divide solves for x in place, by a factor or its transpose. Without a factor x becomes 0.
func divide(x []float64, factor blas64.Triangular, how blas.Transpose) {
	if factor.N == 0 {
		clear(x)
		return
	}
	blas64.Trsv(how, factor, blas64.Vector{N: len(x), Data: x, Inc: 1})
}

// stiffness is the ridge on the scale of pull and curve, which for a number leave out its variance.
func (f *fit) stiffness() float64 { return f.ridge * f.variance }

func (h *head) solve(right []float64) []float64 {
	x := slices.Clone(right)
	divide(x, h.normal, blas.Trans)
	divide(x, h.normal, blas.NoTrans)
	return x
}

// step moves a head's coefficients, less far where the loss would rise.
func (f *fit) step(k int, loss float64) float64 {
	h := f.heads[k]
	if len(h.columns) == 0 {
		return loss
	}
	f.expand(k, true)
	gradient, before := make([]float64, len(h.columns)), make([]float64, len(h.columns))
	for i, c := range h.columns {
		gradient[i], before[i] = floats.Dot(h.pull, c.values)-f.stiffness()*c.beta, c.beta
	}
	move := h.solve(gradient)
	if !f.isNumber() && floats.Dot(move, gradient) < 1e-3 {
		return loss
	}
	after := loss
	for _, share := range []float64{1, 0.3, 0.1, 0.02, 0} {
		for i := range h.columns {
			h.columns[i].beta = before[i] + share*move[i]
		}
		f.add(h)
		if after = f.loss(); after < loss {
			break
		}
	}
	return after
}

// gain estimates how far one new column of a head would lower the loss, and then a
// second with it. It overwrites curved.
func (f *fit) gain(h *head, curved []float64, columns ...[]float64) (gains []float64) {
	var first []float64
	var firstPull, firstRest, total float64
	for i, values := range columns {
		floats.MulTo(curved, h.curve, values)
		explained := make([]float64, len(h.columns))
		for j, other := range h.columns {
			explained[j] = floats.Dot(curved, other.values)
		}
		divide(explained, h.normal, blas.Trans)
		pull, rest := floats.Dot(h.pull, values), floats.Dot(curved, values)-floats.Dot(explained, explained)+f.stiffness()
		if i == 0 {
			first, firstPull, firstRest = explained, pull, rest
		} else {
			shared := floats.Dot(curved, columns[0]) - floats.Dot(first, explained)
			pull, rest = pull-shared*firstPull/firstRest, rest-shared*shared/firstRest
		}
		if firstRest > 0 && rest > 0 {
			total += pull * pull / rest / 2 / f.variance
		}
		gains = append(gains, total)
	}
	return gains
}

// worth returns a function that estimates how far the loss would rise without some of a head's columns,
// given in rising order.
func (f *fit) worth(h *head) func(indexes ...int) float64 {
	if h.normal.N == 0 || len(h.columns) == 0 {
		return func(...int) float64 { return 0 }
	}
	factor := h.normal
	factor.Data = slices.Clone(factor.Data)
	inverse, _ := lapack64.Potri(factor) // the ridge bounds it
	return func(indexes ...int) float64 {
		n := len(indexes)
		part, betas := make([]float64, n*n), make([]float64, n)
		for i, index := range indexes {
			betas[i] = h.columns[index].beta
			for j := i; j < n; j++ {
				part[i*n+j] = inverse.Data[index*inverse.Stride+indexes[j]]
			}
		}
		divide(betas, factorised(part, n), blas.Trans)
		return floats.Dot(betas, betas) / 2 / f.variance
	}
}

// heldOutLoss is the Brier score of classes, on the rows that the fit leaves out.
func (f *fit) heldOutLoss() (loss float64) {
	for row, class := range f.target {
		for k := 0; k < len(f.heads) && f.weights[row] == 0; k++ {
			miss := f.heads[k].odds[row] / f.total[row]
			if k == int(class) {
				miss--
			}
			loss += f.table.weights[row] * miss * miss
		}
	}
	return loss
}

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
