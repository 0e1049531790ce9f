package golang

import (
	"cmp"
	"slices"

	"github.com/dave/jennifer/jen"
	"golang.org/x/text/unicode/norm"

	"github.com/fzr-lang/fzr/internal/kernel/record"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// recordMethods are those of Input and Output, which no field may be named as.
var recordMethods = []string{"MarshalJSON", "UnmarshalJSON", "OrEmpty"}

// declareJSON gives Input or Output the JSON of fzr run. The kernel record does the
// work, from a list of the struct's fields.
func (g *generator) declareJSON(file *jen.File, typeName, receiver string, variables []*plan.Variable, relations []*plan.Relation) {
	method := func(star, name string) *jen.Statement {
		return jen.Func().Params(jen.Id(receiver).Op(star).Id(typeName)).Id(name)
	}
	members, lists := g.function(record.Members).Call(jen.Id("text")), []jen.Code{jen.Id(receiver).Dot("fzrFields").Call()}
	if parents := parentKeys(variables); parents != nil {
		members = g.function(record.Opened).Call(members, jen.List(parents...))
	}
	read, write := any(record.Read), any(record.Write)
	if slices.ContainsFunc(variables, func(v *plan.Variable) bool { return v.Optional && v.Syntax.Role == lang.Input }) {
		read = record.ReadOptional
	}
	if len(relations) > 0 {
		read, write, lists = record.ReadInput, record.WriteInput, append(lists, jen.Id(receiver).Dot("fzrRelations").Call())
	}
	reading := jen.Return(g.function(read).Call(members, jen.List(lists...)))
	body := oneLine(reading)
	if g.deduces() { // facts are added, and the last record's must not stay
		body = jen.Block(jen.Op("*").Id(receiver).Op("=").Id(typeName).Values(), reading)
	}
	file.Add(comment("UnmarshalJSON reads the JSON of fzr run. It sets every field."))
	file.Add(method("*", "UnmarshalJSON")).Params(jen.Id("text").Index().Byte()).Error().Add(body).Line()
	file.Add(comment("MarshalJSON writes the JSON of fzr run, with null for no value."))
	file.Add(method("", "MarshalJSON")).Params().Params(jen.Index().Byte(), jen.Error()).Add(oneLine(jen.Return(g.function(write).Call(lists...)))).Line()

	fields := jen.Index().Add(typeOf[record.Field](g))
	file.Add(method("*", "fzrFields")).Params().Add(fields).Block(jen.Return(jen.Add(fields).Add(listOf(g.jsonFields(receiver, variables))))).Line()
	if len(relations) > 0 {
		var items []jen.Code
		for _, r := range relations {
			items = append(items, g.jsonRelation(r, jen.Id(receiver).Dot(g.factTypes[r].field)))
		}
		list := jen.Index().Add(typeOf[record.Relation](g))
		file.Add(method("*", "fzrRelations")).Params().Add(list).Block(jen.Return(jen.Add(list).Add(listOf(items)))).Line()
	}
}

func oneLine(statement jen.Code) jen.Code { return jen.Op("{").Add(statement).Op("}") }

func listOf(items []jen.Code) jen.Code {
	if len(items) < 2 {
		return jen.Values(items...)
	}
	return jen.Custom(itemPerLine, items...)
}

// otherKey is the key of a column whose accents are composed the other way, which the
// standard library cannot do, or "" if it has none.
func otherKey(column string) string {
	for _, form := range []norm.Form{norm.NFKC, norm.NFD} {
		if key := record.Key(form.String(column)); key != record.Key(column) {
			return key
		}
	}
	return ""
}

// parentKeys lists those of a and a.b, for a column a.b.c.
func parentKeys(variables []*plan.Variable) (keys []jen.Code) {
	seen := map[string]bool{}
	for _, v := range variables {
		for _, key := range []string{record.Key(v.Column), otherKey(v.Column)} {
			for at, c := range key {
				if c == '.' && !seen[key[:at]] {
					seen[key[:at]], keys = true, append(keys, jen.Lit(key[:at]))
				}
			}
		}
	}
	return keys
}

func (g *generator) jsonFields(receiver string, variables []*plan.Variable) (fields []jen.Code) {
	first, shared := map[string]string{"id": "id"}, map[string]bool{} // by key
	if len(g.model.InputRelations()) > 0 {
		first["facts"] = "facts"
	}
	for _, v := range variables {
		key := record.Key(v.Column)
		first[key] = cmp.Or(first[key], v.Column)
		shared[key] = shared[key] || first[key] != v.Column
	}
	for _, v := range variables {
		fields = append(fields, jen.Values(
			jen.Id("Variable").Op(":").Lit(lang.Quote(v.Name)),
			jen.Id("Column").Op(":").Lit(v.Column),
			only(otherKey(v.Column) != "", jen.Id("OtherKey").Op(":").Lit(otherKey(v.Column))),
			only(v.Syntax.Role == lang.Input && !v.Optional, jen.Id("Required").Op(":").True()),
			only(shared[record.Key(v.Column)], jen.Id("Exact").Op(":").True()),
			jen.Id("Value").Op(":").Add(g.fields[v].codec(g.fieldOf(receiver, v))),
		))
	}
	return fields
}

// jsonRelation is the fields of a record.Relation, for a slice of a relation's structs.
func (g *generator) jsonRelation(r *plan.Relation, slice jen.Code) jen.Code {
	t := g.factTypes[r]
	at := func(name string) jen.Code { return jen.Op("&").Id("fact").Dot(name) }
	var names []string
	var args []jen.Code
	for i, column := range r.Columns {
		codec := any(record.TextArg)
		if column.IsTime {
			codec = record.TimeArg
		} else if column.IsNumber {
			codec = record.NumberArg
		}
		names, args = append(names, column.Name), append(args, g.function(codec).Call(at(t.columns[i])))
	}
	degree := jen.Id("Degree").Op(":").Add(at("Degree"))
	if r.Role == lang.Input {
		degree = jen.List(jen.Id("Given").Op(":").Add(at("Degree")), jen.Id("Not").Op(":").Add(at("Not")))
	}
	if g.model.Counts(r) {
		degree = jen.List(degree, jen.Id("Rest").Op(":").Add(at("rest")))
	}
	fact := typeOf[record.Fact](g)
	way := jen.Func().Params(jen.Id("fact").Op("*").Id(t.name)).Add(fact).Block(
		jen.Return(jen.Add(fact).Values(jen.Id("Args").Op(":").Index().Add(typeOf[record.Codec](g)).Values(args...), degree)))
	return jen.Values(
		jen.Id("Name").Op(":").Lit(r.Name), jen.Id("Signature").Op(":").Lit(r.Signature()), jen.Id("Columns").Op(":").Add(g.literal(names)),
		jen.Id("Facts").Op(":").Add(g.spelled("record.ListOf")).Call(jen.Op("&").Add(slice), way),
	)
}
