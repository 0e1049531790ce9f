package plan

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/process"
)

// The limits of a process network.
const (
	MaxSamples   = 1 << 14 // that signals are stretched to
	MaxFunctions = 256
)

// NetworkFormat is the latest version of the lines that hold a trained process network.
// A network without shapes is in format 1.
const NetworkFormat = 2

// Bases spells each process.Basis.
var Bases = []string{process.Cosine: "cosine", process.Trigonometric: "trigonometric", process.Legendre: "legendre", process.Walsh: "walsh"}

// Process is the step of a fuzzy process neural network.
type Process struct {
	Variable *Variable
	Settings ProcessSettings
	Layout   process.Layout   // only its names and Plain
	Network  *process.Network // nil until it is trained
	Lines    []int            // of each rule

	// Its signals are inputs, or else each is Window slots with a number's latest values.
	Signals []*Variable
	Clock   *Variable // their timestamps; may be nil
	Windows []Slot
	Window  int

	Plain      []Slot // side by side
	PlainNames []string
	Novelty    Slot // the outputs follow it
	Outputs    int
}

// ProcessSettings are what a model asks of training. Each zero value leaves it open.
type ProcessSettings struct {
	Basis     process.Basis
	Functions int
	Rules     int
	Texture   Texture
	Rates     Rates
}

// Texture says whether a network reads the texture or the shapes of its signals.
type Texture uint8

// The choices.
const (
	TextureAuto Texture = iota
	TextureOn
	TextureOff
)

// Rates are the step sizes of gradient descent.
type Rates struct{ Conclusions, Centres, Widths float64 }

// Defines implements EngineStep.
func (s *Process) Defines() *Variable { return s.Variable }

// AwaitsTraining implements Trainable.
func (s *Process) AwaitsTraining() bool { return s.Network == nil }

// Reads implements Step.
func (s *Process) Reads(visit func(Slot)) {
	for _, signal := range s.Signals {
		visit(signal.Given)
	}
	for _, first := range s.Windows {
		for i := range Slot(s.Window) {
			visit(first + i)
		}
	}
	for _, slot := range s.Plain {
		visit(slot)
	}
}

// Writes implements EngineStep.
func (s *Process) Writes(visit func(Slot)) {
	for i := range Slot(1 + s.Outputs) {
		visit(s.Novelty + i)
	}
	if s.Variable.Kind == Category {
		visit(s.Variable.Given)
	}
}

// ProcessOf returns the step that defines a variable, or nil if it is no process network.
func (m *Model) ProcessOf(v *Variable) *Process {
	step, _ := m.StepOf(v).(*Process)
	return step
}

// ReaderOf returns the first network that takes a signal as an argument, or nil.
func (m *Model) ReaderOf(signal *Variable) *Process {
	for _, step := range m.Steps {
		if step, ok := step.(*Process); ok && slices.Contains(step.Signals, signal) {
			return step
		}
	}
	return nil
}
