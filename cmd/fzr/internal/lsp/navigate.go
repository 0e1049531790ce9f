package lsp

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/complete"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
)

func (q query) definition() (any, error) {
	offset := q.cursor()
	if use := q.useAt(offset); use != nil && use.Model != nil && !use.Model.Standard {
		return q.locate(use.Model.Source.At(0, 0)), nil
	}
	if mention, ok := q.mentionAt(offset); ok {
		return q.locate(mention.Symbol.Declared), nil
	}
	return nil, nil
}

func (q query) references() (any, error) {
	list := []location{}
	here, ok := q.mentionAt(q.cursor())
	if !ok {
		return list, nil
	}
	f := q.familyOf(here.Symbol)
	for _, d := range f.documents {
		for _, mention := range f.mentionsIn(d) {
			if q.Context.IncludeDeclaration || mention.Pos != mention.Symbol.Declared {
				list = append(list, d.locate(mention.Pos))
			}
		}
		for _, binding := range d.names().Bindings {
			if f.has(binding.Input) || f.has(binding.To) {
				list = append(list, d.locate(binding.Use.Alias.Pos))
			}
		}
	}
	return list, nil
}

func (q query) highlights() (any, error) {
	list := []map[string]span{}
	here, ok := q.mentionAt(q.cursor())
	for _, mention := range q.names().Mentions {
		if ok && mention.Symbol.Leader() == here.Symbol.Leader() {
			list = append(list, map[string]span{"range": spanOf(mention.Pos)})
		}
	}
	return list, nil
}

func (q query) hover() (any, error) {
	item, at := q.explain(q.cursor())
	if item.Detail == "" && item.Doc == "" {
		return nil, nil
	}
	contents := markup{"plaintext", strings.TrimSpace(item.Detail + "\n\n" + item.Doc)}
	if slices.Contains(q.editor.TextDocument.Hover.ContentFormat, "markdown") {
		contents = markup{"markdown", markdown(item)}
	}
	return map[string]any{"contents": contents, "range": spanOf(at)}, nil
}

// explain takes a word that the model does not declare for what completion would offer there.
func (d *document) explain(offset int) (complete.Item, lang.Pos) {
	if mention, ok := d.mentionAt(offset); ok {
		return describe(mention.Symbol), mention.Pos
	}
	if use := d.useAt(offset); use != nil {
		return complete.OfModule(use), use.Path.Pos
	}
	text := d.source().Text
	start, end := len(strings.TrimRightFunc(text[:offset], isInName)), len(text)-len(strings.TrimLeftFunc(text[offset:], isInName))
	if start < end {
		for _, item := range d.wordsAt(start) {
			if isDeclared := item.Kind == complete.Variable || item.Kind == complete.Relation; item.Word == text[start:end] && !isDeclared {
				return item, d.source().At(start, end)
			}
		}
	}
	return complete.Item{}, lang.Pos{}
}

func describe(s *symbol.Symbol) complete.Item {
	switch {
	case s.Variable != nil:
		return complete.OfVariable(s.Variable)
	case s.Term != nil:
		return complete.OfTerm(s.Term)
	case s.Relation != nil:
		return complete.OfRelation(s.Relation)
	case s.Use != nil:
		return complete.OfModule(s.Use)
	}
	return complete.Item{Detail: lang.Quote(s.Name), Doc: "a " + string(s.Kind)}
}

// markdown shows a model's names and comments as text, whatever they hold.
func markdown(item complete.Item) string {
	var text strings.Builder
	if item.Detail != "" {
		fence := "```"
		for strings.Contains(item.Detail, fence) {
			fence += "`"
		}
		text.WriteString(fence + "fzr\n" + item.Detail + "\n" + fence + "\n\n")
	}
	for _, r := range item.Doc {
		if strings.ContainsRune("\\`*_[]<>&#~|", r) {
			text.WriteByte('\\')
		}
		text.WriteRune(r)
	}
	return strings.TrimSpace(text.String())
}
