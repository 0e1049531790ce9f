// Package lang says what a model is: its source text, its syntax tree, the
// diagnostics that point into it, and the printer that turns a tree back into
// text. Every format parses into this one tree, and whatever writes a model
// (fmt, convert, training) prints one.
package lang

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"sort"
	"strings"
	"unicode/utf8"
)

// Limits that every format's parser enforces.
const (
	MaxSourceSize = 16 << 20 // bytes in a model file
	MaxNesting    = 200      // brackets and operators inside one another
)

// Source is the decoded text of one model file.
type Source struct {
	Path       string
	Text       string
	Folder     fs.FS // where its side files lie; nil for the folder of Path on disk
	lineStarts []int
}

// NewSource indexes the lines of text.
func NewSource(path, text string) *Source {
	starts := []int{0}
	for i := range len(text) {
		if text[i] == '\n' {
			starts = append(starts, i+1)
		}
	}
	return &Source{Path: path, Text: text, lineStarts: starts}
}

// ModelName is the file's name without folder and extension.
func (s *Source) ModelName() string {
	base := filepath.Base(s.Path)
	return strings.TrimSuffix(base, filepath.Ext(base))
}

// At returns the position of the bytes from start up to end.
func (s *Source) At(start, end int) Pos {
	return Pos{Source: s, Start: int32(start), End: int32(end)}
}

// Pos is a stretch of source text. Nodes that no one typed have the zero Pos.
type Pos struct {
	Source     *Source
	Start, End int32
}

// Position makes every struct that embeds a Pos a Node.
func (p Pos) Position() Pos { return p }

// To extends p to the end of last.
func (p Pos) To(last Pos) Pos {
	if last.Source == p.Source {
		p.End = max(p.End, last.End)
	}
	return p
}

// Path is that of the file, and "" for the zero Pos.
func (p Pos) Path() string {
	if p.Source == nil {
		return ""
	}
	return p.Source.Path
}

// Line counts from 1, and is 0 for the zero Pos.
func (p Pos) Line() int {
	if p.Source == nil {
		return 0
	}
	return sort.SearchInts(p.Source.lineStarts, int(p.Start)+1)
}

// EndLine is the line on which the stretch ends.
func (p Pos) EndLine() int {
	p.Start = max(p.Start, p.End-1)
	return p.Line()
}

// Column counts characters from 1, and is 0 for the zero Pos.
func (p Pos) Column() int {
	if p.Source == nil {
		return 0
	}
	before, _ := p.lineAround()
	return utf8.RuneCountInString(before) + 1
}

// Where renders the position as file:line:column.
func (p Pos) Where() string {
	if p.Source == nil {
		return "-"
	}
	return fmt.Sprintf("%s:%d:%d", p.Source.Path, p.Line(), p.Column())
}

// lineAround splits the line that holds p at p's start.
func (p Pos) lineAround() (before, after string) {
	text := p.Source.Text
	after, _, _ = strings.Cut(text[p.Start:], "\n")
	return text[p.Source.lineStarts[p.Line()-1]:p.Start], strings.TrimSuffix(after, "\r")
}
