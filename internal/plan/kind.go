package plan

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/record"
)

// Kind is what a variable's cells hold. NaN in them means no value.
type Kind uint8

// The kinds.
const (
	Number      Kind = iota // one cell
	Category                // one cell: the index of an element
	Set                     // a degree for each element
	FuzzyNumber             // the four corners of a trapezoid
	Name                    // one cell, beside which lies a text; with facts, its cell in the record's database
	Facts                   // one cell, which says only that there is a value: the facts of its Relations
	Signal                  // one cell: the number of samples, which lie beside the frame
	Curve                   // a value for each of its Points
)

// kinds has a row for each Kind. Code that treats several kinds alike asks for the
// property that they share, so that a new kind gets its treatment from its row.
var kinds = [...]struct {
	name    string
	written explain.Kind        // in explanations and in the messages of tests
	cells   func(*Variable) int // nil for one
	takes   string              // what a record gives it, if that is no list of its cells
	traits  trait
}{
	Number:      {"number", explain.AsNumber, nil, "one number", numeric | inCells | batched | trainable},
	Category:    {"category", explain.AsElement, nil, "the name of an element", inCells | batched | trainable},
	Set:         {"set", explain.AsList, func(v *Variable) int { return len(v.Elements) }, "", inCells | batched | trainable},
	FuzzyNumber: {"fuzzy", explain.AsFuzzyNumber, func(*Variable) int { return 4 }, "", numeric | inCells},
	Name:        {"name", explain.AsName, nil, "a name, as text", 0},
	Facts:       {"facts", explain.AsFacts, nil, "facts", 0},
	Signal:      {"signal", explain.AsSignal, nil, "a list of samples", 0},
	Curve:       {"curve", explain.AsList, func(v *Variable) int { return v.Points }, "", inCells | trainable},
}

type trait uint8

const (
	numeric trait = 1 << iota
	inCells
	batched
	trainable
)

func (k Kind) String() string { return kinds[k].name }

// Written is how an explanation writes a value.
func (k Kind) Written() explain.Kind { return kinds[k].written }

// IsNumeric reports whether arithmetic reads a value as one number.
func (k Kind) IsNumeric() bool { return kinds[k].traits&numeric != 0 }

// IsList reports whether a value is a list of numbers, one in each cell.
func (k Kind) IsList() bool { return kinds[k].cells != nil }

// InCells reports whether the cells hold all of a value. Otherwise it lies beside the frame.
func (k Kind) InCells() bool { return kinds[k].traits&inCells != 0 }

// IsBatched reports whether a batch can hold its values in columns.
func (k Kind) IsBatched() bool { return kinds[k].traits&batched != 0 }

// IsTrainable reports whether data can give training a target for it.
func (k Kind) IsTrainable() bool { return kinds[k].traits&trainable != 0 }

// Cells is the number of slots that hold the variable's value.
func (v *Variable) Cells() int {
	if cells := kinds[v.Kind].cells; cells != nil {
		return cells(v)
	}
	return 1
}

// SetNumbers fills a variable's cells from a record's number or list of numbers.
// A fuzzy number takes one, or the corners of an interval, a triangle or a
// trapezoid. The error reads as the rest of a sentence about the variable.
func (v *Variable) SetNumbers(cells []float64, numbers ...float64) error {
	n := len(numbers)
	switch {
	case slices.ContainsFunc(numbers, math.IsNaN):
		return errors.New("is NaN")
	case !v.Kind.IsList() && (n != 1 || !v.Kind.IsNumeric()):
		return errors.New("takes " + kinds[v.Kind].takes)
	case v.Kind == FuzzyNumber && record.SetCorners(cells, numbers):
	case n == len(cells):
		copy(cells, numbers)
	default:
		return fmt.Errorf("takes a list of %d numbers, not of %d", len(cells), n)
	}
	return nil
}

// SetElement fills the cells of a category or a set with one of its elements.
func (v *Variable) SetElement(cells []float64, index int) {
	if v.Kind == Category {
		cells[0] = float64(index)
		return
	}
	clear(cells)
	cells[index] = 1
}
