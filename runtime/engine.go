package runtime

import (
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// engines prepares a step once, for all machines, for each of stdlib.Engines. The
// engine's file adds it. While a machine is tracing, the operation keeps its evidence.
var engines = map[string]func(plan.EngineStep) operation{}

// engineOperation spares each engine a step that awaits training.
func engineOperation(step plan.EngineStep) operation {
	v := step.Defines()
	if step, learns := step.(plan.Trainable); learns && step.AwaitsTraining() {
		cause := plan.Untrained
		if instead := stdlib.Engines.Find(v.Engine).Untrained; instead != "" {
			cause += ", or " + instead
		}
		return func(*Machine) error { return &value.Fault{Variable: lang.Quote(v.Name), Cause: cause} }
	}
	return engines[v.Engine](step)
}
