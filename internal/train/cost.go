package train

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/prove"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/internal/train/tune"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// cost has no variable unless the options name one.
func (o Options) cost() tune.Cost {
	return tune.Cost{Variable: cmp.Or(o.Minimise, o.Maximise), Maximise: o.Maximise != ""}
}

func (o Options) checkCost(model *plan.Model) error {
	name := o.cost().Variable
	switch v := model.Named[name]; {
	case o.Minimise != "" && o.Maximise != "":
		return fmt.Errorf("%w: one variable is minimised or maximised; weigh the two in a formula", ErrOption)
	case o.Method != "" && o.Method != "auto":
		return fmt.Errorf("%w: a cost is tuned by the method auto alone", ErrOption)
	case v == nil:
		return lang.Hinted(fmt.Errorf("%w: there is no variable %s", ErrOption, lang.Quote(name)), name, slices.Sorted(maps.Keys(model.Named)))
	case v.Kind != plan.Number || v.Syntax.Role == lang.Input:
		return fmt.Errorf("%w: %s is not a number that the model computes", ErrOption, lang.Quote(name))
	}
	return CheckTrained(model)
}

// tuneForCost keeps the tests and the promises that hold. Proofs take long, so they guard
// the search only once it has broken a promise without them.
func tuneForCost(ctx context.Context, promises *keeper, data *dataset.Data, options Options) (*Result, error) {
	model, scenarios := promises.given, *data
	scenarios.Targets, options.guards = nil, testGuards(model)
	result, err := takeTurns(ctx, model, &scenarios, promises.watching(options), false)
	if err != nil {
		return nil, err
	}
	if data.Series && data.IDs == nil {
		result.Notes = slices.Insert(result.Notes, 0, "the records are the steps of one run; --steps N would hold each as a scenario of its own")
	}
	if breach, notes := promises.judge(ctx, result.Model); breach == "" {
		result.Notes = append(result.Notes, notes...)
		return result, nil
	}
	if !result.Interrupted {
		options.guards = append(options.guards, promises.guards(ctx)...)
		if result, err = takeTurns(ctx, model, &scenarios, promises.watching(options), false); err != nil {
			return nil, err
		}
	}
	return promises.hold(ctx, result)
}

func testGuards(given *plan.Model) (guards []tune.Guard) {
	for i, test := range given.Tests {
		holds := func(model *plan.Model) bool { return len(runtime.NewProgram(model).Test(model.Tests[i])) == 0 }
		if holds(given) {
			guards = append(guards, tune.Guard{Name: fmt.Sprintf("the test %q", test.Name), Holds: holds})
		}
	}
	return guards
}

// guards gives each proof a few times the work that it took at first. That is counted, and not timed, so that a seed gives one result.
func (k *keeper) guards(ctx context.Context) (guards []tune.Guard) {
	const allowance, quick = 4, 500 // boxes
	for i, promise := range k.promises {
		was := promise.decide(ctx)
		holds := func(model *plan.Model) bool {
			if was.Verdict == prove.Proved {
				return promisesOf(model)[i].prove(ctx, allowance*(was.Boxes+quick)).Verdict == prove.Proved
			}
			return promisesOf(model)[i].prove(ctx, allowance*quick).Verdict != prove.Refuted
		}
		if was.Verdict != prove.Refuted {
			guards = append(guards, tune.Guard{Name: promise.title, Holds: holds, Slow: was.Boxes > quick})
		}
	}
	return guards
}
