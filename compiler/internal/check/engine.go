package check

import (
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// An Engine defines one variable from a block of its own.
type Engine interface {
	// Plan emits the engine's plan.EngineStep, after Complete of the relations that it
	// reads. It sets the variable's Given, Ring, MayBeAbsent and Attributes.
	Plan()
}

// Engines has, by name, what declares each engine's block. That sets the variable's Kind,
// and adds its elements and the relations that the engine defines or needs. Every variable
// and top-level relation has its name by then, and nothing has a value or a type.
type Engines map[string]func(c *Checker, v *Variable, syntax *lang.Engine) Engine

func (c *Checker) declareEngines() {
	for _, declared := range c.Model.Variables {
		v := c.Variables[declared.Name]
		syntax, ok := v.Syntax.Value.(*lang.Engine)
		if !ok {
			continue
		}
		name := syntax.Name.Text
		switch about := stdlib.Engines.Find(name); {
		case about == nil:
			c.Faults.Errorf(syntax.Name, "undefined", "there is no engine %s", name)
		case v.Syntax.Role == lang.Input: // reported with its declaration
		case v.Syntax.Range != nil && !about.TakesRange && about.TakesElements:
			c.Faults.Errorf(v, "declaration", "%s defines a category, which has no range", name)
		case len(v.Syntax.Names) > 1, v.Syntax.Range != nil && !about.TakesRange, v.Syntax.Over != nil && !about.TakesElements:
			c.Faults.Errorf(v, "declaration", "%s defines one variable, without a range or elements", name)
		default:
			v.Engine = name
			v.Block = c.engines[name](c, v, syntax)
			v.Open = v.Kind == plan.Category
		}
	}
}

// AddElement gives a category one more element. It returns nil after a fault.
func (c *Checker) AddElement(v *Variable, name *lang.Name) *Term {
	t := c.AddTerm(v, name, len(v.Elements))
	if t != nil {
		v.Elements = append(v.Elements, t.Name)
	}
	return t
}

// AddTerm gives a variable a term for one of an engine's numbered answers. It returns nil after a fault.
func (c *Checker) AddTerm(v *Variable, name *lang.Name, element int) *Term {
	t := c.declareTerm(v, name)
	if t != nil {
		t.Element, t.Used, v.Terms = element, true, append(v.Terms, t.Term)
	}
	return t
}

// SetDegree says in which slot an engine leaves a term's degree, and whether that may have no value.
func (t *Term) SetDegree(slot plan.Slot, optional bool) {
	t.Degree, t.state, t.reading = slot, Done, Operand{Expr: slot, Ring: t.owner.Ring, isDegree: true}
	if optional {
		t.reading.Absent = []plan.Slot{slot}
	}
}

// OwnRelation declares that v's engine defines the relation of an atom, which joins
// v's Relations. The body serves only to tell which columns hold numbers. It
// returns nil after a fault.
func (c *Checker) OwnRelation(v *Variable, head lang.Expr, body []lang.Expr) *Relation {
	r := c.headRelation(head)
	switch {
	case r == nil:
		return nil
	case r.Owner == nil && (r.Role == lang.Input || len(r.sources) > 0), r.Owner != nil && r.Owner != v.Variable:
		c.Faults.Errorf(head, "redeclared", "%s is already defined on line %d", lang.Quote(r.Name), r.Line()).See(r).
			Hintf("give what %s decides a name of its own", lang.Quote(v.Name))
		return nil
	case r.Owner == nil:
		r.Owner, v.Relations = v.Variable, append(v.Relations, r.Relation)
	}
	_, args := lang.Atom(head)
	c.addSource(r, &source{args: args, Tail: lang.Tail{Body: body}})
	return r
}

// groundingSurcharge makes a ground clause count as the ten facts that it goes on to cost.
const groundingSurcharge = 9

// HiddenClause adds the clause `name(args) :- body` to a hidden relation, which
// other such clauses can read by that name. No model should be able to spell it.
// The body sees the facts of degree above 0.5, and faults name the statement.
// Variables that are used once pass: see CheckSingles. It returns nil after a fault.
func (c *Checker) HiddenClause(name string, args, body []lang.Expr, statement lang.Statement) *Relation {
	at := statement.Position()
	r := c.headRelation(&lang.Call{Pos: at, Func: &lang.Name{Pos: at, Text: name}, Args: args})
	if r != nil {
		r.Hidden, c.Facts().Tables[r.Number].Surcharge = true, groundingSurcharge
		c.addSource(r, &source{statement: statement, args: args, Tail: lang.Tail{Body: body}, crisp: true})
	}
	return r
}

// attribute lowers `variable.name`: an engine's attribute, or else a term's degree.
func (c *Checker) attribute(e *lang.Attribute, in scope) Operand {
	v := c.FindVariable(e.Of)
	if v == nil || v.Block == nil || v.termOf[e.Name.Text] != nil {
		return c.is(&lang.Is{Pos: e.Pos, Subject: e.Of, Term: e.Name}, in)
	}
	if !c.Define(v, e) {
		return faulty
	}
	var names []string
	for _, attribute := range v.Attributes {
		if attribute.Name == e.Name.Text {
			result := Operand{Expr: attribute.Slot, Ring: v.Ring, isDegree: attribute.IsDegree}
			if attribute.Optional {
				result.Absent = []plan.Slot{attribute.Slot}
			}
			return result
		}
		names = append(names, attribute.Name)
	}
	if names != nil { // or else the engine has reported a fault
		c.Faults.Errorf(e.Name, "undefined", "%s has no attribute %s", lang.Quote(v.Name), lang.Quote(e.Name.Text)).Suggest(e.Name.Text, names)
	}
	return faulty
}

// IsConstantArg reports whether an argument is a constant, given the logic variables around it.
func (c *Checker) IsConstantArg(logic Logic, arg lang.Expr) bool {
	return logic.Name(arg) == "" && c.isConstant(nil, arg)
}

// Argument lowers a number that a block reads. It is a fault for that not to be finite.
func (c *Checker) Argument(e lang.Expr) Operand { return c.finiteNumber(e, c.topScope()) }

// Filter lowers a condition on the logic variables that some literals bind. It also returns
// what the condition reads of the record.
func (c *Checker) Filter(condition lang.Expr, literals []lang.Expr) (*plan.Formula, Operand) {
	b := c.newBody(literals)
	c.findNumbers(b, literals)
	c.open(b, []lang.Expr{condition}, nil)
	formula := c.formula(b, condition, c.condition)
	if formula.Operations != nil {
		c.Faults.Errorf(condition, "clause", "a pattern cannot compute with texts or zones, or list many values").
			Hintf("define a relation outside the block, or a variable")
	}
	return formula, b.reading
}

// NumbersIn returns the logic variables to which some literals give numbers.
func (c *Checker) NumbersIn(literals []lang.Expr) Logic {
	b := c.newBody(literals)
	c.findNumbers(b, literals)
	return b.numbers
}
