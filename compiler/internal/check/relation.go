package check

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
)

// A Relation is one of the plan's, while it is being checked.
type Relation struct {
	*plan.Relation
	sources []*source
	stated  []*source // the facts in its table

	declaredText uint64 // a bit for each column that is declared a name
	lowered      Progress
	isRead       bool           // from outside its recursion
	group        []*Relation    // its recursion, once it is settled
	narrowed     []*plan.Clause // run in place of its own, if any
	completed    bool           // the step that completes it is emitted
	MayBeAbsent  bool           // it may be incomplete
}

// HasClauses reports whether a clause, a fact or an engine adds to the relation.
func (r *Relation) HasClauses() bool { return len(r.sources) > 0 }

// A source is a clause as it is written.
type source struct {
	of        *Relation
	statement lang.Statement
	args      []lang.Expr // of its head
	lang.Tail
	crisp     bool
	witnessed map[lang.Expr]bool // each min or max that names its row, and the literals that find that
}

func (s *source) parts() []lang.Expr {
	parts := slices.Concat(s.args, s.Body)
	if s.Weight != nil {
		parts = append(parts, s.Weight)
	}
	return parts
}

// Facts returns the model's schema, which only a model that needs one has.
func (c *Checker) Facts() *facts.Schema {
	if c.Model.Facts == nil {
		c.Model.Facts = &facts.Schema{}
	}
	return c.Model.Facts
}

// newRelation numbers a relation, and gives it an empty table.
func (c *Checker) newRelation(r *plan.Relation) *Relation {
	r.Number = len(c.Model.Relations)
	c.Model.Relations, c.numbered = append(c.Model.Relations, r), append(c.numbered, &Relation{Relation: r})
	c.Facts().Tables = append(c.Facts().Tables, facts.Table{Arity: len(r.Columns)})
	return c.numbered[r.Number]
}

func (c *Checker) nameRelation(name *lang.Name, arity int) *Relation {
	if arity > facts.MaxArity {
		c.Faults.Errorf(name, "limit", "a relation has at most %d columns", facts.MaxArity)
	}
	r := c.newRelation(&plan.Relation{Pos: name.Pos, Name: name.Text, Columns: make([]plan.Column, arity)})
	c.Relations[r.Name] = r
	c.Record.Refer(name, r.Relation)
	return r
}

func (c *Checker) declareRelations(declaration *lang.Relations) {
	for _, signature := range declaration.Signatures {
		if earlier := c.Relations[signature.Name.Text]; earlier != nil {
			c.Record.Refer(signature.Name, earlier.Relation)
			c.Faults.Errorf(signature, "redeclared", "%s is already declared on line %d", lang.Quote(earlier.Name), earlier.Line()).See(earlier)
			continue
		}
		r := c.nameRelation(signature.Name, len(signature.Columns))
		r.Role, r.Doc, r.Strict = declaration.Role, declaration.Doc, declaration.Strict
		if r.Repeats, r.Distinct = declaration.Repeats, declaration.Distinct; r.Repeats && r.Distinct {
			c.Faults.Errorf(signature, "declaration", "%s cannot be both repeats and distinct", lang.Quote(r.Name)).
				Hintf("repeats counts each of its equal rows, and distinct counts them once")
		}
		for i, column := range signature.Columns {
			c.declareColumn(r, i, column)
		}
		if r.Symmetric = declaration.Symmetric && len(r.Columns) == 2; declaration.Symmetric && (!r.Symmetric || r.Columns[0].IsNumber != r.Columns[1].IsNumber) {
			c.Faults.Errorf(signature, "declaration", "a symmetric relation has two columns of one type").
				Hintf("symmetric applies to every relation in its statement")
		}
		c.declareOptimum(r, signature)
		if r.Role == lang.Output {
			c.Model.Outputs = append(c.Model.Outputs, &plan.Variable{
				Pos: r.Pos, Name: r.Name, Column: r.Name, Kind: plan.Facts, Relations: []*plan.Relation{r.Relation}, Low: math.Inf(-1), High: math.Inf(1),
				Syntax: &lang.Variable{Notes: declaration.Notes, Role: lang.Output, Names: []*lang.Name{signature.Name}},
			})
		}
	}
}

func (c *Checker) declareColumn(r *Relation, i int, column lang.Column) {
	if slices.ContainsFunc(r.Columns, func(earlier plan.Column) bool { return earlier.Name == column.Name.Text }) {
		c.Faults.Errorf(column.Name, "redeclared", "%s already has a column %s", lang.Quote(r.Name), lang.Quote(column.Name.Text))
	}
	declared := &r.Columns[i]
	if declared.Name = column.Name.Text; column.Type == nil {
		return
	}
	switch column.Type.Text {
	case "name":
		r.declaredText |= 1 << i
	case "number":
		declared.IsNumber = true
	case "time":
		declared.IsNumber, declared.IsTime = true, true
	case "min":
		declared.Keeps = facts.KeepsLeast
	case "max":
		declared.Keeps = facts.KeepsGreatest
	default:
		c.Faults.Errorf(column.Type, "type", "a column cannot be a %s", lang.Quote(column.Type.Text)).
			Hintf("write : number for numbers, : time for times, : min or : max to keep one value, and nothing for text")
	}
}

// collectClauses gives each relation its clauses.
func (c *Checker) collectClauses(statements []lang.Statement) {
	for _, statement := range statements {
		clause, ok := statement.(*lang.Clause)
		switch {
		case !ok:
		case len(clause.Heads) != 1 || clause.Cost != nil:
			c.RecordLogic(clause.Parts())
			c.Faults.Errorf(clause, "clause", "a clause that deduces has one head, and no cost").
				Hintf("constraints and costs belong in a hopfield block; to break a long clause, end the line with :-")
		default:
			if r := c.headRelation(clause.Heads[0]); r != nil {
				_, args := lang.Atom(clause.Heads[0])
				c.addSource(r, &source{statement: clause, args: args, Tail: clause.Tail})
			} else {
				c.RecordLogic(clause.Parts())
			}
		}
	}
}

func (c *Checker) addSource(r *Relation, s *source) {
	s.of, r.sources = r, append(r.sources, s)
}

// headRelation finds the relation that a head defines, which needs no declaration.
func (c *Checker) headRelation(head lang.Expr) *Relation {
	name, args := lang.Atom(head)
	if name == nil {
		c.Faults.Errorf(head, "clause", "a head is an atom, such as path(X, Y)")
		return nil
	}
	r := c.Relations[name.Text]
	if r == nil {
		r = c.nameRelation(name, len(args))
	}
	if !c.HasArity(r, head, len(args)) {
		return nil
	}
	return r
}

// checkName lets a relation share a variable's name only where no reader could
// take one for the other.
func (c *Checker) checkName(r *Relation) {
	if v := c.Variables[r.Name]; v != nil && (len(r.Columns) == 0 || r.Role == lang.Output && v.Syntax.Role == lang.Output) {
		c.Faults.Errorf(r, "redeclared", "%s is already a variable, on line %d", lang.Quote(r.Name), v.Line()).See(v)
	}
	if r.Role != lang.Input && len(r.sources) == 0 && !c.hasFault("arguments") {
		c.Faults.Errorf(r, "unconcluded", "nothing defines the relation %s", lang.Quote(r.Name)).Hintf("give it a clause, or declare it an input")
	}
}

// defineRelations checks every relation, and gives each that is an output its cell.
func (c *Checker) defineRelations() {
	for _, r := range c.numbered {
		if !r.Narrowed {
			c.settle(r, r)
		}
	}
	for _, v := range c.Model.Outputs {
		if v.Kind != plan.Facts || v.Engine != "" {
			continue
		}
		anyFact := &lang.Call{Pos: v.Pos, Func: v.Syntax.Names[0]}
		for range v.Relations[0].Columns {
			anyFact.Args = append(anyFact.Args, &lang.Name{Pos: v.Pos, Text: "_"})
		}
		best := c.atomDegree(anyFact, scope{group: c.topGroup, wants: everyFact})
		v.Given, v.Ring = c.Store(v.Name, best.Expr), best.Ring
		if v.Value, v.Crisp, v.Seen = v.Given, v.Given, v.Given; c.Model.Named[v.Name] == nil {
			c.Model.Named[v.Name] = v
		}
	}
}

// inferColumns finds the columns of numbers. An input's stay as they are declared.
func (c *Checker) inferColumns() {
	c.inferComputedNumbers()
	c.inferStatedNumbers(nil)
}

// inferComputedNumbers makes a number of each column that some clause computes, or fills
// from another column of numbers.
func (c *Checker) inferComputedNumbers() {
	var pending []*source
	readers := map[*Relation][]*source{}
	for _, r := range c.numbered {
		for _, s := range r.sources {
			if r.Role == lang.Input || c.isPlainFact(s) {
				continue
			}
			pending = append(pending, s)
			for _, literal := range tree.Conjuncts(s.Body) {
				if read, _ := c.Atom(literal); read != nil {
					readers[read] = append(readers[read], s)
				}
			}
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		s := pending[0]
		b := c.sourceBody(s)
		c.findNumbers(b, tree.Conjuncts(s.Body))
		for i, arg := range s.args {
			if _, isLiteral := arg.(*lang.Number); !s.of.Columns[i].IsNumber && !isLiteral && !c.isConstant(b, arg) && c.givesNumber(b, arg) {
				s.of.Columns[i].IsTime = b.times[b.logicName(arg)] && !s.of.Symmetric
				if s.of.Columns[i].IsNumber = true; s.of.Symmetric {
					s.of.Columns[1-i].IsNumber = true
				}
				pending = append(pending, readers[s.of]...)
			}
		}
	}
}

// findNumbers notes which of a body's own logic variables hold numbers.
func (c *Checker) findNumbers(b *body, literals []lang.Expr) {
	for _, literal := range literals {
		r, args := c.Atom(literal)
		for i := 0; r != nil && i < min(len(args), len(r.Columns)); i++ {
			if name := b.logicName(args[i]); name != "" && !b.inherits(name) {
				b.typed[name], b.numbers[name] = true, b.numbers[name] || r.Columns[i].IsNumber
				b.times[name] = b.times[name] || r.Columns[i].IsTime
			}
		}
	}
	learn := func(side, other lang.Expr) bool {
		name := b.logicName(side)
		source := b.logicName(other)
		if name == "" || b.typed[name] || b.inherits(name) || source != "" && !b.typed[source] && !b.inherits(source) {
			return false
		}
		b.typed[name], b.numbers[name] = true, c.givesNumber(b, other)
		return true
	}
	learns := func(literal lang.Expr) bool {
		equation, ok := literal.(*lang.Binary)
		return ok && equation.Op == "=" && (learn(equation.X, equation.Y) || learn(equation.Y, equation.X))
	}
	for learned := true; learned; {
		learned = slices.ContainsFunc(literals, learns)
	}
}

// givesNumber reports whether an expression is a number, and not a text.
func (c *Checker) givesNumber(b *body, e lang.Expr) bool {
	switch e := lang.Unparen(e).(type) {
	case *lang.String:
		return false
	case *lang.Name:
		if name := b.logicName(e); name != "" {
			return b.holdsNumber(name)
		}
		v := c.Variables[e.Text]
		return v == nil && e.Text == "pi" || v != nil && v.Kind.IsNumeric()
	}
	return c.categoryOf(e) == nil && !c.isText(e, scope{body: b})
}

// isConstant reports whether an argument stands for itself.
func (c *Checker) isConstant(b *body, arg lang.Expr) bool {
	switch arg := arg.(type) {
	case *lang.Name:
		return b.logicName(arg) == "" && c.NameInput(arg) == nil && arg.Dot == 0
	case *lang.Number, *lang.String:
		return true
	}
	return false
}

// ConstantIn reads a constant as a value of a relation's column.
func (c *Checker) ConstantIn(r *Relation, column int, arg lang.Expr) facts.Value {
	if c.Record.Note(arg, symbol.Constant); !r.Columns[column].IsNumber {
		return facts.Value{Text: tree.Spelling(arg)}
	}
	if r.Columns[column].IsTime && isQuoted(arg) {
		return facts.Value{Number: c.timeConstant(arg, &clock.Reading{}), IsNumber: true}
	}
	number, ok := arg.(*lang.Number)
	if ok && value.IsFinite(number.Value) {
		return facts.Value{Number: c.exactNumber(number), IsNumber: true}
	}
	fault := c.Faults.Errorf(arg, "type", "%s is not a finite number, and this column of %s holds numbers", lang.Text(arg), lang.Quote(r.Name))
	if name, ok := arg.(*lang.Name); ok && c.Variables[name.Text] != nil {
		fault.Hintf("as an argument it is a constant: write N here, and N = %s in the body", lang.Text(arg))
	}
	return facts.Value{IsNumber: true}
}

// NumbersHint is the hint for a text where a number is wanted.
const NumbersHint = "a column is text unless it is computed or declared, as in: var relation age(who, years: number)"

// CheckColumn reports an argument whose type is not its column's.
func (c *Checker) CheckColumn(r *Relation, column int, arg lang.Expr, isNumber bool) {
	switch {
	case isNumber == r.Columns[column].IsNumber:
	case isNumber:
		c.Faults.Errorf(arg, "type", "%s is a number, and this column of %s holds text", lang.Text(arg), lang.Quote(r.Name)).Hintf(NumbersHint)
	default:
		c.Faults.Errorf(arg, "type", "%s is text, and this column of %s holds numbers", lang.Text(arg), lang.Quote(r.Name)).Hintf(NumbersHint)
	}
}
