// Package tree answers questions about syntax that need no names to be known.
package tree

import (
	"github.com/fzr-lang/fzr/lang"
)

// Conjuncts splits literals at each `and`, which means what a comma does.
func Conjuncts(literals []lang.Expr) (list []lang.Expr) {
	for _, literal := range literals {
		list = append(list, lang.Operands(literal, "and")...)
	}
	return list
}

// Unnegated returns a literal without its `not`s, and whether they cancel.
func Unnegated(literal lang.Expr) (lang.Expr, bool) {
	if not, ok := lang.Unparen(literal).(*lang.Unary); ok && not.Op == "not" {
		inner, positive := Unnegated(not.X)
		return inner, !positive
	}
	return lang.Unparen(literal), true
}

// IsBlank reports whether an expression is `_`.
func IsBlank(e lang.Expr) bool {
	name, ok := lang.Unparen(e).(*lang.Name)
	return ok && name.Text == "_"
}

// Spelling is the text that a name, a string or a number stands for.
func Spelling(constant lang.Expr) string {
	switch constant := lang.Unparen(constant).(type) {
	case *lang.Name:
		return constant.Text
	case *lang.String:
		return constant.Value
	}
	return lang.Text(constant)
}

// ConcludedName returns the variable of `name is term` or `name = value`, or nil.
func ConcludedName(conclusion lang.Expr) *lang.Name {
	name, _ := lang.Assignment(conclusion)
	if is, ok := conclusion.(*lang.Is); ok && is.Owner == nil {
		name, _ = is.Subject.(*lang.Name)
	}
	return name
}
