package check

import (
	"errors"
	"fmt"
	"reflect"
	"regexp/syntax"
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/automaton"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/text"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// function returns the built-in that a call means, or nil. A relation hides one of its name.
func (c *Checker) function(call *lang.Call) *stdlib.Function {
	f := stdlib.Overload(call.Func.Text, len(call.Args))
	if r, _ := c.Atom(call); f != nil && r != nil && !f.Reserved {
		return nil
	}
	return f
}

// noteBuiltin lets the linker keep a used model's call from meaning a relation of its user.
func (c *Checker) noteBuiltin(call *lang.Call) { c.Record.Note(call.Func, symbol.Function) }

// typedCall lowers a function that takes or gives a text.
func (c *Checker) typedCall(f *stdlib.Function, call *lang.Call, in scope) Operand {
	c.noteBuiltin(call)
	if !c.takes(f.Builtin, call) {
		if f.Op.GivesText() {
			return faultyText
		}
		return faulty
	}
	step, args := &plan.Operate{Op: f.Op}, slices.Clone(call.Args)
	last := len(args) - 1
	if twin, ok := f.Op.Twin(); ok && isQuoted(args[last]) {
		if change, inner := c.changedCase(args[0]); twin.Takes(last) != reflect.TypeFor[*text.Part]() {
			step.Op = twin
		} else if change != text.AsItIs {
			step.Op, args[0], step.Prepared = twin, inner, &text.Part{Case: change, Text: lang.Unparen(args[last]).(*lang.String).Value}
		}
	}
	var operands []Operand
	for i, arg := range args {
		switch wanted := step.Op.Takes(i); {
		case wanted.Kind() == reflect.String:
			operands = append(operands, c.text(arg, in))
		case wanted.Kind() == reflect.Float64:
			operands = append(operands, c.finiteNumber(arg, in))
		case step.Prepared == nil:
			step.Prepared = c.prepare(wanted, arg)
		}
	}
	if step.Op.MayFail() {
		step.Subject = lang.Text(args[0])
	}
	result := c.operate(step, call, in, operands...)
	result.isDegree = f.Op.Row().Condition
	return result
}

// prepare does the work on a pattern or a network that no record should repeat.
func (c *Checker) prepare(wanted reflect.Type, arg lang.Expr) any {
	constant, ok := lang.Unparen(arg).(*lang.String)
	if !ok {
		c.Skip(arg)
		c.Faults.Errorf(arg, "type", "a pattern is a constant in double quotes")
		return nil
	}
	if wanted == reflect.TypeFor[*text.Network]() {
		network, err := text.ParseNetwork(constant.Value)
		if err != nil {
			c.Faults.Errorf(arg, "value", "%v", err)
		}
		return &network
	}
	if c.prepared[constant.Value] == nil {
		pattern, err := automaton.Compile(constant.Value)
		if cause, ok := errors.AsType[*syntax.Error](err); ok {
			c.Faults.Errorf(arg, "value", "this pattern has an error at %.60q: %s", cause.Expr, cause.Code).Hintf("patterns are those of Go's package regexp")
			return nil
		}
		c.prepared[constant.Value] = pattern
	}
	return c.prepared[constant.Value]
}

// changedCase parts lower(x) or upper(x), which a comparison with constants need not build.
func (c *Checker) changedCase(e lang.Expr) (text.Case, lang.Expr) {
	if call, ok := lang.Unparen(e).(*lang.Call); ok && len(call.Args) == 1 && c.function(call) != nil {
		if change, ok := map[string]text.Case{"lower": text.ToLower, "upper": text.ToUpper}[call.Func.Text]; ok {
			c.noteBuiltin(call)
			return change, call.Args[0]
		}
	}
	return text.AsItIs, e
}

// operate completes a step with its arguments, adds it where the scope is, and returns its result.
func (c *Checker) operate(step *plan.Operate, syntax lang.Expr, in scope, args ...Operand) Operand {
	result := faulty.With(args...)
	result.risky = false
	for _, arg := range args {
		switch step.Args = append(step.Args, arg.Expr); arg.Expr.(type) {
		case plan.Const, plan.TextConst:
		case plan.TextSlot, plan.TextCell:
			if len(arg.Absent) > 0 {
				step.Needs = append(step.Needs, arg.Expr)
			}
		default:
			if len(arg.Absent) > 0 || arg.risky || in.local {
				step.Needs = append(step.Needs, arg.Expr)
			}
		}
		plan.Walk(arg.Expr, func(e plan.Expr) {
			if e == (plan.Arg{}) {
				c.Faults.Errorf(syntax, "type", "this cannot be computed from a rule's firing, or along a term's range")
			}
		})
	}
	unguarded := in.local && in.formula == nil // it is computed even where it is not wanted, so it must not fail
	if in.guard != nil && !unguarded && (step.Op.MayFail() || step.Op.Row().Costly && !c.Model.Unbounded) {
		step.Matters = in.guard()
	}
	if unguarded {
		step.Subject = ""
	}
	to := c.addOperation(step, lang.Text(syntax), in)
	if result.Expr = to; step.Op.GivesText() {
		result.Expr = plan.TextSlot(to)
	}
	if unguarded && step.Op.MayFail() {
		result.Absent = append(result.Absent, to)
	}
	return result
}

// addOperation returns the slot of a step, or of an earlier one that does the same.
func (c *Checker) addOperation(step *plan.Operate, name string, in scope) plan.Slot {
	key := fmt.Sprintf("%s %#v %#v", name, step.Args, step.Matters)
	shared := !in.local && step.Op != op.Pick
	if slot, known := c.operated[key]; known && shared && c.operations[slot].Op == step.Op && reflect.DeepEqual(c.operations[slot].Prepared, step.Prepared) &&
		reflect.DeepEqual(c.operations[slot].Args, step.Args) {
		return slot
	}
	if step.To = c.Slot(name); step.Op.GivesText() {
		c.Model.Texts = append(c.Model.Texts, step.To)
	}
	if c.operations[step.To] = step; shared {
		c.operated[key] = step.To
	}
	if in.formula != nil {
		in.formula.Operations = append(in.formula.Operations, step)
	} else {
		c.Emit(step)
	}
	return step.To
}

// storeOnce is Store, but returns the earlier slot of the same name and formula. Each branch of a chain
// repeats the conditions before it, and so finds their guards, and the steps under those, already there.
func (c *Checker) storeOnce(name string, e plan.Expr) plan.Slot {
	key, isSpelled := []byte(name), true
	plan.Walk(e, func(e plan.Expr) {
		switch e := e.(type) {
		case plan.Slot, plan.Const:
			key = fmt.Appendf(key, " %T %[1]v", e)
		case *plan.Call:
			key = fmt.Appendf(key, " call %d", e.Op)
		case *plan.Join:
			key = fmt.Appendf(key, " join %t %t %d", e.Or, e.Exact, e.Norm)
		default:
			isSpelled = false
		}
	})
	slot, known := c.operated[string(key)]
	if !known || !isSpelled {
		slot = c.Store(name, e)
	}
	if isSpelled {
		c.operated[string(key)] = slot
	}
	return slot
}

// fewItems is how many are quicker to try in turn than to search.
const fewItems = 8

// among lowers `x in (a, b)`, which is `x = a or x = b`.
func (c *Checker) among(e *lang.In, in scope) (result Operand) {
	var numbers []float64
	for _, item := range e.Items {
		if number, ok := item.(*lang.Number); ok {
			numbers = append(numbers, c.exactNumber(number))
		}
	}
	switch isText := c.isText(e.X, in); {
	case unfolded(e) > maxUnfolded:
		c.Faults.Errorf(e.X, "limit", "this is too much to compare with each of %d values", len(e.Items)).Hintf("name it with var")
		return faulty
	case isText && len(e.Items) > 1 && (in.formula == nil || len(e.Items) > fewItems) && !slices.ContainsFunc(e.Items, func(item lang.Expr) bool { return !c.isTextConstant(in.body, item) }):
		result = c.inTexts(e.X, e.Items, in)
	case !isText && len(numbers) == len(e.Items) && c.categoryOf(e.X) == nil && in.position == nil && !in.firing:
		result = c.inNumbers(e, numbers, in)
	default:
		result = c.anyEqual(e.X, e.Items, in)
	}
	if result.isDegree = true; e.Not {
		return hedged(result, op.Not)
	}
	return result
}

// maxUnfolded bounds the size of an `in` that repeats its left side for each value.
const maxUnfolded = 4e6

func unfolded(e lang.Expr) (nodes float64) {
	lang.Inspect(e, func(e lang.Expr) bool {
		nodes++
		list, isList := e.(*lang.In)
		if isList {
			nodes += float64(len(list.Items)) * unfolded(list.X)
		}
		return !isList
	})
	return nodes
}

func (c *Checker) inTexts(x lang.Expr, constants []lang.Expr, in scope) Operand {
	change, inner := c.changedCase(x)
	texts := make([]string, len(constants))
	for i, constant := range constants {
		texts[i] = string(c.comparedText(constant, in).Expr.(plan.TextConst))
	}
	name := &lang.Name{Pos: x.Position(), Text: lang.Text(x) + " listed"}
	return c.operate(&plan.Operate{Op: op.InTexts, Prepared: text.NewSet(change, texts)}, name, in, c.text(inner, in))
}

func (c *Checker) inNumbers(e *lang.In, numbers []float64, in scope) Operand {
	x := c.finiteNumber(e.X, in)
	if len(numbers) > fewItems {
		slices.Sort(numbers)
		name := &lang.Name{Pos: e.Pos, Text: lang.Text(e.X) + " listed"}
		return c.operate(&plan.Operate{Op: op.Among, Prepared: &value.Numbers{Sorted: numbers}}, name, in, x)
	}
	if _, isConst := x.Expr.(plan.Const); !isConst && !in.local {
		x.Expr = c.Store("", x.Expr)
	}
	slices.Sort(numbers)
	found := plan.Apply(op.Equal, x.Expr, plan.Const(numbers[0]))
	for _, number := range slices.Compact(numbers)[1:] {
		found = plan.Apply(op.Add, found, plan.Apply(op.Equal, x.Expr, plan.Const(number)))
	}
	return merged(found, x)
}

// anyEqual halves the items, so that a long list makes no deep expression.
func (c *Checker) anyEqual(x lang.Expr, items []lang.Expr, in scope) Operand {
	if len(items) == 1 {
		return c.comparison(&lang.Binary{Pos: items[0].Position(), Op: "=", X: x, Y: items[0]}, in)
	}
	a, b := c.anyEqual(x, items[:len(items)/2], in), c.anyEqual(x, items[len(items)/2:], in)
	if len(a.Absent)+len(b.Absent) > 0 {
		return merged(&plan.Join{Or: true, Exact: true, Norm: fuzzy.ByMax, X: a.Expr, Y: b.Expr}, a, b)
	}
	return merged(plan.Apply(op.Max, a.Expr, b.Expr), a, b)
}
