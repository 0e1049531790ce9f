package fis

import (
	"math"
	"slices"
	"strconv"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/system"
	"github.com/fzr-lang/fzr/stdlib"
)

// MATLAB stores a type-2 term as its upper shape, the height of the lower one, and
// a lag for each side: the upper shape's degree where the lower one leaves 0.

// A side is the places of its foot and top among a shape's parameters.
type side struct{ foot, top int }

// sides lists the shapes that reach 0, and so have a foot for a lag to move.
var sides = map[string][]side{
	"triangle": {{0, 1}, {2, 1}}, "trapezoid": {{0, 1}, {3, 2}}, "ramp": {{0, 1}},
	"pi_shape": {{0, 1}, {3, 2}}, "s_shape": {{0, 1}}, "z_shape": {{1, 0}},
}

// lagged is the lower shape, of height 1, that the lags make of the upper one.
func lagged(upper system.Shape, lags []float64) system.Shape {
	lower := upper
	lower.Params = slices.Clone(upper.Params)
	for i, side := range sides[upper.Name] {
		share := lags[min(i, len(lags)-1)] // of the way from foot to top
		if _, straight := upper.Corners(); !straight && share <= 0.5 {
			share = math.Sqrt(share / 2)
		} else if !straight {
			share = 1 - math.Sqrt((1-share)/2)
		}
		if foot, top := upper.Params[side.foot], upper.Params[side.top]; share > 0 && !math.IsInf(foot, 0) {
			lower.Params[side.foot] = min(max(rounded(foot+share*(top-foot)), min(foot, top)), max(foot, top))
		}
	}
	return lower
}

// rounded drops the last bits, in which arithmetic leaves its noise.
func rounded(x float64) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 15, 64), 64) // it parses what it prints
	return short
}

// readInterval reads the scale and lags that follow an upper shape.
func readInterval(value lang.Expr, in *system.Scanner) lang.Expr {
	start := in.Here()
	scale, _ := system.Values(vector(in))
	in.Expect(",")
	lags, _ := system.Values(vector(in))
	at := in.Since(start)
	upper, isShape := system.ShapeOf(value)
	isDegree := func(x float64) bool { return 0 <= x && x <= 1 }
	switch {
	case !isShape:
		panic(lang.Errorf(at, "term", "only a shape has a lower scale and lag"))
	case len(scale) != 1 || len(lags) < 1 || len(lags) > 2 || !isDegree(scale[0]) || !isDegree(lags[0]) || !isDegree(lags[len(lags)-1]):
		panic(lang.Errorf(at, "term", "a type-2 term has one lower scale, and one or two lags, all in 0..1"))
	case slices.Max(lags) == 0 && scale[0] == 1:
		return value
	case slices.Max(lags) > 0 && sides[upper.Name] == nil && upper.Name != "rectangle":
		panic(lang.Errorf(at, "unsupported", "MATLAB does not document how a lag narrows a %s, which never reaches 0", upper.Name).
			Hintf("set the lag to 0, convert the model to .fzr, and write the lower shape there"))
	}
	lower := lagged(upper, lags)
	if lower.Height = scale[0]; lower.Height == 0 {
		lower = system.Shape{Name: "points", Params: []float64{0, 0}, Height: 1}
	}
	return system.Call(value, stdlib.Between.Name, lower.Expr(value), value)
}

// lagsBetween finds the lags that make one shape of another, to within the rounding of
// a range of this width.
func lagsBetween(lower, upper system.Shape, width float64) (lags []float64, ok bool) {
	if lower.Name != upper.Name {
		return nil, false
	}
	for _, side := range sides[upper.Name] {
		lag := 0.0
		if foot := lower.Params[side.foot]; foot != upper.Params[side.foot] {
			lag = rounded(upper.Set().Shape.At(foot))
		}
		lags = append(lags, lag)
	}
	if lags == nil {
		lags = []float64{0}
	}
	return lags, slices.EqualFunc(lagged(upper, lags).Params, lower.Params, func(a, b float64) bool {
		return math.Abs(a-b) <= 1e-13*width
	})
}

// Octave takes no trapezoid with an upright edge or an open side. So an edge is
// written with the least slant that numbers allow, and an open side as one that
// ends far away, and both are read back as what they stand for.
const far = 1e100

func footBelow(top float64) float64 { return min(math.Nextafter(top, math.Inf(-1)), top-1e-300) }

func footAbove(top float64) float64 { return -footBelow(-top) }

// slanted moves corners apart. Where only the range matters, an edge at or beyond
// its end moves to plain numbers.
func slanted(c [4]float64, v *system.Variable) [4]float64 {
	withinRange, width := !v.IsInput() || v.Outside != system.Extend, v.High-v.Low
	switch {
	case c[0] < c[1]:
	case withinRange && c[1] <= v.Low:
		c[1] = min(v.Low, c[2])
		c[0] = c[1] - width
	case math.IsInf(c[1], -1):
		c[0], c[1] = -2*far, -far
	default:
		c[0] = footBelow(c[1])
	}
	switch {
	case c[2] < c[3]:
	case withinRange && c[2] >= v.High:
		c[2] = max(v.High, c[1])
		c[3] = c[2] + width
	case math.IsInf(c[2], 1):
		c[2], c[3] = far, 2*far
	default:
		c[3] = footAbove(c[2])
	}
	return c
}

// withoutSlant undoes the tricks of slanted.
func withoutSlant(shape system.Shape) system.Shape {
	written, ok := shape.Corners()
	if !ok || shape.Name != "triangle" && shape.Name != "trapezoid" {
		return shape
	}
	c, inf := written, math.Inf(1)
	if c[1] == -far {
		c[0], c[1] = -inf, -inf
	} else if c[0] == footBelow(c[1]) {
		c[0] = c[1]
	}
	if c[2] == far {
		c[2], c[3] = inf, inf
	} else if c[3] == footAbove(c[2]) {
		c[3] = c[2]
	}
	if c == written {
		return shape
	}
	return system.Trapezoid(c, shape.Height)
}
