package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture"
	"github.com/fzr-lang/fzr/cmd/fzr/internal/repl"
	"github.com/fzr-lang/fzr/cmd/fzr/internal/sourcefile"
	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/safefile"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

func trainCommand(opts *options) *cobra.Command {
	t := trainer{dataFlags: dataFlags{options: opts}}
	cmd := &cobra.Command{
		Use:   "train MODEL DATA -o OUT",
		Short: "Fit a model to data, or tune it for a cost",
		Long: `Fit a model to data, and write it to OUT with its names, comments and order kept.

The targets are the columns that are named like outputs, or like inner parts that
learn. Each part learns after those that feed it. Without any target, training is
unsupervised. Ctrl-C writes the best model so far.

With --minimise or --maximise each record is a scenario, and the model is tuned for
the mean of a variable's last value. It keeps the tests and promises that held.`,
		Example: `  fzr train tipper.fzr dinners.csv -o tuned.fzr
  fzr train tipper.fzr dinners.csv --target paid --log changes.csv -o tuned.fzr
  fzr train tank.fzr targets.csv --minimise itae --steps 400 -o tuned.fzr`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			options, err := t.start(args...)
			if err != nil {
				return err
			}
			if err := t.checkOutput(); err != nil {
				return err
			}
			model, err := opts.load(args[0])
			if err != nil {
				return err
			}
			windUpOnSignal()
			result, err := t.source(args[1]).Train(cmd.Context(), model, options)
			if err := t.done(err); err != nil {
				return err
			}
			return t.write(result)
		},
	}
	t.register(cmd, targetUsage)
	t.registerFolder(cmd)
	t.registerLog(cmd)
	cmd.Flags().Float64Var(&t.learning.Rate, "rate", 1, "α of the unsupervised rule of --method paper")
	cmd.Flags().StringVar(&t.learning.Minimise, "minimise", "", "tune for a small last value of this `VARIABLE`")
	cmd.Flags().StringVar(&t.learning.Maximise, "maximise", "", "tune for a large last value of this `VARIABLE`")
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.Replace(name, "imize", "imise", 1))
	})
	cmd.MarkFlagsMutuallyExclusive("minimise", "maximise", "target")
	opts.registerSteps(cmd)
	return cmd
}

// replTrain is the REPL's train command.
func (o *options) replTrain(ctx context.Context, model *plan.Model, lesson repl.Lesson) (*train.Result, error) {
	t := trainer{dataFlags: dataFlags{options: o}, learning: train.Options{Minimise: lesson.Minimise, Maximise: lesson.Maximise}}
	if lesson.Column != "" {
		t.targets = []string{lesson.Column}
	}
	options, err := t.start()
	if err != nil {
		return nil, err
	}
	source := t.source(lesson.Path)
	if source.Steps = lesson.Steps; model != nil {
		result, err := source.Train(ctx, model, options)
		return result, t.done(err)
	}
	draft, data, err := source.Draft(ctx, options)
	if err != nil {
		return nil, t.done(err)
	}
	result, err := train.Induce(ctx, draft, data, options)
	return result, t.done(err)
}

// dataFlags say how train, induce, score and lab read their records.
type dataFlags struct {
	*options
	targets []string // each COLUMN or OUTPUT=COLUMN
	decimal decimalFlag
	maxData int
	faults  int // bad records so far
}

const targetUsage = "the `COLUMN` that the output should equal, or VARIABLE=COLUMN (default: those named like variables)"

func (f *dataFlags) register(cmd *cobra.Command, targetUsage string) {
	cmd.Flags().StringArrayVar(&f.targets, "target", nil, targetUsage)
	cmd.Flags().IntVar(&f.maxData, "max-data", train.DefaultMaxSize, "how many `MB` the records may take in memory")
	f.decimal.register(cmd)
}

func (f *dataFlags) registerFolder(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.facts, "facts", "", "a folder of facts for all records")
}

// source reads a file as the flags say, and tells stderr what it finds.
func (f *dataFlags) source(path string) train.Source {
	return train.Source{
		Path: path, Reading: f.dataOptions(f.decimal, nil), Targets: f.targets, Steps: int(f.steps), Jobs: f.jobs, MaxSize: f.maxData,
		Note: notef, Fault: f.printFault,
		Facts: func(ctx context.Context, model *plan.Model) (*data.Folder, error) {
			_, folder, err := f.readFacts(ctx, model, f.decimal)
			return folder, err
		},
	}
}

// printFault names bad records until there are too many.
func (f *dataFlags) printFault(fault error) {
	if f.faults++; f.faults <= mostRecordFaults {
		fmt.Fprintln(os.Stderr, lang.Printable(fault.Error()))
	}
}

// A trainer holds the flags of a command that learns. It shows the progress,
// keeps the log, and writes the model.
type trainer struct {
	dataFlags
	learning train.Options
	logPath  string
	log      bytes.Buffer
	curve    learningCurve
	bar      *progressbar.ProgressBar
}

func (t *trainer) register(cmd *cobra.Command, targetUsage string) {
	t.dataFlags.register(cmd, targetUsage)
	cmd.Flags().StringVar(&t.learning.Method, "method", "", "how to learn, such as paper (default: what works best)")
	cmd.Flags().IntVar(&t.learning.Epochs, "epochs", 0, "the most passes over the data (default: until nothing is gained)")
}

func (t *trainer) registerLog(cmd *cobra.Command) {
	cmd.Flags().StringVar(&t.logPath, "log", "", "write each parameter's change by epoch to this CSV `FILE`")
	cmd.Flags().StringVar(&t.curve.path, "curve", "", "draw the error by epoch in this SVG or PNG `FILE`")
}

// start checks the flags against the files that are being read, and returns the options.
func (t *trainer) start(reading ...string) (train.Options, error) {
	options := t.learning
	options.Seed, options.Jobs, options.Path = t.seed, t.jobs, t.output
	if options.Epochs < 0 || options.Rules < 0 {
		return options, usagef("--epochs and --rules cannot be negative")
	}
	for _, path := range []string{t.output, t.logPath, t.curve.path} {
		if isAmong(path, reading) {
			return options, usagef("%s is being read, so it cannot be written", path)
		}
	}
	if t.logPath != "" && (filepath.Clean(t.logPath) == filepath.Clean(t.output) || isAmong(t.logPath, []string{t.output})) {
		return options, usagef("--log and -o name the same file")
	}
	if isModel(t.logPath) { // it may be one that the model uses
		return options, usagef("--log names a model, and the log would take its place")
	}
	if err := t.curve.check(); err != nil {
		return options, err
	}
	if t.curve.path != "" && (samePath(t.curve.path, t.output) || samePath(t.curve.path, t.logPath)) {
		return options, usagef("--curve needs a file of its own")
	}
	onTerminal := term.IsTerminal(int(os.Stderr.Fd()))
	options.Progress = func(p train.Progress) {
		if t.curve.add(p); onTerminal {
			t.show(p)
		}
	}
	if t.logPath != "" {
		rows := csv.NewWriter(&t.log)
		_ = rows.Write([]string{"epoch", "parameter", "from", "to", "error"}) // a buffer cannot fail
		rows.Flush()
		options.Log = func(c train.Change) {
			_ = rows.Write([]string{strconv.Itoa(c.Epoch), c.Parameter, lang.FormatNumber(c.From), lang.FormatNumber(c.To), lang.FormatNumber(c.Error)})
			rows.Flush()
		}
	}
	return options, nil
}

// checkOutput refuses an -o that cannot take a model, before any time is spent.
func (t *trainer) checkOutput() error {
	if target, _ := parser.FormatOf(t.output); t.output == "" || target.Write == nil {
		return usagef("name the model to write with -o, as in -o trained.fzr; -o - prints it")
	}
	if t.toStdout() {
		return nil
	}
	file, err := safefile.Create(t.output)
	if err == nil {
		file.Discard()
	}
	return err
}

func (t *trainer) show(p train.Progress) {
	if t.bar == nil {
		t.bar = progressbar.NewOptions(p.Total, progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionThrottle(80*time.Millisecond), progressbar.OptionSetPredictTime(false), progressbar.OptionSetWidth(20))
	}
	if !math.IsNaN(p.Error) {
		p.Stage += fmt.Sprintf(", error %.4g", p.Error)
	}
	if end := p.Total + 1; end != t.bar.GetMax() { // a full bar would draw no later stage
		t.bar.Reset() // or it draws the last stage's count against this one's end
		t.bar.ChangeMax(end)
	}
	t.bar.Describe(p.Stage)
	_ = t.bar.Set(p.Done)
}

// done clears the progress bar, and tells a wrong call from a failure.
func (t *trainer) done(err error) error {
	if t.bar != nil {
		_ = t.bar.Clear()
	}
	if errors.Is(err, train.ErrOption) {
		return usageError{err}
	}
	return wrongCallIfAbsent(err)
}

// write saves a model with its side files, log and curve, all or none, and prints the summary.
// Side files are named by their content and the model comes last, so that the old model
// stays valid up to the moment that the new one is.
func (t *trainer) write(result *train.Result) error {
	text, err := t.spell(result)
	if err != nil {
		return err
	}
	files, err := t.curve.files()
	if err != nil {
		return err
	}
	for name, content := range result.Side {
		files = append(files, safefile.Content{Path: filepath.Join(filepath.Dir(t.output), name), Bytes: content})
	}
	if t.logPath != "" {
		files = append(files, safefile.Content{Path: t.logPath, Bytes: t.log.Bytes()})
	}
	switch {
	case !t.toStdout():
		files = append(files, safefile.Content{Path: t.output, Bytes: text})
		defer removeOldSideFiles(t.output)
	case len(result.Side) > 0:
		return usagef("this model needs a side file, so -o must name a file")
	default:
		if _, err := os.Stdout.Write(text); err != nil {
			return err
		}
	}
	if err := safefile.WriteAll(files); err != nil {
		return err
	}
	for _, note := range result.Notes {
		fmt.Fprintln(os.Stderr, lang.Printable(note))
	}
	if result.Interrupted {
		fmt.Fprintln(os.Stderr, "fzr: interrupted; the model is the best so far")
		return errInterrupted
	}
	return nil
}

func (t *trainer) spell(result *train.Result) (text []byte, err error) {
	if target, _ := parser.FormatOf(t.output); sourcefile.IsForeign(t.output) {
		text, _, err = target.Write(result.Model)
		return text, err
	}
	moved, err := parser.Moved(result.Model.File, t.output)
	if err != nil {
		return nil, err
	}
	if text, err = sourcefile.Format(moved, t.encoding); len(text) > lang.MaxSourceSize {
		return nil, fmt.Errorf("the trained model would pass the limit of %d MB on a model file", lang.MaxSourceSize>>20)
	}
	return text, err
}

// A learningCurve gathers the error after each epoch, for --curve.
type learningCurve struct {
	path   string
	series []picture.Series
}

func (c *learningCurve) check() error {
	if extension := strings.ToLower(filepath.Ext(c.path)); c.path != "" && extension != ".svg" && extension != ".png" {
		return usagef("--curve names an .svg or a .png file")
	}
	return nil
}

// add starts another curve where another stage starts, or the epochs start again.
func (c *learningCurve) add(p train.Progress) {
	if c.path == "" || math.IsNaN(p.Error) {
		return
	}
	if n := len(c.series); n == 0 || c.series[n-1].Name != p.Stage || float64(p.Done) <= c.series[n-1].X[len(c.series[n-1].X)-1] {
		c.series = append(c.series, picture.Series{Name: p.Stage})
	}
	last := &c.series[len(c.series)-1]
	last.X, last.Y = append(last.X, float64(p.Done)), append(last.Y, p.Error)
}

// files returns the picture, if one is wanted and there is anything to draw.
func (c *learningCurve) files() ([]safefile.Content, error) {
	if c.path == "" {
		return nil, nil
	}
	if c.series == nil {
		notef("this training measures no error by epoch, so %s is not written", c.path)
		return nil, nil
	}
	var out bytes.Buffer
	err := writeDrawing(&out, c.path, picture.Chart{Title: "Learning curve", X: "epoch", Y: "error", Series: c.series}.Draw(picture.Options{}))
	return []safefile.Content{{Path: c.path, Bytes: out.Bytes()}}, err
}

// removeOldSideFiles removes those side files of earlier trainings into a path that no
// model beside it names, as a copy of the old model would. In doubt it leaves them.
func removeOldSideFiles(path string) {
	dir, stem := filepath.Dir(path), strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	ending := regexp.MustCompile(`^\.\w+\.[0-9a-f]{8}\.art$`)
	entries, _ := os.ReadDir(dir)
	var unnamed, models []string
	for _, entry := range entries {
		if rest, ok := strings.CutPrefix(entry.Name(), stem); ok && ending.MatchString(rest) {
			unnamed = append(unnamed, rest)
		} else if entry.Name() == filepath.Base(path) || strings.Contains(strings.ToLower(entry.Name()), ".fzr") && entry.Name()[0] != '.' {
			models = append(models, filepath.Join(dir, entry.Name())) // model.fzr.bak too
		}
	}
	for _, model := range models {
		if info, err := os.Stat(model); len(unnamed) == 0 || err != nil || !info.Mode().IsRegular() {
			continue
		}
		text, err := os.ReadFile(model)
		if err != nil {
			return
		}
		text = bytes.ReplaceAll(text, []byte{0}, nil) // the name is ASCII, but the model may be UTF-16
		unnamed = slices.DeleteFunc(unnamed, func(rest string) bool { return bytes.Contains(text, []byte(rest)) })
	}
	for _, rest := range unnamed {
		_ = os.Remove(filepath.Join(dir, stem+rest))
	}
}
