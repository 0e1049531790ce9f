package lab

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/fzr-lang/fzr/internal/train"
)

// trialTime is how long a method learns on trial. A learner makes its checks before it begins,
// so this is for those of the learners that follow it.
const trialTime = 500 * time.Millisecond

// methods lists the ways to train that accept the model and the data, with "" for the
// default. If none does, the error is the default's.
func (s *Server) methods(ctx context.Context, _ struct{}) ([]string, error) {
	b, err := s.current()
	if err != nil {
		return nil, err
	} else if !b.hasData {
		return nil, errNoData
	}
	all := slices.Concat([]string{""}, slices.DeleteFunc(train.MethodsFor(b.Model), func(method string) bool { return method == "auto" }))
	set, err := s.config.Data.Read(ctx, b.Model)
	if ctx.Err() != nil {
		return all, nil //nolint:nilerr // the data is too large to ask, and Train will tell
	} else if err != nil {
		return nil, err
	}

	var refusal error
	accepted := slices.DeleteFunc(all, func(method string) bool {
		trial, stop := context.WithCancel(ctx)
		defer stop()
		options := s.trainingOptions(b.Model, trainRequest{Method: method, Epochs: 1})
		begun := sync.OnceFunc(func() { time.AfterFunc(trialTime, stop) })
		options.Progress = func(train.Progress) { begun() }
		_, err := train.Train(trial, b.Model, set, options)
		if trial.Err() != nil {
			return false
		}
		refusal = cmp.Or(refusal, err)
		return err != nil
	})
	if len(accepted) == 0 {
		return nil, refusal
	}
	return accepted, nil
}
