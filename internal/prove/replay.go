package prove

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/state"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/interval"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// Trial is a record, and those that come before it in a model that remembers.
type Trial struct {
	Earlier []plan.Record
	Record  plan.Record
}

// Run takes a trial through a machine, from a fresh state. It reports false if an earlier record is refused.
func (t Trial) Run(m *runtime.Machine) (ran bool, refusal error) {
	var memory runtime.State
	if len(t.Earlier) > 0 {
		memory = m.NewState()
	}
	isRefused := func(record plan.Record) bool {
		m.SetRecord(record)
		return m.Run(memory) != nil
	}
	if slices.ContainsFunc(t.Earlier, isRefused) {
		return false, nil
	}
	m.SetRecord(t.Record)
	return true, m.Run(memory)
}

// NewMachine returns an interpreter whose frame has every slot that a promise reads.
func (p *Prover) NewMachine(ctx context.Context) *runtime.Machine {
	m := p.program().NewMachine()
	m.Options.Context, m.Options.Frozen = ctx, true
	return m
}

// guesses is how many trials a point gets when its inputs do not settle it.
const guesses = 24

// Trials yields records for a point. The first has its inputs. Where previous values or free
// ones matter, the others guess at what brings those about, from the model's tests and by chance.
func (f *Frame) Trials(point Point) func(yield func(Trial) bool) {
	return func(yield func(Trial) bool) {
		remembers, isFree := false, false
		for _, d := range f.Graph.Dims {
			remembers, isFree = remembers || d.Kind == Previous && !math.IsNaN(point[d.index]), isFree || d.Kind == Free
		}
		remembers = remembers || isFree && f.Model.Stateful()
		first := Trial{Record: f.record(point, nil, nil)}
		if !yield(first) || remembers && !yield(Trial{[]plan.Record{f.earlier(point, first.Record)}, first.Record}) {
			return
		}
		var examples []*plan.Record
		for _, test := range f.Model.Tests {
			for i := range test.Records {
				examples = append(examples, &test.Records[i].Record)
			}
		}
		if !remembers && !isFree && !slices.ContainsFunc(f.Model.Inputs, func(v *plan.Variable) bool { return !v.Kind.InCells() }) {
			return
		}
		random := rand.New(rand.NewPCG(3, 4))
		for i := range guesses {
			var trial Trial
			if i < len(examples) && i < guesses/2 {
				trial.Record = f.record(point, examples[i], nil)
			} else {
				trial.Record = f.record(point, nil, random)
			}
			if remembers {
				before := trial.Record
				if i%2 == 1 {
					before = before.Clone()
					f.fill(&before, random, func(*plan.Variable) bool { return true })
				}
				trial.Earlier = slices.Repeat([]plan.Record{before}, []int{1, 2, 4, 12, 100}[i*5/guesses])
			}
			if !yield(trial) {
				return
			}
		}
	}
}

// fill gives some inputs a plain value, or one by chance.
func (f *Frame) fill(record *plan.Record, random *rand.Rand, wanted func(*plan.Variable) bool) {
	for _, v := range f.Model.Inputs {
		if !wanted(v) {
			continue
		}
		values, cells := rangeOf(v).Numbers(), record.CellsOf(v)
		x := plain(values)
		if v.Time != nil {
			x = plainTime
		} else if near := values.Meet(interval.Of(x-1e3, x+1e3)); random != nil {
			if values.Size() < vast {
				near = values
			}
			share := min(max(1.5*random.Float64()-0.25, 0), 1)
			x = min(max(toDigits(near.Lo*(1-share)+near.Hi*share, 1), near.Lo), near.Hi)
		}
		switch v.Kind {
		case plan.Category, plan.Set:
			if v.SetElement(cells, 0); random != nil {
				v.SetElement(cells, random.IntN(len(v.Elements)))
			}
		case plan.Name:
			if record.Name(v) == "" {
				record.SetName(v, "other")
			}
		case plan.Signal:
			if record.Signals[v] == nil && !v.Optional {
				record.SetSignal(v, []float64{0, 1, 2, 3, 4, 5, 6, 7})
			}
		default:
			for i := range cells {
				cells[i] = x
			}
		}
	}
}

// record has a point's inputs. It takes the others from an example, or makes them up.
func (f *Frame) record(point Point, example *plan.Record, random *rand.Rand) plan.Record {
	record := f.Model.NewRecord()
	if example != nil {
		record = example.Clone()
	}
	f.fill(&record, random, func(v *plan.Variable) bool {
		return math.IsNaN(record.Cells[v.Given]) || v.Kind.IsNumeric() && !rangeOf(v).Has(record.Cells[v.Given])
	})
	constant := func(x float64) (string, bool) {
		if x >= 0 && int(x) < len(f.Graph.texts) {
			return f.Graph.texts[int(x)], true
		}
		return "", math.IsNaN(x)
	}
	pinned, others := map[*plan.Variable]bool{}, map[float64]string{}
	for _, d := range f.Graph.Dims {
		slot, isCell := f.cells[d]
		if !isCell || d.Kind != Input {
			continue
		}
		switch v, x := f.owners[slot], point[d.index]; {
		case v.Kind == plan.Name:
			text, isConstant := constant(x)
			if pinned[v] = isConstant; !isConstant && example == nil {
				others[x] = cmp.Or(others[x], fmt.Sprint("other", len(others)+1))
				text = others[x]
			}
			if isConstant || example == nil {
				record.SetName(v, text)
			}
		case v.Kind == plan.FuzzyNumber && (slot == v.Crisp || slot == v.Given):
			_ = copy(record.CellsOf(v), []float64{x, x, x, x})
		case v.Kind != plan.FuzzyNumber && v.Kind.InCells():
			record.Cells[slot] = asGiven(v, x)
		}
	}
	for _, d := range f.Graph.Dims {
		if h, x := f.hints[d], point[d.index]; h.input != nil && !pinned[h.input] && record.Name(h.input) != "" {
			if text, _ := constant(x); h.part == "" && text != "" {
				record.SetName(h.input, text)
			} else if h.part != "" && x == 1 {
				record.SetName(h.input, h.part)
			}
		}
	}
	for _, v := range f.Model.Inputs {
		if cells := record.CellsOf(v); slices.ContainsFunc(cells, math.IsNaN) {
			copy(cells, slices.Repeat([]float64{math.NaN()}, len(cells)))
		}
	}
	return record
}

// asGiven is the nearest number that a record can spell.
func asGiven(v *plan.Variable, x float64) float64 {
	if x == 0 { // and not −0
		return 0
	} else if v.Time != nil && !math.IsNaN(x) {
		return clock.Seconds(clock.Time(x))
	}
	return x
}

// earlier returns a record like another, whose inputs are those that a point remembers,
// or bring its windows to their values.
func (f *Frame) earlier(point Point, like plan.Record) plan.Record {
	record := like.Clone()
	for d, slot := range f.cells {
		for _, v := range f.Model.Inputs {
			if x := point[d.index]; d.Kind == Previous && v.Value == f.memories[slot] && v.Cells() == 1 && v.Kind.InCells() && !math.IsNaN(x) {
				record.Cells[v.Given] = asGiven(v, x)
			}
		}
	}
	for _, d := range f.Graph.Dims {
		window := f.hints[d].window
		if window == nil {
			continue
		}
		v, x := f.owners[window.Value], point[d.index]
		if v == nil || v.Syntax.Role != lang.Input || v.Kind != plan.Number {
			continue
		}
		switch own := like.Cells[v.Given]; window.Span.Of {
		case state.Sum:
			x -= own
		case state.Mean:
			x += x - own
		default:
		}
		if rangeOf(v).Has(x) {
			record.Cells[v.Given] = asGiven(v, x)
		}
	}
	return record
}
