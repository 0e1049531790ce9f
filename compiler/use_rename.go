package compiler

import (
	"cmp"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/lang"
)

// A renamer moves a module's statements into the scope of the model that uses it.
// Variables and relations take the alias before their names. Any other word stays,
// unless that model has given it a meaning, which it must not pick up.
type renamer struct {
	*module
	outer                scopeOfFile
	variables, relations map[string]*lang.Name // the inputs that go by the outer model's own names
}

// rename returns those of the statements that have a part in the outer model.
func (r *renamer) rename(statements []lang.Statement) []lang.Statement {
	statements = slices.DeleteFunc(statements, r.staysBehind)
	names := newResolver(r.compiler)
	names.meanings = map[*lang.Name]SymbolKind{}
	names.statements(statements)
	values := map[lang.Expr]lang.Expr{}
	for name, meaning := range names.meanings {
		if value := r.word(name, meaning); value != nil {
			values[name] = value
		}
	}
	if len(values) > 0 {
		lang.Rewrite(statements, func(e lang.Expr) lang.Expr { return cmp.Or(values[e], e) })
	}
	r.markLinked(statements)
	return statements
}

func (r *renamer) staysBehind(statement lang.Statement) bool {
	switch s := statement.(type) {
	case *lang.Variable:
		return r.variables[s.Names[0].Text] != nil
	case *lang.Relations:
		return r.relations[s.Signatures[0].Name.Text] != nil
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
func (r *renamer) word(name *lang.Name, meaning SymbolKind) lang.Expr {
	switch {
	case meaning == VariableSymbol:
		*name = *r.renamed(name, r.variables)
	case meaning == RelationSymbol:
		*name = *r.renamed(name, r.relations)
	case meaning == CellSymbol:
		*name = *r.qualified(name)
	case meaning == LogicSymbol && r.outer.has(name.Text):
		name.Text += "ʹ" // a prime that counts as a letter
	case meaning == piWord && r.outer.has(name.Text):
		return &lang.Number{Pos: name.Pos, Value: math.Pi}
	case meaning == constantWord && r.outer.variables[name.Text] != nil:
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
		return &lang.Name{Pos: name.Pos, Text: outer.Text, Dot: outer.Dot}
	}
	return r.qualified(name)
}
