package plan

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Step is one move of a plan. The back ends know the steps of arithmetic, rules and
// clauses by their types, and an EngineStep by the name of its engine.
type Step interface {
	// Reads visits the slots that the step needs.
	Reads(visit func(Slot))
}

// FactStep is a step that reads the record's database.
type FactStep interface {
	Step
	// FactTask tells which relations it reads and derives.
	FactTask() *facts.Task
}

// StepsOf lists a model's steps of one type.
func StepsOf[S Step](m *Model) (list []S) {
	for _, step := range m.Steps {
		if step, ok := step.(S); ok {
			list = append(list, step)
		}
	}
	return list
}

// Writes visits the slots that a step fills.
func Writes(step Step, visit func(Slot)) {
	switch step := step.(type) {
	case *Assign:
		visit(step.To)
	case *Admit:
		visit(step.To)
	case *Ask:
		visit(step.Aggregate.To)
	case interface{ Writes(func(Slot)) }:
		step.Writes(visit)
	}
}

// Assign stores an expression.
type Assign struct {
	To    Slot
	Value Expr
}

// Reads implements Step.
func (s *Assign) Reads(visit func(Slot)) { Reads(s.Value, visit) }

// Admit checks a number against its range, and stores it as terms see it.
type Admit struct {
	From, To Slot
	Range    value.Range
}

// Reads implements Step.
func (s *Admit) Reads(visit func(Slot)) { visit(s.From) }

// Check fails the record where an expression exceeds 0.
type Check struct {
	Fails Expr
	Fault value.Fault
}

// Reads implements Step.
func (s *Check) Reads(visit func(Slot)) { Reads(s.Fails, visit) }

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
