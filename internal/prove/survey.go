package prove

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/interval"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/runtime"
)

// A survey counts its work and never reads the clock, so every machine finds the same.
// The unit is one node bounded in one box.
const (
	surveyWork   = 1_500_000
	questionWork = 300_000
	boxWork      = 40 // besides its nodes
	centroidWork = 150
	posingWork   = 2500 // for a question, besides its nodes
	loweringWork = 8    // for each node
)

// Survey puts questions that nobody has asked to a model, within a fixed amount of work.
// It is for one goroutine. To find nothing is no proof.
type Survey struct {
	*Prover
	machine *runtime.Machine
	size    int                // the work of a box over the whole model
	skipped map[plan.Slot]bool // by the machine
	left    int
}

// NewSurvey starts a survey of a model.
func NewSurvey(model *plan.Model) *Survey {
	s := &Survey{Prover: New(model), left: surveyWork, size: boxWork}
	part := s.quickPart()
	s.program = sync.OnceValue(func() *runtime.Program { return runtime.NewProgram(part) })
	for _, step := range part.Steps {
		s.size += 2
		switch step := step.(type) {
		case *plan.Infer:
			if s.size += step.RuleBase.RowCount; step.Sets != nil {
				s.size += centroidWork
			}
		case *plan.Decide:
			s.size += 4 * len(step.Rows) * len(step.Columns)
		}
	}
	return s
}

// quickPart leaves out of the model all that rests on facts or an engine. Those may take any time, and need data that no survey has.
func (s *Survey) quickPart() *plan.Model {
	part := *s.Model
	part.Facts, part.Relations, part.Steps, s.skipped = nil, nil, slices.Clone(part.Steps), map[plan.Slot]bool{}
	for grew := true; grew; {
		count := len(s.skipped)
		part.Steps = slices.DeleteFunc(part.Steps, func(step plan.Step) bool {
			_, isWindow := step.(*plan.Within)
			skips := !isTransparent(step) && !isWindow || len(s.skipped) > 0 && s.skips(step.Reads)
			if skips {
				plan.Writes(step, func(slot plan.Slot) { s.skipped[slot] = true })
			}
			return skips
		})
		for _, memory := range part.Memories {
			if s.skipped[memory.Current] {
				s.skipped[memory.Previous] = true
			}
		}
		grew = len(s.skipped) > count
	}
	return &part
}

func (s *Survey) skips(slots func(visit func(plan.Slot))) (found bool) {
	slots(func(slot plan.Slot) { found = found || s.skipped[slot] })
	return found
}

// Renew restores the budget, so that one kind of question does not starve the next.
func (s *Survey) Renew() { s.left = surveyWork }

// find returns a trial that shows something about some slots, or nil, and leaves it in the machine. Pose sets
// the excess, which is above 0 or has no value wherever there may be one, and perhaps Seek for a first guess.
func (s *Survey) find(about func(visit func(plan.Slot)), pose func(*attempt), shows func(trial Trial, refusal error) bool) *Trial {
	for _, cutting := range []bool{true, false} {
		if s.left <= 0 || s.skips(about) || s.size > surveyWork/loweringWork {
			return nil
		} else if s.machine == nil {
			s.machine = s.NewMachine(context.Background())
		}
		g := NewGraph()
		g.Cutting, g.Reach = cutting, vast
		a := &attempt{Frame: s.Lower(g)}
		pose(a)
		a.Given = a.normalSets()
		s.left -= posingWork + loweringWork*len(g.nodes)
		replays, found := questionWork, false
		a.replayBy(func(_ Point, trial Trial) (float64, []Trial, []float64) {
			if replays < 0 && !found {
				return 0, nil, nil
			}
			work := (1 + len(trial.Earlier)) * s.size / 4
			replays, s.left = replays-work, s.left-work
			if ran, refusal := trial.Run(s.machine); !ran || !s.hasNormalSets(trial.Record) || !shows(trial, refusal) {
				return 0, nil, nil
			}
			found = true
			return 1, []Trial{trial}, nil
		})
		var answer Answer
		if guess := a.Seek; guess != nil {
			a.Seek = func(box Box) Point { // a replay runs the whole model, and a bound only what matters
				point := guess(box)
				if excess := g.Bounds(point.box(), a.Excess)[0]; !excess.NaN && excess.Hi <= 0 {
					return nil
				}
				return point
			}
			answer, a.Seek = s.search(g, a.Question, 1), nil
		}
		if answer.Witness == nil && !answer.Closed {
			answer = s.search(g, a.Question, questionWork)
		}
		if answer.Witness != nil {
			a.makeEveryday(answer.Witness)
			a.Replay(answer.Witness)
			return &a.shown[0]
		} else if answer.Closed || !slices.ContainsFunc(g.Dims, func(d *Dim) bool { return d.Kind == Cut }) {
			break
		}
	}
	return nil
}

// normalSets is the conditions that each set that is read has an element in full. It is no news that an empty one fires no rule.
func (f *Frame) normalSets() (given []Node) {
	g, seen := f.Graph, map[*plan.Variable]bool{}
	for _, d := range slices.Clone(g.Dims) {
		if v := f.owners[f.cells[d]]; d.Kind == Input && v.Kind == plan.Set && !seen[v] {
			var full []Node
			for i := range plan.Slot(v.Cells()) {
				full = append(full, g.Apply(op.Otherwise, g.Apply(op.AtLeast, f.Slot(v.Given+i), g.Const(1)), g.Const(1)))
			}
			given, seen[v] = append(given, g.fold(op.Max, full...)), true
		}
	}
	return given
}

func (p *Prover) hasNormalSets(record plan.Record) bool {
	return !slices.ContainsFunc(p.Model.Inputs, func(v *plan.Variable) bool { return v.Kind == plan.Set && slices.Max(record.CellsOf(v)) < 1 })
}

// makeEveryday gives the inputs that have no range ordinary sizes, as far as a witness stays one.
func (a *attempt) makeEveryday(witness Point) {
	for _, d := range a.Graph.Dims {
		x := witness[d.index]
		if d.Kind != Input || d.Whole || d.Range.Size() < vast || math.IsNaN(x) {
			continue
		}
		for _, candidate := range []float64{1000, 100, 10, 1, 0, 1e4, 1e5, 1e6, x} {
			if witness[d.index] = candidate; d.Range.Has(candidate) {
				if _, ok := a.Replay(witness); ok {
					break
				}
			}
		}
	}
}

// search takes as many boxes as some work pays for, and at least one.
func (s *Survey) search(g *Graph, q Question, work int) Answer {
	perBox := boxWork + len(g.nodes)/8
	for _, n := range g.cone(true, append(slices.Clip(q.Given), q.Excess)...) {
		perBox += 1 + len(g.nodes[n].args)/4
		if _, ok := g.nodes[n].form.(*centroid); ok {
			perBox += centroidWork
		}
	}
	boxes := min(work, s.left) / perBox
	if 4*boxes < len(g.nodes) { // they cannot cover so many rules, and are only samples
		boxes /= 4
	}
	answer := g.Search(context.Background(), q, max(1, boxes))
	s.left -= (2 + answer.Boxes) * perBox
	return answer
}

// Refuted returns the promises that a short search refutes.
func (s *Survey) Refuted() (list []Result) {
	const mostBoxes, leastBoxes = 2000, 64
	for _, promise := range s.Model.Promises {
		perBox := s.size * (1 + len(promise.Expected))
		if len(s.Model.Memories) > 0 { // each replay is many series
			perBox *= 3
		}
		boxes := min(mostBoxes, max(leastBoxes, surveyWork/len(s.Model.Promises)/perBox))
		if s.skips(promise.Reads) || boxes*perBox > 2*s.left {
			continue
		}
		result := s.Prove(context.Background(), promise, boxes)
		if s.left -= result.Boxes*s.size + loweringWork*perBox; result.Verdict == Refuted {
			list = append(list, result)
		}
	}
	return list
}

// sparsest guesses where no rule fires. It fixes one dimension after another, where the fewest
// rules are left. So it walks straight to a cell that is missing from a grid too large to search.
func (s *Survey) sparsest(f *Frame, base *fuzzy.RuleBase) func(Box) Point {
	var rules [][]Node
	for _, table := range base.Rules {
		for row := range slices.Chunk(table.Rows, table.Width) {
			conditions := make([]Node, len(row)-1)
			for i, slot := range row[1:] {
				conditions[i] = f.Slot(plan.Slot(slot))
			}
			rules = append(rules, conditions)
		}
	}
	return func(whole Box) Point {
		g, box, live := f.Graph, slices.Clone(whole), slices.Clone(rules)
		e, point := g.evaluator(slices.Concat(rules...)...), make(Point, len(box))
		e.loose = true
		isOut := func(rule []Node) bool {
			return slices.ContainsFunc(rule, func(n Node) bool { return !(e.values[n].Hi > 0) })
		}
		const work = 2_000_000
		left := work
		defer func() { s.left -= work - left }()
		for _, d := range g.Dims {
			probes, fewest, perProbe := d.probes(box[d.index]), math.MaxInt, 1+len(e.order)+len(live)/8
			point[d.index] = probes[0]
			for i := 0; i < len(probes) && fewest > 0 && left > 0; i++ {
				box[d.index], left = interval.Point(probes[i]), left-perProbe
				e.run(box)
				count := 0
				for _, rule := range live {
					if !isOut(rule) {
						count++
					}
				}
				if count < fewest {
					point[d.index], fewest = probes[i], count
				}
			}
			if box[d.index] = interval.Point(point[d.index]); left > 0 {
				e.run(box)
				live = slices.DeleteFunc(live, isOut)
			}
		}
		return point
	}
}

// probes lists values of a side at which its conditions may differ, the plainest first.
func (d *Dim) probes(side span) (list []float64) {
	if !side.HasNumbers() {
		return []float64{math.NaN()}
	}
	side, corners := side.Meet(interval.Finite.OrNaN(true)), []float64{}
	from := side.Lo
	for _, m := range d.marks {
		if side.Lo <= m.at && m.at < side.Hi {
			if after(from) < m.at {
				list = append(list, plain(interval.Of(from, m.at)))
			}
			corners, from = append(corners, after(m.at), m.at), after(m.at)
		}
	}
	list = append(append(list, plain(interval.Of(from, side.Hi)), side.Lo, side.Hi), corners...)
	for i := 0; d.Whole && i < len(list); i++ {
		list[i] = math.Floor(list[i])
	}
	if side.NaN {
		list = append(list, math.NaN())
	}
	return slices.Compact(list)
}
