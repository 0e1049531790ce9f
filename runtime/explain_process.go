package runtime

import (
	"github.com/fzr-lang/fzr/lang/ir"
	"github.com/fzr-lang/fzr/lang/ir/legend"
	"github.com/fzr-lang/fzr/runtime/kernel/process"
)

// ProcessConclusion words what a rule concludes at its own centre.
func ProcessConclusion(step *ir.Process, rule int) string {
	r, v := step.Network.Rules[rule], legend.Describe(step.Variable)
	outputs := make([]float64, len(r.Then))
	for k, then := range r.Then {
		outputs[k] = then[0]
		for l, x := range r.Centre {
			outputs[k] += then[1+l] * x
		}
	}
	return process.Conclusion(&v, outputs)
}
