package legend

import (
	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/resonance"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

func init() { engines["resonance"] = (*Legend).resonate }

func (l *Legend) resonate(engineStep plan.EngineStep) explain.Cause {
	step := engineStep.(*plan.Resonance)
	block := step.Variable.Syntax.Value
	cause := &resonance.Cause{Reads: l.reads(block), Asks: l.argumentAsks(block), Reading: int32(step.Reading), Result: int32(step.Result)}
	for _, name := range step.Names {
		cause.Names = append(cause.Names, lang.Quote(name))
	}
	return cause
}
