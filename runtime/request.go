package runtime

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A NameError says that a block or a class was asked for by a wrong name, or by none.
type NameError struct{ error }

// HopfieldBlock finds the block of a variable or, for "", the last to run.
func (p *Program) HopfieldBlock(name string) (*plan.Hopfield, error) {
	var names []string
	for _, step := range slices.Backward(p.Model.HopfieldSteps()) {
		if names = append(names, step.Variable.Name); name == "" || step.Variable.Name == name {
			return step, nil
		}
	}
	return nil, p.noBlock("hopfield", name, names)
}

// PatternsBlock finds the block of a variable or, for "", the only one. It also gives the indexes of some classes.
func (p *Program) PatternsBlock(name string, classes []string) (block *plan.Patterns, indexes []int, err error) {
	var names []string
	for _, step := range p.Model.PatternsSteps() {
		if names = append(names, step.Variable.Name); name == "" || name == step.Variable.Name {
			block = step
		}
	}
	switch {
	case block == nil:
		return nil, nil, p.noBlock("patterns", name, names)
	case name == "" && len(names) > 1:
		return nil, nil, NameError{fmt.Errorf("name one of the blocks with --block: %q", names)}
	case len(block.Variable.Elements) == 0:
		return nil, nil, fmt.Errorf("%s has no classes yet; fzr train writes them", lang.Quote(block.Variable.Name))
	}
	for _, class := range classes {
		index := slices.Index(block.Variable.Elements, class)
		if index < 0 {
			return nil, nil, NameError{fmt.Errorf("there is no class %q; %.300s", class, lang.Suggestion(class, block.Variable.Elements))}
		}
		indexes = append(indexes, index)
	}
	return block, indexes, nil
}

func (p *Program) noBlock(engine, name string, names []string) error {
	switch file := p.Model.File; {
	case names != nil:
		return NameError{lang.Hinted(fmt.Errorf("no %s block defines %q", engine, name), name, names)}
	case len(file.Paths()) > 1:
		return fmt.Errorf("%s has no %s block, and reads none in a model that it uses", file.Source.Path, engine)
	default:
		return fmt.Errorf("%s has no %s block", file.Source.Path, engine)
	}
}

// SearchWithin is Search for so long after a start, or for so many flips, where those are not 0.
// The search must run under the context that it returns.
func (n *Network) SearchWithin(ctx context.Context, start time.Time, limit time.Duration, flips int64) (context.Context, hopfield.Search, context.CancelFunc) {
	search, stop := n.Search(), func() {}
	if limit > 0 {
		ctx, stop = context.WithDeadline(ctx, start.Add(limit))
		search.Flips = hopfield.Endless
	}
	search.Flips = cmp.Or(flips, search.Flips)
	return ctx, search, stop
}
