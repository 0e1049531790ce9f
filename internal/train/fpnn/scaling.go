package fpnn

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// A spread below these shares of a signal's own is taken for rounding, and is not
// magnified. Texture is in square roots.
const faintCoefficient, faintTexture = 1e-6, 1e-4

// The kinds of feature. Each kind as a whole weighs the same in a distance.
const (
	coefficients = iota
	extremes
	profiles
	plain
	kinds
)

// moments gathers a mean and a standard deviation in one pass.
type moments struct{ count, mean, squares float64 }

func (m *moments) add(x float64) {
	m.count++
	step := x - m.mean
	m.mean += step / m.count
	m.squares += step * (x - m.mean)
}

// spread is 0 for what varies only by rounding.
func (m *moments) spread() float64 {
	if spread := math.Sqrt(m.squares / m.count); !(spread <= 1e-13*math.Abs(m.mean)) {
		return spread
	}
	return 0
}

// signalSpreads is the standard deviation of each signal over some samples.
func (p *Problem) signalSpreads(rows []int) []float64 {
	spreads := make([]float64, len(p.Layout.Signals))
	for i := range spreads {
		var m moments
		for _, row := range rows {
			for _, x := range p.Samples[row].Signals[i] {
				if !math.IsNaN(x) {
					m.add(x)
				}
			}
		}
		spreads[i] = m.spread()
	}
	return spreads
}

// standardise sets a network's Mean and Scale so that the features' mean squared
// length is 1, and applies them. Coefficients keep their proportions within a
// signal, unless they are whitened.
func standardise(n *process.Network, features [][]float64, signalSpreads []float64, whiten bool) error {
	columns := make([]moments, n.Features())
	for _, row := range features {
		for i, x := range row {
			columns[i].add(x)
		}
	}
	spreads := make([]float64, len(columns))
	n.Mean, n.Scale = make([]float64, len(columns)), make([]float64, len(columns))
	for i := range columns {
		n.Mean[i], spreads[i] = columns[i].mean, columns[i].spread()
	}
	if !value.IsFinite(floats.Sum(spreads) + floats.Sum(signalSpreads)) {
		return errTooLarge
	}
	if largest := floats.Norm(n.Mean, math.Inf(1)); largest > 0 && largest < 1e-140 {
		return errors.New("the data holds only numbers too small to square; rescale them")
	}

	units, kindOf := unitsOf(&n.Layout, spreads, signalSpreads, whiten)
	var lengths [kinds]float64
	for i, unit := range units {
		if unit > 0 {
			lengths[kindOf[i]] += (spreads[i] / unit) * (spreads[i] / unit)
		}
	}
	weights := [kinds]float64{1, 1, 1, float64(n.Plain) / float64(n.Plain+len(n.Signals))}
	for kind, length := range lengths {
		if length < faintTexture*faintTexture {
			weights[kind] = 0
		}
	}
	for i, unit := range units {
		if kind := kindOf[i]; unit > 0 && weights[kind] > 0 {
			n.Scale[i] = math.Sqrt(weights[kind]/floats.Sum(weights[:])/lengths[kind]) / unit
		}
	}
	rescale(n, features)
	return nil
}

// unitsOf gives each feature its kind, and what it is measured in: 0 to ignore it.
func unitsOf(l *process.Layout, spreads, signalSpreads []float64, whiten bool) (units []float64, kindOf []int) {
	// share measures the next features in one unit.
	share := func(count, kind int, least float64) {
		unit := max(least, floats.Norm(spreads[len(units):][:count], 2)/math.Sqrt(float64(count)))
		if least == 0 && kind != plain { // the signal is constant
			unit = 0
		}
		for range count {
			units, kindOf = append(units, unit), append(kindOf, kind)
		}
	}
	for _, spread := range signalSpreads {
		for function := range l.Functions {
			// Signals are often centred beforehand, and then their mean is only rounding.
			if whiten && function > 0 {
				share(1, coefficients, faintCoefficient*spread)
			} else {
				share(1, coefficients, spread)
			}
		}
		for range l.Scales {
			least := faintTexture * math.Sqrt(spread)
			for range process.Extremes {
				share(1, extremes, least)
			}
			share(l.Parts, profiles, least)
			share(l.Parts, profiles, least)
		}
	}
	for range l.Plain {
		share(1, plain, 0)
	}
	return units, kindOf
}

func rescale(n *process.Network, features [][]float64) {
	for _, row := range features {
		floats.Sub(row, n.Mean)
		floats.Mul(row, n.Scale)
	}
}
