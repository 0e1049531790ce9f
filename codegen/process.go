package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

func init() { engines["process"] = (*generator).process }

// readsSignals reports that some steps need the Input itself.
func (g *generator) readsSignals() bool {
	return slices.ContainsFunc(g.model.Inputs, func(v *plan.Variable) bool { return v.Kind == plan.Signal })
}

func signalNote(v *plan.Variable) string {
	if v.IsClock {
		return "the time of each sample, if they are not evenly spaced"
	}
	return "samples, with NaN for a gap"
}

func (g *generator) process(engineStep plan.EngineStep) []jen.Code {
	step := engineStep.(*plan.Process)
	v := step.Variable
	evaluator := g.engine(step, v.Name+" network", func(jen.Code) jen.Code { return g.function(process.NewEvaluator).Call(g.literal(step.Network)) })

	var signals []jen.Code
	for _, signal := range step.Signals {
		signals = append(signals, jen.Id("in").Dot(g.fields[signal]))
	}
	for _, first := range step.Windows {
		signals = append(signals, g.function(process.Window).Call(g.slotsFrom(first, step.Window)))
	}
	record := jen.Dict{jen.Id("Signals"): jen.Index().Index().Float64().Values(signals...)}
	if step.Clock != nil {
		record[jen.Id("Times")] = jen.Id("in").Dot(g.fields[step.Clock])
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
