package golang

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/record"
	"github.com/fzr-lang/fzr/internal/kernel/spell"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// An input relation whose slice is nil may have been forgotten, and `not revoked(U)` would
// then admit everyone. So only a slice that is not nil counts as supplied.

func (g *generator) awaitsFacts() bool {
	return slices.ContainsFunc(g.model.Relations, g.model.AwaitsFacts)
}

func (g *generator) requireSupply(r *plan.Relation) jen.Code {
	t := g.factTypes[r]
	lacking, cause := jen.Op("!").Add(database()).Dot("Supplied").Call(jen.Lit(r.Stored.Number)), "is not supplied; if it has no facts, add an empty list to the store"
	if !g.asking {
		lacking = jen.Id("in").Dot(t.field).Op("==").Nil().Op("&&").Add(lacking)
		cause = fmt.Sprintf("is not supplied; if it has no facts, give Input.%s or \"facts\" an empty list, or call Input.OrEmpty", t.field)
	}
	return only(g.model.AwaitsFacts(r), jen.If(lacking).Block(g.fail(g.literal(&value.Fault{
		Variable: lang.Quote(r.Name),
		Cause:    cause,
	}))).Line())
}

func (g *generator) declareOrEmpty(file *jen.File) {
	var body []jen.Code
	for _, r := range g.model.InputRelations() {
		field := jen.Id("in").Dot(g.factTypes[r].field)
		body = append(body, jen.Add(field).Op("=").Add(g.spelled("record.OrEmpty")).Call(field))
	}
	if body != nil {
		file.Add(doc("OrEmpty says that each relation that is nil has no facts. Otherwise a nil one is\nrefused, unless the model states facts of it."))
		file.Func().Params(jen.Id("in").Id("Input")).Id("OrEmpty").Params().Id("Input").Block(append(body, jen.Return(jen.Id("in")))...).Line()
	}
}

// atom spells the struct that the variable fact points to, as a model would.
func (g *generator) atom(r *plan.Relation) jen.Code {
	var args []jen.Code
	for i, column := range r.Columns {
		speller := any(spell.Text)
		if column.IsTime {
			speller = record.QuotedTime
		} else if column.IsNumber {
			speller = spell.Number
		}
		args = append(args, g.function(speller).Call(jen.Id("fact").Dot(g.factTypes[r].columns[i])))
	}
	return g.function(spell.Atom).Call(jen.Lit(lang.Quote(r.Name)), jen.Index().String().Values(args...))
}
