package check

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Lookup finds a declared variable, or reports that there is none.
func (c *Checker) Lookup(name *lang.Name) *Variable {
	v := c.FindVariable(name)
	if v != nil || c.Faults.Full() {
		return v
	}
	var names []string
	for _, known := range c.Model.Variables {
		if !known.Syntax.Linked {
			names = append(names, lang.Quote(known.Name))
		}
	}
	fault := c.Faults.Errorf(name, "undefined", "there is no variable %s", lang.Quote(name.Text)).Suggest(name.Text, names)
	c.hintMember(fault, name.Text)
	if r := c.Relations[name.Text]; r != nil {
		fault.Hintf("it is a relation: %s", r.Signature())
	}
	if i := slices.IndexFunc(c.Model.Variables, func(v *plan.Variable) bool { return c.Variables[v.Name].termOf[name.Text] != nil }); i >= 0 {
		fault.Hintf("it is a term, as in: %s is %s", lang.Quote(c.Model.Variables[i].Name), lang.Quote(name.Text))
	}
	return nil
}

// FindVariable returns the variable of a name, or nil without a fault.
func (c *Checker) FindVariable(name *lang.Name) *Variable {
	v := c.Variables[name.Text]
	if v != nil {
		c.Record.Refer(name, v.Variable)
	} else {
		c.Record.Note(name, nil)
	}
	return v
}

// LookupTerm finds a term of a variable, or reports that there is none.
func (c *Checker) LookupTerm(v *Variable, name *lang.Name) *Term {
	t := c.FindTerm(v, name)
	if t != nil || c.Faults.Full() {
		return t
	}
	var names []string
	for _, known := range v.AllTerms {
		names = append(names, lang.Quote(known.Name))
	}
	fault := c.Faults.Errorf(name, "undefined", "%s has no term %s", lang.Quote(v.Name), lang.Quote(name.Text)).Suggest(name.Text, names)
	if v.Engine != "" {
		hintTerm(fault, v, name.Text)
	} else if len(names) == 0 {
		fault.Hintf("declare its terms in braces, as in %s 0..10 { low, high }", lang.Quote(v.Name))
	}
	return nil
}

// FindTerm returns the term that a name, a number or a string spells, or nil without a fault.
func (c *Checker) FindTerm(v *Variable, e lang.Expr) *Term {
	if v == nil || e == nil {
		return nil
	}
	t := v.termOf[tree.Spelling(e)]
	if t != nil {
		c.Record.Refer(e, t.Term)
	}
	return t
}

// element finds the element or term that a name, a number or a string spells.
func (c *Checker) element(v *Variable, e lang.Expr) *Term {
	if t := c.FindTerm(v, e); t != nil {
		return t
	}
	return c.LookupTerm(v, &lang.Name{Pos: e.Position(), Text: tree.Spelling(e)})
}

// Atom returns the relation that an expression applies, or nil if it is no atom.
func (c *Checker) Atom(e lang.Expr) (*Relation, []lang.Expr) {
	name, args := lang.Atom(e)
	if name == nil {
		return nil, nil
	}
	if _, isName := lang.Unparen(e).(*lang.Name); isName && c.Variables[name.Text] != nil {
		return nil, nil
	}
	return c.Relations[name.Text], args
}

// HasArity takes an atom for one of r, and reports a fault unless it has r's number of arguments.
func (c *Checker) HasArity(r *Relation, atom lang.Expr, arity int) bool {
	if name, _ := lang.Atom(atom); name != nil {
		c.Record.Refer(name, r.Relation)
	}
	if arity != len(r.Columns) {
		c.Faults.Errorf(atom, "arguments", "%s does not take %d arguments", lang.Quote(r.Name), arity).
			Hintf("on line %d it reads: %s", r.Line(), r.Signature()).See(r)
	}
	return arity == len(r.Columns) && arity <= facts.MaxArity
}

// NoRelation reports that there is none of a name.
func (c *Checker) NoRelation(name *lang.Name) {
	if c.Record.Note(name, nil); c.Faults.Full() {
		return
	}
	fault := c.Faults.Errorf(name, "undefined", "there is no relation %s", lang.Quote(name.Text)).Suggest(name.Text, c.relationNames())
	if fault.Hint == "" {
		fault.Hintf("give it a clause, or declare it with input relation")
	}
	c.hintMember(fault, name.Text)
	c.hintClass(fault, name.Text)
}

func (c *Checker) relationNames() (names []string) {
	for _, r := range c.Model.Relations {
		if isUsed := c.Members != nil && strings.Contains(r.Name, "."); !r.Hidden && !isUsed {
			names = append(names, lang.Quote(r.Name))
		}
	}
	return names
}
