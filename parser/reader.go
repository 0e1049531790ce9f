package parser

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/fzr-lang/fzr/lang"
)

// A job is one statement on its way from tokens to the tree.
type job struct {
	tokens []lexer.Token // they end in EOF; nil once they are parsed
	next   lexer.Token   // the one after them
	in     scope
	notes  lang.Notes
	into   *[]lang.Statement // the list that it joins
	faults lang.Diagnostics  // its own, after any that were found since the job before
	parsed
}

// parsed is a statement, with the place for any braces after it. The zero value
// stands for a faulty statement.
type parsed struct {
	statement lang.Statement
	body      **lang.Block
	scope     scope // of the body
	needsBody bool
}

// A reader parses statements, one at a time. It serves one goroutine.
type reader struct {
	*job
	*lexer.PeekingLexer // participle's place in the job's tokens
	source              *lang.Source
	grammars            map[reflect.Type]any // the participle parsers that it has needed so far
	buffer              *lexer.PeekingLexer  // each statement's tokens are copied here
	room                int                  // the tokens that the buffer holds
	depth, operators    int                  // of the expression being read
	names               slab[lang.Name]
	phrases             slab[lang.Is]
	binaries            slab[lang.Binary]
}

// A slab allocates the commonest nodes many at a time.
type slab[T any] struct {
	free []T
	size int
}

func (s *slab[T]) add(node T) *T {
	if len(s.free) == 0 {
		s.size = min(2*s.size+1, 127)
		s.free = make([]T, s.size)
	}
	added := &s.free[0]
	*added, s.free = node, s.free[1:]
	return added
}

func (r *reader) at(token lexer.Token) lang.Pos { return position(r.source, token) }

// second returns the token after the next, which must not be EOF.
func (r *reader) second() lexer.Token { return r.Range(r.RawCursor(), r.RawCursor()+2)[1] }

// run parses a job's tokens by the first form that fits them.
func (r *reader) run(j *job) {
	tokens := j.tokens
	r.job, j.tokens = j, nil
	f := formOf(j.in, tokens)
	if f == nil {
		r.refuseStart(tokens[0])
		return
	}
	var fault *lang.Diagnostic
	switch j.parsed, fault = f.parse(r, tokens); {
	case fault != nil:
		fault.Hint = cmp.Or(fault.Hint, strings.ReplaceAll(f.usage, "ROLE", tokens[0].Value))
		j.faults.Add(fault)
	case j.needsBody && j.next.Value != "{":
		j.faults.Errorf(j.notes, "syntax", "expected { after this")
		j.parsed = parsed{}
	case j.statement != nil:
		*j.statement.Layout() = j.notes
		r.checkLooseBody(j.statement)
	}
}

func formOf(in scope, tokens []lexer.Token) *form {
	starts := func(keyword string) bool {
		first, second, two := strings.Cut(keyword, " ")
		return cmp.Or(lang.Keyword(tokens[0].Value), tokens[0].Value) == first && (!two || tokens[1].Value == second)
	}
	for i := range forms {
		f := &forms[i]
		if f.in&in != 0 && (f.keywords == nil || slices.ContainsFunc(f.keywords, starts)) && (f.when == nil || f.when(tokens)) {
			return f
		}
	}
	return nil
}

// keywords lists those with which a statement can start here.
func (in scope) keywords() (words []string) {
	for _, f := range forms {
		if f.in&in != 0 {
			words = append(words, slices.DeleteFunc(slices.Clone(f.keywords), func(word string) bool { return slices.Contains(words, word) })...)
		}
	}
	return words
}

// parse reads a statement by the grammar G.
func parse[G interface{ build(*reader) parsed }](r *reader, tokens []lexer.Token) (parsed, *lang.Diagnostic) {
	syntax, fault := match[G](r, tokens)
	if fault != nil {
		return parsed{}, fault
	}
	return (*syntax).build(r), nil
}

func match[G any](r *reader, tokens []lexer.Token) (*G, *lang.Diagnostic) {
	grammar, built := r.grammars[reflect.TypeFor[G]()].(*participle.Parser[G])
	if !built {
		grammar = participle.MustBuild[G](
			participle.UseLookahead(0),
			leaf(r, r.expression),
			leaf(r, r.given),
			leaf(r, r.literals),
			leaf(r, r.cell),
			leaf(r, r.decisionRow),
			leaf(r, func() name { return r.name() }),
			leaf(r, func() reference { return r.reference() }),
			leaf(r, func() label { return r.label() }),
			leaf(r, func() number { return r.number() }),
			leaf(r, func() title { return r.title() }),
			leaf(r, func() counted { return r.aggregate(nil) }),
		)
		if r.grammars == nil {
			r.grammars = map[reflect.Type]any{}
		}
		r.grammars[reflect.TypeFor[G]()] = grammar
	}
	if len(tokens) > r.room {
		list := tokenList(tokens)
		r.buffer, _ = lexer.Upgrade(&list) // a tokenList never fails
		r.room = len(tokens)
	}
	// A new lexer for each statement would take longer than parsing it.
	copy(r.buffer.Range(0, lexer.RawCursor(r.room)), tokens)
	r.buffer.LoadCheckpoint(lexer.Checkpoint{})
	syntax, err := grammar.ParseFromLexer(r.buffer)
	if err != nil {
		return nil, r.reword(err, tokens[0])
	}
	return syntax, nil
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

// leaf lets grammars call a function that panics with noMatch or a *lang.Diagnostic.
func leaf[T any](r *reader, read func() T) participle.Option {
	return participle.ParseTypeWith(func(tokens *lexer.PeekingLexer) (result T, err error) {
		defer func() {
			switch cause := recover().(type) {
			case nil:
			case noMatch:
				err = participle.NextMatch
			case *lang.Diagnostic:
				err = leafFault{cause, r.Peek().Pos}
			default:
				panic(cause)
			}
		}()
		r.PeekingLexer, r.depth, r.operators = tokens, 0, 0
		return read(), nil
	})
}

// as unwraps a leaf that the grammar may have left out.
func as[T lang.Expr](leaf lang.Expr) T {
	node, _ := leaf.(T)
	return node
}

func each[T, Leaf lang.Expr](leaves []Leaf) (list []T) {
	for _, leaf := range leaves {
		list = append(list, as[T](leaf))
	}
	return list
}

// leafWords says what participle expected, by the name of its type in small letters.
var leafWords = map[string]string{
	"expr": "a value or a condition", "claimsyntax": "a value or a condition",
	"given": "a value or a condition", "signaturesyntax": "a name", "columnsyntax": "a name",
	"name": "a name", "reference": "a name", "label": "a name", "number": "a number", "title": "a title in double quotes",
}

var expectation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\(expected \(*("[^"]+"|\w+)`) })

// reword turns participle's message, which names Go types, into the user's terms.
func (r *reader) reword(err error, found lexer.Token) *lang.Diagnostic {
	if inLeaf, ok := errors.AsType[leafFault](err); ok {
		return inLeaf.Diagnostic
	}
	if unexpected, ok := errors.AsType[*participle.UnexpectedTokenError](err); ok {
		found = unexpected.Unexpected
		match := expectation().FindStringSubmatch(strings.TrimPrefix(unexpected.Message(), fmt.Sprintf("unexpected token %q", found)))
		if match != nil && match[1][0] == '"' {
			return r.expected(match[1], found)
		} else if match != nil && leafWords[strings.ToLower(match[1])] != "" {
			return r.expected(leafWords[strings.ToLower(match[1])], found)
		}
	}
	return lang.Errorf(r.at(found), "syntax", "unexpected %s", describe(found))
}

func (r *reader) expected(what string, found lexer.Token) *lang.Diagnostic {
	fault := lang.Errorf(r.at(found), "syntax", "expected %s, found %s", what, describe(found))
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

func (r *reader) refuseStart(first lexer.Token) {
	fault := r.faults.Errorf(r.at(first), "syntax", "a statement cannot start with %s here", describe(first)).
		Suggest(first.Value, r.in.keywords())
	switch {
	case first.Value == "%":
		fault.Hintf("a comment starts with //; to go on with the line above, end that one with %%")
	case first.Value == "cost":
		fault.Hintf("a cost stands on the last line of its clause, in a hopfield block")
	case lang.Precedence(first.Value) >= lang.CompareLevel:
		fault.Hintf("to go on with the line above, end that one with %s", first.Value)
	}
}

// checkLooseBody refuses a :- that is indented under a statement with no body.
// It looks like that statement's, but would be a constraint of its own.
func (r *reader) checkLooseBody(above lang.Statement) {
	if r.next.Value != ":-" {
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
	head, neck := above.Position(), r.at(r.next)
	ended := tail.Body != nil || tail.Weight != nil || tail.Cost != nil || r.source.Text[head.End-1] == '.'
	if !ended && neck.Line() == head.EndLine()+1 && neck.Column() > head.Column() {
		r.faults.Errorf(neck, "syntax", "this :- is indented, but starts a statement of its own").
			Hintf("to go on with the line above, end that one with :-; for a constraint, do not indent it")
	}
}
