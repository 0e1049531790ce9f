package picture

import (
	"fmt"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/lang/ir"
)

// definedBy makes a view apply to the variables of one engine.
func definedBy(engine string) func(*net, *ir.Variable) bool {
	return func(_ *net, v *ir.Variable) bool { return v.Engine == engine }
}

// stepOf finds the step that defines a variable.
func stepOf[S ir.EngineStep](model *ir.Model, v *ir.Variable) S { return model.StepOf(v).(S) }

// untrained is the error of a view that has nothing to show yet.
func untrained(v *ir.Variable) error { return fmt.Errorf("%s %s", lang.Quote(v.Name), ir.Untrained) }
