package fcl

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser/internal/fuzzylite"
	"github.com/fzr-lang/fzr/parser/internal/system"
)

// Parse reads a model, which has the variables of all its function blocks. Its
// error is a lang.Diagnostics.
func Parse(source *lang.Source) (*lang.File, error) {
	r := reader{
		System: system.New(source), in: system.NewScanner(source.At(0, len(source.Text))),
		extras: fuzzylite.NewExtras(), names: system.Names{}, accumulation: map[*system.Block]*lang.Name{},
	}
	r.in.Comment = comment
	r.items(r.System, "", r.functionBlock)
	r.Attach(r.in.Comments)
	r.finish()
	return r.File()
}

type reader struct {
	*system.System
	in           *system.Scanner
	extras       fuzzylite.Extras
	names        system.Names
	scope        *scope // of the function block being read
	accumulation map[*system.Block]*lang.Name
	twoReadings  lang.Diagnostics // which do not arise in fuzzylite's dialect
}

var (
	tNorms       = slices.Concat(standard.tNorms, ofFuzzylite.tNorms)
	sNorms       = slices.Concat(standard.sNorms, standard.accumulations, ofFuzzylite.sNorms)
	defuzzifiers = slices.Concat(standard.defuzzifiers, ofFuzzylite.defuzzifiers, system.Spellings{{"MOM", "mean_of_max"}})
)

// comment measures the comment that starts the text, and is negative for one that
// never ends.
func comment(text string) (size int, words string) {
	if strings.HasPrefix(text, "//") || strings.HasPrefix(text, "#") {
		line, _, _ := strings.Cut(text, "\n")
		return len(line), strings.TrimLeft(line, "/#")
	}
	for _, marks := range [][2]string{{"(*", "*)"}, {"/*", "*/"}} {
		if inside, ok := strings.CutPrefix(text, marks[0]); ok {
			words, _, closed := strings.Cut(inside, marks[1])
			if !closed {
				return -1, ""
			}
			return len(words) + 4, strings.ReplaceAll(strings.Trim(words, "*"), "\n *", "\n")
		}
	}
	return 0, ""
}

// items reads up to the word that ends a section, or to the end of the file. Each
// item returns what it describes, or nil if it is a section itself.
func (r *reader) items(owner lang.Statement, end string, item func(keyword *lang.Name) lang.Statement) {
	for done := false; !done && !r.Faults.Full(); {
		sound := r.Try(func() {
			start := r.in.Here()
			switch {
			case r.in.Done() && end != "" && len(r.Faults) == 0:
				done = true
				panic(r.in.Expected(end))
			case r.in.Done():
				done = true
			case end != "" && r.in.Accept(end):
				r.Closing(start, owner)
				done = true
			case r.in.Accept(";"):
			case end != "" && opens(r.in.PeekWord(), end):
				done = true
				panic(r.in.Expected(end))
			default:
				if described := item(r.in.Word("a keyword")); described != nil {
					r.in.Accept(";")
					r.Anchor(r.in.Since(start), described)
				}
			}
		})
		if !sound && !done {
			r.Try(r.in.SkipLine)
		}
	}
}

// opens reports whether a word cannot stand in the section with this end, and so
// shows that the end is missing.
func opens(word, end string) bool {
	word = strings.ToUpper(word)
	return word == "FUNCTION_BLOCK" || end != "END_FUNCTION_BLOCK" &&
		slices.Contains([]string{"VAR_INPUT", "VAR_OUTPUT", "FUZZIFY", "DEFUZZIFY", "RULEBLOCK", "END_FUNCTION_BLOCK"}, word)
}

// title reads the name that may follow a keyword, and nil if none does. It runs to the
// end of the line on which it starts.
func (r *reader) title(next ...string) *lang.Name {
	var title *lang.Name
	for word := r.in.PeekWord(); word != "" && (title == nil || r.in.Here().Line() == title.Line()); word = r.in.PeekWord() {
		if slices.Contains(next, strings.ToUpper(word)) || opens(word, "") {
			break
		}
		if part := r.in.Word("a name"); title == nil {
			title = part
		} else {
			title.Pos, title.Text = title.To(part.Pos), r.in.Text(title.To(part.Pos))
		}
	}
	return title
}

func (r *reader) functionBlock(keyword *lang.Name) lang.Statement {
	if !strings.EqualFold(keyword.Text, "FUNCTION_BLOCK") {
		panic(lang.Errorf(keyword, "syntax", "expected FUNCTION_BLOCK, found %.40q", keyword.Text))
	}
	r.scope = &scope{name: "block", variables: map[string]*system.Variable{}}
	if title := r.title("VAR", "OPTION"); title != nil {
		r.scope.name = title.Text
		r.Title(title.Text)
	}
	r.Anchor(r.in.Since(keyword.Pos), r.System)
	blocks := len(r.Blocks)
	r.items(r.System, "END_FUNCTION_BLOCK", r.section)
	r.scope.resolve(r.Blocks[blocks:])
	return nil
}

func (r *reader) section(keyword *lang.Name) lang.Statement {
	switch word := strings.ToUpper(keyword.Text); word {
	case "VAR_INPUT":
		r.declarations(lang.Input)
	case "VAR_OUTPUT":
		r.declarations(lang.Output)
	case "VAR":
		r.declarations(lang.Internal)
	case "FUZZIFY", "DEFUZZIFY":
		name := r.in.Word("a variable")
		v := r.scope.variable(name.Text)
		if v == nil {
			v = r.declare(map[string]lang.Role{"FUZZIFY": lang.Input, "DEFUZZIFY": lang.Output}[word], name)
		}
		r.Anchor(r.in.Since(keyword.Pos), v)
		r.items(v, "END_"+word, func(keyword *lang.Name) lang.Statement { return r.variableItem(v, keyword) })
	case "RULEBLOCK":
		block := &system.Block{Notes: lang.Notes{Pos: keyword.Pos}, Name: r.title("AND", "OR", "ACT", "ACCU", "ENABLED", "RULE", "END_RULEBLOCK")}
		r.Blocks = append(r.Blocks, block)
		r.Anchor(r.in.Since(keyword.Pos), block)
		r.items(block, "END_RULEBLOCK", func(keyword *lang.Name) lang.Statement { return r.blockItem(block, keyword) })
	case "OPTION": // its contents are each maker's own
		r.items(r.System, "END_OPTION", func(*lang.Name) lang.Statement { r.in.SkipLine(); return nil })
	default:
		panic(system.Unknown(keyword, "section", "VAR_INPUT", "VAR_OUTPUT", "VAR", "FUZZIFY", "DEFUZZIFY", "RULEBLOCK", "END_FUNCTION_BLOCK"))
	}
	return nil
}

// declarations reads `a, b : REAL := 0;`, each with a RANGE after it or not.
func (r *reader) declarations(role lang.Role) {
	var declared []*system.Variable
	r.items(r.System, "END_VAR", func(name *lang.Name) lang.Statement {
		if strings.EqualFold(name.Text, "RANGE") && declared != nil && r.in.Accept(":=") {
			r.span(declared...)
			return declared[0]
		}
		declared = []*system.Variable{r.declare(role, name)}
		for r.in.Accept(",") {
			declared = append(declared, r.declare(role, r.in.Word("a variable")))
		}
		r.in.Expect(":")
		r.in.Word("a type, such as REAL")
		if r.in.Accept(":=") {
			initial := r.in.Number()
			for _, v := range declared {
				if v.IsInput() { // it holds until the input is given
					v.SetDefault(initial)
				}
			}
		}
		return declared[0]
	})
}

// declare puts the function block's name before one that an earlier block has used.
func (r *reader) declare(role lang.Role, name *lang.Name) *system.Variable {
	if earlier := r.scope.variables[name.Text]; earlier != nil && earlier.Name.Text == name.Text {
		panic(lang.Errorf(name, "redeclared", "%s is already declared on line %d", name.Text, earlier.Line()))
	}
	unique := name.Text
	if r.names[unique] > 0 {
		unique = r.scope.name + "_" + unique
	}
	v := r.Declare(role, system.Name(name, r.names.Unique(unique)))
	r.scope.add(name.Text, v)
	return v
}

// span reads `(low .. high)`.
func (r *reader) span(variables ...*system.Variable) {
	r.in.Expect("(")
	low := r.in.Number()
	r.in.Expect("..")
	high := r.in.Number()
	r.in.Expect(")")
	for _, v := range variables {
		v.SetRange(low, high)
	}
}

// assignment takes : and := alike, as people mix them up.
func (r *reader) assignment() {
	if !r.in.Accept(":=") {
		r.in.Expect(":")
	}
}

func (r *reader) choice() *lang.Name {
	r.assignment()
	return r.in.Word("a name")
}

func (r *reader) enabled(owner lang.Statement) {
	if (system.Spellings{{"TRUE", "on"}, {"FALSE", "off"}}).Read(r.choice(), "truth value") == "off" {
		r.extras.Disabled[owner] = true
	}
	r.FromFuzzylite = true
}

func (r *reader) variableItem(v *system.Variable, keyword *lang.Name) lang.Statement {
	switch strings.ToUpper(keyword.Text) {
	case "TERM":
		return r.term(v)
	case "RANGE":
		r.in.Accept(":=")
		r.span(v)
	case "METHOD":
		v.Defuzzify = defuzzifiers.Read(r.choice(), "defuzzifier")
	case "ACCU":
		v.Aggregate = sNorms.Read(r.choice(), "accumulation")
	case "DEFAULT":
		r.assignment()
		if v.Previous = r.in.Accept("NC"); !v.Previous {
			v.SetDefault(r.in.Number())
			v.Previous = r.in.Accept("|") && r.in.Accept("NC")
		}
	case "LOCK":
		r.assignment()
		for more := true; more; more = r.in.Accept("|") {
			if (system.Spellings{{"RANGE", "range"}, {"PREVIOUS", ""}, {"VALID", ""}}).Read(r.in.Word("RANGE or PREVIOUS"), "lock") == "range" {
				v.Outside = system.Saturate
			} else {
				v.Previous = true
			}
		}
		r.FromFuzzylite = true
	case "ENABLED":
		r.enabled(v)
	default:
		panic(system.Unknown(keyword, "variable setting", "TERM", "RANGE", "METHOD", "ACCU", "DEFAULT", "END_FUZZIFY", "END_DEFUZZIFY"))
	}
	return v
}

func (r *reader) blockItem(b *system.Block, keyword *lang.Name) lang.Statement {
	switch strings.ToUpper(keyword.Text) {
	case "RULE":
		if !r.in.Accept(":") && !strings.EqualFold(r.in.PeekWord(), "if") {
			r.in.Word("the rule's number")
			r.in.Expect(":")
		}
		fromLeft := *r.in
		rules := r.in.Rule()
		r.compareReadings(rules[0], fromLeft)
		b.Rules = append(b.Rules, rules...)
		return rules[0]
	case "AND":
		b.And = tNorms.Read(r.choice(), "t-norm")
	case "OR":
		b.Or = sNorms.Read(r.choice(), "s-norm")
	case "ACT":
		b.Then = tNorms.Read(r.choice(), "t-norm")
	case "ACCU":
		word := r.choice()
		r.accumulation[b] = system.Name(word, sNorms.Read(word, "accumulation"))
	case "ENABLED":
		r.enabled(b)
	default:
		panic(system.Unknown(keyword, "rule block setting", "RULE", "AND", "OR", "ACT", "ACCU", "END_RULEBLOCK"))
	}
	return b
}

// compareReadings notes a rule that jFuzzyLogic reads otherwise, given a scanner at its start.
func (r *reader) compareReadings(rule *lang.Rule, in system.Scanner) {
	if !(&system.Block{Rules: []*lang.Rule{rule}}).Uses("or") {
		return
	}
	in.FromLeft, in.Comments = true, nil
	if ours, theirs := bracketed(rule.Condition), bracketed(in.Rule()[0].Condition); ours != theirs {
		r.twoReadings.Add(lang.Warnf(rule.Condition, "ambiguous", "fzr reads this as %q, as the standard does, and jFuzzyLogic as %q", ours, theirs)).
			Hintf("add the brackets that are meant")
	}
}

// bracketed spells a condition with brackets wherever `and` and `or` meet.
func bracketed(condition lang.Expr) string {
	return lang.Text(system.Rewrite(condition, func(e lang.Expr) lang.Expr {
		joint, ok := e.(*lang.Binary)
		if !ok {
			return e
		}
		return lang.MapOperands(e, func(side lang.Expr) lang.Expr {
			if inner, ok := side.(*lang.Binary); ok && inner.Op != joint.Op {
				return &lang.Paren{X: side}
			}
			return side
		})
	}))
}

// term reads `name := membership`.
func (r *reader) term(v *system.Variable) *lang.Term {
	name := r.in.Word("the term's name")
	r.assignment()
	value := r.membership(v)
	if earlier := v.Term(name.Text); earlier != nil && !r.FromFuzzylite { // in jFuzzyLogic the last one counts
		r.WarnOfRepeat(v, name, earlier, "last")
		earlier.Value = value
		return earlier
	}
	return r.AddFirstTerm(v, name, value)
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
