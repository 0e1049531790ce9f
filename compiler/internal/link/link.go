// Package link makes one list of statements of a model and those that it uses. Each used
// model is checked alone, which records what its names mean. Its statements are then renamed
// into the user's, and only those that are needed stay. So nothing later knows of modules,
// and a used model costs what it would inline.
package link

import (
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
	for _, r := range m.Model.InputRelations() {
		names = append(names, r.Name)
	}
	return names
}
