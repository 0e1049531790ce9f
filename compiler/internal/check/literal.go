package check

import (
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/kernel/record"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
)

// literal reads a constant value of a variable.
func (c *Checker) literal(v *Variable, e lang.Expr) []float64 {
	_, isList := e.(*lang.List)
	switch {
	case v.Kind == plan.Signal:
		return []float64{float64(len(c.Samples(v.Variable, e)))}
	case v.Kind == plan.Curve:
		if points := c.PlainNumbers(lang.Quote(v.Name), e, v.Points); points != nil {
			return points
		}
	case v.Kind == plan.Name:
		if _, isName := e.(*lang.Name); !isName && !c.isConstant(nil, e) || tree.Spelling(e) == "" {
			c.Faults.Errorf(e, "type", "%s takes a name, or a text in double quotes", lang.Quote(v.Name))
		}
		return []float64{0}
	case v.Time != nil && isQuoted(e):
		return []float64{c.timeConstant(e, v.Time)}
	case v.Kind == plan.Set && isList:
		return c.degreeList(v, e)
	case v.Kind == plan.FuzzyNumber:
		return c.fuzzyNumber(v, e)
	case v.Kind == plan.Number && shapeCall(e) != nil, v.Kind != plan.Set && isList:
		c.Faults.Errorf(e, "type", "%s takes a crisp value", lang.Quote(v.Name)).Hintf("declare an input fuzzy, after its range or elements, to give it a set")
	case v.Kind == plan.Number:
		number := c.Constant(e)
		if !value.IsFinite(number) {
			c.Faults.Errorf(e, "value", "this is not a finite number")
		}
		return []float64{number}
	case e != v.Default && v.takesUnlisted(e):
		return []float64{float64(c.unlisted(v, e))}
	default:
		if t := c.element(v, e); t != nil && v.Kind == plan.Set {
			return t.row()
		} else if t != nil {
			return []float64{float64(t.Element)}
		}
	}
	return make([]float64, v.Cells())
}

// takesUnlisted reports a constant that is not among a category's elements as it is spelled, where that is no fault.
func (v *Variable) takesUnlisted(e lang.Expr) bool {
	return v.Otherwise != "" && tree.Spelling(e) != "" && v.termOf[tree.Spelling(e)] == nil
}

// unlisted returns the element that a record would give for such a constant.
func (c *Checker) unlisted(v *Variable, e lang.Expr) int {
	index, err := record.ElementOr(tree.Spelling(e), v.Elements, v.Otherwise)
	if err != nil {
		c.Faults.Errorf(e, "value", "%s %v", lang.Quote(v.Name), err)
	} else if _, err = record.Element(tree.Spelling(e), v.Elements); err == nil {
		if s := c.Record.Of(v.termOf[v.Elements[index]].Term); s != nil {
			s.Pinned = fmt.Sprintf("it is spelled %s at %s", lang.Text(e), e.Position().Where())
		}
	} else {
		c.Record.Note(e, symbol.Constant)
	}
	return index
}

func (c *Checker) fuzzyNumber(v *Variable, e lang.Expr) []float64 {
	items := []lang.Expr{e}
	if list, ok := e.(*lang.List); ok {
		items = list.Items
	} else if call := shapeCall(e); call != nil {
		if items = nil; call.Func.Text == "triangle" || call.Func.Text == "trapezoid" {
			items = call.Args
		}
	}
	corners := make([]float64, v.Cells())
	if v.SetNumbers(corners, c.constants(items)...) != nil || !slices.IsSorted(corners) || !value.IsFinite(corners[3]-corners[0]) {
		c.Faults.Errorf(e, "type", "a fuzzy input is a number, a triangle or a trapezoid, with its corners in rising order")
	}
	return corners
}

// degreeList reads a degree for each of a variable's elements.
func (c *Checker) degreeList(v *Variable, e lang.Expr) []float64 {
	list, ok := e.(*lang.List)
	if !ok || len(list.Items) != len(v.Elements) {
		c.Faults.Errorf(e, "type", "%s has %d elements, so this must list %[2]d degrees in square brackets", lang.Quote(v.Name), len(v.Elements))
		return make([]float64, len(v.Elements))
	}
	degrees := c.constants(list.Items)
	for i, degree := range degrees {
		if !(0 <= degree && degree <= 1) {
			c.Faults.Errorf(list.Items[i], "value", "a degree lies in 0..1")
		}
	}
	return degrees
}

func (c *Checker) constants(list []lang.Expr) []float64 {
	numbers := make([]float64, len(list))
	for i, e := range list {
		numbers[i] = c.Constant(e)
	}
	return numbers
}

// Constant reads a number that must be known now.
func (c *Checker) Constant(e lang.Expr) float64 {
	constant, ok := c.number(e, c.topScope()).Expr.(plan.Const)
	if !ok {
		c.Faults.Errorf(e, "value", "this must be a constant, and it changes with the record")
	}
	return float64(constant)
}

// ValueFor reads a constant value for a variable of another plan, and returns its cells.
func (c *Checker) ValueFor(of *plan.Variable, e lang.Expr) []float64 {
	v := &Variable{Variable: of, termOf: map[string]*Term{}}
	for i, element := range of.Elements {
		c.declareTerm(v, &lang.Name{Text: element}).Element = i
	}
	return c.literal(v, e)
}

// Samples reads a signal.
func (c *Checker) Samples(v *plan.Variable, e lang.Expr) []float64 {
	list, ok := e.(*lang.List)
	if !ok || len(list.Items) == 0 {
		c.Faults.Errorf(e, "type", "%s is a signal, and takes its samples in square brackets", lang.Quote(v.Name))
		return nil
	}
	return c.PlainNumbers(lang.Quote(v.Name), e, len(list.Items))
}

// PlainNumbers reads a list of so many finite numbers, or returns nil after a fault.
func (c *Checker) PlainNumbers(name string, e lang.Expr, count int) []float64 {
	if list, ok := e.(*lang.List); ok && len(list.Items) == count {
		numbers := c.constants(list.Items)
		if !slices.ContainsFunc(numbers, func(x float64) bool { return !value.IsFinite(x) }) {
			return numbers
		}
	}
	c.Faults.Errorf(e, "setting", "%s must list %d finite numbers in square brackets", name, count)
	return nil
}
