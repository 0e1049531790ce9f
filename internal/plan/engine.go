package plan

import "slices"

// EngineStep is the step by which an engine defines a variable. It may also be
// Trainable, or a FactStep.
type EngineStep interface {
	Step
	// Writes visits the slots that the step fills.
	Writes(visit func(Slot))
	Defines() *Variable
}

// Attribute is a number that an engine gives besides its variable's value.
type Attribute struct {
	Name     string
	Slot     Slot
	IsDegree bool
	Optional bool // it may have no value
}

// Untrained ends a sentence about a block that has learned nothing.
const Untrained = "is not trained yet; run fzr train"

// Trainable is the step of an engine that training can write into.
type Trainable interface {
	EngineStep
	// AwaitsTraining reports that it can give no value as it is.
	AwaitsTraining() bool
}

// StepOf returns the step by which an engine defines a variable, or nil.
func (m *Model) StepOf(v *Variable) EngineStep {
	for _, step := range m.Steps {
		if step, ok := step.(EngineStep); ok && step.Defines() == v {
			return step
		}
	}
	return nil
}

// AwaitsTraining reports a variable whose engine can give it no value yet.
func (m *Model) AwaitsTraining(v *Variable) bool {
	if v.Engine == "" {
		return false
	}
	step, learns := m.StepOf(v).(Trainable)
	return learns && step.AwaitsTraining()
}

// UntrainedBlocks lists the variables that await training.
func (m *Model) UntrainedBlocks() []*Variable {
	return slices.DeleteFunc(slices.Clone(m.Variables), func(v *Variable) bool { return !m.AwaitsTraining(v) })
}
