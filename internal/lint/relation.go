package lint

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// findIdleRelations finds the relations that can have no effect. One that nothing
// reads may be there for queries, so it is suspect only as an input or as a misspelling.
func (l *linter) findIdleRelations() {
	for _, step := range l.model.Steps {
		if group, ok := step.(*plan.Deduce); ok && len(group.Start) == 0 {
			l.warnf(group.Relations[0], "unreachable", "%s can never have a fact", lang.Quote(group.Relations[0].Name)).
				Hintf("its recursion needs a clause or a fact to start from")
		}
	}
	read := l.readRelations()
	var readNames []string
	for _, r := range l.model.Relations {
		if !r.Hidden && (read[r.Name] || r.Role != "") {
			readNames = append(readNames, r.Name)
		}
	}
	for _, r := range l.model.Relations {
		switch {
		case r.Hidden || read[r.Name] || l.findings.Full():
		case r.Role == lang.Input && l.model.Outputs != nil && !slices.ContainsFunc(l.model.Variables, hasEngine):
			l.warnf(r, "unused", "nothing reads %s", lang.Quote(r.Name)).Hintf("use it, or remove it")
		case r.Role == "" && r.Owner == nil:
			if meant := misspelt(r, readNames, l.model); meant != "" {
				l.warnf(r, "unused", "nothing reads %s", lang.Quote(r.Name)).Hintf("did you mean %s? If not, declare it with var relation", lang.Quote(meant))
			}
		}
	}
}

// findMistakenConstants finds the name of a category as an atom's argument, where it
// stands for itself and not for the category's value.
func (l *linter) findMistakenConstants() {
	seen := map[*lang.Name]bool{}
	for _, atom := range l.applied {
		if l.model.Relation(atom.Func.Text) == nil {
			continue
		}
		for _, arg := range atom.Args {
			name, isName := arg.(*lang.Name)
			if !isName || seen[name] || lang.IsLogicVariable(name.Text) || l.named[name.Text] == nil || l.named[name.Text].Kind != plan.Category {
				continue
			}
			seen[name] = true
			l.warnf(name, "constant", "as an argument, %s is the constant %q, and not the variable's value", lang.Quote(name.Text), name.Text).
				Hintf("write K here, and K = %s in the body; or write the constant in double quotes", lang.Quote(name.Text))
		}
	}
}

func hasEngine(v *plan.Variable) bool { return v.Engine != "" }

// misspelt returns the name that a relation's is one slip away from, or "".
func misspelt(r *plan.Relation, names []string, model *plan.Model) string {
	const shortest, mostNames = 4, 1000
	if len(r.Name) < shortest || len(names) > mostNames || strings.ContainsAny(r.Name, "0123456789") {
		return ""
	}
	for _, name := range names {
		if levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(r.Name)) <= 1 && len(model.Relation(name).Columns) == len(r.Columns) {
			return name
		}
	}
	return ""
}

// readRelations names the relations that a step or a test reads.
func (l *linter) readRelations() map[string]bool {
	read := map[string]bool{}
	note := func(literal *plan.Literal) { read[literal.Relation.Name] = true }
	asked := func(ask *plan.Ask) { (&plan.Formula{Aggregates: []*plan.Aggregate{ask.Aggregate}}).Atoms(note) }
	for _, r := range l.model.Relations {
		for _, clause := range r.Clauses {
			if clause.Syntax != nil {
				clause.Atoms(func(literal *plan.Literal, _ bool) { note(literal) })
			}
		}
	}
	for _, step := range l.model.Steps {
		if ask, ok := step.(*plan.Ask); ok {
			asked(ask)
		}
	}
	for claim := range l.model.Claims() {
		for _, ask := range claim.Asks {
			asked(ask)
		}
	}
	return read
}
