package main

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/safefile"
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

// toStdout knows /dev/stdout, or the file that a shell appends stdout to would be replaced.
func (o *options) toStdout() bool {
	return o.output == "" || o.output == "-" || o.output == "/dev/stdout"
}

var resultFormats = map[string]data.Format{
	"table": data.Table, "csv": data.CSV, "tsv": data.TSV,
	"jsonl": data.JSONLines, "ndjson": data.JSONLines, "json": data.JSONLines,
}

// chosenFormat returns the format that --format names, or else the extension of -o.
func (o *options) chosenFormat() (format data.Format, chosen bool) {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(o.output), ".gz"))
	format, chosen = resultFormats[cmp.Or(o.format, strings.TrimPrefix(extension, "."))]
	return format, chosen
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
