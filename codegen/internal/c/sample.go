package c

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fzr-lang/fzr/codegen/internal/ckernel"
	"github.com/fzr-lang/fzr/internal/kernel/decision"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
)

// Deviation is how far an output strays from the model's, on some records drawn from the inputs' ranges.
type Deviation struct {
	Output    string
	Worst     float64 // 0 for a category
	Share     float64 // that is of the output's range, or else of its largest value
	Differing int     // records in which just one of the two has a value, or they name different elements
	Records   int
	// FloatOnly is how far the output would stray in single precision alone, if that is too far. The C
	// then takes and gives floats, but computes in double precision where the chip has it.
	FloatOnly *Deviation
}

// faintest is the weakest firing that single precision can be trusted with, since areas are smaller still.
const faintest = 1e-34

// A probe takes records through the steps that C can hold. It rounds whatever it stores.
type probe struct {
	model    *plan.Model
	single   bool
	frame    []float64
	work     fuzzy.Work
	vanished bool // in the last record, rounding has made some number 0
	faint    bool // and some variable rested on firings that a float cannot hold
}

func newProbe(model *plan.Model, single bool) *probe {
	p := &probe{model: model, single: single, frame: make([]float64, len(model.Slots))}
	p.forget()
	return p
}

func (p *probe) forget() {
	for _, memory := range p.model.Memories {
		p.frame[memory.Previous] = math.NaN()
	}
}

func (p *probe) round(x float64) float64 {
	if !p.single {
		return x
	}
	p.vanished = p.vanished || x != 0 && float32(x) == 0
	return float64(float32(x))
}

func (p *probe) eval(e plan.Expr) float64 {
	rounded := func(e plan.Expr) plan.Expr { return plan.Const(p.eval(e)) }
	if !p.single {
		return e.Eval(p.frame, 0)
	}
	switch inner := e.(type) {
	case *plan.Call:
		e = plan.Apply(inner.Op, mapped(inner.Args, rounded)...)
	case *plan.Member:
		e = &plan.Member{Shape: ckernel.ForSingle(inner.Shape).(fuzzy.Shape), X: rounded(inner.X)}
	}
	return p.round(e.Eval(p.frame, 0))
}

// run returns the outputs' cells, which have no value if the record is refused.
func (p *probe) run(cells []float64) (outputs []float64) {
	copy(p.frame, mapped(cells, p.round))
	p.vanished, p.faint = false, false
	refused := slices.ContainsFunc(p.model.Steps, p.refuses)
	for _, v := range p.model.Outputs {
		outputs = append(outputs, p.frame[v.Value:][:v.Cells()]...)
	}
	if refused {
		return slices.Repeat([]float64{math.NaN()}, len(outputs))
	}
	for _, memory := range p.model.Memories {
		p.frame[memory.Previous] = value.Otherwise(p.frame[memory.Current], p.frame[memory.Previous])
	}
	return outputs
}

func (p *probe) refuses(step plan.Step) bool {
	var err error
	switch f := p.frame; step := step.(type) {
	case *plan.Assign:
		f[step.To] = p.eval(step.Value)
	case *plan.Admit:
		f[step.To], err = step.Range.Admit(f[step.From])
	case *plan.Check:
		return p.eval(step.Fails) > 0
	case *plan.Operate:
		if x := p.eval(step.Args[0]); math.IsNaN(x) && step.Needs != nil {
			f[step.To] = x
		} else {
			f[step.To] = value.Truth(slices.Contains(mapped(step.Prepared.(*value.Numbers).Sorted, p.round), x))
		}
	case *plan.Decide:
		var row int
		row, err = step.Index.Find(mapped(step.Columns, func(c plan.TableColumn) float64 { return f[c.Slot] }))
		f[step.Row] = value.Index(row + 1)
		for _, result := range step.Results {
			f[result.To] = p.round(decision.Result(result.Values, row))
		}
	case *plan.Infer:
		err = step.RuleBase.Infer(f, &p.work)
		strongest := 0.0
		for _, firing := range p.work.Fired {
			strongest = max(strongest, firing.Degree)
		}
		if p.faint = p.faint || strongest < faintest && (strongest > 0 || p.vanished); p.single && strongest < faintest {
			f[step.RuleBase.Value], f[step.RuleBase.ByTerms] = math.NaN(), 0
		}
		step.Writes(func(slot plan.Slot) { f[slot] = p.round(f[slot]) })
	}
	return err != nil
}

// isTooFaint reports whether a record's answer rests on degrees that a float cannot hold.
func isTooFaint(model *plan.Model, record []float64) bool {
	return slices.ContainsFunc([]bool{false, true}, func(single bool) bool {
		p := newProbe(model, single)
		p.run(record)
		return p.faint
	})
}

// seriesLength is how many sampled records share a state.
const seriesLength = 16

// sample draws records evenly from the inputs' ranges. With gaps, one in ten lacks each optional input.
func sample(model *plan.Model, count int, gaps bool) (records [][]float64) {
	random := rand.New(rand.NewPCG(1, 2))
	records = make([][]float64, count)
	for _, v := range model.Inputs {
		low, high := likelyRange(model, v)
		for i := range records {
			cells := make([]float64, v.Cells())
			for j := range cells {
				cells[j] = value.Clamp(ckernel.Narrow(low+float64((high-low)*random.Float64())), low, high)
			}
			switch {
			case gaps && v.Optional && random.IntN(10) == 0:
				cells = slices.Repeat([]float64{math.NaN()}, len(cells))
			case v.Kind == plan.Category:
				cells[0] = float64(random.IntN(len(v.Elements)))
			case v.Kind == plan.FuzzyNumber:
				slices.Sort(cells)
			}
			records[i] = append(records[i], cells...)
		}
	}
	return records
}

// likelyRange closes the open ends of an input's range around the values that tests give it.
func likelyRange(model *plan.Model, v *plan.Variable) (low, high float64) {
	if v.Kind == plan.Set {
		return 0, 1
	} else if !math.IsInf(v.High-v.Low, 0) {
		return v.Low, v.High
	}
	middle := value.Clamp(0, v.Low, v.High)
	low, high = middle-max(1, math.Abs(middle)), middle+max(1, math.Abs(middle))
	for _, test := range model.Tests {
		for _, record := range test.Records {
			if x := record.Cells[v.Given]; value.IsFinite(x) && !record.Refused {
				low, high = min(low, x), max(high, x)
			}
		}
	}
	return max(low, v.Low), min(high, v.High)
}

// answers is the model's outputs for sampled records.
func answers(model *plan.Model, records [][]float64, single bool) (rows [][]float64) {
	p := newProbe(model, single)
	for i, record := range records {
		if i%seriesLength == 0 {
			p.forget()
		}
		rows = append(rows, p.run(record))
	}
	return rows
}

// sampleSize keeps the work on a huge model to seconds.
func sampleSize(model *plan.Model, most int) int {
	return min(most, max(200, 20_000_000/(len(model.Slots)+len(model.Rules)+1)))
}

func deviations(model *plan.Model, want, got [][]float64) (list []Deviation) {
	first := 0
	for _, v := range model.Outputs {
		d := Deviation{Output: v.Name, Records: len(want)}
		for i := range want {
			differs := false
			for cell := first; cell < first+v.Cells(); cell++ {
				a, b := want[i][cell], got[i][cell]
				if math.IsNaN(a) != math.IsNaN(b) || v.Kind == plan.Category && math.Abs(a-b) > 0 {
					differs = true
				} else if math.Abs(a-b) > d.Worst {
					d.Worst = math.Abs(a - b)
				}
			}
			d.Differing += int(value.Truth(differs))
		}
		stretching := want
		if !math.IsInf(v.High-v.Low, 0) { // records far outside a range must not excuse an error within it
			stretching = nil
		}
		d.Share = d.Worst / scaleOf(v, first, stretching)
		list, first = append(list, d), first+v.Cells()
	}
	return list
}

// scaleOf is the width of an output's range, as far as some rows stretch it. Without a range it is their largest value, or else 1.
func scaleOf(v *plan.Variable, cell int, rows [][]float64) float64 {
	low, high, ranged := v.Low, v.High, !math.IsInf(v.High-v.Low, 0)
	if !ranged {
		low, high = 0, 0
	}
	for _, row := range rows {
		if y := row[cell]; !math.IsNaN(y) {
			low, high = min(low, y), max(high, y)
		}
	}
	scale := high - low
	if !ranged {
		scale = max(-low, high)
	}
	if !v.Kind.IsNumeric() || scale == 0 || math.IsInf(scale, 0) {
		return 1
	}
	return scale
}
