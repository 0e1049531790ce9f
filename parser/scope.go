package parser

import (
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/fzr-lang/fzr/lang"
)

// A scope is the top level or one kind of braces: how its statements are
// parted, and which forms they can take.
type scope struct {
	parse      func(p *parser, tokens []lexer.Token) form
	commas     bool                              // a comma parts statements
	isItem     func(tokens []lexer.Token) bool   // or it ends only these
	ownsBraces bool                              // every brace lies within a statement
	lineByLine bool                              // no line continues
	starts     func(last, next lexer.Token) bool // next begins a statement in mid-line
}

// A form is a parsed statement, with the place for any braces after it. The
// zero form stands for a faulty statement.
type form struct {
	statement lang.Statement
	body      **lang.Block
	scope     *scope
	needsBody bool
}

var (
	topLevel     = &scope{parse: (*parser).topStatement}
	variableBody = &scope{parse: (*parser).termOrSetting, commas: true}
	useBody      = &scope{parse: (*parser).binding, commas: true}
	groupBody    = &scope{parse: (*parser).groupStatement, commas: true, starts: startsRule}
	engineBody   = &scope{parse: (*parser).engineStatement, isItem: isEngineItem, ownsBraces: true}
	tableBody    = &scope{parse: (*parser).tableRow, lineByLine: true}
	testBody     = &scope{parse: (*parser).testStatement, starts: startsTestStatement}
)

func (p *parser) topStatement(tokens []lexer.Token) form {
	if startsWithAtom(tokens) {
		return p.clause(tokens)
	}
	switch tokens[0].Value {
	case "input", "var", "output":
		return p.variable(tokens)
	case "if", "IF", "override":
		return p.rule(tokens)
	case "rules":
		return p.ruleGroup(tokens)
	case "table":
		return p.table(tokens)
	case "test":
		return p.test(tokens)
	case "use":
		if !isClause(tokens) {
			return p.use(tokens)
		}
	}
	if isClause(tokens) {
		return p.clause(tokens)
	}
	return p.unknownStatement(tokens[0], "input", "var", "output", "if", "override", "rules", "table", "test", "use")
}

func (p *parser) unknownStatement(first lexer.Token, keywords ...string) form {
	fault := p.faults.Errorf(p.at(first), "syntax", "a statement cannot start with %s here", describe(first)).
		Suggest(first.Value, keywords)
	switch {
	case first.Value == "%":
		fault.Hintf("a comment starts with //; to go on with the line above, end that one with %%")
	case first.Value == "cost":
		fault.Hintf("a cost stands on the last line of its clause, in a hopfield block")
	case lang.Precedence(first.Value) >= lang.CompareLevel:
		fault.Hintf("to go on with the line above, end that one with %s", first.Value)
	}
	return form{}
}

func isSetting(tokens []lexer.Token) bool {
	return tokens[0].Type == nameToken && (tokens[1].Value == ":" || tokens[1].Value == ":-")
}

type settingSyntax struct {
	Name  name      `parser:"@@ ':'"`
	Value lang.Expr `parser:"@@"`
}

func (p *parser) setting(tokens []lexer.Token) form {
	if colon := tokens[1]; colon.Value == ":-" { // as in default:-1
		minus := colon
		colon.Value, minus.Value = ":", "-"
		minus.Pos.Offset++
		tokens = append([]lexer.Token{tokens[0], colon, minus}, tokens[2:]...)
	}
	parsed := parse[settingSyntax](p, tokens, "a setting reads: name: value")
	if parsed == nil {
		return form{}
	}
	return form{statement: &lang.Setting{Name: parsed.Name.(*lang.Name), Value: parsed.Value}}
}

type expressionList struct {
	Items []given `parser:"@@ (',' @@)*"`
}

func (list *expressionList) values() (values []lang.Expr) {
	for _, item := range list.Items {
		values = append(values, item)
	}
	return values
}

// given reads an expression, or a fact with its degree.
func (p *parser) given(s *stream) given {
	fact := p.expression(s)
	if operator(*s.Peek()) != "with" {
		return fact
	}
	s.Next()
	degree := p.expression(s)
	return &lang.With{Pos: fact.Position().To(degree.Position()), Fact: fact, Degree: degree}
}

// optional unwraps a leaf that the grammar may have left out.
func optional[T lang.Expr](leaf lang.Expr) T {
	node, _ := leaf.(T)
	return node
}

func names[T lang.Expr](leaves []T) (list []*lang.Name) {
	for _, leaf := range leaves {
		list = append(list, lang.Expr(leaf).(*lang.Name))
	}
	return list
}
