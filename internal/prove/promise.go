package prove

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/interval"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/runtime"
)

// DefaultBoxes is the budget of one claim, where the caller has no other.
const DefaultBoxes = 1_000_000

// glance is the boxes of a question that is worth only a short search.
const glance = 2000

// rounding is the tolerance of a claim about numbers that states none, as in a test.
const rounding = 1e-9

// reach bounds the numbers for which a refusal breaks a promise. Beyond it, any product overflows.
const reach = 1e30

// An attempt is one part of a promise, as a question.
type attempt struct {
	Question
	*Frame
	promise *plan.Promise
	claim   *plan.Expectation // nil for a question about refusals, or about the conditions alone
	machine *runtime.Machine
	within  float64

	shown   []Trial   // of the last replay that ran
	values  []float64 // the subject in each
	refusal error
}

// DefaultPatience is how long a promise may take, where the caller has no other limit.
const DefaultPatience = 10 * time.Second

// All decides the promises of a model's Parts in turn, each within a time. After the context has ended, it yields no further one.
func All(ctx context.Context, model *plan.Model, boxes int, patience time.Duration) iter.Seq[Result] {
	return func(yield func(Result) bool) {
		for _, part := range Parts(model) {
			if len(part.Model.Promises) == 0 {
				continue
			}
			p := New(part.Model)
			for _, promise := range part.Model.Promises {
				limited, cancel := context.WithTimeout(ctx, patience)
				result := p.Prove(limited, promise, boxes)
				result.Part, result.Reason = part, part.setting()+result.Reason
				if cancel(); !yield(result) || ctx.Err() != nil {
					return
				}
			}
		}
	}
}

// Prove decides a promise, within a budget of boxes for each of its claims.
func (p *Prover) Prove(ctx context.Context, promise *plan.Promise, boxes int) Result {
	result, machine := Result{Promise: promise, Verdict: Proved}, p.NewMachine(ctx)
	free := map[string]bool{}
	// decide reports whether the promise is refuted.
	decide := func(claim *plan.Expectation, pose func(*attempt) bool) bool {
		a, answer := p.pursue(ctx, attempt{promise: promise, claim: claim, machine: machine}, boxes, pose)
		result.Boxes, result.Within = result.Boxes+answer.Boxes, max(result.Within, a.within)
		for _, d := range a.Graph.DimsOf(append(a.Given, a.Excess)...) {
			free[d.Name] = free[d.Name] || d.Kind == Free
		}
		if answer.Witness != nil {
			a.refute(&result, answer)
		} else if !answer.Closed && result.Verdict == Proved {
			a.leaveOpen(ctx, &result, answer)
		}
		return result.Verdict == Refuted
	}
	for i := range promise.Expected {
		if decide(&promise.Expected[i], (*attempt).poseClaim) {
			return result
		}
	}
	if !p.neverRefuses() && decide(nil, (*attempt).poseRefusal) || result.Verdict != Proved {
		return result
	}
	if _, answer := p.pursue(ctx, attempt{promise: promise, machine: machine}, min(boxes, glance), (*attempt).poseConditions); answer.Closed {
		result.Verdict, result.Reason = Undecided, "no record within the declared ranges meets its conditions"
		return result
	}
	result.Reason = p.describeProof(&result, free)
	return result
}

// provesNoRefusal tries to settle for many promises at once what each would ask of the whole model.
func (p *Prover) provesNoRefusal() bool {
	const many = 8
	if len(p.Model.Promises) < many {
		return false
	}
	ctx := context.Background()
	a, answer := p.pursue(ctx, attempt{promise: &plan.Promise{}, machine: p.NewMachine(ctx)}, glance, (*attempt).poseRefusal)
	return answer.Closed && !a.Graph.nodes[a.Excess].free // a proof names its free values
}

// pursue asks a question with cuts and without, since each finds claims easy that the other finds hard.
// Pose reports false if it can make no use of the cuts.
func (p *Prover) pursue(ctx context.Context, blank attempt, boxes int, pose func(*attempt) bool) (last *attempt, best Answer) {
	posed := func(cutting bool) *attempt {
		a := blank
		a.Frame = p.Lower(NewGraph())
		if a.Graph.Cutting = cutting; !pose(&a) {
			return nil
		}
		return &a
	}
	ways := []*attempt{posed(true), nil}
	if ways[0] == nil || !slices.ContainsFunc(ways[0].Graph.Dims, func(d *Dim) bool { return d.Kind == Cut }) {
		if ways[0] == nil {
			ways[0] = posed(false)
		}
		return ways[0], ways[0].Graph.Search(ctx, ways[0].Question, boxes)
	}
	spent, stuck := 0, [2]bool{}
	for turn, share := range []int{64, 64, 12, 12, 5, 5} {
		way := turn % 2
		if ways[way] == nil {
			ways[way] = posed(false)
		}
		if stuck[way] {
			continue
		}
		answer := ways[way].Graph.Search(ctx, ways[way].Question, max(1, boxes/share*(1+turn/4)))
		spent, stuck[way] = spent+answer.Boxes, answer.Stuck
		done := answer.Closed || answer.Witness != nil
		if last == nil || done || answer.Bound <= best.Bound {
			last, best = ways[way], answer
		}
		if done || ctx.Err() != nil {
			break
		}
	}
	best.Boxes = spent
	return last, best
}

func (a *attempt) given(f *Frame) (list []Node) {
	for _, premise := range a.promise.Given {
		list = append(list, f.Expr(premise.Truth))
	}
	return list
}

func (a *attempt) isGiven(frame []float64) bool {
	return !slices.ContainsFunc(a.promise.Given, func(p plan.Premise) bool { return p.Truth.Eval(frame, 0) != 1 })
}

// accepts runs a trial, and reports whether the model answers it and the conditions hold.
func (a *attempt) accepts(trial Trial) bool {
	ran, refusal := trial.Run(a.machine)
	return ran && refusal == nil && a.isGiven(a.machine.Frame())
}

// replayBy sets Replay to the worst of a point's trials, or the first that fails.
func (a *attempt) replayBy(weigh func(Point, Trial) (excess float64, shown []Trial, values []float64)) {
	a.Replay = func(point Point) (worst float64, ok bool) {
		for trial := range a.Trials(point) {
			excess, shown, values := weigh(point, trial)
			if shown != nil && (!ok || !(excess <= worst)) {
				worst, ok, a.shown, a.values = excess, true, shown, values
			}
			if ok && !(worst <= a.Limit) {
				break
			}
		}
		return worst, ok
	}
}

func (a *attempt) poseConditions() bool {
	a.Given, a.Excess = a.given(a.Frame), a.Graph.Const(1)
	a.Replay = func(Point) (float64, bool) { return 1, true }
	return true
}

func (a *attempt) poseClaim() bool {
	if a.claim.Kind == plan.Trending || a.claim.Kind == plan.Continuous {
		a.orders = false
	}
	a.Given = a.given(a.Frame)
	a.Graph.Restrict(a.Given)
	g, claim, subject := a.Graph, a.claim, a.Expr(a.claim.Subject)
	switch claim.Kind {
	case plan.Trending:
		return a.poseTrend(subject)
	case plan.Continuous:
		return a.poseContinuity(subject)
	}
	limit, sign := plan.Expr(plan.Const(1)), -1.0
	if claim.Kind == plan.Bounded {
		limit, sign = claim.Limit, claim.Sign
		if a.within = value.Otherwise(claim.Within, rounding); claim.Strict {
			a.within = value.Otherwise(claim.Within, 0)
		}
	}
	if a.Limit = a.within; claim.Strict {
		a.Limit = before(a.within)
	}
	a.Excess = g.difference(subject, a.Expr(limit), sign)
	if claim.Kind == plan.Bounded && g.Bounds(g.Domain(), a.Excess)[0].Size() < vast {
		a.Further = 100
	}
	a.replayBy(func(_ Point, trial Trial) (float64, []Trial, []float64) {
		if !a.accepts(trial) {
			return 0, nil, nil
		}
		x, bound := claim.Subject.Eval(a.machine.Frame(), 0), limit.Eval(a.machine.Frame(), 0)
		return sign * (x - bound), []Trial{trial}, []float64{x, bound}
	})
	return true
}

func (g *Graph) difference(x, y Node, sign float64) Node {
	if sign < 0 {
		x, y = y, x
	}
	return g.Apply(op.Subtract, x, y)
}

// tolerate sets the limit of a claim about two records. Unless it is stated, it allows for the defuzzifiers.
func (a *attempt) tolerate(subject Node) {
	errors := 0.0
	for _, n := range a.Graph.cone(true, subject) {
		if c, ok := a.Graph.nodes[n].form.(*centroid); ok {
			errors += c.error
		}
	}
	a.within = max(rounding, value.Otherwise(a.claim.Within, toDigits(5*errors, 1)))
	a.Limit = a.within
}

// pair runs a trial at two values of one input, and returns the subject at each.
func (a *attempt) pair(trial Trial, input *plan.Variable, at ...float64) (shown []Trial, values []float64) {
	for _, x := range at {
		moved := Trial{trial.Earlier, trial.Record.Clone()}
		if moved.Record.Cells[input.Given] = asGiven(input, x); !a.accepts(moved) {
			return nil, nil
		}
		shown, values = append(shown, moved), append(values, a.claim.Subject.Eval(a.machine.Frame(), 0))
	}
	return shown, values
}

// poseTrend asks how far the subject can go the wrong way between two records, the second of
// which has more of one input. Near each other, they are bounded by the slope between them.
func (a *attempt) poseTrend(subject Node) bool {
	g, input := a.Graph, a.claim.Along
	first := g.dimOf(a.Slot(input.Given))
	first.Range.NaN = false
	axis, direction := a.axis(subject, first)
	if axis == nil {
		return false
	}
	second := g.Dim("", Input, first.Range, false)
	second.Name = first.Name
	later := a.With(map[plan.Slot]Node{input.Given: second.Node})
	later.cuts = true
	a.Given = append(a.Given, a.given(later)...)
	a.Excess, a.SkipAbsent, a.Further = g.difference(subject, later.Expr(a.claim.Subject), a.claim.Sign), true, 600
	if axis != first && slices.ContainsFunc(g.Dims[second.index:], func(d *Dim) bool { return d.Kind == Free }) {
		return false // a free value moves with the input, and would stand still along the cut
	}
	a.tolerate(subject)

	// The path is a third frame, which covers all the way from the one record to the other.
	along, bound, low, high := g.Dim("", Input, interval.Finite, false), map[plan.Slot]Node{}, axis, axis
	for slot := range plan.Slot(len(a.Model.Slots)) {
		if n, lowered := a.nodes[slot]; lowered && n == axis.Node {
			bound[slot], high = along.Node, g.dimOf(later.Slot(slot))
		}
	}
	if direction < 0 {
		low, high = high, low
	}
	onPath := a.With(bound).Expr(a.claim.Subject)
	a.Ordered = [][2]*Dim{{first, second}, {low, high}}
	if !slices.ContainsFunc(g.Dims[along.index:], func(d *Dim) bool { return d.Kind == Free }) {
		turn := 0
		a.Aside, a.Bound = []Node{onPath}, func(e *evaluator) float64 {
			from, to := e.box[low.index], e.box[high.index]
			e.box[along.index] = interval.Of(from.Lo, to.Hi)
			if turn++; turn%5 != 0 && to.Lo-from.Hi > from.Hi-from.Lo+to.Hi-to.Lo { // so far apart, the slope seldom tells more
				return math.Inf(1)
			}
			e.reach(onPath)
			fall := e.slopeOf(onPath, along).Scale(-a.claim.Sign * direction).Times(interval.Of(0, to.Hi-from.Lo)).Hi
			return fall*(1+1e-9) + e.errorOf(onPath, defuzzifierErrors)
		}
	}
	a.replayBy(func(point Point, trial Trial) (float64, []Trial, []float64) {
		at := []float64{point[first.index], point[second.index]}
		slices.Sort(at)
		shown, values := a.pair(trial, input, at...)
		if shown == nil || math.IsNaN(values[0]-values[1]) {
			return 0, nil, nil
		}
		return a.claim.Sign * (values[0] - values[1]), shown, values
	})
	return true
}

// axis returns the dimension through which a subject depends on an input, and whether it rises (1) or falls
// with that. It is the input itself, or one cut that is monotone in it. Otherwise it is nil.
func (a *attempt) axis(subject Node, input *Dim) (axis *Dim, direction float64) {
	g := a.Graph
	moving := func(n Node) []*Dim {
		return slices.DeleteFunc(g.dimsIn(g.cone(false, n)), func(d *Dim) bool { return !slices.Contains(g.DimsOf(d.Node), input) })
	}
	through := moving(subject)
	if len(through) == 0 || len(through) == 1 && through[0] == input {
		return input, 1
	}
	if len(through) > 1 || through[0].Whole {
		return nil, 0
	}
	from := g.nodes[through[0].Node].args[0]
	e := g.evaluator(from)
	e.run(g.Domain())
	switch slope := e.slopeOf(from, input); {
	case len(moving(from)) > 1 || moving(from)[0] != input || e.values[from].NaN:
	case slope.Lo >= 0:
		return through[0], 1
	case slope.Hi <= 0:
		return through[0], -1
	}
	return nil, 0
}

// poseContinuity asks for two neighbouring floats between which the subject jumps. None lie in a box where it has slopes.
func (a *attempt) poseContinuity(subject Node) bool {
	g := a.Graph
	if slices.ContainsFunc(g.Dims, func(d *Dim) bool { return d.Kind == Cut }) {
		return false
	}
	a.Excess, a.Overlap = g.add(spread{}, subject), true
	a.tolerate(subject)
	e, dims := g.evaluator(subject), g.DimsOf(subject)
	steep := func(e *evaluator) (list []*Dim) {
		for _, d := range dims {
			isChoice := d.Whole && d.Kind != Free
			if live := e.values[subject].dims&d.bit() != 0; d.Kind == Free && live || !isChoice && live && !e.slopeOf(subject, d).IsFinite() {
				list = append(list, d)
			}
		}
		return list
	}
	isFree := slices.ContainsFunc(dims, func(d *Dim) bool { return d.Kind == Free })
	a.Aside, a.Bound = []Node{subject}, func(e *evaluator) float64 {
		if steep(e) != nil || e.values[subject].NaN || isFree {
			return math.Inf(1)
		}
		return e.errorOf(subject, defuzzifierErrors)
	}
	if isFree { // a free value may jump anywhere, so no box may be parted along it
		a.Excess = g.add(spread{}, g.add(within{}, g.free("", g.Bounds(g.Domain(), subject)[0], false), subject))
		g.Dims[len(g.Dims)-1].fixed = true
	}
	turn := 0
	a.Seek = func(box Box) Point {
		e.run(box)
		list, point := steep(e), make(Point, len(box))
		turn++
		for i, side := range box {
			if point[i] = math.NaN(); side.HasNumbers() {
				point[i] = []float64{plain(side), side.Lo, side.Hi}[(turn>>min(i, 8))%3]
			}
			if g.Dims[i].Whole {
				point[i] = math.Floor(point[i])
			}
		}
		if len(list) > 0 {
			e.seekJump(subject, list[turn%len(list)], box, point)
		}
		return point
	}
	// Among large numbers, even neighbouring floats differ by more than the tolerance, but they do so on a slope.
	isSloped := func(point Point, v *plan.Variable, at []float64) bool {
		i := slices.IndexFunc(dims, func(d *Dim) bool { return d.Kind == Input && a.cells[d] == v.Given })
		if isFree || len(at) == 1 || i < 0 {
			return false
		}
		box, along := point.box(), dims[i]
		box[along.index] = interval.Of(at[0], at[1])
		e.run(box)
		return !e.values[subject].NaN && e.slopeOf(subject, along).IsFinite()
	}
	a.replayBy(func(point Point, trial Trial) (jump float64, shown []Trial, values []float64) {
		for _, v := range a.Model.Inputs {
			x := trial.Record.Cells[v.Given]
			for _, at := range [][]float64{{x}, {x, after(x)}, {before(x), x}} {
				if v.Kind != plan.Number || !rangeOf(v).Has(at[0]) || !rangeOf(v).Has(at[len(at)-1]) || isSloped(point, v, at) {
					continue
				}
				if pair, ends := a.pair(trial, v, at...); pair != nil && !math.IsNaN(jump) && (shown == nil || !(math.Abs(ends[0]-ends[len(ends)-1]) <= jump)) {
					jump, shown, values = math.Abs(ends[0]-ends[len(ends)-1]), pair, ends
				}
			}
		}
		return jump, shown, values
	})
	return true
}

// seekJump moves a point along one side of a box, by halving towards the greater change.
func (e *evaluator) seekJump(subject Node, along *Dim, box Box, point Point) {
	at := func(x float64) float64 {
		one := point.box()
		one[along.index] = interval.Point(x)
		if e.run(one); !e.values[subject].HasNumbers() {
			return math.MaxFloat64
		}
		return e.values[subject].Lo
	}
	side := box[along.index].Meet(interval.Finite)
	atLo, atHi := at(side.Lo), at(side.Hi)
	for step := 0; after(side.Lo) < side.Hi && atLo != atHi; step++ {
		x := between(side.Lo, side.Hi)
		if middle := side.Lo/2 + side.Hi/2; step < 30 && side.Size() < vast && side.Lo < middle && middle < side.Hi {
			x = middle
		}
		if y := at(x); math.Abs(y-atLo) >= math.Abs(y-atHi) {
			side.Hi, atHi = x, y
		} else {
			side.Lo, atLo = x, y
		}
	}
	if side.HasNumbers() {
		point[along.index] = side.Lo
	}
}

// spread is how far apart two values of its argument can be.
type spread struct{}

func (spread) bound(e *evaluator, args []Node) bounded {
	x := e.values[args[0]]
	if !x.IsFinite() {
		return bounded{span: interval.Up.OrNaN(x.NaN), dims: x.dims}
	}
	return bounded{span: interval.Of(0, x.Hi-x.Lo), dims: x.dims}
}

func (spread) slope(*evaluator, Node, []Node) span { return interval.Whole }

// poseRefusal asks whether the model refuses a record that meets the conditions.
func (a *attempt) poseRefusal() bool {
	g := a.Graph
	g.Reach = reach
	conditions := a.Lower(NewGraph()) // where one of its rule bases refuses, they have no value
	a.given(conditions)
	var list []Refusal
	a.Frame, list = a.Refusals(g)
	var ways []Node
	for _, refusal := range list {
		if step, _ := refusal.Step.(*plan.Infer); conditions.infers[step] == nil {
			ways = append(ways, refusal.Holds)
		}
	}
	a.Given, a.Excess = a.given(a.Frame), g.fold(op.Max, ways...)
	var lenient *runtime.Machine
	a.replayBy(func(_ Point, trial Trial) (float64, []Trial, []float64) {
		_, err := trial.Run(a.machine)
		fault, _ := errors.AsType[*value.Fault](err)
		if fault == nil || !slices.ContainsFunc(list, func(r Refusal) bool { return blames(fault, r.Step) }) {
			return 0, nil, nil
		}
		if lenient == nil {
			lenient = a.lenientMachine()
		}
		if ran, err := trial.Run(lenient); !ran || err != nil || !a.isGiven(lenient.Frame()) {
			return 0, nil, nil
		}
		a.refusal = fault
		return 1, []Trial{trial}, nil
	})
	return true
}

// blames reports whether a fault may be a step's, and not that of a made-up signal or text.
func blames(fault *value.Fault, step plan.Step) bool {
	switch step := step.(type) {
	case *plan.Admit:
		return fault.Variable == step.Range.Name
	case *plan.Check:
		return fault.Variable == step.Fault.Variable
	case *plan.Infer:
		return fault.Variable == step.RuleBase.Name
	}
	return strings.Contains(fault.Cause, "rows")
}

// lenientMachine computes only the conditions, and checks no range.
func (a *attempt) lenientMachine() *runtime.Machine {
	var wanted plan.Wanted
	for _, premise := range a.promise.Given {
		plan.Reads(premise.Truth, func(slot plan.Slot) { wanted.Slots = append(wanted.Slots, slot) })
	}
	part, _ := a.Model.Part(wanted)
	part.Steps = slices.DeleteFunc(part.Steps, func(step plan.Step) bool {
		_, isCheck := step.(*plan.Check)
		return isCheck
	})
	for i, step := range part.Steps {
		if admit, ok := step.(*plan.Admit); ok && (int(admit.From) >= part.InputCells() || a.narrows(admit)) {
			part.Steps[i] = &plan.Assign{To: admit.To, Value: plan.Apply(op.Clamp, admit.From, plan.Const(admit.Range.Low), plan.Const(admit.Range.High))}
		}
	}
	m := runtime.NewProgram(part).NewMachine()
	m.Options = a.machine.Options
	return m
}
