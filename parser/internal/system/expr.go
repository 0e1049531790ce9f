package system

import (
	"math"
	"strings"

	"github.com/fzr-lang/fzr/lang"
)

// Name makes a name at the position of a node.
func Name(at lang.Node, text string) *lang.Name { return &lang.Name{Pos: at.Position(), Text: text} }

// Number makes a number at the position of a node.
func Number(at lang.Node, value float64) *lang.Number {
	return &lang.Number{Pos: at.Position(), Value: value + 0} // no -0
}

// Call makes a call at the position of a node.
func Call(at lang.Node, function string, args ...lang.Expr) *lang.Call {
	return &lang.Call{Pos: at.Position(), Func: Name(at, function), Args: args}
}

// CallOf is Call with numbers as the arguments.
func CallOf(at lang.Node, function string, args ...float64) *lang.Call {
	call := Call(at, function)
	for _, arg := range args {
		call.Args = append(call.Args, Number(at, arg))
	}
	return call
}

// Binary joins two expressions.
func Binary(op string, x, y lang.Expr) lang.Expr {
	return &lang.Binary{Pos: x.Position().To(y.Position()), Op: op, X: x, Y: y}
}

// negated is -x.
func negated(x lang.Expr) lang.Expr {
	if number, ok := x.(*lang.Number); ok {
		return Number(x, -number.Value)
	}
	return &lang.Unary{Pos: x.Position(), Op: "-", X: x}
}

// NotNaN refuses nan, which fzr cannot spell.
func NotNaN(n *lang.Number) *lang.Number {
	if math.IsNaN(n.Value) {
		panic(lang.Errorf(n, "value", "a number is needed here, and nan is none"))
	}
	return n
}

// Finite refuses nan and inf.
func Finite(n *lang.Number) *lang.Number {
	if math.IsInf(NotNaN(n).Value, 0) {
		panic(lang.Errorf(n, "value", "this is not a finite number"))
	}
	return n
}

// Values returns the numbers in a list, if it holds nothing else.
func Values(list []lang.Expr) (values []float64, ok bool) {
	for _, e := range list {
		number, ok := e.(*lang.Number)
		if !ok {
			return nil, false
		}
		values = append(values, number.Value)
	}
	return values, true
}

// Rewrite copies an expression without its parentheses, and passes each part of
// the copy through change, from the leaves up.
func Rewrite(e lang.Expr, change func(lang.Expr) lang.Expr) lang.Expr {
	switch e := e.(type) {
	case *lang.Paren:
		return Rewrite(e.X, change)
	case *lang.Unary, *lang.Binary, *lang.Call:
		return change(lang.MapOperands(e, func(x lang.Expr) lang.Expr { return Rewrite(x, change) }))
	}
	return change(e)
}

// Substitute replaces each name in an expression.
func Substitute(e lang.Expr, value func(*lang.Name) lang.Expr) lang.Expr {
	return Rewrite(e, func(e lang.Expr) lang.Expr {
		if name, ok := e.(*lang.Name); ok {
			return value(name)
		}
		return e
	})
}

// Folded works out the arithmetic on plain numbers.
func Folded(e lang.Expr) lang.Expr {
	return Rewrite(e, func(e lang.Expr) lang.Expr {
		switch e := e.(type) {
		case *lang.Unary:
			if e.Op == "-" {
				return negated(e.X)
			}
		case *lang.Binary:
			if p, ok := Values([]lang.Expr{e.X, e.Y}); ok {
				value, known := map[string]float64{"+": p[0] + p[1], "-": p[0] - p[1], "*": p[0] * p[1], "/": p[0] / p[1]}[e.Op]
				if known && !math.IsNaN(value) {
					return Number(e, value)
				}
			}
		}
		return e
	})
}

// Template is a Formula whose names are single letters: a, b and so on stand for
// its arguments.
type Template string

func (t Template) parse() lang.Expr {
	return NewScanner(lang.NewSource("", string(t)).At(0, len(t))).Formula()
}

// Fill puts the arguments in, and places the result at a node.
func (t Template) Fill(at lang.Node, args ...lang.Expr) lang.Expr {
	return Rewrite(t.parse(), func(e lang.Expr) lang.Expr {
		switch e := e.(type) {
		case *lang.Name:
			return args[e.Text[0]-'a']
		case *lang.Number:
			e.Pos = at.Position()
		case *lang.Unary:
			e.Pos = at.Position()
		case *lang.Binary:
			e.Pos = at.Position()
		case *lang.Call:
			return Call(at, e.Func.Text, e.Args...)
		}
		return e
	})
}

// Guess returns the numbers that stand in a formula where the template has its
// first arguments, and 0 for those that it cannot find.
func (t Template) Guess(formula lang.Expr, count int) []float64 {
	args := make([]float64, count)
	var match func(pattern, e lang.Expr)
	match = func(pattern, e lang.Expr) {
		name, isName := pattern.(*lang.Name)
		if number, ok := e.(*lang.Number); ok && isName && int(name.Text[0]-'a') < count {
			args[name.Text[0]-'a'] = number.Value
		}
		patterns, parts := below(pattern), below(e)
		for i := range min(len(patterns), len(parts)) {
			match(patterns[i], parts[i])
		}
	}
	match(t.parse(), formula)
	return args
}

// below lists the operands or arguments of an expression.
func below(e lang.Expr) (parts []lang.Expr) {
	lang.Inspect(e, func(part lang.Expr) bool {
		if part != e {
			parts = append(parts, part)
		}
		return part == e
	})
	return parts
}

// Linear is the sum of the variables, each times its factor, and of any factor
// left over.
func Linear(at lang.Node, factors []lang.Expr, variables []*Variable) (sum lang.Expr) {
	for i, e := range factors {
		factor := Finite(e.(*lang.Number)).Value
		if factor == 0 {
			continue
		}
		op := "+"
		if sum != nil && factor < 0 {
			op, factor = "-", -factor
		}
		var part lang.Expr = Number(e, factor)
		if i < len(variables) && factor == 1 {
			part = Name(e, variables[i].Name.Text)
		} else if i < len(variables) {
			part = Binary("*", part, Name(e, variables[i].Name.Text))
		}
		if sum != nil {
			part = Binary(op, sum, part)
		}
		sum = part
	}
	if sum == nil {
		return Number(at, 0)
	}
	return sum
}

// Chain joins one or more expressions from the left.
func Chain(op string, operands []lang.Expr) lang.Expr {
	if len(operands) > maxOperators {
		panic(tooLong(operands[maxOperators]))
	}
	chain := operands[0]
	for _, next := range operands[1:] {
		chain = Binary(op, chain, next)
	}
	return chain
}

func tooLong(at lang.Node) *lang.Diagnostic {
	return lang.Errorf(at, "limit", "this expression has more than %d operators", maxOperators)
}

// OperatorFunctions are the operators that a formula can spell as functions.
var OperatorFunctions = Spellings{
	{"gt", ">"}, {"ge", ">="}, {"eq", "="}, {"neq", "!="}, {"le", "<="}, {"lt", "<"}, {"pow", "^"}, {"fmod", "%"},
}

// Formula reads arithmetic as fuzzylite and jFuzzyLogic spell it.
func (s *Scanner) Formula() lang.Expr {
	s.operators = 0
	return s.formula()
}

func (s *Scanner) formula() lang.Expr {
	product := func() lang.Expr { return s.chain(s.signed, Binary, "*", "/", "%") }
	sum := func() lang.Expr { return s.chain(product, Binary, "+", "-") }
	return s.chain(func() lang.Expr { return s.chain(sum, logical, "and") }, logical, "or")
}

func logical(op string, x, y lang.Expr) lang.Expr { return Binary(op, truth(x), truth(y)) }

// truth makes a condition of a number, which is true only if it is 1.
func truth(e lang.Expr) lang.Expr {
	if binary, ok := e.(*lang.Binary); ok && lang.Precedence(binary.Op) <= lang.CompareLevel {
		return e
	}
	return Binary("=", e, Number(e, 1))
}

func (s *Scanner) signed() lang.Expr {
	switch {
	case s.Accept("-"):
		return negated(s.nested(s.signed))
	case s.Accept("+"):
		return s.nested(s.signed)
	}
	base := s.operand()
	if s.Accept("^") || s.Accept("**") {
		return Binary("^", base, s.nested(s.signed))
	}
	return base
}

func (s *Scanner) operand() lang.Expr {
	switch {
	case s.Accept("~"): // it binds tighter than a power
		return negated(s.nested(s.operand))
	case s.Accept("!"):
		x := s.nested(s.operand)
		return Binary("!=", x, Number(x, 1))
	case s.Accept("("):
		inner := s.nested(s.formula)
		s.Expect(")")
		return inner
	case s.AtNumber():
		return NotNaN(s.Number())
	}
	rest := s.Rest()
	size := len(rest) - len(strings.TrimLeftFunc(rest, func(r rune) bool { return r == '.' || lang.IsNameRune(r, false) }))
	if size == 0 {
		panic(s.Expected("a number or a name"))
	}
	name := s.Take(size)
	if s.Accept("(") {
		return s.call(name)
	}
	return name
}

func (s *Scanner) call(name *lang.Name) lang.Expr {
	var args []lang.Expr
	for !s.Accept(")") {
		if args != nil {
			s.Expect(",")
		}
		args = Append(args, s.nested(s.formula))
	}
	if op, ok := OperatorFunctions.Native(name.Text); ok && len(args) == 2 {
		return Binary(op, args[0], args[1])
	}
	return &lang.Call{Pos: s.Since(name.Pos), Func: Name(name, strings.ToLower(name.Text)), Args: args}
}

// Functions gives fzr's names to the functions that a format calls otherwise.
func (list Spellings) Functions(formula lang.Expr) lang.Expr {
	return Rewrite(formula, func(e lang.Expr) lang.Expr {
		if call, ok := e.(*lang.Call); ok {
			if native, ok := list.Native(call.Func.Text); ok {
				call.Func = Name(call.Func, native)
			}
		}
		return e
	})
}
