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

func (r *reader) expression() lang.Expr { return r.climb(lang.OrLevel) }

// climb reads an expression whose operators bind at least as tightly as level.
func (r *reader) climb(level int) lang.Expr {
	if r.depth++; r.depth > lang.MaxNesting {
		panic(lang.Errorf(r.at(*r.Peek()), "limit", "this expression nests more than %d deep", lang.MaxNesting).
			Hintf("name its parts with var"))
	}
	left, compared := r.prefixed(), false
	for {
		op := operator(*r.Peek())
		binding := lang.Precedence(op)
		if r.startsIn() {
			op, binding = "in", lang.CompareLevel
		}
		if binding < level {
			r.depth--
			return left
		}
		first := *r.Next()
		at := r.at(first)
		if r.operators++; r.operators > maxOperators {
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
			left = r.is(left)
			continue
		}
		if op == "in" {
			left = r.among(left, first.Value != "in")
			continue
		}
		if op != "^" {
			binding++
		}
		right := r.climb(binding)
		left = r.binaries.add(lang.Binary{Pos: left.Position().To(right.Position()), Op: op, X: left, Y: right})
	}
}

// startsIn reports `in (` or `not in` after an operand. Anywhere else, in is a name.
func (r *reader) startsIn() bool {
	token := *r.Peek()
	return token.Value == "in" && r.second().Value == "(" || operator(token) == "not" && r.second().Value == "in"
}

// among reads the rest of `x in (a, b)` after its first word.
func (r *reader) among(x lang.Expr, not bool) lang.Expr {
	if not {
		r.Next()
	}
	if r.Peek().Value != "(" {
		panic(r.expected(`"("`, *r.Peek()))
	}
	items, end := r.items(")")
	if len(items) == 0 {
		panic(lang.Errorf(end, "syntax", "in needs at least one value"))
	}
	return &lang.In{Pos: x.Position().To(end), X: x, Not: not, Items: items}
}

func operator(token lexer.Token) string {
	if token.Type == nameToken {
		return lang.Keyword(token.Value)
	}
	return token.Value
}

func (r *reader) prefixed() lang.Expr {
	at := r.at(*r.Peek())
	switch operator(*r.Peek()) {
	case "not":
		r.Next()
		x := r.climb(lang.NotLevel)
		return &lang.Unary{Pos: at.To(x.Position()), Op: "not", X: x}
	case "+":
		r.Next()
		return r.climb(lang.SignLevel)
	case "-":
		r.Next()
		x := r.climb(lang.SignLevel)
		if literal, ok := x.(*lang.Number); ok && !math.Signbit(literal.Value) {
			return negated(literal, at)
		}
		return &lang.Unary{Pos: at.To(x.Position()), Op: "-", X: x}
	}
	return r.operand()
}

func (r *reader) operand() lang.Expr {
	token := *r.Peek()
	switch {
	case token.Type == numberToken || token.Value == "inf":
		return r.number()
	case token.Type == stringToken:
		return r.title()
	case token.Value == "(":
		r.Next()
		x := r.expression()
		return &lang.Paren{Pos: r.at(token).To(r.closing(")")), X: x}
	case token.Value == "[":
		items, end := r.items("]")
		return &lang.List{Pos: r.at(token).To(end), Items: items}
	case token.Type != nameToken || lang.Keyword(token.Value) == token.Value || token.Value == "THEN":
		panic(r.expected("a value or a condition", token))
	}
	owner, last := r.chain(r.name())
	switch next := r.Peek().Value; {
	case next == "(":
		function := joined(owner, last)
		args, end := r.items(")")
		return &lang.Call{Pos: function.To(end), Func: function, Args: args}
	case owner != nil:
		return &lang.Attribute{Pos: owner.To(last.Pos), Of: owner, Name: last}
	case next == "{" && lang.IsAggregate(token.Value):
		return r.aggregate(last)
	}
	return last
}

// chain reads on through `first.b.c`, and returns its last name and all before
// that, or nil. Only a used model has members that have members.
func (r *reader) chain(first *lang.Name) (owner, last *lang.Name) {
	last = first
	for next := r.dotted(last); next != nil; next = r.dotted(last) {
		qualifies := owner != nil || r.Peek().Value == "("
		if qualifies && !lang.IsAlias(first.Text) || owner != nil && (owner.Dot > 0 || r.Peek().Value == "(") {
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
func (r *reader) reference() *lang.Name {
	first := r.name()
	if member := r.dotted(first); member != nil && lang.IsAlias(first.Text) {
		return lang.Qualified(first, member)
	} else if member != nil {
		panic(lang.Errorf(first, "syntax", "this cannot be the name of a used model"))
	}
	return first
}

// dotted reads `.name` right after a name, and returns nil if there is none.
func (r *reader) dotted(after *lang.Name) *lang.Name {
	if dot := r.Peek(); dot.Value != "." || dot.Pos.Offset != int(after.End) {
		return nil
	}
	if r.second().Type != nameToken {
		return nil
	}
	r.Next()
	return r.name()
}

func (r *reader) items(shut string) (items []lang.Expr, end lang.Pos) {
	for r.Next(); r.Peek().Value != shut; r.Next() {
		items = append(items, r.expression())
		if r.Peek().Value != "," {
			break
		}
	}
	return items, r.closing(shut)
}

func (r *reader) closing(bracket string) lang.Pos {
	if r.Peek().Value != bracket {
		panic(r.expected(strconv.Quote(bracket), *r.Peek()))
	}
	return r.at(*r.Next())
}

// is reads the words after `is`: the last is the term, and the others are hedges.
func (r *reader) is(subject lang.Expr) lang.Expr {
	is := r.phrases.add(lang.Is{Subject: subject})
	for first := true; r.isTermWord(*r.Peek(), first) || r.Peek().Value == "-" && awaitsTerm(is); first = false {
		if is.Term != nil {
			if len(is.Hedges) == lang.MaxNesting {
				panic(lang.Errorf(is.Term, "limit", "this term has more than %d hedges", lang.MaxNesting))
			}
			if is.Term.Text == "NOT" {
				is.Term.Text = "not"
			}
			is.Hedges = append(is.Hedges, is.Term)
		}
		is.Term = r.label()
	}
	if is.Term == nil {
		panic(r.expected("a term", *r.Peek()))
	}
	is.Owner, is.Term = r.chain(is.Term)
	is.Pos = subject.Position().To(is.Term.Pos)
	if r.Peek().Value == "^" {
		if r.Next(); r.Peek().Type != numberToken {
			panic(r.expected("a number", *r.Peek()))
		}
		is.Power = r.number()
		is.Pos = is.To(is.Power.Pos)
	}
	return is
}

// awaitsTerm reports whether a sign would start a term, and so is no subtraction.
func awaitsTerm(is *lang.Is) bool {
	return is.Term == nil || lang.Keyword(is.Term.Text) == "not"
}

func (r *reader) isTermWord(token lexer.Token, first bool) bool {
	if token.Type != nameToken {
		return token.Type == numberToken || token.Type == stringToken
	}
	word := lang.Keyword(token.Value)
	if first {
		return word != token.Value && word != "then" || word == "not"
	}
	return word == "not" || word == "" && token.Value != "within" && (token.Value != "cost" || r.in != engineBody)
}

func (r *reader) name() *lang.Name {
	if r.Peek().Type != nameToken {
		panic(noMatch{})
	}
	token := *r.Next()
	text := token.Value
	if text[0] == '`' {
		text = strings.ReplaceAll(text[1:len(text)-1], "``", "`")
	}
	return r.names.add(lang.Name{Pos: r.at(token), Text: text})
}

func (r *reader) label() *lang.Name {
	switch token := *r.Peek(); {
	case token.Type == numberToken:
		r.Next()
		return &lang.Name{Pos: r.at(token), Text: token.Value}
	case token.Value == "-":
		negative := r.number()
		return &lang.Name{Pos: negative.Pos, Text: negative.Text}
	case token.Type == stringToken:
		text := r.title()
		if text.Value == "" || lang.Printable(text.Value) != text.Value {
			panic(lang.Errorf(text, "syntax", "a name cannot be empty or hold control characters"))
		}
		return &lang.Name{Pos: text.Pos, Text: text.Value}
	}
	return r.name()
}

func (r *reader) title() *lang.String {
	if r.Peek().Type != stringToken {
		panic(noMatch{})
	}
	token := *r.Next()
	text, err := strconv.Unquote(token.Value)
	if err != nil {
		panic(lang.Errorf(r.at(token), "syntax", "this string has an unknown escape").Hintf(`write \\ for a backslash`))
	}
	return &lang.String{Pos: r.at(token), Value: text}
}

func (r *reader) number() *lang.Number {
	sign := *r.Peek()
	signed := sign.Value == "-" || sign.Value == "+"
	if signed {
		r.Next()
	}
	token := *r.Peek()
	if token.Type != numberToken && token.Value != "inf" {
		if signed {
			panic(r.expected("a number", token))
		}
		panic(noMatch{})
	}
	r.Next()
	value, err := numberValue(token.Value)
	if err != nil {
		panic(lang.Errorf(r.at(token), "syntax", "this number is too large").Hintf("numbers reach to 1.7e308"))
	}
	literal := &lang.Number{Pos: r.at(token), Value: value, Text: token.Value}
	if sign.Value == "-" {
		return negated(literal, r.at(sign))
	}
	return literal
}

// numberValue reads a number, or a duration as its seconds.
func numberValue(text string) (float64, error) {
	digits := strings.TrimRight(text, "mshd")
	x, err := strconv.ParseFloat(digits, 64)
	if milliseconds := units[text[len(digits):]]; milliseconds != 0 {
		if x = x * milliseconds / 1000; math.IsInf(x, 0) {
			err = strconv.ErrRange
		}
	}
	return x, err
}

func negated(n *lang.Number, sign lang.Pos) *lang.Number {
	return &lang.Number{Pos: sign.To(n.Pos), Value: -n.Value, Text: "-" + n.Text}
}

// aggregate reads the braces after an aggregate's name, or after a bound's limit.
func (r *reader) aggregate(function *lang.Name) *lang.Aggregate {
	if r.Peek().Value != "{" {
		panic(r.expected(`"{"`, *r.Peek()))
	}
	a := &lang.Aggregate{Pos: r.at(*r.Peek()), Func: function}
	if function != nil {
		a.Pos = function.Pos
	}
	if a.Body = r.list(); r.Peek().Value == ":" {
		a.Values, a.Body = a.Body, r.list()
	}
	a.Pos = a.To(r.closing("}"))
	return a
}

// list skips one token, and reads one or more expressions parted by commas.
func (r *reader) list() (items []lang.Expr) {
	for len(items) == 0 || r.Peek().Value == "," {
		r.Next()
		items = append(items, r.expression())
	}
	return items
}

// given reads an expression, or a fact with its degree.
func (r *reader) given() given {
	fact := r.expression()
	if operator(*r.Peek()) != "with" {
		return fact
	}
	r.Next()
	degree := r.expression()
	return &lang.With{Pos: fact.Position().To(degree.Position()), Fact: fact, Degree: degree}
}

// literals reads a clause's body, in which each expression has the limits to itself.
func (r *reader) literals() literals {
	body := &lang.List{Items: []lang.Expr{r.expression()}}
	for r.Peek().Value == "," {
		r.Next()
		r.operators = 0
		body.Items = append(body.Items, r.expression())
	}
	return body
}

// cell reads one cell of a table, and returns nil for an empty one.
func (r *reader) cell() cell {
	switch token := r.Peek(); {
	case token.Value == "-" && (r.second().Type != numberToken || !touch(*token, r.second())): // or else it is a sign
		r.Next()
		return nil
	case token.Type == nameToken && token.Value != "inf":
		return r.name()
	}
	return r.number()
}
