// Package cells learns weighted cells, which the closing section of Kosovskaya's paper
// proposes. It grows connected sub-formulas of the examples a literal at a time, and a
// sparse logistic regression keeps and weighs those that tell the classes apart.
package cells

import (
	"context"

	"github.com/fzr-lang/fzr/internal/kernel/patterns"
)

// Examples are labelled objects.
type Examples struct {
	Relations []patterns.Relation
	Objects   [][]patterns.Literal // an element is a variable, and a number is a constant
	Numbers   []float64            // by constant
	Labels    []int                // by object
	Classes   int                  // each of which has an example
}

// Options bound the work. Each zero value is the default.
type Options struct {
	Cells    int   // the most weights
	Nodes    int64 // no formula is kept that has more embeddings in one object
	Jobs     int
	Progress func(done, total int)
}

// Cell is a conjunction of positive atoms, and of ranges for its numbers.
type Cell struct {
	Literals  []patterns.Literal
	Ranges    []Range
	Variables int

	// Parent is the cell that this one grew from, or nil. Its variables and its
	// literals are the first of this one's.
	Parent *Cell
}

// Range holds a variable at Low or above, and below High. Either may be infinite.
type Range struct {
	Variable  patterns.Arg
	Low, High float64
}

// Weight is what a class gains where a cell has at least so many embeddings.
type Weight struct {
	Cell  *Cell // nil for what it has from the start
	Least int
	Class int
	Value float64
}

// The default number of weights keeps a block short enough to read, and quick to match.
const (
	defaultCells  = 240
	cellsPerClass = 10
)

// Learn returns the weights, the smaller cells' first. If the context ends the
// search, they are those of the cells found by then.
func Learn(ctx context.Context, examples *Examples, options Options) []Weight {
	if options.Cells == 0 {
		options.Cells = max(defaultCells, cellsPerClass*examples.Classes)
	}
	features, f, _ := learn(ctx, examples, options, largest)
	var weights []Weight
	add := func(cell *Cell, least, class int, value float64) {
		if examples.Classes == 2 && value < 0 { // what speaks against one speaks for the other
			class, value = 0, -value
		}
		weights = append(weights, Weight{cell, least, class, value})
	}
	for _, class := range f.free {
		add(nil, 0, class, f.priors[class])
	}
	made := map[*formula]*Cell{}
	for j, feature := range features {
		for _, class := range f.free {
			if value := f.weights[class][j]; value != 0 {
				add(cellOf(feature.formula, made), feature.least, class, value)
			}
		}
	}
	return weights
}

// Loss is the mean log-loss of small cells on held-out examples. It tells which of two descriptions of them is better.
func Loss(ctx context.Context, examples *Examples, options Options) float64 {
	const steps = 3
	options.Cells = defaultCells
	_, _, loss := learn(ctx, examples, options, steps)
	return loss
}

// learn searches anew for each fold, unless the examples are large. A search that has seen the
// held-out labels flatters its cells, but that counts for little among many.
func learn(ctx context.Context, e *Examples, options Options, steps int) (features []feature, f *fit, loss float64) {
	const manyFacts = 40_000
	features, facts := mineFeatures(ctx, e, options, steps, nil), 0
	for _, object := range e.Objects {
		facts += len(object)
	}
	trials := newFolds(func(hidden []int) []feature {
		if facts < manyFacts {
			if own := mineFeatures(ctx, e, options, steps, hidden); ctx.Err() == nil {
				return own
			}
		}
		return features
	}, e.Labels, e.Classes)
	f, loss = fitWeights(features, trials, e.Labels, e.Classes, options.Cells)
	return features, f, loss
}
