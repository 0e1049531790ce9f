package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// anfisKinds are Sugeno models as ANFIS leaves them: a grid of rules, each with a linear conclusion of its own.
var anfisKinds = []struct {
	shape string
	terms []int // of each input
}{
	{"Bell", []int{2, 2}}, {"Bell", []int{5}}, {"Bell", []int{2, 2, 2}}, {"Bell", []int{3, 3}}, {"Bell", []int{4, 4}},
	{"Bell", []int{2, 2, 2, 2}}, {"Bell", []int{3, 3, 3}}, {"Bell", []int{2, 2, 2, 2, 2}}, {"Bell", []int{7, 7}},
	{"Gaussian", []int{2, 2}}, {"Gaussian", []int{3, 3}}, {"Gaussian", []int{7, 7}}, {"GaussianProduct", []int{3, 3}},
	{"SigmoidDifference", []int{3, 3}}, {"SigmoidProduct", []int{2, 2}}, {"PiShape", []int{3, 3}},
}

// A drawnKind is a Mamdani model as people draw them in an editor.
type drawnKind struct {
	style
	inputs  []string // the shapes of their terms
	outputs int
	width   float64 // of an output's terms, where 1 makes neighbours cross at a half
	beyond  float64 // how far the outer terms lie out of the range, as a part of it
}

var (
	splines    = []string{"PiShape"}
	bells      = []string{"Bell"}
	gaussians  = []string{"Gaussian"}
	curved     = []string{"Gaussian", "GaussianProduct", "Bell", "PiShape", "SigmoidDifference", "SigmoidProduct"}
	anyShape   = append([]string{"Triangle", "Trapezoid", "Triangle"}, curved...)
	drawnKinds = []drawnKind{
		{style{"splines", splines, "Minimum", "Maximum", "Centroid"}, splines, 1, 1, 0},
		{style{"splines_wide", splines, "Minimum", "Maximum", "Centroid"}, splines, 2, 1.8, 0},
		{style{"splines_in", straight, "Minimum", "Maximum", "Centroid"}, splines, 1, 1, 0},
		{style{"bells", bells, "Minimum", "Maximum", "Centroid"}, bells, 2, 1, 0},
		{style{"gauss_wide", gaussians, "Minimum", "Maximum", "Centroid"}, gaussians, 1, 2, 0.1},
		{style{"curved", curved, "Minimum", "Maximum", "Centroid"}, curved, 1, 1, 0},
		{style{"mixed", anyShape, "Minimum", "Maximum", "Centroid"}, anyShape, 3, 1.2, 0.1},
		{style{"straight_wide", straight, "Minimum", "Maximum", "Centroid"}, straight, 2, 2, 0.1},
		{style{"product", straight, "AlgebraicProduct", "Maximum", "Centroid"}, anyShape, 1, 1, 0},
		{style{"product_mixed", anyShape, "AlgebraicProduct", "Maximum", "Centroid"}, anyShape, 1, 1, 0},
		{style{"sum", anyShape, "Minimum", "UnboundedSum", "Centroid"}, anyShape, 1, 1, 0},
		{style{"product_sum", anyShape, "AlgebraicProduct", "UnboundedSum", "Centroid"}, anyShape, 1, 1, 0},
		{style{"probor", straight, "AlgebraicProduct", "AlgebraicSum", "Centroid"}, straight, 1, 1, 0},
		{style{"bisector", straight, "Minimum", "Maximum", "Bisector"}, straight, 1, 1, 0},
		{style{"bisector_mixed", anyShape, "Minimum", "Maximum", "Bisector"}, anyShape, 1, 1, 0},
		{style{"mom", straight, "Minimum", "Maximum", "MeanOfMaximum"}, straight, 1, 1, 0},
		{style{"mom_mixed", anyShape, "Minimum", "Maximum", "MeanOfMaximum"}, anyShape, 1, 1, 0},
		{style{"lom_gauss", gaussians, "Minimum", "Maximum", "LargestOfMaximum"}, gaussians, 1, 1, 0},
	}
)

// typicalModels are like those in people's .fis files, by name.
func typicalModels() map[string]string {
	random, models := rand.New(rand.NewPCG(*seed, 3)), map[string]string{}
	for i, kind := range anfisKinds {
		text, rules := anfisModel(random, kind.shape, kind.terms)
		models[fmt.Sprintf("anfis%02d_%s%d", i+1, strings.ToLower(kind.shape), rules)] = text
	}
	for i, kind := range drawnKinds {
		models[fmt.Sprintf("drawn%02d_%s", i+1, kind.name)] = kind.model(random)
	}
	return models
}

func anfisModel(random *rand.Rand, shape string, terms []int) (model string, rules int) {
	var text strings.Builder
	conditions := gridOfInputs(&text, len(terms), func(input int) int {
		spreadTerms(&text, random, []string{shape}, terms[input], 1, 0)
		return terms[input]
	})
	text.WriteString("OutputVariable: y\n  range: 0 10\n  defuzzifier: WeightedAverage\n  default: nan\n")
	linearTerms(&text, random, len(conditions), len(terms))
	text.WriteString("RuleBlock: rules\n  conjunction: AlgebraicProduct\n  activation: General\n")
	for i, condition := range conditions {
		fmt.Fprintf(&text, "  rule: if %s then y is t%d\n", condition, i)
	}
	return text.String(), len(conditions)
}

func (k drawnKind) model(random *rand.Rand) string {
	var text strings.Builder
	conditions := gridOfInputs(&text, 2+random.IntN(4)/3, func(int) int {
		count := 2 + random.IntN(3)
		spreadTerms(&text, random, k.inputs, count, 1, 0)
		return count
	})
	counts := make([]int, k.outputs)
	for i := range counts {
		fmt.Fprintf(&text, "OutputVariable: y%d\n  range: 0 10\n  aggregation: %s\n  defuzzifier: %s\n  default: nan\n", i, k.aggregation, k.defuzzifier)
		counts[i] = 3 + random.IntN(3)
		spreadTerms(&text, random, k.shapes, counts[i], k.width, k.beyond)
	}
	fmt.Fprintf(&text, "RuleBlock: rules\n  conjunction: Minimum\n  implication: %s\n  activation: General\n", k.implication)
	for _, condition := range conditions {
		var conclusions []string
		for i, count := range counts {
			conclusions = append(conclusions, fmt.Sprintf("y%d is t%d", i, random.IntN(count)))
		}
		fmt.Fprintf(&text, "  rule: if %s then %s\n", condition, strings.Join(conclusions, " and "))
	}
	return text.String()
}

// spreadTerms lays terms almost evenly on 0..10. A row of pi shapes starts with a Z and ends with an S.
func spreadTerms(text *strings.Builder, random *rand.Rand, shapes []string, count int, width, beyond float64) {
	step := 10 * (1 + 2*beyond) / float64(count-1)
	about := func(x float64) float64 { return x * (0.8 + 0.4*random.Float64()) }
	for i := range count {
		c, half := step*(float64(i)+0.2*(random.Float64()-0.5))-10*beyond, about(width*step/2)
		shape := shapes[random.IntN(len(shapes))]
		if shape == "PiShape" && i == 0 {
			shape = "ZShape"
		} else if shape == "PiShape" && i == count-1 {
			shape = "SShape"
		}
		sigma, flat := half/math.Sqrt(2*math.Ln2), []float64{c - about(1.7*half), c - about(0.3*half), c + about(0.3*half), c + about(1.7*half)}
		params := map[string][]float64{
			"Triangle":          {c - about(2*half), c, c + about(2*half)},
			"Trapezoid":         flat,
			"PiShape":           flat,
			"ZShape":            flat[2:],
			"SShape":            flat[:2],
			"Gaussian":          {c, sigma},
			"GaussianProduct":   {flat[1], about(0.7 * sigma), flat[2], about(0.7 * sigma)},
			"Bell":              {c, half, about(2.2)},
			"SigmoidDifference": {c - half, about(4 / half), about(4 / half), c + half},
			"SigmoidProduct":    {c - half, about(4 / half), -about(4 / half), c + half},
		}[shape]
		writeTerm(text, i, shape, params)
	}
}
