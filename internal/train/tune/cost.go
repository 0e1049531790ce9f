package tune

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/internal/train/internal/parallel"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// A Cost is a variable whose last value in each scenario should be small, or large.
type Cost struct {
	Variable string
	Maximise bool
}

// A costing runs the scenarios. Each is a record that is held, or else the records of one id.
type costing struct {
	*tuner
	scenarios [][]int // their rows
	sign      float64
}

// Minimise tunes a model for the mean of its cost, and keeps to the guards. Nothing is held out, and
// the result is never worse than the model. Once the context is done, it is the best so far.
func Minimise(ctx context.Context, given *plan.Model, data *dataset.Data, options Options) (*Outcome, error) {
	const worthLooser = 1e-3 // the share of the cost that terms and conclusions must save
	model := separated(withUsedParams(given, []string{options.Cost.Variable}, options.Settled))
	c := &costing{tuner: newTuner(ctx, model, data, options), scenarios: scenariosOf(model, data), sign: 1}
	if c.Cost.Maximise {
		c.sign = -1
	}
	c.fixBeyond(model, c.Cost.Variable)
	if loosest := c.loosened(model); len(c.newSpace(loosest).parameters) == 0 {
		return nil, ErrNothing
	}
	before, fault := c.mean(given)
	c.report(c.shown(before))

	plain := c.explore(model, math.Inf(1))
	plain.narrow(isParam, far, near)
	best := c.explore(c.loosened(recompiled(plain.file)), plain.least)
	if slices.ContainsFunc(best.parameters, func(p *parameter) bool { return !isParam(p) }) {
		best.narrow(everything, near, fine)
	}
	binding := best.binding
	if best.least >= plain.least-(1-worthwhile)*math.Abs(plain.least) { // params alone may yet do as well
		if plain.narrow(isParam, near, fine); best.least >= plain.least-worthLooser*math.Abs(plain.least) {
			best = plain
		}
	}
	if best.least > worstLoss {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("no values were found with which every scenario runs to its end; as the model is, %w", fault))
	}

	was := fmt.Sprintf("%.4g", c.shown(before))
	if fault != nil {
		was = "none"
		c.notef("before tuning, %v", fault)
	}
	c.notef("%s, as the mean of %s: %s → %.4g", lang.Quote(c.Cost.Variable), c.describe(), was, c.shown(best.least))
	for i, guard := range c.Guards {
		if binding[i] || plain.binding[i] {
			c.notef("%s ruled some candidates out", guard.Name)
		}
	}
	if best.least >= before {
		c.notef("nothing did better, so the model is as it was")
		return &Outcome{given.File, c.notes}, nil
	}
	c.record(best.space, best.best, c.shown(best.least))
	c.noteMoves(best.space)
	best.tidy(recompiled(best.file))
	return &Outcome{best.file, c.notes}, nil
}

func scenariosOf(model *plan.Model, data *dataset.Data) (scenarios [][]int) {
	places := map[string]int{}
	for row := range data.Len() {
		id := ""
		if data.IDs != nil {
			id = data.IDs[row]
		}
		if _, known := places[id]; !known || !data.InSeries(model) {
			places[id], scenarios = len(scenarios), append(scenarios, nil)
		}
		scenarios[places[id]] = append(scenarios[places[id]], row)
	}
	return scenarios
}

func (c *costing) describe() string {
	text := fmt.Sprint(len(c.scenarios), " scenarios")
	if len(c.scenarios) == 1 {
		text = "1 scenario"
	}
	if c.data.Steps > 1 {
		return fmt.Sprintf("%s of %d steps", text, c.data.Steps)
	} else if len(c.scenarios) < c.data.Len() {
		return fmt.Sprintf("%s of %d records in all", text, c.data.Len())
	}
	return text
}

// loosened copies a model with its bare terms written out, so that they can move.
func (c *costing) loosened(model *plan.Model) *plan.Model {
	model = recompiled(lang.Clone(model.File))
	c.spellConditions(model)
	c.spellConclusions(model)
	return recompiled(model.File)
}

// explore starts a stage. Its epochs count once they beat the stage before.
func (c *costing) explore(model *plan.Model, bar float64) *exploration {
	e := c.newExploration(model, func(m *plan.Model) float64 {
		loss, _ := c.mean(m)
		return loss
	}, scaleBySize)
	c.meet(e.space)
	e.onEpoch = func() {
		if e.least < min(bar, worstLoss) {
			c.record(e.space, e.best, c.shown(e.least))
		} else {
			c.epoch++
			c.report(c.shown(bar))
		}
	}
	return e
}

// shown is the cost that a loss stands for, or NaN.
func (c *costing) shown(loss float64) float64 {
	if loss > worstLoss {
		return math.NaN()
	}
	return c.sign * loss
}

// mean returns the loss, and the first fault. A loop that lasts longer before it diverges is the less poor.
func (c *costing) mean(model *plan.Model) (loss float64, fault error) {
	program, feeder, v := runtime.NewProgram(model), c.data.Feeder(model), model.Named[c.Cost.Variable]
	jobs := 1 + c.Jobs/leastPopulation // the candidates of a generation take the first cores
	values, steps, faults := make([]float64, len(c.scenarios)), make([]int, len(c.scenarios)), make([]error, len(c.scenarios))
	machines := make([]*runtime.Machine, jobs)
	parallel.Each(len(c.scenarios), jobs, func(thread, i int) {
		if machines[thread] == nil {
			machines[thread] = program.NewMachine()
			machines[thread].Options = runtime.Options{Context: c.ctx, Frozen: true}
		}
		m, state := machines[thread], program.NewState()
		for _, row := range c.scenarios[i] {
			feeder.Give(m, row)
			err := cmp.Or(c.ctx.Err(), m.Hold(max(1, c.data.Steps), func(int) error { steps[i]++; return m.Run(state) }))
			if err != nil {
				faults[i] = fmt.Errorf("%s: %w", c.data.Where(row), err)
				return
			}
		}
		m.Observe()
		if values[i] = m.Cells(v)[0]; math.IsNaN(values[i]) {
			faults[i] = fmt.Errorf("%s: %s has no value at the end", c.data.Where(c.scenarios[i][len(c.scenarios[i])-1]), lang.Quote(v.Name))
		}
	})
	lasted := 0
	for i, value := range values {
		loss, lasted = loss+c.sign*value/float64(len(values)), lasted+steps[i]
	}
	if fault = cmp.Or(faults...); fault != nil {
		return faulty * (2 - float64(lasted)/float64(c.data.Len()*max(1, c.data.Steps))), fault
	}
	return min(loss, worstLoss), nil
}

// scaleBySize goes by the concluded numbers themselves, since a loop that has settled shows nothing of them.
func scaleBySize(model *plan.Model, s *space) {
	sizes := map[string]float64{}
	for _, p := range s.parameters {
		if p.role == coefficient && p.feature == nil {
			sizes[p.variable] = max(sizes[p.variable], 2*math.Abs(p.node.Value))
		}
	}
	for _, p := range s.parameters {
		if p.role != coefficient {
			continue
		}
		if v := model.Named[p.variable]; p.feature != nil {
			p.scale = cmp.Or(4*math.Abs(p.node.Value), p.scale)
		} else if math.IsInf(v.High-v.Low, 0) {
			p.scale = cmp.Or(sizes[p.variable], p.scale)
		} else if p.constant == nil && p.sum == nil && p.node.Value >= v.Low && p.node.Value <= v.High {
			p.least, p.most = v.Low, v.High
		}
	}
}
