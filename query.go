package fzr

import (
	"context"
	"fmt"
	"sync"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

// Query is a question that is ready to be asked of any record. It is safe for
// concurrent use.
type Query struct {
	plan   *plan.Query
	model  *Model
	proofs func() (*Query, error)
}

// Answer is one way in which a query holds.
type Answer struct {
	Values Record // of its logic variables
	Degree float64
}

// Query prepares a question, which is written like a clause's body: "path(a, X)".
// An input declared `: name` serves as a parameter. Only the facts that the
// question's constants lead to are deduced. Its error is a Diagnostics.
func (m *Model) Query(question string) (*Query, error) {
	literals, err := parser.ParseQuery("query", question)
	if err != nil {
		return nil, err
	}
	q, err := m.query(literals, false)
	if err != nil {
		return nil, err
	}
	q.proofs = sync.OnceValues(func() (*Query, error) { return m.query(literals, true) })
	return q, nil
}

func (m *Model) query(literals []lang.Expr, forProofs bool) (*Query, error) {
	plan, err := compiler.Query(m.program.Model.File, literals, forProofs)
	if err != nil {
		return nil, err
	}
	model, err := newModel(runtime.NewProgram(plan.Model), m.options)
	return &Query{plan: plan, model: model}, err
}

// Answers returns the query's answers for a record, sorted.
func (q *Query) Answers(ctx context.Context, in Record) (answers []Answer, err error) {
	machine := q.model.borrow(ctx)
	defer q.model.giveBack(machine)
	if err := q.model.run(machine, nil, in); err != nil {
		return nil, err
	}
	if machine.Relation(q.plan.Answers).Unknown {
		return nil, fmt.Errorf("the query has %w", ErrNoValue)
	}
	for _, fact := range data.FactsOf(machine.Facts(q.plan.Answers)) {
		answer := Answer{Record{}, fact.Degree()}
		for i, name := range q.plan.Names {
			answer.Values[name] = fact.Args[i]
		}
		answers = append(answers, answer)
	}
	return answers, nil
}

// Explain proves the literals of at most so many answers, or else says which
// literal fails. It deduces all that the query's relations hold.
func (q *Query) Explain(ctx context.Context, in Record, most int) ([]Proof, error) {
	whole, err := q.proofs()
	if err != nil {
		return nil, err
	}
	machine := whole.model.borrow(ctx)
	defer whole.model.giveBack(machine)
	if err := machine.SetMap(in); err != nil {
		return nil, err
	}
	return machine.Prove(whole.plan, nil, max(most, 0))
}
