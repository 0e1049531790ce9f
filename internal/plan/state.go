package plan

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/state"
)

// Memory carries a slot from one record to the next. Previous starts as NaN, and
// takes Current after each valid record in which that has a value.
type Memory struct {
	Previous, Current Slot
	entry             *state.Entry // shared by the memories of one variable or window
}

// Remember keeps a variable's value for the next record, in the cells from previous on.
func (m *Model) Remember(v *Variable, previous Slot) {
	m.remember(&state.Entry{Name: v.Name, Kind: v.Kind.String(), Elements: v.Elements, Length: v.Cells()}, previous, v.Value)
}

// RememberWindow keeps the latest values of the slot that follows some others, oldest first.
func (m *Model) RememberWindow(name string, first Slot, length int) {
	m.remember(&state.Entry{Name: name, Kind: state.Readings, Length: length}, first, first+1)
}

// RememberNext keeps in a slot what the one after it held in the record before.
func (m *Model) RememberNext(name string, slot Slot) {
	m.remember(&state.Entry{Name: name, Kind: Number.String(), Length: 1}, slot, slot+1)
}

func (m *Model) remember(entry *state.Entry, previous, current Slot) {
	for i := range Slot(entry.Length) {
		m.Memories = append(m.Memories, Memory{previous + i, current + i, entry})
	}
}

// Stateful reports whether a record's outputs may depend on earlier records.
func (m *Model) Stateful() bool { return m.Remembers() || m.Learners() != nil }

// Remembers reports whether each id has a state of its own.
func (m *Model) Remembers() bool {
	return len(m.Memories) > 0 || slices.ContainsFunc(m.Steps, func(step Step) bool {
		_, is := step.(*Within)
		return is
	})
}

// Remembered is a model's state: how it is stored, and the slots of each part of a state.Series.
type Remembered struct {
	Format  state.Format
	Cells   []Memory
	Windows []Window
	Events  []*Within
}

// Window is the slots that hold the earlier values of the one after them.
type Window struct {
	First  Slot
	Length int
}

// Current is the slot of the present record's value.
func (w Window) Current() Slot { return w.First + Slot(w.Length) }

// Remembered arranges the model's memories and learners.
func (m *Model) Remembered() (r Remembered) {
	var last *state.Entry
	for _, memory := range m.Memories {
		entry := memory.entry
		if entry != last {
			r.Format.Entries = append(r.Format.Entries, *entry)
		}
		if entry.Kind != state.Readings {
			r.Cells = append(r.Cells, memory)
		} else if entry != last {
			r.Windows = append(r.Windows, Window{memory.Previous, entry.Length})
		}
		last = entry
	}
	r.Events = StepsOf[*Within](m)
	for _, step := range r.Events {
		r.Format.Entries = append(r.Format.Entries, state.Entry{Name: step.Name, Kind: state.Events, Span: step.Span})
	}
	for _, step := range m.Learners() {
		r.Format.Entries = append(r.Format.Entries, state.Entry{Name: step.Variable.Name, Kind: state.Learned})
	}
	return r
}
