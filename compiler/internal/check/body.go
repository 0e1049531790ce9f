package check

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// A body is a clause, or the braces of an aggregate, while it is being lowered.
// A logic variable belongs to the outermost body that names it outside braces.
type body struct {
	outer     *body
	logic     Logic
	own       map[string]*plan.Register
	numbers   map[string]bool // those of its own that hold numbers
	times     map[string]bool // and those that a column of times binds
	typed     map[string]bool // those that an atom or an equation gives a type
	registers []*plan.Register
	shared    []*plan.Register   // the outer bodies' that it reads
	hidden    []string           // the outer bodies' variables that it does not share
	witnessed map[lang.Expr]bool // as of its source
	crisp     bool
	faults    int // before it
	literals  []*plan.Literal
	reading   Operand // has the ring, and the absent slots, of all that it reads
}

// Logic has the names that are logic variables in a statement.
type Logic map[string]bool

// LogicOf finds those of a statement's parts. A capitalised name is a logic variable, unless
// it is never an argument and the model gives it a meaning. The arguments are those that
// stand in no atom of a relation, such as a head's.
func (c *Checker) LogicOf(parts []lang.Expr, arguments ...lang.Expr) Logic {
	logic := Logic{}
	note := func(e lang.Expr, isArgument bool) {
		if name, ok := e.(*lang.Name); ok && lang.IsLogicVariable(name.Text) && c.NameInput(name) == nil {
			if r, _ := c.Atom(name); isArgument || c.Variables[name.Text] == nil && (r == nil || len(r.Columns) > 0) {
				logic[name.Text] = true
			}
		}
	}
	for _, arg := range arguments {
		note(arg, true)
	}
	for _, part := range parts {
		lang.Inspect(part, func(e lang.Expr) bool {
			note(e, false)
			if r, args := c.Atom(e); r != nil {
				for _, arg := range args {
					note(arg, true)
				}
			}
			return true
		})
	}
	return logic
}

// Name returns the logic variable that an expression is, or "".
func (logic Logic) Name(e lang.Expr) string {
	if name, ok := lang.Unparen(e).(*lang.Name); ok && logic[name.Text] {
		return name.Text
	}
	return ""
}

// newBody starts a statement's outermost body.
func (c *Checker) newBody(parts []lang.Expr, arguments ...lang.Expr) *body {
	return bodyIn(nil, c.LogicOf(parts, arguments...))
}

func bodyIn(outer *body, logic Logic) *body {
	return &body{outer: outer, logic: logic, own: map[string]*plan.Register{}, numbers: map[string]bool{}, times: map[string]bool{}, typed: map[string]bool{}}
}

// logicName returns the logic variable that an expression is, or "". The body may be nil.
func (b *body) logicName(e lang.Expr) string {
	if b == nil {
		return ""
	}
	return b.logic.Name(e)
}

// holder returns the body that owns a logic variable, or nil.
func (b *body) holder(name string) *body {
	for ; b != nil && b.own[name] == nil; b = b.outer {
		if slices.Contains(b.hidden, name) {
			return nil
		}
	}
	return b
}

// inherits reports whether a logic variable belongs to a body around this one.
func (b *body) inherits(name string) bool {
	return !slices.Contains(b.hidden, name) && b.outer.holder(name) != nil
}

func (b *body) holdsNumber(name string) bool {
	if holder := b.holder(name); holder != nil {
		return holder.numbers[name]
	}
	return b.numbers[name]
}

// binds reports whether a logic variable has a type of its own: one that nothing
// binds is unsafe, which is the fault to report.
func (b *body) binds(name string) bool {
	holder := b.holder(name)
	return holder != nil && holder.typed[name]
}

// open gives a body its own logic variables, and lowers its literals.
func (c *Checker) open(b *body, parts, literals []lang.Expr) {
	const maxLiterals = 256
	if literals = tree.Conjuncts(literals); len(literals) > maxLiterals {
		c.Faults.Errorf(literals[maxLiterals], "limit", "a body has at most %d literals", maxLiterals).Hintf("name a part of it with a clause")
		return
	}
	c.findNumbers(b, literals)
	for _, part := range parts {
		lang.Inspect(part, func(e lang.Expr) bool {
			if name := b.logicName(e); name != "" && name != "_" && b.holder(name) == nil {
				b.own[name] = c.newRegister(b, e, name, b.numbers[name])
			}
			_, isAggregate := e.(*lang.Aggregate)
			return !isAggregate
		})
	}
	for _, literal := range literals {
		c.lowerLiteral(b, literal)
	}
}

func (c *Checker) newRegister(b *body, at lang.Node, name string, isNumber bool) *plan.Register {
	r := &plan.Register{Pos: at.Position(), Name: name, Number: c.Model.Registers, IsNumber: isNumber, Slot: -1}
	c.Model.Registers++
	b.registers = append(b.registers, r)
	return r
}

// register returns a logic variable's. Each `_` has one of its own.
func (c *Checker) register(b *body, e lang.Expr) *plan.Register {
	name := b.logicName(e)
	holder := b.holder(name)
	if holder == nil {
		return c.newRegister(b, e, name, b.numbers[name])
	}
	r := holder.own[name]
	for ; b != holder; b = b.outer {
		if !slices.Contains(b.shared, r) {
			b.shared = append(b.shared, r)
		}
	}
	return r
}

func (c *Checker) slotOf(r *plan.Register) plan.Slot {
	if r.Slot < 0 {
		r.Slot = c.Slot(cmp.Or(r.Name, "argument") + " now")
	}
	return r.Slot
}

// read lowers a logic variable within a formula.
func (c *Checker) read(name *lang.Name, in scope) Operand {
	r := c.register(in.body, name)
	in.formula.Reads = append(in.formula.Reads, r)
	return Operand{Expr: c.slotOf(r)}
}

// CheckSingles reports the logic variables that a statement's parts name only
// once, since role(U, Admin) would admit everyone.
func (c *Checker) CheckSingles(parts ...lang.Expr) {
	logic := c.LogicOf(parts)
	var firsts []*lang.Name
	uses := map[string]int{}
	for _, part := range parts {
		lang.Inspect(part, func(e lang.Expr) bool {
			if name, ok := e.(*lang.Name); ok && logic[name.Text] && !strings.HasPrefix(name.Text, "_") {
				if uses[name.Text]++; uses[name.Text] == 1 {
					firsts = append(firsts, name)
				}
			}
			return true
		})
	}
	for _, name := range firsts {
		if uses[name.Text] == 1 {
			c.Faults.Errorf(name, "single", "the logic variable %s is used only once, so it matches anything", name.Text).
				Hintf("write _ for any value, or %q for a constant", name.Text)
		}
	}
}

// Unbound reports a logic variable that nothing binds.
func (c *Checker) Unbound(r *plan.Register) {
	if slices.ContainsFunc(c.Faults, func(d *lang.Diagnostic) bool {
		return d.Code == "unsafe" && strings.HasSuffix(d.Message, "does not bind "+r.Name)
	}) {
		return // a side of an `or` is to blame
	}
	fault := c.Faults.Errorf(r, "unsafe", "no positive literal binds %s", r.Name)
	if r.Name == "_" {
		fault.Hintf("_ stands only as an argument in a body")
	} else {
		fault.Hintf("bind it in a plain atom of the body (within braces, name with a clause any alternatives whose variables differ, or that count a _); or write %q for a constant, or _ after not for any value", r.Name)
	}
}

// atomDegree lowers an atom within an expression, to the best degree of its facts.
func (c *Checker) atomDegree(e lang.Expr, in scope) Operand {
	a := &plan.Aggregate{Syntax: e, Kind: plan.Best}
	b := c.aggregateBody(e, in)
	c.open(b, []lang.Expr{e}, []lang.Expr{e})
	a.Rising = in.wants == lowerBound && isLoneAtom(b.literals)
	result := c.gather(a, b, in)
	result.isDegree = true
	return result
}

// isLoneAtom reports whether an atom's arguments read no facts.
func isLoneAtom(body []*plan.Literal) bool {
	return !slices.ContainsFunc(body, func(l *plan.Literal) bool { return l.Formula != nil && l.Formula.Aggregates != nil })
}

func (c *Checker) aggregate(e *lang.Aggregate, in scope) Operand {
	a := &plan.Aggregate{Syntax: e, Kind: map[string]plan.AggregateKind{"count": plan.Count, "sum": plan.Sum, "min": plan.Min, "max": plan.Max}[e.Func.Text]}
	witnesses, ok := c.witnesses(e, in.body)
	if !ok {
		return faulty
	}
	b := c.aggregateBody(e, in)
	b.crisp, b.hidden = true, witnesses
	c.openBraces(b, e)
	switch {
	case len(e.Values) == 0:
		a.Kind, a.Value = plan.Sum, &plan.Formula{Value: plan.Const(1)}
	case a.Kind != plan.Count:
		a.Value = c.formula(b, e.Values[0], c.finiteNumber)
	default:
		for _, item := range e.Values {
			if b.logicName(item) != "" {
				a.Distinct.Args = append(a.Distinct.Args, plan.Argument{Register: c.register(b, item)})
			} else {
				a.Distinct.Args = append(a.Distinct.Args, c.computed(b, item, c.givesNumber(b, item)))
			}
		}
	}
	result := c.gather(a, b, in)
	result.risky = a.Kind == plan.Sum && len(e.Values) > 0
	return result
}

func (c *Checker) aggregateBody(e lang.Expr, in scope) *body {
	if in.body != nil {
		return bodyIn(in.body, in.body.logic)
	}
	b := c.newBody([]lang.Expr{e})
	c.RecordLogic([]lang.Expr{e})
	b.faults = len(c.Faults)
	return b
}

// gather adds an aggregate to the formula that it stands in or, outside any
// clause, emits it as a step.
func (c *Checker) gather(a *plan.Aggregate, b *body, in scope) Operand {
	a.Body, a.Shared, a.Number, a.To = b.finish(), b.shared, c.Model.Folds, c.Slot(lang.Text(a.Syntax))
	c.Model.Folds++
	result := Operand{Expr: a.To, Ring: b.reading.Ring}
	absent := a.Kind == plan.Min || a.Kind == plan.Max
	if in.body != nil {
		in.formula.Aggregates = append(in.formula.Aggregates, a)
	} else {
		for _, r := range c.ask(a, b, in) {
			result.Ring, absent = max(result.Ring, r.Ring), absent || r.MayBeAbsent
		}
	}
	// What it reads of the record may have no value, and then neither has it.
	lacking := c.lacking(b.reading)
	if c.gathered[a.To] = in.body != nil; len(lacking) > 0 {
		result.Expr, result.Absent = plan.Apply(op.Add, a.To, plan.Absence(lacking)), lacking
	}
	if a.MayBeAbsent = absent || len(lacking) > 0; absent {
		result.Absent = append(result.Absent, a.To)
	}
	return result
}

// ask emits an aggregate's step, and returns the relations that it reads.
func (c *Checker) ask(a *plan.Aggregate, b *body, in scope) (read []*Relation) {
	if len(c.Faults) > b.faults || c.Faults.Full() {
		return nil
	}
	if _, unbound := a.Plan(plan.Order{}); unbound != nil {
		c.Unbound(unbound)
		return nil
	}
	c.CheckSingles(a.Syntax)
	formula := &plan.Formula{Aggregates: []*plan.Aggregate{a}}
	formula.Atoms(func(l *plan.Literal) {
		read, c.numbered[l.Relation.Number].isRead = append(read, c.numbered[l.Relation.Number]), true
		c.settle(c.numbered[l.Relation.Number], l.Syntax)
	})
	narrowed := a
	if c.traceFormula(formula); c.Planning() {
		formula.Atoms(func(l *plan.Literal) { c.settle(c.numbered[l.Relation.Number], l.Syntax) })
		narrowed = c.narrowAggregate(a)
	}
	moves, _ := narrowed.Plan(plan.Order{Forks: maxForks})
	task := c.Task(nil, moves)
	switch {
	case !slices.ContainsFunc(read, func(r *Relation) bool { return r.MayBeAbsent }):
	case a.Rising:
		task.Enough = math.SmallestNonzeroFloat64
	case a.Kind == plan.Best && in.wants < everyFact && isLoneAtom(a.Body):
		task.Enough = 1
	}
	c.Emit(&plan.Ask{Task: task, Syntax: a.Syntax, Label: c.Model.Label(a.Syntax), Aggregate: a, Moves: moves})
	return read
}
