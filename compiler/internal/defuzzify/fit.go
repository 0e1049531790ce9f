package defuzzify

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// fitPair approximates two functions around a middle, by Chebyshev interpolation.
// The coefficients that it drops measure each one's error.
func fitPair(f func(x float64) (first, second float64), middle, half float64) (pair fuzzy.Pair, doubts [2]float64) {
	const samples = 12
	var series [2][samples]float64
	for i := range samples {
		x := math.Cos(math.Pi * (float64(i) + 0.5) / samples)
		first, second := f(middle + half*x)
		for k, t, before := 0, 1.0, x; k < samples; k, t, before = k+1, 2*x*t-before, t {
			series[0][k] += first * t * 2 / samples
			series[1][k] += second * t * 2 / samples
		}
	}
	for i := range pair {
		pair[i] = monomials(series[i][:], half)
		for _, dropped := range series[i][len(pair[i]):] {
			doubts[i] += math.Abs(dropped)
		}
	}
	return pair, doubts
}

// monomials rewrites a Chebyshev series in u/half as a polynomial in u.
func monomials(series []float64, half float64) (polynomial [8]float64) {
	before, current := [8]float64{1}, [8]float64{1: 1 / half}
	polynomial[0] = series[0] / 2
	for k := 1; k < len(polynomial); k++ {
		var next [8]float64
		for i := range polynomial {
			polynomial[i] += series[k] * current[i]
			if next[i] = -before[i]; i > 0 {
				next[i] += 2 / half * current[i-1]
			}
		}
		before, current = current, next
	}
	return polynomial
}

// A layering covers levels with polynomials in their depth.
type layering struct {
	at       func(level float64) (first, second float64)
	suffices func(doubts [2]float64, high float64) bool
	layers   []fuzzy.Layer
}

// cover fits each band between the levels, which are in rising order.
func (l *layering) cover(levels []float64) []fuzzy.Layer {
	for i := len(levels) - 1; i > 0; i-- {
		l.fit(max(levels[i-1], faintest), levels[i])
	}
	if len(l.layers) == 0 {
		l.layers = append(l.layers, fuzzy.Layer{})
	}
	l.layers[len(l.layers)-1].From = 0
	return l.layers
}

func (l *layering) fit(low, high float64) {
	const thinnest, mostLayers = 1e-6, 1000
	shallow, deep := math.Sqrt(max(0, -math.Log(high))), math.Sqrt(max(0, -math.Log(low)))
	middle, half := (shallow+deep)/2, max((deep-shallow)/2, 1e-15)
	pair, doubts := fitPair(func(depth float64) (float64, float64) { return l.at(math.Exp(-depth * depth)) }, middle, half)
	if half <= thinnest { // rounding could carry a depth far outside it
		clear(pair[0][2:])
		clear(pair[1][2:])
	} else if !l.suffices(doubts, high) && len(l.layers) < mostLayers {
		split := math.Sqrt((shallow+1)*(deep+1)) - 1
		l.fit(math.Exp(-split*split), high)
		l.fit(low, math.Exp(-split*split))
		return
	}
	l.layers = append(l.layers, fuzzy.Layer{From: low, Middle: middle, Pair: pair})
}
