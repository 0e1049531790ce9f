package fzr_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fzr-lang/fzr/codegen/gentest"
)

// TestImportsRunOneWay holds the packages to the table in docs/architecture.md.
func TestImportsRunOneWay(t *testing.T) {
	t.Parallel()
	const module = "github.com/fzr-lang/fzr/"
	base := []string{"lang", "runtime/kernel", "lang/ir", "stdlib"}
	runner := slices.Concat(base, []string{"compiler", "runtime"})
	allowed := map[string][]string{
		"lang": {"runtime/kernel"}, "runtime/kernel": nil, "lang/ir": base[:2], "stdlib": base[:3],
		"parser": base, "compiler": base, "runtime": base, "codegen": base,
		"compiler/lint": runner, "compiler/train": runner, "codegen/gentest": append(runner[:6:6], "codegen"),
	}
	layerOf := func(path string) string {
		layer := ""
		for name := range allowed {
			if strings.HasPrefix(path+"/", module+name+"/") && len(name) > len(layer) {
				layer = name
			}
		}
		return layer
	}
	listing := gentest.Go(t, ".", nil, "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		from := layerOf(paths[0])
		for _, path := range paths[1:] {
			if to := layerOf(path); from != "" && to != from && strings.HasPrefix(path+"/", module) {
				assert.Contains(t, allowed[from], to, "%s imports %s", paths[0], path)
			}
		}
	}
}
