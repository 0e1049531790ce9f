package tune

import (
	"math"
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

func (s *space) addRule(model *plan.Model, rule *lang.Rule, where string, fixed map[termKey]bool) {
	if rule.Override {
		return
	}
	weighable, hedged := true, false
	for _, conclusion := range rule.Conclusions {
		name, number := concluded(conclusion)
		v := model.Named[name]
		if is, ok := conclusion.(*lang.Is); ok {
			hedged = hedged || is.Power != nil || len(is.Hedges) > 0 && v.Kind == plan.Number
		}
		if fixed[keyFor(name, "")] {
			weighable = false
		} else if number != nil && v.Kind == plan.Number {
			s.sums[number] = s.addSum(v, where+" "+name, number)
		}
	}
	if weighable && rule.Weight != nil && rule.Weight.Value > 0 {
		name, _ := concluded(rule.Conclusions[0])
		s.add(&parameter{name: where + " weight", node: rule.Weight, role: degree, variable: name, scale: 1, least: min(minDegree, rule.Weight.Value), direct: !hedged})
	}
}

// concluded returns a conclusion's variable, and what follows its `=`, if any.
func concluded(conclusion lang.Expr) (variable string, value lang.Expr) {
	if is, ok := conclusion.(*lang.Is); ok {
		return lang.Unparen(is.Subject).(*lang.Name).Text, nil
	}
	equation := conclusion.(*lang.Binary)
	return lang.Unparen(equation.X).(*lang.Name).Text, equation.Y
}

// addSum takes the literal factors and the constant of a concluded number.
func (s *space) addSum(v *plan.Variable, name string, e lang.Expr) (found []*parameter) {
	var constant *parameter
	var walk func(e lang.Expr, sum *lang.Binary, sign float64)
	walk = func(e lang.Expr, sum *lang.Binary, sign float64) {
		p := &parameter{name: name + " constant", role: coefficient, variable: v.Name, sum: sum, sign: sign, scale: spanOf(v)}
		switch e := lang.Unparen(e).(type) {
		case *lang.Number:
			p.node = e
		case *lang.Call:
			for i := 0; e.Func.Text == stdlib.Between.Name && i < len(e.Args); i++ {
				found = append(found, s.addSum(v, name+" "+stdlib.Between.Params[i], e.Args[i])...)
			}
		case *lang.Binary:
			switch e.Op {
			case "+", "-":
				walk(e.X, nil, sign)
				walk(e.Y, e, sign*map[string]float64{"+": 1, "-": -1}[e.Op])
			case "*":
				p.node, p.feature = factorOf(e)
			}
		}
		if p.node == nil || math.IsInf(p.node.Value, 0) {
			return
		}
		if p.feature != nil {
			p.name = name + " per " + strings.Trim(lang.Text(p.feature), "()")
		} else {
			constant = p
		}
		found = append(found, s.add(p))
	}
	walk(e, nil, 1)
	for _, p := range found {
		if p.feature != nil {
			p.constant = constant
		}
	}
	return found
}

// factorOf splits a product into a literal and the rest, or returns nil.
func factorOf(product *lang.Binary) (*lang.Number, lang.Expr) {
	if number, ok := product.X.(*lang.Number); ok {
		return number, product.Y
	}
	if number, ok := product.Y.(*lang.Number); ok {
		return number, product.X
	}
	if left, ok := product.X.(*lang.Binary); ok && left.Op == "*" {
		if number, rest := factorOf(left); number != nil {
			return number, &lang.Binary{Op: "*", X: rest, Y: product.Y}
		}
	}
	return nil, nil
}
