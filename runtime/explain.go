package runtime

import (
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/kernel/join"
	"github.com/fzr-lang/fzr/internal/kernel/process"
	"github.com/fzr-lang/fzr/internal/kernel/proof"
	"github.com/fzr-lang/fzr/internal/kernel/spell"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/legend"
)

// The parts of an explanation, which generated packages share.
type (
	// Explanation is why each variable has its value: inputs first, then ring by ring.
	Explanation = explain.Explanation
	// Finding is the explanation of one variable, or of a relation's facts.
	Finding = explain.Finding
	// Reason is a rule or a clause that bears on a Finding.
	Reason = explain.Reason
	// Proof is why a literal holds, or why it fails.
	Proof = explain.Proof
)

// Explain is Run and Observe, with the reasons recorded.
func (m *Machine) Explain(state State) (Explanation, error) {
	if err := m.RunTraced(state); err != nil {
		return nil, err
	}
	return m.Explanation(), nil
}

// Explanation says why, after a successful RunTraced.
func (m *Machine) Explanation() Explanation {
	m.Observe()
	for _, input := range m.Model.Inputs {
		m.keepSignal(input)
	}
	return m.view().Explanation()
}

// Prove runs a query that was planned for proofs, and returns a proof of each of
// its first answers, or else why it has none.
func (m *Machine) Prove(query *plan.Query, state State, most int) ([]Proof, error) {
	if err := m.RunTraced(state); err != nil {
		return nil, err
	}
	return proof.Of(m.view()).Query(query.Answers.Number, most), nil
}

// Describe says what a variable's value is, after Observe: "tip = 7.01506".
func (m *Machine) Describe(v *plan.Variable) string { return m.describe(v, spell.Value) }

func (m *Machine) describe(v *plan.Variable, format func(float64) string) string {
	m.keepSignal(v)
	return m.view().Describe(m.legend().Variables[v], format)
}

// RunTraced is Run, and keeps the evidence for an Explanation.
func (m *Machine) RunTraced(state State) error {
	m.tracing = true
	defer func() { m.tracing = false }()
	return m.Run(state)
}

// view returns the frame and the database as an explanation sees them.
func (m *Machine) view() *explain.Trace {
	if m.trace == nil {
		m.trace = explain.NewTrace(&m.legend().Model, m.frame)
		m.trace.Texts = m.texts
	}
	if j := m.joiner; j != nil && j.prover == nil {
		j.prover = proof.New(&m.legend().Program, j.DB, m.trace, j.trials(m.legend().Trials))
	}
	return m.trace
}

// keep leaves the evidence for a variable's explanation.
func (m *Machine) keep(v *plan.Variable, evidence any) {
	m.view().Kept[m.legend().Variables[v]] = evidence
}

// keepSignal describes a variable that is a signal.
func (m *Machine) keepSignal(v *plan.Variable) {
	if v.Kind != plan.Signal {
		return
	}
	if reader := m.Model.ReaderOf(v); reader != nil {
		m.keep(v, process.Sketched(m.Signal(v), m.Signal(reader.Clock)))
	} else {
		m.keep(v, process.Counted(m.Signal(v)))
	}
}

// trials returns the function by which a prover decides conditions.
func (j *joiner) trials(plans []legend.Trial) func(trial int, cells []facts.Cell) float64 {
	tables := make([]*join.Trial, len(plans))
	return func(trial int, cells []facts.Cell) float64 {
		if tables[trial] == nil {
			tables[trial] = tabulator().Trial(plans[trial])
		}
		return tables[trial].Try(&j.Joiner, cells)
	}
}

// Conclusion is what rules made of a variable, before it was defuzzified.
type Conclusion struct {
	Firings []Firing // of the rules that decided it
	infer   *plan.Infer
}

// Firing is a rule that fired.
type Firing struct {
	plan.Row
	Degree float64
	Lower  float64 // the degree's lower bound, which differs only for a type-2 rule
	Option int     // of the variable's RuleBase

	IsNumber bool
	Number   float64 // that it concludes; for an interval of them, the upper end
}

// Conclusion fires a variable's rules again on the last successful Run, which it leaves as it is.
func (m *Machine) Conclusion(v *plan.Variable) Conclusion {
	fired := func(base fuzzy.RuleBase) []fuzzy.Firing {
		held := map[plan.Slot]float64{}
		v.Infer.Writes(func(slot plan.Slot) { held[slot] = m.frame[slot] })
		var work fuzzy.Work
		base.Defuzzifier = fuzzy.Choice{} // only the firings are wanted
		_ = base.Infer(m.frame, &work)    // it has just succeeded
		for slot, x := range held {
			m.frame[slot] = x
		}
		return work.Fired
	}
	base, lower := *v.Infer.RuleBase, map[int32]float64{}
	upper := fired(base)
	if base.Rules = base.Lower; base.Lower != nil {
		for _, f := range fired(base) {
			lower[f.Row] = f.Degree
		}
	}
	c := Conclusion{infer: v.Infer}
	for _, f := range upper {
		firing := Firing{Row: v.Infer.Rows[f.Row], Degree: f.Degree, Lower: f.Degree, Option: int(f.Option)}
		if base.Lower != nil {
			firing.Lower = min(f.Degree, lower[f.Row])
		}
		if number := base.Options[f.Option].Number; number != nil {
			firing.IsNumber, firing.Number = true, number.Eval(m.frame, f.Degree)
		}
		c.Firings = append(c.Firings, firing)
	}
	return c
}

// Only keeps the firings of one option.
func (c Conclusion) Only(option int) Conclusion {
	c.Firings = slices.DeleteFunc(slices.Clone(c.Firings), func(f Firing) bool { return f.Option != option })
	return c
}

// Firing is the aggregated firing of the rules that conclude a term's set, hedged or not.
func (c Conclusion) Firing(t *plan.Term) (lower, upper float64) {
	aggregate := c.infer.RuleBase.Aggregate.Func()
	for _, f := range c.Firings {
		if !f.IsNumber && c.infer.Sets[f.Option].Term == t {
			lower, upper = aggregate(lower, f.Lower), aggregate(upper, f.Degree)
		}
	}
	return lower, upper
}

// At is the degree of a number in the aggregated set. Its bounds differ only for a type-2 set.
func (c Conclusion) At(x float64) (lower, upper float64) {
	aggregate := c.infer.RuleBase.Aggregate.Func()
	for _, f := range c.Firings {
		if f.IsNumber {
			continue
		}
		if set := &c.infer.Sets[f.Option]; set.Low <= x && x <= set.High {
			imply := c.infer.RuleBase.Options[f.Option].Imply.Func()
			lower, upper = aggregate(lower, imply(f.Lower, set.Lower.At(x))), aggregate(upper, imply(f.Degree, set.Upper.At(x)))
		}
	}
	return lower, upper
}
