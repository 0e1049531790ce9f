package join

import (
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Compare goes on if it is as Wanted that X is the same as Y or, by Order, comes before it.
type Compare struct {
	X, Y          Arg
	Order, Wanted bool
}

// Link implements Move.
func (m *Compare) Link(next Next) Next {
	if m.Order {
		return func(j *Joiner, degree float64) {
			if j.DB.Before(j.cell(m.X), j.cell(m.Y)) == m.Wanted {
				next(j, degree)
			}
		}
	}
	return func(j *Joiner, degree float64) {
		if (j.cell(m.X) == j.cell(m.Y)) == m.Wanted {
			next(j, degree)
		}
	}
}

// Register is a logic variable. Formulas read it in its slot of the frame.
type Register struct {
	Number, Slot int
	IsNumber     bool
}

// Copy gives a register the value of an argument.
type Copy struct {
	To   int
	From Arg
}

// Link implements Move.
func (m *Copy) Link(next Next) Next {
	return func(j *Joiner, degree float64) {
		j.Cells[m.To] = j.cell(m.From)
		next(j, degree)
	}
}

// Load gives a register's slot what its cell stands for.
type Load Register

// Link implements Move.
func (m *Load) Link(next Next) Next {
	return func(j *Joiner, degree float64) {
		if cell := j.Cells[m.Number]; m.IsNumber {
			j.Frame[m.Slot] = j.DB.Number(cell)
		} else {
			j.Frame[m.Slot] = float64(cell)
		}
		next(j, degree)
	}
}

// Store gives a register the cell for what its slot holds. Unless it Interns, that is 0 for a new number.
type Store struct {
	Register Register
	Interns  bool
}

// Link implements Move.
func (m *Store) Link(next Next) Next {
	return func(j *Joiner, degree float64) {
		switch cell, x := &j.Cells[m.Register.Number], j.Frame[m.Register.Slot]; {
		case !m.Register.IsNumber:
			*cell = facts.Cell(x)
		case m.Interns:
			*cell = j.DB.Computed(x)
		default:
			*cell = j.DB.FindNumber(x)
		}
		next(j, degree)
	}
}

// Compute goes on with a value in a slot, if that is finite.
type Compute struct {
	Slot  int
	Value Formula
}

// Link implements Move.
func (m *Compute) Link(next Next) Next {
	return func(j *Joiner, degree float64) {
		if x := m.Value.Eval(j.Frame, 0); value.IsFinite(x) {
			j.Frame[m.Slot] = x
			next(j, degree)
		}
	}
}

// Filter joins a value to the degree, by min or else as a Weight.
type Filter struct {
	Value  Formula
	Weight bool
}

// Link implements Move.
func (m *Filter) Link(next Next) Next {
	return func(j *Joiner, degree float64) {
		if x := m.Value.Eval(j.Frame, 0); !m.Weight && x > 0 {
			next(j, min(degree, x))
		} else if m.Weight && degree*x > 0 {
			next(j, degree*x)
		}
	}
}

// Require fails the record where a formula exceeds 0.
type Require struct {
	Fails Formula
	Cause string
}

// Link implements Move.
func (m *Require) Link(next Next) Next {
	return func(j *Joiner, degree float64) {
		if m.Fails.Eval(j.Frame, 0) > 0 {
			j.DB.Fail(m.Cause)
		} else {
			next(j, degree)
		}
	}
}

// Range gives a slot each of its numbers or, as a Test, goes on if the slot has one of them.
type Range struct {
	Slot            int
	Low, High, Step Formula
	Test            bool
}

// Link implements Move.
func (m *Range) Link(next Next) Next {
	return func(j *Joiner, degree float64) {
		low, high, step := m.Low.Eval(j.Frame, 0), m.High.Eval(j.Frame, 0), m.Step.Eval(j.Frame, 0)
		if !m.Test {
			for numbers := j.DB.Range(low, high, step); numbers.Next(&j.Frame[m.Slot]); {
				next(j, degree)
			}
		} else if j.DB.InRange(j.Frame[m.Slot], low, high, step) {
			next(j, degree)
		}
	}
}

// Gather gives a slot the result of an aggregate. Its Moves end in a Best, a Count or a Fold.
type Gather struct {
	Number, Slot int
	Start        float64
	Shared       []Arg
	Moves        []Move
}

// Link implements Move.
func (m *Gather) Link(next Next) Next {
	inner := Link(m.Moves, nil)
	return func(j *Joiner, degree float64) {
		fold, known := j.DB.Fold(m.Number, m.Start, j.fill(m.Shared)...)
		if outer := j.fold; !known {
			j.fold = fold
			inner(j, 1)
			j.fold = outer
		}
		if j.Frame[m.Slot] = fold.End(); next != nil {
			next(j, degree)
		}
	}
}

// Best keeps the highest degree.
type Best struct{}

// Link implements Move.
func (Best) Link(Next) Next { return func(j *Joiner, degree float64) { j.fold.Max(degree) } }

// Count counts the distinct values of some arguments.
type Count struct{ Distinct []Arg }

// Link implements Move.
func (m *Count) Link(Next) Next {
	return func(j *Joiner, _ float64) { j.fold.Count(j.fill(m.Distinct)...) }
}

// Fold takes the Min or the Max of a value, or else its sum.
type Fold struct {
	Value    Formula
	Min, Max bool
}

// Link implements Move.
func (m *Fold) Link(Next) Next {
	switch {
	case m.Min:
		return func(j *Joiner, _ float64) { j.fold.Min(m.Value.Eval(j.Frame, 0)) }
	case m.Max:
		return func(j *Joiner, _ float64) { j.fold.Max(m.Value.Eval(j.Frame, 0)) }
	}
	return func(j *Joiner, _ float64) { j.fold.Sum(m.Value.Eval(j.Frame, 0)) }
}
