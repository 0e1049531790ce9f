package compiler

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// lookup finds a declared variable, or reports that there is none.
func (c *compiler) lookup(name *lang.Name) *variable {
	v := c.findVariable(name)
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

// findVariable returns the variable of a name, or nil without a fault.
func (c *compiler) findVariable(name *lang.Name) *variable {
	v := c.variables[name.Text]
	if v != nil {
		c.record.Refer(name, v.Variable)
	} else {
		c.record.Note(name, nil)
	}
	return v
}

// lookupTerm finds a term of a variable, or reports that there is none.
func (c *compiler) lookupTerm(v *variable, name *lang.Name) *term {
	t := c.findTerm(v, name)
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

// findTerm returns the term that a name, a number or a string spells, or nil without a fault.
func (c *compiler) findTerm(v *variable, e lang.Expr) *term {
	if v == nil || e == nil {
		return nil
	}
	t := v.termOf[spelling(e)]
	if t != nil {
		c.record.Refer(e, t.Term)
	}
	return t
}

// element finds the element or term that a name, a number or a string spells.
func (c *compiler) element(v *variable, e lang.Expr) *term {
	if t := c.findTerm(v, e); t != nil {
		return t
	}
	return c.lookupTerm(v, &lang.Name{Pos: e.Position(), Text: spelling(e)})
}

// atom returns the relation that an expression applies, or nil if it is no atom.
func (c *compiler) atom(e lang.Expr) (*relation, []lang.Expr) {
	name, args := lang.Atom(e)
	if name == nil {
		return nil, nil
	}
	if _, isName := lang.Unparen(e).(*lang.Name); isName && c.variables[name.Text] != nil {
		return nil, nil
	}
	return c.relations[name.Text], args
}

// hasArity takes an atom for one of r, and reports a fault unless it has r's number of arguments.
func (c *compiler) hasArity(r *relation, atom lang.Expr, arity int) bool {
	if name, _ := lang.Atom(atom); name != nil {
		c.record.Refer(name, r.Relation)
	}
	if arity != len(r.Columns) {
		c.faults.Errorf(atom, "arguments", "%s does not take %d arguments", lang.Quote(r.Name), arity).
			Hintf("on line %d it reads: %s", r.Line(), r.Signature()).See(r)
	}
	return arity == len(r.Columns) && arity <= facts.MaxArity
}

// noRelation reports that there is none of a name.
func (c *compiler) noRelation(name *lang.Name) {
	if c.record.Note(name, nil); c.faults.Full() {
		return
	}
	fault := c.faults.Errorf(name, "undefined", "there is no relation %s", lang.Quote(name.Text)).Suggest(name.Text, c.relationNames())
	if fault.Hint == "" {
		fault.Hintf("give it a clause, or declare it with input relation")
	}
	c.adviseMember(fault, name.Text)
	c.adviseClass(fault, name.Text)
}

func (c *compiler) relationNames() (names []string) {
	for _, r := range c.model.Relations {
		if isUsed := c.members != nil && strings.Contains(r.Name, "."); !r.Hidden && !isUsed {
			names = append(names, lang.Quote(r.Name))
		}
	}
	return names
}
