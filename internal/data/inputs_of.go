package data

import (
	"math"

	"github.com/fzr-lang/fzr/internal/plan"
)

// InputsOf is the reverse of Binder.Map: it gives a record's values by name, and leaves out those that are absent.
func InputsOf(model *plan.Model, record plan.Record) map[string]any {
	values := map[string]any{}
	for _, v := range model.Inputs {
		switch {
		case math.IsNaN(record.Cells[v.Given]):
		case v.Kind == plan.Name:
			values[v.Name] = record.Name(v)
		case v.Kind == plan.Signal:
			values[v.Name] = record.Signals[v]
		default:
			values[v.Name] = CellsValue(v, record.CellsOf(v))
		}
	}
	return values
}
