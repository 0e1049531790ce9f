// Package fis reads and writes the .fis files of MATLAB, which Octave and
// fuzzylite share and extend.
package fis

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/fuzzylite"
	"github.com/fzr-lang/fzr/parser/internal/system"
)

// Parse reads a model. Its error is a lang.Diagnostics.
func Parse(source *lang.Source) (*lang.File, error) {
	r := reader{System: system.New(source), extras: fuzzylite.NewExtras(), names: system.Names{}}
	r.block = &system.Block{Notes: lang.Notes{Pos: r.Pos}, And: "min", Or: "max", Then: "min"}
	r.Blocks, r.aggregate = []*system.Block{r.block}, "max"
	r.Lines(commentStart, r.line)
	r.finish()
	return r.File()
}

type reader struct {
	*system.System
	extras  fuzzylite.Extras
	names   system.Names
	section string           // in small letters, without its number
	current *system.Variable // that the section declares

	inputs, outputs      []*system.Variable
	block                *system.Block
	aggregate, defuzzify string
	sugeno               bool
	promised             *lang.Number // NumRules
	ruleLines            int
}

// commentStart finds a comment that is outside quotes and brackets.
func commentStart(line string) int {
	quoted, bracketed := false, false
	for i, c := range line {
		switch {
		case c == '\'':
			quoted = !quoted
		case quoted:
		case c == '[' || c == ']':
			bracketed = c == '['
		case !bracketed && (c == '%' || c == '#' || strings.HasPrefix(line[i:], "//")):
			return i
		}
	}
	return -1
}

func (r *reader) line(in *system.Scanner) {
	start := in.Here()
	var owner lang.Statement
	switch {
	case in.Accept("["):
		owner = r.heading(in)
	case r.section == "":
		panic(in.Expected("[System]"))
	case r.section == "rules":
		owner = r.rule(in)
	default:
		key := in.Word("a key, such as Name")
		in.Expect("=")
		if owner = r.System; r.section == "system" {
			r.systemLine(key, in)
		} else {
			owner = r.variableLine(r.current, key, in)
		}
		in.Accept(";")
	}
	r.Anchor(in.Since(start), owner)
}

func (r *reader) heading(in *system.Scanner) lang.Statement {
	word := in.Word("a section, such as Input1")
	in.Numbers()
	in.Expect("]")
	switch section := strings.ToLower(strings.TrimRight(word.Text, "0123456789")); section {
	case "system":
		r.section, r.block.Pos = section, word.Pos
		return r.System
	case "rules":
		r.section = section
		return r.block
	case "input":
		r.section, r.current = section, r.Declare(lang.Input, system.Name(word, ""))
		r.inputs = append(r.inputs, r.current)
	case "output":
		r.section, r.current = section, r.Declare(lang.Output, system.Name(word, ""))
		r.outputs = append(r.outputs, r.current)
	default:
		panic(system.Unknown(word, "section", "System", "Input1", "Output1", "Rules"))
	}
	return r.current
}

// text reads the rest of the line, without its quotes.
func text(in *system.Scanner) *lang.Name {
	value := in.TakeRest()
	value.Text = strings.TrimSuffix(value.Text, ";")
	value.Text = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(value.Text, "'"), "'"))
	return value
}

func (r *reader) systemLine(key *lang.Name, in *system.Scanner) {
	switch strings.ToLower(key.Text) {
	case "name":
		r.Title(text(in).Text)
	case "type":
		r.sugeno = strings.EqualFold(text(in).Text, "sugeno")
	case "version", "numinputs", "numoutputs", "nummfs": // the sections say it again
		in.TakeRest()
	case "numrules":
		r.promised = in.Number()
	case "andmethod":
		r.block.And = tNorms.Read(text(in), "t-norm")
	case "ormethod":
		r.block.Or = sNorms.Read(text(in), "s-norm")
	case "impmethod":
		r.block.Then = tNorms.Read(text(in), "t-norm")
	case "aggmethod":
		r.aggregate = sNorms.Read(text(in), "s-norm")
	case "defuzzmethod":
		r.defuzzify = defuzzifiers.Read(text(in), "defuzzifier")
	case "typereductionmethod":
		typeReductions.Read(text(in), "type reduction")
	default:
		panic(system.Unknown(key, "system setting", "Name", "Type", "Version", "NumInputs", "NumOutputs", "NumRules",
			"AndMethod", "OrMethod", "ImpMethod", "AggMethod", "DefuzzMethod", "TypeReductionMethod"))
	}
}

// variableLine returns what the line describes.
func (r *reader) variableLine(v *system.Variable, key *lang.Name, in *system.Scanner) lang.Statement {
	switch strings.ToLower(strings.TrimRight(key.Text, "0123456789")) {
	case "mf":
		return r.term(v, key, in)
	case "name":
		if name := system.Legible(text(in)); name.Text != "" && v.Name.Text == "" {
			r.Rename(v, system.Name(name, r.names.Unique(name.Text)))
		}
	case "range":
		ends := vector(in)
		if len(ends) != 2 {
			panic(lang.Errorf(in.Since(key.Pos), "syntax", "a range is two numbers").Hintf("write Range=[0 10]"))
		}
		v.SetRange(ends[0].(*lang.Number), ends[1].(*lang.Number))
	case "nummfs":
		in.Number()
	case "enabled":
		if in.Number().Value != 1 {
			r.extras.Disabled[v] = true
		}
	case "default":
		v.SetDefault(in.Number())
	case "lockprevious", "lockvalid":
		v.Previous = in.Number().Value == 1
	case "lockrange":
		if in.Number().Value == 1 {
			v.Outside = system.Saturate
		}
	default:
		panic(system.Unknown(key, "variable setting", "Name", "Range", "NumMFs", "MF1"))
	}
	return v
}

// mixedSeparators matches a list that parts digits both by a bare comma and by a blank.
var mixedSeparators = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\d,(\d.*)?\d\s+[-+\d]|\d\s+([-+\d].*)?\d,\d`)
})

// vector reads numbers in brackets, or one without.
func vector(in *system.Scanner) (numbers []lang.Expr) {
	if !in.Accept("[") {
		return []lang.Expr{in.Number()}
	}
	if inside, _, _ := strings.Cut(in.Rest(), "]"); strings.Contains(inside, ",") && mixedSeparators().MatchString(inside) {
		panic(lang.Errorf(in.Here(), "syntax", "the commas here may part numbers, or be decimal commas").
			Hintf("part numbers with spaces, and write decimals with a point"))
	}
	for !in.Accept("]") {
		numbers = system.Append(numbers, element(in))
		in.Accept(",")
	}
	return numbers
}

// nameAll gives a name to each variable that the file has given none.
func (r *reader) nameAll() {
	for _, list := range [][]*system.Variable{r.inputs, r.outputs} {
		for i, v := range list {
			if v.Name.Text == "" {
				r.Rename(v, system.Name(v, r.names.Unique(fmt.Sprint(v.Role, i+1))))
			}
		}
	}
}

// defuzzifier is the one that is named, or else MATLAB's default.
func (r *reader) defuzzifier() string {
	if r.sugeno {
		return cmp.Or(r.defuzzify, system.WeightedAverage)
	}
	return cmp.Or(r.defuzzify, system.Centroid)
}

func (r *reader) finish() {
	if r.nameAll(); len(r.Faults) > 0 {
		return
	}
	if r.promised != nil && float64(r.ruleLines) < r.promised.Value {
		r.Faults.Errorf(r.promised, "syntax", "the file holds only %d of these rules", r.ruleLines).
			Hintf("if it is not cut short, write NumRules=%d", r.ruleLines)
	} else if r.promised != nil && float64(r.ruleLines) > r.promised.Value {
		r.Warnings.Add(lang.Warnf(r.promised, "ambiguous", "the file holds %d rules, and fzr reads them all, though other tools may stop at this count", r.ruleLines)).
			Hintf("write NumRules=%d", r.ruleLines)
	}
	for _, v := range r.outputs {
		v.Aggregate, v.Defuzzify = r.aggregate, r.defuzzifier()
		r.block.HedgesFiring = v.Weighted()
	}
	fuzzylite.Interpret(r.System, r.extras)
}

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

// Octave reads the hundredths of a term's number as ten times a power.
var (
	powerWords     = map[float64][]string{0.5: {"somewhat"}, 2: {"very"}, 4: {"very", "very"}}
	fuzzyliteWords = map[float64][]string{0.1: {"seldom"}, 0.5: {"somewhat"}, 2: {"very"}, 3: {"extremely"}, 4: {"very", "very"}}
)

// anyTerm is fuzzylite's number for `is any`.
const anyTerm = 0.99

// rule reads `1 2, 3 (weight) : connective`, and returns what the line describes.
func (r *reader) rule(in *system.Scanner) lang.Statement {
	if r.ruleLines++; r.ruleLines == 1 {
		r.nameAll()
	}
	start := in.Here()
	conditions := r.phrases(in, r.inputs)
	in.Expect(",")
	conclusions := r.phrases(in, r.outputs)
	in.Expect("(")
	rule := &lang.Rule{Conclusions: conclusions, Weight: system.Finite(in.Number())}
	in.Expect(")")
	in.Expect(":")
	connective := in.Number()
	op, known := map[float64]string{1: "and", 2: "or"}[connective.Value]
	if !known {
		panic(lang.Errorf(connective, "syntax", "a rule ends in 1 for and, or 2 for or"))
	}
	if rule.Pos = in.Since(start); rule.Weight.Value == 1 {
		rule.Weight = nil
	}
	if len(conditions) == 0 {
		r.Warnings.Add(lang.Warnf(rule, "ambiguous", "this rule has no condition, so it never fires")).
			Hintf("give it a term's number, or remove it")
	}
	if len(conditions) == 0 || len(conclusions) == 0 {
		return r.block
	}
	rule.Condition = system.Chain(op, conditions)
	r.block.Rules = append(r.block.Rules, rule)
	return rule
}

// phrases reads a term's number for each variable, where 0 leaves it out.
func (r *reader) phrases(in *system.Scanner, variables []*system.Variable) (phrases []lang.Expr) {
	start := in.Here()
	numbers := in.Numbers()
	if len(numbers) != len(variables) {
		panic(lang.Errorf(start.To(in.Since(start)), "syntax", "expected a term number for each variable, so %d, and found %d", len(variables), len(numbers)).
			Hintf("a rule reads: 1 2, 3 (1) : 1"))
	}
	for i, number := range numbers {
		if number := system.Finite(number.(*lang.Number)); number.Value != 0 {
			phrases = append(phrases, r.phrase(variables[i], number))
		}
	}
	return phrases
}

func (r *reader) phrase(v *system.Variable, number *lang.Number) *lang.Is {
	is := &lang.Is{Pos: number.Pos, Subject: system.Name(number, v.Name.Text)}
	if number.Value < 0 {
		is.Hedges = append(is.Hedges, system.Name(number, "not"))
	}
	index, fraction := math.Modf(math.Abs(number.Value))
	if index == 0 && fraction == anyTerm {
		is.Term = system.Name(number, "any")
		return is
	}
	if index == 0 || index > float64(len(v.Terms)) {
		panic(lang.Errorf(number, "undefined", "%s has %d terms, and so no term %s", v.Name.Text, len(v.Terms), lang.FormatNumber(index)))
	}
	is.Term = system.Name(number, v.Terms[int(index)-1].Name.Text)
	power, words := math.Round(100*fraction)/10, powerWords
	switch weighted := r.defuzzifier() == system.WeightedAverage || r.defuzzifier() == system.WeightedSum; {
	case power == 0:
		return is
	case r.FromFuzzylite:
		words = fuzzyliteWords
	case weighted && !v.IsInput(): // Octave takes that root of a Sugeno rule's firing
		power = 1 / power
	}
	for _, word := range words[power] {
		is.Hedges = append(is.Hedges, system.Name(number, word))
	}
	if words[power] == nil && power != 1 {
		is.Power = system.Number(number, power)
	}
	return is
}

var (
	tNorms = system.Spellings{
		{"min", "min"}, {"prod", "product"}, {"algebraic_product", "product"}, {"bounded_difference", "bounded_difference"},
		{"drastic_product", "drastic_product"}, {"einstein_product", "einstein_product"},
		{"hamacher_product", "hamacher_product"}, {"nilpotent_minimum", "nilpotent_min"}, {"", ""},
	}
	sNorms = system.Spellings{
		{"max", "max"}, {"probor", "algebraic_sum"}, {"algebraic_sum", "algebraic_sum"}, {"sum", "sum"},
		{"bounded_sum", "bounded_sum"}, {"drastic_sum", "drastic_sum"}, {"einstein_sum", "einstein_sum"},
		{"hamacher_sum", "hamacher_sum"}, {"bounded_sum", "normalized_sum"}, {"normalized_sum", "normalized_sum"},
		{"nilpotent_maximum", "nilpotent_max"}, {"", ""},
	}
	defuzzifiers = system.Spellings{
		{"centroid", system.Centroid}, {"bisector", "bisector"}, {"mom", "mean_of_max"}, {"som", "smallest_of_max"},
		{"lom", "largest_of_max"}, {"wtaver", system.WeightedAverage}, {"wtsum", system.WeightedSum}, {"", ""},
	}
	// These all find the same interval, by different routes.
	typeReductions = system.Spellings{{"karnikmendel", ""}, {"ekm", ""}, {"iasc", ""}, {"eiasc", ""}}
)

// sharedForms are the shapes that both MATLAB and Octave have.
var sharedForms = system.Forms{
	{Foreign: "trimf", Native: "triangle", Order: []int{0, 1, 2}},
	{Foreign: "trapmf", Native: "trapezoid", Order: []int{0, 1, 2, 3}},
	{Foreign: "gaussmf", Native: "gauss", Order: []int{1, 0}},
	{Foreign: "gauss2mf", Native: "gauss2", Order: []int{1, 0, 3, 2}},
	{Foreign: "gbellmf", Native: "bell", Order: []int{2, 0, 1}},
	{Foreign: "sigmf", Native: "sigmoid", Order: []int{1, 0}},
	{Foreign: "dsigmf", Native: "sigmoid_difference", Order: []int{1, 0, 3, 2}},
	{Foreign: "psigmf", Native: "sigmoid_product", Order: []int{1, 0, 3, 2}},
	{Foreign: "smf", Native: "s_shape", Order: []int{0, 1}},
	{Foreign: "zmf", Native: "z_shape", Order: []int{0, 1}},
	{Foreign: "pimf", Native: "pi_shape", Order: []int{0, 1, 2, 3}},
}

var forms = slices.Concat(sharedForms, system.Forms{
	{Foreign: "constant", Native: fuzzylite.Constant, Order: []int{0}},
	{Foreign: "linear", Native: fuzzylite.Linear},
	{Foreign: "linsmf", Native: "ramp", Order: []int{0, 1}},
	{Foreign: "linzmf", Native: "ramp", Order: []int{1, 0}},

	// Only fuzzylite has the rest.
	{Foreign: "rampmf", Native: "ramp", Order: []int{0, 1}},
	{Foreign: "rectmf", Native: "rectangle", Order: []int{0, 1}},
	{Foreign: "discretemf", Native: "points"},
	{Foreign: "concavemf", Native: "concave", Order: []int{0, 1}},
	{Foreign: "cosinemf", Native: "cosine", Order: []int{0, 1}},
	{Foreign: "spikemf", Native: "spike", Order: []int{0, 1}},
	{Foreign: "binarymf", Native: fuzzylite.Binary, Order: []int{0, 1}},
	{Foreign: "function", Native: fuzzylite.Function},
})
