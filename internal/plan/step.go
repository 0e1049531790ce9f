package plan

import (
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
