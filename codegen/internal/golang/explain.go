package golang

import (
	"reflect"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/join"
	"github.com/fzr-lang/fzr/internal/kernel/proof"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/joins"
	"github.com/fzr-lang/fzr/internal/plan/legend"
	"github.com/fzr-lang/fzr/lang"
)

// tracer returns a generator that prints the plan a second time, with every slot
// in the frame and with a recorder attached. It shares the tables that Eval has.
//
// Eval knows nothing of that code, and none of it is made ready at initialisation,
// so the linker drops it from a program that never explains.
func (g *generator) tracer() *generator {
	t, traced := *g, g.model.Explainable()
	t.legend = legend.Of(traced)
	traced.Steps = slices.Concat(traced.Steps, slices.DeleteFunc(slices.Clone(traced.Details), func(step plan.Step) bool {
		_, isInfer := step.(*plan.Infer) // a traced place leaves all of its degrees
		return isInfer
	}))
	t.model, t.work, t.helpers, t.tables = traced, "fzrTracer", nil, nil
	t.layOut()
	for slot := range traced.Slots {
		t.read[slot], t.pinned[slot] = true, true
	}
	return &t
}

func (g *generator) tracing() bool { return g.legend != nil }

func trace() *jen.Statement { return jen.Id("w").Dot("trace") }

func prover() *jen.Statement { return jen.Id("w").Dot("prover") }

// traceOf is the first two arguments of a kernel's function that records for a variable.
func (g *generator) traceOf(v *plan.Variable) *jen.Statement {
	return jen.List(trace(), jen.Lit(int(g.legend.Variables[v])))
}

// keepEvidence leaves something for a variable's explanation, if that is being written.
func (g *generator) keepEvidence(v *plan.Variable, evidence jen.Code) jen.Code {
	if !g.tracing() {
		return jen.Null()
	}
	return trace().Dot("Kept").Index(jen.Lit(int(g.legend.Variables[v]))).Op("=").Add(evidence)
}

func (g *generator) explainFile() *jen.File {
	file, t := g.newFile(), g.tracer()
	const about = "says why each variable of a record has its value, or why it has none.\n" +
		"Print the result, or marshal it as JSON. Its only error is that of a bad record."
	explains := entry{name: "Explain", about: about, result: typeOf[explain.Explanation](g), body: t.callTracer()}
	if g.stateful() {
		first := explains
		first.about, first.body = about+"\n"+countsAsFirst, g.onFreshState("Explain")
		g.declareEntry(file, first)
		explains.ofState, explains.about = true, "is Step, giving the reasons instead of the outputs."
	}
	if g.declareEntry(file, explains); g.stateful() {
		g.declareLending(file, jen.Id(g.shared["stored format"]), "Explain", explains.about, explains.result, jen.Nil())
	}
	if g.hasStore() {
		t.declareExplainOnStore(file)
	}
	t.declareTracer(file)
	file.Add(t.slotConstants()).Line()
	for _, declaration := range slices.Concat(t.helpers, t.tables) {
		file.Add(declaration).Line()
	}
	return file
}

func (g *generator) callTracer() []jen.Code {
	pool := jen.Id("fzrTracers")
	return []jen.Code{
		jen.List(jen.Id("w"), jen.Id("ok")).Op(":=").Add(pool).Dot("Get").Call().Assert(jen.Op("*").Id(g.work)),
		jen.If(jen.Op("!").Id("ok")).Block(jen.Id("w").Op("=").Id("fzrNewTracer").Call()),
		jen.List(jen.Id("explanation"), jen.Err()).Op(":=").Add(g.callEval()),
		jen.Add(pool).Dot("Put").Call(jen.Id("w")),
		jen.Return(jen.Id("explanation"), jen.Err()),
	}
}

func (g *generator) declareTracer(file *jen.File) {
	body := append(g.useFrame(), g.evaluation(func(err jen.Code) jen.Code { return jen.Return(jen.Nil(), err) })...)
	fields := append(g.workFields(), jen.Id("trace").Op("*").Add(typeOf[explain.Trace](g)))
	legendAt := g.explaining("fzrLegend", "says what the slots of the frame stand for.", &g.legend.Model)
	prepare := []jen.Code{
		jen.Id("w").Op(":=").New(jen.Id(g.work)),
		trace().Op("=").Add(g.function(explain.NewTrace)).Call(legendAt, jen.Id("w").Dot("frame").Index(jen.Op(":"))),
	}
	if g.texts != nil {
		prepare = append(prepare, trace().Dot("Texts").Op("=").Id("w").Dot("texts").Index(jen.Op(":")))
	}
	if g.deduces() {
		fields = append(fields, jen.Id("prover").Op("*").Add(typeOf[proof.Prover](g)))
		clausesAt := g.explaining("fzrClauses", "holds the clauses as they are written.", &g.legend.Program)
		prepare = append(prepare, g.newDatabase(),
			prover().Op("=").Add(g.function(proof.New)).Call(clausesAt, database(), trace(), jen.Id("w").Dot("try")))
	}
	file.Add(comment("%s is the scratch space of one evaluation that is recorded.", g.work))
	file.Type().Id(g.work).Struct(fields...).Line()
	file.Var().Id("fzrTracers").Qual("sync", "Pool").Line()
	file.Func().Id("fzrNewTracer").Params().Op("*").Id(g.work).Block(append(prepare, jen.Return(jen.Id("w")))...).Line()

	for _, v := range g.model.Inputs {
		if evidence := g.fields[v].evidence; evidence != nil {
			body = append(body, g.keepEvidence(v, evidence()))
		}
	}
	body = append(body, jen.Return(trace().Dot("Explanation").Call(), jen.Nil()))
	file.Add(g.evalMethod(typeOf[explain.Explanation](g))).Block(body...).Line()

	if g.deduces() {
		g.declareTrials()
	}
}

// explaining declares a table of the legend, and returns its address.
func (g *generator) explaining(name, about string, table any) jen.Code {
	if len(g.compact) > 0 {
		return g.declarePacked(name, about, table)
	}
	g.tables = append(g.tables, comment("%s %s", name, about).Line().Var().Id(name).Op("=").Add(g.spell(reflect.ValueOf(table).Elem(), true)))
	return jen.Op("&").Id(name)
}

func cellAt(b legend.Binding) *jen.Statement { return jen.Id("cells").Index(jen.Lit(b.Index)) }

// recordDerivation tells the prover of the fact that the loops have come to.
func (l *loops) recordDerivation(degree jen.Code) jen.Code {
	args := append([]jen.Code{jen.Lit(l.legend.Clauses[l.clause.Recorded()]), certain(degree)}, l.arguments(l.clause.Head.Args)...)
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
	tables, otherwise := make([]*join.Trial, len(g.legend.Trials)), jen.Lit(0)
	for number, trial := range g.legend.Trials {
		if _, tabular := countMoves(trial.Moves); tabular && g.joined {
			tables[number] = joins.Tabulator{}.Trial(trial)
			continue
		}
		l := g.newLoops(trial.Moves)
		l.derive = func(degree jen.Code) []jen.Code {
			return append(l.giveCells(trial.Gives), jen.Id("degree").Op("=").Add(certain(degree)))
		}
		var body []jen.Code
		for _, b := range trial.Takes {
			body = append(body, l.register(b.Register).Op("=").Add(cellAt(b)))
		}
		body = append(append(body, l.moves(trial.Moves, nil)...), jen.Return(jen.Id("degree")))
		name := g.names.private("try " + lang.Text(trial.Syntax))
		g.helpers = append(g.helpers, comment("%s", lang.Text(trial.Syntax)).Line().
			Add(g.method(name)).Params(cells).Params(jen.Id("degree").Float64()).Block(l.prepared(g.model.Label(trial.Syntax), body)...))
		cases = append(cases, jen.Case(jen.Lit(number)).Block(jen.Return(jen.Id("w").Dot(name).Call(jen.Id("cells")))))
	}
	if len(cases) < len(tables) {
		list := g.declarePacked(g.names.private("packed conditions"), "holds those that try has no method for.", &tables)
		otherwise = jen.Parens(jen.Op("*").Add(list)).Index(jen.Id("trial")).Dot("Try").Call(jen.Op("&").Id("w").Dot("joiner"), jen.Id("cells"))
	}
	g.helpers = append(g.helpers, comment("try returns the degree of a condition, for the cells of its clause's variables.").Line().
		Add(g.method("try")).Params(jen.Id("trial").Int(), cells).Float64().Block(jen.Switch(jen.Id("trial")).Block(cases...), jen.Return(otherwise)))
}
