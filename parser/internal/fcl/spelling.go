// Package fcl reads and writes the Fuzzy Control Language of IEC 61131-7, as the
// standard and jFuzzyLogic have it, and in fuzzylite's dialect.
package fcl

import "github.com/fzr-lang/fzr/parser/internal/system"

// singletons stands for COGS and COGF, whose meaning depends on the dialect.
const singletons = "singletons"

// A dialect is the words that one family of tools writes.
type dialect struct {
	tNorms, sNorms, accumulations, defuzzifiers system.Spellings
}

var standard = dialect{
	tNorms: system.Spellings{
		{"MIN", "min"}, {"PROD", "product"}, {"BDIF", "bounded_difference"},
		{"DMIN", "drastic_product"}, {"HAMACHER", "hamacher_product"}, {"NIPMIN", "nilpotent_min"},
	},
	sNorms: system.Spellings{
		{"MAX", "max"}, {"ASUM", "algebraic_sum"}, {"BSUM", "bounded_sum"},
		{"DMAX", "drastic_sum"}, {"EINSTEIN", "einstein_sum"}, {"NIPMAX", "nilpotent_max"},
	},
	accumulations: system.Spellings{
		{"MAX", "max"}, {"BSUM", "bounded_sum"}, {"NSUM", "normalized_sum"}, {"PROBOR", "algebraic_sum"}, {"SUM", "sum"},
	},
	defuzzifiers: system.Spellings{
		{"COG", system.Centroid}, {"COA", "bisector"}, {"MM", "mean_of_max"}, {"LM", "smallest_of_max"}, {"RM", "largest_of_max"},
		{"COGS", singletons}, {"COGF", singletons},
	},
}

var fuzzyliteSNorms = system.Spellings{
	{"MAX", "max"}, {"ASUM", "algebraic_sum"}, {"BSUM", "bounded_sum"}, {"NSUM", "normalized_sum"}, {"DSUM", "drastic_sum"},
	{"ESUM", "einstein_sum"}, {"HSUM", "hamacher_sum"}, {"NMAX", "nilpotent_max"}, {"UnboundedSum", "sum"}, {"NONE", ""},
}

var ofFuzzylite = dialect{
	tNorms: system.Spellings{
		{"MIN", "min"}, {"PROD", "product"}, {"BDIF", "bounded_difference"}, {"DPROD", "drastic_product"},
		{"EPROD", "einstein_product"}, {"HPROD", "hamacher_product"}, {"NMIN", "nilpotent_min"}, {"NONE", ""},
	},
	sNorms: fuzzyliteSNorms, accumulations: fuzzyliteSNorms,
	defuzzifiers: system.Spellings{
		{"COG", system.Centroid}, {"COA", "bisector"}, {"MM", "mean_of_max"}, {"LM", "smallest_of_max"}, {"RM", "largest_of_max"},
		{"COGS", system.WeightedAverage}, {"COGSS", system.WeightedSum}, {"NONE", ""},
	},
}

// duals pairs each t-norm with the s-norm that goes with it where a block names
// only one of them.
var duals = system.Spellings{
	{"min", "max"}, {"product", "algebraic_sum"}, {"bounded_difference", "bounded_sum"}, {"drastic_product", "drastic_sum"},
	{"nilpotent_min", "nilpotent_max"}, {"hamacher_product", "einstein_sum"}, // as jFuzzyLogic pairs them
}

// forms are jFuzzyLogic's shapes. Its COSINE takes half the width.
var forms = system.Forms{
	{Foreign: "TRIAN", Native: "triangle", Order: []int{0, 1, 2}},
	{Foreign: "TRAPE", Native: "trapezoid", Order: []int{0, 1, 2, 3}},
	{Foreign: "GAUSS", Native: "gauss", Order: []int{0, 1}},
	{Foreign: "GAUSS2", Native: "gauss2", Order: []int{0, 1, 2, 3}},
	{Foreign: "GBELL", Native: "bell", Order: []int{2, 0, 1}},
	{Foreign: "SIGM", Native: "sigmoid", Order: []int{1, 0}},
	{Foreign: "DSIGM", Native: "sigmoid_difference", Order: []int{1, 0, 3, 2}},
	{Foreign: "COSINE", Native: "cosine", Order: []int{1, 0}},
}

// functions are those that jFuzzyLogic calls otherwise than fzr.
var functions = system.Spellings{{"ln", "log"}, {"log", "log10"}}
