package lang

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strconv"
)

// Numbered is the clauses of a DIMACS file, as the one item of a hopfield block.
// It holds millions of them in little memory. Atom n is written x(n).
type Numbered struct {
	Notes
	Relation *Name // nil until it is linked into another model
	Atoms    int
	Literals []int32  // n or -n, with a 0 after each clause
	Starts   []int32  // of each clause in the source
	Weights  []uint64 // of each clause; nil in a .cnf file
}

const numberedRelation = "x"

// Name is that of the relation of its atoms.
func (n *Numbered) Name() *Name { return cmp.Or(n.Relation, &Name{Pos: n.Pos, Text: numberedRelation}) }

// HardWeight is the weight of a numbered clause that must hold.
const HardWeight = math.MaxUint64

// Clauses yields each clause's index and literals.
func (n *Numbered) Clauses() iter.Seq2[int, []int32] {
	return func(yield func(int, []int32) bool) {
		for i, rest := 0, n.Literals; len(rest) > 0; i++ {
			end := slices.Index(rest, 0)
			if !yield(i, rest[:end]) {
				return
			}
			rest = rest[end+1:]
		}
	}
}

// Weight returns a clause's weight.
func (n *Numbered) Weight(clause int) uint64 {
	if n.Weights == nil {
		return HardWeight
	}
	return n.Weights[clause]
}

// expand returns the same as ordinary statements.
func (n *Numbered) expand() (statements []Statement) {
	const atomsOnALine = 10
	for first := 1; first <= n.Atoms; first += atomsOnALine {
		choice := &Choose{}
		for atom := first; atom <= min(n.Atoms, first+atomsOnALine-1); atom++ {
			choice.Atoms = append(choice.Atoms, numberedAtom(int32(atom)))
		}
		statements = append(statements, choice)
	}
	for i, literals := range n.Clauses() {
		clause := &Clause{Notes: Notes{Spaced: i == 0 && n.Atoms > 0}}
		for _, literal := range literals {
			if literal > 0 {
				clause.Heads = append(clause.Heads, numberedAtom(literal))
			} else {
				clause.Body = append(clause.Body, numberedAtom(-literal))
			}
		}
		if len(literals) == 0 { // which is always violated
			clause.Body = []Expr{&Binary{Op: "=", X: wholeNumber(0), Y: wholeNumber(0)}}
		}
		if weight := n.Weight(i); weight != HardWeight {
			clause.Cost = wholeNumber(weight)
		}
		statements = append(statements, clause)
	}
	return statements
}

func numberedAtom(atom int32) Expr {
	return &Call{Func: &Name{Text: numberedRelation}, Args: []Expr{wholeNumber(uint64(atom))}}
}

func wholeNumber(n uint64) *Number {
	return &Number{Value: float64(n), Text: strconv.FormatUint(n, 10)}
}
