package check

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// compilePromises comes last, and keeps the steps and memories that it adds out of the model's own.
func (c *Checker) compilePromises(statements []lang.Statement) {
	m := c.Model
	steps, memories, slots := len(m.Steps), len(m.Memories), plan.Slot(len(m.Slots))
	for _, statement := range statements {
		if test, ok := statement.(*lang.Test); ok && test.Promise {
			m.Promises = append(m.Promises, c.promise(test))
		}
	}
	for _, declared := range m.Variables {
		if v := c.Variables[declared.Name]; v.previous >= slots {
			m.Remember(v.Variable, v.previous)
		}
	}
	m.Promised = plan.Promised{Steps: m.Steps[steps:], Memories: m.Memories[memories:]}
	m.Steps, m.Memories = slices.Clip(m.Steps[:steps]), slices.Clip(m.Memories[:memories])
}

func (c *Checker) promise(syntax *lang.Test) *plan.Promise {
	promise, expects := &plan.Promise{Pos: syntax.Pos, Name: syntax.Name}, false
	in := c.topScope()
	in.local = true
	for _, statement := range syntax.Body.Items() {
		switch statement := statement.(type) {
		case *lang.Given:
			if expects {
				c.Faults.Errorf(statement, "test", "a promise has all its conditions before its claims").Hintf("start another promise here")
			}
			if statement.Steps != nil {
				c.Faults.Errorf(statement.Steps, "test", "a promise is about any one step, and holds no record").Hintf("write test in place of promise")
			}
			for _, condition := range statement.Values {
				for _, part := range lang.Operands(condition, "and") {
					truth := when(c.condition(part, in).Expr, plan.Const(1), plan.Const(0))
					promise.Given = append(promise.Given, plan.Premise{Syntax: part, Truth: truth})
				}
			}
		case *lang.Expect:
			for _, claim := range statement.Claims {
				promise.Expected = append(promise.Expected, c.expectations(claim, in)...)
			}
			expects = true
		}
	}
	if !expects {
		c.Faults.Errorf(syntax, "test", "this promise expects nothing").Hintf("add a line such as: expect y <= 1")
	}
	return promise
}

func (c *Checker) expectations(claim *lang.Claim, in scope) (list []plan.Expectation) {
	e := plan.Expectation{Syntax: claim, Sign: 1, Within: math.NaN()}
	if claim.Within != nil {
		if e.Within = claim.Within.Value; e.Within < 0 {
			c.Faults.Errorf(claim.Within, "test", "within takes a tolerance of 0 or more")
		}
	}
	fact := lang.Unparen(claim.Fact)
	order, _ := fact.(*lang.Binary)
	switch parts := lang.Operands(fact, "and"); {
	case claim.Along != nil:
		e.Kind, e.Subject, e.Along = plan.Trending, c.number(fact, in).Expr, c.along(claim.Along)
		if claim.Trend == "falls" {
			e.Sign = -1
		}
	case c.continuous(fact) != nil:
		e.Kind, e.Subject = plan.Continuous, c.number(c.continuous(fact), in).Expr
	case len(parts) > 1 && claim.Within == nil:
		for _, part := range parts {
			list = append(list, c.expectations(&lang.Claim{Fact: part}, in)...)
		}
		return list
	case order != nil && slices.Contains([]string{"<", "<=", ">", ">="}, order.Op):
		e.Kind, e.Subject, e.Strict = plan.Holding, c.comparison(order, in.exactly()).Expr, len(order.Op) == 1
		if sides, ok := e.Subject.(*plan.Call); ok {
			e.Kind, e.Subject, e.Limit = plan.Bounded, sides.Args[0], sides.Args[1]
		}
		if order.Op[0] == '>' {
			e.Sign = -1
		}
	default:
		before := len(c.Faults)
		if list = equations(c.lowerClaim(claim)); list == nil && len(c.Faults) == before {
			c.Faults.Errorf(claim.Fact, "test", "only a test can expect this")
		}
		return list
	}
	return []plan.Expectation{e}
}

// equations restates a test's claim, with a bound on either side of each number.
func equations(claim plan.Claim) (list []plan.Expectation) {
	for i, got := range claim.Got {
		if claim.IsTruth {
			return []plan.Expectation{{Syntax: claim.Syntax, Kind: plan.Holding, Subject: got}}
		}
		for _, sign := range []float64{1, -1} {
			list = append(list, plan.Expectation{
				Syntax: claim.Syntax, Kind: plan.Bounded, Subject: got, Limit: plan.Const(claim.Want[i]), Sign: sign, Within: claim.Within,
			})
		}
	}
	return list
}

func (c *Checker) along(name *lang.Name) *plan.Variable {
	v := c.Lookup(name)
	if v == nil {
		return nil
	}
	if v.Syntax.Role != lang.Input || v.Kind != plan.Number {
		c.Faults.Errorf(name, "test", "%s is not an input that holds a plain number", lang.Quote(v.Name)).
			Hintf("a value rises or falls with one input, while the others stay as they are")
	}
	return v.Variable
}

// continuous returns the subject of `y is continuous`, or nil. A term of that name comes first.
func (c *Checker) continuous(e lang.Expr) lang.Expr {
	is, ok := lang.Unparen(e).(*lang.Is)
	if !ok || is.Term.Text != "continuous" || is.Owner != nil || is.Power != nil || len(is.Hedges) > 0 {
		return nil
	}
	if name, ok := lang.Unparen(is.Subject).(*lang.Name); ok {
		if v := c.Variables[name.Text]; v != nil && v.termOf[is.Term.Text] != nil {
			return nil
		}
	}
	return is.Subject
}
