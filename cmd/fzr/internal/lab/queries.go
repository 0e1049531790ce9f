package lab

import (
	"context"
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// answer deduces a named query for a record. It has a model of its own, since no other answer should wait for it.
func (s *Server) answer(ctx context.Context, b *loadedModel, query *plan.Relation, record choice) finding {
	model := *b.Model
	model.Steps = slices.Concat(model.Steps, query.QuerySteps)
	asking := s.newModel(&model, b.options, b.folder)
	asking.sources = b.sources
	machine, state, err := asking.prepare(ctx, record)
	if err == nil {
		err = machine.Run(state)
	}
	f, name := finding{Heading: "Answers"}, lang.Quote(query.Name)
	if err != nil {
		f.Summary = name + ": " + errorText(err, answerTime)
		return f
	}
	f.Details, f.MoreReasons = firstFacts(machine, query)
	if f.Summary = fmt.Sprintf("%s: %d found", name, machine.Relation(query).Len()); machine.Relation(query).Wanting != "" {
		f.Summary += "; " + machine.Incomplete("the answers", query).Error()
	}
	return f
}
