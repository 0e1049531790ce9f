// Package fis reads and writes the .fis files of MATLAB, which Octave and
// fuzzylite share and extend.
package fis

import (
	"slices"

	"github.com/fzr-lang/fzr/parser/internal/fuzzylite"
	"github.com/fzr-lang/fzr/parser/internal/system"
)

var (
	tNorms = system.Spellings{
		{"min", "min"}, {"prod", "product"}, {"algebraic_product", "product"}, {"bounded_difference", "bounded_difference"},
		{"drastic_product", "drastic_product"}, {"einstein_product", "einstein_product"},
		{"hamacher_product", "hamacher_product"}, {"nilpotent_minimum", "nilpotent_min"}, {"", ""},
	}
	sNorms = system.Spellings{
		{"max", "max"}, {"probor", "algebraic_sum"}, {"algebraic_sum", "algebraic_sum"}, {"sum", "sum"},
		{"bounded_sum", "bounded_sum"}, {"drastic_sum", "drastic_sum"}, {"einstein_sum", "einstein_sum"},
		{"hamacher_sum", "hamacher_sum"}, {"bounded_sum", "normalized_sum"}, {"normalized_sum", "normalized_sum"},
		{"nilpotent_maximum", "nilpotent_max"}, {"", ""},
	}
	defuzzifiers = system.Spellings{
		{"centroid", system.Centroid}, {"bisector", "bisector"}, {"mom", "mean_of_max"}, {"som", "smallest_of_max"},
		{"lom", "largest_of_max"}, {"wtaver", system.WeightedAverage}, {"wtsum", system.WeightedSum}, {"", ""},
	}
	// These all find the same interval, by different routes.
	typeReductions = system.Spellings{{"karnikmendel", ""}, {"ekm", ""}, {"iasc", ""}, {"eiasc", ""}}
)

// sharedForms are the shapes that both MATLAB and Octave have.
var sharedForms = system.Forms{
	{Foreign: "trimf", Native: "triangle", Order: []int{0, 1, 2}},
	{Foreign: "trapmf", Native: "trapezoid", Order: []int{0, 1, 2, 3}},
	{Foreign: "gaussmf", Native: "gauss", Order: []int{1, 0}},
	{Foreign: "gauss2mf", Native: "gauss2", Order: []int{1, 0, 3, 2}},
	{Foreign: "gbellmf", Native: "bell", Order: []int{2, 0, 1}},
	{Foreign: "sigmf", Native: "sigmoid", Order: []int{1, 0}},
	{Foreign: "dsigmf", Native: "sigmoid_difference", Order: []int{1, 0, 3, 2}},
	{Foreign: "psigmf", Native: "sigmoid_product", Order: []int{1, 0, 3, 2}},
	{Foreign: "smf", Native: "s_shape", Order: []int{0, 1}},
	{Foreign: "zmf", Native: "z_shape", Order: []int{0, 1}},
	{Foreign: "pimf", Native: "pi_shape", Order: []int{0, 1, 2, 3}},
}

var forms = slices.Concat(sharedForms, system.Forms{
	{Foreign: "constant", Native: fuzzylite.Constant, Order: []int{0}},
	{Foreign: "linear", Native: fuzzylite.Linear},
	{Foreign: "linsmf", Native: "ramp", Order: []int{0, 1}},
	{Foreign: "linzmf", Native: "ramp", Order: []int{1, 0}},

	// Only fuzzylite has the rest.
	{Foreign: "rampmf", Native: "ramp", Order: []int{0, 1}},
	{Foreign: "rectmf", Native: "rectangle", Order: []int{0, 1}},
	{Foreign: "discretemf", Native: "points"},
	{Foreign: "concavemf", Native: "concave", Order: []int{0, 1}},
	{Foreign: "cosinemf", Native: "cosine", Order: []int{0, 1}},
	{Foreign: "spikemf", Native: "spike", Order: []int{0, 1}},
	{Foreign: "binarymf", Native: fuzzylite.Binary, Order: []int{0, 1}},
	{Foreign: "function", Native: fuzzylite.Function},
})
