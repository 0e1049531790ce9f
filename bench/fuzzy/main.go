// Command fuzzy times fuzzy rule models beside fuzzylite 6, and prints Markdown.
//
//	apt-get install g++ fuzzylite libfuzzylite-dev
//	cd bench && FZR_DATA=path/to/data go run ./fuzzy
//
// Without FZR_DATA it has only the models that it generates.
package main

import (
	"embed"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/bench/internal/timing"
)

var (
	rounds = flag.Int("rounds", 5, "alternating runs of each contender")
	parts  = flag.String("parts", "main,c,examples,random,anfis,drawn,command,start,large", "the tables to make")
	only   = flag.String("only", "", "a regular expression for the models to time")
	quick  = flag.Bool("quick", false, "time only generated code on one core, in processor time, which suits a busy machine")
	seed   = flag.Uint64("seed", 1, "for the random models and inputs")
)

func main() { timing.Main(run) }

func run(bare timing.Workshop) error {
	w, err := withPeer(bare)
	if err != nil {
		return err
	}
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	models := func(pattern string) []string {
		paths, _ := filepath.Glob(pattern) // the patterns are sound
		return slices.DeleteFunc(paths, func(path string) bool { return !wanted.MatchString(nameOf(path)) })
	}
	data, err := filepath.Abs(filepath.Join(os.Getenv("FZR_DATA"), "fuzzy"))
	if err != nil {
		return err
	}
	generated := randomModels()
	maps.Copy(generated, typicalModels())
	for name, text := range generated {
		if err := w.Write(name+".fll", text); err != nil {
			return err
		}
	}
	tables := map[string]func() error{
		"main":     func() error { return w.raceLibraries(models(data + "/bench/*.fll")) },
		"c":        func() error { return w.raceC(models(data + "/bench/*.fll")) },
		"examples": func() error { return w.raceLibraries(models(data + "/fuzzylite/fll/*.fll")) },
		"random":   func() error { return w.raceLibraries(models(w.Dir + "/random*.fll")) },
		"anfis":    func() error { return w.raceLibraries(models(w.Dir + "/anfis*.fll")) },
		"drawn":    func() error { return w.raceLibraries(models(w.Dir + "/drawn*.fll")) },
		"command":  func() error { return w.raceCommands(models(data + "/bench/*.fll")) },
		"start":    w.raceStarts,
		"large":    w.timeLarge,
	}
	for part := range strings.SplitSeq(*parts, ",") {
		if tables[part] == nil {
			return fmt.Errorf("there is no part %q", part)
		}
		fmt.Printf("\n## %s\n\n", part)
		if err := tables[part](); err != nil {
			return err
		}
	}
	return nil
}

func nameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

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
