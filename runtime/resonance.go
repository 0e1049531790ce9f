package runtime

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/resonance"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
)

type resonanceBlock struct{ step *plan.Resonance }

// An onlineBlock is a resonance block that learns from the records of every id.
type onlineBlock struct {
	resonanceBlock
	stream resonance.Stream
}

func newResonanceBlock(step *plan.Resonance) block {
	if step.Online {
		return &onlineBlock{resonanceBlock: resonanceBlock{step}}
	}
	return resonanceBlock{step}
}

func (b resonanceBlock) reading(m *Machine) []float64 {
	return m.frame[b.step.Reading:][:len(b.step.Memory.Inputs)]
}
func (b resonanceBlock) result(m *Machine) []float64 {
	return m.frame[b.step.Result:][:resonance.Cells]
}

func (b resonanceBlock) run(m *Machine) error {
	if m.tracing {
		m.keep(b.step.Variable, b.step.Memory)
	}
	return b.step.Memory.Recognise(b.reading(m), b.result(m))
}

func (b *onlineBlock) run(m *Machine) error {
	if m.tracing {
		m.keep(b.step.Variable, b.stream.Memory(b.step.Memory)) // as it is before this record teaches it
	}
	return b.stream.Read(b.step.Memory, b.reading(m), b.result(m))
}

func (b *onlineBlock) learn(m *Machine) error { return b.stream.Learn(b.step.Memory, b.reading(m)) }
func (b *onlineBlock) fork() block            { return new(*b) }

// Memory returns what a step knows, with all that the machine has learned online.
func (m *Machine) Memory(step *plan.Resonance) *resonance.Memory {
	if step.Online {
		return m.blockOf(step).(*onlineBlock).stream.Memory(step.Memory)
	}
	return step.Memory
}

// IsFull reports whether the last Run needed a category beyond some block's limit.
func (m *Machine) IsFull() bool {
	return slices.ContainsFunc(m.learners, func(l learner) bool { return l.(*onlineBlock).result(m)[resonance.FullCell] == 1 })
}

// Save returns the stored form of what the machine has learned, and of the state of each id.
func (m *Machine) Save(states map[string]State) ([]byte, error) {
	previous := make(map[string][]value.Memory, len(states))
	for id, state := range states {
		previous[id] = state
	}
	var streams []resonance.Stream
	for _, l := range m.learners {
		streams = append(streams, l.(*onlineBlock).stream)
	}
	return m.Model.StateFormat().Save(streams, previous)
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
	for i, l := range m.learners {
		l.(*onlineBlock).stream = streams[i]
	}
	return states, nil
}
