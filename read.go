package fzr

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"golang.org/x/text/encoding"

	"github.com/fzr-lang/fzr/internal/data"
)

// Reading says how a data file is written, as the flags of fzr run do. Each zero value goes by the file.
type Reading struct {
	Encoding encoding.Encoding // where there is no byte-order mark; nil for UTF-8
	Decimal  byte              // the decimal mark: '.' or ','
	Percent  int               // the number that a cell of 100% stands for: 100 or 1
	Columns  map[string]string // the heading of an input or of the id, by its name
}

func (how Reading) options() (data.Options, error) {
	options := data.Options{Encoding: how.Encoding, Decimal: how.Decimal, Percent: data.Percent(how.Percent)}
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
	reader, notes, err := binder.Open(ctx, cmp.Or(path, "."), options, &data.Folder{Lacking: binder.Required})
	for _, note := range notes {
		m.notef("%v", note)
	}
	return reader, err
}

// ReadFacts reads a folder of facts for [Options], as --facts does. Each input
// relation that the model reads and has no facts of must have its file there.
func (m *Model) ReadFacts(ctx context.Context, dir string, how Reading) ([]Fact, error) {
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
	return data.FactsOf(slices.Values(folder.Facts(m.program.Model))), nil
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
	machine := m.machines.Get().(*data.Evaluator)
	defer m.giveBack(machine)
	row := machine.ParseObject(string(object))
	if err := machine.SetRow(row); err != nil {
		return nil, err
	}
	if err := machine.Run(nil); err != nil {
		return nil, err
	}
	text, err := machine.AppendJSON(nil, row)
	return text, cmp.Or(err, m.firstWithoutValue(machine))
}

func (m *Model) notef(format string, args ...any) {
	if m.options.Note != nil {
		m.options.Note(fmt.Sprintf(format, args...))
	}
}
