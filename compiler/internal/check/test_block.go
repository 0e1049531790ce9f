package check

import (
	"math"

	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

const defaultTolerance = 1e-9

func (c *Checker) compileTests(statements []lang.Statement) {
	for _, statement := range statements {
		if test, ok := statement.(*lang.Test); ok && !test.Promise {
			c.Model.Tests = append(c.Model.Tests, c.test(test))
		}
	}
}

func (c *Checker) test(syntax *lang.Test) *plan.Test {
	test := &plan.Test{Pos: syntax.Pos, Name: syntax.Name}
	claims, closed := 0, true
	current := func(at lang.Pos, fresh bool) *plan.TestRecord {
		if fresh {
			test.Records = append(test.Records, plan.TestRecord{Pos: at, Record: c.Model.NewRecord(), Steps: 1})
		}
		return &test.Records[len(test.Records)-1]
	}
	for _, statement := range syntax.Body.Items() {
		switch statement := statement.(type) {
		case *lang.Given:
			// Neighbouring lines are one record, unless they give an input twice, or the first is held.
			record := current(statement.Pos, closed || c.repeats(statement, current(statement.Pos, false)))
			for _, assignment := range statement.Values {
				c.give(assignment, record)
			}
			if closed = statement.Steps != nil; closed {
				record.Steps = c.WholeNumber("a count of steps", statement.Steps, 1, plan.MostSteps)
			}
		case *lang.Expect:
			record := current(statement.Pos, len(test.Records) == 0)
			for _, claim := range statement.Claims {
				if c.isRefusal(claim) {
					record.Refused = true
				} else {
					record.Claims = append(record.Claims, c.claim(claim))
				}
			}
			if record.Refused && record.Claims != nil {
				c.Faults.Errorf(statement, "test", "a record that is refused has no values to expect")
			}
			claims, closed = claims+1, true
		}
	}
	if claims == 0 {
		c.Faults.Errorf(syntax, "test", "this test expects nothing").Hintf("add a line such as: expect y = 1")
	}
	return test
}

// isRefusal reports `expect refusal`, in a model that has no such name.
func (c *Checker) isRefusal(claim *lang.Claim) bool {
	name, ok := claim.Fact.(*lang.Name)
	return ok && name.Text == "refusal" && claim.Within == nil && claim.Along == nil && c.Variables[name.Text] == nil && c.Relations[name.Text] == nil
}

func (c *Checker) repeats(given *lang.Given, record *plan.TestRecord) bool {
	for _, e := range given.Values {
		if name, _ := lang.Assignment(e); name != nil {
			if v := c.Variables[name.Text]; v != nil && v.Syntax.Role == lang.Input && !math.IsNaN(record.Cells[v.Given]) {
				return true
			}
		}
	}
	return false
}

func (c *Checker) give(e lang.Expr, record *plan.TestRecord) {
	name, given := lang.Assignment(e)
	if name == nil {
		c.giveFact(e, record)
		return
	}
	cells := record.Cells
	switch v := c.Lookup(name); {
	case v == nil:
	case v.Syntax.Role != lang.Input:
		c.Faults.Errorf(name, "test", "%s is not an input", lang.Quote(v.Name))
	case !math.IsNaN(cells[v.Given]):
		c.Faults.Errorf(name, "test", "%s is given twice", lang.Quote(v.Name))
	case v.Kind == plan.Signal:
		record.SetSignal(v.Variable, c.Samples(v.Variable, given))
	case v.Kind == plan.Name:
		c.literal(v, given)
		record.SetName(v.Variable, tree.Spelling(given))
	default:
		copy(cells[v.Given:], c.literal(v, given))
	}
}

// giveFact reads `atom`, `atom with degree` or `not atom`.
func (c *Checker) giveFact(e lang.Expr, record *plan.TestRecord) {
	fact := plan.Fact{Degree: 1}
	if with, ok := e.(*lang.With); ok {
		e, fact.Degree = with.Fact, c.factDegree(with.Degree)
	} else if not, ok := e.(*lang.Unary); ok && not.Op == "not" {
		e, fact.Degree, fact.Denied = not.X, 0, true
	}
	r, args := c.Atom(e)
	call, isCall := e.(*lang.Call)
	switch {
	case r == nil && isCall:
		c.NoRelation(call.Func)
	case r == nil:
		c.Faults.Errorf(e, "test", "given takes input = value, and facts")
	case r.Role != lang.Input:
		c.Faults.Errorf(e, "test", "%s is not an input", lang.Quote(r.Name))
	case c.HasArity(r, e, len(args)):
		b := c.newBody([]lang.Expr{e})
		for i, arg := range args {
			if !c.isConstant(b, arg) {
				c.Faults.Errorf(arg, "test", "a given fact holds only constants").Hintf("write %q for a text", tree.Spelling(arg))
				return
			}
			fact.Args = append(fact.Args, c.ConstantIn(r, i, arg))
		}
		fact.Relation = r.Relation
		record.Facts = append(record.Facts, fact)
	}
}

// claim keeps the questions that only a test asks out of the model's steps.
func (c *Checker) claim(syntax *lang.Claim) (claim plan.Claim) {
	if syntax.Along != nil || c.continuous(syntax.Fact) != nil {
		c.Faults.Errorf(syntax.Fact, "test", "this claim is about many records, and a test checks one").Hintf("write promise in place of test")
		return plan.Claim{Syntax: syntax}
	}
	var deduces []*plan.Deduce
	for _, step := range c.aside(func() { claim = c.lowerClaim(syntax) }) {
		switch step := step.(type) {
		case *plan.Deduce:
			deduces = append(deduces, step)
		case *plan.Ask:
			claim.Asks, step.Deduces, deduces = append(claim.Asks, step), deduces, nil
		case *plan.Operate:
			claim.Operations = append(claim.Operations, step)
		}
	}
	return claim
}

// askedIfMissing returns the atom or the aggregate that a claim expects to be unknown, or nil.
func (c *Checker) askedIfMissing(e lang.Expr) lang.Expr {
	is, ok := e.(*lang.Is)
	if !ok || is.Term.Text != "missing" || is.Owner != nil || is.Power != nil || len(is.Hedges) > 0 {
		return nil
	}
	_, isAggregate := is.Subject.(*lang.Aggregate)
	if r, args := c.Atom(is.Subject); isAggregate || r != nil && len(args) == len(r.Columns) {
		return is.Subject
	}
	return nil
}

func (c *Checker) lowerClaim(syntax *lang.Claim) plan.Claim {
	claim := plan.Claim{Syntax: syntax, Within: defaultTolerance}
	in := c.topScope()
	in.local = true
	if question := c.askedIfMissing(syntax.Fact); question != nil && syntax.Within == nil {
		claim.Got, claim.Want = []plan.Expr{missing(c.number(question, in).Expr)}, []float64{1}
		claim.IsTruth = true
		return claim
	}
	if name, want := lang.Assignment(syntax.Fact); name != nil && c.Variables[name.Text] != nil {
		v := c.Variables[name.Text]
		if _, isList := want.(*lang.List); isList && v.Kind == plan.Category {
			claim.Want = c.degreeList(c.Lookup(name), want)
			for _, t := range v.AllTerms {
				claim.Got = append(claim.Got, t.Degree)
			}
		} else if v.Kind == plan.Set || v.Kind == plan.Curve {
			claim.Want = c.literal(c.Lookup(name), want)
			for i := range plan.Slot(v.Cells()) {
				claim.Got = append(claim.Got, v.Value+i)
			}
		}
	}
	if equation, ok := syntax.Fact.(*lang.Binary); ok && equation.Op == "=" && claim.Got == nil && c.categoryOf(equation.X, equation.Y) == nil &&
		!c.isText(equation.X, in) && !c.isText(equation.Y, in) {
		in := c.besideTime(equation, in)
		difference := &plan.Call{Op: op.Subtract, Args: []plan.Expr{c.number(equation.X, in).Expr, c.number(equation.Y, in).Expr}}
		claim.Got, claim.Want = []plan.Expr{difference}, []float64{0}
		if in.times != nil {
			claim.Within = 1e-6 // a time is exact to the microsecond
		}
		if want, ok := difference.Args[1].(plan.Const); ok {
			claim.Got[0], claim.Want[0] = difference.Args[0], float64(want)
		}
	}
	if syntax.Within != nil {
		if claim.Within = syntax.Within.Value; claim.Got == nil || claim.Within < 0 {
			c.Faults.Errorf(syntax.Within, "test", "within takes a tolerance of 0 or more, after an equation of numbers")
		}
	}
	if claim.Got == nil {
		claim.Got, claim.Want = []plan.Expr{when(c.condition(syntax.Fact, in).Expr, plan.Const(1), plan.Const(0))}, []float64{1}
		claim.IsTruth = true
	}
	return claim
}
