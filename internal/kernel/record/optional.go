package record

import (
	"encoding/json"
	"math"
)

// Optional is an input that may be absent. Its zero value is absent.
type Optional[T any] struct {
	value T
	given bool
}

// Some gives a number to an input that may be absent. NaN leaves it absent.
func Some(x float64) Optional[float64] { return Optional[float64]{x, !math.IsNaN(x)} }

// SomeList gives a set its degrees, or a fuzzy number its corners, where it may be absent.
func SomeList[T any](array T) Optional[T] { return Optional[T]{array, true} }

// Get returns the value, and whether there is one.
func (o Optional[T]) Get() (value T, given bool) { return o.value, o.given }

// Set gives it a value.
func (o *Optional[T]) Set(value T) { o.value, o.given = value, true }

// MarshalJSON writes the value, or null.
func (o Optional[T]) MarshalJSON() ([]byte, error) {
	if !o.given {
		return []byte("null"), nil
	}
	return json.Marshal(o.value)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (o *Optional[T]) UnmarshalJSON(text []byte) error {
	*o = Optional[T]{given: string(text) != "null"}
	return json.Unmarshal(text, &o.value)
}

// Cell is what the frame holds for a number of an Optional.
func Cell(given bool, x float64) float64 {
	if given {
		return x
	}
	return math.NaN()
}

// OrEmpty returns a list that is not nil.
func OrEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Listed returns an output's facts, which are nil just where its cell has no value and none was found.
func Listed[T any](cell float64, list []T) []T {
	if math.IsNaN(cell) && len(list) == 0 {
		return nil
	}
	return OrEmpty(list)
}
