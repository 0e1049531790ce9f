package fzr

import (
	"context"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
)

// Explanation is a [Finding] for each variable: inputs first, then ring by ring. Its
// String is for people, it marshals as JSON, and its Why keeps what one variable rests on.
type Explanation = explain.Explanation

// Finding explains one Variable: a Summary with Details, the Reasons and Proofs
// for its value, and the names of the findings that it RestsOn.
type Finding = explain.Finding

// Reason is a Rule or a clause, with its Degree and Line, and what is Unmet if it did not fire.
type Reason = explain.Reason

// Proof is why a Literal holds or fails: its Degree, its Rule, and the proofs of its
// Premises. Its String is for people.
type Proof = explain.Proof

// Explain evaluates one record as Eval does, and says why.
func (m *Model) Explain(in Record) (Explanation, error) { return m.NewSession().Explain(in) }

// ExplainContext is Explain, but a long deduction or search stops once the context is done.
func (m *Model) ExplainContext(ctx context.Context, in Record) (Explanation, error) {
	s := m.NewSession()
	s.machine.Options.Context = ctx
	return s.Explain(in)
}
