package golang

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/plan"
)

// Sizes of code, in nodes of expression.
const (
	// specialisedSize is how much of a model is written for speed, at a cost of some seconds
	// to Go. The steps beyond it are written to compile fast.
	specialisedSize = 8000
	// A function of inlinedSize is small enough for Go to inline its calls. One of
	// plainSize is not, and is yet short of where Go takes more than linear time.
	inlinedSize, plainSize = 900, 2000
	// tableSize is the straight-line code that takes as long to compile as the least table.
	tableSize = 30
)

// layout says where each slot lives. A slot is a local variable unless it is
// pinned to the frame, because a table, a test or another function needs it.
type layout struct {
	parts    [][]plan.Step            // one for each function
	unrolled map[*plan.Infer]bool     // the rule bases that are straight-line code
	surfaces map[*plan.Infer]*surface // those among them that are looked up
	spots    map[string]string        // the locals that hold their sides, in the function being written
	pinned   []bool
	read     []bool
	declared []bool
	framed   bool // some slot is pinned
	tabled   bool // a kernel needs scratch space
}

func (g *generator) layOut() {
	slots := len(g.model.Slots)
	g.pinned, g.read, g.declared = make([]bool, slots), make([]bool, slots), make([]bool, slots)
	read := func(slot plan.Slot) { g.read[slot] = true }
	pin := func(slot plan.Slot) { g.read[slot], g.pinned[slot], g.framed = true, true, true }
	pinSets := func(e plan.Expr) {
		plan.Walk(e, func(e plan.Expr) {
			if height, ok := e.(*plan.Height); ok {
				plan.Reads(height, pin)
			}
		})
	}

	spared := g.findSurfaces()
	isSpared := func(step plan.Step) bool {
		assign, ok := step.(*plan.Assign)
		return ok && spared[assign.To]
	}
	g.findCompact()
	g.divide(isSpared)
	g.framed = g.deduces()
	for _, step := range g.model.Steps {
		if infer, _ := step.(*plan.Infer); g.surfaces[infer] != nil {
			g.surfaces[infer].reads(read)
		} else if !isSpared(step) {
			step.Reads(read)
		}
		switch step := step.(type) {
		case *plan.Assign:
			pinSets(step.Value)
		case *plan.Check:
			pinSets(step.Fails)
		case *plan.Operate:
			for _, arg := range step.Args {
				pinSets(arg)
			}
			pinSets(step.Matters)
			if len(g.parts) > 1 {
				pin(step.To)
			}
		case *plan.Within:
			if len(g.parts) > 1 {
				pin(step.To)
			}
		case *plan.Infer:
			if !g.unrolled[step] {
				step.Reads(pin)
				step.Writes(pin)
				g.tabled = true
			}
		case *plan.Deduce, *plan.Ask:
			moveSlots(movesOf(step), pin)
		case plan.EngineStep:
			step.Reads(pin)
			step.Writes(pin)
		}
	}
	if one := g.model.One; one >= 0 {
		g.read[one] = g.pinned[one] // straight-line rules need no padding
	}
	for _, memory := range g.model.Memories {
		read(memory.Current)
	}
	isOutput := map[plan.Slot]bool{}
	for _, output := range g.model.Outputs {
		for i := range plan.Slot(output.Cells()) {
			read(output.Value + i)
			isOutput[output.Value+i] = g.fields[output].read != nil
		}
	}
	for claim := range g.model.Claims() {
		for _, ask := range claim.Asks {
			moveSlots(ask.Moves, pin)
			for _, step := range ask.Deduces {
				moveSlots(movesOf(step), pin)
			}
		}
		for _, step := range claim.Operations {
			g.inClaim[step.To], g.read[step.To] = true, true
			step.Reads(func(slot plan.Slot) {
				if !g.inClaim[slot] && (!isOutput[slot] || !readsOnlyFields(step)) {
					pin(slot)
				}
			})
		}
		for _, got := range claim.Got {
			pinSets(got)
			plan.Reads(got, func(slot plan.Slot) {
				if !isOutput[slot] && !g.inClaim[slot] {
					pin(slot)
				}
			})
		}
	}
	for _, step := range slices.Backward(g.model.Steps) {
		if isSpared(step) && g.read[step.(*plan.Assign).To] {
			step.Reads(read)
		}
	}
	for slot := range g.pinned {
		if len(g.parts) > 1 && g.read[slot] && !g.inClaim[plan.Slot(slot)] {
			pin(plan.Slot(slot))
		}
	}
}

// divide shares the steps among functions, and chooses the rule bases to unroll.
func (g *generator) divide(isSpared func(plan.Step) bool) {
	g.parts, g.unrolled = nil, map[*plan.Infer]bool{}
	budget, room := specialisedSize, 0
	if g.tracing() { // which spends its time on words
		budget = 0
	}
	for _, step := range g.model.Steps {
		size, limit, mostUnrolled := stepSize(step), inlinedSize, inlinedSize
		if budget <= 0 {
			limit, mostUnrolled = plainSize, tableSize
		}
		if infer, ok := step.(*plan.Infer); g.surfaces[infer] != nil {
			g.unrolled[infer], size = true, tableSize
		} else if isSpared(step) {
			size = 1
		} else if ok && g.suitsUnrolling(infer) && unrolledSize(infer) <= mostUnrolled {
			g.unrolled[infer], size = true, unrolledSize(infer)
			budget -= centroidSize(infer)
		}
		if budget, room = budget-size, room-size; room < 0 {
			g.parts, room = append(g.parts, nil), limit-size
		}
		g.parts[len(g.parts)-1] = append(g.parts[len(g.parts)-1], step)
	}
}

func stepSize(step plan.Step) (nodes int) {
	count := func(plan.Expr) { nodes++ }
	switch step := step.(type) {
	case *plan.Assign:
		plan.Walk(step.Value, count)
	case *plan.Check:
		plan.Walk(step.Fails, count)
	case *plan.Decide:
		nodes = 4 * min(len(step.Rows), maxSwitchedStretches)
	case *plan.Operate, *plan.Within:
		nodes = 10
	}
	return nodes + 4
}

// name is the identifier of a local slot, or of the constant that indexes a pinned one.
func (g *generator) name(slot plan.Slot) string {
	if g.slotNames[slot] == "" {
		g.slotNames[slot] = g.names.private(g.slotWords[slot])
	}
	return g.slotNames[slot]
}

func (g *generator) ref(slot plan.Slot) *jen.Statement {
	if g.inTest && !g.pinned[slot] && !g.inClaim[slot] {
		return g.outputCell(slot)
	}
	if g.pinned[slot] {
		return jen.Id("f").Index(jen.Id(g.name(slot)))
	}
	return jen.Id(g.name(slot))
}

// slotsFrom is a slice of pinned slots.
func (g *generator) slotsFrom(first plan.Slot, n int) *jen.Statement {
	return jen.Id("f").Index(jen.Id(g.name(first)), jen.Id(g.name(first)).Op("+").Lit(n))
}

// set stores a value in a slot, which it declares if that is a new local.
func (g *generator) set(slot plan.Slot, value jen.Code) *jen.Statement {
	if g.pinned[slot] || g.declared[slot] {
		return g.ref(slot).Op("=").Add(value)
	}
	g.declared[slot] = true
	return g.ref(slot).Op(":=").Add(value)
}

// typed prints an expression so that it is a float64 even if it is a constant.
func (g *generator) typed(e plan.Expr) *jen.Statement {
	if _, isConst := e.(plan.Const); isConst {
		return jen.Float64().Call(g.expr(e, nil))
	}
	return g.expr(e, nil)
}

// slotConstants declares the names of the pinned slots that the code
// mentions, unless an earlier file did.
func (g *generator) slotConstants() jen.Code {
	var constants []jen.Code
	for slot, name := range g.slotNames {
		if name != "" && g.pinned[slot] && !g.constants[slot] {
			constants, g.constants[slot] = append(constants, jen.Id(name).Op("=").Lit(slot)), true
		}
	}
	if constants == nil {
		return jen.Null()
	}
	return comment("The slots of the frame.").Line().Const().Defs(constants...)
}
