package runtime

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/state"
	"github.com/fzr-lang/fzr/internal/plan"
)

func (m *Machine) keyOf(step *plan.Within) string {
	if step.Keyed {
		return m.texts[step.Value]
	}
	return ""
}

func withinOperation(model *plan.Model, step *plan.Within) operation {
	i := slices.Index(plan.StepsOf[*plan.Within](model), step)
	return func(m *Machine) (err error) {
		log, clock := (*state.Log)(nil), &state.Clock{}
		if m.state != nil {
			log, clock = m.state.Logs[i], &m.state.Clocks[i]
		}
		m.frame[step.To], err = step.Span.Ask(log, clock, m.frame[step.At], m.frame[step.Value], m.keyOf(step))
		return err
	}
}

// SaveEvents stores, by their names, the windows of time of the state of the last Run.
func (m *Machine) SaveEvents(into map[string][]byte) {
	for i, step := range m.remembered.Events {
		into[step.Name] = step.Span.Append(nil, m.state.Logs[i])
	}
}

// RestoreEvents gives a state the windows that SaveEvents stored, even for another model.
func (p *Program) RestoreEvents(s State, saved map[string][]byte) State {
	for i, step := range p.remembered.Events {
		s.Logs[i], _ = step.Span.Read(saved[step.Name]) // a name fixes the form
	}
	return s
}
