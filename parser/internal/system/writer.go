package system

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// Writer prints a System.
type Writer struct {
	*System
	Mark string // starts a comment

	text   []byte
	warned bool // about outside
}

// Linef prints a line.
func (w *Writer) Linef(format string, args ...any) {
	w.text = append(fmt.Appendf(w.text, format, args...), '\n')
}

// Full reports that the text is past the limit on a model file, and says so once.
func (w *Writer) Full() bool {
	if len(w.text) > lang.MaxSourceSize && len(w.Faults) == 0 {
		w.Faults.Errorf(w.System, "limit", "in this format the model is larger than %d MB, the limit on a model file", lang.MaxSourceSize>>20)
	}
	return len(w.text) > lang.MaxSourceSize
}

// Result returns the text and its warnings, or else the faults.
func (w *Writer) Result() ([]byte, lang.Diagnostics, error) {
	if w.Full(); len(w.Faults) > 0 {
		return nil, nil, w.Faults.Err()
	}
	return w.text, w.Warnings.Sorted(), nil
}

// ModelName is the model's name, as one word.
func (w *Writer) ModelName() string { return Identifier(w.source.ModelName()) }

// Words lists the lines of some fzr comments. None passes for a mark that a reader
// would act on.
func Words(comments []string) (lines []string) {
	for _, comment := range comments {
		for line := range strings.SplitSeq(lang.CommentText(comment), "\n") {
			if line = strings.TrimSpace(lang.Printable(line)); isBanner(line) || isOutsideMark(strings.TrimLeft(line, "#%/")) {
				line = "Note: " + line
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// Comments prints fzr comments in the format's way.
func (w *Writer) Comments(indent string, comments []string) {
	for _, line := range Words(comments) {
		w.Linef("%s", strings.TrimRight(indent+w.Mark+" "+line, " "))
	}
}

// MarkOutside keeps a variable's check of its range in a comment, since no other
// format has one. It goes right above the variable.
func (w *Writer) MarkOutside(v *Variable) {
	if v.Outside == Extend || v.Outside == Saturate {
		return
	}
	w.Linef("%s fzr outside: %s", w.Mark, v.Outside)
	if !w.warned {
		w.Warnings.Add(lang.Warnf(v, "unsupported", "other tools treat a number beyond its range in their own way").
			Hintf("within the ranges they agree, and a comment keeps the setting outside for fzr"))
	}
	w.warned = true
}

// List prints numbers with a space between them.
func List(numbers ...float64) string {
	texts := make([]string, len(numbers))
	for i, number := range numbers {
		texts[i] = lang.FormatNumber(number)
	}
	return strings.Join(texts, " ")
}

// Write returns a shape's name and parameters as the format has them, if it does.
func (forms Forms) Write(shape Shape) (string, []float64, bool) {
	for _, form := range forms {
		if form.Native == shape.Name {
			params := slices.Clone(shape.Params)
			for i, place := range form.Order {
				params[place] = shape.Params[i]
			}
			return form.Foreign, params, true
		}
	}
	return "", nil, false
}

// Spell returns the format's word for one of fzr's, and reports that there is none.
func (s *System) Spell(at lang.Node, list Spellings, native string) string {
	word, ok := list.Foreign(native)
	if !ok {
		s.Unsupported(Blame(at, native), "this format has no %s", native)
	}
	return word
}

// reserved are the words that the tools for .fll and .fcl take for their own.
var reserved = func() map[string]bool {
	words := map[string]bool{}
	for _, word := range slices.Concat(stdlib.Hedges.Names(), strings.Fields(
		"if is then and or with rule term range var end_var fuzzify defuzzify ruleblock var_input var_output function_block function "+
			"end_function_block end_ruleblock inf nan gt ge eq neq le lt pow fmod fabs")) {
		words[word] = true
	}
	for _, f := range stdlib.Functions {
		words[f.Name] = words[f.Name] || f.Reserved // the tools lack the others
	}
	return words
}()

// Identifier spells a name in plain letters, digits and underscores.
func Identifier(name string) string {
	name = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsMark(r):
			return -1
		case r > unicode.MaxASCII || !lang.IsNameRune(r, false):
			return '_'
		}
		return r
	}, norm.NFD.String(name))
	if name == "" || !unicode.IsLetter(rune(name[0])) {
		name = "n" + name
	}
	if reserved[strings.ToLower(name)] {
		name += "_"
	}
	return name
}

// Coefficients gives a linear formula as a factor for each input, then a constant.
// The index is an InputIndex.
func Coefficients(formula lang.Expr, index map[string]int) (factors []float64, ok bool) {
	factors = make([]float64, len(index)+1)
	var add func(e lang.Expr, factor float64) bool
	add = func(e lang.Expr, factor float64) bool {
		switch e := e.(type) {
		case *lang.Number:
			factors[len(index)] += factor * e.Value
			return true
		case *lang.Name:
			i, isInput := index[e.Text]
			factors[i] += factor
			return isInput
		case *lang.Unary:
			return e.Op == "-" && add(e.X, -factor)
		case *lang.Binary:
			x, xIsNumber := e.X.(*lang.Number)
			y, yIsNumber := e.Y.(*lang.Number)
			switch {
			case e.Op == "+":
				return add(e.X, factor) && add(e.Y, factor)
			case e.Op == "-":
				return add(e.X, factor) && add(e.Y, -factor)
			case e.Op == "*" && xIsNumber:
				return add(e.Y, factor*x.Value)
			case e.Op == "*" && yIsNumber:
				return add(e.X, factor*y.Value)
			case e.Op == "/" && yIsNumber:
				return add(e.X, factor/y.Value)
			}
		}
		return false
	}
	return factors, add(formula, 1) && !slices.ContainsFunc(factors, func(x float64) bool { return math.IsNaN(x - x) })
}

// InputIndex has each input's place, by its name.
func (s *System) InputIndex() map[string]int {
	index := map[string]int{}
	for i, v := range s.Inputs() {
		index[v.Name.Text] = i
	}
	return index
}

// DefaultText spells the fixed default, with nan for none.
func (v *Variable) DefaultText() string {
	if v.Default == nil {
		return "nan"
	}
	return List(v.Default.Value)
}

// Style is how a format spells rules and formulas.
type Style struct {
	Keyword  func(string) string // gives if, is, and so on their case
	Also     string              // joins conclusions
	Minus    string              // negates
	Function func(native string) (foreign string, ok bool)
}

// RuleText spells a rule. It brackets every and within an or, since tools differ
// on which binds tighter.
func (style Style) RuleText(rule *lang.Rule) string {
	var text strings.Builder
	word := func(keyword string) { text.WriteString(style.Keyword(keyword) + " ") }
	var spell func(e lang.Expr, within string)
	spell = func(e lang.Expr, within string) {
		switch e := e.(type) {
		case *lang.Is:
			text.WriteString(e.Subject.(*lang.Name).Text + " ")
			word("is")
			for _, hedge := range e.Hedges {
				word(hedge.Text)
			}
			text.WriteString(e.Term.Text)
		case *lang.Unary:
			word("not")
			spell(e.X, e.Op)
		case *lang.Binary:
			if within != "" && within != e.Op {
				text.WriteString("(")
				defer text.WriteString(")")
			}
			spell(e.X, e.Op)
			word(" " + e.Op)
			spell(e.Y, e.Op)
		}
	}
	word("if")
	spell(rule.Condition, "")
	word(" then")
	for i, conclusion := range rule.Conclusions {
		if i > 0 {
			text.WriteString(style.Also)
		}
		spell(conclusion, "")
	}
	if rule.Weight != nil {
		word(" with")
		text.WriteString(lang.FormatNumber(rule.Weight.Value))
	}
	return text.String()
}

// FormulaText spells arithmetic with every operation in brackets, since tools
// differ on precedence too.
func (s *System) FormulaText(style Style, formula lang.Expr) string {
	var text strings.Builder
	var spell func(e lang.Expr)
	join := func(open, between string, parts ...lang.Expr) {
		text.WriteString(open)
		for i, part := range parts {
			if i > 0 {
				text.WriteString(between)
			}
			spell(part)
		}
		text.WriteString(")")
	}
	call := func(at lang.Node, native string, args ...lang.Expr) {
		function, ok := style.Function(native)
		if !ok {
			s.Unsupported(at, "this format's formulas have no %s", native)
		}
		join(function+"(", ", ", args...)
	}
	spell = func(e lang.Expr) {
		switch e := e.(type) {
		case *lang.Name:
			text.WriteString(e.Text)
		case *lang.Number:
			if math.IsInf(e.Value, 0) {
				s.Unsupported(e, "this format's formulas hold only finite numbers")
			}
			if e.Value < 0 {
				join("("+style.Minus, "", negated(e))
			} else {
				text.WriteString(strconv.FormatFloat(e.Value, 'f', -1, 64)) // the sign of an exponent would pass for a minus
			}
		case *lang.Call:
			call(e, e.Func.Text, e.Args...)
		case *lang.In, *lang.String:
			s.Unsupported(e, "this format's formulas have no texts or lists of values")
		case *lang.Unary:
			if e.Op == "not" {
				call(e, e.Op)
			}
			join("("+style.Minus, "", e.X)
		case *lang.Binary:
			if lang.Precedence(e.Op) <= lang.CompareLevel {
				call(e, e.Op, e.X, e.Y)
			} else if operands := sameSum(e); len(operands) > 2 {
				join("(", " + ", operands...)
			} else {
				join("(", " "+e.Op+" ", e.X, e.Y)
			}
		}
	}
	spell(formula)
	return text.String()
}

// sameSum lists what a chain of + adds, so that a long sum needs no deep brackets.
func sameSum(e *lang.Binary) []lang.Expr {
	if e.Op != "+" {
		return nil
	}
	if left, ok := e.X.(*lang.Binary); ok && left.Op == "+" {
		return append(sameSum(left), e.Y)
	}
	return []lang.Expr{e.X, e.Y}
}
