package check

import (
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
)

// isText reports whether an expression can only be a text.
func (c *Checker) isText(e lang.Expr, in scope) bool {
	name := in.body.logicName(e)
	return name != "" && in.body.binds(name) && !in.body.holdsNumber(name) || c.NameInput(e) != nil
}

// text lowers an expression to the cell of a text.
func (c *Checker) text(e lang.Expr, in scope) Operand {
	name, _ := lang.Unparen(e).(*lang.Name)
	switch {
	case in.body.logicName(e) != "" && !in.body.holdsNumber(name.Text):
		return c.read(name, in)
	case c.NameInput(e) != nil:
		if v := c.Lookup(name); c.Define(v, e) {
			return v.Read(v.Value)
		}
	case c.categoryOf(e) != nil:
		return c.elementText(e, in)
	case c.isTextConstant(in.body, e):
		c.Record.Note(e, symbol.Constant)
		return Operand{Expr: plan.Const(c.Facts().OfText(tree.Spelling(e)))}
	default:
		c.Faults.Errorf(e, "type", "%s is a number, and is compared with a text", lang.Text(e)).Hintf(NumbersHint)
	}
	return faulty
}

// isTextConstant reports whether an expression stands for itself, beside a text.
func (c *Checker) isTextConstant(b *body, e lang.Expr) bool {
	name, isName := e.(*lang.Name)
	return c.isConstant(b, e) && (!isName || c.Variables[name.Text] == nil)
}

// elementText is the name of a category's element.
func (c *Checker) elementText(e lang.Expr, in scope) Operand {
	kind := c.categoryOf(e)
	result := c.category(e, kind, in)
	var cell plan.Expr = unknown
	for i, element := range slices.Backward(kind.Elements) {
		if s := c.Record.Of(kind.termOf[element].Term); s != nil {
			s.Pinned = fmt.Sprintf("%s is read as a text at %s, and facts may spell that too", lang.Quote(kind.Name), e.Position().Where())
		}
		cell = when(plan.Apply(op.Equal, result.Expr, plan.Const(i)), plan.Const(c.Facts().OfText(element)), cell)
	}
	result.Expr = cell
	return result
}

// NameInput returns the input declared `: name` that an expression is, or nil.
func (c *Checker) NameInput(e lang.Expr) *Variable {
	if name, ok := lang.Unparen(e).(*lang.Name); ok {
		if v := c.Variables[name.Text]; v != nil && v.Kind == plan.Name {
			return v
		}
	}
	return nil
}
