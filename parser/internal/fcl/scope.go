package fcl

import (
	"cmp"
	"strings"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/system"
)

// A scope is a function block. Its names are found as spelled, or else in any case.
type scope struct {
	name      string
	variables map[string]*system.Variable
}

func folded(name string) string { return "\n" + strings.ToLower(name) } // unlike any name as spelled

func (s *scope) add(name string, v *system.Variable) {
	s.variables[name], s.variables[folded(name)] = v, cmp.Or(s.variables[folded(name)], v)
}

func (s *scope) variable(name string) *system.Variable {
	return cmp.Or(s.variables[name], s.variables[folded(name)])
}

// declared spells a variable's name as the system has it.
func (s *scope) declared(name *lang.Name) lang.Expr {
	if v := s.variable(name.Text); v != nil {
		return system.Name(name, v.Name.Text)
	}
	return name
}

// resolve spells the names in rules as they are declared. The compiler reports
// those that are not.
func (s *scope) resolve(blocks []*system.Block) {
	terms := map[*system.Variable]map[string]string{}
	resolved := map[*lang.Is]bool{} // rules can share a condition
	respell := func(is *lang.Is) {
		v := s.variable(is.Subject.(*lang.Name).Text)
		if v == nil || resolved[is] {
			return
		}
		if terms[v] == nil {
			terms[v] = map[string]string{folded("any"): "any"}
			for _, term := range v.Terms {
				terms[v][folded(term.Name.Text)] = term.Name.Text
			}
		}
		if is.Subject, resolved[is] = system.Name(is.Subject, v.Name.Text), true; v.Term(is.Term.Text) == nil {
			is.Term.Text = cmp.Or(terms[v][folded(is.Term.Text)], is.Term.Text)
		}
	}
	for _, block := range blocks {
		for _, rule := range block.Rules {
			system.AllPhrases(rule, respell)
		}
	}
}
