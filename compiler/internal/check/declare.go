package check

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// A Variable is one of the plan's, while it is being checked.
type Variable struct {
	*plan.Variable
	AllTerms []*Term
	termOf   map[string]*Term
	writers  []writer
	Block    Engine // nil unless one defines it

	// Settings.
	outside   string
	pass      string
	orZero    bool // where no rule fired, later rules read 0 and not unknown
	aggregate fuzzy.Norm
	defuzzify *stdlib.Defuzzifier
	Settings  map[string]*lang.Setting

	state       Progress
	shaped      Progress  // its terms alone
	MayBeAbsent bool      // it may have no value
	isDegree    bool      // it is computed from a condition
	crisp       bool      // nothing fuzzy goes into it
	corners     plan.Slot // of a fuzzy number, as terms see them
	previous    plan.Slot // its first cell in the record before, or -1
}

func (v *Variable) ranged() bool { return !math.IsInf(v.High-v.Low, 0) }

// DeclareVariable adds variables to the model.
func (c *Checker) DeclareVariable(declaration *lang.Variable) {
	for _, name := range declaration.Names {
		if earlier := c.Variables[name.Text]; earlier != nil {
			c.Record.Refer(name, earlier.Variable)
			c.Faults.Errorf(name, "redeclared", "%s is already declared on line %d", lang.Quote(name.Text), earlier.Line()).See(earlier)
			continue
		}
		v := &Variable{
			Variable: &plan.Variable{
				Pos: name.Pos, Name: name.Text, Column: name.Text, Syntax: declaration,
				Low: math.Inf(-1), High: math.Inf(1), Optional: declaration.Optional,
			},
			termOf: map[string]*Term{}, Settings: map[string]*lang.Setting{},
			outside: "clamp", aggregate: fuzzy.ByMax, previous: -1,
		}
		c.Variables[v.Name], c.Model.Named[v.Name] = v, v.Variable
		c.Record.Refer(name, v.Variable)
		c.Model.Variables = append(c.Model.Variables, v.Variable)
		if _, byEngine := declaration.Value.(*lang.Engine); byEngine {
			c.byEngines = append(c.byEngines, v.Variable)
		}
		switch declaration.Role {
		case lang.Input:
			c.Model.Inputs = append(c.Model.Inputs, v.Variable)
		case lang.Output:
			c.Model.Outputs = append(c.Model.Outputs, v.Variable)
		case lang.Internal:
		}
		c.declareUniverse(v)
		c.declareBody(v)
	}
}

func (c *Checker) declareUniverse(v *Variable) {
	declaration := v.Syntax
	if declaration.Signal {
		c.declareSignal(v)
	}
	if !declaration.IsGiven() && (declaration.Optional || declaration.Fuzzy) {
		c.Faults.Errorf(v, "declaration", "only an input can be optional or fuzzy")
	}
	if declaration.Role == lang.Input && declaration.Value != nil {
		c.Faults.Errorf(declaration.Value, "declaration", "an input takes its value from the record").
			Hintf("use var to compute it, or { default: … } for when it is absent")
	}
	if declaration.Type != nil {
		c.declareType(v)
		return
	}
	if span := declaration.Range; span != nil {
		v.Low, v.High = span.Low.Value, span.High.Value
		huge := func(x float64) bool { return math.Abs(x) > 1e100 && !math.IsInf(x, 0) }
		if v.Low >= v.High || huge(v.Low) || huge(v.High) {
			c.Faults.Errorf(span.Low.To(span.High.Pos), "range", "a range must run from a smaller number to a larger, within ±1e100")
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
			t.Element, t.Used = len(v.Elements), true
			v.Elements = append(v.Elements, element.Text)
		}
	}
	if v.Kind == plan.Category || !hasTerms {
		for _, t := range v.AllTerms {
			v.Terms = append(v.Terms, t.Term)
		}
	}
}

func isTerm(s lang.Statement) bool {
	_, ok := s.(*lang.Term)
	return ok
}

func (c *Checker) declareType(v *Variable) {
	declaration := v.Syntax
	switch {
	case declaration.Type.Text == "time":
		if v.Time = new(clock.Reading); declaration.Range != nil || declaration.Over != nil || declaration.Fuzzy {
			c.Faults.Errorf(v, "declaration", "a time has no range or elements")
		}
	case declaration.Type.Text != "name":
		c.Faults.Errorf(declaration.Type, "declaration", "a variable cannot be a %s", lang.Quote(declaration.Type.Text)).
			Hintf("write 0..1 for true or false, over (a, b) for a choice, : name for any text, : time for a time, and nothing for a number")
	case declaration.Range != nil || declaration.Over != nil || declaration.Fuzzy ||
		slices.ContainsFunc(declaration.Body.Items(), isTerm):
		c.Faults.Errorf(v, "declaration", "a name has no range, elements or terms")
	default:
		if _, byEngine := declaration.Value.(*lang.Engine); byEngine {
			c.Faults.Errorf(v, "declaration", "an engine gives no name")
		}
		v.Kind = plan.Name
	}
}

func (c *Checker) declareTerm(v *Variable, name *lang.Name) *Term {
	if earlier := c.FindTerm(v, name); earlier != nil {
		c.Faults.Errorf(name, "redeclared", "%s already has %s, on line %d", lang.Quote(v.Name), lang.Quote(name.Text), earlier.Line()).See(earlier)
		return nil
	}
	t := &Term{Term: &plan.Term{Pos: name.Pos, Name: name.Text, Variable: v.Variable}, owner: v, Element: -1}
	v.AllTerms, v.termOf[name.Text] = append(v.AllTerms, t), t
	if name.Pos != v.Pos { // or else it is implied
		c.Record.Refer(name, t.Term)
	}
	return t
}

func (c *Checker) declareBody(v *Variable) {
	for _, statement := range v.Syntax.Body.Items() {
		switch statement := statement.(type) {
		case *lang.Term:
			if v.Syntax.Param {
				c.Faults.Errorf(statement, "declaration", "a param has no terms")
			} else if t := c.declareTerm(v, statement.Name); t != nil {
				t.syntax = statement.Value
				v.Terms = append(v.Terms, t.Term)
			}
		case *lang.Setting:
			if v.Syntax.Param && statement.Name.Text != "fixed" {
				c.Faults.Errorf(statement.Name, "setting", "a param has no setting but fixed: all")
			} else if c.NewSetting(statement, v.Settings) {
				c.VariableSetting(v, statement)
			}
		}
	}
}

func (c *Checker) checkOutputColumns() {
	owners := map[string]string{}
	for _, v := range c.Model.Outputs {
		if owner, taken := owners[v.Column]; taken {
			c.Faults.Errorf(v, "setting", "%s and %s would both be written as the column %q", lang.Quote(owner), lang.Quote(v.Name), v.Column)
		}
		owners[v.Column] = v.Name
	}
}

// declareSignal leaves a signal that is no input to its engine.
func (c *Checker) declareSignal(v *Variable) {
	declaration := v.Syntax
	engine, _ := declaration.Value.(*lang.Engine)
	switch {
	case declaration.Type != nil || declaration.Range != nil || declaration.Over != nil || declaration.Fuzzy ||
		slices.ContainsFunc(declaration.Body.Items(), isTerm):
		c.Faults.Errorf(v, "declaration", "a signal has no range, elements or terms")
	case slices.ContainsFunc(declaration.Body.Items(), isDefault):
		c.Faults.Errorf(v, "declaration", "a signal has no default").Hintf("declare it optional")
	case declaration.Role == lang.Input:
		v.Kind = plan.Signal
	case engine == nil || engine.Name.Text != "process":
		c.Faults.Errorf(v, "declaration", "a signal is an input, or comes from process(…)")
	}
}

func isDefault(s lang.Statement) bool {
	setting, ok := s.(*lang.Setting)
	return ok && setting.Name.Text == "default"
}
