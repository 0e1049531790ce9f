package conformance_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

var (
	firstSeed = flag.Uint64("seed", 0, "of the first random model")
	models    = flag.Uint64("models", 90, "how many random models to try")
)

func compileSource(t testing.TB, name, source string) *plan.Model {
	t.Helper()
	file, err := parser.Parse(lang.NewSource(name+".fzr", source))
	require.NoError(t, err)
	require.NoError(t, parser.Resolve(file, parser.FromDisk(nil)))
	model, err := compiler.Compile(file)
	require.NoError(t, err)
	return model
}

func randomCase(t *testing.T, seed uint64, records int) (*randomModel, gentest.Case) {
	random := newRandomModel(seed / 2)
	if seed%2 == 1 {
		random = newGridModel(seed / 2)
	}
	c := gentest.Case{Model: compileSource(t, fmt.Sprint("seed", seed), random.source())}
	for range records {
		c.Records = append(c.Records, random.record())
	}
	return random, c
}

func TestInterpreterAgreesWithOracle(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*models; seed++ {
		random, c := randomCase(t, seed, 4)
		for i, got := range gentest.Interpreted(c) {
			want := random.oracle(c.Records[i])
			assert.Empty(t, got.Fault)
			if slices.Contains(want, tooThin) {
				continue
			}
			assert.True(t, gentest.Near(c.Model, want, got.Cells, 1e-6), "seed %d on %v: got %v, want %v", seed, c.Records[i], got.Cells, want)
		}
		if t.Failed() && *models == 1 {
			t.Log(random.source())
		}
	}
}

func TestGeneratedCodeAgreesWithInterpreter(t *testing.T) {
	t.Parallel()
	var cases []gentest.Case
	plans := map[string]bool{}
	for seed := *firstSeed; seed < *firstSeed+*models; seed++ {
		_, c := randomCase(t, seed, 90) // more than a block of EvalBatch
		cases = append(cases, c)
		for _, output := range c.Model.Outputs {
			plans[fmt.Sprintf("%T", output.Infer.RuleBase.Defuzzifier)] = true
		}
	}
	for _, plan := range []string{
		"Bands", "Polygons", "Exposures", "Stack", "Summits", "Lines", "Skyline", "Nodes", "Overlay", "Profile", "Weighted", "Composition",
	} {
		assert.True(t, plans["*fuzzy."+plan], "no model takes the plan %s", plan)
	}
	gentest.Both(t, cases)
}
