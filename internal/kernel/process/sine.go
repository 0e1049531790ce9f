package process

import "math"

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
