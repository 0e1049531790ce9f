package system

import (
	"strings"

	"github.com/fzr-lang/fzr/lang"
)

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
