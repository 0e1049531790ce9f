package golang

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A factType is the Go struct for the facts of a relation that a caller sees.
type factType struct {
	name    string
	field   string // of the Input, or of an engine's variable
	columns []string
	lister  string // the function that lists an output's facts, once it is written
}

func (g *generator) deduces() bool { return g.model.Facts != nil }

// nameFacts names the types of some relations' facts, and their fields in one struct.
func (g *generator) nameFacts(relations []*plan.Relation, fields *namer) {
	for _, r := range relations {
		t := g.factTypes[r]
		if t == nil {
			t = &factType{name: g.names.exported(r.Name)}
			columns := newNamer("Degree", "Not")
			for i, column := range r.Columns {
				t.columns = append(t.columns, columns.exported(cmp.Or(column.Name, fmt.Sprint("arg ", i+1))))
			}
			g.factTypes[r] = t
		}
		if fields != nil {
			t.field = fields.exported(r.Name)
		}
	}
}

func (g *generator) declareFacts(file *jen.File) {
	file.Add(comment("MaxFacts is how many facts one record may derive. Set it before the first call."))
	file.Var().Id("MaxFacts").Op("=").Lit(facts.DefaultLimit).Line()
	if len(g.model.InputRelations()) > 0 {
		file.Add(comment("Degree is the degree of a given fact that is not certain. A fact of degree 0 is absent."))
		file.Func().Id("Degree").Params(jen.Id("d").Float64()).Op("*").Float64().Block(jen.Return(jen.Op("&").Id("d"))).Line()
	}
	for _, r := range g.model.Relations {
		t := g.factTypes[r]
		if t == nil {
			continue
		}
		var fields []jen.Code
		for i, column := range r.Columns {
			fields = append(fields, jen.Id(t.columns[i]).Add(columnType(column)))
		}
		degree := jen.Id("Degree").Float64()
		if r.Role == lang.Input {
			degree = jen.Id("Degree").Op("*").Float64().Add(comment("nil means 1"))
		}
		if fields = append(fields, degree); r.Role == lang.Input {
			fields = append(fields, jen.Id("Not").Bool().Add(comment("the fact is known to be false")))
		}
		if g.model.Counts(r) {
			fields = append(fields, jen.Id("rest").Uint64().Add(comment("tells apart rows of JSON that differ only in other members")))
		}
		file.Add(comment("%s is a fact of %s.", t.name, r.Signature()))
		file.Type().Id(t.name).Struct(fields...).Line()
	}
}

func columnType(column plan.Column) jen.Code {
	switch {
	case column.IsTime:
		return jen.Qual("time", "Time")
	case column.IsNumber:
		return jen.Float64()
	}
	return jen.String()
}

// ifTime converts a value of a column of times, to or from its seconds.
func (g *generator) ifTime(column plan.Column, convert any, x *jen.Statement) *jen.Statement {
	if column.IsTime {
		return g.function(convert).Call(x)
	}
	return x
}

func (g *generator) relationFields(relations []*plan.Relation) (fields []jen.Code) {
	for _, r := range relations {
		fields = append(fields, doc(r.Doc...).Id(g.factTypes[r].field).Index().Id(g.factTypes[r].name))
	}
	return fields
}

// inputFields lists variables and relations together, in declaration order.
func (g *generator) inputFields() []jen.Code {
	fields, relations := g.structFields(g.model.Inputs), g.model.InputRelations()
	for i, field := range slices.Backward(g.relationFields(relations)) {
		later := slices.IndexFunc(g.model.Inputs, func(v *plan.Variable) bool { return v.Start > relations[i].Start })
		if later < 0 {
			later = len(g.model.Inputs)
		}
		fields = slices.Insert(fields, later, field)
	}
	return fields
}

func database() *jen.Statement { return jen.Id("w").Dot("db") }

// relation is a pointer to a relation in w.db.
func (g *generator) relation(r *plan.Relation) *jen.Statement {
	return jen.Op("&").Add(database()).Dot("Relations").Index(jen.Lit(r.Number))
}

// list calls the method that returns a relation's facts, sorted.
func (g *generator) list(r *plan.Relation) jen.Code {
	t := g.factTypes[r]
	if t.lister == "" {
		t.lister = g.names.private("list " + r.Name)
		var fields []jen.Code
		for i, column := range r.Columns {
			read := map[bool]string{false: "Text", true: "Number"}[column.IsNumber]
			fields = append(fields, g.ifTime(column, clock.Time, database().Dot(read).Call(jen.Id("entries").Index(jen.Lit(1+i)))))
		}
		fields = append(fields, jen.Id("r").Dot("Degree").Call(jen.Int().Call(jen.Id("entries").Index(jen.Lit(0)))))
		g.helpers = append(g.helpers, g.method(t.lister).Params().Index().Id(t.name).Block(
			jen.Id("r").Op(":=").Add(g.relation(r)),
			jen.If(jen.Id("r").Dot("Len").Call().Op("==").Lit(0)).Block(jen.Return(jen.Nil())),
			// A long list starts a collection, which should end before it is filled.
			jen.Id("list").Op(":=").Make(jen.Index().Id(t.name), jen.Id("r").Dot("Len").Call()),
			jen.Id("entries").Op(":=").Id("r").Dot("SortedEntries").Call(),
			jen.For(jen.Id("i").Op(":=").Range().Id("list")).Block(
				jen.Id("list").Index(jen.Id("i")).Op("=").Id(t.name).Values(fields...),
				jen.Id("entries").Op("=").Id("entries").Index(jen.Lit(1+len(r.Columns)), jen.Empty())),
			jen.Return(jen.Id("list")),
		))
	}
	return jen.Id("w").Dot(t.lister).Call()
}

func (g *generator) newDatabase() jen.Code {
	return database().Op("=").Add(g.function(facts.NewDatabase)).Call(jen.Id("fzrSchema"), jen.Lit(g.model.Tasks), jen.Lit(g.model.Folds))
}

func (g *generator) declareSchema() {
	schema := g.model.Facts
	constants := make([]facts.Value, schema.Len())
	for i := range constants {
		constants[i] = schema.Value(facts.Cell(i + 1))
	}
	g.tables = append(g.tables, comment("fzrSchema holds the model's constants, as the cells from 1 on, and its own facts.").Line().
		Var().Id("fzrSchema").Op("=").Add(g.function(facts.NewSchema)).Call(g.literal(constants), g.literal(schema.Tables)))
}

// begin fills the database with the Input's facts.
func (g *generator) begin() (code []jen.Code) {
	if !g.tracing() && !g.asking {
		g.declareSchema()
	}
	if !g.tracing() { // a tracer has its database from the start
		code = append(code, jen.If(database().Op("==").Nil()).Block(g.newDatabase()))
	}
	code = append(code,
		jen.List(database().Dot("Context"), database().Dot("Limit")).Op("=").List(jen.Id("ctx"), jen.Id("MaxFacts")),
		only(g.hasStore(), database().Dot("Store").Op("=").Id("w").Dot("store")),
		database().Dot("Begin").Call(),
	)
	for _, r := range g.model.InputRelations() {
		if !g.asking {
			code = append(code, g.give(r))
		} else if g.model.ReadsFacts(r) {
			code = append(code, g.requireSupply(r))
		}
	}
	return code
}

func (g *generator) give(r *plan.Relation) jen.Code {
	t := g.factTypes[r]
	refuse := func(cause string) jen.Code {
		return g.fail(jen.Op("&").Add(typeOf[value.Fault](g)).Values(
			jen.Id("Variable").Op(":").Qual("fmt", "Sprintf").Call(jen.Lit(t.field+"[%d]"), jen.Id("i")), jen.Id("Cause").Op(":").Lit(cause)))
	}
	body := []jen.Code{
		jen.List(jen.Id("fact"), jen.Id("degree")).Op(":=").List(jen.Op("&").Id("in").Dot(t.field).Index(jen.Id("i")), jen.Lit(1.0)),
		jen.If(jen.Id("fact").Dot("Degree").Op("!=").Nil()).Block(jen.Id("degree").Op("=").Op("*").Id("fact").Dot("Degree")),
		jen.If(jen.Op("!").Parens(jen.Id("degree").Op(">=").Lit(0).Op("&&").Id("degree").Op("<=").Lit(1))).Block(refuse("has a degree outside 0..1")),
	}
	args := []jen.Code{jen.Lit(r.Stored.Number), jen.Id("degree")}
	for i, column := range r.Columns {
		field, intern := g.ifTime(column, clock.Seconds, jen.Id("fact").Dot(t.columns[i])), "OfText"
		if column.IsNumber {
			body, intern = append(body, jen.If(jen.Op("!").Add(g.function(value.IsFinite)).Call(field)).Block(refuse(map[bool]string{false: "has a number that is not finite", true: "has no time"}[column.IsTime]))), "OfNumber"
		}
		args = append(args, database().Dot(intern).Call(field))
	}
	each, give := jen.For(jen.Id("i").Op(":=").Range().Id("in").Dot(t.field)), database().Dot("Give").Call(args...)
	if g.model.Counts(r) {
		give = database().Dot("GiveRow").Call(append([]jen.Code{jen.Id("fact").Dot("rest")}, args...)...)
	}
	denied := jen.Id("fact").Dot("Not")
	both := jen.Add(denied).Op("&&").Op("!").Add(database()).Dot("Deny").Call(slices.Delete(slices.Clone(args), 1, 2)...)
	return jen.Add(g.requireSupply(r)).Add(each.Clone()).Block(append(body, jen.If(jen.Op("!").Add(denied)).Block(give))...).Line().Add(each).Block(
		jen.If(jen.Id("fact").Op(":=").Op("&").Id("in").Dot(t.field).Index(jen.Id("i")), both).Block(g.fail(jen.Op("&").Add(typeOf[value.Fault](g)).Values(
			jen.Id("Variable").Op(":").Add(g.atom(r)), jen.Id("Cause").Op(":").Lit("is both given and denied")))))
}

// givenFacts spells a test's facts as statements that add them to the Input.
func (g *generator) givenFacts(given []plan.Fact) (code []jen.Code) {
	for _, fact := range given {
		t := g.factTypes[fact.Relation]
		var fields []jen.Code
		for i, arg := range fact.Args {
			if field := jen.Id(t.columns[i]).Op(":"); arg.IsNumber {
				fields = append(fields, field.Add(g.ifTime(fact.Relation.Columns[i], clock.Time, number(arg.Number))))
			} else {
				fields = append(fields, field.Lit(arg.Text))
			}
		}
		if fact.Denied {
			fields = append(fields, jen.Id("Not").Op(":").True())
		} else if fact.Degree < 1 {
			fields = append(fields, jen.Id("Degree").Op(":").Id("Degree").Call(number(fact.Degree)))
		}
		code = append(code, jen.Id("in").Dot(t.field).Op("=").Append(jen.Id("in").Dot(t.field), jen.Id(t.name).Values(fields...)))
	}
	return code
}
