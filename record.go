package fzr

import (
	"slices"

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
// The facts of all input relations are one []Fact, under "facts". An "id" is passed over,
// and any other name that is no input is an error.
//
// A record may also be what encoding/json has decoded: an input under its column, which
// may lie in nested maps, any list as a []any, and facts in the lists that fzr run takes.
type Record map[string]any

// Kind is the kind of value that a variable holds.
type Kind string

// The kinds, each with its Go type in a Record.
const (
	Number      Kind = "number"   // float64
	Category    Kind = "category" // string: one of the Elements
	Set         Kind = "set"      // []float64: a degree for each of the Elements
	FuzzyNumber Kind = "fuzzy"    // []float64: four corners
	Name        Kind = "name"     // string
	Facts       Kind = "facts"    // []Fact, of the Relations
	Signal      Kind = "signal"   // []float64: any number of samples
	Curve       Kind = "curve"    // []float64: a value for each of the Cells
)

// Variable describes an input or an output.
type Variable struct {
	Name      string
	Kind      Kind
	Column    string     // its name in data files and JSON
	Low, High float64    // a number's range, which may be infinite
	Elements  []string   // of a category or a set
	Relations []Relation // whose facts it holds
	Optional  bool       // an input that may be absent
	// Cells is how many floats hold it: one for a number, one for a category (the
	// index of its element), one per element for a set, and four for a fuzzy number.
	// An input relation has none.
	Cells int
}

// Relation describes a set of facts.
type Relation struct {
	Name    string
	Columns []Column
}

// Column is one place in a relation's facts. Its Kind is Number or Name.
type Column struct {
	Name string // "" unless the relation is declared
	Kind Kind
}

// Inputs lists the model's inputs in declaration order, and then its input relations.
func (m *Model) Inputs() []Variable {
	list := describe(m.program.Model.Inputs)
	for _, r := range m.program.Model.InputRelations() {
		list = append(list, Variable{
			Name: r.Name, Kind: Facts, Column: r.Name, Relations: describeRelations(r), Optional: !slices.Contains(m.binder.Required, r),
		})
	}
	return list
}

// Outputs lists the model's outputs in declaration order, output relations among them.
func (m *Model) Outputs() []Variable { return describe(m.program.Model.Outputs) }

func describe(variables []*plan.Variable) (list []Variable) {
	for _, v := range variables {
		list = append(list, Variable{
			Name: v.Name, Kind: Kind(v.Kind.String()), Column: v.Column, Low: v.Low, High: v.High, Elements: slices.Clone(v.Elements),
			Relations: describeRelations(v.Relations...), Optional: v.Optional && v.Syntax.Role == lang.Input, Cells: v.Cells(),
		})
	}
	return list
}

func describeRelations(relations ...*plan.Relation) (list []Relation) {
	for _, r := range relations {
		columns := make([]Column, len(r.Columns))
		for i, column := range r.Columns {
			if columns[i] = (Column{column.Name, Name}); column.IsNumber {
				columns[i].Kind = Number
			}
		}
		list = append(list, Relation{r.Name, columns})
	}
	return list
}
