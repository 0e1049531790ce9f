package golang

import (
	"math"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/decision"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Past this many comparisons, the kernel's tree is faster than trying the rows in turn.
const maxSwitchedStretches = 48

func (g *generator) decide(step *plan.Decide) []jen.Code {
	name := step.Syntax.Outputs[0].Text
	row := jen.Id(g.names.private(name + " found"))
	code := []jen.Code{jen.Line(), comment("%s", lang.Text(step.Syntax))}
	if !step.Unique && !g.tracing() && len(step.Index.Bounds) <= 2*maxSwitchedStretches {
		code = append(code, jen.Add(row).Op(":=").Lit(-1), g.tryRows(step, row))
	} else {
		var columns []jen.Code
		step.Reads(func(slot plan.Slot) { columns = append(columns, g.ref(slot)) })
		find := g.table(name+" table", step.Index).Dot("Find").Call(jen.Index().Float64().Values(columns...))
		code = append(code, jen.Var().Add(row).Int(),
			jen.If(jen.List(jen.Id("fzrFound"), jen.Err()).Op(":=").Add(find), jen.Err().Op("!=").Nil()).Block(g.fail(jen.Err())).
				Else().Block(jen.Add(row).Op("=").Id("fzrFound")))
	}
	used := g.read[step.Row]
	if used {
		code = append(code, g.set(step.Row, jen.Float64().Call(row)), jen.If(jen.Add(row).Op("<").Lit(0)).Block(g.set(step.Row, number(math.NaN()))))
	}
	for i := range step.Results {
		if result := &step.Results[i]; g.read[result.To] {
			values := g.tableFor(result, g.slotWords[result.To]+" by row", result.Values)
			code, used = append(code, g.set(result.To, g.function(decision.Result).Call(values, row))), true
		}
	}
	return append(code, only(!used, jen.Id("_").Op("=").Add(row)))
}

// tryRows writes a case for each row. Its comparisons say that no cell fails, so an unknown row ends the search too.
func (g *generator) tryRows(step *plan.Decide, found jen.Code) jen.Code {
	joined := func(sign string, parts []jen.Code) *jen.Statement {
		return jen.Custom(jen.Options{Separator: sign}, parts...)
	}
	var cases []jen.Code
	for i, row := range step.Rows {
		var tests, known []jen.Code
		for _, test := range row.Tests {
			column := step.Columns[test.Column]
			var options []jen.Code
			for _, stretch := range test.Stretches {
				options = append(options, inStretch(g.ref(column.Slot), stretch))
			}
			if column.Optional {
				options, known = append(options, g.isNaN(column.Slot)), append(known, jen.Op("!").Add(g.isNaN(column.Slot)))
			}
			if tests = append(tests, joined("||", options)); len(options) > 1 {
				tests[len(tests)-1] = jen.Parens(tests[len(tests)-1])
			}
		}
		take := jen.Add(found).Op("=").Lit(i)
		if known != nil {
			take = jen.If(joined("&&", known)).Block(take)
		}
		head := jen.Case(joined("&&", tests))
		if tests == nil {
			head = jen.Case(jen.Add(found).Op("<").Lit(0))
		}
		cases = append(cases, head.Block(comment("%s", lang.Text(row.Syntax)), take))
	}
	return jen.Switch().Block(cases...)
}

func inStretch(x jen.Code, s plan.Stretch) jen.Code {
	low, high := jen.Add(x).Op(">=").Add(number(s.Low)), jen.Add(x).Op("<").Add(number(s.High))
	// A bound that lies just past a round number reads better from there.
	if before := math.Nextafter(s.Low, math.Inf(-1)); len(lang.FormatNumber(before)) < len(lang.FormatNumber(s.Low)) {
		low = jen.Add(x).Op(">").Add(number(before))
	}
	last := math.Nextafter(s.High, math.Inf(-1))
	if len(lang.FormatNumber(last)) < len(lang.FormatNumber(s.High)) {
		high = jen.Add(x).Op("<=").Add(number(last))
	}
	switch {
	case math.IsInf(s.High, 1):
		return low
	case math.IsInf(s.Low, -1):
		return high
	case last == s.Low:
		return jen.Add(x).Op("==").Add(number(last))
	}
	return low.Op("&&").Add(high)
}
