package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// The most of a data file that can be picked from. Training reads all of it.
const (
	maxRecords  = 20_000
	maxHeldSize = 64 << 20 // bytes
)

// A loadedModel is a valid model, with the records to try it on.
type loadedModel struct {
	*runtime.Program
	options   runtime.Options
	binder    *data.Binder
	folder    *data.Folder
	reading   data.Options
	sources   []source
	dataFault error
	hasData   bool
	rules     []firing // each at 0
	files     modelFiles
	edition   int
	isDraft   bool

	// The latest of each that was needed.
	checkpoint atomic.Pointer[checkpoint]
	thinned    atomic.Pointer[thinnedStore]
}

// A source is records in their order: the data file's, or a test's.
type source struct {
	name, note string
	rows       []row
}

// A row is a record, with each input as it is typed.
type row struct {
	id, where  string
	values     []string
	facts      []plan.Fact
	note       string
	fault      error
	unread     map[string]error // by input, where the file leaves a number in doubt
	factsFault error            // remains when the inputs of a bad record are mended
	bare       bool             // it is the lab's own, and so says nothing of facts
	ofTest     bool
	held       int // the steps for which a test holds it before its last
}

func (s *Server) newModel(model *plan.Model, options runtime.Options, folder *data.Folder) *loadedModel {
	return &loadedModel{
		Program: runtime.NewProgram(model), options: options, binder: data.NewBinder(model), folder: folder,
		reading: s.config.Data.Reading, hasData: s.config.Data.Path != "", rules: writtenRules(model),
	}
}

// load reads the facts and the records for a model.
func (s *Server) load(model *plan.Model, seen stamps) (*loadedModel, error) {
	if s.config.Facts != "" {
		seen.addFolder(s.config.Facts)
	}
	options, folder, err := s.config.ReadFacts(s.life, model)
	if err != nil {
		return nil, err
	}
	b := s.newModel(model, options, folder)
	if b.hasData {
		seen.add(s.config.Data.Path)
		data := source{name: filepath.Base(s.config.Data.Path)}
		if b.dataFault = b.readData(s.life, s.config, folder, &data); b.dataFault != nil && data.rows == nil { // lest the page turn to another source
			data.rows = []row{{values: make([]string, len(model.Inputs)), fault: b.dataFault, bare: true}}
		}
		if data.rows != nil {
			b.sources = append(b.sources, data)
		}
	}
	b.addOwnSources()
	return b, nil
}

// addOwnSources puts the tests first, unless the model runs without any record.
func (b *loadedModel) addOwnSources() {
	none := source{name: "no record", rows: []row{{bare: true}}}
	switch {
	case len(b.Model.Inputs) > 0:
		b.sources = append(b.sources, b.tests()...)
		b.sources = append(b.sources, source{name: "middle values", rows: []row{b.middle()}}) // a slider spans the other sources
	case len(b.folder.Lacking) > 0:
		b.sources = slices.Concat(b.sources, b.tests(), []source{none})
	default: // a test's facts would join those that it has
		b.sources = slices.Concat(b.sources, []source{none}, b.tests())
	}
}

// readData keeps the records that come before an error, and those that only lack some inputs.
func (b *loadedModel) readData(ctx context.Context, config Config, folder *data.Folder, from *source) error {
	wanted := config.Data.Reading
	wanted.Columns = b.binder.Columns()
	binder, bound, size := b.binder.Clone(), b.Model.NewRecord(), 0
	var skipped string
	binder.Skip = func(relation string) {
		skipped = fmt.Sprintf("Its facts of %.80q are left out, since that is no input relation.", relation)
	}
	reader, notes, fault := binder.Open(ctx, config.Data.Path, wanted, folder)
	if fault != nil {
		var err error
		if reader, _, err = binder.Open(ctx, config.Data.Path, withoutDemands(wanted, b.Model), folder); err != nil {
			return fault
		}
	} else if notes != nil {
		from.note = errors.Join(notes...).Error()
	}
	defer reader.Close()
	for {
		batch, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return fault
		} else if err != nil {
			return err
		}
		for record := range batch.Records() {
			if len(from.rows) == maxRecords || size > maxHeldSize {
				from.note += fmt.Sprintf("\nOnly the first %d records can be picked. Training reads them all.", len(from.rows))
				return fault
			}
			skipped = ""
			next := b.readRow(binder, &bound, record)
			next.note = skipped
			from.rows, size = append(from.rows, next), size+next.size()
		}
	}
}

// withoutDemands lets a file lack the columns of the inputs that its records cannot do without.
// Each record is then refused until the user gives it their values.
func withoutDemands(wanted data.Options, model *plan.Model) data.Options {
	wanted.Columns = slices.Clone(wanted.Columns)
	for i := range model.Inputs {
		if column := &wanted.Columns[i]; column.Required {
			column.Required, column.Silent = false, true
		}
	}
	return wanted
}

func (r row) size() int {
	const factSize = 200 // with a few arguments
	size := factSize * len(r.facts)
	for _, value := range r.values {
		size += 16 + len(value)
	}
	return size
}

// rowOf spells a bound record anew, since its file may have another decimal mark.
func (b *loadedModel) rowOf(record plan.Record) row {
	r := row{facts: record.Facts}
	for _, input := range b.Model.Inputs {
		r.values = append(r.values, data.Text(&record, input))
	}
	return r
}

// readRow keeps the texts of a bad record, so that the page can mend them.
func (b *loadedModel) readRow(binder *data.Binder, bound *plan.Record, record *data.Record) row {
	r := row{values: make([]string, len(b.Model.Inputs)), fault: binder.Row(bound, record)}
	if r.fault == nil {
		r = b.rowOf(bound.Clone())
	} else if len(b.Model.InputRelations()) > 0 {
		if r.factsFault = record.Err; record.Err == nil {
			r.facts, r.factsFault = binder.Clone().RowFacts(nil, record)
		}
	}
	if r.where = record.Where(); record.Err != nil {
		return r
	}
	if id := record.ID(); id != nil {
		r.id = strings.Clone(id.Text)
	}
	if r.fault == nil {
		return r
	}
	r.unread = map[string]error{}
	for i, input := range b.Model.Inputs {
		if field := record.Field(i); field != nil {
			var err error
			if r.values[i], err = b.respell(input, field); err != nil {
				r.unread[input.Name] = record.Fault(field, fmt.Errorf("%s %w", lang.Quote(input.Name), err))
			}
		}
	}
	return r
}

func (b *loadedModel) tests() (sources []source) {
	for _, test := range b.Model.Tests {
		next := source{name: "test: " + test.Name}
		for _, record := range test.Records {
			r := b.rowOf(record.Record)
			if r.ofTest, r.held = true, max(record.Steps-1, 0); r.held > 0 {
				r.note = fmt.Sprintf("The test holds it for %d steps, and the outputs are those of the last.", record.Steps)
			}
			next.rows = append(next.rows, r)
		}
		sources = append(sources, next)
	}
	return sources
}

// middle is a record to start from where there is no other.
func (b *loadedModel) middle() row {
	record := b.Model.NewRecord()
	for i, input := range b.Model.Inputs {
		switch cells := record.CellsOf(input); input.Kind {
		case plan.Number, plan.FuzzyNumber:
			_ = input.SetNumbers(cells, b.slider(i).middle()) // one number suits both
		case plan.Category:
			input.SetElement(cells, 0)
		case plan.Set:
			input.SetElement(cells, len(cells)/2)
		}
	}
	r := b.rowOf(record)
	r.bare = true
	return r
}

// A rowIndex names a row of a source.
type rowIndex struct{ Source, Row int }

// A choice is the record on the page: a row, with what the user has changed in it.
type choice struct {
	rowIndex
	Edits   map[string]string   // by input
	Facts   *string             // nil for the row's own
	Without []string            // facts of the folder
	Earlier []map[string]string // unless nil, the edits of the records before it, in place of its source's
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
	Note   string   `json:"note,omitempty"`
}

// record answers with a row, for the controls to show.
func (s *Server) record(_ context.Context, p rowIndex) (shownRow, error) {
	b, err := s.current()
	if err != nil {
		return shownRow{}, err
	}
	r, err := b.rowAt(p)
	return shownRow{r.id, r.where, b.boxTexts(r), data.FactsText(r.facts), r.note}, err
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
	machine, states := b.machine(ctx), b.NewStates()
	if b.Model.Stateful() && c.Earlier == nil {
		if states, err = b.recall(machine, c.rowIndex); err != nil {
			return nil, nil, err
		}
	}
	isCounterexample := c.Earlier != nil
	if machine.Options.Facts = b.storeWithout(c.Without); isCounterexample {
		machine.Options.Facts = nil // as the prover has it
	}
	if c.Facts != nil {
		if r.facts, err = b.binder.Clone().ParseFacts(*c.Facts); err != nil {
			return nil, nil, err
		}
	}
	if !isCounterexample && (r.bare || r.ofTest && b.folder.Dir != "") {
		if err := b.checkSupply(r.facts, c.Facts != nil); err != nil {
			return nil, nil, err
		}
	}
	state, err := states.Of(r.id)
	if err == nil {
		err = b.replay(machine, state, r, c.Earlier)
	}
	if err != nil {
		return nil, nil, err
	}
	if err = b.bind(machine, r, c.Edits); err == nil && !isCounterexample {
		err = hold(machine, state, r.held)
	}
	return machine, state, err
}

func hold(machine *runtime.Machine, state runtime.State, steps int) error {
	return machine.Hold(steps, func(int) error { return machine.Run(state) })
}

// checkSupply holds typed facts to the rule of a record's list: it supplies all relations, unless there is a folder.
func (b *loadedModel) checkSupply(facts []plan.Fact, typed bool) error {
	for _, r := range b.folder.Lacking {
		switch {
		case slices.ContainsFunc(facts, func(f plan.Fact) bool { return f.Relation.Name == r.Name }):
		case b.folder.Dir != "":
			return b.folder.Unsupplied(r)
		case !typed:
			return fmt.Errorf("nothing supplies the input relation %s; type its facts, or // if there are none, or start the lab with --facts", lang.Quote(r.Name))
		}
	}
	return nil
}

func (b *loadedModel) machine(ctx context.Context) *runtime.Machine {
	machine := b.NewMachine()
	machine.Options = b.options
	machine.Options.Context = ctx
	return machine
}

// recall takes a machine through the rows before one, as fzr run would.
func (b *loadedModel) recall(machine *runtime.Machine, to rowIndex) (states *runtime.States, err error) {
	states, from := b.NewStates(), 0
	if known := b.checkpoint.Load(); known != nil && known.Source == to.Source && known.Row <= to.Row {
		if states, _, err = machine.Restore(known.saved); err != nil || known.Row == to.Row {
			return states, err
		}
		from = known.Row
	}
	for _, r := range b.sources[to.Source].rows[from:to.Row] {
		if r.fault == nil && b.bind(machine, r, nil) == nil {
			state, err := states.Of(r.id)
			if err != nil {
				return nil, err
			}
			_ = hold(machine, state, r.held+1) // a bad record leaves the state as it was
		}
		if err := machine.Options.Context.Err(); err != nil {
			return nil, err
		}
	}
	b.checkpoint.Store(&checkpoint{to, machine.Save(states)})
	return states, nil
}

// bind gives a machine a row, with each edit in place of its input's text.
func (b *loadedModel) bind(machine *runtime.Machine, r row, edits map[string]string) error {
	record := b.Model.NewRecord()
	for _, fact := range r.facts {
		fact.Relation = b.Model.Relation(fact.Relation.Name) // a draft has the rows of the model that it came from
		record.Facts = append(record.Facts, fact)
	}
	for i, input := range b.Model.Inputs {
		text, edited := edits[input.Name]
		if edited {
			text = b.typed(input, text)
		} else if text = r.values[i]; r.unread[input.Name] != nil {
			return r.unread[input.Name]
		}
		if err := b.binder.SetText(&record, input, text); err != nil {
			return err
		}
	}
	machine.SetRecord(record)
	return nil
}
