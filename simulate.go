package fzr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/fzr-lang/fzr/internal/plan"
)

// Simulate holds one record for so many steps from a fresh state, and returns the outputs of
// the last. An error names its step.
func (m *Model) Simulate(ctx context.Context, in Record, steps int) (Record, error) {
	machine := m.newMachine() // of its own, since it may learn
	machine.Options.Context = ctx
	if err := checkSteps(steps); err != nil {
		return nil, err
	} else if err := machine.SetMap(in); err != nil {
		return nil, err
	} else if err := machine.Simulate(steps, machine.Run); err != nil {
		return nil, err
	}
	out := Record{}
	machine.PutOutputs(out)
	return out, m.firstWithoutValue(machine)
}

// Trace is Simulate with the outputs of every step, which are nil where they have no value.
// An error comes with no outputs, and is the last.
func (m *Model) Trace(ctx context.Context, in Record, steps int) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		machine, state, stopped := m.newMachine(), m.program.NewState(), errors.New("stopped")
		machine.Options.Context = ctx
		err := cmp.Or(checkSteps(steps), machine.SetMap(in))
		if err == nil {
			err = machine.Hold(steps, func(int) error {
				if err := machine.Run(state); err != nil {
					return err
				}
				out := Record{}
				if machine.PutOutputs(out); !yield(out, nil) {
					return stopped
				}
				return nil
			})
		}
		if err != nil && !errors.Is(err, stopped) {
			yield(nil, err)
		}
	}
}

func checkSteps(steps int) error {
	if steps < 1 || steps > plan.MostSteps {
		return fmt.Errorf("a record is held for 1 to %d steps, not %d", plan.MostSteps, steps)
	}
	return nil
}
