package stdlib

import (
	"errors"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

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
	set.Probes = []float64{p[0], p[2], (p[0] + p[2]) / 2}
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
