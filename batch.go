package fzr

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/batch"
	"github.com/fzr-lang/fzr/internal/kernel/vector"
	"github.com/fzr-lang/fzr/internal/plan/vectorise"
)

// EvalBatch is EvalFloats for many records, which lie one after another in two
// slices. It gives the same numbers faster, and shares a long batch among the
// cores. It returns the fault of the first faulty record if there is one, and
// otherwise the first error that matches ErrNoValue.
func (m *Model) EvalBatch(in, out []float64) error {
	if m.notFloats != nil {
		return m.notFloats
	}
	inputs, outputs := m.program.Model.InputCells(), len(m.outputCells)
	rows := (len(in) + len(out)) / max(1, inputs+outputs)
	if len(in) != rows*inputs || len(out) != rows*outputs {
		return fmt.Errorf("the model maps each %d numbers to %d, not %d to %d", inputs, outputs, len(in), len(out))
	}
	if overlap(in, out) {
		in = slices.Clone(in)
	}
	if rows < vector.Stride && m.program.Model.Facts == nil {
		var errs batch.Errors
		m.evalEach(in, out, 0, rows, &errs)
		return errs.Err()
	}
	plan := m.program.Columns()
	return batch.Run(floatBatch{m, plan, in, out, inputs, outputs}, rows, vectorise.Grain(m.program.Model, plan))
}

func overlap(a, b []float64) bool {
	address := func(x *float64) uintptr { return uintptr(unsafe.Pointer(x)) }
	return len(a) > 0 && len(b) > 0 && address(&a[0]) <= address(&b[len(b)-1]) && address(&b[0]) <= address(&a[len(a)-1])
}

func (m *Model) evalEach(in, out []float64, from, to int, errs *batch.Errors) {
	machine := m.machines.Get().(*data.Evaluator)
	inputs, outputs := len(machine.Inputs()), len(m.outputCells)
	for i := from; i < to; i++ {
		if err := m.stepFloats(machine, nil, in[i*inputs:][:inputs], out[i*outputs:][:outputs]); err != nil {
			errs.Note(i, err, ErrNoValue)
		}
	}
	m.machines.Put(machine)
}

type floatBatch struct {
	model           *Model
	plan            *vector.Plan // may be nil
	in, out         []float64
	inputs, outputs int // cells in a record
}

// Run implements batch.Job.
func (b floatBatch) Run(from, to int) batch.Errors {
	if b.plan == nil {
		return b.each(from, to)
	}
	return b.plan.Run(from, to, b.load, b.store, b.each)
}

func (b *floatBatch) each(from, to int) (errs batch.Errors) {
	b.model.evalEach(b.in, b.out, from, to, &errs)
	return errs
}

func (b *floatBatch) load(columns []vector.Column, from, to int) {
	for cell := range b.inputs {
		in, width := b.in[from*b.inputs+cell:], b.inputs
		for i := range columns[cell][:to-from] {
			columns[cell][i] = in[i*width]
		}
	}
}

func (b *floatBatch) store(columns []vector.Column, from, to int) {
	for cell, column := range b.plan.Outputs {
		out, width := b.out[from*b.outputs+cell:], b.outputs
		for i, x := range columns[column][:to-from] {
			out[i*width] = x
		}
	}
}
