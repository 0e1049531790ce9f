package legend

import (
	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/plan"
)

func init() { engines["process"] = (*Legend).process }

func (l *Legend) process(engineStep plan.EngineStep) explain.Cause {
	step := engineStep.(*plan.Process)
	block := step.Variable.Syntax.Value
	return &process.Cause{
		Reads: l.reads(block), Asks: l.argumentAsks(block), File: l.plan.FileOf(block.Position()), Lines: step.Lines,
		Plain: step.PlainNames, Window: step.Window, Novelty: int32(step.Novelty),
	}
}
