package golang

import (
	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

func (g *generator) hopfield(step *plan.Hopfield) []jen.Code {
	name := step.Variable.Name
	code := []jen.Code{jen.Line().Add(comment("%s = hopfield", lang.Quote(name)))}
	for _, source := range step.Sources {
		code = append(code, comment("  %s", lang.Text(source.Syntax)))
	}
	if step.Weights != nil {
		g.declareWeights(name, step.Weights)
	}
	key := any(step)
	if step.Numbered != nil { // whose network is the same, held or not
		key = step.Numbered
	}
	block := g.tableFor(key, name+" block", &step.Block)
	const everyCore = 0
	run := jen.Add(block).Dot("Run").Call(database(), jen.Id("f").Index(jen.Op(":")), jen.Add(block).Dot("Search").Dot("Seed"), jen.Lit(everyCore))
	if outcome := jen.Id("outcome"); g.tracing() {
		return append(code, jen.If(jen.List(outcome, jen.Err()).Op(":=").Add(run), jen.Err().Op("!=").Nil()).Block(g.fail(jen.Err())).
			Else().If(jen.Add(outcome).Op("!=").Nil()).Block(g.keepEvidence(step.Variable, outcome)))
	}
	return append(code, jen.If(jen.List(jen.Id("_"), jen.Err()).Op(":=").Add(run), jen.Err().Op("!=").Nil()).Block(g.fail(jen.Err())))
}

func (g *generator) declareWeights(variable string, weights *plan.Weights) {
	name := g.names.exported(variable + " weights")
	about := doc(name + " holds the synaptic weights of " + lang.Quote(variable) + ", by Wan Abdullah's method.\n" +
		"With S = ±1, a weight J of r atoms adds −(r−1)!·J·ΠS to the energy.")
	if weights.Factored > 0 {
		about.Add(comment("The %d constraints of more than %d atoms stay factored, and are left out.", weights.Factored, weights.Order)).Line()
	}
	var rows []jen.Code
	for _, synapse := range weights.Synapses {
		rows = append(rows, jen.Values(g.literal(synapse.Atoms), number(synapse.Weight)))
	}
	g.tables = append(g.tables, about.Var().Id(name).Op("=").Index().Struct(jen.Id("Atoms").Index().String(), jen.Id("Weight").Float64()).
		Custom(itemPerLine, rows...))
}
