package compiler

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// categoryOf finds the category that one of the expressions takes its value
// from, or returns nil if they are numbers.
func (c *compiler) categoryOf(list ...lang.Expr) *variable {
	for _, e := range list {
		var found *variable
		switch e := lang.Unparen(e).(type) {
		case *lang.Name:
			found = c.variables[e.Text]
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

// inheritElements makes a category of each plain variable that is computed from one.
func (c *compiler) inheritElements() {
	seen := map[*variable]bool{}
	var inherit func(v *variable)
	inherit = func(v *variable) {
		if v == nil || seen[v] || v.state == defined || v.Syntax.Value == nil || v.Syntax.Bound {
			return
		}
		seen[v] = true
		lang.Inspect(v.Syntax.Value, func(e lang.Expr) bool {
			if name, ok := e.(*lang.Name); ok {
				inherit(c.variables[name.Text])
			}
			return true
		})
		source := c.categoryOf(v.Syntax.Value)
		if source == nil || v.Kind != plan.Number || v.Syntax.Range != nil || v.terms != nil {
			return
		}
		v.Kind, v.Open = plan.Category, source.Open
		for _, element := range source.Elements {
			c.addElement(v, &lang.Name{Pos: v.Pos, Text: element})
		}
	}
	for _, declared := range c.model.Variables {
		inherit(c.variables[declared.Name])
	}
}

// category lowers an expression to the index of one of kind's elements.
func (c *compiler) category(e lang.Expr, kind *variable, in scope) operand {
	fits := func(v *variable) bool {
		c.tieElements(kind, v)
		same := v.Kind == plan.Category && slices.Equal(v.Elements, kind.Elements)
		if !same {
			c.faults.Errorf(e, "type", "%s does not have the elements of %s", lang.Quote(v.Name), lang.Quote(kind.Name))
		}
		return same
	}
	switch e := lang.Unparen(e).(type) {
	case *lang.Call:
		if name := e.Func.Text; name == "when" || name == "previous" {
			if !c.takes(stdlib.Functions.Find(name).Builtin, e) {
				return faulty
			}
			return c.special(e, in, func(e lang.Expr, in scope) operand { return c.category(e, kind, in) }, fits)
		}
	case *lang.Name:
		if v := c.variables[e.Text]; v != nil && (v == kind || kind.termOf[e.Text] == nil) {
			if c.record.Refer(e, v.Variable); !fits(v) || !c.define(v, e) {
				return faulty
			}
			return v.operand(v.Value)
		}
	}
	c.record.Note(e, symbol.Constant)
	if t := c.element(kind, e); t != nil {
		return operand{Expr: plan.Const(t.element)}
	}
	return faulty
}
