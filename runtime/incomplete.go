package runtime

import (
	"errors"
	"fmt"
	"math"

	"github.com/fzr-lang/fzr/internal/plan"
)

// ErrNoValue is matched by the error of a valid record in which something that was
// asked for has no value, or may lack facts.
var ErrNoValue = errors.New("no value")

// An incomplete is the ErrNoValue of a list.
type incomplete struct{ what, wanting string }

func (e incomplete) Error() string {
	return fmt.Sprintf("%s may be incomplete, since %s", e.what, e.wanting)
}

func (incomplete) Unwrap() error { return ErrNoValue }

// Incomplete says why a relation may lack facts after a Run, under some name for it, or returns nil.
func (m *Machine) Incomplete(what string, r *plan.Relation) error {
	if wanting := m.Relation(r).Wanting; wanting != "" {
		return incomplete{what, wanting}
	}
	return nil
}

// HasFacts reports whether a variable is a list of facts after a Run: all of them, or
// the part that was found. An incomplete relation in which none was found has no value.
func (m *Machine) HasFacts(v *plan.Variable) bool {
	return v.Kind == plan.Facts && (!math.IsNaN(m.frame[v.Value]) || m.Relation(v.Relations[0]).Len() > 0)
}
