package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// engines writes the statements of a step, for each of stdlib.Engines. The engine's
// file adds it. The slots that the step reads and writes are in the frame f, its database
// is w.db, and g.try leaves with an error. It is called for Eval and again for Explain.
var engines = map[string]func(*generator, plan.EngineStep) []jen.Code{}

// engine returns the package variable that holds a step's engine, which it declares once.
func (g *generator) engine(step plan.EngineStep, words string, value func(variable jen.Code) jen.Code) *jen.Statement {
	if g.shared[step] == "" {
		g.shared[step] = g.names.private(words)
		made := value(jen.Id(g.shared[step]))
		g.tables = append(g.tables, jen.Var().Id(g.shared[step]).Op("=").Add(made))
	}
	return jen.Id(g.shared[step])
}

// checkTrained refuses a model that could only fail.
func checkTrained(model *plan.Model) error {
	var faults lang.Diagnostics
	for _, v := range model.UntrainedBlocks() {
		faults.Errorf(v, "network", "%s %s", lang.Quote(v.Name), plan.Untrained)
	}
	return faults.Err()
}
