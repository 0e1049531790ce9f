package prove

import (
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan/interval"
)

// A curve is a function of one number, with its bounds and slope on an interval of numbers.
type curve struct {
	at      func(x float64) float64
	over    func(x span) span
	rate    func(x, y span) span // y is the bound
	corners []mark
}

func (c *curve) bound(e *evaluator, args []Node) bounded {
	x := &e.values[args[0]]
	switch {
	case x.NaN: // the plan reads no such result
		return bounded{span: interval.Unit.OrNaN(true), dims: x.dims}
	case x.Lo == x.Hi:
		return bounded{span: interval.Point(c.at(x.Lo))}
	}
	return bounded{span: c.over(x.span), dims: x.dims}
}

func (c *curve) slope(e *evaluator, n Node, args []Node) span {
	y := e.values[n].span
	return e.erring(e.d(args[0]).Times(c.rate(e.values[args[0]].span, y)), allErrors, interval.Rough*y.Size())
}

// An inverse is a curve from degrees to numbers.
type inverse struct{ shape fuzzy.Monotone }

func (v inverse) bound(e *evaluator, args []Node) bounded {
	x := &e.values[args[0]]
	if !x.In(interval.Unit) {
		return bounded{span: interval.Anything, dims: x.dims}
	}
	y := x.Map(v.shape.Inverse)
	if s, ok := v.shape.(fuzzy.Sigmoid); ok && y.IsFinite() { // the logarithm's error is about its centre
		y = y.Pad(interval.Rough * (y.Size() + math.Abs(s.Centre)))
	}
	return bounded{span: y, dims: x.dims}
}

func (v inverse) slope(e *evaluator, n Node, args []Node) span {
	x, y := e.values[args[0]].span, e.values[n].span
	c := curveOf(v.shape)
	if c == nil || !y.IsFinite() {
		return interval.Whole
	}
	rate := c.rate(y, x)
	switch {
	case rate.Hi > 0:
		rate = interval.One.Over(rate)
	case rate.Lo < 0:
		rate = interval.One.Neg().Over(rate.Neg())
	default:
		rate = interval.Whole
	}
	return e.erring(e.d(args[0]).Times(rate), allErrors, interval.Rough*y.Size())
}

// member returns the node of a degree in a built-in shape, and false for any other.
func (g *Graph) member(shape fuzzy.Shape, x Node) (Node, bool) {
	key := shapeKey(shape)
	c, known := g.curves[key]
	if !known {
		c = curveOf(shape)
		g.curves[key] = c
	}
	if c == nil {
		return 0, false
	}
	g.mark(x, c.corners...)
	return g.add(c, x), true
}

// shapeKey is equal only for shapes that are.
func shapeKey(shape fuzzy.Shape) string { return fmt.Sprintf("%#v", shape) }

func curveOf(shape fuzzy.Shape) *curve {
	one := interval.One
	switch s := shape.(type) {
	case fuzzy.Ramp:
		return ramp(s)
	case fuzzy.Trapezoid:
		return trapezoid(s)
	case fuzzy.Polyline:
		return polyline(s)
	case fuzzy.Scaled:
		return product(s, polyline(fuzzy.Polyline{X: []float64{0}, Y: []float64{s.Height}}), curveOf(s.Shape))
	case fuzzy.Gauss:
		return hump(s, s.Centre, func(x, y span) span {
			return x.Sub(interval.Point(s.Centre)).Scale(-2 * s.Scale).Scale(s.Scale).Times(y)
		})
	case fuzzy.TwoSidedGauss:
		c := product(s, half(s.Left, interval.Of(math.Inf(-1), s.Left.Centre)), half(s.Right, interval.Of(s.Right.Centre, math.Inf(1))))
		halves := c.over
		c.over = func(x span) span { // one exponential of a sum differs a little from the product of two
			y := halves(x)
			return interval.Of(y.Lo*(1-1e-11)-1e-307, y.Hi*(1+1e-11)+1e-307*math.Ceil(y.Hi)).Meet(interval.Unit)
		}
		return c
	case fuzzy.Bell:
		return hump(s, s.Centre, func(x, y span) span {
			z := x.Sub(interval.Point(s.Centre)).Scale(s.Scale)
			steepness := z.Abs().Map(func(z float64) float64 { return math.Pow(z, 2*s.Slope-1) })
			return steepness.Times(y.Square()).Times(signOf(z)).Scale(-2 * s.Slope * s.Scale)
		})
	case fuzzy.Sigmoid:
		c := hump(s, math.NaN(), func(_, y span) span { return y.Times(one.Sub(y)).Meet(interval.Of(0, 0.25)).Scale(s.Slope) })
		c.corners = []mark{{at: s.Centre}}
		return c
	case fuzzy.SigmoidProduct:
		return product(s, curveOf(s.A), curveOf(s.B))
	case fuzzy.SigmoidDifference:
		return sigmoidDifference(s)
	case fuzzy.Spline:
		r := ramp(fuzzy.Ramp(s))
		return &curve{at: s.At, corners: r.corners, over: func(x span) span { return x.Map(s.At) }, rate: func(x, _ span) span {
			t := r.over(x)
			return r.rate(x, t).Times(interval.Of(4*min(t.Lo, 1-t.Hi), 4*min(t.Hi, 1-t.Lo)))
		}}
	case fuzzy.Pi:
		return product(s, curveOf(s.S), curveOf(s.Z))
	case fuzzy.Concave:
		return hump(s, s.End, func(x, y span) span {
			rate := y.Square().Scale(1 / s.Reach)
			if (s.End-x.Lo)/s.Reach < 0 || (s.End-x.Hi)/s.Reach < 0 {
				return rate.Hull(interval.Zero)
			}
			return rate
		})
	case fuzzy.Cosine:
		middle := s.Left/2 + s.Right/2
		c := hump(s, middle, func(x, y span) span {
			return y.Times(one.Sub(y)).Map(math.Sqrt).Times(signOf(x.Sub(interval.Point(middle)))).Scale(-2 * math.Pi / (s.Right - s.Left))
		})
		c.corners = append(c.corners, mark{at: s.Left}, mark{at: before(s.Right)})
		return c
	case fuzzy.Spike:
		return hump(s, s.Centre, func(x, y span) span { return y.Times(signOf(x.Sub(interval.Point(s.Centre)))).Scale(-s.Scale) })
	}
	return nil
}

// isConvex reports a shape that never rises after it has fallen.
func isConvex(shape fuzzy.Shape) bool {
	switch s := shape.(type) {
	case fuzzy.Scaled:
		return isConvex(s.Shape)
	case fuzzy.Ramp, fuzzy.Trapezoid, fuzzy.Gauss, fuzzy.Bell, fuzzy.Sigmoid, fuzzy.Spline, fuzzy.Cosine, fuzzy.Spike:
		return true
	}
	return false
}

func signOf(x span) span {
	switch {
	case x.Lo >= 0:
		return interval.One
	case x.Hi <= 0:
		return interval.One.Neg()
	}
	return interval.Of(-1, 1)
}

// hump is a shape that rises to 1 at a peak, and is monotone on either side.
func hump(s fuzzy.Shape, peak float64, rate func(x, y span) span) *curve {
	return &curve{at: s.At, rate: rate, corners: []mark{{at: peak}}, over: func(x span) span {
		y := x.Map(s.At)
		if x.Has(peak) {
			y.Hi = 1
		}
		return y.Outward().Meet(interval.Unit.OrNaN(true))
	}}
}

// half is a gauss on one side, and 1 on the other.
func half(s fuzzy.Gauss, side span) *curve {
	whole := curveOf(s)
	cut := func(x span) span { return x.Map(func(x float64) float64 { return min(max(x, side.Lo), side.Hi) }) }
	return &curve{
		corners: whole.corners,
		over:    func(x span) span { return whole.over(cut(x)) },
		rate:    func(x, y span) span { return whole.rate(cut(x), y) },
	}
}

func product(s fuzzy.Shape, a, b *curve) *curve {
	if a == nil || b == nil {
		return nil
	}
	return &curve{at: s.At, corners: slices.Concat(a.corners, b.corners),
		over: func(x span) span { return a.over(x).Mul(b.over(x)) },
		rate: func(x, _ span) span {
			p, q := a.over(x), b.over(x)
			return a.rate(x, p).Times(q).Add(b.rate(x, q).Times(p))
		},
	}
}

func sigmoidDifference(s fuzzy.SigmoidDifference) *curve {
	a, b := curveOf(s.A), curveOf(s.B)
	mirrorA, mirrorB := curveOf(fuzzy.Sigmoid{Centre: s.A.Centre, Slope: -s.A.Slope}), curveOf(fuzzy.Sigmoid{Centre: s.B.Centre, Slope: -s.B.Slope})
	return &curve{at: s.At, corners: slices.Concat(a.corners, b.corners),
		over: func(x span) span {
			y, z := interval.Empty, x.Sub(interval.Point(s.A.Centre)).Scale(s.A.Slope)
			if z.Lo <= 0 {
				y = a.over(x).Sub(b.over(x)).Abs()
			}
			if z.Hi > 0 {
				y = y.Hull(mirrorA.over(x).Sub(mirrorB.over(x)).Abs())
			}
			return y
		},
		rate: func(x, _ span) span {
			p, q := a.over(x), b.over(x)
			return a.rate(x, p).Sub(b.rate(x, q)).Times(signOf(p.Sub(q)))
		},
	}
}

// ramp takes an edge that is only a few floats wide for a jump.
func ramp(s fuzzy.Ramp) *curve {
	top := s.Foot + 1/s.Slope
	upright := math.Abs(top-s.Foot) <= max(1e-14*math.Abs(s.Foot), 1e-290)
	steep, corners := interval.Point(s.Slope), []mark{{s.Foot, upright}, {top, upright}}
	if s.Slope < 0 {
		corners[0].at = before(s.Foot)
	} else if upright {
		corners = corners[:1]
	}
	if upright {
		steep = interval.Up.Scale(s.Slope)
	}
	return &curve{at: s.At, corners: corners, over: func(x span) span { return x.Map(s.At) }, rate: func(x, _ span) span {
		switch t := x.Map(func(x float64) float64 { return (x - s.Foot) * s.Slope }); {
		case t.Hi <= 0 || t.Lo >= 1:
			return interval.Zero
		case t.Lo >= 0 && t.Hi <= 1:
			return steep
		}
		return steep.Hull(interval.Zero)
	}}
}

func trapezoid(s fuzzy.Trapezoid) *curve {
	up, down := fuzzy.Ramp{Foot: s.Left, Slope: s.Rise}, fuzzy.Ramp{Foot: s.Right, Slope: -s.Fall}
	left, right := ramp(up), ramp(down)
	return &curve{at: s.At, corners: slices.Concat(left.corners, right.corners),
		over: func(x span) span {
			return interval.Of(min(up.At(x.Lo), down.At(x.Hi)), min(up.At(x.Hi), down.At(x.Lo)))
		},
		rate: func(x, y span) span {
			switch {
			case up.At(x.Hi) <= down.At(x.Hi):
				return left.rate(x, y)
			case down.At(x.Lo) <= up.At(x.Lo):
				return right.rate(x, y)
			}
			return left.rate(x, y).Hull(right.rate(x, y))
		},
	}
}

func polyline(s fuzzy.Polyline) *curve {
	c := &curve{at: s.At}
	for i, x := range s.X {
		if c.corners = append(c.corners, mark{at: x}); i > 0 && x == s.X[i-1] {
			c.corners = append(c.corners, mark{before(x), true}, mark{x, true})
		} else if s.Y[i] == 0 {
			c.corners = append(c.corners, mark{at: before(x)})
		}
	}
	c.over = func(x span) span {
		y := x.Map(s.At)
		first, _ := slices.BinarySearch(s.X, x.Lo)
		for i := first; i < len(s.X) && s.X[i] <= x.Hi; i++ { // a line ends within rounding of its corner
			if x.Lo < s.X[i] {
				y = y.Hull(interval.Point(s.At(before(s.X[i]))))
			}
			if s.X[i] < x.Hi {
				y = y.Hull(interval.Point(s.At(after(s.X[i]))))
			}
			y = y.Hull(interval.Point(s.At(s.X[i])))
		}
		return y
	}
	c.rate = func(x, _ span) span {
		rate := interval.Empty
		if x.Lo < s.X[0] || x.Hi > s.X[len(s.X)-1] {
			rate = interval.Zero
		}
		first, _ := slices.BinarySearch(s.X, x.Lo)
		for i := max(first, 1); i < len(s.X) && s.X[i-1] <= x.Hi; i++ {
			if rise := s.Y[i] - s.Y[i-1]; s.X[i] == s.X[i-1] {
				rate = rate.Hull(interval.Up.Scale(rise))
			} else if x.Lo < s.X[i] && s.X[i-1] < x.Hi {
				rate = rate.Hull(interval.Point(rise / (s.X[i] - s.X[i-1])))
			}
		}
		return rate
	}
	return c
}
