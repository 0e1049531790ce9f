package plan

import (
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/resonance"
)

// Resonance recognises a reading.
type Resonance struct {
	Variable *Variable
	Memory   *resonance.Memory
	Names    []string // of the categories that the source lists
	Online   bool     // the reading is learned too, once its record has proved valid
	Reading  Slot     // the first, with one for each of the memory's Inputs
	Result   Slot     // the first of resonance.Cells
}

// Reads implements Step.
func (s *Resonance) Reads(visit func(Slot)) {
	for i := range Slot(len(s.Memory.Inputs)) {
		visit(s.Reading + i)
	}
}

// Writes implements EngineStep.
func (s *Resonance) Writes(visit func(Slot)) {
	for i := range Slot(resonance.Cells) {
		visit(s.Result + i)
	}
}

// Defines implements EngineStep.
func (s *Resonance) Defines() *Variable { return s.Variable }

// AwaitsTraining implements Trainable.
func (s *Resonance) AwaitsTraining() bool { return s.Memory.Learned == nil && !s.Online }

// ResonanceSteps lists the model's resonance steps.
func (m *Model) ResonanceSteps() []*Resonance { return StepsOf[*Resonance](m) }

// Learners lists those that learn online.
func (m *Model) Learners() (list []*Resonance) {
	for _, step := range m.ResonanceSteps() {
		if step.Online {
			list = append(list, step)
		}
	}
	return list
}

// Stateful reports whether a record's outputs may depend on earlier records.
func (m *Model) Stateful() bool { return len(m.Memories) > 0 || m.Learners() != nil }

// StateFormat describes the model's state, for saving and restoring it.
func (m *Model) StateFormat() resonance.StateFormat {
	format, names := resonance.StateFormat{Cells: len(m.Memories)}, []string{}
	for _, memory := range m.Memories {
		names = append(names, m.Slots[memory.Previous])
	}
	format.Names = strings.Join(names, ", ")
	for _, step := range m.Learners() {
		format.Memories = append(format.Memories, step.Memory)
	}
	return format
}
