package plan

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/lang"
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

// Infer concludes a variable by fuzzy rules. Each Formula in its RuleBase is an Expr.
type Infer struct {
	Variable *Variable
	RuleBase *fuzzy.RuleBase
	Rows     []Row          // what each row of the RuleBase's tables came from
	Sets     []ConcludedSet // by option, where the rules conclude sets on a range
}

// ConcludedSet is the set that an option concludes, with its hedges applied. Its bounds
// are the same unless it is type-2.
type ConcludedSet struct {
	Term         *Term
	Lower, Upper fuzzy.Shape
	Low, High    float64 // the defuzzifier sees it between these
}

// Row is one conclusion of a rule. The conclusion is nil for a rule that only
// competes in its group's activation.
type Row struct {
	Rule       *Rule
	Conclusion lang.Expr
}

// Reads implements Step.
func (s *Infer) Reads(visit func(Slot)) {
	for _, table := range slices.Concat(s.RuleBase.Overrides, s.RuleBase.Rules, s.RuleBase.Lower) {
		for i, slot := range table.Rows {
			if i%table.Width > 0 {
				visit(Slot(slot))
			}
		}
		for _, screen := range table.Screens {
			visit(Slot(screen.Slot))
		}
	}
	for _, option := range s.RuleBase.Options {
		for _, number := range []fuzzy.Formula{option.Number, option.LowerNumber} {
			if number != nil {
				Reads(number.(Expr), visit)
			}
		}
	}
}

// Writes visits the slots that the step leaves for later steps.
func (s *Infer) Writes(visit func(Slot)) {
	for i := range s.RuleBase.Graded {
		visit(Slot(s.RuleBase.Degrees + i))
	}
	visit(Slot(s.RuleBase.Value))
	visit(Slot(s.RuleBase.ByTerms))
	if composition, ok := s.RuleBase.Defuzzifier.(*fuzzy.Composition); ok {
		for i := range composition.Sets[0] {
			visit(Slot(composition.Elements) + Slot(i))
		}
	}
}

// IsHarmless reports whether a number is finite even where its rule does not
// fire, so that adding it needs no branch.
func (m *Model) IsHarmless(number Expr) bool {
	switch number := number.(type) {
	case Const:
		return true
	case *Inverse:
		_, isSigmoid := number.Shape.(fuzzy.Sigmoid)
		_, isConcave := number.Shape.(fuzzy.Concave)
		return !isSigmoid && !isConcave
	case *Linear:
		return !slices.ContainsFunc(number.Terms, func(term Scaled) bool {
			return !slices.ContainsFunc(m.Inputs, func(v *Variable) bool { return v.Value == term.Slot && !v.Optional })
		})
	}
	return false
}
