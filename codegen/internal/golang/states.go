package golang

import (
	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/state"
)

// declareStates writes the type that keeps a series for each id. It lends each to its one State in turn.
func (g *generator) declareStates(file *jen.File, format jen.Code) {
	name := g.statesName()
	file.Add(doc(name + " is what the model remembers of many ids, such as accounts. It frees an id whose windows\n" +
		"of time have all lapsed. Its zero value holds none. It serves one goroutine, and must not be copied."))
	file.Type().Id(name).Struct(
		jen.Id("MaxMB").Int().Add(comment("limits its memory; 0 stands for %d", state.DefaultLimit)),
		jen.Line().Id("ids").Add(typeOf[state.Lender](g)),
		jen.Id("one").Id("State"),
	).Line()
	ids, one := func() *jen.Statement { return jen.Id("t").Dot("ids") }, func() *jen.Statement { return jen.Id("t").Dot("one") }
	method := func(method, about string) *jen.Statement {
		return file.Add(doc(method + " " + about)).Func().Params(jen.Id("t").Op("*").Id(name)).Id(method)
	}
	method("Len", "is the number of ids that it holds.").Params().Int().Block(jen.Return(ids().Dot("Len").Call())).Line()
	g.declareLending(file, format, "Step", "evaluates an id's next record. A bad record leaves its series as it was.", jen.Id("Output"), jen.Id("fzrNothing"))

	saved, learned, restore := g.learnedOf(one(), jen.Id("next"))
	data, path := jen.Id("data"), jen.Id("path")
	failed := jen.If(jen.Err().Op("!=").Nil()).Block(jen.Return(jen.Err()))
	method("MarshalBinary", "returns the state as fzr run --state stores it.").Params().Params(jen.Index().Byte(), jen.Error()).Block(
		jen.Return(ids().Dot("Encode").Call(format, saved), jen.Nil()),
	).Line()
	method("UnmarshalBinary", "goes on from a stored state. After an error the state is as it was.").Params(jen.Add(data).Index().Byte()).Error().Block(
		jen.Return(jen.Id("t").Dot("read").Call(jen.Qual("bytes", "NewReader").Call(data))),
	).Line()
	file.Func().Params(jen.Id("t").Op("*").Id(name)).Id("read").Params(jen.Id("in").Qual("io", "Reader")).Error().Block(
		jen.List(jen.Id("stored"), jen.Err()).Op(":=").Add(format).Dot("Read").Call(jen.Id("in")), failed,
		only(g.learns(), jen.Var().Id("next").Id("State").Line().Add(learned).Op(":=").Id("stored").Dot("Learned").Line().Add(restore).Line().Add(failed).
			Line().Add(one()).Dot("streams").Op("=").Id("next").Dot("streams")),
		ids().Dot("Table").Op("=").Id("stored").Dot("Table"),
		jen.Return(jen.Nil()),
	).Line()
	method("Save", "replaces a file with the state, as State.Save does.").Params(jen.Add(path).String()).Error().Block(
		jen.Return(one().Dot("origin").Dot("Save").Call(path, ids().Dot("Encode").Call(format, saved))),
	).Line()
	method("Load", "goes on from a file that Save or fzr run --state wrote.").Params(jen.Add(path).String()).Error().Block(
		jen.Return(one().Dot("origin").Dot("Read").Call(path, jen.Id("t").Dot("read"))),
	).Line()
}

// statesName yields to a category that is called states.
func (g *generator) statesName() string {
	if g.shared["states"] == "" {
		g.shared["states"] = g.names.exported("states")
	}
	return g.shared["states"]
}

// declareLending writes a method that calls State's of that name on an id's series.
func (g *generator) declareLending(file *jen.File, format jen.Code, name, about string, result, nothing jen.Code) {
	one := func() *jen.Statement { return jen.Id("t").Dot("one") }
	file.Add(doc(name+" "+about)).Func().Params(jen.Id("t").Op("*").Id(g.statesName())).Id(name).
		Params(jen.Id("id").String(), jen.Id("in").Id("Input")).Params(result, jen.Error()).Block(
		jen.List(jen.Id("held"), jen.Err()).Op(":=").Id("t").Dot("ids").Dot("Of").Call(format, jen.Id("id"), jen.Id("t").Dot("MaxMB")),
		jen.If(jen.Err().Op("!=").Nil()).Block(jen.Return(nothing, jen.Err())),
		jen.Id("own").Op(":=").Add(g.seriesOf(one())),
		jen.Id("own").Dot("Take").Call(jen.Id("held")),
		jen.List(jen.Id("out"), jen.Err()).Op(":=").Add(one()).Dot(name).Call(jen.Id("in")),
		jen.Id("held").Dot("Take").Call(jen.Op("&").Id("own")),
		jen.Return(jen.Id("out"), jen.Err()),
	).Line()
}
