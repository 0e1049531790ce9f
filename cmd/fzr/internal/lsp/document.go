package lsp

import (
	"errors"
	"sort"
	"strings"
	"sync"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/sourcefile"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/format"
)

// A document is one version of an open file.
type document struct {
	uri, path string
	version   int
	text      string // as the editor has it

	// Each is worked out once, when it is first needed.
	source func() *lang.Source
	syntax func() (*lang.File, lang.Diagnostics) // with the sound statements of a faulty file
	names  func() *compiler.Names
	faults func() lang.Diagnostics // of compiling
}

const byteOrderMark = "\ufeff"

func newDocument(uri string, version int, text string) *document {
	d := &document{uri: uri, path: pathOf(uri), version: version, text: text}
	d.source = sync.OnceValue(func() *lang.Source { return lang.NewSource(d.path, plainText(text)) })
	d.syntax = sync.OnceValues(func() (*lang.File, lang.Diagnostics) {
		file, err := format.Read(d.path, strings.NewReader(d.source().Text), nil)
		if file == nil {
			file = &lang.File{Source: d.source()}
		}
		return file, diagnosticsOf(err)
	})
	d.names = sync.OnceValue(func() *compiler.Names {
		file, _ := d.syntax()
		return compiler.Resolve(file)
	})
	d.faults = sync.OnceValue(func() lang.Diagnostics {
		file, _ := d.syntax()
		_, err := compiler.Compile(file)
		return diagnosticsOf(err)
	})
	return d
}

// plainText has \n for each line end and no byte-order mark, but the same positions.
func plainText(text string) string {
	if rest, marked := strings.CutPrefix(text, byteOrderMark); marked {
		text = " " + rest
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func diagnosticsOf(err error) lang.Diagnostics {
	diagnostics, placed := errors.AsType[lang.Diagnostics](err)
	if err != nil && !placed {
		diagnostics.Errorf(lang.Pos{}, "limit", "%v", err)
	}
	return diagnostics
}

// isNative reports whether it is in fzr's own format. Others are only checked.
func (d *document) isNative() bool { return !sourcefile.IsForeign(d.path) }

// mentionAt finds the name that an offset lies in, or at the end of.
func (d *document) mentionAt(offset int) (compiler.Mention, bool) {
	mentions := d.names().Mentions
	after := sort.Search(len(mentions), func(i int) bool { return int(mentions[i].Start) > offset })
	if after == 0 || int(mentions[after-1].End) < offset {
		return compiler.Mention{}, false
	}
	return mentions[after-1], true
}

// mentionsOf lists all that must have a symbol's name.
func (d *document) mentionsOf(symbol *compiler.Symbol) (list []compiler.Mention) {
	for _, mention := range d.names().Mentions {
		if mention.Symbol.Leader() == symbol.Leader() {
			list = append(list, mention)
		}
	}
	return list
}

func (d *document) locate(at lang.Pos) location {
	if at.Source == nil || at.Source.Path == d.path {
		return location{d.uri, spanOf(at)}
	}
	return location{uriOf(at.Source.Path), spanOf(at)}
}

func (q query) cursor() int { return offsetIn(q.source().Text, q.Position) }
