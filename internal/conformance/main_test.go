package conformance_test

import (
	"errors"
	"io/fs"
	"log"
	"maps"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/conformance/gentest"
)

// installed is the command, which is built for the first test that needs it.
var installed struct {
	once      sync.Once
	dir, path string
}

func TestMain(m *testing.M) {
	var err error
	if installed.dir, err = os.MkdirTemp("", "fzr-conformance-"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(installed.dir)
	m.Run()
}

// dependOnSources lists the project's folders, so that go test does not reuse a result
// after a change to code that only a child process reads.
func dependOnSources(t *testing.T) {
	t.Helper()
	require.NoError(t, fs.WalkDir(os.DirFS("../.."), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path == ".git" {
			return fs.SkipDir
		}
		return err
	}))
}

// command prepares a call of fzr in a folder.
func command(t *testing.T, dir string, args ...string) *exec.Cmd {
	t.Helper()
	installed.once.Do(func() {
		dependOnSources(t)
		installed.path = gentest.Install(t, installed.dir)
	})
	require.NotEmpty(t, installed.path, "the command does not build")
	cmd := exec.CommandContext(t.Context(), installed.path, args...)
	cmd.Dir = dir
	return cmd
}

// execute runs fzr to its end, and reports whether it succeeded.
func execute(t *testing.T, dir, stdin string, args ...string) (stdout, stderr string, ok bool) {
	t.Helper()
	var out, faults strings.Builder
	cmd := command(t, dir, args...)
	if cmd.Stdout, cmd.Stderr = &out, &faults; stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(t, err)
	}
	require.NotContains(t, faults.String(), "goroutine ", "fzr %v", args)
	return out.String(), faults.String(), err == nil
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}

// alike compares decoded JSON, but for the last digits of numbers.
func alike(a, b any) bool {
	switch a := a.(type) {
	case float64:
		b, ok := b.(float64)
		return ok && math.Abs(a-b) <= 1e-11*max(1, math.Abs(a))
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, alike)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, alike)
	}
	return a == b
}
