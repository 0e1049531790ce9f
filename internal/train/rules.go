package train

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/internal/train/induce"
	"github.com/fzr-lang/fzr/internal/train/tune"
	"github.com/fzr-lang/fzr/lang"
)

func trainRules(ctx context.Context, j *job) error {
	learn := tune.Supervised
	switch {
	case j.Rate < 0 || !(j.Rate <= 1):
		return fmt.Errorf("%w: the rate lies in 0..1", ErrOption)
	case j.Method == "paper":
		learn = tune.Paper
	case j.Method == "competitive" || len(j.data.Targets) == 0:
		learn = tune.Competitive
	}
	outcome, err := learn(ctx, j.model, j.data, j.tuning())
	if errors.Is(err, tune.ErrNothing) && j.turns[0].optional {
		return nil
	} else if err != nil {
		return err
	}
	if j.Method == "auto" && len(j.data.Targets) == 0 && len(j.model.Outputs) > 0 {
		j.notef("%s has no column for %s; --target names one", j.data.Source, listed(j.model.Outputs))
	}
	j.take(outcome)
	return nil
}

func draftRules(survey *dataset.Survey, options Options) (*lang.File, error) {
	switch {
	case survey.Target == nil:
		return nil, fmt.Errorf("%w: rules need a target; name its column with --target", ErrOption)
	case options.Rules > induce.MaxRules:
		return nil, fmt.Errorf("%w: induction is limited to %d rules", ErrOption, induce.MaxRules)
	case options.Method != "" && options.Method != "auto":
		return nil, fmt.Errorf("%w: rules are induced by the method auto alone", ErrOption)
	}
	return induce.Draft(survey, options.TargetAs == AsClasses || options.TargetAs == "" && induce.TakesAsClasses(survey.Target))
}

func induceRules(ctx context.Context, j *job) error {
	growth := func(rules, limit int) { j.progress(Progress{"finding rules", rules, limit, math.NaN()}) }
	outcome, err := induce.Model(ctx, j.model, j.data, induce.Options{Options: j.tuning(), Rules: j.Rules, Growth: growth})
	if err == nil {
		j.take(outcome)
	}
	return err
}

func (j *job) take(outcome *tune.Outcome) {
	j.model.File, j.result.Notes = outcome.File, append(j.result.Notes, outcome.Notes...)
}

func (j *job) tuning() tune.Options {
	options := tune.Options{Seed: j.Seed, Jobs: j.Jobs, Epochs: j.Epochs, Rate: j.Rate, Settled: j.turns[0].settled, Watch: j.Watch}
	options.Progress = func(epoch, epochs int, loss float64) { j.progress(Progress{"tuning", epoch, epochs, loss}) }
	if j.Log != nil {
		options.Log = func(epoch int, parameter string, from, to, loss float64) {
			j.Log(Change{epoch, parameter, from, to, loss})
		}
	}
	return options
}
