package check

import (
	"fmt"
	"math"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/state"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

var windowAggregates = map[string]state.Aggregate{
	"count_within": state.Count, "sum_within": state.Sum, "mean_within": state.Mean,
	"min_within": state.Least, "max_within": state.Most, "distinct_within": state.Distinct,
}

// within lowers a window of time. It takes every record's event, whatever condition it stands under.
func (c *Checker) within(call *lang.Call, in scope) Operand {
	if in.body != nil || in.owner != nil {
		c.Faults.Errorf(call, "type", "%s cannot stand in a clause or a term", call.Func.Text).Hintf("name it with var, and read that here")
		return faulty
	}
	in, faults := c.topScope().exactly(), len(c.Faults)
	seconds, isConstant := c.number(call.Args[0], in).Expr.(plan.Const)
	if !isConstant || !(seconds >= 1e-6 && seconds <= state.MaxSeconds) {
		c.Faults.Errorf(call.Args[0], "value", "a window's span is a constant of a microsecond or more, such as 10m")
	}
	words := []string{lang.FormatNumber(float64(seconds))}
	for _, arg := range call.Args[1:] {
		words = append(words, lang.Text(arg))
	}
	step := &plan.Within{
		Name: fmt.Sprintf("%s(%s)", call.Func.Text, strings.Join(words, ", ")),
		Span: &state.Span{Of: windowAggregates[call.Func.Text], Length: state.Microseconds(math.Abs(float64(seconds))), Call: lang.Text(call)},
	}
	if result, known := c.windows[step.Name]; known {
		c.ForNames(func() { c.event(step, call, in) })
		return result
	}
	result := c.event(step, call, in)
	if len(c.Faults) > faults {
		return faulty
	}
	step.To = c.Slot(lang.Text(call))
	if result.Expr, result.risky = step.To, false; len(result.Absent) > 0 {
		result.Absent = []plan.Slot{step.To}
	}
	c.Emit(step)
	c.windows[step.Name] = result
	return result
}

// event gives a window its time and its value, and sums up what they read.
func (c *Checker) event(step *plan.Within, call *lang.Call, in scope) Operand {
	at := c.finiteNumber(call.Args[1], in)
	step.At = c.Store("", at.Expr)
	if step.Value = step.At; step.Span.Of == state.Count {
		return at.With()
	}
	var x Operand
	switch e := call.Args[2]; {
	case step.Span.Of != state.Distinct:
		x = c.finiteNumber(e, in)
		step.Value = c.Store("", x.Expr)
		return at.With(x)
	case c.isText(e, in) || isQuoted(e) || c.categoryOf(e) != nil: // an element is stored by its name
		x = c.text(e, in)
	default:
		x = c.finiteNumber(e, in)
		x.Expr = plan.Apply(op.Add, x.Expr, plan.Const(0)) // so that -0 is 0
		x = c.operate(&plan.Operate{Op: op.Spelled}, &lang.Name{Text: lang.Text(e) + " spelled"}, in, x)
	}
	step.Value, step.Keyed = c.holdText(lang.Text(call)+" key", x), true
	return at.With(x)
}
