package fzr

import (
	"context"

	"github.com/fzr-lang/fzr/internal/kernel/patterns"
)

// ErrUnproved is matched where Match may have missed embeddings, for want of nodes or of a value.
var ErrUnproved = patterns.ErrUnproved

// Search says which embeddings of a patterns block are wanted.
type Search struct {
	Variable string   // that the block defines; "" for the only one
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
	block, wanted, err := m.program.PatternsBlock(search.Variable, search.Classes)
	if err != nil {
		return err
	}
	classes, request := block.Variable.Elements, patterns.Request{Classes: wanted, Distinct: search.Distinct, Limit: search.Limit, Nodes: search.Nodes}
	evaluate := func(ctx context.Context) error {
		machine := m.borrow(ctx)
		defer m.giveBack(machine)
		return machine.RunMap(nil, in)
	}
	return block.Network().Stream(ctx, evaluate, request, block.Variables(), func(class int, names []string, values []any) bool {
		embedding := Embedding{classes[class], make(Record, len(names))}
		for v, name := range names {
			embedding.Values[name] = values[v]
		}
		return yield(embedding)
	})
}
