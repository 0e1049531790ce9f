// Package dataset holds the records that a model learns from or is scored on, and
// parts them into training and held-out rows.
package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/internal/parallel"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// Data is records in memory, as one model read them. Once filled it is only read.
type Data struct {
	Source  string           // the file's name, for messages
	Inputs  []*plan.Variable // of that model
	Width   int              // cells in a row
	Cells   []float64        // row after row; an input's start at its Given, and NaN is a gap
	Targets []*Target
	Lines   []int         // of each row in Source
	IDs     []string      // nil if no record has one
	Extras  []plan.Record // without their cells; nil if no record has more than cells
	Series  bool          // each row depends on the one before it with its id
	Steps   int           // for which each row is held, from a fresh state; or 0
	Shared  []plan.Fact   // that hold for every record
}

// Target is what one output should be.
type Target struct {
	Name    string    // of the output
	Kind    plan.Kind // Number, Category or Set
	Classes []string  // the elements of a category or a set
	Width   int       // cells in a row
	Cells   []float64 // a category's cell is an index into Classes, and NaN is a gap
}

// New starts an empty set of a model's records.
func New(source string, model *plan.Model) *Data {
	return &Data{Source: source, Inputs: model.Inputs, Width: model.InputCells(), Series: model.Remembers()}
}

// NewTarget returns an empty target for a variable.
func NewTarget(v *plan.Variable) *Target {
	target := &Target{Name: v.Name, Kind: v.Kind, Width: v.Cells()}
	if !v.Open {
		target.Classes = v.Elements
	}
	return target
}

// InSeries reports whether a model takes each row in the state that those before it left.
func (d *Data) InSeries(model *plan.Model) bool { return d.Steps == 0 && model.Remembers() }

// Len is the number of rows.
func (d *Data) Len() int { return len(d.Lines) }

// Size is about how many bytes the rows take.
func (d *Data) Size() int64 {
	const word, record, entry, arg = 8, 64, 320, 24 // an entry has its share of a small map
	size := word * (len(d.Cells) + len(d.Lines))
	for _, t := range d.Targets {
		size += word * len(t.Cells)
	}
	for _, id := range d.IDs {
		size += 2*word + len(id)
	}
	for _, extra := range d.Extras {
		size += record
		for _, name := range extra.Names {
			size += entry + len(name)
		}
		for _, signal := range extra.Signals {
			size += entry + word*len(signal)
		}
		for _, fact := range extra.Facts {
			size += record + arg*len(fact.Args)
		}
	}
	return int64(size)
}

// Row returns a row's input cells.
func (d *Data) Row(row int) []float64 { return d.Cells[row*d.Width:][:d.Width] }

// Where names a row's place.
func (d *Data) Where(row int) string { return fmt.Sprintf("%s:%d", d.Source, d.Lines[row]) }

// Target finds an output's target, or returns nil.
func (d *Data) Target(output string) *Target {
	for _, t := range d.Targets {
		if t.Name == output {
			return t
		}
	}
	return nil
}

// Row returns a row's cells.
func (t *Target) Row(row int) []float64 { return t.Cells[row*t.Width:][:t.Width] }

// Known reports whether a row has a value.
func (t *Target) Known(row int) bool { return !math.IsNaN(t.Cells[row*t.Width]) }

// Labelled lists the rows that have a value for some target.
func (d *Data) Labelled() (rows []int) {
	for row := range d.Len() {
		if slices.ContainsFunc(d.Targets, func(t *Target) bool { return t.Known(row) }) {
			rows = append(rows, row)
		}
	}
	return rows
}

// Add copies a bound record. The caller adds its targets.
func (d *Data) Add(record plan.Record, id string, line int) {
	if id != "" || d.IDs != nil {
		d.IDs = append(padded(d.IDs, d.Len()), id)
	}
	cells := record.Cells
	if record.Cells = nil; len(record.Names)+len(record.Signals)+len(record.Facts) > 0 || d.Extras != nil {
		d.Extras = append(padded(d.Extras, d.Len()), record.Clone())
	}
	d.Cells, d.Lines = append(d.Cells, cells...), append(d.Lines, line)
}

// Append adds the rows of another set with the same inputs and targets.
func (d *Data) Append(more *Data) {
	if d.IDs != nil || more.IDs != nil {
		d.IDs = append(padded(d.IDs, d.Len()), padded(more.IDs, more.Len())...)
	}
	if d.Extras != nil || more.Extras != nil {
		d.Extras = append(padded(d.Extras, d.Len()), padded(more.Extras, more.Len())...)
	}
	for i, t := range d.Targets {
		t.append(more.Targets[i])
	}
	d.Cells, d.Lines = append(d.Cells, more.Cells...), append(d.Lines, more.Lines...)
}

// append matches classes by name, since each set may have met them in its own order.
func (t *Target) append(more *Target) {
	if t.Kind != plan.Category {
		t.Cells = append(t.Cells, more.Cells...)
		return
	}
	classes := make([]float64, len(more.Classes))
	for i, name := range more.Classes {
		classes[i] = float64(t.Class(name))
	}
	for _, cell := range more.Cells {
		if !math.IsNaN(cell) {
			cell = classes[int(cell)]
		}
		t.Cells = append(t.Cells, cell)
	}
}

// Respell gives each class another name. Those that get the same become one, and one that gets "" is a gap.
func (t *Target) Respell(spelling func(string) string) {
	old := t.Classes
	t.Classes = nil
	classes := make([]float64, len(old))
	for i, class := range old {
		if classes[i] = math.NaN(); spelling(class) != "" {
			classes[i] = float64(t.Class(spelling(class)))
		}
	}
	for row, cell := range t.Cells {
		if !math.IsNaN(cell) {
			t.Cells[row] = classes[int(cell)]
		}
	}
}

// OnlyClass returns the error for a category that has one class in some rows, or else nil.
func (t *Target) OnlyClass(rows []int) error {
	first := slices.IndexFunc(rows, t.Known)
	if t.Kind != plan.Category || first < 0 {
		return nil
	}
	class := t.Cells[rows[first]]
	if slices.ContainsFunc(rows, func(row int) bool { return t.Known(row) && t.Cells[row] != class }) {
		return nil
	}
	return fmt.Errorf("every target of %s is %s, and one class teaches no boundary", lang.Quote(t.Name), lang.Quote(t.Classes[int(class)]))
}

// Class returns the index of a class, which it adds if it is new.
func (t *Target) Class(name string) int {
	if i := slices.Index(t.Classes, name); i >= 0 {
		return i
	}
	t.Classes = append(slices.Clip(t.Classes), name)
	return len(t.Classes) - 1
}

func padded[T any](list []T, n int) []T { return append(list, make([]T, n-len(list))...) }

// Pick copies some rows, in the order given.
func (d *Data) Pick(rows []int) *Data {
	picked := *d
	picked.Cells, picked.Lines = pick(d.Cells, d.Width, rows), pick(d.Lines, 1, rows)
	picked.IDs, picked.Extras, picked.Targets = pick(d.IDs, 1, rows), pick(d.Extras, 1, rows), nil
	for _, t := range d.Targets {
		picked.Targets = append(picked.Targets, &Target{t.Name, t.Kind, t.Classes, t.Width, pick(t.Cells, t.Width, rows)})
	}
	return &picked
}

func pick[T any](list []T, width int, rows []int) []T {
	if list == nil {
		return nil
	}
	picked := make([]T, 0, width*len(rows))
	for _, row := range rows {
		picked = append(picked, list[row*width:][:width]...)
	}
	return picked
}

// Random returns the generator that a seed stands for. Each purpose draws its own
// numbers, so that one use does not disturb another.
func Random(seed, purpose uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, purpose)) }

// Folds deals the rows out to k folds, each in rising order. Rows of one id stay
// together, and each fold gets its share of each class, or of each stretch of a
// number's values. There are fewer folds if there are fewer ids.
func (d *Data) Folds(k int, seed uint64) [][]int {
	groups := d.groups()
	Random(seed, 0).Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	if len(d.Targets) > 0 {
		stratify(groups, d.Targets[0], k)
	}
	folds := make([][]int, min(k, len(groups)))
	for i, group := range groups {
		folds[i%k] = append(folds[i%k], group...)
	}
	for _, fold := range folds {
		slices.Sort(fold)
	}
	return folds
}

// Split holds out about one row in k, and returns the rest first.
func (d *Data) Split(k int, seed uint64) (kept, held []int) {
	folds := d.Folds(k, seed)
	if len(folds) < 2 {
		return slices.Concat(folds...), nil
	}
	return d.Without(folds[0]), folds[0]
}

// Without lists the rows that are not among some, which are in rising order.
func (d *Data) Without(some []int) []int {
	rest := make([]int, 0, d.Len()-len(some))
	for row := range d.Len() {
		if len(some) > 0 && some[0] == row {
			some = some[1:]
		} else {
			rest = append(rest, row)
		}
	}
	return rest
}

// groups lists the rows of each id. A row without one is a group by itself.
func (d *Data) groups() [][]int {
	all, groups := d.Without(nil), make([][]int, 0, d.Len())
	indexes := map[string]int{}
	for row := range all {
		if d.IDs != nil && d.IDs[row] != "" {
			if index, seen := indexes[d.IDs[row]]; seen {
				groups[index] = append(groups[index], row)
				continue
			}
			indexes[d.IDs[row]] = len(groups)
		}
		groups = append(groups, all[row:row+1:row+1])
	}
	return groups
}

// stratify sorts shuffled groups by their first row's target. Numbers are sorted
// only into bands, or the seed would not matter.
func stratify(groups [][]int, t *Target, k int) {
	type keyed struct {
		key   float64
		index int
	}
	keys := make([]keyed, len(groups))
	for i, group := range groups {
		keys[i] = keyed{t.Row(group[0])[0], i}
	}
	byKey := func(a, b keyed) int { return cmp.Or(cmp.Compare(a.key, b.key), a.index-b.index) }
	if slices.SortFunc(keys, byKey); t.Kind != plan.Category {
		for band := range slices.Chunk(keys, 4*k) {
			slices.SortFunc(band, func(a, b keyed) int { return a.index - b.index })
		}
	}
	shuffled := slices.Clone(groups)
	for i, key := range keys {
		groups[i] = shuffled[key.index]
	}
}

// A Feeder gives the bound records to the machines of a model. That may be a trained
// form of the model that they were bound to, with other slots and fewer inputs.
type Feeder struct {
	data    *Data
	sources []*plan.Variable // for each of the model's inputs, the data's of that name
	levels  [][]float64      // where that has other elements, the cell that the input reads each as
}

// Feeder prepares to feed a model, all of whose inputs the data must have.
func (d *Data) Feeder(model *plan.Model) Feeder {
	f := Feeder{data: d}
	for _, input := range model.Inputs {
		source := d.Inputs[slices.IndexFunc(d.Inputs, func(v *plan.Variable) bool { return v.Name == input.Name })]
		var levels []float64
		if input.Otherwise != "" && !slices.Equal(input.Elements, source.Elements) {
			read := data.ValueReader(input)
			levels = make([]float64, len(source.Elements))
			for i, element := range source.Elements {
				if read(levels[i:i+1], &data.Field{Text: element}) != nil {
					levels[i] = float64(slices.Index(input.Elements, input.Otherwise))
				}
			}
		}
		f.sources, f.levels = append(f.sources, source), append(f.levels, levels)
	}
	return f
}

// Give puts a row into a machine.
func (f Feeder) Give(m *runtime.Machine, row int) {
	cells := f.data.Row(row)
	for i, input := range m.Model.Inputs {
		copy(m.Inputs()[input.Given:][:input.Cells()], cells[f.sources[i].Given:])
		if cell := &m.Inputs()[input.Given]; f.levels[i] != nil && !math.IsNaN(*cell) {
			*cell = f.levels[i][int(*cell)]
		}
	}
	if m.Given = appendFacts(m.Given[:0], m.Model, f.data.Shared); f.data.Extras == nil {
		return
	}
	extra := f.data.Extras[row]
	for i, input := range m.Model.Inputs {
		switch input.Kind {
		case plan.Name:
			m.SetName(input, extra.Name(f.sources[i]))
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
	if d.InSeries(model) {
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
	if f.Give(m, row); !m.Remembers() {
		return m.Run(nil)
	}
	m.Options.Frozen = true // as it is without a state
	if f.data.Steps > 0 {
		return m.Simulate(f.data.Steps, m.Run)
	}
	id := ""
	if f.data.IDs != nil {
		id = f.data.IDs[row]
	}
	if states[id] == nil {
		states[id] = m.NewState()
	}
	return m.Run(states[id])
}
