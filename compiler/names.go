package compiler

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Names says what each name in a file refers to.
type Names struct {
	Model    *plan.Model            // declared, and without a plan
	Modules  map[string]*plan.Model // likewise, of the models that it uses, by alias
	Mentions []Mention              // in source order, with the declarations
	Symbols  []*Symbol              // with those of used models that it depends on
	Bindings []Binding
}

// Mention is a place that spells a symbol's name.
type Mention struct {
	lang.Pos
	Symbol *Symbol
}

// SymbolKind is what a symbol stands for, in the manual's words.
type SymbolKind string

// The kinds.
const (
	VariableSymbol SymbolKind = "variable"
	TermSymbol     SymbolKind = "term"
	RelationSymbol SymbolKind = "relation"
	CellSymbol     SymbolKind = "cell"
	ModuleSymbol   SymbolKind = "used model"
	LogicSymbol    SymbolKind = "logic variable"
)

// These words are no symbols, but a variable of their name would take their place.
const (
	constantWord SymbolKind = "constant"
	piWord       SymbolKind = "pi"
)

// Symbol is something that a model names.
type Symbol struct {
	Declared lang.Pos
	Name     string
	Kind     SymbolKind
	Pinned   string // why more than its mentions depend on its name, or ""

	// The one that its kind has, if any.
	Variable *plan.Variable
	Term     *plan.Term
	Relation *plan.Relation
	Use      *lang.Use

	tie *Symbol
}

// Leader is the same for all symbols that must keep one name, such as the
// elements of two categories that are compared.
func (s *Symbol) Leader() *Symbol {
	for s.tie != nil {
		s = s.tie
	}
	return s
}

// Resolve finds what each name refers to, also in a faulty model. The file must
// have been through Qualify.
func Resolve(file *lang.File) *Names {
	r := declared(file)
	r.statements(file.Statements)
	slices.SortStableFunc(r.mentions, func(a, b Mention) int { return cmp.Compare(a.Start, b.Start) })
	for i := 1; i < len(r.mentions); i++ {
		if a, b := r.mentions[i-1], r.mentions[i]; a.Pos == b.Pos { // as in `input a, b { low }`
			tie(a.Symbol, b.Symbol)
		}
	}
	r.mentions = slices.CompactFunc(r.mentions, func(a, b Mention) bool { return a.Pos == b.Pos })
	modules := map[string]*plan.Model{}
	for alias, m := range r.modules {
		if m.resolver != nil {
			modules[alias] = m.model
		}
	}
	return &Names{r.model, modules, r.mentions, slices.Collect(maps.Values(r.symbols)), r.bindings}
}

// A resolver serves editors and the linker. Lowering cannot do its job: it reads
// equal conditions once, skips the terms and table headings that no rule needs, and
// gives up after a fault. So this walks the whole tree, and leaves each decision to
// the functions that lowering asks.
type resolver struct {
	*compiler
	modules   map[string]imported
	originals map[*variable]*variable   // of those that stand for a used model's
	symbols   map[any]*Symbol           // by the compiler's own record of each
	meanings  map[*lang.Name]SymbolKind // nil unless the linker asks
	mentions  []Mention
	bindings  []Binding
}

func newResolver(c *compiler) *resolver {
	return &resolver{compiler: c, modules: map[string]imported{}, originals: map[*variable]*variable{}, symbols: map[any]*Symbol{}}
}

func declared(file *lang.File) *resolver {
	r := newResolver(newCompiler())
	for use := range file.Uses() {
		r.borrow(use)
	}
	r.declareAll(withoutUses(file), nil)
	r.model.File = file
	for _, v := range r.model.Variables {
		r.prepare(r.variables[v.Name])
	}
	return r
}

// prepare does the part of a definition that names or places terms.
func (r *resolver) prepare(v *variable) {
	if engine, ok := v.engine.(numberNamer); ok && v.Kind == plan.Number {
		engine.nameNumbers(v)
	}
	if slices.ContainsFunc(v.terms, func(t *term) bool { return t.syntax == nil && t.element < 0 }) {
		r.shapeTerms(v, v)
	}
}

func (r *resolver) symbol(key any, fresh Symbol) *Symbol {
	if r.symbols[key] == nil {
		r.symbols[key] = new(fresh)
	}
	return r.symbols[key]
}

func (r *resolver) mention(at lang.Node, s *Symbol) {
	r.mentions = append(r.mentions, Mention{at.Position(), s})
}

// means notes what an expression is read as, if it is a name.
func (r *resolver) means(e lang.Expr, kind SymbolKind) {
	if name, ok := lang.Unparen(e).(*lang.Name); ok && r.meanings != nil {
		r.meanings[name] = kind
	}
}

func tie(a, b *Symbol) {
	if a, b = a.Leader(), b.Leader(); a != b {
		b.tie = a
	}
}

func (r *resolver) variableSymbol(v *variable) *Symbol {
	v = cmp.Or(r.originals[v], v)
	return r.symbol(v, Symbol{Declared: v.Pos, Name: v.Name, Kind: VariableSymbol, Variable: v.Variable})
}

func (r *resolver) termSymbol(t *term) *Symbol {
	return r.symbol(t, Symbol{Declared: t.Pos, Name: t.Name, Kind: TermSymbol, Term: t.Term})
}

func (r *resolver) relationSymbol(of *relation) *Symbol {
	return r.symbol(of, Symbol{Declared: of.Pos, Name: of.Name, Kind: RelationSymbol, Relation: of.Relation})
}

// variable returns nil if there is none of this name.
func (r *resolver) variable(name *lang.Name) *variable {
	v, at := r.variables[name.Text], r.member(name)
	if v != nil {
		r.mention(at, r.variableSymbol(v))
		r.means(name, VariableSymbol)
	}
	return v
}

// term takes a name, a number or a string. The variable may be nil.
func (r *resolver) term(v *variable, e lang.Expr) {
	if v != nil && e != nil && v.termOf[spelling(e)] != nil {
		r.mention(lang.Unparen(e), r.termSymbol(v.termOf[spelling(e)]))
	}
}

func (r *resolver) relation(name *lang.Name) {
	if known, at := r.relations[name.Text], r.member(name); known != nil {
		r.mention(at, r.relationSymbol(known))
		r.means(name, RelationSymbol)
	}
}

func (r *resolver) statements(list []lang.Statement) {
	for _, statement := range list {
		switch s := statement.(type) {
		case *lang.Variable:
			for _, name := range s.Names {
				r.declaration(r.variable(name), s)
			}
		case *lang.Use:
			r.use(s)
		case *lang.Relations:
			for _, signature := range s.Signatures {
				r.relation(signature.Name)
			}
		case *lang.Clause:
			r.horn(s.Heads, s.Tail)
		case *lang.Choose:
			r.horn(s.Atoms, s.Tail)
		case *lang.Bound:
			r.horn([]lang.Expr{s.Limit, s.Counted}, s.Tail)
		case *lang.Rule:
			r.rule(s)
		case *lang.Table:
			r.table(s)
		case *lang.RuleGroup:
			r.statements(s.Body.Items())
		case *lang.Test:
			r.statements(s.Body.Items())
		case *lang.Given:
			for _, given := range s.Values {
				r.given(given)
			}
		case *lang.Expect:
			for _, claim := range s.Claims {
				r.expected(claim.Fact)
			}
		}
	}
}

func (r *resolver) declaration(v *variable, syntax *lang.Variable) {
	for _, element := range syntax.Over {
		r.term(v, element)
	}
	for _, item := range syntax.Body.Items() {
		switch item := item.(type) {
		case *lang.Term:
			r.term(v, item.Name)
			r.number(item.Value, scope{owner: v})
		case *lang.Setting:
			r.setting(v, item)
		}
	}
	switch engine, isEngine := syntax.Value.(*lang.Engine); {
	case v.engine != nil:
		v.engine.resolve(r, v, engine)
	case isEngine: // whose declaration is faulty
		r.inputsOf(engine)
	case syntax.Bound:
		r.boundValue(v, syntax.Value)
	case v.Kind == plan.Category:
		r.category(syntax.Value, v, scope{})
	default:
		r.number(syntax.Value, scope{})
	}
}

func (r *resolver) setting(v *variable, setting *lang.Setting) {
	switch setting.Name.Text {
	case "default":
		for _, choice := range lang.Operands(setting.Value, "or") {
			if lang.Text(choice) != "previous" || v.termOf["previous"] != nil {
				r.literal(v, choice)
			}
		}
	case "fixed":
		r.listedTerms(v, setting.Value)
	}
}

func (r *resolver) listedTerms(v *variable, e lang.Expr) {
	if list, ok := e.(*lang.List); ok {
		for _, item := range list.Items {
			r.term(v, item)
		}
	}
}

func (r *resolver) rule(rule *lang.Rule) {
	r.condition(rule.Condition, scope{})
	for _, conclusion := range rule.Conclusions {
		name, value := lang.Assignment(conclusion)
		if name == nil {
			r.number(conclusion, scope{})
		} else if v := r.variable(name); v == nil || v.Kind == plan.Number {
			r.number(value, scope{})
		} else {
			r.term(v, value)
		}
	}
}

func (r *resolver) table(table *lang.Table) {
	down, across, target := r.variable(table.Down), r.variable(table.Across), r.variable(table.Target)
	for i, row := range table.Rows() {
		for j, cell := range row.Cells {
			switch _, isName := cell.(*lang.Name); {
			case i == 0:
				r.term(across, cell)
			case j == 0:
				r.term(down, cell)
			case isName || target != nil && target.Kind != plan.Number:
				r.term(target, cell)
			}
		}
	}
}

func (r *resolver) given(e lang.Expr) {
	if name, value := lang.Assignment(e); name != nil {
		r.literal(r.variable(name), value)
	} else if with, ok := e.(*lang.With); ok {
		r.condition(with.Fact, scope{})
		r.number(with.Degree, scope{})
	} else {
		r.condition(e, scope{})
	}
}

func (r *resolver) expected(claim lang.Expr) {
	if name, want := lang.Assignment(claim); name != nil {
		v := r.variables[name.Text]
		if _, isList := want.(*lang.List); v != nil && (isList || v.Kind == plan.Set) {
			r.literal(r.variable(name), want)
			return
		}
	}
	r.condition(claim, scope{})
}

// literal reads a constant value of a variable, which may be nil.
func (r *resolver) literal(v *variable, e lang.Expr) {
	switch _, isList := e.(*lang.List); {
	case v == nil || v.Kind == plan.Name:
	case v.Elements != nil && !isList:
		r.term(v, e)
	case shapeCall(e) != nil:
		r.number(e, scope{owner: v})
	default:
		r.number(e, scope{})
	}
}
