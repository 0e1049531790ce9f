// Package patterns is the kernel of logic-predicate networks: it finds
// conjunctions of literals in an object, exactly or in part.
//
// A Library is what the compiler plans, and a Network is that made ready to run.
// A Matcher walks the network's trie depth first for exact embeddings, and a
// Search finds the best fragment of one Pattern by branch and bound. Both read an
// Object, whose texts and numbers are numbered from 1 as its nodes.
package patterns

import (
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// Library is the classes of one block.
type Library struct {
	Name      string // of its variable, for a fault
	Relations []Relation
	Constants []Constant
	Tests     []Test
	Literals  []Literal // that Branches and Nevers name by their places
	Branches  []Branch  // the trie, breadth first
	Formulas  []Formula // each after its Parents
	Nevers    []Never
	Classes   int

	Mode     Mode
	Whole    bool  // an embedding must use every element
	Coverage bool  // a fragment's degree is q, and not its similarity
	Budget   int64 // of nodes for one object; 0 for the default

	Load, Task facts.Task // read the object, and recognise it
	Slots      Slots
}

// Mode is how a class gets its degree.
type Mode uint8

// The modes.
const (
	Exact Mode = iota
	Fuzzy
	Cells
)

// Slots are the places of the results in a frame.
type Slots struct {
	Value, Q, R, Proved, Certainty int
	Degrees                        int     // the first class's
	Needs                          []int32 // without a value in these there is no result
}

// Relation is one that objects consist of.
type Relation struct {
	Source, Stored    int // in the database; the latter has the denied facts
	Arity             int
	Numbers           uint64 // a bit for each column of numbers
	Symmetric, Strict bool
	Auxiliary         bool // its rows are not among the object's own facts
}

// IsType reports whether the relation says what kind of thing an element is.
func (r *Relation) IsType() bool { return r.Strict && r.Arity == 1 && r.Numbers == 0 }

func (r *Relation) holdsElements(column int) bool { return r.Numbers>>column&1 == 0 }

// Constant is a Cell or, where that is 0, the name that a slot holds.
type Constant struct {
	Cell facts.Cell
	Slot int32
}

// Arg is a variable from 0 up, or the complement of a constant's place.
type Arg = int32

// Literal is an atom, its negation, or a test.
type Literal struct {
	Relation int32 // or the complement of a test's place
	Args     []Arg
	Not      bool
}

// Binds reports whether the literal is a positive atom.
func (l *Literal) Binds() bool { return l.Relation >= 0 && !l.Not }

// Test is a comparison. It reads a literal's arguments from its Slots.
type Test struct {
	Slots  []int32
	Holds  fuzzy.Formula
	Before bool // in place of those, the first of two texts comes before the second
}

// Branch binds the next variables of all formulas that pass through it, and
// checks each literal that is fully bound by then. Variables are numbered in
// the order in which branches bind them.
type Branch struct {
	Parent   int32
	Literals []int32
}

// Formula is the conjunction of the literals on the way to a branch.
type Formula struct {
	Class   int // or NoClass
	End     int32
	Parents []Parent
	Head    *Head // nil unless its class is also a relation
}

// NoClass marks a cell, which is only a part of other formulas.
const NoClass = -1

// Parent is a formula that another contains.
type Parent struct {
	Formula int
	Args    []Arg // in the larger formula, for each of the parent's variables
}

// Head is the fact that each embedding of a formula adds to the database.
type Head struct {
	Relation int
	Args     []Arg
}

// Never refutes the facts that fit its Seed, wherever the Steps hold with them.
type Never struct {
	Seed  int32
	Steps [][]int32
}
