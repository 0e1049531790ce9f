// Package vectorise turns a model's plan into operations on columns of records.
// The interpreter runs the result, and the generator prints it.
package vectorise

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/kernel/vector"
	"github.com/fzr-lang/fzr/internal/plan"
)

// Target describes the scalar code that the columns must match and beat.
type Target struct {
	// Unrolls reports whether a place is straight-line Go. It is nil for the interpreter.
	Unrolls func(*plan.Infer) bool
	// Portable says that the operations will run without their assembly.
	Portable bool
	// Kept is the slots that are wanted besides the outputs.
	Kept []plan.Slot
}

// Rough nanoseconds that columns save on each record, or lose, against generated code.
const (
	gainOfOp        = -0.15
	gainOfTrapezoid = 1.2
	gainOfDecay     = 3
	gainOfRule      = 0.5
	gainOfBand      = 1
	gainOfDivision  = 0.7
	gainOfBranch    = 0.3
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
	b := &builder{
		Target: target, model: model, needed: needed, plan: &vector.Plan{Columns: model.InputCells()},
		slots: map[plan.Slot]column{}, constants: map[uint64]column{},
	}
	for cell := range model.InputCells() {
		b.slots[plan.Slot(cell)] = column(cell)
	}
	b.constant(1) // so that, even without inputs, nothing writes column 0
	for _, memory := range model.Memories {
		b.slots[memory.Previous] = b.constant(math.NaN())
	}
	for _, step := range steps {
		b.step(step)
	}
	for _, output := range model.Outputs {
		for i := range plan.Slot(output.Cells()) {
			b.plan.Outputs = append(b.plan.Outputs, b.slots[output.Value+i])
		}
	}
	for _, slot := range target.Kept {
		b.plan.Kept = append(b.plan.Kept, b.slots[slot])
	}
	if b.gain -= lossOfCopy * float64(model.InputCells()+len(b.plan.Outputs)); target.Unrolls == nil {
		b.gain += gainOfRecord + gainOfNode*float64(len(b.plan.Ops))
	}
	fewest := float64(costOfBlock+costOfDispatch*len(b.plan.Ops)) / b.gain
	if b.gain <= 0 || fewest > vector.Rows || len(b.plan.Ops) > maxOps {
		return nil
	}
	b.plan.Fewest = vector.Stride * int(math.Ceil(fewest/vector.Stride))
	return b.plan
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
	if model.Facts != nil || slices.ContainsFunc(model.Variables, func(v *plan.Variable) bool { return v.Kind > plan.Set }) {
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

type column = int32

type builder struct {
	Target
	model  *plan.Model
	needed []bool // by slot
	plan   *vector.Plan
	gain   float64

	slots     map[plan.Slot]column
	constants map[uint64]column
	taken     []column // by the scopes that are open
	free      []column
}

func (b *builder) emit(op vector.Op, gain float64) {
	b.plan.Ops, b.gain = append(b.plan.Ops, op), b.gain+gain
}

// extend adds columns that no other operation has used.
func (b *builder) extend(count int) (first column) {
	b.plan.Columns += count
	return column(b.plan.Columns - count)
}

func (b *builder) constant(x float64) column {
	c, known := b.constants[math.Float64bits(x)]
	if !known {
		c = b.extend(1)
		constant := vector.Constant{To: c, Value: value.Otherwise(x, 0), NoValue: math.IsNaN(x)}
		b.constants[math.Float64bits(x)], b.plan.Constants = c, append(b.plan.Constants, constant)
	}
	return c
}

// take returns a column for the innermost scope.
func (b *builder) take() column {
	if len(b.free) == 0 {
		b.free = append(b.free, b.extend(1))
	}
	last := len(b.free) - 1
	b.taken, b.free = append(b.taken, b.free[last]), b.free[:last]
	return b.taken[len(b.taken)-1]
}

// scope frees the columns that some work takes, but for its results, so that a
// block stays in the cache.
func (b *builder) scope(work func() (results []column)) {
	outer := len(b.taken)
	results := work()
	inner := slices.Clone(b.taken[outer:])
	b.taken = b.taken[:outer]
	for _, c := range inner {
		if slices.Contains(results, c) {
			b.taken = append(b.taken, c)
		} else {
			b.free = append(b.free, c)
		}
	}
}

func (b *builder) step(step plan.Step) {
	b.scope(func() (results []column) {
		set := func(slot plan.Slot, c column) {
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

func (b *builder) admit(step *plan.Admit) (seen column) {
	x, r := b.slots[step.From], step.Range
	if r.Category {
		rounder := b.constant(fuzzy.Rounder)
		b.refuseOutside(b.sub(x, b.sub(b.add(x, rounder), rounder)), 0, 0, true)
	}
	seen = b.take()
	b.emit(&vector.Admit{
		To: seen, X: x, Low: r.Low, High: r.High, Optional: r.Optional,
		Floor: max(r.Low-r.Slack, -math.MaxFloat64), Ceiling: min(r.High+r.Slack, math.MaxFloat64),
	}, gainOfBranch)
	return seen
}

func (b *builder) refuseOutside(x column, low, high float64, optional bool) {
	b.emit(&vector.Admit{To: b.take(), X: x, Low: low, High: high, Floor: low, Ceiling: high, Optional: optional}, gainOfOp)
}
