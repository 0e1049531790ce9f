package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/sourcefile"
	"github.com/fzr-lang/fzr/internal/safefile"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

// A supervisor holds the flags of a command that learns. It shows the progress,
// keeps the log, and writes the model.
type supervisor struct {
	dataFlags
	learning train.Options
	logPath  string
	log      bytes.Buffer
	curve    learningCurve
	bar      *progressbar.ProgressBar
}

func (s *supervisor) register(cmd *cobra.Command, targetUsage string) {
	s.dataFlags.register(cmd, targetUsage)
	cmd.Flags().StringVar(&s.learning.Method, "method", "", "how to learn, such as paper (default: what works best)")
	cmd.Flags().IntVar(&s.learning.Epochs, "epochs", 0, "the most passes over the data (default: until nothing is gained)")
}

func (s *supervisor) registerLog(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.logPath, "log", "", "write each parameter's change by epoch to this CSV `FILE`")
	cmd.Flags().StringVar(&s.curve.path, "curve", "", "draw the error by epoch in this SVG or PNG `FILE`")
}

// start checks the flags against the files that are being read, and returns the options.
func (s *supervisor) start(reading ...string) (train.Options, error) {
	options := s.learning
	options.Seed, options.Jobs, options.Path = s.seed, s.jobs, s.output
	if options.Epochs < 0 || options.Rules < 0 {
		return options, usagef("--epochs and --rules cannot be negative")
	}
	for _, path := range []string{s.output, s.logPath, s.curve.path} {
		if isAmong(path, reading) {
			return options, usagef("%s is being read, so it cannot be written", path)
		}
	}
	if s.logPath != "" && (filepath.Clean(s.logPath) == filepath.Clean(s.output) || isAmong(s.logPath, []string{s.output})) {
		return options, usagef("--log and -o name the same file")
	}
	if isModel(s.logPath) { // it may be one that the model uses
		return options, usagef("--log names a model, and the log would take its place")
	}
	if err := s.curve.check(); err != nil {
		return options, err
	}
	if s.curve.path != "" && (samePath(s.curve.path, s.output) || samePath(s.curve.path, s.logPath)) {
		return options, usagef("--curve needs a file of its own")
	}
	onTerminal := term.IsTerminal(int(os.Stderr.Fd()))
	options.Progress = func(p train.Progress) {
		if s.curve.add(p); onTerminal {
			s.show(p)
		}
	}
	if s.logPath != "" {
		rows := csv.NewWriter(&s.log)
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
func (s *supervisor) checkOutput() error {
	if target, _ := parser.FormatOf(s.output); s.output == "" || target.Write == nil {
		return usagef("name the model to write with -o, as in -o trained.fzr; -o - prints it")
	}
	if s.toStdout() {
		return nil
	}
	file, err := safefile.Create(s.output)
	if err == nil {
		file.Discard()
	}
	return err
}

func (s *supervisor) show(p train.Progress) {
	if s.bar == nil {
		s.bar = progressbar.NewOptions(p.Total, progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionThrottle(80*time.Millisecond), progressbar.OptionSetPredictTime(false), progressbar.OptionSetWidth(20))
	}
	if !math.IsNaN(p.Error) {
		p.Stage += fmt.Sprintf(", error %.4g", p.Error)
	}
	if end := p.Total + 1; end != s.bar.GetMax() { // a full bar would draw no later stage
		s.bar.Reset() // or it draws the last stage's count against this one's end
		s.bar.ChangeMax(end)
	}
	s.bar.Describe(p.Stage)
	_ = s.bar.Set(p.Done)
}

// done clears the progress bar, and tells a wrong call from a failure.
func (s *supervisor) done(err error) error {
	if s.bar != nil {
		_ = s.bar.Clear()
	}
	if errors.Is(err, train.ErrOption) {
		return usageError{err}
	}
	return wrongCallIfAbsent(err)
}

// write saves a model with its side files, log and curve, all or none, and prints the summary.
// Side files are named by their content and the model comes last, so that the old model
// stays valid up to the moment that the new one is.
func (s *supervisor) write(result *train.Result) error {
	text, err := s.spell(result)
	if err != nil {
		return err
	}
	files, err := s.curve.files()
	if err != nil {
		return err
	}
	for name, content := range result.Side {
		files = append(files, safefile.Content{Path: filepath.Join(filepath.Dir(s.output), name), Bytes: content})
	}
	if s.logPath != "" {
		files = append(files, safefile.Content{Path: s.logPath, Bytes: s.log.Bytes()})
	}
	switch {
	case !s.toStdout():
		files = append(files, safefile.Content{Path: s.output, Bytes: text})
		defer removeOldSideFiles(s.output)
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
		return exitCode(130)
	}
	return nil
}

func (s *supervisor) spell(result *train.Result) (text []byte, err error) {
	if target, _ := parser.FormatOf(s.output); sourcefile.IsForeign(s.output) {
		text, _, err = target.Write(result.Model)
		return text, err
	}
	moved, err := parser.Moved(result.Model.File, s.output)
	if err != nil {
		return nil, err
	}
	if text, err = sourcefile.Format(moved, s.encoding); len(text) > lang.MaxSourceSize {
		return nil, fmt.Errorf("the trained model would pass the limit of %d MB on a model file", lang.MaxSourceSize>>20)
	}
	return text, err
}
