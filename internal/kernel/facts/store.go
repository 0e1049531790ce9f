package facts

import "slices"

// Store holds the facts that all records share: the model's own, and those of
// files. Any number of databases can read one that no longer changes.
type Store struct {
	Symbols
	Tables []Table // by relation
}

// Table lists the stored facts of one relation, perhaps with repeats.
type Table struct {
	Arity     int
	Symmetric bool
	Surcharge int // how many more facts each derived row counts as
	Cells     []Cell
	Degrees   []float64 // one for each row
}

// NewStore returns a store whose cells stand for the constants, from 1 on.
func NewStore(constants []Value, tables []Table) *Store {
	s := &Store{Tables: tables}
	for _, constant := range constants {
		s.Intern(constant)
	}
	return s
}

// Extended returns a store that starts with the facts of s, and can take more.
func (s *Store) Extended() *Store {
	larger := &Store{Tables: slices.Clone(s.Tables)}
	larger.extend(&s.Symbols)
	for i := range larger.Tables {
		table := &larger.Tables[i]
		table.Cells, table.Degrees = slices.Clip(table.Cells), slices.Clip(table.Degrees)
	}
	return larger
}

// Add lists a fact.
func (t *Table) Add(degree float64, row ...Cell) {
	t.Cells, t.Degrees = append(roomy(t.Cells), row...), append(roomy(t.Degrees), degree)
}
