package picture

import (
	"fmt"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// definedBy makes a view apply to the variables of one engine.
func definedBy(engine string) func(*net, *plan.Variable) bool {
	return func(_ *net, v *plan.Variable) bool { return v.Engine == engine }
}

// stepOf finds the step that defines a variable.
func stepOf[S plan.EngineStep](model *plan.Model, v *plan.Variable) S { return model.StepOf(v).(S) }

// untrained is the error of a view that has nothing to show yet.
func untrained(v *plan.Variable) error {
	return fmt.Errorf("%s %s", lang.Quote(v.Name), plan.Untrained)
}
