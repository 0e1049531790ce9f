// Package fuzzylite holds the terms and the meaning of fuzzylite 6, which its
// .fll files share with its dialects of .fcl and .fis.
package fuzzylite

import (
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/system"
)

// The classes of terms that are not plain shapes.
const (
	Binary   = "Binary"
	Constant = "Constant"
	Function = "Function"
	Linear   = "Linear"
)

// Forms are fuzzylite's classes of terms.
var Forms = system.Forms{
	{Foreign: "Triangle", Native: "triangle", Order: []int{0, 1, 2}},
	{Foreign: "Trapezoid", Native: "trapezoid", Order: []int{0, 1, 2, 3}},
	{Foreign: "Rectangle", Native: "rectangle", Order: []int{0, 1}},
	{Foreign: "Ramp", Native: "ramp", Order: []int{0, 1}},
	{Foreign: "Discrete", Native: "points"},
	{Foreign: "Gaussian", Native: "gauss", Order: []int{0, 1}},
	{Foreign: "GaussianProduct", Native: "gauss2", Order: []int{0, 1, 2, 3}},
	{Foreign: "Bell", Native: "bell", Order: []int{0, 1, 2}},
	{Foreign: "Sigmoid", Native: "sigmoid", Order: []int{0, 1}},
	{Foreign: "SigmoidDifference", Native: "sigmoid_difference", Order: []int{0, 1, 3, 2}},
	{Foreign: "SigmoidProduct", Native: "sigmoid_product", Order: []int{0, 1, 3, 2}},
	{Foreign: "SShape", Native: "s_shape", Order: []int{0, 1}},
	{Foreign: "ZShape", Native: "z_shape", Order: []int{0, 1}},
	{Foreign: "PiShape", Native: "pi_shape", Order: []int{0, 1, 2, 3}},
	{Foreign: "Concave", Native: "concave", Order: []int{0, 1}},
	{Foreign: "Cosine", Native: "cosine", Order: []int{0, 1}},
	{Foreign: "Spike", Native: "spike", Order: []int{0, 1}},
	{Foreign: Binary, Native: Binary, Order: []int{0, 1}},
	{Foreign: Constant, Native: Constant, Order: []int{0}},
	{Foreign: "Arc", Native: "Arc", Order: []int{0, 1}},
	{Foreign: "SemiEllipse", Native: "SemiEllipse", Order: []int{0, 1}},
	{Foreign: Function, Native: Function},
	{Foreign: Linear, Native: Linear},
}

// curves are the shapes that pyfuzzylite 8 adds, as formulas of a.
var curves = map[string]system.Template{
	"Arc":         "sqrt(1 - clamp((c - a)/(c - b), 0, 1)^2)",
	"SemiEllipse": "sqrt(max(0, 1 - ((2*a - b - c)/(c - b))^2))",
}

// ReadTerm reads the parameters of a class. A Linear term stays a call of that
// name, and a Function keeps its x, until Interpret knows the whole system.
func ReadTerm(class *lang.Name, in *system.Scanner) lang.Expr {
	form := Forms.Read(class)
	if form.Native == Function {
		return system.Call(class, Function, system.Spellings{{"fabs", "abs"}}.Functions(in.Formula()))
	}
	params := in.Numbers()
	return Term(in.Since(class.Pos), form, params)
}

// Term is ReadTerm for parameters that are read. A surplus one is the height.
func Term(at lang.Node, form *system.Form, params []lang.Expr) lang.Expr {
	if form.Native == Linear {
		return system.Call(at, Linear, params...)
	}
	call, surplus := form.Read(at, params)
	var shape lang.Expr = call
	switch p, _ := system.Values(call.Args); {
	case form.Native == Constant:
		return system.Finite(call.Args[0].(*lang.Number))
	case form.Native == Binary && p[1] > p[0]:
		shape = system.CallOf(at, "rectangle", p[0], math.Inf(1))
	case form.Native == Binary:
		shape = system.CallOf(at, "rectangle", math.Inf(-1), p[0])
	case form.Native == "bell" && p[2] < 0: // training in other tools can turn it upside down
		shape = system.Binary("-", system.Number(at, 1), system.CallOf(at, "bell", p[0], p[1], -p[2]))
	case curves[form.Native] != "":
		shape = curves[form.Native].Fill(at, system.Name(at, argument), call.Args[0], call.Args[1])
	}
	if len(surplus) > 0 {
		shape = system.Scaled(surplus[0].(*lang.Number), shape)
	}
	if curves[form.Native] != "" {
		return system.Call(at, Function, shape)
	}
	return shape
}

// ValidName drops the characters that fuzzylite drops from a name, but keeps
// letters of every alphabet.
func ValidName(name *lang.Name) *lang.Name {
	valid := strings.Map(func(r rune) rune {
		if r == '.' || lang.IsNameRune(r, false) {
			return r
		}
		return -1
	}, system.Legible(name).Text)
	switch valid {
	case "":
		return system.Name(name, "unnamed")
	case name.Text:
		return name
	}
	return system.Name(name, valid)
}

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
