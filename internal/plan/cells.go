package plan

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// SetNumbers fills a variable's cells from a record's number or list of numbers.
// A fuzzy number takes one, or the corners of an interval, a triangle or a
// trapezoid. The error reads as the rest of a sentence about the variable.
func (v *Variable) SetNumbers(cells []float64, numbers ...float64) error {
	n := len(numbers)
	switch {
	case slices.ContainsFunc(numbers, math.IsNaN):
		return errors.New("is NaN")
	case v.Kind == Name:
		return errors.New("takes a name, as text")
	case v.Kind == Signal:
		return errors.New("takes a list of samples")
	case v.Kind == Category:
		return errors.New("takes the name of an element")
	case v.Kind == FuzzyNumber && 1 <= n && n <= 4:
		cells[0], cells[1], cells[2], cells[3] = numbers[0], numbers[(n-1)/2], numbers[n/2], numbers[n-1]
	case n == len(cells):
		copy(cells, numbers)
	case v.Kind == Number:
		return errors.New("takes one number")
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
