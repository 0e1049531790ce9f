package facts

import (
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/spell"
	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Given is a row that a program gives a store.
type Given struct {
	Relation int // in the schema
	Values   []Value
	Degree   float64
	Rest     uint64 // as in an Origin
	None     bool   // it is no row, and only supplies its relation
}

// List visits some rows until there is an error. It gives the same ones each time.
type List func(visit func(Given) error) error

// Check returns the error that Apply would.
func (s *Store) Check(remove, add List) error {
	fault := func(row Given, cause string) error {
		args := make([]string, len(row.Values))
		for i, v := range row.Values {
			if args[i] = spell.Text(v.Text); v.IsNumber {
				args[i] = spell.Number(v.Number)
			}
		}
		return fmt.Errorf("%s %s", spell.Atom(spell.Text(s.schema.Tables[row.Relation].Input), args), cause)
	}
	check := func(row Given) error {
		if !(0 <= row.Degree && row.Degree <= 1) {
			return fault(row, "has a degree outside 0..1")
		} else if slices.ContainsFunc(row.Values, func(v Value) bool { return !value.IsFinite(v.Number) }) {
			return fault(row, "has a number that is not finite")
		}
		return nil
	}
	err := remove(func(row Given) error {
		if !row.None && s.schema.States(row.Relation, row.Values...) {
			return fault(row, "cannot be removed, since the model states it")
		}
		return check(row)
	})
	if err != nil {
		return err
	}
	return add(check)
}

// Apply removes some facts and then adds others, all at once, or after an error does nothing.
func (s *Store) Apply(remove, add List) error {
	if err := s.Check(remove, add); err != nil {
		return err
	}
	s.Update(func(c *Change) { // the lists are checked, and so have no error
		_ = remove(func(row Given) error {
			if !row.None {
				c.Remove(s.shelfOf[row.Relation], row.Values...)
			}
			return nil
		})
		_ = add(func(row Given) error {
			if c.Supply(s.shelfOf[row.Relation]); !row.None {
				c.Add(s.shelfOf[row.Relation], row.Degree, Origin{Rest: row.Rest}, row.Values...)
			}
			return nil
		})
	})
	return nil
}

// Supplied reports whether the store supplies an input relation in this record's snapshot.
func (db *Database) Supplied(relation int) bool {
	h := db.Relations[relation].shelf
	return h != nil && h.supplied
}

// DegreeGiven is the degree of a generated package's fact.
func DegreeGiven(degree *float64, not bool) float64 {
	if not {
		return 0
	} else if degree != nil {
		return *degree
	}
	return 1
}

// First cuts some answers down to a limit, unless that is 0, and then returns more as their error.
func First[T any](answers []T, err error, limit int, more error) ([]T, error) {
	if limit <= 0 || len(answers) <= limit {
		return answers, err
	} else if err != nil {
		more = fmt.Errorf("%w, and %w", more, err)
	}
	return slices.Clone(answers[:limit]), more
}
