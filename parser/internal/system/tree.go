package system

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/lang"
)

// File returns the system as a syntax tree that sets nothing to its default. Its
// error is a lang.Diagnostics.
func (s *System) File() (*lang.File, error) {
	if len(s.Faults) == 0 && !slices.ContainsFunc(s.Blocks, func(b *Block) bool { return len(b.Rules) > 0 }) {
		s.Faults.Errorf(s, "unconcluded", "this model has no rules, so nothing gives an output a value")
	}
	if len(s.Faults) > 0 {
		return nil, s.Faults.Err()
	}
	for _, v := range s.Outputs() {
		v.widenSpikes()
	}
	s.checkOperators()
	file := &lang.File{Source: s.source, Warnings: s.Warnings}
	paragraph := func(statements ...lang.Statement) {
		if len(statements) > 0 {
			statements[0].Layout().Spaced = true
			file.Statements = append(file.Statements, statements...)
		}
	}
	paragraph(remark(s.Doc)...)
	concluded := s.concluded()
	for _, v := range s.Variables {
		paragraph(v.declaration(concluded[v]))
	}
	for _, block := range s.Blocks {
		paragraph(s.group(block)...)
	}
	for _, v := range s.Outputs() {
		if concluded[v] == nil {
			paragraph(neverFiring(v))
		}
	}
	paragraph(remark(s.Footer)...)
	if len(s.Faults) > 0 {
		return nil, s.Faults.Err()
	}
	return file, nil
}

func remark(comments []string) []lang.Statement {
	if len(comments) == 0 {
		return nil
	}
	return []lang.Statement{&lang.Remark{Notes: lang.Notes{Doc: comments}}}
}

// concluded counts, for each variable, the rules that conclude each of its terms.
func (s *System) concluded() map[*Variable]map[string]int {
	counts := map[*Variable]map[string]int{}
	for _, is := range s.Conclusions {
		v := s.Subject(is)
		if counts[v] == nil {
			counts[v] = map[string]int{}
		}
		counts[v][is.Term.Text]++
	}
	return counts
}

// checkOperators reports an operator that rules need and the file leaves out.
func (s *System) checkOperators() {
	for _, b := range s.Blocks {
		if b.And == "" && b.Uses("and") {
			s.Faults.Errorf(b, "setting", "these rules use and, but no operator is given for it")
		}
		if b.Or == "" && b.Uses("or") {
			s.Faults.Errorf(b, "setting", "these rules use or, but no operator is given for it")
		}
		if b.Then == "" && b.Concludes(s.ConcludesSet) {
			s.Faults.Errorf(b, "setting", "these rules conclude fuzzy sets, but no implication is given")
		}
	}
	concluded := s.concluded()
	for _, v := range s.Outputs() {
		if concluded[v] != nil && v.Defuzzify == "" {
			s.Faults.Errorf(v, "setting", "no defuzzifier is given for %s", v.Name.Text)
		} else if concluded[v] != nil && v.Aggregate == "" && !v.Weighted() {
			s.Faults.Errorf(v, "setting", "no aggregation is given for %s", v.Name.Text)
		}
	}
}

// neverFiring keeps an output that no rule concludes at its default, or without a
// value, as other tools do.
func neverFiring(v *Variable) *lang.Rule {
	return &lang.Rule{
		Notes:       lang.Notes{Pos: v.Pos, Doc: Doc("No rule concludes " + v.Name.Text + ".")},
		Condition:   Number(v, 0),
		Conclusions: []lang.Expr{Binary("=", v.Name, Number(v, 0))},
	}
}

// settings collects the settings that differ from their defaults.
type settings struct {
	at   lang.Node
	list []lang.Statement
}

func (s *settings) add(name string, value lang.Expr) {
	s.list = append(s.list, &lang.Setting{Notes: lang.Notes{Pos: value.Position()}, Name: Name(value, name), Value: value})
}

func (s *settings) word(name, value, byDefault string) {
	switch value {
	case "", byDefault:
	case DegreeOrZero:
		s.add(name, Binary("or", Name(s.at, "degree"), Number(s.at, 0)))
	default:
		s.add(name, Name(s.at, value))
	}
}

// before returns the settings, a blank line and the statements.
func (s *settings) before(statements []lang.Statement) *lang.Block {
	if len(s.list)+len(statements) == 0 {
		return nil
	}
	if len(statements) > 0 && len(s.list) > 1 {
		statements[0].Layout().Spaced = true
	}
	return &lang.Block{Statements: append(s.list, statements...)}
}

func (v *Variable) declaration(concluded map[string]int) *lang.Variable {
	declaration := &lang.Variable{Notes: v.Notes, Role: v.Role, Names: []*lang.Name{v.Name}}
	var terms []lang.Statement
	hasSets, concludesNumber := false, false
	for _, term := range v.Terms {
		terms = append(terms, term)
		if concluded[term.Name.Text] > 0 {
			hasSets, concludesNumber = hasSets || v.IsSet(term), concludesNumber || !v.IsSet(term)
		}
	}
	set := settings{at: v}
	// An empty range does no harm where nothing is held to it.
	isEmpty := v.Low >= v.High && v.Outside == Extend && !hasSets
	if !isEmpty && (!math.IsInf(v.Low, -1) || !math.IsInf(v.High, 1)) {
		declaration.Range = &lang.Range{Low: Number(v, v.Low), High: Number(v, v.High)}
		if v.IsInput() || v.Weighted() || concludesNumber || v.Pass == "value" && v.Default != nil {
			set.word("outside", v.Outside, "clamp")
		}
	}
	if concludesNumber {
		set.word("defuzzify", v.Defuzzify, "") // stated, so that crisp rules are averaged as in other tools
	} else if hasSets {
		set.word("defuzzify", v.Defuzzify, Centroid)
	}
	if !v.Weighted() || v.Pass != "" {
		set.word("aggregate", v.Aggregate, "max")
	}
	set.word("pass", v.Pass, "degree")
	switch {
	case v.Previous && v.Default != nil:
		set.add("default", Binary("or", Name(v.Default, "previous"), v.Default))
	case v.Previous:
		set.add("default", Name(v, "previous"))
	case v.Default != nil:
		set.add("default", v.Default)
	}
	declaration.Body = set.before(terms)
	return declaration
}

// group gives a block's rules, in a group unless it is the only one and plain.
func (s *System) group(b *Block) []lang.Statement {
	set := settings{at: b}
	if b.Uses("and") {
		set.word("and", b.And, "min")
	}
	if b.Uses("or") {
		set.word("or", b.Or, "max")
	}
	if b.Concludes(s.ConcludesSet) {
		set.word("then", b.Then, "min")
	}
	if b.HedgesFiring && b.Concludes(Hedged) {
		set.word("hedges", "firing", "")
	}
	if b.Activation != nil && len(b.Activation.Args) == 0 {
		set.add("activation", b.Activation.Func)
	} else if b.Activation != nil {
		set.add("activation", b.Activation)
	}
	var rules []lang.Statement
	for _, rule := range b.Rules {
		rules = append(rules, rule)
	}
	if len(rules) == 0 || len(set.list) == 0 && (len(s.Blocks) == 1 || b.Name == nil) {
		return append(remark(b.Doc), rules...)
	}
	return []lang.Statement{&lang.RuleGroup{Notes: b.Notes, Name: b.Name, Body: set.before(rules)}}
}
