package lsp

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/complete"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
)

func (q query) prepareRename() (any, error) {
	mention, _, err := q.renameable(q.cursor())
	if err != nil {
		return nil, err
	}
	return map[string]any{"range": spanOf(mention.Pos), "placeholder": mention.Symbol.Name}, nil
}

func (q query) rename() (any, error) {
	revisions, err := q.renaming(q.cursor(), complete.Unquote(strings.TrimSpace(q.NewName)))
	if err != nil {
		return nil, err
	}
	versioned, plain := []any{}, map[string][]textEdit{}
	for _, r := range revisions {
		if len(r.edits) > 0 {
			plain[r.uri] = r.edits
			versioned = append(versioned, map[string]any{"textDocument": map[string]any{"uri": r.uri, "version": r.version}, "edits": r.edits})
		}
	}
	if q.editor.Workspace.WorkspaceEdit.Versioned {
		return map[string]any{"documentChanges": versioned}, nil
	}
	return map[string]any{"changes": plain}, nil
}

func (d *document) renameable(offset int) (symbol.Mention, *family, error) {
	here, ok := d.mentionAt(offset)
	if !ok {
		return here, nil, cmp.Or(d.unreadable(), errors.New("this is no variable, term, relation, logic variable or used model"))
	}
	f, name, isDeclared := d.familyOf(here.Symbol), lang.Quote(here.Symbol.Name), false
	for _, member := range f.documents {
		if err := member.unreadable(); err != nil {
			return here, nil, err
		}
		isDeclared = isDeclared || slices.ContainsFunc(f.mentionsIn(member), func(m symbol.Mention) bool { return m.Pos == m.Symbol.Declared })
	}
	switch {
	case f.foreign != "":
		return here, nil, fmt.Errorf("%s must keep its name, which %s gives it", name, f.foreign)
	case f.pinned != "":
		return here, nil, fmt.Errorf("%s must keep its name: %s", name, f.pinned)
	case !isDeclared:
		return here, nil, fmt.Errorf("%s must keep its name, which an engine gives it", name)
	}
	return here, f, nil
}

func (d *document) unreadable() error {
	if _, faults := d.syntax(); faults != nil {
		return fmt.Errorf("mend %s first: %s", lineOf(faults[0].Pos), faults[0].Message)
	}
	return nil
}

func lineOf(at lang.Pos) string {
	return fmt.Sprintf("line %d of %s", at.Line(), filepath.Base(at.Path()))
}

// A revision is a document after some edits.
type revision struct {
	*document
	edits []textEdit
}

// renaming makes sure of its edits by reading the models that they give. So a name
// gets backquotes wherever it would be taken for a keyword.
func (d *document) renaming(offset int, name string) ([]revision, error) {
	here, f, err := d.renameable(offset)
	if err != nil {
		return nil, err
	}
	if err := checkSpelling(here.Symbol, name); err != nil {
		return nil, err
	}
	before := f.documents
	if slices.ContainsFunc(before, func(d *document) bool { return len(f.bindingsIn(d, "")) > 0 }) {
		before = nil
		for _, r := range f.respell("") {
			before = append(before, r.document)
		}
	}
	revisions := f.respell(lang.Spell(name))
	if err = compare(before, revisions); err != nil && lang.Spell(name) == name {
		if revisions = f.respell("`" + name + "`"); compare(before, revisions) == nil {
			err = nil
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be named %s: %w", lang.Quote(here.Symbol.Name), lang.Spell(name), err)
	}
	return revisions, nil
}

func checkSpelling(s *symbol.Symbol, name string) error {
	switch {
	case name == "" || lang.Printable(name) != name:
		return errors.New("a name cannot be empty or hold control characters")
	case s.Kind == symbol.Logic && (name == "_" || !lang.IsLogicVariable(name)):
		return errors.New("a logic variable starts with a capital letter, or with _ and more")
	case s.Kind == symbol.Cell && !strings.HasPrefix(name, "_"):
		return errors.New("a cell starts with _, or it would be a class")
	case s.Kind == symbol.Module && !lang.IsAlias(name):
		return errors.New("a used model goes by a plain name that starts with a letter")
	}
	return nil
}

type replacement struct {
	lang.Pos
	text string
}

// respell revises each document. With no spelling, it only writes the bindings out.
func (f *family) respell(spelling string) []revision {
	revisions, buffers := make([]revision, len(f.documents)), make([]buffer, len(f.documents))
	for i, d := range f.documents {
		replacements := f.bindingsIn(d, spelling)
		if spelling != "" {
			for _, mention := range f.mentionsIn(d) {
				replacements = append(replacements, replacement{mention.Pos, spelling})
			}
		}
		buffers[i], revisions[i].edits = d.replaced(replacements)
	}
	w := f.documents[0].workspace.with(buffers...)
	for i, b := range buffers {
		revisions[i].document = newDocument(b, w)
	}
	return revisions
}

func (d *document) replaced(replacements []replacement) (b buffer, edits []textEdit) {
	slices.SortFunc(replacements, func(a, b replacement) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	var text strings.Builder
	old, done := d.source().Text, int32(0)
	for _, next := range replacements {
		text.WriteString(old[done:next.Start] + next.text)
		done, edits = next.End, append(edits, textEdit{spanOf(next.Pos), next.text})
	}
	b = d.buffer
	b.text = text.String() + old[done:]
	return b, edits
}

// bindingsIn writes out each binding that rests on the family's name.
func (f *family) bindingsIn(d *document, spelling string) (insertions []replacement) {
	spell := func(s *symbol.Symbol) string {
		if f.has(s) && spelling != "" {
			return spelling
		}
		return lang.Spell(s.Name)
	}
	for _, binding := range d.names().Bindings {
		if f.has(binding.Input) == f.has(binding.To) {
			continue
		}
		text, end := spell(binding.Input)+" = "+spell(binding.To), int(binding.Use.End)
		if body := binding.Use.Body; body == nil {
			text = " { " + text + " }"
		} else {
			end += strings.IndexByte(d.source().Text[end:], '{') + 1
			text = " " + text + ","
		}
		insertions = append(insertions, replacement{d.source().At(end, end), text})
	}
	return insertions
}

// compare reports how documents that differ only in a name, line for line, have
// come to mean something else.
func compare(before []*document, after []revision) error {
	for _, renamed := range after {
		if _, faults := renamed.syntax(); faults != nil {
			return misread(faults[0].Pos)
		}
	}
	for i, renamed := range after {
		if err := before[i].sameAs(renamed.document); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) sameAs(renamed *document) error {
	fresh := slices.DeleteFunc(slices.Clone(renamed.faults()), d.hasLike)
	isClash := func(fault *lang.Diagnostic) bool { return fault.Code == "redeclared" }
	if at, differs := firstDifference(d.names().Mentions, renamed.names().Mentions); differs && !slices.ContainsFunc(fresh, isClash) {
		return misread(at)
	}
	if len(fresh) > 0 {
		fault := fresh[max(0, slices.IndexFunc(fresh, isClash))]
		return fmt.Errorf("on %s, %s", lineOf(fault.Pos), fault.Message)
	}
	if old, now := d.names().Bindings, renamed.names().Bindings; len(now) > len(old) {
		first := 0
		for first < len(old) && old[first].Use.Line() == now[first].Use.Line() {
			first++
		}
		return fmt.Errorf("on %s, an input would then be bound by that name", lineOf(now[first].Use.Pos))
	}
	return nil
}

func misread(at lang.Pos) error {
	return fmt.Errorf("on %s that name would mean something else", lineOf(at))
}

// hasLike reports whether the document has a fault of the same kind on the same line.
func (d *document) hasLike(fault *lang.Diagnostic) bool {
	return slices.ContainsFunc(d.faults(), func(own *lang.Diagnostic) bool {
		return own.Code == fault.Code && own.Pos.Line() == fault.Pos.Line()
	})
}

// firstDifference finds a name that has lost, gained or changed its symbol.
func firstDifference(before, after []symbol.Mention) (lang.Pos, bool) {
	become, were := map[*symbol.Symbol]*symbol.Symbol{}, map[*symbol.Symbol]*symbol.Symbol{}
	common := min(len(before), len(after))
	for i := range common {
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
	if extra := slices.Concat(before[common:], after[common:]); len(extra) > 0 {
		return extra[0].Pos, true
	}
	return lang.Pos{}, false
}
