package runtime

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
)

// A tape is expressions as a flat list of instructions. Unlike a walk of their
// trees, it pays nothing for a leaf, or for the side of a `when` that is not taken.
type tape []instruction

// An instruction reads and writes registers: the frame's slots, and after them the
// tapes' constants and intermediate results.
type instruction struct {
	code        opcode
	to, x, y, z plan.Slot
	skip        int32 // how many instructions a jump passes over
	unary       func(float64) float64
	binary      func(a, b float64) float64
	ternary     func(a, b, c float64) float64
	expr        plan.Expr
}

type opcode uint8

const (
	opMove opcode = iota
	opAdd
	opSubtract
	opMultiply
	opDivide
	opMin
	opMax
	opLess
	opSqrt
	opUnary
	opBinary
	opTernary
	opWalk        // expr, with x as its argument
	opJump        // always
	opUnlessTrue  // jumps unless x exceeds a half
	opIfUnknown   // moves x, and jumps, if it is NaN
	opUnlessFired // jumps unless x exceeds 0
	opIfFinite    // jumps if x is
	opCheck       // ends the tape if x exceeds 0, and returns y as the fault's number
	opWeigh       // adds x·y to the sum, and x to the weight
)

func (t tape) run(r []float64) (sum, weight float64, fault int) {
	for i := 0; i < len(t); i++ {
		in := &t[i]
		switch x := r[in.x]; in.code {
		case opMove:
			r[in.to] = x
		case opAdd:
			r[in.to] = x + r[in.y]
		case opSubtract:
			r[in.to] = x - r[in.y]
		case opMultiply:
			r[in.to] = x * r[in.y]
		case opDivide:
			r[in.to] = x / r[in.y]
		case opMin:
			r[in.to] = fuzzy.Min(x, r[in.y])
		case opMax:
			r[in.to] = fuzzy.Max(x, r[in.y])
		case opLess:
			r[in.to] = value.Less(x, r[in.y])
		case opSqrt:
			r[in.to] = math.Sqrt(x)
		case opUnary:
			r[in.to] = in.unary(x)
		case opBinary:
			r[in.to] = in.binary(x, r[in.y])
		case opTernary:
			r[in.to] = in.ternary(x, r[in.y], r[in.z])
		case opWalk:
			r[in.to] = in.expr.Eval(r, x)
		case opJump:
			i += int(in.skip)
		case opUnlessTrue:
			if !(x > 0.5+value.Tie) {
				i += int(in.skip)
			}
		case opIfUnknown:
			if math.IsNaN(x) {
				r[in.to], i = x, i+int(in.skip)
			}
		case opUnlessFired:
			if !(x > 0) {
				i += int(in.skip)
			}
		case opIfFinite:
			if value.IsFinite(x) {
				i += int(in.skip)
			}
		case opCheck:
			if x > 0 {
				return 0, 0, int(in.y)
			}
		case opWeigh:
			sum, weight = sum+float64(x*r[in.y]), weight+x
		}
	}
	return sum, weight, 0
}

// An assembler turns steps into operations.
type assembler struct {
	model   *plan.Model
	presets []float64 // the registers that follow the frame, as they start

	partitions map[plan.Slot]*partition // of the steps so far, by their first degrees
}

func newAssembler(model *plan.Model) *assembler {
	return &assembler{model: model, partitions: map[plan.Slot]*partition{}}
}

// equip gives a machine the registers that the operations need.
func (a *assembler) equip(m *Machine) {
	const margin = 16 // keeps two machines' frames off one cache line
	m.registers = slices.Concat(make([]float64, len(a.model.Slots)), a.presets, make([]float64, margin))
	m.frame = m.registers[:len(a.model.Slots)]
	m.bits = unsafe.Slice((*int64)(unsafe.Pointer(&m.registers[0])), len(m.registers))
}

// register adds one that starts as x.
func (a *assembler) register(x float64) plan.Slot {
	a.presets = append(a.presets, x)
	return plan.Slot(len(a.model.Slots) + len(a.presets) - 1)
}

// operand appends what computes an expression, and returns the register that holds it.
func (a *assembler) operand(t *tape, e plan.Expr, arg plan.Slot) plan.Slot {
	switch e := e.(type) {
	case plan.Slot:
		return e
	case plan.Const:
		return a.register(float64(e))
	case plan.Arg:
		return arg
	}
	to := a.register(0)
	a.record(t, to, e, arg)
	return to
}

// inlined are the operations that have an instruction of their own.
var inlined = map[op.Op]opcode{
	op.Add: opAdd, op.Subtract: opSubtract, op.Multiply: opMultiply, op.Divide: opDivide,
	op.Min: opMin, op.Max: opMax, op.Product: opMultiply, op.Less: opLess, op.Sqrt: opSqrt,
}

// record appends what stores an expression, in which arg stands for plan.Arg.
func (a *assembler) record(t *tape, to plan.Slot, e plan.Expr, arg plan.Slot) {
	of := func(e plan.Expr) plan.Slot { return a.operand(t, e, arg) }
	in := instruction{code: opWalk, x: arg, expr: e}
	switch e := e.(type) {
	case plan.Slot, plan.Const, plan.Arg:
		in = instruction{code: opMove, x: of(e)}
	case *plan.Call:
		switch f := e.Op.Row().Func; {
		case e.Op == op.When:
			a.recordWhen(t, to, e, arg)
			return
		case e.Op == op.Greater:
			in = instruction{code: opLess, y: of(e.Args[0]), x: of(e.Args[1])}
		case f.Unary != nil:
			in = instruction{code: cmp.Or(inlined[e.Op], opUnary), x: of(e.Args[0]), unary: f.Unary}
		case f.Binary != nil:
			in = instruction{code: cmp.Or(inlined[e.Op], opBinary), x: of(e.Args[0]), y: of(e.Args[1]), binary: f.Binary}
		default:
			in = instruction{code: opTernary, x: of(e.Args[0]), y: of(e.Args[1]), z: of(e.Args[2]), ternary: f.Ternary}
		}
	}
	in.to = to
	*t = append(*t, in)
}

func (a *assembler) recordWhen(t *tape, to plan.Slot, when *plan.Call, arg plan.Slot) {
	condition := a.operand(t, when.Args[0], arg)
	toNo := t.jump(instruction{code: opUnlessTrue, x: condition})
	a.record(t, to, when.Args[1], arg)
	pastNo := t.jump(instruction{code: opJump})
	toNo()
	unknown := t.jump(instruction{code: opIfUnknown, to: to, x: condition})
	a.record(t, to, when.Args[2], arg)
	pastNo()
	unknown()
}

// recordCheck appends a check, whose fault has a number above 0.
func (a *assembler) recordCheck(t *tape, fails plan.Expr, fault int) {
	if x, ok := mustBeFinite(fails); ok {
		land := t.jump(instruction{code: opIfFinite, x: x})
		defer land()
	}
	check := instruction{code: opCheck, x: a.operand(t, fails, 0), y: plan.Slot(fault)}
	*t = append(*t, check)
}

// mustBeFinite finds the slot of a check that fails only where that is not finite, as most do.
func mustBeFinite(fails plan.Expr) (plan.Slot, bool) {
	switch call, _ := fails.(*plan.Call); {
	case call == nil:
	case call.Op == op.NotFinite:
		slot, ok := call.Args[0].(plan.Slot)
		return slot, ok
	case call.Op == op.Multiply, call.Op == op.Add && isAbsence(call.Args[1]):
		return mustBeFinite(call.Args[0])
	}
	return 0, false
}

// isAbsence reports a sum that is 0 or NaN, as plan.Absence makes.
func isAbsence(e plan.Expr) bool {
	sum, ok := e.(*plan.Linear)
	return ok && sum.Constant == 0 && !slices.ContainsFunc(sum.Terms, func(term plan.Scaled) bool { return term.Factor != 0 })
}

// jump appends one, and returns the function to call where it should land.
func (t *tape) jump(in instruction) (land func()) {
	*t = append(*t, in)
	from := len(*t)
	return func() { (*t)[from-1].skip = int32(len(*t) - from) }
}
