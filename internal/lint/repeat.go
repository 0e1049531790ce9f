package lint

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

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
