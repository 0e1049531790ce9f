package codegen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/codegen"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/parser"
)

func example(t *testing.T, name string) *plan.Model {
	t.Helper()
	file, err := parser.Load(filepath.Join("../examples", name, name+".fzr"), nil)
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
	paths, err := filepath.Glob(filepath.Join(dir, "*", codegen.ExplainPrefix+"*"))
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
		assert.NotRegexp(t, `(type|func) (facts|prove|ground|hopfield|patterns|resonance|process)[A-Z]`, string(file.Content), file.Name)
	}
}
