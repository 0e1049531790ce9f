package main

import (
	"context"
	"os"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/train"
)

func induceCommand(opts *options) *cobra.Command {
	t := trainer{dataFlags: dataFlags{options: opts}}
	var folds foldsFlag
	cmd := &cobra.Command{
		Use:   "induce DATA --target COLUMN -o MODEL",
		Short: "Make a trained, readable model from data alone",
		Long: `Make a trained, readable model from data alone. Every column but id and the
target may become an input.

With --folds it also prints how well such a model does on rows that it has not
seen, and -o may be left out.`,
		Example: `  fzr induce flowers.csv --target species -o flowers.fzr
  fzr induce houses.csv --target price --rules 8 --folds 5`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return t.induce(cmd.Context(), args[0], folds) },
	}
	t.register(cmd, "the `COLUMN` to predict")
	t.registerLog(cmd)
	folds.register(cmd, &t.learning)
	cmd.Flags().IntVar(&t.learning.Rules, "rules", 0, "the most rules to write (default: as many as pay)")
	cmd.Flags().StringArrayVar(&t.learning.Ignore, "ignore", nil, "a `COLUMN` that is no input")
	cmd.Flags().StringVar(&t.learning.Weight, "weight", "", "the `COLUMN` that says how much each row counts")
	cmd.Flags().StringArrayVar(&t.learning.Rising, "rising", nil, "a `COLUMN` with which the answer must never fall")
	cmd.Flags().StringArrayVar(&t.learning.Falling, "falling", nil, "a `COLUMN` with which the answer must never rise")
	cmd.Flags().IntVar(&t.learning.Clusters, "clusters", 0, "find so many groups of rows, by resonance and without a target")
	cmd.Flags().StringVar(&t.learning.Engine, "engine", "", "the kind of model (default: what suits the data)")
	cmd.Flags().StringVar((*string)(&t.learning.TargetAs), "as", "", "take the target as classes or numbers (default: go by the data)")
	return cmd
}

func (t *trainer) induce(ctx context.Context, path string, folds foldsFlag) error {
	options, err := t.start(path)
	switch {
	case err != nil:
		return err
	case len(t.targets) > 1:
		return usagef("induce takes one --target")
	case !slices.Contains([]train.Reading{"", train.AsClasses, train.AsNumbers}, options.TargetAs):
		return usagef("--as is classes or numbers, not %q", options.TargetAs)
	case options.InOrder && folds == 0:
		return usagef("--in-order goes with --folds")
	case folds == 0 || t.output != "":
		if err := t.checkOutput(); err != nil {
			return err
		}
	}
	source := t.source(path)
	draft, data, err := source.Draft(ctx, options)
	if err != nil {
		return t.done(err)
	}
	const manyBytes, slackPercent = 32 << 20, 30
	if data.Size() > manyBytes { // plain numbers cost the collector nothing, so their memory need not double
		debug.SetGCPercent(slackPercent)
		debug.FreeOSMemory()
	}
	if folds > 0 {
		scores, _, err := source.CrossValidate(ctx, train.Induce, draft, data, int(folds), options)
		if err := t.done(err); err != nil {
			return err
		}
		out := os.Stdout
		if t.output == "-" {
			out = os.Stderr
		}
		if err := t.writeScores(out, scores); err != nil || t.output == "" {
			return err
		}
	}
	windUpOnSignal()
	result, err := train.Induce(ctx, draft, data, options)
	if err := t.done(err); err != nil {
		return err
	}
	return t.write(result)
}
