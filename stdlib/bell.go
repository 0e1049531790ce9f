package stdlib

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

func bell(p []float64) (Set, error) {
	const steepest = 6 // past which the series of fuzzy.Powers is too short
	shape := fuzzy.Bell{Centre: p[0], Scale: 1 / p[1], Slope: p[2]}
	if shape.Slope <= steepest && !fuzzy.IsWholeSlope(shape.Slope) {
		shape.Powers = powers(2 * shape.Slope)
	}
	set := smooth(shape, p[0])
	set.Rough = p[2] != math.Floor(p[2])
	return set, positive(p[1], p[2])
}

func powers(exponent float64) *fuzzy.Powers {
	table := &fuzzy.Powers{}
	for i := range table.Octaves {
		table.Octaves[i] = math.Pow(math.Ldexp(1, fuzzy.LowestOctave+i), exponent)
	}
	for i := range table.Steps {
		table.Steps[i] = math.Pow(1+(float64(i)+0.5)/fuzzy.PowerSteps, exponent)
	}
	binomial := exponent
	for i := range table.Series {
		table.Series[i] = binomial
		binomial *= (exponent - float64(i+1)) / float64(i+2)
	}
	// Chebyshev's polynomial shares the seventh power among the lower ones, and leaves a 64th of the error.
	const h2 = 0.25 / (fuzzy.PowerSteps * fuzzy.PowerSteps)
	table.Series[4] += binomial * 7 / 4 * h2
	table.Series[2] -= binomial * 7 / 8 * h2 * h2
	table.Series[0] += binomial * 7 / 64 * h2 * h2 * h2
	return table
}
