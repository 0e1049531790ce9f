package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/bench/internal/timing"
	"github.com/fzr-lang/fzr/internal/kernel/resonance"
)

// trainModel runs fzr train on a block with some settings, and returns the trained model's path.
func trainModel(w timing.Workshop, data, columns, settings string) (string, error) {
	source := fmt.Sprintf("input %s\nvar state = resonance(%[1]s) { %s }\noutput novelty = state.novelty\n", columns, settings)
	err := w.Write("model.fzr", source)
	if err == nil {
		_, err = w.Fzr("train", "model.fzr", data, "-o", "trained.fzr")
	}
	return w.Path("trained.fzr"), err
}

// readTable returns the names and the numbers of all columns but the last.
func readTable(path string) (columns []string, readings []float64, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	for line := range strings.Lines(string(text)) {
		cells := strings.Split(line, ",")
		if cells = cells[:len(cells)-1]; columns == nil {
			columns = cells
			continue
		}
		for _, cell := range cells {
			x, err := strconv.ParseFloat(cell, 64)
			if err != nil {
				return nil, nil, err
			}
			readings = append(readings, x)
		}
	}
	return columns, readings, nil
}

// scoring is a contender that interprets a model on all readings, shared among some threads.
func scoring(model *fzr.Model, readings []float64, width, threads int) timing.Contender {
	return timed(func() error {
		runtime.GOMAXPROCS(threads)
		var wait sync.WaitGroup
		faults, rows := make([]error, threads), len(readings)/width
		for i := range threads {
			wait.Go(func() {
				session, out := model.NewSession(), make([]float64, 1, 16) // a cache line of its own
				for reading := range slices.Chunk(readings[i*rows/threads*width:(i+1)*rows/threads*width], width) {
					if err := session.StepFloats(reading, out); err != nil {
						faults[i] = err
					}
				}
			})
		}
		wait.Wait()
		return errors.Join(faults...)
	})
}

func raceAnomalies(w timing.Workshop) error {
	if os.Getenv("FZR_DATA") == "" {
		return nil
	}
	fmt.Println("| data | AUC | IsolationForest's | µs a row, interpreted | IsolationForest's | × |\n|---|--:|--:|--:|--:|--:|")
	for _, name := range []string{"shuttle", "thyroid"} {
		data, err := filepath.Abs(filepath.Join(os.Getenv("FZR_DATA"), "tables", name+".csv"))
		if err != nil {
			return err
		}
		if err := raceForest(w, name, data); err != nil {
			return err
		}
	}
	return nil
}

func raceForest(w timing.Workshop, name, data string) error {
	columns, readings, err := readTable(data)
	if err != nil {
		return err
	}
	path, err := trainModel(w, data, strings.Join(columns, ", "), "")
	if err != nil {
		return err
	}
	score, err := w.Fzr("score", path, data, "--target", "label", "--format", "csv")
	if err != nil {
		return err
	}
	auc, err := timing.Measure(string(score), "auc")
	if err != nil {
		return err
	}
	model, err := fzr.Load(path)
	if err != nil {
		return err
	}
	peerAUC, perRow := 0.0, 1e6/float64(len(readings)/len(columns))
	times, ratios, err := timing.Race(*rounds, peer(&peerAUC, "forest", data), scoring(model, readings, len(columns), 1))
	if err != nil {
		return err
	}
	fmt.Printf("| %s | %.4f | %.4f | %.3f | %.1f | %.0f |\n", name, auc, peerAUC, times[1]*perRow, times[0]*perRow, ratios[1])
	return nil
}

func raceCores(w timing.Workshop) error {
	const columns = "a,b,c,d,e,f,g,h,i,j"
	readings, text := uniform(1, vectors*inputs), []byte(columns+"\n")
	for reading := range slices.Chunk(readings, inputs) {
		for _, x := range reading {
			text = append(strconv.AppendFloat(text, x, 'f', 3, 64), ',')
		}
		text[len(text)-1] = '\n'
	}
	if err := w.Write("vectors.csv", string(text)); err != nil {
		return err
	}
	path, err := trainModel(w, "vectors.csv", columns, "mode: tree")
	if err != nil {
		return err
	}
	model, err := fzr.Load(path)
	if err != nil {
		return err
	}
	start := time.Now()
	clock = func() time.Duration { return time.Since(start) }
	fmt.Println("| 100,000 vectors | seconds on one core | on two | × |\n|---|--:|--:|--:|")
	for _, job := range []struct {
		name string
		on   func(threads int) timing.Contender
	}{
		{"exact recognition, Go API", func(n int) timing.Contender { return scoring(model, uniform(2, vectors*inputs), inputs, n) }},
		{"exact recognition, fzr run", func(n int) timing.Contender {
			return timing.Process(w.Dir, w.Command(), "run", path, "vectors.csv", "--jobs", strconv.Itoa(n))
		}},
		{"flat learning", func(n int) timing.Contender { return learningOn(n, resonance.Flat, readings) }},
		{"tree learning", func(n int) timing.Contender { return learningOn(n, resonance.Tree, readings) }},
	} {
		times, ratios, err := timing.Race(*rounds, job.on(1), job.on(2))
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.3f | %.3f | %.2f |\n", job.name, times[0], times[1], ratios[1])
	}
	return nil
}

func learningOn(threads int, mode resonance.Mode, readings []float64) timing.Contender {
	return timed(func() error {
		runtime.GOMAXPROCS(threads)
		_, err := resonance.Categorise(context.Background(), paperSettings(mode), readings, threads)
		return err
	})
}
