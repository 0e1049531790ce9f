package lab

import (
	"context"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
)

// The facts of --facts are listed on the page, where a record can do without some.

const mostShared = 100

type sharedFacts struct {
	Facts []string `json:"facts"`
	More  bool     `json:"more"`
}

// shared lists the first facts that contain a text.
func (s *Server) shared(ctx context.Context, q struct{ Search string }) (sharedFacts, error) {
	found := sharedFacts{Facts: []string{}}
	b, err := s.current()
	if err != nil || b.folder.Store == nil {
		return found, err
	}
	search := strings.ToLower(strings.TrimSpace(q.Search))
	for fact := range data.StoredFacts(b.Model, b.folder.Store, b.folder.Store.Snapshot()) {
		if text := factText(fact); strings.Contains(strings.ToLower(text), search) {
			if found.More = len(found.Facts) == mostShared; !found.More {
				found.Facts = append(found.Facts, text)
			}
		}
		if found.More || ctx.Err() != nil {
			break
		}
	}
	return found, ctx.Err()
}

func factText(fact plan.Fact) string { return data.FactsText([]plan.Fact{fact}) }

// A thinnedStore is the folder's, without some facts.
type thinnedStore struct {
	*facts.Store
	without []string
}

// storeWithout copies the folder's facts, but for some. The relations stay supplied.
func (b *loadedModel) storeWithout(without []string) *facts.Store {
	if len(without) == 0 || b.folder.Store == nil {
		return b.options.Facts
	} else if last := b.thinned.Load(); last != nil && slices.Equal(last.without, without) {
		return last.Store
	}
	leftOut := map[string]bool{}
	for _, text := range without {
		leftOut[text] = true
	}
	store, all := data.NewStore(b.Model), b.folder.Store.Snapshot()
	store.Update(func(change *facts.Change) {
		for _, r := range b.Model.InputRelations() {
			if shelf := store.Shelf(r.Name); shelf >= 0 && all.Supplies(shelf) {
				change.Supply(shelf)
				all.Rows(shelf, func(degree float64, origin facts.Origin, values []facts.Value) {
					if !leftOut[factText(plan.Fact{Relation: r, Args: values, Degree: degree})] {
						change.Add(shelf, degree, origin, values...)
					}
				})
			}
		}
	})
	b.thinned.Store(&thinnedStore{store, without})
	return store
}
