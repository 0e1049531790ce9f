package fis

import (
	"math"

	"github.com/fzr-lang/fzr/parser/internal/system"
)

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
