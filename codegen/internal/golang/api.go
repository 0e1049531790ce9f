package golang

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

func (g *generator) nameAPI() {
	inputs := newNamer(recordMethods...)
	g.nameFields(g.model.Inputs, inputs)
	g.nameFacts(g.model.InputRelations(), inputs)
	g.nameFields(g.model.Outputs, newNamer(recordMethods...))
	for _, step := range g.model.PatternsSteps() {
		if v := step.Variable; v.Syntax.Role != lang.Output { // its embeddings name its classes too
			g.nameFields([]*plan.Variable{v}, newNamer())
		}
	}
}

func (g *generator) nameFields(variables []*plan.Variable, fields *namer) {
	for _, v := range variables {
		g.fields[v] = g.newField(v)
		g.fields[v].name = fields.exported(v.Name)
	}
}

func (g *generator) modelFile() *jen.File {
	file := g.newFile()
	file.PackageComment("// Package " + g.Package + " evaluates the model " + g.Source + ".")
	file.Add(comment("ErrNoValue is matched by the error of a valid record in which some output has"))
	file.Add(comment("no value. That output is NaN, 0 for a category, or nil. The others can be used."))
	file.Var().Id("ErrNoValue").Op("=").Qual("errors", "New").Call(jen.Lit("no value")).Line()
	for _, v := range g.model.Variables {
		if field := g.fields[v]; field != nil && field.declare != nil {
			field.declare(file)
		}
	}
	if g.deduces() {
		g.declareFacts(file)
	}
	file.Add(comment("Input is one record. An input that may be absent is absent unless it is set."))
	file.Type().Id("Input").Struct(g.inputFields()...).Line()
	file.Add(comment("Output is what the model makes of a record."))
	file.Type().Id("Output").Struct(g.structFields(g.model.Outputs)...).Line()
	g.declareEval(file)
	g.declareOrEmpty(file)
	if g.hasStore() {
		g.declareStore(file)
	}
	if g.Batch {
		g.declareBatch(file)
	}
	g.declareJSON(file, "Input", "in", g.model.Inputs, g.model.InputRelations())
	g.declareJSON(file, "Output", "out", g.model.Outputs, nil)
	for _, helper := range g.helpers {
		file.Add(helper).Line()
	}
	return file
}

func (g *generator) structFields(variables []*plan.Variable) (fields []jen.Code) {
	for _, v := range variables {
		field := doc(v.Syntax.Doc...).Id(g.fields[v].name).Add(g.fields[v].goType)
		var notes []string
		if note := g.fields[v].note; note != "" {
			notes = append(notes, note)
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

// fieldOf is a variable's field in an Input or an Output.
func (g *generator) fieldOf(record string, v *plan.Variable) *jen.Statement {
	return jen.Id(record).Dot(g.fields[v].name)
}

// cell reads one of a variable's cells from an Input or an Output.
func (g *generator) cell(record string, v *plan.Variable, i int) *jen.Statement {
	return jen.Add(g.fields[v].read(g.fieldOf(record, v), i))
}

// record builds an Input or an Output.
func (g *generator) record(typeName string, variables []*plan.Variable, value func(*plan.Variable) jen.Code) *jen.Statement {
	var fields []jen.Code
	for _, v := range variables {
		fields = append(fields, jen.Id(g.fields[v].name).Op(":").Add(value(v)))
	}
	return jen.Id(typeName).Values(fields...)
}
