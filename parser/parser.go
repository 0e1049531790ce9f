// Package parser reads .fzr text into a syntax tree. Each foreign format has a
// package below this one.
//
// The text is first cut into statements, by line ends and braces, and each is
// then parsed alone by its grammar. So one mistake spoils one statement, and a
// file reports all of its mistakes at once.
package parser

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/fzr-lang/fzr/lang"
)

// maxStatementTokens bounds the memory that one statement can take.
const maxStatementTokens = 1 << 20

// Parse reads a model. Its error is a lang.Diagnostics, and the file then holds
// the statements that were sound.
func Parse(source *lang.Source) (*lang.File, error) {
	p := newParser(source)
	file := &lang.File{Source: source, Statements: p.statements(topLevel)}
	for p.token.Value == "}" {
		p.faults.Errorf(p.at(p.token), "syntax", "this } closes nothing")
		p.advance()
		file.Statements = append(file.Statements, p.statements(topLevel)...)
	}
	return file, p.faults.Err()
}

// ParseList reads expressions parted by commas, as the REPL and the command
// line take them.
func ParseList(source *lang.Source) ([]lang.Expr, error) {
	p := newParser(source)
	var list []lang.Expr
	if tokens := p.cut(topLevel, &lang.Notes{}); tokens != nil {
		if parsed := parse[expressionList](p, tokens, ""); parsed != nil {
			list = parsed.values()
		}
	}
	if !p.token.EOF() {
		p.faults.Errorf(p.at(p.token), "syntax", "unexpected %s", describe(p.token))
	}
	return list, p.faults.Err()
}

// ParseQuery reads the literals of a question, with or without Prolog's ?- and full stop.
func ParseQuery(path, question string) ([]lang.Expr, error) {
	question = strings.TrimPrefix(strings.TrimSuffix(strings.TrimSpace(question), "."), "?-")
	return ParseList(lang.NewSource(path, question))
}

// Unfinished reports whether text stops inside a statement, so that a REPL
// should read another line.
func Unfinished(text string) bool {
	p := newParser(lang.NewSource("", text))
	var before, last lexer.Token
	open, awaitsThen := 0, false
	for ; !p.token.EOF(); p.advance() {
		before, last = last, p.token
		open += nesting(last)
		if word := lang.Keyword(last.Value); word == "if" || word == "then" {
			awaitsThen = word == "if"
		}
	}
	if len(p.faults) > 0 {
		return strings.HasPrefix(last.Value, "/*")
	}
	return open > 0 || awaitsThen || endsOpen(before, last)
}

type parser struct {
	source    *lang.Source
	faults    lang.Diagnostics
	scanner   scanner
	token     lexer.Token   // the next one that is not a comment
	comments  []lexer.Token // those before it
	lastLine  int           // on which the text read so far ends
	depth     int           // of the expression being read
	operators int           // in that expression
	costs     bool          // the word cost can end an expression here
	tokens    []lexer.Token // of the statement at hand, whose room serves the next
	grammars  grammars
}

func newParser(source *lang.Source) *parser {
	p := &parser{source: source}
	p.scanner = scanner{source: source, line: 1, faults: &p.faults}
	p.advance()
	return p
}

func (p *parser) advance() {
	p.lastLine = p.token.Pos.Line
	for p.token = p.scanner.scan(); p.token.Type == commentToken; p.token = p.scanner.scan() {
		p.comments = append(p.comments, p.token)
	}
}

// peek returns the token after the next, without consuming anything.
func (p *parser) peek() lexer.Token {
	ahead := p.scanner
	ahead.faults = new(lang.Diagnostics)
	return ahead.scan()
}

func (p *parser) at(token lexer.Token) lang.Pos {
	return p.source.At(token.Pos.Offset, token.Pos.Offset+len(token.Value))
}

// statements reads up to a closing brace or the end of the text.
func (p *parser) statements(in *scope) (list []lang.Statement) {
	for {
		closing := p.token.EOF() || p.token.Value == "}"
		remarks, notes := p.leadingComments(closing)
		list = append(list, remarks...)
		if closing {
			return list
		}
		if statement := p.statement(in, notes); statement != nil {
			list = append(list, statement)
			p.checkLooseBody(statement)
		}
	}
}

// leadingComments sorts the pending comments into runs that stand alone and the
// doc of the coming statement.
func (p *parser) leadingComments(closing bool) (remarks []lang.Statement, notes lang.Notes) {
	begin := func(token lexer.Token, alone bool) {
		spaced := token.Pos.Line > p.lastLine+1
		if len(notes.Doc) > 0 && (spaced || alone) {
			remarks = append(remarks, &lang.Remark{Notes: notes})
			notes = lang.Notes{}
		}
		if len(notes.Doc) == 0 {
			notes.Pos, notes.Spaced = p.at(token), spaced
		}
	}
	for _, comment := range p.comments {
		begin(comment, false)
		notes.Doc = append(notes.Doc, comment.Value)
		p.lastLine = p.at(comment).EndLine()
	}
	p.comments = nil
	begin(p.token, closing)
	return remarks, notes
}

// trailingComments takes the comments that end the line just read.
func (p *parser) trailingComments() string {
	var texts []string
	for len(p.comments) > 0 && p.comments[0].Pos.Line == p.lastLine {
		texts = append(texts, p.comments[0].Value)
		p.lastLine = p.at(p.comments[0]).EndLine()
		p.comments = p.comments[1:]
	}
	return strings.Join(texts, " ")
}

// statement returns nil if the statement was faulty.
func (p *parser) statement(in *scope, notes lang.Notes) lang.Statement {
	var form form
	if tokens := p.cut(in, &notes); tokens != nil {
		form = in.parse(p, tokens)
	}
	if p.token.Value == "{" {
		notes.Inner = p.takeComments(notes.Inner)
		p.body(form)
	} else if form.needsBody {
		p.faults.Errorf(notes, "syntax", "expected { after this")
		return nil
	}
	if (in.commas || in.isItem != nil) && p.token.Value == "," {
		p.advance()
	}
	notes.Trailing = p.trailingComments()
	if form.statement != nil {
		*form.statement.Layout() = notes
	}
	return form.statement
}

func (p *parser) takeComments(inner []lang.Comment) []lang.Comment {
	for _, comment := range p.comments {
		inner = append(inner, lang.Comment{Pos: p.at(comment), Text: comment.Value})
	}
	p.comments = nil
	return inner
}

// body reads the braces that follow a statement.
func (p *parser) body(of form) {
	open := p.token
	p.advance()
	if of.body == nil {
		if of.statement != nil {
			p.faults.Errorf(p.at(open), "syntax", "unexpected {")
		}
		p.skipBody()
		return
	}
	block := &lang.Block{Opening: p.trailingComments()}
	block.Statements = p.statements(of.scope)
	block.Inline = p.token.Pos.Line == open.Pos.Line
	*of.body = block
	if p.token.EOF() {
		p.faults.Errorf(p.at(open), "syntax", "this { is never closed")
	}
	p.advance()
}

func (p *parser) skipBody() {
	for open := 1; open > 0 && !p.token.EOF(); p.advance() {
		switch p.token.Value {
		case "{":
			open++
		case "}":
			open--
		}
	}
	p.comments = nil
}

// cut takes the tokens of one statement, up to any braces, and ends them with
// EOF. It returns nil if the statement is already known to be faulty.
func (p *parser) cut(in *scope, notes *lang.Notes) []lexer.Token {
	tokens := p.tokens[:0]
	var last lexer.Token
	notes.Pos = p.at(p.token)
	open, braces, sound := 0, 0, true
	for !p.token.EOF() {
		if len(tokens) > 0 && (sound || p.token.Value != ",") && p.endsStatement(in, tokens, open) {
			break
		}
		if p.token.Value == "{" || p.token.Value == "}" {
			opens := p.token.Value == "{" && (in.ownsBraces && len(tokens) > 0 || opensAggregate(tokens))
			if closes := p.token.Value == "}" && braces > 0; !opens && !closes {
				break
			}
			braces += nesting(p.token)
		}
		if len(tokens) == maxStatementTokens {
			p.faults.Errorf(notes, "limit", "this statement has more than %d words and signs", maxStatementTokens)
			p.scanner.offset = len(p.source.Text)
			p.advance()
			return nil
		}
		last = p.token
		tokens = append(tokens, last)
		open += nesting(last)
		if last.Type == faultyToken {
			open, sound = 0, false
		}
		notes.Inner = p.takeComments(notes.Inner)
		p.advance()
	}
	if len(tokens) == 0 {
		p.faults.Errorf(p.at(p.token), "syntax", "unexpected %s", describe(p.token))
	}
	if len(tokens) == 0 || !sound {
		return nil
	}
	notes.Pos = notes.To(p.at(last))
	tokens = append(tokens, lexer.Token{Type: lexer.EOF, Pos: lexer.Position{Offset: int(notes.End)}})
	p.tokens = tokens
	return tokens
}

// endsStatement decides whether the next token belongs to another statement.
func (p *parser) endsStatement(in *scope, tokens []lexer.Token, open int) bool {
	before, last := lexer.Token{}, tokens[len(tokens)-1]
	if len(tokens) > 1 {
		before = tokens[len(tokens)-2]
	}
	word := lang.Keyword(p.token.Value)
	inTable := tokens[0].Value == "table" && len(tokens) > 1 && tokens[1].Type == nameToken
	atComma := p.token.Value == "," && (in.commas && !inTable || in.isItem != nil && in.isItem(tokens))
	if p.token.Pos.Line == last.Pos.Line {
		return open <= 0 && (atComma || afterFullStop(before, last, p.token) || in.starts != nil && in.starts(last, p.token))
	}
	if in.lineByLine || word == "if" && last.Value != "override" {
		return true
	}
	if word == "and" || word == "or" || word == "then" || word == "with" {
		next := p.peek().Value
		return next == ":" || next == ":-"
	}
	return open <= 0 && (atComma || !endsOpen(before, last))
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

func nesting(token lexer.Token) int {
	switch token.Value {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}
