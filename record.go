package fzr

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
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

func (m *Model) fill(machine *runtime.Machine, r Record) (err error) {
	used := 0
	if machine.Given = machine.Given[:0]; m.unsupplied == nil && fillNumbers(machine, r) {
		return nil
	}
	if given, ok := r[factsKey].([]Fact); ok {
		used++
		if machine.Given, err = resolve(machine.Given, machine.Model, given); err != nil {
			return err
		}
	} else if m.unsupplied != nil {
		return m.unsupplied
	}
	for _, input := range machine.Model.Inputs {
		given, present := r[input.Name]
		if present {
			used++
		}
		if text, ok := given.(string); ok && input.Kind == plan.Name {
			machine.SetName(input, text)
		} else if samples, ok := given.([]float64); ok && input.Kind == plan.Signal {
			machine.SetSignal(input, samples)
		} else if err := fill(machine.Inputs()[input.Given:][:input.Cells()], input, given); err != nil {
			return fmt.Errorf("%s %w", lang.Quote(input.Name), err)
		}
	}
	if used < len(r) { // or a misspelt optional input would pass as absent
		return r.unknownName(machine.Model.Inputs)
	}
	return nil
}

// fillNumbers is the short way for a record that is just a float64 for each input.
func fillNumbers(machine *runtime.Machine, r Record) bool {
	cells := machine.Inputs()
	for _, input := range machine.Model.Inputs {
		x, ok := r[input.Name].(float64)
		if !ok || input.Kind != plan.Number || math.IsNaN(x) {
			return false
		}
		cells[input.Given] = x
	}
	return len(r) == len(machine.Model.Inputs)
}

func (r Record) unknownName(inputs []*plan.Variable) error {
	var names, unknown []string
	for _, input := range inputs {
		names = append(names, input.Name)
	}
	for name, given := range r {
		if _, isFacts := given.([]Fact); !slices.Contains(names, name) && (name != factsKey || !isFacts) {
			unknown = append(unknown, name)
		}
	}
	return lang.Hinted(fmt.Errorf("there is no input %q", slices.Min(unknown)), slices.Min(unknown), names)
}

func fill(cells []float64, v *plan.Variable, given any) error {
	switch given := given.(type) {
	case nil:
		for i := range cells {
			cells[i] = math.NaN()
		}
		return nil
	case float64:
		return v.SetNumbers(cells, given)
	case []float64:
		return v.SetNumbers(cells, given...)
	case bool:
		if v.Kind == plan.Number && v.Low == 0 && v.High == 1 {
			return v.SetNumbers(cells, truth[given])
		}
	case string:
		index := slices.Index(v.Elements, given)
		if index < 0 {
			return lang.Hinted(fmt.Errorf("cannot be %q", given), given, v.Elements)
		}
		v.SetElement(cells, index)
		return nil
	}
	if number := reflect.ValueOf(given); number.CanConvert(float64Type) {
		return v.SetNumbers(cells, number.Convert(float64Type).Float())
	}
	return fmt.Errorf("cannot be a %T", given)
}

var (
	float64Type = reflect.TypeFor[float64]()
	truth       = map[bool]float64{true: 1}
)

func putOutputs(out Record, machine *runtime.Machine) {
	for _, v := range machine.Model.Outputs {
		switch cells := machine.Cells(v); {
		case math.IsNaN(cells[0]):
			out[v.Name] = nil
		case v.Kind == plan.Facts:
			out[v.Name] = listFacts(machine, v.Relations...)
		case v.Kind == plan.Number:
			out[v.Name] = cells[0]
		case v.Kind == plan.Category:
			out[v.Name] = v.Elements[int(cells[0])]
		default:
			out[v.Name] = slices.Clone(cells)
		}
	}
}
