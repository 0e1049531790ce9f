package lint

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

var inf = math.Inf(1)

// findDeadRules reports the rules that no record can fire.
func (l *linter) findDeadRules() {
	unconcluded, clamped := map[*plan.Term]bool{}, map[*plan.Variable]bool{}
	for _, v := range l.model.Variables {
		clamped[v] = v.Syntax.Range != nil && setting(v.Syntax.Body, "outside") != "extend"
		if v.Infer != nil {
			markUnconcluded(v, unconcluded)
			l.findEmptyConclusions(v)
		}
	}
	for _, rule := range l.model.Rules {
		if cause := l.causeOfDeath(rule, unconcluded, clamped); cause != "" {
			l.warnf(rule.Syntax, "unreachable", "this rule can never fire: %s", cause)
		}
	}
}

func (l *linter) causeOfDeath(rule *plan.Rule, unconcluded map[*plan.Term]bool, clamped map[*plan.Variable]bool) string {
	if weight(rule) == 0 {
		return "its weight is 0"
	}
	var spans []span
	for _, condition := range rule.Conditions {
		if unconcluded[condition.Term] {
			return fmt.Sprintf("no rule concludes %s is %s", lang.Quote(condition.Term.Variable.Name), lang.Quote(condition.Term.Name))
		}
		s := l.spanOf(condition)
		if s.variable == nil {
			continue
		}
		if condition.Term != nil && clamped[s.variable] && !s.unclamp() {
			return outsideRange(condition.Term)
		}
		for _, earlier := range spans {
			if earlier.variable == s.variable && max(earlier.low, s.low) > min(earlier.high, s.high) {
				return fmt.Sprintf(`"%s" and "%s" never hold together`, lang.Text(earlier.syntax), lang.Text(s.syntax))
			}
		}
		spans = append(spans, s)
	}
	return ""
}

func outsideRange(t *plan.Term) string {
	v := t.Variable
	return fmt.Sprintf("%s lies outside %s's range %s..%s", lang.Quote(t.Name), lang.Quote(v.Name), lang.FormatNumber(v.Low), lang.FormatNumber(v.High))
}

// A span is the values of a variable, ends included, outside which a condition is 0.
type span struct {
	variable  *plan.Variable // nil if nothing is known
	low, high float64
	syntax    lang.Expr
}

func (l *linter) spanOf(condition plan.Condition) span {
	if t := condition.Term; t != nil {
		s := span{t.Variable, condition.Low, math.Nextafter(condition.High, -inf), condition.Syntax}
		if t.Shape != nil && value.IsFinite(s.low) && t.Shape.At(s.low) == 0 {
			s.low = math.Nextafter(s.low, inf)
		}
		return s
	}
	v, op, number := l.comparison(condition.Syntax)
	s := span{v, -inf, inf, condition.Syntax}
	switch op {
	case "=":
		s.low, s.high = number, number
	case "<":
		s.high = math.Nextafter(number, -inf)
	case "<=":
		s.high = number
	case ">":
		s.low = math.Nextafter(number, inf)
	case ">=":
		s.low = number
	}
	return s
}

// unclamp widens a term's span to the numbers that are clamped into it, and
// reports whether there are any.
func (s *span) unclamp() bool {
	v := s.variable
	reaches := s.low <= v.High && s.high >= v.Low
	if s.low <= v.Low {
		s.low = -inf
	}
	if s.high >= v.High {
		s.high = inf
	}
	return reaches
}

// markUnconcluded marks the terms that stay at degree 0, since later rules read
// each term's own firing and no rule concludes these.
func markUnconcluded(v *plan.Variable, unconcluded map[*plan.Term]bool) {
	pass := setting(v.Syntax.Body, "pass")
	byDegree := strings.HasPrefix(pass, "degree") || pass == "" && v.Kind == plan.Number
	if v.Default != nil || v.Kind != plan.Category && !byDegree {
		return
	}
	concluded := map[string]bool{}
	for _, row := range v.Infer.Rows {
		if row.Conclusion == nil {
			continue
		}
		c := readConclusion(row.Conclusion)
		if v.Kind == plan.Number && !c.named || v.Kind == plan.Category && hedging(row.Conclusion) != "" {
			return // it may raise any term
		}
		concluded[c.term] = true
	}
	for _, t := range v.Terms {
		unconcluded[t] = !concluded[t.Name]
	}
}

// findEmptyConclusions reports the concluded shapes that the range cuts away whole.
func (l *linter) findEmptyConclusions(v *plan.Variable) {
	if slices.ContainsFunc(v.Infer.RuleBase.Options, func(o fuzzy.Option) bool { return o.Number != nil }) {
		return
	}
	for _, t := range v.Terms {
		if !t.Used || t.Shape == nil || len(t.Corners) == 0 || t.Shape.At(v.Low) > 0 || t.Shape.At(v.High) > 0 {
			continue
		}
		if slices.Max(t.Corners) <= v.Low || slices.Min(t.Corners) >= v.High {
			l.warnf(t, "unreachable", "%s, so to conclude it has no effect", outsideRange(t))
		}
	}
}
