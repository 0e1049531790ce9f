package fzr

import (
	"context"
	"fmt"

	"github.com/fzr-lang/fzr/runtime"
)

// Covered says whether a rule, a row of a decision table or a clause decided anything.
type Covered = runtime.Covered

// Cover runs the model's own tests, as fzr test --cover does, and lists its rules, rows and
// clauses in source order. [Model.Test] says whether the tests pass.
func (m *Model) Cover() []Covered {
	coverage := m.program.NewCoverage()
	for _, test := range m.program.Model.Tests {
		_ = coverage.Test(test)
	}
	return coverage.Parts()
}

// CoverRecords is Cover over some records, which are one series. It fails at the first that is refused.
func (m *Model) CoverRecords(ctx context.Context, records []Record) ([]Covered, error) {
	coverage, machine, state := m.program.NewCoverage(), m.newMachine(), m.program.NewState()
	machine.Options.Context = ctx
	for i, record := range records {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		err := machine.SetMap(record)
		if err == nil {
			err = coverage.Run(machine.Machine, state)
		}
		if err != nil {
			return nil, fmt.Errorf("record %d: %w", i+1, err)
		}
	}
	return coverage.Parts(), nil
}
