package compiler

import (
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
)

// isText reports whether an expression can only be a text.
func (c *compiler) isText(e lang.Expr, in scope) bool {
	name := in.body.logicName(e)
	return name != "" && in.body.binds(name) && !in.body.holdsNumber(name) || c.nameInput(e) != nil
}

// text lowers an expression to the cell of a text.
func (c *compiler) text(e lang.Expr, in scope) operand {
	name, _ := lang.Unparen(e).(*lang.Name)
	switch {
	case in.body.logicName(e) != "" && !in.body.holdsNumber(name.Text):
		return c.read(name, in)
	case c.nameInput(e) != nil:
		if v := c.lookup(name); c.define(v, e) {
			return v.operand(v.Value)
		}
	case c.categoryOf(e) != nil:
		return c.elementText(e, in)
	case c.isTextConstant(in.body, e):
		c.record.Note(e, symbol.Constant)
		return operand{Expr: plan.Const(c.facts().OfText(spelling(e)))}
	default:
		c.faults.Errorf(e, "type", "%s is a number, and is compared with a text", lang.Text(e)).Hintf(declareNumbers)
	}
	return faulty
}

// isTextConstant reports whether an expression stands for itself, beside a text.
func (c *compiler) isTextConstant(b *body, e lang.Expr) bool {
	name, isName := e.(*lang.Name)
	return c.isConstant(b, e) && (!isName || c.variables[name.Text] == nil)
}

// elementText is the name of a category's element.
func (c *compiler) elementText(e lang.Expr, in scope) operand {
	kind := c.categoryOf(e)
	result := c.category(e, kind, in)
	var cell plan.Expr = unknown
	for i, element := range slices.Backward(kind.Elements) {
		if s := c.record.Of(kind.termOf[element].Term); s != nil {
			s.Pinned = fmt.Sprintf("%s is read as a text at %s, and facts may spell that too", lang.Quote(kind.Name), e.Position().Where())
		}
		cell = when(plan.Apply(op.Equal, result.Expr, plan.Const(i)), plan.Const(c.facts().OfText(element)), cell)
	}
	result.Expr = cell
	return result
}

// nameInput returns the input declared `: name` that an expression is, or nil.
func (c *compiler) nameInput(e lang.Expr) *variable {
	if name, ok := lang.Unparen(e).(*lang.Name); ok {
		if v := c.variables[name.Text]; v != nil && v.Kind == plan.Name {
			return v
		}
	}
	return nil
}
