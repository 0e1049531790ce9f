package train

import (
	"context"
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/prove"
	"github.com/fzr-lang/fzr/lang"
)

// A keeper holds training to the promises that the given model keeps.
type keeper struct {
	given    *plan.Model
	promises []promise             // of that
	verdicts map[int]prove.Verdict // on the given model, as far as they were needed
	epochs   []epoch               // an even sample, to fall back on
	count    int
	stride   int
}

func newKeeper(given *plan.Model) *keeper {
	return &keeper{given: given, promises: promisesOf(given), verdicts: map[int]prove.Verdict{}}
}

// A promise is one of a model, or of a model that it uses.
type promise struct {
	*plan.Promise
	of    *plan.Model
	title string
}

func promisesOf(model *plan.Model) (list []promise) {
	for _, part := range prove.Parts(model) {
		for _, own := range part.Model.Promises {
			list = append(list, promise{own, part.Model, "the " + part.Title(own)})
		}
	}
	return list
}

func (p promise) prove(ctx context.Context, boxes int) prove.Result {
	return prove.New(p.of).Prove(ctx, p.Promise, boxes)
}

type epoch struct {
	number int
	file   *lang.File
}

// watching starts a fit, whose epochs the keeper is to see.
func (k *keeper) watching(options Options) Options {
	const mostEpochs = 32
	if len(k.promises) == 0 {
		return options
	}
	k.epochs, k.count, k.stride = nil, 0, 1
	watch := options.Watch
	options.Watch = func(file *lang.File) {
		if k.count++; (k.count-1)%k.stride == 0 {
			k.epochs = append(k.epochs, epoch{k.count, lang.Clone(file)})
		}
		if len(k.epochs) > mostEpochs {
			k.stride *= 2
			k.epochs = slices.DeleteFunc(k.epochs, func(e epoch) bool { return (e.number-1)%k.stride != 0 })
		}
		if watch != nil {
			watch(file)
		}
	}
	return options
}

func (p promise) decide(ctx context.Context) prove.Result {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), prove.DefaultPatience) // the best so far is held to them too
	defer cancel()
	return p.prove(ctx, prove.DefaultBoxes)
}

// judge says how a model does worse than the given one by a promise, or returns "".
// The notes are on promises that neither is known to keep.
func (k *keeper) judge(ctx context.Context, model *plan.Model) (breach string, notes []string) {
	for i, promise := range promisesOf(model) {
		now := promise.decide(ctx)
		if now.Verdict == prove.Proved {
			continue
		}
		if k.verdicts[i] == "" {
			k.verdicts[i] = k.promises[i].decide(ctx).Verdict
		}
		text := fmt.Sprintf("%s is %s: %s", promise.title, now.Verdict, now.Reason)
		was := k.verdicts[i]
		if was == prove.Proved || was == prove.Undecided && now.Verdict == prove.Refuted && CheckTrained(k.given) == nil {
			return text, nil
		}
		notes = append(notes, text+"; it was not proved before training either")
	}
	return "", notes
}

// hold returns a result that keeps the promises: this one, or that of an earlier epoch.
func (k *keeper) hold(ctx context.Context, result *Result) (*Result, error) {
	breach, notes := k.judge(ctx, result.Model)
	if breach == "" {
		result.Notes = append(result.Notes, notes...)
		return result, nil
	}
	var kept *Result
	for rest := k.epochs; len(rest) > 0; { // by halves, since later epochs are further from the given model
		middle := len(rest) / 2
		if model, err := compiler.Compile(rest[middle].file); err == nil && CheckTrained(model) == nil {
			if broken, notes := k.judge(ctx, model); broken == "" {
				note := fmt.Sprintf("this is the model of epoch %d of %d, since after the last %s", rest[middle].number, k.count, breach)
				kept = &Result{Model: model, Side: result.Side, Notes: append([]string{note}, notes...), Interrupted: result.Interrupted}
				rest = rest[middle+1:]
				continue
			}
		}
		rest = rest[:middle]
	}
	if kept == nil {
		return nil, fmt.Errorf("after training %s; no model is written, so loosen the promise or check the data", breach)
	}
	kept.noteFailingTests()
	return kept, nil
}
