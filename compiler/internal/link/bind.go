package link

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A relationBinding is checked once the columns of every relation have their types.
type relationBinding struct {
	input *plan.Relation // in the used model
	to    *lang.Name
}

func (l *linker) readBindings(m *module) {
	m.bindings = map[string]*lang.Term{}
	for _, item := range m.use.Body.Items() {
		binding, ok := item.(*lang.Term)
		switch {
		case !ok:
		case !m.HasInput(binding.Name.Text):
			l.Faults.Errorf(binding.Name, "undefined", "%s has no input %s", m.use.Alias.Text, lang.Text(binding.Name)).Suggest(binding.Name.Text, m.inputNames())
		case m.bindings[binding.Name.Text] != nil:
			l.Faults.Errorf(binding.Name, "redeclared", "%s is already bound on line %d", lang.Text(binding.Name), m.bindings[binding.Name.Text].Line()).See(m.bindings[binding.Name.Text])
		default:
			m.bindings[binding.Name.Text] = binding
		}
	}
}

// boundTo returns what an input is bound to: explicitly, or else the outer model's
// own of that name. It returns nil if there is neither.
func (m *module) boundTo(input string, isDeclared bool) lang.Expr {
	if binding := m.bindings[input]; binding != nil {
		return binding.Value
	}
	if isDeclared {
		return &lang.Name{Pos: m.use.Alias.Pos, Text: input}
	}
	return nil
}

// alias lets a module read the outer model's own signals and relations, so that
// they are not copied. A relation that the module changes does need a copy.
func (l *linker) alias(names *renamer) {
	m := names.module
	for _, v := range m.Model.Inputs {
		if v.Kind != plan.Signal || v.Implied {
			continue
		}
		to := m.boundTo(v.Name, l.own.variables[v.Name] != nil)
		if name, _ := to.(*lang.Name); name != nil && l.own.variables[name.Text] != nil && l.own.variables[name.Text].Signal {
			names.variables[v.Name] = name
		} else if to != nil {
			l.Faults.Errorf(to, "type", "%s of %s is a signal, and is bound to the name of one", lang.Quote(v.Name), m.use.Alias.Text)
		}
	}
	for _, r := range m.Model.InputRelations() {
		to := m.boundTo(r.Name, l.own.relations[r.Name] != nil)
		name, _ := to.(*lang.Name)
		if name == nil {
			if to != nil {
				l.Faults.Errorf(to, "type", "%s of %s is a relation, and is bound to the bare name of one", lang.Quote(r.Name), m.use.Alias.Text)
			}
			continue
		}
		l.boundRelations = append(l.boundRelations, relationBinding{r, name})
		if l.canShare(names, r, name) {
			names.relations[r.Name] = name
		}
	}
}

// canShare reports whether an outer relation can stand for a module's input as it is.
// Patterns count facts and literals, so to them more than the facts must be alike.
func (l *linker) canShare(names *renamer, input *plan.Relation, to *lang.Name) bool {
	m, outer := names.module, cmp.Or(l.own.relations[to.Text], &lang.Relations{})
	if m.Relations[input.Name].HasClauses() || input.Symmetric && !outer.Symmetric {
		return false
	}
	if len(m.Model.PatternsSteps()) == 0 {
		return true
	}
	for _, shared := range names.relations {
		if shared.Text == to.Text {
			return false
		}
	}
	return outer.Strict == input.Strict && outer.Symmetric == input.Symmetric
}

// internal makes a renamed statement no part of the outer model's record, in or out.
func (l *linker) internal(m *module, statement lang.Statement) []*linked {
	result := []*linked{{Statement: statement}}
	unbound := func(kind, input string) *lang.Diagnostic {
		return lang.Errorf(m.use.Alias, "use", "nothing is bound to the input %s of %s", lang.Quote(input), m.use.Alias.Text).
			Hintf("declare a %s of that name, or bind it: { %s = … }", kind, lang.Spell(input))
	}
	switch s := statement.(type) {
	case *lang.Variable:
		dropColumn(s)
		if s.Bound = s.IsGiven(); s.Role == lang.Input {
			input := m.Variables[s.Names[0].Member()]
			if s.Value = m.boundTo(input.Name, l.own.variables[input.Name] != nil); s.Value == nil && (!input.Optional || s.Signal) {
				result[0].unbound = unbound("variable", input.Name)
			}
		}
		s.Role = lang.Internal
	case *lang.Relations:
		if name := s.Signatures[0].Name; s.Role == lang.Input {
			input := m.Relations[name.Member()]
			if to, _ := m.boundTo(input.Name, l.own.relations[input.Name] != nil).(*lang.Name); to != nil {
				result = append(result, &linked{Statement: copying(name, to, len(input.Columns))})
			} else if !input.HasClauses() {
				result[0].unbound = unbound("relation", input.Name)
			}
		}
		s.Role = lang.Internal
	}
	return result
}

func dropColumn(s *lang.Variable) {
	if block := s.Braces(); block != nil {
		block.Statements = slices.DeleteFunc(block.Statements, func(item lang.Statement) bool {
			setting, ok := item.(*lang.Setting)
			return ok && setting.Name.Text == "column"
		})
	}
}

// copying writes the clause `to(_1, _2) :- from(_1, _2)`.
func copying(to, from *lang.Name, columns int) *lang.Clause {
	atom := func(name *lang.Name) lang.Expr {
		call := &lang.Call{Pos: from.Pos, Func: &lang.Name{Pos: from.Pos, Text: name.Text, Dot: name.Dot}}
		for i := range columns {
			call.Args = append(call.Args, &lang.Name{Pos: from.Pos, Text: fmt.Sprint("_", i+1)})
		}
		return call
	}
	return &lang.Clause{
		Notes: lang.Notes{Pos: from.Pos, Linked: true}, Bound: true,
		Heads: []lang.Expr{atom(to)}, Tail: lang.Tail{Body: []lang.Expr{atom(from)}},
	}
}

// checkBoundRelations reports whether each has the columns of the input that it is bound to.
func (l *linker) checkBoundRelations() bool {
	before := len(l.Faults)
	for _, binding := range l.boundRelations {
		r, input := l.Relations[binding.to.Text], binding.input
		if r == nil {
			l.NoRelation(binding.to)
		} else if !slices.EqualFunc(r.Columns, input.Columns, func(a, b plan.Column) bool { return a.IsNumber == b.IsNumber }) {
			l.Faults.Errorf(binding.to, "type", "%s cannot stand for %s", r.Signature(), input.Signature()).
				Hintf("define a relation with those columns, and bind that")
		}
	}
	return len(l.Faults) == before
}
