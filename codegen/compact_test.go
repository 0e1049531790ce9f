package codegen_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/codegen"
	"github.com/fzr-lang/fzr/codegen/internal/golang"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/parser"
)

var compacted = flag.String("compacted", "^(aggregates|curves|optima).fzr", "the conformance models that TestCompactSteps takes")

// Small models that are written as the end of a very large one pass their tests, and explain as the interpreter does.
func TestCompactSteps(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("../internal/conformance/testdata/*.fzr")
	require.NoError(t, err)
	dir, wanted := gentest.Module(t), regexp.MustCompile(*compacted)
	var models []*plan.Model
	for _, path := range paths {
		if !wanted.MatchString(filepath.Base(path)) {
			continue
		}
		model, pkg := load(t, path), fmt.Sprint("m", len(models))
		files, err := golang.Generate(model, golang.Options{Package: pkg, Source: path, Marker: "// " + path, Explain: true, Batch: true, Compact: true})
		require.NoError(t, err, path)
		for _, file := range files {
			gentest.Write(t, filepath.Join(dir, pkg, file.Name), file.Content)
		}
		models = append(models, model)
	}
	require.NotEmpty(t, models)
	gentest.AddExplainTests(t, dir, models...)
	gentest.Go(t, dir, nil, "test", "./...")
}

// Go's time goes by the lines, so those must level off as clauses are added.
func TestManyClausesBecomeTables(t *testing.T) {
	t.Parallel()
	lines := func(clauses int) (count int) {
		source := fmt.Sprintf("input relation r0(a, b)\noutput y = count { r%d(_, _) }\n", clauses)
		for i := range clauses {
			source += fmt.Sprintf("r%d(X, Z) :- r%d(X, Y), r%d(Y, Z)\n", i+1, i, i/2)
		}
		file, err := parser.Read("many.fzr", strings.NewReader(source), nil)
		require.NoError(t, err)
		model, err := compiler.Compile(file)
		require.NoError(t, err)
		files, err := codegen.Generate(model, "many")
		require.NoError(t, err)
		for _, file := range files {
			count += strings.Count(string(file.Content), "\n")
		}
		return count
	}
	require.Less(t, lines(1200), lines(600)*5/4)
}
