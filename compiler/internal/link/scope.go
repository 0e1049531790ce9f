package link

import (
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/lang"
)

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
		return []*lang.Name{s.Target}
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
