package fis

import (
	"math"
	"strings"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/fuzzylite"
	"github.com/fzr-lang/fzr/parser/internal/system"
)

// term reads `'name':'type',[parameters]`, and for type-2 `,[scale],[lags]`.
func (r *reader) term(v *system.Variable, key *lang.Name, in *system.Scanner) *lang.Term {
	name := quotedName(in)
	if name.Text == "" {
		name = system.Name(key, strings.ToLower(key.Text))
	}
	term := v.AddTerm(name, system.Number(name, 0)) // whatever its faults, later terms keep their numbers
	in.Expect(":")
	in.Accept("'")
	kind := in.Word("a kind of term, such as trimf")
	in.Accept("'")
	in.Accept(",")
	form := forms.Read(kind)
	if form.Native == fuzzylite.Function {
		in.Expect("[")
		term.Value = fuzzylite.ReadTerm(kind, in)
		in.Expect("]")
		return term
	}
	params := vector(in)
	if p, _ := system.Values(params); form.Native == fuzzylite.Constant && !r.FromFuzzylite && len(p) > 1 && p[0] == 0 && p[len(p)-1] != 0 {
		panic(lang.Errorf(in.Since(kind.Pos), "arguments", "this constant could be its first number, or its last as in a linear term").
			Hintf("leave only the one that is meant"))
	}
	if !r.FromFuzzylite && form.Order != nil { // where fuzzylite has a height, MATLAB has nothing
		params = params[:min(len(params), len(form.Order))]
	}
	term.Value = fuzzylite.Term(in.Since(kind.Pos), form, params)
	if shape, ok := system.ShapeOf(term.Value); ok {
		term.Value = withoutSlant(asStep(shape, form)).Expr(term.Value)
		if p := shape.Params; shape.Name == "trapezoid" && p[0] < p[1] && p[1] > p[2] && p[2] < p[3] { // MATLAB lets the sides cross
			sides := system.Call(kind, "min", system.CallOf(kind, "ramp", p[0], p[1]), system.CallOf(kind, "ramp", p[3], p[2]))
			term.Value = system.Scaled(system.Number(kind, shape.Height), sides)
		}
	}
	if in.Accept(",") {
		term.Value = readInterval(term.Value, in)
	}
	return term
}

// quotedName reads up to the last quote before the colon, so a name may hold either.
func quotedName(in *system.Scanner) *lang.Name {
	if !strings.HasPrefix(in.Rest(), "'") {
		return in.Word("a name in quotes")
	}
	rest := in.Rest()
	for end := 1; end < len(rest); end++ {
		if rest[end] == '\'' && strings.HasPrefix(strings.TrimLeft(rest[end+1:], " \t"), ":") {
			name := in.Take(end + 1)
			name.Text = strings.TrimSpace(rest[1:end])
			return system.Legible(name)
		}
	}
	panic(lang.Errorf(in.Here(), "syntax", "this name is never closed").Hintf("a term reads: MF1='low':'trimf',[0 1 2]"))
}

// asStep gives the step that MATLAB makes of a slope with no room to rise in.
func asStep(shape system.Shape, form *system.Form) system.Shape {
	rises, falls := form.Foreign == "smf" || form.Foreign == "linsmf", form.Foreign == "zmf" || form.Foreign == "linzmf"
	if !rises && !falls {
		return shape
	}
	p := shape.Params
	switch middle := (p[0] + p[1]) / 2; {
	case p[form.Order[0]] < p[form.Order[1]]:
	case rises:
		shape.Name, shape.Params = "rectangle", []float64{middle, math.Inf(1)}
	default:
		shape.Name, shape.Params = "rectangle", []float64{math.Inf(-1), middle}
	}
	return shape
}
