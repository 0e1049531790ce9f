package fzr

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/runtime"
)

// ErrNoValue is matched by the error of a valid record in which some output has
// no value. The other outputs are valid.
var ErrNoValue = errors.New("no value")

// Eval evaluates one record, as the first of its id.
func (m *Model) Eval(in Record) (Record, error) {
	// Go inlines this, so the result stays on the stack of a caller who only reads it.
	return m.evalInto(Record{}, in)
}

func (m *Model) evalInto(out, in Record) (Record, error) {
	machine := m.machines.Get().(*data.Evaluator)
	out, err := m.step(out, machine, nil, in)
	m.giveBack(machine)
	return out, err
}

// EvalContext is Eval, but a long deduction or search stops once the context is done.
func (m *Model) EvalContext(ctx context.Context, in Record) (Record, error) {
	machine := m.borrow(ctx)
	defer m.giveBack(machine)
	return m.step(Record{}, machine, nil, in)
}

// EvalFloats is Eval without names or allocation. The slices hold the Cells of
// each of Inputs and Outputs in order, with NaN for no value.
func (m *Model) EvalFloats(in, out []float64) error {
	machine := m.machines.Get().(*data.Evaluator)
	err := m.stepFloats(machine, nil, in, out)
	m.machines.Put(machine)
	return err
}

func (m *Model) step(out Record, machine *data.Evaluator, state runtime.State, in Record) (Record, error) {
	if err := m.run(machine, state, in); err != nil {
		return nil, err
	}
	machine.PutOutputs(out)
	return out, m.firstWithoutValue(machine)
}

func (m *Model) run(machine *data.Evaluator, state runtime.State, in Record) error {
	if err := machine.SetMap(in); err != nil {
		return err
	}
	return machine.Run(state)
}

func (m *Model) stepFloats(machine *data.Evaluator, state runtime.State, in, out []float64) error {
	if m.notFloats != nil {
		return m.notFloats
	}
	cells := machine.Inputs()
	if len(in) != len(cells) || len(out) != len(m.outputCells) {
		return fmt.Errorf("the model maps %d numbers to %d, not %d to %d", len(cells), len(m.outputCells), len(in), len(out))
	}
	copy(cells, in)
	err := machine.Run(state)
	for i := range out {
		if out[i] = machine.Frame()[m.outputCells[i].slot]; err != nil {
			out[i] = math.NaN()
		}
	}
	if err != nil {
		return err
	}
	return m.firstWithoutValue(machine)
}

func (m *Model) firstWithoutValue(machine *data.Evaluator) error {
	for _, cell := range m.outputCells {
		if math.IsNaN(machine.Frame()[cell.slot]) {
			return cell.noValue
		}
	}
	return nil
}

func (m *Model) newMachine() *data.Evaluator {
	return m.binder.NewEvaluator(m.program, m.machineOptions)
}

func (m *Model) borrow(ctx context.Context) *data.Evaluator {
	machine := m.machines.Get().(*data.Evaluator)
	machine.Options.Context = ctx
	return machine
}

// giveBack leaves nothing of one caller's record for the next.
func (m *Model) giveBack(machine *data.Evaluator) {
	machine.Options.Context, machine.Given = nil, machine.Given[:0]
	m.machines.Put(machine)
}

// Explanation is a [Finding] for each variable: inputs first, then ring by ring. Its
// String is for people, it marshals as JSON, and its Why keeps what one variable rests on.
type Explanation = explain.Explanation

// Finding explains one Variable: a Summary with Details, the Reasons and Proofs
// for its value, and the names of the findings that it RestsOn.
type Finding = explain.Finding

// Reason is a Rule or a clause, with its Degree and Line, and what is Unmet if it did not fire.
type Reason = explain.Reason

// Proof is why a Literal holds or fails: its Degree, its Rule, and the proofs of its
// Premises. Its String is for people.
type Proof = explain.Proof

// Explain evaluates one record as Eval does, and says why.
func (m *Model) Explain(in Record) (Explanation, error) { return m.NewSession().Explain(in) }

// ExplainContext is Explain, but a long deduction or search stops once the context is done.
func (m *Model) ExplainContext(ctx context.Context, in Record) (Explanation, error) {
	s := m.NewSession()
	s.machine.Options.Context = ctx
	return s.Explain(in)
}
