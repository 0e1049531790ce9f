package legend

import (
	"github.com/fzr-lang/fzr/lang/ir"
	"github.com/fzr-lang/fzr/runtime/kernel/explain"
	"github.com/fzr-lang/fzr/runtime/kernel/process"
)

func init() { engines["process"] = (*Legend).process }

func (l *Legend) process(engineStep ir.EngineStep) explain.Cause {
	step := engineStep.(*ir.Process)
	block := step.Variable.Syntax.Value
	return &process.Cause{
		Reads: l.reads(block), Asks: l.argumentAsks(block), File: l.plan.FileOf(block.Position()), Lines: step.Lines,
		Plain: step.PlainNames, Window: step.Window, Novelty: int32(step.Novelty),
	}
}
