package fzr

import (
	"context"
	"errors"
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

// Query prepares a question, which is written like a clause's body: "path(a, X)". It
// may also be the name of one of the model's Queries.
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

// Answers returns the query's answers for a record, sorted. If there may be
// more, those that were found come with an error that matches ErrNoValue.
func (q *Query) Answers(ctx context.Context, in Record) ([]Answer, error) { return q.First(ctx, in, 0) }

// ErrMoreAnswers is matched by the error of a query that has more answers than its limit.
var ErrMoreAnswers = errors.New("there are more answers than the limit")

// Queries lists the names of the model's named queries.
func (m *Model) Queries() (names []string) {
	for _, q := range m.program.Model.Queries() {
		names = append(names, q.Name)
	}
	return names
}

// First is Answers, but returns at most so many unless that is 0. If there are more, the
// first come with an error that matches ErrMoreAnswers.
func (q *Query) First(ctx context.Context, in Record, limit int) (answers []Answer, err error) {
	machine := q.model.borrow(ctx)
	defer q.model.giveBack(machine)
	if err := machine.RunMap(nil, in); err != nil {
		return nil, err
	}
	err = machine.Incomplete("the answers", q.plan.Answers)
	if limit > 0 && machine.Relation(q.plan.Answers).Len() > limit {
		err = errors.Join(ErrMoreAnswers, err)
	}
	first := func(yield func(plan.Fact) bool) {
		for fact := range machine.Facts(q.plan.Answers) {
			if limit--; !yield(fact) || limit == 0 {
				return
			}
		}
	}
	for _, fact := range data.FactsOf(first) {
		answer := Answer{Record{}, fact.Degree()}
		for i, name := range q.plan.Names {
			answer.Values[name] = fact.Args[i]
		}
		answers = append(answers, answer)
	}
	return answers, err
}

// Explain proves the literals of at most so many answers, or else says which
// literal fails.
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

// Fact is a row of a Relation, with a string among its Args for each text column and any
// Go number for each other. It is certain, and has three methods:
//
//	fact.With(0.8) // the fact with a degree in 0..1, where 0 is absence
//	fact.Not()     // the fact as one that is known to be false, which contradicts a fuzzy pattern
//	fact.Degree()
type Fact = data.Fact

// NewFact returns a certain fact.
func NewFact(relation string, args ...any) Fact { return Fact{Relation: relation, Args: args} }

// NoFacts says, in a list of facts, that a relation may be empty. Without it, an input relation
// that nothing supplies is an error, since `not suspended(U)` would admit everyone.
func NoFacts(relation string) Fact { return data.NoFacts(relation) }

// Options are what all records of a model share.
type Options struct {
	// Facts hold for every record. What follows from them alone is deduced once
	// for each goroutine, and not for each record. Unless they are nil, each record
	// must name every input relation that they and the source leave out.
	Facts []Fact
	// Store is Facts that may change. Only one of the two can be set.
	Store *Store
	// MaxFacts is how many facts one record may derive; 0 means 50 million.
	MaxFacts int
	// MaxState is how many megabytes a Session may remember; 0 means 1,024.
	MaxState int
	// Jobs is how many goroutines one record may use; 0 means one for each core.
	Jobs int
	// Seed, unless it is nil, replaces that of each hopfield block.
	Seed *uint64
	// Note hears what fzr run would say on stderr of a file or of JSON: that an optional
	// input has no column, or that facts are skipped. Several goroutines may call it at once.
	Note func(string)
}

// With returns the model with these options, in place of any that it has.
func (m *Model) With(options Options) (_ *Model, err error) {
	switch {
	case options.Store != nil && options.Facts != nil:
		return nil, errors.New("the options have both Facts and a Store; add the facts to the store")
	case options.Store != nil && options.Store.model != m.program.Model:
		return nil, errors.New("the store is another model's; give its Facts to this model's NewStore")
	case options.Facts != nil:
		if options.Store, err = m.NewStore(options.Facts...); err != nil {
			return nil, err
		}
		options.Facts = nil
	}
	return newModel(m.program, options)
}
