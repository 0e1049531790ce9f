package golang

import (
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/resonance"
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
