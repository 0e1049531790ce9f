package data

import (
	"iter"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
)

// NewStore returns an empty store for a model, which may have no relations.
func NewStore(model *plan.Model) *facts.Store {
	if model.Facts == nil {
		return facts.NewStore(&facts.Schema{})
	}
	return facts.NewStore(model.Facts)
}

// StoredFacts yields the facts that a model reads in a store's snapshot. Their Args stay valid.
func StoredFacts(model *plan.Model, store *facts.Store, snapshot *facts.Snapshot) iter.Seq[plan.Fact] {
	return func(yield func(plan.Fact) bool) {
		more := true
		for _, r := range model.InputRelations() {
			if shelf := store.Shelf(r.Name); shelf >= 0 && r.Stored != nil {
				snapshot.Rows(shelf, func(degree float64, origin facts.Origin, values []facts.Value) {
					more = more && yield(plan.Fact{Relation: r, Args: slices.Clone(values), Degree: degree, Rest: origin.Rest})
				})
			}
		}
	}
}

// Lacking returns those of the Required relations that the Store does not supply by now.
func (b *Binder) Lacking() []*plan.Relation {
	if b.Store == nil || len(b.Required) == 0 {
		return b.Required
	}
	snapshot := b.Store.Snapshot()
	return slices.DeleteFunc(slices.Clone(b.Required), func(r *plan.Relation) bool { return snapshot.Supplies(b.Store.Shelf(r.Name)) })
}

// heedStore stops requiring what the store has come to supply, as it then always will.
func (b *Binder) heedStore() {
	if b.Store == nil || len(b.Required) == 0 {
		return
	}
	if b.Required = b.Lacking(); len(b.Required) == 0 {
		b.Unlisted = nil
	} else if b.Unlisted != nil {
		b.Unlisted = Unsupplied(b.Required[0])
	}
}
