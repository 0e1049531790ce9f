package check

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/defuzzify"
	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// A type-2 term is two ordinary terms, its lower and upper bounds, and a rule
// that reads one is two ordinary rules. Whatever cannot use an interval reads
// its middle.

func intervalCall(e lang.Expr) *lang.Call {
	if call, ok := e.(*lang.Call); ok && call.Func.Text == stdlib.Between.Name {
		return call
	}
	return nil
}

func midway(a, b plan.Expr) plan.Expr {
	return plan.Apply(op.Divide, plan.Apply(op.Add, a, b), plan.Const(2))
}

func (c *Checker) shapeInterval(t *Term) {
	v, call := t.owner, intervalCall(t.syntax)
	if v.concluded() && !describes(call, v) {
		return // an interval of numbers
	}
	if !c.takes(stdlib.Between, call) {
		t.syntax = &lang.Number{Value: 1}
		return
	}
	faults := len(c.Faults)
	bound := func(side string, syntax lang.Expr) *Term {
		b := &Term{Term: &plan.Term{Pos: t.Pos, Name: t.Name + "\n" + side, Variable: v.Variable}, owner: v, syntax: syntax, Element: -1}
		if c.shapeTerm(b); b.set.Shape == nil {
			b.set, b.crisp = c.formulaSet(b), c.isCrisp(syntax)
		}
		v.termOf[b.Name] = b
		return b
	}
	t.lower, t.upper = bound("lower", call.Args[0]), bound("upper", call.Args[1])
	lower, upper := t.lower.set, t.upper.set
	t.set = stdlib.Set{
		Shape:   plan.ShapeExpr{Expr: midway(&plan.Member{Shape: lower.Shape, X: plan.Arg{}}, &plan.Member{Shape: upper.Shape, X: plan.Arg{}})},
		Corners: slices.Concat(lower.Corners, upper.Corners), Probes: []float64{}, Rough: true, Low: upper.Low, High: upper.High,
	}
	if x, found := exceeds(lower, upper, v); found && len(c.Faults) == faults {
		c.Faults.Errorf(call.Args[0], "term", "the lower shape is above the upper one at %s = %.6g", lang.Quote(v.Name), x)
	}
}

// exceeds looks for a number in the range at which one set is above another.
func exceeds(lower, upper stdlib.Set, v *Variable) (float64, bool) {
	const steps, rounding = 64, 1e-9
	turns := slices.Concat(defuzzify.Turns(lower, v.Low, v.High), defuzzify.Turns(upper, v.Low, v.High), []float64{v.Low, v.High})
	turns = slices.DeleteFunc(turns, func(x float64) bool { return x < v.Low || x > v.High || math.IsInf(x, 0) })
	slices.Sort(turns)
	for i := 1; i < len(turns); i++ {
		for step := range steps + 1 {
			x := turns[i-1] + (turns[i]-turns[i-1])*float64(step)/steps
			if lower.Shape.At(x) > upper.Shape.At(x)+rounding {
				return x, true
			}
		}
	}
	return 0, false
}

// bounds returns the terms that bound a phrase from below and above. A negation
// swaps them.
func (t *Term) bounds(affirms bool) (under, over *Term) {
	switch {
	case t.lower == nil:
		return t, t
	case affirms:
		return t.lower, t.upper
	}
	return t.upper, t.lower
}

func affirms(e *lang.Is) bool {
	nots := 0
	for _, hedge := range e.Hedges {
		if hedge.Text == "not" {
			nots++
		}
	}
	return nots%2 == 0
}

// boundConditions gives a rule its conditions and, if it is type-2, its lower bound.
func (c *Checker) boundConditions(r *rule) {
	if c.lowerRow(r) || r.state != Pending {
		return
	}
	written := r.Syntax.Condition
	upper := c.bound(written, true)
	if upper == written {
		c.lowerConditions(r)
		return
	}
	twin := func(condition lang.Expr) *rule {
		syntax := *r.Syntax
		syntax.Condition = condition
		bounded := &rule{Rule: &plan.Rule{Syntax: &syntax, Group: r.Group, Passed: r.Passed}, group: r.group}
		c.lowerConditions(bounded)
		return bounded
	}
	r.state = Underway
	over, under := twin(upper), twin(c.bound(written, false))
	for i, syntax := range lang.Operands(written, "and") {
		condition := &over.Conditions[i]
		if is, ok := syntax.(*lang.Is); ok && condition.Term != nil {
			condition.Term = c.Variables[tree.Spelling(is.Subject)].termOf[is.Term.Text].Term
		}
		condition.Syntax = syntax
	}
	r.Conditions, r.Ring, r.lower, r.state = over.Conditions, over.Ring, under, Done
}

// bound rewrites a condition to read one bound of its type-2 terms. It returns
// the condition itself if that has none.
func (c *Checker) bound(e lang.Expr, upper bool) lang.Expr {
	switch node := lang.Unparen(e).(type) {
	case *lang.Unary:
		if x := c.bound(node.X, !upper); node.Op == "not" && x != node.X {
			return &lang.Unary{Pos: node.Pos, Op: node.Op, X: x}
		}
	case *lang.Binary:
		if lang.Precedence(node.Op) > lang.AndLevel {
			break
		}
		if x, y := c.bound(node.X, upper), c.bound(node.Y, upper); x != node.X || y != node.Y {
			return &lang.Binary{Pos: node.Pos, Op: node.Op, X: x, Y: y}
		}
	case *lang.Is:
		if t := c.intervalTerm(node); t != nil {
			c.Record.Refer(node.Term, t.Term)
			_, side := t.bounds(affirms(node) == upper)
			bounded := *node
			bounded.Term, t.Used = &lang.Name{Pos: node.Term.Pos, Text: side.Name}, true
			return &bounded
		}
	}
	return e
}

// intervalTerm returns the type-2 term that a phrase reads at a value, or nil.
func (c *Checker) intervalTerm(e *lang.Is) *Term {
	owner := e.Owner
	if owner == nil {
		owner, _ = lang.Unparen(e.Subject).(*lang.Name)
	}
	if owner == nil || c.Variables[owner.Text] == nil {
		return nil
	}
	v := c.Variables[owner.Text]
	if t := v.termOf[e.Term.Text]; t != nil && intervalCall(t.syntax) != nil && c.shapeTerms(v, owner) && t.lower != nil {
		return t
	}
	return nil
}

// isInterval reports whether a variable needs type reduction, and refuses what
// that cannot do.
func (c *Checker) isInterval(p *inference) bool {
	byRule := slices.ContainsFunc(p.writers, func(w writer) bool { return w.rule.lower != nil && !w.rule.Syntax.Override })
	byOption := slices.ContainsFunc(p.options, func(o *option) bool { return o.lowerNumber != nil && o.ordinary })
	byTerm := slices.ContainsFunc(p.AllTerms, func(t *Term) bool { return t.lower != nil })
	if p.Kind != plan.Number || !byRule && !byOption && !byTerm {
		return false
	}
	refuse := func(at lang.Node, what string) {
		c.Faults.Errorf(at, "type", "%s is concluded by type-2 rules, which %s", p.plan.Name, what)
	}
	if p.reduce != fuzzy.Centroid && p.reduce != fuzzy.WeightedAverage {
		refuse(p.Settings["defuzzify"], "take only centroid or weighted_average")
		return true
	}
	if p.pass != "" && p.pass != "value" {
		refuse(p.Settings["pass"], "pass on only their value")
	}
	for i, w := range p.writers {
		is, _ := w.conclusion.(*lang.Is)
		switch chosen := p.chosen[i]; {
		case chosen.option == nil || w.rule.Syntax.Override:
		case w.rule.group.activation != nil:
			refuse(w.rule.group.syntax, "take no activation")
		case chosen.isNumber != p.weighted():
			refuse(w.conclusion, "conclude shapes under centroid, and numbers under weighted_average")
		case chosen.firingHedge != nil && !keepsZero(is):
			refuse(w.conclusion, "cannot negate their firing")
		}
	}
	return true
}

// lowerTable is the table of the rows' lower bounds.
func (c *Checker) lowerTable(rows []row, upper fuzzy.Rules) fuzzy.Rules {
	rows = slices.Clone(rows)
	for i, r := range rows {
		if r.rule.lower != nil {
			rows[i].rule = r.rule.lower
		}
	}
	table := c.packRows(rows, nil, true)
	table.FirstRow = upper.FirstRow
	return table
}
