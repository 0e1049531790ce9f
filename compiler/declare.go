package compiler

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// A variable is one of the plan's, while it is being checked.
type variable struct {
	*plan.Variable
	terms   []*term
	termOf  map[string]*term
	writers []writer
	engine  engine // nil unless one defines it

	// Settings.
	outside   string
	pass      string
	orZero    bool // where no rule fired, later rules read 0 and not unknown
	aggregate fuzzy.Norm
	defuzzify *stdlib.Defuzzifier
	settings  map[string]*lang.Setting

	state    progress
	shaped   progress  // its terms alone
	absent   bool      // it may have no value
	isDegree bool      // it is computed from a condition
	constant plan.Expr // its value, if that is known now
	corners  plan.Slot // of a fuzzy number, as terms see them
	previous plan.Slot // its first cell in the record before, or -1
}

func (v *variable) ranged() bool { return !math.IsInf(v.High-v.Low, 0) }

// declare adds variables to the model.
func (c *compiler) declare(declaration *lang.Variable) {
	for _, name := range declaration.Names {
		if earlier := c.variables[name.Text]; earlier != nil {
			c.record.Refer(name, earlier.Variable)
			c.faults.Errorf(name, "redeclared", "%s is already declared on line %d", lang.Quote(name.Text), earlier.Line()).See(earlier)
			continue
		}
		v := &variable{
			Variable: &plan.Variable{
				Pos: name.Pos, Name: name.Text, Column: name.Text, Syntax: declaration,
				Low: math.Inf(-1), High: math.Inf(1), Optional: declaration.Optional,
			},
			termOf: map[string]*term{}, settings: map[string]*lang.Setting{},
			outside: "clamp", aggregate: fuzzy.ByMax, previous: -1,
		}
		c.variables[v.Name], c.model.Named[v.Name] = v, v.Variable
		c.record.Refer(name, v.Variable)
		c.model.Variables = append(c.model.Variables, v.Variable)
		switch declaration.Role {
		case lang.Input:
			c.model.Inputs = append(c.model.Inputs, v.Variable)
		case lang.Output:
			c.model.Outputs = append(c.model.Outputs, v.Variable)
		case lang.Internal:
		}
		c.declareUniverse(v)
		c.declareBody(v)
	}
}

func (c *compiler) declareUniverse(v *variable) {
	declaration := v.Syntax
	if declaration.Signal {
		c.declareSignal(v)
	}
	if !declaration.IsGiven() && (declaration.Optional || declaration.Fuzzy) {
		c.faults.Errorf(v, "declaration", "only an input can be optional or fuzzy")
	}
	if declaration.Role == lang.Input && declaration.Value != nil {
		c.faults.Errorf(declaration.Value, "declaration", "an input takes its value from the record").
			Hintf("use var to compute it, or { default: … } for when it is absent")
	}
	if declaration.Type != nil {
		c.declareName(v)
		return
	}
	if span := declaration.Range; span != nil {
		v.Low, v.High = span.Low.Value, span.High.Value
		huge := func(x float64) bool { return math.Abs(x) > 1e100 && !math.IsInf(x, 0) }
		if v.Low >= v.High || huge(v.Low) || huge(v.High) {
			c.faults.Errorf(span.Low.To(span.High.Pos), "range", "a range must run from a smaller number to a larger, within ±1e100")
			v.Low, v.High = 0, 1
		}
	}
	if declaration.Over == nil {
		if declaration.Fuzzy {
			v.Kind = plan.FuzzyNumber
		}
		return
	}
	v.Kind = plan.Category
	hasTerms := slices.ContainsFunc(declaration.Body.Items(), isTerm)
	if hasTerms || declaration.Fuzzy {
		v.Kind = plan.Set
	}
	for _, element := range declaration.Over {
		if t := c.declareTerm(v, element); t != nil {
			t.element, t.Used = len(v.Elements), true
			v.Elements = append(v.Elements, element.Text)
		}
	}
	if v.Kind == plan.Category || !hasTerms {
		for _, t := range v.terms {
			v.Terms = append(v.Terms, t.Term)
		}
	}
}

func isTerm(s lang.Statement) bool {
	_, ok := s.(*lang.Term)
	return ok
}

func (c *compiler) declareName(v *variable) {
	declaration := v.Syntax
	switch {
	case declaration.Type.Text != "name":
		c.faults.Errorf(declaration.Type, "declaration", "a variable cannot be a %s", lang.Quote(declaration.Type.Text)).
			Hintf("write 0..1 for true or false, over (a, b) for a choice, : name for any text, and nothing for a number")
	case !declaration.IsGiven() || declaration.Range != nil || declaration.Over != nil || declaration.Fuzzy ||
		slices.ContainsFunc(declaration.Body.Items(), isTerm):
		c.faults.Errorf(v, "declaration", "a name is an input, without a range, elements or terms")
	default:
		v.Kind = plan.Name
		c.facts()
	}
}

func (c *compiler) declareTerm(v *variable, name *lang.Name) *term {
	if earlier := c.findTerm(v, name); earlier != nil {
		c.faults.Errorf(name, "redeclared", "%s already has %s, on line %d", lang.Quote(v.Name), lang.Quote(name.Text), earlier.Line()).See(earlier)
		return nil
	}
	t := &term{Term: &plan.Term{Pos: name.Pos, Name: name.Text, Variable: v.Variable}, owner: v, element: -1}
	v.terms, v.termOf[name.Text] = append(v.terms, t), t
	if name.Pos != v.Pos { // or else it is implied
		c.record.Refer(name, t.Term)
	}
	return t
}

func (c *compiler) declareBody(v *variable) {
	for _, statement := range v.Syntax.Body.Items() {
		switch statement := statement.(type) {
		case *lang.Term:
			if t := c.declareTerm(v, statement.Name); t != nil {
				t.syntax = statement.Value
				v.Terms = append(v.Terms, t.Term)
			}
		case *lang.Setting:
			if c.isNew(statement, v.settings) {
				c.variableSetting(v, statement)
			}
		}
	}
}

func (c *compiler) checkOutputColumns() {
	owners := map[string]string{}
	for _, v := range c.model.Outputs {
		if owner, taken := owners[v.Column]; taken {
			c.faults.Errorf(v, "setting", "%s and %s would both be written as the column %q", lang.Quote(owner), lang.Quote(v.Name), v.Column)
		}
		owners[v.Column] = v.Name
	}
}

// declareSignal leaves a signal that is no input to its engine.
func (c *compiler) declareSignal(v *variable) {
	declaration := v.Syntax
	engine, _ := declaration.Value.(*lang.Engine)
	switch {
	case declaration.Type != nil || declaration.Range != nil || declaration.Over != nil || declaration.Fuzzy ||
		slices.ContainsFunc(declaration.Body.Items(), isTerm):
		c.faults.Errorf(v, "declaration", "a signal has no range, elements or terms")
	case slices.ContainsFunc(declaration.Body.Items(), isDefault):
		c.faults.Errorf(v, "declaration", "a signal has no default").Hintf("declare it optional")
	case declaration.Role == lang.Input:
		v.Kind = plan.Signal
	case engine == nil || engine.Name.Text != "process":
		c.faults.Errorf(v, "declaration", "a signal is an input, or comes from process(…)")
	}
}

func isDefault(s lang.Statement) bool {
	setting, ok := s.(*lang.Setting)
	return ok && setting.Name.Text == "default"
}
