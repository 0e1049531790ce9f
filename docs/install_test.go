package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestInstalling installs the last commit as install.md says, and uses it far from the checkout.
func TestInstalling(t *testing.T) {
	if os.Getenv("FZR_SLOW") == "" || runtime.GOOS+"/"+runtime.GOARCH != "linux/amd64" {
		t.Skip("set FZR_SLOW=1, on Linux for amd64, to build a release")
	}
	root, err := filepath.Abs("..")
	require.NoError(t, err)
	if err := exec.CommandContext(t.Context(), "git", "ls-remote", root).Run(); err != nil {
		t.Skip("needs git, and a clone")
	}
	commit := strings.TrimSpace(run(t, root, "git", "rev-parse", "HEAD"))
	commands := func(words string) string {
		all := fences(t, "install.md", "sh")
		i := slices.IndexFunc(all, func(f fence) bool { return strings.Contains(f.text, words) })
		require.GreaterOrEqual(t, i, 0, words)
		return all[i].text
	}

	t.Run("archive", func(t *testing.T) {
		home, again := t.TempDir(), t.TempDir()
		sums := run(t, home, filepath.Join(root, ".ci", "release"), home, "linux/amd64")
		assert.Equal(t, sums, run(t, again, filepath.Join(root, ".ci", "release"), ".", "linux/amd64"))
		run(t, home, "env", "HOME="+home, "sh", "-ec", commands("sha256sum"))
		notices := run(t, home, "sh", "-c", "cat fzr-*/THIRD_PARTY_NOTICES.txt")
		for _, words := range []string{"==== Go\n", "==== github.com/spf13/cobra@", "Apache License", "==== gonum.org/v1/gonum@"} {
			assert.Contains(t, notices, words)
		}
		useInstalled(t, filepath.Join(home, ".local", "bin", "fzr"))
	})

	t.Run("git", func(t *testing.T) {
		bin := t.TempDir()
		run(t, bin, "env", "GOBIN="+bin, "sh", "-ec", strings.NewReplacer("/path/to/fzr", root, "@main", "@"+commit).Replace(commands("insteadOf")))
		useInstalled(t, filepath.Join(bin, "fzr"))
	})
}

func useInstalled(t *testing.T, fzr string) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("../examples/pump")))
	alone := func(args string) string { // with no Go to be found either
		return run(t, dir, "env", slices.Concat([]string{"-i", fzr}, words(args))...)
	}
	assert.Regexp(t, `^fzr version v\d+\.\d+\.\d+[^ +]* go`, alone("version"))
	assert.Contains(t, alone("doc std/graph"), "edge")
	alone("train pump.fzr history.csv -o trained.fzr")
	assert.Contains(t, alone("run trained.fzr readings.csv"), "state")
	alone("build trained.fzr -o pump")
	run(t, dir, "sh", "-ec", "cd pump; go mod init pump; go test")
}
