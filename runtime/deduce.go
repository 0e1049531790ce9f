package runtime

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
)

// Database returns the relations as the last Run left them.
func (m *Machine) Database() *facts.Database { return m.joiner.db }

// Relation returns one of them.
func (m *Machine) Relation(r *plan.Relation) *facts.Relation { return &m.joiner.db.Relations[r.Number] }

// Facts yields the facts of some relations after a Run, sorted by relation and
// then by column. A fact's Args are valid until the next is yielded.
func (m *Machine) Facts(relations ...*plan.Relation) iter.Seq[plan.Fact] {
	byName := func(a, b *plan.Relation) int { return cmp.Compare(a.Name, b.Name) }
	return func(yield func(plan.Fact) bool) {
		var args []facts.Value
		for _, r := range slices.SortedFunc(slices.Values(relations), byName) {
			rows := m.Relation(r)
			for entries := range rows.InOrder {
				for entry := range slices.Chunk(entries, 1+rows.Arity()) {
					args = m.values(args[:0], entry[1:])
					if !yield(plan.Fact{Relation: r, Args: args, Degree: rows.Degree(int(entry[0]))}) {
						return
					}
				}
			}
		}
	}
}

func (m *Machine) values(list []facts.Value, row []facts.Cell) []facts.Value {
	for _, cell := range row {
		list = append(list, m.joiner.db.Value(cell))
	}
	return list
}

// begin is the first operation of a model that has facts. It fills the database.
func begin(m *Machine) error {
	j, model := m.joiner, m.Model
	if j == nil {
		j = &joiner{db: facts.NewDatabase(model.Facts, model.Tasks, model.Folds), machine: m, frame: m.frame, cells: make([]facts.Cell, model.Registers)}
		m.joiner = j
	}
	if m.tracing && j.recorded == nil { // what stands was deduced without a record
		j.db, j.prover, j.recorded = facts.NewDatabase(model.Facts, model.Tasks, model.Folds), nil, m.legend().Clauses
		m.view()
	}
	j.db.Store, j.db.Context, j.db.Limit = m.Options.Facts, m.Options.Context, cmp.Or(m.Options.MaxFacts, facts.DefaultLimit)
	j.db.Jobs, j.derived = m.Options.Jobs, m.derived
	j.db.Begin()
	for _, input := range model.Inputs {
		if input.Kind == plan.Name && !math.IsNaN(m.frame[input.Given]) {
			m.frame[input.Given] = j.db.Name(m.texts[input.Given])
		}
	}
	for _, fact := range m.Given {
		j.db.GiveRow(fact.Rest, fact.Relation.Stored.Number, fact.Degree, j.intern(fact.Args)...)
	}
	for _, fact := range m.Given {
		if fact.Denied && !j.db.Deny(fact.Relation.Stored.Number, j.intern(fact.Args)...) {
			return &value.Fault{Variable: fact.Atom(), Cause: "is both given and denied"}
		}
	}
	return nil
}

func (j *joiner) intern(args []facts.Value) []facts.Cell {
	row := j.row[:len(args)]
	for i, arg := range args {
		row[i] = j.db.Intern(arg)
	}
	return row
}

func deduceOperation(step *plan.Deduce) operation {
	start, round, doubts := linkNests(step.Start), linkNests(step.Round), linkNests(step.Doubts)
	optimises := step.Optimises()
	return func(m *Machine) error {
		j := m.joiner
		first := func() {
			if j.recorded != nil {
				j.prover.Forget(&step.Task)
			}
			start(j)
		}
		var again, last func()
		if step.Round != nil {
			again = func() { round(j) }
		}
		if step.Doubts != nil {
			last = func() { doubts(j) }
		}
		if optimises {
			return j.db.Optimise(&step.Task, m.frame, first, again, last)
		}
		return j.db.Derive(&step.Task, m.frame, first, again, last)
	}
}

func linkNests(nests []*plan.Nest) func(*joiner) {
	moves, splits := make([]move, len(nests)), make([]*facts.Split, len(nests))
	for i, nest := range nests {
		moves[i], splits[i] = link(nest.Clause, nest.Moves), nest.Split()
	}
	return func(j *joiner) {
		for i, nest := range nests {
			if (nest.Fresh == nil || j.db.Relations[nest.Fresh.Number].Grew()) &&
				j.db.Complete(nest.Needs...) && (nest.Lacks == nil || !j.db.Complete(nest.Lacks.Number)) {
				if j.db.Rule = nest.Label; splits[i] != nil && j.recorded == nil && j.derived == nil && j.db.Shares(splits[i]) {
					j.share(splits[i], moves[i])
				} else {
					moves[i](j, 1)
				}
			}
		}
	}
}

// share runs a join on all cores.
func (j *joiner) share(split *facts.Split, join move) {
	j.db.Share(split, j.frame, func(db *facts.Database, frame []float64) {
		join(&joiner{db: db, frame: slices.Clone(frame), cells: make([]facts.Cell, len(j.cells))}, 1)
	})
}

func askOperation(step *plan.Ask) operation {
	answer := link(nil, step.Moves)
	return func(m *Machine) error {
		m.joiner.db.Rule = step.Label
		return m.joiner.db.Ask(&step.Task, m.frame, int(step.Aggregate.To), func() { answer(m.joiner, 1) })
	}
}
