package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/lang"
)

func trainCommand(opts *options) *cobra.Command {
	t := trainer{dataFlags: dataFlags{options: opts}}
	cmd := &cobra.Command{
		Use:   "train MODEL DATA -o OUT",
		Short: "Fit a model to data",
		Long: `Fit a model to data, and write it to OUT with its names, comments and order kept.

The targets are the columns that are named like outputs, or like inner parts that
learn. Each part learns after those that feed it. Without any target, training is
unsupervised. Ctrl-C writes the best model so far.`,
		Example: `  fzr train tipper.fzr dinners.csv -o tuned.fzr
  fzr train tipper.fzr dinners.csv --target paid --log changes.csv -o tuned.fzr`,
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
	return cmd
}

// replTrain is the REPL's train command.
func (o *options) replTrain(ctx context.Context, model *plan.Model, path, column string) (*train.Result, error) {
	t := trainer{dataFlags: dataFlags{options: o}}
	if column != "" {
		t.targets = []string{column}
	}
	options, err := t.start()
	if err != nil {
		return nil, err
	}
	result, err := t.source(path).Train(ctx, model, options)
	return result, t.done(err)
}

// dataFlags say how train, induce, score and lab read their records.
type dataFlags struct {
	*options
	targets []string // each COLUMN or OUTPUT=COLUMN
	decimal decimalFlag
	faults  int // bad records so far
}

const targetUsage = "the `COLUMN` that the output should equal, or VARIABLE=COLUMN (default: those named like variables)"

func (f *dataFlags) register(cmd *cobra.Command, targetUsage string) {
	cmd.Flags().StringArrayVar(&f.targets, "target", nil, targetUsage)
	f.decimal.register(cmd)
}

func (f *dataFlags) registerFolder(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.facts, "facts", "", "a folder of facts for all records")
}

// source reads a file as the flags say, and tells stderr what it finds.
func (f *dataFlags) source(path string) train.Source {
	return train.Source{
		Path: path, Reading: f.dataOptions(f.decimal, nil), Targets: f.targets, Jobs: f.jobs,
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
