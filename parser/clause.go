package parser

import (
	"slices"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/fzr-lang/fzr/lang"
)

type signatureSyntax struct {
	Name    name           `parser:"@@"`
	Columns []columnSyntax `parser:"('(' (@@ (',' @@)*)? ')')?"`
}

type columnSyntax struct {
	Name name `parser:"@@"`
	Type name `parser:"(':' @@)?"`
}

type relationsSyntax struct {
	Role       string            `parser:"@('input' | 'var' | 'output') 'relation'"`
	Signatures []signatureSyntax `parser:"@@ (',' @@)*"`
	Modifiers  []string          `parser:"@('symmetric' | 'strict')* '.'?"`
}

// declaresKind reports whether the word after a role says what is declared, and
// is not itself the name of a variable.
func declaresKind(tokens []lexer.Token, kind string) bool {
	return tokens[1].Value == kind && tokens[2].Type == nameToken &&
		!slices.Contains([]string{"over", "optional", "fuzzy"}, tokens[2].Value)
}

func (p *parser) relations(tokens []lexer.Token) form {
	parsed := parse[relationsSyntax](p, tokens, "a relation reads: "+tokens[0].Value+" relation load(host, percent: number)")
	if parsed == nil {
		return form{}
	}
	r := &lang.Relations{
		Role:      lang.Role(parsed.Role),
		Symmetric: slices.Contains(parsed.Modifiers, "symmetric"), Strict: slices.Contains(parsed.Modifiers, "strict"),
	}
	for _, s := range parsed.Signatures {
		signature := &lang.Signature{Pos: s.Name.Position(), Name: s.Name.(*lang.Name)}
		for _, column := range s.Columns {
			signature.Columns = append(signature.Columns, lang.Column{Name: column.Name.(*lang.Name), Type: optional[*lang.Name](column.Type)})
		}
		r.Signatures = append(r.Signatures, signature)
	}
	return form{statement: r}
}

func (p *parser) tail(s *stream) (tail lang.Tail) {
	if s.accept(":-") {
		tail.Body = p.parts(s)
	}
	if s.accept("with", "WITH") {
		tail.Weight = p.part(s)
	}
	if s.accept("cost") {
		tail.Cost = p.part(s)
	}
	s.accept(".")
	return tail
}

// startsWithAtom reports whether the first word is a relation's name, whatever
// else it could mean.
func startsWithAtom(tokens []lexer.Token) bool {
	first, second := tokens[0], tokens[1]
	touches := second.Pos.Offset == first.Pos.Offset+len(first.Value)
	return first.Type == nameToken && lang.Keyword(first.Value) != "if" && (second.Value == ":-" || second.Value == "(" && touches)
}

// isClause reports whether a statement that starts with no keyword reads as a clause.
func isClause(tokens []lexer.Token) bool {
	first, second := tokens[0], tokens[1]
	return first.Value == ":-" || first.Value == "not" ||
		first.Type == nameToken && (second.EOF() || slices.Contains([]string{"(", ".", "with", "or"}, second.Value))
}

func (p *parser) clause(tokens []lexer.Token) form {
	const usage = "a clause reads: path(X, Z) :- path(X, Y), edge(Y, Z); each fact takes a line of its own"
	return p.sentence(tokens, usage, func(s *stream) lang.Statement {
		clause := &lang.Clause{}
		if s.Peek().Value != ":-" {
			clause.Heads = lang.Operands(p.part(s), "or")
		}
		clause.Tail = p.tail(s)
		return clause
	})
}

// checkLooseBody refuses a :- that is indented under a statement with no body.
// It looks like that statement's, but would be a constraint of its own.
func (p *parser) checkLooseBody(above lang.Statement) {
	if p.token.Value != ":-" {
		return
	}
	var tail lang.Tail
	switch above := above.(type) {
	case *lang.Clause:
		tail = above.Tail
	case *lang.Choose:
		tail = above.Tail
	case *lang.Bound:
		tail = above.Tail
	default:
		return
	}
	head, neck := above.Position(), p.at(p.token)
	ended := tail.Body != nil || tail.Weight != nil || tail.Cost != nil || p.source.Text[head.End-1] == '.'
	if !ended && neck.Line() == head.EndLine()+1 && neck.Column() > head.Column() {
		p.faults.Errorf(neck, "syntax", "this :- is indented, but starts a statement of its own").
			Hintf("to go on with the line above, end that one with :-; for a constraint, do not indent it")
	}
}

// aggregate reads the braces after an aggregate's name, or after a bound's limit.
func (p *parser) aggregate(s *stream, function *lang.Name) *lang.Aggregate {
	if s.Peek().Value != "{" {
		panic(p.expected(`"{"`, *s.Peek()))
	}
	a := &lang.Aggregate{Pos: p.at(*s.Peek()), Func: function}
	if function != nil {
		a.Pos = function.Pos
	}
	if a.Body = p.list(s); s.Peek().Value == ":" {
		a.Values, a.Body = a.Body, p.list(s)
	}
	a.Pos = a.To(p.closing(s, "}"))
	return a
}

// list skips one token, and reads one or more expressions parted by commas.
func (p *parser) list(s *stream) (items []lang.Expr) {
	for len(items) == 0 || s.Peek().Value == "," {
		s.Next()
		items = append(items, p.expression(s))
	}
	return items
}

// opensAggregate reports whether a brace after these tokens is an aggregate's.
func opensAggregate(tokens []lexer.Token) bool {
	n := len(tokens)
	if n == 0 || !lang.IsAggregate(tokens[n-1].Value) || n > 1 && tokens[n-2].Value == "." {
		return false
	}
	if slices.Contains([]string{"input", "var", "output", "rules", "table"}, tokens[0].Value) && !startsWithAtom(tokens) {
		return slices.ContainsFunc(tokens, func(token lexer.Token) bool { return token.Value == "=" })
	}
	return true
}

// afterFullStop reports whether next follows the end of a clause, and not the
// dot before an attribute.
func afterFullStop(before, last, next lexer.Token) bool {
	joined := before.Type == nameToken && next.Pos.Offset == last.Pos.Offset+1
	return last.Value == "." && !joined && (next.Type == nameToken || next.Value == ":-")
}
