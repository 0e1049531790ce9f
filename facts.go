package fzr

import (
	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
)

// Fact is a row of a Relation, with a string among its Args for each text column and any
// Go number for each other. It is certain, and has three methods:
//
//	fact.With(0.8) // the fact with a degree in 0..1, where 0 is absence
//	fact.Not()     // the fact as one that is known to be false, which contradicts a fuzzy pattern
//	fact.Degree()
type Fact = data.Fact

// NewFact returns a certain fact.
func NewFact(relation string, args ...any) Fact { return Fact{Relation: relation, Args: args} }

// Options are what all records of a model share.
type Options struct {
	// Facts hold for every record. What follows from them alone is deduced once
	// for each goroutine, and not for each record.
	Facts []Fact
	// MaxFacts is how many facts one record may derive; 0 means 50 million.
	MaxFacts int
	// Note hears what fzr run would say on stderr of a file or of JSON: that an optional
	// input has no column, or that facts are skipped. Several goroutines may call it at once.
	Note func(string)
}

// With returns the model with these options, in place of any that it has.
func (m *Model) With(options Options) (*Model, error) {
	return newModel(m.program, options)
}

// share stores the facts that all records have.
func (m *Model) share(given []Fact) error {
	model := m.program.Model
	resolved, err := m.binder.AppendFacts(nil, given)
	if err != nil || model.Facts == nil {
		return err
	}
	store := model.Facts.Extended()
	var row []facts.Cell
	for _, fact := range resolved {
		row = row[:0]
		for _, arg := range fact.Args {
			row = append(row, store.Intern(arg))
		}
		store.Tables[fact.Relation.Stored.Number].Add(fact.Degree, row...)
	}
	m.machineOptions.Facts = store
	return nil
}
