package hopfield

import (
	"github.com/fzr-lang/fzr/compiler/internal/check"
	"github.com/fzr-lang/fzr/internal/kernel/ground"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

func (j *join) number() int {
	if j == nil || j.relation == nil {
		return ground.None
	}
	return j.relation.Number
}

// guardAmounts makes a fault of a cost or a bound with no value. Like any unknown
// condition it would fire nothing, and so drop the constraint without a word.
func (k *constraint) guardAmounts() {
	if k.rows.relation == nil {
		return
	}
	for _, clause := range k.rows.relation.Clauses {
		for _, l := range clause.Body {
			if equation, ok := l.Syntax.(*lang.Binary); ok && l.Kind == plan.Equation && (equation.X == k.cost || equation.X == k.limit) {
				guard := plan.Guard{Fails: plan.Apply(op.Missing, l.Formula.Value), Cause: "needs " + lang.Text(equation.Y) + ", which has no value"}
				l.Formula.Guards, l.Formula.Partial = append(l.Formula.Guards, guard), true
			}
		}
	}
}

// plan needs the types of the columns.
func (k *constraint) plan() ground.Statement {
	s := ground.Statement{Label: k.Model.Label(k.syntax), Relation: k.rows.number(), Cost: k.planAmount(k.cost), Limit: k.planAmount(k.limit)}
	if cost, ok := k.cost.(*lang.Number); ok && cost.Value < 0 {
		k.Faults.Errorf(cost, "value", "a cost cannot be negative").Hintf("to reward something, put a cost on its opposite")
	}
	if bound, ok := k.syntax.(*lang.Bound); ok {
		s.AtLeast, s.AtMost = bound.Sense != lang.AtMost, bound.Sense != lang.AtLeast
	}
	for _, p := range k.parts {
		j := &k.rows
		if p.Choice, p.Members = k.choices[p.of], p.members.number(); p.members != nil {
			j = p.members
		}
		for i, arg := range p.args {
			if k.IsConstantArg(k.logic, arg) {
				p.Args = append(p.Args, ground.Arg{Constant: k.Facts().Intern(k.ConstantIn(p.of, i, arg))})
				continue
			}
			column := j.column(arg.(*lang.Name).Text)
			k.CheckColumn(p.of, i, k.written(arg), j.relation.Columns[column].IsNumber)
			p.Args = append(p.Args, ground.Arg{Column: column})
		}
		s.Parts = append(s.Parts, p.Part)
	}
	return s
}

// written returns what a variable was invented for, or else the expression itself.
func (k *constraint) written(e lang.Expr) lang.Expr {
	if meaning := k.invented[k.logic.Name(e)]; meaning != nil {
		return meaning
	}
	return e
}

func (k *constraint) planAmount(e lang.Expr) *ground.Arg {
	switch e := e.(type) {
	case *lang.Number:
		if !value.IsFinite(e.Value) {
			k.Faults.Errorf(e, "value", "a cost or a bound is a finite number").Hintf("a constraint without a cost is hard")
			return nil
		}
		return &ground.Arg{Constant: k.Facts().OfNumber(e.Value)}
	case *lang.Name:
		column := k.rows.column(e.Text)
		if !k.rows.relation.Columns[column].IsNumber {
			k.Faults.Errorf(e, "type", "%s is text, and a cost or a bound is a number", lang.Text(k.written(e))).Hintf(check.NumbersHint)
		}
		return &ground.Arg{Column: column}
	}
	return nil
}

func (k *constraint) source() plan.GroundSource {
	source := plan.GroundSource{Syntax: k.syntax, Variables: make([]string, len(k.rows.variables))}
	for i, name := range k.rows.variables {
		if k.invented[name.Text] == nil {
			source.Variables[i] = name.Text
		}
	}
	return source
}
