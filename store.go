package fzr

import (
	"context"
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
	return s.facts.Apply(s.list(change.Remove), s.list(change.Add))
}

// Check returns the error that Apply would, and changes nothing. It does not depend on
// what the store holds, so a change can be checked, written to disk, and then applied.
func (s *Store) Check(change Change) error {
	return s.facts.Check(s.list(change.Remove), s.list(change.Add))
}

func (s *Store) list(given []Fact) facts.List {
	return func(visit func(facts.Given) error) error {
		return s.binder.EachFact(given, func(fact plan.Fact, none bool) error {
			return visit(facts.Given{Relation: fact.Relation.Stored.Number, Values: fact.Args, Degree: fact.Degree, Rest: fact.Rest, None: none})
		})
	}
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
