package codegen

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/plan/legend"
	"github.com/fzr-lang/fzr/lang"
)

func cellAt(b legend.Binding) *jen.Statement { return jen.Id("cells").Index(jen.Lit(b.Place)) }

// recordDerivation tells the prover of the fact that the loops have come to.
func (l *loops) recordDerivation(degree jen.Code) jen.Code {
	args := append([]jen.Code{jen.Lit(l.legend.Clauses[l.clause]), certain(degree)}, l.arguments(l.clause.Head.Args)...)
	record, bound := prover().Dot("Record").Call(args...), legend.Bound(l.clause, l.passed)
	if bound == nil {
		return record
	}
	return jen.If(jen.List(jen.Id("cells"), jen.Id("best")).Op(":=").Add(record), jen.Id("best")).Block(l.giveCells(bound)...)
}

func (l *loops) giveCells(bound []legend.Binding) (code []jen.Code) {
	for _, b := range bound {
		switch cell := cellAt(b).Op("="); {
		case !b.InSlot:
			code = append(code, cell.Add(l.register(b.Register)))
		case b.IsNumber:
			code = append(code, cell.Id("db").Dot("OfNumber").Call(l.slot(b.Slot)))
		default:
			code = append(code, cell.Uint32().Call(l.slot(b.Slot)))
		}
	}
	return code
}

// declareTrials writes the method by which the prover decides conditions.
func (g *generator) declareTrials() {
	cells := jen.Id("cells").Index().Uint32()
	var cases []jen.Code
	for number, trial := range g.legend.Trials {
		l := g.newLoops(trial.Moves)
		l.derive = func(degree jen.Code) []jen.Code {
			return append(l.giveCells(trial.Gives), jen.Id("degree").Op("=").Add(certain(degree)))
		}
		var body []jen.Code
		for _, b := range trial.Takes {
			body = append(body, l.register(b.Register).Op("=").Add(cellAt(b)))
		}
		body = append(append(body, l.moves(trial.Moves, nil)...), jen.Return(jen.Id("degree")))
		name := fmt.Sprint("trial", number)
		g.helpers = append(g.helpers, comment("%s", lang.Text(trial.Syntax)).Line().
			Add(g.method(name)).Params(cells).Params(jen.Id("degree").Float64()).Block(l.prepared(g.model.Label(trial.Syntax), body)...))
		cases = append(cases, jen.Case(jen.Lit(number)).Block(jen.Return(jen.Id("w").Dot(name).Call(jen.Id("cells")))))
	}
	g.helpers = append(g.helpers, comment("try returns the degree of a condition, for the cells of its clause's variables.").Line().
		Add(g.method("try")).Params(jen.Id("trial").Int(), cells).Float64().Block(jen.Switch(jen.Id("trial")).Block(cases...), jen.Return(jen.Lit(0))))
}
