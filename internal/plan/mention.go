package plan

import (
	"path/filepath"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/spell"
	"github.com/fzr-lang/fzr/lang"
)

// Mentioned lists the variables that an expression reads in its own record.
func (m *Model) Mentioned(e lang.Expr) (list []*Variable) {
	constants := map[lang.Expr]bool{} // arguments that only look like variables
	lang.Inspect(e, func(e lang.Expr) bool {
		name, _ := e.(*lang.Name)
		switch e := e.(type) {
		case *lang.Attribute:
			name = e.Of
		case *lang.Call:
			if r := m.Relation(e.Func.Text); r != nil && len(r.Columns) == len(e.Args) {
				for i, arg := range e.Args {
					constants[arg] = !r.Columns[i].IsNumber
				}
			}
			return e.Func.Text != "previous"
		}
		if name != nil {
			v := m.Named[name.Text]
			if v != nil && (v.Kind == Name || !constants[name]) && !slices.Contains(list, v) {
				list = append(list, v)
			}
		}
		return true
	})
	return list
}

// FileOf names the file of a position, as seen from the model's own, for which it is "".
func (m *Model) FileOf(at lang.Pos) string {
	own, path := "", at.Path()
	if m.File.Source != nil {
		own = m.File.Source.Path
	}
	if path == own {
		return ""
	}
	isStandard := filepath.Ext(path) == "" // a module such as std/graph
	if relative, err := filepath.Rel(filepath.Dir(own), path); err == nil && !isStandard {
		return filepath.ToSlash(relative)
	}
	return path
}

// Cite says where a node stands: "line 3", or "line 3 of brakes.fis".
func (m *Model) Cite(node lang.Node) string {
	return lang.Printable(spell.Line(m.FileOf(node.Position()), node.Position().Line()))
}

// Label names a statement or an expression in a record's fault.
func (m *Model) Label(node lang.Node) string {
	return "`" + lang.Printable(lang.Text(node)) + "` (" + m.Cite(node) + ")"
}
