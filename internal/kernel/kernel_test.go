package kernel_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/kernel"
)

// TestKernelsCanBeCopied checks what the generator relies on. It joins a
// package's name to each of its declarations, so Line and line would clash.
func TestKernelsCanBeCopied(t *testing.T) {
	names, err := fs.Glob(kernel.Source, "*/*.go")
	require.NoError(t, err)
	declared := map[string]string{}
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		text, err := kernel.Source.ReadFile(name)
		require.NoError(t, err)
		file, err := parser.ParseFile(token.NewFileSet(), name, text, 0)
		require.NoError(t, err)
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			assert.True(t, !strings.Contains(imported, ".") || strings.HasPrefix(imported, kernel.Path+"/"), "%s imports %s", name, imported)
		}
		for _, id := range topLevelNames(file) {
			key := path.Dir(name) + strings.ToUpper(id[:1]) + id[1:]
			assert.Contains(t, []string{"", id}, declared[key], "%s in %s clashes", id, name) // builds may each have their own
			assert.NotEqual(t, "init", id, name)
			declared[key] = id
		}
	}
}

func topLevelNames(file *ast.File) (names []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			if node.Recv == nil {
				names = append(names, node.Name.Name)
			}
		case *ast.TypeSpec:
			names = append(names, node.Name.Name)
		case *ast.ValueSpec:
			for _, name := range node.Names {
				names = append(names, name.Name)
			}
		}
		return false
	})
	return names
}
