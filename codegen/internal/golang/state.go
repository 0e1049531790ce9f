package golang

import (
	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/resonance"
	"github.com/fzr-lang/fzr/internal/kernel/state"
)

func (g *generator) declareState(file *jen.File) {
	kept, learners := g.model.Remembered(), g.model.Learners()
	file.Add(comment("State is what the model remembers of one series of records. Its zero value"))
	file.Add(comment("stands before the first. %s holds many.", g.statesName()))
	if g.learns() {
		file.Add(comment("It holds what the model has learned too, so it must not be copied."))
	}
	if g.hasEvents() {
		file.Add(comment("Its windows of time change in place, so it must not be copied."))
	}
	file.Type().Id("State").Struct(
		jen.Id("cells").Index(jen.Lit(len(kept.Cells))).Add(typeOf[state.Cell](g)),
		jen.Id("windows").Index(jen.Lit(len(kept.Windows))).Add(typeOf[state.Window](g)),
		only(g.hasEvents(), jen.Id("logs").Index(jen.Lit(len(kept.Events))).Op("*").Add(typeOf[state.Log](g))),
		only(g.hasEvents(), jen.Id("clocks").Index(jen.Lit(len(kept.Events))).Add(typeOf[state.Clock](g))),
		only(g.learns(), jen.Id("streams").Index(jen.Lit(len(learners))).Add(g.streamType())),
		only(g.learns(), jen.Id("asking").Bool()),
		jen.Id("origin").Add(typeOf[state.Origin](g)),
	).Line()
	format := g.table("stored format", &kept.Format)
	g.shared["stored format"] = g.shared[&kept.Format]
	g.declareStoring(file, format)
	g.declareStates(file, format)
}

// seriesOf views a State's arrays.
func (g *generator) seriesOf(owner jen.Code) jen.Code {
	fields := jen.Dict{jen.Id("Cells"): allOf(owner, "cells"), jen.Id("Windows"): allOf(owner, "windows")}
	if g.hasEvents() {
		fields[jen.Id("Logs")], fields[jen.Id("Clocks")] = allOf(owner, "logs"), allOf(owner, "clocks")
	}
	return typeOf[state.Series](g).Values(fields)
}

func allOf(owner jen.Code, field string) jen.Code {
	return jen.Add(owner).Dot(field).Index(jen.Empty(), jen.Empty())
}

// learnedOf returns what one State has learned in its stored form, a variable for that, and what restores it into another.
func (g *generator) learnedOf(from, into jen.Code) (saved, learned, restore jen.Code) {
	if !g.learns() {
		return jen.Nil(), jen.Id("_"), jen.Null()
	}
	var each []jen.Code
	for _, step := range g.model.Learners() {
		each = append(each, g.memory(step))
	}
	memories := typeOf[[]*resonance.Memory](g).Values(each...)
	saved, learned = g.function(resonance.SaveStreams).Call(memories, allOf(from, "streams")), jen.Id("learned")
	restore = g.function(resonance.RestoreStreams).Call(memories, learned, allOf(into, "streams"))
	return saved, learned, jen.If(jen.Err().Op("==").Nil()).Block(jen.Err().Op("=").Add(restore))
}

// streamType brings in the kernel only for a model that needs it.
func (g *generator) streamType() jen.Code {
	if !g.learns() {
		return jen.Null()
	}
	return typeOf[resonance.Stream](g)
}

// declareStoring writes the methods that save and restore a State.
func (g *generator) declareStoring(file *jen.File, format jen.Code) {
	method := func(name, about string) *jen.Statement {
		return file.Add(doc(name + " " + about)).Func().Params(stateParam()).Id(name)
	}
	series := func(owner string) jen.Code { return g.seriesOf(jen.Id(owner)) }
	data, path, origin := jen.Id("data"), jen.Id("path"), func() *jen.Statement { return jen.Id("s").Dot("origin") }
	failed := jen.If(jen.Err().Op("!=").Nil()).Block(jen.Return(jen.Err()))
	saved, learned, restore := g.learnedOf(jen.Id("s"), jen.Id("next"))
	method("MarshalBinary", "returns the state as fzr run --state stores it.").Params().Params(jen.Index().Byte(), jen.Error()).Block(
		jen.Return(jen.Add(format).Dot("EncodeOne").Call(origin().Dot("ID").Call(), series("s"), saved), jen.Nil()),
	).Line()
	method("UnmarshalBinary", "goes on from a stored state of one id. After an error the state is as it was.").Params(jen.Add(data).Index().Byte()).Error().Block(
		jen.Var().Id("next").Id("State"),
		jen.List(jen.Id("id"), learned, jen.Err()).Op(":=").Add(format).Dot("DecodeOne").Call(data, series("next")), restore, failed,
		jen.Id("next").Dot("origin").Op("=").Add(origin()).Dot("WithID").Call(jen.Id("id")),
		jen.Op("*").Id("s").Op("=").Id("next"),
		jen.Return(jen.Nil()),
	).Line()
	const saves = "replaces a file with the state, whole or not at all. It fails while fzr run keeps\nits state there, or if another has saved it since this State's last Load or Save."
	method("Save", saves).Params(jen.Add(path).String()).Error().Block(
		jen.List(data, jen.Err()).Op(":=").Id("s").Dot("MarshalBinary").Call(), failed,
		jen.Return(origin().Dot("Save").Call(path, data)),
	).Line()
	method("Load", "goes on from a file that Save or fzr run --state wrote.").Params(jen.Add(path).String()).Error().Block(
		jen.Return(origin().Dot("Load").Call(path, jen.Id("s").Dot("UnmarshalBinary"))),
	).Line()
}

// recall reads the state into its slots.
func (g *generator) recall() (code []jen.Code) {
	kept := g.model.Remembered()
	for i, cell := range kept.Cells {
		if g.read[cell.Previous] {
			code = append(code, g.set(cell.Previous, stateField("cells", i).Dot("Recall").Call()))
		}
	}
	for i, window := range kept.Windows {
		code = append(code, stateField("windows", i).Dot("Recall").Call(g.slotsFrom(window.First, window.Length)))
	}
	return code
}

// keep advances the state.
func (g *generator) keep() (code []jen.Code) {
	kept := g.model.Remembered()
	for i, cell := range kept.Cells {
		code = append(code, stateField("cells", i).Dot("Keep").Call(g.ref(cell.Current)))
	}
	for i, window := range kept.Windows {
		code = append(code, stateField("windows", i).Dot("Keep").Call(g.ref(window.Current()), jen.Lit(window.Length)))
	}
	for _, step := range kept.Events {
		code = append(code, g.onLog(step, "Keep", "&"))
	}
	return code
}

func stateField(name string, i int) *jen.Statement { return jen.Id("s").Dot(name).Index(jen.Lit(i)) }

const countsAsFirst = "The record counts as the first of its series."

// onFreshState is the statements that call a method on a State of their own.
func (g *generator) onFreshState(method string) []jen.Code {
	call := jen.Id("s").Dot(method).Call(jen.Id("in"))
	if g.deduces() {
		call = jen.Id("s").Dot(method+"Context").Call(jen.Id("ctx"), jen.Id("in"))
	}
	fresh := jen.Var().Id("s").Id("State")
	if g.learns() {
		fresh = jen.Id("s").Op(":=").Id("State").Values(jen.Id("asking").Op(":").True())
	}
	return []jen.Code{fresh, jen.Return(call)}
}
