// Package data reads records, binds them to a model, and writes results.
//
// # Binding
//
// A [Binder] turns a record of any origin into a plan.Record, which a machine takes:
//
//	binder, record := data.NewBinder(model), model.NewRecord()
//	err := binder.Row(&record, row)   // a table's row, a JSON object or name=value arguments
//	err = binder.Map(&record, values) // a Go map
//	machine.SetRecord(record)
//
// An [Evaluator] does both steps in one call, and keeps the state of each id. Where people
// edit a record piece by piece, [Binder.SetText] and [Binder.SetExpr] set one input, and
// [Binder.ParseFacts] reads facts as a model writes them. All origins share one set of
// refusals. What depends on the kind of a value is in input.go. Ranges are steps of the
// plan, so that generated code checks them in the same way.
//
// # Reading
//
// A [Reader] only finds where records end, and hands them out in batches. Taking a
// batch apart is the costly step, and any goroutine may do it; [Process] does so on
// several and keeps the order. Nothing but layout depends on where a batch ends.
//
// encoding/csv and encoding/json can do neither step apart from the other, nor go
// on after every faulty record, so the package finds the ends and the cells itself.
package data

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Binder fills records for one model, on one goroutine. The facts that it puts in a
// record are valid until it binds the next; plan.Record.Clone keeps them.
type Binder struct {
	// Required are the relations of which each record must list the facts, if only as an
	// empty list. At first they are all that the model reads and has no facts of.
	Required []*plan.Relation
	// Store, if set, holds shared facts. What it supplies is required no longer.
	Store *facts.Store
	// ByName says that a list "facts" supplies only the relations that it names. It is for a model
	// whose records share other facts, where one that is left out is most likely forgotten.
	ByName bool
	// Unlisted, if set, is the error of a row that lists no facts at all.
	Unlisted error
	// Skip, if set, is told of each fact in a row that is of no input relation. Otherwise that
	// is an error, as it always is in a Go map.
	Skip func(relation string)

	model     *plan.Model
	inputs    []input
	relations map[string]*plan.Relation // the input relations
	byHeading map[string]meaning        // a cache
	values    []facts.Value             // the arguments of the record's facts
}

// NewBinder returns a binder for a model's inputs and input relations.
func NewBinder(model *plan.Model) *Binder {
	b := &Binder{model: model, relations: map[string]*plan.Relation{}, byHeading: map[string]meaning{}}
	for _, v := range model.Inputs {
		b.inputs = append(b.inputs, newInput(v))
	}
	for _, r := range model.InputRelations() {
		if b.relations[r.Name] = r; model.AwaitsFacts(r) {
			b.Required = append(b.Required, r)
		}
	}
	return b
}

// Clone returns a binder with the same settings, for another goroutine.
func (b *Binder) Clone() *Binder {
	clone := *b
	clone.byHeading, clone.values = map[string]meaning{}, nil
	return &clone
}

// Columns returns what a reader must look for. Its Options.Columns must start with them.
func (b *Binder) Columns() (columns []Column) {
	for i := range b.inputs {
		columns = append(columns, b.inputs[i].column())
	}
	if len(b.relations) > 0 {
		lists := FactsColumn
		lists.model = b.model
		columns = append(columns, lists)
	}
	return columns
}

// Row fills a record from a row of a reader. Its error names the place.
func (b *Binder) Row(to *plan.Record, row *Record) (err error) {
	if row.Err != nil {
		return row.Err
	}
	b.heedStore()
	for i := range b.inputs {
		in, field := &b.inputs[i], row.Field(i)
		if field == nil && !in.Optional {
			return row.Fault(nil, in.fault(fmt.Errorf("is missing: %w", row.reader.columns.lacking(i, row.names()))))
		}
		if in.Kind == plan.Signal && row.reader.wide[i] != nil {
			samples, err := row.wideSamples(row.reader.wide[i])
			if to.SetSignal(in.Variable, samples); err != nil {
				return err
			}
		} else if err := in.setField(to, field); err != nil {
			return row.Fault(field, in.fault(err))
		}
	}
	if len(b.relations) == 0 {
		return nil
	}
	if b.Unlisted != nil && !b.lists(row) {
		return row.Fault(nil, b.Unlisted)
	}
	to.Facts, err = b.RowFacts(to.Facts[:0], row)
	return err
}

// Values is Row, and then returns the record as Map takes it, with the row's id.
func (b *Binder) Values(to *plan.Record, row *Record) (map[string]any, error) {
	if err := b.Row(to, row); err != nil {
		return nil, err
	}
	values := make(map[string]any, len(b.inputs))
	if id := row.ID(); id != nil {
		values[idColumn.Name] = strings.Clone(id.Text)
	}
	if len(b.relations) > 0 {
		list := FactsOf(slices.Values(to.Facts))
		if b.ByName {
			list = Supplying(list, b.Required)
		}
		values[FactsColumn.Name] = list
	}
	for _, in := range b.inputs {
		if given := Value(to, in.Variable); given != nil || in.Name == idColumn.Name {
			values[in.Name] = given
		}
	}
	return values, nil
}

// Locate gives a machine's error its place in a row: an input's field, or else the row.
func (b *Binder) Locate(row *Record, err error) error {
	if fault, ok := errors.AsType[*value.Fault](err); ok {
		for i, in := range b.inputs {
			// A set's fault names its element too: x.b.
			if rest, ok := strings.CutPrefix(fault.Variable, lang.Quote(in.Name)); ok && (rest == "" || rest[0] == '.') {
				return row.Fault(row.Field(i), err)
			}
		}
	}
	return row.Fault(nil, err)
}

// Open starts to read rows for the binder, from a file or, for "", from the arguments alone.
// It refuses at once what would make every row bad, and an input relation that would be empty
// by oversight. It sets Required and Unlisted, so clone the binder after it. The notes are
// about columns that the file lacks and need not have.
func (b *Binder) Open(ctx context.Context, path string, options Options, folder *Folder) (r *Reader, notes []error, err error) {
	if path == "" {
		r = Single(options)
	} else if err := b.checkArguments(options.Arguments); err != nil {
		return nil, nil, err
	} else if r, err = Open(ctx, path, options); errors.Is(err, ErrEmpty) && len(folder.Lacking) > 0 {
		return nil, nil, fmt.Errorf("%w, and %w", err, folder.Unsupplied(folder.Lacking[0]))
	} else if err != nil {
		return nil, nil, err
	}
	if notes, err = r.CheckColumns(); err == nil {
		err = b.CheckSupply(r, folder)
	}
	if err != nil {
		r.Close()
		return nil, nil, err
	}
	return r, notes, nil
}

// CheckSupply finds where the facts that a folder lacks will come from. With no folder
// every row must list them, and with one it is enough that some row does.
func (b *Binder) CheckSupply(r *Reader, folder *Folder) error {
	if b.Required, b.Unlisted = nil, nil; len(folder.Lacking) == 0 {
		return nil
	}
	if folder.Dir == "" && b.canList(r) {
		b.Unlisted, b.Required, b.ByName = folder.Unsupplied(folder.Lacking[0]), folder.Lacking, folder.Shared
		for _, rename := range r.options.Renames {
			if name := folder.Lacking[0].Name; SameName(rename.Name, name) {
				b.Unlisted = fmt.Errorf("nothing supplies the input relation %s: the record has no list %q", lang.Quote(name), rename.Heading)
			}
		}
		return nil
	}
	relation, err := b.firstUnsupplied(r, folder.Lacking)
	if relation != nil {
		return folder.Unsupplied(relation)
	}
	return err
}

// checkArguments reports an argument that would make every record bad.
func (b *Binder) checkArguments(arguments []Field) error {
	record := b.model.NewRecord()
	for _, in := range b.inputs {
		if i := slices.IndexFunc(arguments, func(f Field) bool { return f.Name == in.Column }); i >= 0 {
			if err := in.setField(&record, &arguments[i]); err != nil {
				return in.fault(err)
			}
		}
	}
	return nil
}

// Map fills a record from Go values, or from what encoding/json has decoded. An input is
// under its exact name or its column, which may lead into nested maps. Any other name is an
// error, except "id", "facts" and a relation's, or a misspelt optional input would pass as absent.
func (b *Binder) Map(to *plan.Record, values map[string]any) (err error) {
	b.heedStore()
	if to.Facts = to.Facts[:0]; len(b.Required) == 0 && b.plainNumbers(to.Cells, values) {
		return nil
	}
	used := 0
	if len(b.relations) > 0 {
		if to.Facts, used, err = b.mapFacts(to.Facts, values); err != nil {
			return err
		}
	}
	for i := range b.inputs {
		in := &b.inputs[i]
		given, present := values[in.Name]
		if present {
			used++
		} else {
			given = member(values, in.Column)
		}
		if err := in.setValue(to, given); err != nil {
			return in.fault(err)
		}
	}
	if used < len(values) {
		return b.checkNames(values)
	}
	return nil
}

// plainNumbers is the short way for a map that is just a float64 for each input.
func (b *Binder) plainNumbers(cells []float64, values map[string]any) bool {
	for _, input := range b.model.Inputs {
		if input.Kind != plan.Number || input.Time != nil {
			return false
		}
		x, ok := values[input.Name].(float64)
		if !ok || math.IsNaN(x) {
			return false
		}
		cells[input.Given] = x
	}
	return len(values) == len(b.inputs)
}

// membersOf returns those of a map, or the items of a list by their places.
func membersOf(value any) map[string]any {
	list, isList := value.([]any)
	if !isList {
		return asMap(value)
	}
	items := map[string]any{}
	for i, item := range list {
		items[strconv.Itoa(i)] = item
	}
	return items
}

// member finds a column such as a.b.c in nested maps, or returns nil.
func member(values map[string]any, column string) any {
	given := values[column]
	for at := 0; at < len(column) && given == nil; at++ {
		if column[at] == '.' {
			given = member(membersOf(values[column[:at]]), column[at+1:])
		}
	}
	return given
}

func (b *Binder) checkNames(values map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if v := b.model.Named[name]; v != nil && v.Syntax.Role == lang.Input && name != FactsColumn.Name {
			continue
		}
		reads := func(in input) bool {
			return in.Name == name || in.Column == name || strings.HasPrefix(in.Column, name+".") && (values[name] == nil || membersOf(values[name]) != nil)
		}
		if given, typed := values[name].([]Fact); typed && name == FactsColumn.Name {
			if _, err := b.AppendFacts(nil, given); err != nil {
				return err
			}
		} else if name != idColumn.Name && b.relations[name] == nil && (name != FactsColumn.Name || len(b.relations) == 0) && !slices.ContainsFunc(b.inputs, reads) {
			var names []string
			for _, in := range b.inputs {
				names = append(names, in.Name)
			}
			return lang.Hinted(fmt.Errorf("there is no input %q", name), name, names)
		}
	}
	for _, in := range b.inputs {
		if in.Column != in.Name && values[in.Name] != nil && member(values, in.Column) != nil && b.model.Named[in.Column] == nil {
			return fmt.Errorf("%s is given twice, under its name and as %q", lang.Quote(in.Name), in.Column)
		}
	}
	return nil
}

func (b *Binder) input(v *plan.Variable) *input { return &b.inputs[slices.Index(b.model.Inputs, v)] }

// SetText sets one input as the argument name=text does. The empty text is no value.
func (b *Binder) SetText(to *plan.Record, input *plan.Variable, text string) error {
	in := b.input(input)
	return in.fault(in.setField(to, &Field{Text: text, decimal: decimal{mark: '.'}}))
}

// SetExpr sets one input as `given name = e` does in a test. Its error is a lang.Diagnostics.
func (b *Binder) SetExpr(to *plan.Record, input *plan.Variable, e lang.Expr) error {
	return b.input(input).setExpr(to, e)
}
