package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// dataFlags say how train, induce and score read their records.
type dataFlags struct {
	*options
	targets []string // each COLUMN or OUTPUT=COLUMN
	decimal decimalFlag
	name    string // of the data in messages, if that is not its path
}

func (f *dataFlags) register(cmd *cobra.Command, targetUsage string) {
	cmd.Flags().StringArrayVar(&f.targets, "target", nil, targetUsage)
	f.decimal.register(cmd)
}

func (f *dataFlags) registerFolder(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.facts, "facts", "", "a folder of facts for all records")
}

const targetUsage = "the `COLUMN` that the output should equal, or VARIABLE=COLUMN (default: those named like variables)"

// A targetColumn is where the data says what an output should be.
type targetColumn struct {
	data.Column
	output *plan.Variable
}

func (f *dataFlags) targetColumns(model *plan.Model) (columns []targetColumn, err error) {
	parts := train.Targeted(model)
	outputs := slices.DeleteFunc(slices.Clone(parts), func(v *plan.Variable) bool { return v.Syntax.Role != lang.Output })
	add := func(v *plan.Variable, column string, required bool) {
		columns = append(columns, targetColumn{data.Column{Name: column, Variable: v.Name, Required: required, Silent: !required, Numeric: v.Kind == plan.Number, Signal: v.Kind == plan.Series}, v})
	}
	has := func(v *plan.Variable) bool {
		return slices.ContainsFunc(columns, func(c targetColumn) bool { return c.output == v })
	}
	isInput := func(column string) bool {
		return slices.ContainsFunc(model.Inputs, func(v *plan.Variable) bool { return data.SameName(v.Column, column) })
	}
	for _, target := range f.targets {
		name, column, paired := strings.Cut(target, "=")
		i := slices.IndexFunc(parts, func(v *plan.Variable) bool { return data.SameName(v.Name, name) || data.SameName(v.Column, name) })
		if i < 0 || !paired {
			column = target
		}
		switch {
		case i < 0 && len(outputs) != 1:
			return nil, usagef("--target %s names no output; write --target OUTPUT=%s", target, name)
		case has(parts[max(0, i)]):
			return nil, usagef("%s has two targets", lang.Quote(parts[max(0, i)].Name))
		case isInput(column):
			return nil, usagef("the column %s is an input, so it cannot be the target too", column)
		}
		add(parts[max(0, i)], column, true)
	}
	for _, v := range parts { // --target chooses among the outputs, but for those that cannot do without
		isOutput := v.Syntax.Role == lang.Output
		isTaken := isInput(v.Column) || slices.ContainsFunc(columns, func(c targetColumn) bool { return data.SameName(c.Name, v.Column) })
		if isOutput && len(f.targets) == 0 || !has(v) && !isTaken && (!isOutput || train.NeedsTarget(model, v)) {
			add(v, v.Column, false)
		}
	}
	return columns, nil
}

// read loads all records for a model, with the targets that the file has. It names
// the bad records on stderr, leaves them out, and returns their number.
func (f *dataFlags) read(ctx context.Context, model *plan.Model, path string) (set *dataset.Data, bad int, err error) {
	targets, err := f.targetColumns(model)
	if err != nil {
		return nil, 0, err
	}
	inputs := data.InputsOf(model)
	wanted := f.dataOptions(f.decimal, inputs.Columns())
	if len(model.InputRelations()) > 0 {
		wanted.Columns = append(wanted.Columns, data.FactsColumn)
	}
	first := len(wanted.Columns)
	for _, target := range targets {
		wanted.Columns = append(wanted.Columns, target.Column)
	}
	reader, err := data.Open(ctx, path, wanted)
	if err != nil {
		return nil, 0, wrongCallIfAbsent(err)
	}
	defer reader.Close()
	reader.Name = cmp.Or(f.name, reader.Name)
	notes, err := reader.CheckColumns()
	if err != nil {
		return nil, 0, err
	}
	for _, note := range notes {
		fmt.Fprintln(os.Stderr, "fzr: note:", note)
	}

	_, folder, err := f.readFacts(ctx, model, f.decimal)
	if err != nil {
		return nil, 0, err
	}
	c := collector{runtime.NewProgram(model), inputs, wanted.Columns, targets, first, reader.Name, new(skippedRelations), folder.Lacking}
	set = c.newData()
	set.Shared = folderFacts(model, folder)
	err = data.Process(ctx, reader, f.jobs, c.newWorker, func(batch collected) error {
		bad = printFaults(batch.faults, bad)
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

// readSound is read for training, which refuses to go on without some records.
func (f *dataFlags) readSound(ctx context.Context, model *plan.Model, path string) (*dataset.Data, error) {
	set, bad, err := f.read(ctx, model, path)
	if err == nil && bad > 0 {
		err = fmt.Errorf("%s cannot be read, so nothing was trained", counted(bad, "record"))
	}
	return set, err
}

// printFaults names bad records until there are too many, and counts them on.
func printFaults(faults []error, before int) int {
	for _, fault := range faults[:min(len(faults), max(0, mostRecordFaults-before))] {
		fmt.Fprintln(os.Stderr, lang.Printable(fault.Error()))
	}
	return before + len(faults)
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
	skipped     *skippedRelations
	lacking     []*plan.Relation // that only the records can supply
}

type collected struct {
	data   *dataset.Data
	faults []error
}

func (c collector) newData() *dataset.Data {
	set := dataset.New(c.source, c.Model)
	for _, column := range c.targets {
		set.Targets = append(set.Targets, train.NewTarget(column.output))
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
	facts := data.NewFactReader(c.Model, c.firstTarget-1, c.skipped.note)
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
			case target.output.Kind == plan.Series:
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
