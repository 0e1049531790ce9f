package lsp

import (
	"cmp"
	"errors"
	"sort"
	"strings"
	"sync"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/sourcefile"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/stdlib"
)

// A document is one version of a file, among the others of that moment.
type document struct {
	buffer
	workspace *workspace

	// Each is worked out once, when it is first needed.
	source func() *lang.Source
	syntax func() (*lang.File, lang.Diagnostics) // with the sound statements of a faulty file
	names  func() *compiler.Names
	faults func() lang.Diagnostics // of compiling
}

const byteOrderMark = "\ufeff"

func newDocument(b buffer, w *workspace) *document {
	d := &document{buffer: b, workspace: w}
	d.source = sync.OnceValue(func() *lang.Source { return lang.NewSource(b.path, plainText(b.text)) })
	d.syntax = sync.OnceValues(func() (*lang.File, lang.Diagnostics) {
		file, faults := d.parse()
		faults = append(faults, diagnosticsOf(parser.Resolve(file, w.open))...)
		compiler.Qualify(file)
		return file, faults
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

func (d *document) parse() (*lang.File, lang.Diagnostics) {
	file, err := parser.Read(d.path, strings.NewReader(d.source().Text), nil)
	return cmp.Or(file, &lang.File{Source: d.source()}), diagnosticsOf(err)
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

// isEditable reports whether a model is a file in fzr's own format, and so neither
// a foreign one, which is only checked, nor a standard module.
func isEditable(path string) bool { return !sourcefile.IsForeign(path) && !isStandard(path) }

func isStandard(path string) bool {
	_, found := stdlib.Module(path)
	return found
}

// mentionAt finds the name that an offset lies in, or at the end of.
func (d *document) mentionAt(offset int) (symbol.Mention, bool) {
	mentions := d.names().Mentions
	after := sort.Search(len(mentions), func(i int) bool { return int(mentions[i].Start) > offset })
	if after == 0 || int(mentions[after-1].End) < offset {
		return symbol.Mention{}, false
	}
	return mentions[after-1], true
}

// useAt finds the use statement whose path an offset lies in, or returns nil.
func (d *document) useAt(offset int) *lang.Use {
	file, _ := d.syntax()
	for use := range file.Uses() {
		if int(use.Path.Start) <= offset && offset < int(use.Path.End) {
			return use
		}
	}
	return nil
}

// useOf finds the use statement that leads to a model, directly or not, or returns nil.
func (d *document) useOf(path string) *lang.Use {
	file, _ := d.syntax()
	return useOf(file, path)
}

func useOf(file *lang.File, path string) *lang.Use {
	for use := range file.Uses() {
		if use.Path.Value == path || parser.Beside(file.Source.Path, use.Path.Value) == path || use.Model != nil && useOf(use.Model.File, path) != nil {
			return use
		}
	}
	return nil
}

// locate puts a place in a standard module, which is no file, at the statement that uses it.
func (d *document) locate(at lang.Pos) location {
	if isStandard(at.Path()) {
		at = d.useOf(at.Path()).Path.Pos
	}
	if at.Source == nil || at.Path() == d.path {
		return location{d.uri, spanOf(at)}
	}
	return location{d.workspace.uriOf(at.Path()), spanOf(at)}
}

func (q query) cursor() int { return offsetIn(q.source().Text, q.Position) }
