package fis

import (
	"cmp"
	"fmt"
	"regexp"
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
		numbers = system.Append(numbers, in.Number())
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
	}
	for _, v := range r.outputs {
		v.Aggregate, v.Defuzzify = r.aggregate, r.defuzzifier()
		r.block.HedgesFiring = v.Weighted()
	}
	fuzzylite.Interpret(r.System, r.extras)
}
