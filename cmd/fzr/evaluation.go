package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/vector"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/runtime"
)

// An evaluation is a model with the records to try it on, as run and explain take them.
type evaluation struct {
	*runtime.Program
	binder  *data.Binder
	reader  *data.Reader
	reading []string // the paths of the model, the data and the facts
	jobs    int
	options runtime.Options // of its machines
	notes   []error

	byBlocks bool // only the outputs are wanted, so records may run many at a time
	stateful bool
	keeper   *keeper // nil without --state
}

// decimalFlag is the value of --decimal: the mark, or 0 to go by the file.
type decimalFlag byte

func (d *decimalFlag) register(cmd *cobra.Command) {
	cmd.Flags().Var(d, "decimal", "the decimal mark, point or comma, for numbers such as 1,234")
}

func (*decimalFlag) Type() string   { return "mark" }
func (*decimalFlag) String() string { return "" }

func (d *decimalFlag) Set(name string) error {
	if *d = map[string]decimalFlag{"point": '.', ".": '.', "comma": ',', ",": ','}[name]; *d == 0 {
		return errors.New("it is point or comma")
	}
	return nil
}

// openEvaluation takes MODEL [DATA] [name=value…]. The caller closes the reader.
func (o *options) openEvaluation(ctx context.Context, args []string, decimal decimalFlag) (*evaluation, error) {
	model, err := o.load(args[0])
	if err != nil {
		return nil, err
	}
	needsRecords := len(model.Inputs) > 0 || o.facts == "" && slices.ContainsFunc(model.Relations, model.AwaitsFacts)
	if len(args) == 1 && needsRecords && stdinHasData() {
		args = append(args, "-")
	}
	e, err := o.evaluationOf(ctx, model, args[1:], decimal)
	if err != nil {
		return nil, err
	}
	for _, note := range e.notes {
		notef("%v", note)
	}
	return e, nil
}

// evaluationOf is openEvaluation for a compiled model, and prints no notes on its inputs.
func (o *options) evaluationOf(ctx context.Context, model *plan.Model, args []string, decimal decimalFlag) (*evaluation, error) {
	path, assignments, err := splitDataArguments(args)
	if err != nil {
		return nil, err
	}
	e := &evaluation{Program: runtime.NewProgram(model), binder: data.NewBinder(model), jobs: o.jobs}
	e.binder.Required, e.binder.Skip = nil, data.NoteSkipped(notef)
	if e.stateful = model.Stateful(); e.stateful {
		e.jobs = 1 // each record may depend on any before it
	}
	wanted := o.dataOptions(decimal, e.binder.Columns())
	if wanted.Arguments, err = data.ParseArguments(assignments, wanted.Columns, wanted.Decimal); err != nil {
		return nil, usageError{err}
	}
	var folder *data.Folder
	if e.options, folder, err = o.readFacts(ctx, model, decimal); err != nil {
		return nil, err
	}
	e.reading = append([]string{model.File.Source.Path, path}, folder.Paths...)
	if path == "" {
		e.reader = data.Single(wanted)
	} else if err := e.binder.CheckArguments(wanted.Arguments); err != nil {
		return nil, err
	} else if e.reader, err = data.Open(ctx, path, wanted); errors.Is(err, data.ErrEmpty) && len(folder.Lacking) > 0 {
		return nil, fmt.Errorf("%w, and %w", err, o.unsupplied(folder.Lacking[0], folder))
	} else if err != nil {
		return nil, wrongCallIfAbsent(err)
	}
	if e.notes, err = e.reader.CheckColumns(); err == nil {
		err = o.checkSupply(e, folder)
	} else if len(args) == 0 {
		required := slices.IndexFunc(model.Inputs, func(v *plan.Variable) bool { return !v.Optional })
		err = usagef("name a data file, or give the inputs as %s=…", model.Inputs[required].Name)
	}
	if err != nil {
		e.reader.Close()
		return nil, err
	}
	return e, nil
}

// checkTrained refuses a data file at once, where each record would fail alike.
func (e *evaluation) checkTrained() error {
	if e.reader.Name == "" {
		return nil
	}
	return train.CheckTrained(e.Model)
}

// splitDataArguments tells DATA, whose path may hold "=", from name=value.
func splitDataArguments(args []string) (data string, assignments []string, err error) {
	for _, arg := range args {
		_, absent := os.Stat(arg)
		switch {
		case strings.Contains(arg, "=") && absent != nil:
			assignments = append(assignments, arg)
		case arg == "":
			return "", nil, usagef("an argument is empty")
		case data != "":
			return "", nil, usagef("%q is not name=value, and the data file is %q already", arg, data)
		default:
			data = arg
		}
	}
	return data, assignments, nil
}

func stdinHasData() bool {
	info, err := os.Stdin.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0
}

// An evaluator is one goroutine's share of an evaluation.
type evaluator struct {
	*data.Evaluator
	states map[string]runtime.State // by id

	byBlocks bool
	block    *runtime.Block // nil until enough records have come
	ranAhead bool           // the machine holds the outputs of the record that was last yielded
}

func (e *evaluation) newEvaluator(ctx context.Context) *evaluator {
	if e.keeper != nil {
		return e.keeper.worker
	}
	if e.binder == nil { // fzr show, with no record
		e.binder = data.NewBinder(e.Model)
	}
	machine := e.binder.NewEvaluator(e.Program, e.options)
	machine.Options.Context = ctx
	return &evaluator{
		Evaluator: machine, states: map[string]runtime.State{},
		byBlocks: e.byBlocks && !e.stateful && e.Model.Facts == nil,
	}
}

// records yields a batch's records, and runs them ahead in blocks where it can.
func (e *evaluator) records(batch data.Batch) iter.Seq[*data.Record] {
	if !e.byBlocks {
		return batch.Records()
	}
	return func(yield func(*data.Record) bool) {
		for group := range batch.Groups(vector.Rows) {
			ran := e.runAhead(group)
			for i := range group {
				if e.ranAhead = ran && e.block.Take(i); !yield(&group[i]) {
					return
				}
			}
		}
	}
}

func (e *evaluator) runAhead(group []data.Record) bool {
	if len(group) < vector.Rows {
		return false
	}
	if e.block == nil {
		if e.block = e.NewBlock(); e.block == nil {
			e.byBlocks = false
			return false
		}
	}
	e.block.Clear()
	for i := range group {
		if e.Binder.Row(&e.Record, &group[i]) == nil { // or else its own run will say why not
			e.block.Put(i)
		}
	}
	e.block.Run()
	return true
}

// evaluate gives a record to the machine, and calls run with the state of its id.
func (e *evaluator) evaluate(record *data.Record, run func(runtime.State) error) error {
	if err := e.SetRow(record); err != nil {
		return err
	}
	if err := run(e.stateFor(record)); err != nil {
		return e.Binder.Locate(record, err)
	}
	return nil
}

// only evaluates the one record of a command that takes no more.
func (e *evaluation) only(worker *evaluator, run func(runtime.State) error) error {
	for seen := false; ; {
		batch, err := e.reader.Next()
		switch {
		case errors.Is(err, io.EOF) && seen:
			return nil
		case errors.Is(err, io.EOF):
			return usagef("the data has no record")
		case err != nil:
			return err
		}
		for record := range batch.Records() {
			if seen {
				return usagef("the data has more than one record; fzr run takes many")
			}
			if seen, err = true, worker.evaluate(record, run); err != nil {
				return err
			}
		}
	}
}

func (e *evaluator) stateFor(record *data.Record) runtime.State {
	if len(e.Model.Memories) == 0 {
		return e.NewState() // it is empty, so ids take no memory
	}
	var id string
	if field := record.ID(); field != nil {
		id = field.Text
	}
	state, known := e.states[id]
	if !known {
		state = e.NewState()
		e.states[strings.Clone(id)] = state // or it would hold on to its whole batch
	}
	return state
}

// A detail is a column that --degrees adds.
type detail struct {
	name string
	slot plan.Slot
}

func allDetails(model *plan.Model) (details []detail) {
	for _, v := range model.Variables {
		for _, t := range v.Terms {
			details = append(details, detail{v.Name + "." + t.Name, t.Degree})
		}
		for _, attribute := range v.Attributes {
			details = append(details, detail{v.Name + "." + attribute.Name, attribute.Slot})
		}
	}
	return details
}
