package conformance_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/codegen"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// TestModels runs the tests of each model in testdata, interpreted and generated.
func TestModels(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("testdata/*.fzr")
	require.NoError(t, err)
	var models []*plan.Model
	for _, path := range paths {
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		name := strings.TrimSuffix(path, ".fzr")
		model := compileSource(t, name, string(source))
		assert.Equal(t, string(source), string(lang.Format(model.File)))
		require.NotEmpty(t, model.Tests, path)
		for _, test := range model.Tests {
			require.NoError(t, runtime.NewProgram(model).Test(test).Err())
		}
		first, _ := codegen.Generate(model, "p")
		again, _ := codegen.Generate(compileSource(t, name, string(source)), "p")
		assert.Equal(t, first, again, "%s generates other bytes each time", path)
		models = append(models, model)
	}
	dir := gentest.Module(t, models...)
	gentest.AddExplainTests(t, dir, models...)
	gentest.Go(t, dir, nil, "vet", "./...")
	gentest.Go(t, dir, nil, "test", "./...")
}

func TestFaultyRecords(t *testing.T) {
	t.Parallel()
	model := compileSource(t, "faulty", `
		input x 0..10 { low, high }
		input strict 0..1 { outside: error }
		input kind over (a, b)
		input d 0..inf
		var share 0..1 = x / d
		output y over (no, yes)
		output z
		output count = previous(count, 0) + 1
		override if kind is b then y is no
		override if x is high then y is yes
		if x is any then z = log(strict)
		if sqrt(d - 10) > 1 then y is no`)
	records := []struct {
		cells []float64
		fault string
	}{
		{[]float64{11, 1, 0, 20}, ""},
		{[]float64{math.NaN(), 1, 0, 20}, "x is missing"},
		{[]float64{11.5, 1, 0, 20}, "x is 11.5, outside its range 0..10"},
		{[]float64{1, 1.01, 0, 20}, "strict is 1.01, outside its range 0..1"},
		{[]float64{1, 1, 2, 20}, "kind is none of its elements"},
		{[]float64{1, 1, 0, math.Inf(1)}, "d is not finite"},
		{[]float64{1, 1, 0, -1}, "d is -1, outside its range 0..inf"},
		{[]float64{1, 1, 0, 0}, "share is not finite: x / d is undefined or infinite here"},
		{[]float64{4, 1, 0, 2}, "share is 2, outside its range 0..1"},
		{[]float64{1, 1, 0, 5}, "sqrt(d - 10) is not finite"},
		{[]float64{9, 1, 1, 20}, "y has overrides that disagree: y is no (line 10), and y is yes (line 11)"},
		{[]float64{1, 0, 0, 20}, "z is not finite: a rule that fired concludes an undefined or infinite number"},
		{[]float64{1, 1, 0, 20}, ""},
	}
	c := gentest.Case{Model: model, Series: true, Explain: true}
	for _, record := range records {
		c.Records = append(c.Records, record.cells)
	}
	results := gentest.Both(t, []gentest.Case{c})[0]
	for i, record := range records {
		assert.Equal(t, record.fault, results[i].Fault)
	}
	assert.InDelta(t, 2, results[len(results)-1].Cells[2], 0, "a faulty record leaves the state alone")
}

// TestLongChain needs more Go than one function may hold, and more than is written
// for speed. So the same rules are straight-line code at its start and a table at its end.
func TestLongChain(t *testing.T) {
	t.Parallel()
	rulesOn := func(link int) string {
		rules := strings.Repeat("if v%[1]d is low then t%[1]d is mid\nif v%[1]d is high then t%[1]d is high\n", 10)
		return fmt.Sprintf("output t%[1]d 0..1 { low, mid, high }\n"+rules, link)
	}
	source := "input v0 0..1 { low, high }\n" + rulesOn(0)
	for i := 1; i <= 150; i++ {
		source += fmt.Sprintf("var v%d 0..1 { low, high }\nif v%d is low then v%[1]d is high\nif v%[2]d is high then v%[1]d is low\n", i, i-1)
	}
	model := compileSource(t, "chain", source+rulesOn(150)+"output y = v150.high")
	files, err := codegen.Generate(model, "chain")
	require.NoError(t, err)
	assert.NotContains(t, string(files[0].Content), "t0Rules.Infer(")
	assert.Contains(t, string(files[0].Content), "t150Rules.Infer(")

	results := gentest.Both(t, []gentest.Case{{Model: model, Records: [][]float64{{0.3}, {2}}}})[0]
	assert.InDelta(t, results[0].Cells[0], results[0].Cells[1], 1e-12)
	assert.InDelta(t, 0.3, results[0].Cells[2], 1e-12)
	assert.NotEmpty(t, results[1].Fault)
}
