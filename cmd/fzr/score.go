package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/internal/train/induce"
	"github.com/fzr-lang/fzr/lang"
)

func scoreCommand(opts *options) *cobra.Command {
	s := supervisor{dataFlags: dataFlags{options: opts}}
	var folds foldsFlag
	cmd := &cobra.Command{
		Use:   "score MODEL DATA",
		Short: "Compare a model's outputs with the data's targets",
		Long: `Compare a model's outputs with the data's targets: accuracy and confusion for
classes, and RMSE for numbers.

With --folds, each row is scored by MODEL as trained on the other folds.`,
		Example: `  fzr score tuned.fzr later.csv
  fzr score tipper.fzr dinners.csv --folds 5`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			options, err := s.start(args...)
			if err != nil {
				return err
			}
			model, err := opts.load(args[0])
			if err != nil {
				return err
			}
			data, bad, err := s.read(ctx, model, args[1])
			if err != nil {
				return err
			}
			if len(data.Labelled()) == 0 {
				return errors.New(data.Source + " has no target to compare with; name its column with --target")
			}
			if n, rules, ok := induce.Origin(model.File); ok && folds > 0 && n == data.Len() && len(model.Outputs) == 1 {
				return s.induceAgain(ctx, model.Outputs[0], args, rules, folds)
			}
			var scores []train.Score
			var faults []error
			if folds > 0 {
				scores, faults, err = folds.validate(ctx, train.Train, model, data, options)
			} else {
				scores, faults, err = train.Evaluate(ctx, model, data, opts.jobs)
			}
			if err := s.done(err); err != nil {
				return err
			}
			return opts.writeResults(ctx, args, func(out io.Writer) error {
				if err := opts.writeScores(out, scores); err != nil {
					return err
				}
				if unanswered := printFaults(faults, bad) - bad; bad+unanswered > 0 {
					return summarise(true, "fzr: bad records: %d left out, %d unanswered", bad, unanswered)
				}
				return nil
			})
		},
	}
	s.register(cmd, targetUsage)
	s.registerFolder(cmd)
	folds.register(cmd)
	opts.acceptJSON(cmd)
	return cmd
}

// induceAgain cross-validates a model whose very rules came from these records.
func (s *supervisor) induceAgain(ctx context.Context, output *plan.Variable, args []string, rules int, folds foldsFlag) error {
	if info, err := os.Stat(args[1]); err != nil || !info.Mode().IsRegular() {
		return usagef("the model was induced from these records, so cross-validate it with fzr induce --folds")
	}
	fmt.Fprintln(os.Stderr, "fzr: note: the model was induced from these records, so each fold induces its own")
	if s.learning.Rules, s.learning.TargetAs = rules, train.AsNumbers; output.Kind == plan.Category {
		s.learning.TargetAs = train.AsClasses
	}
	if len(s.targets) == 0 {
		s.targets = []string{output.Column}
	}
	options, err := s.start(args...)
	if err != nil {
		return err
	}
	draft, data, err := s.draft(ctx, args[1], options)
	if err != nil {
		return err
	}
	scores, _, err := folds.validate(ctx, train.Induce, draft, data, options)
	if err := s.done(err); err != nil {
		return err
	}
	return s.writeResults(ctx, args, func(out io.Writer) error { return s.writeScores(out, scores) })
}

// foldsFlag is the value of --folds, or 0 for no cross-validation.
type foldsFlag int

func (k *foldsFlag) register(cmd *cobra.Command) {
	cmd.Flags().Var(k, "folds", "cross-validate in `K` folds, learning afresh in each")
}

func (*foldsFlag) Type() string   { return "int" }
func (*foldsFlag) String() string { return "" }

func (k *foldsFlag) Set(text string) error {
	n, err := strconv.Atoi(text)
	if *k = foldsFlag(n); err != nil || n < 2 {
		return errors.New("it is a whole number from 2 up")
	}
	return nil
}

type learner func(context.Context, *plan.Model, *dataset.Data, train.Options) (*train.Result, error)

func (k *foldsFlag) validate(ctx context.Context, learn learner, model *plan.Model, data *dataset.Data, options train.Options) ([]train.Score, []error, error) {
	quiet := options
	quiet.Progress, quiet.Log = nil, nil
	fmt.Fprintf(os.Stderr, "fzr: note: cross-validating in %d folds, so each row is scored by a model that learned without it\n", *k)
	return train.CrossValidate(ctx, data, int(*k), options, func(ctx context.Context, rows *dataset.Data) (*train.Result, error) {
		return learn(ctx, model, rows, quiet)
	})
}

// writeScores writes text for people, or rows of output, measure and value.
func (o *options) writeScores(out io.Writer, scores []train.Score) error {
	format, chosen := o.chosenFormat()
	if !chosen || format == data.Table {
		return describeScores(out, scores)
	}
	writer, err := data.NewWriter(out, data.Layout{Format: format, Columns: []string{"output", "measure", "value"}})
	if err != nil {
		return err
	}
	rows := writer.NewRows()
	add := func(output, measure string, value float64) {
		rows.Text(output)
		rows.Text(measure)
		rows.Number(value)
		rows.End()
	}
	for _, score := range scores {
		for _, measure := range score.Measures() {
			add(score.Want.Name, measure.Name, measure.Value)
		}
		for want, row := range confusionOf(score) {
			for got, n := range row[:len(row)-1] {
				if n > 0 {
					add(score.Want.Name, score.Want.Classes[want]+" as "+score.Got.Classes[got], float64(n))
				}
			}
		}
	}
	return writer.Write(rows)
}

func confusionOf(score train.Score) [][]int {
	if score.Want.Kind != plan.Category {
		return nil
	}
	return score.Confusion()
}

func describeScores(out io.Writer, scores []train.Score) error {
	const widestConfusion = 30
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, score := range scores {
		fmt.Fprintln(table, lang.Printable(score.Want.Name))
		measures := score.Measures()
		for i, measure := range measures {
			if name := strings.ReplaceAll(measure.Name, "_", " "); i > 1 {
				fmt.Fprintf(table, "  %s\t%.6g\n", name, measure.Value)
			} else if measure.Value > 0 {
				fmt.Fprintf(table, "  %s\t%.0f\n", name, measure.Value)
			}
		}
		confusion := confusionOf(score)
		if confusion == nil {
			continue
		} else if len(score.Got.Classes) > widestConfusion {
			fmt.Fprintln(os.Stderr, "fzr: note: the confusion table is too wide to show; --format csv lists it")
			continue
		}
		heads := append([]string{"  is \\ answered"}, score.Got.Classes...)
		if measures[1].Value > 0 {
			heads = append(heads, "(none)")
		}
		for i := range heads {
			heads[i] = lang.Printable(heads[i])
		}
		fmt.Fprintf(table, "\n%s\n", strings.Join(heads, "\t"))
		for class, row := range confusion {
			fmt.Fprint(table, "  ", heads[class+1])
			for _, n := range row[:len(heads)-1] {
				fmt.Fprint(table, "\t", n)
			}
			fmt.Fprintln(table)
		}
	}
	return table.Flush()
}
