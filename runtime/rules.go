package runtime

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// Up to so many rules, trying them all without a branch is faster than a table
// that finds those that fire. Conclusions on a tape cost more.
const maxTriedRules, maxTapedRules = 64, 32

// inferOperation leaves faults and explanations to the rule base's table, and so all that is large or unusual.
func (a *assembler) inferOperation(step *plan.Infer) operation {
	base := step.RuleBase
	byTable := func(m *Machine) error {
		if m.tracing {
			return explain.Infer(m.view(), m.legend().Variables[step.Variable], base, &m.fuzzy)
		}
		return base.Infer(m.frame, &m.fuzzy)
	}
	selects := func(table fuzzy.Rules) bool { return table.Select != nil }
	if base.Overrides != nil || a.model.Unbounded || slices.ContainsFunc(base.Rules, selects) {
		return byTable
	}
	switch how := base.Defuzzifier.(type) {
	case fuzzy.Leveller:
		if base.Aggregate == fuzzy.ByMax && base.Crisp == nil {
			return a.levelOperation(base, how, byTable)
		}
	case *fuzzy.Weighted:
		if (base.Graded == 0 || base.Ungraded) && ((isConstant(base) || isNarrow(how)) && base.RowCount <= maxTriedRules || base.RowCount <= maxTapedRules) {
			return a.newWeigher(base, how, byTable).run
		}
	}
	return byTable
}

// A pair is two registers that a rule's last operation joins into its firing.
type pair struct{ x, y uint32 }

// eachRule yields each rule's option and the pair that last, which is min or product, joins. It puts
// the rest of the firing on a tape, where rules share what they start with. The register one pads a lone condition.
func (a *assembler) eachRule(t *tape, base *fuzzy.RuleBase, last op.Op, one plan.Slot, yield func(option int32, firing pair)) {
	type joint struct {
		by   op.Op
		x, y plan.Slot
	}
	shared := map[joint]plan.Slot{}
	for _, table := range base.Rules {
		for i := range len(table.Rows) / table.Width {
			row := table.Rows[i*table.Width:][:table.Width]
			firing := joint{last, plan.Slot(row[1]), one}
			settle := func() plan.Slot {
				if firing.y == one {
					return firing.x
				} else if _, done := shared[firing]; !done {
					shared[firing] = a.operand(t, plan.Apply(firing.by, firing.x, firing.y), 0)
				}
				return shared[firing]
			}
			for _, slot := range row[2:] {
				if plan.Slot(slot) != a.model.One {
					firing = joint{op.Norm(table.And), settle(), plan.Slot(slot)}
				}
			}
			if table.Weights != nil && table.Weights[i] != 1 {
				firing = joint{op.Product, settle(), a.register(table.Weights[i])}
			}
			if firing.by != last {
				firing = joint{last, settle(), one}
			}
			yield(row[0], pair{uint32(firing.x), uint32(firing.y)})
		}
	}
}

// A weigher runs Sugeno or Tsukamoto rules.
type weigher struct {
	base     *fuzzy.RuleBase
	how      *fuzzy.Weighted
	byTable  operation
	tape     tape // gives the sums, unless the rules are in one of these lists
	constant []constantRule
	linear   []linearRule
}

type constantRule struct {
	pair
	number float64
}

type linearRule struct {
	pair
	factors [5]float64
}

// isNarrow reports conclusions that are linear in four slots. The compiler pads fewer.
func isNarrow(how *fuzzy.Weighted) bool { return how.Factors != nil && len(how.Slots) == 4 }

func isConstant(base *fuzzy.RuleBase) bool {
	return !slices.ContainsFunc(base.Options, func(option fuzzy.Option) bool {
		_, isConst := option.Number.(plan.Const)
		return !isConst
	})
}

func (a *assembler) newWeigher(base *fuzzy.RuleBase, how *fuzzy.Weighted, byTable operation) *weigher {
	w := &weigher{base: base, how: how, byTable: byTable}
	one, constant := a.register(1), isConstant(base)
	a.eachRule(&w.tape, base, op.Product, one, func(option int32, rule pair) {
		if constant {
			w.constant = append(w.constant, constantRule{rule, float64(base.Options[option].Number.(plan.Const))})
			return
		} else if isNarrow(how) {
			w.linear = append(w.linear, linearRule{rule, [5]float64(how.Factors[5*option:])})
			return
		}
		firing, number := plan.Slot(rule.x), base.Options[option].Number.(plan.Expr)
		if plan.Slot(rule.y) != one {
			firing = a.operand(&w.tape, plan.Apply(op.Product, firing, plan.Slot(rule.y)), 0)
		}
		if _, isConst := number.(plan.Const); !isConst {
			land := w.tape.jump(instruction{code: opUnlessFired, x: firing})
			defer land()
		}
		weigh := instruction{code: opWeigh, x: firing, y: a.operand(&w.tape, number, firing)}
		w.tape = append(w.tape, weigh)
	})
	return w
}

func (w *weigher) run(m *Machine) error {
	r, base := m.registers, w.base
	var sum, weight float64
	if w.tape != nil {
		sum, weight, _ = w.tape.run(r)
	}
	for _, rule := range w.constant {
		firing := float64(r[rule.x] * r[rule.y])
		sum, weight = sum+float64(firing*rule.number), weight+firing
	}
	if rules := w.linear; rules != nil {
		slots := [4]int32(w.how.Slots)
		a, b, c, d := r[slots[0]], r[slots[1]], r[slots[2]], r[slots[3]]
		for i := range rules {
			rule := &rules[i]
			k, firing := &rule.factors, float64(r[rule.x]*r[rule.y])
			number := float64(k[0]*a) + float64(k[1]*b) + float64(k[2]*c) + float64(k[3]*d) + k[4]
			sum, weight = sum+float64(firing*number), weight+firing
		}
	}
	if w.how.Average {
		sum /= weight
	}
	fired := weight >= fuzzy.Underflow
	if m.tracing || fired && !value.IsFinite(sum) || weight >= 2 && base.Crisp != nil { // two crisp rules may have fired
		return w.byTable(m)
	}
	if r[base.Value], r[base.ByTerms] = sum, 1; !fired {
		r[base.Value], r[base.ByTerms] = math.NaN(), 0
	}
	return nil
}
