package prove

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// Declarations lists how the inputs and outputs of two versions differ.
func Declarations(old, now *plan.Model) (list []string) {
	compare := func(role string, olds, nows []*plan.Variable) {
		for _, v := range olds {
			if other := Namesake(nows, v); other == nil {
				list = append(list, fmt.Sprintf("the %s %s is gone", role, lang.Quote(v.Name)))
			} else if declared(v) != declared(other) {
				list = append(list, fmt.Sprintf("the %s %s was %s, and is %s", role, lang.Quote(v.Name), declared(v), declared(other)))
			}
		}
		for _, v := range nows {
			if Namesake(olds, v) == nil {
				list = append(list, fmt.Sprintf("the %s %s is new", role, lang.Quote(v.Name)))
			}
		}
	}
	compare("input", old.Inputs, now.Inputs)
	compare("output", old.Outputs, now.Outputs)
	return list
}

// declared says what a variable takes or gives, and how a record's text is read for it.
func declared(v *plan.Variable) string {
	text, isInput := "a "+v.Kind.String(), v.Syntax.Role == lang.Input
	switch {
	case v.Time != nil:
		if text = "a time"; v.Time.Zone != nil {
			text += " in " + v.Time.Zone.Name
		}
		text += map[clock.Order]string{clock.DayFirst: " with the day first", clock.MonthFirst: " with the month first"}[v.Time.Order]
	case v.Kind == plan.Set: // its degrees go by their places
		text += " over " + fmt.Sprint(v.Elements)
	case v.Elements != nil:
		text += " over " + fmt.Sprint(slices.Sorted(slices.Values(v.Elements)))
	}
	if v.Kind.IsNumeric() && isInput && (v.Time == nil || v.Syntax.Range != nil) {
		text += fmt.Sprintf(" in %s..%s", lang.FormatNumber(v.Low), lang.FormatNumber(v.High))
	}
	if v.Otherwise != "" {
		text += " that takes any other text for " + lang.Quote(v.Otherwise)
	}
	if v.Optional && isInput {
		text += " or missing"
	}
	if v.Column != v.Name && isInput {
		text += fmt.Sprintf(" from the column %q", v.Column)
	}
	return text
}

// Namesake returns the variable of a list that has another's name, or nil.
func Namesake(list []*plan.Variable, v *plan.Variable) *plan.Variable {
	if i := slices.IndexFunc(list, func(other *plan.Variable) bool { return other.Name == v.Name }); i >= 0 {
		return list[i]
	}
	return nil
}

// Comparable refuses versions that no one record suits, or that have no output in common.
func Comparable(old, now *plan.Model) error {
	for _, v := range old.Inputs {
		other := Namesake(now.Inputs, v)
		if other != nil && (v.Kind != other.Kind || v.Kind == plan.Set && !slices.Equal(v.Elements, other.Elements) ||
			v.Kind.IsNumeric() && !rangeOf(v).Meet(rangeOf(other)).HasNumbers()) {
			return fmt.Errorf("no value of the input %s suits both models", lang.Quote(v.Name))
		}
	}
	if !slices.ContainsFunc(old.Outputs, func(v *plan.Variable) bool { return Namesake(now.Outputs, v) != nil }) {
		return fmt.Errorf("%s and %s have no output of the same name", old.Name, now.Name)
	}
	return nil
}

// beside lowers another version into a frame's graph, on the records that suit both.
func (p *Prover) beside(old *Frame) (now *Frame, given []Node) {
	g := old.Graph
	var numbers []*plan.Variable
	shared := map[plan.Slot]Node{}
	for _, v := range old.Model.Inputs {
		for cell := range plan.Slot(v.Cells()) { // so that a point has all inputs
			old.Slot(v.Given + cell)
		}
		switch other, x := Namesake(p.Model.Inputs, v), old.Slot(v.Given); {
		case other == nil:
		case v.Kind == plan.Number:
			shared[other.Given], numbers = x, append(numbers, v)
		case v.Kind == plan.Category:
			shared[other.Given] = g.renumbered(x, v.Elements, other.Elements)
			given = append(given, g.Apply(op.Otherwise, g.Apply(op.AtLeast, shared[other.Given], g.Const(0)), g.Const(1)))
			g.dimOf(x).Range.NaN = v.Optional && other.Optional
		}
	}
	for _, v := range numbers {
		d := g.dimOf(old.Slot(v.Given))
		d.Range = d.Range.Meet(rangeOf(Namesake(p.Model.Inputs, v)))
	}
	lower := func() *Frame {
		f := p.Lower(g)
		f.refusing = old.refusing
		maps.Copy(f.nodes, shared)
		return f
	}
	// By induction, versions that remember the same values of each record have the same previous ones.
	now, alike := lower(), maps.Equal(old.memories, p.memories)
	for previous := range plan.Slot(len(old.Model.Slots)) {
		if current, is := old.memories[previous]; is {
			old.Slot(previous)
			alike = alike && old.Slot(current) == now.Slot(current)
		}
	}
	if !alike {
		maps.DeleteFunc(g.named, func(_ string, d *Dim) bool { return d.Kind == Previous })
		now = lower()
	}
	return now, given
}

// renumbered gives an element its place in another list, or -1.
func (g *Graph) renumbered(x Node, from, to []string) Node {
	if slices.Equal(from, to) {
		return x
	}
	result := g.Const(math.NaN())
	for i, element := range from {
		result = g.When(g.Apply(op.Equal, x, g.Const(float64(i))), g.Const(float64(slices.Index(to, element))), result)
	}
	return result
}

// carry makes a record of another version into one of this frame's, which takes its other inputs from a point.
func (f *Frame) carry(from *plan.Model, record plan.Record, point Point) (_ plan.Record, ok bool) {
	own := f.record(point, nil, nil)
	for _, v := range from.Inputs {
		other := Namesake(f.Model.Inputs, v)
		if other == nil {
			continue
		}
		cells := own.CellsOf(other)
		switch copy(cells, record.CellsOf(v)); {
		case v.Kind == plan.Name:
			own.SetName(other, record.Name(v))
		case v.Kind == plan.Signal:
			own.SetSignal(other, record.Signals[v])
		case v.Kind == plan.Category && !math.IsNaN(cells[0]):
			if cells[0] = float64(slices.Index(other.Elements, v.Elements[int(cells[0])])); cells[0] < 0 {
				return own, false
			}
		}
	}
	for _, fact := range record.Facts {
		r := f.Model.Relation(fact.Relation.Name)
		if !slices.Contains(f.Model.InputRelations(), r) {
			continue
		} else if !slices.EqualFunc(r.Columns, fact.Relation.Columns, func(a, b plan.Column) bool { return a.IsNumber == b.IsNumber }) {
			return own, false
		}
		fact.Relation = r
		own.Facts = append(own.Facts, fact)
	}
	return own, true
}
