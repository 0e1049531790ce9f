package link

import (
	"cmp"
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// A renamer moves a module's statements into the scope of the model that uses it.
// Variables and relations take the alias before their names. Any other word stays,
// unless that model has given it a meaning, which it must not pick up.
type renamer struct {
	*module
	outer                fileScope
	variables, relations map[string]*lang.Name // the inputs that go by the outer model's own names
	replaced             map[*lang.Name]bool   // the names that have become those
}

// rename returns those of the statements that have a part in the outer model.
func (r *renamer) rename(statements []lang.Statement) []lang.Statement {
	values, done := map[lang.Expr]lang.Expr{}, map[*lang.Name]bool{}
	for _, use := range r.Record.Uses {
		name, isName := use.Expr.(*lang.Name)
		if !isName || done[name] || use.Symbol == nil || use.Symbol.Kind == symbol.Term {
			continue
		}
		done[name] = true
		if value := r.word(name, use.Symbol); value != nil {
			values[name] = value
		}
	}
	statements = groupChains(slices.DeleteFunc(oneNameEach(statements), r.isDropped))
	if len(values) > 0 {
		lang.Rewrite(statements, func(e lang.Expr) lang.Expr { return cmp.Or(values[e], e) })
	}
	r.markLinked(statements)
	return statements
}

func (r *renamer) isDropped(statement lang.Statement) bool {
	switch s := statement.(type) {
	case *lang.Variable:
		return r.replaced[s.Names[0]]
	case *lang.Relations:
		return r.replaced[s.Signatures[0].Name]
	case *lang.Use, *lang.Test, *lang.Remark:
		return true
	}
	return false
}

// markLinked also names the atoms of DIMACS clauses, which spell no name.
func (r *renamer) markLinked(statements []lang.Statement) {
	for _, statement := range statements {
		statement.Layout().Linked = true
		switch s := statement.(type) {
		case *lang.Numbered:
			s.Relation = r.qualified(s.Name())
		case *lang.RuleGroup:
			r.markLinked(s.Body.Items())
		case *lang.Variable:
			if engine, ok := s.Value.(*lang.Engine); ok {
				r.markLinked(engine.Body.Items())
			}
		}
	}
}

// word changes a name in its place, or returns the value that must stand for it.
func (r *renamer) word(name *lang.Name, meaning *symbol.Symbol) lang.Expr {
	switch {
	case meaning.Kind == symbol.Variable:
		*name = *r.renamed(name, r.variables)
	case meaning.Kind == symbol.Relation:
		*name = *r.renamed(name, r.relations)
	case meaning.Kind == symbol.Cell, meaning == symbol.Class:
		*name = *r.qualified(name)
	case meaning.Kind == symbol.Logic && r.outer.has(name.Text):
		name.Text += "ʹ" // a prime that counts as a letter
	case meaning == symbol.Function:
		name.Builtin = true
	case meaning == symbol.Pi && r.outer.has(name.Text):
		return &lang.Number{Pos: name.Pos, Value: stdlib.Constants[name.Text]}
	case meaning == symbol.Constant && r.outer.variables[name.Text] != nil:
		return &lang.String{Pos: name.Pos, Value: name.Text}
	}
	return nil
}

func (r *renamer) qualified(name *lang.Name) *lang.Name {
	renamed := lang.Qualified(r.use.Alias, name)
	renamed.Pos = name.Pos
	return renamed
}

func (r *renamer) renamed(name *lang.Name, shared map[string]*lang.Name) *lang.Name {
	if outer := shared[name.Text]; outer != nil {
		r.replaced[name] = true
		return &lang.Name{Pos: name.Pos, Text: outer.Text, Dot: outer.Dot}
	}
	return r.qualified(name)
}

// groupChains makes one statement of each if with its elses, since a branch needs all those before it.
func groupChains(statements []lang.Statement) (grouped []lang.Statement) {
	for _, statement := range statements {
		if rule, ok := statement.(*lang.Rule); !ok || !rule.Else || len(grouped) == 0 {
			grouped = append(grouped, statement)
			continue
		}
		last := &grouped[len(grouped)-1]
		group, ok := (*last).(*lang.RuleGroup)
		if !ok {
			group = &lang.RuleGroup{Notes: lang.Notes{Pos: (*last).Position()}, Body: &lang.Block{Statements: []lang.Statement{*last}}}
		}
		*last, group.Body.Statements = group, append(group.Body.Statements, statement)
	}
	return grouped
}

// oneNameEach splits the declarations of several names, which may not all be needed.
func oneNameEach(statements []lang.Statement) (split []lang.Statement) {
	for _, statement := range statements {
		switch s := statement.(type) {
		case *lang.Variable:
			for _, name := range s.Names {
				own := s
				if len(s.Names) > 1 {
					own = lang.Clone(s)
					own.Names = []*lang.Name{name}
				}
				split = append(split, own)
			}
		case *lang.Relations:
			for _, signature := range s.Signatures {
				own := *s
				own.Signatures = []*lang.Signature{signature}
				split = append(split, &own)
			}
		default:
			split = append(split, s)
		}
	}
	return split
}

// fileScope is the names that a file gives a meaning, as far as its syntax tells.
type fileScope struct {
	variables map[string]*lang.Variable
	relations map[string]*lang.Relations // with no modifiers where only clauses define it
}

func scopeOf(statements []lang.Statement) fileScope {
	own := fileScope{map[string]*lang.Variable{}, map[string]*lang.Relations{}}
	undeclared := &lang.Relations{}
	for _, statement := range statements {
		for _, name := range relationsDefined(statement) {
			if declaration, ok := statement.(*lang.Relations); ok {
				own.relations[name.Text] = declaration
			} else if own.relations[name.Text] == nil {
				own.relations[name.Text] = undeclared
			}
		}
		if declaration, ok := statement.(*lang.Variable); ok {
			for _, name := range declaration.Names {
				own.variables[name.Text] = declaration
			}
		}
	}
	return own
}

func (s fileScope) has(name string) bool {
	return s.variables[name] != nil || s.relations[name] != nil
}

// namesDefined lists the variables and relations that a statement declares or adds to.
func namesDefined(statement lang.Statement) []*lang.Name {
	return slices.Concat(variablesDefined(statement), relationsDefined(statement))
}

func variablesDefined(statement lang.Statement) (names []*lang.Name) {
	switch s := statement.(type) {
	case *lang.Variable:
		return s.Names
	case *lang.Table:
		return s.Concluded()
	case *lang.Rule:
		for _, conclusion := range s.Conclusions {
			if name := tree.ConcludedName(conclusion); name != nil {
				names = append(names, name)
			}
		}
	case *lang.RuleGroup:
		for _, item := range s.Body.Items() {
			names = append(names, variablesDefined(item)...)
		}
	}
	return names
}

func relationsDefined(statement lang.Statement) (names []*lang.Name) {
	var atoms []lang.Expr
	switch s := statement.(type) {
	case *lang.Relations:
		for _, signature := range s.Signatures {
			names = append(names, signature.Name)
		}
	case *lang.Clause:
		atoms = s.Heads
	case *lang.Choose:
		atoms = s.Atoms
	case *lang.Numbered:
		names = append(names, s.Name())
	case *lang.Variable:
		engine, _ := s.Value.(*lang.Engine)
		for i := 0; engine != nil && i < len(engine.Body.Items()); i++ {
			// In a hopfield block a clause's heads only constrain.
			if _, isClause := engine.Body.Statements[i].(*lang.Clause); !isClause || engine.Name.Text != "hopfield" {
				names = append(names, relationsDefined(engine.Body.Statements[i])...)
			}
		}
	}
	for _, atom := range atoms {
		if name, _ := lang.Atom(atom); name != nil {
			names = append(names, name)
		}
	}
	return names
}
