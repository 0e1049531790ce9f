package check

import (
	"slices"
	"strconv"

	"github.com/fzr-lang/fzr/lang"
)

// declareQueries marks the relations that the model's own clauses name as queries.
func (c *Checker) declareQueries() {
	for _, r := range c.numbered {
		for _, s := range r.sources {
			if clause, ok := s.statement.(*lang.Clause); ok && clause.Query && !clause.Linked && !r.IsQuery {
				c.declareQuery(r, clause, s.args)
			}
		}
	}
}

// declareQuery names a query's columns after the variables of its first head.
func (c *Checker) declareQuery(r *Relation, clause *lang.Clause, args []lang.Expr) {
	if r.IsQuery = true; r.Role == lang.Input {
		c.Faults.Errorf(clause.Heads[0], "declaration", "%s is an input relation, and cannot be a query", lang.Quote(r.Name))
	}
	if r.Role != "" {
		return
	}
	r.Doc = clause.Doc
	for i, arg := range args {
		text := "Column" + strconv.Itoa(i+1)
		name, isName := arg.(*lang.Name)
		if isName && lang.IsLogicVariable(name.Text) && name.Text[0] != '_' && c.NameInput(name) == nil &&
			!slices.ContainsFunc(args[:i], func(earlier lang.Expr) bool { return lang.Text(earlier) == name.Text }) {
			text = name.Text
		}
		r.Columns[i].Name = text
	}
}
