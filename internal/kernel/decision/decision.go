// Package decision finds the row of a crisp decision table that holds for a record.
//
// Every column is a number, and every cell some stretches of numbers. A tree leads to the few
// rows that are worth testing. A row that leaves a node's column open lies beside that node, and
// not below each of its branches, so the tree grows no faster than the table.
package decision

import (
	"fmt"
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Table is the rows' tests, and the tree over them.
type Table struct {
	Name   string // for an error
	Unique bool
	Lines  []int32 // of the rows of a unique table

	// Row i has the tests from Starts[i] up to Starts[i+1]. Test j asks that the column Tests[2j] lies in
	// a stretch from Bounds[k] up to, and not at, Bounds[k+1], for an even k from Tests[2j+1] up to Tests[2j+3].
	Starts []int32
	Tests  []int32
	Bounds []float64

	Root  int32 // a place: 0 for no rows, a node's number from 1, minus the start of a leaf in Lists, or Sure plus a row
	Nodes []Node
	Edges []float64
	Lists []int32 // each leaf's rows, in order and ended by -1; and the nodes' guides and branches
}

// Sure starts the places of rows that hold without a test, since the way there has settled all their cells.
const Sure = math.MinInt32

// Node parts rows by the stretch that one column lies in.
type Node struct {
	Column       int32
	First        int32 // of the rows below and beside it
	Edges, Count int32 // its part of the table's edges. Stretch i lies at or above i of them.
	Branches     int32 // in Lists, a place for each stretch
	Guide        int32 // in Lists, how many edges lie before each of Count+1 buckets of equal width
	Scale        float64
	Unknown      int32 // the place for a column without a value
	Beside       int32 // the place of the rows that leave the column open
}

// Bucket is the one that a number lies in, given how far it is past the node's first edge.
func (n *Node) Bucket(past float64) int32 {
	if scaled := past * n.Scale; scaled < float64(n.Count-1) {
		return int32(scaled)
	}
	return n.Count - 1
}

func (t *Table) branch(n *Node, x float64) int32 {
	edges := t.Edges[n.Edges:][:n.Count]
	if math.IsNaN(x) {
		return n.Unknown
	} else if x < edges[0] {
		return t.Lists[n.Branches]
	}
	guide := n.Guide + n.Bucket(x-edges[0])
	low, high := t.Lists[guide], t.Lists[guide+1]
	for low < high {
		if middle := (low + high) >> 1; x >= edges[middle] {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return t.Lists[n.Branches+low]
}

// Test returns the column of the first cell that rules a row out, and of the first that is unknown. Each may be -1.
func (t *Table) Test(row int32, columns []float64) (fails, unknown int32) {
	unknown = -1
	for j := t.Starts[row]; j < t.Starts[row+1]; j++ {
		test := t.Tests[2*j:][:4]
		x, low, high := columns[test[0]], test[1], test[3]
		for high-low > 2 {
			if middle := (low + high) >> 2 << 1; x >= t.Bounds[middle] {
				low = middle
			} else {
				high = middle
			}
		}
		if math.IsNaN(x) {
			if unknown < 0 {
				unknown = test[0]
			}
		} else if low == high || x < t.Bounds[low] || x >= t.Bounds[low+1] {
			return test[0], unknown
		}
	}
	return -1, unknown
}

// A match is the earliest row so far that is not ruled out.
type match struct {
	row, second int32
	unknown     bool
}

const none = math.MaxInt32

func (t *Table) search(place int32, columns []float64, found *match) {
	for place > 0 {
		n := &t.Nodes[place-1]
		if n.First > found.row && !t.Unique {
			return
		}
		if place = t.branch(n, columns[n.Column]); n.Beside != 0 {
			t.search(place, columns, found)
			place = n.Beside
		}
	}
	if place < Sure/2 {
		t.take(place-Sure, false, found)
		return
	}
	for _, row := range t.Lists[-place:] {
		if row < 0 || row > found.row && !t.Unique {
			return
		}
		if fails, unknown := t.Test(row, columns); fails < 0 {
			t.take(row, unknown >= 0, found)
		}
	}
}

// take notes a row that is not ruled out.
func (t *Table) take(row int32, unknown bool, found *match) {
	if !t.Unique && row < found.row {
		found.row, found.unknown = row, unknown
	} else if t.Unique && !unknown {
		found.row, found.second = min(found.row, row), min(found.second, max(found.row, row))
	}
}

// Find returns the row that holds, or -1. In a first table that is also the answer where an
// earlier row is unknown. In a unique table it is an error for two rows to hold.
func (t *Table) Find(columns []float64) (int, error) {
	found := match{row: none, second: none}
	switch t.search(t.Root, columns, &found); {
	case found.second != none:
		cause := fmt.Sprintf("has two rows that hold, on lines %d and %d", t.Lines[found.row], t.Lines[found.second])
		return -1, &value.Fault{Variable: t.Name, Cause: cause}
	case found.row == none || found.unknown:
		return -1, nil
	}
	return int(found.row), nil
}

// Result is what a row gives, and no value for the row -1.
func Result(values []float64, row int) float64 {
	if row < 0 {
		return math.NaN()
	}
	return values[row]
}
