package lsp

import (
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/lang"
)

// Values of the protocol's SymbolKind, among those that every editor knows.
const (
	moduleKind    = 2
	namespaceKind = 3
	classKind     = 5
	functionKind  = 12
	variableKind  = 13
	constantKind  = 14
	arrayKind     = 18
)

func (q query) symbols() (any, error) {
	file, _ := q.syntax()
	tree := outline(file.Statements)
	if q.editor.TextDocument.DocumentSymbol.Hierarchical {
		return tree, nil
	}
	return q.flatten([]flatSymbol{}, tree, ""), nil
}

func (d *document) flatten(list []flatSymbol, tree []documentSymbol, container string) []flatSymbol {
	for _, s := range tree {
		list = d.flatten(append(list, flatSymbol{s.Name, s.Kind, location{d.uri, s.Range}, container}), s.Children, s.Name)
	}
	return list
}

// outline shows a relation where it is declared, or else at its first clause.
func outline(statements []lang.Statement) []documentSymbol {
	list, relations := []documentSymbol{}, map[string]bool{}
	for _, statement := range statements {
		if declaration, ok := statement.(*lang.Relations); ok {
			for _, signature := range declaration.Signatures {
				relations[signature.Name.Text] = true
			}
		}
	}
	for _, statement := range statements {
		for _, atom := range definedAtoms(statement) {
			if name, _ := lang.Atom(atom); name != nil && !relations[name.Text] {
				relations[name.Text], list = true, append(list, named(name, "relation", classKind, statement, nil))
			}
		}
		list = append(list, symbolsOf(statement)...)
	}
	return list
}

func definedAtoms(statement lang.Statement) []lang.Expr {
	switch s := statement.(type) {
	case *lang.Clause:
		return s.Heads
	case *lang.Choose:
		if !s.Keep {
			return s.Atoms
		}
	}
	return nil
}

func symbolsOf(statement lang.Statement) (list []documentSymbol) {
	switch s := statement.(type) {
	case *lang.Variable:
		return variableSymbols(s)
	case *lang.Relations:
		for _, signature := range s.Signatures {
			list = append(list, named(signature.Name, string(s.Role)+" relation", classKind, s, nil))
		}
	case *lang.Use:
		list = append(list, named(s.Alias, s.Path.Value, moduleKind, s, s.Body))
	case *lang.Term:
		list = append(list, named(s.Name, "", constantKind, s, nil))
	case *lang.RuleGroup:
		group := newSymbol(lang.Text(s), namespaceKind, s, s.Body)
		group.Children = outline(s.Body.Items())
		list = append(list, group)
	case *lang.Table:
		list = append(list, newSymbol(lang.Text(s), arrayKind, s, s.Body))
	case *lang.Test:
		list = append(list, newSymbol(s.Keyword()+" "+strconv.Quote(s.Name), functionKind, s, s.Body))
	}
	return list
}

func variableSymbols(v *lang.Variable) (list []documentSymbol) {
	body := v.Braces()
	for _, name := range v.Names {
		list = append(list, named(name, v.Keyword(), variableKind, v, body))
	}
	last := &list[len(list)-1]
	for _, element := range v.Over {
		last.Children = append(last.Children, named(element, "", constantKind, element, nil))
	}
	last.Children = append(last.Children, outline(body.Items())...)
	return list
}

func named(name *lang.Name, detail string, kind int, heading lang.Node, body *lang.Block) documentSymbol {
	s := newSymbol(lang.Quote(name.Text), kind, heading, body)
	s.Detail, s.SelectionRange = detail, spanOf(name.Pos)
	return s
}

func newSymbol(name string, kind int, heading lang.Node, body *lang.Block) documentSymbol {
	return documentSymbol{Name: name, Kind: kind, Range: spanOf(extent(heading, body)), SelectionRange: spanOf(heading.Position())}
}

// extent runs from a heading to the end of its braces, which may be nil.
func extent(heading lang.Node, body *lang.Block) lang.Pos {
	whole := heading.Position()
	if items := body.Items(); len(items) > 0 {
		last := items[len(items)-1]
		if table, ok := last.(*lang.Table); ok {
			whole = whole.To(extent(table, table.Body))
		}
		whole = whole.To(last.Position())
	}
	if body != nil {
		whole.End += int32(strings.IndexByte(whole.Source.Text[whole.End:], '}') + 1)
	}
	return whole
}
