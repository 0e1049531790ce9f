// The examples that hold generated code are modules of their own, as a user's would be.
// These tests take a copy of each through the steps in docs/deploy.md.
package deploy_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/conformance/gentest"
)

func slow(t *testing.T, why string) {
	if os.Getenv("FZR_SLOW") == "" {
		t.Skipf("set FZR_SLOW=1 to %s", why)
	}
}

func needs(t *testing.T, program string) {
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("needs %s", program)
	}
}

func addToPath(t *testing.T, dir string) {
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// follow runs the manual's commands that hold some words, in a folder.
func follow(t *testing.T, dir, words string) (stdout string) {
	needs(t, "sh")
	page, err := os.ReadFile("../../docs/deploy.md")
	require.NoError(t, err)
	fence := regexp.MustCompile("```sh\n([^`]*" + regexp.QuoteMeta(words) + "[^`]*)```").FindSubmatch(page)
	require.NotNil(t, fence, words)
	return run(t, dir, "", "sh", "-ec", string(fence[1]))
}

func run(t *testing.T, dir, stdin, program string, args ...string) string {
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%v\n%s", args, &stderr)
	return string(out)
}

func TestModules(t *testing.T) {
	root := t.TempDir()
	gentest.Install(t, root)
	addToPath(t, root)
	t.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -trimpath") // so that a copy is found in the build cache
	require.NoError(t, os.CopyFS(filepath.Join(root, "examples"), os.DirFS("..")))
	module := func(name string) string { return filepath.Join(root, "examples", "deploy", name) }
	const twoTips = "7.0150623200306\n22.984937679969402\n"

	t.Run("service", func(t *testing.T) {
		follow(t, root, "cd examples/deploy/service")
	})

	portable := module("portable")
	assert.Equal(t, twoTips, follow(t, root, "cd examples/deploy/portable"))
	var ratings strings.Builder
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		fmt.Fprintln(&ratings, 10*random.Float64(), 10*random.Float64())
	}
	native := func(t *testing.T) string { return run(t, portable, ratings.String(), "go", "run", ".") }
	t.Run("without assembly", func(t *testing.T) { // the files that other machines get, at little cost
		assert.Equal(t, native(t), run(t, portable, ratings.String(), "go", "run", "-tags", "purego", "."))
	})
	t.Run("arm64", func(t *testing.T) {
		slow(t, "compile the standard library for arm64")
		follow(t, portable, "GOARCH=arm64")
		needs(t, "qemu-aarch64")
		assert.Equal(t, twoTips, follow(t, portable, "qemu-aarch64"))
		assert.Equal(t, native(t), run(t, portable, ratings.String(), "qemu-aarch64", "tip-arm64"))
	})
	t.Run("wasm", func(t *testing.T) {
		slow(t, "compile the standard library for WebAssembly")
		follow(t, portable, "GOARCH=wasm")
		needs(t, "node")
		assert.Equal(t, twoTips, follow(t, portable, "node web/tip.mjs"))
		assert.Equal(t, native(t), run(t, portable, "", "node", append([]string{"web/tip.mjs"}, strings.Fields(ratings.String())...)...))
	})

	t.Run("beam", func(t *testing.T) {
		slow(t, "download and build Apache Beam")
		follow(t, root, "cd examples/deploy/beam")
		assert.FileExists(t, filepath.Join(module("beam"), "out", "faulty.jsonl"))
		gentest.Go(t, module("beam"), nil, "test", ".")
	})
}
