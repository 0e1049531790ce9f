package plan

import "github.com/fzr-lang/fzr/internal/kernel/state"

// Within aggregates an id's events in a window of time. The record's own event joins the
// state once the whole record has succeeded.
type Within struct {
	To    Slot
	Span  *state.Span
	Name  string // in a stored state
	At    Slot
	Value Slot // the number; for a count, the time again
	Keyed bool // the event is the text beside Value
}

// Reads implements Step.
func (s *Within) Reads(visit func(Slot)) {
	visit(s.At)
	visit(s.Value)
}

// Writes visits the slot that the step fills.
func (s *Within) Writes(visit func(Slot)) { visit(s.To) }
