package data_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

// deduced returns how many facts r has, and the sum of their degrees.
func deduced(t *testing.T, source, dir string) (count int, sum float64) {
	t.Helper()
	file, err := parser.Parse(lang.NewSource("m.fzr", source))
	require.NoError(t, err)
	model, err := compiler.Compile(file)
	require.NoError(t, err)
	folder, err := data.ReadFolder(t.Context(), dir, model, data.Options{})
	require.NoError(t, err)
	machine := runtime.NewProgram(model).NewMachine()
	machine.Options.Facts = folder.Store
	require.NoError(t, machine.Run(nil))
	r := machine.Relation(model.Relation("r"))
	for i := range r.Len() {
		sum += r.Degree(i)
	}
	return r.Len(), sum
}

func TestFactFilesAsTheyAreSaved(t *testing.T) {
	for _, text := range []string{"a\tb\nb\tc", "\ufeffa\tb\r\nb\tc\r\n\r\n", "a\tb\t\n \nb\tc\n", "\xff\xfea\x00\t\x00b\x00\n\x00b\x00\t\x00c\x00"} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "edge.facts"), []byte(text), 0o666))
		count, _ := deduced(t, "input relation edge(from, to)\nr :- edge(a, X), edge(X, c)", dir)
		assert.Equal(t, 1, count, "%q", text)
	}
}

func TestPublishedCounts(t *testing.T) {
	data := os.Getenv("FZR_DATA")
	if data == "" {
		t.Skip("FZR_DATA is not set")
	}
	const edges = "input relation edge(from, to)\n"
	const closure = edges + "r(X, Y) :- edge(X, Y)\nr(X, Z) :- r(X, Y), edge(Y, Z)"
	for _, c := range []struct {
		folder, source string
		count          int
		sum            float64
	}{
		{"random2000", closure, 2_574_559, 2_574_559},
		{"random2000-degrees", closure, 2_574_559, 675_141.69},
		{"grid121", edges + "r(X, Y) :- edge(P, X), edge(P, Y), X != Y\nr(X, Y) :- r(A, B), edge(A, X), edge(B, Y)", 1_180_840, 1_180_840},
		{"clap-rs", `input relation cfg_edge(p, q), var_used_at(v, p), var_defined_at(v, p)
			r(V, P) :- var_used_at(V, P)
			r(V, P) :- r(V, Q), cfg_edge(P, Q), not var_defined_at(V, P)`, 329_734, 329_734},
	} {
		count, sum := deduced(t, c.source, filepath.Join(data, "facts", c.folder))
		assert.Equal(t, c.count, count, c.folder)
		assert.InDelta(t, c.sum, sum, 0.005, c.folder)
	}
}
