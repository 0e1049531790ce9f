package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// A Source is the records to learn from or to score on, and the way to read them.
// Every client gets its training data from one.
type Source struct {
	Path    string       // of a data file, or "-" for stdin
	Reading data.Options // but for its columns
	Targets []string     // each COLUMN or VARIABLE=COLUMN; by default, those named like variables
	Jobs    int

	// Facts reads the facts that all records share. It may be nil.
	Facts func(context.Context, *plan.Model) (*data.Folder, error)
	Skip  func(relation string)            // is told of facts that the model has no use for; may be nil
	Note  func(format string, args ...any) // may be nil
	// Fault is told of each bad record. If it is nil, the first is the error of the reading.
	Fault func(error)

	name string // in messages, if that is not the path
}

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
}

func (s Source) targetColumns(model *plan.Model) (columns []targetColumn, err error) {
	parts := Targeted(model)
	outputs := slices.DeleteFunc(slices.Clone(parts), func(v *plan.Variable) bool { return v.Syntax.Role != lang.Output })
	add := func(v *plan.Variable, column string, required bool) {
		columns = append(columns, targetColumn{data.Column{Name: column, Variable: v.Name, Required: required, Silent: !required, Numeric: v.Kind == plan.Number, Signal: v.Kind == plan.Curve}, v})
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
	inputs := data.InputsOf(model)
	wanted := s.Reading
	wanted.Columns = inputs.Columns()
	if len(model.InputRelations()) > 0 {
		wanted.Columns = append(wanted.Columns, data.FactsColumn)
	}
	first := len(wanted.Columns)
	for _, target := range targets {
		wanted.Columns = append(wanted.Columns, target.Column)
	}
	reader, notes, err := s.open(ctx, wanted)
	if err != nil {
		return nil, 0, err
	}
	defer reader.Close()
	for _, note := range notes {
		s.notef("%v", note)
	}

	folder := &data.Folder{Store: model.Facts}
	if s.Facts != nil {
		if folder, err = s.Facts(ctx, model); err != nil {
			return nil, 0, err
		}
	}
	if s.Skip == nil {
		s.Skip = func(string) {}
	}
	c := collector{runtime.NewProgram(model), inputs, wanted.Columns, targets, first, reader.Name, s.Skip, folder.Lacking}
	set = c.newData()
	set.Shared = folderFacts(model, folder)
	err = data.Process(ctx, reader, max(1, s.Jobs), c.newWorker, func(batch collected) error {
		for _, fault := range batch.faults {
			if bad++; s.Fault == nil {
				return fault
			}
			s.Fault(fault)
		}
		set.Append(batch.data)
		return checkClasses(set)
	})
	for i, target := range targets {
		if target.output.Open {
			set.Targets[i].Respell(data.NewSpellings(target.output.Elements).Of)
		}
	}
	set.Targets = slices.DeleteFunc(set.Targets, func(t *dataset.Target) bool {
		i := slices.IndexFunc(targets, func(c targetColumn) bool { return c.Variable == t.Name })
		return !targets[i].Required && !slices.ContainsFunc(t.Cells, func(x float64) bool { return !math.IsNaN(x) }) && !reader.Finds(first+i)
	})
	return set, bad, err
}

// folderFacts lists those that files add to the model's own, in a form that outlasts a recompilation.
func folderFacts(model *plan.Model, folder *data.Folder) (list []plan.Fact) {
	for _, r := range model.InputRelations() {
		if r.Stored == nil {
			continue
		}
		table := folder.Store.Tables[r.Stored.Number]
		for row := len(model.Facts.Tables[r.Stored.Number].Degrees); row < len(table.Degrees); row++ {
			fact := plan.Fact{Relation: r, Degree: table.Degrees[row]}
			for _, cell := range table.Cells[row*table.Arity:][:table.Arity] {
				fact.Args = append(fact.Args, folder.Store.Value(cell))
			}
			list = append(list, fact)
		}
	}
	return list
}

func checkClasses(set *dataset.Data) error {
	for _, t := range set.Targets {
		if t.Kind == plan.Category && len(t.Classes) > dataset.MaxClasses {
			return fmt.Errorf("%s: a target is limited to %d classes, and %s has more", set.Source, dataset.MaxClasses, lang.Quote(t.Name))
		}
	}
	return nil
}

// A collector turns batches of records into data.
type collector struct {
	*runtime.Program
	inputs      data.Inputs
	columns     []data.Column
	targets     []targetColumn
	firstTarget int // among the columns
	source      string
	skip        func(relation string)
	lacking     []*plan.Relation // that only the records can supply
}

type collected struct {
	data   *dataset.Data
	faults []error
}

func (c collector) newData() *dataset.Data {
	set := dataset.New(c.source, c.Model)
	for _, column := range c.targets {
		set.Targets = append(set.Targets, NewTarget(column.output))
	}
	return set
}

func (c collector) newWorker() func(data.Batch) collected {
	machine := c.NewMachine()
	var readers []func([]float64, *data.Field) error
	var cells [][]float64
	for _, target := range c.targets {
		readers, cells = append(readers, data.ValueReader(target.output)), append(cells, make([]float64, target.output.Cells()))
	}
	facts := data.NewFactReader(c.Model, c.firstTarget-1, c.skip)
	facts.Required = c.lacking
	take := func(set *dataset.Data, record *data.Record) error {
		c.blankGapMarks(record)
		if err := c.inputs.Fill(machine, record); err != nil {
			return err
		}
		if err := c.giveOwnFacts(machine, facts, record); err != nil {
			return err
		}
		for i, target := range c.targets {
			field := record.Field(c.firstTarget + i)
			if field != nil && dataset.IsGapMark(field.Text) && !slices.Contains(target.output.Elements, field.Text) {
				field = nil
			}
			var err error
			switch {
			case target.output.Open && field != nil && !field.Empty():
				cells[i][0], err = label(set.Targets[i], field)
			case target.output.Kind == plan.Curve:
				err = field.Curve(cells[i], machine.Signal(c.Model.ProcessOf(target.output).Clock))
			default:
				err = readers[i](cells[i], field)
			}
			if err != nil {
				return record.Fault(field, fmt.Errorf("the target of %s %w", lang.Quote(target.Variable), err))
			}
		}
		for i, target := range set.Targets {
			target.Cells = append(target.Cells, cells[i]...)
		}
		id := ""
		if field := record.ID(); field != nil {
			id = strings.Clone(field.Text)
		}
		set.Add(machine, id, record.Line)
		return nil
	}
	return func(batch data.Batch) collected {
		result := collected{data: c.newData()}
		for record := range batch.Records() {
			if err := take(result.data, record); err != nil {
				result.faults = append(result.faults, err)
			}
		}
		return result
	}
}

// giveOwnFacts reads a record's facts, if the model takes any.
func (c collector) giveOwnFacts(machine *runtime.Machine, facts *data.FactReader, record *data.Record) (err error) {
	if len(c.Model.InputRelations()) == 0 {
		return nil
	}
	machine.Given, err = facts.Read(machine.Given[:0], record)
	return err
}

// blankGapMarks empties the cells such as NA where a number belongs.
func (c collector) blankGapMarks(record *data.Record) {
	if record.Err != nil {
		return
	}
	for i, column := range c.columns {
		if field := record.Field(i); column.Numeric && field != nil && dataset.IsGapMark(strings.TrimSpace(field.Text)) {
			field.Text = ""
		}
	}
}

// label reads a class of a target whose classes come from the data.
func label(target *dataset.Target, field *data.Field) (float64, error) {
	text := strings.TrimSpace(field.Text)
	if x, err := field.Number(); err == nil && x != math.Floor(x) {
		return 0, errors.New("is " + text + ", and a fraction is no class; give the output a range to learn a number")
	}
	return float64(target.Class(strings.Clone(text))), nil
}
