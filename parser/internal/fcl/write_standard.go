package fcl

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/system"
)

var standardStyle = system.Style{
	Keyword: strings.ToUpper, Also: ", ", Minus: "0 - ",
	Function: func(native string) (string, bool) {
		if foreign, ok := functions.Foreign(native); ok {
			return foreign, true
		}
		return native, slices.Contains([]string{"exp", "sin", "cos", "tan", "abs"}, native)
	},
}

// adaptToStandard reports what the standard and jFuzzyLogic cannot say.
func (w *writer) adaptToStandard() {
	for v := range w.Read() {
		if v.Pass != "value" {
			w.Unsupported(v, "in this format, rules read only the defuzzified value of %s", v.Name.Text)
		}
	}
	for _, rule := range w.Rules {
		system.Phrases(rule.Condition, func(is *lang.Is) {
			if is.Power != nil || is.Term.Text == "any" || len(is.Hedges) > 1 || len(is.Hedges) == 1 && is.Hedges[0].Text != "not" {
				w.Unsupported(is, "this format has no hedge but not")
			}
		})
	}
	concluded := map[*lang.Term]bool{}
	for _, is := range w.Conclusions {
		concluded[w.Subject(is).Term(is.Term.Text)] = true
		if system.Hedged(is) {
			w.Unsupported(is, "in this format, a conclusion has no hedge")
		}
	}
	for _, v := range w.Outputs() {
		if v.Weighted() && slices.ContainsFunc(v.Terms, v.IsSet) {
			w.Unsupported(v, "this format has no Tsukamoto rules")
		}
		if v.Defuzzify == system.WeightedAverage {
			v.Defuzzify, v.Aggregate = system.Centroid, "sum"
		}
		if v.Outside == system.Saturate || v.Previous && v.Default != nil {
			w.Unsupported(v, "this format can neither hold an output to its range, nor give it two defaults")
		}
		w.checkNumbers(v, concluded)
	}
}

// checkNumbers refuses the numbers that accumulation would join where fzr does not.
func (w *writer) checkNumbers(v *system.Variable, concluded map[*lang.Term]bool) {
	seen := map[string]bool{}
	for _, term := range v.Terms {
		text := lang.Text(term.Value)
		if seen[text] && v.Aggregate != "sum" && !v.IsSet(term) && concluded[term] {
			w.Unsupported(term, "this format would join this term with an earlier one of the same value")
		}
		seen[text] = seen[text] || concluded[term]
	}
}

func (w *writer) standardTerm(v *system.Variable, term *lang.Term) string {
	shape, isShape := system.ShapeOf(term.Value)
	switch {
	case !isShape && !v.IsInput() && !v.IsSet(term):
		return "FUNCTION " + w.FormulaText(standardStyle, term.Value)
	case !isShape || shape.Height != 1:
	case shape.Name == "singleton":
		return system.List(shape.Params...)
	case shape.Name == "cosine":
		return "COSINE " + system.List(shape.Params[1]/2, shape.Params[0])
	case shape.Name != "sigmoid_difference": // DSIGM is 0 where the second sigmoid is the higher
		if corners, ok := shape.Corners(); ok && shape.Name == "rectangle" {
			shape.Name, shape.Params = "trapezoid", corners[:]
		}
		if name, params, ok := forms.Write(shape); ok {
			return name + " " + system.List(params...)
		}
	}
	w.Unsupported(term, "this format has no such term")
	return ""
}

func (w *writer) standardDefuzzification(v *system.Variable) {
	method := w.Spell(v, w.defuzzifiers, v.Defuzzify)
	if v.Defuzzify == system.Centroid && !slices.ContainsFunc(v.Terms, v.IsSet) {
		method = "COGS"
		if slices.ContainsFunc(v.Terms, func(term *lang.Term) bool { _, plain := term.Value.(*lang.Number); return !plain }) {
			method = "COGF"
		}
	}
	w.Linef("  METHOD : %s;", method)
	if v.Previous {
		w.Linef("  DEFAULT := NC;")
	} else if v.Default != nil {
		w.Linef("  DEFAULT := %s;", v.DefaultText())
	}
}

// standardOperators writes the accumulation, which belongs to the block here.
func (w *writer) standardOperators(b *system.Block) {
	if dual, _ := duals.Native(b.And); dual != b.Or && b.Uses("and") && b.Uses("or") {
		w.Unsupported(b, "this format takes %s only together with its dual", b.And)
	}
	if len(b.Rules) == 0 {
		return
	}
	first := w.Subject(b.Rules[0].Conclusions[0].(*lang.Is))
	if b.Concludes(func(is *lang.Is) bool { return w.Subject(is).Aggregate != first.Aggregate }) {
		w.Unsupported(b, "in this format, the variables that one block concludes share their aggregation")
	}
	w.Linef("  ACCU : %s;", w.Spell(first, w.accumulations, first.Aggregate))
}
