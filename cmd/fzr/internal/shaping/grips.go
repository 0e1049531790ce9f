package shaping

import "math"

// A grip ties one argument of a shape to a point of its curve.
type grip struct {
	arg    int
	degree float64
	place  func(args []float64) float64
	solve  func(args []float64, x float64) float64 // gives the argument that puts the point at x
}

// ordered are the shapes whose corners must rise.
var ordered = []string{"triangle", "trapezoid", "rectangle", "points", "s_shape", "z_shape", "pi_shape"}

// Widths and slopes come of a division, and are written to so many digits.
const derivedDigits = 4

var grips = map[string][]grip{
	"triangle":           {at(0, 0), at(1, 1), at(2, 0)},
	"trapezoid":          {at(0, 0), at(1, 1), at(2, 1), at(3, 0)},
	"rectangle":          {at(0, 1), at(1, 1)},
	"singleton":          {at(0, 1)},
	"ramp":               {at(0, 0), at(1, 1)},
	"gauss":              {width(1, -1, math.Exp(-0.5)), at(0, 1), width(1, 1, math.Exp(-0.5))},
	"gauss2":             {width(1, -1, math.Exp(-0.5)), at(0, 1), at(2, 1), width(3, 1, math.Exp(-0.5))},
	"bell":               {skirt(-1), width(1, -1, 0.5), at(0, 1), width(1, 1, 0.5), skirt(1)},
	"sigmoid":            {at(0, 0.5), slope(1, 2)},
	"sigmoid_difference": {at(0, 0.5), slope(1, 2), at(2, 0.5), slope(3, -2)},
	"sigmoid_product":    {at(0, 0.5), slope(1, 2), at(2, 0.5), slope(3, 2)},
	"s_shape":            {at(0, 0), at(1, 1)},
	"z_shape":            {at(0, 1), at(1, 0)},
	"pi_shape":           {at(0, 0), at(1, 1), at(2, 1), at(3, 0)},
	"concave":            {at(0, 0.5), at(1, 1)},
	"cosine":             {width(1, -0.5, 0), at(0, 1), width(1, 0.5, 0)},
	"spike":              {width(1, -0.1, math.Exp(-1)), at(0, 1), width(1, 0.1, math.Exp(-1))},
}

func gripsOf(shape string, args []float64) (list []grip) {
	if shape != "points" {
		return grips[shape]
	}
	for i := 0; i+1 < len(args); i += 2 {
		list = append(list, at(i, args[i+1]))
	}
	return list
}

// at holds an argument that is itself a place.
func at(arg int, degree float64) grip {
	return grip{arg, degree, func(p []float64) float64 { return p[arg] }, func(_ []float64, x float64) float64 { return tidy(x) }}
}

// width holds the point that lies so many widths from the centre, which is the argument before.
func width(arg int, times, degree float64) grip {
	return grip{arg, degree,
		func(p []float64) float64 { return p[arg-1] + times*p[arg] },
		func(p []float64, x float64) float64 { return toDigits((x-p[arg-1])/times, derivedDigits) }}
}

// slope holds a sigmoid near its top, where its exponent is some number.
func slope(arg int, exponent float64) grip {
	return grip{arg, 1 / (1 + math.Exp(-math.Abs(exponent))),
		func(p []float64) float64 { return p[arg-1] + exponent/p[arg] },
		func(p []float64, x float64) float64 { return toDigits(exponent/(x-p[arg-1]), derivedDigits) }}
}

// skirt holds a bell's slope, on one side, where its degree is a tenth.
func skirt(side float64) grip {
	return grip{2, 0.1,
		func(p []float64) float64 { return p[0] + side*p[1]*math.Pow(3, 1/p[2]) },
		func(p []float64, x float64) float64 {
			return toDigits(math.Log(3)/math.Log(max(side*(x-p[0])/p[1], 1.01)), derivedDigits)
		}}
}
