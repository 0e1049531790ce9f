package dataset

import (
	"context"
	"errors"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/internal/parallel"
	"github.com/fzr-lang/fzr/runtime"
)

// A Feeder gives the bound records to the machines of a model. That may be a trained
// form of the model that they were bound to, with other slots and fewer inputs.
type Feeder struct {
	data    *Data
	sources []*plan.Variable // for each of the model's inputs, the data's of that name
}

// Feeder prepares to feed a model, all of whose inputs the data must have.
func (d *Data) Feeder(model *plan.Model) Feeder {
	f := Feeder{data: d}
	for _, input := range model.Inputs {
		f.sources = append(f.sources, d.Inputs[slices.IndexFunc(d.Inputs, func(v *plan.Variable) bool { return v.Name == input.Name })])
	}
	return f
}

// Give puts a row into a machine.
func (f Feeder) Give(m *runtime.Machine, row int) {
	cells := f.data.Row(row)
	for i, input := range m.Model.Inputs {
		copy(m.Inputs()[input.Given:][:input.Cells()], cells[f.sources[i].Given:])
	}
	if m.Given = appendFacts(m.Given[:0], m.Model, f.data.Shared); f.data.Extras == nil {
		return
	}
	extra := f.data.Extras[row]
	for i, input := range m.Model.Inputs {
		switch input.Kind {
		case plan.Name:
			m.SetName(input, extra.Names[f.sources[i]])
		case plan.Signal:
			m.SetSignal(input, extra.Signals[f.sources[i]])
		}
	}
	m.Given = appendFacts(m.Given, m.Model, extra.Facts)
}

// appendFacts adds those that a model can take, as facts of its own relations.
func appendFacts(list []plan.Fact, model *plan.Model, facts []plan.Fact) []plan.Fact {
	for _, fact := range facts {
		if fact.Relation = model.Relation(fact.Relation.Name); fact.Relation != nil && fact.Relation.Stored != nil {
			list = append(list, fact)
		}
	}
	return list
}

// Run evaluates every row, and calls visit with the machine and its error. After
// an error the frame holds what the steps before the failing one computed. With
// several jobs, visit is called concurrently, unless the model has state.
func (d *Data) Run(ctx context.Context, model *plan.Model, jobs int, visit func(row int, m *runtime.Machine, err error)) error {
	const batch = 64
	if len(model.Memories) > 0 {
		jobs = 1
	}
	program, feeder := runtime.NewProgram(model), d.Feeder(model)
	machines, states := make([]*runtime.Machine, max(1, jobs)), States{} // only a lone thread has states
	parallel.Each((d.Len()+batch-1)/batch, jobs, func(thread, b int) {
		if machines[thread] == nil {
			machines[thread] = program.NewMachine()
			machines[thread].Options.Context = ctx
		}
		if ctx.Err() != nil {
			return
		}
		for row := b * batch; row < min((b+1)*batch, d.Len()); row++ {
			if err := feeder.Run(machines[thread], states, row); !errors.Is(err, context.Canceled) {
				visit(row, machines[thread], err)
			}
		}
	})
	return ctx.Err()
}

// States is what a model remembers of each id.
type States map[string]runtime.State

// Run gives a machine a row, and evaluates it in the state of its id.
func (f Feeder) Run(m *runtime.Machine, states States, row int) error {
	if f.Give(m, row); len(m.Model.Memories) == 0 {
		return m.Run(nil)
	}
	m.Options.Frozen = true // as it is without a state
	id := ""
	if f.data.IDs != nil {
		id = f.data.IDs[row]
	}
	if states[id] == nil {
		states[id] = m.NewState()
	}
	return m.Run(states[id])
}
