package golang

import (
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/resonance"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
)

func (g *generator) resonance(step *plan.Resonance) []jen.Code {
	result := g.slotsFrom(step.Result, resonance.Cells)
	call, known := g.memory(step).Dot("Recognise").Call(g.reading(step), result), g.memory(step)
	if step.Online {
		call, known = g.stream(step).Dot("Read").Call(g.memory(step), g.reading(step), result), g.stream(step).Dot("Memory").Call(known)
	}
	return []jen.Code{jen.Line().Add(comment("%s = resonance(…)", step.Memory.Name)), g.keepEvidence(step.Variable, known), g.try(call)}
}

func (g *generator) learns() bool { return g.model.Learners() != nil }

func (g *generator) reading(step *plan.Resonance) jen.Code {
	return g.slotsFrom(step.Reading, len(step.Memory.Inputs))
}

func (g *generator) stream(step *plan.Resonance) *jen.Statement {
	return jen.Id("s").Dot("streams").Index(jen.Lit(slices.Index(g.model.Learners(), step)))
}

// memory names a step's memory. One that has a side file goes into a string, which
// Go compiles at once where as many numbers would take minutes.
func (g *generator) memory(step *plan.Resonance) *jen.Statement {
	return g.engine(step, step.Variable.Name+" memory", func(jen.Code) jen.Code {
		switch m := step.Memory; {
		case m.Learned == nil:
			return g.function(resonance.New).Call(g.literal(m.Settings), jen.Nil())
		case step.Names != nil:
			return g.function(resonance.New).Call(g.literal(m.Settings), g.literal(m.Learned))
		default:
			return g.function(resonance.MustDecode).Call(g.literal(m.Settings), jen.Op(strconv.QuoteToASCII(string(m.Encode()))))
		}
	})
}

// learn teaches the streams a valid record, unless Eval is only asking.
func (g *generator) learn() []jen.Code {
	var lessons []jen.Code
	for _, step := range g.model.Learners() {
		lessons = append(lessons, g.try(g.stream(step).Dot("Learn").Call(g.memory(step), g.reading(step))))
	}
	if lessons == nil {
		return nil
	}
	return []jen.Code{jen.If(jen.Op("!").Id("s").Dot("asking")).Block(lessons...)}
}

// declareLearningState writes the State of a model that learns online, with the
// methods that save and restore it.
func (g *generator) declareLearningState(file *jen.File, memory jen.Code) {
	s, data, path, err := jen.Id("s"), jen.Id("data"), jen.Id("path"), jen.Err()
	method := func(name, about string) *jen.Statement {
		return file.Add(doc(name + " " + about)).Func().Params(stateParam()).Id(name)
	}
	failed := jen.If(jen.Err().Op("!=").Nil()).Block(jen.Return(err))
	field := func(name string) jen.Code { return jen.Add(s).Dot(name).Index(jen.Empty(), jen.Empty()) }

	format := g.model.StateFormat()
	var memories []jen.Code
	for _, step := range g.model.Learners() {
		memories = append(memories, g.memory(step))
	}
	name := g.names.private("state format")
	g.tables = append(g.tables, jen.Var().Id(name).Op("=").Add(typeOf[resonance.StateFormat](g)).Values(jen.Dict{
		jen.Id("Memories"): typeOf[[]*resonance.Memory](g).Values(memories...),
		jen.Id("Cells"):    jen.Lit(format.Cells), jen.Id("Names"): jen.Lit(format.Names),
	}))

	file.Add(comment("It holds what the model has learned too, so it must not be copied."))
	file.Type().Id("State").Struct(memory,
		jen.Id("streams").Index(jen.Lit(len(memories))).Add(typeOf[resonance.Stream](g)), jen.Id("asking").Bool()).Line()
	method("MarshalBinary", "returns the state as fzr run --state stores it.").Params().Params(jen.Index().Byte(), jen.Error()).Block(
		jen.Return(jen.Id(name).Dot("Save").Call(field("streams"),
			jen.Map(jen.String()).Add(typeOf[[]value.Memory](g)).Values(jen.Lit("").Op(":").Add(field("memory"))))),
	).Line()
	method("UnmarshalBinary", "goes on from a stored state. After an error the state is as it was.").Params(jen.Add(data).Index().Byte()).Error().Block(
		jen.List(jen.Id("streams"), jen.Id("previous"), err).Op(":=").Id(name).Dot("Restore").Call(data), failed,
		jen.Op("*").Add(s).Op("=").Id("State").Values(),
		jen.Copy(field("streams"), jen.Id("streams")), jen.Copy(field("memory"), jen.Id("previous").Index(jen.Lit(""))),
		jen.Return(jen.Nil()),
	).Line()
	method("Save", "replaces a file with the state, whole or not at all.").Params(jen.Add(path).String()).Error().Block(
		jen.List(data, err).Op(":=").Add(s).Dot("MarshalBinary").Call(), failed,
		jen.Return(g.function(resonance.ReplaceFile).Call(path, data)),
	).Line()
	method("Load", "goes on from a file that Save wrote.").Params(jen.Add(path).String()).Error().Block(
		jen.List(data, err).Op(":=").Qual("os", "ReadFile").Call(path), failed,
		jen.Return(jen.Add(s).Dot("UnmarshalBinary").Call(data)),
	).Line()
}
