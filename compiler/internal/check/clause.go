package check

import (
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// lowerRelation stores a relation's facts and lowers its clauses, once. It reports
// false on a cycle, which then runs through a variable.
func (c *Checker) lowerRelation(r *Relation, use lang.Node) bool {
	if r.Owner != nil {
		owner := c.Variables[r.Owner.Name]
		sound := c.Define(owner, use)
		r.Ring, r.MayBeAbsent = owner.Ring, true // any search may spend its budget
		return sound
	}
	return c.Once(&r.lowered, "relation "+lang.Quote(r.Name), "", use, func() {
		c.describeOptimum(r.Relation)
		var plain []*source
		for _, s := range r.sources {
			if c.isPlainFact(s) {
				plain = append(plain, s)
			} else if clause := c.clause(s); clause != nil {
				r.Clauses = append(r.Clauses, clause)
			}
		}
		if r.Symmetric && r.Clauses != nil {
			r.Clauses = append(r.Clauses, c.copyClause(r.Relation, r.Relation, true))
		}
		if r.Role == lang.Input || plain != nil {
			c.storeFacts(r, plain)
		}
	})
}

// isPlainFact reports whether a clause is constants and at most a degree.
func (c *Checker) isPlainFact(s *source) bool {
	varies := func(arg lang.Expr) bool {
		name, isName := arg.(*lang.Name)
		return !c.isConstant(nil, arg) || isName && lang.IsLogicVariable(name.Text)
	}
	_, isNumber := s.Weight.(*lang.Number)
	return len(s.Body) == 0 && (s.Weight == nil || isNumber) && !slices.ContainsFunc(s.args, varies)
}

func (c *Checker) storeFacts(r *Relation, plain []*source) {
	if r.Stored = r.Relation; r.Clauses != nil || r.Keeps() != facts.KeepsAll {
		columns := slices.Clone(r.Columns)
		if r.Keeps() != facts.KeepsAll {
			columns[len(columns)-1].Keeps = facts.KeepsAll
		}
		twin := c.newRelation(&plan.Relation{Pos: r.Pos, Name: r.Name, Columns: columns, Repeats: r.Repeats, Hidden: true})
		twin.Stored, twin.lowered = twin.Relation, Done
		r.Stored, r.Clauses = twin.Relation, slices.Insert(r.Clauses, 0, c.copyClause(twin.Relation, r.Relation, false))
	}
	table := &c.Facts().Tables[r.Stored.Number]
	if table.Symmetric = r.Symmetric; r.Role == lang.Input {
		table.Input = r.Name
	}
	row := make([]facts.Cell, len(r.Columns))
	for _, s := range plain {
		for i, arg := range s.args {
			row[i] = c.Facts().Intern(c.ConstantIn(r, i, arg))
		}
		table.Add(c.factDegree(s.Weight), row...)
	}
	c.numbered[r.Stored.Number].stated = plain
}

func (c *Checker) factDegree(e lang.Expr) float64 {
	if e == nil {
		return 1
	}
	degree := c.Constant(e)
	if !(0 <= degree && degree <= 1) {
		c.Faults.Errorf(e, "value", "a degree lies in 0..1")
	}
	return degree
}

// copyClause makes the clause by which one relation has another's facts, perhaps reversed.
func (c *Checker) copyClause(from, to *plan.Relation, reversed bool) *plan.Clause {
	b := &body{}
	args := make([]plan.Argument, len(from.Columns))
	for i, column := range from.Columns {
		args[i].Register = c.newRegister(b, from, "", column.IsNumber)
	}
	head := plan.Atom{Relation: to, Args: slices.Clone(args)}
	if reversed {
		slices.Reverse(head.Args)
	}
	return &plan.Clause{Head: head, Body: []*plan.Literal{{Atom: plan.Atom{Relation: from, Args: args}, Crisp: to.Keeps() != facts.KeepsAll}}, Registers: b.registers}
}

// clause returns nil after a fault.
func (c *Checker) clause(s *source) *plan.Clause {
	faults := len(c.Faults)
	b := c.sourceBody(s)
	if !s.of.Hidden {
		c.RecordLogic(s.parts(), s.args...)
	}
	c.open(b, s.parts(), s.Body)
	clause := &plan.Clause{Syntax: s.statement, Head: c.arguments(b, s.of, s.args)}
	if s.Weight != nil && s.of.Keeps() != facts.KeepsAll {
		c.Faults.Errorf(s.Weight, "clause", "a clause for a %s has no weight", s.of.Keeps().Word()).Hintf("it counts wherever its body's degree is above 0.5")
	} else if s.Weight != nil {
		clause.Weight = c.weight(b, s.Weight)
	}
	clause.Body, clause.Registers = b.finish(), b.registers
	s.of.Ring = max(s.of.Ring, b.reading.Ring)
	if len(c.Faults) > faults || c.Faults.Full() {
		return nil
	}
	if _, unbound := clause.Plan(plan.Order{}); unbound != nil {
		c.Unbound(unbound)
		return nil
	}
	if !s.of.Hidden {
		c.CheckSingles(s.statement.(*lang.Clause).Parts()...)
	}
	c.separateSubgoals(clause)
	return clause
}

// sourceBody starts a clause's body. The head's arguments count as arguments.
func (c *Checker) sourceBody(s *source) *body {
	b := c.newBody(s.parts(), s.args...)
	b.witnessed = s.witnessed
	b.crisp = s.crisp || s.of.Keeps() != facts.KeepsAll // as an aggregate is
	return b
}

// finish returns the literals. An equation whose variable an atom also binds is
// only a way to find facts, and a number that is not finite just finds none.
func (b *body) finish() []*plan.Literal {
	for _, l := range b.literals {
		if l.Kind == plan.Equation && l.Formula.Span == nil && slices.ContainsFunc(b.literals, func(atom *plan.Literal) bool {
			return atom.Kind == plan.Present && slices.Contains(atom.Args, l.Args[0])
		}) {
			l.Formula.Guards, l.Formula.Partial = nil, false
		}
	}
	return b.literals
}

func (c *Checker) weight(b *body, e lang.Expr) *plan.Formula {
	weight := c.formula(b, e, func(e lang.Expr, in scope) Operand { return c.finite(c.number(e, in), e, in) })
	if constant, ok := weight.Value.(plan.Const); !ok {
		outside := plan.Apply(op.Unequal, weight.Value, plan.Apply(op.Clamp, weight.Value, plan.Const(0), plan.Const(1)))
		weight.Guards = append(weight.Guards, plan.Guard{Fails: outside, Cause: "has a weight outside 0..1"})
	} else if constant < 0 || constant > 1 {
		c.Faults.Errorf(e, "value", "a weight lies in 0..1")
	}
	return weight
}

func (c *Checker) finiteNumber(e lang.Expr, in scope) Operand {
	return c.finite(c.number(e, in.exactly()), e, in)
}

// formula lowers an expression within a body.
func (c *Checker) formula(b *body, e lang.Expr, lower func(lang.Expr, scope) Operand) *plan.Formula {
	in := c.topScope()
	in.local, in.body, in.formula = true, b, &plan.Formula{}
	result := lower(e, in)
	b.reading = b.reading.With(result)
	in.formula.Value, in.formula.Partial = result.Expr, c.isPartial(e)
	in.formula.Absent = c.lacking(result)
	return in.formula
}

// lacking lists the slots for want of which an operand within a clause is unknown. That
// leaves out the min or max of no facts, which is known not to exist.
func (c *Checker) lacking(o Operand) (slots []plan.Slot) {
	for _, slot := range o.Absent {
		if !c.gathered[slot] {
			slots = append(slots, slot)
		}
	}
	return slots
}

// isPartial reports whether an expression can be undefined short of overflow.
func (c *Checker) isPartial(e lang.Expr) (partial bool) {
	lang.Inspect(e, func(e lang.Expr) bool {
		switch e := e.(type) {
		case *lang.Binary:
			_, byConstant := e.Y.(*lang.Number)
			partial = partial || (e.Op == "/" || e.Op == "%") && !byConstant || e.Op == "^" && lang.Text(e.Y) != "2"
		case *lang.Call:
			f := c.function(e)
			partial = partial || f != nil && !f.Special && !f.Op.Row().Total
		}
		return true
	})
	return partial
}

func (c *Checker) lowerLiteral(b *body, e lang.Expr) {
	literal := &plan.Literal{Syntax: e, Crisp: b.crisp || b.witnessed[e]}
	atom := e
	if not, ok := e.(*lang.Unary); ok && not.Op == "not" {
		atom, literal.Kind = not.X, plan.Absent
	}
	r, args := c.Atom(atom)
	name, _ := lang.Atom(atom)
	switch {
	case r != nil:
		if !c.HasArity(r, atom, len(args)) {
			return
		}
		literal.Atom = c.arguments(b, r, args)
	case c.WantsRelation(atom):
		c.NoRelation(name)
		return
	case !c.relates(b, literal):
		literal.Kind, literal.Formula = plan.Graded, c.formula(b, e, c.condition)
		if literal.Crisp {
			literal.Formula.Value = when(literal.Formula.Value, plan.Const(1), plan.Const(0))
		}
	}
	b.literals = append(b.literals, literal)
}

// WantsRelation reports whether a literal can only be an atom, since it names no function or variable.
func (c *Checker) WantsRelation(literal lang.Expr) bool {
	name, args := lang.Atom(literal)
	if len(args) > 0 {
		return stdlib.Functions.Find(name.Text) == nil
	}
	return name != nil && c.Variables[name.Text] == nil && name.Text != "true" && name.Text != "false"
}

// relates lowers a comparison that can bind a logic variable, or that needs only
// cells, and reports whether the literal is one.
func (c *Checker) relates(b *body, literal *plan.Literal) bool {
	e, ok := literal.Syntax.(*lang.Binary)
	if !ok || lang.Precedence(e.Op) != lang.CompareLevel {
		return false
	}
	in, x, y := scope{body: b}, e.X, e.Y
	texts := c.isText(x, in) || c.isText(y, in)
	switch {
	case e.Op == "=" && (texts || b.logicName(x) != "" && b.logicName(y) != ""):
		literal.Kind = plan.Same
	case e.Op == "=" && (b.logicName(x) != "" || b.logicName(y) != ""):
		if b.logicName(x) == "" {
			x, y = y, x
		}
		*literal = *c.equation(b, c.register(b, x), y, c.finiteNumber)
		literal.Syntax = e
		return true
	case !texts:
		return false
	case e.Op == "!=":
		literal.Kind = plan.Different
	default:
		if literal.Kind = plan.Before; e.Op == "<=" || e.Op == ">=" {
			literal.Kind = plan.NotBefore
		}
		if e.Op == ">" || e.Op == "<=" {
			x, y = y, x
		}
	}
	for _, side := range []lang.Expr{x, y} {
		if _, isNumber := side.(*lang.Number); isNumber && literal.Kind >= plan.Before {
			c.Faults.Errorf(e, "type", "%s orders a text and a number", lang.Text(e)).Hintf(NumbersHint)
		}
		literal.Args = append(literal.Args, c.comparand(b, side, texts))
	}
	return true
}

func (c *Checker) comparand(b *body, e lang.Expr, isText bool) plan.Argument {
	switch name := b.logicName(e); {
	case name != "" && (!isText || !b.holdsNumber(name)):
		return plan.Argument{Register: c.register(b, e)}
	case c.isTextConstant(b, e):
		c.Record.Note(e, symbol.Constant)
		return plan.Argument{Constant: c.Facts().OfText(tree.Spelling(e))}
	}
	return c.computed(b, e, false)
}

func (c *Checker) equation(b *body, target *plan.Register, e lang.Expr, lower func(lang.Expr, scope) Operand) *plan.Literal {
	c.slotOf(target)
	literal := &plan.Literal{Syntax: e, Kind: plan.Equation, Crisp: b.crisp, Atom: plan.Atom{Args: []plan.Argument{{Register: target}}}}
	if call := c.rangeCall(e); call != nil {
		literal.Formula = c.span(b, call)
	} else {
		literal.Formula = c.formula(b, e, lower)
	}
	return literal
}

// computed gives an argument that is an expression a register, and an equation.
func (c *Checker) computed(b *body, e lang.Expr, isNumber bool) plan.Argument {
	lower := c.cell
	if isNumber {
		lower = c.finiteNumber
	}
	r := c.newRegister(b, e, "", isNumber)
	b.literals = append(b.literals, c.equation(b, r, e, lower))
	return plan.Argument{Register: r}
}

func (c *Checker) arguments(b *body, r *Relation, args []lang.Expr) plan.Atom {
	atom := plan.Atom{Relation: r.Relation, Args: make([]plan.Argument, len(args))}
	for i, arg := range args {
		switch name := b.logicName(arg); {
		case name != "":
			if atom.Args[i].Register = c.register(b, arg); name == "_" {
				atom.Args[i].Register.IsNumber = r.Columns[i].IsNumber
			}
		case c.isConstant(b, arg):
			atom.Args[i].Constant = c.Facts().Intern(c.ConstantIn(r, i, arg))
			continue
		default:
			atom.Args[i] = c.computed(b, arg, c.givesNumber(b, arg))
		}
		if name := b.logicName(arg); name == "" || b.binds(name) {
			c.CheckColumn(r, i, arg, atom.Args[i].Register.IsNumber)
		}
	}
	return atom
}
