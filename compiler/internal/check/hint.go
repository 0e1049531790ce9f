package check

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// The hints for a value of one engine that is read as if it were another's.

const nameClasses = "name the classes that training will find, as in: %s %s over (good, bad) = %s…"

// hintNumber says how to get a number or a degree out of a variable that is none.
func hintNumber(fault *lang.Diagnostic, v *Variable) {
	name := lang.Quote(v.Name)
	switch {
	case v.Kind == plan.Facts && len(v.Relations) > 0:
		fault.Hintf("read %[1]s.solved or %[1]s.cost, or what it chose, as in count { %s }", name, anyFact(v.Relations[0]))
	case v.Kind == plan.Signal, v.Kind == plan.Curve:
		fault.Hintf("only process(…) reads a series of numbers; let that make a class or a number of it")
	case v.Open && v.Engine != "":
		fault.Hintf(nameClasses, v.Syntax.Role, name, v.Engine)
	}
}

// hintTerm says what an engine's variable has in place of a term.
func hintTerm(fault *lang.Diagnostic, v *Variable, term string) {
	name := lang.Quote(v.Name)
	switch {
	case slices.ContainsFunc(v.Attributes, func(a plan.Attribute) bool { return a.Name == term }):
		fault.Hintf("that is an attribute: %s.%s", name, term)
	case v.Engine == "resonance" && v.Kind == plan.Category && len(v.AllTerms) == 1:
		fault.Hintf("name a category ahead of training, as in { %s = near(…) }, or set clusters", lang.Quote(term))
	case len(v.AllTerms) > 0:
	case v.Kind == plan.Number:
		fault.Hintf("give its value terms in a variable of its own, as in: var level 0..10 = %s { low, high }", name)
	default:
		hintNumber(fault, v)
	}
}

// hintClass explains a class without arguments that is read as a relation.
func (c *Checker) hintClass(fault *lang.Diagnostic, name string) {
	for _, v := range c.Model.Variables {
		if v.Engine != "" && slices.Contains(v.Elements, name) {
			fault.Hintf("it is a class, as in: %s is %s", lang.Quote(v.Name), lang.Quote(name))
		}
	}
}

func anyFact(r *plan.Relation) string { return r.Spell(slices.Repeat([]string{"_"}, len(r.Columns))) }

// hintMember explains an output of a used model that is read without its alias.
func (c *Checker) hintMember(fault *lang.Diagnostic, name string) {
	if member, ok := c.Members[name]; ok {
		fault.Hintf("did you mean %s?", lang.Quote(member))
	}
}
