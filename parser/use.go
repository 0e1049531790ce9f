package parser

import (
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/fzr-lang/fzr/lang"
)

type useSyntax struct {
	Path  title `parser:"'use' @@"`
	Alias name  `parser:"'as' @@"`
}

func (p *parser) use(tokens []lexer.Token) form {
	parsed := parse[useSyntax](p, tokens, `it reads: use "./brakes.fis" as brakes`)
	if parsed == nil {
		return form{}
	}
	use := &lang.Use{Path: parsed.Path.(*lang.String), Alias: parsed.Alias.(*lang.Name)}
	if !lang.IsAlias(use.Alias.Text) {
		p.faults.Errorf(use.Alias, "syntax", "a used model goes by a plain name that starts with a letter")
		return form{}
	}
	return form{statement: use, body: &use.Body, scope: useBody}
}

type bindingSyntax struct {
	Input name      `parser:"@@ '='"`
	Value lang.Expr `parser:"@@"`
}

func (p *parser) binding(tokens []lexer.Token) form {
	parsed := parse[bindingSyntax](p, tokens, "between these braces the used model's inputs get their values, as in: speed = knots * 1.852")
	if parsed == nil {
		return form{}
	}
	return form{statement: &lang.Term{Name: parsed.Input.(*lang.Name), Value: parsed.Value}}
}
