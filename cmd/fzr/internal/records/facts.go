package records

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/lang/ir"
	"github.com/fzr-lang/fzr/runtime/kernel/facts"
)

// FactsColumn is where a record lists its facts.
var FactsColumn = Column{Name: "facts", Variable: "facts", Silent: true}

// FactReader reads records' facts, for one goroutine.
type FactReader struct {
	column    int // FactsColumn's, among the reader's
	relations map[string]*ir.Relation
	byHeading map[string]*ir.Relation // a cache; nil for a name that is no relation's
	values    []facts.Value
	skip      func(name string)

	// Required are the relations that a record without a list "facts" must each have a column for.
	Required []*ir.Relation
}

// NewFactReader returns a reader for the input relations of a model. It calls skip
// for each fact of another relation.
func NewFactReader(model *ir.Model, column int, skip func(name string)) *FactReader {
	f := &FactReader{column: column, skip: skip, relations: map[string]*ir.Relation{}, byHeading: map[string]*ir.Relation{}}
	for _, r := range model.InputRelations() {
		f.relations[r.Name] = r
	}
	return f
}

// CanList reports whether a reader's records have a place for facts.
func (f *FactReader) CanList(r *Reader) bool {
	return r.IsJSON() || r.places[f.column] >= 0 || slices.ContainsFunc(r.Header, func(name string) bool { return f.headed(name) != nil })
}

// Lists reports whether a record has a list of facts, even an empty one.
func (f *FactReader) Lists(record *Record) bool {
	return f.mixedList(record) != nil || slices.ContainsFunc(record.Fields, func(field Field) bool { return f.listedIn(&field) != nil })
}

// mixedList returns the field "facts", in which each fact names its relation.
func (f *FactReader) mixedList(record *Record) *Field {
	if field := record.Field(f.column); field != nil && !field.Empty() {
		return field
	}
	return nil
}

// listedIn returns the relation that a field is named for, if it holds a list. Go writes an empty one as null.
func (f *FactReader) listedIn(field *Field) *ir.Relation {
	if field.JSON != "null" && !strings.HasPrefix(trim(field.Text), "[") {
		return nil
	}
	return f.headed(field.Name)
}

func (f *FactReader) headed(name string) *ir.Relation {
	r, known := f.byHeading[name]
	if known || name == FactsColumn.Name {
		return r
	}
	if r = f.relations[name]; r == nil {
		for _, other := range slices.Sorted(maps.Keys(f.relations)) {
			if SameName(name, other) {
				r = f.relations[other]
			}
		}
	}
	if len(f.byHeading) < lookahead {
		f.byHeading[strings.Clone(name)] = r
	}
	return r
}

var errFactShape = errors.New(`facts are a list such as [["edge", "a", "b"], ["edge", "b", "c", {"degree": 0.8}]]`)

// Read appends a record's facts, which are valid until the next call.
func (f *FactReader) Read(list []ir.Fact, record *Record) (_ []ir.Fact, err error) {
	f.values = f.values[:0]
	mixed := f.mixedList(record)
	var listed []*ir.Relation
	for i := range record.Fields {
		field := &record.Fields[i]
		r := f.listedIn(field)
		if r != nil {
			listed = append(listed, r)
		}
		if field == mixed || r != nil && !field.Empty() {
			if list, err = f.readList(list, record, field, r); err != nil {
				return nil, err
			}
		}
	}
	for _, r := range f.Required {
		if mixed == nil && !slices.Contains(listed, r) {
			return nil, record.Fault(nil, fmt.Errorf(`the record has no list "facts", and no list %s`, shown(r.Name)))
		}
	}
	return list, nil
}

// readList appends the facts in a field, which are all of one relation unless that is nil.
func (f *FactReader) readList(list []ir.Fact, record *Record, field *Field, of *ir.Relation) (_ []ir.Fact, err error) {
	text := trim(field.Text)
	if text[0] != '[' || text != field.JSON && !isJSON(text) {
		return nil, record.Fault(field, shapeError(of))
	}
	gjson.Parse(text).ForEach(func(_, item gjson.Result) bool {
		var fact ir.Fact
		if fact, err = f.fact(item, of); err != nil && text == field.JSON {
			err = record.faultAt(field.offset+item.Index, err)
		} else if err != nil {
			err = record.Fault(field, err)
		} else if fact.Relation != nil && fact.Relation.Stored != nil {
			list = append(list, fact)
		}
		return err == nil
	})
	return list, err
}

func isJSON(text string) bool {
	_, deepest := extent(text)
	return deepest <= lang.MaxNesting && gjson.Valid(text)
}

// fact reads one fact, whose Relation is nil if it is skipped.
func (f *FactReader) fact(item gjson.Result, of *ir.Relation) (fact ir.Fact, err error) {
	if item.IsObject() && of != nil {
		return f.factByNames(item, of)
	} else if !item.IsArray() && of == nil {
		return fact, errFactShape
	}
	fact.Relation, fact.Degree = of, 1
	start, named, ended := len(f.values), of != nil, false
	// A lone value counts as a list of one.
	item.ForEach(func(_, part gjson.Result) bool {
		switch column := len(f.values) - start; {
		case !named && part.Type == gjson.String:
			if named, fact.Relation = true, f.relations[part.Str]; fact.Relation == nil {
				f.skip(part.Str)
				return false
			}
		case !named || ended || part.Type == gjson.Null || part.IsArray():
			err = shapeError(of)
		case part.IsObject():
			ended, err = true, qualify(&fact, part)
		case column >= len(fact.Relation.Columns):
			f.values = append(f.values, facts.Value{})
			return false
		default:
			var v facts.Value
			field := jsonField(part)
			v, err = factValue(fact.Relation, column, &field)
			f.values = append(f.values, v)
		}
		return err == nil
	})
	switch fact.Args = f.values[start:]; {
	case err == nil && !named:
		err = errFactShape
	case err == nil && fact.Relation != nil && len(fact.Args) != len(fact.Relation.Columns):
		err = fmt.Errorf("%s does not fit %s", shown(item.Raw), fact.Relation.Signature())
	}
	return fact, err
}

// factByNames reads an object with a member for each column, and perhaps a degree.
func (f *FactReader) factByNames(object gjson.Result, of *ir.Relation) (fact ir.Fact, err error) {
	members := map[string]gjson.Result{}
	object.ForEach(func(key, value gjson.Result) bool {
		members[key.Str] = value
		if _, taken := members[nameKey(key.Str)]; !taken {
			members[nameKey(key.Str)] = value
		}
		return true
	})
	start := len(f.values)
	for i, column := range of.Columns {
		member, exact := members[column.Name]
		if !exact {
			member = members[nameKey(column.Name)]
		}
		if member.Type == gjson.Null || member.Type == gjson.JSON {
			return fact, fmt.Errorf("%s has no value for %s of %s", shown(object.Raw), lang.Quote(column.Name), of.Signature())
		}
		field := jsonField(member)
		v, err := factValue(of, i, &field)
		if err != nil {
			return fact, err
		}
		f.values = append(f.values, v)
	}
	fact = ir.Fact{Relation: of, Args: f.values[start:], Degree: 1}
	if degree := members["degree"]; degree.Type != gjson.Null && !hasDegreeColumn(of) {
		field := jsonField(degree)
		fact.Degree, err = factDegree(&field)
	}
	return fact, err
}

func hasDegreeColumn(r *ir.Relation) bool {
	return slices.ContainsFunc(r.Columns, func(column ir.Column) bool { return nameKey(column.Name) == "degree" })
}

func shapeError(of *ir.Relation) error {
	if of == nil {
		return errFactShape
	}
	return fmt.Errorf("%s is a JSON list, with an object or a list of values for each fact", of.Signature())
}

func jsonField(value gjson.Result) Field {
	if value.Type == gjson.String {
		return Field{Text: value.Str, JSON: value.Raw, decimal: decimal{mark: '.'}}
	}
	return Field{Text: value.Raw, JSON: value.Raw}
}

// qualify reads {"degree": 0.8} or {"not": true}.
func qualify(fact *ir.Fact, object gjson.Result) (err error) {
	members := 0
	object.ForEach(func(key, value gjson.Result) bool {
		switch members++; {
		case members == 1 && key.Str == "degree":
			field := jsonField(value)
			fact.Degree, err = factDegree(&field)
		case members == 1 && key.Str == "not" && value.IsBool():
			if fact.Denied = value.Bool(); fact.Denied {
				fact.Degree = 0
			}
		default:
			err = fmt.Errorf(`a fact ends in {"degree": 0.8} or {"not": true}, and not in %s`, shown(object.Raw))
		}
		return err == nil
	})
	return err
}

// Unsupplied reads ahead until each of some relations has had a fact in a record,
// and returns the first that has not when the records end or too many are held.
func (f *FactReader) Unsupplied(r *Reader, relations []*ir.Relation) (*ir.Relation, error) {
	const mostHeld = 256 << 20
	awaited := map[*ir.Relation]bool{}
	for _, relation := range relations {
		awaited[relation] = true
	}
	record := &Record{reader: r}
	for i, held := 0, 0; len(awaited) > 0 && held < mostHeld && f.CanList(r); i++ {
		next, err := r.peek(i)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if held += len(next.text) + 32; record.read(next, r.decimal) && record.Err == nil {
			listed, _ := f.Read(nil, record) // a faulty record is reported in its turn
			for _, fact := range listed {
				delete(awaited, fact.Relation)
			}
		}
	}
	if len(awaited) == 0 {
		return nil, nil
	}
	return slices.MinFunc(slices.Collect(maps.Keys(awaited)), func(a, b *ir.Relation) int { return a.Number - b.Number }), nil
}

// Facts adds a list of facts, shaped as a record's are except in a table.
func (r *Rows) Facts(list iter.Seq[ir.Fact]) {
	if r.writer.Format == Table {
		r.next()
		r.appendText(spellFacts(list))
		return
	}
	json := Rows{writer: &Writer{Layout: Layout{Format: JSONLines}}, text: []byte{'['}}
	for fact := range list {
		if len(json.text) > 1 {
			json.text = append(json.text, ',')
		}
		json.text = appendJSONString(append(json.text, '['), fact.Relation.Name)
		for _, arg := range fact.Args {
			json.text = append(json.text, ',')
			json.appendArgument(arg)
		}
		if fact.Degree < 1 {
			json.text = append(json.text, `,{"degree":`...)
			json.appendNumber(fact.Degree)
			json.text = append(json.text, '}')
		}
		json.text = append(json.text, ']')
	}
	if r.next(); r.writer.Format == JSONLines {
		r.text = append(append(r.text, json.text...), ']')
	} else {
		r.appendText(string(append(json.text, ']')))
	}
}

// spellFacts writes facts as a model does, since a table is for people.
func spellFacts(list iter.Seq[ir.Fact]) string {
	var atoms []string
	for fact := range list {
		atom := fact.Atom()
		if fact.Degree < 1 {
			atom += fmt.Sprintf(" with %.6g", fact.Degree)
		}
		atoms = append(atoms, atom)
	}
	return "[" + strings.Join(atoms, ", ") + "]"
}

// Argument adds a fact's text or number.
func (r *Rows) Argument(v facts.Value) {
	r.next()
	r.appendArgument(v)
}

func (r *Rows) appendArgument(v facts.Value) {
	if v.IsNumber {
		r.appendNumber(v.Number)
	} else {
		r.appendText(v.Text)
	}
}
