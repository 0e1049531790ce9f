package fzr

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"maps"
	"os"
	"slices"

	"golang.org/x/text/encoding"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Record holds values by their variables' exact names:
//
//   - any Go number for a number, or a bool for one on 0..1;
//   - a string for an element or a name;
//   - a time.Time for a time, or a string as a data file has it;
//   - a []float64 for the degrees of a set, the corners of a fuzzy number or the
//     samples of a signal;
//   - a sorted []Fact for an output that holds facts;
//   - nil, or no entry, for no value.
//
// The facts of all input relations are one []Fact, under "facts". An "id" is passed over,
// and any other name that is no input is an error.
//
// A record may also be what encoding/json has decoded: an input under its column, which
// may lie in nested maps, any list as a []any, and facts in the lists that fzr run takes.
type Record map[string]any

// Kind is the kind of value that a variable holds.
type Kind string

// The kinds, each with its Go type in a Record.
const (
	Number      Kind = "number"   // float64
	Category    Kind = "category" // string: one of the Elements
	Set         Kind = "set"      // []float64: a degree for each of the Elements
	FuzzyNumber Kind = "fuzzy"    // []float64: four corners
	Name        Kind = "name"     // string
	Time        Kind = "time"     // time.Time; as a float, the seconds since 1970
	Facts       Kind = "facts"    // []Fact, of the Relations
	Signal      Kind = "signal"   // []float64: any number of samples
	Curve       Kind = "curve"    // []float64: a value for each of the Cells
)

// Variable describes an input or an output.
type Variable struct {
	Name      string
	Kind      Kind
	Column    string     // its name in data files and JSON
	Low, High float64    // a number's range, which may be infinite
	Elements  []string   // of a category or a set
	Relations []Relation // whose facts it holds
	Optional  bool       // an input that may be absent
	// Cells is how many floats hold it: one for a number, one for a category (the
	// index of its element), one per element for a set, and four for a fuzzy number.
	// An input relation has none.
	Cells int
}

// Relation describes a set of facts.
type Relation struct {
	Name    string
	Columns []Column
}

// Column is one place in a relation's facts. Its Kind is Number, Time or Name.
type Column struct {
	Name string // "" unless the relation is declared
	Kind Kind
}

// Inputs lists the model's inputs in declaration order, and then its input relations.
func (m *Model) Inputs() []Variable {
	list := describe(m.program.Model.Inputs)
	for _, r := range m.program.Model.InputRelations() {
		list = append(list, Variable{
			Name: r.Name, Kind: Facts, Column: r.Name, Relations: describeRelations(r), Optional: !slices.Contains(m.binder.Lacking(), r),
		})
	}
	return list
}

// Outputs lists the model's outputs in declaration order, output relations among them.
func (m *Model) Outputs() []Variable { return describe(m.program.Model.Outputs) }

func describe(variables []*plan.Variable) (list []Variable) {
	for _, v := range variables {
		kind := Kind(v.Kind.String())
		if v.Time != nil {
			kind = Time
		}
		list = append(list, Variable{
			Name: v.Name, Kind: kind, Column: v.Column, Low: v.Low, High: v.High, Elements: slices.Clone(v.Elements),
			Relations: describeRelations(v.Relations...), Optional: v.Optional && v.Syntax.Role == lang.Input, Cells: v.Cells(),
		})
	}
	return list
}

func describeRelations(relations ...*plan.Relation) (list []Relation) {
	for _, r := range relations {
		columns := make([]Column, len(r.Columns))
		for i, column := range r.Columns {
			if columns[i] = (Column{column.Name, Name}); column.IsTime {
				columns[i].Kind = Time
			} else if column.IsNumber {
				columns[i].Kind = Number
			}
		}
		list = append(list, Relation{r.Name, columns})
	}
	return list
}

// Reading says how a data file is written, as the flags of fzr run do. Each zero value goes by the file.
type Reading struct {
	Encoding encoding.Encoding // where there is no byte-order mark; nil for UTF-8
	Decimal  byte              // the decimal mark: '.' or ','
	Percent  int               // the number that a cell of 100% stands for: 100 or 1
	Columns  map[string]string // the heading of an input or of the id, by its name
	NoHeader bool              // a table's first row is a record, and its columns are named 1, 2, 3…
	// Convert writes the records of a "Parquet file" or a "workbook" as CSV or JSON Lines. If it is nil, such files are refused.
	Convert func(format string, file *os.File, text io.Writer) error
}

func (how Reading) options() (data.Options, error) {
	options := data.Options{Encoding: how.Encoding, Decimal: how.Decimal, Percent: data.Percent(how.Percent), NoHeader: how.NoHeader, Convert: how.Convert}
	if !slices.Contains([]byte{0, '.', ','}, how.Decimal) || !slices.Contains([]int{0, 1, 100}, how.Percent) {
		return options, fmt.Errorf("a Reading's Decimal is '.' or ',' and its Percent is 1 or 100, not %q and %d", how.Decimal, how.Percent)
	}
	for _, name := range slices.Sorted(maps.Keys(how.Columns)) {
		options.Renames = append(options.Renames, data.Rename{Name: name, Heading: how.Columns[name]})
	}
	return options, nil
}

// ReadFile yields the records of a data file as fzr run reads them: CSV, TSV, JSON or
// JSON Lines, gzipped or not. Each holds its inputs, its facts and any "id". A row that
// cannot be read is an error that names its place, and the rows after it still follow.
func (m *Model) ReadFile(ctx context.Context, path string, how Reading) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		binder, record := m.binder.Clone(), m.program.Model.NewRecord()
		reader, err := m.open(ctx, binder, path, how)
		if err != nil {
			yield(nil, err)
			return
		}
		defer reader.Close()
		for row, err := range reader.All() {
			var values Record
			if err == nil {
				values, err = binder.Values(&record, row)
			}
			if !yield(values, cmp.Or(ctx.Err(), err)) || ctx.Err() != nil {
				return
			}
		}
	}
}

func (m *Model) open(ctx context.Context, binder *data.Binder, path string, how Reading) (*data.Reader, error) {
	options, err := how.options()
	if err != nil {
		return nil, err
	}
	options.Columns = binder.Columns()
	reader, notes, err := binder.Open(ctx, cmp.Or(path, "."), options, &data.Folder{Lacking: binder.Lacking(), Shared: binder.ByName})
	for _, note := range notes {
		m.notef("%v", note)
	}
	return reader, err
}

// ReadFacts reads a folder of facts for [Options], as --facts does. Each input
// relation that the model reads and has no facts of must have its file there.
func (m *Model) ReadFacts(ctx context.Context, dir string, how Reading) ([]Fact, error) {
	folder, err := m.readFolder(ctx, dir, how)
	if err != nil {
		return nil, err
	}
	list := data.FactsOf(slices.Values(folder.Facts(m.program.Model)))
	return data.Supplying(list, data.NewBinder(m.program.Model).Required), nil
}

func (m *Model) readFolder(ctx context.Context, dir string, how Reading) (*data.Folder, error) {
	options, err := how.options()
	if err != nil {
		return nil, err
	}
	folder, err := data.ReadFolder(ctx, cmp.Or(dir, "."), m.program.Model, options)
	if err != nil {
		return nil, err
	} else if len(folder.Lacking) > 0 {
		return nil, folder.Unsupplied(folder.Lacking[0])
	}
	for _, note := range folder.Notes() {
		m.notef("%s", note)
	}
	return folder, nil
}

// ParseJSON reads one JSON object as fzr run does, for a Session, a Query or Explain.
func (m *Model) ParseJSON(object []byte) (Record, error) {
	machine := m.machines.Get().(*data.Evaluator)
	defer m.giveBack(machine)
	return machine.Binder.Values(&machine.Record, machine.ParseObject(string(object)))
}

// EvalJSON evaluates one JSON object as the first record of its id, and returns the object
// that fzr run writes for it. If its error matches ErrNoValue, that object is valid.
func (m *Model) EvalJSON(object []byte) ([]byte, error) {
	return m.EvalJSONContext(context.Background(), object)
}

func (m *Model) notef(format string, args ...any) {
	if m.options.Note != nil {
		m.options.Note(fmt.Sprintf(format, args...))
	}
}
