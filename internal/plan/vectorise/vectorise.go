// Package vectorise turns a model's plan into operations on columns of records.
// The interpreter runs the result, and the generator prints it.
package vectorise

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/vector"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/column"
)

// Target describes the scalar code that the columns must match and beat.
type Target struct {
	// Unrolls reports whether a rule base is straight-line Go. It is nil for the interpreter.
	Unrolls func(*plan.Infer) bool
	// Portable says that the operations will run without their assembly.
	Portable bool
	// Kept is the slots that are wanted besides the outputs.
	Kept []plan.Slot
}

// Rough nanoseconds that columns save on each record, or lose, against generated code.
const (
	gainOfTrapezoid = 1.2
	gainOfRule      = 0.5
	gainOfBand      = 1
	gainOfLayer     = 3  // or of a wedge
	gainOfTable     = 10 // that most records skip, and that scalar code would consult
	lossOfCall      = 1.5
	lossOfCopy      = 0.5 // of a cell, to or from its column
	// The interpreter pays for each record and each operation as well.
	gainOfRecord, gainOfNode = 15, 1.5
	// A block costs this once, and for each operation.
	costOfBlock, costOfDispatch = 50, 7
)

// maxOps keeps a plan from doubling the size of a large generated package.
const maxOps = 5000

// Plan returns nil if the model has a step that works on more than numbers, or
// would be no faster by columns.
func Plan(model *plan.Model, target Target) *vector.Plan {
	steps, needed, ok := neededSteps(model, target.Kept)
	if !ok {
		return nil
	}
	b := &builder{Builder: column.NewBuilder(model.InputCells()), Target: target, model: model, needed: needed, slots: map[plan.Slot]id{}}
	for cell := range model.InputCells() {
		b.slots[plan.Slot(cell)] = id(cell)
	}
	b.Constant(1) // so that, even without inputs, nothing writes column 0
	for _, memory := range model.Memories {
		b.slots[memory.Previous] = b.Constant(math.NaN())
	}
	for _, step := range steps {
		b.step(step)
	}
	for _, output := range model.Outputs {
		for i := range plan.Slot(output.Cells()) {
			b.Plan.Outputs = append(b.Plan.Outputs, b.slots[output.Value+i])
		}
	}
	for _, slot := range target.Kept {
		b.Plan.Kept = append(b.Plan.Kept, b.slots[slot])
	}
	if b.Gain -= lossOfCopy * float64(model.InputCells()+len(b.Plan.Outputs)); target.Unrolls == nil {
		b.Gain += gainOfRecord + gainOfNode*float64(len(b.Plan.Ops))
	}
	fewest := float64(costOfBlock+costOfDispatch*len(b.Plan.Ops)) / b.Gain
	if b.Gain <= 0 || fewest > vector.Rows || len(b.Plan.Ops) > maxOps {
		return nil
	}
	b.Plan.Fewest = vector.Stride * int(math.Ceil(fewest/vector.Stride))
	return b.Plan
}

// Grain is how many records to time, before a batch decides whether to use more
// cores. The plan may be nil.
func Grain(model *plan.Model, plan *vector.Plan) int {
	switch {
	case plan != nil:
		return 4 * vector.Rows
	case model.Facts != nil: // one record may take any time
		return 1
	}
	return vector.Rows / 2
}

// neededSteps leaves out what only tests and memories read. It fails unless every
// step is one that columns can take.
func neededSteps(model *plan.Model, kept []plan.Slot) (steps []plan.Step, needed []bool, ok bool) {
	if model.Facts != nil || slices.ContainsFunc(model.Variables, func(v *plan.Variable) bool { return !v.Kind.IsBatched() }) {
		return nil, nil, false
	}
	needed = make([]bool, len(model.Slots))
	need := func(slot plan.Slot) { needed[slot] = true }
	for _, slot := range kept {
		need(slot)
	}
	for _, output := range model.Outputs {
		for i := range plan.Slot(output.Cells()) {
			need(output.Value + i)
		}
	}
	for _, step := range slices.Backward(model.Steps) {
		switch step := step.(type) {
		case *plan.Assign:
			if !needed[step.To] {
				continue
			}
		case *plan.Admit, *plan.Check, *plan.Infer:
		default:
			return nil, nil, false
		}
		step.Reads(need)
		steps = append(steps, step)
	}
	slices.Reverse(steps)
	return steps, needed, true
}

type id = column.ID

type builder struct {
	*column.Builder
	Target
	model  *plan.Model
	needed []bool // by slot
	slots  map[plan.Slot]id
}

func (b *builder) step(step plan.Step) {
	b.Scope(func() (results []id) {
		set := func(slot plan.Slot, c id) {
			if b.needed[slot] {
				b.slots[slot], results = c, append(results, c)
			}
		}
		switch step := step.(type) {
		case *plan.Assign:
			set(step.To, b.expr(step.Value, 0))
		case *plan.Admit:
			if seen := b.admit(step); step.To != step.From {
				set(step.To, seen)
			}
		case *plan.Check:
			b.refuseOutside(b.expr(step.Fails, 0), -math.MaxFloat64, 0, true)
		case *plan.Infer:
			b.infer(step, set)
		}
		return results
	})
}

func (b *builder) admit(step *plan.Admit) (seen id) {
	x, r := b.slots[step.From], step.Range
	if r.Category {
		rounder := b.Constant(fuzzy.Rounder)
		b.refuseOutside(b.Sub(x, b.Sub(b.Add(x, rounder), rounder)), 0, 0, true)
	}
	seen = b.Take()
	b.Emit(&vector.Admit{
		To: seen, X: x, Low: r.Low, High: r.High, Optional: r.Optional,
		Floor: max(r.Low-r.Slack, -math.MaxFloat64), Ceiling: min(r.High+r.Slack, math.MaxFloat64),
	}, column.GainOfBranch)
	return seen
}

func (b *builder) refuseOutside(x id, low, high float64, optional bool) {
	b.Emit(&vector.Admit{To: b.Take(), X: x, Low: low, High: high, Floor: low, Ceiling: high, Optional: optional}, column.GainOfOp)
}
