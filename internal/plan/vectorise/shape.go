package vectorise

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/vector"
)

// Past this many points, finding a number's line is faster than trying them all.
const maxPoints = 8

// member follows a shape's At, operation by operation.
func (b *builder) member(shape fuzzy.Shape, x column) column {
	c := b.constant
	switch s := shape.(type) {
	case fuzzy.Trapezoid:
		op := &vector.Trapezoid{To: b.take(), X: x, Shape: s}
		b.emit(op, gainOfTrapezoid)
		return op.To
	case fuzzy.Gauss:
		op := &vector.Gauss{To: b.take(), X: x, Shape: s}
		b.emit(op, gainOfDecay)
		return op.To
	case fuzzy.Ramp: // both of whose sides are the same line
		return b.member(fuzzy.Trapezoid{Left: s.Foot, Rise: s.Slope, Right: s.Foot, Fall: -s.Slope}, x)
	case fuzzy.Scaled:
		return b.mul(c(s.Height), b.member(s.Shape, x))
	case fuzzy.Spline:
		return b.extremely(b.member(fuzzy.Ramp(s), x))
	case fuzzy.Pi:
		return b.mul(b.member(s.S, x), b.member(s.Z, x))
	case fuzzy.TwoSidedGauss:
		left := b.max(b.zero(), b.mul(b.sub(c(s.Left.Centre), x), c(s.Left.Scale)))
		right := b.max(b.zero(), b.standard(x, s.Right.Centre, s.Right.Scale))
		return b.decay(b.add(b.mul(left, left), b.mul(right, right)))
	case fuzzy.Spike:
		return b.decay(b.mul(b.abs(b.sub(x, c(s.Centre))), c(s.Scale)))
	case fuzzy.Sigmoid:
		return b.logistic(b.standard(x, s.Centre, s.Slope))
	case fuzzy.SigmoidProduct:
		return b.mul(b.member(s.A, x), b.member(s.B, x))
	case fuzzy.SigmoidDifference:
		first, second := b.standard(x, s.A.Centre, s.A.Slope), b.standard(x, s.B.Centre, s.B.Slope)
		sign := b.choose(b.less(b.zero(), first), c(-1), b.one())
		return b.abs(b.sub(b.logistic(b.mul(sign, first)), b.logistic(b.mul(sign, second))))
	case fuzzy.Concave:
		return b.div(b.one(), b.add(b.one(), b.max(b.zero(), b.div(b.sub(c(s.End), x), c(s.Reach)))))
	case fuzzy.Bell:
		if s.Slope == 1 || s.Slope == 2 || s.Slope == 3 || s.Slope == 4 {
			return b.bell(s, x)
		}
	case fuzzy.Polyline:
		if len(s.X) <= maxPoints {
			return b.polyline(s, x)
		}
	}
	op := &vector.Member{To: b.take(), X: x, Shape: shape}
	b.emit(op, -lossOfCall)
	return op.To
}

func (b *builder) standard(x column, centre, scale float64) column {
	return b.mul(b.sub(x, b.constant(centre)), b.constant(scale))
}

func (b *builder) logistic(z column) column {
	tail := b.decay(b.abs(z))
	return b.div(b.choose(b.less(z, b.zero()), tail, b.one()), b.add(b.one(), tail))
}

func (b *builder) bell(s fuzzy.Bell, x column) column {
	z := b.standard(x, s.Centre, s.Scale)
	square := b.mul(z, z)
	power := square
	if s.Slope > 1 {
		power = b.mul(square, square)
	}
	switch s.Slope {
	case 3:
		power = b.mul(square, power)
	case 4:
		power = b.mul(power, power)
	}
	return b.div(b.one(), b.add(b.one(), power))
}

// polyline lets each line, and then the point at its end, replace what lies to their left.
func (b *builder) polyline(s fuzzy.Polyline, x column) column {
	c, degree := b.constant, b.constant(s.Y[0])
	for i := 1; i < len(s.X); i++ {
		from, to, rise := s.X[i-1], s.X[i], s.Y[i]-s.Y[i-1]
		if rise == 0 {
			continue
		}
		if from == to {
			degree = b.choose(b.less(c(to), x), c(s.Y[i]), b.choose(b.equal(x, c(to)), c(s.At(to)), degree))
			continue
		}
		line := b.add(c(s.Y[i-1]), b.mul(c(rise), b.div(b.sub(x, c(from)), c(to-from))))
		degree = b.choose(b.atMost(c(to), x), c(s.Y[i]), b.choose(b.less(c(from), x), line, degree))
	}
	return degree
}

// inverse follows a shape's Inverse.
func (b *builder) inverse(shape fuzzy.Monotone, degree column) column {
	c := b.constant
	switch s := shape.(type) {
	case fuzzy.Ramp:
		return b.add(c(s.Foot), b.mul(degree, c(1/s.Slope)))
	case fuzzy.Spline:
		return b.inverse(fuzzy.Ramp(s), b.seldom(degree))
	case fuzzy.Concave:
		return b.sub(c(s.End), b.mul(c(s.Reach), b.sub(b.div(b.one(), degree), b.one())))
	}
	s := shape.(fuzzy.Sigmoid)
	return b.add(c(s.Centre), b.div(b.call1(math.Log, b.div(degree, b.not(degree))), c(s.Slope)))
}
