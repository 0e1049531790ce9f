// Package system is the classic fuzzy inference system that every foreign format
// describes: inputs, outputs and blocks of rules. A reader fills a System and
// calls File for the syntax tree; a writer gets one from Flatten. Terms, rules and
// operators are spelled as in fzr, and have fzr's meaning.
package system

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/fzr-lang/fzr/lang"
)

// System is one model, with the findings about it.
type System struct {
	lang.Notes // its Doc heads the file
	Variables  []*Variable
	Blocks     []*Block
	Footer     []string // the comments that end the file

	Rings         map[*lang.Rule]int // after Flatten: a rule reads only what lower rings conclude
	FromFuzzylite bool               // the file is in its dialect, and has its meaning

	Faults   lang.Diagnostics
	Warnings lang.Diagnostics

	source  *lang.Source
	named   map[string]*Variable
	anchors []anchor
}

// Variable is a number with its terms. An empty setting is one that is not given.
type Variable struct {
	lang.Notes
	Name      *lang.Name
	Role      lang.Role
	Low, High float64
	Terms     []*lang.Term

	Outside, Defuzzify, Aggregate, Pass string
	Default                             *lang.Number
	Previous                            bool // the last value comes before the default

	written
	column    string
	widened   bool  // the range is stretched over an even partition
	partition []int // the places of the terms that were bare names
	termOf    map[string]*lang.Term
	taken     Names
}

// Block is rules that share their operators.
type Block struct {
	lang.Notes
	Name          *lang.Name // may be nil
	And, Or, Then string
	Activation    *lang.Call // nil for all rules
	HedgesFiring  bool
	Rules         []*lang.Rule

	written
}

// written holds the settings that Flatten found in the source.
type written []*lang.Setting

func (list written) find(word string) *lang.Setting {
	for _, setting := range list {
		if setting.Name.Text == word || lang.Text(setting.Value) == word {
			return setting
		}
	}
	return nil
}

// Blame narrows the place of a fault in a variable or a block to the first of its settings
// that has one of some words as its name or value.
func Blame(owner lang.Node, words ...string) lang.Node {
	if list, ok := owner.(interface{ find(string) *lang.Setting }); ok {
		for _, word := range words {
			if setting := list.find(word); setting != nil {
				return setting
			}
		}
	}
	return owner
}

// Values of settings that the formats tell apart.
const (
	Extend   = "extend"
	Saturate = "saturate"

	Centroid        = "centroid"
	WeightedAverage = "weighted_average"
	WeightedSum     = "weighted_sum"

	DegreeOrZero = "degree or 0"
)

// New starts an empty system.
func New(source *lang.Source) *System {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(source.Text), "\n")
	return &System{
		Notes: lang.Notes{Pos: source.At(0, 0)}, FromFuzzylite: isBanner(firstLine),
		source: source, named: map[string]*Variable{},
	}
}

// Declare adds a variable without a range. The compiler reports a name used twice.
func (s *System) Declare(role lang.Role, name *lang.Name) *Variable {
	if len(s.Variables) == maxItems {
		panic(lang.Errorf(name, "limit", "this format is limited to %d variables", maxItems))
	}
	v := &Variable{
		Notes: lang.Notes{Pos: name.Pos}, Name: name, Role: role, Low: math.Inf(-1), High: math.Inf(1),
		Outside: Extend, termOf: map[string]*lang.Term{}, taken: Names{},
	}
	s.Variables = append(s.Variables, v)
	if s.named[name.Text] == nil {
		s.named[name.Text] = v
	}
	return v
}

// Rename gives a variable another name, before anything refers to it.
func (s *System) Rename(v *Variable, name *lang.Name) {
	if s.named[v.Name.Text] == v {
		delete(s.named, v.Name.Text)
	}
	v.Name, v.Pos, s.named[name.Text] = name, name.Pos, v
}

// Variable returns the variable of this name, or nil.
func (s *System) Variable(name string) *Variable { return s.named[name] }

// Inputs lists the inputs in order.
func (s *System) Inputs() []*Variable { return s.withRole(true) }

// Outputs lists the other variables in order.
func (s *System) Outputs() []*Variable { return s.withRole(false) }

func (s *System) withRole(input bool) (list []*Variable) {
	for _, v := range s.Variables {
		if v.IsInput() == input {
			list = append(list, v)
		}
	}
	return list
}

// Subject returns the variable that a phrase speaks of, or nil.
func (s *System) Subject(is *lang.Is) *Variable {
	if name, ok := lang.Unparen(is.Subject).(*lang.Name); ok {
		return s.named[name.Text]
	}
	return nil
}

// Rules yields every rule with its block, in order.
func (s *System) Rules(yield func(*Block, *lang.Rule) bool) {
	for _, block := range s.Blocks {
		for _, rule := range block.Rules {
			if !yield(block, rule) {
				return
			}
		}
	}
}

// Conclusions yields every conclusion with its block, in order.
func (s *System) Conclusions(yield func(*Block, *lang.Is) bool) {
	for block, rule := range s.Rules {
		for _, conclusion := range rule.Conclusions {
			if !yield(block, conclusion.(*lang.Is)) {
				return
			}
		}
	}
}

// Unsupported reports what the other side of a conversion cannot express.
func (s *System) Unsupported(at lang.Node, format string, args ...any) *lang.Diagnostic {
	return s.Faults.Errorf(at, "unsupported", format, args...)
}

// IsInput reports whether the record gives the variable its value.
func (v *Variable) IsInput() bool { return v.Role == lang.Input }

// SetRange takes nan, as fuzzylite writes it, for an open end.
func (v *Variable) SetRange(low, high *lang.Number) {
	if !math.IsNaN(low.Value) {
		v.Low = low.Value
	}
	if !math.IsNaN(high.Value) {
		v.High = high.Value
	}
}

// SetDefault takes nan for none.
func (v *Variable) SetDefault(value *lang.Number) {
	if v.Default = nil; !math.IsNaN(value.Value) {
		v.Default = Finite(value)
	}
}

// Ranged reports whether both ends of the range are finite.
func (v *Variable) Ranged() bool { return !math.IsInf(v.High-v.Low, 0) }

// Weighted reports whether the value is summed over the rules.
func (v *Variable) Weighted() bool {
	return v.Defuzzify == WeightedAverage || v.Defuzzify == WeightedSum
}

// Term returns the term of this name, or nil.
func (v *Variable) Term(name string) *lang.Term { return v.termOf[name] }

// AddTerm appends a term, and numbers its name if an earlier term has it.
func (v *Variable) AddTerm(name *lang.Name, value lang.Expr) *lang.Term {
	term := &lang.Term{Notes: lang.Notes{Pos: name.Pos}, Name: Name(name, v.taken.Unique(name.Text)), Value: value}
	v.Terms, v.termOf[term.Name.Text] = append(v.Terms, term), term
	return term
}

// AddFirstTerm is AddTerm where rules find a term by its name, and so never a second of that name.
func (s *System) AddFirstTerm(v *Variable, name *lang.Name, value lang.Expr) *lang.Term {
	earlier := v.Term(name.Text)
	if earlier == nil {
		return v.AddTerm(name, value)
	}
	s.WarnOfRepeat(v, name, earlier, "first")
	return earlier
}

// WarnOfRepeat reports a second term of one name, and which of the two counts.
func (s *System) WarnOfRepeat(v *Variable, name *lang.Name, earlier *lang.Term, which string) {
	s.Warnings.Add(lang.Warnf(name, "ambiguous", "%s has the term %s twice, here and on line %d, and only the %s counts", v.Name.Text, name.Text, earlier.Line(), which)).
		See(earlier).Hintf("rename or remove one")
}

// Names holds the names in use, each with the last number that was added to it.
type Names map[string]int

// Unique takes a name, or else the first free one of name_2, name_3 and so on.
func (n Names) Unique(name string) string {
	unique := name
	for n[unique] > 0 {
		n[name]++
		unique = fmt.Sprint(name, "_", n[name])
	}
	n[unique] = 1
	return unique
}

// Spellings pairs a format's words with fzr's. Of several for one thing, the
// first is written.
type Spellings [][2]string

// Native finds fzr's word for a format's, in any case.
func (list Spellings) Native(foreign string) (string, bool) {
	for _, pair := range list {
		if strings.EqualFold(pair[0], foreign) {
			return pair[1], true
		}
	}
	return "", false
}

// Foreign finds the format's word for fzr's.
func (list Spellings) Foreign(native string) (string, bool) {
	for _, pair := range list {
		if pair[1] == native {
			return pair[0], true
		}
	}
	return "", false
}

// Read is Native for a word that must be listed, as a kind of thing.
func (list Spellings) Read(word *lang.Name, kind string) string {
	native, ok := list.Native(word.Text)
	if !ok {
		var known []string
		for _, pair := range list {
			if pair[0] != "" {
				known = append(known, pair[0])
			}
		}
		panic(Unknown(word, kind, known...))
	}
	return native
}

// Unknown is the fault of a word that is not among the known ones of its kind.
func Unknown(word *lang.Name, kind string, known ...string) *lang.Diagnostic {
	return lang.Errorf(word, "undefined", "there is no %s %.40q", kind, word.Text).Suggest(word.Text, known)
}

// Respell gives every variable and term a name that a format can hold. A variable
// that has a column is named after it.
func (s *System) Respell(spell func(string) string) {
	variables, terms := Names{}, map[*lang.Term]string{}
	names := map[*Variable]string{}
	for _, v := range s.Variables {
		wanted := cmp.Or(v.column, v.Name.Text)
		if names[v] = variables.Unique(spell(wanted)); names[v] != wanted {
			s.Warnings.Add(lang.Warnf(v.Name, "unsupported", "this format cannot spell %s, so it is called %s", lang.Quote(wanted), names[v]))
		}
		taken := Names{"any": 1}
		for _, term := range v.Terms {
			terms[term] = taken.Unique(spell(term.Name.Text))
		}
	}
	for _, rule := range s.Rules {
		AllPhrases(rule, func(is *lang.Is) {
			v := s.Subject(is)
			is.Subject, is.Term = Name(is.Subject, names[v]), Name(is.Term, cmp.Or(terms[v.Term(is.Term.Text)], "any"))
		})
	}
	for _, v := range s.Variables {
		clear(v.termOf)
		for _, term := range v.Terms {
			term.Value = Substitute(term.Value, func(name *lang.Name) lang.Expr { return Name(name, names[s.Variable(name.Text)]) })
			term.Name, v.termOf[terms[term]] = Name(term.Name, terms[term]), term
		}
	}
	clear(s.named)
	for _, v := range s.Variables {
		v.Name, s.named[names[v]] = Name(v.Name, names[v]), v
	}
}
