package golang

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// testFile writes the model's own tests as Go tests, or returns nil if it has none.
func (g *generator) testFile() *jen.File {
	if len(g.model.Tests) == 0 {
		return nil
	}
	g.inTest = true
	defer func() { g.inTest = false }()
	file := g.newFile()
	g.helpers = nil // the model's are written
	for _, test := range g.model.Tests {
		body := []jen.Code{
			only(g.framed, jen.Id("w").Op(":=").New(jen.Id("fzrWork"))),
			only(g.deduces(), jen.Id("ctx").Op(":=").Qual("context", "Background").Call()),
			only(g.stateful(), jen.Id("s").Op(":=").New(jen.Id("State"))),
		}
		for _, record := range test.Records {
			if code := g.testRecord(record); len(test.Records) == 1 {
				body = append(body, code...)
			} else {
				body = append(body, jen.Block(code...))
			}
		}
		file.Add(comment("%s", test.Name))
		file.Func().Id(g.names.exported("test model " + test.Name)).Params(jen.Id("t").Op("*").Qual("testing", "T")).Block(body...).Line()
	}

	for _, helper := range g.helpers {
		file.Add(helper).Line()
	}
	file.Func().Id("fzrExpect").Params(
		jen.Id("t").Op("*").Qual("testing", "T"), jen.Id("claim").String(), jen.List(jen.Id("got"), jen.Id("want"), jen.Id("within")).Float64(),
	).Block(
		jen.Id("t").Dot("Helper").Call(),
		jen.If(jen.Op("!").Parens(jen.Qual("math", "Abs").Call(jen.Id("got").Op("-").Id("want")).Op("<=").Id("within"))).Block(
			jen.Id("t").Dot("Errorf").Call(jen.Lit("expected %s: got %v, want %v"), jen.Id("claim"), jen.Id("got"), jen.Id("want"))),
	)
	return file
}

func (g *generator) testRecord(record plan.TestRecord) []jen.Code {
	in := g.record("Input", g.model.Inputs, func(v *plan.Variable) jen.Code { return g.fields[v].given(record) })
	if g.awaitsFacts() { // a test lists all the facts that there are
		in.Dot("OrEmpty").Call()
	}
	call := jen.Id("Eval").Call(jen.Id("in"))
	if g.framed {
		call = g.callEval()
	} else if g.stateful() {
		call = jen.Id("s").Dot("Step").Call(jen.Id("in"))
	}
	code := append([]jen.Code{jen.Id("in").Op(":=").Add(in)}, g.givenFacts(record.Facts)...)
	if record.Steps > 1 && g.stateful() {
		code = append(code, allButLastStep(record, call))
	}
	if record.Refused {
		return append(code, expectRefusal(call))
	}
	var checks []jen.Code
	result, readsFrame := "_", false
	note := func(slot plan.Slot) {
		if readsFrame = readsFrame || g.pinned[slot]; !g.pinned[slot] && !g.inClaim[slot] {
			result = "out"
		}
	}
	for _, claim := range record.Claims {
		g.fail = func(err jen.Code) jen.Code { return jen.Id("t").Dot("Fatal").Call(err) }
		for _, ask := range claim.Asks {
			for _, step := range ask.Deduces {
				checks, readsFrame = append(checks, g.deduce(step)), true
			}
			checks = append(checks, jen.If(jen.Err().Op(":=").Add(g.ask(ask)), jen.Err().Op("!=").Nil()).Block(jen.Id("t").Dot("Fatal").Call(jen.Err())))
		}
		for _, step := range claim.Operations {
			step.Reads(note)
			checks = append(checks, g.operate(step, nil)...)
		}
		for i, got := range claim.Got {
			plan.Reads(got, note)
			checks = append(checks, jen.Id("fzrExpect").
				Call(jen.Id("t"), jen.Lit(lang.Text(claim.Syntax.Fact)), g.expr(got, nil), number(claim.Want[i]), number(claim.Within)))
		}
	}
	code = append(code,
		jen.List(jen.Id(result), jen.Err()).Op(":=").Add(call),
		jen.If(isFault()).Block(jen.Id("t").Dot("Fatal").Call(jen.Err())),
		only(readsFrame, frame()),
	)
	return append(code, checks...)
}

func isFault() jen.Code {
	return jen.Err().Op("!=").Nil().Op("&&").Op("!").Qual("errors", "Is").Call(jen.Err(), jen.Id("ErrNoValue"))
}

// allButLastStep holds a record. A fault leaves the state as it was, so one that is expected comes again in the last step.
func allButLastStep(record plan.TestRecord, call jen.Code) jen.Code {
	onFault := jen.Id("t").Dot("Fatalf").Call(jen.Lit("%v, at step %d"), jen.Err(), jen.Id("step"))
	if record.Refused {
		onFault = jen.Break()
	}
	return jen.For(jen.Id("step").Op(":=").Lit(1), jen.Id("step").Op("<").Lit(record.Steps), jen.Id("step").Op("++")).Block(
		jen.If(jen.List(jen.Id("_"), jen.Err()).Op(":=").Add(call), isFault()).Block(onFault))
}

// outputCell reads a slot from the Output that holds it.
func (g *generator) outputCell(slot plan.Slot) *jen.Statement {
	i := slices.IndexFunc(g.model.Outputs, func(v *plan.Variable) bool { return v.Value <= slot && slot < v.Value+plan.Slot(v.Cells()) })
	return g.cell("out", g.model.Outputs[i], int(slot-g.model.Outputs[i].Value))
}
