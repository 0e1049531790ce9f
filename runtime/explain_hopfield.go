package runtime

import (
	"github.com/fzr-lang/fzr/runtime/kernel/ground"
	"github.com/fzr-lang/fzr/runtime/kernel/hopfield"
	"github.com/fzr-lang/fzr/runtime/kernel/prove"
)

// Verdict says what a search has shown, and no more.
func (n *Network) Verdict(result *hopfield.Result) string { return ground.Verdict(n.Grounding, result) }

// Violations lists the clauses that a state violates, the heaviest first. A
// reason's degree is its weight in the energy.
func (n *Network) Violations(state []bool) []Reason {
	cause := n.machine.legend().Variable(n.Step.Variable).Cause.(*ground.Cause)
	return cause.Violations(prove.Of(n.machine.view()), n.Grounding, state)
}
