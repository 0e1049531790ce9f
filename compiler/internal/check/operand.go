package check

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// An Operand is a lowered expression, with what is known about its value.
type Operand struct {
	plan.Expr
	Absent   []plan.Slot // it has no value only where one of these has none
	Ring     int         // of the deepest variable that it reads
	risky    bool        // arithmetic may make it undefined or infinite
	isDegree bool
}

var (
	// faulty stands in after an error, and causes no more of them.
	faulty  = Operand{Expr: plan.Const(1), isDegree: true}
	unknown = plan.Const(math.NaN())
)

// A scope is where an expression stands.
type scope struct {
	group    *group
	guard    func() plan.Expr // 1 where the value matters; nil for always
	local    bool             // it reads Arg or runs after the plan, and can add no step
	firing   bool             // Arg is a rule's firing
	owner    *Variable        // in a term's formula,
	position plan.Expr        // and what the owner's name stands for there
	body     *body            // in a clause or an aggregate,
	formula  *plan.Formula    // and what the expression becomes there
}

func (c *Checker) topScope() scope { return scope{group: c.topGroup} }

// where narrows a scope to where a test gives 1, so that `b > 0 and a / b > 1`
// is no fault.
func (c *Checker) where(in scope, test plan.Expr) scope {
	outer, guard := in.guard, plan.Expr(nil)
	in.guard = func() plan.Expr {
		if guard != nil {
			return guard
		}
		if guard = test; outer != nil {
			guard = plan.Apply(op.Multiply, outer(), test)
		}
		if !in.local {
			guard = c.Store("", guard)
		}
		return guard
	}
	return in
}

// Read returns one of the variable's slots as an operand.
func (v *Variable) Read(slot plan.Slot) Operand {
	result := Operand{Expr: slot, Ring: v.Ring, isDegree: v.isDegree}
	if v.MayBeAbsent {
		result.Absent = []plan.Slot{v.Seen}
	}
	return result
}

// merged describes an expression of the parts, and folds it if they are constant.
func merged(e plan.Expr, parts ...Operand) Operand {
	result, constant := Operand{Expr: e}, true
	for _, part := range parts {
		_, isConst := part.Expr.(plan.Const)
		constant = constant && isConst
		result.Ring, result.risky = max(result.Ring, part.Ring), result.risky || part.risky
		for _, slot := range part.Absent {
			if !slices.Contains(result.Absent, slot) {
				result.Absent = append(result.Absent, slot)
			}
		}
	}
	if constant {
		result.Expr = plan.Const(e.Eval(nil, 0))
	}
	return result
}

// With sums up what several operands read: their deepest ring, and all their absent slots.
func (o Operand) With(others ...Operand) Operand {
	return merged(faulty.Expr, append([]Operand{o}, others...)...)
}

// unknownIfAbsent describes a degree that is computed from a number, by
// functions that do not pass on its lack of a value.
func unknownIfAbsent(number Operand, degree plan.Expr) Operand {
	if len(number.Absent) > 0 {
		degree = when(missing(number.Expr), unknown, degree)
	}
	number.Expr, number.isDegree = degree, true
	return number
}

// absence is NaN where one of the slots has no value, and 0 elsewhere.
func absence(slots []plan.Slot) plan.Expr {
	sum := &plan.Linear{}
	for _, slot := range slots {
		sum.Terms = append(sum.Terms, plan.Scaled{Slot: slot})
	}
	return sum
}

// finite makes it a fault for a number to be undefined or infinite where it matters.
func (c *Checker) finite(number Operand, syntax lang.Expr, in scope) Operand {
	if constant, ok := number.Expr.(plan.Const); ok && math.IsNaN(float64(constant)) {
		c.Faults.Errorf(syntax, "value", "this is not a number")
	}
	if _, ok := number.Expr.(plan.Const); ok || !number.risky || in.local && in.formula == nil {
		return number
	}
	if number.risky = false; in.formula != nil {
		in.formula.Guards = append(in.formula.Guards, plan.Guard{Fails: notFinite(number, in.guard), Cause: "finds that " + lang.Text(syntax) + " is not finite"})
	} else {
		number.Expr = c.Store("", number.Expr)
		c.checkFinite(number, in.guard, lang.Text(syntax), "is not finite")
	}
	if in.guard != nil {
		number.Expr = otherwise(number.Expr, absence(number.Absent))
	}
	return number
}

func (c *Checker) checkFinite(number Operand, guard func() plan.Expr, what, cause string) {
	c.Emit(&plan.Check{Fails: notFinite(number, guard), Fault: value.Fault{Variable: what, Cause: cause}})
}

func notFinite(number Operand, guard func() plan.Expr) plan.Expr {
	fails := plan.Apply(op.NotFinite, number.Expr)
	if guard != nil {
		fails = plan.Apply(op.Multiply, fails, guard())
	}
	if len(number.Absent) > 0 {
		fails = plan.Apply(op.Add, fails, absence(number.Absent))
	}
	return fails
}

func missing(x plan.Expr) plan.Expr { return plan.Apply(op.Missing, x) }

func otherwise(x, fallback plan.Expr) plan.Expr {
	return plan.Apply(op.Otherwise, x, fallback)
}

func when(condition, yes, no plan.Expr) plan.Expr {
	return plan.Apply(op.When, condition, yes, no)
}
