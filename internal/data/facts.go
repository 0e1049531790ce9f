package data

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// FactsColumn is where a record lists its facts. Among a binder's Columns it follows the inputs.
var FactsColumn = Column{Name: "facts", Variable: "facts", Silent: true}

// NoteSkipped returns a Binder's Skip that names each relation once. Clones may share it.
func NoteSkipped(notef func(format string, args ...any)) func(relation string) {
	const most = 100
	var mutex sync.Mutex
	named := map[string]bool{}
	return func(name string) {
		mutex.Lock()
		defer mutex.Unlock()
		if named[name] || len(named) > most {
			return
		}
		if named[strings.Clone(name)] = true; len(named) > most {
			notef("the facts of yet more relations are skipped")
		} else {
			notef("%.60q is no input relation, and its facts are skipped", name)
		}
	}
}

// canList reports whether a reader's records have a place for facts.
func (b *Binder) canList(r *Reader) bool {
	return r.IsJSON() || r.places[len(b.inputs)] >= 0 || slices.ContainsFunc(r.Header, func(name string) bool { return b.headed(name) != nil })
}

// lists reports whether a record has a list of facts, even an empty one.
func (b *Binder) lists(record *Record) bool {
	return b.mixedList(record) != nil || slices.ContainsFunc(record.Fields, func(field Field) bool { return b.listedIn(&field) != nil })
}

// mixedList returns the field "facts", in which each fact names its relation.
func (b *Binder) mixedList(record *Record) *Field {
	if field := record.Field(len(b.inputs)); field != nil && !field.Empty() {
		return field
	}
	return nil
}

// listedIn returns the relation that a field is named for, if it holds a list. Go writes an empty one as null.
func (b *Binder) listedIn(field *Field) *plan.Relation {
	if field.JSON != "null" && !strings.HasPrefix(trim(field.Text), "[") {
		return nil
	}
	return b.headed(field.Name)
}

func (b *Binder) headed(name string) *plan.Relation {
	r, known := b.byHeading[name]
	if known || name == FactsColumn.Name {
		return r
	}
	if r = b.relations[name]; r == nil {
		for _, other := range slices.Sorted(maps.Keys(b.relations)) {
			if SameName(name, other) {
				r = b.relations[other]
			}
		}
	}
	if len(b.byHeading) < lookahead {
		b.byHeading[strings.Clone(name)] = r
	}
	return r
}

var errFactShape = errors.New(`facts are a list such as [["edge", "a", "b"], ["edge", "b", "c", {"degree": 0.8}]]`)

// RowFacts appends a record's facts, which are valid until the next call.
func (b *Binder) RowFacts(list []plan.Fact, record *Record) (_ []plan.Fact, err error) {
	b.values = b.values[:0]
	mixed := b.mixedList(record)
	var listed []*plan.Relation
	for i := range record.Fields {
		field := &record.Fields[i]
		r := b.listedIn(field)
		if r != nil {
			listed = append(listed, r)
		}
		if field == mixed || r != nil && !field.Empty() {
			var at int
			if list, at, err = b.readList(list, field, r); err != nil && at > 0 {
				return nil, record.faultAt(field.offset+at, err)
			} else if err != nil {
				return nil, record.Fault(field, err)
			}
		}
	}
	for _, r := range b.Required {
		if mixed == nil && !slices.Contains(listed, r) {
			return nil, record.Fault(nil, fmt.Errorf(`the record has no list "facts", and no list %s`, shown(r.Name)))
		}
	}
	return list, nil
}

// readList appends the facts in a field, which are all of one relation unless that is nil.
// With an error it returns the offset of the fact in the field's JSON, or 0.
func (b *Binder) readList(list []plan.Fact, field *Field, of *plan.Relation) (_ []plan.Fact, at int, err error) {
	text := trim(field.Text)
	if text[0] != '[' || text != field.JSON && !isJSON(text) {
		return nil, 0, shapeError(of)
	}
	for c := (&cursor{text, 1}); !c.take(']'); {
		start := c.at
		switch fact, err := b.fact(c, of); {
		case err != nil && text == field.JSON:
			return nil, start, err
		case err != nil:
			return nil, 0, err
		case fact.Relation != nil && fact.Relation.Stored != nil:
			list = append(list, fact)
		}
	}
	return list, 0, nil
}

func isJSON(text string) bool {
	_, deepest := extent(text)
	return deepest <= lang.MaxNesting && gjson.Valid(text)
}

// firstUnsupplied reads ahead until each of some relations has had a fact in a record,
// and returns the first that has not when the records end or too many are held.
func (b *Binder) firstUnsupplied(r *Reader, relations []*plan.Relation) (*plan.Relation, error) {
	const mostHeld = 256 << 20
	awaited := map[*plan.Relation]bool{}
	for _, relation := range relations {
		awaited[relation] = true
	}
	record := &Record{reader: r}
	for i, held := 0, 0; len(awaited) > 0 && held < mostHeld && b.canList(r); i++ {
		next, err := r.peek(i)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if held += len(next.text) + 32; record.read(next, r.decimal) && record.Err == nil {
			listed, _ := b.RowFacts(nil, record) // a faulty record is reported in its turn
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
