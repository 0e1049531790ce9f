package compiler

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A relation is one of the plan's, while it is being checked.
type relation struct {
	*plan.Relation
	sources []*source

	lowered   progress
	completed bool // the step that completes it is emitted
	absent    bool // it may have no value
}

// hasClauses reports whether a clause, a fact or an engine adds to the relation.
func (r *relation) hasClauses() bool { return len(r.sources) > 0 }

// A source is a clause as it is written.
type source struct {
	of        *relation
	statement lang.Statement
	args      []lang.Expr // of its head
	lang.Tail
	crisp bool
}

func (s *source) parts() []lang.Expr {
	parts := slices.Concat(s.args, s.Body)
	if s.Weight != nil {
		parts = append(parts, s.Weight)
	}
	return parts
}

// facts returns the model's store, which only a model that needs one has.
func (c *compiler) facts() *facts.Store {
	if c.model.Facts == nil {
		c.model.Facts = &facts.Store{}
	}
	return c.model.Facts
}

// newRelation numbers a relation, and gives it an empty table.
func (c *compiler) newRelation(r *plan.Relation) *relation {
	r.Number = len(c.model.Relations)
	c.model.Relations, c.numbered = append(c.model.Relations, r), append(c.numbered, &relation{Relation: r})
	c.facts().Tables = append(c.facts().Tables, facts.Table{Arity: len(r.Columns)})
	return c.numbered[r.Number]
}

func (c *compiler) nameRelation(name *lang.Name, arity int) *relation {
	if arity > facts.MaxArity {
		c.faults.Errorf(name, "limit", "a relation has at most %d columns", facts.MaxArity)
	}
	r := c.newRelation(&plan.Relation{Pos: name.Pos, Name: name.Text, Columns: make([]plan.Column, arity)})
	c.relations[r.Name] = r
	c.record.Refer(name, r.Relation)
	return r
}

func (c *compiler) declareRelations(declaration *lang.Relations) {
	for _, signature := range declaration.Signatures {
		if earlier := c.relations[signature.Name.Text]; earlier != nil {
			c.record.Refer(signature.Name, earlier.Relation)
			c.faults.Errorf(signature, "redeclared", "%s is already declared on line %d", lang.Quote(earlier.Name), earlier.Line()).See(earlier)
			continue
		}
		r := c.nameRelation(signature.Name, len(signature.Columns))
		r.Role, r.Doc, r.Strict = declaration.Role, declaration.Doc, declaration.Strict
		for i, column := range signature.Columns {
			c.declareColumn(r, i, column)
		}
		if r.Symmetric = declaration.Symmetric && len(r.Columns) == 2; declaration.Symmetric && (!r.Symmetric || r.Columns[0].IsNumber != r.Columns[1].IsNumber) {
			c.faults.Errorf(signature, "declaration", "a symmetric relation has two columns of one type").
				Hintf("symmetric applies to every relation in its statement")
		}
		if r.Role == lang.Output {
			c.model.Outputs = append(c.model.Outputs, &plan.Variable{
				Pos: r.Pos, Name: r.Name, Column: r.Name, Kind: plan.Facts, Relations: []*plan.Relation{r.Relation}, Low: math.Inf(-1), High: math.Inf(1),
				Syntax: &lang.Variable{Notes: declaration.Notes, Role: lang.Output, Names: []*lang.Name{signature.Name}},
			})
		}
	}
}

func (c *compiler) declareColumn(r *relation, i int, column lang.Column) {
	if slices.ContainsFunc(r.Columns, func(earlier plan.Column) bool { return earlier.Name == column.Name.Text }) {
		c.faults.Errorf(column.Name, "redeclared", "%s already has a column %s", lang.Quote(r.Name), lang.Quote(column.Name.Text))
	}
	r.Columns[i] = plan.Column{Name: column.Name.Text, IsNumber: column.Type != nil && column.Type.Text == "number"}
	if column.Type != nil && !r.Columns[i].IsNumber && column.Type.Text != "name" {
		c.faults.Errorf(column.Type, "type", "a column cannot be a %s", lang.Quote(column.Type.Text)).
			Hintf("write : number for numbers, and nothing for text")
	}
}

// collectClauses gives each relation its clauses.
func (c *compiler) collectClauses(statements []lang.Statement) {
	for _, statement := range statements {
		clause, ok := statement.(*lang.Clause)
		switch {
		case !ok:
		case len(clause.Heads) != 1 || clause.Cost != nil:
			c.recordLogic(clause.Parts())
			c.faults.Errorf(clause, "clause", "a clause that deduces has one head, and no cost").
				Hintf("constraints and costs belong in a hopfield block; to break a long clause, end the line with :-")
		default:
			if r := c.headRelation(clause.Heads[0]); r != nil {
				_, args := lang.Atom(clause.Heads[0])
				c.addSource(r, &source{statement: clause, args: args, Tail: clause.Tail})
			} else {
				c.recordLogic(clause.Parts())
			}
		}
	}
}

func (c *compiler) addSource(r *relation, s *source) {
	s.of, r.sources = r, append(r.sources, s)
}

// headRelation finds the relation that a head defines, which needs no declaration.
func (c *compiler) headRelation(head lang.Expr) *relation {
	name, args := lang.Atom(head)
	if name == nil {
		c.faults.Errorf(head, "clause", "a head is an atom, such as path(X, Y)")
		return nil
	}
	r := c.relations[name.Text]
	if r == nil {
		r = c.nameRelation(name, len(args))
	}
	if !c.hasArity(r, head, len(args)) {
		return nil
	}
	return r
}

// checkName lets a relation share a variable's name only where no reader could
// take one for the other.
func (c *compiler) checkName(r *relation) {
	if v := c.variables[r.Name]; v != nil && (len(r.Columns) == 0 || r.Role == lang.Output && v.Syntax.Role == lang.Output) {
		c.faults.Errorf(r, "redeclared", "%s is already a variable, on line %d", lang.Quote(r.Name), v.Line()).See(v)
	}
	if r.Role != lang.Input && len(r.sources) == 0 && !c.hasFault("arguments") {
		c.faults.Errorf(r, "unconcluded", "nothing defines the relation %s", lang.Quote(r.Name)).Hintf("give it a clause, or declare it an input")
	}
}

// defineRelations completes every relation, and gives each that is an output its cell.
func (c *compiler) defineRelations() {
	for _, r := range c.numbered {
		c.complete(r, r)
	}
	for _, v := range c.model.Outputs {
		if v.Kind != plan.Facts || v.Engine != "" {
			continue
		}
		anyFact := &lang.Call{Pos: v.Pos, Func: v.Syntax.Names[0]}
		for range v.Relations[0].Columns {
			anyFact.Args = append(anyFact.Args, &lang.Name{Pos: v.Pos, Text: "_"})
		}
		best := c.atomDegree(anyFact, c.topScope())
		v.Given, v.Ring = c.store(v.Name, best.Expr), best.ring
		if v.Value, v.Crisp, v.Seen = v.Given, v.Given, v.Given; c.model.Named[v.Name] == nil {
			c.model.Named[v.Name] = v
		}
	}
}
