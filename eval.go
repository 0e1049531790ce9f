package fzr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/batch"
	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/vector"
	"github.com/fzr-lang/fzr/internal/plan/vectorise"
	"github.com/fzr-lang/fzr/runtime"
)

// ErrNoValue is matched by the error of a valid record in which some output has
// no value. The other outputs are valid. Where an output relation or a query's
// answers may be incomplete, the facts that were found come with this error.
var ErrNoValue = runtime.ErrNoValue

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

// EvalInto is Eval into a map that the caller reuses, which spares it the cost of a new one. It sets
// an entry for each output, and leaves other keys alone. After a bad record, those entries are nil.
func (m *Model) EvalInto(in, out Record) error {
	if out == nil {
		return errors.New("EvalInto needs a Record to fill, not nil")
	}
	filled, err := m.evalInto(out, in)
	if filled == nil {
		for _, output := range m.program.Model.Outputs {
			out[output.Name] = nil
		}
	}
	return err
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
	if err := machine.RunMap(state, in); err != nil {
		return nil, err
	}
	machine.PutOutputs(out)
	return out, m.firstWithoutValue(machine)
}

func (m *Model) stepFloats(machine *data.Evaluator, state runtime.State, in, out []float64) error {
	if m.notFloats != nil || len(m.binder.Required) > 0 {
		if err := m.floatsError(); err != nil {
			return err
		}
	}
	cells := machine.Inputs()
	if len(in) != len(cells) || len(out) != len(m.outputCells) {
		return fmt.Errorf("the model maps %d numbers to %d, not %d to %d", len(cells), len(m.outputCells), len(in), len(out))
	}
	for i, x := range in { //nolint:staticcheck // copy would be a call, and they are few
		cells[i] = x
	}
	err := machine.Run(state)
	if err != nil {
		for i := range out {
			out[i] = math.NaN()
		}
		return err
	}
	frame := machine.Frame()
	for i, cell := range m.outputCells {
		if out[i] = frame[cell.slot]; math.IsNaN(out[i]) && err == nil {
			err = cell.noValue
		}
	}
	return err
}

// floatsError says why floats cannot hold a record, or returns nil.
func (m *Model) floatsError() error {
	if lacking := m.binder.Lacking(); m.notFloats == nil && len(lacking) > 0 {
		return data.Unsupplied(lacking[0])
	}
	return m.notFloats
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
	machine := m.binder.NewEvaluator(m.program, m.machineOptions)
	machine.States.Limit = cmp.Or(m.options.MaxState, machine.States.Limit)
	return machine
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

// EvalBatch is EvalFloats for many records, which lie one after another in two
// slices. It gives the same numbers faster, and shares a long batch among the
// cores. It returns the error of the first bad record if there is one, and
// otherwise the first error that matches ErrNoValue.
func (m *Model) EvalBatch(in, out []float64) error {
	if m.notFloats != nil || len(m.binder.Required) > 0 {
		if err := m.floatsError(); err != nil {
			return err
		}
	}
	inputs, outputs := m.program.Model.InputCells(), len(m.outputCells)
	rows := (len(in) + len(out)) / max(1, inputs+outputs)
	if len(in) != rows*inputs || len(out) != rows*outputs {
		return fmt.Errorf("the model maps each %d numbers to %d, not %d to %d", inputs, outputs, len(in), len(out))
	}
	if overlap(in, out) {
		in = slices.Clone(in)
	}
	if rows < vector.Stride && m.program.Model.Facts == nil {
		var errs batch.Errors
		m.evalEach(in, out, 0, rows, &errs)
		return errs.Err()
	}
	plan := m.program.Columns()
	return batch.Run(floatBatch{m, plan, in, out, inputs, outputs}, rows, vectorise.Grain(m.program.Model, plan))
}

func overlap(a, b []float64) bool {
	address := func(x *float64) uintptr { return uintptr(unsafe.Pointer(x)) }
	return len(a) > 0 && len(b) > 0 && address(&a[0]) <= address(&b[len(b)-1]) && address(&b[0]) <= address(&a[len(a)-1])
}

func (m *Model) evalEach(in, out []float64, from, to int, errs *batch.Errors) {
	machine := m.machines.Get().(*data.Evaluator)
	inputs, outputs := len(machine.Inputs()), len(m.outputCells)
	for i := from; i < to; i++ {
		if err := m.stepFloats(machine, nil, in[i*inputs:][:inputs], out[i*outputs:][:outputs]); err != nil {
			errs.Note(i, err, ErrNoValue)
		}
	}
	m.machines.Put(machine)
}

type floatBatch struct {
	model           *Model
	plan            *vector.Plan // may be nil
	in, out         []float64
	inputs, outputs int // cells in a record
}

// Run implements batch.Job.
func (b floatBatch) Run(from, to int) batch.Errors {
	if b.plan == nil {
		return b.each(from, to)
	}
	return b.plan.Run(from, to, b.load, b.store, b.each)
}

func (b *floatBatch) each(from, to int) (errs batch.Errors) {
	b.model.evalEach(b.in, b.out, from, to, &errs)
	return errs
}

func (b *floatBatch) load(columns []vector.Column, from, to int) {
	for cell := range b.inputs {
		in, width := b.in[from*b.inputs+cell:], b.inputs
		for i := range columns[cell][:to-from] {
			columns[cell][i] = in[i*width]
		}
	}
}

func (b *floatBatch) store(columns []vector.Column, from, to int) {
	for cell, column := range b.plan.Outputs {
		out, width := b.out[from*b.outputs+cell:], b.outputs
		for i, x := range columns[column][:to-from] {
			out[i*width] = x
		}
	}
}

// Session evaluates records in order, and remembers what `previous` needs, for each
// "id" that they give. It is for one goroutine at a time.
type Session struct {
	model   *Model
	machine *data.Evaluator
	id      string        // of the last record,
	state   runtime.State // and its state, or nil
}

// NewSession starts before the first record.
func (m *Model) NewSession() *Session { return &Session{model: m, machine: m.newMachine()} }

// turnTo takes up the series that a record belongs to.
func (s *Session) turnTo(in Record) (err error) {
	id := ""
	if given := in["id"]; given != nil && s.machine.Model.Named["id"] == nil {
		if field := data.FieldOf(given); field != nil {
			id = field.Text
		}
	}
	if s.state == nil || id != s.id || len(s.state.Logs) > 0 { // windows of time grow and lapse
		s.id = id
		s.state, err = s.machine.States.Of(id)
	}
	return err
}

// Step evaluates the next record. A bad record leaves the state as it was.
func (s *Session) Step(in Record) (Record, error) { return s.stepInto(Record{}, in) }

// stepInto is kept apart so that Step can be inlined, as Eval is.
//
//go:noinline
func (s *Session) stepInto(out, in Record) (Record, error) {
	if err := s.turnTo(in); err != nil {
		return nil, err
	}
	return s.model.step(out, s.machine, s.state, in)
}

// StepFloats is Step in the form of EvalFloats, and the fastest way to interpret.
func (s *Session) StepFloats(in, out []float64) error {
	if s.state == nil || s.id != "" || len(s.state.Logs) > 0 {
		if err := s.turnTo(nil); err != nil {
			return err
		}
	}
	s.machine.Given = nil
	return s.model.stepFloats(s.machine, s.state, in, out)
}

// Explain is Step, giving the reasons instead of the outputs.
func (s *Session) Explain(in Record) (Explanation, error) {
	if err := cmp.Or(s.machine.SetMap(in), s.turnTo(in)); err != nil {
		return nil, err
	}
	return s.machine.Explain(s.state)
}

// MarshalBinary returns all that the session remembers and has learned online, as
// fzr run --state stores it.
func (s *Session) MarshalBinary() ([]byte, error) {
	return s.machine.Save(s.machine.States), nil
}

// UnmarshalBinary goes on from a stored state. After an error the session is as it was.
func (s *Session) UnmarshalBinary(stored []byte) error {
	states, _, err := s.machine.Restore(stored)
	if err == nil {
		states.Limit = s.machine.States.Limit
		s.machine.States, s.state = states, nil
	}
	return err
}
