package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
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

	outputsOnly bool // so records may run many at a time
	stateful    bool
	keeper      *keeper // nil without --state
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
	return o.problemOf(ctx, model, args[1:], decimal)
}

// problemOf takes [DATA] [name=value…] for a compiled model, and reads stdin only if told to.
func (o *options) problemOf(ctx context.Context, model *plan.Model, args []string, decimal decimalFlag) (*evaluation, error) {
	e, err := o.evaluationOf(ctx, model, args, decimal)
	if err != nil {
		return nil, err
	}
	for _, note := range e.notes {
		notef("%v", note)
	}
	return e, nil
}

// evaluationOf is problemOf, and prints no notes on the inputs.
func (o *options) evaluationOf(ctx context.Context, model *plan.Model, args []string, decimal decimalFlag) (*evaluation, error) {
	path, assignments, err := splitDataArguments(args)
	if err != nil {
		return nil, err
	}
	e := &evaluation{Program: runtime.NewProgram(model), binder: data.NewBinder(model), jobs: o.jobs}
	if e.stateful = model.Stateful(); e.stateful {
		e.jobs = 1 // each record may depend on any before it
	}
	e.binder.Skip = data.NoteSkipped(notef)
	wanted := o.dataOptions(decimal, e.binder.Columns())
	if wanted.Arguments, err = data.ParseArguments(assignments, wanted.Columns, wanted.Decimal); err != nil {
		return nil, usageError{err}
	}
	var folder *data.Folder
	if e.options, folder, err = o.readFacts(ctx, model, decimal); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(model.Inputs, func(v *plan.Variable) bool { return !v.Optional }); i >= 0 && len(args) == 0 {
		return nil, usagef("name a data file, or give the inputs as %s=…", model.Inputs[i].Name)
	}
	e.reading = append([]string{model.File.Source.Path, path}, folder.Paths...)
	if e.reader, e.notes, err = e.binder.Open(ctx, path, wanted, folder); err != nil {
		return nil, wrongCallIfAbsent(err)
	}
	for _, note := range folder.Notes() {
		notef("%s", note)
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

// newEvaluator returns one goroutine's share of the evaluation.
func (e *evaluation) newEvaluator(ctx context.Context) *data.Evaluator {
	if e.keeper != nil {
		return e.keeper.worker
	}
	if e.binder == nil { // fzr show, with no record
		e.binder = data.NewBinder(e.Model)
	}
	options := e.options
	options.Context = ctx
	return e.binder.NewEvaluator(e.Program, options)
}

// only evaluates the one record of a command that takes no more.
func (e *evaluation) only(worker *data.Evaluator, run func(runtime.State) error) error {
	err := worker.EvaluateOnly(e.reader, run)
	if errors.Is(err, data.ErrNoRecord) || errors.Is(err, data.ErrManyRecords) {
		return usageError{err}
	}
	return err
}

// registerFacts adds the flags of a command that evaluates models with relations.
func (o *options) registerFacts(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.facts, "facts", "", "a folder of facts for all records: NAME.csv or NAME.facts for each relation")
	cmd.Flags().IntVar(&o.maxFacts, "max-facts", facts.DefaultLimit, "how many facts one record may derive")
	_ = cmd.MarkFlagDirname("facts") // the flag exists
}

// readFacts reads --facts for a model, and returns the options of its machines.
func (o *options) readFacts(ctx context.Context, model *plan.Model, decimal decimalFlag) (runtime.Options, *data.Folder, error) {
	reading := o.dataOptions(decimal, nil)
	reading.Renames = nil // they are for the data file
	folder, err := data.ReadFolder(ctx, o.facts, model, reading)
	if err != nil {
		return runtime.Options{}, nil, wrongCallIfAbsent(err)
	}
	options := runtime.Options{Facts: folder.Store, MaxFacts: o.maxFacts, Jobs: o.jobs}
	if o.seedIsGiven() {
		options.Seed = &o.seed
	}
	return options, folder, nil
}
