package network_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/examples/internal/site"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/parser"
)

func TestThePackageAgreesWithTheInterpreter(t *testing.T) {
	file, err := parser.Load("trained.fzr", nil)
	require.NoError(t, err)
	model, err := compiler.Compile(file)
	require.NoError(t, err)

	c := gentest.Case{Model: model}
	for _, run := range site.Runs(2, 300) {
		var cells []float64
		for _, input := range model.Inputs {
			cells = append(cells, make([]float64, input.Cells())...)
		}
		for name, x := range map[string]float64{
			"host": float64(model.Facts.OfText(run.Host)), "budget": float64(run.Budget), "cpu": run.CPU, "memory": run.Memory,
			"iowait": run.IOWait, "traffic": run.Traffic, "requests": run.Requests, "errors": run.Errors,
		} {
			cells[model.Named[name].Given] = x
		}
		c.Records, c.Facts = append(c.Records, cells), append(c.Facts, factsOf(model, run))
		c.Signals = append(c.Signals, map[*plan.Variable][]float64{model.Named["latency"]: run.Latency})
	}
	planned := 0
	for _, result := range gentest.Both(t, []gentest.Case{c})[0] {
		require.Empty(t, result.Fault)
		planned += min(1, len(result.Facts))
	}
	assert.Greater(t, planned, 100, "about half of the runs have a culprit")
}

func factsOf(model *plan.Model, run site.Run) (list []plan.Fact) {
	relations := model.InputRelations()
	for _, row := range run.Facts {
		fact := plan.Fact{Relation: relations[slices.IndexFunc(relations, func(r *plan.Relation) bool { return r.Name == row[0] })], Degree: 1}
		for _, arg := range row[1:] {
			fact.Args = append(fact.Args, facts.Value{Text: arg})
		}
		list = append(list, fact)
	}
	return list
}
