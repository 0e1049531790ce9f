package codegen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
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

func example(t *testing.T, name string) *plan.Model {
	t.Helper()
	return load(t, filepath.Join("../examples", name, name+".fzr"))
}

func load(t *testing.T, path string) *plan.Model {
	t.Helper()
	file, err := parser.Load(path, nil)
	require.NoError(t, err)
	model, err := compiler.Compile(file)
	require.NoError(t, err)
	return model
}

// A program that never explains has the same code and data as if its packages could
// not. So Eval is no slower, and nothing more is done at initialisation.
func TestExplainCostsNothingUnused(t *testing.T) {
	t.Parallel()
	var models []*plan.Model
	var imports, calls string
	for i, name := range []string{"pump", "waves", "groups", "colouring"} { // all the engines between them
		models = append(models, example(t, name))
		imports, calls = imports+fmt.Sprintf("import \"generated/m%d\"\n", i), calls+fmt.Sprintf("m%d.Eval(m%[1]d.Input{})\n", i)
	}
	dir := gentest.Module(t, models...)
	gentest.Write(t, filepath.Join(dir, "main.go"), []byte("package main\n"+imports+"func main() {\n"+calls+"}\n"))
	symbols := func() (list []string) {
		gentest.Go(t, dir, nil, "build", "-o", "program")
		for line := range strings.Lines(string(gentest.Go(t, dir, nil, "tool", "nm", "-size", "program"))) {
			// The compiler numbers its own temporaries through all of a package.
			if fields := strings.Fields(line); strings.Contains(line, "generated/") && !strings.Contains(line, "..stmp_") {
				list = append(list, strings.Join(fields[1:], " "))
			}
		}
		return list
	}
	with := symbols()
	paths, err := filepath.Glob(filepath.Join(dir, "*", "fzr_explain*"))
	require.NoError(t, err)
	require.Len(t, paths, 2*len(models))
	for _, path := range paths {
		require.NoError(t, os.Remove(path))
	}
	require.NotEmpty(t, with)
	assert.ElementsMatch(t, symbols(), with)
}

func TestAPackageExplainsOnlyItsOwnEngines(t *testing.T) {
	t.Parallel()
	files, err := codegen.Generate(example(t, "tipper"), "tipper")
	require.NoError(t, err)
	for _, file := range files {
		assert.NotRegexp(t, `(type|func) (facts|proof|ground|hopfield|patterns|resonance|process)[A-Z]`, string(file.Content), file.Name)
	}
}

const longBatch = `package main

import (
	"fmt"
	"generated/m0"
)

func main() {
	in, out := make([]m0.Input, 50_001), make([]m0.Output, 50_001)
	for i := range in {
		in[i] = m0.Input{Service: float64(i%101) / 10, Food: float64(i%97) / 10}
	}
	in[40_000].Food, in[30_000].Food = 99, 77
	err, differ := m0.EvalBatch(in, out), 0
	for i := range in {
		if want, _ := m0.Eval(in[i]); fmt.Sprintf("%b", want) != fmt.Sprintf("%b", out[i]) {
			differ++
		}
	}
	fmt.Print(differ, " differ; ", err)
}`

// The tag purego picks the files that arm64 and WebAssembly get.
func TestALongBatchWithAndWithoutAssembly(t *testing.T) {
	t.Parallel()
	dir := gentest.Module(t, example(t, "tipper"))
	gentest.Write(t, filepath.Join(dir, "main.go"), []byte(longBatch))
	for _, tags := range []string{"-tags=", "-tags=purego"} {
		assert.Equal(t, "0 differ; record 30000: food is 77, outside its range 0..10", string(gentest.Go(t, dir, nil, "run", tags, ".")), tags)
	}
}

func TestBatchesCostLittleUnused(t *testing.T) {
	t.Parallel()
	dir := gentest.Module(t, example(t, "tipper"))
	gentest.Write(t, filepath.Join(dir, "main.go"), []byte("package main\nimport \"generated/m0\"\nfunc main() { m0.Eval(m0.Input{}) }\n"))
	gentest.Go(t, dir, nil, "build", "-o", "program")
	for symbol := range strings.Lines(string(gentest.Go(t, dir, nil, "tool", "nm", "program"))) {
		assert.NotRegexp(t, `generated/m0\W+(vector|batch)`, symbol)
	}
}

func TestTipperAloneIsShort(t *testing.T) {
	t.Parallel()
	files, err := codegen.Generate(example(t, "tipper"), "tipper", codegen.Explain, codegen.Batch)
	require.NoError(t, err)
	var all string
	for _, file := range files {
		all += string(file.Content)
	}
	assert.LessOrEqual(t, strings.Count(all, "\n"), 500)
	assert.Regexp(t, `// good = gauss\(5, 1.5\)\s+serviceIsGood := fuzzyGauss\{Centre: 5`, all)
	assert.Regexp(t, `// average = triangle\(10, 15, 20\)\s+u = tipIsAverageFired`, all)
}

func TestGeneratedCodeSpeaksInTheModelsWords(t *testing.T) {
	t.Parallel()
	examples, _ := filepath.Glob("../examples/*/*.fzr")
	cases, _ := filepath.Glob("../internal/conformance/testdata/*.fzr")
	require.NotEmpty(t, cases)
	slotNumber := regexp.MustCompile(`(?i)\b(f\[|slot)\d.*|scratchValue.*`)
	for _, path := range slices.Concat(examples, cases) {
		model := load(t, path)
		if len(model.UntrainedBlocks()) > 0 {
			continue
		}
		files, err := codegen.Generate(model, "p")
		require.NoError(t, err, path)
		var own strings.Builder
		for _, file := range files {
			if !strings.Contains(file.Name, "kernel") {
				own.Write(file.Content)
			}
		}
		assert.Empty(t, slotNumber.FindString(own.String()), path)
		for _, v := range model.Variables {
			for _, term := range v.Terms {
				if term.Syntax != nil {
					line := "// " + lang.Quote(term.Name) + " = " + lang.Text(term.Syntax) + "\n"
					assert.Positive(t, strings.Count(own.String(), line), "%s lacks %s", path, line)
				}
			}
		}
	}
}
