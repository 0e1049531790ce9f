// Package patterns is the kernel of logic-predicate networks: it finds
// conjunctions of literals in an object, exactly or in part.
//
// A Library is what the compiler plans, and a Network is that made ready to run.
// A Matcher walks the network's trie depth first for exact embeddings, and a
// Search finds the best fragment of one Pattern by branch and bound. Both read an
// Object, whose texts and numbers are numbered from 1 as its nodes.
package patterns

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// Pattern is a conjunction, prepared for a Search.
type Pattern struct {
	Literals  []Literal
	Variables int

	uses      [][]use // by variable
	variables []int32 // by literal, how many it has
	isNumber  []bool  // by variable
	colours   []int32 // by variable: one of its types, plus 1, or 0
	typed     bool    // each variable that is no number has a type

	// A tight literal matches a fact that no other tight literal can. It is positive,
	// and has constants in just its relation's fixed columns, and no number variable.
	tight  []bool
	groups []group
	loose  int
}

// A use is the columns in which a variable stands in a literal, or a node in a
// fact. Both columns of a symmetric relation count as its first.
type use struct {
	item    int32
	columns uint64
}

// A group is the tight literals of one relation.
type group struct {
	relation int32
	fixed    uint64
	literals int
}

// columnsOf returns the use of row[column], or 0 if an earlier column has it too.
func columnsOf[T comparable](row []T, column int, symmetric bool) (columns uint64) {
	if symmetric && row[0] != row[1] {
		return 1
	}
	for i, x := range row {
		if x == row[column] && i < column {
			return 0
		} else if x == row[column] {
			columns |= 1 << i
		}
	}
	return columns
}

// NewPattern prepares distinct literals, whose variables are numbered from 0 on.
func (n *Network) NewPattern(literals []Literal) *Pattern {
	p := &Pattern{Literals: literals, variables: make([]int32, len(literals)), tight: make([]bool, len(literals)), typed: true}
	for _, l := range literals {
		for _, arg := range l.Args {
			p.Variables = max(p.Variables, int(arg)+1)
		}
	}
	p.uses, p.isNumber, p.colours = make([][]use, p.Variables), make([]bool, p.Variables), make([]int32, p.Variables)
	for i := range literals {
		r := &Relation{}
		if literals[i].Relation >= 0 {
			r = &n.Relations[literals[i].Relation]
		}
		p.note(i, r)
	}
	for v, colour := range p.colours {
		p.typed = p.typed && (colour != 0 || p.isNumber[v])
	}
	return p
}

func (p *Pattern) note(i int, r *Relation) {
	l, constants := &p.Literals[i], uint64(0)
	for column, v := range l.Args {
		if v < 0 {
			constants |= 1 << column
		} else if columns := columnsOf(l.Args, column, r.Symmetric); columns != 0 {
			p.uses[v], p.isNumber[v] = append(p.uses[v], use{int32(i), columns}), p.isNumber[v] || !r.holdsElements(column)
			if p.variables[i]++; r.IsType() && !l.Not {
				p.colours[v] = l.Relation + 1
			}
		}
	}
	if l.Binds() && p.variables[i] > 0 && r.Numbers&^constants == 0 && (!r.Symmetric || constants == 0) {
		if p.groupOf(l.Relation) == nil {
			p.groups = append(p.groups, group{relation: l.Relation, fixed: constants})
		}
		if g := p.groupOf(l.Relation); g.fixed == constants {
			p.tight[i] = true
			g.literals++
			return
		}
	}
	p.loose++
}

func (p *Pattern) groupOf(relation int32) *group {
	if i := slices.IndexFunc(p.groups, func(g group) bool { return g.relation == relation }); i >= 0 {
		return &p.groups[i]
	}
	return nil
}

// ceiling bounds the literals that can match, by counts alone.
func (p *Pattern) ceiling(o *Object) int {
	most := p.loose
	for _, g := range p.groups {
		most += min(g.literals, o.tables[g.relation].facts)
	}
	return most
}

// Library is the classes of one block.
type Library struct {
	// Closed lists the database's relations in which one more fact could undo a match.
	Closed []int

	Name      string // of its variable, for an error
	Relations []Relation
	Constants []Constant
	Tests     []Test
	Literals  []Literal // that Branches and Nevers name by their places
	Branches  []Branch  // the trie, breadth first
	Formulas  []Formula // each after its Parents
	Nevers    []Never
	Weights   []Weight // if the mode is weighted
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
	Weighted
)

// IsFuzzy reports whether the mode looks for fragments.
func (m Mode) IsFuzzy() bool { return m == Fuzzy || m == Cells }

// Weight is what a class gains where some formulas have at least so many embeddings in all.
type Weight struct {
	Class int
	Least int64 // 0 if it has no formulas, and always counts
	Value float64
}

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
	Guards []Guard
	Before bool // in place of those, the first of two texts comes before the second
}

// Guard tells where a test's arithmetic is not finite, by exceeding 0.
type Guard struct {
	Fails fuzzy.Formula
	Cause string
}

// Branch binds the next variables of all formulas that pass through it, and
// checks each literal that is fully bound by then. Variables are numbered in
// the order in which branches bind them.
type Branch struct {
	Parent   int32
	Literals []int32
	Orders   []Order
}

// Order keeps one of the embeddings that differ only by a symmetry of their formula:
// that in which one variable's node is below another's.
type Order struct{ Low, High Arg }

// Formula is the conjunction of the literals on the way to a branch.
type Formula struct {
	Class   int // or NoClass
	End     int32
	Parents []Parent
	Head    *Head // nil unless its class is also a relation
	Weight  int   // that it counts for, if the mode is weighted
	Twins   int64 // the other embeddings that each stands for, once the orders are kept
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
