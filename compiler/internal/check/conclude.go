package check

import (
	"cmp"
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/defuzzify"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// maxSets bounds the distinct sets that rules conclude on one range.
const maxSets = 1000

// widest bounds a range's width and its inverse, whose powers the tables hold.
const widest = 1e30

// An inference is a concluded variable while its plan is being made.
type inference struct {
	*Variable
	plan     *fuzzy.RuleBase
	reduce   fuzzy.Reduction
	interval bool // its rules or terms are type-2
	options  []*option
	chosen   []choice // by writer
	rows     []row    // of all its tables
}

func (p *inference) weighted() bool {
	return p.reduce == fuzzy.WeightedAverage || p.reduce == fuzzy.WeightedSum
}

// conclude plans a variable that rules conclude.
func (c *Checker) conclude(v *Variable) {
	v.MayBeAbsent = true
	if len(v.writers) == 0 {
		if len(c.faultyRules) == 0 && !c.hasFault("table") {
			c.Faults.Errorf(v, "unconcluded", "nothing gives %s a value", lang.Quote(v.Name)).
				Hintf("conclude it in a rule, or compute it with =")
		}
		v.Given, v.pass = c.cells(v.Variable, ""), ""
		return
	}
	if c.decide(v) {
		return
	}
	p := &inference{Variable: v, plan: &fuzzy.RuleBase{Name: lang.Quote(v.Name), Aggregate: v.aggregate}}
	for _, w := range v.writers {
		c.boundConditions(w.rule)
	}
	c.chooseOptions(p)
	p.interval = c.isInterval(p)
	v.Infer = &plan.Infer{Variable: v.Variable, RuleBase: p.plan}
	if !c.namesOnly {
		c.buildTables(p)
		c.labelCrispRows(p)
	}
	c.choosePass(p)

	scratch := 0
	if v.Kind == plan.Number && c.Planning() {
		scratch = c.planNumber(p)
	}
	p.plan.Degrees = int32(len(c.Model.Slots))
	for _, o := range p.options[:p.plan.Graded] {
		slot := c.Slot(v.Name + " " + o.text + " fired")
		if o.term != nil && o.affirms {
			o.term.fired = append(o.term.fired, slot)
		}
	}
	for range scratch {
		c.Slot("")
	}
	v.Given = c.Slot(v.Name)
	p.plan.Value, p.plan.ByTerms = int32(v.Given), int32(c.Slot(v.Name+" by terms"))
	c.Emit(v.Infer)
	if v.Kind == plan.Name {
		c.pickConcluded(p)
	} else if v.Kind != plan.Number {
		c.planDiscrete(p)
	}
}

func (c *Checker) hasFault(code string) bool {
	return slices.ContainsFunc(c.Faults, func(d *lang.Diagnostic) bool { return d.Code == code })
}

func (c *Checker) choosePass(p *inference) {
	direct := slices.ContainsFunc(p.options, func(o *option) bool { return o.term == nil && o.ordinary })
	switch {
	case p.pass == "" && p.Kind != plan.Number:
		p.pass = "set"
	case p.pass == "" && (direct || p.interval):
		p.pass = "value"
	case p.pass == "":
		p.pass = "degree"
	case p.pass == "set" && p.Kind == plan.Number:
		unusual := func(o *option) bool { return o.isNumber || o.hedge != nil || o.imply != fuzzy.ByMin }
		if p.aggregate != fuzzy.ByMax || !p.ranged() || p.weighted() || slices.ContainsFunc(p.options[:p.plan.Graded], unusual) {
			c.Faults.Errorf(p.Settings["pass"].Value, "setting", "on a range, pass: set needs unhedged shapes, min implication and max aggregation")
		}
	}
}

// planNumber picks a number's defuzzifier, and returns the scratch slots it needs.
func (c *Checker) planNumber(p *inference) (scratch int) {
	graded := p.options[:p.plan.Graded]
	switch {
	case p.weighted() && p.interval:
		p.plan.Defuzzifier = fuzzy.IntervalAverage{}
		return 0
	case p.weighted():
		p.plan.Defuzzifier = p.weighing()
		return 0
	case len(graded) == 0 || graded[0].isNumber:
		p.plan.Defuzzifier = fuzzy.Singletons{Reduce: p.reduce}
		return 0
	case !p.ranged():
		c.Faults.Errorf(p.Variable, "range", "%s needs a finite range for its shapes to be defuzzified", p.plan.Name).
			Hintf("write %s 0..10 { … }", p.plan.Name)
		return 0
	case p.High-p.Low < 1/widest || p.High-p.Low > widest:
		c.Faults.Errorf(p.Variable, "limit", "shapes are defuzzified on ranges from %g to %g wide", 1/widest, widest).
			Hintf("give %s in another unit", p.plan.Name)
		return 0
	case len(graded) > maxSets:
		c.Faults.Errorf(p.Variable, "limit", "rules conclude more than %d different sets on %s", maxSets, p.plan.Name)
		return 0
	}
	lower, upper := make([]defuzzify.Term, len(graded)), make([]defuzzify.Term, len(graded))
	for i, o := range graded {
		under, over := o.term.bounds(o.hedge == nil || affirms(o.first.(*lang.Is)))
		lower[i], upper[i] = defuzzify.Term{Set: o.set(under), Imply: o.imply, Rules: o.rules}, defuzzify.Term{Set: o.set(over), Imply: o.imply, Rules: o.rules}
		p.Infer.Sets = append(p.Infer.Sets, plan.ConcludedSet{Term: o.term.Term, Lower: lower[i].Shape, Upper: upper[i].Shape, Low: upper[i].Low, High: upper[i].High})
	}
	if p.interval {
		p.plan.Defuzzifier = defuzzify.PlanInterval(lower, upper, p.Low, p.High, p.aggregate)
		return 0
	}
	p.plan.Defuzzifier, scratch = defuzzify.Plan(upper, p.Low, p.High, p.aggregate, p.reduce)
	return scratch
}

// planDiscrete plans a category or a set, whose Infer step was just emitted.
func (c *Checker) planDiscrete(p *inference) {
	if p.isChoice() {
		p.plan.Defuzzifier = fuzzy.Choice{}
		return
	}
	composition := &fuzzy.Composition{Elements: int32(len(c.Model.Slots))}
	for _, element := range p.Elements {
		c.Slot(p.Name + " at " + element)
	}
	for _, o := range p.options {
		row := slices.Clone(o.term.row())
		for i := 0; o.hedge != nil && i < len(row); i++ {
			row[i] = o.hedge(plan.Const(row[i])).Eval(nil, 0)
		}
		composition.Sets = append(composition.Sets, row)
	}
	p.plan.Defuzzifier = composition
	elements := plan.Slot(composition.Elements)
	if p.Kind == plan.Category {
		for i, t := range p.AllTerms {
			t.fired = []plan.Slot{elements + plan.Slot(i)}
		}
		return
	}
	p.Given = c.cells(p.Infer.Variable, "set")
	for i := range plan.Slot(len(p.Elements)) {
		c.Emit(&plan.Assign{To: p.Given + i, Value: when(plan.Slot(p.plan.ByTerms), elements+i, unknown)})
	}
}

// isChoice reports whether rules only ever conclude a category's plain elements.
func (p *inference) isChoice() bool {
	return p.Kind == plan.Category && !slices.ContainsFunc(p.options, func(o *option) bool { return o.hedge != nil })
}

// staysInRange reports whether a concluded value cannot leave its range.
func staysInRange(p *fuzzy.RuleBase) bool {
	return !slices.ContainsFunc(p.Options, func(o fuzzy.Option) bool { return o.Number != nil })
}

// inSlotOrder sorts and merges the terms of a linear expression, so that it
// rounds the same way as its row in a matrix does.
func inSlotOrder(e plan.Expr) plan.Expr {
	if slot, ok := e.(plan.Slot); ok {
		return &plan.Linear{Terms: []plan.Scaled{{Factor: 1, Slot: slot}}}
	}
	sum, ok := e.(*plan.Linear)
	if !ok {
		return e
	}
	slices.SortStableFunc(sum.Terms, func(a, b plan.Scaled) int { return cmp.Compare(a.Slot, b.Slot) })
	merged := &plan.Linear{Constant: sum.Constant}
	for _, term := range sum.Terms {
		if last := len(merged.Terms) - 1; last >= 0 && merged.Terms[last].Slot == term.Slot {
			merged.Terms[last].Factor += term.Factor
		} else {
			merged.Terms = append(merged.Terms, term)
		}
	}
	return merged
}

// weighing plans a weighted average or sum, with a matrix where every option is
// linear and the matrix is not mostly zeros.
func (p *inference) weighing() *fuzzy.Weighted {
	weighted := &fuzzy.Weighted{Average: p.reduce == fuzzy.WeightedAverage}
	var sums []*plan.Linear
	var slots []int32
	for _, o := range p.options {
		sum, isLinear := o.number.Expr.(*plan.Linear)
		if constant, ok := o.number.Expr.(plan.Const); ok {
			sum = &plan.Linear{Constant: float64(constant)}
		} else if !isLinear || len(o.number.Absent) > 0 {
			return weighted
		}
		for _, term := range sum.Terms {
			slots = append(slots, int32(term.Slot))
		}
		sums = append(sums, sum)
	}
	factors := len(slots)
	slices.Sort(slots)
	if slots = slices.Compact(slots); len(slots)*len(sums) > 4*(factors+len(sums)) {
		return weighted
	}
	weighted.Slots = slots
	for len(slots) > 0 && len(weighted.Slots) < 4 {
		weighted.Slots = append(weighted.Slots, slots[0])
	}
	for _, sum := range sums {
		row := make([]float64, len(weighted.Slots))
		for _, term := range sum.Terms {
			column, _ := slices.BinarySearch(slots, int32(term.Slot))
			row[column] = term.Factor
		}
		weighted.Factors = append(weighted.Factors, append(row, sum.Constant)...)
	}
	return weighted
}

// skipUnreadDegrees spares a weighted variable the aggregation of its terms, where no
// main step reads them. It returns the step that an observer then needs.
func skipUnreadDegrees(step *plan.Infer, needed []bool) []plan.Step {
	place := step.RuleBase
	if _, weighted := place.Defuzzifier.(*fuzzy.Weighted); !weighted || place.Graded == 0 || slices.Contains(needed[place.Degrees:][:place.Graded], true) {
		return nil
	}
	observed, graded := *step, *place
	observed.RuleBase, place.Ungraded = &graded, true
	return []plan.Step{&observed}
}
