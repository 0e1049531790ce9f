package lsp

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/complete"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/stdlib"
)

// itemKinds gives the protocol's CompletionItemKind.
var itemKinds = map[complete.Kind]int{
	complete.Builtin: 3, complete.Attribute: 5, complete.Variable: 6, complete.Relation: 7, complete.Module: 9,
	complete.Setting: 10, complete.Choice: 12, complete.Term: 13, complete.Keyword: 14,
}

func (q query) completion() (any, error) {
	source, end := q.source(), q.cursor()
	if paths, inPath := q.pathsAt(end); inPath {
		return paths, nil
	}
	before, begun := complete.Split(source.Text[:end])
	quoted := strings.HasPrefix(begun, "`")
	if quoted && strings.HasPrefix(source.Text[end:], "`") { // the editor has closed it
		end++
	}
	list := []completionItem{}
	if first, _ := utf8.DecodeRuneInString(begun); begun != "" && !quoted && !lang.IsNameRune(first, true) {
		return list, nil // a number
	}
	replaced := spanOf(source.At(len(before), end))
	for i, item := range q.wordsAt(len(before)) {
		offer := completionItem{
			Label: item.Word, Kind: itemKinds[item.Kind], Detail: item.Detail, Documentation: item.Doc,
			SortText: fmt.Sprintf("%06d", i), FilterText: complete.Unquote(item.Word), TextEdit: textEdit{replaced, item.Word},
		}
		if quoted {
			offer.FilterText = "`" + offer.FilterText
		}
		if item.Kind == complete.Setting && !strings.HasPrefix(strings.TrimLeftFunc(source.Text[end:], isInName), ":") {
			offer.TextEdit.NewText += ": "
		}
		list = append(list, offer)
	}
	return list, nil
}

func isInName(r rune) bool { return lang.IsNameRune(r, false) }

// wordsAt lists the words that could start at an offset. It reads the model without
// the statement there, which being unfinished could swallow the lines below.
func (d *document) wordsAt(offset int) []complete.Item {
	text := d.source().Text
	place, found := parser.CursorAfter(text[:offset])
	if !found {
		return nil
	}
	rest := ""
	if end := strings.IndexAny(text[offset:], "{}\n"); end >= 0 {
		rest = text[offset+end:]
	}
	others := parser.Declarations(lang.NewSource(d.path, text[:place.Start]+rest))
	_ = parser.Resolve(others, d.workspace.openDeclarations) // it attaches the models that it can
	compiler.Qualify(others)
	return complete.At(place, compiler.Resolve(others))
}

// pathsAt completes the path of a use statement, and reports whether the offset lies in one.
func (d *document) pathsAt(offset int) (list []completionItem, inPath bool) {
	before := d.source().Text[:offset]
	quote := strings.LastIndexAny(before, "\"\n")
	if quote < 0 || before[quote] != '"' || strings.TrimSpace(before[strings.LastIndexByte(before[:quote], '\n')+1:quote]) != "use" {
		return nil, false
	}
	paths := stdlib.Modules()
	folder, _ := path.Split(before[quote+1:])
	entries, _ := os.ReadDir(parser.Beside(d.path, cmp.Or(folder, "."))) // it may be half typed
	for _, entry := range entries {
		name := cmp.Or(folder, "./") + entry.Name()
		if _, isModel := parser.FormatOf(name); isModel && parser.Beside(d.path, name) != d.path {
			paths = append(paths, name)
		} else if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, name+"/")
		}
	}
	replaced := spanOf(d.source().At(quote+1, offset))
	for _, name := range paths {
		list = append(list, completionItem{Label: name, Kind: itemKinds[complete.Module], SortText: name, FilterText: name, TextEdit: textEdit{replaced, name}})
	}
	return list, true
}
