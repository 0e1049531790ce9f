package golang

import (
	"fmt"
	"math"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A field is how a variable stands in an Input or an Output. All that the generator
// knows of a kind of value is in this file.
type field struct {
	name   string
	goType jen.Code
	note   string // for its comment; may be ""

	read   func(field *jen.Statement, cell int) jen.Code // nil if its cells say nothing of its value
	build  func(cell func(i int) jen.Code) jen.Code      // of an output
	absent jen.Code                                      // an output without a value
	given  func(record plan.TestRecord) jen.Code         // an input, as a test gives it

	declare  func(file *jen.File) // the types that it needs; may be nil
	evidence func() jen.Code      // what Explain needs of an input besides its cells; may be nil
	offFrame bool                 // steps read it from the Input itself
}

func (g *generator) newField(v *plan.Variable) *field {
	switch v.Kind {
	case plan.Number:
		return numberField(v)
	case plan.Category:
		return g.categoryField(v)
	case plan.Set:
		return arrayField(v, "degrees of "+strings.Join(v.Elements, ", "))
	case plan.FuzzyNumber:
		return arrayField(v, "corners of a trapezoid")
	case plan.Curve:
		return arrayField(v, "a curve at even steps")
	case plan.Signal:
		return g.signalField(v)
	case plan.Name:
		return g.nameField(v)
	case plan.Facts:
		return g.factsField(v)
	}
	panic(fmt.Sprintf("codegen: no Go for the kind of %s", v.Name))
}

// cellNames names the cells of a kind that has several, and is nil for the others.
func cellNames(v *plan.Variable) func(i int) string {
	switch v.Kind {
	case plan.Set:
		return func(i int) string { return signsSpelled(v.Elements[i]) }
	case plan.FuzzyNumber:
		return func(i int) string { return []string{"left foot", "left top", "right top", "right foot"}[i] }
	case plan.Curve:
		return func(i int) string { return fmt.Sprint("point ", i+1) }
	}
	return nil
}

func numberField(v *plan.Variable) *field {
	return &field{
		goType: jen.Float64(),
		read:   func(field *jen.Statement, _ int) jen.Code { return field },
		build:  func(cell func(int) jen.Code) jen.Code { return cell(0) },
		absent: number(math.NaN()),
		given:  func(record plan.TestRecord) jen.Code { return number(record.Cells[v.Given]) },
	}
}

func arrayField(v *plan.Variable, note string) *field {
	goType := jen.Index(jen.Lit(v.Cells())).Float64()
	build := func(cell func(int) jen.Code) jen.Code {
		cells := make([]jen.Code, v.Cells())
		for i := range cells {
			cells[i] = cell(i)
		}
		return jen.Add(goType).Values(cells...)
	}
	return &field{
		goType: goType, note: note, build: build,
		read:   func(field *jen.Statement, i int) jen.Code { return field.Index(jen.Lit(i)) },
		absent: build(func(int) jen.Code { return number(math.NaN()) }),
		given: func(record plan.TestRecord) jen.Code {
			return build(func(i int) jen.Code { return number(record.Cells[int(v.Given)+i]) })
		},
	}
}

func (g *generator) signalField(v *plan.Variable) *field {
	note := "samples, with NaN for a gap"
	if v.IsClock {
		note = "the time of each sample, if they are not evenly spaced"
	}
	return &field{
		goType: jen.Index().Float64(), note: note, offFrame: true,
		read:  func(field *jen.Statement, _ int) jen.Code { return g.function(process.Length).Call(field) },
		given: func(record plan.TestRecord) jen.Code { return g.literal(record.Signals[v]) },
		evidence: func() jen.Code {
			reader, times := g.model.ReaderOf(v), jen.Nil()
			if reader == nil {
				return g.function(process.Counted).Call(g.fieldOf("in", v))
			}
			if reader.Clock != nil {
				times = g.fieldOf("in", reader.Clock)
			}
			return g.function(process.Sketched).Call(g.fieldOf("in", v), times)
		},
	}
}

func (g *generator) nameField(v *plan.Variable) *field {
	return &field{
		goType: jen.String(), note: "empty means absent",
		read: func(field *jen.Statement, _ int) jen.Code { return database().Dot("Name").Call(field) },
		given: func(record plan.TestRecord) jen.Code {
			if cell := record.Cells[v.Given]; cell > 0 {
				return jen.Lit(g.model.Facts.Text(uint32(cell)))
			}
			return jen.Lit("")
		},
	}
}

// factsField is a slice for an output relation, and a struct of slices for an engine's variable.
func (g *generator) factsField(v *plan.Variable) *field {
	if v.Engine == "" {
		g.nameFacts(v.Relations, nil)
		return &field{
			goType: jen.Index().Id(g.factTypes[v.Relations[0]].name), note: "sorted", absent: jen.Nil(),
			build: func(func(int) jen.Code) jen.Code { return g.list(v.Relations[0]) },
		}
	}
	name := g.names.exported(v.Name + " atoms")
	g.nameFacts(v.Relations, newNamer())
	return &field{
		goType: jen.Id(name), note: "sorted", absent: jen.Id(name).Values(),
		build: func(func(int) jen.Code) jen.Code {
			var lists []jen.Code
			for _, r := range v.Relations {
				lists = append(lists, jen.Id(g.factTypes[r].field).Op(":").Add(g.list(r)))
			}
			return jen.Id(name).Values(lists...)
		},
		declare: func(file *jen.File) {
			file.Add(comment("%s is the atoms that %s makes true, sorted.", name, lang.Quote(v.Name)))
			file.Type().Id(name).Struct(g.relationFields(v.Relations)...).Line()
		},
	}
}

// categoryField has a type of its own. The constants count from 1, so that a field
// that was never set is absent, and not the first element.
func (g *generator) categoryField(v *plan.Variable) *field {
	name, constants := g.names.exported(v.Name), make([]string, len(v.Elements))
	for i, element := range v.Elements {
		constants[i] = g.names.exported(v.Name + " " + signsSpelled(element))
	}
	return &field{
		goType: jen.Id(name), absent: jen.Lit(0),
		read: func(field *jen.Statement, _ int) jen.Code { return g.function(value.Index).Call(jen.Int().Call(field)) },
		build: func(cell func(int) jen.Code) jen.Code {
			return jen.Id(name).Call(g.function(value.Ordinal).Call(cell(0)))
		},
		given: func(record plan.TestRecord) jen.Code {
			if index := record.Cells[v.Given]; index >= 0 {
				return jen.Id(constants[int(index)])
			}
			return jen.Lit(0)
		},
		declare: func(file *jen.File) { declareCategory(file, v, name, constants) },
	}
}

func declareCategory(file *jen.File, v *plan.Variable, name string, elements []string) {
	constants, texts := make([]jen.Code, len(elements)), make([]jen.Code, len(elements))
	for i, element := range elements {
		constants[i], texts[i] = jen.Id(element), jen.Lit(v.Elements[i])
	}
	file.Add(comment("%s is a value of %s. Zero is no value.", name, lang.Quote(v.Name)))
	file.Type().Id(name).Int().Line()
	if len(constants) > 0 { // an untrained engine has no classes yet
		constants[0] = jen.Id(elements[0]).Id(name).Op("=").Iota().Op("+").Lit(1)
		file.Const().Defs(constants...).Line()
	}
	file.Add(comment("String returns the element's name in the model, or \"\" for no value."))
	file.Func().Params(jen.Id("c").Id(name)).Id("String").Params().String().Block(
		jen.If(jen.Id("c").Op("<").Lit(1).Op("||").Id("c").Op(">").Lit(len(texts))).Block(jen.Return(jen.Lit(""))),
		jen.Return(jen.Index(jen.Op("...")).String().Values(texts...).Index(jen.Id("c").Op("-").Lit(1))),
	).Line()

	// These make encoding/json, flag and log/slog spell a category by name.
	file.Add(comment("MarshalText returns the element's name, so that JSON has that and not a number."))
	file.Func().Params(jen.Id("c").Id(name)).Id("MarshalText").Params().Params(jen.Index().Byte(), jen.Error()).Block(
		jen.Return(jen.Index().Byte().Call(jen.Id("c").Dot("String").Call()), jen.Nil()),
	).Line()
	element := jen.Id("element")
	file.Add(comment("UnmarshalText takes an element's exact name, or \"\" for no value."))
	file.Func().Params(jen.Id("c").Op("*").Id(name)).Id("UnmarshalText").Params(jen.Id("text").Index().Byte()).Error().Block(
		jen.For(jen.Add(element).Op(":=").Id(name).Call(jen.Lit(0)), jen.Add(element).Op("<=").Lit(len(elements)), jen.Add(element).Op("++")).Block(
			jen.If(jen.Add(element).Dot("String").Call().Op("==").String().Call(jen.Id("text"))).Block(
				jen.Op("*").Id("c").Op("=").Add(element), jen.Return(jen.Nil()),
			),
		),
		jen.Return(jen.Qual("fmt", "Errorf").Call(jen.Lit("%s cannot be %q"), jen.Lit(lang.Quote(v.Name)), jen.Id("text"))),
	).Line()
}
