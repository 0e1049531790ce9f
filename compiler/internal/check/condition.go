package check

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// condition lowers an expression that must give a degree.
func (c *Checker) condition(e lang.Expr, in scope) Operand {
	if r, _ := c.Atom(e); r != nil && in.body.logicName(e) == "" && in.position == nil {
		return c.atomDegree(lang.Unparen(e), in)
	}
	before := len(c.Faults)
	result := c.number(e, in)
	if result.isDegree || len(c.Faults) > before {
		return result
	}
	if constant, ok := result.Expr.(plan.Const); ok && 0 <= constant && constant <= 1 {
		return Operand{Expr: constant, isDegree: true}
	}
	if name, ok := lang.Unparen(e).(*lang.Name); ok {
		if v := c.Variables[name.Text]; v != nil && v != in.owner && v.Low >= 0 && v.High <= 1 {
			return unknownIfAbsent(result, plan.Apply(op.Unit, v.Seen))
		}
	}
	c.Faults.Errorf(e, "type", "%s is a number, and not a condition", lang.Text(e)).
		Hintf("compare it or name a term; a variable on 0..1 is a condition by itself")
	return faulty
}

func (c *Checker) connective(e *lang.Binary, in scope) Operand {
	x := c.condition(e.X, in)
	norm := in.group.and
	matters := plan.Apply(op.Greater, x.Expr, plan.Const(0))
	if e.Op == "or" {
		norm = in.group.or
		c.Model.Unbounded = c.Model.Unbounded || norm == fuzzy.BySum
		matters = plan.Apply(op.Less, otherwise(x.Expr, plan.Const(0)), plan.Const(1))
	}
	y := c.condition(e.Y, c.where(in, matters))
	joined := plan.Apply(op.Norm(norm), x.Expr, y.Expr)
	if len(x.Absent)+len(y.Absent) > 0 {
		joined = &plan.Join{Or: e.Op == "or", Exact: in.wants > lowerBound, Norm: norm, X: x.Expr, Y: y.Expr}
	}
	result := merged(joined, x, y)
	result.isDegree = true
	return result
}

// exactJoin restates a condition, which may give only the least that an `or` can be,
// for the readers that must know its degree exactly.
func (c *Checker) exactJoin(e plan.Expr) (exact plan.Expr, differs bool) {
	switch e := e.(type) {
	case plan.Slot:
		if slot, ok := c.exactSlots[e]; ok {
			return slot, true
		}
		if ask := c.risingAsk(e); ask != nil {
			return c.askAgain(ask, plan.Best, 1), true
		}
	case *plan.Join:
		x, xDiffers := c.exactJoin(e.X)
		y, yDiffers := c.exactJoin(e.Y)
		return &plan.Join{Or: e.Or, Exact: e.Or, Norm: e.Norm, X: x, Y: y}, e.Or && !e.Exact || xDiffers || yDiffers
	}
	return e, false
}

func (c *Checker) comparison(e *lang.Binary, in scope) Operand {
	var x, y Operand
	in.position = in.given
	switch kind := c.categoryOf(e.X, e.Y); {
	case c.isText(e.X, in) || c.isText(e.Y, in):
		if e.Op != "=" && e.Op != "!=" {
			c.Faults.Errorf(e, "type", "texts have no order here").Hintf(NumbersHint)
		}
		if x = c.sameText(e.X, e.Y, in); e.Op == "!=" {
			return hedged(x, op.Not)
		}
		x.isDegree = true
		return x
	case kind != nil:
		if e.Op != "=" && e.Op != "!=" {
			c.Faults.Errorf(e, "type", "the elements of %s have no order", lang.Quote(kind.Name)).Hintf("compare them with = or !=")
		}
		x, y = c.category(e.X, kind, in), c.category(e.Y, kind, in)
	default:
		in = c.besideTime(e, in)
		x, y = c.finiteNumber(e.X, in), c.finiteNumber(e.Y, in)
	}
	result := merged(plan.Apply(op.Operator(e.Op), x.Expr, y.Expr), x, y)
	result.isDegree = true
	return result
}

// is lowers `subject is hedges term`.
func (c *Checker) is(e *lang.Is, in scope) Operand {
	result := c.termDegree(e, in)
	for _, hedge := range c.hedges(e) {
		result = merged(hedge(result.Expr), result)
	}
	result.isDegree = true
	return result
}

func (c *Checker) termDegree(e *lang.Is, in scope) Operand {
	if e.Owner != nil {
		return c.borrowedDegree(e, in)
	}
	name, isName := lang.Unparen(e.Subject).(*lang.Name)
	if !isName || in.body.logicName(name) != "" {
		c.Faults.Errorf(e.Subject, "type", "only a variable has terms").
			Hintf("borrow one, as in: %[1]s is x.%[2]s; or make it one, as in: var level 0..1 = %[1]s { low, high }", lang.Text(e.Subject), e.Term.Text)
		return faulty
	}
	v := c.Lookup(name)
	if v == nil || !c.Define(v, name) {
		return faulty
	}
	if v.termOf[e.Term.Text] == nil && e.Term.Text == "missing" {
		return Operand{Expr: missing(v.Seen), Ring: v.Ring}
	}
	if v.termOf[e.Term.Text] == nil && e.Term.Text == "any" {
		if v.orZero {
			return Operand{Expr: plan.Const(1), Ring: v.Ring}
		}
		return unknownIfAbsent(v.Read(v.Seen), plan.Const(1))
	}
	t := c.LookupTerm(v, e.Term)
	if t == nil {
		return faulty
	}
	if v.pass == "value" && v.Kind == plan.Number && t.set.Shape == nil {
		c.Faults.Errorf(e.Term, "type", "%s is a number, and a value has no degree in it", lang.Quote(t.Name)).
			Hintf("give the term a shape, or set pass: degree on %s", lang.Quote(v.Name))
	}
	t.Used, c.Model.Unbounded = true, c.Model.Unbounded || v.aggregate == fuzzy.BySum
	return c.Degree(t, e)
}

// borrowedDegree applies one variable's term to any number, which it sees as it
// would see that variable's own.
func (c *Checker) borrowedDegree(e *lang.Is, in scope) Operand {
	number := c.finite(c.number(e.Subject, in), e.Subject, in)
	v := c.Lookup(e.Owner)
	if v == nil || !c.isNumeric(v, e.Owner) {
		return faulty
	}
	t := c.LookupTerm(v, e.Term)
	if t == nil || !c.shapeTerms(v, e.Owner) {
		return faulty
	}
	if t.set.Shape == nil {
		c.Faults.Errorf(e.Term, "type", "only a term with a fixed shape can be borrowed")
		return faulty
	}
	given := number.Expr
	if t.Used = true; v.Syntax.Range != nil && v.outside != "extend" {
		number.Expr = plan.Apply(op.Clamp, number.Expr, plan.Const(v.Low), plan.Const(v.High))
	}
	return c.membership(t, number, given, in)
}

// hedges lists what a phrase does to its term, in the order of doing.
func (c *Checker) hedges(e *lang.Is) (list []func(plan.Expr) plan.Expr) {
	if e.Power != nil {
		if e.Power.Value <= 0 {
			c.Faults.Errorf(e.Power, "value", "a term's power must be above 0")
		}
		list = append(list, func(x plan.Expr) plan.Expr { return power(x, plan.Const(e.Power.Value)) })
	}
	for _, word := range slices.Backward(e.Hedges) {
		if hedge := stdlib.Hedges.Find(word.Text); hedge != nil {
			list = append(list, func(x plan.Expr) plan.Expr { return plan.Apply(hedge.Op, x) })
		} else {
			c.Faults.Errorf(word, "undefined", "%s is not a hedge", lang.Quote(word.Text)).Suggest(word.Text, stdlib.Hedges.Names())
		}
	}
	return list
}

func hedged(degree Operand, hedge op.Op) Operand {
	result := merged(plan.Apply(hedge, degree.Expr), degree)
	result.isDegree = true
	return result
}

// keepsZero reports whether a phrase is 0 wherever its term is.
func keepsZero(e *lang.Is) bool {
	return !slices.ContainsFunc(e.Hedges, func(word *lang.Name) bool { return word.Text == "not" || word.Text == "any" })
}
