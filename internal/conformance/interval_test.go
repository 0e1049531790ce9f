package conformance_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fzr-lang/fzr/internal/conformance/gentest"
)

// An item is a number that counts with any weight between two bounds.
type item struct{ left, right, lower, upper float64 }

// reduceByTrial tries every switch point of items that are in order.
func reduceByTrial(items []item) float64 {
	least, most := math.Inf(1), math.Inf(-1)
	var left, right, leftWeight, rightWeight float64
	for _, it := range items {
		left, leftWeight = left+it.lower*it.left, leftWeight+it.lower
		right, rightWeight = right+it.lower*it.right, rightWeight+it.lower
	}
	for i, it := range items {
		if left, leftWeight = left+(it.upper-it.lower)*it.left, leftWeight+it.upper-it.lower; leftWeight > 0 {
			least = min(least, left/leftWeight)
		}
		it = items[len(items)-1-i]
		if right, rightWeight = right+(it.upper-it.lower)*it.right, rightWeight+it.upper-it.lower; rightWeight > 0 {
			most = max(most, right/rightWeight)
		}
	}
	return (least + most) / 2
}

type intervalTerm struct {
	source       string
	lower, upper curve
}

func intervalTerms(random *rand.Rand) (terms []intervalTerm) {
	for centre := 0.0; centre <= 10; centre += 5 {
		height, width := 0.5+random.Float64()/2, 6+random.Float64()
		shape, lower, upper := "triangle", []float64{centre - width + 2, centre, centre + width - 1}, []float64{centre - width, centre, centre + width}
		if random.IntN(2) == 0 {
			shape, lower, upper = "gauss", []float64{centre, width / 4}, []float64{centre, width / 3}
		}
		list := func(p []float64) string { return strings.ReplaceAll(strings.Trim(fmt.Sprint(p), "[]"), " ", ", ") }
		terms = append(terms, intervalTerm{
			fmt.Sprintf("between(%v * %s(%s), %[2]s(%[4]s))", height, shape, list(lower), list(upper)),
			func(x float64) float64 { return height * oracleShapes[shape](x, lower) },
			func(x float64) float64 { return oracleShapes[shape](x, upper) },
		})
	}
	return terms
}

const intervalModel = `
input x 0..10 { a = %s, b = %s, c = %s }
output shaped 0..10 { a = %s, b = %s, c = %s, aggregate: %s }
output numbered 0..10 { a = between(1, 2), b = 5, c = between(8 + x/10, 10) }
rules {
  then: %s
  if x is a then shaped is a and numbered is a
  if x is b and x is not very c then shaped is b and numbered is b with 0.8
  if not (x is a or x is b) then shaped is c and numbered is c
}`

func TestTypeReductionAgreesWithTrial(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 3))
	var cases []gentest.Case
	var wants [][][]float64
	for i := range 8 {
		in, out := intervalTerms(random), intervalTerms(random)
		then, aggregate := []string{"min", "product"}[i%2], []string{"max", "max", "sum", "algebraic_sum"}[i/2]
		c := gentest.Case{Model: compileSource(t, fmt.Sprint("interval", i), fmt.Sprintf(intervalModel,
			in[0].source, in[1].source, in[2].source, out[0].source, out[1].source, out[2].source, aggregate, then))}
		var want [][]float64
		for range 3 {
			x := 10 * random.Float64()
			rules := []item{
				{1, 2, in[0].lower(x), in[0].upper(x)},
				{5, 5, 0.8 * min(in[1].lower(x), 1-math.Pow(in[2].upper(x), 2)), 0.8 * min(in[1].upper(x), 1-math.Pow(in[2].lower(x), 2))},
				{8 + x/10, 10, 1 - max(in[0].upper(x), in[1].upper(x)), 1 - max(in[0].lower(x), in[1].lower(x))},
			}
			samples := make([]item, 20_000)
			for j := range samples {
				s := &samples[j]
				s.left = 10 * (float64(j) + 0.5) / float64(len(samples))
				s.right = s.left
				for k, rule := range rules {
					s.lower = oracleNorms[aggregate](s.lower, oracleNorms[then](rule.lower, out[k].lower(s.left)))
					s.upper = oracleNorms[aggregate](s.upper, oracleNorms[then](rule.upper, out[k].upper(s.left)))
				}
			}
			c.Records, want = append(c.Records, []float64{x}), append(want, []float64{reduceByTrial(samples), reduceByTrial(rules)})
		}
		cases, wants = append(cases, c), append(wants, want)
	}
	for i, results := range gentest.Both(t, cases) {
		for j, got := range results {
			assert.InDelta(t, wants[i][j][0], got.Cells[0], 1e-5, "model %d on %v", i, cases[i].Records[j])
			assert.InDelta(t, wants[i][j][1], got.Cells[1], 1e-12, "model %d on %v", i, cases[i].Records[j])
		}
	}
}
