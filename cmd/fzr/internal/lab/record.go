package lab

import (
	"context"
	"errors"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/runtime"
)

// A rowIndex names a row of a source.
type rowIndex struct{ Source, Row int }

// A choice is the record on the page: a row, with what the user has changed in it.
type choice struct {
	rowIndex
	Edits map[string]string // by input
	Facts *string           // nil for the row's own
}

// A checkpoint is what a model with state remembers on coming to a row.
type checkpoint struct {
	rowIndex
	saved []byte
}

func (b *loadedModel) rowAt(p rowIndex) (row, error) {
	if p.Source < 0 || p.Source >= len(b.sources) || p.Row < 0 || p.Row >= len(b.sources[p.Source].rows) {
		return row{}, errors.New("there is no such record")
	}
	return b.sources[p.Source].rows[p.Row], nil
}

type shownRow struct {
	ID     string   `json:"id"`
	Where  string   `json:"where"`
	Values []string `json:"values"`
	Facts  string   `json:"facts"`
}

// record answers with a row, for the controls to show.
func (s *Server) record(_ context.Context, p rowIndex) (shownRow, error) {
	b, err := s.current()
	if err != nil {
		return shownRow{}, err
	}
	r, err := b.rowAt(p)
	return shownRow{r.id, r.where, r.values, data.FactsText(r.facts)}, err
}

// prepare returns a machine that holds a record, and the state that precedes it.
func (b *loadedModel) prepare(ctx context.Context, c choice) (*runtime.Machine, runtime.State, error) {
	r, err := b.rowAt(c.rowIndex)
	if err != nil {
		return nil, nil, err
	}
	if r.fault != nil && len(c.Edits) == 0 && c.Facts == nil {
		return nil, nil, r.fault
	} else if r.factsFault != nil && c.Facts == nil {
		return nil, nil, r.factsFault
	}
	machine, states := b.machine(ctx), map[string]runtime.State{}
	if b.Model.Stateful() {
		if states, err = b.recall(machine, c.rowIndex); err != nil {
			return nil, nil, err
		}
	}
	if c.Facts != nil {
		if r.facts, err = b.binder.Clone().ParseFacts(*c.Facts); err != nil {
			return nil, nil, err
		}
	}
	return machine, b.stateOf(states, r.id), b.bind(machine, r, c.Edits)
}

func (b *loadedModel) machine(ctx context.Context) *runtime.Machine {
	machine := b.NewMachine()
	machine.Options = b.options
	machine.Options.Context = ctx
	return machine
}

func (b *loadedModel) stateOf(states map[string]runtime.State, id string) runtime.State {
	if states[id] == nil {
		states[id] = b.NewState()
	}
	return states[id]
}

// recall takes a machine through the rows before one, as fzr run would.
func (b *loadedModel) recall(machine *runtime.Machine, to rowIndex) (states map[string]runtime.State, err error) {
	states, from := map[string]runtime.State{}, 0
	if known := b.checkpoint.Load(); known != nil && known.Source == to.Source && known.Row <= to.Row {
		if states, err = machine.Restore(known.saved); err != nil || known.Row == to.Row {
			return states, err
		}
		from = known.Row
	}
	for _, r := range b.sources[to.Source].rows[from:to.Row] {
		if r.fault == nil && b.bind(machine, r, nil) == nil {
			_ = machine.Run(b.stateOf(states, r.id)) // a bad record leaves the state as it was
		}
		if err := machine.Options.Context.Err(); err != nil {
			return nil, err
		}
	}
	saved, err := machine.Save(states)
	if err == nil {
		b.checkpoint.Store(&checkpoint{to, saved})
	}
	return states, err
}

// bind gives a machine a row, with each edit in place of its input's text.
func (b *loadedModel) bind(machine *runtime.Machine, r row, edits map[string]string) error {
	record := b.Model.NewRecord()
	record.Facts = r.facts
	for i, input := range b.Model.Inputs {
		text, edited := edits[input.Name]
		if !edited {
			text = r.values[i]
		}
		if err := b.binder.SetText(&record, input, text); err != nil {
			return err
		}
	}
	machine.SetRecord(record)
	return nil
}
