package lsp

import (
	"cmp"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf16"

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
	read      atomic.Pointer[[]string] // the paths of the models that it uses, once they are known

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
		var read []string
		faults = append(faults, diagnosticsOf(parser.Resolve(file, func(from, used string) (*lang.File, error) {
			read = append(read, parser.Beside(from, used))
			return w.open(from, used)
		}))...)
		d.read.Store(&read)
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

// mayRead reports whether a change to a file can change the document's analysis. It does not wait for that.
func (d *document) mayRead(path string) bool {
	if read := d.read.Load(); read != nil {
		return slices.Contains(*read, path)
	}
	return strings.Contains(d.text, "use")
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

// offsetIn finds a position in a text whose lines end in \n, \r\n or \r. One
// beyond the end of its line stands for that end.
func offsetIn(text string, at position) (offset int) {
	for range at.Line {
		end := strings.IndexAny(text[offset:], "\r\n")
		if end < 0 {
			return len(text)
		}
		if offset += end + 1; strings.HasPrefix(text[offset-1:], "\r\n") {
			offset++
		}
	}
	units := 0
	for i, r := range text[offset:] {
		if units += utf16.RuneLen(r); units > at.Character || r == '\r' || r == '\n' {
			return offset + i
		}
	}
	return len(text)
}

// edited replaces a stretch of a text, or all of it where that is nil.
func edited(text string, stretch *span, replacement string) string {
	if stretch == nil {
		return replacement
	}
	start, end := offsetIn(text, stretch.Start), offsetIn(text, stretch.End)
	return text[:min(start, end)] + replacement + text[max(start, end):]
}

func spanOf(at lang.Pos) span {
	if at.Source == nil {
		return span{}
	}
	return span{positionIn(at.Source, int(at.Start)), positionIn(at.Source, int(at.End))}
}

func positionIn(source *lang.Source, offset int) position {
	at := position{Line: source.At(offset, offset).Line() - 1}
	for _, r := range source.Text[strings.LastIndexByte(source.Text[:offset], '\n')+1 : offset] {
		at.Character += utf16.RuneLen(r)
	}
	return at
}

// pathOf returns the file that a URI names. A buffer that has none is taken for
// a file in the current folder.
func pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return url.QueryEscape(uri)
	}
	path := parsed.Path
	if parsed.Host != "" && parsed.Host != "localhost" {
		return filepath.FromSlash("//" + parsed.Host + path)
	}
	if hasDrive(strings.TrimPrefix(path, "/")) { // editors differ in its case
		path = strings.ToUpper(path[1:2]) + path[2:]
	}
	return filepath.Clean(filepath.FromSlash(path))
}

func hasDrive(path string) bool { return len(path) > 2 && path[1] == ':' && path[2] == '/' }

func uriOf(path string) string {
	if absolute, err := filepath.Abs(path); err == nil && !hasDrive(path) && !strings.HasPrefix(path, "//") {
		path = absolute
	}
	uri := url.URL{Scheme: "file", Path: filepath.ToSlash(path)}
	if share, ok := strings.CutPrefix(uri.Path, "//"); ok {
		uri.Host, uri.Path, _ = strings.Cut(share, "/")
	}
	if !strings.HasPrefix(uri.Path, "/") {
		uri.Path = "/" + uri.Path
	}
	return uri.String()
}

// formatting leaves a file with syntax errors alone, and keeps the editor's line
// ends and byte-order mark. Its one edit spares the lines at each end that stay.
func (q query) formatting() (any, error) {
	file, faults := q.parse() // the models that it uses do not matter
	if len(faults) > 0 {
		return nil, nil
	}
	laidOut := string(lang.Format(file))
	old := q.source().Text
	if strings.HasPrefix(q.text, byteOrderMark) {
		laidOut, old = byteOrderMark+laidOut, byteOrderMark+old[1:]
	}
	if old == laidOut {
		return []textEdit{}, nil
	}
	from, to := strings.SplitAfter(old, "\n"), strings.SplitAfter(laidOut, "\n")
	start, end := 0, len(old)
	for ; min(len(from), len(to)) > 1 && from[0] == to[0]; from, to = from[1:], to[1:] {
		start += len(from[0])
	}
	for ; min(len(from), len(to)) > 0 && from[len(from)-1] == to[len(to)-1]; from, to = from[:len(from)-1], to[:len(to)-1] {
		end -= len(from[len(from)-1])
	}
	replacement := strings.ReplaceAll(strings.Join(to, ""), "\n", lineEndOf(q.text))
	return []textEdit{{spanOf(lang.NewSource(q.path, old).At(start, end)), replacement}}, nil
}

func lineEndOf(text string) string {
	for _, end := range []string{"\r\n", "\r"} {
		if strings.Contains(text, end) {
			return end
		}
	}
	return "\n"
}
