package process

import (
	"math"
	"math/bits"
)

// Basis is a family of functions that are orthonormal on [0,1]. The first is 1.
type Basis uint8

// The bases.
const (
	Cosine Basis = iota
	Trigonometric
	Legendre
	Walsh
)

// Weights returns a row for each of the first functions: its integral over each of
// so many equal cells. Times a signal's samples, a row gives one coefficient.
func (b Basis) Weights(functions, samples int) [][]float64 {
	rows := make([][]float64, functions)
	for l := range rows {
		rows[l] = make([]float64, samples)
		before := b.antiderivative(l, 0)
		for s := range rows[l] {
			after := b.antiderivative(l, float64(s+1)/float64(samples))
			rows[l][s], before = after-before, after
		}
	}
	return rows
}

func (b Basis) antiderivative(l int, t float64) float64 {
	switch {
	case l == 0:
		return t
	case b == Cosine:
		return math.Sqrt2 / math.Pi * sinPi(float64(float64(l)*t)) / float64(l)
	case b == Trigonometric && l%2 == 1:
		return -math.Sqrt2 / math.Pi * cosPi(float64(float64(l+1)*t)) / float64(l+1)
	case b == Trigonometric:
		return Cosine.antiderivative(l, t)
	case b == Legendre:
		return legendreIntegral(l, float64(2*t)-1)
	}
	return walshIntegral(l, t)
}

func legendreIntegral(l int, x float64) float64 {
	below, at, above := 0.0, 1.0, x // the polynomials of degree k-1, k and k+1
	for k := 1; k <= l; k++ {
		below, at = at, above
		above = (float64(float64(2*k+1)*x*at) - float64(float64(k)*below)) / float64(k+1)
	}
	return (above - below) / (2 * math.Sqrt(float64(2*l+1)))
}

// walshIntegral integrates the row of a Hadamard matrix that changes sign l times.
// Its cells cancel in pairs, so only the pair that t lies in counts.
func walshIntegral(l int, t float64) float64 {
	order := bits.Len(uint(l))
	row := bits.Reverse(uint(l^l>>1)) >> (bits.UintSize - order)
	cells := float64(int(1) << order)
	at := float64(t * cells)
	area := (1 - math.Abs(math.Mod(at, 2)-1)) / cells
	if bits.OnesCount(row&(uint(at)&^1))%2 == 1 {
		return -area
	}
	return area
}

// Strokes returns a row for each of so many points: the values there of the first
// cosines. They are exactly orthonormal on those points, so a curve that is drawn
// from as many coefficients as it has points loses nothing.
func Strokes(functions, points int) [][]float64 {
	rows := make([][]float64, points)
	for s := range rows {
		rows[s] = make([]float64, functions)
		rows[s][0] = 1
		for l := 1; l < functions; l++ {
			rows[s][l] = math.Sqrt2 * cosPi(float64(l)*(float64(s)+0.5)/float64(points))
		}
	}
	return rows
}

// sineSeries holds the Taylor coefficients of sin(y)/y in y², highest first.
var sineSeries = func() (series [11]float64) {
	coefficient := 1.0
	for k := range series {
		series[len(series)-1-k] = coefficient
		coefficient /= -float64((2*k + 2) * (2*k + 3))
	}
	return series
}()

// sinPi is sin(πx). Unlike math.Sin, it rounds alike on every machine.
func sinPi(x float64) float64 {
	whole := math.Round(x)
	y, sum := math.Pi*(x-whole), 0.0
	for _, coefficient := range sineSeries {
		sum = float64(sum*y*y) + coefficient
	}
	if int64(whole)%2 != 0 {
		y = -y
	}
	return y * sum
}

func cosPi(x float64) float64 { return sinPi(0.5 - x) }
