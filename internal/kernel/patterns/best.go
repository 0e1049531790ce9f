package patterns

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/proof"
)

// Best returns the finding that an explanation gives first, or one that matches nothing.
func (c *Cause) Best(recogniser *Recogniser, frame []float64) Finding {
	r, n := recognition{recogniser, c}, recogniser.network
	found := slices.Clone(r.Findings)
	if n.Mode == Exact {
		found = r.embeddings(frame[n.Slots.Degrees:])
	}
	if found = leading(found); len(found) == 0 {
		found = leading(r.nearMisses())
	}
	return append(found, Finding{})[0]
}

// Spell words each of a formula's literals, with the nodes that its variables are bound to.
func (w *Written) Spell(r *Recogniser, bindings []Node) []string {
	values, texts := slices.Clone(w.Variables.Names), make([]string, len(w.Literals))
	for v, node := range bindings {
		if node != 0 {
			values[v] = proof.Constant(r.Value(node))
		}
	}
	for i := range texts {
		texts[i] = spelled(w.Spellings[i], values)
	}
	return texts
}
