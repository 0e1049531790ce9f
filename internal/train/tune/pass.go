package tune

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/internal/train/internal/parallel"
	"github.com/fzr-lang/fzr/runtime"
)

// lanes is how many ways a pass splits its rows. Their sums are added in order, so
// the result does not depend on how many run at once.
const lanes = 8

// A trial is a compiled model that can be run on the data.
type trial struct {
	*runtime.Program
	feeder dataset.Feeder
	aims   []aim
	series bool // each row depends on those before it

	recording *recording // may be nil
	replays   []replay
}

func (t *tuner) newTrial(model *plan.Model) *trial {
	trial := &trial{feeder: t.data.Feeder(model), recording: t.recording}
	if t.recording != nil {
		var recorded []plan.Step
		model, recorded = model.Part(plan.Wanted{Slots: t.goalSlots(model), Known: t.recording.has})
		trial.replays = t.recording.replays(recorded)
	}
	trial.Program, trial.series = runtime.NewProgram(model), t.data.InSeries(model)
	for _, g := range t.goals {
		trial.aims = append(trial.aims, g.aimAt(model))
	}
	return trial
}

// A runner is one goroutine's machine for a trial.
type runner struct {
	*trial
	machine *runtime.Machine
	states  dataset.States
	next    int // the row that a model with state has come to
	valid   bool
}

func (t *trial) newRunner() *runner {
	return &runner{trial: t, machine: t.NewMachine(), states: dataset.States{}}
}

// run evaluates a row. Rows must come in rising order, for a model with state
// goes through all those between.
func (r *runner) run(row int) {
	if !r.series {
		r.next = row
	}
	for ; r.next <= row; r.next++ {
		r.valid = r.replay(r.next) && r.feeder.Run(r.machine, r.states, r.next) == nil
	}
}

// replay fills the recorded slots, or reports that the model refuses the row.
func (r *runner) replay(row int) bool {
	if r.replays == nil {
		return true
	}
	cells := r.recording.rows[row]
	for i := 0; i < len(r.replays) && cells != nil; i++ {
		r.machine.Frame()[r.replays[i].to] = cells[r.replays[i].from]
	}
	return cells != nil
}

func (r *runner) residual(goal, row, cell int, adjoint []float64) float64 {
	if !r.valid {
		return math.NaN()
	}
	return r.aims[goal].residual(r.machine.Frame(), row, cell, adjoint)
}

// inLanes calls work for each share of the rows, and returns the results in order.
func inLanes[T any](t *tuner, model *plan.Model, rows []int, work func(rows []int) T) []T {
	const leastShare = 256
	n := max(1, min(lanes, len(rows)/leastShare))
	if t.data.InSeries(model) {
		n = 1
	}
	results := make([]T, n)
	parallel.Each(n, t.Jobs, func(_, lane int) { results[lane] = work(rows[lane*len(rows)/n : (lane+1)*len(rows)/n]) })
	return results
}

// eachCell runs the rows, and visits every cell that has a target.
func (t *tuner) eachCell(rows []int, runners []*runner, visit func(goal, row, cell int)) {
	for _, row := range rows {
		for _, r := range runners {
			r.run(row)
		}
		for i, g := range t.goals {
			for cell := 0; cell < g.Width && g.Known(row); cell++ {
				visit(i, row, cell)
			}
		}
	}
}

// measure runs a model on some rows.
func (t *tuner) measure(model *plan.Model, rows []int) tally {
	trial := t.newTrial(model)
	total := tally{goals: make([]goalTally, len(t.goals))}
	for _, part := range inLanes(t, trial.Model, rows, func(rows []int) tally {
		own, r := tally{goals: make([]goalTally, len(t.goals))}, trial.newRunner()
		t.eachCell(rows, []*runner{r}, func(goal, row, cell int) {
			own.count(goal, &r.aims[goal], r.machine.Frame(), row, cell, r.residual(goal, row, cell, nil))
		})
		return own
	}) {
		total.add(part)
	}
	total.loss /= float64(max(1, len(rows)))
	return total
}

// A jacobian finds the derivatives of residuals by parameters. The tape yields most.
// For each of the rest a probe runs: the whole model, with that parameter moved.
type jacobian struct {
	*trial
	tape   *tape
	probes []probe
	size   int
}

type probe struct {
	*trial
	parameter int
	step      float64
}

// newJacobian takes the model that the space now compiles to. It probes only the wanted parameters.
func (t *tuner) newJacobian(model *plan.Model, s *space, wanted func(parameter int) bool) *jacobian {
	const probeStep = 1e-5
	index := map[*parameter]int{}
	for i, p := range s.parameters {
		index[p] = i
	}
	j := &jacobian{trial: t.newTrial(model), size: len(s.parameters)}
	j.tape = newTape(model, j.Model, s, index)
	for i, p := range s.parameters {
		if p.direct && j.tape != nil || p.pinned || !wanted(i) || t.ctx.Err() != nil {
			continue
		}
		x := p.node.Value
		for _, step := range []float64{probeStep * p.scale, -probeStep * p.scale} {
			p.set(x + step)
			moved, err := compiler.Compile(s.file)
			if p.set(x); err == nil {
				j.probes = append(j.probes, probe{t.newTrial(moved), i, step})
				break
			}
		}
	}
	return j
}

// each visits the residual and the gradient of every answered cell of the rows.
func (j *jacobian) each(t *tuner, rows []int, visit func(residual float64, gradient *sparse)) {
	runners := []*runner{j.newRunner()}
	for _, probe := range j.probes {
		runners = append(runners, probe.newRunner())
	}
	b := &backward{frame: runners[0].machine.Frame(), adjoint: make([]float64, len(j.Model.Slots)), gradient: newSparse(j.size)}
	t.eachCell(rows, runners, func(goal, row, cell int) {
		residual := runners[0].residual(goal, row, cell, b.adjoint)
		if math.IsNaN(residual) {
			return
		}
		if j.tape != nil {
			j.tape.run(b)
		}
		for i, probe := range j.probes {
			if change := runners[i+1].residual(goal, row, cell, nil) - residual; change != 0 && math.Abs(change) < jump {
				b.gradient.add(probe.parameter, change/probe.step)
			}
		}
		overflows := func(i int32) bool { return !(math.Abs(b.gradient.values[i]) < 1e100) }
		if !slices.ContainsFunc(b.gradient.indexes, overflows) {
			visit(residual, b.gradient)
		}
		b.gradient.clear()
	})
}

// A goal turns one target into residuals, whose squares training makes small.
//
// A number's is its error in standard deviations, and a set has one for each element.
// A class has no derivative, so its residual is the root of a log-loss: that of a softmax
// over the elements' degrees.
type goal struct {
	*dataset.Target
	mean, spread float64
	sharpness    float64 // of the softmax
}

// mislabelled is the chance that is left to any class, so that one wrong label costs little.
const mislabelled = 0.02

func newGoal(target *dataset.Target) *goal {
	g := &goal{Target: target, spread: 1, sharpness: 4}
	if known := slices.DeleteFunc(slices.Clone(target.Cells), math.IsNaN); target.Kind == plan.Number && len(known) > 0 {
		var spread float64
		if g.mean, spread = stat.PopMeanStdDev(known, nil); spread > 1e-12*math.Abs(g.mean) {
			g.spread = spread
		}
	}
	return g
}

// An aim is a goal with the slots of one compiled model.
type aim struct {
	*goal
	value    plan.Slot
	degrees  plan.Slot // of a category's elements; -1 if no rules conclude it
	additive bool      // those are sums, and only their differences count
}

func (g *goal) aimAt(model *plan.Model) aim {
	v := model.Named[g.Name]
	a := aim{goal: g, value: v.Value, degrees: -1}
	if v.Kind == plan.Category && v.Infer != nil {
		a.degrees, a.additive = plan.Slot(v.Infer.RuleBase.Degrees), v.Infer.RuleBase.Aggregate == fuzzy.BySum
		if composition, ok := v.Infer.RuleBase.Defuzzifier.(*fuzzy.Composition); ok {
			a.degrees = plan.Slot(composition.Elements)
		}
	}
	return a
}

// residual returns that of one of a row's cells, or NaN where the model has no answer.
// Unless adjoint is nil, it gets the residual's derivative by each slot.
func (a *aim) residual(frame []float64, row, cell int, adjoint []float64) float64 {
	want, got := a.Cells[row*a.Width+cell], frame[a.value+plan.Slot(cell)]
	switch {
	case math.IsNaN(got):
		return got
	case a.Kind != plan.Category:
		if adjoint != nil {
			adjoint[a.value+plan.Slot(cell)] = 1 / a.spread
		}
		return (got - want) / a.spread
	case a.degrees < 0:
		return min(1, math.Abs(got-want))
	}
	if adjoint != nil {
		adjoint = adjoint[a.degrees:]
	}
	return a.surprise(frame[a.degrees:][:len(a.Classes)], int(want), adjoint)
}

func (a *aim) surprise(degrees []float64, class int, adjoint []float64) float64 {
	total, highest := 0.0, 0.0
	for _, d := range degrees {
		total, highest = total+d, max(highest, d)
	}
	if a.additive || total == 0 {
		total = 1
	}
	var odds, mean float64
	for _, d := range degrees {
		e := math.Exp(a.sharpness * (d - highest) / total)
		odds, mean = odds+e, mean+e*d
	}
	share := func(k int) float64 { return math.Exp(a.sharpness*(degrees[k]-highest)/total) / odds }
	right := share(class)
	chance := mislabelled + (1-mislabelled)*right
	surprise := math.Sqrt(max(-math.Log(chance), 1e-20))
	for k := 0; adjoint != nil && k < len(degrees); k++ {
		towards := -share(k)
		if k == class {
			towards++
		}
		if !a.additive {
			towards -= (degrees[class] - mean/odds) / total
		}
		adjoint[k] = -(1 - mislabelled) * right / (2 * surprise * chance) * a.sharpness / total * towards
	}
	return surprise
}

// forfeit is the squared residual of no answer: worse than guessing the mean.
func (a *aim) forfeit(row, cell int) float64 {
	if a.Kind == plan.Category {
		return -math.Log(mislabelled)
	} else if a.Kind != plan.Number {
		return 1
	}
	z := (a.Cells[row*a.Width+cell] - a.mean) / a.spread
	return 1 + z*z
}

// A tally is how a model does on some rows.
type tally struct {
	loss       float64 // the mean of the squared residuals
	unanswered int
	goals      []goalTally
}

type goalTally struct {
	cells, answered float64
	squares         float64 // of a number's residuals, or else a count of wrong classes
	forfeits        float64
}

func (t *tally) add(other tally) {
	t.loss, t.unanswered = t.loss+other.loss, t.unanswered+other.unanswered
	for i, g := range other.goals {
		own := &t.goals[i]
		*own = goalTally{own.cells + g.cells, own.answered + g.answered, own.squares + g.squares, own.forfeits + g.forfeits}
	}
}

// count adds one cell, whose residual is r.
func (t *tally) count(i int, a *aim, frame []float64, row, cell int, r float64) {
	g := &t.goals[i]
	if g.cells++; math.IsNaN(r) {
		t.loss, t.unanswered = t.loss+a.forfeit(row, cell), t.unanswered+1
		if a.Kind == plan.Category {
			g.squares++
		} else {
			g.forfeits += a.forfeit(row, cell)
		}
		return
	}
	t.loss, g.answered = t.loss+r*r, g.answered+1
	if a.Kind != plan.Category {
		g.squares += r * r
	} else if frame[a.value] != a.Cells[row] {
		g.squares++
	}
}

// noWorseThan compares what a user measures: errors, wrong classes and missing answers.
func (t tally) noWorseThan(other tally) bool {
	for i, g := range t.goals {
		if !(g.squares+g.forfeits <= other.goals[i].squares+other.goals[i].forfeits) {
			return false
		}
	}
	return t.unanswered <= other.unanswered
}

// error is a goal's share of wrong classes, or else its RMSE where there is an answer.
func (t tally) error(i int, g *goal) float64 {
	own := t.goals[i]
	if g.Kind == plan.Category {
		return own.squares / max(1, own.cells)
	}
	return g.spread * math.Sqrt(own.squares/max(1, own.answered))
}

// headline is the error that progress shows: the first goal's, or NaN if there is none.
func (t tally) headline(goals []*goal) float64 {
	if len(goals) == 0 {
		return math.NaN()
	}
	return t.error(0, goals[0])
}
