package fuzzy

import (
	"cmp"
	"slices"
)

// Activation chooses among the rules of a group that fired, in place.
type Activation interface{ Keep(fired []Firing) []Firing }

// InOrder keeps the first or last Count rules that reach a degree.
type InOrder struct {
	Count   int
	AtLeast float64
	Last    bool
}

// Keep implements Activation.
func (a InOrder) Keep(fired []Firing) []Firing {
	fired = slices.DeleteFunc(fired, func(f Firing) bool { return f.Degree < a.AtLeast })
	if a.Last {
		return fired[max(0, len(fired)-a.Count):]
	}
	return fired[:min(len(fired), a.Count)]
}

// ByDegree keeps the Count strongest or weakest rules, the earlier on a tie.
type ByDegree struct {
	Count  int
	Lowest bool
}

// Keep implements Activation.
func (a ByDegree) Keep(fired []Firing) []Firing {
	slices.SortStableFunc(fired, func(x, y Firing) int {
		if a.Lowest {
			x, y = y, x
		}
		return cmp.Compare(y.Degree, x.Degree)
	})
	return fired[:min(len(fired), a.Count)]
}

// Threshold keeps the rules whose degree is below, at or above a level.
type Threshold struct {
	Level            float64
	Below, At, Above bool
}

// Keep implements Activation.
func (a Threshold) Keep(fired []Firing) []Firing {
	return slices.DeleteFunc(fired, func(f Firing) bool {
		return !a.Below && f.Degree < a.Level || !a.At && f.Degree == a.Level || !a.Above && f.Degree > a.Level
	})
}

// Proportional scales the degrees to a sum of 1.
type Proportional struct{}

// Keep implements Activation.
func (Proportional) Keep(fired []Firing) []Firing {
	total := 0.0
	for _, firing := range fired {
		total += firing.Degree
	}
	for i := range fired {
		fired[i].Degree /= total
	}
	return fired
}
