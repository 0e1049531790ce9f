// Package link makes one list of statements of a model and those that it uses. Each used
// model is checked alone, which records what its names mean. Its statements are then renamed
// into the user's, and only those that are needed stay. So nothing later knows of modules,
// and a used model costs what it would inline.
package link

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/check"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
)

// A linker serves one file.
type linker struct {
	*check.Checker
	modules  map[string]*module
	own      fileScope
	definers map[string][]*linked // by the name of a variable or a relation
	all      []*linked

	boundRelations []relationBinding
}

// A module is one use of a model.
type module struct {
	*check.Checker // of the model alone
	use            *lang.Use
	bindings       map[string]*lang.Term
	readable       map[string]bool // the members that its user may name
}

// linked is a statement from a used model.
type linked struct {
	lang.Statement
	needed  bool
	unbound *lang.Diagnostic // to report if it is needed
}

// Declare declares a file's names with those of the models that it uses, as far as the
// file or the literals of a query need them. It reports false if those models do not fit it.
func Declare(c *check.Checker, file *lang.File, literals []lang.Expr) bool {
	l := &linker{Checker: c, modules: map[string]*module{}, definers: map[string][]*linked{}}
	statements := l.link(file, literals)
	if len(c.Faults) > 0 {
		return false
	}
	c.Declare(file, statements)
	return l.checkBoundRelations()
}

// link returns the statements of a file, then those of the models that it uses.
func (l *linker) link(file *lang.File, literals []lang.Expr) []lang.Statement {
	uses := slices.Collect(file.Uses())
	if uses == nil {
		return file.Statements
	}
	l.Members, l.own = map[string]string{}, scopeOf(file.Statements)
	for _, use := range uses {
		l.open(use)
	}
	if len(l.Faults) > 0 {
		return nil
	}
	roots := l.qualify(file.Statements, literals)
	for _, use := range uses {
		roots = append(roots, l.adopt(l.modules[use.Alias.Text])...)
	}
	l.need(roots)
	statements := slices.Clone(file.Statements)
	for _, s := range l.all {
		if s.needed {
			statements = append(statements, s.Statement)
		}
	}
	return statements
}

func (l *linker) open(use *lang.Use) {
	alias := use.Alias
	if earlier := l.modules[alias.Text]; earlier != nil {
		l.Faults.Errorf(alias, "redeclared", "%s already names a used model, on line %d", alias.Text, earlier.use.Line()).See(earlier.use.Alias)
		return
	}
	if variable := l.own.variables[alias.Text]; variable != nil {
		l.Faults.Errorf(alias, "redeclared", "%s is already a variable, on line %d", alias.Text, variable.Line()).Hintf("give the used model another name").See(variable)
	}
	if use.Model == nil {
		l.Faults.Errorf(use.Path, "use", "this model has not been read")
		return
	}
	alone := l.Fresh()
	if alone.Record = symbol.NewRecord(); Declare(alone, lang.Clone(use.Model.File), nil) {
		alone.DefineAll()
	}
	if len(alone.Faults) > 0 {
		for _, fault := range alone.Faults.Sorted() {
			l.Faults.Add(fault)
		}
		return
	}
	m := &module{Checker: alone, use: use, readable: map[string]bool{}}
	for _, output := range alone.Model.Outputs {
		m.readable[output.Name] = true
		for _, r := range output.Relations {
			m.readable[r.Name] = true
		}
	}
	for member := range m.readable {
		l.Members[member] = alias.Text + "." + member
	}
	l.modules[alias.Text] = m
	l.readBindings(m)
}

// qualify turns each `alias.member` into one name, and returns all such names.
func (l *linker) qualify(statements []lang.Statement, literals []lang.Expr) (members []string) {
	qualify := func(e lang.Expr) lang.Expr {
		if attribute, ok := e.(*lang.Attribute); ok && l.modules[attribute.Of.Text] != nil {
			e = lang.Qualified(attribute.Of, attribute.Name)
		}
		if name, ok := e.(*lang.Name); ok && l.modules[name.Module()] != nil {
			l.checkMember(l.modules[name.Module()], name)
			members = append(members, name.Text)
		}
		return e
	}
	lang.Rewrite(statements, qualify)
	lang.Rewrite(literals, qualify)
	for _, statement := range statements {
		for _, name := range namesDefined(statement) {
			if l.modules[name.Module()] != nil {
				l.Faults.Errorf(name, "use", "only %s defines %s", name.Module(), lang.Text(name)).Hintf("bind an input of it, or define a name of your own")
			}
		}
	}
	return members
}

func (l *linker) checkMember(m *module, name *lang.Name) {
	member := name.Member()
	if m.readable[member] {
		return
	}
	fault := l.Faults.Errorf(name, "undefined", "%s has no output %s", name.Module(), lang.Quote(member))
	switch r := m.Relations[member]; {
	case m.Variables[member] != nil && m.Variables[member].Syntax.Param:
		fault.Hintf("that is its param: declare one here, and set it to that between the braces")
	case m.HasInput(member):
		fault.Hintf("that is its input: read what it is bound to")
	case !m.use.Model.Standard && (m.Variables[member] != nil || r != nil):
		fault.Hintf("declare it an output in %s", m.use.Path.Value)
	default:
		fault.Suggest(member, slices.Sorted(maps.Keys(m.readable)))
	}
}

// adopt renames a module's statements and binds its inputs. It returns the variables
// that are bound explicitly, which are checked even if nothing reads them.
func (l *linker) adopt(m *module) (explicit []string) {
	for _, v := range m.Variables {
		if e, ok := v.Block.(implicitReader); ok {
			e.SpellOut()
		}
	}
	names := renamer{module: m, outer: l.own, variables: map[string]*lang.Name{}, relations: map[string]*lang.Name{}, replaced: map[*lang.Name]bool{}}
	l.alias(&names)
	for _, statement := range names.rename(m.Model.Statements) {
		for _, s := range l.internal(m, statement) {
			l.all = append(l.all, s)
			for _, name := range namesDefined(s.Statement) {
				l.definers[name.Text] = append(l.definers[name.Text], s)
			}
		}
	}
	for _, input := range slices.Sorted(maps.Keys(m.bindings)) {
		if m.Variables[input] != nil {
			explicit = append(explicit, m.use.Alias.Text+"."+input)
		}
	}
	return explicit
}

// An implicitReader is an engine that reads something which its block does not name.
// Before its model is linked into another, it must write that into its syntax.
type implicitReader interface{ SpellOut() }

// need marks the statements that define some names, and all that those rest on.
func (l *linker) need(names []string) {
	seen := map[string]bool{}
	note := func(e lang.Expr) lang.Expr {
		if name, ok := e.(*lang.Name); ok && name.Dot > 0 && !seen[name.Text] {
			seen[name.Text], names = true, append(names, name.Text)
		}
		return e
	}
	for i := 0; i < len(names); i++ {
		for _, s := range l.definers[names[i]] {
			if s.needed {
				continue
			}
			if s.needed = true; s.unbound != nil {
				l.Faults.Add(s.unbound)
			}
			lang.Rewrite(s.Statement, note)
		}
	}
}

func (m *module) inputNames() (names []string) {
	for _, v := range slices.DeleteFunc(slices.Clone(m.Model.Inputs), func(v *plan.Variable) bool { return v.Implied }) {
		names = append(names, v.Name)
	}
	for _, v := range m.Model.Variables {
		if v.Syntax.Param && !v.Syntax.Linked {
			names = append(names, v.Name)
		}
	}
	for _, r := range m.Model.InputRelations() {
		names = append(names, r.Name)
	}
	return names
}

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
	if m.Relations[input.Name].HasClauses() || input.Symmetric && !outer.Symmetric || input.Repeats && !outer.Repeats || input.Distinct && !outer.Distinct {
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
		} else if binding := m.bindings[s.Names[0].Member()]; binding != nil {
			s.Value = binding.Value // of a param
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
