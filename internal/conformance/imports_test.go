package conformance_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/conformance/gentest"
)

const module = "github.com/fzr-lang/fzr"

// layers says what each folder may import besides its own packages. A package
// belongs to the longest folder that holds it. docs/architecture.md has the same table.
var layers = map[string]string{
	"internal/kernel":      "",
	"lang":                 "internal/kernel/spell",
	"internal/plan":        "internal/kernel lang",
	"stdlib":               "internal/kernel lang internal/plan",
	"parser":               "internal/kernel lang internal/plan stdlib",
	"compiler":             "internal/kernel lang internal/plan stdlib",
	"runtime":              "internal/kernel lang internal/plan stdlib",
	"codegen":              "internal/kernel lang internal/plan stdlib",
	"internal/data":        "internal/kernel lang internal/plan stdlib runtime compiler parser",
	"internal/convert":     "internal/kernel lang internal/plan stdlib parser compiler",
	"internal/prove":       "internal/kernel lang internal/plan runtime compiler",
	"internal/lint":        "internal/kernel lang internal/plan stdlib runtime compiler internal/prove",
	"internal/train":       "internal/kernel lang internal/plan stdlib parser runtime compiler internal/data internal/prove",
	"internal/contrast":    "internal/kernel lang internal/plan parser runtime compiler internal/data internal/prove",
	".":                    "internal lang stdlib parser compiler runtime codegen",
	"cmd":                  ". internal lang stdlib parser compiler runtime codegen",
	"internal/conformance": ". internal lang stdlib parser compiler runtime codegen",
	"examples":             ".",
	"docs":                 "",
}

// importable are the only packages that other modules can import.
var importable = []string{".", "lang", "parser", "compiler", "runtime", "codegen", "stdlib"}

// heavy are libraries that only the command may need.
var heavy = []string{"cobra", "pflag", "readline", "progressbar", "chromedp", "net/http", "image/png", "golang.org/x/image", "sbinet/gg", "go-fonts", "parquet-go"}

func holds(folder, pkg string) bool { return strings.HasPrefix(pkg+"/", folder+"/") }

// own gives the folder of one of our packages.
func own(path string) (folder string, ok bool) {
	if path == module {
		return ".", true
	}
	return strings.CutPrefix(path, module+"/")
}

// listPackages prints a template for each package, and returns the words by folder.
func listPackages(t *testing.T, template string) map[string][]string {
	t.Helper()
	dependOnSources(t)
	words := map[string][]string{}
	for _, line := range lines(string(gentest.Go(t, "../..", nil, "list", "-f", "{{.ImportPath}} "+template, "./..."))) {
		fields := strings.Fields(line)
		folder, _ := own(fields[0])
		words[folder] = fields[1:]
	}
	return words
}

func TestImportsRunOneWay(t *testing.T) {
	t.Parallel()
	for pkg, imports := range listPackages(t, `{{join .Imports " "}}`) {
		layer := ""
		for folder := range layers {
			if holds(folder, pkg) && len(folder) > len(layer) {
				layer = folder
			}
		}
		assert.NotEmpty(t, layer, "%s needs a row in the table of layers", pkg)
		allowed := append(strings.Fields(layers[layer]), layer)
		for _, path := range imports {
			if to, ok := own(path); ok {
				assert.True(t, slices.ContainsFunc(allowed, func(folder string) bool { return holds(folder, to) }), "%s imports %s", pkg, to)
			} else if host, _, _ := strings.Cut(path, "/"); layer == "internal/kernel" {
				assert.NotContains(t, host, ".", "the kernel %s needs more than the standard library", pkg)
			}
		}
	}
}

func TestFewPackagesAreImportable(t *testing.T) {
	t.Parallel()
	var found []string
	for pkg, words := range listPackages(t, "{{.Name}} {{len .GoFiles}}") {
		if words[0] != "main" && words[1] != "0" && !slices.Contains(strings.Split(pkg, "/"), "internal") {
			found = append(found, pkg)
		}
	}
	assert.ElementsMatch(t, importable, found)
	assert.LessOrEqual(t, len(found), 10)
}

func TestTheFrontDoorIsLight(t *testing.T) {
	t.Parallel()
	needs := listPackages(t, `{{join .Deps " "}}`)
	for _, pkg := range importable {
		for _, library := range heavy {
			assert.NotContains(t, strings.Join(needs[pkg], " "), library, "%s needs a heavy library", pkg)
		}
	}
}

// Engines and commands are wired by lists that a reader can find.
func TestNothingRegistersItself(t *testing.T) {
	t.Parallel()
	for pkg, files := range listPackages(t, `{{join .GoFiles " "}} {{join .IgnoredGoFiles " "}}`) {
		for _, name := range files {
			text, err := os.ReadFile(filepath.Join("../..", pkg, name))
			require.NoError(t, err)
			assert.False(t, bytes.Contains(text, []byte("\nfunc init()")), "%s/%s has an init function", pkg, name)
		}
	}
}
