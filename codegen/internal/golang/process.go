package golang

import (
	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

func (g *generator) process(step *plan.Process) []jen.Code {
	v := step.Variable
	evaluator := g.engine(step, v.Name+" network", func(jen.Code) jen.Code { return g.function(process.NewEvaluator).Call(g.literal(step.Network)) })

	var signals []jen.Code
	for _, signal := range step.Signals {
		signals = append(signals, g.fieldOf("in", signal))
	}
	for _, first := range step.Windows {
		signals = append(signals, g.function(process.Window).Call(g.slotsFrom(first, step.Window)))
	}
	record := jen.Dict{jen.Id("Signals"): jen.Index().Index().Float64().Values(signals...)}
	if step.Clock != nil {
		record[jen.Id("Times")] = g.fieldOf("in", step.Clock)
	}
	if len(step.Plain) > 0 {
		record[jen.Id("Plain")] = g.slotsFrom(step.Plain[0], len(step.Plain))
	}
	args := jen.List(g.slotsFrom(step.Novelty, 1+step.Outputs), typeOf[process.Record](g).Values(record))
	call := jen.Add(evaluator).Dot("Evaluate").Call(args)
	if g.tracing() {
		call = g.function(process.Traced).Call(g.traceOf(v), evaluator, args)
	}
	code := []jen.Code{jen.Line().Add(comment("%s = %s", lang.Quote(v.Name), lang.Text(v.Syntax.Value))), g.try(call)}
	if v.Kind == plan.Category {
		code = append(code, g.set(v.Given, g.function(process.Classify).Call(g.slotsFrom(step.Novelty+1, step.Outputs))))
	}
	return code
}
