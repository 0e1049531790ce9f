package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel"
	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// declareMatch writes the function that streams a block's embeddings, and its types.
func (g *generator) declareMatch(step *plan.Recognise, network jen.Code) {
	v := step.Variable
	function, options, embedding := g.names.exported("match "+v.Name), g.names.exported(v.Name+" search"), g.names.exported(v.Name+" embedding")
	unproved := g.names.exported("err " + v.Name + " unproved")
	class := jen.Id(g.categories[v].name)
	asked := func(field string) jen.Code { return jen.Id(field).Op(":").Id("search").Dot(field) }
	evaluate := jen.Func().Params(contextParam()).Error().Block(
		jen.List(jen.Id("_"), jen.Err()).Op(":=").Id("EvalContext").Call(jen.Id("ctx"), jen.Id("in")), jen.Return(jen.Err()))
	pass := jen.Func().Params(jen.Id("class").Int(), jen.Id("names").Index().String(), jen.Id("values").Index().Any()).Bool().Block(
		jen.Return(jen.Id("yield").Call(jen.Id(embedding).Values(jen.Add(class).Call(jen.Id("class").Op("+").Lit(1)), jen.Id("names"), jen.Id("values")))))

	g.helpers = append(g.helpers,
		comment("%s says which embeddings are wanted. Its zero value asks for all.", options).Line().Type().Id(options).Struct(
			jen.Id("Classes").Index().Add(class).Add(comment("nil for all")),
			jen.Id("Distinct").Bool().Add(comment("one for each class and set of elements")),
			jen.Id("Limit").Int64().Add(comment("for each class, if above 0")),
			jen.Id("Nodes").Int64().Add(comment("replaces the model's budget, if above 0"))),
		comment("%s is one way in which a class matches. Its lists must not be changed.", embedding).Line().Type().Id(embedding).Struct(
			jen.Id("Class").Add(class),
			jen.Id("Variables").Index().String(),
			jen.Id("Values").Index().Any().Add(comment("a string or a float64 for each variable, until the next embedding"))),
		comment("%s says that %s ran out of nodes, and may have missed embeddings.", unproved, function).Line().
			Var().Id(unproved).Op("=").Add(g.qualified(kernel.Path+"/patterns", "ErrUnproved")),
		comment("%s streams the exact embeddings of the classes of %s, until yield returns false.", function, lang.Quote(v.Name)).Line().
			Func().Id(function).Params(contextParam(), jen.Id("in").Id("Input"), jen.Id("search").Id(options), jen.Id("yield").Func().Params(jen.Id(embedding)).Bool()).Error().Block(
			jen.Id("request").Op(":=").Add(typeOf[patterns.Request](g)).Values(asked("Distinct"), asked("Limit"), asked("Nodes")),
			jen.For(jen.List(jen.Id("_"), jen.Id("class")).Op(":=").Range().Id("search").Dot("Classes")).Block(
				jen.Id("request").Dot("Classes").Op("=").Append(jen.Id("request").Dot("Classes"), jen.Int().Call(jen.Id("class")).Op("-").Lit(1))),
			jen.Id("evaluate").Op(":=").Add(evaluate),
			jen.Return(jen.Add(network).Dot("Stream").Call(jen.Id("ctx"), jen.Id("evaluate"), jen.Id("request"), g.table(v.Name+" variables", step.Variables()), pass)),
		))
}
