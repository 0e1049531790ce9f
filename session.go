package fzr

import (
	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/runtime"
)

// Session evaluates the records of one id in order, and remembers what
// `previous` needs. It is for one goroutine at a time.
type Session struct {
	model   *Model
	machine *data.Evaluator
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
	if err := s.machine.SetMap(in); err != nil {
		return nil, err
	}
	return s.machine.Explain(s.state)
}

// MarshalBinary returns all that the session remembers and has learned online, as
// fzr run --state stores it.
func (s *Session) MarshalBinary() ([]byte, error) {
	return s.machine.Save(map[string]runtime.State{"": s.state})
}

// UnmarshalBinary goes on from a stored state. After an error the session is as it was.
func (s *Session) UnmarshalBinary(stored []byte) error {
	states, err := s.machine.Restore(stored)
	if err == nil {
		clear(s.state)
		copy(s.state, states[""])
	}
	return err
}
