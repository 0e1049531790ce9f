package tune

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/upstream"
	"github.com/fzr-lang/fzr/lang"
)

// A termKey names a term, or else a param or the numbers and weights of a variable's rules.
type termKey = upstream.Term

func keyFor(variable, term string) termKey { return termKey{Variable: variable, Name: term} }

func termsOf(v *plan.Variable) (terms []*lang.Term) {
	for _, statement := range v.Syntax.Body.Items() {
		if term, ok := statement.(*lang.Term); ok {
			terms = append(terms, term)
		}
	}
	return terms
}

func irTerm(v *plan.Variable, name string) *plan.Term {
	return v.Terms[slices.IndexFunc(v.Terms, func(t *plan.Term) bool { return t.Name == name })]
}

func isUsed(v *plan.Variable, term *lang.Term) bool { return irTerm(v, term.Name.Text).Used }

func isWeighted(v *plan.Variable) bool {
	if v.Infer == nil {
		return false
	}
	_, is := v.Infer.RuleBase.Defuzzifier.(*fuzzy.Weighted)
	return is
}

// setting returns the value of a variable's setting, or nil.
func setting(v *plan.Variable, name string) lang.Expr {
	if setting := v.Syntax.Body.Setting(name); setting != nil {
		return setting.Value
	}
	return nil
}

// fixedTerms says of each term whether it must stay: it is marked so, it is another
// file's, an override names it, or one of some settled variables depends on it.
func fixedTerms(model *plan.Model, settled []string) map[termKey]bool {
	fixed, read := map[termKey]bool{}, upstream.Of(model, settled...).Terms
	for _, v := range model.Variables {
		marked := setting(v, "fixed")
		list, isList := marked.(*lang.List)
		all := marked != nil && !isList || v.Syntax.Linked
		fixed[keyFor(v.Name, "")] = all || read[keyFor(v.Name, "")]
		for _, term := range termsOf(v) {
			fixed[keyFor(v.Name, term.Name.Text)] = all || read[keyFor(v.Name, term.Name.Text)] ||
				isList && slices.ContainsFunc(list.Items, func(item lang.Expr) bool { return lang.Text(item) == lang.Text(term.Name) })
		}
	}
	for _, rule := range model.Rules {
		if !rule.Syntax.Override {
			continue
		}
		for _, e := range append([]lang.Expr{rule.Syntax.Condition}, rule.Syntax.Conclusions...) {
			fixMentions(model, e, fixed, map[string]bool{})
		}
	}
	return fixed
}

// fixMentions fixes the terms in an expression, and in the computed variables that it reads.
func fixMentions(model *plan.Model, e lang.Expr, fixed map[termKey]bool, seen map[string]bool) {
	lang.Inspect(e, func(e lang.Expr) bool {
		switch e := e.(type) {
		case *lang.Attribute:
			fixed[keyFor(e.Of.Text, e.Name.Text)] = true
		case *lang.Is:
			if name, ok := lang.Unparen(e.Subject).(*lang.Name); e.Owner != nil {
				fixed[keyFor(e.Owner.Text, e.Term.Text)] = true
			} else if ok {
				fixed[keyFor(name.Text, e.Term.Text)] = true
			}
		case *lang.Name:
			if v := model.Named[e.Text]; v != nil && !seen[e.Text] {
				seen[e.Text] = true
				fixMentions(model, v.Syntax.Value, fixed, seen)
			}
		}
		return true
	})
}

// borrowedTerms lists those that are applied to other numbers than their variable's.
func borrowedTerms(model *plan.Model) map[termKey]bool {
	var names []string
	for _, v := range model.Variables {
		names = append(names, v.Name)
	}
	return upstream.Of(model, names...).Borrowed
}

// separated copies a model, and gives each param and each variable with terms a declaration of its
// own, so that they can come to differ.
func separated(model *plan.Model) *plan.Model {
	var statements []lang.Statement
	file := lang.Clone(model.File)
	for _, statement := range file.Statements {
		shared, ok := statement.(*lang.Variable)
		if !ok || len(shared.Names) == 1 || len(termsOf(model.Named[shared.Names[0].Text])) == 0 && !shared.Param {
			statements = append(statements, statement)
			continue
		}
		for i, name := range shared.Names {
			own := lang.Clone(shared)
			if own.Names = []*lang.Name{name}; i > 0 {
				own.Notes = lang.Notes{Pos: own.Pos, Spaced: !own.Param}
			}
			statements = append(statements, own)
		}
	}
	file.Statements = statements
	return recompiled(file)
}

// spellConditions writes out the bare terms of the variables that no rule concludes.
// Their degrees stay as they are.
func (t *tuner) spellConditions(model *plan.Model) { spell(model, t.fixed, false) }

// spellConclusions writes out the other bare terms. That cuts the two at the ends
// off at the range, so it pays only if training then gains more.
func (t *tuner) spellConclusions(model *plan.Model) bool { return spell(model, t.fixed, true) }

func spell(model *plan.Model, fixed map[termKey]bool, ofConclusions bool) (changed bool) {
	for _, v := range model.Variables {
		bare := slices.DeleteFunc(termsOf(v), func(t *lang.Term) bool { return t.Value != nil })
		free := slices.DeleteFunc(slices.Clone(bare), func(t *lang.Term) bool { return fixed[keyFor(v.Name, t.Name.Text)] })
		if (v.Infer != nil) != ofConclusions || ofConclusions && len(free) < len(bare) ||
			!slices.ContainsFunc(free, func(t *lang.Term) bool { return isUsed(v, t) }) {
			continue
		}
		for _, term := range bare {
			term.Value = spelled(v, irTerm(v, term.Name.Text).Corners)
		}
		v.Syntax.Body.Inline, changed = false, true
		spaceOut(model.File, v.Syntax)
	}
	return changed
}

// spelled writes a triangle of an even partition.
func spelled(v *plan.Variable, corners []float64) lang.Expr {
	left, top, right := corners[0], corners[1], corners[3]
	extends := lang.Text(setting(v, "outside")) == "extend"
	switch {
	case v.Infer != nil:
		return callOf("triangle", max(left, v.Low), top, min(right, v.High))
	case extends || v.Kind != plan.Number:
	case top == v.Low:
		return callOf("ramp", right, top)
	case top == v.High:
		return callOf("ramp", left, top)
	}
	return callOf("triangle", left, top, right)
}

// callOf writes a shape.
func callOf(shape string, args ...float64) lang.Expr {
	call := &lang.Call{Func: &lang.Name{Text: shape}}
	for _, arg := range args {
		call.Args = append(call.Args, &lang.Number{Value: arg})
	}
	return call
}

// spaceOut puts blank lines around a declaration that has grown to several lines.
func spaceOut(file *lang.File, declaration *lang.Variable) {
	i := slices.Index(file.Statements, lang.Statement(declaration))
	for _, statement := range file.Statements[i:min(i+2, len(file.Statements))] {
		statement.Layout().Spaced = true
	}
}

// addWeights gives a weight to each rule that lacks one. A table's cells can have none,
// and the two sides of a symmetric variable would come to differ.
func (t *tuner) addWeights(model *plan.Model) (changed bool) {
	for _, rule := range model.Rules {
		name, _ := plan.Concluded(rule.Syntax.Conclusions[0])
		if rule.Syntax.Weight == nil && !rule.Syntax.Override && !t.fixed[keyFor(name, "")] && !isWeighted(model.Named[name]) && !model.Named[name].Symmetric {
			rule.Syntax.Weight, changed = &lang.Number{Value: 1}, true
		}
	}
	return changed
}

// tidy drops the added weights that stayed at 1, and turns `+ -2*x` into `- 2*x`.
func (s *space) tidy(model *plan.Model) {
	for _, rule := range model.Rules {
		if weight := rule.Syntax.Weight; weight != nil && weight.Value == 1 && weight.Source == nil {
			rule.Syntax.Weight = nil
		}
	}
	for _, p := range s.parameters {
		if p.sum != nil && p.node.Value < 0 && p.node.Text == "" {
			p.node.Value, p.sum.Op = -p.node.Value, map[string]string{"+": "-", "-": "+"}[p.sum.Op]
		}
	}
}
