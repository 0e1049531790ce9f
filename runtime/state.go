package runtime

import (
	"bytes"
	"io"
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/resonance"
	"github.com/fzr-lang/fzr/internal/kernel/state"
	"github.com/fzr-lang/fzr/internal/plan"
)

type (
	// State is what a model remembers of the earlier records of one id. Nil remembers nothing.
	State = *state.Series
	// States holds the State of each id, within a limit of memory.
	States = state.Table
)

// Remembers is the model's, at no cost.
func (p *Program) Remembers() bool { return len(p.Model.Memories)+len(p.remembered.Events) > 0 }

// NewState returns the state before a first record.
func (p *Program) NewState() State { return p.remembered.Format.NewSeries() }

// NewStates returns the states before any id has come.
func (p *Program) NewStates() *States { return p.remembered.Format.NewTable() }

// StateOf returns the state in which each memory has a given value, or none for NaN.
func (p *Program) StateOf(held func(plan.Memory) float64) State {
	s := p.NewState()
	for i, cell := range p.remembered.Cells {
		s.Cells[i].Keep(held(cell))
	}
	for i, window := range p.remembered.Windows {
		for slot := window.First; slot < window.Current(); slot++ {
			s.Windows[i].Keep(held(plan.Memory{Previous: slot, Current: slot + 1}), window.Length)
		}
	}
	return s
}

// recall reads a state into its slots.
func (m *Machine) recall(s State) {
	if s == nil {
		for _, memory := range m.Model.Memories {
			m.frame[memory.Previous] = math.NaN()
		}
		return
	}
	for i, cell := range m.remembered.Cells {
		m.frame[cell.Previous] = s.Cells[i].Recall()
	}
	for i, window := range m.remembered.Windows {
		s.Windows[i].Recall(m.frame[window.First:window.Current()])
	}
}

// remember advances a state.
func (m *Machine) remember(s State) {
	if s.Peeked {
		return
	}
	for i, cell := range m.remembered.Cells {
		s.Cells[i].Keep(m.frame[cell.Current])
	}
	for i, window := range m.remembered.Windows {
		s.Windows[i].Keep(m.frame[window.Current()], window.Length)
	}
	for i, step := range m.remembered.Events {
		step.Span.Keep(&s.Logs[i], &s.Clocks[i], m.frame[step.At], m.frame[step.Value], m.keyOf(step))
	}
}

// Save returns the stored form of what the machine has learned, and of the state of each id.
func (m *Machine) Save(states *States) []byte {
	return m.remembered.Format.Encode(states, resonance.SaveStreams(m.streams()))
}

// SaveTo writes what Save returns.
func (m *Machine) SaveTo(out io.Writer, states *States) error {
	return m.remembered.Format.Write(out, states, resonance.SaveStreams(m.streams()))
}

// Restore goes on from what Save returned, and names what the model remembers and that
// lacks. After an error the machine is as it was.
func (m *Machine) Restore(data []byte) (states *States, lacking []string, err error) {
	return m.RestoreFrom(bytes.NewReader(data))
}

// RestoreFrom is Restore in pieces, so that a large state is not held twice.
func (m *Machine) RestoreFrom(in io.Reader) (states *States, lacking []string, err error) {
	stored, err := m.remembered.Format.Read(in)
	if err != nil {
		return nil, nil, err
	}
	memories, streams := m.streams()
	clear(streams)
	if err := resonance.RestoreStreams(memories, stored.Learned, streams); err != nil {
		return nil, nil, err
	}
	for i, l := range m.learners {
		l.(*onlineBlock).stream = streams[i]
	}
	return stored.Table, stored.Lacking, nil
}

func (m *Machine) streams() (memories []*resonance.Memory, streams []resonance.Stream) {
	for _, l := range m.learners {
		b := l.(*onlineBlock)
		memories, streams = append(memories, b.step.Memory), append(streams, b.stream)
	}
	return memories, streams
}
