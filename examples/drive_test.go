package examples_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/internal/conformance/gentest"
)

// TestClosedLoop follows the steps in drive/main.go, in a copy of the examples.
func TestClosedLoop(t *testing.T) {
	dir := t.TempDir()
	gentest.Install(t, dir)
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	require.NoError(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(".")))
	gentest.Write(t, filepath.Join(dir, "go.mod"), []byte("module github.com/fzr-lang/fzr\n\ngo 1.22\n"))

	drive := filepath.Join(dir, "examples", "drive")
	gentest.Go(t, drive, nil, "generate", "main.go")
	var position, speed, angle, cartSpeed float64
	_, err := fmt.Sscanf(string(gentest.Go(t, drive, nil, "run", "main.go")),
		"car: %f m from the bottom, at %f m/s\npole: %f rad from upright, at %f m/s\n", &position, &speed, &angle, &cartSpeed)
	require.NoError(t, err)
	assert.Less(t, position, 0.3)
	assert.Less(t, speed, 0.1)
	assert.Less(t, angle, 0.02)
	assert.Less(t, cartSpeed, 0.3)
}
