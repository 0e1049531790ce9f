package system

import (
	"math"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/lang"
)

// Style is how a format spells rules and formulas.
type Style struct {
	Keyword  func(string) string // gives if, is, and so on their case
	Also     string              // joins conclusions
	Minus    string              // negates
	Function func(native string) (foreign string, ok bool)
}

// RuleText spells a rule. It brackets every and within an or, since tools differ
// on which binds tighter.
func (style Style) RuleText(rule *lang.Rule) string {
	var text strings.Builder
	word := func(keyword string) { text.WriteString(style.Keyword(keyword) + " ") }
	var spell func(e lang.Expr, within string)
	spell = func(e lang.Expr, within string) {
		switch e := e.(type) {
		case *lang.Is:
			text.WriteString(e.Subject.(*lang.Name).Text + " ")
			word("is")
			for _, hedge := range e.Hedges {
				word(hedge.Text)
			}
			text.WriteString(e.Term.Text)
		case *lang.Unary:
			word("not")
			spell(e.X, e.Op)
		case *lang.Binary:
			if within != "" && within != e.Op {
				text.WriteString("(")
				defer text.WriteString(")")
			}
			spell(e.X, e.Op)
			word(" " + e.Op)
			spell(e.Y, e.Op)
		}
	}
	word("if")
	spell(rule.Condition, "")
	word(" then")
	for i, conclusion := range rule.Conclusions {
		if i > 0 {
			text.WriteString(style.Also)
		}
		spell(conclusion, "")
	}
	if rule.Weight != nil {
		word(" with")
		text.WriteString(lang.FormatNumber(rule.Weight.Value))
	}
	return text.String()
}

// FormulaText spells arithmetic with every operation in brackets, since tools
// differ on precedence too.
func (s *System) FormulaText(style Style, formula lang.Expr) string {
	var text strings.Builder
	var spell func(e lang.Expr)
	join := func(open, between string, parts ...lang.Expr) {
		text.WriteString(open)
		for i, part := range parts {
			if i > 0 {
				text.WriteString(between)
			}
			spell(part)
		}
		text.WriteString(")")
	}
	call := func(at lang.Node, native string, args ...lang.Expr) {
		function, ok := style.Function(native)
		if !ok {
			s.Unsupported(at, "this format's formulas have no %s", native)
		}
		join(function+"(", ", ", args...)
	}
	spell = func(e lang.Expr) {
		switch e := e.(type) {
		case *lang.Name:
			text.WriteString(e.Text)
		case *lang.Number:
			if math.IsInf(e.Value, 0) {
				s.Unsupported(e, "this format's formulas hold only finite numbers")
			}
			if e.Value < 0 {
				join("("+style.Minus, "", negated(e))
			} else {
				text.WriteString(strconv.FormatFloat(e.Value, 'f', -1, 64)) // the sign of an exponent would pass for a minus
			}
		case *lang.Call:
			call(e, e.Func.Text, e.Args...)
		case *lang.Unary:
			if e.Op == "not" {
				call(e, e.Op)
			}
			join("("+style.Minus, "", e.X)
		case *lang.Binary:
			if lang.Precedence(e.Op) <= lang.CompareLevel {
				call(e, e.Op, e.X, e.Y)
			} else if operands := sameSum(e); len(operands) > 2 {
				join("(", " + ", operands...)
			} else {
				join("(", " "+e.Op+" ", e.X, e.Y)
			}
		}
	}
	spell(formula)
	return text.String()
}

// sameSum lists what a chain of + adds, so that a long sum needs no deep brackets.
func sameSum(e *lang.Binary) []lang.Expr {
	if e.Op != "+" {
		return nil
	}
	if left, ok := e.X.(*lang.Binary); ok && left.Op == "+" {
		return append(sameSum(left), e.Y)
	}
	return []lang.Expr{e.X, e.Y}
}
