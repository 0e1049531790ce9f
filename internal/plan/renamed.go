package plan

import "github.com/fzr-lang/fzr/internal/kernel/resonance"

// The former names, until their last users have changed.
type (
	Relax     = Hopfield
	Resonate  = Resonance
	Recognise = Patterns
)

func (m *Model) Networks() []*Hopfield          { return m.HopfieldSteps() }
func (m *Model) Resonators() []*Resonance       { return m.ResonanceSteps() }
func (m *Model) Recognisers() []*Patterns       { return m.PatternsSteps() }
func (m *Model) Keeping() resonance.StateFormat { return m.StateFormat() }

// Series is the former name of Curve.
const Series = Curve
