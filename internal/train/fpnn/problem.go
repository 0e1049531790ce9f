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

	"github.com/fzr-lang/fzr/internal/kernel/process"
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
	HeldOut Errors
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
