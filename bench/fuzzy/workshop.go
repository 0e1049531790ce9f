package main

import (
	"embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/bench/internal/timing"
)

//go:embed harness
var harness embed.FS

// A workshop is a folder with the peer's harness, the fzr command and a Go
// module for generated packages.
type workshop struct{ dir, peer, fzr string }

func newWorkshop(dir string) (*workshop, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	w := &workshop{dir, filepath.Join(dir, "peer"), filepath.Join(dir, "fzr")}
	source, _ := harness.ReadFile("harness/peer.cpp") // embedded
	if err := errors.Join(os.MkdirAll(dir, 0o777), w.write("peer.cc.txt", source), w.write("go.mod", []byte("module generated\n\ngo 1.21\n"))); err != nil {
		return nil, err
	}
	if _, err := os.Stat(w.peer); err != nil {
		if _, err := timing.Run(dir, "g++", "-O2", "-w", "-x", "c++", "peer.cc.txt", "-o", w.peer, "-lfuzzylite"); err != nil {
			return nil, err
		}
	}
	_, err = timing.Run("..", "go", "build", "-o", w.fzr, "./cmd/fzr")
	return w, err
}

func (w *workshop) write(name string, content []byte) error {
	return os.WriteFile(filepath.Join(w.dir, name), content, 0o666)
}

// buildDriver compiles the models' packages into one program that times them.
func (w *workshop) buildDriver(paths []string) (string, error) {
	var imports, timers strings.Builder
	for i, path := range paths {
		pkg := filepath.Join("packages", nameOf(path))
		if _, err := timing.Run(w.dir, w.fzr, "build", path, "-o", pkg); err != nil {
			return "", err
		}
		fmt.Fprintf(&imports, "\tm%d %q\n", i, "generated/"+pkg)
		fmt.Fprintf(&timers, "\ttimer(m%[1]d.Eval, m%[1]d.EvalBatch),\n", i)
	}
	source, _ := harness.ReadFile("harness/driver.go.txt") // embedded
	filled := strings.NewReplacer("IMPORTS", imports.String(), "TIMERS", timers.String()).Replace(string(source))
	if err := w.write("main.go", []byte(filled)); err != nil {
		return "", err
	}
	_, err := timing.Run(w.dir, "go", "build", "-o", "driver", ".")
	return filepath.Join(w.dir, "driver"), err
}

// randomRows draws each input evenly from its range.
func randomRows(model *fzr.Model, count int) (cells []float64) {
	random, inputs := rand.New(rand.NewPCG(*seed, 2)), model.Inputs()
	for range count {
		for _, input := range inputs {
			cells = append(cells, input.Low+(input.High-input.Low)*random.Float64())
		}
	}
	return cells
}
