package fzr

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
)

// Store holds facts that all records share, and that may change. Each evaluation and each
// query sees the store as one change left it, and waits for none. All goroutines share
// its indexes. It is safe for concurrent use.
//
//	store, err := model.NewStore(facts...)
//	live, err := model.With(fzr.Options{Store: store})
//	err = store.Apply(fzr.Change{Remove: []fzr.Fact{fzr.NewFact("member", "ann", "payroll")}})
type Store struct {
	model  *plan.Model
	binder *data.Binder
	facts  *facts.Store
}

// Change is facts to remove from a store, and then facts to add.
//
// Removing a fact removes all of its rows, whatever their degrees, and is no error if there
// are none. Adding a fact that is there gives it the new degree, or else one more row if a
// sum or a count takes the relation's rows.
type Change struct{ Add, Remove []Fact }

// NewStore returns a store for the model's input relations. It supplies a relation once
// it has been given a fact of it, or NoFacts, and goes on doing so when they are removed.
func (m *Model) NewStore(given ...Fact) (*Store, error) {
	s := m.storeOf(data.NewStore(m.program.Model))
	if err := s.Apply(Change{Add: given}); err != nil {
		return nil, err
	}
	return s, nil
}

// ReadStore is NewStore with the facts that ReadFacts would return, in less time and memory.
func (m *Model) ReadStore(ctx context.Context, dir string, how Reading) (*Store, error) {
	folder, err := m.readFolder(ctx, dir, how)
	if err != nil {
		return nil, err
	}
	return m.storeOf(folder.Store), nil
}

func (m *Model) storeOf(store *facts.Store) *Store {
	return &Store{m.program.Model, data.NewBinder(m.program.Model), store}
}

// Apply makes all of a change, or after an error none of it.
func (s *Store) Apply(change Change) error {
	if err := s.Check(change); err != nil {
		return err
	}
	s.facts.Update(func(c *facts.Change) {
		var last *plan.Relation
		var shelf int
		shelfOf := func(r *plan.Relation) int {
			if r != last {
				last, shelf = r, s.facts.Shelf(r.Name)
			}
			return shelf
		}
		// The change is checked, so neither list has an error.
		_ = s.binder.EachFact(change.Remove, func(fact plan.Fact, _ bool) error {
			c.Remove(shelfOf(fact.Relation), fact.Args...)
			return nil
		})
		_ = s.binder.EachFact(change.Add, func(fact plan.Fact, none bool) error {
			if none {
				c.Supply(shelfOf(fact.Relation))
			} else {
				c.Add(shelfOf(fact.Relation), fact.Degree, facts.Origin{Rest: fact.Rest}, fact.Args...)
			}
			return nil
		})
	})
	return nil
}

// Check returns the error that Apply would, and changes nothing. It does not depend on
// what the store holds, so a change can be checked, written to disk, and then applied.
func (s *Store) Check(change Change) error {
	err := s.binder.EachFact(change.Remove, func(fact plan.Fact, none bool) error {
		if none {
			return errors.New("NoFacts cannot be removed")
		} else if s.model.Facts.States(fact.Relation.Stored.Number, fact.Args...) {
			return fmt.Errorf("%s cannot be removed, since the model states it", fact.Atom())
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("among the facts to remove: %w", err)
	}
	return s.binder.EachFact(change.Add, func(plan.Fact, bool) error { return nil })
}

// Len is the number of rows.
func (s *Store) Len() int { return s.facts.Snapshot().Len() }

// Facts lists what the store holds now, with NoFacts for each relation that it supplies and
// has no facts of. Another model's NewStore can take the list.
func (s *Store) Facts() []Fact {
	snapshot := s.facts.Snapshot()
	supplied := slices.DeleteFunc(s.model.InputRelations(), func(r *plan.Relation) bool { return !snapshot.Supplies(s.facts.Shelf(r.Name)) })
	return data.Supplying(data.FactsOf(data.StoredFacts(s.model, s.facts, snapshot)), supplied)
}
