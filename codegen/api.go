package codegen

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A category is the Go type of a variable with elements. Its constants count
// from 1, so that a field that was never set is absent, and not the first element.
type category struct {
	name     string
	elements []string
}

func (g *generator) nameAPI() {
	inputs := newNamer()
	g.nameFields(g.model.Inputs, inputs)
	g.nameFacts(g.model.InputRelations(), inputs)
	g.nameFields(g.model.Outputs, newNamer())
	for _, step := range g.model.Recognisers() {
		if v := step.Variable; v.Syntax.Role != lang.Output { // its embeddings name its classes too
			g.nameFields([]*plan.Variable{v}, newNamer())
		}
	}
}

func (g *generator) nameFields(variables []*plan.Variable, fields *namer) {
	for _, v := range variables {
		g.fields[v] = fields.exported(v.Name)
		switch {
		case v.Kind == plan.Category:
			c := category{name: g.names.exported(v.Name)}
			for _, element := range v.Elements {
				c.elements = append(c.elements, g.names.exported(v.Name+" "+signsSpelled(element)))
			}
			g.categories[v] = c
		case v.Kind == plan.Facts && v.Engine != "":
			g.states[v] = g.names.exported(v.Name + " atoms")
			g.nameFacts(v.Relations, newNamer())
		case v.Kind == plan.Facts:
			g.nameFacts(v.Relations, nil)
		}
	}
}

func (g *generator) modelFile() *jen.File {
	file := g.newFile()
	file.PackageComment("// Package " + g.pkg + " evaluates the model " + g.sourceName() + ".")
	file.Add(comment("ErrNoValue is matched by the error of a sound record in which some output has"))
	file.Add(comment("no value. That output is NaN, or 0 for a category, and the others are valid."))
	file.Var().Id("ErrNoValue").Op("=").Qual("errors", "New").Call(jen.Lit("no value")).Line()
	for _, v := range g.model.Variables {
		if c, ok := g.categories[v]; ok {
			g.declareCategory(file, v, c)
		}
	}
	if g.deduces() {
		g.declareFacts(file)
	}
	file.Add(comment("Input is one record. An absent input is NaN, or 0 for a category."))
	file.Type().Id("Input").Struct(g.inputFields()...).Line()
	file.Add(comment("Output is what the model makes of a record."))
	file.Type().Id("Output").Struct(g.structFields(g.model.Outputs)...).Line()
	g.declareEval(file)
	if g.batches {
		g.declareBatch(file)
	}
	for _, helper := range g.helpers {
		file.Add(helper).Line()
	}
	return file
}

func (g *generator) declareCategory(file *jen.File, v *plan.Variable, c category) {
	constants, texts := make([]jen.Code, len(c.elements)), make([]jen.Code, len(c.elements))
	for i, element := range c.elements {
		constants[i], texts[i] = jen.Id(element), jen.Lit(v.Elements[i])
	}
	file.Add(comment("%s is a value of %s. Zero is no value.", c.name, lang.Quote(v.Name)))
	file.Type().Id(c.name).Int().Line()
	if len(constants) > 0 { // an untrained engine has no classes yet
		constants[0] = jen.Id(c.elements[0]).Id(c.name).Op("=").Iota().Op("+").Lit(1)
		file.Const().Defs(constants...).Line()
	}
	file.Add(comment("String returns the element's name in the model, or \"\" for no value."))
	file.Func().Params(jen.Id("c").Id(c.name)).Id("String").Params().String().Block(
		jen.If(jen.Id("c").Op("<").Lit(1).Op("||").Id("c").Op(">").Lit(len(texts))).Block(jen.Return(jen.Lit(""))),
		jen.Return(jen.Index(jen.Op("...")).String().Values(texts...).Index(jen.Id("c").Op("-").Lit(1))),
	).Line()
	declareTextForm(file, v, c)
}

// declareTextForm makes encoding/json, flag and log/slog spell a category by name.
func declareTextForm(file *jen.File, v *plan.Variable, c category) {
	file.Add(comment("MarshalText returns the element's name, so that JSON has that and not a number."))
	file.Func().Params(jen.Id("c").Id(c.name)).Id("MarshalText").Params().Params(jen.Index().Byte(), jen.Error()).Block(
		jen.Return(jen.Index().Byte().Call(jen.Id("c").Dot("String").Call()), jen.Nil()),
	).Line()
	element := jen.Id("element")
	file.Add(comment("UnmarshalText takes an element's exact name, or \"\" for no value."))
	file.Func().Params(jen.Id("c").Op("*").Id(c.name)).Id("UnmarshalText").Params(jen.Id("text").Index().Byte()).Error().Block(
		jen.For(jen.Add(element).Op(":=").Id(c.name).Call(jen.Lit(0)), jen.Add(element).Op("<=").Lit(len(c.elements)), jen.Add(element).Op("++")).Block(
			jen.If(jen.Add(element).Dot("String").Call().Op("==").String().Call(jen.Id("text"))).Block(
				jen.Op("*").Id("c").Op("=").Add(element), jen.Return(jen.Nil()),
			),
		),
		jen.Return(jen.Qual("fmt", "Errorf").Call(jen.Lit("%s cannot be %q"), jen.Lit(lang.Quote(v.Name)), jen.Id("text"))),
	).Line()
}

func (g *generator) structFields(variables []*plan.Variable) (fields []jen.Code) {
	for _, v := range variables {
		field := doc(v.Syntax.Doc...).Id(g.fields[v])
		var notes []string
		switch v.Kind {
		case plan.Number:
			field.Float64()
		case plan.Category:
			field.Id(g.categories[v].name)
		case plan.Set:
			field.Index(jen.Lit(v.Cells())).Float64()
			notes = append(notes, "degrees of "+strings.Join(v.Elements, ", "))
		case plan.FuzzyNumber:
			field.Index(jen.Lit(v.Cells())).Float64()
			notes = append(notes, "corners of a trapezoid")
		case plan.Signal:
			field.Index().Float64()
			notes = append(notes, signalNote(v))
		case plan.Series:
			field.Index(jen.Lit(v.Cells())).Float64()
			notes = append(notes, "a curve at even steps")
		case plan.Name:
			field.String()
			notes = append(notes, "empty means absent")
		case plan.Facts:
			field.Add(g.factsType(v))
			notes = append(notes, "sorted")
		}
		if v.Syntax.Range != nil {
			notes = append(notes, lang.FormatNumber(v.Low)+".."+lang.FormatNumber(v.High))
		}
		if v.Optional && v.Syntax.Role == lang.Input {
			notes = append(notes, "may be absent")
		}
		if notes != nil {
			field.Add(comment("%s", strings.Join(notes, "; ")))
		}
		fields = append(fields, field)
	}
	return fields
}

// cell reads one of a variable's cells from an Input or an Output.
func (g *generator) cell(record string, v *plan.Variable, i int) *jen.Statement {
	field := jen.Id(record).Dot(g.fields[v])
	switch v.Kind {
	case plan.Number:
		return field
	case plan.Category:
		return g.function(value.Index).Call(jen.Int().Call(field))
	case plan.Signal:
		return g.function(process.Length).Call(field)
	case plan.Name:
		return database().Dot("Name").Call(field)
	default:
		return field.Index(jen.Lit(i))
	}
}

// record builds an Input or an Output from cells.
func (g *generator) record(typeName string, variables []*plan.Variable, field func(*plan.Variable) jen.Code) *jen.Statement {
	var fields []jen.Code
	for _, v := range variables {
		fields = append(fields, jen.Id(g.fields[v]).Op(":").Add(field(v)))
	}
	return jen.Id(typeName).Values(fields...)
}

// field builds a variable's field from its cells.
func (g *generator) field(v *plan.Variable, cell func(i int) plan.Expr) jen.Code {
	switch v.Kind {
	case plan.Number:
		return g.expr(cell(0), nil)
	case plan.Category:
		index, isConst := cell(0).(plan.Const)
		if isConst && index >= 0 {
			return jen.Id(g.categories[v].elements[int(index)])
		} else if isConst {
			return jen.Lit(0)
		}
		return jen.Id(g.categories[v].name).Call(g.function(value.Ordinal).Call(g.expr(cell(0), nil)))
	case plan.Name: // a test's
		if c := cell(0).(plan.Const); c > 0 {
			return jen.Lit(g.model.Facts.Text(uint32(c)))
		}
		return jen.Lit("")
	case plan.Facts:
		if _, isNothing := cell(0).(plan.Const); isNothing && v.Engine == "" {
			return jen.Nil()
		} else if isNothing {
			return g.factsType(v).Values()
		}
		return g.factsField(v)
	default:
		cells := make([]jen.Code, v.Cells())
		for i := range cells {
			cells[i] = g.expr(cell(i), nil)
		}
		return jen.Index(jen.Lit(len(cells))).Float64().Values(cells...)
	}
}
