// Package fll reads and writes the FuzzyLite Language.
package fll

import (
	"strings"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/fuzzylite"
	"github.com/fzr-lang/fzr/parser/internal/system"
)

// Parse reads a model. Its error is a lang.Diagnostics.
func Parse(source *lang.Source) (*lang.File, error) {
	r := reader{System: system.New(source), extras: fuzzylite.NewExtras()}
	r.section, r.FromFuzzylite = r.System, true
	r.Lines(func(line string) int { return strings.IndexByte(line, '#') }, r.line)
	fuzzylite.Interpret(r.System, r.extras)
	return r.File()
}

type reader struct {
	*system.System
	extras  fuzzylite.Extras
	section lang.Statement // the System, or the latest Variable or Block
}

func (r *reader) line(in *system.Scanner) {
	key := in.Word("a key, such as InputVariable")
	in.Expect(":")
	owner := r.section
	switch strings.ToLower(key.Text) {
	case "engine":
		r.Title(in.TakeRest().Text)
		owner = r.System
	case "inputvariable":
		owner = r.open(r.Declare(lang.Input, fuzzylite.ValidName(in.TakeRest())))
	case "outputvariable":
		owner = r.open(r.Declare(lang.Output, fuzzylite.ValidName(in.TakeRest())))
	case "ruleblock":
		block := &system.Block{Notes: lang.Notes{Pos: key.Pos}}
		r.Blocks, owner = append(r.Blocks, block), r.open(block)
		if !in.Done() {
			block.Name = system.Legible(in.TakeRest())
		}
	case "description":
		owner.Layout().Doc = append(owner.Layout().Doc, system.Doc(in.TakeRest().Text)...)
	case "enabled":
		if !boolean(in) {
			r.extras.Disabled[r.section] = true
		}
	default:
		switch section := r.section.(type) {
		case *system.Variable:
			owner = r.variableLine(section, key, in)
		case *system.Block:
			owner = blockLine(section, key, in)
		default:
			panic(system.Unknown(key, "section", "Engine", "InputVariable", "OutputVariable", "RuleBlock"))
		}
	}
	r.Anchor(in.Since(key.Pos), owner)
}

func (r *reader) open(section lang.Statement) lang.Statement {
	r.section = section
	return section
}

func boolean(in *system.Scanner) bool {
	return booleans.Read(in.Word("true or false"), "truth value") == "true"
}

// choice reads a word of a list, where nothing at all means none.
func choice(in *system.Scanner, list system.Spellings, kind string) string {
	if in.Done() {
		return ""
	}
	return list.Read(in.Word("a name"), kind)
}

// variableLine returns what the line describes.
func (r *reader) variableLine(v *system.Variable, key *lang.Name, in *system.Scanner) lang.Statement {
	switch strings.ToLower(key.Text) {
	case "term":
		rest := in.Rest()
		name := fuzzylite.ValidName(in.Take(strings.IndexAny(rest+" ", " \t")))
		return r.AddFirstTerm(v, name, fuzzylite.ReadTerm(in.Word("a kind of term, such as Triangle"), in))
	case "range":
		v.SetRange(in.Number(), in.Number())
	case "lock-range":
		if v.Outside = system.Extend; boolean(in) {
			v.Outside = system.Saturate
		}
	default:
		if v.IsInput() {
			panic(system.Unknown(key, "input setting", "description", "enabled", "range", "lock-range", "term"))
		}
		r.outputLine(v, key, in)
	}
	return v
}

func (r *reader) outputLine(v *system.Variable, key *lang.Name, in *system.Scanner) {
	switch strings.ToLower(key.Text) {
	case "default":
		v.SetDefault(in.Number())
	case "lock-previous", "lock-valid":
		v.Previous = boolean(in)
	case "aggregation", "accumulation":
		v.Aggregate = choice(in, sNorms, "s-norm")
	case "defuzzifier":
		v.Defuzzify = choice(in, defuzzifiers, "defuzzifier")
		r.extras.TakagiSugeno[v] = in.Accept("TakagiSugeno")
		if !in.Accept("Automatic") && !in.Accept("Tsukamoto") {
			in.Numbers() // a resolution, of which exact answers need none
		}
	default:
		panic(system.Unknown(key, "output setting",
			"description", "enabled", "range", "lock-range", "term", "default", "lock-previous", "aggregation", "defuzzifier"))
	}
}

// blockLine returns what the line describes.
func blockLine(b *system.Block, key *lang.Name, in *system.Scanner) lang.Statement {
	switch strings.ToLower(key.Text) {
	case "rule":
		rules := in.Rule()
		for _, rule := range rules {
			system.AllPhrases(rule, func(is *lang.Is) {
				is.Subject, is.Term = fuzzylite.ValidName(is.Subject.(*lang.Name)), fuzzylite.ValidName(is.Term)
			})
		}
		b.Rules = append(b.Rules, rules...)
		return rules[0]
	case "conjunction":
		b.And = choice(in, tNorms, "t-norm")
	case "disjunction":
		b.Or = choice(in, sNorms, "s-norm")
	case "implication":
		b.Then = choice(in, tNorms, "t-norm")
	case "activation":
		if norm, _ := tNorms.Native(in.PeekWord()); norm != "" { // up to version 5 it is the implication
			b.Then = choice(in, tNorms, "t-norm")
		} else {
			b.Activation = activation(in)
		}
	default:
		panic(system.Unknown(key, "rule block setting", "description", "enabled", "conjunction", "disjunction", "implication", "activation", "rule"))
	}
	return b
}

// defaultArguments are those of an activation that is given none.
var defaultArguments = map[string][]float64{"first": {1, 0}, "last": {1, 0}, "highest": {1}, "lowest": {1}}

func activation(in *system.Scanner) *lang.Call {
	at := in.Here()
	name := choice(in, activations, "activation")
	switch {
	case name == "" || name == threshold && in.Done():
		return nil
	case name == threshold:
		for _, comparison := range comparisons {
			if in.Accept(comparison[0]) {
				return system.Call(at, comparison[1], system.Finite(in.Number()))
			}
		}
		panic(in.Expected("a comparison, such as >="))
	case in.Done():
		return system.CallOf(at, name, defaultArguments[name]...)
	}
	call := system.Call(at, name)
	for in.AtNumber() {
		call.Args = append(call.Args, system.Finite(in.Number()))
	}
	return call
}

var (
	tNorms = system.Spellings{
		{"Minimum", "min"}, {"AlgebraicProduct", "product"}, {"BoundedDifference", "bounded_difference"},
		{"DrasticProduct", "drastic_product"}, {"EinsteinProduct", "einstein_product"},
		{"HamacherProduct", "hamacher_product"}, {"NilpotentMinimum", "nilpotent_min"}, {"none", ""},
	}
	sNorms = system.Spellings{
		{"Maximum", "max"}, {"AlgebraicSum", "algebraic_sum"}, {"BoundedSum", "bounded_sum"},
		{"DrasticSum", "drastic_sum"}, {"EinsteinSum", "einstein_sum"}, {"HamacherSum", "hamacher_sum"},
		{"NilpotentMaximum", "nilpotent_max"}, {"NormalizedSum", "normalized_sum"}, {"UnboundedSum", "sum"}, {"none", ""},
	}
	defuzzifiers = system.Spellings{
		{"Centroid", system.Centroid}, {"Bisector", "bisector"}, {"MeanOfMaximum", "mean_of_max"},
		{"SmallestOfMaximum", "smallest_of_max"}, {"LargestOfMaximum", "largest_of_max"},
		{"WeightedAverage", system.WeightedAverage}, {"WeightedSum", system.WeightedSum}, {"none", ""},
	}
	activations = system.Spellings{
		{"General", ""}, {"none", ""}, {"First", "first"}, {"Last", "last"}, {"Highest", "highest"}, {"Lowest", "lowest"},
		{"Proportional", "proportional"}, {"Threshold", threshold},
	}
	// Of two comparisons that start alike, the longer is first.
	comparisons = system.Spellings{
		{">=", "at_least"}, {"<=", "at_most"}, {">", "above"}, {"<", "below"}, {"==", "equal_to"}, {"!=", "other_than"},
	}
	booleans = system.Spellings{{"true", "true"}, {"false", "false"}}
)

// threshold stands for the activation that its comparison names.
const threshold = "threshold"
