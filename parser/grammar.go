package parser

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/fzr-lang/fzr/lang"
)

// The grammars' leaves, besides lang.Expr. The functions in expression.go read them.
type (
	name      lang.Expr // a *lang.Name
	reference lang.Expr // a *lang.Name, which may be qualified
	label     lang.Expr // a *lang.Name, which may be spelled as a number or a string
	number    lang.Expr // a *lang.Number, with its sign
	title     lang.Expr // a *lang.String
	given     lang.Expr // any expression, or a *lang.With
)

// grammars holds the participle parser of each statement form met so far.
type grammars map[reflect.Type]any

// parse reads tokens by the grammar G, or reports a fault and returns nil. The
// usage shows how the statement should read.
func parse[G any](p *parser, tokens []lexer.Token, usage string) *G {
	grammar, built := p.grammars[reflect.TypeFor[G]()].(*participle.Parser[G])
	if !built {
		grammar = participle.MustBuild[G](
			participle.UseLookahead(0),
			participle.ParseTypeWith(leaf(p, p.expression)),
			participle.ParseTypeWith(leaf(p, func(s *stream) name { return p.name(s) })),
			participle.ParseTypeWith(leaf(p, func(s *stream) reference { return p.reference(s) })),
			participle.ParseTypeWith(leaf(p, func(s *stream) label { return p.label(s) })),
			participle.ParseTypeWith(leaf(p, func(s *stream) number { return p.number(s) })),
			participle.ParseTypeWith(leaf(p, func(s *stream) title { return p.title(s) })),
			participle.ParseTypeWith(leaf(p, p.given)),
		)
		if p.grammars == nil {
			p.grammars = grammars{}
		}
		p.grammars[reflect.TypeFor[G]()] = grammar
	}
	list := tokenList(tokens)
	peeking, _ := lexer.Upgrade(&list) // a tokenList never fails
	p.tokens = tokens
	parsed, err := grammar.ParseFromLexer(peeking)
	if err == nil {
		return parsed
	}
	p.refuse(p.reword(err, tokens), usage)
	return nil
}

// noMatch unwinds a leaf that did not apply, and leafFault one that was faulty.
type (
	noMatch   struct{}
	leafFault struct {
		*lang.Diagnostic
		at lexer.Position
	}
)

func (f leafFault) Error() string            { return f.String() }
func (f leafFault) Message() string          { return f.Diagnostic.Message }
func (f leafFault) Position() lexer.Position { return f.at }

// leaf adapts a function that panics with noMatch or a *lang.Diagnostic.
func leaf[T any](p *parser, read func(*stream) T) func(*lexer.PeekingLexer) (T, error) {
	return func(peeking *lexer.PeekingLexer) (result T, err error) {
		s := &stream{p.tokens[peeking.RawCursor():]}
		defer func() {
			for int(peeking.RawCursor()) < len(p.tokens)-len(s.tokens) {
				peeking.Next()
			}
			switch cause := recover().(type) {
			case nil:
			case noMatch:
				err = participle.NextMatch
			case *lang.Diagnostic:
				err = leafFault{cause, s.Peek().Pos}
			default:
				panic(cause)
			}
		}()
		p.depth, p.operators = 0, 0
		return read(s), nil
	}
}

var leafWords = map[string]string{
	"expr": "a value or a condition", "claimsyntax": "a value or a condition",
	"given": "a value or a condition", "signaturesyntax": "a name", "columnsyntax": "a name",
	"name": "a name", "reference": "a name", "label": "a name", "number": "a number", "title": "a title in double quotes",
}

// reword turns participle's message, which names Go types, into the user's terms.
func (p *parser) reword(err error, tokens []lexer.Token) *lang.Diagnostic {
	var inLeaf leafFault
	if errors.As(err, &inLeaf) {
		return inLeaf.Diagnostic
	}
	found, message := tokens[0], ""
	var unexpected *participle.UnexpectedTokenError
	if errors.As(err, &unexpected) {
		found, message = unexpected.Unexpected, unexpected.Message()
	}
	expected := ""
	if at := strings.LastIndex(message, "(expected "); at >= 0 {
		if match := regexp.MustCompile(`\(expected \(*("[^"]+"|\w+)`).FindStringSubmatch(message[at:]); match != nil {
			expected = leafWords[strings.ToLower(match[1])]
			if match[1][0] == '"' {
				expected = match[1]
			}
		}
	}
	if expected == "" {
		return lang.Errorf(p.at(found), "syntax", "unexpected %s", describe(found))
	}
	return p.expected(expected, found)
}

func (p *parser) expected(what string, found lexer.Token) *lang.Diagnostic {
	fault := lang.Errorf(p.at(found), "syntax", "expected %s, found %s", what, describe(found))
	if found.Value == "." {
		fault.Hintf("a decimal point needs a digit on both sides")
	}
	return fault
}

func describe(token lexer.Token) string {
	if token.EOF() {
		return "end of line"
	}
	return fmt.Sprintf("%.40q", token.Value)
}
