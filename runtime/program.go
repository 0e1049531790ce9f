// Package runtime interprets a compiled model, and explains what it did.
//
// A Program is a model's steps as closures, and is shared. A Machine is the
// frame that one goroutine evaluates records in.
package runtime

import (
	"fmt"
	"slices"
	"sync"

	"github.com/fzr-lang/fzr/internal/kernel/vector"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/legend"
)

// Program is a model that is ready to run. It is safe for concurrent use.
type Program struct {
	Model          *plan.Model
	steps, details []operation
	inputCells     int
	remembered     plan.Remembered
	besideCells    []*plan.Variable // the inputs whose values no cell can hold
	assembler      *assembler
	engineSteps    []plan.EngineStep
	newBlocks      []func() block // for each of those
	clamps         []*plan.Admit  // of the inputs that have a range
	columns        func() *vector.Plan
	legend         func() *legend.Legend
}

type operation func(m *Machine) error

// NewProgram prepares a model for the interpreter.
func NewProgram(model *plan.Model) *Program {
	p := &Program{Model: model, assembler: newAssembler(model), inputCells: model.InputCells(), remembered: model.Remembered()}
	p.steps, p.details = p.assembler.operations(model.Steps), p.assembler.operations(model.Details)
	p.legend = sync.OnceValue(func() *legend.Legend { return legend.Of(model) })
	p.columns = sync.OnceValue(p.planColumns)
	p.engineSteps = plan.StepsOf[plan.EngineStep](model)
	for _, step := range p.engineSteps {
		p.newBlocks = append(p.newBlocks, prepare(step))
	}
	if model.Facts != nil {
		p.steps = append([]operation{begin}, p.steps...)
	}
	for _, input := range model.Inputs {
		if !input.Kind.InCells() {
			p.besideCells = append(p.besideCells, input)
		}
	}
	for _, step := range model.Steps {
		if admit, ok := step.(*plan.Admit); ok && int(admit.From) < p.inputCells && admit.To != admit.From {
			p.clamps = append(p.clamps, admit)
		}
	}
	return p
}

func (a *assembler) operations(steps []plan.Step) (list []operation) {
	for len(steps) > 0 {
		var formulas tape
		terms, taken := a.fuzzify(steps)
		if taken > 0 {
			list = append(list, terms.run)
		}
		faults := []error{nil}
		for ; taken < len(steps) && isFormula(steps[taken]); taken++ {
			switch step := steps[taken].(type) {
			case *plan.Assign:
				a.record(&formulas, step.To, step.Value, 0)
			case *plan.Check:
				a.recordCheck(&formulas, step.Fails, len(faults))
				faults = append(faults, &step.Fault)
			}
		}
		if len(formulas) > 0 {
			list = append(list, func(m *Machine) error {
				_, _, fault := formulas.run(m.registers)
				return faults[fault]
			})
		}
		if taken == 0 {
			list, taken = append(list, a.operationFor(steps[0])), 1
		}
		steps = steps[taken:]
	}
	return list
}

// isFormula reports whether a step is a check, or assigns something other than a term's degree at a slot.
func isFormula(step plan.Step) bool {
	_, isAssign := step.(*plan.Assign)
	_, isCheck := step.(*plan.Check)
	return isCheck || isAssign && asMembership(step) == nil
}

func (a *assembler) operationFor(step plan.Step) operation {
	switch step := step.(type) { // a fuzzifier or a tape takes every Admit, Assign and Check
	case *plan.Infer:
		return a.inferOperation(step)
	case *plan.Operate:
		return operateOperation(step)
	case *plan.Decide:
		return decideOperation(step)
	case *plan.Within:
		return withinOperation(a.model, step)
	case *plan.Deduce:
		return deduceOperation(step)
	case *plan.Ask:
		return askOperation(step)
	case plan.EngineStep:
		i := slices.Index(plan.StepsOf[plan.EngineStep](a.model), step)
		return func(m *Machine) error { return m.blocks[i].run(m) }
	}
	panic(fmt.Sprintf("runtime: no operation for %T", step))
}
