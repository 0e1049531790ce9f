package fzr

import (
	"context"
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// ErrUnproved says that Match ran out of nodes, and may have missed embeddings.
var ErrUnproved = patterns.ErrUnproved

// Search says which embeddings of a patterns block are wanted.
type Search struct {
	Variable string   // that the block defines
	Classes  []string // nil for all
	Distinct bool     // one for each class and set of elements
	Limit    int64    // for each class, if above 0
	Nodes    int64    // replaces the block's budget, if above 0
}

// Embedding is one way in which a class matches.
type Embedding struct {
	Class  string
	Values Record // of its logic variables
}

// Match streams the exact embeddings in a record's facts, until yield returns false.
func (m *Model) Match(ctx context.Context, in Record, search Search, yield func(Embedding) bool) error {
	blocks := m.program.Model.PatternsSteps()
	i := slices.IndexFunc(blocks, func(step *plan.Patterns) bool { return step.Variable.Name == search.Variable })
	if i < 0 {
		return fmt.Errorf("no patterns block defines %q", search.Variable)
	}
	classes, request := blocks[i].Variable.Elements, patterns.Request{Distinct: search.Distinct, Limit: search.Limit, Nodes: search.Nodes}
	for _, name := range search.Classes {
		if !slices.Contains(classes, name) {
			return lang.Hinted(fmt.Errorf("there is no class %q", name), name, classes)
		}
		request.Classes = append(request.Classes, slices.Index(classes, name))
	}
	evaluate := func(ctx context.Context) error {
		machine := m.borrow(ctx)
		defer m.giveBack(machine)
		return m.run(machine, nil, in)
	}
	return blocks[i].Network().Stream(ctx, evaluate, request, blocks[i].Variables(), func(class int, names []string, values []any) bool {
		embedding := Embedding{classes[class], make(Record, len(names))}
		for v, name := range names {
			embedding.Values[name] = values[v]
		}
		return yield(embedding)
	})
}
