package golang

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// storeNames are those of a package's store. They give way to the model's own.
type storeNames struct{ store, newStore, facts, change, errMore string }

func (g *generator) hasStore() bool { return g.storeNames.store != "" }

func (g *generator) nameStore() {
	if len(g.model.InputRelations())+len(g.model.Queries()) == 0 {
		return
	}
	g.nameFacts(g.model.Queries(), nil)
	name := g.names.exported
	g.storeNames = storeNames{name("store"), name("new store"), name("facts"), name("change"), name("err more answers")}
}

func (g *generator) storeMethod(name string) *jen.Statement {
	return jen.Func().Params(jen.Id("store").Op("*").Id(g.storeNames.store)).Id(name)
}

func storeField(name string) *jen.Statement { return jen.Id("store").Dot(name) }

func (g *generator) declareStore(file *jen.File) {
	n, pool := g.storeNames, jen.Qual("sync", "Pool")
	file.Add(doc(n.store + " holds facts that all records share, and that may change. Each call sees them as one\n" +
		"change left them, and waits for none. It is safe for concurrent use."))
	file.Type().Id(n.store).Struct(
		jen.Id("facts").Op("*").Add(typeOf[facts.Store](g)), jen.Id("workers").Add(pool), only(g.Explain, jen.Id("tracers").Add(pool)),
		only(len(g.model.Queries()) > 0, jen.Id("askers").Index(jen.Lit(len(g.model.Queries()))).Add(pool)),
	).Line()
	file.Add(comment("%s returns a store that supplies no relation yet.", n.newStore))
	file.Func().Id(n.newStore).Params().Op("*").Id(n.store).Block(
		jen.Return(jen.Op("&").Id(n.store).Values(jen.Id("facts").Op(":").Add(g.function(facts.NewStore)).Call(jen.Id("fzrSchema"))))).Line()
	file.Add(comment("%s lists facts of the input relations.", n.facts))
	file.Type().Id(n.facts).Struct(g.relationFields(g.model.InputRelations())...).Line()
	file.Add(comment("%s is facts to remove from a store, and then facts to add. A list in Add that is", n.change))
	file.Add(comment("not nil supplies its relation from then on, even if it is empty."))
	file.Type().Id(n.change).Struct(jen.List(jen.Id("Add"), jen.Id("Remove")).Id(n.facts)).Line()
	file.Add(comment("Apply makes all of a change, or after an error none of it."))
	file.Add(g.storeMethod("Apply")).Params(jen.Id("change").Id(n.change)).Error().Block(
		jen.Return(storeField("facts").Dot("Apply").Call(jen.Id("change").Dot("Remove").Dot("each"), jen.Id("change").Dot("Add").Dot("each")))).Line()
	file.Add(comment("Len is the number of rows."))
	file.Add(g.storeMethod("Len")).Params().Int().Block(jen.Return(storeField("facts").Dot("Snapshot").Call().Dot("Len").Call())).Line()
	g.helpers = append(g.helpers, g.eachFact())
	g.declareOnStore(file, "Eval", "Step", jen.Id("Output"), storeField("workers"), jen.New(jen.Id(g.work)))

	if len(g.model.Queries()) > 0 {
		file.Add(comment("%s is matched by the error of a query that has more answers than its limit.", n.errMore))
		file.Var().Id(n.errMore).Op("=").Qual("errors", "New").Call(jen.Lit("there are more answers than the limit")).Line()
	}
	methods := newNamer("Apply", "Len", "Eval", "EvalContext", "Step", "Explain", "ExplainContext", "ExplainStep")
	for i, q := range g.model.Queries() {
		g.declareQuery(file, methods.exported(q.Name), q, storeField("askers").Index(jen.Lit(i)))
	}
}

// eachFact writes the facts.List of a struct of facts.
func (g *generator) eachFact() jen.Code {
	given, value := typeOf[facts.Given](g), typeOf[facts.Value](g)
	visit := func(fields jen.Dict) jen.Code {
		return jen.If(jen.Err().Op(":=").Id("visit").Call(jen.Add(given).Values(fields)), jen.Err().Op("!=").Nil()).Block(jen.Return(jen.Err()))
	}
	body := []jen.Code{only(len(g.model.InputRelations()) > 0, jen.Var().Id("row").Index().Add(value))}
	for _, r := range g.model.InputRelations() {
		t, values := g.factTypes[r], []jen.Code{jen.Id("row").Index(jen.Empty(), jen.Lit(0))}
		for i, column := range r.Columns {
			if field := g.ifTime(column, clock.Seconds, jen.Id("fact").Dot(t.columns[i])); column.IsNumber {
				values = append(values, jen.Add(value).Values(jen.Id("Number").Op(":").Add(field), jen.Id("IsNumber").Op(":").True()))
			} else {
				values = append(values, jen.Add(value).Values(jen.Id("Text").Op(":").Add(field)))
			}
		}
		fields := jen.Dict{
			jen.Id("Relation"): jen.Lit(r.Stored.Number), jen.Id("Values"): jen.Id("row"),
			jen.Id("Degree"): g.function(facts.DegreeGiven).Call(jen.Id("fact").Dot("Degree"), jen.Id("fact").Dot("Not")),
		}
		if g.model.Counts(r) {
			fields[jen.Id("Rest")] = jen.Id("fact").Dot("rest")
		}
		row := jen.Append(values...)
		if len(r.Columns) == 0 {
			row = jen.Nil()
		}
		list := jen.Id("lists").Dot(t.field)
		body = append(body,
			jen.If(jen.Add(list).Op("!=").Nil()).Block(visit(jen.Dict{jen.Id("Relation"): jen.Lit(r.Stored.Number), jen.Id("None"): jen.True()})),
			jen.For(jen.List(jen.Id("_"), jen.Id("fact")).Op(":=").Range().Add(list)).Block(jen.Id("row").Op("=").Add(row), visit(fields)))
	}
	return jen.Func().Params(jen.Id("lists").Op("*").Id(g.storeNames.facts)).Id("each").
		Params(jen.Id("visit").Func().Params(given).Error()).Error().Block(append(body, jen.Return(jen.Nil()))...)
}

// onStore is the statements that leave in out and err what a pooled worker makes of a record.
func (g *generator) onStore(pool, fresh, in jen.Code) []jen.Code {
	return []jen.Code{
		jen.List(jen.Id("w"), jen.Id("ok")).Op(":=").Add(pool).Dot("Get").Call().Assert(jen.Op("*").Id(g.work)),
		jen.If(jen.Op("!").Id("ok")).Block(jen.Id("w").Op("=").Add(fresh), jen.Id("w").Dot("store").Op("=").Add(storeField("facts"))),
		jen.List(jen.Id("out"), jen.Err()).Op(":=").Id("w").Dot("eval").Call(jen.Id("ctx"), in, only(g.stateful(), jen.Id("s"))),
		jen.Add(pool).Dot("Put").Call(jen.Id("w")),
	}
}

// declareOnStore writes the store's twins of a function, and for a model that remembers one that takes a state.
func (g *generator) declareOnStore(file *jen.File, name, withState string, result, pool, fresh jen.Code) {
	in, body := jen.Id("in").Id("Input"), append(g.onStore(pool, fresh, jen.Id("in")), jen.Return(jen.Id("out"), jen.Err()))
	if g.stateful() {
		file.Add(comment("%s is %sContext for the next record of a state.", withState, name))
		file.Add(g.storeMethod(withState)).Params(contextParam(), stateParam(), in).Params(result, jen.Error()).Block(body...).Line()
		body = []jen.Code{jen.Return(storeField(withState).Call(jen.Id("ctx"), jen.New(jen.Id("State")), jen.Id("in")))}
	}
	file.Add(comment("%[1]s is the function %[1]s, with the store's facts beside the record's.", name))
	file.Add(g.storeMethod(name)).Params(in).Params(result, jen.Error()).Block(
		jen.Return(storeField(name+"Context").Call(jen.Qual("context", "Background").Call(), jen.Id("in")))).Line()
	file.Add(comment("%[1]sContext is %[1]s, but stops with the context's error once that is done.", name))
	file.Add(g.storeMethod(name+"Context")).Params(contextParam(), in).Params(result, jen.Error()).Block(body...).Line()
}

func (g *generator) declareExplainOnStore(file *jen.File) {
	g.declareOnStore(file, "Explain", "ExplainStep", typeOf[explain.Explanation](g), storeField("tracers"), jen.Id("fzrNewTracer").Call())
}

// declareQuery prints the steps of a named query for a worker of their own, and the method that runs them.
func (g *generator) declareQuery(file *jen.File, name string, q *plan.Relation, pool jen.Code) {
	t, answer := *g, g.factTypes[q]
	t.model, t.work, t.helpers, t.tables, t.asking = g.model.Asking(q), "fzrAsk"+name, nil, nil, true
	t.layOut()
	for slot := range t.pinned {
		t.read[slot], t.pinned[slot] = true, true
	}
	defer func(lister string) { answer.lister = lister }(answer.lister)
	answer.lister = ""
	result := jen.Index().Id(answer.name)
	body := append(t.useFrame(), t.evaluation(func(err jen.Code) jen.Code { return jen.Return(jen.Nil(), err) })...)
	body = append(body,
		jen.If(jen.Id("wanting").Op(":=").Add(database()).Dot("Wanting").Call(jen.Lit(q.Number)), jen.Id("wanting").Op("!=").Lit("")).Block(
			jen.Return(t.list(q), jen.Qual("fmt", "Errorf").Call(jen.Lit("%w: the answers may be incomplete, since %s"), jen.Id("ErrNoValue"), jen.Id("wanting")))),
		jen.Return(t.list(q), jen.Nil()))
	g.helpers = slices.Concat(g.helpers, []jen.Code{
		comment("%s is the scratch space of one call of %s.", t.work, name).Line().Type().Id(t.work).Struct(t.workFields()...),
		t.evalMethod(result).Block(body...),
	}, t.helpers)
	g.tables = slices.Concat(g.tables, []jen.Code{t.slotConstants()}, t.tables)

	params, locals := []jen.Code{contextParam()}, newNamer("ctx", "limit", "store", "w", "ok", "out", "err", "s")
	in := g.record("Input", t.model.Inputs, func(v *plan.Variable) jen.Code {
		field := g.fields[v].name
		param := strings.ToLower(field[:1]) + field[1:]
		if !token.IsIdentifier(param) || token.IsExported(param) || types.Universe.Lookup(param) != nil || isTaken(param) {
			param = "the" + field
		}
		param = locals.distinct(param)
		params = append(params, jen.Id(param).Add(g.fields[v].goType))
		return jen.Id(param)
	})
	file.Add(doc(q.Doc...))
	file.Add(comment("%s returns the answers to %s, sorted. Unless limit is 0, it returns at most so", name, lang.Printable(q.Signature())))
	file.Add(comment("many, and %s with them if there are more.", g.storeNames.errMore))
	file.Add(g.storeMethod(name)).Params(append(params, jen.Id("limit").Int())...).Params(result, jen.Error()).Block(slices.Concat(
		[]jen.Code{only(t.stateful(), jen.Id("s").Op(":=").New(jen.Id("State")))}, t.onStore(pool, jen.New(jen.Id(t.work)), in),
		[]jen.Code{jen.Return(g.spelled("facts.First").Call(jen.Id("out"), jen.Err(), jen.Id("limit"), jen.Id(g.storeNames.errMore)))},
	)...).Line()
}
