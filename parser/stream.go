package parser

import (
	"slices"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/fzr-lang/fzr/lang"
)

// A stream is what is left of one statement's tokens, which end in EOF.
type stream struct{ tokens []lexer.Token }

func (s *stream) Peek() *lexer.Token { return &s.tokens[0] }

func (s *stream) Next() *lexer.Token {
	token := s.Peek()
	if !token.EOF() {
		s.tokens = s.tokens[1:]
	}
	return token
}

// accept takes the next token if it has one of these spellings.
func (s *stream) accept(spellings ...string) bool {
	found := slices.Contains(spellings, s.Peek().Value)
	if found {
		s.Next()
	}
	return found
}

// sentence reads a rule or a clause: a few keywords around expressions. A large model
// is nearly all such statements, and a grammar would triple the time that they take.
// The usage shows how the statement should read.
func (p *parser) sentence(tokens []lexer.Token, usage string, read func(*stream) lang.Statement) (result form) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *lang.Diagnostic:
			p.refuse(fault, usage)
		default:
			panic(fault)
		}
	}()
	s := &stream{tokens}
	statement := read(s)
	if rest := *s.Peek(); !rest.EOF() {
		panic(lang.Errorf(p.at(rest), "syntax", "unexpected %s", describe(rest)))
	}
	return form{statement: statement}
}

func (p *parser) refuse(fault *lang.Diagnostic, usage string) {
	if fault.Hint == "" {
		fault.Hint = usage
	}
	p.faults.Add(fault)
}

// part reads one of a statement's expressions, each of which has the limits to itself.
func (p *parser) part(s *stream) lang.Expr {
	p.depth, p.operators = 0, 0
	return p.expression(s)
}

func (p *parser) parts(s *stream) []lang.Expr {
	list := []lang.Expr{p.part(s)}
	for s.accept(",") {
		list = append(list, p.part(s))
	}
	return list
}
