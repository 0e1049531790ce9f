package runtime

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Hold takes the machine's record through so many steps, each by a call of run, which gets its number
// from 1. A fault names its step, unless there is only one.
func (m *Machine) Hold(steps int, run func(step int) error) error {
	const unwatched = 1024 // steps between looks at the context
	for step := 1; step <= steps; step++ {
		if ctx := m.Options.Context; step%unwatched == 0 && ctx != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := run(step); err != nil {
			if fault, ok := errors.AsType[*value.Fault](err); ok && steps > 1 {
				return &value.Fault{Variable: fault.Variable, Cause: fmt.Sprintf("%s, at step %d", fault.Cause, step)}
			}
			return err
		}
	}
	return nil
}

// Simulate holds the record from a fresh state, and forgets what earlier records taught the
// machine. It runs all steps but the last, which it leaves to a function such as Run.
func (m *Machine) Simulate(steps int, last func(State) error) error {
	if m.learners != nil {
		m.startBlocks()
	}
	state := m.NewState()
	return m.Hold(steps, func(step int) error {
		if step == steps {
			return last(state)
		}
		return m.Run(state)
	})
}

// Trace is Simulate on a machine of its own, which visit sees after each step, observed.
func (m *Machine) Trace(steps int, visit func(*Machine)) error {
	own, state := m.NewMachine(), m.NewState()
	own.Options = m.Options
	cells := slices.Clone(m.Inputs())
	own.SetRecord(m.InputRecord())
	copy(m.Inputs(), cells) // InputRecord resets those of texts
	return own.Hold(steps, func(int) error {
		if err := own.Run(state); err != nil {
			return err
		}
		own.Observe()
		visit(own)
		return nil
	})
}
