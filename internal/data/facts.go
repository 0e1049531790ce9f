package data

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// FactsColumn is where a record lists its facts.
var FactsColumn = Column{Name: "facts", Variable: "facts", Silent: true}

// FactReader reads records' facts, for one goroutine.
type FactReader struct {
	column    int // FactsColumn's, among the reader's
	relations map[string]*plan.Relation
	byHeading map[string]*plan.Relation // a cache; nil for a name that is no relation's
	values    []facts.Value
	skip      func(name string)

	// Required are the relations that a record without a list "facts" must each have a column for.
	Required []*plan.Relation
}

// NewFactReader returns a reader for the input relations of a model. It calls skip
// for each fact of another relation.
func NewFactReader(model *plan.Model, column int, skip func(name string)) *FactReader {
	f := &FactReader{column: column, skip: skip, relations: map[string]*plan.Relation{}, byHeading: map[string]*plan.Relation{}}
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
func (f *FactReader) listedIn(field *Field) *plan.Relation {
	if field.JSON != "null" && !strings.HasPrefix(trim(field.Text), "[") {
		return nil
	}
	return f.headed(field.Name)
}

func (f *FactReader) headed(name string) *plan.Relation {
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
func (f *FactReader) Read(list []plan.Fact, record *Record) (_ []plan.Fact, err error) {
	f.values = f.values[:0]
	mixed := f.mixedList(record)
	var listed []*plan.Relation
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
func (f *FactReader) readList(list []plan.Fact, record *Record, field *Field, of *plan.Relation) ([]plan.Fact, error) {
	text := trim(field.Text)
	if text[0] != '[' || text != field.JSON && !isJSON(text) {
		return nil, record.Fault(field, shapeError(of))
	}
	for c := (&cursor{text, 1}); !c.take(']'); {
		start := c.at
		switch fact, err := f.fact(c, of); {
		case err != nil && text == field.JSON:
			return nil, record.faultAt(field.offset+start, err)
		case err != nil:
			return nil, record.Fault(field, err)
		case fact.Relation != nil && fact.Relation.Stored != nil:
			list = append(list, fact)
		}
	}
	return list, nil
}

func isJSON(text string) bool {
	_, deepest := extent(text)
	return deepest <= lang.MaxNesting && gjson.Valid(text)
}

// Unsupplied reads ahead until each of some relations has had a fact in a record,
// and returns the first that has not when the records end or too many are held.
func (f *FactReader) Unsupplied(r *Reader, relations []*plan.Relation) (*plan.Relation, error) {
	const mostHeld = 256 << 20
	awaited := map[*plan.Relation]bool{}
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
	return slices.MinFunc(slices.Collect(maps.Keys(awaited)), func(a, b *plan.Relation) int { return a.Number - b.Number }), nil
}
