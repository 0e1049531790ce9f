// Package fuzzylite holds the terms and the meaning of fuzzylite 6, which its
// .fll files share with its dialects of .fcl and .fis.
package fuzzylite

import (
	"math"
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
