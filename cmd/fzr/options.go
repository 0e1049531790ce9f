package main

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/tabular"
	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
)

// options are the flags that every command takes.
type options struct {
	format       string // "" lets the command choose
	output       string // "" is stdout
	jobs         int
	seed         uint64
	encodingName string
	encoding     encoding.Encoding // nil for UTF-8
	seedIsGiven  func() bool
	columns      []string // each NAME=HEADING
	renames      []data.Rename
	percent      int
	noHeader     bool
	sheet        string

	// Of the commands that call registerFacts.
	facts    string
	maxFacts int

	steps stepsFlag // of those that call registerSteps
}

func (o *options) register(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&o.format, "format", "", "of the results: table, csv or jsonl")
	flags.StringVarP(&o.output, "output", "o", "", "write the results here, and not to stdout")
	flags.IntVar(&o.jobs, "jobs", runtime.GOMAXPROCS(0), "threads to use; results never depend on it")
	flags.Uint64Var(&o.seed, "seed", 1, "for whatever is random")
	o.maxFacts = facts.DefaultLimit
	o.seedIsGiven = func() bool { return flags.Changed("seed") }
	flags.StringVar(&o.encodingName, "encoding", "", "of files without a byte-order mark, such as windows-1252 (default UTF-8)")
	flags.StringArrayVar(&o.columns, "column", nil, "read an input, a target or the id from another column, as `NAME=COLUMN`")
	flags.BoolVar(&o.noHeader, "no-header", false, "a table's first row is a record, and its columns are named 1, 2, 3…")
	flags.StringVar(&o.sheet, "sheet", "", "the sheet of a workbook to read, where several hold something")
	flags.IntVar(&o.percent, "percent", 0, "the number that a cell of 100% stands for: 100 or 1")
}

func (o *options) validate() (err error) {
	const maxJobs = 1024
	if !slices.Contains([]string{"", "table", "csv", "jsonl"}, o.format) {
		return fmt.Errorf("--format is table, csv or jsonl, not %q", o.format)
	}
	if o.extension() == "facts" { // it has no header and no quotes, so results would not read back
		return errors.New("a .facts file cannot hold every text; end the name of -o in .csv or .tsv, which --facts reads too")
	}
	if o.jobs < 1 || o.jobs > maxJobs {
		return fmt.Errorf("--jobs lies in 1..%d", maxJobs)
	}
	if o.maxFacts < 1 || o.maxFacts > math.MaxInt32 {
		return fmt.Errorf("--max-facts lies in 1..%d", math.MaxInt32)
	}
	if o.percent != 0 && o.percent != 1 && o.percent != 100 {
		return errors.New("--percent is 100, to read 45% as 45, or 1, to read it as 0.45")
	}
	for _, pair := range o.columns {
		name, heading, _ := strings.Cut(pair, "=")
		if name == "" || heading == "" {
			return fmt.Errorf("--column takes NAME=COLUMN, as in --column id=trial, and not %q", pair)
		} else if slices.ContainsFunc(o.renames, func(r data.Rename) bool { return data.SameName(r.Name, name) }) {
			return fmt.Errorf("--column names %q twice", name)
		}
		o.renames = append(o.renames, data.Rename{Name: name, Heading: heading})
	}
	if o.encodingName != "" {
		if o.encoding, err = htmlindex.Get(o.encodingName); err != nil {
			return fmt.Errorf("--encoding does not know %q; try windows-1252 or utf-16le", o.encodingName)
		}
	}
	return nil
}

// dataOptions say how to read a data file for some columns.
func (o *options) dataOptions(decimal decimalFlag, columns []data.Column) data.Options {
	return data.Options{
		Encoding: o.encoding, Decimal: byte(decimal), Percent: data.Percent(o.percent), Renames: o.renames, NoHeader: o.noHeader,
		Columns: columns, Convert: tabular.Converter(o.sheet),
	}
}

// A choiceFlag takes one of some words, and stores its index.
type choiceFlag[T ~int] struct {
	index *T
	words []string
}

func (f choiceFlag[T]) Type() string   { return "word" }
func (f choiceFlag[T]) String() string { return f.words[*f.index] }

func (f choiceFlag[T]) Set(word string) error {
	i := slices.Index(f.words, word)
	if i < 0 {
		return fmt.Errorf("it is one of %q", f.words)
	}
	*f.index = T(i)
	return nil
}
