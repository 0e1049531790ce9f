package golang

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/join"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// maxStackSlots is the largest frame that is cheaper to clear than to pool.
const maxStackSlots = 256

func (g *generator) stateful() bool { return g.model.Stateful() }

// declareEval writes Eval, and State.Step for a model that remembers.
func (g *generator) declareEval(file *jen.File) {
	body := g.body()
	if g.framed {
		body = g.declareWork(body)
	}
	eval := entry{name: "Eval", about: "evaluates one record. It is pure, and safe for concurrent use.", result: jen.Id("Output"), body: body}
	if !g.stateful() {
		g.declareEntry(file, eval)
		return
	}
	eval.about, eval.body = eval.about+"\n"+countsAsFirst, g.onFreshState("Step")
	g.declareEntry(file, eval)
	g.declareState(file)
	const steps = "evaluates the next record. A bad record leaves the state as it was."
	g.declareEntry(file, entry{ofState: true, name: "Step", about: steps, result: eval.result, body: body})
}

// An entry is a public function from an Input to a result and an error.
type entry struct {
	ofState     bool
	name, about string
	result      jen.Code
	body        []jen.Code
}

// declareEntry writes an entry. Where the model has facts, and may take long, the
// body goes to a twin that takes a context.
func (g *generator) declareEntry(file *jen.File, e entry) {
	receiver, callee, params := jen.Null(), jen.Id(e.name+"Context"), []jen.Code{jen.Id("in").Id("Input")}
	if e.ofState {
		receiver, callee = jen.Params(stateParam()), jen.Id("s").Dot(e.name+"Context")
	}
	declare := func(name string, body ...jen.Code) *jen.Statement {
		return jen.Func().Add(receiver).Id(name).Params(params...).Params(e.result, jen.Error()).Block(body...).Line()
	}
	if !g.deduces() {
		file.Add(doc(e.name + " " + e.about)).Add(declare(e.name, e.body...))
		return
	}
	file.Add(doc(e.name + " " + e.about)).Add(declare(e.name, jen.Return(callee.Call(jen.Qual("context", "Background").Call(), jen.Id("in")))))
	params = []jen.Code{contextParam(), params[0]}
	file.Add(comment("%[1]sContext is %[1]s, but stops with the context's error once that is done.", e.name))
	file.Add(declare(e.name+"Context", e.body...))
}

func contextParam() jen.Code { return jen.Id("ctx").Qual("context", "Context") }

func stateParam() jen.Code { return jen.Id("s").Op("*").Id("State") }

// declareWork moves the body to a method of the frame's owner, and returns the
// statements that call it.
func (g *generator) declareWork(body []jen.Code) []jen.Code {
	g.helpers = append([]jen.Code{
		comment("fzrWork is the scratch space of one evaluation.").Line().Type().Id("fzrWork").Struct(g.workFields()...),
		g.evalMethod(jen.Id("Output")).Block(append(g.useFrame(), body...)...),
	}, g.helpers...)
	if !g.tabled && !g.deduces() && len(g.model.Slots) <= maxStackSlots {
		return []jen.Code{jen.Var().Id("w").Id("fzrWork"), jen.Return(g.callEval())}
	}
	g.helpers = append(g.helpers, jen.Var().Id("fzrPool").Op("=").Qual("sync", "Pool").Values(
		jen.Id("New").Op(":").Func().Params().Any().Block(jen.Return(jen.New(jen.Id("fzrWork"))))))
	return []jen.Code{
		jen.Id("w").Op(":=").Id("fzrPool").Dot("Get").Call().Assert(jen.Op("*").Id("fzrWork")),
		jen.List(jen.Id("out"), jen.Err()).Op(":=").Add(g.callEval()),
		jen.Id("fzrPool").Dot("Put").Call(jen.Id("w")),
		jen.Return(jen.Id("out"), jen.Err()),
	}
}

func (g *generator) workFields() []jen.Code {
	fields := []jen.Code{jen.Id("frame").Index(jen.Lit(len(g.model.Slots))).Float64()}
	if g.tracing() && g.texts != nil {
		fields = append(fields, jen.Id("texts").Index(jen.Lit(len(g.model.Slots))).String())
	} else if slices.ContainsFunc(g.texts, func(slot plan.Slot) bool { return g.pinned[slot] }) {
		fields = append(fields, jen.Id("texts").Index(jen.Lit(len(g.texts))).String())
	}
	if g.tabled {
		fields = append(fields, jen.Id("fuzzy").Add(typeOf[fuzzy.Work](g)))
	}
	if g.deduces() {
		fields = append(fields, jen.Id("db").Op("*").Add(typeOf[facts.Database](g)))
	}
	if g.joined {
		fields = append(fields, jen.Id("joiner").Add(typeOf[join.Joiner](g)))
	}
	if g.hasStore() {
		fields = append(fields, jen.Id("store").Op("*").Add(typeOf[facts.Store](g)))
	}
	return fields
}

// only returns some code if it is wanted, and otherwise what no list shows.
func only(wanted bool, code jen.Code) jen.Code {
	if wanted {
		return code
	}
	return jen.Null()
}

// evalMethod starts the method that takes a record through the frame.
func (g *generator) evalMethod(result jen.Code) *jen.Statement {
	params := []jen.Code{only(g.deduces(), contextParam()), jen.Id("in").Id("Input"), only(g.stateful(), stateParam())}
	return g.method("eval").Params(params...).Params(result, jen.Error())
}

func (g *generator) callEval() *jen.Statement {
	return jen.Id("w").Dot("eval").Call(only(g.deduces(), jen.Id("ctx")), jen.Id("in"), only(g.stateful(), jen.Id("s")))
}

// method starts one of the frame's owner.
func (g *generator) method(name string) *jen.Statement {
	return jen.Func().Params(jen.Id("w").Op("*").Id(g.work)).Id(name)
}

func frame() jen.Code { return jen.Id("f").Op(":=").Op("&").Id("w").Dot("frame") }

// useFrame declares f, which a model with facts, or its tracer, may have no other use for.
func (g *generator) useFrame() []jen.Code {
	return []jen.Code{frame(), only(g.deduces() || g.tracing(), jen.Id("_").Op("=").Id("f"))}
}

// body is the statements from an Input to an Output.
func (g *generator) body() []jen.Code {
	nothing := g.record("Output", g.model.Outputs, func(v *plan.Variable) jen.Code { return g.fields[v].absent })
	g.helpers = append(g.helpers, comment("fzrNothing is the result of a bad record.").Line().Var().Id("fzrNothing").Op("=").Add(nothing))
	return append(g.evaluation(func(err jen.Code) jen.Code { return jen.Return(jen.Id("fzrNothing"), err) }), g.results()...)
}

// evaluation is the statements that take an Input through the steps, and advance the state.
func (g *generator) evaluation(failRecord func(err jen.Code) jen.Code) (body []jen.Code) {
	if g.fail = failRecord; g.deduces() {
		body = append(body, g.begin()...)
	}
	for _, input := range g.model.Inputs {
		for i := range input.Cells() {
			body = append(body, g.set(input.Given+plan.Slot(i), g.cell("in", input, i)))
		}
		if input.Kind == plan.Name && g.pinned[input.Given] {
			body = append(body, g.text(input.Given).Op("=").Add(g.fieldOf("in", input)))
		}
	}
	body = append(body, g.recall()...)
	if len(g.parts) == 1 {
		body = append(body, g.steps(g.parts[0])...)
	}
	needsInput := slices.ContainsFunc(g.model.Inputs, func(v *plan.Variable) bool { return g.fields[v].offFrame })
	params := []jen.Code{only(needsInput, jen.Id("in").Op("*").Id("Input")), only(g.learns() || g.hasEvents(), stateParam())}
	arguments := []jen.Code{only(needsInput, jen.Op("&").Id("in")), only(g.learns() || g.hasEvents(), jen.Id("s"))}
	for i := 0; i < len(g.parts) && len(g.parts) > 1; i++ {
		name := fmt.Sprint("part", i+1)
		g.fail = func(err jen.Code) jen.Code { return jen.Return(err) }
		steps := append([]jen.Code{frame(), jen.Id("_").Op("=").Id("f")}, g.steps(g.parts[i])...)
		g.helpers = append(g.helpers, g.method(name).Params(params...).Error().Block(append(steps, jen.Return(jen.Nil()))...))
		g.fail = failRecord
		body = append(body, g.try(jen.Id("w").Dot(name).Call(arguments...)))
	}
	g.declareBases()
	body = append(body, g.learn()...)
	return append(body, g.keep()...)
}

func (g *generator) results() []jen.Code {
	out := g.record("Output", g.model.Outputs, func(v *plan.Variable) jen.Code {
		return g.fields[v].build(func(i int) jen.Code { return g.ref(v.Value + plan.Slot(i)) })
	})
	results := []jen.Code{jen.Line().Id("out").Op(":=").Add(out)}
	for _, v := range g.model.Outputs {
		name := g.names.private("err no " + v.Name)
		g.tables = append(g.tables, jen.Var().Id(name).Op("=").Qual("fmt", "Errorf").
			Call(jen.Lit(strings.ReplaceAll(lang.Quote(v.Name), "%", "%%")+" has %w"), jen.Id("ErrNoValue")))
		results = append(results, jen.If(jen.Qual("math", "IsNaN").Call(g.ref(v.Value))).Block(jen.Return(jen.Id("out"), jen.Id(name))))
	}
	return append(results, jen.Return(jen.Id("out"), jen.Nil()))
}

func (g *generator) try(call jen.Code) jen.Code {
	return jen.If(jen.Err().Op(":=").Add(call), jen.Err().Op("!=").Nil()).Block(g.fail(jen.Err()))
}

// steps lists every kind of step, the engines' among them. It is called for Eval and again
// for Explain. An engine finds its slots in the frame f and its facts in w.db, and leaves
// with an error by g.try.
func (g *generator) steps(steps []plan.Step) (code []jen.Code) {
	g.spots = map[string]string{}
	defer func() { g.compacting = false }()
	for i := 0; i < len(steps); i++ {
		g.compacting = g.compact[steps[i]]
		if tables := g.joinTables(steps[i:]); tables != nil {
			code, i = append(code, g.runJoins(tables)), i+len(tables)-1
			continue
		}
		switch step := steps[i].(type) {
		case *plan.Assign:
			if g.read[step.To] {
				code = append(code, g.assign(step))
			}
		case *plan.Admit:
			code = append(code, g.admit(step)...)
		case *plan.Check:
			code = append(code, g.terms.linesIn(step.Fails).If(jen.Parens(g.expr(step.Fails, nil)).Op(">").Lit(0)).Block(g.fail(g.literal(&step.Fault))))
		case *plan.Operate:
			if g.read[step.To] || step.Subject != "" {
				code = append(code, g.operate(step, g.fail)...)
			}
		case *plan.Decide:
			code = append(code, g.decide(step)...)
		case *plan.Within:
			code = append(code, g.within(step)...)
		case *plan.Infer:
			if g.compacting && !g.unrolled[step] {
				code = append(code, comment("The rules of %s.", lang.Quote(step.Variable.Name)), g.inferPacked(step))
			} else {
				code = append(code, g.conclude(step)...)
			}
		case *plan.Deduce:
			code = append(code, g.deduce(step))
		case *plan.Ask:
			code = append(code, g.try(g.ask(step)))
		case *plan.Hopfield:
			code = append(code, g.hopfield(step)...)
		case *plan.Patterns:
			code = append(code, g.patterns(step)...)
		case *plan.Resonance:
			code = append(code, g.resonance(step)...)
		case *plan.Process:
			code = append(code, g.process(step)...)
		default:
			panic(fmt.Sprintf("codegen: no Go for %T", step))
		}
	}
	return code
}

// assign shows the term that it gives the degree of, or else those that it reads.
func (g *generator) assign(step *plan.Assign) jen.Code {
	g.term = g.terms.byDegree[step.To]
	defer func() { g.term = nil }()
	sources := termLines(g.term)
	if g.term == nil {
		sources = g.terms.linesIn(step.Value)
	}
	return sources.Add(g.set(step.To, g.typed(step.Value)))
}

// admit calls the kernel only for a number that is not plainly within its range.
func (g *generator) admit(step *plan.Admit) (code []jen.Code) {
	from, result := g.ref(step.From), jen.Id("_")
	slow := []jen.Code{jen.If(jen.Err().Op("!=").Nil()).Block(g.fail(jen.Err()))}
	if code = []jen.Code{jen.Line()}; step.To != step.From && g.read[step.To] {
		code, result = append(code, g.set(step.To, from)), jen.Id("seen")
		slow = append(slow, g.set(step.To, result))
	}
	call := jen.List(result, jen.Err()).Op(":=").Add(g.table(step.Range.Name+" range", step.Range)).Dot("Admit").Call(from)
	inside := jen.Add(from).Op(">=").Add(number(step.Range.Low)).Op("&&").Add(from).Op("<=").Add(number(step.Range.High))
	return append(code, jen.If(jen.Op("!").Parens(inside)).Block(append([]jen.Code{call}, slow...)...))
}

// engine returns the package variable that holds a step's engine, which it declares once.
func (g *generator) engine(step plan.EngineStep, words string, value func(variable jen.Code) jen.Code) *jen.Statement {
	if g.shared[step] == "" {
		g.shared[step] = g.names.private(words)
		made := value(jen.Id(g.shared[step]))
		g.tables = append(g.tables, jen.Var().Id(g.shared[step]).Op("=").Add(made))
	}
	return jen.Id(g.shared[step])
}
