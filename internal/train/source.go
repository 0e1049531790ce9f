package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
)

// A Source is the records to learn from or to score on, and the way to read them.
// Every client gets its training data from one.
type Source struct {
	Records []map[string]any // a Go program's; if nil, they are in the file
	Path    string           // of a data file, or "-" for stdin
	Reading data.Options     // but for its columns
	Targets []string         // each COLUMN or VARIABLE=COLUMN; by default, those named like variables
	Steps   int              // for which each record is held, from a fresh state; or 0
	Jobs    int
	MaxSize int // the megabytes that a file's records may take; 0 for DefaultMaxSize

	// Facts reads the facts that all records share. It may be nil.
	Facts func(context.Context, *plan.Model) (*data.Folder, error)
	Note  func(format string, args ...any) // may be nil
	// Fault is told of each bad record. If it is nil, the first is the error of the reading.
	Fault func(error)

	name string // in messages, if that is not the path
}

// DefaultMaxSize is the usual limit on the records of a file, in megabytes.
const DefaultMaxSize = 1024

func (s Source) notef(format string, args ...any) {
	if s.Note != nil {
		s.Note(format, args...)
	}
}

// open starts to read some columns.
func (s Source) open(ctx context.Context, wanted data.Options) (reader *data.Reader, notes []error, err error) {
	if reader, err = data.Open(ctx, s.Path, wanted); err != nil {
		return nil, nil, err
	}
	reader.Name = cmp.Or(s.name, reader.Name)
	if notes, err = reader.CheckColumns(); err != nil {
		reader.Close()
	}
	return reader, notes, err
}

// Train fits a model to the records.
func (s Source) Train(ctx context.Context, model *plan.Model, options Options) (*Result, error) {
	set, err := s.Read(ctx, model)
	if err != nil {
		return nil, err
	}
	return Train(ctx, model, set, options)
}

// Read loads all records for a model, with the targets that they have. It refuses to go on without some.
func (s Source) Read(ctx context.Context, model *plan.Model) (*dataset.Data, error) {
	set, bad, err := s.readValid(ctx, model)
	if err == nil && bad == 1 {
		err = errors.New("1 record cannot be read, so nothing was trained")
	} else if err == nil && bad > 1 {
		err = fmt.Errorf("%d records cannot be read, so nothing was trained", bad)
	}
	return set, err
}

// A targetColumn is where the data says what an output should be.
type targetColumn struct {
	data.Column
	output *plan.Variable
	read   func(cells []float64, field *data.Field) error
}

func (s Source) targetColumns(model *plan.Model) (columns []targetColumn, err error) {
	parts := Targeted(model)
	outputs := slices.DeleteFunc(slices.Clone(parts), func(v *plan.Variable) bool { return v.Syntax.Role != lang.Output })
	add := func(v *plan.Variable, column string, required bool) {
		wanted := data.Column{Name: column, Variable: v.Name, Required: required, Silent: !required, Numeric: v.Kind == plan.Number, Signal: v.Kind == plan.Curve}
		columns = append(columns, targetColumn{wanted, v, data.ValueReader(v)})
	}
	has := func(v *plan.Variable) bool {
		return slices.ContainsFunc(columns, func(c targetColumn) bool { return c.output == v })
	}
	isInput := func(column string) bool {
		return slices.ContainsFunc(model.Inputs, func(v *plan.Variable) bool { return data.SameName(v.Column, column) })
	}
	for _, target := range s.Targets {
		name, column, paired := strings.Cut(target, "=")
		i := slices.IndexFunc(parts, func(v *plan.Variable) bool { return data.SameName(v.Name, name) || data.SameName(v.Column, name) })
		if i < 0 || !paired {
			column = target
		}
		switch {
		case i < 0 && len(outputs) != 1:
			return nil, fmt.Errorf("%w: --target %s names no output; write --target OUTPUT=%s", ErrOption, target, name)
		case has(parts[max(0, i)]):
			return nil, fmt.Errorf("%w: %s has two targets", ErrOption, lang.Quote(parts[max(0, i)].Name))
		case isInput(column):
			return nil, fmt.Errorf("%w: the column %s is an input, so it cannot be the target too", ErrOption, column)
		}
		add(parts[max(0, i)], column, true)
	}
	for _, v := range parts { // --target chooses among the outputs, but for those that cannot do without
		isOutput := v.Syntax.Role == lang.Output
		isTaken := isInput(v.Column) || slices.ContainsFunc(columns, func(c targetColumn) bool { return data.SameName(c.Name, v.Column) })
		if isOutput && len(s.Targets) == 0 || !has(v) && !isTaken && (!isOutput || NeedsTarget(model, v)) {
			add(v, v.Column, false)
		}
	}
	return columns, nil
}

// readValid is Read, but leaves the bad records out and returns their number.
func (s Source) readValid(ctx context.Context, model *plan.Model) (set *dataset.Data, bad int, err error) {
	targets, err := s.targetColumns(model)
	if err != nil {
		return nil, 0, err
	}
	binder := data.NewBinder(model)
	b := &builder{model: model, binder: binder, columns: binder.Columns(), targets: targets}
	folder := &data.Folder{Lacking: binder.Required}
	if s.Facts != nil {
		if folder, err = s.Facts(ctx, model); err != nil {
			return nil, 0, err
		}
	}
	binder.Required, binder.ByName = folder.Lacking, folder.Shared
	if s.Records != nil {
		err = s.readRecords(b)
	} else {
		bad, err = s.readFile(ctx, b, folder)
	}
	if err != nil {
		return nil, 0, err
	}
	b.set.Shared, b.set.Steps, b.set.Series = folder.Facts(model), s.Steps, b.set.Series && s.Steps == 0
	return b.finish(), bad, nil
}

func (s Source) readRecords(b *builder) error {
	worker := b.fork()
	b.set = worker.start("records")
	for i, values := range s.Records {
		if err := worker.addMap(values, i+1); err != nil {
			return fmt.Errorf("record %d: %w", i+1, err)
		} else if err := checkClasses(b.set); err != nil {
			return err
		}
	}
	return nil
}

func (s Source) readFile(ctx context.Context, b *builder, folder *data.Folder) (bad int, err error) {
	b.binder.Skip = data.NoteSkipped(s.notef)
	wanted := s.Reading
	wanted.Columns = slices.Clone(b.columns)
	for _, target := range b.targets {
		wanted.Columns = append(wanted.Columns, target.Column)
	}
	reader, notes, err := s.open(ctx, wanted)
	if err != nil {
		return 0, err
	}
	defer reader.Close()
	if err := b.binder.CheckSupply(reader, folder); err != nil {
		return 0, err
	}
	for _, note := range notes {
		s.notef("%v", note)
	}
	for i := range b.targets { // a column counts even if it is empty
		b.targets[i].Required = b.targets[i].Required || reader.Finds(len(b.columns)+i)
	}

	type part struct {
		set    *dataset.Data
		faults []error
	}
	newWorker := func() func(data.Batch) part {
		worker := b.fork()
		return func(batch data.Batch) part {
			p := part{set: worker.start(reader.Name)}
			for row := range batch.Records() {
				if err := worker.addRow(row); err != nil {
					p.faults = append(p.faults, err)
				}
			}
			return p
		}
	}
	set, size, limit := b.start(reader.Name), int64(0), cmp.Or(s.MaxSize, DefaultMaxSize)
	err = data.Process(ctx, reader, max(1, s.Jobs), newWorker, func(p part) error {
		for _, fault := range p.faults {
			if bad++; s.Fault == nil {
				return fault
			}
			s.Fault(fault)
		}
		if size += p.set.Size(); size>>20 >= int64(limit) {
			return fmt.Errorf("%s: the records held in memory are limited to %d MB, which %d have filled; take a sample, or raise --max-data", reader.Name, limit, set.Len())
		}
		set.Append(p.set)
		return checkClasses(set)
	})
	return bad, err
}
