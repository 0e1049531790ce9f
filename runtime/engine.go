package runtime

import (
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// A block is an engine's step in one machine, with all that the engine keeps there.
// While the machine is tracing, run keeps its evidence.
type block interface{ run(m *Machine) error }

// A learner is a block that records teach.
type learner interface {
	block
	// learn takes in the record of a successful Run.
	learn(m *Machine) error
	// fork returns a block that knows as much, and must learn no more.
	fork() block
}

// prepare does the work on a step that all machines share, and returns what makes a machine's block.
func prepare(step plan.EngineStep) func() block {
	if step, learns := step.(plan.Trainable); learns && step.AwaitsTraining() {
		return func() block { return untrained{step.Defines()} }
	}
	switch step := step.(type) {
	case *plan.Hopfield:
		return func() block { return &hopfieldBlock{step: step} }
	case *plan.Patterns:
		network := step.Network()
		return func() block { return &patternsBlock{step, network} }
	case *plan.Process:
		evaluator := process.NewEvaluator(step.Network)
		return func() block { return &processBlock{step: step, evaluator: evaluator} }
	case *plan.Resonance:
		return func() block { return newResonanceBlock(step) }
	}
	panic(fmt.Sprintf("runtime: no block for %T", step))
}

// blockOf returns the block of one of the model's steps.
func (m *Machine) blockOf(step plan.EngineStep) block {
	return m.blocks[slices.Index(m.engineSteps, step)]
}

// untrained spares each engine a step that awaits training.
type untrained struct{ *plan.Variable }

func (v untrained) run(*Machine) error {
	cause := plan.Untrained
	if instead := stdlib.Engines.Find(v.Engine).Untrained; instead != "" {
		cause += ", or " + instead
	}
	return &value.Fault{Variable: lang.Quote(v.Name), Cause: cause}
}
