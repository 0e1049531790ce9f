package check

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// defineParam makes a param the constant that it is. Its range is checked now, and costs no step.
func (c *Checker) defineParam(v *Variable) {
	syntax, name := v.Syntax, lang.Quote(v.Name)
	before := len(c.Faults)
	x := c.Constant(syntax.Value)
	if len(c.Faults) == before && !v.ranged() {
		c.Faults.Errorf(v, "range", "a param needs a finite range")
	} else if len(c.Faults) == before && !(x >= v.Low && x <= v.High) {
		c.Faults.Errorf(syntax.Value, "range", "%s is %s, outside its range %s..%s", name, lang.FormatNumber(x), lang.FormatNumber(v.Low), lang.FormatNumber(v.High))
	}
	v.Constant, v.crisp = plan.Const(x), true
	v.Given = c.Store(v.Name, v.Constant)
	v.Value, v.Crisp, v.Seen = v.Given, v.Given, v.Given
}

// checkSymmetric holds a variable to `symmetric: yes`, which only training reads.
func (c *Checker) checkSymmetric(v *Variable) {
	if !v.Symmetric {
		return
	}
	if v.Kind != plan.Number && v.Kind != plan.FuzzyNumber || len(v.AllTerms) == 0 && !v.concluded() {
		c.Faults.Errorf(v.Settings["symmetric"].Name, "setting", "symmetric applies to a number that has terms, or that rules conclude")
		return
	}
	for _, t := range v.AllTerms {
		if !slices.ContainsFunc(v.AllTerms, func(other *Term) bool { return mirrors(t, other) }) {
			c.Faults.Errorf(t, "term", "%s is symmetric, but no term mirrors %s about %s", lang.Quote(v.Name), lang.Quote(t.Name), lang.FormatNumber(v.Middle())).
				Hintf("each term must be a shape or a number, and have its mirror image among them")
			return
		}
	}
}

// mirrors reports whether two terms are each other's image about the middle of their range.
func mirrors(a, b *Term) bool {
	const tolerance, probes = 1e-6, 32
	v := a.owner
	if a.set.Shape == nil || b.set.Shape == nil {
		x, isNumber := a.syntax.(*lang.Number)
		y, isOther := b.syntax.(*lang.Number)
		return isNumber && isOther && math.Abs(x.Value+y.Value-2*v.Middle()) <= tolerance*math.Abs(x.Value-y.Value)+1e-12*math.Abs(v.Middle())
	}
	reach := v.High - v.Middle()
	if !v.ranged() {
		reach = 0
		for _, x := range slices.Concat(a.set.Corners, a.set.Probes, b.set.Corners, b.set.Probes) {
			if !math.IsInf(x, 0) {
				reach = max(reach, math.Abs(x))
			}
		}
	}
	if a.set.Low == a.set.High || b.set.Low == b.set.High { // no probe would hit a singleton
		return math.Abs(a.set.Low+b.set.High-2*v.Middle())+math.Abs(a.set.High+b.set.Low-2*v.Middle()) <= tolerance*reach
	}
	differs := func(away float64) bool {
		return math.Abs(away) <= reach && math.Abs(a.set.Shape.At(v.Middle()+away)-b.set.Shape.At(v.Middle()-away)) > tolerance
	}
	for i := range 2 * probes {
		if differs(reach * ((float64(i)+math.Phi-1)/probes - 1)) { // never at a round number, where an edge may be
			return false
		}
	}
	beside := reach * tolerance * math.Phi // a narrow term may lie between those probes
	return !slices.ContainsFunc(a.set.Corners, func(x float64) bool { return differs(x-v.Middle()-beside) || differs(x-v.Middle()+beside) })
}
