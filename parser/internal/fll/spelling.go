// Package fll reads and writes the FuzzyLite Language.
package fll

import "github.com/fzr-lang/fzr/parser/internal/system"

var (
	tNorms = system.Spellings{
		{"Minimum", "min"}, {"AlgebraicProduct", "product"}, {"BoundedDifference", "bounded_difference"},
		{"DrasticProduct", "drastic_product"}, {"EinsteinProduct", "einstein_product"},
		{"HamacherProduct", "hamacher_product"}, {"NilpotentMinimum", "nilpotent_min"}, {"none", ""},
	}
	sNorms = system.Spellings{
		{"Maximum", "max"}, {"AlgebraicSum", "algebraic_sum"}, {"BoundedSum", "bounded_sum"},
		{"DrasticSum", "drastic_sum"}, {"EinsteinSum", "einstein_sum"}, {"HamacherSum", "hamacher_sum"},
		{"NilpotentMaximum", "nilpotent_max"}, {"NormalizedSum", "normalized_sum"}, {"UnboundedSum", "sum"}, {"none", ""},
	}
	defuzzifiers = system.Spellings{
		{"Centroid", system.Centroid}, {"Bisector", "bisector"}, {"MeanOfMaximum", "mean_of_max"},
		{"SmallestOfMaximum", "smallest_of_max"}, {"LargestOfMaximum", "largest_of_max"},
		{"WeightedAverage", system.WeightedAverage}, {"WeightedSum", system.WeightedSum}, {"none", ""},
	}
	activations = system.Spellings{
		{"General", ""}, {"none", ""}, {"First", "first"}, {"Last", "last"}, {"Highest", "highest"}, {"Lowest", "lowest"},
		{"Proportional", "proportional"}, {"Threshold", threshold},
	}
	// Of two comparisons that start alike, the longer is first.
	comparisons = system.Spellings{
		{">=", "at_least"}, {"<=", "at_most"}, {">", "above"}, {"<", "below"}, {"==", "equal_to"}, {"!=", "other_than"},
	}
	booleans = system.Spellings{{"true", "true"}, {"false", "false"}}
)

// threshold stands for the activation that its comparison names.
const threshold = "threshold"
