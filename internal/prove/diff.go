package prove

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/fzr-lang/fzr/internal/kernel/spell"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/interval"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// DefaultPrecision is how nearly a largest difference or a smallest change is found, as a share of a range.
const DefaultPrecision = 1e-3

// The verdicts on two versions, beside Undecided.
const (
	Same      Verdict = "same"
	Different Verdict = "different"
)

// Difference is what two versions do with one output or, if that is "", with the records that one of them refuses.
type Difference struct {
	Output  string
	Verdict Verdict
	Reason  string
	// A number differs by Largest in the trials, and nowhere by more than Bound.
	Largest, Bound float64
	Trials         []Trial // the same record for the old version and for the new
	Boxes          int
}

// A comparison is two versions, and the search's budget.
type comparison struct {
	old, now  *Prover
	machines  [2]*runtime.Machine
	boxes     int
	precision float64
}

// Diff compares two Comparable versions on all records that suit both. It gives each output that they share
// its own time, and ends with their refusals unless those are the same.
func Diff(ctx context.Context, old, now *plan.Model, precision float64, boxes int, patience time.Duration) (list []Difference) {
	c := &comparison{old: New(old), now: New(now), boxes: boxes, precision: precision}
	c.machines = [2]*runtime.Machine{c.old.NewMachine(ctx), c.now.NewMachine(ctx)}
	for _, v := range old.Outputs {
		if other := Namesake(now.Outputs, v); other != nil && ctx.Err() == nil {
			limited, cancel := context.WithTimeout(ctx, patience)
			list = append(list, c.output(limited, v, other))
			cancel()
		}
	}
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if d := c.refusals(limited); d.Verdict != Same {
		list = append(list, d)
	}
	return list
}

// Gap is how far apart an output is after two runs: 0 if it is the same, and 1 if it differs but is no number.
// It is infinite if only one run gives it a value.
func Gap(old, now *runtime.Machine, v, other *plan.Variable) float64 {
	x, y := old.Cells(v), now.Cells(other)
	differs := v.Kind != other.Kind || len(x) != len(y)
	switch {
	case math.IsNaN(x[0]) != math.IsNaN(y[0]):
		return math.Inf(1)
	case differs:
	case v.Kind == plan.Facts:
		spelled := func(m *runtime.Machine, v *plan.Variable) (list []string) {
			for fact := range m.Facts(v.Relations...) {
				list = append(list, fact.Atom()+spell.Value(fact.Degree))
			}
			return slices.Sorted(slices.Values(list))
		}
		differs = old.HasFacts(v) != now.HasFacts(other) || old.HasFacts(v) && !slices.Equal(spelled(old, v), spelled(now, other))
	case math.IsNaN(x[0]):
	case v.Kind == plan.Category:
		differs = v.Elements[int(x[0])] != other.Elements[int(y[0])]
	case v.Kind == plan.Name:
		differs = old.Text(v) != now.Text(other)
	default:
		gap := 0.0
		for i := range x {
			gap = max(gap, math.Abs(x[i]-y[i]))
		}
		if gap > rounding {
			return gap
		}
	}
	return map[bool]float64{true: 1}[differs]
}

// replayBy sets an attempt's Replay to run both versions on one record. Weigh gets their refusals.
func (c *comparison) replayBy(a *attempt, now *Frame, weigh func(old, now error) (excess float64, ok bool)) {
	a.replayBy(func(point Point, trial Trial) (float64, []Trial, []float64) {
		var records []plan.Record
		for _, record := range append(slices.Clip(trial.Earlier), trial.Record) {
			carried, ok := now.carry(c.old.Model, record, point)
			if records = append(records, carried); !ok {
				return 0, nil, nil
			}
		}
		other := Trial{records[:len(records)-1], records[len(records)-1]}
		ran, refusal := trial.Run(c.machines[0])
		if otherRan, otherRefusal := other.Run(c.machines[1]); ran && otherRan {
			if excess, ok := weigh(refusal, otherRefusal); ok {
				return excess, []Trial{trial, other}, nil
			}
		}
		return 0, nil, nil
	})
}

// nearBest keeps the rounding of a witness from giving away more than a little of the best excess.
func nearBest(replay func(Point) (float64, bool), little float64) func(Point) (float64, bool) {
	best := math.Inf(-1)
	return func(point Point) (float64, bool) {
		excess, ok := replay(point)
		if ok && excess > best {
			best = excess
		}
		return excess, ok && excess >= best-little
	}
}

// ask poses a question about both versions of an output, and adds what it finds to a Difference.
func (c *comparison) ask(ctx context.Context, d *Difference, v, other *plan.Variable, boxes int, pose func(a *attempt, b *blender, x, y []Node)) Answer {
	a, answer := c.old.pursue(ctx, attempt{}, boxes, func(a *attempt) bool {
		var now *Frame
		now, a.Given = c.now.beside(a.Frame)
		var x, y []Node
		for cell := range plan.Slot(min(v.Cells(), other.Cells())) {
			x, y = append(x, a.Slot(v.Value+cell)), append(y, now.Slot(other.Value+cell))
		}
		c.replayBy(a, now, func(old, now error) (float64, bool) {
			if old != nil || now != nil {
				return 0, false
			}
			gap := Gap(c.machines[0], c.machines[1], v, other)
			if isSized := v.Kind == plan.Number && other.Kind == plan.Number; isSized && a.SkipAbsent == math.IsInf(gap, 1) {
				return 0, false
			}
			return min(gap, math.MaxFloat64), true
		})
		g := a.Graph
		pose(a, &blender{g, g.Dim("", Input, interval.Unit, false), !a.Model.Unbounded && !now.Model.Unbounded, map[[2]Node]Node{}}, x, y)
		return true
	})
	if d.note(ctx, a, answer); answer.Witness != nil {
		for i, trial := range d.Trials {
			_, _ = trial.Run(c.machines[i]) // it has just run
			c.machines[i].Observe()
		}
		d.Reason = fmt.Sprintf("old %s, new %s", c.machines[0].Describe(v), c.machines[1].Describe(other))
	}
	return answer
}

func (d *Difference) note(ctx context.Context, a *attempt, answer Answer) {
	if d.Boxes += answer.Boxes; answer.Witness != nil {
		a.Replay(answer.Witness)
		d.Verdict, d.Trials = Different, a.shown
	} else if !answer.Closed && d.Verdict == Same {
		var open Result
		a.leaveOpen(ctx, &open, answer)
		_, cause, _ := strings.Cut(open.Reason, "; ")
		d.Verdict, d.Reason = Undecided, "no difference was found; "+strings.Replace(cause, "make it fail", "show one", 1)
	}
}

func (c *comparison) output(ctx context.Context, v, other *plan.Variable) Difference {
	d := Difference{Output: v.Name, Verdict: Same, Reason: "for all records that suit both models"}
	isNumber := v.Kind == plan.Number && other.Kind == plan.Number
	if isNumber {
		c.size(ctx, &d, v, other)
	}
	sized := d
	answer := c.ask(ctx, &d, v, other, c.boxes, func(a *attempt, b *blender, x, y []Node) {
		g := a.Graph
		if a.Excess = g.Const(1); v.Kind != other.Kind || v.Cells() != other.Cells() || !v.Kind.InCells() && v.Kind != plan.Name {
			return // the nodes do not hold it, so only a replay can tell
		}
		var parts, merged []Node
		for i := range x {
			if v.Kind == plan.Category {
				y[i] = g.renumbered(y[i], other.Elements, v.Elements)
			}
			if x[i] == y[i] {
				continue
			}
			if parts = append(parts, g.Apply(op.Unequal, g.Apply(op.Missing, x[i]), g.Apply(op.Missing, y[i]))); !isNumber {
				parts = append(parts, g.Apply(op.Otherwise, g.Apply(op.Unequal, x[i], y[i]), g.Const(0)))
			}
			merged = append(merged, b.merge(x[i], y[i]))
		}
		a.Excess = g.fold(op.Max, parts...)
		b.alike(&a.Question, merged)
	})
	if answer.Witness != nil && isNumber {
		if d.Largest, d.Bound = math.Inf(1), math.Inf(1); sized.Verdict == Different {
			d.Reason += "; where both have a value, " + strings.Split(sized.Reason, ": old ")[0]
		}
	}
	return d
}

// size finds the largest difference of a number, where both versions give it a value.
func (c *comparison) size(ctx context.Context, d *Difference, v, other *plan.Variable) {
	limit, precision := rounding, c.precision*(v.High-v.Low)
	ask := func(d *Difference, boxes, further int) Answer {
		return c.ask(ctx, d, v, other, boxes, func(a *attempt, b *blender, x, y []Node) {
			g := a.Graph
			a.Excess = g.distance(y[0], x[0])
			b.apart(&a.Question, b.merge(x[0], y[0]))
			if !(precision < vast) { // it has no range, so take what it can be
				bound := g.Bounds(g.Domain(), x[0])[0]
				if precision = c.precision * (bound.Hi - bound.Lo); !(precision > 0 && precision < vast) {
					precision = c.precision
				}
			}
			a.Limit, a.SkipAbsent, a.Further, a.Precision = limit, true, further, 0.9*precision
			a.Replay = nearBest(a.Replay, 0.1*precision)
		})
	}
	const glance = 3000
	first := *d
	answer := ask(&first, min(c.boxes, glance), 0)
	if d.Boxes = first.Boxes; answer.Closed {
		d.Bound = max(0, answer.Bound)
		return
	} else if answer.Witness == nil { // bounds alone would never close on 0
		limit = precision
	} else {
		*d = first
	}
	switch last := ask(d, c.boxes, c.boxes); {
	case last.Witness != nil || answer.Witness != nil:
		d.Largest, d.Bound = map[bool]float64{true: last.Found, false: answer.Found}[last.Witness != nil], last.Bound
		d.Bound = max(d.Bound, d.Largest)
		most := "and perhaps by more elsewhere"
		if d.Bound < vast {
			most = "and nowhere by more than " + outward(d.Bound, 1)
		}
		d.Reason = fmt.Sprintf("by %s, %s: %s", spell.Value(d.Largest), most, d.Reason)
	case last.Closed:
		d.Bound = limit
		d.Reason += "; within " + spell.Value(limit)
	default:
		if d.Bound = last.Bound; d.Bound < vast {
			d.Reason = "by at most " + outward(d.Bound, 1) + "; " + d.Reason
		}
	}
}

// refusals asks for a record that just one version refuses. It can do so only in a way that the other lacks.
func (c *comparison) refusals(ctx context.Context) Difference {
	d := Difference{Verdict: Same}
	a, answer := c.old.pursue(ctx, attempt{}, c.boxes, func(a *attempt) bool {
		g := a.Graph
		g.Reach = reach
		var olds []Refusal
		var now *Frame
		a.Frame, olds = c.old.Refusals(g)
		now, a.Given = c.now.beside(a.Frame)
		nows := now.refusals()
		var ways []Node
		for _, refusal := range slices.Concat(olds, nows) {
			is := func(r Refusal) bool { return r.Holds == refusal.Holds }
			if !slices.ContainsFunc(olds, is) || !slices.ContainsFunc(nows, is) {
				ways = append(ways, refusal.Holds)
			}
		}
		a.Excess = g.fold(op.Max, ways...)
		c.replayBy(a, now, func(old, now error) (float64, bool) {
			if d.Reason = fmt.Sprint("only the new model refuses this record: ", now); old != nil {
				d.Reason = fmt.Sprint("only the old model refuses this record: ", old)
			}
			return 1, (old == nil) != (now == nil) && ctx.Err() == nil
		})
		return true
	})
	d.note(ctx, a, answer)
	return d
}

// Title names what a Difference is about.
func (d Difference) Title() string {
	if d.Output == "" {
		return "the records that are refused"
	}
	return lang.Quote(d.Output)
}

func (g *Graph) distance(x, y Node) Node {
	all := op.Functions()
	abs := all[slices.IndexFunc(all, func(o op.Op) bool { return o.Row().Name == "abs(x)" })]
	return g.Apply(abs, g.Apply(op.Subtract, x, y))
}
