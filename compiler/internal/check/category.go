package check

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// categoryOf finds the category that one of the expressions takes its value
// from, or returns nil if they are numbers.
func (c *Checker) categoryOf(list ...lang.Expr) *Variable {
	for _, e := range list {
		var found *Variable
		switch e := lang.Unparen(e).(type) {
		case *lang.Name:
			found = c.Variables[e.Text]
		case *lang.Call:
			if e.Func.Text == "previous" && len(e.Args) > 0 {
				found = c.categoryOf(e.Args[0])
			} else if e.Func.Text == "when" && len(e.Args) > 0 {
				found = c.categoryOf(e.Args[1:]...)
			}
		}
		if found != nil && found.Kind == plan.Category {
			return found
		}
	}
	return nil
}

// inheritElements makes a category of each plain variable that is computed from one, and likewise a name or a time.
func (c *Checker) inheritElements() {
	seen := map[*Variable]bool{}
	var inherit func(v *Variable)
	inherit = func(v *Variable) {
		if v == nil || seen[v] || v.state == Done || v.Syntax.Value == nil || v.Syntax.Bound {
			return
		}
		seen[v] = true
		lang.Inspect(v.Syntax.Value, func(e lang.Expr) bool {
			if name, ok := e.(*lang.Name); ok {
				inherit(c.Variables[name.Text])
			}
			return true
		})
		source := c.categoryOf(v.Syntax.Value)
		if v.Kind != plan.Number || v.Syntax.Range != nil || v.AllTerms != nil || v.Time != nil {
			return
		}
		if source == nil {
			if c.isText(v.Syntax.Value, scope{}) || isQuoted(v.Syntax.Value) {
				v.Kind = plan.Name
			}
			v.Time = c.timeOf(v.Syntax.Value)
			return
		}
		v.Kind, v.Open = plan.Category, source.Open
		for _, element := range source.Elements {
			c.AddElement(v, &lang.Name{Pos: v.Pos, Text: element})
		}
	}
	for _, declared := range c.Model.Variables {
		inherit(c.Variables[declared.Name])
	}
}

// category lowers an expression to the index of one of kind's elements.
func (c *Checker) category(e lang.Expr, kind *Variable, in scope) Operand {
	fits := func(v *Variable) bool {
		c.tieElements(kind, v)
		same := v.Kind == plan.Category && slices.Equal(v.Elements, kind.Elements)
		if !same {
			c.Faults.Errorf(e, "type", "%s does not have the elements of %s", lang.Quote(v.Name), lang.Quote(kind.Name))
		}
		return same
	}
	switch e := lang.Unparen(e).(type) {
	case *lang.Call:
		if name := e.Func.Text; name == "when" || name == "previous" {
			if !c.takes(stdlib.Functions.Find(name).Builtin, e) {
				return faulty
			}
			return c.specialCall(e, in, func(e lang.Expr, in scope) Operand { return c.category(e, kind, in) }, fits)
		}
	case *lang.Name:
		if v := c.Variables[e.Text]; v != nil && (v == kind || kind.termOf[e.Text] == nil) {
			if c.Record.Refer(e, v.Variable); !fits(v) || !c.Define(v, e) {
				return faulty
			}
			return v.Read(v.Value)
		}
	}
	c.Record.Note(e, symbol.Constant)
	if t := c.element(kind, e); t != nil {
		return Operand{Expr: plan.Const(t.Element)}
	}
	return faulty
}
