package lint

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// usage is which variables read which. It is taken from the syntax, since the
// plan has folded the constants away.
type usage struct {
	named   map[string]*plan.Variable
	reads   map[*plan.Variable]map[*plan.Variable]bool // by reader; nil stands for the clauses
	applied []*lang.Call                               // atoms and functions
}

func usageOf(model *plan.Model) *usage {
	u := &usage{named: model.Named, reads: map[*plan.Variable]map[*plan.Variable]bool{}}
	u.noteStatements(nil, model.Statements)
	for _, v := range model.Variables {
		u.note(v, v.Syntax.Value)
		u.noteStatements(v, v.Syntax.Body.Items())
		if v.Decision != nil {
			u.note(v, v.Decision.Reads)
		}
		if v.Infer == nil {
			continue
		}
		for _, row := range v.Infer.Rows {
			u.note(v, row.Rule.Syntax.Condition)
			u.note(v, row.Conclusion)
		}
	}
	return u
}

// noteStatements leaves out rules and tests: the former count for what they
// conclude, and the latter make nothing useful.
func (u *usage) noteStatements(reader *plan.Variable, statements []lang.Statement) {
	for _, statement := range statements {
		var read []lang.Expr
		var tail lang.Tail
		switch s := statement.(type) {
		case *lang.Term:
			read = []lang.Expr{s.Value}
		case *lang.Setting:
			read = []lang.Expr{s.Value}
		case *lang.Use:
			u.noteStatements(reader, s.Body.Items())
		case *lang.Clause:
			read, tail = s.Heads, s.Tail
		case *lang.Choose:
			read, tail = s.Atoms, s.Tail
		case *lang.Bound:
			read, tail = []lang.Expr{s.Limit, s.Counted}, s.Tail
		}
		for _, e := range slices.Concat(read, tail.Body, []lang.Expr{tail.Weight, tail.Cost}) {
			u.note(reader, e)
		}
	}
}

func (u *usage) note(reader *plan.Variable, e lang.Expr) {
	if u.reads[reader] == nil {
		u.reads[reader] = map[*plan.Variable]bool{}
	}
	read := func(name *lang.Name) {
		if name != nil && u.named[name.Text] != nil && u.named[name.Text] != reader {
			u.reads[reader][u.named[name.Text]] = true
		}
	}
	lang.Inspect(e, func(e lang.Expr) bool {
		switch e := e.(type) {
		case *lang.Name:
			read(e)
		case *lang.Attribute:
			read(e.Of)
		case *lang.Is:
			read(e.Owner)
		case *lang.Call:
			u.applied = append(u.applied, e)
		case *lang.Engine:
			u.noteStatements(reader, e.Body.Items())
		}
		return true
	})
}

// comparison reads `variable op number`, either way round. It returns a nil
// variable for anything else.
func (u *usage) comparison(e lang.Expr) (v *plan.Variable, op string, number float64) {
	binary, ok := e.(*lang.Binary)
	if !ok || lang.Precedence(binary.Op) != lang.CompareLevel {
		return nil, "", 0
	}
	x, op, y := binary.X, binary.Op, binary.Y
	if _, reversed := x.(*lang.Number); reversed {
		x, op, y = y, mirror.Replace(op), x
	}
	name, isName := x.(*lang.Name)
	literal, isNumber := y.(*lang.Number)
	if !isName || !isNumber || u.named[name.Text] == nil || u.named[name.Text].Kind != plan.Number {
		return nil, "", 0
	}
	return u.named[name.Text], op, literal.Value
}

var mirror = strings.NewReplacer("<", ">", ">", "<")

func (l *linter) findUnused() {
	used := map[*plan.Variable]bool{}
	for _, sources := range l.reads {
		for v := range sources {
			used[v] = true
		}
	}
	read := l.readRelations()
	for _, v := range l.model.Variables {
		used[v] = used[v] || slices.ContainsFunc(v.Relations, func(r *plan.Relation) bool { return read[r.Name] })
		isOutput := v.Syntax.Role == lang.Output
		switch {
		case !used[v] && !isOutput && !v.IsClock && !v.Implied:
			l.warnf(v, "unused", "nothing reads %s", lang.Quote(v.Name)).Hintf("use it, or remove it")
		case isOutput && v.Infer == nil, v.Engine != "": // its terms are there to describe the result
		case !isPair(v):
			l.findUnusedTerms(v)
		}
	}
}

// findIdleUses finds the used models of which the file names no member.
func (l *linter) findIdleUses() {
	uses := slices.Collect(l.model.File.Uses())
	if uses == nil || l.model.Outputs == nil { // without outputs they may be there for queries
		return
	}
	read := map[string]bool{}
	lang.Rewrite(l.model.File.Statements, func(e lang.Expr) lang.Expr {
		if name, ok := e.(*lang.Name); ok {
			read[name.Module()] = true
		}
		return e
	})
	for _, use := range uses {
		if !read[use.Alias.Text] {
			l.warnf(use.Alias, "unused", "nothing reads an output of %s", use.Alias.Text).Hintf("read one, or remove this")
		}
	}
}

func (l *linter) findUnusedTerms(v *plan.Variable) {
	for _, t := range v.Terms {
		if !t.Used {
			l.warnf(t, "unused", "no rule uses the term %s of %s", lang.Quote(t.Name), lang.Quote(v.Name))
		}
	}
}

// isPair reports whether v is a partition such as { low, high } that rules read.
// Each of the two is the other's complement, and is needed to give it its shape.
func isPair(v *plan.Variable) bool {
	shaped := func(item lang.Statement) bool {
		term, ok := item.(*lang.Term)
		return ok && term.Value != nil
	}
	return v.Infer == nil && len(v.Terms) == 2 && (v.Terms[0].Used || v.Terms[1].Used) &&
		!slices.ContainsFunc(v.Syntax.Body.Items(), shaped)
}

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
		if r.IsQuery {
			read[r.Name] = true
		}
		for _, clause := range r.Clauses {
			if clause.Syntax != nil && !r.Narrowed {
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
