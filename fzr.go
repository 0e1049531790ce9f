// Package fzr loads models at run time, and evaluates and explains them.
//
//	model, err := fzr.Load("tipper.fzr")
//	…
//	out, err := model.Eval(fzr.Record{"service": 2, "food": 1})
//
// A program whose model is fixed should use `fzr build` instead, which is faster
// and needs only the standard library.
package fzr

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"sync"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/lang/ir"
	"github.com/fzr-lang/fzr/parser/format"
	"github.com/fzr-lang/fzr/runtime"
)

// ErrNoValue is matched by the error of a sound record in which some output has
// no value. The other outputs are valid.
var ErrNoValue = errors.New("no value")

// Diagnostics is the error of a faulty model: each fault with its place.
type Diagnostics = lang.Diagnostics

// Explanation says why each variable has its value. Its String is for people.
type Explanation = runtime.Explanation

// Model is a compiled model. It is safe for concurrent use.
type Model struct {
	program     *runtime.Program
	outputCells []outputCell
	machines    sync.Pool

	options        Options
	machineOptions runtime.Options
	unsupplied     error // of a record without facts
	notFloats      error // why floats cannot hold a record
}

type outputCell struct {
	slot    ir.Slot
	noValue error
}

// Load reads a model file in any supported format, and the models that it uses.
func Load(path string) (*Model, error) {
	return compile(format.Load(path, nil))
}

// LoadFS is Load from a file system, such as an embed.FS. The model can use no file outside it.
func LoadFS(files fs.FS, name string) (*Model, error) {
	open := format.FromFS(files)
	file, err := open(".", name)
	if err == nil {
		err = format.Resolve(file, open)
	}
	return compile(file, err)
}

// Parse reads a model from memory. The name's extension gives its format. The
// model can use the standard modules, and no file.
func Parse(name string, source []byte) (*Model, error) {
	file, err := format.Read(name, bytes.NewReader(source), nil)
	if err == nil {
		err = format.Resolve(file, nil)
	}
	return compile(file, err)
}

func compile(file *lang.File, err error) (*Model, error) {
	if err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(file)
	if err != nil {
		return nil, err
	}
	return newModel(runtime.NewProgram(compiled), Options{})
}

func newModel(program *runtime.Program, options Options) (*Model, error) {
	m := &Model{program: program, options: options, machineOptions: runtime.Options{MaxFacts: options.MaxFacts}}
	m.machines.New = func() any { return m.newMachine() }
	if m.options.Facts = slices.Clone(options.Facts); options.Facts == nil {
		m.unsupplied = unsupplied(program.Model)
	} else if err := m.share(options.Facts); err != nil {
		return nil, err
	}
	m.notFloats = m.unsupplied
	for _, v := range slices.Concat(program.Model.Inputs, program.Model.Outputs) {
		if v.Kind == ir.Name || v.Kind == ir.Facts || v.Kind == ir.Signal {
			m.notFloats = fmt.Errorf("floats cannot hold %s; use a Record", lang.Quote(v.Name))
		}
	}
	for _, output := range program.Model.Outputs {
		noValue := fmt.Errorf("%s has %w", lang.Quote(output.Name), ErrNoValue)
		for i := range ir.Slot(output.Cells()) {
			m.outputCells = append(m.outputCells, outputCell{output.Value + i, noValue})
		}
	}
	return m, nil
}

func (m *Model) newMachine() *runtime.Machine {
	machine := m.program.NewMachine()
	machine.Options = m.machineOptions
	return machine
}

func (m *Model) borrow(ctx context.Context) *runtime.Machine {
	machine := m.machines.Get().(*runtime.Machine)
	machine.Options.Context = ctx
	return machine
}

// giveBack leaves nothing of one caller's record for the next.
func (m *Model) giveBack(machine *runtime.Machine) {
	machine.Options.Context, machine.Given = nil, machine.Given[:0]
	m.machines.Put(machine)
}

// Eval evaluates one record, as the first of its id.
func (m *Model) Eval(in Record) (Record, error) {
	// Go inlines this, so the result stays on the stack of a caller who only reads it.
	return m.evalInto(Record{}, in)
}

func (m *Model) evalInto(out, in Record) (Record, error) {
	machine := m.machines.Get().(*runtime.Machine)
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
	machine := m.machines.Get().(*runtime.Machine)
	err := m.stepFloats(machine, nil, in, out)
	m.machines.Put(machine)
	return err
}

// Explain evaluates one record as Eval does, and says why.
func (m *Model) Explain(in Record) (Explanation, error) { return m.NewSession().Explain(in) }

// Session evaluates the records of one id in order, and remembers what
// `previous` needs. It is for one goroutine at a time.
type Session struct {
	model   *Model
	machine *runtime.Machine
	state   runtime.State
}

// NewSession starts before the first record.
func (m *Model) NewSession() *Session {
	return &Session{m, m.newMachine(), m.program.NewState()}
}

// Step evaluates the next record. A faulty record leaves the state as it was.
func (s *Session) Step(in Record) (Record, error) { return s.stepInto(Record{}, in) }

// stepInto is kept apart so that Step can be inlined, as Eval is.
//
//go:noinline
func (s *Session) stepInto(out, in Record) (Record, error) {
	return s.model.step(out, s.machine, s.state, in)
}

// StepFloats is Step in the form of EvalFloats, and the fastest way to interpret.
func (s *Session) StepFloats(in, out []float64) error {
	s.machine.Given = nil
	return s.model.stepFloats(s.machine, s.state, in, out)
}

// Explain is Step, giving the reasons instead of the outputs.
func (s *Session) Explain(in Record) (Explanation, error) {
	if err := s.model.fill(s.machine, in); err != nil {
		return nil, err
	}
	return s.machine.Explain(s.state)
}

func (m *Model) step(out Record, machine *runtime.Machine, state runtime.State, in Record) (Record, error) {
	if err := m.run(machine, state, in); err != nil {
		return nil, err
	}
	putOutputs(out, machine)
	return out, m.firstWithoutValue(machine)
}

func (m *Model) run(machine *runtime.Machine, state runtime.State, in Record) error {
	if err := m.fill(machine, in); err != nil {
		return err
	}
	return machine.Run(state)
}

func (m *Model) stepFloats(machine *runtime.Machine, state runtime.State, in, out []float64) error {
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

func (m *Model) firstWithoutValue(machine *runtime.Machine) error {
	for _, cell := range m.outputCells {
		if math.IsNaN(machine.Frame()[cell.slot]) {
			return cell.noValue
		}
	}
	return nil
}
