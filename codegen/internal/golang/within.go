package golang

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/plan"
)

func (g *generator) hasEvents() bool { return plan.StepsOf[*plan.Within](g.model) != nil }

// onLog calls a method of a window of time with the record's event.
func (g *generator) onLog(step *plan.Within, method, sign string) jen.Code {
	i, key := slices.Index(plan.StepsOf[*plan.Within](g.model), step), jen.Lit("")
	if step.Keyed {
		key = g.text(step.Value)
	}
	span := jen.Id(g.shared[step.Span])
	if g.shared[step.Span] == "" {
		span = g.table(step.Span.Call, step.Span)
	}
	return span.Dot(method).Call(jen.Op(sign).Add(stateField("logs", i)), jen.Op("&").Add(stateField("clocks", i)), g.ref(step.At), g.ref(step.Value), key)
}

func (g *generator) within(step *plan.Within) []jen.Code {
	return []jen.Code{
		g.set(step.To, g.typed(plan.Const(0))),
		jen.If(jen.List(jen.Id("fzrFound"), jen.Err()).Op(":=").Add(g.onLog(step, "Ask", "")), jen.Err().Op("!=").Nil()).Block(g.fail(jen.Err())).
			Else().Block(g.set(step.To, jen.Id("fzrFound"))),
		only(!g.read[step.To], jen.Id("_").Op("=").Add(g.ref(step.To))),
	}
}
