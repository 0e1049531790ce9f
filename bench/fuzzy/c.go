package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/bench/internal/timing"
)

// raceC times the C target, which gets the peer's compiler and flags.
func (w *workshop) raceC(paths []string) error {
	if len(paths) == 0 {
		fmt.Println("No models.")
		return nil
	}
	fmt.Println("| model | fuzzylite, ns | C, ns | times as fast | answers that agree |\n|---|--:|--:|--:|--:|")
	var column []float64
	for _, path := range paths {
		model, err := fzr.Load(path)
		if err != nil {
			return err
		}
		rows := randomRows(model, rowCount)
		driver, err := w.buildC(model, rows)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		agreement, err := w.agreement(path, model, rows)
		if err != nil {
			return err
		}
		times, ratios, err := timing.Race(*rounds,
			w.selfTimed(w.peer, path, "rows.bin", "100", "time", fmt.Sprint(rowCount)), w.selfTimed(driver, "rows.bin", fmt.Sprint(rowCount), "time"))
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.0f | %.1f | %.0f× | %.0f%% |\n", nameOf(path), times[0], times[1], ratios[1], 100*agreement)
		column = append(column, ratios[1])
	}
	fmt.Printf("| **geometric mean (least)** | | | **%.0f× (%.0f×)** | |\n", timing.GeometricMean(column), slices.Min(column))
	return nil
}

// buildC compiles the program that times a model, and checks its answers to the rows.
func (w *workshop) buildC(model *fzr.Model, rows []float64) (string, error) {
	files, _, err := model.GenerateC("model", fzr.COptions{})
	if err != nil {
		return "", err
	}
	source, _ := harness.ReadFile("harness/driver.c.txt")       // embedded
	encoded, _ := binary.Append(nil, binary.LittleEndian, rows) // floats always encode
	for _, file := range append(files, fzr.File{Name: "driver.c", Content: source}) {
		if err := w.Write("c/"+file.Name, string(file.Content)); err != nil {
			return "", err
		}
	}
	if err := w.Write("rows.bin", string(encoded)); err != nil {
		return "", err
	}
	if _, err := timing.Run(w.Dir, "gcc", "-O2", "c/driver.c", "c/model.c", "-o", "c/driver", "-lm"); err != nil {
		return "", err
	}
	printed, err := timing.Run(w.Dir, w.Path("c/driver"), "rows.bin", fmt.Sprint(rowCount), "answer")
	if err != nil {
		return "", err
	}
	outputs := model.Outputs()
	got, want := make([]float64, rowCount*len(outputs)), make([]float64, rowCount*len(outputs))
	_ = model.EvalBatch(rows, want) // any error leaves NaN, as in C
	if _, err := binary.Decode(printed, binary.LittleEndian, got); err != nil {
		return "", err
	}
	for i := range want {
		if output := outputs[i%len(outputs)]; math.IsNaN(got[i]) != math.IsNaN(want[i]) || math.Abs(got[i]-want[i]) > 1e-9*(output.High-output.Low) {
			return "", fmt.Errorf("the C gives %v for %v", got[i], want[i])
		}
	}
	return w.Path("c/driver"), nil
}
