package fzr_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/codegen/gentest"
	"github.com/fzr-lang/fzr/lang/ir"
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
		machine.Give(ir.TestRecord{Cells: c.Records[j], Signals: c.Signals[j], Facts: c.Facts[j]})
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
