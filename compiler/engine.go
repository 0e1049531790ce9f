package compiler

import (
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// An engine defines one variable from a block of its own.
type engine interface {
	// Plan emits the engine's plan.EngineStep, after Complete of the relations that it
	// reads. It sets the variable's Given, Ring, Absent and Attributes.
	Plan()
}

// engineList has, by name, what declares each engine's block. That sets the variable's Kind,
// and adds its elements and the relations that the engine defines or needs. Every variable
// and top-level relation has its name by then, and nothing has a value or a type.
type engineList map[string]func(c *compiler, v *variable, syntax *lang.Engine) engine

func (c *compiler) declareEngines() {
	for _, declared := range c.model.Variables {
		v := c.variables[declared.Name]
		syntax, ok := v.Syntax.Value.(*lang.Engine)
		if !ok {
			continue
		}
		name := syntax.Name.Text
		switch about := stdlib.Engines.Find(name); {
		case about == nil:
			c.faults.Errorf(syntax.Name, "undefined", "there is no engine %s", name)
		case v.Syntax.Role == lang.Input: // reported with its declaration
		case v.Syntax.Range != nil && !about.TakesRange && about.TakesElements:
			c.faults.Errorf(v, "declaration", "%s defines a category, which has no range", name)
		case len(v.Syntax.Names) > 1, v.Syntax.Range != nil && !about.TakesRange, v.Syntax.Over != nil && !about.TakesElements:
			c.faults.Errorf(v, "declaration", "%s defines one variable, without a range or elements", name)
		default:
			v.Engine = name
			v.engine = c.engines[name](c, v, syntax)
			v.Open = v.Kind == plan.Category
		}
	}
}

// addElement gives a category one more element. It returns nil after a fault.
func (c *compiler) addElement(v *variable, name *lang.Name) *term {
	t := c.addTerm(v, name, len(v.Elements))
	if t != nil {
		v.Elements = append(v.Elements, t.Name)
	}
	return t
}

// addTerm gives a variable a term for one of an engine's numbered answers. It returns nil after a fault.
func (c *compiler) addTerm(v *variable, name *lang.Name, element int) *term {
	t := c.declareTerm(v, name)
	if t != nil {
		t.element, t.Used, v.Terms = element, true, append(v.Terms, t.Term)
	}
	return t
}

// setDegree says in which slot an engine leaves a term's degree, and whether that may have no value.
func (t *term) setDegree(slot plan.Slot, optional bool) {
	t.Degree, t.state, t.reading = slot, defined, operand{Expr: slot, ring: t.owner.Ring, isDegree: true}
	if optional {
		t.reading.absent = []plan.Slot{slot}
	}
}

// chosen declares that v's engine defines the relation of an atom, which joins
// v's Relations. The body serves only to tell which columns hold numbers. It
// returns nil after a fault.
func (c *compiler) chosen(v *variable, head lang.Expr, body []lang.Expr) *relation {
	r := c.headRelation(head)
	switch {
	case r == nil:
		return nil
	case r.Owner == nil && (r.Role == lang.Input || len(r.sources) > 0), r.Owner != nil && r.Owner != v.Variable:
		c.faults.Errorf(head, "redeclared", "%s is already defined on line %d", lang.Quote(r.Name), r.Line()).See(r).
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

// grounding adds the clause `name(args) :- body` to a hidden relation, which
// other groundings can read by that name. No model should be able to spell it.
// The body sees the facts of degree above 0.5, and faults name the statement.
// Variables that are used once pass: see checkSingles. It returns nil after a fault.
func (c *compiler) grounding(name string, args, body []lang.Expr, statement lang.Statement) *relation {
	at := statement.Position()
	r := c.headRelation(&lang.Call{Pos: at, Func: &lang.Name{Pos: at, Text: name}, Args: args})
	if r != nil {
		r.Hidden, c.facts().Tables[r.Number].Surcharge = true, groundingSurcharge
		c.addSource(r, &source{statement: statement, args: args, Tail: lang.Tail{Body: body}, crisp: true})
	}
	return r
}

// attribute lowers `variable.name`: an engine's attribute, or else a term's degree.
func (c *compiler) attribute(e *lang.Attribute, in scope) operand {
	v := c.findVariable(e.Of)
	if v == nil || v.engine == nil || v.termOf[e.Name.Text] != nil {
		return c.is(&lang.Is{Pos: e.Pos, Subject: e.Of, Term: e.Name}, in)
	}
	if !c.define(v, e) {
		return faulty
	}
	var names []string
	for _, attribute := range v.Attributes {
		if attribute.Name == e.Name.Text {
			result := operand{Expr: attribute.Slot, ring: v.Ring, isDegree: attribute.IsDegree}
			if attribute.Optional {
				result.absent = []plan.Slot{attribute.Slot}
			}
			return result
		}
		names = append(names, attribute.Name)
	}
	if names != nil { // or else the engine has reported a fault
		c.faults.Errorf(e.Name, "undefined", "%s has no attribute %s", lang.Quote(v.Name), lang.Quote(e.Name.Text)).Suggest(e.Name.Text, names)
	}
	return faulty
}

// standsForItself reports whether an argument is a constant, given the logic variables around it.
func (c *compiler) standsForItself(logic logicSet, arg lang.Expr) bool {
	return logic.name(arg) == "" && c.isConstant(nil, arg)
}

// argument lowers a number that a block reads. It is a fault for that not to be finite.
func (c *compiler) argument(e lang.Expr) operand { return c.finiteNumber(e, c.topScope()) }

// filter lowers a condition on the logic variables that some literals bind. It also returns
// what the condition reads of the record.
func (c *compiler) filter(condition lang.Expr, literals []lang.Expr) (*plan.Formula, operand) {
	b := c.newBody(literals)
	c.findNumbers(b, literals)
	c.open(b, []lang.Expr{condition}, nil)
	formula := c.formula(b, condition, c.condition)
	return formula, b.reading
}

// numbersIn returns the logic variables to which some literals give numbers.
func (c *compiler) numbersIn(literals []lang.Expr) logicSet {
	b := c.newBody(literals)
	c.findNumbers(b, literals)
	return b.numbers
}
