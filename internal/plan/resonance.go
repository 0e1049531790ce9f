package plan

import (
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
