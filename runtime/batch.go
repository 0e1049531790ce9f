package runtime

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/cpu"
	"github.com/fzr-lang/fzr/internal/kernel/vector"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/vectorise"
)

// Columns returns the plan for many records at once, each the first of its id, or
// nil if a Machine does better. It costs a model nothing until its first use.
func (p *Program) Columns() *vector.Plan { return p.columns() }

func (p *Program) planColumns() *vector.Plan {
	return vectorise.Plan(p.Model, vectorise.Target{Portable: !cpu.HasAVX2, Kept: p.tallied()})
}

// tallied lists the slots that tell whether an input was clamped, or a default applied.
func (p *Program) tallied() (slots []plan.Slot) {
	for _, admit := range p.clamps {
		slots = append(slots, admit.From, admit.To)
	}
	for _, output := range p.Model.Outputs {
		slots = append(slots, output.Given)
	}
	return slots
}

// A Block runs up to vector.Rows records ahead of a machine: Put each, Run, and
// then Take each in place of the machine's own Run.
type Block struct {
	machine *Machine
	plan    *vector.Plan
	block   *vector.Block
	slots   []plan.Slot // that Take fills
	columns []int32     // from these
	valid   uint64      // a bit for each row
}

// NewBlock returns nil if the model remembers, or gains nothing by a Block.
func (m *Machine) NewBlock() *Block {
	if m.Model.Stateful() || m.Columns() == nil {
		return nil
	}
	b := &Block{machine: m, plan: m.Columns(), block: m.Columns().Borrow()}
	for _, output := range m.Model.Outputs {
		for i := range plan.Slot(output.Cells()) {
			b.slots = append(b.slots, output.Value+i)
		}
	}
	b.slots, b.columns = append(b.slots, m.tallied()...), slices.Concat(b.plan.Outputs, b.plan.Kept)
	return b
}

// Clear forgets all rows.
func (b *Block) Clear() { b.valid = 0 }

// Put copies the machine's Inputs to a row.
func (b *Block) Put(row int) {
	for cell, x := range b.machine.Inputs() {
		b.block.Columns[cell][row] = x
	}
	b.valid |= 1 << row
}

// Run evaluates the rows.
func (b *Block) Run() { b.valid &^= b.plan.Eval(b.block, vector.Rows) }

// Take gives the machine a row's outputs, and what Clamped needs. It reports false
// if the row was not put, or may be faulty.
func (b *Block) Take(row int) bool {
	if b.valid>>row&1 == 0 {
		return false
	}
	for i, slot := range b.slots {
		b.machine.frame[slot] = b.block.Columns[b.columns[i]][row]
	}
	return true
}

// A Sweep evaluates one record again and again, with other numbers for some of its
// variables. It repeats only the steps that those numbers reach.
type Sweep struct {
	// Deduces says that the numbers reach clauses or an engine that reads facts, so
	// each evaluation is a whole one, and may take long.
	Deduces bool

	twin       *Machine
	varied     []*plan.Variable
	operations []operation
}

// Sweep starts from the last successful Run, which it leaves as it is. The varied
// variables are inputs or computed numbers, and the wanted slots are to be read.
func (m *Machine) Sweep(varied []*plan.Variable, wanted ...plan.Slot) *Sweep {
	s := &Sweep{twin: m.twin(), varied: varied}
	steps := m.Model.Steps
	if slices.ContainsFunc(m.Model.Details, func(step plan.Step) bool { return writesAny(step, wanted) }) {
		steps = slices.Concat(steps, m.Model.Details)
	}
	reached := make([]bool, len(m.frame))
	for _, v := range varied {
		for i := range v.Cells() {
			reached[int(v.Given)+i] = true
		}
	}
	var repeated []plan.Step
	for i, step := range steps {
		reads := false
		step.Reads(func(slot plan.Slot) { reads = reads || reached[slot] })
		if _, readsFacts := step.(plan.FactStep); reads && readsFacts {
			if s.Deduces = slices.ContainsFunc(steps[i:], func(step plan.Step) bool { return writesAny(step, wanted) }); s.Deduces {
				s.operations = append([]operation{begin}, s.assemble(steps, m.frame)...)
				return s
			}
			break
		}
		if reads {
			repeated = append(repeated, step)
			plan.Writes(step, func(slot plan.Slot) { reached[slot] = true })
		}
	}
	s.operations = s.assemble(repeated, m.frame)
	return s
}

// twin shares the record's facts, names and signals, and all that has been learned.
// It learns no more.
func (m *Machine) twin() *Machine {
	twin := m.NewMachine()
	for i, b := range m.blocks {
		if l, learns := b.(learner); learns {
			twin.blocks[i] = l.fork()
		}
	}
	twin.Given, twin.texts, twin.Options, twin.signals.samples = m.Given, slices.Clone(m.texts), m.Options, m.signals.samples
	twin.Options.Frozen = true
	return twin
}

// assemble leaves out the formulas of the varied variables, and starts the twin from a frame.
func (s *Sweep) assemble(steps []plan.Step, frame []float64) []operation {
	computesVaried := func(step plan.Step) bool {
		assign, ok := step.(*plan.Assign)
		return ok && slices.ContainsFunc(s.varied, func(v *plan.Variable) bool { return v.Given <= assign.To && assign.To < v.Given+plan.Slot(v.Cells()) })
	}
	a := newAssembler(s.twin.Model)
	operations := a.operations(slices.DeleteFunc(slices.Clone(steps), computesVaried))
	a.equip(s.twin)
	copy(s.twin.frame, frame)
	return operations
}

// At evaluates the record with a number for each varied variable. It returns the
// frame, which is valid until the next call.
func (s *Sweep) At(numbers ...float64) ([]float64, error) {
	frame := s.twin.frame
	hold := func() { // against the step that computes the variable
		for i, v := range s.varied {
			for cell := range v.Cells() {
				frame[int(v.Given)+cell] = numbers[i]
			}
		}
	}
	hold()
	for _, operation := range s.operations {
		if err := operation(s.twin); err != nil {
			return nil, err
		}
		hold()
	}
	return frame, nil
}

func writesAny(step plan.Step, slots []plan.Slot) (found bool) {
	plan.Writes(step, func(slot plan.Slot) { found = found || slices.Contains(slots, slot) })
	return found
}
