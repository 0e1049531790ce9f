package prove

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/state"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/interval"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// Prover is what all questions about one model share. It is safe for concurrent use.
type Prover struct {
	Model *plan.Model // with the steps of its promises

	neverRefuses func() bool
	program      func() *runtime.Program
	writers      map[plan.Slot]plan.Step
	owners       map[plan.Slot]*plan.Variable // of each Given cell, and of the middle of a fuzzy number
	accepted     map[plan.Slot]span           // in a record that is not refused
	memories     map[plan.Slot]plan.Slot      // from Previous to Current
	previous     map[plan.Slot]span
}

// New prepares a model for the prover.
func New(model *plan.Model) *Prover {
	m := model.WithPromises()
	p := &Prover{
		Model: m, program: sync.OnceValue(func() *runtime.Program { return runtime.NewProgram(m) }),
		writers: map[plan.Slot]plan.Step{}, owners: map[plan.Slot]*plan.Variable{}, accepted: map[plan.Slot]span{},
		memories: map[plan.Slot]plan.Slot{}, previous: map[plan.Slot]span{},
	}
	p.neverRefuses = sync.OnceValue(p.provesNoRefusal)
	for _, v := range slices.Concat(m.Inputs, m.Variables) {
		for cell := range plan.Slot(v.Cells()) {
			if p.owners[v.Given+cell] == nil {
				p.owners[v.Given+cell] = v
			}
		}
		if v.Kind == plan.FuzzyNumber && v.Syntax.Role == lang.Input && v.Default == nil {
			p.owners[v.Crisp] = v
		}
	}
	for _, step := range m.Steps {
		if admit, ok := step.(*plan.Admit); ok {
			if p.accepted[admit.From] = acceptedBy(admit); admit.From == admit.To {
				continue
			}
		}
		if slot, ok := keptFinite(step); ok {
			if _, isNarrower := p.accepted[slot]; !isNarrower {
				p.accepted[slot] = interval.Finite
			}
		}
		plan.Writes(step, func(slot plan.Slot) {
			if p.writers[slot] == nil || !isTransparent(step) {
				p.writers[slot] = step
			}
		})
	}
	for _, memory := range m.Memories {
		p.memories[memory.Previous] = memory.Current
	}
	p.boundMemories()
	return p
}

func acceptedBy(admit *plan.Admit) span {
	r := admit.Range
	return interval.Of(r.Low-r.Slack, r.High+r.Slack).Meet(interval.Finite)
}

// keptFinite returns the slot in which a step refuses every infinity. A check that is waived where an input is absent has none.
func keptFinite(step plan.Step) (slot plan.Slot, ok bool) {
	switch step := step.(type) {
	case *plan.Infer:
		return plan.Slot(step.RuleBase.Value), true
	case *plan.Check:
		if call, is := step.Fails.(*plan.Call); is && call.Op == op.NotFinite {
			slot, ok = call.Args[0].(plan.Slot)
		}
	}
	return slot, ok
}

// isTransparent reports a step that the prover sees into. The results of any other stand free.
func isTransparent(step plan.Step) bool {
	switch step.(type) {
	case *plan.Assign, *plan.Admit, *plan.Check, *plan.Infer, *plan.Operate, *plan.Decide:
		return true
	}
	return false
}

// boundMemories finds what the previous values can be: it starts with none, and adds what
// a record can make of those so far. An end that keeps moving is let go, and then drawn back.
func (p *Prover) boundMemories() {
	cells := p.Model.Remembered().Cells
	if len(cells) == 0 {
		return
	}
	for _, cell := range cells {
		p.previous[cell.Previous] = interval.Absent
	}
	g := NewGraph()
	frame := p.Lower(g)
	var dims []*Dim
	var next []Node
	for _, cell := range cells {
		dims, next = append(dims, g.dimOf(frame.Slot(cell.Previous))), append(next, frame.Slot(cell.Current))
	}
	const patience = 12
	for round, moved := 0, true; moved; round++ {
		moved = false
		for i, bound := range g.Bounds(g.Domain(), next...) {
			d := dims[i]
			grown := d.Range.Hull(bound.Meet(interval.Finite))
			if round > patience && grown.Lo < d.Range.Lo {
				grown.Lo = -math.MaxFloat64
			}
			if round > patience && grown.Hi > d.Range.Hi {
				grown.Hi = math.MaxFloat64
			}
			d.Range, moved = grown, moved || grown != d.Range
		}
	}
	for range 3 {
		for i, bound := range g.Bounds(g.Domain(), next...) {
			dims[i].Range = dims[i].Range.Meet(bound.OrNaN(true))
			p.previous[cells[i].Previous] = dims[i].Range
		}
	}
}

// Frame is one evaluation of a model, in a graph. A slot gets its node when it is first asked for.
type Frame struct {
	*Prover
	Graph *Graph

	orders   bool // where the graph is Cutting, so are comparisons
	refusing bool // its bounds also hold for records that the model refuses
	nodes    map[plan.Slot]Node
	infers   map[*plan.Infer]*inferred
	answers  map[string]Node    // of atoms and aggregates, by what they ask
	cells    map[*Dim]plan.Slot // for inputs and previous values
	hints    map[*Dim]hint

	// Of a frame that With has made.
	parent *Frame
	moved  map[plan.Slot]bool
	cuts   bool // the slots that moved may be cut
}

// Lower starts a frame, whose bounds hold for the records that the model does not refuse.
func (p *Prover) Lower(g *Graph) *Frame {
	return &Frame{
		Prover: p, Graph: g, cuts: true, orders: true,
		nodes: map[plan.Slot]Node{}, infers: map[*plan.Infer]*inferred{}, answers: map[string]Node{},
		cells: map[*Dim]plan.Slot{}, hints: map[*Dim]hint{},
	}
}

// With returns a frame in which some slots hold other nodes. It shares all that those do not affect.
func (f *Frame) With(bound map[plan.Slot]Node) *Frame {
	other := f.Lower(f.Graph)
	other.refusing, other.cells, other.hints = f.refusing, f.cells, f.hints
	other.parent, other.moved, other.cuts, other.orders = f, map[plan.Slot]bool{}, false, false
	maps.Copy(other.nodes, bound)
	for slot := range bound {
		other.moved[slot] = true
	}
	hidden := false // opaque steps may pass values on outside the frame
	for _, step := range f.Model.Steps {
		moves := hidden && !isTransparent(step)
		step.Reads(func(slot plan.Slot) { moves = moves || other.moved[slot] })
		if moves {
			hidden = hidden || !isTransparent(step)
			plan.Writes(step, func(slot plan.Slot) { other.moved[slot] = true })
		}
	}
	return other
}

// Slot returns the node of a slot.
func (f *Frame) Slot(slot plan.Slot) Node {
	n, known := f.nodes[slot]
	if !known {
		n = f.lowerSlot(slot)
		f.nodes[slot] = n
	}
	return n
}

func (f *Frame) lowerSlot(slot plan.Slot) Node {
	g, v, step := f.Graph, f.owners[slot], f.writers[slot]
	current, isMemory := f.memories[slot]
	isInput := v != nil && v.Syntax.Role == lang.Input
	switch {
	case f.parent != nil && !f.moved[slot] && (step != nil || isInput || isMemory):
		return f.parent.Slot(slot)
	case isInput:
		return f.input(v, slot)
	case isMemory:
		values, known := f.previous[slot]
		if !known {
			values = interval.Finite.OrNaN(true)
		}
		whole := slices.ContainsFunc(f.Model.Variables, func(v *plan.Variable) bool { return v.Kind == plan.Category && v.Value == current })
		d := g.Dim(fmt.Sprintf("%s\x00%d", f.Model.Slots[slot], slot), Previous, values, whole)
		f.cells[d] = slot
		return d.Node
	}
	var n Node
	switch step := step.(type) {
	case *plan.Assign:
		n = f.Expr(step.Value)
	case *plan.Admit:
		return g.Apply(op.Clamp, f.Slot(step.From), g.Const(step.Range.Low), g.Const(step.Range.High))
	case *plan.Infer:
		n = f.infer(step).slot(slot)
	case *plan.Decide:
		n = f.decide(step, slot)
	case *plan.Operate:
		n = f.operate(step)
	default:
		return f.free(slot, step)
	}
	if v == nil || v.Kind != plan.Number {
		return n
	}
	merges := g.Cutting && f.cuts && v.Infer == nil && g.merges(n, len(v.Terms) > 0)
	if accepted, checked := f.accepted[slot]; checked && !f.refusing {
		n = g.Apply(op.Clamp, n, g.Const(accepted.Lo), g.Const(accepted.Hi))
	}
	if merges {
		return g.cut(n, false)
	}
	return n
}

// merges reports a formula of several numbers that is better searched as one: a
// ratio, or one that terms describe.
func (g *Graph) merges(n Node, hasTerms bool) bool {
	numbers, divides := 0, false
	for _, part := range g.cone(false, n) {
		switch form := g.nodes[part].form.(type) {
		case *curve:
			return false
		case call:
			divides = divides || form == call(op.Divide)
		case *Dim:
			if !form.Whole {
				numbers++
			}
		}
	}
	return numbers > 1 && (hasTerms || divides)
}

func (g *Graph) cut(n Node, whole bool) Node {
	return g.Dim(fmt.Sprint("cut ", n), Cut, interval.Anything, whole, n).Node
}

func (f *Frame) input(v *plan.Variable, slot plan.Slot) Node {
	name, values, whole := lang.Quote(v.Name), rangeOf(v), false
	switch {
	case v.Kind == plan.Number, v.Kind == plan.FuzzyNumber && slot == v.Crisp:
	case v.Kind == plan.Category:
		name, values, whole = fmt.Sprintf("%s\x00%q", name, v.Elements), interval.Of(0, float64(len(v.Elements)-1)), true
	case v.Kind == plan.Set:
		name, values = name+"."+lang.Quote(v.Elements[slot-v.Given]), interval.Unit
	case v.Kind == plan.Name:
		values, whole = anyText, true
	default:
		name, values = fmt.Sprint(name, "\x00", slot-v.Given), interval.Finite
	}
	d := f.Graph.Dim(name, Input, values.OrNaN(v.Optional), whole)
	f.cells[d], d.Time = slot, v.Time != nil
	return d.Node
}

// free makes a dimension of a slot that an opaque step fills.
func (f *Frame) free(slot plan.Slot, step plan.Step) Node {
	name, values, whole := f.Model.Slots[slot], interval.Anything, false
	switch step := step.(type) {
	case *plan.Ask:
		return f.answer(step)
	case *plan.Within: // it holds at least the record's own event
		if values = interval.Finite; step.Span.Of == state.Count || step.Span.Of == state.Distinct {
			values, whole = interval.Of(1, value.MaxWhole), true
		}
		n := f.Graph.free(name, values, whole)
		if !whole {
			f.hints[f.Graph.dimOf(n)] = hint{window: step}
		}
		return f.Graph.needing(f.Slot(step.At), f.Graph.needing(f.Slot(step.Value), n))
	case plan.EngineStep:
		v := step.Defines()
		name = lang.Quote(v.Name)
		if slot == v.Given && v.Kind == plan.Category && !v.Open {
			values, whole = interval.Of(0, float64(len(v.Elements)-1)).OrNaN(true), true
		} else if slices.ContainsFunc(v.Terms, func(t *plan.Term) bool { return t.Degree == slot }) && v.Engine != "process" {
			values = interval.Unit.OrNaN(true)
		}
		for _, a := range v.Attributes {
			if a.Slot == slot && a.IsDegree {
				name, values = name+"."+a.Name, interval.Unit.OrNaN(a.Optional)
			}
		}
	}
	return f.Graph.free(name, values, whole)
}

// answer is the free dimension of an atom or an aggregate, which its equals in the frame share.
func (f *Frame) answer(step *plan.Ask) Node {
	name, a, task := lang.Text(step.Syntax), step.Aggregate, step.Task
	key := fmt.Sprintf("%q %v %v %v", name, a.Kind, task.Enough, task.Slots)
	if a.MayBeAbsent { // one narrowing of a relation may be complete where another is not
		key += fmt.Sprint(task.Reads)
	}
	if n, known := f.answers[key]; known {
		return n
	}
	values, whole := interval.Anything, false
	switch a.Kind {
	case plan.Best:
		values = interval.Unit.OrNaN(a.MayBeAbsent)
	case plan.Count:
		values, whole = interval.Of(0, value.MaxWhole).OrNaN(a.MayBeAbsent), true
	}
	f.answers[key] = f.Graph.free(name, values, whole)
	return f.answers[key]
}

func (g *Graph) free(name string, values span, whole bool) Node {
	d := g.Dim("", Free, values, whole)
	if d.Name = name; values.Numbers() == interval.Unit { // whether a rule fires at all hangs on a degree's ends
		g.mark(d.Node, mark{0, true}, mark{before(1), true})
	}
	return d.Node
}

// Expr returns the node of an expression.
func (f *Frame) Expr(e plan.Expr) Node { return f.expr(e, -1) }

func (f *Frame) expr(e plan.Expr, arg Node) Node {
	g := f.Graph
	switch e := e.(type) {
	case plan.Const:
		return g.Const(float64(e))
	case plan.Slot:
		return f.Slot(e)
	case plan.Arg:
		if arg >= 0 {
			return arg
		}
	case *plan.Linear:
		var parts []Node
		for _, term := range e.Terms {
			parts = append(parts, g.Const(term.Factor), f.Slot(term.Slot))
		}
		return g.add(linear{}, append(parts, g.Const(e.Constant))...)
	case *plan.Call:
		args := make([]Node, len(e.Args))
		for i, x := range e.Args {
			args[i] = f.expr(x, arg)
		}
		switch {
		case op.Equal <= e.Op && e.Op <= op.AtLeast:
			return f.compare(e.Op, args[0], args[1])
		case e.Op.Row().Zoned && g.Cutting && f.orders: // the hour of any day is one choice
			return g.cut(g.Apply(e.Op, args...), true)
		case len(args) > 0 && len(args) <= 3:
			return g.Apply(e.Op, args...)
		}
	case plan.TextConst:
		return g.Text(string(e))
	case plan.TextSlot:
		return f.Slot(plan.Slot(e))
	case *plan.Join:
		x, y, j := f.expr(e.X, arg), f.expr(e.Y, arg), join{e.Or, math.SmallestNonzeroFloat64, op.Norm(e.Norm)}
		if e.Exact {
			j.enough = 1
		}
		return g.add(j, x, y, g.Apply(j.norm, x, y))
	case *plan.Member:
		return f.member(e.Shape, f.expr(e.X, arg))
	case *plan.Inverse:
		return g.add(inverse{e.Shape}, f.expr(e.X, arg))
	case *plan.Height:
		parts := []Node{g.Const(0)}
		for i, degree := range e.Term {
			parts = append(parts, g.Apply(op.Least, f.Slot(e.Set+plan.Slot(i)), g.Const(degree)))
		}
		return g.fold(op.Greatest, parts...)
	case *plan.Possibility:
		return g.free("the terms of a fuzzy number", interval.Unit, false)
	}
	return g.free("a formula", interval.Anything, false)
}

func (f *Frame) member(shape fuzzy.Shape, x Node) Node {
	if formula, ok := shape.(plan.ShapeExpr); ok {
		return f.expr(formula.Expr, x)
	}
	if n, ok := f.Graph.member(shape, x); ok {
		return n
	}
	return f.Graph.free("a shape", interval.Unit, false)
}

// compare may let the search choose the order of two computed numbers. No box along the line
// between `a < b` and `a >= b` would otherwise tell that one of them holds.
func (f *Frame) compare(o op.Op, x, y Node) Node {
	g := f.Graph
	if !g.Cutting || !f.orders {
		return g.compare(o, x, y)
	}
	if _, fixed := g.constant(x); fixed {
		o, x, y = mirrored[o], y, x
	}
	if _, fixed := g.constant(y); fixed && (g.dimOf(x) != nil || o == op.Equal || o == op.Unequal) {
		return g.compare(o, x, y)
	} else if !fixed && x > y {
		o, x, y = mirrored[o], y, x
	}
	return g.compare(o, g.cut(g.add(order{}, x, y), true), g.Const(0))
}

// Refusal is a way in which a model may refuse a record. It does so only where Holds is 1.
type Refusal struct {
	Step  plan.Step
	Holds Node
}

// Refusals returns a frame that holds for all records of the declared ranges, and the
// ways in which its arithmetic and its rules may refuse one.
func (p *Prover) Refusals(g *Graph) (f *Frame, list []Refusal) {
	f = p.Lower(g)
	f.refusing = true
	return f, f.refusals()
}

func (f *Frame) refusals() (list []Refusal) {
	p, g := f.Prover, f.Graph
	isInput := func(slot plan.Slot) bool { return int(slot) < p.Model.InputCells() }
	for _, step := range p.Model.Steps {
		var holds []Node
		switch step := step.(type) {
		case *plan.Admit:
			if isInput(step.From) && !p.narrows(step) {
				continue
			}
			if holds = []Node{g.outside(f.Slot(step.From), acceptedBy(step))}; !step.Range.Optional {
				holds = append(holds, g.Apply(op.Missing, f.Slot(step.From)))
			}
		case *plan.Check:
			malformed := true // it checks only that an input is what its kind says
			step.Reads(func(slot plan.Slot) { malformed = malformed && isInput(slot) && p.owners[slot].Kind.IsList() })
			if call, ok := step.Fails.(*plan.Call); !malformed || !ok || call.Op != op.Less && call.Op != op.Unequal {
				holds = []Node{g.outside(f.present(step.Fails).Expr(step.Fails), interval.Down)}
			}
		case *plan.Infer:
			holds = f.infer(step).refusals()
		case *plan.Decide:
			if step.Unique {
				holds = []Node{f.overlaps(step)}
			}
		}
		for _, n := range holds {
			list = append(list, Refusal{step, n})
		}
	}
	return list
}

// narrows reports the range of a variable that is just an input, and so shares its slot, but takes less.
func (p *Prover) narrows(admit *plan.Admit) bool {
	v := p.owners[admit.From]
	return v.Kind == plan.Number && !rangeOf(v).Numbers().In(acceptedBy(admit))
}

// outside is 1 where x has a value outside a range, and 0 elsewhere.
func (g *Graph) outside(x Node, values span) Node {
	beyond := g.Apply(op.Greatest, g.Apply(op.Less, x, g.Const(values.Lo)), g.Apply(op.Greater, x, g.Const(values.Hi)))
	return g.Apply(op.Otherwise, beyond, g.Const(0))
}

// present returns a frame for a check that passes wherever some slots have no value, in which they have one.
func (f *Frame) present(fails plan.Expr) *Frame {
	bound := map[plan.Slot]Node{}
	if call, ok := fails.(*plan.Call); ok && call.Op == op.Add {
		absence, _ := call.Args[1].(*plan.Linear)
		for i := 0; absence != nil && i < len(absence.Terms); i++ {
			slot := absence.Terms[i].Slot
			if admit, ok := f.writers[slot].(*plan.Admit); ok {
				slot = admit.From
			}
			bound[slot] = f.Graph.add(known{}, f.Slot(slot))
		}
	}
	if len(bound) == 0 {
		return f
	}
	return f.With(bound)
}

// known is its argument, in the records in which that has a value.
type known struct{}

func (known) bound(e *evaluator, args []Node) bounded {
	if x := e.values[args[0]]; x.NaN && x.HasNumbers() {
		return bounded{span: x.Numbers(), dims: x.dims}
	}
	return e.copyOf(args[0])
}

func (known) slope(*evaluator, Node, []Node) span { return interval.Whole }
