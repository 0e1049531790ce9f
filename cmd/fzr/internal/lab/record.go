package lab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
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
	return shownRow{r.id, r.where, r.values, spellFacts(r.facts)}, err
}

// prepare returns a machine that holds a record, and the state that precedes it.
func (b *loadedModel) prepare(ctx context.Context, c choice) (*runtime.Machine, runtime.State, error) {
	r, err := b.rowAt(c.rowIndex)
	if err != nil {
		return nil, nil, err
	}
	if r.fault != nil && len(c.Edits) == 0 && c.Facts == nil {
		return nil, nil, r.fault
	}
	machine, states := b.machine(ctx), map[string]runtime.State{}
	if b.Model.Stateful() {
		if states, err = b.recall(machine, c.rowIndex); err != nil {
			return nil, nil, err
		}
	}
	if c.Facts != nil {
		if r.facts, err = parseFacts(b.Model, *c.Facts); err != nil {
			return nil, nil, err
		}
	}
	return machine, b.stateOf(states, r.id), b.give(machine, r, c.Edits)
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
		if r.fault == nil && b.give(machine, r, nil) == nil {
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

// give reads the values as fzr run reads name=value.
func (b *loadedModel) give(machine *runtime.Machine, r row, edits map[string]string) error {
	machine.Given = r.facts
	for i, input := range b.Model.Inputs {
		text, edited := edits[input.Name]
		if !edited {
			text = r.values[i]
		}
		if err := asRecord(text, func(record *data.Record) error { return b.inputs[i:i+1].Fill(machine, record) }); err != nil {
			return err
		}
	}
	return nil
}

// asRecord lends a record whose one field is a text.
func asRecord(text string, use func(*data.Record) error) error {
	columns := []data.Column{{Name: "value", Variable: "value"}}
	arguments, err := data.ParseArguments([]string{"value=" + text}, columns, 0)
	if err != nil {
		return err
	}
	batch, err := data.Single(data.Options{Columns: columns, Arguments: arguments}).Next()
	for record := range batch.Records() {
		err = use(record)
	}
	return err
}

// spell is the text that gives a machine's input its value.
func spell(machine *runtime.Machine, input *plan.Variable) string {
	cells := machine.Inputs()[input.Given:][:input.Cells()]
	switch {
	case input.Kind == plan.Name:
		return strings.Clone(machine.Name(input))
	case math.IsNaN(cells[0]):
		return ""
	case input.Kind == plan.Signal:
		return spellList(machine.Signal(input))
	case input.Kind == plan.Category:
		return input.Elements[int(cells[0])]
	case input.Kind == plan.Number, input.Kind == plan.FuzzyNumber && cells[0] == cells[3]:
		return lang.FormatNumber(cells[0])
	}
	return spellList(cells)
}

func spellList(numbers []float64) string {
	texts := make([]string, len(numbers))
	for i, x := range numbers {
		if texts[i] = "null"; !math.IsNaN(x) {
			texts[i] = lang.FormatNumber(x)
		}
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

// spellFacts writes facts as a test gives them, one to a line.
func spellFacts(facts []plan.Fact) string {
	lines := make([]string, len(facts))
	for i, fact := range facts {
		lines[i] = spellFact(fact)
	}
	return strings.Join(lines, "\n")
}

func spellFact(fact plan.Fact) string {
	switch {
	case fact.Denied:
		return "not " + fact.Atom()
	case fact.Degree < 1:
		return fact.Atom() + " with " + lang.FormatNumber(fact.Degree)
	}
	return fact.Atom()
}

func parseFacts(model *plan.Model, text string) (facts []plan.Fact, err error) {
	for i, line := range strings.Split(text, "\n") {
		if line = strings.Trim(line, ",. \t\r"); line == "" || strings.HasPrefix(line, "//") {
			continue
		}
		if facts, err = appendFacts(facts, model, line); err != nil {
			return nil, fmt.Errorf("line %d of the facts: %w", i+1, err)
		}
	}
	return facts, nil
}

// appendFacts reads a line's facts by way of the form that they have in a record.
func appendFacts(facts []plan.Fact, model *plan.Model, line string) ([]plan.Fact, error) {
	exprs, err := parser.ParseList(lang.NewSource("", line))
	if faults, ok := errors.AsType[lang.Diagnostics](err); ok {
		return nil, errors.New(faults[0].Message)
	}
	list := make([][]any, len(exprs))
	for i, e := range exprs {
		if list[i], err = listed(e); err != nil {
			return nil, err
		}
	}
	text, err := json.Marshal(list)
	if err != nil {
		return nil, err
	}
	var unknown error
	reader := data.NewFactReader(model, 0, func(name string) { unknown = fmt.Errorf("%s is not an input relation", lang.Quote(name)) })
	err = asRecord(string(text), func(record *data.Record) (err error) {
		facts, err = reader.Read(facts, record)
		return err
	})
	return facts, errors.Join(err, unknown)
}

var errFact = errors.New("a fact reads edge(a, b), edge(a, b) with 0.8, or not edge(a, b)")

func listed(e lang.Expr) ([]any, error) {
	switch e := e.(type) {
	case *lang.With:
		list, err := listed(e.Fact)
		return append(list, map[string]any{"degree": lang.Text(e.Degree)}), err
	case *lang.Unary:
		if list, err := listed(e.X); e.Op == "not" {
			return append(list, map[string]any{"not": true}), err
		}
	case *lang.Name:
		return []any{e.Text}, nil
	case *lang.Call:
		list := []any{e.Func.Text}
		for _, arg := range e.Args {
			switch arg := arg.(type) {
			case *lang.Name:
				list = append(list, arg.Text)
			case *lang.String:
				list = append(list, arg.Value)
			case *lang.Number:
				list = append(list, lang.Text(arg))
			default:
				return nil, errFact
			}
		}
		return list, nil
	}
	return nil, errFact
}
