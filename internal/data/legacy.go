package data

import (
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/runtime"
)

// Inputs is the older way to a Binder's Row, for the callers that still use it.
type Inputs []input

// FactReader is the older name of a Binder.
type FactReader = Binder

// InputsOf prepares a model's inputs.
func InputsOf(model *plan.Model) Inputs { return NewBinder(model).inputs }

// Columns is a Binder's, without the facts.
func (inputs Inputs) Columns() []Column { return (&Binder{inputs: inputs}).Columns() }

// Fill gives a machine a row.
func (inputs Inputs) Fill(m *runtime.Machine, row *Record) error {
	record := m.InputRecord()
	err := (&Binder{inputs: inputs}).Row(&record, row)
	m.SetRecord(record)
	return err
}

// NewFactReader returns a binder whose Read finds the facts in a column.
func NewFactReader(model *plan.Model, column int, skip func(name string)) *Binder {
	b := NewBinder(model)
	b.column, b.Skip, b.Required = column, skip, nil
	return b
}
