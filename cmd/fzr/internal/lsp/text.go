package lsp

import (
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"github.com/fzr-lang/fzr/lang"
)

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
