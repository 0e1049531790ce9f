package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// What is crisp is never softened by the habits of fuzzy inference: a crisp term does
// not see a clamped number, and crisp rules are not averaged.

// isCrispSet reports a set that has no degree between 0 and its height.
func isCrispSet(set stdlib.Set) bool {
	if !set.Straight && math.IsInf(set.Low, 0) && math.IsInf(set.High, 0) {
		return false
	}
	corners, height := set.Corners, 0.0 // between two corners it only rises or only falls
	for i, x := range corners {
		probes := []float64{x}
		if i > 0 {
			probes = append(probes, corners[i-1]/2+x/2)
		}
		for _, probe := range probes {
			degree := set.Shape.At(max(-1e300, min(probe, 1e300)))
			if height == 0 {
				height = degree
			}
			if degree != 0 && degree != height {
				return false
			}
		}
	}
	return true
}

// seesGiven reports whether a term is applied to the number as it was given. Only
// outside: saturate, which a model must ask for, holds a crisp term to the range.
func (c *Checker) seesGiven(t *Term) bool {
	switch {
	case t.owner.outside == "saturate":
		return false
	case t.lower != nil:
		return c.seesGiven(t.lower) && c.seesGiven(t.upper)
	}
	return c.isCrispTerm(t)
}

// isCrispTerm reports a term whose degree at a number is all or nothing.
func (c *Checker) isCrispTerm(t *Term) bool {
	switch {
	case t.Element >= 0:
		return true
	case t.degrees != nil:
		return !slices.ContainsFunc(t.degrees, func(degree float64) bool { return degree != 0 && degree != 1 })
	}
	return t.crisp
}

// isCrisp reports a condition that reads nothing fuzzy. A flag on 0..1 and a fact count
// as crisp, since they are how a record says yes or no. What it reads is already defined.
func (c *Checker) isCrisp(e lang.Expr) bool {
	switch e := lang.Unparen(e).(type) {
	case *lang.Number:
		return e.Value == 0 || e.Value == 1
	case *lang.In:
		return true
	case *lang.Unary:
		return e.Op == "not" && c.isCrisp(e.X)
	case *lang.Binary:
		level := lang.Precedence(e.Op)
		return level == lang.CompareLevel || (level <= lang.AndLevel || e.Op == "*" || e.Op == "-") && c.isCrisp(e.X) && c.isCrisp(e.Y)
	case *lang.Name:
		if v := c.Variables[e.Text]; v != nil {
			return v.crisp
		}
		return c.Relations[e.Text] != nil || e.Text == "true" || e.Text == "false"
	case *lang.Call:
		if f := c.function(e); f != nil && !f.Special && f.Op.Row().Condition {
			return true
		}
		if shape := stdlib.Shapes.Find(e.Func.Text); shape != nil && c.Relations[e.Func.Text] == nil {
			return shape.Name == "rectangle" || shape.Name == "singleton"
		}
		return c.Relations[e.Func.Text] != nil ||
			slices.Contains([]string{"min", "max", "when"}, e.Func.Text) && !slices.ContainsFunc(e.Args, func(arg lang.Expr) bool { return !c.isCrisp(arg) })
	case *lang.Attribute:
		return c.readsCrisp(e.Of, e.Name, false)
	case *lang.Is:
		if e.Owner != nil {
			return c.readsCrisp(e.Owner, e.Term, true)
		}
		name, isName := lang.Unparen(e.Subject).(*lang.Name)
		return isName && c.readsCrisp(name, e.Term, false)
	}
	return false
}

func (c *Checker) readsCrisp(variable, term *lang.Name, borrowed bool) bool {
	v := c.Variables[variable.Text]
	if v == nil {
		return false
	}
	switch t := v.termOf[term.Text]; {
	case t == nil:
		return term.Text == "missing" || term.Text == "any"
	case borrowed:
		return c.isCrispTerm(t)
	case v.Syntax.Fuzzy, v.Block != nil && v.Kind != plan.Number: // the value itself comes in degrees
		return false
	case v.Infer != nil && v.pass != "value":
		return v.crisp && (v.pass == "degree" || c.isCrispTerm(t))
	default:
		return c.isCrispTerm(t)
	}
}

// isCrispVariable reports a defined variable that is crisp as a condition or, where
// rules conclude it, in the degrees that they pass on.
func (c *Checker) isCrispVariable(v *Variable) bool {
	switch {
	case v.Block != nil:
		return false
	case v.Syntax.Value != nil:
		return c.isCrisp(v.Syntax.Value)
	case v.Syntax.IsGiven():
		return v.Low == 0 && v.High == 1 && len(v.Terms) == 0
	}
	return !slices.ContainsFunc(v.writers, func(w writer) bool { return !c.isCrispRule(w.rule) })
}

func (c *Checker) isCrispRule(r *rule) bool { return r.weight() == 1 && c.isCrisp(r.Syntax.Condition) }

// labelCrispRows has the rule base refuse crisp rules that disagree, unless the model
// says how their numbers combine.
func (c *Checker) labelCrispRows(p *inference) {
	if p.defuzzify != nil || !p.weighted() {
		return
	}
	rows := p.rows
	var crisp []int
	differ := false
	for i, r := range rows {
		if r.option != nil && r.lowerNumber == nil && !r.rule.Syntax.Override && c.isCrispRule(r.rule) {
			crisp = append(crisp, i)
			differ = differ || r.option != rows[crisp[0]].option
		}
	}
	if !differ {
		return
	}
	p.plan.Crisp = make([]string, len(rows))
	for _, i := range crisp {
		p.plan.Crisp[i] = c.label(rows[i])
	}
}

// label names a row in a fault.
func (c *Checker) label(r row) string {
	return fmt.Sprintf("%s (%s)", lang.Text(r.conclusion), c.Model.Cite(r.rule.Syntax))
}
