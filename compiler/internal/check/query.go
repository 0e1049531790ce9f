package check

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/compiler/internal/magic"
	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Query plans a question in place of all that DefineAll plans.
func (c *Checker) Query(literals []lang.Expr, forProofs bool) *plan.Query {
	query := &plan.Query{Model: c.Model}
	at := literals[0].Position().To(literals[len(literals)-1].Position())
	s := &source{statement: &lang.Clause{Notes: lang.Notes{Pos: at}, Tail: lang.Tail{Body: literals}}, Tail: lang.Tail{Body: literals}}
	b := c.newBody(literals)
	c.findNumbers(b, tree.Conjuncts(literals))
	var columns []plan.Column
	for _, literal := range literals {
		lang.Inspect(literal, func(e lang.Expr) bool {
			if name, ok := e.(*lang.Name); ok && b.logic[name.Text] && !strings.HasPrefix(name.Text, "_") && !slices.Contains(query.Names, name.Text) {
				query.Names, s.args = append(query.Names, name.Text), append(s.args, name)
				columns = append(columns, plan.Column{Name: name.Text, IsNumber: b.numbers[name.Text]})
			}
			_, isAggregate := e.(*lang.Aggregate)
			return !isAggregate
		})
	}
	answers := c.newRelation(&plan.Relation{Pos: at, Name: "the query", Columns: columns, Hidden: true})
	c.addSource(answers, s)
	if c.HasArity(answers, literals[0], len(columns)) && c.LowerAll(answers, at) && len(c.Faults) == 0 {
		if !forProofs {
			answers = c.narrowed(answers)
		}
		c.Complete(answers, at)
	}
	c.linkMemories()
	for _, input := range c.Model.Inputs {
		input.Optional = input.Optional || c.Variables[input.Name].state == Pending
	}
	query.Answers = answers.Relation
	return query
}

// narrowed returns a relation with the same facts as a query's, at less cost.
func (c *Checker) narrowed(answers *Relation) *Relation {
	top := c.numbered[magic.Rewrite(program{c}, answers.Relation, true).Number]
	if slices.ContainsFunc(c.strata(top), func(group []*Relation) bool { return unstratifiedLiteral(group) != nil }) {
		top = c.numbered[magic.Rewrite(program{c}, answers.Relation, false).Number]
	}
	if clause := top.Clauses[0]; len(clause.Body) == 1 && clause.Body[0].Kind == plan.Present && slices.Equal(clause.Head.Args, clause.Body[0].Args) {
		return c.numbered[clause.Body[0].Relation.Number] // no need for a copy
	}
	return top
}

// program lets package magic add to the model.
type program struct{ *Checker }

func (p program) Hidden(of *plan.Relation, columns []plan.Column) *plan.Relation {
	r := p.newRelation(&plan.Relation{Pos: of.Pos, Name: of.Name, Columns: columns, Hidden: true})
	r.lowered = Done
	return r.Relation
}

func (p program) Copy(from, to *plan.Relation) *plan.Clause { return p.copyClause(from, to, false) }

func (p program) IsComplete(r *plan.Relation) bool { return p.numbered[r.Number].completed }
