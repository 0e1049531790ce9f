package data

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	notation "github.com/fzr-lang/fzr/internal/kernel/record"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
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
	return r.IsJSON() || r.places[len(b.inputs)] >= 0 || slices.ContainsFunc(r.Header, func(name string) bool { return b.headed(r.options.NameOf(name)) != nil })
}

// Heeds reports whether a reader's records have anything for the model.
func (b *Binder) Heeds(r *Reader) bool {
	t, isTable := r.syntax.(*table)
	return !isTable || len(b.relations) > 0 && b.canList(r) || slices.ContainsFunc(r.places, func(place int) bool { return 0 <= place && place < t.width })
}

// lists reports whether a record has a list of facts, even an empty one.
func (b *Binder) lists(record *Record) bool {
	return b.mixedList(record) != nil || slices.ContainsFunc(record.Fields, func(field Field) bool { return b.listedIn(record, &field) != nil })
}

// mixedList returns the field "facts", in which each fact names its relation.
func (b *Binder) mixedList(record *Record) *Field {
	if field := record.Field(len(b.inputs)); field != nil && !field.Empty() {
		return field
	}
	return nil
}

// listedIn returns the relation that a field is named for, if it holds a list. A null supplies
// nothing, since that is what a failed look-up gives.
func (b *Binder) listedIn(record *Record, field *Field) *plan.Relation {
	if !strings.HasPrefix(trim(field.Text), "[") {
		return nil
	}
	return b.headed(record.reader.options.NameOf(field.Name))
}

// checkUnlisted refuses a field that nothing reads, and that looks meant to give facts.
func (b *Binder) checkUnlisted(record *Record, place int) error {
	field := &record.Fields[place]
	switch meant := b.meaning(record.reader.options.NameOf(field.Name)); {
	case meant == (meaning{}) || field.Empty() || slices.Contains(record.places, place):
		return nil
	case meant.named != nil:
		return shapeError(meant.named)
	case strings.HasPrefix(trim(field.Text), "["):
		return fmt.Errorf("%s may mean %s, whose facts would be passed over; rename it either way", shown(field.Name), meant.resembled)
	}
	return nil
}

// A meaning is the input relation that a name stands for, or else the name of the list that it may misspell.
type meaning struct {
	named     *plan.Relation
	resembled string
}

func (b *Binder) headed(name string) *plan.Relation { return b.meaning(name).named }

func (b *Binder) meaning(name string) meaning {
	meant, known := b.byHeading[name]
	if known || name == FactsColumn.Name || len(name) > longestWords {
		return meant
	}
	if r := relationNamed(b.model, name); r != nil {
		meant.named = b.relations[r.Name]
	} else {
		for _, other := range append(slices.Sorted(maps.Keys(b.relations)), FactsColumn.Name) {
			if notation.Resembles(name, other) {
				meant.resembled = other
			}
		}
	}
	if len(b.byHeading) < lookahead {
		b.byHeading[strings.Clone(name)] = meant
	}
	return meant
}

var errFactShape = errors.New(`facts are a list such as [["edge", "a", "b"], ["edge", "b", "c", {"degree": 0.8}]]`)

// RowFacts appends a record's facts, which are valid until the next call.
func (b *Binder) RowFacts(list []plan.Fact, record *Record) (_ []plan.Fact, err error) {
	b.values = b.values[:0]
	mixed := b.mixedList(record)
	var listed []*plan.Relation
	for i := range record.Fields {
		field := &record.Fields[i]
		r := b.listedIn(record, field)
		if r != nil {
			listed = append(listed, r)
		} else if err := b.checkUnlisted(record, i); err != nil {
			return nil, record.Fault(field, err)
		}
		if field == mixed || r != nil {
			var at int
			if list, at, err = b.readList(list, field, r); err != nil && at > 0 {
				return nil, record.faultAt(field.offset+at, err)
			} else if err != nil {
				return nil, record.Fault(field, err)
			}
		}
	}
	for _, r := range b.Required {
		if !slices.Contains(listed, r) && (mixed == nil || b.ByName && !hasFactOf(list, r)) {
			return nil, record.Fault(nil, fmt.Errorf(`nothing supplies the input relation %s; give the record a list %q, even an empty one`, lang.Quote(r.Name), r.Name))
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

// firstUnsupplied reads ahead until each of some relations has had a fact or a list of its own in a record,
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
			for i := range record.Fields {
				delete(awaited, b.listedIn(record, &record.Fields[i]))
			}
		}
	}
	if len(awaited) == 0 {
		return nil, nil
	}
	return slices.MinFunc(slices.Collect(maps.Keys(awaited)), func(a, b *plan.Relation) int { return a.Number - b.Number }), nil
}

// Fact is a row of a relation, as a Go program writes it. It is certain unless With gives it a degree.
type Fact struct {
	Relation string
	Args     []any // a string for a text column, and any Go number for one of numbers

	degree float64
	graded bool
	denied bool
	rest   uint64 // as in a plan.Fact
	none   bool   // it only says that its relation is supplied
}

// NoFacts returns the entry for a list of facts that says that a relation may be empty.
func NoFacts(relation string) Fact { return Fact{Relation: relation, none: true} }

// Unmentioned returns those of some relations of which a list has neither a fact nor NoFacts.
func Unmentioned(relations []*plan.Relation, list []Fact) []*plan.Relation {
	return slices.DeleteFunc(slices.Clone(relations), func(r *plan.Relation) bool { return mentions(list, r) })
}

func mentions(list []Fact, r *plan.Relation) bool {
	return slices.ContainsFunc(list, func(f Fact) bool { return f.Relation == r.Name })
}

// Supplying adds NoFacts to a list for each of some relations that it does not mention.
func Supplying(list []Fact, relations []*plan.Relation) []Fact {
	for _, r := range Unmentioned(relations, list) {
		list = append(list, NoFacts(r.Name))
	}
	return list
}

func hasFactOf(list []plan.Fact, r *plan.Relation) bool {
	return slices.ContainsFunc(list, func(f plan.Fact) bool { return f.Relation == r })
}

// With returns the fact with a degree in 0..1. Degree 0 is absence.
func (f Fact) With(degree float64) Fact {
	if f.degree, f.graded = degree, degree != 1; !f.graded {
		f.degree = 0 // so that equal facts compare equal
	}
	return f
}

// Not returns the fact as one that is known to be false. To rules and clauses it
// is absent, but it contradicts a fuzzy pattern that asks for it.
func (f Fact) Not() Fact {
	f.degree, f.graded, f.denied = 0, true, true
	return f
}

// Degree returns the fact's degree.
func (f Fact) Degree() float64 {
	if f.graded {
		return f.degree
	}
	return 1
}

// FactsOf returns a model's facts in Go's values. The list is never nil.
func FactsOf(all iter.Seq[plan.Fact]) []Fact {
	list := []Fact{}
	for fact := range all {
		args := make([]any, len(fact.Args))
		for i, arg := range fact.Args {
			if args[i] = arg.Text; fact.Relation.Columns[i].IsTime {
				args[i] = clock.Time(arg.Number)
			} else if arg.IsNumber {
				args[i] = arg.Number
			}
		}
		list = append(list, Fact{Relation: fact.Relation.Name, Args: args, denied: fact.Denied, rest: fact.Rest}.With(fact.Degree))
	}
	return list
}

// AppendFacts checks facts against the model, and appends those that it needs. They stay valid.
func (b *Binder) AppendFacts(list []plan.Fact, given []Fact) ([]plan.Fact, error) {
	var values []facts.Value
	err := b.EachFact(given, func(fact plan.Fact, none bool) error {
		if !none {
			values = append(values[len(values):], fact.Args...)
			fact.Args = values
			list = append(list, fact)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return list, nil
}

// EachFact is AppendFacts for a visitor, which also hears of NoFacts. A fact's Args are valid
// until the next. Several goroutines may call it at once.
func (b *Binder) EachFact(given []Fact, visit func(fact plan.Fact, none bool) error) error {
	var r *plan.Relation
	var values []facts.Value
	for i, fact := range given {
		if r == nil || r.Name != fact.Relation {
			if r = b.relations[fact.Relation]; r == nil {
				return b.noRelation(fact.Relation)
			}
		}
		if !fact.none && len(fact.Args) != len(r.Columns) {
			return fmt.Errorf("fact %d has %d arguments, and its relation reads %s", i, len(fact.Args), r.Signature())
		}
		if degree := fact.Degree(); !(0 <= degree && degree <= 1) {
			return fmt.Errorf("fact %d, of %s, has a degree outside 0..1", i, lang.Quote(r.Name))
		}
		values = slices.Grow(values[:0], len(fact.Args))
		for j, arg := range fact.Args {
			v, fits := argument(arg, r.Columns[j])
			if given := reflect.ValueOf(arg); !fits && r.Columns[j].IsNumber && (given.CanInt() || given.CanUint()) {
				return fmt.Errorf("fact %d has %v for %s, %w", i, arg, lang.Quote(r.Columns[j].Name), notation.ErrRounded)
			} else if !fits {
				return fmt.Errorf("fact %d has the %T %[2]v for %s, in %s", i, arg, lang.Quote(r.Columns[j].Name), r.Signature())
			}
			values = append(values, v)
		}
		if r.Stored == nil {
			continue
		}
		if err := visit(plan.Fact{Relation: r, Args: values, Degree: fact.Degree(), Denied: fact.denied && fact.Degree() == 0, Rest: fact.rest}, fact.none); err != nil {
			return err
		}
	}
	return nil
}

func (b *Binder) noRelation(name string) error {
	return lang.Hinted(fmt.Errorf("there is no input relation %q", name), name, slices.Sorted(maps.Keys(b.relations)))
}

func argument(arg any, column plan.Column) (facts.Value, bool) {
	if column.IsTime {
		if t, ok := arg.(time.Time); ok {
			return facts.Value{Number: clock.Seconds(t), IsNumber: true}, !t.IsZero()
		}
		x, err := clock.Reading{}.Parse(FieldOf(arg).Text)
		return facts.Value{Number: x, IsNumber: true}, err == nil
	}
	if given := reflect.ValueOf(arg); given.Kind() == reflect.String {
		return facts.Value{Text: given.String()}, !column.IsNumber
	}
	x, isNumber := asNumber(arg)
	return facts.Value{Number: x, IsNumber: true}, isNumber && column.IsNumber && value.IsFinite(x)
}

// mapFacts appends the facts in a map, and counts the entries that hold them.
// Lists other than a []Fact are read as the JSON that they stand for.
func (b *Binder) mapFacts(list []plan.Fact, values map[string]any) (_ []plan.Fact, used int, err error) {
	b.values = b.values[:0]
	read := func(given any, of *plan.Relation) {
		if used++; err != nil || given == nil {
			return
		}
		if typed, ok := given.([]Fact); ok {
			list, err = b.AppendFacts(list, typed)
		} else if field, isJSON := fieldOf(given); !isJSON {
			err = shapeError(of)
		} else if !field.Empty() {
			skip := b.Skip
			b.Skip = nil
			list, _, err = b.readList(list, &field, of)
			b.Skip = skip
		}
	}
	mixed := values[FactsColumn.Name]
	typed, _ := mixed.([]Fact)
	if mixed != nil {
		read(mixed, nil)
	}
	for _, r := range b.model.Relations {
		if r.Role != lang.Input {
			continue
		}
		given, listed := values[r.Name]
		if listed = listed && r.Name != FactsColumn.Name; listed {
			read(given, r)
		}
		if err == nil && (!listed || given == nil) && slices.Contains(b.Required, r) && (mixed == nil || b.ByName && !mentions(typed, r) && !hasFactOf(list, r)) {
			err = Unsupplied(r)
		}
	}
	return list, used, err
}

// Unsupplied is the error of a Go program's record that lists no facts of a required relation.
func Unsupplied(r *plan.Relation) error {
	return fmt.Errorf(`nothing supplies the input relation %s; put its facts in Options.Facts or under "facts", or NoFacts(%q) if it has none`, lang.Quote(r.Name), r.Name)
}

// ParseFacts reads lines of facts as a test gives them. They stay valid.
func (b *Binder) ParseFacts(text string) (list []plan.Fact, err error) {
	defer func() { b.values = nil }()
	b.values = nil
	for i, line := range strings.Split(text, "\n") {
		if line = strings.Trim(line, ",. \t\r"); line == "" || strings.HasPrefix(line, "//") {
			continue
		}
		if list, err = b.parseLine(list, line); err != nil {
			return nil, fmt.Errorf("line %d of the facts: %w", i+1, err)
		}
	}
	return list, nil
}

func (b *Binder) parseLine(list []plan.Fact, line string) ([]plan.Fact, error) {
	exprs, err := parser.ParseList(lang.NewSource("", line))
	if faults, ok := errors.AsType[lang.Diagnostics](err); ok {
		return nil, errors.New(faults[0].Message)
	}
	items := make([][]any, len(exprs))
	for i, e := range exprs {
		if items[i], err = asList(e); err != nil {
			return nil, err
		}
	}
	field, _ := fieldOf(items) // they are all texts
	list, _, err = b.readList(list, &field, nil)
	return list, err
}

var errFactSyntax = errors.New("a fact reads edge(a, b), edge(a, b) with 0.8, or not edge(a, b)")

// asList gives a fact the form that it has in JSON.
func asList(e lang.Expr) ([]any, error) {
	switch e := e.(type) {
	case *lang.With:
		list, err := asList(e.Fact)
		return append(list, map[string]any{"degree": lang.Text(e.Degree)}), err
	case *lang.Unary:
		if list, err := asList(e.X); e.Op == "not" {
			return append(list, map[string]any{"not": true}), err
		}
	case *lang.Name:
		return []any{e.Text}, nil
	case *lang.Call:
		list := []any{e.Func.Text}
		for _, arg := range e.Args {
			switch arg.(type) {
			case *lang.Name, *lang.String, *lang.Number:
				list = append(list, constantText(arg))
			default:
				return nil, errFactSyntax
			}
		}
		return list, nil
	}
	return nil, errFactSyntax
}

// FactsText writes facts as ParseFacts reads them, one to a line.
func FactsText(list []plan.Fact) string {
	lines := make([]string, len(list))
	for i, fact := range list {
		if lines[i] = fact.Atom(); fact.Denied {
			lines[i] = "not " + lines[i]
		} else if fact.Degree < 1 {
			lines[i] += " with " + lang.FormatNumber(fact.Degree)
		}
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), "\ufffd", `\ufffd`) // the parser takes a bare one for a wrong encoding
}
