package examples_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
)

// buildValve writes the controller's C into a new folder, and returns that and the example's own.
func buildValve(t *testing.T, options fzr.COptions) (dir, example string) {
	t.Helper()
	model, err := fzr.Load("valve/valve.fzr")
	require.NoError(t, err)
	files, _, err := model.GenerateC("valve", options)
	require.NoError(t, err)
	dir = t.TempDir()
	for _, file := range files {
		gentest.Write(t, filepath.Join(dir, file.Name), file.Content)
	}
	example, err = filepath.Abs("valve")
	require.NoError(t, err)
	return dir, example
}

// Arduino's tools compile every file beside a sketch, and include their header first.
func TestTheSketchFillsTheTank(t *testing.T) {
	t.Parallel()
	dir, example := buildValve(t, fzr.COptions{Float32: true})
	gentest.Run(t, dir, nil, "gcc", "-DARDUINO", "-c", "valve.c", "valve_test.c")
	gentest.Run(t, dir, nil, "g++", "-Wall", "-Wextra", "-Werror", "-I.", "-include", filepath.Join(example, "testdata/Arduino.h"),
		"valve.o", "valve_test.o", "-xc++", filepath.Join(example, "valve.ino"), "-o", "sketch.exe")
	assert.Equal(t, "1.0\n", string(gentest.Run(t, dir, nil, filepath.Join(dir, "sketch.exe"))))
}

func TestPythonFillsTheTank(t *testing.T) {
	t.Parallel()
	dir, example := buildValve(t, fzr.COptions{})
	gentest.Run(t, dir, nil, "gcc", "-shared", "-fPIC", "valve.c", "-o", "valve.so", "-lm")
	assert.Equal(t, "the level after 20 s is 1.00\n", string(gentest.Run(t, dir, nil, "python3", filepath.Join(example, "tank.py"), "./valve.so")))
}
