package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train"
)

func trainCommand(opts *options) *cobra.Command {
	s := supervisor{dataFlags: dataFlags{options: opts}}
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
			options, err := s.start(args...)
			if err != nil {
				return err
			}
			if err := s.checkOutput(); err != nil {
				return err
			}
			model, err := opts.load(args[0])
			if err != nil {
				return err
			}
			data, err := s.readSound(cmd.Context(), model, args[1])
			if err != nil {
				return err
			}
			result, err := train.Train(cmd.Context(), model, data, options)
			if err := s.done(err); err != nil {
				return err
			}
			return s.write(result)
		},
	}
	s.register(cmd, targetUsage)
	s.registerFolder(cmd)
	s.registerLog(cmd)
	cmd.Flags().Float64Var(&s.learning.Rate, "rate", 1, "α of the unsupervised rule of --method paper")
	return cmd
}

// replTrain is the REPL's train command.
func (o *options) replTrain(ctx context.Context, model *plan.Model, path, column string) (*train.Result, error) {
	s := supervisor{dataFlags: dataFlags{options: o}}
	if column != "" {
		s.targets = []string{column}
	}
	options, err := s.start()
	if err != nil {
		return nil, err
	}
	data, err := s.readSound(ctx, model, path)
	if err != nil {
		return nil, err
	}
	result, err := train.Train(ctx, model, data, options)
	return result, s.done(err)
}
