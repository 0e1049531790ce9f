// Package tree answers questions about syntax that need no names to be known.
package compiler

import (
	"github.com/fzr-lang/fzr/lang"
)

// conjuncts splits literals at each `and`, which means what a comma does.
func conjuncts(literals []lang.Expr) (list []lang.Expr) {
	for _, literal := range literals {
		list = append(list, lang.Operands(literal, "and")...)
	}
	return list
}

// unnegated returns a literal without its `not`s, and whether they cancel.
func unnegated(literal lang.Expr) (lang.Expr, bool) {
	if not, ok := lang.Unparen(literal).(*lang.Unary); ok && not.Op == "not" {
		inner, positive := unnegated(not.X)
		return inner, !positive
	}
	return lang.Unparen(literal), true
}

// isBlank reports whether an expression is `_`.
func isBlank(e lang.Expr) bool {
	name, ok := lang.Unparen(e).(*lang.Name)
	return ok && name.Text == "_"
}

// spelling is the text that a name, a string or a number stands for.
func spelling(constant lang.Expr) string {
	switch constant := lang.Unparen(constant).(type) {
	case *lang.Name:
		return constant.Text
	case *lang.String:
		return constant.Value
	}
	return lang.Text(constant)
}

// concludedName returns the variable of `name is term` or `name = value`, or nil.
func concludedName(conclusion lang.Expr) *lang.Name {
	name, _ := lang.Assignment(conclusion)
	if is, ok := conclusion.(*lang.Is); ok && is.Owner == nil {
		name, _ = is.Subject.(*lang.Name)
	}
	return name
}
