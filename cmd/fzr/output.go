package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/safefile"
	"github.com/fzr-lang/fzr/lang"
)

// writeResults gives write the stream for a command's results: stdout, or the
// file that -o names. That file changes only if write succeeds, or returns
// errReported after complete results. It must be none of the files being read.
func (o *options) writeResults(ctx context.Context, reading []string, write func(io.Writer) error) error {
	if o.toStdout() {
		return checked(write)(os.Stdout)
	}
	if isAmong(o.output, reading) {
		return usagef("-o names %s, which is being read", o.output)
	}
	file, err := safefile.Create(o.output)
	if err != nil {
		return err
	}
	defer file.Discard()
	if o.format == "" && o.extension() == "json" {
		write = asArray(write)
	}
	if strings.EqualFold(filepath.Ext(o.output), ".gz") {
		write = gzipped(write)
	}
	outcome := checked(write)(file)
	if outcome != nil && !errors.As(outcome, new(exitCode)) {
		return outcome
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return cmp.Or(file.Commit(), outcome)
}

// checked makes a failed write fail the command, even one that prints without looking.
func checked(write func(io.Writer) error) func(io.Writer) error {
	return func(out io.Writer) error {
		watched := &watchedWriter{to: out}
		outcome := write(watched)
		return cmp.Or(watched.err, outcome)
	}
}

type watchedWriter struct {
	to  io.Writer
	err error
}

func (w *watchedWriter) Write(p []byte) (n int, _ error) {
	if w.err == nil {
		n, w.err = w.to.Write(p)
	}
	return n, w.err
}

func gzipped(write func(io.Writer) error) func(io.Writer) error {
	return func(out io.Writer) error {
		zipped := gzip.NewWriter(out)
		outcome := write(zipped)
		return cmp.Or(zipped.Close(), outcome)
	}
}

// asArray makes one JSON array of results in JSON Lines. Other text, such as a model, passes as it is.
func asArray(write func(io.Writer) error) func(io.Writer) error {
	return func(out io.Writer) error {
		array := &arrayWriter{to: out, due: "[\n"}
		outcome := write(array)
		return cmp.Or(array.close(), outcome)
	}
}

type arrayWriter struct {
	to             io.Writer
	begun, isOther bool
	due            string // what comes before more text
	text           []byte
}

func (w *arrayWriter) Write(p []byte) (int, error) {
	if !w.begun && len(p) > 0 {
		w.begun, w.isOther = true, p[0] != '{'
	}
	if w.isOther {
		return w.to.Write(p)
	}
	w.text = w.text[:0]
	for line := range bytes.Lines(p) {
		line, ends := bytes.CutSuffix(line, []byte("\n"))
		if w.text, w.due = append(append(w.text, w.due...), line...), ""; ends {
			w.due = ",\n"
		}
	}
	_, err := w.to.Write(w.text)
	return len(p), err
}

func (w *arrayWriter) close() (err error) {
	if !w.begun {
		_, err = io.WriteString(w.to, "[]\n")
	} else if !w.isOther {
		_, err = io.WriteString(w.to, "\n]\n")
	}
	return err
}

// toStdout knows /dev/stdout, which not every system has.
func (o *options) toStdout() bool {
	return o.output == "" || o.output == "-" || o.output == "/dev/stdout"
}

var resultFormats = map[string]data.Format{
	"table": data.Table, "csv": data.CSV, "tsv": data.TSV,
	"jsonl": data.JSONLines, "ndjson": data.JSONLines, "json": data.JSONLines,
}

// chosenFormat returns the format that --format names, or else the extension of -o.
func (o *options) chosenFormat() (format data.Format, chosen bool) {
	format, chosen = resultFormats[cmp.Or(o.format, o.extension())]
	return format, chosen
}

// extension is that of -o, before any .gz and without its dot.
func (o *options) extension() string {
	return strings.TrimPrefix(filepath.Ext(strings.TrimSuffix(strings.ToLower(o.output), ".gz")), ".")
}

// layout starts the layout of results for the records of a source, which may be nil.
func (o *options) layout(source *data.Reader) data.Layout {
	layout := data.Layout{Source: source, Terminal: o.toStdout() && term.IsTerminal(int(os.Stdout.Fd()))}
	switch format, chosen := o.chosenFormat(); {
	case chosen:
		layout.Format = format
	case layout.Terminal:
		layout.Format = data.Table
	case source != nil && source.IsJSON():
		layout.Format = data.JSONLines
	}
	return layout
}

// isAmong reports whether a path is one of the regular files being read, stdin included.
func isAmong(path string, reading []string) bool {
	target, err := os.Stat(path)
	return err == nil && target.Mode().IsRegular() && slices.ContainsFunc(reading, func(other string) bool {
		source, err := os.Stat(other)
		if other == "-" {
			source, err = os.Stdin.Stat()
		}
		return err == nil && os.SameFile(source, target)
	})
}

// writeTable writes the rows that fill makes, all at once.
func writeTable(out io.Writer, layout data.Layout, fill func(*data.Rows) error) error {
	writer, err := data.NewWriter(out, layout)
	if err != nil {
		return err
	}
	rows := writer.NewRows()
	if err := fill(rows); err != nil {
		return err
	}
	return writer.Write(rows)
}

func notef(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "fzr: note:", lang.Printable(fmt.Sprintf(format, args...)))
}

// A report is the findings of check or test, written in the chosen format.
type report struct {
	out    io.Writer
	format string
	header []string // of CSV, until it is written
	err    error    // the first in writing
}

// add writes one finding: its text for people, its value as JSON, or its row.
func (r *report) add(text string, value any, row []string) {
	var err error
	switch r.format {
	case "jsonl":
		err = json.NewEncoder(r.out).Encode(value)
	case "csv":
		rows := [][]string{row}
		if r.header != nil {
			rows, r.header = [][]string{r.header, row}, nil
		}
		err = csv.NewWriter(r.out).WriteAll(rows)
	default:
		_, err = io.WriteString(r.out, text)
	}
	r.err = cmp.Or(r.err, err)
}

// acceptJSON adds --json as another spelling of --format jsonl.
func (o *options) acceptJSON(cmd *cobra.Command) {
	cmd.Flags().BoolFunc("json", "the same as --format jsonl", func(value string) error {
		if value == "true" {
			o.format = "jsonl"
		}
		return nil
	})
}

// reportOn visits each model in the paths, or in the current folder if there are
// none, and then asks for the verdict.
func (o *options) reportOn(ctx context.Context, args, header []string, visit func(*report, string), verdict func() error) error {
	if len(args) == 0 {
		args = []string{"."}
	}
	if isModel(o.output) { // it may be one that another uses
		return usagef("-o names a model, and a report would take its place")
	}
	paths, err := modelPaths(args, isModel)
	if err != nil {
		return err
	}
	return o.writeResults(ctx, paths, func(out io.Writer) error {
		r := &report{out: out, format: o.format, header: header}
		for _, path := range paths {
			visit(r, path)
			if err := cmp.Or(ctx.Err(), r.err); err != nil {
				return err
			}
		}
		return verdict()
	})
}

// diagnosticsOf gives every error of a model file the form of a diagnostic.
func diagnosticsOf(path string, err error) lang.Diagnostics {
	if diagnostics, ok := errors.AsType[lang.Diagnostics](err); ok {
		return diagnostics
	}
	return lang.Diagnostics{lang.Errorf(lang.NewSource(path, "").At(0, 0), "unreadable", "%v", err)}
}

// summarise ends a command with a last line on stderr.
func summarise(failed bool, format string, args ...any) error {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
	if failed {
		return errReported
	}
	return nil
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
