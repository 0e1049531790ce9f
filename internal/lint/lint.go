// Package lint finds what is suspect in a model that compiles: names that nothing
// uses, rules that repeat, contradict or never fire, and what a short survey by
// the prover finds: gaps, ties, jumps, faulty rows and refuted promises.
//
// A lint may miss a fault, and never reports one that is not there.
package lint

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/prove"
	"github.com/fzr-lang/fzr/lang"
)

// Check returns a model's warnings in source order, the same ones every time.
func Check(model *plan.Model) lang.Diagnostics {
	l := &linter{model: model, usage: usageOf(model), survey: prove.NewSurvey(model)}
	l.contradicted, l.dead = map[*plan.Variable]bool{}, map[lang.Statement]bool{}
	l.findings = slices.Clone(model.File.Warnings)
	l.findRefuted() // first, so that many lesser findings do not crowd them out
	l.findGaps()
	l.findOverlaps()
	l.findDeadRules()
	l.findUnreached()
	l.findRepeats()
	l.findClashes()
	l.findUnused()
	l.findIdleRelations()
	l.findIdleUses()
	l.findMistakenConstants()
	return l.findings.Sorted()
}

type linter struct {
	model *plan.Model
	*usage
	survey       *prove.Survey
	contradicted map[*plan.Variable]bool // by two rules with the same conditions
	dead         map[lang.Statement]bool // the rows and branches that are reported
	findings     lang.Diagnostics
}

// isOwn reports what is not in a used model, which has its own check.
func (l *linter) isOwn(at lang.Node) bool {
	source := at.Position().Source
	return source == nil || source == l.model.File.Source
}

func (l *linter) warnf(at lang.Node, code, format string, args ...any) *lang.Diagnostic {
	warning := lang.Warnf(at, code, format, args...)
	if !l.isOwn(at) {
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
