package repl

import (
	"maps"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/runtime"
)

// A history is what the stepped records have left for `previous` and for online learning.
type history struct {
	before snapshot  // of the records before this one
	after  *snapshot // with this one; nil unless it was stepped
}

// A snapshot keeps values by name, so that it outlasts changes to the model.
type snapshot struct {
	latest  map[string]savedValue
	learned []byte
}

type savedValue struct {
	elements []string // that give the cells their meaning
	cells    []float64
}

// begin moves on from a record that was stepped.
func (h *history) begin() {
	if h.after != nil {
		h.before, h.after = *h.after, nil
	}
}

// keep notes the record that a machine has just evaluated.
func (h *history) keep(machine *runtime.Machine) error {
	model, latest := machine.Model, map[string]savedValue{}
	maps.Copy(latest, h.before.latest)
	for _, v := range model.Variables {
		if cells := machine.Cells(v); len(cells) > 0 && !math.IsNaN(cells[0]) {
			latest[v.Name] = savedValue{v.Elements, cells}
		}
	}
	for _, memory := range model.Memories {
		if cells := machine.Frame()[memory.Current:][:1]; model.Slots[memory.Previous] != "" && !math.IsNaN(cells[0]) {
			latest[slotKey(model, memory.Previous)] = savedValue{cells: cells}
		}
	}
	learned, err := machine.Save(nil)
	h.after = &snapshot{latest, learned}
	return err
}

// restore gives a new machine what was learned, and returns the state that precedes the record.
func (h *history) restore(machine *runtime.Machine) runtime.State {
	model, state := machine.Model, machine.NewState()
	if h.before.learned != nil {
		_, _ = machine.Restore(h.before.learned) // a block that has changed starts afresh
	}
	earlier := map[plan.Slot]float64{}
	for name, kept := range h.before.latest {
		if v := model.Named[name]; v != nil && v.Cells() == len(kept.cells) && slices.Equal(v.Elements, kept.elements) {
			for i, cell := range kept.cells {
				earlier[v.Value+plan.Slot(i)] = cell
			}
		}
	}
	for i, memory := range model.Memories {
		if cell, ok := earlier[memory.Current]; ok {
			state[i].Keep(cell)
		} else if kept, ok := h.before.latest[slotKey(model, memory.Previous)]; ok {
			state[i].Keep(kept.cells[0])
		}
	}
	return state
}

// slotKey names a memory that is no variable's, such as a sample in a window.
func slotKey(model *plan.Model, slot plan.Slot) string { return "\n" + model.Slots[slot] }
