package fzr

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Record holds values by their variables' exact names:
//
//   - any Go number for a number, or a bool for one on 0..1;
//   - a string for an element or a name;
//   - a []float64 for the degrees of a set, the corners of a fuzzy number or the
//     samples of a signal;
//   - a sorted []Fact for an output that holds facts;
//   - nil, or no entry, for no value.
//
// The facts of all input relations are one []Fact, under "facts".
type Record map[string]any

const factsKey = "facts"

// Variable describes an input or an output.
type Variable struct {
	Name      string
	Low, High float64  // a number's range, which may be infinite
	Elements  []string // of a category or a set
	Optional  bool     // an input that may be absent
	// Cells is how many floats hold it: one for a number, one for a category (the
	// index of its element), one per element for a set, and four for a fuzzy number.
	Cells int
}

// Inputs lists the model's inputs in declaration order.
func (m *Model) Inputs() []Variable { return describe(m.program.Model.Inputs) }

// Outputs lists the model's outputs in declaration order.
func (m *Model) Outputs() []Variable { return describe(m.program.Model.Outputs) }

func describe(variables []*plan.Variable) (list []Variable) {
	for _, v := range variables {
		list = append(list, Variable{
			Name: v.Name, Low: v.Low, High: v.High, Elements: slices.Clone(v.Elements),
			Optional: v.Optional && v.Syntax.Role == lang.Input, Cells: v.Cells(),
		})
	}
	return list
}

func putOutputs(out Record, machine *data.Evaluator) {
	for _, v := range machine.Model.Outputs {
		if cells := machine.Cells(v); v.Kind == plan.Facts && !math.IsNaN(cells[0]) {
			out[v.Name] = listFacts(machine.Facts(v.Relations...))
		} else {
			out[v.Name] = data.CellsValue(v, cells)
		}
	}
}
