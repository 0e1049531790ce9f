package runtime

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/join"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
)

// Database returns the relations as the last Run left them.
func (m *Machine) Database() *facts.Database { return m.joiner.DB }

// Relation returns one of them.
func (m *Machine) Relation(r *plan.Relation) *facts.Relation { return &m.joiner.DB.Relations[r.Number] }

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
		list = append(list, m.joiner.DB.Value(cell))
	}
	return list
}

// begin is the first operation of a model that has facts. It fills the database.
func begin(m *Machine) error {
	j, model := m.joiner, m.Model
	if j == nil {
		j = &joiner{Joiner: join.Joiner{DB: facts.NewDatabase(model.Facts, model.Tasks, model.Folds), Frame: m.frame, Cells: make([]facts.Cell, model.Registers), Owner: m}}
		m.joiner = j
	}
	if m.tracing && j.Prover == nil { // what stands was deduced without a record
		j.DB, j.prover = facts.NewDatabase(model.Facts, model.Tasks, model.Folds), nil
		m.view()
		j.Prover = j.prover
	}
	j.DB.Store, j.DB.Context, j.DB.Limit = m.Options.Facts, m.Options.Context, cmp.Or(m.Options.MaxFacts, facts.DefaultLimit)
	j.DB.Jobs, j.Watched = m.Options.Jobs, j.Prover != nil || m.derived != nil
	j.DB.Begin()
	for _, input := range model.Inputs {
		if input.Kind == plan.Name && !math.IsNaN(m.frame[input.Given]) {
			m.frame[input.Given] = j.DB.Name(m.texts[input.Given])
		}
	}
	for _, fact := range m.Given {
		j.DB.GiveRow(fact.Rest, fact.Relation.Stored.Number, fact.Degree, j.intern(fact.Args)...)
	}
	for _, fact := range m.Given {
		if fact.Denied && !j.DB.Deny(fact.Relation.Stored.Number, j.intern(fact.Args)...) {
			return &value.Fault{Variable: fact.Atom(), Cause: "is both given and denied"}
		}
	}
	return nil
}

func (j *joiner) intern(args []facts.Value) []facts.Cell {
	row := j.given[:len(args)]
	for i, arg := range args {
		row[i] = j.DB.Intern(arg)
	}
	return row
}
