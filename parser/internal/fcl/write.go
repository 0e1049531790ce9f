package fcl

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/fuzzylite"
	"github.com/fzr-lang/fzr/parser/internal/system"
)

// Write spells a model, with warnings about what changes beside its outputs. No
// file suits both fuzzylite and jFuzzyLogic, so it writes for fuzzylite where that
// can say the model, and else as the standard has it. Its error is a
// lang.Diagnostics of what the nearer of the two cannot express.
func Write(model *plan.Model) ([]byte, lang.Diagnostics, error) {
	first := write(model, true)
	if len(first.Faults) == 0 {
		return first.Result()
	}
	if second := write(model, false); len(second.Faults) < len(first.Faults) {
		return second.Result()
	}
	return first.Result()
}

type writer struct {
	*system.Writer
	dialect
	style system.Style
	terms fuzzylite.TermWriter
	rules int
}

func write(model *plan.Model, forFuzzylite bool) *writer {
	w := &writer{Writer: &system.Writer{System: system.Flatten(model), Mark: "//"}, dialect: standard, style: standardStyle}
	if len(w.Faults) > 0 {
		return w
	}
	w.Respell(system.Identifier)
	for _, v := range w.Inputs() {
		w.Unsaturate(v)
	}
	if w.FromFuzzylite = forFuzzylite; forFuzzylite {
		fuzzylite.Adapt(w.System)
		w.dialect, w.style, w.terms = ofFuzzylite, fuzzylite.Style, fuzzylite.NewTermWriter(w.System)
		w.Linef("// %s", fuzzylite.Banner)
	} else {
		w.adaptToStandard()
	}
	w.Comments("", w.Doc)
	w.Linef("FUNCTION_BLOCK %s", w.ModelName())
	w.declarations("VAR_INPUT", w.Inputs())
	w.declarations("VAR_OUTPUT", w.Outputs())
	for _, v := range w.Inputs() {
		w.variable("FUZZIFY", v)
	}
	for _, v := range w.Outputs() {
		w.variable("DEFUZZIFY", v)
	}
	names := system.Names{}
	for _, block := range w.Blocks {
		name := "rules"
		if block.Name != nil {
			name = system.Identifier(block.Name.Text)
		}
		w.block(names.Unique(name), block)
	}
	w.Linef("\nEND_FUNCTION_BLOCK")
	w.Comments("", w.Footer)
	return w
}

func (w *writer) declarations(keyword string, variables []*system.Variable) {
	w.Linef("\n%s", keyword)
	for _, v := range variables {
		w.Comments("  ", v.Doc)
		if v.IsInput() && v.Ranged() && !w.FromFuzzylite {
			w.Linef("  %s : REAL; %s", v.Name.Text, rangeText(v))
		} else {
			w.Linef("  %s : REAL;", v.Name.Text)
		}
	}
	w.Linef("END_VAR")
}

func rangeText(v *system.Variable) string {
	return fmt.Sprintf("RANGE := (%s .. %s);", system.List(v.Low), system.List(v.High))
}

func (w *writer) variable(keyword string, v *system.Variable) {
	w.Linef("")
	w.MarkOutside(v)
	w.Linef("%s %s", keyword, v.Name.Text)
	if w.FromFuzzylite || !v.IsInput() && v.Ranged() {
		w.Linef("  %s", rangeText(v))
	}
	for _, term := range v.Terms {
		if w.Full() {
			return
		}
		w.Comments("  ", term.Doc)
		w.Linef("  TERM %s := %s;", term.Name.Text, w.term(v, term))
	}
	if !v.IsInput() {
		w.defuzzification(v)
	}
	w.Linef("END_%s", keyword)
}

func (w *writer) defuzzification(v *system.Variable) {
	if !w.FromFuzzylite {
		w.standardDefuzzification(v)
		return
	}
	w.Linef("  METHOD : %s;", w.Spell(v, w.defuzzifiers, v.Defuzzify))
	if v.Aggregate != "" {
		w.Linef("  ACCU : %s;", w.Spell(v, w.accumulations, v.Aggregate))
	}
	if v.Previous {
		w.Linef("  DEFAULT := %s | NC;", v.DefaultText())
	} else {
		w.Linef("  DEFAULT := %s;", v.DefaultText())
	}
	if v.Outside == system.Saturate && v.Previous {
		w.Linef("  LOCK : PREVIOUS | RANGE;")
	} else if v.Outside == system.Saturate {
		w.Linef("  LOCK : RANGE;")
	}
}

// term prefers points and singletons, which every tool reads.
func (w *writer) term(v *system.Variable, term *lang.Term) string {
	if number, ok := term.Value.(*lang.Number); ok && !v.IsInput() {
		return system.List(number.Value)
	}
	shape, isShape := system.ShapeOf(term.Value)
	if level, ok := v.Levelled(term); ok && v.IsInput() && v.Outside != system.Extend {
		shape = level
	}
	if points := pointsOf(shape, isShape); points != nil && !v.Weighted() {
		var pairs []string
		for pair := range slices.Chunk(points, 2) {
			pairs = append(pairs, fmt.Sprintf("(%s, %s)", system.List(pair[0]), system.List(pair[1]*shape.Height)))
		}
		return strings.Join(pairs, " ")
	}
	if w.FromFuzzylite {
		return w.terms.Text(v, term)
	}
	return w.standardTerm(v, term)
}

// pointsOf gives a straight shape as points, unless it has an upright edge, at
// which tools would disagree.
func pointsOf(shape system.Shape, isShape bool) (points []float64) {
	if !isShape {
		return nil
	}
	if shape.Name == "points" {
		return shape.Params
	}
	c, ok := shape.Corners()
	if !ok || c[0] == c[1] && !math.IsInf(c[0], 0) || c[2] == c[3] && !math.IsInf(c[3], 0) {
		return nil
	}
	for i, degree := range []float64{0, 1, 1, 0} {
		if !math.IsInf(c[i], 0) && (i != 2 || c[1] != c[2]) {
			points = append(points, c[i], degree)
		}
	}
	return points
}

func (w *writer) block(name string, b *system.Block) {
	w.Linef("")
	w.Comments("", b.Doc)
	w.Linef("RULEBLOCK %s", name)
	if b.Activation != nil {
		w.Unsupported(b.Activation, "in this format, every rule counts").Hintf("convert to .fll")
	}
	if b.Uses("and") {
		w.Linef("  AND : %s;", w.Spell(b, w.tNorms, b.And))
	}
	if b.Uses("or") {
		w.Linef("  OR : %s;", w.Spell(b, w.sNorms, b.Or))
	}
	if b.Concludes(w.ConcludesSet) {
		w.Linef("  ACT : %s;", w.Spell(b, w.tNorms, b.Then))
	}
	if !w.FromFuzzylite {
		w.standardOperators(b)
	}
	for _, rule := range b.Rules {
		w.rules++
		w.Comments("  ", rule.Doc)
		w.Linef("  RULE %d : %s;", w.rules, w.style.RuleText(rule))
	}
	w.Linef("END_RULEBLOCK")
}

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
			w.Unsupported(system.Blame(v, system.Saturate, "default"), "this format can neither hold an output to its range, nor give it two defaults")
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
		w.Unsupported(system.Blame(b, "or", "and"), "this format takes %s only together with its dual", b.And)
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
