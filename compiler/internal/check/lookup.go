package check

import (
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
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
	if name == nil || name.Builtin {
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

// The hints for a value of one engine that is read as if it were another's.

const nameClasses = "name the classes that training will find, as in: %s %s over (good, bad) = %s…"

// hintNumber says how to get a number or a degree out of a variable that is none.
func hintNumber(fault *lang.Diagnostic, v *Variable) {
	name := lang.Quote(v.Name)
	switch {
	case v.Kind == plan.Facts && len(v.Relations) > 0:
		fault.Hintf("read %[1]s.solved or %[1]s.cost, or what it chose, as in count { %s }", name, anyFact(v.Relations[0]))
	case v.Kind == plan.Name:
		fault.Hintf("compare it, or read it with number(%s)", name)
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

// An Operand is a lowered expression, with what is known about its value.
type Operand struct {
	plan.Expr
	Absent   []plan.Slot // it has no value only where one of these has none
	Ring     int         // of the deepest variable that it reads
	risky    bool        // arithmetic may make it undefined or infinite
	exact    bool        // it is also undefined where whole numbers would be rounded
	isDegree bool
}

var (
	// faulty stands in after an error, and causes no more of them.
	faulty  = Operand{Expr: plan.Const(1), isDegree: true}
	unknown = plan.Const(math.NaN())
)

// A scope is where an expression stands.
type scope struct {
	group    *group
	guard    func() plan.Expr // 1 where the value matters; nil for always
	local    bool             // it reads Arg or runs after the plan, and can add no step
	firing   bool             // Arg is a rule's firing
	owner    *Variable        // in a term's formula,
	position plan.Expr        // what the owner's name stands for there,
	given    plan.Expr        // and in its comparisons and crisp shapes
	body     *body            // in a clause or an aggregate,
	formula  *plan.Formula    // and what the expression becomes there
	times    *clock.Reading   // beside a time, how a text in quotes is read as one
	wants    knowledge
}

// A knowledge is how much must be known of a degree, where some of what gives it is unknown.
type knowledge uint8

const (
	lowerBound  knowledge = iota // what is found holds, as in a condition
	exactDegree                  // too low a degree would mislead, as under not or in arithmetic
	everyFact                    // an atom stands for the list of its facts
)

// exactly returns the scope of an operand whose degree must be exact.
func (in scope) exactly() scope {
	in.wants = max(in.wants, exactDegree)
	return in
}

func (c *Checker) topScope() scope { return scope{group: c.topGroup} }

// where narrows a scope to where a test gives 1, so that `b > 0 and a / b > 1`
// is no fault.
func (c *Checker) where(in scope, test plan.Expr) scope {
	outer, guard := in.guard, plan.Expr(nil)
	in.guard = func() plan.Expr {
		if guard != nil {
			return guard
		}
		if guard = test; outer != nil {
			guard = plan.Apply(op.Multiply, outer(), test)
		}
		if !in.local {
			guard = c.storeOnce("it matters", guard)
		}
		return guard
	}
	return in
}

// Read returns one of the variable's slots as an operand.
func (v *Variable) Read(slot plan.Slot) Operand {
	result := Operand{Expr: slot, Ring: v.Ring, isDegree: v.isDegree}
	if v.MayBeAbsent {
		result.Absent = []plan.Slot{v.Seen}
	}
	return result
}

// merged describes an expression of the parts, and folds it if they are constant.
func merged(e plan.Expr, parts ...Operand) Operand {
	result, constant := Operand{Expr: e}, true
	for _, part := range parts {
		_, isConst := part.Expr.(plan.Const)
		constant = constant && isConst
		result.Ring, result.risky, result.exact = max(result.Ring, part.Ring), result.risky || part.risky, result.exact || part.exact
		for _, slot := range part.Absent {
			if !slices.Contains(result.Absent, slot) {
				result.Absent = append(result.Absent, slot)
			}
		}
	}
	if constant {
		result.Expr = plan.Const(e.Eval(nil, 0))
	}
	return result
}

// With sums up what several operands read: their deepest ring, and all their absent slots.
func (o Operand) With(others ...Operand) Operand {
	return merged(faulty.Expr, append([]Operand{o}, others...)...)
}

// unknownIfAbsent describes a degree that is computed from a number, by
// functions that do not pass on its lack of a value.
func unknownIfAbsent(number Operand, degree plan.Expr) Operand {
	if len(number.Absent) > 0 {
		degree = when(missing(number.Expr), unknown, degree)
	}
	number.Expr, number.isDegree = degree, true
	return number
}

// finite makes it a fault for a number to be undefined or infinite where it matters.
func (c *Checker) finite(number Operand, syntax lang.Expr, in scope) Operand {
	if constant, ok := number.Expr.(plan.Const); ok && math.IsNaN(float64(constant)) {
		c.Faults.Errorf(syntax, "value", "this is not a number")
	}
	number.risky = number.risky && !c.isLapse(syntax, in)
	if _, ok := number.Expr.(plan.Const); ok || !number.risky || in.local && in.formula == nil {
		return number
	}
	if number.risky = false; in.formula != nil {
		cause := "finds that " + lang.Text(syntax) + " is not finite"
		if number.exact {
			cause += ", or needs " + value.TooLarge
		}
		in.formula.Guards = append(in.formula.Guards, plan.Guard{Fails: notFinite(number, in.guard), Cause: cause})
	} else {
		number.Expr = c.Store("", number.Expr)
		c.checkFinite(number, in.guard, lang.Text(syntax), "is not finite")
	}
	if in.guard != nil {
		number.Expr = otherwise(number.Expr, plan.Absence(number.Absent))
	}
	return number
}

func (c *Checker) checkFinite(number Operand, guard func() plan.Expr, what, cause string) {
	c.Emit(&plan.Check{Fails: notFinite(number, guard), Fault: value.Fault{Variable: what, Cause: cause}})
}

func notFinite(number Operand, guard func() plan.Expr) plan.Expr {
	fails := plan.Apply(op.NotFinite, number.Expr)
	if guard != nil {
		fails = plan.Apply(op.Multiply, fails, guard())
	}
	if len(number.Absent) > 0 {
		fails = plan.Apply(op.Add, fails, plan.Absence(number.Absent))
	}
	return fails
}

func missing(x plan.Expr) plan.Expr { return plan.Apply(op.Missing, x) }

func otherwise(x, fallback plan.Expr) plan.Expr {
	return plan.Apply(op.Otherwise, x, fallback)
}

func when(condition, yes, no plan.Expr) plan.Expr {
	return plan.Apply(op.When, condition, yes, no)
}
