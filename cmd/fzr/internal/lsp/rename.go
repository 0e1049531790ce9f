package lsp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/complete"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/lang"
)

func (q query) prepareRename() (any, error) {
	mention, err := q.renameable(q.cursor())
	if err != nil {
		return nil, err
	}
	return map[string]any{"range": spanOf(mention.Pos), "placeholder": mention.Symbol.Name}, nil
}

func (q query) rename() (any, error) {
	edits, err := q.renaming(q.cursor(), complete.Unquote(strings.TrimSpace(q.NewName)))
	if err != nil {
		return nil, err
	}
	if q.editor.Workspace.WorkspaceEdit.Versioned {
		change := map[string]any{"textDocument": map[string]any{"uri": q.uri, "version": q.version}, "edits": edits}
		return map[string]any{"documentChanges": []any{change}}, nil
	}
	return map[string]any{"changes": map[string]any{q.uri: edits}}, nil
}

func (d *document) renameable(offset int) (compiler.Mention, error) {
	if _, faults := d.syntax(); faults != nil {
		return compiler.Mention{}, fmt.Errorf("mend line %d first, since it may hold the name too: %s", faults[0].Pos.Line(), faults[0].Message)
	}
	here, ok := d.mentionAt(offset)
	if !ok {
		return here, errors.New("this is no variable, term, relation or logic variable of the model")
	}
	name := lang.Quote(here.Symbol.Name)
	if reason := here.Symbol.Leader().Pinned; reason != "" {
		return here, fmt.Errorf("%s must keep its name: %s", name, reason)
	}
	if !slices.ContainsFunc(d.mentionsOf(here.Symbol), func(m compiler.Mention) bool { return m.Pos == m.Symbol.Declared }) {
		return here, fmt.Errorf("%s comes from an engine, and the model does not declare it", name)
	}
	return here, nil
}

// renaming makes sure of its edits by reading the model that they give. So a name
// gets backquotes wherever it would be taken for a keyword.
func (d *document) renaming(offset int, name string) ([]textEdit, error) {
	here, err := d.renameable(offset)
	if err != nil {
		return nil, err
	}
	if err := checkSpelling(here.Symbol, name); err != nil {
		return nil, err
	}
	mentions := d.mentionsOf(here.Symbol)
	spelling := lang.Quote(name)
	err = d.sameAs(d.respelled(mentions, spelling))
	if quoted := "`" + name + "`"; err != nil && spelling == name && d.sameAs(d.respelled(mentions, quoted)) == nil {
		spelling, err = quoted, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be named %s: %w", lang.Quote(here.Symbol.Name), lang.Quote(name), err)
	}
	edits := make([]textEdit, len(mentions))
	for i, mention := range mentions {
		edits[i] = textEdit{spanOf(mention.Pos), spelling}
	}
	return edits, nil
}

func checkSpelling(symbol *compiler.Symbol, name string) error {
	switch {
	case name == "" || lang.Printable(name) != name:
		return errors.New("a name cannot be empty or hold control characters")
	case symbol.Kind == compiler.LogicSymbol && (name == "_" || !lang.IsLogicVariable(name)):
		return errors.New("a logic variable starts with a capital letter, or with _ and more")
	case symbol.Kind == compiler.CellSymbol && !strings.HasPrefix(name, "_"):
		return errors.New("a cell starts with _, or it would be a class")
	}
	return nil
}

func (d *document) respelled(mentions []compiler.Mention, spelling string) *document {
	var text strings.Builder
	old, done := d.source().Text, int32(0)
	for _, mention := range mentions {
		text.WriteString(old[done:mention.Start] + spelling)
		done = mention.End
	}
	return newDocument(d.uri, d.version, text.String()+old[done:])
}

// sameAs reports how a document that differs only in a name means something else.
func (d *document) sameAs(renamed *document) error {
	if _, faults := renamed.syntax(); faults != nil {
		return misread(faults[0].Pos)
	}
	faults := renamed.faults()
	if i := slices.IndexFunc(faults, func(fault *lang.Diagnostic) bool { return fault.Code == "redeclared" }); i >= 0 && d.lacks(faults[i]) {
		return errors.New(faults[i].Message)
	}
	if at, differs := firstDifference(d.names().Mentions, renamed.names().Mentions); differs {
		return misread(at)
	}
	if i := slices.IndexFunc(faults, d.lacks); i >= 0 {
		return fmt.Errorf("then on line %d, %s", faults[i].Pos.Line(), faults[i].Message)
	}
	return nil
}

func misread(at lang.Pos) error {
	return fmt.Errorf("on line %d that name would mean something else", at.Line())
}

// lacks reports whether the document has no fault like this one on its line.
func (d *document) lacks(fault *lang.Diagnostic) bool {
	return !slices.ContainsFunc(d.faults(), func(own *lang.Diagnostic) bool {
		return own.Code == fault.Code && own.Pos.Line() == fault.Pos.Line()
	})
}

// firstDifference finds a name that has lost, gained or changed its symbol.
func firstDifference(before, after []compiler.Mention) (lang.Pos, bool) {
	become, were := map[*compiler.Symbol]*compiler.Symbol{}, map[*compiler.Symbol]*compiler.Symbol{}
	for i := range min(len(before), len(after)) {
		old, now := before[i].Symbol.Leader(), after[i].Symbol.Leader()
		if become[old] == nil && were[now] == nil {
			become[old], were[now] = now, old
		}
		if before[i].Line() < after[i].Line() {
			return before[i].Pos, true
		}
		if become[old] != now || old.Kind != now.Kind || before[i].Line() > after[i].Line() {
			return after[i].Pos, true
		}
	}
	if extra := slices.Concat(before[min(len(before), len(after)):], after[min(len(before), len(after)):]); len(extra) > 0 {
		return extra[0].Pos, true
	}
	return lang.Pos{}, false
}
