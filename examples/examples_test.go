package examples_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/lint"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

func TestExamples(t *testing.T) {
	paths, err := filepath.Glob("*/*.fzr")
	require.NoError(t, err)
	modules, err := filepath.Glob("../stdlib/modules/*.fzr") // they meet the same standard
	require.NoError(t, err)
	require.NotEmpty(t, modules)
	paths = append(paths, modules...)
	var models []*plan.Model
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			file, err := parser.Load(path, nil)
			require.NoError(t, err)
			assert.Equal(t, string(lang.Format(file)), file.Source.Text, "run fzr fmt -w")
			model, err := compiler.Compile(file)
			require.NoError(t, err)
			assert.NoError(t, lint.Check(model).Err())
			if filepath.Dir(path) == "network" {
				return // it must be trained, and has Go tests that do so
			}
			assert.NotEmpty(t, model.Tests)
			program := runtime.NewProgram(model)
			for _, test := range model.Tests {
				assert.Empty(t, program.Test(test))
			}
			models = append(models, model)
		})
	}
	t.Run("generated", func(t *testing.T) {
		dir := gentest.Module(t, models...)
		gentest.AddExplainTests(t, dir, models...)
		gentest.Go(t, dir, nil, "vet", "./...")
		assert.NotContains(t, string(gentest.Go(t, dir, nil, "test", "./...")), "no test files")
	})
}
