package runtime

import (
	"math"

	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/legend"
)

// signals is what a machine holds for process networks.
type signals struct {
	samples [][]float64 // by input cell
	record  process.Record
}

// SetSignal gives an input signal its samples, which the machine does not copy.
// NaN among them is a gap, and without any the signal is absent.
func (m *Machine) SetSignal(input *plan.Variable, samples []float64) {
	if m.signals.samples == nil {
		m.signals.samples = make([][]float64, m.inputCells)
	}
	m.signals.samples[input.Given], m.frame[input.Given] = samples, process.Length(samples)
}

// Signal returns an input signal's samples, or nil if it is absent or nil.
func (m *Machine) Signal(input *plan.Variable) []float64 {
	if input == nil || m.signals.samples == nil || math.IsNaN(m.frame[input.Given]) {
		return nil
	}
	return m.signals.samples[input.Given]
}

// ProcessRecord returns what a network reads, once the steps before it have run.
// It is valid until the next call, and its windows until the next Run.
func (m *Machine) ProcessRecord(step *plan.Process) process.Record {
	r := &m.signals.record
	r.Times, r.Signals, r.Plain = m.Signal(step.Clock), r.Signals[:0], nil
	for _, signal := range step.Signals {
		r.Signals = append(r.Signals, m.Signal(signal))
	}
	for _, first := range step.Windows {
		r.Signals = append(r.Signals, process.Window(m.frame[first:][:step.Window]))
	}
	if len(step.Plain) > 0 {
		r.Plain = m.frame[step.Plain[0]:][:len(step.Plain)]
	}
	return *r
}

type processBlock struct {
	step      *plan.Process
	evaluator *process.Evaluator
	work      process.Work
}

func (b *processBlock) run(m *Machine) (err error) {
	v, out := b.step.Variable, m.frame[b.step.Novelty:][:1+b.step.Outputs]
	if m.tracing {
		err = process.Traced(m.view(), m.legend().Variables[v], b.evaluator, out, m.ProcessRecord(b.step))
	} else {
		err = b.evaluator.Trace(&b.work, out, m.ProcessRecord(b.step))
	}
	if v.Kind == plan.Category {
		m.frame[v.Given] = process.Classify(out[1:])
	}
	return err
}

// ProcessConclusion words what a rule concludes at its own centre.
func ProcessConclusion(step *plan.Process, rule int) string {
	r, v := step.Network.Rules[rule], legend.Describe(step.Variable)
	outputs := make([]float64, len(r.Then))
	for k, then := range r.Then {
		outputs[k] = then[0]
		for l, x := range r.Centre {
			outputs[k] += then[1+l] * x
		}
	}
	return process.Conclusion(&v, outputs)
}
