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
