package plan

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
)

// Wanted is what a part of a model is run for.
type Wanted struct {
	Slots     []Slot
	Relations []*Relation
	// Known reports a step whose slots the caller will fill. It may be nil.
	Known func(Step) bool
	// FewestInputs leaves out the inputs that are not needed, with their checks.
	FewestInputs bool
}

// Part returns the model with only the steps that are needed for what is wanted,
// in this record or through a memory, and the checks of what those compute. It
// also lists the known steps whose slots it reads. The frame stays as it is.
func (m *Model) Part(wanted Wanted) (part *Model, known []Step) {
	p := &pruning{Model: m, needed: make([]bool, len(m.Slots)), read: map[int]bool{}, taken: map[Step]bool{}, known: map[Step]bool{}}
	for _, slot := range wanted.Slots {
		p.need(slot)
	}
	for _, r := range wanted.Relations {
		p.read[r.Number] = true
	}
	for grew := true; grew; grew = p.followMemories() {
		p.takeNeeded(wanted.Known)
	}
	return p.finish(wanted.FewestInputs)
}

type pruning struct {
	*Model
	needed       []bool       // by slot
	read         map[int]bool // by relation
	taken, known map[Step]bool
}

func (p *pruning) need(slot Slot) { p.needed[slot] = true }

func (p *pruning) takeNeeded(isKnown func(Step) bool) {
	assignments := slices.DeleteFunc(slices.Clone(p.Details), func(step Step) bool {
		_, repeats := step.(*Infer)
		return repeats
	})
	for _, step := range slices.Backward(slices.Concat(p.Steps, assignments)) {
		task, fills := &facts.Task{}, false
		if step, ok := step.(FactStep); ok {
			task = step.FactTask()
		}
		Writes(step, func(slot Slot) { fills = fills || p.needed[slot] })
		switch derives := slices.ContainsFunc(task.Derives, func(r int) bool { return p.read[r] }); {
		case !fills && !derives:
		case !derives && isKnown != nil && isKnown(step):
			p.known[step] = true
		default:
			p.taken[step] = true
			step.Reads(p.need)
			for _, r := range task.Reads {
				p.read[r] = true
			}
		}
	}
}

// followMemories reports whether they need more slots.
func (p *pruning) followMemories() (grew bool) {
	for _, memory := range p.Memories {
		if p.needed[memory.Previous] && !p.needed[memory.Current] {
			p.needed[memory.Current], grew = true, true
		}
	}
	return grew
}

func (p *pruning) finish(fewestInputs bool) (*Model, []Step) {
	part, filled := *p.Model, make([]bool, len(p.Slots))
	fill := func(slot Slot) { filled[slot] = true }
	part.Inputs = slices.DeleteFunc(slices.Clone(p.Inputs), func(v *Variable) bool {
		return fewestInputs && !slices.Contains(p.needed[v.Given:][:v.Cells()], true)
	})
	for _, input := range part.Inputs {
		for cell := range Slot(input.Cells()) {
			fill(input.Given + cell)
		}
	}
	part.Steps, part.Details, part.Memories = nil, nil, nil
	for _, memory := range p.Memories {
		if p.needed[memory.Previous] {
			part.Memories = append(part.Memories, memory)
			fill(memory.Previous)
		}
	}
	var known []Step
	for i, step := range slices.Concat(p.Steps, p.Details) {
		switch {
		case p.taken[step], i < len(p.Steps) && isArithmeticOn(filled, step):
			part.Steps = append(part.Steps, step)
		case p.known[step]:
			known = append(known, step)
		default:
			continue
		}
		Writes(step, fill)
	}
	if len(p.read) == 0 && StepsOf[FactStep](&part) == nil {
		part.Facts, part.Relations = nil, nil
	}
	return &part, known
}

// isArithmeticOn reports an assignment or a check that reads only some slots.
func isArithmeticOn(slots []bool, step Step) (is bool) {
	switch step.(type) {
	case *Assign, *Admit, *Check, *Operate:
		is = true
		step.Reads(func(slot Slot) { is = is && slots[slot] })
	}
	return is
}
