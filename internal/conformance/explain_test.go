package conformance_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/runtime"
)

// requireWhysGoBack checks, for each engine that feeds one of some others, that a
// reader who starts at the output comes to that engine, and then to an input.
func requireWhysGoBack(t *testing.T, c gentest.Case, fed []string) {
	t.Helper()
	const records = 10
	program := runtime.NewProgram(c.Model)
	machine, state := program.NewMachine(), program.NewState()
	for j := range records {
		machine.SetRecord(plan.Record{Cells: c.Records[j], Signals: c.Signals[j], Facts: c.Facts[j]})
		explanation, err := machine.Explain(state)
		require.NoError(t, err)
		for _, to := range fed {
			for _, from := range engineNames {
				why := explanation.Why(from + "_" + to + "_roused")
				has := func(name string) bool {
					return slices.ContainsFunc(why, func(f runtime.Finding) bool { return f.Variable == name })
				}
				require.Less(t, len(why), len(explanation)/2, why)
				for _, finding := range why {
					require.False(t, slices.ContainsFunc(finding.RestsOn, func(name string) bool { return !has(name) }), why)
				}
				if from != "clauses" { // whose proofs stand within the finding that reads them
					require.True(t, has(from), "%s into %s:\n%s", from, to, why)
					require.Zero(t, why[len(why)-1].Ring, why)
				}
			}
		}
	}
}

// The join starts from the atom that has no fact. In a reader's order there are 30^6 paths before it.
func TestExplainingAFailureGivesUpInTime(t *testing.T) {
	t.Parallel()
	const body = "e(v0, B), e(B, C), e(C, D), e(D, E), e(E, F), e(F, G), e(G, none)"
	source := "bad :- " + body + "\noutput y = bad\noutput n = count { " + body + " }\n"
	for i := range 30 * 30 {
		source += fmt.Sprintf("e(v%d, v%d)\n", i/30, i%30)
	}
	model, err := fzr.Parse("paths.fzr", []byte(source))
	require.NoError(t, err)
	explanation, err := model.Explain(nil)
	require.NoError(t, err)
	assert.Contains(t, explanation.String(), "e(v0, none) fails: not given; of too many candidates to try, none so far came further")
	assert.Contains(t, explanation.String(), "= 0: it has too many candidates to show every solution")
}
