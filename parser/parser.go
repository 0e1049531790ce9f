// Package parser turns a model's text into a syntax tree, in any of the [Formats], and
// writes a model back. [Load] does the whole job for a file on disk. Its steps are [Read],
// which decodes and parses one file, and [Resolve], which reads the models that it uses.
//
// A .fzr text goes through four stages:
//
//   - The scanner (lexer.go) makes tokens. It reserves no word.
//   - The cutter (cut.go) parts them into statements, by line ends, commas and braces. So
//     one mistake spoils one statement, and a file reports all of its mistakes at once.
//   - The queue (batch.go) shares the statements among the cores, and puts the results and
//     the mistakes back in the order of the source.
//   - A reader (reader.go) picks each statement's form and runs its participle grammar.
//     Expressions are leaves of those grammars, read by precedence climbing (expression.go).
//
// grammar.go defines the language. A new statement is a row of its list of forms, and a
// struct with the grammar and a build method. The row also gives the keyword to
// completion and to the hints after a mistake.
//
// The foreign formats lie under internal, and parse into the same tree.
package parser

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/fzr-lang/fzr/lang"
)

// Parse reads a .fzr model. Its error is a lang.Diagnostics, and the file then holds
// the statements that were sound.
func Parse(source *lang.Source) (*lang.File, error) { return newCutter(source).file() }

// ParseList reads expressions parted by commas, as the REPL and the command
// line take them.
func ParseList(source *lang.Source) (list []lang.Expr, err error) {
	c := newCutter(source)
	if tokens := c.cut(topLevel, &lang.Notes{}); tokens != nil {
		if syntax, fault := match[listSyntax](&reader{job: &job{}, source: source}, tokens); fault != nil {
			c.faults.Add(fault)
		} else {
			list = each[lang.Expr](syntax.Items)
		}
	}
	if !c.token.EOF() {
		c.faults.Errorf(c.at(c.token), "syntax", "unexpected %s", describe(c.token))
	}
	return list, c.faults.Err()
}

// ParseQuery reads the literals of a question, with or without Prolog's ?- and full stop.
func ParseQuery(path, question string) ([]lang.Expr, error) {
	question = strings.TrimPrefix(strings.TrimSuffix(strings.TrimSpace(question), "."), "?-")
	return ParseList(lang.NewSource(path, question))
}

// Unfinished reports whether text stops inside a statement, so that a REPL
// should read another line.
func Unfinished(text string) bool {
	c := newCutter(lang.NewSource("", text))
	var before, last lexer.Token
	open, awaitsThen := 0, false
	for ; !c.token.EOF(); c.advance() {
		before, last = last, c.token
		open += nesting(last)
		if word := lang.Keyword(last.Value); word == "if" || word == "then" {
			awaitsThen = word == "if"
		}
	}
	if len(c.faults) > 0 {
		return strings.HasPrefix(last.Value, "/*")
	}
	return open > 0 || awaitsThen || endsOpen(before, last)
}

// Cursor is where the next word of an unfinished text would stand.
type Cursor struct {
	Within lang.Statement // whose braces are open, or nil
	Index  int            // of its statement between those braces
	Start  int            // the offset of its statement
	Words  []string       // those of its statement so far, with the signs, as they are spelled
	in     scope
}

// Keywords lists those with which a statement can start there.
func (c Cursor) Keywords() []string { return c.in.keywords() }

// CursorAfter reports false where no word can follow: in a comment or a string, or
// right after a dot that follows no name.
func CursorAfter(text string) (cursor Cursor, found bool) {
	parseSome(lang.NewSource("", text+"_"), func(at Cursor, tokens []lexer.Token) bool {
		if last := len(tokens) - 2; tokens[last].Pos.Offset == len(text) {
			cursor, found = at, true
			for _, token := range tokens[:last] {
				cursor.Words = append(cursor.Words, token.Value)
			}
		}
		return false
	})
	return cursor, found && (!strings.HasSuffix(text, ".") || len(cursor.Words) > 1 && cursor.Words[len(cursor.Words)-1] == ".")
}

// Declarations parses just enough of a model to know its names, whatever its
// faults. That is many times quicker than Parse where rules or facts abound.
func Declarations(source *lang.Source) *lang.File {
	type head struct {
		within lang.Statement
		name   string
	}
	seen := map[head]bool{}
	return parseSome(source, func(at Cursor, tokens []lexer.Token) bool {
		switch at.Within.(type) {
		case *lang.RuleGroup, *lang.Table, *lang.Test:
			return false
		}
		if !startsWithAtom(tokens) {
			return at.Within != nil || !slices.Contains([]string{"if", "IF", "override", "else"}, tokens[0].Value)
		}
		key := head{at.Within, tokens[0].Value}
		isFirst := !seen[key]
		seen[key] = true
		return isFirst
	})
}

// parseSome cuts a source into statements as Parse does, but parses only those that
// are wanted or that open braces.
func parseSome(source *lang.Source, wanted func(Cursor, []lexer.Token) bool) *lang.File {
	c := newCutter(source)
	c.wanted = wanted
	file, _ := c.file()
	return file
}
