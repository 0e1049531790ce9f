package fis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/system"
)

// Write spells a model for MATLAB and Octave, with warnings about what changes
// beside its outputs. Its error is a lang.Diagnostics of what they cannot express.
func Write(model *plan.Model) ([]byte, lang.Diagnostics, error) {
	w := &writer{Writer: &system.Writer{System: system.Flatten(model), Mark: "%"}}
	if len(w.Faults) == 0 && (len(w.Inputs()) == 0 || len(w.Outputs()) == 0) {
		w.Unsupported(w.System, "this format needs an input and an output")
	}
	if len(w.Faults) > 0 {
		return w.Result()
	}
	w.Respell(spell)
	w.inputs, w.outputs, w.index = w.Inputs(), w.Outputs(), w.InputIndex()
	for _, v := range w.Variables {
		w.check(v)
		w.typeTwo = w.typeTwo || slices.ContainsFunc(v.Terms, func(term *lang.Term) bool { return system.IsInterval(term.Value) })
	}
	rows := w.rows()
	w.heading(len(rows))
	for i, v := range w.inputs {
		w.variable(fmt.Sprint("Input", i+1), v)
	}
	for i, v := range w.outputs {
		w.variable(fmt.Sprint("Output", i+1), v)
	}
	w.Linef("\n[Rules]")
	for _, row := range rows {
		if !w.Full() {
			w.row(row)
		}
	}
	w.Comments("", w.Footer)
	return w.Result()
}

type writer struct {
	*system.Writer
	inputs, outputs []*system.Variable
	index           map[string]int
	typeTwo         bool
}

// spell replaces the characters at which one tool or another ends a name.
func spell(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("=':,[]#%/", r) {
			return '_'
		}
		return r
	}, lang.Printable(name))
}

func (w *writer) check(v *system.Variable) {
	first := w.outputs[0]
	if v.IsInput() && !v.Ranged() && v.Outside != system.Saturate {
		w.bound(v)
	}
	switch {
	case !v.Ranged() && !v.Weighted():
		w.Unsupported(v, "this format needs a finite range for %s", v.Name.Text)
	case v.IsInput():
		w.Unsaturate(v)
	case v.Default != nil || v.Previous:
		w.Unsupported(system.Blame(v, "default"), "this format has no default for when no rule fires").Hintf("convert to .fll or .fcl, or remove the default")
	case v.Outside == system.Saturate:
		w.Unsupported(system.Blame(v, "outside"), "this format cannot hold an output to its range")
	case v.Pass != "":
		w.Unsupported(v, "in this format, no rule can read %s, since rules conclude it", v.Name.Text).Hintf("convert to .fll")
	case v.Defuzzify != first.Defuzzify || v.Aggregate != first.Aggregate && !v.Weighted():
		w.Unsupported(system.Blame(v, "defuzzify", "aggregate"), "in this format, %s must be aggregated and defuzzified as %s is", v.Name.Text, first.Name.Text)
	}
}

// bound closes an input's range where its terms end. They go on beyond it, so no output changes.
func (w *writer) bound(v *system.Variable) {
	low, high, ok := v.Reach()
	if !ok || low >= v.High || high <= v.Low {
		low, high = -1e100, 1e100
	}
	if math.IsInf(v.Low, 0) {
		v.Low = low
	}
	if v.Outside = system.Extend; math.IsInf(v.High, 0) {
		v.High = high
	}
	w.Warnings.Add(lang.Warnf(v, "unsupported", "%s gets the range %s..%s, since this format needs a finite one",
		lang.Quote(v.Name.Text), lang.FormatNumber(v.Low), lang.FormatNumber(v.High))).Hintf("MATLAB warns of a number beyond it, and Octave refuses one")
}

// operator finds the one operator of a kind among the blocks that need it.
func (w *writer) operator(list system.Spellings, unused string, of func(*system.Block) (name string, needed bool)) string {
	word := ""
	for _, block := range w.Blocks {
		if name, needed := of(block); needed {
			spelled := w.Spell(block, list, name)
			if word = cmp.Or(word, spelled); word != spelled {
				w.Unsupported(system.Blame(block, name), "in this format all rules share their operators, and these have %s", name).Hintf("convert to .fll or .fcl")
			}
		}
	}
	return cmp.Or(word, unused)
}

func (w *writer) heading(rules int) {
	first := w.outputs[0]
	kind, version, implication, aggregation := "sugeno", "2.0", "prod", "sum"
	if !first.Weighted() {
		kind, aggregation = "mamdani", w.Spell(first, sNorms, first.Aggregate)
		implication = w.operator(tNorms, "min", func(b *system.Block) (string, bool) { return b.Then, len(b.Rules) > 0 })
	}
	if w.typeTwo {
		version = "3.0"
	}
	w.Comments("", w.Doc)
	w.Linef("[System]\nName='%s'\nType='%s'\nVersion=%s", w.ModelName(), kind, version)
	w.Linef("NumInputs=%d\nNumOutputs=%d\nNumRules=%d", len(w.inputs), len(w.outputs), rules)
	w.Linef("AndMethod='%s'", w.operator(tNorms, "min", func(b *system.Block) (string, bool) { return b.And, b.Uses("and") }))
	w.Linef("OrMethod='%s'", w.operator(sNorms, "max", func(b *system.Block) (string, bool) { return b.Or, b.Uses("or") }))
	w.Linef("ImpMethod='%s'\nAggMethod='%s'", implication, aggregation)
	w.Linef("DefuzzMethod='%s'", w.Spell(first, defuzzifiers, first.Defuzzify))
	if w.typeTwo {
		w.Linef("TypeReductionMethod='karnikmendel'")
	}
}

func (w *writer) variable(section string, v *system.Variable) {
	if !v.Ranged() { // a Sugeno output's range is only for show
		if v.Outside != system.Extend {
			w.Unsupported(v, "this format needs a finite range for %s", v.Name.Text)
		}
		v.Low, v.High, _ = v.Reach()
	}
	w.Linef("")
	w.Comments("", v.Doc)
	w.MarkOutside(v)
	w.Linef("[%s]\nName='%s'\nRange=[%s]\nNumMFs=%d", section, v.Name.Text, system.List(v.Low, v.High), len(v.Terms))
	for i, term := range v.Terms {
		if !w.Full() {
			w.Comments("", term.Doc)
			w.Linef("MF%d='%s':%s", i+1, term.Name.Text, w.term(v, term))
		}
	}
}

func (w *writer) term(v *system.Variable, term *lang.Term) string {
	if v.Weighted() {
		return w.number(term)
	}
	bounds := []lang.Expr{term.Value, term.Value}
	if system.IsInterval(term.Value) {
		bounds = term.Value.(*lang.Call).Args
	}
	lower, lowerIsShape := system.ShapeOf(bounds[0])
	upper, upperIsShape := system.ShapeOf(bounds[1])
	lower, upper = sharedShape(lower, lowerIsShape, v), sharedShape(upper, upperIsShape, v)
	kind, params, known := sharedForms.Write(upper)
	switch {
	case !v.IsInput() && !v.IsSet(term):
		w.Unsupported(term, "this format defuzzifies numbers only by summing over the rules, and %s takes their %s", v.Name.Text, v.Defuzzify)
	case !known || !lowerIsShape:
		w.Unsupported(term, "MATLAB and Octave have no such shape").Hintf("convert to .fll")
	case upper.Height != 1:
		w.Unsupported(term, "in this format, a shape has no height but 1").Hintf("convert to .fll")
	case !w.typeTwo:
		return fmt.Sprintf("'%s',[%s]", kind, system.List(params...))
	default:
		if lags, ok := lagsBetween(lower, upper, max(v.High-v.Low, v.High, -v.Low)); ok {
			return fmt.Sprintf("'%s',[%s],[%s],[%s]", kind, system.List(params...), system.List(lower.Height), system.List(lags...))
		}
		w.Unsupported(term, "in this format, the lower shape is the upper one with a height, and with its feet moved inwards")
	}
	return ""
}

// sharedShape gives a straight shape as a triangle or trapezoid that Octave takes.
func sharedShape(shape system.Shape, isShape bool, v *system.Variable) system.Shape {
	if !isShape {
		return system.Shape{}
	}
	if shape.Name == "singleton" {
		shape.Name, shape.Params = "rectangle", []float64{shape.Params[0], shape.Params[0]}
	}
	if corners, ok := shape.Corners(); ok {
		return system.Trapezoid(slanted(corners, v), shape.Height)
	}
	return shape
}

func (w *writer) number(term *lang.Term) string {
	if number, ok := term.Value.(*lang.Number); ok {
		return fmt.Sprintf("'constant',[%s]", system.List(number.Value))
	}
	factors, ok := system.Coefficients(term.Value, w.index)
	if !ok {
		w.Unsupported(term, "in this format, a rule concludes only a constant or a linear function of the inputs")
	}
	return fmt.Sprintf("'linear',[%s]", system.List(factors...))
}

// A row is a rule that names each variable at most once.
type row struct {
	doc        []string
	cells      map[*system.Variable]string
	weight     float64
	connective int
}

// rows makes a row of each rule, or several where it concludes a variable twice.
func (w *writer) rows() (rows []row) {
	numbers := map[*lang.Term]int{}
	for _, v := range w.Variables {
		for i, term := range v.Terms {
			numbers[term] = i + 1
		}
	}
	var doc []string
	for _, block := range w.Blocks {
		if block.Activation != nil {
			w.Unsupported(block.Activation, "in this format, every rule counts").Hintf("convert to .fll")
		}
		doc = append(doc, block.Doc...)
		for _, rule := range block.Rules {
			rows, doc = append(rows, w.conditionRow(rule, numbers)), append(doc, rule.Doc...)
			rows[len(rows)-1].doc, doc = doc, nil
			for _, conclusion := range rule.Conclusions {
				is := conclusion.(*lang.Is)
				if rows[len(rows)-1].cells[w.Subject(is)] != "" {
					rows = append(rows, w.conditionRow(rule, numbers))
				}
				if system.Hedged(is) && block.HedgesFiring && w.ConcludesSet(is) {
					w.Unsupported(is, "in this format a conclusion's hedge changes the set, and here it changes the firing degree")
				}
				rows[len(rows)-1].cells[w.Subject(is)] = w.cell(is, numbers)
			}
		}
	}
	return rows
}

func (w *writer) conditionRow(rule *lang.Rule, numbers map[*lang.Term]int) row {
	r := row{cells: map[*system.Variable]string{}, weight: 1, connective: 1}
	if rule.Weight != nil {
		r.weight = rule.Weight.Value
	}
	parts := lang.Operands(rule.Condition, "and")
	if len(parts) == 1 {
		if parts = lang.Operands(rule.Condition, "or"); len(parts) > 1 {
			r.connective = 2
		}
	}
	for _, part := range parts {
		switch is, ok := part.(*lang.Is); {
		case !ok:
			w.Unsupported(part, "in this format, a rule joins its terms only by and, or only by or").Hintf("convert to .fll or .fcl")
		case is.Term.Text == "any" && !system.Hedged(is) && r.connective == 1:
		case r.cells[w.Subject(is)] != "" || is.Term.Text == "any":
			w.Unsupported(part, "in this format, a rule names one term of each input").Hintf("convert to .fll or .fcl")
		default:
			r.cells[w.Subject(is)] = w.cell(is, numbers)
		}
	}
	if len(r.cells) == 0 && len(w.Faults) == 0 {
		w.Unsupported(rule, "in this format, a rule needs a condition")
	}
	return r
}

// cell spells a phrase as its term's number, with a minus for not and Octave's
// hundredths for a power.
func (w *writer) cell(is *lang.Is, numbers map[*lang.Term]int) string {
	v, sign, power := w.Subject(is), "", 1.0
	if is.Power != nil {
		power = is.Power.Value
	}
	for i, hedge := range is.Hedges {
		switch {
		case hedge.Text == "not" && i == 0:
			sign = "-"
		case hedge.Text == "very":
			power *= 2
		case hedge.Text == "somewhat":
			power /= 2
		default:
			w.Unsupported(hedge, "this format's only hedges are powers, and a not before them")
		}
	}
	if v.Weighted() {
		power = 1 / power
	}
	number, hundredths := numbers[v.Term(is.Term.Text)], math.Round(10*power)
	if power == 1 {
		return fmt.Sprint(sign, number)
	}
	if hundredths < 1 || hundredths > 99 || math.Abs(hundredths-10*power) > 1e-13 {
		w.Unsupported(is, "this format cannot hold this power")
	}
	return fmt.Sprintf("%s%d.%02.0f", sign, number, hundredths)
}

func (w *writer) row(r row) {
	cells := func(variables []*system.Variable) string {
		texts := make([]string, len(variables))
		for i, v := range variables {
			if texts[i] = r.cells[v]; texts[i] == "" {
				texts[i] = "0"
			}
		}
		return strings.Join(texts, " ")
	}
	w.Comments("", r.doc)
	w.Linef("%s, %s (%s) : %d", cells(w.inputs), cells(w.outputs), system.List(r.weight), r.connective)
}
