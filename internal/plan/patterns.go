package plan

import (
	"sync"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/lang"
)

// Patterns is a patterns block.
type Patterns struct {
	Variable     *Variable
	Library      patterns.Library
	Conjunctions []*Conjunction // of every class and cell, each after its parents
	Planned      []*Conjunction // by the library's Formulas
	Nevers       []*Conjunction // by the library's Nevers
	Relations    []*Relation    // by the library's Relations

	prepare sync.Once
	network *patterns.Network
}

// Network returns the library, ready to run.
func (s *Patterns) Network() *patterns.Network {
	s.prepare.Do(func() { s.network = patterns.NewNetwork(&s.Library, nil) })
	return s.network
}

// Conjunction is a clause of a patterns block, with the cells in its body expanded.
// Its variables are numbered as they first appear.
type Conjunction struct {
	Clause   *lang.Clause
	Name     string // of its head
	Class    int    // among the variable's Elements, or patterns.NoClass
	Level    int    // 1 if it has no parents
	Names    []string
	Literals []patterns.Literal
	Syntax   []lang.Expr // by literal
	Parents  []Inclusion
	Head     *patterns.Head // nil unless its class is also a relation
	Weight   int            // among the library's, if the mode is weighted

	Places []patterns.Arg // by variable, its number in the library's formula
}

// InventedMark is in the name of each variable that the compiler makes up: for _,
// and for those that a cell keeps to itself. A number follows it.
const InventedMark = "·"

// Inclusion is one conjunction as a part of another.
type Inclusion struct {
	Parent *Conjunction
	Args   []patterns.Arg // for each of the parent's variables
}

// Reads implements Step.
func (s *Patterns) Reads(visit func(Slot)) {
	for _, slot := range s.Library.Task.Slots {
		visit(Slot(slot))
	}
}

// Writes implements EngineStep.
func (s *Patterns) Writes(visit func(Slot)) {
	slots := s.Library.Slots
	for _, slot := range []int{slots.Value, slots.Q, slots.R, slots.Proved, slots.Certainty} {
		visit(Slot(slot))
	}
	for class := range s.Library.Classes {
		visit(Slot(slots.Degrees + class))
	}
	for _, test := range s.Library.Tests {
		for _, slot := range test.Slots {
			visit(Slot(slot))
		}
	}
}

// Defines implements EngineStep.
func (s *Patterns) Defines() *Variable { return s.Variable }

// FactTask implements FactStep.
func (s *Patterns) FactTask() *facts.Task { return &s.Library.Task }

// AwaitsTraining implements Trainable.
func (s *Patterns) AwaitsTraining() bool { return len(s.Conjunctions)+len(s.Library.Weights) == 0 }

// PatternsSteps lists the model's patterns blocks.
func (m *Model) PatternsSteps() []*Patterns { return StepsOf[*Patterns](m) }

// Variables lists those of each of the library's formulas.
func (s *Patterns) Variables() []patterns.Variables {
	list := make([]patterns.Variables, len(s.Planned))
	for i, c := range s.Planned {
		list[i] = patterns.Variables{Names: c.Names, Places: c.Places}
	}
	return list
}

// InPatterns is the relation as that engine's kernel knows it, once it is complete.
func (r *Relation) InPatterns() patterns.Relation {
	entry := patterns.Relation{Source: r.Number, Stored: r.Number, Arity: len(r.Columns), Symmetric: r.Symmetric, Strict: r.Strict, Auxiliary: r.Hidden}
	if r.Stored != nil {
		entry.Stored = r.Stored.Number
	}
	for i, column := range r.Columns {
		if column.IsNumber {
			entry.Numbers |= 1 << i
		}
	}
	return entry
}
