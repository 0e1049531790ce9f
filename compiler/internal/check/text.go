package check

import (
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
)

var faultyText = Operand{Expr: plan.TextConst("")}

// isText reports whether an expression can only be a text. A constant in quotes may also be an element or a time.
func (c *Checker) isText(e lang.Expr, in scope) bool {
	if call, ok := lang.Unparen(e).(*lang.Call); ok {
		if call.Func.Text == "when" && len(call.Args) == 3 {
			return c.categoryOf(call) == nil && slices.ContainsFunc(call.Args[1:], func(e lang.Expr) bool { return c.isText(e, in) || isQuoted(e) })
		}
		f := c.function(call)
		return f != nil && !f.Special && f.Op.GivesText()
	}
	name := in.body.logicName(e)
	return name != "" && in.body.binds(name) && !in.body.holdsNumber(name) || c.NameInput(e) != nil
}

func isQuoted(e lang.Expr) bool {
	_, is := lang.Unparen(e).(*lang.String)
	return is
}

// text lowers an expression that must give a text.
func (c *Checker) text(e lang.Expr, in scope) Operand {
	switch e := lang.Unparen(e).(type) {
	case *lang.String:
		c.Record.Note(e, symbol.Constant)
		return Operand{Expr: plan.TextConst(e.Value)}
	case *lang.Name:
		if in.body.logicName(e) != "" && !in.body.holdsNumber(e.Text) {
			return Operand{Expr: plan.TextCell(c.read(e, in).Expr.(plan.Slot))}
		} else if in.body.logicName(e) != "" {
			break
		}
		if c.Variables[e.Text] == nil {
			if c.Lookup(e); !c.Faults.Full() && c.Faults[len(c.Faults)-1].Hint == "" {
				c.Faults[len(c.Faults)-1].Hintf("write %q for a text", e.Text)
			}
			return faultyText
		}
		if c.NameInput(e) != nil {
			return c.readName(c.Lookup(e), e, in)
		}
	case *lang.Call:
		if f := c.function(e); f != nil && f.Name == "when" && c.categoryOf(e) == nil {
			if !c.takes(f.Builtin, e) {
				return faultyText
			}
			test := c.condition(e.Args[0], in.exactly())
			yes := c.text(e.Args[1], c.where(in, when(test.Expr, plan.Const(1), plan.Const(0))))
			no := c.text(e.Args[2], c.where(in, when(test.Expr, plan.Const(0), plan.Const(1))))
			return c.pick(e, in, merged(when(test.Expr, plan.Const(0), plan.Const(1)), test), yes, no)
		} else if c.isText(e, in) {
			return c.typedCall(f, e, in.exactly())
		}
	}
	if c.categoryOf(e) != nil {
		return c.elementText(e, in)
	}
	before := len(c.Faults)
	if c.number(e, in); len(c.Faults) == before {
		c.Faults.Errorf(e, "type", "%s is a number, and not a text", lang.Text(e)).Hintf("text(%s) spells it", lang.Text(e))
	}
	return faultyText
}

// readName reads a variable that is a name. A clause sees it by its cell, so that it knows when that changes.
func (c *Checker) readName(v *Variable, use lang.Node, in scope) Operand {
	if !c.Define(v, use) {
		return faultyText
	}
	result := v.Read(v.Value)
	if result.Expr = plan.TextSlot(v.Value); in.formula != nil {
		result.Expr = plan.TextCell(v.Value)
	}
	return result
}

// comparedText is text for one side of a comparison, where a bare word or a number stands for itself.
func (c *Checker) comparedText(e lang.Expr, in scope) Operand {
	name, isName := lang.Unparen(e).(*lang.Name)
	_, isCall := lang.Unparen(e).(*lang.Call)
	switch {
	case c.isTextConstant(in.body, e):
		c.Record.Note(e, symbol.Constant)
		return Operand{Expr: plan.TextConst(tree.Spelling(e))}
	case c.isText(e, in) || isCall || isQuoted(e) || c.categoryOf(e) != nil || in.body.logicName(e) != "" && isName && !in.body.holdsNumber(name.Text):
		return c.text(e, in)
	}
	c.Faults.Errorf(e, "type", "%s is a number, and is compared with a text", lang.Text(e)).Hintf(NumbersHint)
	return faultyText
}

// isTextConstant reports whether an expression stands for itself, beside a text.
func (c *Checker) isTextConstant(b *body, e lang.Expr) bool {
	name, isName := e.(*lang.Name)
	return c.isConstant(b, e) && (!isName || c.Variables[name.Text] == nil)
}

// cell lowers an expression within a clause to the cell of a text.
func (c *Checker) cell(e lang.Expr, in scope) Operand {
	if kind := c.categoryOf(e); kind != nil && in.body.logicName(e) == "" {
		result := c.category(e, kind, in)
		var cell plan.Expr = unknown
		for i, element := range slices.Backward(c.spelledElements(kind, e)) {
			cell = when(plan.Apply(op.Equal, result.Expr, plan.Const(i)), plan.Const(c.Facts().OfText(element)), cell)
		}
		result.Expr = cell
		return result
	}
	result := c.comparedText(e, in)
	switch text := result.Expr.(type) {
	case plan.TextCell:
		result.Expr = plan.Slot(text)
	case plan.TextSlot:
		c.operations[plan.Slot(text)].Cell, result.Expr = true, plan.Slot(text)
	case plan.TextConst:
		result.Expr = plan.Const(c.Facts().OfText(string(text)))
	}
	return result
}

// sameText lowers x = y.
func (c *Checker) sameText(x, y lang.Expr, in scope) Operand {
	if c.isTextConstant(in.body, x) {
		x, y = y, x
	}
	if _, inner := c.changedCase(x); inner != x && c.isTextConstant(in.body, y) {
		return c.inTexts(x, []lang.Expr{y}, in)
	}
	builds := func(e lang.Expr) bool {
		_, isCall := lang.Unparen(e).(*lang.Call)
		return isCall && c.isText(e, in)
	}
	if in.formula != nil && !builds(x) && !builds(y) {
		a, b := c.cell(x, in), c.cell(y, in)
		return merged(plan.Apply(op.Equal, a.Expr, b.Expr), a, b)
	}
	name := &lang.Binary{Pos: x.Position(), Op: "=", X: x, Y: y}
	return c.operate(&plan.Operate{Op: op.SameText}, name, in, c.comparedText(x, in), c.comparedText(y, in))
}

// pick is the text at an index.
func (c *Checker) pick(at lang.Expr, in scope, index Operand, texts ...Operand) Operand {
	return c.operate(&plan.Operate{Op: op.Pick}, at, in, append([]Operand{index}, texts...)...)
}

// elementText is the name of a category's element.
func (c *Checker) elementText(e lang.Expr, in scope) Operand {
	kind := c.categoryOf(e)
	texts := []Operand{faultyText} // an engine may have found no class yet
	for i, element := range c.spelledElements(kind, e) {
		texts = append(texts[:i], Operand{Expr: plan.TextConst(element)})
	}
	return c.pick(e, in, c.category(e, kind, in), texts...)
}

// spelledElements returns a category's, and keeps an editor from renaming them.
func (c *Checker) spelledElements(kind *Variable, use lang.Expr) []string {
	for _, element := range kind.Elements {
		if s := c.Record.Of(kind.termOf[element].Term); s != nil {
			s.Pinned = fmt.Sprintf("%s is read as a text at %s, and facts may spell that too", lang.Quote(kind.Name), use.Position().Where())
		}
	}
	return kind.Elements
}

// NameInput returns the variable that an expression is if that holds a name, or else nil.
func (c *Checker) NameInput(e lang.Expr) *Variable {
	if name, ok := lang.Unparen(e).(*lang.Name); ok {
		if v := c.Variables[name.Text]; v != nil && v.Kind == plan.Name {
			return v
		}
	}
	return nil
}

// holdText returns a slot that a variable can have for a text, and that clauses can read.
func (c *Checker) holdText(name string, text Operand) plan.Slot {
	slot, isSlot := text.Expr.(plan.TextSlot)
	if !isSlot {
		slot = c.pick(&lang.Name{Text: name}, c.topScope(), Operand{Expr: plan.Const(0)}, text).Expr.(plan.TextSlot)
	}
	if step := c.operations[plan.Slot(slot)]; step != nil { // or else it is an input's
		step.Cell = true
	}
	return plan.Slot(slot)
}

func (c *Checker) computeName(v *Variable, text Operand) {
	v.Given, v.Ring, v.MayBeAbsent = c.holdText(v.Name, text), text.Ring, len(text.Absent) > 0
}

// nameOrDefault is withDefault for a name.
func (c *Checker) nameOrDefault(v *Variable, given plan.Slot) plan.Slot {
	if lang.Text(lang.Operands(v.Default, "or")[0]) == "previous" {
		c.Faults.Errorf(v.Default, "setting", "previous does not keep a name")
		return given
	}
	c.literal(v, v.Default)
	v.MayBeAbsent = false
	own, fallback := Operand{Expr: plan.TextSlot(given)}, Operand{Expr: plan.TextConst(tree.Spelling(v.Default))}
	return c.holdText(v.Name, c.pick(&lang.Name{Text: v.Name + " or default"}, c.topScope(), Operand{Expr: missing(given)}, own, fallback))
}

// pickConcluded gives a name the text of the option that its rules have chosen. Only that one is computed.
func (c *Checker) pickConcluded(p *inference) {
	p.plan.Defuzzifier = fuzzy.Choice{}
	chosen := plan.Slot(p.plan.Value)
	texts := []Operand{faultyText} // if every conclusion is faulty
	for i, o := range p.options {
		_, syntax := lang.Assignment(o.first)
		text := c.text(syntax, c.where(c.topScope(), plan.Apply(op.Equal, otherwise(chosen, plan.Const(-1)), plan.Const(i))))
		texts = append(texts[:i], text)
	}
	text := c.pick(&lang.Name{Text: p.Name + " chosen"}, c.topScope(), Operand{Expr: chosen, Absent: []plan.Slot{chosen}}, texts...)
	p.Given, p.Ring = c.holdText(p.Name, text), max(p.Ring, text.Ring)
}
