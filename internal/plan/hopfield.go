package plan

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/ground"
	"github.com/fzr-lang/fzr/lang"
)

// Hopfield grounds a hopfield block, and searches for its state of least energy.
type Hopfield struct {
	Variable *Variable
	Block    ground.Block
	Sources  []GroundSource // for each of the block's statements
	Numbered *lang.Numbered // where the block is a DIMACS file
	Weights  *Weights       // nil unless the network was ground ahead of any record
}

// GroundSource is a statement of a hopfield block as it is written.
type GroundSource struct {
	Syntax    lang.Statement
	Variables []string // in the columns of its relation; "" for one that has no name
}

// Weights is a network multiplied out.
type Weights struct {
	Synapses []Synapse
	Order    int // the most atoms of a constraint that is multiplied out
	Factored int // how many have more
}

// Synapse is the weight of a set of atoms.
type Synapse struct {
	Atoms  []string
	Weight float64
}

// Reads implements Step. A block reads only relations.
func (*Hopfield) Reads(func(Slot)) {}

// Writes implements EngineStep.
func (s *Hopfield) Writes(visit func(Slot)) {
	for _, slot := range s.Block.Slots() {
		visit(Slot(slot))
	}
}

// Defines implements EngineStep.
func (s *Hopfield) Defines() *Variable { return s.Variable }

// FactTask implements FactStep.
func (s *Hopfield) FactTask() *facts.Task { return &s.Block.Task }

// HopfieldSteps lists the steps of the hopfield blocks.
func (m *Model) HopfieldSteps() []*Hopfield { return StepsOf[*Hopfield](m) }

// StepsToGround returns just the steps that a block's grounding needs, and its
// own. It returns nil unless they need nothing but the model's own facts and constants.
func (m *Model) StepsToGround(block *Hopfield) []Step {
	relations, slots := map[int]bool{}, map[Slot]bool{}
	var steps []Step
	closed := true
	take := func(step Step, reads []int) {
		steps = append(steps, step)
		step.Reads(func(slot Slot) { slots[slot] = true })
		for _, number := range reads {
			relations[number], closed = true, closed && m.Relations[number].Owner == nil
		}
	}
	take(block, block.Block.Task.Reads)
	for _, step := range slices.Backward(m.Steps) {
		switch step := step.(type) {
		case *Deduce:
			if slices.ContainsFunc(step.Task.Derives, func(number int) bool { return relations[number] }) {
				take(step, step.Task.Reads)
			}
		case *Ask:
			if slots[step.Aggregate.To] {
				take(step, step.Task.Reads)
				delete(slots, step.Aggregate.To)
			}
		case *Assign:
			if slots[step.To] {
				take(step, nil)
				delete(slots, step.To)
			}
		}
	}
	if !closed || len(slots) > 0 || slices.ContainsFunc(m.InputRelations(), func(r *Relation) bool { return relations[r.Number] }) {
		return nil
	}
	slices.Reverse(steps)
	return steps
}

// Explainable returns the model as it was before any network was ground ahead,
// since a held network no longer knows where its constraints come from.
func (m *Model) Explainable() *Model {
	plain := *m
	if m.ExplainSteps != nil {
		plain.Steps, plain.ExplainSteps = m.ExplainSteps, nil
	}
	return &plain
}
