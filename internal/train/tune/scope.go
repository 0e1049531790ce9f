package tune

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/upstream"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// fixBeyond fixes the terms and rules that no goal depends on.
func (t *tuner) fixBeyond(model *plan.Model) {
	var names []string
	for _, g := range t.goals {
		names = append(names, g.Name)
	}
	reached := upstream.Of(model, names...).Terms
	for key := range t.fixed {
		t.fixed[key] = t.fixed[key] || !reached[key]
	}
}

// A recording is what the engines and the questions about facts gave in each row,
// where no parameter can change that. Trials replay it, and run only the rules.
type recording struct {
	offsets map[string]int // of each step's cells in a row, by its key
	rows    [][]float64    // nil where the model refuses one
}

// A replay copies a cell of a recorded row into the frame.
type replay struct {
	from int
	to   plan.Slot
}

// keyOf names a step alike in every trial, and gives its syntax. That is nil for a
// step that is not worth recording.
func keyOf(step plan.Step) (string, lang.Expr) {
	switch step := step.(type) {
	case *plan.Ask:
		return "?" + lang.Text(step.Syntax), step.Syntax
	case plan.EngineStep:
		return "=" + step.Defines().Name, &lang.Name{Text: step.Defines().Name}
	}
	return "", nil
}

// newRecording chooses the steps to record.
func (t *tuner) newRecording(model *plan.Model) *recording {
	r, width := &recording{offsets: map[string]int{}, rows: make([][]float64, t.data.Len())}, 0
	_, constant := model.Part(plan.Wanted{Slots: t.goalSlots(model), Known: func(step plan.Step) bool { return t.isConstant(model, step) }})
	for _, step := range constant {
		key, _ := keyOf(step)
		r.offsets[key] = width
		plan.Writes(step, func(plan.Slot) { width++ })
	}
	return r
}

// isConstant reports a step that is worth recording, and that no parameter reaches.
func (t *tuner) isConstant(model *plan.Model, step plan.Step) bool {
	_, syntax := keyOf(step)
	if syntax == nil {
		return false
	}
	read := upstream.Of(model)
	read.Add(syntax)
	for key := range read.Terms {
		if fixed, isParameter := t.fixed[key]; isParameter && !fixed {
			return false
		}
	}
	return true
}

func (t *tuner) goalSlots(model *plan.Model) (slots []plan.Slot) {
	for _, g := range t.goals {
		v := model.Named[g.Name]
		for cell := range plan.Slot(v.Cells()) {
			slots = append(slots, v.Value+cell)
		}
	}
	return slots
}

func (r *recording) has(step plan.Step) bool {
	key, _ := keyOf(step)
	_, has := r.offsets[key]
	return has
}

// replays lists the cells of the recorded ones among some steps.
func (r *recording) replays(steps []plan.Step) (list []replay) {
	for _, step := range steps {
		key, _ := keyOf(step)
		if offset, has := r.offsets[key]; has {
			plan.Writes(step, func(slot plan.Slot) { list, offset = append(list, replay{offset, slot}), offset+1 })
		}
	}
	return list
}

// recorder returns a function that records a row, from a machine that has run some steps on it.
func (r *recording) recorder(steps []plan.Step) func(row int, m *runtime.Machine) {
	replays, width := r.replays(steps), 0
	if replays != nil {
		width = slices.MaxFunc(replays, func(a, b replay) int { return a.from - b.from }).from + 1
	}
	return func(row int, m *runtime.Machine) {
		r.rows[row] = make([]float64, width)
		for _, cell := range replays {
			r.rows[row][cell.from] = m.Frame()[cell.to]
		}
	}
}
