// Package lint finds what is suspect in a model that compiles: names that nothing
// uses, rules that repeat, contradict or never fire, and inputs that leave an
// output without a value.
//
// A lint may miss a fault, and never reports one that is not there.
package lint

import (
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"slices"
)

// Check returns a model's warnings in source order, the same ones every time.
func Check(model *plan.Model) lang.Diagnostics {
	l := &linter{model: model, usage: usageOf(model)}
	l.findings = slices.Clone(model.File.Warnings)
	l.findGaps() // first, so that many lesser findings do not crowd them out
	l.findDeadRules()
	l.findRepeats()
	l.findUnused()
	l.findIdleRelations()
	l.findIdleUses()
	l.findMistakenConstants()
	return l.findings.Sorted()
}

type linter struct {
	model *plan.Model
	*usage
	findings lang.Diagnostics
}

func (l *linter) warnf(at lang.Node, code, format string, args ...any) *lang.Diagnostic {
	warning := lang.Warnf(at, code, format, args...)
	if source := warning.Pos.Source; source != nil && source != l.model.File.Source { // a used model has its own check
		return warning
	}
	return l.findings.Add(warning)
}

// setting returns the text of a setting in a block, or "" if it has none.
func setting(block *lang.Block, name string) string {
	if s := block.Setting(name); s != nil {
		return lang.Text(s.Value)
	}
	return ""
}

// A conclusion is what a rule says about one variable.
type conclusion struct {
	term    string // or the text of a number
	named   bool   // it reads `is term`
	negated bool
}

func readConclusion(e lang.Expr) (c conclusion) {
	switch e := e.(type) {
	case *lang.Is:
		c.term, c.named = e.Term.Text, true
		for _, hedge := range e.Hedges {
			c.negated = c.negated != (hedge.Text == "not")
		}
	case *lang.Binary:
		c.term = spelling(e.Y)
	}
	return c
}

func spelling(e lang.Expr) string {
	switch e := lang.Unparen(e).(type) {
	case *lang.Name:
		return e.Text
	case *lang.String:
		return e.Value
	case *lang.Number:
		return lang.FormatNumber(e.Value)
	default:
		return lang.Text(e)
	}
}

func weight(rule *plan.Rule) float64 {
	if rule.Syntax.Weight == nil {
		return 1
	}
	return rule.Syntax.Weight.Value
}
