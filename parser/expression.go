package parser

import (
	"math"
	"strconv"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/fzr-lang/fzr/lang"
)

// Expressions are read by precedence climbing, which participle hosts as a leaf
// of its grammars. It is several times faster than a struct per level.

// maxOperators bounds the depth of the tree that a long chain makes.
const maxOperators = 10_000

func (p *parser) expression(s *stream) lang.Expr { return p.climb(s, lang.OrLevel) }

// climb reads an expression whose operators bind at least as tightly as level.
func (p *parser) climb(s *stream, level int) lang.Expr {
	if p.depth++; p.depth > lang.MaxNesting {
		panic(lang.Errorf(p.at(*s.Peek()), "limit", "this expression nests more than %d deep", lang.MaxNesting).
			Hintf("name its parts with var"))
	}
	left, compared := p.prefixed(s), false
	for {
		op := operator(*s.Peek())
		binding := lang.Precedence(op)
		if binding < level {
			p.depth--
			return left
		}
		at := p.at(*s.Next())
		if p.operators++; p.operators > maxOperators {
			panic(lang.Errorf(at, "limit", "this expression has more than %d operators", maxOperators).
				Hintf("name its parts with var"))
		}
		if is, ok := left.(*lang.Is); ok && len(is.Hedges) > 0 && binding == lang.CompareLevel {
			panic(lang.Errorf(is.Term, "syntax", `expected "and", "or" or "then" before %s`, lang.Quote(is.Term.Text)))
		}
		if compared && binding == lang.CompareLevel {
			panic(lang.Errorf(at, "syntax", "comparisons do not chain").Hintf("join them with and"))
		}
		compared = binding == lang.CompareLevel
		if op == "is" {
			left = p.is(s, left)
			continue
		}
		if op != "^" {
			binding++
		}
		right := p.climb(s, binding)
		left = &lang.Binary{Pos: left.Position().To(right.Position()), Op: op, X: left, Y: right}
	}
}

func operator(token lexer.Token) string {
	if token.Type == nameToken {
		return lang.Keyword(token.Value)
	}
	return token.Value
}

func (p *parser) prefixed(s *stream) lang.Expr {
	at := p.at(*s.Peek())
	switch operator(*s.Peek()) {
	case "not":
		s.Next()
		x := p.climb(s, lang.NotLevel)
		return &lang.Unary{Pos: at.To(x.Position()), Op: "not", X: x}
	case "+":
		s.Next()
		return p.climb(s, lang.SignLevel)
	case "-":
		s.Next()
		x := p.climb(s, lang.SignLevel)
		if literal, ok := x.(*lang.Number); ok && !math.Signbit(literal.Value) {
			return negated(literal, at)
		}
		return &lang.Unary{Pos: at.To(x.Position()), Op: "-", X: x}
	}
	return p.operand(s)
}

func (p *parser) operand(s *stream) lang.Expr {
	token := *s.Peek()
	switch {
	case token.Type == numberToken || token.Value == "inf":
		return p.number(s)
	case token.Type == stringToken:
		return p.title(s)
	case token.Value == "(":
		s.Next()
		x := p.expression(s)
		return &lang.Paren{Pos: p.at(token).To(p.closing(s, ")")), X: x}
	case token.Value == "[":
		items, end := p.items(s, "]")
		return &lang.List{Pos: p.at(token).To(end), Items: items}
	case token.Type != nameToken || lang.Keyword(token.Value) == token.Value || token.Value == "THEN":
		panic(p.expected("a value or a condition", token))
	}
	owner, last := p.chain(s, p.name(s))
	switch next := s.Peek().Value; {
	case next == "(":
		function := joined(owner, last)
		args, end := p.items(s, ")")
		return &lang.Call{Pos: function.To(end), Func: function, Args: args}
	case owner != nil:
		return &lang.Attribute{Pos: owner.To(last.Pos), Of: owner, Name: last}
	case next == "{" && lang.IsAggregate(token.Value):
		return p.aggregate(s, last)
	}
	return last
}

// chain reads on through `first.b.c`, and returns its last name and all before
// that, or nil. Only a used model has members that have members.
func (p *parser) chain(s *stream, first *lang.Name) (owner, last *lang.Name) {
	last = first
	for next := p.dotted(s, last); next != nil; next = p.dotted(s, last) {
		qualifies := owner != nil || s.Peek().Value == "("
		if qualifies && !lang.IsAlias(first.Text) || owner != nil && (owner.Dot > 0 || s.Peek().Value == "(") {
			panic(lang.Errorf(first.To(next.Pos), "syntax", "a used model's output reads model.output, and its term model.output.term"))
		}
		owner, last = joined(owner, last), next
	}
	return owner, last
}

func joined(module, member *lang.Name) *lang.Name {
	if module == nil {
		return member
	}
	return lang.Qualified(module, member)
}

// reference reads the name of a variable, which may be a used model's.
func (p *parser) reference(s *stream) *lang.Name {
	first := p.name(s)
	if member := p.dotted(s, first); member != nil && lang.IsAlias(first.Text) {
		return lang.Qualified(first, member)
	} else if member != nil {
		panic(lang.Errorf(first, "syntax", "this cannot be the name of a used model"))
	}
	return first
}

// dotted reads `.name` right after a name, and returns nil if there is none.
func (p *parser) dotted(s *stream, after *lang.Name) *lang.Name {
	if dot := s.Peek(); dot.Value != "." || dot.Pos.Offset != int(after.End) {
		return nil
	}
	if s.tokens[1].Type != nameToken {
		return nil
	}
	s.Next()
	return p.name(s)
}

func (p *parser) items(s *stream, shut string) (items []lang.Expr, end lang.Pos) {
	for s.Next(); s.Peek().Value != shut; s.Next() {
		items = append(items, p.expression(s))
		if s.Peek().Value != "," {
			break
		}
	}
	return items, p.closing(s, shut)
}

func (p *parser) closing(s *stream, bracket string) lang.Pos {
	if s.Peek().Value != bracket {
		panic(p.expected(strconv.Quote(bracket), *s.Peek()))
	}
	return p.at(*s.Next())
}

// is reads the words after `is`: the last is the term, and the others are hedges.
func (p *parser) is(s *stream, subject lang.Expr) lang.Expr {
	is := &lang.Is{Subject: subject}
	for first := true; p.isTermWord(*s.Peek(), first) || s.Peek().Value == "-" && awaitsTerm(is); first = false {
		if is.Term != nil {
			if len(is.Hedges) == lang.MaxNesting {
				panic(lang.Errorf(is.Term, "limit", "this term has more than %d hedges", lang.MaxNesting))
			}
			if is.Term.Text == "NOT" {
				is.Term.Text = "not"
			}
			is.Hedges = append(is.Hedges, is.Term)
		}
		is.Term = p.label(s)
	}
	if is.Term == nil {
		panic(p.expected("a term", *s.Peek()))
	}
	is.Owner, is.Term = p.chain(s, is.Term)
	is.Pos = subject.Position().To(is.Term.Pos)
	if s.Peek().Value == "^" {
		if s.Next(); s.Peek().Type != numberToken {
			panic(p.expected("a number", *s.Peek()))
		}
		is.Power = p.number(s)
		is.Pos = is.To(is.Power.Pos)
	}
	return is
}

// awaitsTerm reports whether a sign would start a term, and so is no subtraction.
func awaitsTerm(is *lang.Is) bool {
	return is.Term == nil || lang.Keyword(is.Term.Text) == "not"
}

func (p *parser) isTermWord(token lexer.Token, first bool) bool {
	if token.Type != nameToken {
		return token.Type == numberToken || token.Type == stringToken
	}
	word := lang.Keyword(token.Value)
	if first {
		return word != token.Value && word != "then" || word == "not"
	}
	return word == "not" || word == "" && token.Value != "within" && (token.Value != "cost" || !p.costs)
}

func (p *parser) name(s *stream) *lang.Name {
	if s.Peek().Type != nameToken {
		panic(noMatch{})
	}
	token := *s.Next()
	text := token.Value
	if text[0] == '`' {
		text = strings.ReplaceAll(text[1:len(text)-1], "``", "`")
	}
	return &lang.Name{Pos: p.at(token), Text: text}
}

func (p *parser) label(s *stream) *lang.Name {
	switch token := *s.Peek(); {
	case token.Type == numberToken:
		s.Next()
		return &lang.Name{Pos: p.at(token), Text: token.Value}
	case token.Value == "-":
		negative := p.number(s)
		return &lang.Name{Pos: negative.Pos, Text: negative.Text}
	case token.Type == stringToken:
		text := p.title(s)
		if text.Value == "" || lang.Printable(text.Value) != text.Value {
			panic(lang.Errorf(text, "syntax", "a name cannot be empty or hold control characters"))
		}
		return &lang.Name{Pos: text.Pos, Text: text.Value}
	}
	return p.name(s)
}

func (p *parser) title(s *stream) *lang.String {
	if s.Peek().Type != stringToken {
		panic(noMatch{})
	}
	token := *s.Next()
	text, err := strconv.Unquote(token.Value)
	if err != nil {
		panic(lang.Errorf(p.at(token), "syntax", "this string has an unknown escape").Hintf(`write \\ for a backslash`))
	}
	return &lang.String{Pos: p.at(token), Value: text}
}

func (p *parser) number(s *stream) *lang.Number {
	sign := *s.Peek()
	signed := sign.Value == "-" || sign.Value == "+"
	if signed {
		s.Next()
	}
	token := *s.Peek()
	if token.Type != numberToken && token.Value != "inf" {
		if signed {
			panic(p.expected("a number", token))
		}
		panic(noMatch{})
	}
	s.Next()
	value, err := strconv.ParseFloat(token.Value, 64)
	if err != nil {
		panic(lang.Errorf(p.at(token), "syntax", "this number is too large").Hintf("numbers reach to 1.7e308"))
	}
	literal := &lang.Number{Pos: p.at(token), Value: value, Text: token.Value}
	if sign.Value == "-" {
		return negated(literal, p.at(sign))
	}
	return literal
}

func negated(n *lang.Number, sign lang.Pos) *lang.Number {
	return &lang.Number{Pos: sign.To(n.Pos), Value: -n.Value, Text: "-" + n.Text}
}
