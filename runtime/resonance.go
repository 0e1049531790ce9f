package runtime

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/resonance"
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
