package golang

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/batch"
	"github.com/fzr-lang/fzr/internal/kernel/vector"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/vectorise"
)

// declareBatch writes EvalBatch, and the batch.Job behind it.
func (g *generator) declareBatch(file *jen.File) {
	columns := vectorise.Plan(g.model, vectorise.Target{Unrolls: func(step *plan.Infer) bool { return g.unrolled[step] }})
	in, out, grain := jen.Id("in"), jen.Id("out"), vectorise.Grain(g.model, columns)
	job, fewest := jen.Id("fzrBatch").Values(in, out), 2*grain+1
	if columns != nil {
		fewest = columns.Fewest
	}
	about := doc("EvalBatch gives what Eval gives for each record, faster, and shares a long batch\n" +
		"among the cores. It returns the error of the first bad record if there is one,\n" +
		"and otherwise the first error that matches ErrNoValue.")
	file.Add(about).Func().Id("EvalBatch").Params(jen.Id("in").Index().Id("Input"), jen.Id("out").Index().Id("Output")).Error().Block(
		jen.If(jen.Len(out).Op("<").Len(in)).Block(
			jen.Return(jen.Qual("fmt", "Errorf").Call(jen.Lit("%d inputs, but room for %d outputs"), jen.Len(in), jen.Len(out)))),
		jen.If(jen.Len(in).Op("<").Lit(fewest)).Block(
			jen.Var().Id("errs").Add(typeOf[batch.Errors](g)), evalEach(jen.Id("i")), jen.Return(jen.Id("errs").Dot("Err").Call())),
		jen.Return(g.spelled("batch.Run").Call(job, jen.Len(in), jen.Lit(grain))),
	).Line()

	b, errs := jen.Id("b"), jen.Id("errs")
	run := []jen.Code{jen.Return(jen.Add(b).Dot("each").Call(jen.Id("from"), jen.Id("to")))}
	if columns != nil {
		// Without vector instructions, straight-line code is faster than columns.
		byColumns := g.columnTable(columns).Dot("Run").Call(jen.Id("from"), jen.Id("to"), jen.Id("b").Dot("load"), jen.Id("b").Dot("store"), jen.Id("b").Dot("each"))
		run = append([]jen.Code{jen.If(g.spelled("cpu.HasAVX2")).Block(jen.Return(byColumns))}, run...)
	}
	g.helpers = append(g.helpers,
		comment("fzrBatch is one call of EvalBatch.").Line().Type().Id("fzrBatch").Struct(jen.Id("in").Index().Id("Input"), jen.Id("out").Index().Id("Output")),
		batchMethod("Run").Add(typeOf[batch.Errors](g)).Block(run...),
		batchMethod("each").Params(jen.Add(errs, typeOf[batch.Errors](g))).Block(
			jen.List(in, out).Op(":=").List(batchPart("in"), batchPart("out")),
			evalEach(jen.Id("from").Op("+").Id("i")),
			jen.Return(errs),
		),
	)
	if columns != nil {
		g.helpers = append(g.helpers, g.loadColumns(), g.storeColumns(columns))
	}
}

func (g *generator) columnTable(columns *vector.Plan) *jen.Statement {
	if len(g.compact) == 0 {
		return g.table("model by columns", columns, termsOf(g.model.Variables...))
	}
	return g.declarePacked(g.names.private("model by columns"), "holds the steps of EvalBatch.", columns)
}

// evalEach is the loop from in to out, which notes each error in errs under a row's number.
func evalEach(row jen.Code) jen.Code {
	i := jen.Id("i")
	return jen.For(jen.Add(i).Op(":=").Range().Id("in")).Block(
		jen.Var().Err().Error(),
		jen.If(jen.List(jen.Id("out").Index(i), jen.Err()).Op("=").Id("Eval").Call(jen.Id("in").Index(i)), jen.Err().Op("!=").Nil()).Block(
			jen.Id("errs").Dot("Note").Call(row, jen.Err(), jen.Id("ErrNoValue"))),
	)
}

func batchMethod(name string, first ...jen.Code) *jen.Statement {
	return jen.Func().Params(jen.Id("b").Id("fzrBatch")).Id(name).Params(append(first, jen.Id("from"), jen.Id("to").Int())...)
}

func batchPart(side string) jen.Code {
	return jen.Id("b").Dot(side).Index(jen.Id("from"), jen.Id("to"))
}

// moveColumns writes a method that runs some statements on each record of one side. It cuts
// the columns to length first, which spares the loop their bounds checks.
func (g *generator) moveColumns(name, side string, columns []int32, moves []jen.Code) jen.Code {
	method := batchMethod(name, jen.Id("c").Index().Add(typeOf[vector.Column](g)))
	if moves == nil {
		return method.Block()
	}
	records := jen.Id("records")
	body := []jen.Code{jen.Add(records).Op(":=").Add(batchPart(side))}
	for _, column := range slices.Compact(slices.Sorted(slices.Values(columns))) {
		body = append(body, columnName(column).Op(":=").Id("c").Index(jen.Lit(int(column))).Index(jen.Empty(), jen.Len(records)))
	}
	record := jen.Id(side).Op(":=").Op("&").Add(records).Index(jen.Id("i"))
	return method.Block(append(body, jen.For(jen.Id("i").Op(":=").Range().Add(records)).Block(append([]jen.Code{record}, moves...)...))...)
}

func columnName(column int32) *jen.Statement { return jen.Id(fmt.Sprint("fzrColumn", column)) }

func (g *generator) loadColumns() jen.Code {
	var columns []int32
	var moves []jen.Code
	for _, v := range g.model.Inputs {
		for i := range v.Cells() {
			column := int32(v.Given) + int32(i)
			columns, moves = append(columns, column), append(moves, columnName(column).Index(jen.Id("i")).Op("=").Add(g.cell("in", v, i)))
		}
	}
	return g.moveColumns("load", "in", columns, moves)
}

func (g *generator) storeColumns(plan *vector.Plan) jen.Code {
	var columns []int32
	var moves []jen.Code
	outputs := plan.Outputs
	for _, v := range g.model.Outputs {
		built := g.fields[v].build(func(i int) jen.Code {
			columns = append(columns, outputs[i])
			return columnName(outputs[i]).Index(jen.Id("i"))
		})
		moves, outputs = append(moves, g.fieldOf("out", v).Op("=").Add(built)), outputs[v.Cells():]
	}
	return g.moveColumns("store", "out", columns, moves)
}
