package fpnn

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fzr-lang/fzr/internal/kernel/process"
)

// A ridge is the regression for the conclusions of rules whose premises are fixed.
//
// Each rule concludes a part that all share plus a part of its own, and both are
// penalised, so a rule with few samples falls back on the others. With a = (1,
// features) and the firings ψ, that is the kernel (a·a′)(1 + ψ·ψ′), whose own
// features are a ⊗ (ψ + shared).
type ridge struct {
	rules  []process.Rule
	offset []float64 // taken off the targets
	shared float64
	primal bool // it has an unknown for each weight, and not for each sample

	gram  *mat.SymDense
	right *mat.Dense
	terms [][]float64 // each sample's a and ψ + shared, in the dual form only
	mixes [][]float64
}

func newRidge(rules []process.Rule, offset []float64, samples int) *ridge {
	m := float64(len(rules))
	r := &ridge{rules: rules, offset: offset, shared: (math.Sqrt(1+m) - 1) / m}
	if weights := len(rules) * (1 + len(rules[0].Centre)); weights < samples {
		r.primal, r.gram, r.right = true, mat.NewSymDense(weights, nil), mat.NewDense(weights, len(offset), nil)
	}
	return r
}

// add takes samples. The primal form keeps nothing of them but sums.
func (r *ridge) add(ctx context.Context, features, targets [][]float64, jobs int) error {
	right := r.take(features, targets)
	if r.primal {
		design := r.design()
		r.terms, r.mixes = nil, nil
		var more mat.Dense
		more.Mul(design, right)
		r.right.Add(r.right, &more)
		return r.addProducts(ctx, 0, jobs, func(i, j int) float64 { return floats.Dot(design.RawRowView(i), design.RawRowView(j)) })
	}
	before := len(r.terms) - len(features)
	if before == 0 {
		r.gram, r.right = mat.NewSymDense(len(features), nil), right
	} else {
		stacked := new(mat.Dense)
		stacked.Stack(r.right, right)
		r.gram, r.right = r.gram.GrowSym(len(features)).(*mat.SymDense), stacked
	}
	return r.addProducts(ctx, before, jobs, func(i, j int) float64 {
		return floats.Dot(r.terms[i], r.terms[j]) * floats.Dot(r.mixes[i], r.mixes[j])
	})
}

// take appends the terms and mixes of samples, and returns their targets minus the offset.
func (r *ridge) take(features, targets [][]float64) *mat.Dense {
	right := mat.NewDense(len(targets), len(r.offset), nil)
	for i, row := range features {
		mix, _ := fire(r.rules, row)
		floats.AddConst(r.shared, mix)
		r.terms, r.mixes = append(r.terms, slices.Concat([]float64{1}, row)), append(r.mixes, mix)
		floats.SubTo(right.RawRowView(i), targets[i], r.offset)
	}
	return right
}

// addProducts adds to the Gram matrix's columns from the first on.
func (r *ridge) addProducts(ctx context.Context, first, jobs int, product func(i, j int) float64) error {
	const band = 16 // rows that stay in the cache together
	gram := r.gram.RawSymmetric()
	return each(ctx, (gram.N+band-1)/band, jobs, func(b int) error {
		for j := max(b*band, first); j < gram.N; j++ {
			for i := b * band; i < min((b+1)*band, j+1); i++ {
				gram.Data[i*gram.Stride+j] += product(i, j)
			}
		}
		return nil
	})
}

// design has a row for each weight and a column for each sample.
func (r *ridge) design() *mat.Dense {
	width := len(r.terms[0])
	design := mat.NewDense(len(r.rules)*width, len(r.terms), nil)
	for j := range r.rules {
		for l := range width {
			row := design.RawRowView(j*width + l)
			for i := range row {
				row[i] = r.mixes[i][j] * r.terms[i][l]
			}
		}
	}
	return design
}

// factorise returns nil if a penalty is too small to tell the unknowns apart.
func (r *ridge) factorise(penalty float64) *mat.Cholesky {
	penalised := mat.NewSymDense(r.gram.SymmetricDim(), nil)
	penalised.CopySym(r.gram)
	for i := range penalised.SymmetricDim() {
		penalised.SetSym(i, i, penalised.At(i, i)+penalty)
	}
	var factors mat.Cholesky
	if !factors.Factorize(penalised) || factors.Cond() > mat.ConditionTolerance {
		return nil
	}
	return &factors
}

// conclude returns the rules with their conclusions, or nil.
func (r *ridge) conclude(penalty float64) []process.Rule {
	factors, weights := r.factorise(penalty), new(mat.Dense)
	if factors == nil || factors.SolveTo(weights, r.right) != nil {
		return nil
	}
	if !r.primal {
		unknowns := weights
		weights = new(mat.Dense)
		weights.Mul(r.design(), unknowns)
	}
	rules, width := slices.Clone(r.rules), 1+len(r.rules[0].Centre)
	for k, offset := range r.offset {
		own, common := mat.Col(nil, k, weights), make([]float64, width)
		for part := range slices.Chunk(own, width) {
			floats.AddScaled(common, r.shared, part)
		}
		common[0] += offset
		for j := range rules {
			rules[j].Then = append(rules[j].Then, floats.AddTo(make([]float64, width), common, own[j*width:][:width]))
		}
	}
	return rules
}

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
