package compiler

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Binding is an input of a used model that reads its user's own of the same name.
type Binding struct {
	Use       *lang.Use
	Input, To *Symbol
}

// Qualify joins each `alias.member` into one name, here and in the used models. That
// is all that Compile and Resolve change in a tree, so they can then share it.
func Qualify(file *lang.File) {
	aliases := map[string]bool{}
	for use := range file.Uses() {
		if aliases[use.Alias.Text] = true; use.Model != nil {
			Qualify(use.Model.File)
		}
	}
	if len(aliases) == 0 {
		return
	}
	lang.Rewrite(file.Statements, func(e lang.Expr) lang.Expr {
		if attribute, ok := e.(*lang.Attribute); ok && aliases[attribute.Of.Text] {
			return lang.Qualified(attribute.Of, attribute.Name)
		}
		return e
	})
}

// An imported is a used model, declared by itself.
type imported struct {
	*resolver // nil if it could not be read
	symbol    *Symbol
}

// borrow puts a used model's outputs in scope. It is not linked, which would leave
// out those that are not yet read, and take a model without faults.
func (r *resolver) borrow(use *lang.Use) {
	alias := use.Alias.Text
	m := imported{symbol: r.symbol(use, Symbol{Declared: use.Alias.Pos, Name: alias, Kind: ModuleSymbol, Use: use})}
	if use.Model != nil {
		m.resolver = declared(use.Model.File)
		for _, output := range m.model.Outputs {
			for _, relation := range output.Relations {
				r.relations[alias+"."+relation.Name] = m.relations[relation.Name]
			}
			if own := m.variables[output.Name]; own != nil && own.Variable == output {
				v, declaration, syntax := *own, *output, *output.Syntax
				syntax.Bound = true // so that its value is not read in this scope
				v.Variable, declaration.Syntax = &declaration, &syntax
				r.variables[alias+"."+output.Name], r.model.Named[alias+"."+output.Name], r.originals[&v] = &v, &declaration, own
			}
		}
	}
	r.modules[alias] = m
}

// member notes the alias in a qualified name, and returns the place of the rest.
func (r *resolver) member(name *lang.Name) lang.Pos {
	m, isUsed := r.modules[name.Module()]
	if !isUsed {
		return name.Pos
	}
	text, alias, member := name.Source.Text, name.Pos, name.Pos
	alias.End = alias.Start + int32(spelledLength(name.Module(), text[name.Start]))
	member.Start = member.End - int32(spelledLength(name.Member(), text[name.End-1]))
	r.mention(alias, m.symbol)
	return member
}

// spelledLength is that of a name which starts or ends with a byte.
func spelledLength(name string, edge byte) int {
	if edge == '`' {
		return len(name) + strings.Count(name, "`") + len("``")
	}
	return len(name)
}

func (r *resolver) use(use *lang.Use) {
	m := r.modules[use.Alias.Text]
	r.mention(use.Alias, m.symbol)
	bound := map[string]bool{}
	for _, item := range use.Body.Items() {
		if binding, ok := item.(*lang.Term); ok {
			bound[binding.Name.Text] = true
			r.binding(m, binding)
		}
	}
	if m.resolver == nil {
		return
	}
	for _, input := range m.model.Inputs {
		if own, to := m.variables[input.Name], r.variables[input.Name]; to != nil && !bound[input.Name] && !input.Implied && !to.Implied {
			r.bindings = append(r.bindings, Binding{use, r.variableSymbol(own), r.variableSymbol(to)})
			r.tieElements(own, to)
		}
	}
	for _, input := range m.model.InputRelations() {
		if to := r.relations[input.Name]; to != nil && !bound[input.Name] {
			r.bindings = append(r.bindings, Binding{use, r.relationSymbol(m.relations[input.Name]), r.relationSymbol(to)})
		}
	}
}

func (r *resolver) binding(m imported, binding *lang.Term) {
	name, isName := binding.Value.(*lang.Name)
	if m.resolver == nil || !m.hasInput(binding.Name.Text) {
		r.number(binding.Value, scope{})
		return
	}
	if relation := m.relations[binding.Name.Text]; relation != nil && relation.Role == lang.Input {
		if r.mention(binding.Name, r.relationSymbol(relation)); isName {
			r.relation(name)
		}
		return
	}
	input := m.variables[binding.Name.Text]
	r.mention(binding.Name, r.variableSymbol(input))
	r.boundValue(input, binding.Value)
}

func (r *resolver) boundValue(input *variable, value lang.Expr) {
	name, isName := value.(*lang.Name)
	switch kind := r.categoryOf(value); {
	case value == nil:
	case input.Kind == plan.Name:
		r.text(value, scope{})
	case isName && r.variables[name.Text] != nil:
		r.tieElements(input, r.variable(name))
	case input.Elements != nil && kind != nil:
		r.category(value, kind, scope{})
		r.tieElements(input, kind)
	case input.Kind == plan.Category:
		r.category(value, input, scope{})
	default:
		if r.literal(input, value); input.Elements != nil {
			r.means(value, constantWord)
		}
	}
}

func withoutUses(file *lang.File) *lang.File {
	own := *file
	own.Statements = slices.DeleteFunc(slices.Clone(file.Statements), func(s lang.Statement) bool {
		_, isUse := s.(*lang.Use)
		return isUse
	})
	return &own
}
