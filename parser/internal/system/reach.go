package system

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/lang"
)

// Reach is the stretch that a variable's terms cover, by jFuzzyLogic's measure.
// If they have no finite corner, it gives 0..1 and false.
func (v *Variable) Reach() (low, high float64, ok bool) {
	var ends []float64
	for _, term := range v.Terms {
		if number, ok := term.Value.(*lang.Number); ok {
			ends = append(ends, number.Value)
		}
		lang.Inspect(term.Value, func(e lang.Expr) bool {
			if shape, ok := ShapeOf(e); ok {
				ends = append(ends, reach(shape)...)
			}
			return true
		})
	}
	if ends = slices.DeleteFunc(ends, func(x float64) bool { return !(math.Abs(x) < 1e100) }); len(ends) == 0 {
		return 0, 1, false
	}
	if low, high = slices.Min(ends), slices.Max(ends); low == high {
		low, high = low-1, high+1
	}
	return low, high, true
}

// reach lists numbers that enclose all of a shape that matters.
func reach(shape Shape) (ends []float64) {
	p := shape.Params
	around := func(centre, distance float64) []float64 { return []float64{centre - distance, centre + distance} }
	switch shape.Name {
	case "points":
		for pair := range slices.Chunk(p, 2) {
			ends = append(ends, pair[0])
		}
		return ends
	case "gauss":
		return around(p[0], 4*p[1])
	case "gauss2":
		return []float64{p[0] - 4*p[1], p[2] + 4*p[3]}
	case "bell":
		return around(p[0], p[1]*math.Pow(999, 1/(2*p[2])))
	case "cosine", "spike":
		return around(p[0], p[1]/2)
	case "sigmoid", "sigmoid_difference", "sigmoid_product":
		for pair := range slices.Chunk(p, 2) {
			ends = append(ends, around(pair[0], 9/pair[1])...)
		}
		return ends
	}
	return p
}
