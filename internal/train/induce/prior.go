package induce

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A prior says which values of an effect are likely: it is the inverse of their
// covariance, for an effect whose standard deviation is about 1.
type prior struct {
	band
	logDeterminant, total float64
	margins               []prior // of a table: those of the effects on one axis alone that it allows
}

func newPrior(b band) prior { return prior{b, b.plus(0, b).factor().logDeterminant(), b.total(), nil} }

// priorsOf lists the kinds of effect that an axis may have, from smooth to rough.
func priorsOf(a *axis) (priors []prior) {
	start := func() band {
		b := newBand(a.size, 2)
		for level := range a.size {
			if level < len(a.knots) {
				b.addSquare(0.1/float64(len(a.knots)), level, 1)
			} else {
				b.addSquare(1, level, 1)
			}
		}
		return b
	}
	switch len(a.knots) {
	case 0, 1:
		return []prior{newPrior(start())}
	case 2:
		b := start()
		b.addSquare(max(varianceOf(a), 0.02), 0, -1, 1)
		return []prior{newPrior(b)}
	}
	for _, stiffness := range []float64{1.5, 0.4, 0.1, 0} { // the stretch of ranks over which a slope lasts
		b := start()
		for k := range len(a.knots) - 1 {
			step := a.ranks[k+1] - a.ranks[k]
			if b.addSquare(1/(8*step), k, -1, 1); k > 0 {
				before := a.ranks[k] - a.ranks[k-1]
				b.addSquare(stiffness*stiffness/(4*(before+step)), k-1, 1/before, -1/before-1/step, 1/step)
			}
		}
		priors = append(priors, newPrior(b))
	}
	if a.discrete { // the numbers may be mere codes
		b := newBand(a.size, 2)
		for level := range a.size {
			b.addSquare(1, level, 1)
		}
		priors = append(priors, newPrior(b))
	}
	return priors
}

// varianceOf is that of the rows' places between an axis's two knots.
func varianceOf(a *axis) float64 {
	var n, sum, squares float64
	for _, s := range a.spots {
		if x := float64(s.high); s.at == 0 {
			n, sum, squares = n+1, sum+x, squares+x*x
		}
	}
	return squares/n - sum*sum/(n*n)
}

// tablePrior makes cells alike that lie within a reach of ranks on both axes.
func tablePrior(s basis, reach float64) prior {
	along := func(a *axis) prior {
		b := newBand(a.size, 1)
		for level := range a.size {
			if level == 0 || level >= len(a.knots) {
				b.addSquare(1, level, 1)
			} else {
				alike := math.Exp((a.ranks[level-1] - a.ranks[level]) / reach)
				b.addSquare(1/(1-alike*alike), level-1, -alike, 1)
			}
		}
		return newPrior(b)
	}
	a, b := along(s.a), along(s.b)
	margin := func(p prior, factor float64) prior { return newPrior(newBand(p.size, 1).plus(factor, p.band)) }
	return prior{kronecker(a.band, b.band), float64(b.size)*a.logDeterminant + float64(a.size)*b.logDeterminant, a.total * b.total, []prior{margin(a, b.total), margin(b, a.total)}}
}

// A choice is a form for an effect, with the data's evidence for it.
type choice struct {
	basis
	prior    prior
	scale    int     // the standard deviation is 2^(scale/2)
	evidence float64 // the log of how much likelier the data are with such an effect than with none
	cost     float64 // what its freedom takes from twice that
	freedom  float64 // how many numbers it has fitted, in effect
}

func (c choice) precision() float64 { return math.Ldexp(1, -c.scale) }

// A summary is what the rows say of an effect, given all the others.
type summary struct {
	basis
	gram       band
	pull       []float64
	dispersion float64
	leastScale int
	margins    []summary // of a table
}

// withMargins adds what the rows say of each of a table's axes alone.
func (s summary) withMargins() summary {
	for _, a := range []*axis{s.a, s.b} {
		levelOf := func(cell int) int { return cell % s.b.size }
		if a == s.a {
			levelOf = func(cell int) int { return cell / s.b.size }
		}
		m := summary{basis{a: a}, newBand(a.size, 1), make([]float64, a.size), s.dispersion, s.leastScale, nil}
		for cell, pull := range s.pull {
			i := levelOf(cell)
			m.pull[i] += pull
			for d, x := range s.gram.row(cell) {
				if j := levelOf(cell - d); x != 0 {
					m.gram.row(max(i, j))[max(i-j, j-i)] += x * float64(1+count(d > 0 && i == j))
				}
			}
		}
		s.margins = append(s.margins, m)
	}
	return s
}

const mostScale = 14

// weigh finds the evidence by Laplace's approximation. What a constant would gain is the
// baseline's, and what a table's margins would is the curves'.
func (s summary) weigh(p prior, scale int) choice {
	c := choice{basis: s.basis, prior: p, scale: scale}
	ridge := s.dispersion * c.precision()
	factor := s.gram.plus(ridge, p.band).factor()
	x := factor.forward(s.pull)
	sum, mass := floats.Sum(s.pull), s.gram.total()
	gain := floats.Dot(x, x) - sum*sum/(mass+ridge*p.total)
	c.cost = factor.logDeterminant() - p.logDeterminant - float64(len(x))*math.Log(ridge) - math.Log1p(mass/(ridge*p.total))
	c.evidence = (gain/s.dispersion - c.cost) / 2
	for i, margin := range s.margins {
		alone := margin.weigh(p.margins[i], scale)
		c.evidence, c.cost = c.evidence-alone.evidence, c.cost-alone.cost
	}
	return c
}

// climb finds the best scale for a prior, from a guess.
func (s summary) climb(p prior, guess int) choice {
	best := s.weigh(p, max(guess, s.leastScale))
	for _, step := range []int{1, -1} {
		from := best.scale
		for scale := from + step; s.leastScale <= scale && scale <= mostScale; scale += step {
			next := s.weigh(p, scale)
			if next.evidence <= best.evidence {
				break
			}
			best = next
		}
		if best.scale != from {
			break
		}
	}
	return best
}

// freedom is how fast a choice's cost grows with the log of its variance.
func (s summary) freedom(c choice) float64 {
	return (s.weigh(c.prior, c.scale+1).cost - c.cost) / math.Ln2
}

// solve finds the likeliest values under a choice.
func (s summary) solve(c choice) []float64 {
	return s.gram.plus(s.dispersion*c.precision(), c.prior.band).factor().solve(s.pull)
}
