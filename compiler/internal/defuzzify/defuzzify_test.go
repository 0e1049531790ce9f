package defuzzify

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/stdlib"
)

// term is a shape on 0..10.
func term(t *testing.T, imply fuzzy.Norm, name string, params ...float64) Term {
	set, err := stdlib.Shapes.Find(name).New(params)
	require.NoError(t, err)
	set.Low, set.High = max(set.Low, 0), min(set.High, 10)
	return Term{Set: set, Imply: imply, Rules: 1}
}

// randomTerms lie in a row on 0..10, and the outer ones may reach beyond it.
func randomTerms(t *testing.T, random *rand.Rand, shapes []string, count int, imply fuzzy.Norm) (terms []Term, source string) {
	step := 10 / float64(count-1)
	reach := step * []float64{0.45, 1.5}[random.IntN(2)]
	about := func(x float64) float64 { return x * (0.9 + 0.2*random.Float64()) }
	for i := range count {
		c, name := step*(float64(i)+0.1*random.NormFloat64()), shapes[random.IntN(len(shapes))]
		flat := []float64{c - about(2*reach), c - about(reach/3), c + about(reach/3), c + about(2*reach)}
		params := map[string][]float64{
			"triangle": {flat[0], c, flat[3]}, "trapezoid": flat, "pi_shape": flat, "rectangle": {c - reach, c + reach},
			"points": {flat[0], 0, c - reach, 0.5, flat[1], 0.5, c, 0.75, flat[3], 0},
			"gauss":  {c, about(reach)}, "bell": {c, about(reach), about(3)}, "cosine": {c, about(4 * reach)},
			"sigmoid_product": {c - reach, about(12), c + reach, -about(12)},
		}[name]
		terms, source = append(terms, term(t, imply, name, params...)), source+fmt.Sprint(name, params)
	}
	return terms, source
}

// A bell's degrees tie with 1 for a long way, and a weaker term's corner lies within that. A sigmoid's
// top counts as a plateau from where it ties.
func TestTracedMaximaIgnoreCutsNearAFlatTop(t *testing.T) {
	t.Parallel()
	edge := 3 - math.Log(value.Tie)/8
	for _, imply := range []fuzzy.Norm{fuzzy.ByMin, fuzzy.ByProduct, fuzzy.ByEinsteinProduct, fuzzy.ByBoundedDifference, fuzzy.ByNilpotentMin} {
		for _, aggregate := range []fuzzy.Norm{fuzzy.ByMax, fuzzy.ByAlgebraicSum, fuzzy.ByEinsteinSum} {
			for reduce, ofSigmoid := range map[fuzzy.Reduction]float64{fuzzy.SmallestOfMax: edge, fuzzy.MeanOfMax: (edge + 10) / 2, fuzzy.LargestOfMax: 10} {
				check := func(top Term, want, tolerance float64) {
					tracks, axis := lay([]Term{top, term(t, imply, "triangle", 3.99, 4.02, 6)}, 0, 10)
					base := &fuzzy.RuleBase{Aggregate: aggregate, Graded: 2, Options: []fuzzy.Option{{Imply: imply}, {Imply: imply}}}
					work := &fuzzy.Work{Fired: []fuzzy.Firing{{Option: 0, Degree: 1}, {Option: 1, Degree: 0.6}}}
					got := profile(tracks, axis, aggregate, reduce).Defuzzify(base, []float64{1, 0.6}, work)
					assert.InDelta(t, want, got, tolerance, "%v of %T by %v and %v", reduce, top.Shape, imply, aggregate)
				}
				check(term(t, imply, "bell", 4, 2, 4), 4, 1e-9)
				check(term(t, imply, "sigmoid", 3, 8), ofSigmoid, 1e-4) // a degree near 1 has no more digits to place it by
			}
		}
	}
}

// Two lines that rise side by side both pass the weaker level.
func TestBisectorOfTermsThatRiseTogether(t *testing.T) {
	t.Parallel()
	terms := []Term{term(t, fuzzy.ByMin, "triangle", 0, 10, 10), term(t, fuzzy.ByMin, "triangle", 2, 10, 10)}
	table, _ := Plan(terms, 0, 10, fuzzy.ByMax, fuzzy.Bisector)
	// The areas are 0.8 up to 4, 0.48 on to 5.2, and 3.36 under the second term. Half of them lies 1.04 past 5.2.
	assert.InDelta(t, 2+math.Sqrt(3.2*3.2+16*1.04), table.(fuzzy.Leveller).Of([]float64{0.4, 1}), 1e-12)
}

// The sigmoids are exactly 1 in the middle of the pi shape's top, and fall below it before that ends.
func TestTermsThatTieOnlyInPlacesAreStackedByTheRest(t *testing.T) {
	t.Parallel()
	terms := []Term{term(t, fuzzy.ByMin, "sigmoid_product", -7, 13, 8.25, -12), term(t, fuzzy.ByMin, "pi_shape", -9, 2, 7.75, 20)}
	base := &fuzzy.RuleBase{Aggregate: fuzzy.ByMax, Graded: 2, Options: make([]fuzzy.Option, 2)}
	tracks, axis := lay(terms, 0, 10)
	for _, reduce := range []fuzzy.Reduction{fuzzy.Centroid, fuzzy.Bisector} {
		table, scratch := Plan(terms, 0, 10, fuzzy.ByMax, reduce)
		levels, work := append([]float64{1, 1}, make([]float64, scratch)...), &fuzzy.Work{}
		assert.InDelta(t, profile(tracks, axis, fuzzy.ByMax, reduce).Defuzzify(base, levels, work), table.Defuzzify(base, levels, work), 2e-6, "%T", table)
	}
}

// The levels tie, vanish, and meet the terms' peaks and shelves, as random records seldom make them do.
func TestTablesAgreeWithTheTracedOutline(t *testing.T) {
	t.Parallel()
	straight, smooth := []string{"triangle", "trapezoid", "rectangle", "points"}, []string{"gauss", "bell", "pi_shape", "cosine", "triangle", "sigmoid_product"}
	random, plans := rand.New(rand.NewPCG(1, 2)), map[string]bool{}
	reductions := []fuzzy.Reduction{fuzzy.Centroid, fuzzy.MeanOfMax, fuzzy.Centroid, fuzzy.SmallestOfMax, fuzzy.Bisector, fuzzy.LargestOfMax}
	for round := range 144 {
		shapes, tolerance, nearlyOne := straight, 1e-11, 0.999
		if round&1 == 1 {
			shapes, tolerance, nearlyOne = smooth, 2e-6, 1-1e-7
		}
		imply, reduce := fuzzy.Norm(round>>1&1), reductions[round>>2%len(reductions)]
		terms, source := randomTerms(t, random, shapes, 2+random.IntN(6), imply)
		table, scratch := Plan(terms, 0, 10, fuzzy.ByMax, reduce)
		tracks, axis := lay(terms, 0, 10)
		traced, work := profile(tracks, axis, fuzzy.ByMax, reduce), &fuzzy.Work{}
		base := &fuzzy.RuleBase{Aggregate: fuzzy.ByMax, Graded: int32(len(terms))}
		for range terms {
			base.Options = append(base.Options, fuzzy.Option{Imply: imply})
		}
		plans[fmt.Sprintf("%T", table)] = true
		if lines, ok := table.(*fuzzy.Lines); ok && lines.Steps != nil {
			plans["*fuzzy.Step"] = true
		}
		for range 30 {
			levels, scale := make([]float64, len(terms)+scratch), []float64{1, 1, 1, 1e-3, 1e-200}[random.IntN(5)]
			for i := range terms {
				levels[i] = scale * []float64{random.Float64(), random.Float64(), random.Float64(), 0, 0.5, 0.75, nearlyOne, 1}[random.IntN(8)]
			}
			want, got := traced.Defuzzify(base, levels, work), table.Defuzzify(base, levels, work)
			if !math.IsNaN(want) || !math.IsNaN(got) {
				assert.InDelta(t, want, got, tolerance, "%T, %v by %v of %s at %v", table, reduce, imply, source, levels[:len(terms)])
			}
		}
	}
	for _, plan := range []string{"Wedges", "Exposures", "Curves", "Summits", "Halves", "Step"} {
		assert.True(t, plans["*fuzzy."+plan], "no terms take the plan %s", plan)
	}
}
