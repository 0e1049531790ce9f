package runtime

import (
	"math"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/proof"
	"github.com/fzr-lang/fzr/internal/kernel/spell"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Test runs one of the model's own tests, and returns what failed.
func (p *Program) Test(test *plan.Test) lang.Diagnostics { return p.test(test, (*Machine).Run) }

func (p *Program) test(test *plan.Test, run func(*Machine, State) error) (failures lang.Diagnostics) {
	m, state := p.NewMachine(), p.NewState()
	for _, record := range test.Records {
		if err := m.runTest(record, state, run); record.Refused && err == nil {
			failures.Errorf(record, "failed", "test %q: expected refusal, but the record is answered", test.Name)
		} else if err != nil && !record.Refused {
			failures.Errorf(record, "failed", "test %q: %v", test.Name, err)
			break
		}
		for _, claim := range record.Claims {
			if got, holds := m.weigh(claim); !holds {
				failures.Errorf(claim.Syntax.Fact, "failed", "test %q: expected %s, but %s",
					test.Name, lang.Text(claim.Syntax.Fact), m.describeFailure(claim, got))
			}
		}
	}
	return failures
}

func (m *Machine) runTest(record plan.TestRecord, state State, run func(*Machine, State) error) error {
	m.SetRecord(record.Record)
	if err := m.Hold(record.Steps, func(int) error { return run(m, state) }); err != nil {
		return err
	}
	m.Observe()
	for _, claim := range record.Claims {
		for _, ask := range claim.Asks {
			for _, step := range ask.Deduces {
				if err := deduceOperation(step)(m); err != nil {
					return err
				}
			}
			if err := askOperation(ask)(m); err != nil {
				return err
			}
		}
		for _, step := range claim.Operations {
			_ = operateOperation(step)(m) // in a claim, an error is no value
		}
	}
	return nil
}

func (m *Machine) weigh(claim plan.Claim) (got []float64, holds bool) {
	holds = true
	for i, e := range claim.Got {
		got = append(got, e.Eval(m.frame, 0))
		holds = holds && math.Abs(got[i]-claim.Want[i]) <= claim.Within
	}
	return got, holds
}

// describeFailure gives the degrees that a claim found, or else the values of
// the variables in it.
func (m *Machine) describeFailure(claim plan.Claim, got []float64) string {
	if len(got) > 1 && !math.IsNaN(got[0]) {
		return "the degrees are " + spell.List(got, lang.FormatNumber)
	}
	var parts []string
	for _, ask := range claim.Asks {
		parts = append(parts, proof.Result(lang.Text(ask.Syntax), m.frame[ask.Aggregate.To], lang.FormatNumber))
	}
	for _, v := range m.Model.Mentioned(claim.Syntax.Fact) {
		parts = append(parts, m.describe(v, lang.FormatNumber))
	}
	if parts == nil {
		return "it does not hold"
	}
	return strings.Join(parts, " and ")
}
