package parser

import (
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// engine reads a variable's value as an engine, or returns nil if it is none. A
// bare word is one only before braces, since a variable may have the same name.
func (p *parser) engine(value lang.Expr) *lang.Engine {
	switch value := value.(type) {
	case *lang.Call:
		if stdlib.IsEngine(value.Func.Text) {
			return &lang.Engine{Pos: value.Pos, Name: value.Func, Args: append([]lang.Expr{}, value.Args...)}
		}
	case *lang.Name:
		if p.token.Value == "{" && stdlib.IsEngine(p.source.Text[value.Start:value.End]) {
			return &lang.Engine{Pos: value.Pos, Name: value}
		}
	}
	return nil
}

func (p *parser) engineStatement(tokens []lexer.Token) form {
	p.costs = true
	defer func() { p.costs = false }()
	first, second := tokens[0].Value, tokens[1]
	switch {
	case isEngineSetting(tokens), second.Value == "=":
		return p.termOrSetting(tokens)
	case first == "exactly" && !startsWithAtom(tokens) && !second.EOF(), first == "at" && (second.Value == "most" || second.Value == "least"):
		return p.bound(tokens)
	case first == "choose" && second.Type == nameToken:
		return p.choose(tokens)
	case first == "never" && second.Type == nameToken:
		tokens[0].Value = ":-"
		form := p.clause(tokens)
		if form.statement != nil {
			form.statement.(*lang.Clause).Never = true
		}
		return form
	case startsWithAtom(tokens), isClause(tokens), second.Value == "cost":
		return p.clause(tokens)
	}
	return p.unknownStatement(tokens[0], "choose", "exactly", "at most", "at least", "never")
}

// isEngineSetting tells `low:-1` from `A:-B`. The tokens may still be coming.
func isEngineSetting(tokens []lexer.Token) bool {
	if len(tokens) < 2 || !isSetting(tokens) {
		return false
	}
	return tokens[1].Value == ":" || len(tokens) > 2 && tokens[2].Type == numberToken && (len(tokens) == 3 || tokens[3].EOF())
}

// isEngineItem reports whether a comma would end the statement, and not go on
// to another literal.
func isEngineItem(tokens []lexer.Token) bool {
	return isEngineSetting(tokens) || len(tokens) > 1 && tokens[1].Value == "="
}

func (p *parser) choose(tokens []lexer.Token) form {
	return p.sentence(tokens[1:], "it reads: choose paint(N, C) :- node(N), colour(C)", func(s *stream) lang.Statement {
		return &lang.Choose{Atoms: p.parts(s), Tail: p.tail(s)}
	})
}

func (p *parser) bound(tokens []lexer.Token) form {
	return p.sentence(tokens, "a count reads: exactly 1 { paint(N, _) } :- node(N)", func(s *stream) lang.Statement {
		sense := s.Next().Value
		if sense == "at" {
			sense += " " + s.Next().Value
		}
		return &lang.Bound{Sense: lang.Sense(sense), Limit: p.part(s), Counted: p.aggregate(s, nil), Tail: p.tail(s)}
	})
}
