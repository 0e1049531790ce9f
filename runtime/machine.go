package runtime

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// Machine evaluates one record at a time: call SetRecord and Run, and read Cells.
type Machine struct {
	*Program
	Options Options
	// Given is the record's facts, all of input relations. Like Inputs, it stays as
	// it is from one Run to the next.
	Given []plan.Fact

	texts     []string // by slot, in a model that has any
	parts     []string // of a concat
	joiner    *joiner  // nil until a model with facts has run
	state     State    // of the last Run
	frame     []float64
	registers []float64 // start with the frame
	bits      []int64   // the same memory, for comparing degrees
	fuzzy     fuzzy.Work
	signals   signals
	blocks    []block   // by the program's engineSteps
	learners  []learner // among those

	trace   *explain.Trace // nil until something is described
	tracing bool           // an explanation is being recorded

	derived map[*plan.Clause]bool // nil unless a Coverage watches
}

// Options are how a machine works. Each zero value is the default.
type Options struct {
	Context  context.Context // ends long work with its error
	Facts    *facts.Store    // for all records
	MaxFacts int             // that one record may derive
	Jobs     int             // threads that one record may use
	Seed     *uint64         // replaces the model's
	Frozen   bool            // no block learns online
}

// NewMachine returns a machine for one goroutine.
func (p *Program) NewMachine() *Machine {
	m := &Machine{Program: p}
	if len(p.Model.Texts)+len(p.besideCells) > 0 {
		m.texts = make([]string, len(p.Model.Slots))
	}
	p.assembler.equip(m)
	m.startBlocks()
	return m
}

// startBlocks gives the machine blocks that have learned nothing.
func (m *Machine) startBlocks() {
	m.blocks, m.learners = nil, nil
	for _, newBlock := range m.newBlocks {
		b := newBlock()
		if l, learns := b.(learner); learns {
			m.learners = append(m.learners, l)
		}
		m.blocks = append(m.blocks, b)
	}
}

// Inputs returns the cells that a record fills. An input's start at its Given
// slot, and NaN means that it is absent.
func (m *Machine) Inputs() []float64 { return m.frame[:m.inputCells] }

// SetRecord makes a record the machine's, until the next SetRecord. It copies only the cells.
func (m *Machine) SetRecord(record plan.Record) {
	copy(m.Inputs(), record.Cells)
	m.Given = record.Facts
	for _, input := range m.besideCells {
		if input.Kind == plan.Name {
			m.SetName(input, record.Name(input))
		} else {
			m.SetSignal(input, record.Signals[input])
		}
	}
}

// InputRecord returns the machine's record. Its cells are the machine's own, so a record
// that is filled in their place costs SetRecord nothing.
func (m *Machine) InputRecord() plan.Record {
	record := plan.Record{Cells: m.Inputs(), Facts: m.Given}
	for _, input := range m.besideCells {
		if input.Kind == plan.Name {
			record.SetName(input, m.texts[input.Given])
		} else {
			record.SetSignal(input, m.Signal(input))
		}
	}
	return record
}

// Run evaluates the record in Inputs, and then advances the state, if there is
// one. After an error, which is a *value.Fault or the context's, the state is as it was.
// With a state, even an empty one, the machine also learns where the model says so.
func (m *Machine) Run(state State) error {
	if m.remembered.Events != nil {
		m.state = state
	}
	if len(m.Model.Memories) > 0 {
		m.recall(state)
	}
	for _, step := range m.steps {
		if err := step(m); err != nil {
			return err
		}
	}
	for i := 0; i < len(m.learners) && state != nil && !m.Options.Frozen; i++ {
		if err := m.learners[i].learn(m); err != nil {
			return err
		}
	}
	if state != nil {
		m.remember(state)
	}
	return nil
}

// Observe completes a successful Run with the degree of every term.
func (m *Machine) Observe() {
	for _, step := range m.details {
		_ = step(m) // a detail assigns, or repeats a step that has just succeeded
	}
}

// Cells returns a variable's value, until the next Run. Any but an output's
// needs Observe.
func (m *Machine) Cells(v *plan.Variable) []float64 { return m.frame[v.Value:][:v.Cells()] }

// Frame returns every slot, until the next Run.
func (m *Machine) Frame() []float64 { return m.frame }

// Degree returns a term's degree after Observe, or NaN if it is unknown.
func (m *Machine) Degree(t *plan.Term) float64 { return m.frame[t.Degree] }

// Clamped reports whether terms saw an input other than it was given.
func (m *Machine) Clamped() bool {
	for _, admit := range m.clamps {
		if math.Abs(m.frame[admit.From]-m.frame[admit.To]) > 0 {
			return true
		}
	}
	return false
}

// A block is an engine's step in one machine, with all that the engine keeps there.
// While the machine is tracing, run keeps its evidence.
type block interface{ run(m *Machine) error }

// A learner is a block that records teach.
type learner interface {
	block
	// learn takes in the record of a successful Run.
	learn(m *Machine) error
	// fork returns a block that knows as much, and must learn no more.
	fork() block
}

// prepare does the work on a step that all machines share, and returns what makes a machine's block.
func prepare(step plan.EngineStep) func() block {
	if step, learns := step.(plan.Trainable); learns && step.AwaitsTraining() {
		return func() block { return untrained{step.Defines()} }
	}
	switch step := step.(type) {
	case *plan.Hopfield:
		return func() block { return &hopfieldBlock{step: step} }
	case *plan.Patterns:
		network := step.Network()
		return func() block { return &patternsBlock{step, network} }
	case *plan.Process:
		evaluator := process.NewEvaluator(step.Network)
		return func() block { return &processBlock{step: step, evaluator: evaluator} }
	case *plan.Resonance:
		return func() block { return newResonanceBlock(step) }
	}
	panic(fmt.Sprintf("runtime: no block for %T", step))
}

// blockOf returns the block of one of the model's steps.
func (m *Machine) blockOf(step plan.EngineStep) block {
	return m.blocks[slices.Index(m.engineSteps, step)]
}

// untrained spares each engine a step that awaits training.
type untrained struct{ *plan.Variable }

func (v untrained) run(*Machine) error {
	cause := plan.Untrained
	if instead := stdlib.Engines.Find(v.Engine).Untrained; instead != "" {
		cause += ", or " + instead
	}
	return &value.Fault{Variable: lang.Quote(v.Name), Cause: cause}
}
