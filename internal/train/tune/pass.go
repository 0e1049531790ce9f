package tune

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/compiler"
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
	trial.Program = runtime.NewProgram(model)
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
	if len(r.Model.Memories) == 0 {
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
	if len(model.Memories) > 0 {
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
		if p.direct && j.tape != nil || !wanted(i) || t.ctx.Err() != nil {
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
