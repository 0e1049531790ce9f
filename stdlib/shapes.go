package stdlib

import (
	"errors"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// Set is a fuzzy set on the numbers, with what the compiler must know to
// integrate it.
type Set struct {
	Shape     fuzzy.Shape
	Corners   []float64 // where it turns or is not smooth
	Probes    []float64 // near which it may turn elsewhere; nil if it cannot
	Straight  bool      // between corners
	Rough     bool      // it may have corners that are not listed
	Saturates bool      // its top may be flat to the last digit, with no listed corner where that starts
	Low, High float64   // it is 0 outside these
}

// Shape makes a Set of its parameters.
type Shape struct {
	Builtin
	open bool // parameters may be infinite
	make func(p []float64) (Set, error)
}

// New checks the parameters, whose count the shape Takes, and builds the set.
func (s *Shape) New(params []float64) (Set, error) {
	for _, p := range params {
		if math.IsNaN(p) || math.Abs(p) > 1e150 && (!s.open || !math.IsInf(p, 0)) {
			return Set{}, errors.New("its parameters must be finite, and below 1e150")
		}
	}
	return s.make(params)
}

// Between makes an interval type-2 term of two shapes, or an interval of two numbers.
var Between = builtin("between(lower, upper)", "an interval of degrees between a lower and an upper shape, or an interval between two numbers")

var inf = math.Inf(1)

// Shapes are the forms that a term on a range can take.
var Shapes = Table[Shape]{
	{builtin("triangle(left, peak, right)", "rises to the peak, then falls"), true,
		func(p []float64) (Set, error) { return trapezoid(p[0], p[1], p[1], p[2]) }},
	{builtin("trapezoid(left, top_left, top_right, right)", "rises, stays at 1, then falls; with `-inf` or `inf` it stays at 1 on that side"), true,
		func(p []float64) (Set, error) { return trapezoid(p[0], p[1], p[2], p[3]) }},
	{builtin("rectangle(left, right)", "1 from left to right, ends included; `rectangle(5, inf)` is a step"), true,
		func(p []float64) (Set, error) { return trapezoid(p[0], p[0], p[1], p[1]) }},
	{builtin("singleton(at)", "1 at one number; as a conclusion it is that number"), false,
		func(p []float64) (Set, error) { return trapezoid(p[0], p[0], p[0], p[0]) }},
	{builtin("ramp(start, end)", "goes from 0 at start to 1 at end, and stays at 1 beyond; it falls if end is less than start"), false, ramp},
	{builtin("points(x, degree, …)", "interpolates linearly between points, and is flat beyond the first and last"), false, points},
	{builtin("gauss(centre, width)", "exp(−(x − centre)² / (2 width²))"), false,
		func(p []float64) (Set, error) { return smooth(gauss(p), p[0]), positive(p[1]) }},
	{builtin("gauss2(left, left_width, right, right_width)", "a two-sided gauss: the product of one that rises up to left and one that falls from right"), false, twoSidedGauss},
	{builtin("bell(centre, width, slope)", "1 / (1 + abs((x − centre) / width)^(2 slope))"), false, bell},
	{builtin("sigmoid(centre, slope)", "1 / (1 + exp(−slope (x − centre))); it falls if the slope is negative"), false,
		func(p []float64) (Set, error) {
			set := smooth(sigmoid(p), p[0])
			set.Saturates = true
			return set, nil
		}},
	{builtin("sigmoid_difference(centre1, slope1, centre2, slope2)", "the absolute difference between two sigmoids"), false, sigmoidDifference},
	{builtin("sigmoid_product(centre1, slope1, centre2, slope2)", "the product of two sigmoids"), false,
		func(p []float64) (Set, error) {
			return twoSigmoids(fuzzy.SigmoidProduct{A: sigmoid(p), B: sigmoid(p[2:])}, p), nil
		}},
	{builtin("s_shape(start, end)", "rises along two parabolas"), false,
		func(p []float64) (Set, error) { return splines(fuzzy.Spline(rise(p[0], p[1])), p[0], inf, p) }},
	{builtin("z_shape(start, end)", "falls along two parabolas"), false,
		func(p []float64) (Set, error) { return splines(fuzzy.Spline(fall(p[0], p[1])), -inf, p[1], p) }},
	{builtin("pi_shape(left, top_left, top_right, right)", "an s_shape times a z_shape"), false,
		func(p []float64) (Set, error) {
			set, err := splines(fuzzy.Pi{S: fuzzy.Spline(rise(p[0], p[1])), Z: fuzzy.Spline(fall(p[2], p[3]))}, p[0], p[3], p)
			if p[1] > p[2] {
				set.Probes = p
			}
			return set, err
		}},
	{builtin("concave(half, end)", "a hyperbola that is 0.5 at half, and 1 from end on"), false,
		func(p []float64) (Set, error) {
			return smooth(fuzzy.Concave{End: p[1], Reach: p[1] - p[0]}, p[1]), differ(p[0], p[1])
		}},
	{builtin("cosine(centre, width)", "one raised period of a cosine, and 0 beyond"), false,
		func(p []float64) (Set, error) {
			low, high := p[0]-p[1]/2, p[0]+p[1]/2
			return Set{Shape: fuzzy.Cosine{Left: low, Right: high}, Corners: []float64{low, p[0], high}, Low: low, High: high}, positive(p[1])
		}},
	{builtin("spike(centre, width)", "exp(−10 abs(x − centre) / width)"), false,
		func(p []float64) (Set, error) {
			return smooth(fuzzy.Spike{Centre: p[0], Scale: 10 / p[1]}, p[0]), positive(p[1])
		}},
}

var errOrder = errors.New("its corners must be in rising order")

func positive(params ...float64) error {
	if slices.Min(params) < 1e-150 {
		return errors.New("its widths and slopes must be above 0")
	}
	return nil
}

func differ(a, b float64) error {
	if a == b {
		return errors.New("its two parameters must differ")
	}
	return nil
}

func smooth(shape fuzzy.Shape, corners ...float64) Set {
	return Set{Shape: shape, Corners: corners, Low: -inf, High: inf}
}

// rise is the ramp that is exactly 0 at foot and exactly 1 at top. An upright
// edge leans out by the least that numbers allow.
func rise(foot, top float64) fuzzy.Ramp {
	foot = min(foot, math.Nextafter(top, -inf), top-1e-300)
	slope := 1 / (top - foot)
	for (top-foot)*slope < 1 {
		slope = math.Nextafter(slope, inf)
	}
	return fuzzy.Ramp{Foot: foot, Slope: slope}
}

func fall(top, foot float64) fuzzy.Ramp {
	mirrored := rise(-foot, -top)
	return fuzzy.Ramp{Foot: 0 - mirrored.Foot, Slope: -mirrored.Slope}
}

func trapezoid(a, b, c, d float64) (Set, error) {
	set := Set{Corners: []float64{a, b, c, d}, Straight: true, Low: a, High: d}
	switch {
	case !slices.IsSorted(set.Corners) || b == inf || c == -inf:
		return set, errOrder
	case a == -inf && d == inf:
		set.Shape = fuzzy.Polyline{X: []float64{0}, Y: []float64{1}}
	case a == -inf:
		set.Shape = fall(c, d)
	case d == inf:
		set.Shape = rise(a, b)
	default:
		left, right := rise(a, b), fall(c, d)
		set.Shape = fuzzy.Trapezoid{Left: left.Foot, Rise: left.Slope, Right: right.Foot, Fall: -right.Slope}
	}
	return set, nil
}

func ramp(p []float64) (Set, error) {
	if err := differ(p[0], p[1]); err != nil {
		return Set{}, err
	}
	if p[0] < p[1] {
		return trapezoid(p[0], p[1], inf, inf)
	}
	return trapezoid(-inf, -inf, p[1], p[0])
}

func points(p []float64) (Set, error) {
	if len(p)%2 == 1 {
		return Set{}, errors.New("it needs a degree for each x")
	}
	var line fuzzy.Polyline
	for pair := range slices.Chunk(p, 2) {
		line.X, line.Y = append(line.X, pair[0]), append(line.Y, pair[1])
	}
	set := Set{Shape: line, Corners: line.X, Straight: true, Low: -inf, High: inf}
	if !slices.IsSorted(line.X) {
		return set, errOrder
	}
	if slices.Min(line.Y) < 0 || slices.Max(line.Y) > 1 {
		return set, errors.New("its degrees must lie in 0..1")
	}
	for i := 0; i < len(line.Y) && line.Y[i] == 0; i++ {
		set.Low = line.X[i]
	}
	for i := len(line.Y) - 1; i >= 0 && line.Y[i] == 0; i-- {
		set.High = line.X[i]
	}
	return set, nil
}

func gauss(p []float64) fuzzy.Gauss { return fuzzy.Gauss{Centre: p[0], Scale: 1 / (math.Sqrt2 * p[1])} }

func twoSidedGauss(p []float64) (Set, error) {
	set := smooth(fuzzy.TwoSidedGauss{Left: gauss(p), Right: gauss(p[2:])}, p[0], p[2])
	if left, right := p[1]*p[1], p[3]*p[3]; p[0] > p[2] {
		set.Corners = append(set.Corners, (p[0]*right+p[2]*left)/(left+right))
	}
	return set, positive(p[1], p[3])
}

func sigmoid(p []float64) fuzzy.Sigmoid { return fuzzy.Sigmoid{Centre: p[0], Slope: p[1]} }

func sigmoidDifference(p []float64) (Set, error) {
	set := twoSigmoids(fuzzy.SigmoidDifference{A: sigmoid(p), B: sigmoid(p[2:])}, p)
	if p[1] != p[3] { // where they cross
		set.Corners = append(set.Corners, (p[1]*p[0]-p[3]*p[2])/(p[1]-p[3]))
	}
	return set, nil
}

func twoSigmoids(shape fuzzy.Shape, p []float64) Set {
	set := smooth(shape)
	set.Probes, set.Saturates = []float64{p[0], p[2], (p[0] + p[2]) / 2}, true
	for pair := range slices.Chunk(p, 2) {
		for step := -40.0; step <= 40; step++ {
			set.Probes = append(set.Probes, pair[0]+step/pair[1])
		}
	}
	return set
}

// splines describes a shape made of parabolas between pairs of corners.
func splines(shape fuzzy.Shape, low, high float64, p []float64) (Set, error) {
	set := Set{Shape: shape, Low: low, High: high}
	for pair := range slices.Chunk(p, 2) {
		if pair[0] > pair[1] {
			return set, errOrder
		}
		set.Corners = append(set.Corners, pair[0], (pair[0]+pair[1])/2, pair[1])
	}
	return set, nil
}
