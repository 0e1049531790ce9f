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
			l.dead[rule.Written] = true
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
		if t := condition.Term; t != nil && clamped[s.variable] && (t.AsGiven && !s.isAdmitted() || !t.AsGiven && !s.unclamp()) {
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

// isAdmitted reports whether a number in the span may pass its variable's range, or be its default.
func (s *span) isAdmitted() bool {
	v := s.variable
	slack := (v.High - v.Low) / 10 * (1 + value.Tie)
	if math.IsInf(slack, 0) || setting(v.Syntax.Body, "outside") == "error" {
		slack = 0
	}
	return v.Default != nil || s.low <= v.High+slack && s.high >= v.Low-slack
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

// maxRivals bounds the earlier rules of equal conditions that a rule is compared with.
const maxRivals = 64

// findRepeats compares the rules that have the same conditions and conclude the
// same variable.
func (l *linter) findRepeats() {
	keys := &premises{conditions: map[plan.Slot]string{}, groups: map[*lang.RuleGroup]string{}}
	reported := map[*plan.Rule]bool{}
	for _, v := range l.model.Variables {
		if v.Infer == nil {
			continue
		}
		alike := map[premise][]plan.Row{}
		for _, row := range v.Infer.Rows {
			if row.Conclusion == nil || weight(row.Rule) == 0 {
				continue
			}
			key := keys.of(row.Rule)
			for _, earlier := range alike[key] {
				if !reported[row.Rule] && earlier.Rule != row.Rule {
					reported[row.Rule] = l.compare(v, earlier, row)
				}
			}
			if len(alike[key]) < maxRivals {
				alike[key] = append(alike[key], row)
			}
		}
	}
}

// compare reports whether it found fault with the later of two rows.
func (l *linter) compare(v *plan.Variable, earlier, later plan.Row) bool {
	if later.Rule.Syntax.Start < earlier.Rule.Syntax.Start {
		earlier, later = later, earlier
	}
	a, b := readConclusion(earlier.Conclusion), readConclusion(later.Conclusion)
	line := earlier.Rule.Syntax.Line()
	if a.term == b.term && hedging(earlier.Conclusion) == hedging(later.Conclusion) {
		l.warnf(later.Rule.Syntax, "duplicate", "the rule on line %d already concludes %s from the same conditions", line, lang.Text(later.Conclusion)).See(earlier.Rule.Syntax)
		return true
	}
	opposed := a.term == b.term && a.negated != b.negated || a.term != b.term && !a.negated && !b.negated
	shared := weight(earlier.Rule) < 1 && weight(later.Rule) < 1
	weighted, _ := v.Infer.RuleBase.Defuzzifier.(*fuzzy.Weighted)
	added := weighted != nil && !weighted.Average
	if !opposed || !later.Rule.Syntax.Override && (shared || added) {
		return false
	}
	l.contradicted[v] = true
	l.warnf(later.Rule.Syntax, "contradiction", "this rule concludes %s, and the rule on line %d concludes %s from the same conditions",
		lang.Text(later.Conclusion), line, lang.Text(earlier.Conclusion)).See(earlier.Rule.Syntax)
	return true
}

// hedging is the text of all that modifies a conclusion's term.
func hedging(conclusion lang.Expr) string {
	is, ok := conclusion.(*lang.Is)
	if !ok || is.Hedges == nil && is.Power == nil {
		return ""
	}
	return lang.Text(is)
}

// A premise is equal for rules that always fire together.
type premise struct {
	conditions, operators string
	override              bool
}

// premises remembers the texts that many rules share.
type premises struct {
	conditions map[plan.Slot]string
	groups     map[*lang.RuleGroup]string
}

func (p *premises) of(rule *plan.Rule) premise {
	texts := make([]string, len(rule.Conditions))
	for i, condition := range rule.Conditions {
		if p.conditions[condition.Degree] == "" {
			p.conditions[condition.Degree] = canonical(condition.Syntax)
		}
		texts[i] = p.conditions[condition.Degree]
	}
	slices.Sort(texts)
	if rule.Group != nil && p.groups[rule.Group] == "" {
		p.groups[rule.Group] = operators(rule.Group)
	}
	return premise{strings.Join(texts, "\n"), strings.TrimSpace(p.groups[rule.Group]), rule.Syntax.Override}
}

// operators lists a group's settings, and is blank where it has the defaults.
func operators(group *lang.RuleGroup) (text string) {
	for _, name := range []string{"and", "or", "then", "hedges", "activation"} {
		text += setting(group.Body, name) + " "
	}
	return text
}

// canonical spells a condition with the operands of `and` and `or` in order.
func canonical(e lang.Expr) string {
	chain, ok := e.(*lang.Binary)
	if !ok || lang.Precedence(chain.Op) > lang.AndLevel {
		return lang.Text(e)
	}
	var texts []string
	for _, operand := range lang.Operands(chain, chain.Op) {
		texts = append(texts, canonical(operand))
	}
	slices.Sort(texts)
	return "(" + strings.Join(texts, " "+chain.Op+" ") + ")"
}
