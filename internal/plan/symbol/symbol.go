// Package symbol holds the record of what each name in a model refers to. The checker
// fills it as it looks names up, and the linker and editors read it.
package symbol

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Kind is what a symbol stands for, in the manual's words.
type Kind string

// The kinds.
const (
	Variable Kind = "variable"
	Term     Kind = "term"
	Relation Kind = "relation"
	Cell     Kind = "cell"
	Module   Kind = "used model"
	Logic    Kind = "logic variable"
)

// These stand for words that declare nothing, and that only the linker must tell apart.
var (
	Constant = &Symbol{} // stands for itself, unless a variable takes its name
	Pi       = &Symbol{} // likewise
	Function = &Symbol{} // a built-in that a relation of its name would hide
	Class    = &Symbol{} // the head of a pattern
)

// Symbol is something that a model names.
type Symbol struct {
	Declared lang.Pos
	Name     string
	Kind     Kind
	Pinned   string // why it cannot be renamed, or ""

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

// Tie makes two symbols keep one name.
func Tie(a, b *Symbol) {
	if a, b = a.Leader(), b.Leader(); a != b {
		b.tie = a
	}
}

// A Use is an expression and what the checker took it for. The expression may be one
// that the checker made up, and may be recorded more than once.
type Use struct {
	Expr   lang.Expr
	Symbol *Symbol // nil if it is undefined
}

// Mention is a place in the source that spells a symbol's name.
type Mention struct {
	lang.Pos
	Symbol *Symbol
}

// Binding is an input of a used model that reads its user's own of the same name.
type Binding struct {
	Use       *lang.Use
	Input, To *Symbol
}

// A Record lists the uses of names, declarations included. A nil one records nothing.
type Record struct {
	Uses     []Use
	Bindings []Binding
	symbols  map[any]*Symbol
}

// NewRecord returns an empty record.
func NewRecord() *Record { return &Record{symbols: map[any]*Symbol{}} }

// Note records that e refers to s.
func (r *Record) Note(e lang.Expr, s *Symbol) {
	if r != nil {
		if len(r.Uses) == cap(r.Uses) { // append would grow a long list in many small steps
			r.Uses = slices.Grow(r.Uses, len(r.Uses))
		}
		r.Uses = append(r.Uses, Use{lang.Unparen(e), s})
	}
}

// Of returns the symbol of a variable, a term or a relation of the plan, of a use
// statement, or of the cell whose first head has the given name.
func (r *Record) Of(declared any) *Symbol {
	if r == nil {
		return nil
	}
	s := r.symbols[declared]
	if s != nil {
		return s
	}
	switch d := declared.(type) {
	case *plan.Variable:
		s = &Symbol{Declared: d.Pos, Name: d.Name, Kind: Variable, Variable: d}
	case *plan.Term:
		s = &Symbol{Declared: d.Pos, Name: d.Name, Kind: Term, Term: d}
	case *plan.Relation:
		s = &Symbol{Declared: d.Pos, Name: d.Name, Kind: Relation, Relation: d}
	case *lang.Use:
		s = &Symbol{Declared: d.Alias.Pos, Name: d.Alias.Text, Kind: Module, Use: d}
	case *lang.Name:
		s = &Symbol{Declared: d.Pos, Name: d.Text, Kind: Cell}
	}
	r.symbols[declared] = s
	return s
}

// Refer records that e refers to the symbol Of a declaration.
func (r *Record) Refer(e lang.Expr, declared any) {
	if r != nil {
		r.Note(e, r.Of(declared))
	}
}

// Alias gives a stand-in the symbol of its original.
func (r *Record) Alias(standIn, original any) { r.symbols[standIn] = r.Of(original) }

// Symbols lists them all but the logic variables, in no order.
func (r *Record) Symbols() []*Symbol { return slices.Collect(maps.Values(r.symbols)) }

// Mentions lists, in source order, the uses that a file spells out. Each `alias.member` gives two.
func (r *Record) Mentions(file *lang.File) []Mention {
	modules := map[string]*Symbol{}
	for use := range file.Uses() {
		modules[use.Alias.Text] = r.Of(use)
	}
	mentions := make([]Mention, 0, len(r.Uses))
	add := func(at lang.Pos, s *Symbol) {
		if s != nil && s.Kind != "" && (s.Relation == nil || !s.Relation.Hidden) && spells(at, s.Name) {
			mentions = append(mentions, Mention{at, s})
		}
	}
	for _, use := range r.Uses {
		at := use.Expr.Position()
		if at.Source == nil || at.Source != file.Source {
			continue
		}
		if name, ok := use.Expr.(*lang.Name); ok && modules[name.Module()] != nil {
			alias := at
			alias.End = at.Start + spelledLength(name.Module(), at.Source.Text[at.Start])
			at.Start = at.End - spelledLength(name.Member(), at.Source.Text[at.End-1])
			add(alias, modules[name.Module()])
		}
		add(at, use.Symbol)
	}
	return inOrder(mentions)
}

// inOrder sorts mentions and keeps one for each place. Symbols that share a place are tied,
// as in `input a, b { low }`.
func inOrder(mentions []Mention) []Mention {
	keys := make([]uint64, len(mentions)) // numbers sort much faster than mentions do
	for i, m := range mentions {
		keys[i] = uint64(m.Start)<<32 | uint64(i)
	}
	slices.Sort(keys)
	sorted := make([]Mention, 0, len(mentions))
	for _, key := range keys {
		m, last := mentions[uint32(key)], len(sorted)-1
		if last < 0 || sorted[last].Pos != m.Pos {
			sorted = append(sorted, m)
			continue
		}
		if Tie(sorted[last].Symbol, m.Symbol); sorted[last].Symbol.Kind == Relation && m.Symbol.Kind == Term {
			sorted[last] = m // a class is a term before it is a relation
		}
	}
	return sorted
}

// spells tells a name in the source from one that the checker made up and put in its place.
func spells(at lang.Pos, name string) bool {
	if at.Start < 0 || int(at.End) > len(at.Source.Text) {
		return false
	}
	text := at.Source.Text[at.Start:at.End]
	if text == name || text == "`"+strings.ReplaceAll(name, "`", "``")+"`" {
		return true
	}
	unquoted, err := strconv.Unquote(text)
	return err == nil && unquoted == name
}

// spelledLength is that of a name which starts or ends with the given byte.
func spelledLength(name string, edge byte) int32 {
	if edge == '`' {
		return int32(len(name) + strings.Count(name, "`") + len("``"))
	}
	return int32(len(name))
}
