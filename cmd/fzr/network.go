package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// openProblem is openEvaluation for a command that takes one record, and so reads stdin only if told to.
func (o *options) openProblem(ctx context.Context, args []string, decimal decimalFlag) (*evaluation, error) {
	model, err := o.load(args[0])
	if err != nil {
		return nil, err
	}
	return o.problemOf(ctx, model, args[1:], decimal)
}

func (o *options) problemOf(ctx context.Context, model *plan.Model, args []string, decimal decimalFlag) (*evaluation, error) {
	e, err := o.evaluationOf(ctx, model, args, decimal)
	if err != nil {
		return nil, err
	}
	for _, note := range e.notes {
		notef("%v", note)
	}
	return e, nil
}

// networkNamed finds the hopfield block of a variable or, for "", the last to run.
func networkNamed(model *plan.Model, name string) (*plan.Hopfield, error) {
	var names []string
	for _, step := range slices.Backward(model.HopfieldSteps()) {
		if names = append(names, step.Variable.Name); name == "" || step.Variable.Name == name {
			return step, nil
		}
	}
	if names == nil {
		return nil, noBlock(model, "hopfield")
	}
	return nil, usageError{lang.Hinted(fmt.Errorf("no hopfield block defines %q", name), name, names)}
}

// noBlock is the error of a model that lacks the engine that a command is for.
func noBlock(model *plan.Model, engine string) error {
	if len(model.File.Paths()) > 1 {
		return fmt.Errorf("%s has no %s block, and reads none in a model that it uses", model.File.Source.Path, engine)
	}
	return fmt.Errorf("%s has no %s block", model.File.Source.Path, engine)
}

// ground grounds a block for the evaluation's one record.
func (e *evaluation) ground(ctx context.Context, step *plan.Hopfield) (network *runtime.Network, err error) {
	worker := e.newEvaluator(ctx)
	err = e.only(worker, func(state runtime.State) (err error) {
		network, err = worker.Ground(step, state)
		return err
	})
	return network, cmp.Or(err, ctx.Err())
}
