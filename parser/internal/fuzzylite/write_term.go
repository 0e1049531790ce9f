package fuzzylite

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/system"
)

// Style is how fuzzylite spells rules and formulas.
var Style = system.Style{
	Keyword: func(word string) string { return word }, Also: " and ", Minus: "~",
	Function: func(native string) (string, bool) {
		if foreign, ok := system.OperatorFunctions.Foreign(native); ok {
			return foreign, true
		}
		return native, slices.Contains(sharedFunctions, native)
	},
}

// sharedFunctions mean the same in fuzzylite, or are restated before they are written.
var sharedFunctions = strings.Fields(`min max clamp abs round floor ceil sqrt exp log log10 log1p
	sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh`)

// TermWriter spells the terms of a system.
type TermWriter struct {
	*system.System
	inputs map[string]int
	order  map[*system.Variable]int
}

// NewTermWriter is for a system whose names are final.
func NewTermWriter(s *system.System) TermWriter {
	w := TermWriter{s, s.InputIndex(), map[*system.Variable]int{}}
	for i, v := range slices.Concat(s.Inputs(), s.Outputs()) {
		w.order[v] = i
	}
	return w
}

// Text spells a term as its class and parameters.
func (w TermWriter) Text(v *system.Variable, term *lang.Term) string {
	if system.IsInterval(term.Value) {
		w.Unsupported(term, "this format has no type-2 terms").Hintf("convert to .fis")
		return ""
	}
	shape, isShape := system.ShapeOf(term.Value)
	if !isShape && v.Weighted() {
		shape, isShape = asInverse(v, term.Value)
	}
	if isShape {
		return shapeText(shape)
	}
	formula := w.asFuzzyliteSees(v, term.Value)
	if !v.Weighted() { // fzr holds a degree to 0..1 by itself
		formula = unit(formula)
	} else if number, ok := formula.(*lang.Number); ok {
		return Constant + " " + system.List(number.Value)
	} else if factors, ok := system.Coefficients(formula, w.inputs); ok {
		return Linear + " " + system.List(factors...)
	}
	return Function + " " + w.FormulaText(Style, w.withArgument(v, formula))
}

func shapeText(shape system.Shape) string {
	if shape.Name == "singleton" {
		shape.Name, shape.Params = "rectangle", []float64{shape.Params[0], shape.Params[0]}
	}
	class, params, _ := Forms.Write(shape)
	if shape.Height != 1 {
		params = append(params, shape.Height)
	}
	return class + " " + system.List(params...)
}

func unit(formula lang.Expr) lang.Expr {
	const held = system.Template("min(max(a, 0), 1)")
	if call, ok := formula.(*lang.Call); ok && len(call.Args) == 2 {
		if inner, ok := call.Args[0].(*lang.Call); ok && len(inner.Args) == 2 && lang.Text(held.Fill(call, inner.Args[0])) == lang.Text(call) {
			return formula
		}
	}
	return held.Fill(formula, formula)
}

// withArgument writes x for the firing degree, or for the owner's own value.
func (w TermWriter) withArgument(owner *system.Variable, formula lang.Expr) lang.Expr {
	return system.Rewrite(formula, func(e lang.Expr) lang.Expr {
		call, isCall := e.(*lang.Call)
		name, isName := e.(*lang.Name)
		switch {
		case isCall && call.Func.Text == "firing", isName && name.Text == owner.Name.Text:
			return system.Name(e, argument)
		case isName && name.Text == argument:
			w.Unsupported(e, "in fuzzylite's formulas, x is the term's argument").Hintf("give this variable another name")
		}
		return e
	})
}

// asFuzzyliteSees restates a formula of one of the owner's terms with fuzzylite's
// functions, and its inputs that are already held to their ranges.
func (w TermWriter) asFuzzyliteSees(owner *system.Variable, formula lang.Expr) lang.Expr {
	held := map[lang.Expr]bool{} // the names that stood in a clamp to their range
	formula = system.Rewrite(formula, func(e lang.Expr) lang.Expr {
		call, ok := e.(*lang.Call)
		if !ok {
			return e
		}
		switch name := call.Func.Text; {
		case name == "clamp" && w.isHeld(call):
			held[call.Args[0]] = true
			return call.Args[0]
		case name == "clamp":
			return system.Template("min(max(a, b), c)").Fill(call, call.Args...)
		case name == "min" || name == "max":
			folded := call.Args[0]
			for _, next := range call.Args[1:] {
				folded = system.Call(call, name, folded, next)
			}
			return folded
		}
		return e
	})
	return system.Substitute(formula, func(name *lang.Name) lang.Expr {
		switch v := w.Variable(name.Text); {
		case v == owner:
		case v.IsInput() && v.Outside == system.Saturate && !held[name]:
			w.Unsupported(name, "fuzzylite would read %s only as it is held to its range", name.Text).
				Hintf("write clamp(%s, %s, %s), if that is what you mean", name.Text, lang.FormatNumber(v.Low), lang.FormatNumber(v.High))
		case !v.IsInput() && w.order[v] > w.order[owner]:
			w.Unsupported(name, "fuzzylite works out %s only after this formula", name.Text).Hintf("an output's formula can read the outputs declared above it")
		}
		return name
	})
}

// isHeld reports whether a clamp does just what lock-range does.
func (w TermWriter) isHeld(clamp *lang.Call) bool {
	name, isName := clamp.Args[0].(*lang.Name)
	ends, _ := system.Values(clamp.Args[1:])
	if !isName {
		return false
	}
	v := w.Variable(name.Text)
	return v.IsInput() && v.Outside == system.Saturate && slices.Equal(ends, []float64{v.Low, v.High})
}
