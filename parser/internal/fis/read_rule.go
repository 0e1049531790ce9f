package fis

import (
	"math"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/system"
)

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
	if len(conditions) == 0 && op == "and" && len(r.inputs) > 0 {
		conditions = append(conditions, r.phrase(r.inputs[0], system.Number(start, anyTerm)))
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
