package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// A style is a family of random models.
type style struct {
	name                                  string
	shapes                                []string
	implication, aggregation, defuzzifier string
}

var (
	straight = []string{"Triangle", "Trapezoid"}
	mixed    = []string{"Triangle", "Trapezoid", "Gaussian", "Bell"}
	styles   = []style{
		{"straight", straight, "Minimum", "Maximum", "Centroid"},
		{"straight", straight, "Minimum", "Maximum", "Centroid"},
		{"straight", straight, "Minimum", "Maximum", "Centroid"},
		{"gauss", []string{"Gaussian"}, "Minimum", "Maximum", "Centroid"},
		{"mixed", mixed, "Minimum", "Maximum", "Centroid"},
		{"product", straight, "AlgebraicProduct", "Maximum", "Centroid"},
		{"product_mixed", mixed, "AlgebraicProduct", "Maximum", "Centroid"},
		{"sum", mixed, "Minimum", "UnboundedSum", "Centroid"},
		{"bisector", straight, "Minimum", "Maximum", "Bisector"},
		{"sugeno", mixed, "none", "none", "WeightedAverage"},
	}
)

// randomModels are models whose terms are uneven and overlap freely, by name.
func randomModels() map[string]string {
	random, models := rand.New(rand.NewPCG(*seed, 1)), map[string]string{}
	for i := range 2 * len(styles) {
		models[fmt.Sprintf("random%02d_%s", i+1, styles[i/2].name)] = styles[i/2].model(random)
	}
	return models
}

// gridOfInputs starts a model, and returns a condition for each combination of its inputs' terms.
func gridOfInputs(text *strings.Builder, inputs int, writeTerms func(input int) (count int)) []string {
	text.WriteString("Engine: random\n")
	conditions := []string{""}
	for i := range inputs {
		fmt.Fprintf(text, "InputVariable: in%d\n  range: 0 10\n", i)
		count := writeTerms(i)
		var longer []string
		for _, condition := range conditions {
			for term := range count {
				longer = append(longer, strings.TrimPrefix(fmt.Sprintf("%s and in%d is t%d", condition, i, term), " and "))
			}
		}
		conditions = longer
	}
	return conditions
}

func writeTerm(text *strings.Builder, i int, shape string, params []float64) {
	fmt.Fprintf(text, "  term: t%d %s %s\n", i, shape, strings.Trim(fmt.Sprintf("%.3f", params), "[]"))
}

func linearTerms(text *strings.Builder, random *rand.Rand, count, inputs int) {
	for term := range count {
		factors := make([]float64, inputs+1)
		for i := range factors {
			factors[i] = random.NormFloat64()
		}
		writeTerm(text, term, "Linear", factors)
	}
}

func (s style) model(random *rand.Rand) string {
	var text strings.Builder
	inputs := 1 + random.IntN(3)
	conditions := gridOfInputs(&text, inputs, func(int) int {
		count := 3 + random.IntN(4)
		s.terms(&text, random, count)
		return count
	})
	fmt.Fprintf(&text, "OutputVariable: y\n  range: 0 10\n  aggregation: %s\n  defuzzifier: %s\n  default: nan\n", s.aggregation, s.defuzzifier)
	count := 3 + random.IntN(5)
	if s.implication != "none" {
		s.terms(&text, random, count)
	} else {
		linearTerms(&text, random, count, inputs)
	}
	fmt.Fprintf(&text, "RuleBlock: rules\n  conjunction: Minimum\n  disjunction: Maximum\n  implication: %s\n  activation: General\n", s.implication)
	for _, condition := range conditions {
		fmt.Fprintf(&text, "  rule: if %s then y is t%d\n", condition, random.IntN(count))
	}
	return text.String()
}

func (s style) terms(text *strings.Builder, random *rand.Rand, count int) {
	step := 10 / float64(count-1)
	reach := func() float64 { return step * (0.7 + 1.3*random.Float64()) }
	for i := range count {
		centre := math.Min(10, math.Max(0, step*(float64(i)+0.7*(random.Float64()-0.5))))
		shape := s.shapes[random.IntN(len(s.shapes))]
		params := map[string][]float64{
			"Triangle":  {centre - reach(), centre, centre + reach()},
			"Trapezoid": {centre - reach(), centre - reach()/5, centre + reach()/5, centre + reach()},
			"Gaussian":  {centre, reach() / 2.4},
			"Bell":      {centre, reach() / 2, float64(2 + random.IntN(3))},
		}[shape]
		writeTerm(text, i, shape, params)
	}
}
