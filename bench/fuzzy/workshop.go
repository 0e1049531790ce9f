package main

import (
	"embed"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/bench/internal/timing"
)

//go:embed harness
var harness embed.FS

// A workshop has the peer's harness in it too.
type workshop struct {
	timing.Workshop
	peer string
}

func withPeer(w timing.Workshop) (*workshop, error) {
	source, _ := harness.ReadFile("harness/peer.cpp") // embedded
	if err := w.Write("peer.cc.txt", string(source)); err != nil {
		return nil, err
	}
	_, err := timing.Run(w.Dir, "g++", "-O2", "-w", "-x", "c++", "peer.cc.txt", "-o", "peer", "-lfuzzylite")
	return &workshop{w, w.Path("peer")}, err
}

// buildDriver compiles the models' packages into one program that times them.
func (w *workshop) buildDriver(paths []string) (string, error) {
	var imports, timers strings.Builder
	for i, path := range paths {
		pkg := filepath.Join("packages", nameOf(path))
		if _, err := w.Fzr("build", path, "-o", pkg); err != nil {
			return "", err
		}
		fmt.Fprintf(&imports, "\tm%d %q\n", i, "generated/"+pkg)
		fmt.Fprintf(&timers, "\ttimer(m%[1]d.Eval, m%[1]d.EvalBatch),\n", i)
	}
	source, _ := harness.ReadFile("harness/driver.go.txt") // embedded
	filled := strings.NewReplacer("IMPORTS", imports.String(), "TIMERS", timers.String()).Replace(string(source))
	if err := w.Write("main.go", filled); err != nil {
		return "", err
	}
	_, err := timing.Run(w.Dir, "go", "build", "-o", "driver", ".")
	return w.Path("driver"), err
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
