package fcl

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/fuzzylite"
	"github.com/fzr-lang/fzr/parser/internal/system"
)

// term reads `name := membership`.
func (r *reader) term(v *system.Variable) *lang.Term {
	name := r.in.Word("the term's name")
	r.assignment()
	value := r.membership(v)
	if earlier := v.Term(name.Text); earlier != nil && !r.FromFuzzylite { // in jFuzzyLogic the last one counts
		earlier.Value = value
		return earlier
	}
	return v.AddTerm(name, value)
}

func (r *reader) membership(v *system.Variable) lang.Expr {
	start, word := r.in.Here(), r.in.PeekWord()
	switch form := forms.Find(word); {
	case strings.HasPrefix(r.in.Rest(), "("):
		return r.varying(v, system.Call(start, "points", r.points()...))
	case strings.EqualFold(word, "FUNCTION") && !r.FromFuzzylite:
		r.in.Word("")
		return system.Call(start, fuzzylite.Function, system.Substitute(functions.Functions(r.in.Formula()), r.scope.declared))
	case strings.EqualFold(word, "SINGLETONS"):
		panic(lang.Errorf(start, "unsupported", "a term cannot be several singletons").Hintf("make a term of each, and conclude it WITH its degree"))
	case form != nil && word != "Cosine": // which is how fuzzylite spells its own
		r.in.Word("")
		return r.shape(v, start, form)
	case r.atParameter() && fuzzylite.Forms.Find(word) == nil:
		return r.parameter()
	}
	class := r.in.Word("a shape, a number or points")
	slices.Concat(forms, fuzzylite.Forms).Read(class)
	r.FromFuzzylite = true
	return fuzzylite.ReadTerm(class, r.in)
}

// A parameter is a number or a variable.
func (r *reader) atParameter() bool {
	return r.in.AtNumber() || r.scope.variable(r.in.PeekWord()) != nil
}

func (r *reader) parameter() lang.Expr {
	if !r.in.AtNumber() && r.atParameter() {
		return r.scope.declared(r.in.Word(""))
	}
	return system.NotNaN(r.in.Number())
}

func (r *reader) points() (params []lang.Expr) {
	for r.in.Accept("(") {
		params = system.Append(params, r.parameter())
		r.in.Expect(",")
		params = system.Append(params, r.parameter())
		r.in.Expect(")")
		r.in.Accept(",")
	}
	return params
}

func (r *reader) shape(v *system.Variable, start lang.Pos, form *system.Form) lang.Expr {
	var params []lang.Expr
	for len(params) < len(form.Order) && r.atParameter() {
		params = append(params, r.parameter())
	}
	call, _ := form.Read(r.in.Since(start), params)
	p, fixed := system.Values(call.Args)
	switch {
	case fixed && form.Native == "cosine":
		return system.CallOf(call, "cosine", p[0], 2*p[1])
	case fixed && form.Native == "sigmoid_difference" && (p[1] != p[3] || p[1]*(p[2]-p[0]) < 0): // it is 0 where they cross over
		return system.Template("max(0, sigmoid(a, b) - sigmoid(c, d))").Fill(call, call.Args...)
	}
	return r.varying(v, call)
}

// varying makes a formula of a shape whose parameters are variables.
func (r *reader) varying(v *system.Variable, shape *lang.Call) lang.Expr {
	if _, fixed := system.Values(shape.Args); fixed {
		return shape
	}
	if formula := system.DegreeAt(shape, system.Name(shape, v.Name.Text)); formula != nil && v.IsInput() {
		return formula
	}
	panic(lang.Errorf(shape, "unsupported", "this term's parameters must be numbers").
		Hintf("variables can move an input's points, TRIAN, TRAPE, GAUSS, GBELL and SIGM"))
}
