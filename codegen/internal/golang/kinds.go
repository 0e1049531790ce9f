package golang

import (
	"fmt"
	"math"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/kernel/record"
	"github.com/fzr-lang/fzr/internal/kernel/text"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A field is how a variable stands in an Input or an Output. All that the generator
// knows of a kind of value is in this file.
type field struct {
	name   string
	goType jen.Code
	note   string // for its comment; may be ""

	read   func(field *jen.Statement, cell int) jen.Code // nil if its cells say nothing of its value
	build  func(cell func(i int) jen.Code) jen.Code      // of an output
	absent jen.Code                                      // an output without a value
	given  func(test plan.TestRecord) jen.Code           // an input, as a test gives it
	codec  func(field *jen.Statement) jen.Code           // its JSON, a record.Codec

	declare  func(file *jen.File) // the types that it needs; may be nil
	evidence func() jen.Code      // what Explain needs of an input besides its cells; may be nil
	offFrame bool                 // steps read it from the Input itself
}

func (g *generator) newField(v *plan.Variable) *field {
	if needsOptional(v) {
		return g.optionalField(v, g.plainField(v))
	}
	return g.plainField(v)
}

func (g *generator) plainField(v *plan.Variable) *field {
	switch v.Kind {
	case plan.Number:
		if v.Time != nil {
			return g.timeField(v)
		}
		return g.numberField(v)
	case plan.Category:
		return g.categoryField(v)
	case plan.Set:
		return g.arrayField(v, "degrees of "+strings.Join(v.Elements, ", "), record.Set, g.literal(v.Elements))
	case plan.FuzzyNumber:
		return g.arrayField(v, "corners of a trapezoid", record.FuzzyNumber)
	case plan.Curve:
		return g.arrayField(v, "a curve at even steps", record.Curve)
	case plan.Signal:
		return g.signalField(v)
	case plan.Name:
		return g.nameField(v)
	case plan.Facts:
		return g.factsField(v)
	}
	panic(fmt.Sprintf("codegen: no Go for the kind of %s", v.Name))
}

// cellNames names the cells of a kind that has several, and is nil for the others.
func cellNames(v *plan.Variable) func(i int) string {
	switch v.Kind {
	case plan.Set:
		return func(i int) string { return signsSpelled(v.Elements[i]) }
	case plan.FuzzyNumber:
		return func(i int) string { return []string{"left foot", "left top", "right top", "right foot"}[i] }
	case plan.Curve:
		return func(i int) string { return fmt.Sprint("point ", i+1) }
	}
	return nil
}

// needsOptional reports whether an input may be absent, and its kind's zero value is a real one.
func needsOptional(v *plan.Variable) bool {
	return v.Syntax.Role == lang.Input && v.Optional && (v.Kind == plan.Number && v.Time == nil || v.Kind.IsList())
}

func (g *generator) optionalField(v *plan.Variable, of *field) *field {
	some := g.spelled("record.Some")
	if v.Kind.IsList() {
		some = g.spelled("record.SomeList")
	}
	return &field{
		goType: g.spelled("record.Optional").Index(of.goType), note: of.note,
		read: func(field *jen.Statement, i int) jen.Code {
			return g.function(record.Cell).Call(jen.Add(field).Dot("given"), of.read(jen.Add(field).Dot("value"), i))
		},
		given: func(test plan.TestRecord) jen.Code {
			if math.IsNaN(test.Cells[v.Given]) {
				return g.spelled("record.Optional").Index(of.goType).Values()
			}
			return jen.Add(some).Call(of.given(test))
		},
		codec: func(field *jen.Statement) jen.Code {
			return g.function(record.IfGiven).Call(jen.Op("&").Add(field).Dot("given"), of.codec(jen.Add(field).Dot("value")))
		},
	}
}

// codecOf passes a field's address, and any more arguments, to a function of the kernel record.
func (g *generator) codecOf(kind any, more ...jen.Code) func(*jen.Statement) jen.Code {
	return func(field *jen.Statement) jen.Code {
		return g.function(kind).Call(jen.Op("&").Add(field), jen.List(more...))
	}
}

func (g *generator) numberField(v *plan.Variable) *field {
	codec := g.codecOf(record.Float)
	if v.Syntax.Role == lang.Input && v.Low == 0 && v.High == 1 {
		codec = g.codecOf(record.Degree)
	} else if max(-v.Low, v.High) < value.MaxWhole/2 && (v.Infer != nil || v.RefusesFar) {
		codec = g.codecOf(record.Bounded)
	}
	return &field{
		codec:  codec,
		goType: jen.Float64(),
		read:   func(field *jen.Statement, _ int) jen.Code { return field },
		build:  func(cell func(int) jen.Code) jen.Code { return cell(0) },
		absent: number(math.NaN()),
		given:  func(test plan.TestRecord) jen.Code { return number(test.Cells[v.Given]) },
	}
}

func (g *generator) arrayField(v *plan.Variable, note string, kind any, more ...jen.Code) *field {
	goType := jen.Index(jen.Lit(v.Cells())).Float64()
	build := func(cell func(int) jen.Code) jen.Code {
		cells := make([]jen.Code, v.Cells())
		for i := range cells {
			cells[i] = cell(i)
		}
		return jen.Add(goType).Values(cells...)
	}
	return &field{
		goType: goType, note: note, build: build,
		codec: func(field *jen.Statement) jen.Code {
			return g.function(kind).Call(field.Index(jen.Op(":")), jen.List(more...))
		},
		read:   func(field *jen.Statement, i int) jen.Code { return field.Index(jen.Lit(i)) },
		absent: build(func(int) jen.Code { return number(math.NaN()) }),
		given: func(test plan.TestRecord) jen.Code {
			return build(func(i int) jen.Code { return number(test.Cells[int(v.Given)+i]) })
		},
	}
}

func (g *generator) signalField(v *plan.Variable) *field {
	note := "samples, with NaN for a gap"
	if v.IsClock {
		note = "the time of each sample, if they are not evenly spaced"
	}
	return &field{
		goType: jen.Index().Float64(), note: note, offFrame: true, codec: g.codecOf(record.Signal, jen.Lit(v.IsClock)),
		read:  func(field *jen.Statement, _ int) jen.Code { return g.function(process.Length).Call(field) },
		given: func(test plan.TestRecord) jen.Code { return g.literal(test.Signals[v]) },
		evidence: func() jen.Code {
			reader, times := g.model.ReaderOf(v), jen.Nil()
			if reader == nil {
				return g.function(process.Counted).Call(g.fieldOf("in", v))
			}
			if reader.Clock != nil {
				times = g.fieldOf("in", reader.Clock)
			}
			return g.function(process.Sketched).Call(g.fieldOf("in", v), times)
		},
	}
}

func (g *generator) nameField(v *plan.Variable) *field {
	return &field{
		goType: jen.String(), note: "empty means absent", codec: g.codecOf(record.Name), absent: jen.Lit(""),
		read: func(field *jen.Statement, _ int) jen.Code {
			if g.deduces() && !g.inTest {
				return database().Dot("Name").Call(field)
			}
			return g.function(text.Presence).Call(field)
		},
		build: func(func(int) jen.Code) jen.Code { return g.text(v.Value) },
		given: func(test plan.TestRecord) jen.Code { return jen.Lit(test.Name(v)) },
	}
}

func (g *generator) timeField(v *plan.Variable) *field {
	fromSeconds := func(x jen.Code) jen.Code { return g.function(clock.Time).Call(x) }
	return &field{
		goType: jen.Qual("time", "Time"), note: "the zero time means absent", absent: jen.Qual("time", "Time").Values(),
		codec: func(field *jen.Statement) jen.Code { return g.codecOf(record.Time, g.timeReading(v.Time))(field) },
		read:  func(field *jen.Statement, _ int) jen.Code { return g.function(clock.Seconds).Call(field) },
		build: func(cell func(int) jen.Code) jen.Code { return fromSeconds(cell(0)) },
		given: func(test plan.TestRecord) jen.Code { return fromSeconds(number(test.Cells[v.Given])) },
	}
}

// timeReading spells how times are read, with one table for each zone.
func (g *generator) timeReading(r *clock.Reading) jen.Code {
	if r.Zone != nil && g.shared[r.Zone] == "" {
		g.table("zone "+r.Zone.Name, r.Zone)
	}
	return g.literal(*r)
}

// factsField is a slice for an output relation, and a struct of slices for an engine's variable.
func (g *generator) factsField(v *plan.Variable) *field {
	listed := func(r *plan.Relation, cell func(int) jen.Code) jen.Code {
		return g.spelled("record.Listed").Call(cell(0), g.list(r))
	}
	codec := func(field *jen.Statement) jen.Code {
		var relations []jen.Code
		for _, r := range v.Relations {
			slice := jen.Add(field)
			if v.Engine != "" {
				slice.Dot(g.factTypes[r].field)
			}
			relations = append(relations, typeOf[record.Relation](g).Add(g.jsonRelation(r, slice)))
		}
		return g.function(record.Facts).Call(relations...)
	}
	if v.Engine == "" {
		g.nameFacts(v.Relations, nil)
		return &field{
			goType: jen.Index().Id(g.factTypes[v.Relations[0]].name), note: "sorted", absent: jen.Nil(), codec: codec,
			build: func(cell func(int) jen.Code) jen.Code { return listed(v.Relations[0], cell) },
		}
	}
	name := g.names.exported(v.Name + " atoms")
	g.nameFacts(v.Relations, newNamer())
	return &field{
		goType: jen.Id(name), note: "sorted", absent: jen.Id(name).Values(), codec: codec,
		build: func(cell func(int) jen.Code) jen.Code {
			var lists []jen.Code
			for _, r := range v.Relations {
				lists = append(lists, jen.Id(g.factTypes[r].field).Op(":").Add(listed(r, cell)))
			}
			return jen.Id(name).Values(lists...)
		},
		declare: func(file *jen.File) {
			file.Add(comment("%s is the atoms that %s makes true, sorted.", name, lang.Quote(v.Name)))
			file.Type().Id(name).Struct(g.relationFields(v.Relations)...).Line()
		},
	}
}

// categoryField has a type of its own. The constants count from 1, so that a field
// that was never set is absent, and not the first element.
func (g *generator) categoryField(v *plan.Variable) *field {
	name, constants := g.names.exported(v.Name), make([]string, len(v.Elements))
	for i, element := range v.Elements {
		constants[i] = g.names.exported(v.Name + " " + signsSpelled(element))
	}
	texts := jen.Id(g.names.private(v.Name + " elements"))
	return &field{
		goType: jen.Id(name), absent: jen.Lit(0),
		codec: func(field *jen.Statement) jen.Code {
			if v.Otherwise != "" {
				return g.function(record.CategoryOr).Call(asOrdinal(jen.Op("&").Add(field)), texts, jen.Lit(v.Otherwise))
			}
			return g.function(record.Category).Call(asOrdinal(jen.Op("&").Add(field)), texts)
		},
		read: func(field *jen.Statement, _ int) jen.Code { return g.function(value.Index).Call(jen.Int().Call(field)) },
		build: func(cell func(int) jen.Code) jen.Code {
			return jen.Id(name).Call(g.function(value.Ordinal).Call(cell(0)))
		},
		given: func(test plan.TestRecord) jen.Code {
			if index := test.Cells[v.Given]; index >= 0 {
				return jen.Id(constants[int(index)])
			}
			return jen.Lit(0)
		},
		declare: func(file *jen.File) { g.declareCategory(file, v, name, constants, texts) },
	}
}

func asOrdinal(pointer jen.Code) jen.Code { return jen.Parens(jen.Op("*").Int()).Call(pointer) }

func (g *generator) declareCategory(file *jen.File, v *plan.Variable, name string, elements []string, texts jen.Code) {
	constants := make([]jen.Code, len(elements))
	for i, element := range elements {
		constants[i] = jen.Id(element)
	}
	file.Add(comment("%s is a value of %s. Zero is no value.", name, lang.Quote(v.Name)))
	file.Type().Id(name).Int().Line()
	if len(constants) > 0 { // an untrained engine has no classes yet
		constants[0] = jen.Id(elements[0]).Id(name).Op("=").Iota().Op("+").Lit(1)
		file.Const().Defs(constants...).Line()
	}
	file.Var().Add(texts).Op("=").Add(g.literal(v.Elements)).Line()
	file.Add(comment("String returns the element's name in the model, or \"\" for no value."))
	file.Func().Params(jen.Id("c").Id(name)).Id("String").Params().String().Block(
		jen.If(jen.Id("c").Op("<").Lit(1).Op("||").Id("c").Op(">").Lit(len(elements))).Block(jen.Return(jen.Lit(""))),
		jen.Return(jen.Add(texts).Index(jen.Id("c").Op("-").Lit(1))),
	).Line()

	// These make encoding/json, flag and log/slog spell a category by name.
	file.Add(comment("MarshalText returns the element's name, so that JSON has that and not a number."))
	file.Func().Params(jen.Id("c").Id(name)).Id("MarshalText").Params().Params(jen.Index().Byte(), jen.Error()).Block(
		jen.Return(jen.Index().Byte().Call(jen.Id("c").Dot("String").Call()), jen.Nil()),
	).Line()
	set, args := any(record.SetOrdinal), []jen.Code{asOrdinal(jen.Id("c")), jen.String().Call(jen.Id("text")), texts}
	if v.Otherwise != "" {
		set, args = record.SetOrdinalOr, append(args, jen.Lit(v.Otherwise))
	}
	file.Add(comment("UnmarshalText takes an element's name as fzr run does, or \"\" for no value."))
	file.Func().Params(jen.Id("c").Op("*").Id(name)).Id("UnmarshalText").Params(jen.Id("text").Index().Byte()).Error().Block(
		jen.If(jen.Err().Op(":=").Add(g.function(set)).Call(args...), jen.Err().Op("!=").Nil()).Block(
			jen.Return(jen.Qual("fmt", "Errorf").Call(jen.Lit("%s %w"), jen.Lit(lang.Quote(v.Name)), jen.Err()))),
		jen.Return(jen.Nil()),
	).Line()
}
