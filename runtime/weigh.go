package runtime

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// Up to so many Sugeno or Tsukamoto rules, a tape of them all is faster than a
// table that finds those that fire. A table is good at linear conclusions.
const maxTapedLinearRules, maxTapedRules = 12, 32

// weighOperation returns nil unless the rule base is a small weighted one. It leaves
// faults and explanations to the rule base's table.
func (a *assembler) weighOperation(base *fuzzy.RuleBase, byTable operation) operation {
	how, ok := base.Defuzzifier.(*fuzzy.Weighted)
	selects := func(table fuzzy.Rules) bool { return table.Select != nil }
	if !ok || base.RowCount > maxTapedRules || how.Factors != nil && base.RowCount > maxTapedLinearRules ||
		base.Graded > 0 && !base.Ungraded || base.Overrides != nil || a.model.Unbounded || slices.ContainsFunc(base.Rules, selects) {
		return nil
	}
	var t tape
	for _, table := range base.Rules {
		for i := range len(table.Rows) / table.Width {
			a.recordRule(&t, table, i, base.Options[table.Rows[i*table.Width]].Number.(plan.Expr))
		}
	}
	return func(m *Machine) error {
		sum, weight := t.run(m.registers)
		if how.Average {
			sum /= weight
		}
		fired := weight >= fuzzy.Underflow
		if m.tracing || fired && !value.IsFinite(sum) {
			return byTable(m)
		}
		if m.frame[base.Value], m.frame[base.ByTerms] = sum, 1; !fired {
			m.frame[base.Value], m.frame[base.ByTerms] = math.NaN(), 0
		}
		return nil
	}
}

func (a *assembler) recordRule(t *tape, table fuzzy.Rules, row int, number plan.Expr) {
	conditions := table.Rows[row*table.Width:][1:table.Width]
	var degree plan.Expr = plan.Slot(conditions[0])
	for _, slot := range conditions[1:] {
		degree = plan.Apply(op.Norm(table.And), degree, plan.Slot(slot))
	}
	if table.Weights != nil && table.Weights[row] != 1 {
		degree = plan.Apply(op.Multiply, degree, plan.Const(table.Weights[row]))
	}
	firing := a.operand(t, degree, 0)
	if _, isConst := number.(plan.Const); !isConst {
		land := t.jump(instruction{code: opUnlessFired, x: firing})
		defer land()
	}
	weigh := instruction{code: opWeigh, x: firing, y: a.operand(t, number, firing)}
	*t = append(*t, weigh)
}
