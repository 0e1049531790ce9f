package induce

import (
	"math"
	"sort"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/stdlib"
)

// A form is a kind of condition.
type form uint8

const (
	falling form = iota
	peaked
	rising
	element
	otherElement
	missing
	forms
)

// A condition is one thing that a rule may ask of a feature.
type condition struct {
	feature  *feature
	form     form
	term     string    // its name
	kind     string    // of shape
	args     []float64 // of that shape, or an element's index
	shape    fuzzy.Shape
	lopsided float64          // how far a shape is from parting the values in halves, across their middle
	firstBin int              // where it is first above 0
	byBin    []float64        // its degree in the middle of each from there, up to the last above 0
	degrees  func() []float64 // by row; computed once, when first needed
}

func (c *condition) at(x float64) float64 {
	switch {
	case math.IsNaN(x) != (c.form == missing):
		return 0
	case c.shape != nil:
		return c.shape.At(x)
	case c.form == missing || (x == c.args[0]) == (c.form == element):
		return 1
	}
	return 0
}

// termName says where a term lies among the data. The rank is the share of the values
// below its peak, or below the middle of its flank.
func termName(f form, rank float64) string {
	band := func(edges ...float64) int { return sort.SearchFloat64s(edges, rank) }
	switch f {
	case falling:
		return []string{"very_low", "low", "rather_low", "not_high", "not_very_high"}[band(0.12, 0.52, 0.68, 0.88)]
	case rising:
		return []string{"not_very_low", "not_low", "rather_high", "high", "very_high"}[band(0.12, 0.32, 0.48, 0.88)]
	default:
		return []string{"lower_medium", "medium", "upper_medium"}[band(0.35, 0.65)]
	}
}

// shapesOn lists the terms with corners at the knots. A number gets smooth ones.
func shapesOn(knots []float64, smooth bool, rank func(float64) float64) (conditions []*condition) {
	add := func(form form, kind string, args ...float64) {
		quantile := rank((args[0] + args[1]) / 2)
		if form == peaked {
			quantile = rank(args[1])
		}
		if len(knots) == 2 {
			quantile = 0.5
		}
		if set, err := stdlib.Shapes.Find(kind).New(args); err == nil && (form != peaked || math.Abs(quantile-0.5) < 0.33) {
			conditions = append(conditions, &condition{
				form: form, term: termName(form, quantile), kind: kind, args: args, shape: set.Shape,
				lopsided: math.Abs(rank(min(args[0], args[1]))-0.35) + math.Abs(rank(max(args[0], args[1]))-0.65),
			})
		}
	}
	for _, reach := range []int{1, 2, 3, 5, 8, 12} {
		for i := 0; i+reach < len(knots); i++ {
			a, b := knots[i], knots[i+reach]
			switch {
			case smooth:
				add(rising, "s_shape", a, b)
				add(falling, "z_shape", a, b)
			default:
				add(rising, "ramp", a, b)
				add(falling, "ramp", b, a)
			}
			switch {
			case reach == 1 || i < reach:
			case smooth:
				add(peaked, "pi_shape", knots[i-reach], a, a, b)
			default:
				add(peaked, "triangle", knots[i-reach], a, b)
			}
		}
	}
	return conditions
}
