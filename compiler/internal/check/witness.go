package check

import (
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/lang"
)

// P = min { Q, Shop : price(Shop, Q) } also binds Shop, to each row at which the min is reached.
// It stands for P = min { Q : price(_, Q) }, price(Shop, P).

// isExtreme reports whether an aggregate is a min or a max.
func isExtreme(a *lang.Aggregate) bool { return a.Func.Text == "min" || a.Func.Text == "max" }

// addWitnesses adds to a clause's body the literals that find those rows.
func (c *Checker) addWitnesses(s *source) {
	for n, literal := range tree.Conjuncts(s.Body) {
		equation, ok := literal.(*lang.Binary)
		if !ok || equation.Op != "=" {
			continue
		}
		result, other := equation.X, equation.Y
		if _, first := lang.Unparen(result).(*lang.Aggregate); first {
			result, other = other, result
		}
		a, ok := lang.Unparen(other).(*lang.Aggregate)
		if !ok || !isExtreme(a) || len(a.Values) < 2 || s.witnessed[a] {
			continue
		}
		logic := c.LogicOf(s.parts(), s.args...)
		if logic.Name(result) == "" || slices.ContainsFunc(a.Values[1:], func(e lang.Expr) bool { return logic.Name(e) == "" || tree.IsBlank(e) }) {
			continue // which is reported with the aggregate
		}
		if s.witnessed == nil {
			s.witnessed = map[lang.Expr]bool{}
		}
		s.witnessed[a] = true
		shared, amount := logic.variables(false, slices.Concat(s.parts(), a.Values[1:])...), logic.Name(a.Values[0])
		var local func(e lang.Expr) lang.Expr
		local = func(e lang.Expr) lang.Expr {
			switch name, isName := e.(*lang.Name); {
			case !isName:
				return lang.MapOperands(e, local)
			case !logic[name.Text] || name.Text == "_" || slices.Contains(shared, name.Text):
				return e
			case name.Text == amount:
				return &lang.Name{Pos: name.Pos, Text: logic.Name(result)}
			default:
				return &lang.Name{Pos: name.Pos, Text: fmt.Sprintf("_%s_%d", name.Text, n+1)}
			}
		}
		rows := tree.Conjuncts(a.Body)
		if amount == "" || slices.Contains(shared, amount) {
			rows = append(rows, &lang.Binary{Pos: a.Values[0].Position(), X: a.Values[0], Op: "=", Y: result})
		}
		for _, row := range rows {
			row = local(row)
			s.Body, s.witnessed[row] = append(slices.Clip(s.Body), row), true
		}
	}
}

// witnesses returns the variables that a min or a max binds, which are its own within its braces.
// It reports false after a fault.
func (c *Checker) witnesses(a *lang.Aggregate, around *body) (names []string, ok bool) {
	switch {
	case a.Func.Text == "count" || len(a.Values) == 1:
	case around != nil && around.witnessed[a]:
		for _, value := range a.Values[1:] {
			names = append(names, tree.Spelling(value))
		}
	case isExtreme(a) && len(a.Values) > 1:
		c.Faults.Errorf(a, "arguments", "%s takes one number before its colon, unless a clause gives its result a variable", a.Func.Text).
			Hintf("variables after the number name its row, as in: cheapest(Shop) :- _P = %s { Q, Shop : price(Shop, Q) }", a.Func.Text)
		return nil, false
	default:
		c.Faults.Errorf(a, "arguments", "%s takes one number before its colon", a.Func.Text).Hintf("it reads: %s { X : pays(_, X) }", a.Func.Text)
		return nil, false
	}
	return names, true
}
