package conformance_test

import (
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/codegen"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

func isSlow() bool { return os.Getenv("FZR_SLOW") != "" }

// agreeInC holds the C of some cases to the interpreter, and to their own tests. It
// returns the names of those for which floats alone are too short.
func agreeInC(t *testing.T, cases []gentest.Case, single bool) (mixed []string) {
	t.Helper()
	share := 1e-9
	if single {
		share = 1e-4
	}
	for i := 0; single && i < len(cases); i++ { // both get the same numbers
		for _, record := range cases[i].Records {
			for j, x := range record {
				record[j] = float64(float32(x))
			}
		}
	}
	for i, result := range gentest.InC(t, cases, codegen.COptions{Float32: single}) {
		c, name := cases[i], filepath.Base(cases[i].Model.File.Source.Path)
		if slices.ContainsFunc(result.Deviations, func(d codegen.Deviation) bool { return d.FloatOnly != nil }) {
			mixed = append(mixed, name)
		}
		assert.True(t, strings.HasSuffix(result.Report, "\nok\n"), "%s: %s", name, result.Report)
		for j, want := range gentest.Interpreted(c) {
			if got := result.Results[j]; (want.Fault == "") != (got.Fault == "") || !gentest.Near(c.Model, want.Cells, got.Cells, share) {
				t.Errorf("%s on %v: interpreted %v %s, in C %v %s", name, c.Records[j], want.Cells, want.Fault, got.Cells, got.Fault)
				break
			}
		}
	}
	return mixed
}

// drawn gives a model records, of which some are faulty.
func drawn(model *plan.Model, count int, faulty bool) gentest.Case {
	c, random := gentest.Case{Model: model, Series: true}, rand.New(rand.NewPCG(5, 6))
	for range count {
		var cells []float64
		for _, v := range model.Inputs {
			low, high := v.Low, v.High
			if v.Kind == plan.Set {
				low, high = 0, 1
			} else if math.IsInf(high-low, 0) {
				low, high = -10, 10
			}
			own := make([]float64, v.Cells())
			for i := range own {
				own[i] = low + (high-low)*random.Float64()
			}
			switch odd := random.IntN(30); {
			case faulty && (odd == 0 || v.Optional && odd < 8):
				own = slices.Repeat([]float64{math.NaN()}, len(own))
			case v.Kind == plan.Category:
				own[0] = float64(random.IntN(len(v.Elements) + odd/29))
			case faulty && odd == 29:
				own[0] += high - low
			case faulty && odd > 20:
				own[0] = math.Round(own[0])
			}
			if v.Kind == plan.FuzzyNumber {
				slices.Sort(own)
			}
			cells = append(cells, own...)
		}
		c.Records = append(c.Records, cells)
	}
	return c
}

// Without FZR_SLOW, the C compiler gets only the models that bring a new plan.
func TestCOfRandomModels(t *testing.T) {
	t.Parallel()
	var cases []gentest.Case
	plans := map[string]bool{}
	for seed := *firstSeed; seed < *firstSeed+*models; seed++ {
		_, c := randomCase(t, seed, 90)
		before := len(plans)
		for _, output := range c.Model.Outputs {
			plans[fmt.Sprintf("%T", output.Infer.RuleBase.Defuzzifier)] = true
		}
		if len(plans) > before || isSlow() {
			cases = append(cases, c)
		} else {
			_, _, err := codegen.GenerateC(c.Model, "m", codegen.COptions{})
			require.NoError(t, err)
		}
	}
	agreeInC(t, cases, false)
	mixed := agreeInC(t, cases, true)
	t.Log("floats alone are too short for", mixed)
	assert.LessOrEqual(t, len(mixed), 1+len(cases)/2)
}

func loadModel(path string) (*plan.Model, error) {
	file, err := parser.Load(path, nil)
	if err != nil {
		return nil, err
	}
	return compiler.Compile(file)
}

// Each model is either refused by name, or answers and refuses as the interpreter does.
func TestCOfModels(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("testdata/*.fzr")
	if examples, _ := filepath.Glob("../../examples/*/*.fzr"); isSlow() {
		paths = append(paths, examples...)
	}
	var cases []gentest.Case
	for _, path := range paths {
		model, err := loadModel(path)
		require.NoError(t, err)
		if _, _, err := codegen.GenerateC(model, "m", codegen.COptions{}); err != nil {
			var faults lang.Diagnostics
			require.ErrorAs(t, err, &faults)
			assert.Contains(t, faults[0].Message, "the C target cannot hold ")
			t.Log(faults[0].Message, path)
			continue
		}
		cases = append(cases, drawn(model, 200, true))
	}
	require.Greater(t, len(cases), 10)
	agreeInC(t, cases, false)
}

// manyRules has a rule for some of the cells of a cube.
func manyRules(side, every int, conclusion string) string {
	var terms []string
	for i := range side {
		terms = append(terms, fmt.Sprint("t", i))
	}
	source := fmt.Sprintf("input a 0..1 { %s }\ninput b 0..1 { %[1]s }\ninput c 0..1 { %[1]s }\noutput y 0..9 { t0, t1, t2, t3, t4 }\n", strings.Join(terms, ", "))
	for i := 0; i < side*side*side; i += every {
		source += fmt.Sprintf("if a is t%d and b is t%d and c is t%d then "+conclusion+"\n", i/side/side, i/side%side, i%side, i%7%5)
	}
	return source
}

func TestCOfRarerRules(t *testing.T) {
	t.Parallel()
	rare, err := loadModel("testdata/c/rare.fzr")
	require.NoError(t, err)
	tables, err := loadModel("testdata/c/tables.fzr")
	require.NoError(t, err)
	cases := []gentest.Case{
		drawn(compileSource(t, "guarded", manyRules(8, 1, "y is t%d")), 200, true),
		drawn(compileSource(t, "grid", manyRules(11, 1, "y is t%d")), 200, true),
		drawn(compileSource(t, "screened", manyRules(16, 4, "y = %d*a + c")), 200, true),
		drawn(rare, 200, true),
		drawn(tables, 2000, true),
	}
	agreeInC(t, cases, false)
	agreeInC(t, []gentest.Case{drawn(rare, 200, false), drawn(tables, 2000, true)}, true)
}

func dataModels(t *testing.T) (models []*plan.Model) {
	t.Helper()
	if os.Getenv("FZR_DATA") == "" {
		t.Skip("FZR_DATA is not set")
	}
	require.NoError(t, filepath.WalkDir(filepath.Join(os.Getenv("FZR_DATA"), "fuzzy"), func(path string, _ fs.DirEntry, err error) error {
		if _, isModel := parser.FormatOf(path); isModel {
			if model, err := loadModel(path); err == nil {
				models = append(models, model)
			}
		}
		return err
	}))
	require.NotEmpty(t, models)
	return models
}

func TestCOfReferenceModels(t *testing.T) {
	t.Parallel()
	if !isSlow() {
		t.Skip("FZR_SLOW is not set")
	}
	var cases []gentest.Case
	for _, model := range dataModels(t) {
		cases = append(cases, drawn(model, 300, false))
	}
	t.Logf("%d models", len(cases))
	agreeInC(t, cases, false)
	for _, name := range agreeInC(t, cases, true) {
		// The one inverts a sigmoid at firings near 1, and the others take a degree near 1 from 1.
		assert.Regexp(t, `^tsukamoto_tsukamoto\.|^trust_\w+FewRules`, name)
	}
}
