package runtime

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
)

// Conclusion is what rules made of a variable, before it was defuzzified.
type Conclusion struct {
	Firings []Firing // of the rules that decided it
	infer   *plan.Infer
}

// Firing is a rule that fired.
type Firing struct {
	plan.Row
	Degree float64
	Lower  float64 // the degree's lower bound, which differs only for a type-2 rule
	Option int     // of the variable's RuleBase

	IsNumber bool
	Number   float64 // that it concludes; for an interval of them, the upper end
}

// Conclusion fires a variable's rules again on the last successful Run, which it leaves as it is.
func (m *Machine) Conclusion(v *plan.Variable) Conclusion {
	fired := func(base fuzzy.RuleBase) []fuzzy.Firing {
		var work fuzzy.Work
		base.Defuzzifier = fuzzy.Choice{}            // only the firings are wanted
		_ = base.Infer(slices.Clone(m.frame), &work) // it has just succeeded
		return work.Fired
	}
	base, lower := *v.Infer.RuleBase, map[int32]float64{}
	upper := fired(base)
	if base.Rules = base.Lower; base.Lower != nil {
		for _, f := range fired(base) {
			lower[f.Row] = f.Degree
		}
	}
	c := Conclusion{infer: v.Infer}
	for _, f := range upper {
		firing := Firing{Row: v.Infer.Rows[f.Row], Degree: f.Degree, Lower: f.Degree, Option: int(f.Option)}
		if base.Lower != nil {
			firing.Lower = min(f.Degree, lower[f.Row])
		}
		if number := base.Options[f.Option].Number; number != nil {
			firing.IsNumber, firing.Number = true, number.Eval(m.frame, f.Degree)
		}
		c.Firings = append(c.Firings, firing)
	}
	return c
}

// Only keeps the firings of one option.
func (c Conclusion) Only(option int) Conclusion {
	c.Firings = slices.DeleteFunc(slices.Clone(c.Firings), func(f Firing) bool { return f.Option != option })
	return c
}

// Firing is the aggregated firing of the rules that conclude a term's set, hedged or not.
func (c Conclusion) Firing(t *plan.Term) (lower, upper float64) {
	join := c.infer.RuleBase.Aggregate.Func()
	for _, f := range c.Firings {
		if !f.IsNumber && c.infer.Sets[f.Option].Term == t {
			lower, upper = join(lower, f.Lower), join(upper, f.Degree)
		}
	}
	return lower, upper
}

// At is the degree of a number in the aggregated set. Its bounds differ only for a type-2 set.
func (c Conclusion) At(x float64) (lower, upper float64) {
	join := c.infer.RuleBase.Aggregate.Func()
	for _, f := range c.Firings {
		if f.IsNumber {
			continue
		}
		if set := &c.infer.Sets[f.Option]; set.Low <= x && x <= set.High {
			imply := c.infer.RuleBase.Options[f.Option].Imply.Func()
			lower, upper = join(lower, imply(f.Lower, set.Lower.At(x))), join(upper, imply(f.Degree, set.Upper.At(x)))
		}
	}
	return lower, upper
}
