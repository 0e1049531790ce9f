package parser

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/fzr-lang/fzr/lang"
)

// maxStatementTokens bounds the memory that one statement can take.
const maxStatementTokens = 1 << 20

// A cutter parts a text into statements, by line ends, commas and braces, and gives
// each its comments.
type cutter struct {
	scanner
	queue    queue
	wanted   func(Cursor, []lexer.Token) bool // picks the statements to parse; nil for all
	token    lexer.Token                      // the next one that is not a comment
	comments []lexer.Token                    // those before it
	lastLine int                              // on which the text read so far ends
	tokens   []lexer.Token                    // of the statement at hand, whose room serves the next
}

func newCutter(source *lang.Source) *cutter {
	c := &cutter{scanner: scanner{source: source, line: 1}, queue: queue{filling: newBatch(source)}}
	c.advance()
	return c
}

func (c *cutter) advance() {
	c.lastLine = c.token.Pos.Line
	for c.scan(&c.token); c.token.Type == commentToken; c.scan(&c.token) {
		c.comments = append(c.comments, c.token)
	}
}

// peek returns the token after the next, without consuming anything.
func (c *cutter) peek() (token lexer.Token) {
	ahead := c.scanner
	ahead.faults = nil
	ahead.scan(&token)
	return token
}

func (c *cutter) at(token lexer.Token) lang.Pos { return position(c.source, token) }

func (c *cutter) file() (*lang.File, error) {
	file := &lang.File{Source: c.source}
	for c.statements(topLevel, nil, &file.Statements); c.token.Value == "}"; c.statements(topLevel, nil, &file.Statements) {
		c.faults.Errorf(c.at(c.token), "syntax", "this } closes nothing")
		c.advance()
	}
	c.submit(&job{})
	c.queue.finish()
	return file, c.queue.faults.Err()
}

// submit queues a job, with the faults that came before it.
func (c *cutter) submit(j *job) {
	if c.faults != nil {
		j.faults, c.faults = append(c.faults, j.faults...), nil
	}
	if c.queue.add(j); c.queue.faults.Full() {
		c.offset = len(c.source.Text)
	}
}

// statements reads up to a closing brace or the end of the text.
func (c *cutter) statements(in scope, within lang.Statement, into *[]lang.Statement) {
	at := Cursor{Within: within, in: in}
	for {
		closing := c.token.EOF() || c.token.Value == "}"
		remarks, notes := c.leadingComments(closing)
		for _, remark := range remarks {
			c.submit(&job{into: into, parsed: parsed{statement: remark}})
		}
		if closing {
			return
		}
		j := job{in: in, into: into, notes: notes}
		if j.tokens = c.cut(in, &j.notes); j.tokens != nil && c.wanted != nil {
			if at.Start = j.tokens[0].Pos.Offset; !c.wanted(at, j.tokens) && c.token.Value != "{" {
				j.tokens = nil
			}
			at.Index++
		}
		c.statement(&j)
	}
}

// leadingComments sorts the pending comments into runs that stand alone and the
// doc of the coming statement.
func (c *cutter) leadingComments(closing bool) (remarks []lang.Statement, notes lang.Notes) {
	begin := func(token lexer.Token, alone bool) {
		spaced := token.Pos.Line > c.lastLine+1
		if len(notes.Doc) > 0 && (spaced || alone) {
			remarks = append(remarks, &lang.Remark{Notes: notes})
			notes = lang.Notes{}
		}
		if len(notes.Doc) == 0 {
			notes.Pos, notes.Spaced = c.at(token), spaced
		}
	}
	for _, comment := range c.comments {
		begin(comment, false)
		notes.Doc = append(notes.Doc, comment.Value)
		c.lastLine = c.at(comment).EndLine()
	}
	c.comments = nil
	begin(c.token, closing)
	return remarks, notes
}

// trailingComments takes the comments that end the line just read.
func (c *cutter) trailingComments() string {
	var texts []string
	for len(c.comments) > 0 && c.comments[0].Pos.Line == c.lastLine {
		texts = append(texts, c.comments[0].Value)
		c.lastLine = c.at(c.comments[0]).EndLine()
		c.comments = c.comments[1:]
	}
	return strings.Join(texts, " ")
}

// statement reads what follows a job's tokens, and queues it.
func (c *cutter) statement(j *job) {
	if j.next = c.token; j.next.Value != "{" && len(j.tokens) < batchTokens {
		if j.notes.Trailing = c.ending(j.in); j.tokens != nil || c.faults != nil {
			c.submit(j)
		}
		return
	}
	// This one is parsed at once: it says what its braces hold, or is too long to copy.
	now := *j
	if now.next.Value == "{" {
		now.notes.Inner = c.takeComments(now.notes.Inner)
	}
	if now.tokens != nil {
		c.queue.filling.reader.run(&now)
	}
	if c.submit(&now); now.next.Value == "{" {
		c.body(now.parsed)
	}
	if trailing := c.ending(now.in); now.statement != nil {
		now.statement.Layout().Trailing = trailing
	}
}

// ending skips the comma after a statement, and returns the comments after that.
func (c *cutter) ending(in scope) string {
	if in&(partedByCommas|engineBody) != 0 && c.token.Value == "," {
		c.advance()
	}
	return c.trailingComments()
}

func (c *cutter) takeComments(inner []lang.Comment) []lang.Comment {
	for _, comment := range c.comments {
		inner = append(inner, lang.Comment{Pos: c.at(comment), Text: comment.Value})
	}
	c.comments = nil
	return inner
}

// body reads the braces that follow a statement.
func (c *cutter) body(of parsed) {
	open := c.token
	c.bars = of.scope == decisionBody || of.statement == nil // a faulty heading needs no more faults
	c.advance()
	if of.body == nil {
		if of.statement != nil {
			c.faults.Errorf(c.at(open), "syntax", "unexpected {")
		}
		c.skipBody()
		c.bars = false
		return
	}
	block := &lang.Block{Opening: c.trailingComments()}
	c.statements(of.scope, of.statement, &block.Statements)
	c.bars = false
	block.Inline = c.token.Pos.Line == open.Pos.Line
	*of.body = block
	if c.token.EOF() {
		c.faults.Errorf(c.at(open), "syntax", "this { is never closed")
	}
	c.advance()
}

func (c *cutter) skipBody() {
	for open := 1; open > 0 && !c.token.EOF(); c.advance() {
		switch c.token.Value {
		case "{":
			open++
		case "}":
			open--
		}
	}
	c.comments = nil
}

// cut takes the tokens of one statement, up to any braces, and ends them with
// EOF. It returns nil if the statement is already known to be faulty.
func (c *cutter) cut(in scope, notes *lang.Notes) []lexer.Token {
	tokens := c.tokens[:0]
	notes.Pos = c.at(c.token)
	open, braces, sound := 0, 0, true
	for !c.token.EOF() {
		if len(tokens) > 0 && (sound || c.token.Value != ",") && c.endsStatement(in, tokens, open) {
			break
		}
		if c.token.Value == "{" || c.token.Value == "}" {
			opens := c.token.Value == "{" && (in == engineBody && len(tokens) > 0 || opensAggregate(tokens))
			if closes := c.token.Value == "}" && braces > 0; !opens && !closes {
				break
			}
			braces += nesting(c.token)
		}
		if len(tokens) == maxStatementTokens {
			c.faults.Errorf(notes, "limit", "this statement has more than %d words and signs", maxStatementTokens)
			c.offset = len(c.source.Text)
			c.advance()
			return nil
		}
		tokens = append(tokens, c.token)
		open += nesting(c.token)
		if c.token.Type == faultyToken {
			open, sound = 0, false
		}
		notes.Inner = c.takeComments(notes.Inner)
		c.advance()
	}
	if len(tokens) == 0 {
		c.faults.Errorf(c.at(c.token), "syntax", "unexpected %s", describe(c.token))
	}
	if len(tokens) == 0 || !sound {
		return nil
	}
	notes.Pos = notes.To(c.at(tokens[len(tokens)-1]))
	tokens = append(tokens, lexer.Token{Type: lexer.EOF, Pos: lexer.Position{Offset: int(notes.End)}})
	c.tokens = tokens
	return tokens
}

// partedByCommas is the scopes in which a comma ends a statement. In an engine's
// braces it ends only a setting or a term, and otherwise leads to another literal.
const partedByCommas = variableBody | useBody | groupBody

// endsStatement decides whether the next token belongs to another statement.
func (c *cutter) endsStatement(in scope, tokens []lexer.Token, open int) bool {
	before, last := &lexer.Token{}, &tokens[len(tokens)-1]
	if len(tokens) > 1 {
		before = &tokens[len(tokens)-2]
	}
	inTable := tokens[0].Value == "table" && len(tokens) > 1 && tokens[1].Type == nameToken
	atComma := c.token.Value == "," && (in&partedByCommas != 0 && !inTable ||
		in == engineBody && (isEngineSetting(tokens) || len(tokens) > 1 && tokens[1].Value == "="))
	if c.token.Pos.Line == last.Pos.Line {
		return open <= 0 && (atComma || afterFullStop(before, last, &c.token) || startsInMidLine(in, tokens, &c.token) || c.startsElse(tokens))
	}
	word := lang.Keyword(c.token.Value)
	if in&(tableBody|decisionBody) != 0 || word == "if" && last.Value != "override" {
		return true
	}
	if word == "and" || word == "or" || word == "then" || word == "with" {
		next := c.peek().Value
		return next == ":" || next == ":-"
	}
	return open <= 0 && (atComma || !endsOpen(*before, *last))
}

// startsInMidLine reports whether next begins a statement, though no comma or line end comes first.
func startsInMidLine(in scope, tokens []lexer.Token, next *lexer.Token) bool {
	last := &tokens[len(tokens)-1]
	if in&(testBody|promiseBody) != 0 && (next.Value == "given" || next.Value == "expect") {
		return nesting(*last) < 0 || last.Type != symbolToken && last.Value != "given" && last.Value != "expect" && lang.Keyword(last.Value) == ""
	}
	return in == groupBody && next.Value == "if" && last.Value != "override" && (last.Value != "else" || len(tokens) > 1)
}

// startsElse reports an else that follows a conclusion on its line. No name could stand before the word after it.
func (c *cutter) startsElse(tokens []lexer.Token) bool {
	if c.token.Value != "else" || !slices.ContainsFunc(tokens, func(token lexer.Token) bool { return lang.Keyword(token.Value) == "then" }) || len(tokens) < 2 {
		return false
	}
	next := c.peek()
	return next.Type == nameToken && next.Pos.Line == c.token.Pos.Line && slices.Contains([]string{"", "if"}, lang.Keyword(next.Value)) &&
		!endsOpen(tokens[len(tokens)-2], tokens[len(tokens)-1])
}

// endsOpen reports whether a line that ends in these two tokens must go on.
func endsOpen(before, last lexer.Token) bool {
	if last.Type == symbolToken {
		return nesting(last) >= 0 && last.Value != "."
	}
	// After these, a keyword can only be meant as a name, as in `state is OR`.
	isName := lang.Keyword(before.Value) == "is" || before.Type == symbolToken && nesting(before) >= 0
	return lang.Keyword(last.Value) != "" && !isName && before.Value != ""
}

// opensAggregate reports whether a brace after these tokens is an aggregate's.
func opensAggregate(tokens []lexer.Token) bool {
	n := len(tokens)
	if n == 0 || !lang.IsAggregate(tokens[n-1].Value) || n > 1 && tokens[n-2].Value == "." {
		return false
	}
	if tokens[0].Value == "table" && !startsWithAtom(tokens) {
		return !slices.ContainsFunc(tokens, func(token lexer.Token) bool { return token.Value == "->" })
	}
	if slices.Contains([]string{"input", "var", "output", "rules"}, tokens[0].Value) && !startsWithAtom(tokens) {
		return slices.ContainsFunc(tokens, func(token lexer.Token) bool { return token.Value == "=" })
	}
	return true
}

// afterFullStop reports whether next follows the end of a clause, and not the
// dot before an attribute.
func afterFullStop(before, last, next *lexer.Token) bool {
	joined := before.Type == nameToken && next.Pos.Offset == last.Pos.Offset+1
	return last.Value == "." && !joined && (next.Type == nameToken || next.Value == ":-")
}

func nesting(token lexer.Token) int {
	switch token.Value {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}
