package induce

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/internal/train/tune"
	"github.com/fzr-lang/fzr/lang"
)

func name(text string) *lang.Name   { return &lang.Name{Text: text} }
func number(x float64) *lang.Number { return &lang.Number{Value: x} }

// label spells an element, without backquotes if it is a whole number.
func label(text string) lang.Expr {
	if n, err := strconv.Atoi(text); err == nil && n >= 0 && strconv.Itoa(n) == text {
		return &lang.Number{Value: float64(n), Text: text}
	}
	return name(text)
}

// freeName finds a name for a computed variable.
func (t *table) freeName(wanted, target string) string {
	for wanted == target || slices.ContainsFunc(t.features, func(f *feature) bool { return f.Name == wanted }) {
		wanted += "_"
	}
	return wanted
}

func names(texts ...string) (list []*lang.Name) {
	for _, text := range texts {
		list = append(list, name(text))
	}
	return list
}

func is(variable, term string, hedges ...string) *lang.Is {
	return &lang.Is{Subject: name(variable), Hedges: names(hedges...), Term: name(term)}
}

func setting(key string, value lang.Expr) *lang.Setting {
	return &lang.Setting{Name: name(key), Value: value}
}

// comment starts a paragraph.
func comment(format string, args ...any) lang.Notes {
	return lang.Notes{Spaced: true, Doc: []string{"// " + lang.Printable(fmt.Sprintf(format, args...))}}
}

const origin = "Induced from %d records, with at most %d rules."

// Origin reads the heading of an induced model, and reports whether it has one.
func Origin(file *lang.File) (records, rules int, ok bool) {
	texts := Remarks(file)
	if len(texts) == 0 {
		return 0, 0, false
	}
	_, err := fmt.Sscanf(texts[0], origin, &records, &rules)
	return records, rules, err == nil
}

// A writer turns a finding into a syntax tree.
type writer struct {
	finding
	target *dataset.Target
	read   map[*feature]bool
	terms  map[*feature][]lang.Statement
	summed map[*feature]bool
}

func (f finding) write(data *dataset.Data, records, limit int) *lang.File {
	w := &writer{f, data.Targets[0], map[*feature]bool{}, map[*feature][]lang.Statement{}, map[*feature]bool{}}
	w.listTerms()
	var middle, rules []lang.Statement
	if f.isNumber() {
		middle, rules = w.numberRules()
	} else {
		middle, rules = w.classRules()
	}
	rules[0].Layout().Spaced = true
	group := &lang.RuleGroup{Notes: lang.Notes{Spaced: true}, Body: &lang.Block{Statements: append([]lang.Statement{setting("and", name("product"))}, rules...)}}
	heading := &lang.Remark{Notes: comment(origin, records, limit)}
	return &lang.File{Statements: slices.Concat([]lang.Statement{heading}, w.inputs(data), w.bounds(data), middle, []lang.Statement{group})}
}

// listTerms writes each variable's terms, from left to right.
func (w *writer) listTerms() {
	for f, terms := range termsIn(w.rules()) {
		slices.SortFunc(terms, func(a, b *condition) int {
			return cmp.Or(cmp.Compare(a.form, b.form), cmp.Compare(a.args[0]+a.args[1], b.args[0]+b.args[1]), cmp.Compare(a.term, b.term))
		})
		for _, c := range terms {
			w.terms[f] = append(w.terms[f], &lang.Term{Name: name(c.term), Value: tune.Call(c.kind, c.args...)})
		}
	}
}

// inputs declares those that the rules read.
func (w *writer) inputs(data *dataset.Data) (statements []lang.Statement) {
	spaced := true
	for _, f := range w.features {
		if !w.read[f] || f.sum != nil {
			continue
		}
		input := &lang.Variable{Role: lang.Input, Names: names(f.Name), Over: names(f.Elements...), Optional: f.Optional && math.IsNaN(f.filler)}
		body := w.terms[f]
		if body != nil {
			input.Range, body = rangeOf(f, data), append(body, setting("outside", name("extend")))
		}
		if !math.IsNaN(f.filler) {
			body = append(body, setting("default", number(f.filler)))
		}
		if body != nil {
			input.Body = &lang.Block{Statements: body, Inline: len(body) == 1}
		}
		input.Spaced, spaced = spaced || len(body) > 1, len(body) > 1
		statements = append(statements, input)
	}
	return statements
}

// bounds declares what sums read in place of the inputs that have outliers.
func (w *writer) bounds(data *dataset.Data) (statements []lang.Statement) {
	for _, f := range w.features {
		if f.bounded && w.summed[f] {
			span := rangeOf(f, data)
			value := &lang.Call{Func: name("clamp"), Args: []lang.Expr{name(f.Name), span.Low, span.High}}
			statements = append(statements, &lang.Variable{Role: lang.Internal, Names: names(w.nameInSums(f)), Value: value})
		}
	}
	if statements != nil {
		*statements[0].Layout() = comment("A few values in the data lay far from all the rest.")
	}
	return statements
}

func (w *writer) nameInSums(f *feature) string {
	if f.bounded {
		return w.freeName(f.Name+"_bounded", w.target.Name)
	}
	return f.Name
}

// rangeOf is round numbers around all of a feature's values.
func rangeOf(f *feature, data *dataset.Data) *lang.Range {
	low, high := f.low, f.high
	for row := 0; row < data.Len() && !f.bounded; row++ { // the search saw only a sample
		if x := data.Row(row)[f.Given]; math.Abs(x) <= largest {
			low, high = min(low, x), max(high, x)
		}
	}
	span := high - low
	outward := func(x, direction float64) *lang.Number {
		rounded := tune.Round(x, span, 2)
		if (x-rounded)*direction > 0 {
			rounded = tune.Round(rounded+direction*math.Pow10(int(math.Floor(math.Log10(span)))-1), span, 2)
		}
		return number(rounded)
	}
	return &lang.Range{Low: outward(low, -1), High: outward(high, 1)}
}

func (w *writer) rule(r *rule, conclusion lang.Expr) *lang.Rule {
	written := &lang.Rule{Conclusions: []lang.Expr{conclusion}}
	for _, c := range r.conditions {
		var part lang.Expr
		switch f := c.feature; c.form {
		case missing:
			part = is(f.Name, "missing")
		case element:
			part = is(f.Name, f.Elements[int(c.args[0])])
		case otherElement:
			part = is(f.Name, f.Elements[int(c.args[0])], "not")
		default:
			part = is(f.Name, c.term)
		}
		written.Condition, w.read[c.feature] = joined(written.Condition, "and", part), true
	}
	if written.Condition == nil {
		written.Condition, written.Trailing = number(1), "// always"
	}
	return written
}

func joined(left lang.Expr, op string, right lang.Expr) lang.Expr {
	if left == nil {
		return right
	}
	return &lang.Binary{Op: op, X: left, Y: right}
}

func (w *writer) sum(l linear) (sum lang.Expr) {
	add := func(factor float64, of lang.Expr) {
		op := "+"
		if factor < 0 && sum != nil {
			op, factor = "-", -factor
		}
		if of == nil {
			sum = joined(sum, op, number(factor))
		} else {
			sum = joined(sum, op, joined(number(factor), "*", of))
		}
	}
	for _, r := range w.regressors {
		if i := slices.Index(l.regressors, r); i >= 0 {
			if w.read[r.feature] = true; r.feature.Kind == plan.Category {
				add(l.factors[i], is(r.feature.Name, r.feature.Elements[r.element]))
			} else {
				w.summed[r.feature] = true
				add(l.factors[i], name(w.nameInSums(r.feature)))
			}
		}
	}
	add(l.constant, nil)
	return sum
}

func (w *writer) numberRules() (middle, rules []lang.Statement) {
	output := &lang.Variable{
		Notes: comment("The rules add up, each as far as it fires."), Role: lang.Output, Names: names(w.target.Name),
		Body: &lang.Block{Statements: []lang.Statement{setting("defuzzify", name("weighted_sum"))}, Inline: true},
	}
	for _, r := range w.sortedRules() {
		sum := linearOf(slices.DeleteFunc(slices.Clone(w.heads[0].columns), func(c column) bool { return c.rule != r }), w.unit)
		if len(r.conditions) == 0 {
			sum.constant += w.mean
		}
		rules = append(rules, w.rule(r, joined(name(w.target.Name), "=", w.sum(sum))))
	}
	if trend := w.features[max(0, len(w.features)-1):]; len(trend) > 0 && trend[0].sum != nil && w.read[trend[0]] {
		middle = append(middle, &lang.Variable{
			Notes: comment("The straight-line estimate."), Role: lang.Internal, Names: names(trend[0].Name),
			Value: w.sum(*trend[0].sum), Body: &lang.Block{Statements: w.terms[trend[0]]},
		})
	}
	return append(middle, output), rules
}

// sortedRules puts the short ones first, and those on the same inputs side by side.
func (w *writer) sortedRules() []*rule {
	return slices.SortedStableFunc(slices.Values(w.rules()), func(a, b *rule) int {
		return cmp.Or(a.head-b.head, len(a.conditions)-len(b.conditions), slices.CompareFunc(a.conditions, b.conditions, inColumnOrder))
	})
}

// strongest is the coefficient that a weight of 1 stands for.
func (f finding) strongest() (beta float64) {
	if f.scores != nil {
		if beta = f.scores.high - f.scores.low; len(f.scores.sums) == 1 {
			beta /= 2
		}
	}
	return max(beta, f.strongestRule())
}

func (f finding) strongestRule() (beta float64) {
	for _, h := range f.heads {
		for _, c := range h.columns {
			beta = max(beta, math.Abs(c.beta))
		}
	}
	return beta
}

func (w *writer) classRules() (middle, rules []lang.Statement) {
	classes, sizes := w.target.Classes, sizesOf(w.target)
	likeliest := classes[slices.Index(sizes, slices.Max(sizes))]
	if w.scores != nil {
		middle, rules = w.scoreRules()
	}
	for _, r := range w.sortedRules() {
		h := w.heads[r.head]
		beta, conclusion := h.columns[h.indexesOf(r)[0]].beta, is(w.target.Name, classes[r.head])
		if beta < 0 && len(classes) == 2 {
			conclusion.Term.Text = classes[1-r.head]
		} else if beta < 0 {
			conclusion.Hedges = names("not")
		}
		rules = append(rules, weighted(w.rule(r, conclusion), math.Abs(beta)/w.strongest()))
	}
	if rules == nil {
		rules = append(rules, w.rule(&rule{}, is(w.target.Name, likeliest)))
	}
	return append(middle, &lang.Variable{
		Notes: comment("The class whose rules add up to most wins."), Role: lang.Output, Names: names(w.target.Name), Over: names(classes...),
		Body: &lang.Block{Statements: []lang.Statement{setting("aggregate", name("sum")), setting("default", label(likeliest))}},
	}), rules
}

func weighted(r *lang.Rule, weight float64) *lang.Rule {
	if weight < 1 {
		r.Weight = number(weight)
	}
	return r
}

func (w *writer) scoreRules() (variables, rules []lang.Statement) {
	sc, classes := w.scores, w.target.Classes
	first := len(classes) - len(sc.sums)
	weight := (sc.high - sc.low) / float64(1+first) / w.strongest()
	for i, sum := range sc.sums {
		score := w.freeName("like_"+classes[first+i], w.target.Name)
		body := &lang.Block{}
		read := func(term, class string, from, to float64) {
			body.Statements = append(body.Statements, &lang.Term{Name: name(term), Value: tune.Call("ramp", from, to)})
			rules = append(rules, weighted(&lang.Rule{Condition: is(score, term), Conclusions: []lang.Expr{is(w.target.Name, class)}}, weight))
		}
		if first == 1 {
			read("low", classes[0], sc.high, sc.low)
		}
		read("high", classes[first+i], sc.low, sc.high)
		body.Statements = append(body.Statements, setting("fixed", name("all")))
		variables = append(variables, &lang.Variable{Notes: lang.Notes{Spaced: true}, Role: lang.Internal, Names: names(score), Value: w.sum(sum), Body: body})
	}
	return variables, rules
}
