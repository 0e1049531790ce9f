package main

import (
	"context"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/safefile"
	"github.com/fzr-lang/fzr/internal/train"
	"github.com/fzr-lang/fzr/internal/train/dataset"
)

func induceCommand(opts *options) *cobra.Command {
	s := supervisor{dataFlags: dataFlags{options: opts}}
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
		RunE: func(cmd *cobra.Command, args []string) error { return s.induce(cmd.Context(), args[0], folds) },
	}
	s.register(cmd, "the `COLUMN` to predict")
	s.registerLog(cmd)
	folds.register(cmd)
	cmd.Flags().IntVar(&s.learning.Rules, "rules", 0, "the most rules to write (default 20)")
	cmd.Flags().IntVar(&s.learning.Clusters, "clusters", 0, "find so many groups of rows, by resonance and without a target")
	cmd.Flags().StringVar(&s.learning.Engine, "engine", "", "the kind of model (default: what suits the data)")
	cmd.Flags().StringVar((*string)(&s.learning.TargetAs), "as", "", "take the target as classes or numbers (default: go by the data)")
	return cmd
}

func (s *supervisor) induce(ctx context.Context, path string, folds foldsFlag) error {
	options, err := s.start(path)
	switch {
	case err != nil:
		return err
	case len(s.targets) > 1:
		return usagef("induce takes one --target")
	case !slices.Contains([]train.Reading{"", train.AsClasses, train.AsNumbers}, options.TargetAs):
		return usagef("--as is classes or numbers, not %q", options.TargetAs)
	case folds == 0 || s.output != "":
		if err := s.checkOutput(); err != nil {
			return err
		}
	}
	if info, err := os.Stat(path); path == "-" || err == nil && !info.Mode().IsRegular() {
		copied, err := safefile.Temporary(os.TempDir(), 0o600)
		if err != nil {
			return err
		}
		defer os.Remove(copied.Name())
		defer copied.Close()
		if err := s.spool(ctx, copied, path); err != nil {
			return err
		}
		path = copied.Name()
	}
	draft, data, err := s.draft(ctx, path, options)
	if err != nil {
		return err
	}
	if folds > 0 {
		scores, _, err := folds.validate(ctx, train.Induce, draft, data, options)
		if err := s.done(err); err != nil {
			return err
		}
		out := os.Stdout
		if s.output == "-" {
			out = os.Stderr
		}
		if err := s.writeScores(out, scores); err != nil || s.output == "" {
			return err
		}
	}
	result, err := train.Induce(ctx, draft, data, options)
	if err := s.done(err); err != nil {
		return err
	}
	return s.write(result)
}

// draft surveys a file, and reads it by the model that induction starts from.
func (s *supervisor) draft(ctx context.Context, path string, options train.Options) (*plan.Model, *dataset.Data, error) {
	survey, err := s.survey(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	draft, err := train.Draft(survey, options)
	if err != nil {
		return nil, nil, s.done(err)
	}
	data, err := s.readSound(ctx, draft, path)
	return draft, data, err
}

// spool copies a pipe, since induction reads its data twice.
func (s *supervisor) spool(ctx context.Context, to io.Writer, path string) (err error) {
	pipe := os.Stdin
	if s.name = "stdin"; path != "-" {
		if pipe, err = os.Open(path); err != nil {
			return err
		}
		defer pipe.Close()
		s.name = path
	}
	copied := make(chan error, 1)
	go func() {
		_, err := io.Copy(to, pipe)
		copied <- err
	}()
	select {
	case err := <-copied:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
