// Package runtime interprets a compiled model, and explains what it did.
//
// A Program is a model's steps as closures, and is shared. A Machine is the
// frame that one goroutine evaluates records in.
package runtime

import (
	"fmt"
	"sync"

	"github.com/fzr-lang/fzr/lang/ir"
	"github.com/fzr-lang/fzr/lang/ir/legend"
	"github.com/fzr-lang/fzr/runtime/kernel/explain"
)

// Program is a model that is ready to run. It is safe for concurrent use.
type Program struct {
	Model          *ir.Model
	steps, details []operation
	inputCells     int
	learners       []*ir.Resonate
	clamps         []*ir.Admit // of the inputs that have a range
	legend         func() *legend.Legend
}

type operation func(m *Machine) error

// NewProgram prepares a model for the interpreter.
func NewProgram(model *ir.Model) *Program {
	p := &Program{Model: model, steps: operations(model.Steps), details: operations(model.Details), inputCells: model.InputCells()}
	p.learners, p.legend = model.Learners(), sync.OnceValue(func() *legend.Legend { return legend.Of(model) })
	if model.Facts != nil {
		p.steps = append([]operation{begin}, p.steps...)
	}
	for _, step := range model.Steps {
		if admit, ok := step.(*ir.Admit); ok && int(admit.From) < p.inputCells && admit.To != admit.From {
			p.clamps = append(p.clamps, admit)
		}
	}
	return p
}

func operations(steps []ir.Step) (list []operation) {
	for len(steps) > 0 {
		batch := &fuzzifier{written: map[ir.Slot]bool{}}
		taken := 0
		for taken < len(steps) && batch.take(steps[taken]) {
			taken++
		}
		if taken > 0 {
			list, steps = append(list, batch.run), steps[taken:]
		} else {
			list, steps = append(list, operationFor(steps[0])), steps[1:]
		}
	}
	return list
}

func operationFor(step ir.Step) operation {
	switch step := step.(type) { // a fuzzifier takes every Admit
	case *ir.Assign:
		return func(m *Machine) error {
			m.frame[step.To] = step.Value.Eval(m.frame, 0)
			return nil
		}
	case *ir.Check:
		return func(m *Machine) error {
			if step.Fails.Eval(m.frame, 0) > 0 {
				return &step.Fault
			}
			return nil
		}
	case *ir.Infer:
		return func(m *Machine) error {
			if m.tracing {
				return explain.Infer(m.view(), m.legend().Variables[step.Variable], step.Place, &m.fuzzy)
			}
			return step.Place.Infer(m.frame, &m.fuzzy)
		}
	case *ir.Deduce:
		return deduceOperation(step)
	case *ir.Ask:
		return askOperation(step)
	case ir.EngineStep:
		return engines[step.Defines().Engine](step)
	}
	panic(fmt.Sprintf("runtime: no operation for %T", step))
}
