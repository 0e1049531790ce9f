// Package fpnn fits a fuzzy process neural network: in closed form, or by the
// gradient descent of the paper that proposed it.
//
// Both place the rules by k-means. With the premises fixed, the conclusions are a
// ridge regression, whose leave-one-out error comes almost free. The closed form
// uses that error to choose everything that the model leaves open.
package fpnn

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/internal/parallel"
)

// Sample is a whole record, with what the outputs should be.
type Sample struct {
	process.Record
	Target []float64
}

// Problem is what to learn, and from what.
type Problem struct {
	plan.ProcessSettings
	Layout  process.Layout // only its names and Plain
	Classes bool           // each target is 1 for its class, and 0 for the others
	Samples []Sample

	// Apart are the samples that share nothing, so that each can judge the rest.
	// Held judge a network that learns from Kept. If Held is empty, Apart judge.
	Apart, Kept, Held []int

	Seed     uint64
	Jobs     int
	Epochs   int                                    // of descent; 0 for the paper's
	Progress func(done, total int, current float64) // may be nil; the error may be NaN
}

// Result is a network, with how well such a network does on samples it has not seen.
type Result struct {
	Network *process.Network
	HeldOut Errors // none if most classes have one sample
}

// Errors sums up answers.
type Errors struct {
	Count, Right int
	squares      float64
}

// MeanSquare is the mean square error of an answer, added up over its outputs.
func (e Errors) MeanSquare() float64 { return e.squares / float64(e.Count) }

// count adds an answer, which it may change. A class's degree is no worse for
// being beyond 0 or 1.
func (p *Problem) count(e *Errors, answer, target []float64) {
	if e.Count++; p.Classes {
		if class := process.Classify(answer); !math.IsNaN(class) && target[int(class)] == 1 {
			e.Right++
		}
	}
	for k, y := range answer {
		e.squares += (y - target[k]) * (y - target[k])
	}
}

// judge adds a network's answers for some samples.
func (p *Problem) judge(e *Errors, network *process.Network, rows []int) error {
	evaluator, out := process.NewEvaluator(network), make([]float64, 1+p.outputs())
	for _, row := range rows {
		if err := evaluator.Evaluate(out, p.Samples[row].Record); err != nil {
			return err
		}
		p.count(e, out[1:], p.Samples[row].Target)
	}
	return nil
}

func (p *Problem) outputs() int { return len(p.Samples[0].Target) }

func (p *Problem) all() []int {
	rows := make([]int, len(p.Samples))
	for i := range rows {
		rows[i] = i
	}
	return rows
}

func (p *Problem) meanTarget(rows []int) []float64 {
	mean := make([]float64, p.outputs())
	for _, row := range rows {
		for k, y := range p.Samples[row].Target {
			mean[k] += y / float64(len(rows))
		}
	}
	return mean
}

func (p *Problem) report(done, total int, current float64) {
	if p.Progress != nil {
		p.Progress(done, total, current)
	}
}

// layout stretches signals to their median length. Functions is the default.
func (p *Problem) layout(functions int) process.Layout {
	var lengths []int
	for _, sample := range p.Samples {
		longest := 0
		for _, signal := range sample.Signals {
			longest = max(longest, len(signal))
		}
		lengths = append(lengths, longest)
	}
	slices.Sort(lengths)
	layout := p.Layout
	layout.Basis = p.Basis
	layout.Samples = max(min(lengths[len(lengths)/2], plan.MaxSamples), p.Functions)
	layout.Functions = cmp.Or(p.Functions, min(functions, layout.Samples))
	return layout
}

var errTooLarge = errors.New("the data holds numbers too large to square; rescale them")

// project returns the features of some samples, before scaling.
func (p *Problem) project(ctx context.Context, projector *process.Projector, rows []int, jobs int) ([][]float64, error) {
	const batch = 32
	features := make([][]float64, len(rows))
	return features, each(ctx, (len(rows)+batch-1)/batch, jobs, func(b int) error {
		var work process.Work
		for i := b * batch; i < min(len(rows), (b+1)*batch); i++ {
			if err := projector.Project(&work, p.Samples[rows[i]].Record); err != nil {
				return err
			}
			features[i] = slices.Clone(work.Features)
		}
		return nil
	})
}

// each does n pieces of work, and returns the error of the first that has one.
func each(ctx context.Context, n, jobs int, work func(i int) error) error {
	errs := make([]error, n)
	parallel.Each(n, jobs, func(_, i int) {
		if ctx.Err() == nil {
			errs[i] = work(i)
		}
	})
	return cmp.Or(ctx.Err(), cmp.Or(errs...))
}

// A spread below these shares of a signal's own is taken for rounding, and is not
// magnified. Texture is in square roots.
const faintCoefficient, faintTexture = 1e-6, 1e-4

// The kinds of feature. Each kind as a whole weighs the same in a distance, but beside
// shapes the others count for less.
const (
	coefficients = iota
	extremes
	profiles
	shapes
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
func standardise(n *process.Network, features [][]float64, signalSpreads, wanders []float64, whiten bool) error {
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

	units, kindOf := unitsOf(&n.Layout, spreads, signalSpreads, wanders, whiten)
	var lengths [kinds]float64
	for i, unit := range units {
		if unit > 0 {
			lengths[kindOf[i]] += (spreads[i] / unit) * (spreads[i] / unit)
		}
	}
	weights := [kinds]float64{1, 1, 1, 1, float64(n.Plain) / float64(n.Plain+len(n.Signals))}
	if n.Stretches > 0 {
		weights[coefficients], weights[extremes], weights[profiles] = 0.02, 0.25, 0.25
	}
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
func unitsOf(l *process.Layout, spreads, signalSpreads, wanders []float64, whiten bool) (units []float64, kindOf []int) {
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
		// A share that hardly varies is magnified only part of the way to the others.
		own := slices.Clone(spreads[len(units):][:len(l.Shapes())*l.Stretches*process.Marks])
		if wanders != nil {
			floats.AddScaledTo(own, wanders[len(units):][:len(own)], 0.1, own)
		}
		usual := floats.Sum(own) / float64(len(own))
		for _, spread := range own {
			units, kindOf = append(units, spread+usual/2), append(kindOf, shapes)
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
