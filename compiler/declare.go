package compiler

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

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

func (c *compiler) declare(declaration *lang.Variable) {
	for _, name := range declaration.Names {
		if earlier := c.variables[name.Text]; earlier != nil {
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
	if earlier := v.termOf[name.Text]; earlier != nil {
		c.faults.Errorf(name, "redeclared", "%s already has %s, on line %d", lang.Quote(v.Name), lang.Quote(name.Text), earlier.Line()).See(earlier)
		return nil
	}
	t := &term{Term: &plan.Term{Pos: name.Pos, Name: name.Text, Variable: v.Variable}, owner: v, element: -1}
	v.terms, v.termOf[name.Text] = append(v.terms, t), t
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

// isNew records a setting, and reports one that is given twice.
func (c *compiler) isNew(setting *lang.Setting, seen map[string]*lang.Setting) bool {
	if earlier := seen[setting.Name.Text]; earlier != nil {
		c.faults.Errorf(setting.Name, "setting", "%s is already set on line %d", setting.Name.Text, earlier.Line()).See(earlier)
		return false
	}
	seen[setting.Name.Text] = setting
	return true
}

func (c *compiler) variableSetting(v *variable, setting *lang.Setting) {
	switch setting.Name.Text {
	case "outside":
		v.outside = c.choose(setting, setting.Value, "clamp", "saturate", "error", "extend")
		if v.Syntax.Range == nil {
			c.faults.Errorf(setting.Name, "setting", "outside applies to a variable with a range")
		}
	case "default":
		v.Default, v.Optional = setting.Value, true
	case "defuzzify":
		v.defuzzify = stdlib.Defuzzifiers.Find(c.choose(setting, setting.Value, stdlib.Defuzzifiers.Names()...))
		if v.Kind != plan.Number {
			c.faults.Errorf(setting.Name, "setting", "defuzzify applies to a number, and %s has elements", lang.Quote(v.Name))
		}
	case "aggregate":
		v.aggregate = c.norm(setting, stdlib.SNorms)
	case "pass":
		if v.orZero = lang.Text(setting.Value) == "degree or 0"; v.orZero {
			v.pass = "degree"
		} else {
			v.pass = c.choose(setting, setting.Value, "set", "degree", "value", "degree or 0")
		}
	case "fixed":
		c.fixedSetting(v, setting)
	case "column":
		switch column := setting.Value.(type) {
		case *lang.String:
			v.Column = column.Value
		case *lang.Name:
			v.Column = column.Text
		default:
			c.faults.Errorf(column, "setting", "a column is a name, or a text in double quotes")
		}
		if len(v.Syntax.Names) > 1 || v.Syntax.Role == lang.Internal {
			c.faults.Errorf(setting.Name, "setting", "column applies to a single input or output")
		}
	default:
		c.faults.Errorf(setting.Name, "setting", "a variable has no setting %s", setting.Name.Text).
			Suggest(setting.Name.Text, []string{"outside", "default", "defuzzify", "aggregate", "pass", "column", "fixed"})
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

// choose returns the word that a setting names, or the first choice after a fault.
func (c *compiler) choose(setting *lang.Setting, value lang.Expr, choices ...string) string {
	word := lang.Text(value)
	if slices.Contains(choices, word) {
		return word
	}
	c.faults.Errorf(value, "setting", "%s cannot be %s", setting.Name.Text, word).Suggest(word, choices)
	return choices[0]
}

func (c *compiler) norm(setting *lang.Setting, norms stdlib.Table[stdlib.Norm]) fuzzy.Norm {
	return norms.Find(c.choose(setting, setting.Value, norms.Names()...)).Norm
}

// wholeSetting reads a count, such as the budget of a search.
func (c *compiler) wholeSetting(setting *lang.Setting, least float64) int64 {
	const greatest = 1e15
	number, ok := setting.Value.(*lang.Number)
	if !ok || number.Value < least || number.Value > greatest || number.Value != math.Floor(number.Value) {
		c.faults.Errorf(setting.Value, "setting", "%s is a whole number in %v..1e15", setting.Name.Text, least)
		return 0
	}
	return int64(number.Value)
}

// lookup finds a declared variable, or reports that there is none.
func (c *compiler) lookup(name *lang.Name) *variable {
	v := c.variables[name.Text]
	if v != nil || c.faults.Full() {
		return v
	}
	var names []string
	for _, known := range c.model.Variables {
		if !known.Syntax.Linked {
			names = append(names, lang.Quote(known.Name))
		}
	}
	fault := c.faults.Errorf(name, "undefined", "there is no variable %s", lang.Quote(name.Text)).Suggest(name.Text, names)
	c.adviseMember(fault, name.Text)
	if r := c.relations[name.Text]; r != nil {
		fault.Hintf("it is a relation: %s", r.Signature())
	}
	if i := slices.IndexFunc(c.model.Variables, func(v *plan.Variable) bool { return c.variables[v.Name].termOf[name.Text] != nil }); i >= 0 {
		fault.Hintf("it is a term, as in: %s is %s", lang.Quote(c.model.Variables[i].Name), lang.Quote(name.Text))
	}
	return nil
}

// lookupTerm finds a term of a variable, or reports that there is none.
func (c *compiler) lookupTerm(v *variable, name *lang.Name) *term {
	t := v.termOf[name.Text]
	if t != nil || c.faults.Full() {
		return t
	}
	var names []string
	for _, known := range v.terms {
		names = append(names, lang.Quote(known.Name))
	}
	fault := c.faults.Errorf(name, "undefined", "%s has no term %s", lang.Quote(v.Name), lang.Quote(name.Text)).Suggest(name.Text, names)
	if v.Engine != "" {
		adviseTerm(fault, v, name.Text)
	} else if len(names) == 0 {
		fault.Hintf("declare its terms in braces, as in %s 0..10 { low, high }", lang.Quote(v.Name))
	}
	return nil
}
