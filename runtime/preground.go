package runtime

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/ground"
	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
	"github.com/fzr-lang/fzr/internal/plan"
)

// Preground returns the model as it is best generated: each hopfield block that
// needs no input holds its network and weights, and has no joins left to do.
// A network too large for Go source stays as it is.
func Preground(model *plan.Model, options Options) (*plan.Model, error) {
	const mostLiterals, mostTerms = 50_000, 20_000
	result := *model
	result.Steps, result.ExplainSteps = slices.Clone(model.Steps), model.Steps
	for _, step := range model.HopfieldSteps() {
		needed := *model
		if needed.Steps, needed.Details = model.StepsToGround(step), nil; needed.Steps == nil {
			continue
		}
		m := NewProgram(&needed).NewMachine()
		m.Options = options
		n, err := m.Ground(step, nil)
		if err != nil {
			return nil, err
		}
		if len(n.Literals)+len(n.Constraints) <= mostLiterals {
			held := *step
			held.Block.Grounded, held.Weights = n.Network, n.Weights(hopfield.Abdullah, n.OrderWithin(UsualOrder, mostTerms))
			result.Steps[slices.Index(result.Steps, plan.Step(step))] = &held
			result.Steps = dropJoins(result.Steps, &held.Block)
		}
	}
	return &result, nil
}

// dropJoins removes a block's statements, and the steps that served only them.
func dropJoins(steps []plan.Step, block *ground.Block) []plan.Step {
	needless := map[int]bool{}
	for _, relation := range block.Task.Reads {
		needless[relation] = true
	}
	for _, choice := range block.Choices {
		delete(needless, choice.Domain)
	}
	block.Statements = nil
	return slices.DeleteFunc(steps, func(step plan.Step) bool {
		deduce, ok := step.(*plan.Deduce)
		return ok && needless[deduce.Task.Derives[0]]
	})
}
