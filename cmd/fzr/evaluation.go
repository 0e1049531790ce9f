package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
	"github.com/fzr-lang/fzr/stdlib"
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
	steps       int
	keeper      *keeper // nil without --state
	maxState    int     // in megabytes; 0 for the default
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

// stepsFlag is the value of --steps, or 0.
type stepsFlag int

// registerSteps comes after any --state, which it does not go with.
func (o *options) registerSteps(cmd *cobra.Command) {
	cmd.Flags().Var(&o.steps, "steps", "hold each record for `N` steps from a fresh state, and take the last")
	if cmd.Flags().Lookup("state") != nil {
		cmd.MarkFlagsMutuallyExclusive("steps", "state")
	}
}

func (*stepsFlag) Type() string   { return "int" }
func (*stepsFlag) String() string { return "" }

func (s *stepsFlag) Set(text string) error {
	n, err := strconv.Atoi(text)
	if *s = stepsFlag(n); err != nil || n < 1 || n > plan.MostSteps {
		return fmt.Errorf("it is a whole number from 1 to %d", plan.MostSteps)
	}
	return nil
}

// openEvaluation takes MODEL [DATA] [name=value…]. The caller closes the reader.
func (o *options) openEvaluation(ctx context.Context, args []string, decimal decimalFlag) (*evaluation, error) {
	model, err := o.load(args[0])
	if err != nil {
		return nil, err
	}
	if len(args) == 1 && len(model.Inputs) > 0 && stdinHasData() {
		args = append(args, "-") // so that an empty pipe is an error
	}
	return o.problemOf(ctx, model, args[1:], decimal)
}

// problemOf takes [DATA] [name=value…] for a compiled model.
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
	e := &evaluation{Program: runtime.NewProgram(model), binder: data.NewBinder(model), jobs: o.jobs, steps: int(o.steps)}
	if e.stateful = model.Stateful() && o.steps == 0; e.stateful {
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
	if path == "" && stdinHasData() && recordCouldMatter(model, wanted.Arguments) {
		if err := e.openPipe(ctx, wanted, folder); err != nil {
			return nil, err
		}
	}
	if e.reader != nil {
		path = "-"
	} else if i := slices.IndexFunc(model.Inputs, func(v *plan.Variable) bool { return !v.Optional }); i >= 0 && len(args) == 0 {
		return nil, usagef("%s is missing; name a data file, or give the inputs as %[1]s=…", model.Inputs[i].Name)
	} else if e.reader, e.notes, err = e.binder.Open(ctx, path, wanted, folder); err != nil {
		return nil, wrongCallIfAbsent(err)
	}
	e.reading = append([]string{model.File.Source.Path, path}, folder.Paths...)
	for _, note := range folder.Notes() {
		notef("%s", note)
	}
	return e, nil
}

// recordCouldMatter reports whether a model reads anything that the arguments do not give.
func recordCouldMatter(model *plan.Model, arguments []data.Field) bool {
	isGiven := func(column string) bool {
		return slices.ContainsFunc(arguments, func(f data.Field) bool { return f.Name == column })
	}
	return slices.ContainsFunc(model.Inputs, func(v *plan.Variable) bool { return !v.Implied && !isGiven(v.Column) }) ||
		slices.ContainsFunc(model.InputRelations(), func(r *plan.Relation) bool { return r.Stored != nil })
}

// openPipe reads records from a stdin that the call does not name. An empty one leaves no reader.
func (e *evaluation) openPipe(ctx context.Context, wanted data.Options, folder *data.Folder) (err error) {
	const patience, cure = 3 * time.Second, "if it holds no records, close it with < " + os.DevNull
	defer time.AfterFunc(patience, func() { notef("waiting for stdin; %s", cure) }).Stop()
	e.reader, e.notes, err = e.binder.Open(ctx, "-", wanted, folder)
	if errors.Is(err, data.ErrEmpty) {
		return nil
	} else if err == nil && !e.binder.Heeds(e.reader) {
		e.reader.Close()
		return errors.New("stdin has no column for an input or a list of facts; " + cure)
	}
	return err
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
	worker := e.binder.NewEvaluator(e.Program, options)
	worker.Steps, worker.States.Limit = e.steps, cmp.Or(e.maxState, worker.States.Limit)
	return worker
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
	cmd.Flags().StringVar(&o.facts, "facts", "", "a folder of facts for all records: a file such as NAME.csv or NAME.facts for each relation")
	cmd.Flags().IntVar(&o.maxFacts, "max-facts", facts.DefaultLimit, "how many facts one record may derive")
	_ = cmd.MarkFlagDirname("facts") // the flag exists
}

// readFacts reads --facts for a model, and returns the options of its machines.
func (o *options) readFacts(ctx context.Context, model *plan.Model, decimal decimalFlag) (runtime.Options, *data.Folder, error) {
	folder, err := data.ReadFolder(ctx, o.facts, model, o.dataOptions(decimal, nil))
	if err != nil {
		return runtime.Options{}, nil, wrongCallIfAbsent(err)
	}
	options := runtime.Options{Facts: folder.Store, MaxFacts: o.maxFacts, Jobs: o.jobs}
	if o.seedIsGiven() {
		options.Seed = &o.seed
	}
	return options, folder, nil
}

// mostRecordFaults is how many bad records get a message. The rest are counted.
const mostRecordFaults = 100

// A tally is what stderr must say about some records.
type tally struct {
	outputs, plans                        []*plan.Variable // the plans are the Hopfield blocks, outputs or not
	proofs                                []plan.Slot      // the attributes named proved
	records, bad, clamped, unproved, full int
	impossible                            []int    // for each plan
	undecided, partial                    []int    // for each output
	wanting                               []string // why each output relation was first incomplete
	faults                                []error
}

func newTally(model *plan.Model) *tally {
	t := &tally{outputs: model.Outputs, undecided: make([]int, len(model.Outputs)), partial: make([]int, len(model.Outputs)),
		wanting: make([]string, len(model.Outputs))}
	for _, v := range model.Variables {
		for _, attribute := range v.Attributes {
			switch attribute.Name {
			case "proved":
				t.proofs = append(t.proofs, attribute.Slot)
			case "solved":
				t.plans, t.impossible = append(t.plans, v), append(t.impossible, 0)
			}
		}
	}
	return t
}

// count adds the record that the machine has just run, or failed to.
func (t *tally) count(m *runtime.Machine, err error) {
	if t.records++; err != nil {
		if t.bad++; t.bad <= mostRecordFaults {
			t.faults = append(t.faults, err)
		}
		return
	}
	t.countCaveats(m)
	for i, v := range t.outputs {
		if !math.IsNaN(m.Frame()[v.Given]) {
			continue
		}
		if v.Kind == plan.Facts && v.Engine == "" {
			t.wanting[i] = cmp.Or(t.wanting[i], m.Relation(v.Relations[0]).Wanting)
		}
		switch {
		case m.HasFacts(v):
			t.partial[i]++
		case !isImpossible(m, v):
			t.undecided[i]++
		}
	}
}

func (t *tally) countCaveats(m *runtime.Machine) {
	if m.IsFull() {
		t.full++
	}
	if m.Clamped() {
		t.clamped++
	}
	if slices.ContainsFunc(t.proofs, func(slot plan.Slot) bool { return m.Frame()[slot] == 0 }) {
		t.unproved++
	}
	for i, v := range t.plans {
		if isImpossible(m, v) {
			t.impossible[i]++
		}
	}
}

// isImpossible reports a block that was proved to have no solution.
func isImpossible(m *runtime.Machine, v *plan.Variable) bool {
	return slices.ContainsFunc(v.Attributes, func(a plan.Attribute) bool { return a.Name == "solved" && m.Frame()[a.Slot] == 0 })
}

// add takes in the tally of the next batch, and prints its faults.
func (t *tally) add(batch *tally) {
	for _, fault := range batch.faults[:min(len(batch.faults), max(0, mostRecordFaults-t.bad))] {
		fmt.Fprintln(os.Stderr, fault)
	}
	t.records, t.bad, t.clamped = t.records+batch.records, t.bad+batch.bad, t.clamped+batch.clamped
	t.unproved, t.full = t.unproved+batch.unproved, t.full+batch.full
	for i, n := range batch.impossible {
		t.impossible[i] += n
	}
	for i, n := range batch.undecided {
		t.undecided[i] += n
		t.partial[i] += batch.partial[i]
		t.wanting[i] = cmp.Or(t.wanting[i], batch.wanting[i])
	}
}

func (t *tally) say(n int, what string) {
	if n > 0 {
		fmt.Fprintf(os.Stderr, "fzr: %d of %d records: %s\n", n, t.records, lang.Printable(what))
	}
}

// noteCaveats prints the counts that qualify a result, whichever outputs are written.
func (t *tally) noteCaveats() {
	t.say(t.clamped, "an input was clamped to its range")
	t.say(t.unproved, "a search spent its budget, so its result is the best found and unproved; the block's settings can raise it")
	t.say(t.full, "a memory was full, so the nearest category learned a new pattern; raise the block's max_categories")
	for i, v := range t.plans {
		t.say(t.impossible[i], "no solution exists for "+lang.Quote(v.Name)+"; fzr explain names the conflict")
	}
}

// noteCaveats prints those of the one record that a worker has run.
func noteCaveats(worker *data.Evaluator) {
	t := newTally(worker.Model)
	t.records = 1
	t.countCaveats(worker.Machine)
	t.noteCaveats()
}

// report prints all the counts, and returns errReported if a record was bad or a list is partial.
func (t *tally) report() error {
	t.noteCaveats()
	for i, v := range t.outputs {
		what := lang.Quote(v.Name) + " could not be computed"
		if engine := stdlib.Engines.Find(v.Engine); engine != nil && engine.Undecided != "" {
			what = fmt.Sprintf(engine.Undecided, lang.Quote(v.Name))
		} else if v.Infer != nil {
			what = "no rule fired for " + lang.Quote(v.Name)
		} else if v.Decision != nil {
			what = "no row of its table gave " + lang.Quote(v.Name) + " a value"
		}
		if v.Default != nil {
			what += ", so its default applied"
		}
		if t.wanting[i] != "" {
			what += ", since " + t.wanting[i]
		}
		t.say(t.undecided[i], what)
		t.say(t.partial[i], lang.Quote(v.Name)+" may be incomplete, since "+t.wanting[i])
	}
	switch {
	case t.bad == 0 && !slices.ContainsFunc(t.partial, func(n int) bool { return n > 0 }):
		return nil
	case t.bad > mostRecordFaults:
		t.say(t.bad, fmt.Sprintf("bad, and left without outputs; the first %d are named above", mostRecordFaults))
	case t.records > 1:
		t.say(t.bad, "bad, and left without outputs")
	}
	return errReported
}
