package legend

import (
	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/ground"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

func init() { engines["hopfield"] = (*Legend).relax }

func (l *Legend) relax(engineStep plan.EngineStep) explain.Cause {
	step := engineStep.(*plan.Hopfield)
	cause := &ground.Cause{Solved: int32(step.Block.Solved), Reads: l.sources(step.Block.Task.Reads)}
	for _, source := range step.Sources {
		_, isBound := source.Syntax.(*lang.Bound)
		cause.Written = append(cause.Written, ground.Written{Source: l.source(source.Syntax), Variables: source.Variables, IsBound: isBound})
	}
	if file := step.Numbered; file != nil {
		cause.File = &ground.Numbered{Path: l.plan.FileOf(file.Pos), Literals: file.Literals, Weights: file.Weights, Lines: make([]int32, len(file.Starts))}
		for i, start := range file.Starts {
			cause.File.Lines[i] = int32(file.Source.At(int(start), int(start)).Line())
		}
	}
	return cause
}
