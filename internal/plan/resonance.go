package plan

import (
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/resonance"
)

// Resonate recognises a reading.
type Resonate struct {
	Variable *Variable
	Memory   *resonance.Memory
	Names    []string // of the categories that the source lists
	Online   bool     // the reading is learned too, once its record has proved sound
	Reading  Slot     // the first, with one for each of the memory's Inputs
	Result   Slot     // the first of resonance.Cells
}

// Reads implements Step.
func (s *Resonate) Reads(visit func(Slot)) {
	for i := range Slot(len(s.Memory.Inputs)) {
		visit(s.Reading + i)
	}
}

// Writes implements EngineStep.
func (s *Resonate) Writes(visit func(Slot)) {
	for i := range Slot(resonance.Cells) {
		visit(s.Result + i)
	}
}

// Defines implements EngineStep.
func (s *Resonate) Defines() *Variable { return s.Variable }

// AwaitsTraining implements Trainable.
func (s *Resonate) AwaitsTraining() bool { return s.Memory.Learned == nil && !s.Online }

// Resonators lists the model's resonance steps.
func (m *Model) Resonators() []*Resonate { return StepsOf[*Resonate](m) }

// Learners lists those that learn online.
func (m *Model) Learners() (list []*Resonate) {
	for _, step := range m.Resonators() {
		if step.Online {
			list = append(list, step)
		}
	}
	return list
}

// Stateful reports whether a record's outputs may depend on earlier records.
func (m *Model) Stateful() bool { return len(m.Memories) > 0 || m.Learners() != nil }

// Keeping describes the model's state, for saving and restoring it.
func (m *Model) Keeping() resonance.Keeping {
	keeping, names := resonance.Keeping{Cells: len(m.Memories)}, []string{}
	for _, memory := range m.Memories {
		names = append(names, m.Slots[memory.Previous])
	}
	keeping.Names = strings.Join(names, ", ")
	for _, step := range m.Learners() {
		keeping.Memories = append(keeping.Memories, step.Memory)
	}
	return keeping
}
