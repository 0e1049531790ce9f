package legend

import (
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/lang/ir"
	"github.com/fzr-lang/fzr/runtime/kernel/explain"
	"github.com/fzr-lang/fzr/runtime/kernel/resonance"
)

func init() { engines["resonance"] = (*Legend).resonate }

func (l *Legend) resonate(engineStep ir.EngineStep) explain.Cause {
	step := engineStep.(*ir.Resonate)
	block := step.Variable.Syntax.Value
	cause := &resonance.Cause{Reads: l.reads(block), Asks: l.argumentAsks(block), Reading: int32(step.Reading), Result: int32(step.Result)}
	for _, name := range step.Names {
		cause.Names = append(cause.Names, lang.Quote(name))
	}
	return cause
}
