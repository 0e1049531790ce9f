package runtime

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/resonance"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
)

func init() { engines["resonance"] = resonateOperation }

func resonateOperation(engineStep plan.EngineStep) operation {
	step := engineStep.(*plan.Resonance)
	return func(m *Machine) error {
		if m.tracing {
			m.keep(step.Variable, m.Memory(step)) // as it is before this record teaches it
		}
		if step.Online {
			return m.stream(step).Read(step.Memory, m.reading(step), m.result(step))
		}
		return step.Memory.Recognise(m.reading(step), m.result(step))
	}
}

func (m *Machine) reading(step *plan.Resonance) []float64 {
	return m.frame[step.Reading:][:len(step.Memory.Inputs)]
}

func (m *Machine) result(step *plan.Resonance) []float64 {
	return m.frame[step.Result:][:resonance.Cells]
}

func (m *Machine) stream(step *plan.Resonance) *resonance.Stream {
	return &m.streams[slices.Index(m.learners, step)]
}

// Memory returns what a step knows, with all that the machine has learned online.
func (m *Machine) Memory(step *plan.Resonance) *resonance.Memory {
	if step.Online {
		return m.stream(step).Memory(step.Memory)
	}
	return step.Memory
}

// learn teaches the streams a sound record.
func (m *Machine) learn() error {
	for i, step := range m.learners {
		if err := m.streams[i].Learn(step.Memory, m.reading(step)); err != nil {
			return err
		}
	}
	return nil
}

// IsFull reports whether the last Run needed a category beyond some block's limit.
func (m *Machine) IsFull() bool {
	return slices.ContainsFunc(m.learners, func(step *plan.Resonance) bool { return m.result(step)[resonance.FullCell] == 1 })
}

// Save returns the stored form of what the machine has learned, and of the state of each id.
func (m *Machine) Save(states map[string]State) ([]byte, error) {
	previous := make(map[string][]value.Memory, len(states))
	for id, state := range states {
		previous[id] = state
	}
	return m.Model.StateFormat().Save(m.streams, previous)
}

// Restore goes on from what Save returned. After an error the machine is as it was.
func (m *Machine) Restore(data []byte) (map[string]State, error) {
	streams, previous, err := m.Model.StateFormat().Restore(data)
	if err != nil {
		return nil, err
	}
	states := make(map[string]State, len(previous))
	for id, cells := range previous {
		states[id] = cells
	}
	m.streams = streams
	return states, nil
}
