package conformance_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fzr-lang/fzr/internal/conformance/gentest"
)

// TestImportsRunOneWay holds the packages to the table in docs/architecture.md.
func TestImportsRunOneWay(t *testing.T) {
	t.Parallel()
	const module, spell = "github.com/fzr-lang/fzr/", "internal/kernel/spell"
	base := []string{spell, "lang", "internal/kernel", "internal/plan", "stdlib"}
	runner := slices.Concat(base, []string{"compiler", "runtime"})
	allowed := map[string][]string{
		"lang": {spell}, spell: nil, "internal/kernel": {spell}, "internal/plan": base[:3], "stdlib": base[:4],
		"parser": base, "compiler": base, "runtime": base, "codegen": base,
		"internal/lint": runner, "internal/train": slices.Concat(runner, []string{"internal/data", "internal/safefile"}),
		"internal/data": slices.Concat(runner, []string{"parser"}), "internal/safefile": nil, "internal/conformance/gentest": slices.Concat(runner, []string{"codegen"}),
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
	listing := gentest.Go(t, "../..", nil, "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		from := layerOf(paths[0])
		for _, path := range paths[1:] {
			if to := layerOf(path); from != "" && to != from && strings.HasPrefix(path+"/", module) {
				assert.Contains(t, allowed[from], to, "%s imports %s", paths[0], path)
			}
			if host, _, _ := strings.Cut(path, "/"); strings.HasPrefix(from, "internal/kernel") && strings.Contains(host, ".") {
				assert.Contains(t, path, module, "the kernel %s needs more than the standard library", paths[0])
			}
		}
	}
}
