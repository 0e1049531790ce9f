package prove

import (
	"fmt"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/text"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/interval"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// A text is a whole number here: its place among the constants that the graph has met, or any
// higher number for another text. Equality is exact, and any other function of a text stands free.

var anyText = interval.Of(0, 1<<24)

var caseFunctions = map[text.Case]string{text.ToLower: "lower", text.ToUpper: "upper"}

// Text returns the node of a constant.
func (g *Graph) Text(constant string) Node {
	if _, known := g.textNumbers[constant]; !known {
		g.textNumbers[constant], g.texts = len(g.texts), append(g.texts, constant)
	}
	return g.Const(float64(g.textNumbers[constant]))
}

// A hint says how an input may bring about the value of a free dimension.
type hint struct {
	input *plan.Variable
	part  string // makes a condition hold; "" where the dimension is a text

	window *plan.Within // in place of those: an earlier record may fill it
}

func (f *Frame) operate(step *plan.Operate) Node {
	g, zero := f.Graph, f.Graph.Const(0)
	args := make([]Node, len(step.Args))
	for i, arg := range step.Args {
		args[i] = f.Expr(arg)
	}
	var result Node
	switch set, _ := step.Prepared.(*text.Set); step.Op {
	case op.Pick:
		result = args[len(args)-1]
		for i := len(args) - 2; i > 0; i-- {
			result = g.When(g.compare(op.Equal, args[0], g.Const(float64(i-1))), args[i], result)
		}
		result = g.needing(args[0], result)
	case op.SameText:
		result = f.compare(op.Equal, args[0], args[1])
	case op.InTexts, op.Place:
		subject, list := args[0], []Node{}
		if set.Case != text.AsItIs {
			subject = f.opaque(step, fmt.Sprint("case ", set.Case, args), anyText, true)
			if slot, ok := step.Args[0].(plan.TextSlot); ok { // the step's own name is the compiler's, and not the author's
				g.dimOf(subject).Name = fmt.Sprintf("%s(%s)", caseFunctions[set.Case], f.Model.Slots[slot])
			}
		}
		for _, constant := range set.Texts {
			list = append(list, g.Text(constant))
		}
		if result = g.oneOf(subject, list); step.Op == op.Place {
			result = g.Const(-1)
			for i := len(list) - 1; i >= 0; i-- {
				result = g.When(g.oneOf(subject, list[i:i+1]), g.Const(float64(i)), result)
			}
		}
	case op.Among:
		var list []Node
		for _, x := range step.Prepared.(*value.Numbers).Sorted {
			list = append(list, g.Const(x))
		}
		result = g.oneOf(args[0], list)
	case op.Local: // no zone is a day ahead
		result = g.Apply(op.Add, args[0], f.opaque(step, fmt.Sprint("zone ", step.Prepared.(*clock.Zone).Name, args), interval.Zero.Pad(86400), false))
	default:
		values, whole := interval.Anything, step.Op.GivesText() || step.Op.Row().Condition
		switch {
		case step.Op.GivesText():
			values = anyText
		case whole:
			values = interval.Unit
		case step.Op.Row().Go == "text.Length":
			values, whole = interval.Of(0, 1<<40), true
		}
		key := fmt.Sprintf("%d %v %#v", step.Op, args, step.Prepared) // by its content, so that two versions share it
		if pattern, ok := step.Prepared.(*text.Pattern); ok {
			key = fmt.Sprintf("%d %v %q", step.Op, args, pattern.Regexp)
		}
		result = f.opaque(step, key, values.OrNaN(step.Op.MayFail() && (step.Subject == "" || f.refusing)), whole)
	}
	if idle := zero; step.Matters != nil {
		if step.Op.GivesText() {
			idle = g.Text("")
		}
		result = g.When(g.Apply(op.Otherwise, g.compare(op.Equal, f.Expr(step.Matters), zero), zero), idle, result)
	}
	for i := 0; i < len(step.Needs) && step.Op != op.Pick; i++ {
		result = g.needing(f.Expr(step.Needs[i]), result)
	}
	return result
}

// oneOf is 1 where x is among some constants, and 0 elsewhere.
func (g *Graph) oneOf(x Node, constants []Node) Node {
	var tests []Node
	for _, constant := range constants {
		tests = append(tests, g.Apply(op.Otherwise, g.compare(op.Equal, x, constant), g.Const(0)))
	}
	return g.fold(op.Max, tests...)
}

// opaque is a free dimension, which the same function of the same nodes shares.
func (f *Frame) opaque(step *plan.Operate, key string, values span, whole bool) Node {
	d := f.Graph.Dim(key, Free, values, whole)
	d.Name = f.Model.Slots[step.To]
	part, _ := step.Prepared.(*text.Part)
	if slot, ok := step.Args[0].(plan.TextSlot); ok && int(slot) < f.Model.InputCells() {
		if part != nil {
			f.hints[d] = hint{input: f.owners[plan.Slot(slot)], part: part.Text}
		} else if values.Numbers() == anyText {
			f.hints[d] = hint{input: f.owners[plan.Slot(slot)]}
		}
	}
	return d.Node
}
