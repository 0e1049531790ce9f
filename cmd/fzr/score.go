package main

import (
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
	"github.com/fzr-lang/fzr/lang"
)

func scoreCommand(opts *options) *cobra.Command {
	t := trainer{dataFlags: dataFlags{options: opts}}
	var folds foldsFlag
	cmd := &cobra.Command{
		Use:   "score MODEL DATA",
		Short: "Compare a model's outputs with the data's targets",
		Long: `Compare a model's outputs with the data's targets: accuracy and confusion for
classes, AUC and log-loss for their probabilities, and RMSE for numbers.

With --folds, each row is scored by MODEL as trained on the other folds.`,
		Example: `  fzr score tuned.fzr later.csv
  fzr score tipper.fzr dinners.csv --folds 5`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			options, err := t.start(args...)
			if err != nil {
				return err
			} else if options.InOrder && folds == 0 {
				return usagef("--in-order goes with --folds")
			}
			model, err := opts.load(args[0])
			if err != nil {
				return err
			}
			scores, bad, faults, err := t.source(args[1]).Score(ctx, model, int(folds), options)
			if err := t.done(err); err != nil {
				return err
			}
			return opts.writeResults(ctx, args, func(out io.Writer) error {
				if err := opts.writeScores(out, scores); err != nil {
					return err
				}
				for _, fault := range faults {
					t.printFault(fault)
				}
				if bad+len(faults) > 0 {
					return summarise(true, "fzr: bad records: %d left out, %d unanswered", bad, len(faults))
				}
				return nil
			})
		},
	}
	t.register(cmd, targetUsage)
	t.registerFolder(cmd)
	opts.registerSteps(cmd)
	folds.register(cmd, &t.learning)
	opts.acceptJSON(cmd)
	return cmd
}

// foldsFlag is the value of --folds, or 0 for no cross-validation.
type foldsFlag int

func (k *foldsFlag) register(cmd *cobra.Command, learning *train.Options) {
	cmd.Flags().Var(k, "folds", "cross-validate in `K` folds, learning afresh in each")
	cmd.Flags().BoolVar(&learning.InOrder, "in-order", false, "with --folds, take the rows as in time order, and score each stretch by those before it")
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
