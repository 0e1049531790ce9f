package fis

import (
	"math"
	"strings"

	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/system"
	"github.com/fzr-lang/fzr/stdlib"
)

// element reads one number of a vector. MATLAB evaluates the vector, so it may be arithmetic.
func element(in *system.Scanner) *lang.Number {
	size := elementLength(in.Rest())
	if size == 0 {
		panic(in.Expected("a number"))
	}
	at := in.Take(size).Pos
	if plain := system.NewScanner(at); plain.AtNumber() {
		if number := plain.Number(); plain.Done() {
			return number
		}
	}
	arithmetic := system.NewScanner(at)
	formula := arithmetic.Formula()
	if !arithmetic.Done() {
		panic(arithmetic.Expected("a number"))
	}
	return system.NotNaN(system.Number(at, evaluate(formula)))
}

// elementLength follows MATLAB: a blank ends an element unless it stands beside an
// operator, so [1 - 2] is one number and [1 -2] is two.
func elementLength(text string) int {
	depth, end := 0, 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == ' ' || c == '\t':
			continue
		case c == ']' || c == ',' && depth == 0:
			return end
		case depth == 0 && 0 < end && end < i && !strings.ContainsAny(text[end-1:end], "+-*/^") && !continues(text[i:]):
			return end
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
		end = i + 1
	}
	return end
}

// continues reports whether text after a blank starts with an operator, and not with a sign.
func continues(text string) bool {
	return strings.ContainsAny(text[:1], "*/^") || strings.HasPrefix(text, "+ ") || strings.HasPrefix(text, "- ")
}

func evaluate(e lang.Expr) float64 {
	switch e := e.(type) {
	case *lang.Number:
		return e.Value
	case *lang.Name:
		if e.Text == "pi" {
			return math.Pi
		}
	case *lang.Unary:
		return -evaluate(e.X)
	case *lang.Binary:
		tower, ok := e.Y.(*lang.Binary)
		if strings.ContainsAny(e.Op, "+-*/^") && (!ok || e.Op != "^" || tower.Op != "^") { // MATLAB reads a^b^c from the left
			return op.Operator(e.Op).Row().Func.Binary(evaluate(e.X), evaluate(e.Y))
		}
	case *lang.Call:
		if f := stdlib.Functions.Find(e.Func.Text); f != nil && !f.Special && f.Reserved && f.Op.Arity() == 1 && len(e.Args) == 1 {
			return f.Op.Row().Func.Unary(evaluate(e.Args[0]))
		}
	}
	panic(lang.Errorf(e, "syntax", "expected a number, found %.40q", lang.Text(e)).Hintf("arithmetic on numbers and pi is read too"))
}
