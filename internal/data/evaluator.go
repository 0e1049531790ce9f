package data

import (
	"errors"
	"iter"
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/fzr-lang/fzr/internal/kernel/vector"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/runtime"
)

// An Evaluator is a machine with a binder of its own, and the state of each id. It is for one goroutine.
type Evaluator struct {
	*runtime.Machine
	Binder *Binder
	Record plan.Record // whose cells are the machine's own
	States *runtime.States
	Steps  int // for which Evaluate holds each row, from a fresh state; 0 for one step of its id

	onlyCells bool           // a record has nothing else, so binding it is setting it
	block     *runtime.Block // nil until enough rows have come
	ranAhead  bool           // the machine holds the outputs of the row that was last yielded
	object    *Record        // that ParseObject fills
	boxes     []float64      // that box has yet to hand out
	writer    *Writer        // of AppendJSON
}

// NewEvaluator returns an evaluator with a clone of the binder.
func (b *Binder) NewEvaluator(program *runtime.Program, options runtime.Options) *Evaluator {
	m := program.NewMachine()
	m.Options = options
	e := &Evaluator{Machine: m, Binder: b.Clone(), Record: m.InputRecord(), States: program.NewStates()}
	e.onlyCells = len(b.relations) == 0 && !slices.ContainsFunc(b.inputs, func(in input) bool { return !in.Kind.InCells() })
	return e
}

// SetRow binds a row, and makes it the machine's record.
func (e *Evaluator) SetRow(row *Record) error {
	err := e.Binder.Row(&e.Record, row)
	if !e.onlyCells {
		e.SetRecord(e.Record)
	}
	return err
}

// SetMap binds Go values, and makes them the machine's record.
func (e *Evaluator) SetMap(values map[string]any) error {
	err := e.Binder.Map(&e.Record, values)
	if !e.onlyCells {
		e.SetRecord(e.Record)
	}
	return err
}

// RunMap is SetMap and Run.
func (e *Evaluator) RunMap(state runtime.State, values map[string]any) error {
	if !e.onlyCells || !e.Binder.plainNumbers(e.Record.Cells, values) {
		if err := e.SetMap(values); err != nil {
			return err
		}
	}
	return e.Run(state)
}

// Evaluate sets a row, and calls run with the state of its id. Its error names the place.
func (e *Evaluator) Evaluate(row *Record, run func(runtime.State) error) error {
	if err := e.SetRow(row); err != nil {
		return err
	}
	if e.Steps > 0 {
		if err := e.Simulate(e.Steps, run); err != nil {
			return e.Binder.Locate(row, err)
		}
		return nil
	}
	state, err := e.States.Of(idOf(row))
	if err != nil {
		return row.Fault(row.ID(), err)
	}
	if err := run(state); err != nil {
		return e.Binder.Locate(row, err)
	}
	return nil
}

// Preview is Evaluate for one step, after which the machine remembers and knows what it did before.
func (e *Evaluator) Preview(row *Record, run func(runtime.State) error) error {
	if err := e.SetRow(row); err != nil {
		return err
	}
	defer func(was bool) { e.Options.Frozen = was }(e.Options.Frozen)
	e.Options.Frozen = true
	if err := run(e.States.Peek(idOf(row))); err != nil {
		return e.Binder.Locate(row, err)
	}
	return nil
}

func idOf(row *Record) string {
	if field := row.ID(); field != nil {
		return field.Text
	}
	return ""
}

// The errors of EvaluateOnly.
var (
	ErrNoRecord    = errors.New("the data has no record")
	ErrManyRecords = errors.New("the data has more than one record; fzr run takes many")
)

// EvaluateOnly is Evaluate for a reader that must have just one row.
func (e *Evaluator) EvaluateOnly(r *Reader, run func(runtime.State) error) error {
	seen := false
	for row, err := range r.All() {
		if err == nil && seen {
			return ErrManyRecords
		} else if err == nil {
			seen, err = true, e.Evaluate(row, run)
		}
		if err != nil {
			return err
		}
	}
	if !seen {
		return ErrNoRecord
	}
	return nil
}

// RunAhead yields a batch's rows for RunRow, and runs them ahead in blocks where it can.
// The machine may then hold a row's outputs and nothing else.
func (e *Evaluator) RunAhead(batch Batch) iter.Seq[*Record] {
	if e.Model.Facts != nil || e.Model.Stateful() {
		return batch.Records()
	}
	return func(yield func(*Record) bool) {
		defer func() { e.ranAhead = false }()
		for group := range batch.Groups(vector.Rows) {
			ran := e.runBlock(group)
			for i := range group {
				if e.ranAhead = ran && e.block.Take(i); !yield(&group[i]) {
					return
				}
			}
		}
	}
}

func (e *Evaluator) runBlock(group []Record) bool {
	if len(group) < vector.Rows || e.Columns() == nil {
		return false
	}
	if e.block == nil {
		e.block = e.NewBlock()
	}
	e.block.Clear()
	for i := range group {
		if e.Binder.Row(&e.Record, &group[i]) == nil { // or else its own run will say why not
			e.block.Put(i)
		}
	}
	e.block.Run()
	return true
}

// RunRow evaluates a row, unless it has run ahead.
func (e *Evaluator) RunRow(row *Record) error {
	if e.ranAhead {
		return nil
	}
	return e.Evaluate(row, e.Run)
}

// OutputColumns names the columns that WriteOutputs fills.
func OutputColumns(model *plan.Model) (names []string) {
	for _, v := range model.Outputs {
		names = append(names, v.Column)
	}
	return names
}

// WriteOutputs adds the outputs of the last run to a row of results.
func (e *Evaluator) WriteOutputs(rows *Rows) { e.WriteVariables(rows, e.Model.Outputs) }

// WriteVariables is WriteOutputs for some of them.
func (e *Evaluator) WriteVariables(rows *Rows, outputs []*plan.Variable) {
	for _, v := range outputs {
		switch cells := e.Cells(v); {
		case e.HasFacts(v):
			rows.Facts(e.Facts(v.Relations...))
		case v.Kind != plan.Name:
			rows.Value(v, cells)
		case math.IsNaN(cells[0]) || e.Text(v) == "": // which reads back as no value
			rows.Null()
		default:
			rows.Text(e.Text(v))
		}
	}
}

// PutOutputs is WriteOutputs for a Go map.
func (e *Evaluator) PutOutputs(out map[string]any) {
	for _, v := range e.Model.Outputs {
		switch x := e.Frame()[v.Value]; {
		case v.Kind == plan.Number && v.Time == nil && !math.IsNaN(x): // the usual case, without a call
			out[v.Name] = e.box(x)
		case v.Kind == plan.Name && !math.IsNaN(x):
			out[v.Name] = e.Text(v)
		case e.HasFacts(v):
			out[v.Name] = FactsOf(e.Facts(v.Relations...))
		default:
			out[v.Name] = CellsValue(v, e.Cells(v))
		}
	}
}

// box is any(x), with one allocation for many numbers. Each is written once, before anything points to it.
func (e *Evaluator) box(x float64) any {
	if len(e.boxes) == 0 {
		e.boxes = make([]float64, 32)
	}
	number, boxed := &e.boxes[0], any(0.0)
	*number, e.boxes = x, e.boxes[1:]
	(*[2]unsafe.Pointer)(unsafe.Pointer(&boxed))[1] = unsafe.Pointer(number) // an interface is a type and a pointer
	return boxed
}

// ParseObject reads one JSON object as a row, which is valid until the next call.
func (e *Evaluator) ParseObject(text string) *Record {
	if e.object == nil {
		r := newReader("", Options{Columns: e.Binder.Columns()})
		r.syntax = &objects{}
		r.decimal.settle('.')
		_, r.places, _ = r.columns.match(nil) // no names, so no clash
		e.object = &Record{reader: r}
	}
	if len(text) > MaxRecordSize {
		e.object.Err = errTooLong
	} else if !e.object.read(span{trim(strings.TrimPrefix(text, "\ufeff")), 1}, e.object.reader.decimal) {
		e.object.Err = ErrNoRecord
	}
	return e.object
}

// AppendJSON appends the outputs of the last run as fzr run writes them for a row, less the line's end.
func (e *Evaluator) AppendJSON(text []byte, row *Record) ([]byte, error) {
	if e.writer == nil || e.writer.Source != row.reader {
		e.writer, _ = NewWriter(nil, Layout{Format: JSONLines, Columns: OutputColumns(e.Model), Source: row.reader}) // only Keep can fail
	}
	rows := &Rows{writer: e.writer, text: text}
	if err := rows.Copy(row); err != nil {
		return nil, err
	}
	e.WriteOutputs(rows)
	rows.End()
	return rows.text[:len(rows.text)-1], nil
}
