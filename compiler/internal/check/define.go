package check

import (
	"fmt"
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// Define emits the steps that give a variable its value, unless that is done.
// It reports false on a cycle.
func (c *Checker) Define(v *Variable, use lang.Node) bool {
	name := lang.Quote(v.Name)
	return c.Once(&v.state, name, "previous("+name+", first) reads its value in the record before", use, func() {
		if v.Syntax.Param {
			c.defineParam(v)
			return
		}
		c.shapeTerms(v, use)
		switch {
		case v.Syntax.Role == lang.Input:
			v.MayBeAbsent = v.Optional
		case v.Syntax.Bound:
			c.bind(v)
		case v.Block != nil:
			v.Block.Plan()
		case v.Syntax.Value != nil:
			c.compute(v)
		default:
			c.conclude(v)
		}
		v.crisp = c.isCrispVariable(v)
		for _, t := range v.AllTerms {
			if t.set.Shape == nil && t.syntax != nil { // a formula, which may read other variables
				t.crisp = c.isCrisp(t.syntax)
			}
		}
		for _, name := range []string{"defuzzify", "aggregate", "pass"} {
			if setting := v.Settings[name]; setting != nil && (v.Syntax.Role == lang.Input || v.Syntax.Value != nil) {
				c.Faults.Errorf(setting.Name, "setting", "%s applies to a variable that rules conclude", name)
			}
		}
		c.refuseUndecided(v)
		if v.Kind == plan.Number {
			c.settleNumber(v)
		} else {
			c.settleCells(v)
		}
		for _, t := range v.AllTerms {
			if t.set.Shape != nil && v.Infer == nil {
				c.Degree(t, t) // side by side, where the interpreter takes them as one batch
			}
		}
	})
}

func (c *Checker) compute(v *Variable) {
	var result Operand
	switch v.Kind {
	case plan.Category:
		result = c.category(v.Syntax.Value, v, c.topScope())
	case plan.Number:
		in := c.topScope()
		in.times = v.Time
		result = c.number(v.Syntax.Value, in)
	case plan.Name:
		c.computeName(v, c.text(v.Syntax.Value, c.topScope()))
		return
	default:
		c.Faults.Errorf(v.Syntax.Value, "type", "%s is a set of degrees, which only rules can conclude", lang.Quote(v.Name))
		v.Given = c.cells(v.Variable, "")
		return
	}
	v.Given, v.Ring = c.Store(v.Name, result.Expr), result.Ring
	v.MayBeAbsent, v.isDegree = len(result.Absent) > 0, result.isDegree
	if exact, differs := c.exactJoin(result.Expr); differs {
		c.exactSlots[v.Given] = c.Store(v.Name+" exactly", exact)
	}
	if constant, ok := result.Expr.(plan.Const); ok && !value.IsFinite(float64(constant)) {
		c.Faults.Errorf(v.Syntax.Value, "value", "this is not a finite number")
	} else if ok {
		v.Constant = constant
	} else if result.risky {
		result.Expr = v.Given
		c.checkFinite(result, nil, lang.Quote(v.Name), "is not finite: "+lang.Text(v.Syntax.Value)+" is undefined or infinite here")
	}
}

// settleNumber applies the range and then the default, which may lie outside it.
func (c *Checker) settleNumber(v *Variable) {
	if v.Seen = c.admit(v, v.Given); v.Time != nil && v.Syntax.Role != lang.Input {
		c.checkTime(v)
	}
	settled := v.Given
	if v.Infer != nil && v.outside == "saturate" {
		settled = v.Seen
	}
	if v.Value = c.withDefault(v, settled); v.Value != settled {
		v.Seen = v.Value
		if v.Syntax.Range != nil && v.outside != "extend" {
			v.Seen = c.Store(v.Name+" or default seen", plan.Apply(op.Clamp, v.Value, plan.Const(v.Low), plan.Const(v.High)))
		}
	}
	v.Crisp = v.Value
	if exact, ok := c.exactSlots[v.Given]; ok && v.Value != v.Given {
		c.exactSlots[v.Value] = c.Store("", when(missing(v.Given), v.Value, exact))
	}
}

// admit checks a number against the variable's range, and returns the slot that
// terms read.
func (c *Checker) admit(v *Variable, number plan.Slot) plan.Slot {
	unbounded := v.Syntax.Range == nil || v.outside == "extend"
	if v.Syntax.Role != lang.Input && (unbounded || v.Infer != nil && staysInRange(v.Infer.RuleBase)) {
		return number
	}
	check := value.Range{Name: lang.Quote(v.Name), Low: -math.MaxFloat64, High: math.MaxFloat64, Optional: v.MayBeAbsent}
	if v.Time != nil {
		check.Low, check.High, check.Text = clock.Earliest, clock.Latest, "of the years 1 to 9999"
	}
	if unbounded {
		c.Emit(&plan.Admit{From: number, To: number, Range: check})
		return number
	}
	check.Low, check.High = max(v.Low, check.Low), min(v.High, check.High)
	check.Text = lang.FormatNumber(v.Low) + ".." + lang.FormatNumber(v.High)
	switch {
	case v.outside == "saturate":
		check.Slack = math.MaxFloat64
	case v.outside == "clamp" && v.ranged():
		check.Slack = (v.High - v.Low) / 10 * (1 + value.Tie)
	}
	v.RefusesFar = v.outside != "saturate"
	seen := c.Slot(v.Name + " seen")
	c.Emit(&plan.Admit{From: number, To: seen, Range: check})
	return seen
}

// settleCells checks an input that is not a plain number, and applies the default.
func (c *Checker) settleCells(v *Variable) {
	name := lang.Quote(v.Name)
	for i := 0; i < v.Cells() && v.Syntax.Role == lang.Input; i++ {
		check := value.Range{Name: name, Low: -math.MaxFloat64, High: math.MaxFloat64, Optional: v.MayBeAbsent}
		switch v.Kind {
		case plan.Category:
			check.Low, check.High, check.Category = 0, float64(len(v.Elements)-1), true
		case plan.Set:
			check.Name, check.Low, check.High, check.Text = fmt.Sprintf("%s.%s", name, lang.Quote(v.Elements[i])), 0, 1, "0..1"
		default:
		}
		cell := v.Given + plan.Slot(i)
		c.Emit(&plan.Admit{From: cell, To: cell, Range: check})
		if i > 0 && v.MayBeAbsent {
			c.Emit(&plan.Check{
				Fails: plan.Apply(op.Unequal, missing(v.Given), missing(cell)),
				Fault: value.Fault{Variable: name, Cause: "is partly missing"},
			})
		}
		if i > 0 && v.Kind == plan.FuzzyNumber {
			c.Emit(&plan.Check{
				Fails: plan.Apply(op.Less, cell, cell-1),
				Fault: value.Fault{Variable: name, Cause: "has corners that are not in rising order"},
			})
		}
	}
	v.Value = c.withDefault(v, v.Given)
	v.Crisp, v.Seen = v.Value, v.Value
	if v.Kind != plan.FuzzyNumber {
		return
	}
	// A fuzzy number stands at the middle of its top, and moves whole when clamped.
	v.Crisp = c.Store(v.Name+" middle", &plan.Linear{Terms: []plan.Scaled{{Factor: 0.5, Slot: v.Value + 1}, {Factor: 0.5, Slot: v.Value + 2}}})
	v.Seen = c.admit(v, v.Crisp)
	v.corners = c.cells(v.Variable, "corners")
	for i := range plan.Slot(v.Cells()) {
		fromMiddle := plan.Apply(op.Subtract, v.Value+i, v.Crisp)
		c.Emit(&plan.Assign{To: v.corners + i, Value: plan.Apply(op.Add, v.Seen, fromMiddle)})
	}
}

// withDefault returns the cells that hold the given ones, or else the default.
func (c *Checker) withDefault(v *Variable, given plan.Slot) plan.Slot {
	if v.Default == nil {
		return given
	} else if v.Kind == plan.Name {
		return c.nameOrDefault(v, given)
	}
	choices := lang.Operands(v.Default, "or")
	usesPrevious := lang.Text(choices[0]) == "previous" && v.termOf["previous"] == nil
	if usesPrevious {
		choices = choices[1:]
	}
	var fixed []float64
	if len(choices) > 1 {
		c.Faults.Errorf(v.Default, "setting", "a default is a value, previous, or previous or a value")
	} else if len(choices) == 1 {
		fixed, v.MayBeAbsent = c.literal(v, choices[0]), false
	}
	settled := c.cells(v.Variable, "or default")
	for i := range plan.Slot(v.Cells()) {
		var cell plan.Expr = given + i
		if usesPrevious {
			cell = otherwise(cell, c.previous(v)+i)
		}
		if fixed != nil {
			cell = otherwise(cell, plan.Const(fixed[i]))
		}
		c.Emit(&plan.Assign{To: settled + i, Value: cell})
	}
	return settled
}

// previous returns the first of the cells that remember a variable.
func (c *Checker) previous(v *Variable) plan.Slot {
	if v.previous < 0 {
		v.previous = c.cells(v.Variable, "before")
	}
	return v.previous
}

// finishVariables gives every term a degree, and links each memory to its variable.
func (c *Checker) finishVariables() {
	for _, declared := range c.Model.Variables {
		v := c.Variables[declared.Name]
		for _, t := range v.Terms {
			c.Degree(v.termOf[t.Name], t)
		}
	}
	c.linkMemories()
}

func (c *Checker) linkMemories() {
	for _, declared := range c.Model.Variables {
		v := c.Variables[declared.Name]
		if v.previous >= 0 {
			c.Model.Remember(v.Variable, v.previous)
		}
	}
}
