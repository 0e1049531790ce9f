package fpnn

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fzr-lang/fzr/internal/kernel/process"
)

// A crossRidge is a ridge on few samples, which can tell what it would answer for each
// had it learned from the others alone.
type crossRidge struct {
	*ridge
	columns *mat.Dense // the design, in the primal form only
	// Each sample's targets minus their mean, and last a 1, since leaving it out moves the mean.
	wanted *mat.Dense
}

func newCrossRidge(ctx context.Context, rules []process.Rule, mean []float64, features, targets [][]float64) (*crossRidge, error) {
	n := len(features)
	r := &crossRidge{ridge: newRidge(rules, mean, n*3/5), wanted: new(mat.Dense)} // there the forms cost alike
	r.wanted.Augment(r.take(features, targets), mat.NewVecDense(n, slices.Repeat([]float64{1}, n)))
	if r.primal {
		r.columns = r.design()
	}
	r.terms, r.mixes = nil, nil
	return r, r.add(ctx, features, targets, 1)
}

// leaveOneOut returns each sample's answer from all the others, or nil.
func (r *crossRidge) leaveOneOut(penalty float64) *mat.Dense {
	factors := r.factorise(penalty)
	if factors == nil {
		return nil
	}
	residuals := r.dualResiduals
	if r.primal {
		residuals = r.primalResiduals
	}
	misses, freedoms := residuals(factors)
	if misses == nil {
		return nil
	}
	n, outputs := len(freedoms), len(r.offset)
	answers := mat.NewDense(n, outputs, nil)
	for i, freedom := range freedoms {
		answer, miss := answers.RawRowView(i), misses.RawRowView(i)
		floats.AddScaledTo(answer, r.offset, -1/freedom, miss[:outputs])
		floats.AddScaled(answer, 1-miss[outputs]/freedom/float64(max(1, n-1)), r.wanted.RawRowView(i)[:outputs])
	}
	return answers
}

// primalResiduals returns what the fit misses of each sample, and 1 minus its leverage.
// Their quotient is what a fit without that sample would miss.
func (r *crossRidge) primalResiduals(factors *mat.Cholesky) (misses *mat.Dense, freedoms []float64) {
	whitened := mat.DenseCopyOf(r.columns)
	blas64.Trsm(blas.Left, blas.Trans, 1, factors.RawU().(*mat.TriDense).RawTriangular(), whitened.RawMatrix())
	weights, samples := whitened.Dims()
	freedoms = slices.Repeat([]float64{1}, samples)
	for l := range weights {
		for i, x := range whitened.RawRowView(l) {
			freedoms[i] -= x * x
		}
	}
	if floats.Min(freedoms) <= 0 {
		return nil, nil
	}
	var projected mat.Dense
	projected.Mul(whitened, r.wanted)
	misses = new(mat.Dense)
	misses.Mul(whitened.T(), &projected)
	misses.Sub(r.wanted, misses)
	return misses, freedoms
}

// dualResiduals returns the same, both divided by the penalty.
func (r *crossRidge) dualResiduals(factors *mat.Cholesky) (misses *mat.Dense, freedoms []float64) {
	var inverse mat.TriDense
	if misses = new(mat.Dense); factors.SolveTo(misses, r.wanted) != nil || inverse.InverseTri(factors.RawU()) != nil {
		return nil, nil
	}
	raw := inverse.RawTriangular()
	for i := range raw.N {
		row := raw.Data[i*raw.Stride:][i:raw.N]
		freedoms = append(freedoms, floats.Dot(row, row))
	}
	return misses, freedoms
}
