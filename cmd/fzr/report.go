package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/lang"
)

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
